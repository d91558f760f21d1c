// The general case of a stencil, for a block that reads over any edge of its grid. A line is a row of cells along x.
//
// The block is cut into runs of cells that read consecutive lines. Each run is copied at once, and then the few cells
// that read past the end of a line are corrected.
#include "backends/cpu/interpreter/machine.h"

typedef struct Stencil {
    const MoteCpuInstruction *ip;
    MoteMachine *machine;
    const uint32_t *size;
    int32_t offsets[3];
    uint32_t cell[3]; // The coordinates at which the next run begins.
    uint32_t start;   // The first row of the instance's cells in the columns.
} Stencil;

// Consecutive cells of the block that read consecutive lines.
typedef struct CellRun {
    uint32_t count;
    uint32_t x;    // The x coordinate of the first cell.
    uint32_t line; // The first cell of the first line that it reads, or MOTE_NONE if it reads only zeros.
} CellRun;

// Returns the coordinate that coordinate `own` reads, or MOTE_NONE if it reads zero.
static inline uint32_t coordinate_from(const Stencil *stencil, uint32_t axis, uint32_t own) {
    int32_t size = (int32_t)stencil->size[axis];
    int32_t wanted = (int32_t)(own + (uint32_t)stencil->offsets[axis]);
    if (wanted >= 0 && wanted < size) {
        return (uint32_t)wanted;
    }
    switch (stencil->ip->edges[axis]) {
    case MOTE_EDGE_CLAMP: return wanted < 0 ? 0 : (uint32_t)size - 1;
    case MOTE_EDGE_WRAP: return (uint32_t)(wanted % size + (wanted % size < 0 ? size : 0));
    default: return MOTE_NONE;
    }
}

// Returns the run that begins at `lane`, and advances the stencil's `cell` past it.
static inline CellRun next_run(Stencil *stencil, uint32_t lane) {
    uint32_t *cell = stencil->cell;
    const uint32_t *size = stencil->size;
    uint32_t left = stencil->machine->block.used - lane;
    uint32_t y = coordinate_from(stencil, 1, cell[1]);
    uint32_t z = coordinate_from(stencil, 2, cell[2]);
    bool is_inside = y != MOTE_NONE && y == cell[1] + (uint32_t)stencil->offsets[1];
    uint32_t lines = is_inside ? size[1] - (y > cell[1] ? y : cell[1]) : 1;
    uint32_t count = lines * size[0] - cell[0];
    CellRun run = {count < left ? count : left, cell[0],
                   y == MOTE_NONE || z == MOTE_NONE ? MOTE_NONE : (z * size[1] + y) * size[0]};
    cell[0] = 0;
    cell[1] = cell[1] + lines == size[1] ? 0 : cell[1] + lines;
    cell[2] += cell[1] == 0;
    return run;
}

// Copies a run as one shifted span of the grid, and then corrects the cells from x = `low` up to `high` in each line,
// which read past the end of their line.
static void copy_run(const Stencil *stencil, CellRun run, uint32_t *to, const uint32_t *cells) {
    int64_t width = stencil->size[0];
    int64_t offset = stencil->offsets[0];
    if (stencil->ip->edges[0] == MOTE_EDGE_WRAP && (offset == width - 1 || offset == 1 - width)) {
        offset += offset > 0 ? -width : width; // This reads the same cells, and leaves fewer to correct.
    }
    int64_t count = run.count;
    int64_t from = (int64_t)run.line + run.x + offset;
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
        for (int64_t line = x < run.x ? width : 0; line + x - run.x < count; line += width) {
            to[line + x - run.x] = read_x == MOTE_NONE ? 0 : cells[run.line + line + read_x];
        }
    }
}

static inline Stencil stencil_of(const MoteCpuInstruction *ip, MoteMachine *machine) {
    Stencil stencil = {ip, machine, machine->block.box.size, .start = mote_source_word(ip, machine, 3, 0)};
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        stencil.cell[axis] = machine->block.box.first[axis];
        stencil.offsets[axis] = (int32_t)mote_source_word(ip, machine, axis, 0);
    }
    return stencil;
}

static const uint32_t *cells_of(const Stencil *stencil, uint32_t result) {
    return stencil->machine->reads[stencil->ip->first_read + result].column + stencil->start;
}

const MoteCpuInstruction *mote_handle_edge_stencil(const MoteCpuInstruction *ip, MoteMachine *machine) {
    Stencil stencil = stencil_of(ip, machine);
    for (uint32_t lane = 0; lane < machine->block.used;) {
        CellRun run = next_run(&stencil, lane);
        for (uint32_t i = 0; i < ip->result_count; i++) {
            uint32_t *to = machine->registers[ip->results[i]] + lane;
            if (run.line == MOTE_NONE) {
                memset(to, 0, run.count * sizeof *to);
            } else {
                copy_run(&stencil, run, to, cells_of(&stencil, i));
            }
        }
        lane += run.count;
    }
    return mote_run_next(ip, machine);
}
