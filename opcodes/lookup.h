// The operators that search or scatter into tables. They take one element at a time on every target.
//
// Scatter adds in 64-bit fixed point. Integer addition is associative, so the order in which elements arrive cannot
// change a sum. Neighbour queries use a uniform grid: particles are sorted by cell, and a hash table with linear
// probing gives each occupied cell's first row. Matches always come in the sorted order, so that every back end visits
// them in the same sequence.
#ifndef MOTE_OPCODES_LOOKUP_H
#define MOTE_OPCODES_LOOKUP_H

#define MOTE_NOT_FOUND 0xffffffffU

// IDs

// IDs rise with the index, but they wrap, so bisection works only in a run of particles that were born less than 2^31
// births apart. The rows before `old_end` are such a run, and so are those from `new_start` on. Until IDs wrap, the
// first run is all rows. It takes two wraps within one particle's life to leave any rows between the runs.
typedef struct IdOrder {
    uint32_t old_end;
    uint32_t new_start;
} IdOrder;

LANE_FN uint32_t find_in_run(GLOBAL const uint32_t *ids, uint32_t start, uint32_t end, uint32_t id) {
    if (start == end) {
        return MOTE_NOT_FOUND;
    }
    uint32_t wanted = (id - ids[start]) & MOTE_ID_MASK;
    uint32_t low = start;
    uint32_t high = end - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (((ids[middle] - ids[start]) & MOTE_ID_MASK) < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return ids[low] == id ? low : MOTE_NOT_FOUND;
}

// Returns the work of a `find` beyond that of any instruction: the rows that it may test one by one.
LANE_FN uint32_t find_work(IdOrder order) { return order.new_start - order.old_end; }

// After a wrap, two particles can have the same ID. The one that asks, at index `own`, then finds itself, and any other
// finds the older.
LANE_FN uint32_t op_find(GLOBAL const uint32_t *ids, uint32_t count, IdOrder order, uint32_t own, uint32_t id) {
    if (own < count && ids[own] == id) {
        return own;
    }
    uint32_t found = find_in_run(ids, 0, order.old_end, id);
    for (uint32_t row = order.old_end; found == MOTE_NOT_FOUND && row < order.new_start; row++) {
        found = ids[row] == id ? row : MOTE_NOT_FOUND;
    }
    return found == MOTE_NOT_FOUND ? find_in_run(ids, order.new_start, count, id) : found;
}

// Scatter

// Converts a scattered float to fixed point, in units of 2^-32. It saturates, and gives 0 for NaN.
LANE_FN uint64_t scatter_fixed(float value) {
    float scaled = value * 0x1p32F;
    if (scaled > -0x1p63F && scaled < 0x1p63F) {
        return (uint64_t)(int64_t)round_of(scaled);
    }
    uint64_t lowest = (uint64_t)1 << 63U;
    return scaled < 0.0F ? lowest : scaled > 0.0F ? lowest - 1 : 0;
}

// Returns a cell's word with its scatter sum added. The sum of an int is its low half.
LANE_FN uint32_t scatter_resolve(uint32_t cell, uint32_t low, uint32_t high, bool is_float) {
    if (!is_float || (low | high) == 0) {
        return cell + low;
    }
    // Some devices convert by way of a double, and so round twice. Where a double cannot hold the sum, its lowest bits
    // are folded into one, which leaves the float as it is and the double exact.
    if (high + 0x200000U >= 0x400000U) {
        low = (low | ((low & 0x7ffU) + 0x7ffU)) & ~0x7ffU;
    }
    return bits_of(float_of(cell) + (float)(int64_t)(((uint64_t)high << 32U) | low) * 0x1p-32F);
}

// Neighbours

// The columns of a neighbour table. Those up to NEIGHBOR_INDEX are sorted by cell z, y and x, and then by particle
// index.
enum {
    NEIGHBOR_CELL_X,
    NEIGHBOR_CELL_Y,
    NEIGHBOR_CELL_Z,
    NEIGHBOR_X, // NaN for a particle whose position is not finite, so that no query finds it.
    NEIGHBOR_Y,
    NEIGHBOR_Z,
    NEIGHBOR_INDEX,
    NEIGHBOR_RANK,      // By particle index: its row in the sorted columns.
    NEIGHBOR_DIRECTORY, // Two columns wide, used as one: a hash table from a cell to its first row plus one.
    NEIGHBOR_COLUMNS = NEIGHBOR_DIRECTORY + 2
};

enum { NEIGHBOR_MAX_PROBES = 32 };

typedef struct NeighborCell {
    int32_t x, y, z;
} NeighborCell;

// One instance's part of a neighbour table.
typedef struct NeighborTable {
    GLOBAL const uint32_t *words;
    uint64_t stride;
    uint32_t start;
    uint32_t count;
    float cell_size;
} NeighborTable;

typedef struct NeighborQuery {
    float x, y, z, radius_squared;
    NeighborCell low, high; // The box of cells that can hold a match.
} NeighborQuery;

LANE_FN bool neighbor_finite(float x, float y, float z) { return x * 0.0F + y * 0.0F + z * 0.0F == 0.0F; }

LANE_FN int32_t neighbor_coordinate(float position, float cell_size) {
    float cell = floor_of(QUOTIENT(position, cell_size));
    return cell >= 0x1p31F ? 0x7fffffff : cell > -0x1p31F ? (int32_t)cell : -0x7fffffff - 1;
}

LANE_FN NeighborCell neighbor_cell_at(float x, float y, float z, float cell_size) {
    NeighborCell cell = {neighbor_coordinate(x, cell_size), neighbor_coordinate(y, cell_size),
                         neighbor_coordinate(z, cell_size)};
    return cell;
}

LANE_FN bool neighbor_before(NeighborCell a, NeighborCell b) {
    return a.z != b.z ? a.z < b.z : a.y != b.y ? a.y < b.y : a.x < b.x;
}

LANE_FN bool neighbor_same(NeighborCell a, NeighborCell b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

LANE_FN uint32_t neighbor_word(NeighborTable table, uint32_t column, uint32_t row) {
    return table.words[column * table.stride + table.start + row];
}

LANE_FN NeighborCell neighbor_cell(NeighborTable table, uint32_t row) {
    NeighborCell cell = {(int32_t)neighbor_word(table, NEIGHBOR_CELL_X, row),
                         (int32_t)neighbor_word(table, NEIGHBOR_CELL_Y, row),
                         (int32_t)neighbor_word(table, NEIGHBOR_CELL_Z, row)};
    return cell;
}

// Returns the first word of the directory, which has 2 * count slots. A cell is in the first free slot from its hash
// on, wrapping at the end. If none of the first NEIGHBOR_MAX_PROBES is free, the cell is left out and has to be found
// by bisection, so that cells with colliding hashes cannot make building or searching slow.
LANE_FN uint64_t neighbor_directory(NeighborTable table) {
    return NEIGHBOR_DIRECTORY * table.stride + 2 * (uint64_t)table.start;
}

LANE_FN uint32_t neighbor_hash(NeighborTable table, NeighborCell cell) {
    uint32_t key = (uint32_t)cell.x * 0x9e3779b1U + (uint32_t)cell.y * 0x85ebca77U + (uint32_t)cell.z * 0xc2b2ae3dU;
    key = (key ^ (key >> 15U)) * 0x2c1b3c6dU;
    return (uint32_t)(((uint64_t)key * (uint64_t)(2 * table.count)) >> 32U);
}

LANE_FN uint32_t neighbor_next_slot(NeighborTable table, uint32_t slot) {
    return slot + 1 == 2 * table.count ? 0 : slot + 1;
}

// Returns the first row, from `row` on, whose cell is not before `cell`; or with `past`, whose cell is after it.
LANE_FN uint32_t neighbor_bisect(NeighborTable table, NeighborCell cell, uint32_t row, bool past) {
    uint32_t end = table.count;
    while (row < end) {
        uint32_t middle = (row + end) / 2;
        NeighborCell at = neighbor_cell(table, middle);
        if (past ? !neighbor_before(cell, at) : neighbor_before(at, cell)) {
            row = middle + 1;
        } else {
            end = middle;
        }
    }
    return row;
}

// Returns the first row of a cell, or MOTE_NOT_FOUND if it is empty.
LANE_FN uint32_t neighbor_first_row(NeighborTable table, NeighborCell cell) {
    GLOBAL const uint32_t *directory = table.words + neighbor_directory(table);
    uint32_t slot = neighbor_hash(table, cell);
    for (uint32_t probes = 0; probes < NEIGHBOR_MAX_PROBES; probes++) {
        if (directory[slot] == 0 || neighbor_same(neighbor_cell(table, directory[slot] - 1), cell)) {
            return directory[slot] - 1;
        }
        slot = neighbor_next_slot(table, slot);
    }
    uint32_t row = neighbor_bisect(table, cell, 0, false);
    return row < table.count && neighbor_same(neighbor_cell(table, row), cell) ? row : MOTE_NOT_FOUND;
}

// Returns the first row, from `row` on, that can be in the query's box and is not before `from`. The x of `from` must
// be the box's lowest.
LANE_FN uint32_t neighbor_seek(NeighborTable table, const NeighborQuery *query, NeighborCell from, uint32_t row) {
    NeighborCell cell = {from.x, from.y, from.z}; // In Mesa 22.3, changing a struct parameter changes the caller's.
    // A small box is looked up cell by cell. In a large one, a search skips any number of empty cells at once.
    uint32_t spans = ((uint32_t)query->high.x - (uint32_t)query->low.x) |
                     ((uint32_t)query->high.y - (uint32_t)query->low.y) |
                     ((uint32_t)query->high.z - (uint32_t)query->low.z);
    if (spans < 4) {
        uint32_t found = neighbor_first_row(table, cell);
        while (found == MOTE_NOT_FOUND && !neighbor_same(cell, query->high)) {
            if (cell.x < query->high.x) {
                cell.x++;
            } else {
                cell.x = query->low.x;
                cell.z += cell.y == query->high.y ? 1 : 0;
                cell.y = cell.y == query->high.y ? query->low.y : cell.y + 1;
            }
            found = neighbor_first_row(table, cell);
        }
        return found == MOTE_NOT_FOUND ? table.count : found;
    }
    return neighbor_bisect(table, cell, row, false);
}

// Sets up a query. Returns false if it can find nothing.
LANE_FN bool neighbor_query(NeighborQuery *query, NeighborTable table, float x, float y, float z, float radius) {
    if (table.count == 0 || !(radius >= 0.0F) || !neighbor_finite(x, y, z)) {
        return false;
    }
    query->x = x;
    query->y = y;
    query->z = z;
    query->radius_squared = radius * radius;
    // The distance test rounds, underflows and overflows, so it passes a little more than the radius.
    float reach = query->radius_squared > 0x1.fffffep127F ? query->radius_squared : radius * 0x1.00001p0F + 0x1p-73F;
    query->low = neighbor_cell_at(x - reach, y - reach, z - reach, table.cell_size);
    query->high = neighbor_cell_at(x + reach, y + reach, z + reach, table.cell_size);
    return true;
}

LANE_FN float neighbor_distance_squared(NeighborTable table, const NeighborQuery *query, uint32_t row) {
    float x = float_of(neighbor_word(table, NEIGHBOR_X, row)) - query->x;
    float y = float_of(neighbor_word(table, NEIGHBOR_Y, row)) - query->y;
    float z = float_of(neighbor_word(table, NEIGHBOR_Z, row)) - query->z;
    return x * x + y * y + z * z;
}

// Returns the first cell of the query's box that is not before `at`, which must not be after the whole box.
LANE_FN NeighborCell neighbor_next_in_box(const NeighborQuery *query, NeighborCell at) {
    NeighborCell next = {query->low.x, at.y, at.z};
    if (at.z < query->low.z) {
        next = query->low;
    } else if (at.y < query->low.y) {
        next.y = query->low.y;
    } else if (at.y > query->high.y || (at.y == query->high.y && at.x > query->high.x)) {
        next.y = query->low.y;
        next.z++;
    } else if (at.x > query->high.x) {
        next.y++;
    } else if (at.x >= query->low.x) {
        next.x = at.x;
    }
    return next;
}

// Returns the first row, from `row` on, that matches the query, or table.count if there is none. Whenever a row is
// outside the query's box, the search skips to the next line of cells that is inside.
LANE_FN uint32_t neighbor_match(NeighborTable table, const NeighborQuery *query, uint32_t row) {
    while (row < table.count) {
        if (neighbor_distance_squared(table, query, row) <= query->radius_squared) {
            return row;
        }
        NeighborCell at = neighbor_cell(table, row);
        if (neighbor_before(query->high, at)) {
            return table.count;
        }
        NeighborCell next = neighbor_next_in_box(query, at);
        row = neighbor_same(next, at) ? row + 1 : neighbor_seek(table, query, next, row);
    }
    return table.count;
}

// The work of a search is the lines of cells in its box, and its candidates: the particles in those cells. Neither
// depends on how a back end stores the table.

// A search skips empty lines, so no more are counted than there are particles.
LANE_FN uint32_t neighbor_count_lines(NeighborTable table, const NeighborQuery *query) {
    uint64_t along_y = (uint32_t)query->high.y - (uint32_t)query->low.y;
    uint64_t along_z = (uint32_t)query->high.z - (uint32_t)query->low.z;
    uint64_t lines = along_y < table.count ? (along_y + 1) * (along_z + 1) : table.count;
    return lines < table.count ? (uint32_t)lines : table.count;
}

// This does not use the directory.
LANE_FN uint32_t neighbor_count_candidates(NeighborTable table, const NeighborQuery *query) {
    uint32_t candidates = 0;
    uint32_t row = 0;
    while (row < table.count && !neighbor_before(query->high, neighbor_cell(table, row))) {
        NeighborCell at = neighbor_cell(table, row);
        NeighborCell next = neighbor_next_in_box(query, at);
        bool inside = neighbor_same(next, at);
        next.x = inside ? query->high.x : next.x;
        uint32_t end = neighbor_bisect(table, next, row, inside);
        candidates += inside ? end - row : 0;
        row = end;
    }
    return candidates;
}

LANE_FN uint32_t neighbor_work(NeighborTable table, float x, float y, float z, float radius) {
    NeighborQuery query;
    return neighbor_query(&query, table, x, y, z, radius)
               ? neighbor_count_lines(table, &query) + neighbor_count_candidates(table, &query)
               : 0;
}

LANE_FN uint32_t op_within(NeighborTable table, float x, float y, float z, float radius, uint32_t previous) {
    NeighborQuery query;
    if (!neighbor_query(&query, table, x, y, z, radius)) {
        return MOTE_NOT_FOUND;
    }
    uint32_t row = previous < table.count ? neighbor_word(table, NEIGHBOR_RANK, previous) + 1
                                          : neighbor_seek(table, &query, query.low, 0);
    row = neighbor_match(table, &query, row);
    return row < table.count ? neighbor_word(table, NEIGHBOR_INDEX, row) : MOTE_NOT_FOUND;
}

LANE_FN uint32_t op_nearest(NeighborTable table, float x, float y, float z, float radius) {
    NeighborQuery query;
    uint32_t best = MOTE_NOT_FOUND;
    if (!neighbor_query(&query, table, x, y, z, radius)) {
        return best;
    }
    uint32_t row = neighbor_match(table, &query, neighbor_seek(table, &query, query.low, 0));
    for (; row < table.count; row = neighbor_match(table, &query, row + 1)) {
        float distance_squared = neighbor_distance_squared(table, &query, row);
        uint32_t index = neighbor_word(table, NEIGHBOR_INDEX, row);
        best = distance_squared < query.radius_squared || index < best ? index : best;
        query.radius_squared = distance_squared;
    }
    return best;
}

#endif
