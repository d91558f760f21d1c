// Builds neighbour tables in host memory, in the layout that opcodes/lookup.h searches.
//
// Each instance's particles are radix-sorted by grid cell (z, then y, then x), and by index within a cell. A hash table
// with open addressing, the directory, then maps each occupied cell to its first sorted row.
#include "backends/host/host.h"

#include <assert.h>

#include "vm/error.h"

#include "opcodes/lookup.h"

enum { AXES = 3, KEY_BITS = 32 };

// One instance's table while it is built.
typedef struct Builder {
    uint32_t *columns[NEIGHBOR_DIRECTORY]; // Each points to the instance's first row.
    const uint32_t *positions[AXES];
    uint32_t count;
    MoteSorter sorter;    // The payload of each item is a particle's index.
    int32_t lowest[AXES]; // The lowest cell coordinate in use on each axis.
    uint32_t bits[AXES];  // The number of bits that a coordinate needs, relative to `lowest`.
} Builder;

// Until the sort is done, the position columns hold each particle's cell coordinates, in index order.
static uint32_t *unsorted_cells(const Builder *builder, uint32_t axis) { return builder->columns[NEIGHBOR_X + axis]; }

static void find_cells(Builder *builder, uint32_t axis, float cell_size) {
    uint32_t *cells = unsorted_cells(builder, axis);
    int32_t lowest = INT32_MAX;
    int32_t highest = INT32_MIN;
    for (uint32_t i = 0; i < builder->count; i++) {
        int32_t cell = neighbor_coordinate(float_of(builder->positions[axis][i]), cell_size);
        cells[i] = (uint32_t)cell;
        lowest = cell < lowest ? cell : lowest;
        highest = cell > highest ? cell : highest;
    }
    builder->lowest[axis] = lowest;
    builder->bits[axis] = 0;
    for (uint32_t span = (uint32_t)highest - (uint32_t)lowest; span > 0; span >>= 1U) {
        builder->bits[axis]++;
    }
}

// Sorts by the low `bits` of the keys, and clears the keys.
static void sort_by_keys(Builder *builder, uint32_t bits) {
    mote_sorter_sort(&builder->sorter, bits);
    for (uint32_t i = 0; i < builder->count; i++) {
        builder->sorter.items[i] &= UINT32_MAX;
    }
}

// Usually all three coordinates fit in one key. If they do not, the stable sort runs more than once, starting with x.
static void sort_by_cell(Builder *builder) {
    for (uint32_t i = 0; i < builder->count; i++) {
        builder->sorter.items[i] = i;
    }
    uint32_t used = 0;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        if (used + builder->bits[axis] > KEY_BITS) {
            sort_by_keys(builder, used);
            used = 0;
        }
        const uint32_t *cells = unsorted_cells(builder, axis);
        for (uint32_t i = 0; builder->bits[axis] > 0 && i < builder->count; i++) {
            uint64_t key = cells[(uint32_t)builder->sorter.items[i]] - (uint32_t)builder->lowest[axis];
            builder->sorter.items[i] |= key << (KEY_BITS + used);
        }
        used += builder->bits[axis];
    }
    sort_by_keys(builder, used);
}

static void fill_sorted_columns(const Builder *builder) {
    uint32_t *const *columns = builder->columns;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        for (uint32_t row = 0; row < builder->count; row++) {
            columns[NEIGHBOR_CELL_X + axis][row] = unsorted_cells(builder, axis)[builder->sorter.items[row]];
        }
    }
    for (uint32_t row = 0; row < builder->count; row++) {
        uint32_t index = (uint32_t)builder->sorter.items[row];
        float x = float_of(builder->positions[0][index]);
        float y = float_of(builder->positions[1][index]);
        float z = float_of(builder->positions[2][index]);
        columns[NEIGHBOR_X][row] = bits_of(neighbor_finite(x, y, z) ? x : NAN);
        columns[NEIGHBOR_Y][row] = bits_of(y);
        columns[NEIGHBOR_Z][row] = bits_of(z);
        columns[NEIGHBOR_INDEX][row] = index;
        columns[NEIGHBOR_RANK][index] = row;
    }
}

// The directory has two entries for each particle. An entry is 0 if it is empty, or else a cell's first row plus 1.
static void fill_directory(NeighborTable table, uint32_t *directory) {
    memset(directory, 0, 2 * (size_t)table.count * sizeof *directory);
    for (uint32_t row = 0; row < table.count; row++) {
        NeighborCell cell = neighbor_cell(table, row);
        if (row == 0 || !neighbor_same(cell, neighbor_cell(table, row - 1))) {
            uint32_t slot = neighbor_hash(table, cell);
            for (uint32_t probes = 1; directory[slot] != 0 && probes < NEIGHBOR_MAX_PROBES; probes++) {
                slot = neighbor_next_slot(table, slot);
            }
            directory[slot] = directory[slot] == 0 ? row + 1 : directory[slot];
        }
    }
}

bool mote_host_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions,
                               const MoteTable *neighbors, const MoteRange *ranges, uint32_t range_count,
                               MoteError *error) {
    MoteHostBackend *host = (MoteHostBackend *)backend;
    for (const MoteRange *range = ranges; range < ranges + range_count; range++) {
        Builder builder = {.count = range->count};
        assert(range->count <= range->capacity);
        // Reserving the whole capacity keeps the scratch memory from growing with every birth.
        if (!mote_sorter_begin(&builder.sorter, host, range->capacity)) {
            return mote_fail_memory(error);
        }
        builder.sorter.count = range->count;
        for (uint32_t c = 0; c < NEIGHBOR_DIRECTORY; c++) {
            builder.columns[c] = mote_host_column(table, c) + range->start;
        }
        for (uint32_t axis = 0; axis < AXES; axis++) {
            builder.positions[axis] = mote_host_column(positions, axis) + range->start;
            find_cells(&builder, axis, neighbors->cell_size);
        }
        sort_by_cell(&builder);
        fill_sorted_columns(&builder);

        uint32_t *words = mote_host_column(table, 0);
        NeighborTable built = {words, table.stride, range->start, range->count, neighbors->cell_size};
        fill_directory(built, words + neighbor_directory(built));
    }
    return true;
}
