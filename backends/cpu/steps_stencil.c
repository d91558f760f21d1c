// Reads the cells at one offset from those of any block. Runs of whole lines are copied at once, and then the few cells
// that lie over the edge along x are put right.
#include "backends/cpu/machine.h"

typedef struct Stencil {
    const MoteStep *step;
    MoteMachine *machine;
    const uint32_t *size;
    int32_t offsets[3];
    uint32_t cell[3]; // Where the next stretch begins.
    uint32_t start;   // Of the instance's cells in the columns.
} Stencil;

// Consecutive cells of the block that read consecutive lines.
typedef struct Stretch {
    uint32_t count;
    uint32_t x;    // Of the first,
    uint32_t line; // and the first cell of the line that it reads; MOTE_NONE if they all read zero.
} Stretch;

// The coordinate that `own` reads, or MOTE_NONE for zero.
static inline uint32_t coordinate_from(const Stencil *stencil, uint32_t axis, uint32_t own) {
    int32_t size = (int32_t)stencil->size[axis];
    int32_t wanted = (int32_t)(own + (uint32_t)stencil->offsets[axis]);
    if (wanted >= 0 && wanted < size) {
        return (uint32_t)wanted;
    }
    switch (stencil->step->arguments[1] >> 8 * axis & 0xffU) {
    case MOTE_EDGE_CLAMP: return wanted < 0 ? 0 : (uint32_t)size - 1;
    case MOTE_EDGE_WRAP: return (uint32_t)(wanted % size + (wanted % size < 0 ? size : 0));
    default: return MOTE_NONE;
    }
}

static inline Stretch take_stretch(Stencil *stencil, uint32_t lane) {
    uint32_t *cell = stencil->cell;
    const uint32_t *size = stencil->size;
    uint32_t left = stencil->machine->block.used - lane;
    uint32_t y = coordinate_from(stencil, 1, cell[1]);
    uint32_t z = coordinate_from(stencil, 2, cell[2]);
    bool is_inside = y != MOTE_NONE && y == cell[1] + (uint32_t)stencil->offsets[1];
    uint32_t lines = is_inside ? size[1] - (y > cell[1] ? y : cell[1]) : 1;
    uint32_t count = lines * size[0] - cell[0];
    Stretch stretch = {count < left ? count : left, cell[0],
                       y == MOTE_NONE || z == MOTE_NONE ? MOTE_NONE : (z * size[1] + y) * size[0]};
    cell[0] = 0;
    cell[1] = cell[1] + lines == size[1] ? 0 : cell[1] + lines;
    cell[2] += cell[1] == 0;
    return stretch;
}

static void copy_stretch(const Stencil *stencil, Stretch stretch, uint32_t *to, const uint32_t *cells) {
    int64_t width = stencil->size[0];
    int64_t offset = stencil->offsets[0];
    int64_t count = stretch.count;
    int64_t from = (int64_t)stretch.line + stretch.x + offset;
    int64_t first = from < 0 ? -from : 0;
    int64_t end = width * stencil->size[1] * stencil->size[2] - from;
    end = end < count ? end : count;
    if (first < end) {
        memcpy(to + first, cells + from + first, (size_t)(end - first) * sizeof *to);
    }

    int64_t low = offset > 0 && offset < width ? width - offset : 0;
    int64_t high = offset <= 0 && -offset < width ? -offset : width;
    for (int64_t x = low; x < high; x++) {
        uint32_t read_x = coordinate_from(stencil, 0, (uint32_t)x);
        for (int64_t line = x < stretch.x ? width : 0; line + x - stretch.x < count; line += width) {
            to[line + x - stretch.x] = read_x == MOTE_NONE ? 0 : cells[stretch.line + line + read_x];
        }
    }
}

static inline Stencil stencil_of(const MoteStep *step, MoteMachine *machine) {
    Stencil stencil = {step, machine, machine->block.box.size, .start = mote_source_word(step, machine, 3, 0)};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        stencil.cell[axis] = machine->block.box.first[axis];
        stencil.offsets[axis] = (int32_t)mote_source_word(step, machine, axis, 0);
    }
    return stencil;
}

static const uint32_t *cells_of(const Stencil *stencil, uint32_t result) {
    return stencil->machine->readings[stencil->step->arguments[0] + result].column + stencil->start;
}

const MoteStep *mote_step_stencil(const MoteStep *step, MoteMachine *machine) {
    Stencil stencil = stencil_of(step, machine);
    for (uint32_t lane = 0; lane < machine->block.used;) {
        Stretch stretch = take_stretch(&stencil, lane);
        for (uint32_t i = 0; i < step->result_count; i++) {
            uint32_t *to = machine->registers[step->results[i]] + lane;
            if (stretch.line == MOTE_NONE) {
                memset(to, 0, stretch.count * sizeof *to);
            } else {
                copy_stretch(&stencil, stretch, to, cells_of(&stencil, i));
            }
        }
        lane += stretch.count;
    }
    return mote_step_on(step, machine);
}
