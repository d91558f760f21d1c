// A tile of the packing kernel: a few hundred records, in which each value is a column with a lane for each record.
#ifndef MOTE_BACKENDS_CPU_KERNELS_PACK_TILE_H
#define MOTE_BACKENDS_CPU_KERNELS_PACK_TILE_H

#include "backends/cpu/kernels/pack_task.h"
#include "backends/packing/lanes.h"

typedef struct PackTile {
    PackJob job;
    MotePackTask task;
    const uint32_t **words;              // The column of each word of a record.
    const uint32_t *inputs[PACK_INPUTS]; // The column of each input of pack_derive.
    uint32_t *results;                   // The first of the scratch columns for the results of pack_derive.
    size_t stride;                       // The stride of the scratch columns.
    uint32_t first;                      // The tile's first record.
    uint32_t records;                    // The number of records in the tile.
    uint32_t count;                      // The number of lanes that those records are spread over.
    const uint16_t *tombstones;          // Flags for the lanes that have no record, or NULL.

    // If records are whole particles, the next tile begins in `range`, after `skipped` of its rows.
    const PackRange *range;
    uint32_t skipped;
} PackTile;

// Returns a scratch column. The columns of the parts come first, and then the results.
LANE_FN uint32_t *tile_scratch(const PackTile *tile, size_t column) {
    return tile->task.scratch + column * tile->stride;
}

LANE_FN uint32_t *tile_result(const PackTile *tile, size_t value) {
    return tile->results + (value - PACK_INPUTS) * tile->stride;
}

// Returns the column of one of the PACK_VALUES.
LANE_FN const uint32_t *tile_value(const PackTile *tile, size_t value) {
    return value < PACK_INPUTS ? tile->inputs[value] : tile_result(tile, value);
}

LANE_FN bool varies(const PackPart *part) { return part->source.from != PACK_FROM_CONSTANT; }

// Reads a constant or a column.
LANE_FN Lf load_source(const PackJob *job, PackSource source, uint32_t row) {
    return lane_from_bits(pack_is_column(source) ? lane_load(pack_source_column(job, source) + row)
                                                 : lane_int(source.index));
}

LANE_FN void fill_lanes(uint32_t *to, uint32_t word, size_t count) {
    for (size_t lane = 0; lane < count; lane += LANE_COUNT) {
        lane_store(to + lane, lane_int(word));
    }
}

#endif
