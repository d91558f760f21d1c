// Shrinks each tile of a flipbook by itself, with a box filter.
#include "runtime/gl/flipbook.h"

#include <assert.h>
#include <string.h>

// Consecutive texels along one axis.
typedef struct Span {
    uint32_t first;
    uint32_t count;
} Span;

// A tile's texels along one axis, in two consecutive levels.
typedef struct Axis {
    Span from;
    Span to;
} Axis;

int mote_gl_last_level(const uint32_t size[2], const uint32_t tiles[2]) {
    int level = 0;
    while (size[0] >> (level + 1) >= tiles[0] && size[1] >> (level + 1) >= tiles[1]) {
        level++;
    }
    return level;
}

static Span tile_span(uint64_t tile, uint64_t tiles, uint64_t size) {
    uint32_t first = (uint32_t)((tile * size + tiles - 1) / tiles);
    uint32_t end = (uint32_t)((tile + 1) * size / tiles);
    return end > first ? (Span){first, end - first} : (Span){(uint32_t)((2 * tile + 1) * size / (2 * tiles)), 1};
}

static Axis tile_axis(uint32_t tile, uint32_t tiles, uint32_t size) {
    return (Axis){tile_span(tile, tiles, size), tile_span(tile, tiles, size / 2)};
}

// Returns the tile's texels in the larger level that its texel `to` in the smaller one overlaps.
static Span footprint(Axis axis, uint32_t to) {
    uint32_t first = to * axis.from.count / axis.to.count;
    return (Span){first, ((to + 1) * axis.from.count - 1) / axis.to.count + 1 - first};
}

// Returns the share of texel `to` that texel `from` covers. In units where the tile is as long as the product of its
// two counts, all edges are whole numbers.
static float overlap(Axis axis, uint32_t from, uint32_t to) {
    uint32_t from_start = from * axis.to.count;
    uint32_t from_end = from_start + axis.to.count;
    uint32_t to_start = to * axis.from.count;
    uint32_t to_end = to_start + axis.from.count;
    uint32_t length = (from_end < to_end ? from_end : to_end) - (from_start > to_start ? from_start : to_start);
    return (float)length / (float)axis.from.count;
}

static float *texel_at(MoteGlLevel level, size_t x, size_t y) {
    assert(x < level.size[0] && y < level.size[1]);
    return &level.texels[(y * level.size[0] + x) * MOTE_GL_CHANNELS];
}

// Adds the mean of the footprint of the tile's texel (x, y) to `sum`.
static void add_footprint(MoteGlLevel from, Axis across, Axis down, uint32_t x, uint32_t y, float *sum) {
    Span columns = footprint(across, x);
    Span rows = footprint(down, y);
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        for (uint32_t column = columns.first; column < columns.first + columns.count; column++) {
            const float *texel = texel_at(from, across.from.first + column, down.from.first + row);
            float weight = overlap(across, column, x) * overlap(down, row, y);
            for (int c = 0; c < MOTE_GL_CHANNELS; c++) {
                sum[c] += weight * texel[c];
            }
        }
    }
}

MoteGlLevel mote_gl_next_level(MoteGlLevel from, const uint32_t tiles[2], float *texels) {
    assert(mote_gl_last_level(from.size, tiles) > 0);
    MoteGlLevel to = {{from.size[0] / 2, from.size[1] / 2}, texels};
    memset(texels, 0, (size_t)to.size[0] * to.size[1] * MOTE_GL_CHANNELS * sizeof(float));
    for (uint32_t tile = 0; tile < tiles[0] * tiles[1]; tile++) {
        Axis across = tile_axis(tile % tiles[0], tiles[0], from.size[0]);
        Axis down = tile_axis(tile / tiles[0], tiles[1], from.size[1]);
        for (uint32_t y = 0; y < down.to.count; y++) {
            for (uint32_t x = 0; x < across.to.count; x++) {
                add_footprint(from, across, down, x, y, texel_at(to, across.to.first + x, down.to.first + y));
            }
        }
    }
    return to;
}
