// Builds neighbour tables, in the layout that opcodes/lookup.h searches.
//
// 1. bound_cells finds the box of cells around each segment's particles.
// 2. key_cells gives each particle its cell's number within that box as a key, and sort.cl sorts the keys. A box with
//    more than 2^32 cells takes three rounds of both, one for each coordinate. The last two are optional commands.
// 3. fill_neighbors writes the sorted columns, and inserts each cell into the directory, a hash table with linear
//    probing.

static Lf3 position_at(Columns positions, size_t row) {
    return point_of(as_float(column_of(positions, 0)[row]), as_float(column_of(positions, 1)[row]),
                    as_float(column_of(positions, 2)[row]));
}

static NeighborCell cell_at(Columns positions, size_t row, float cell_size) {
    Lf3 position = position_at(positions, row);
    return neighbor_cell_at(position.x, position.y, position.z, cell_size);
}

// Flipping the sign bits makes signed coordinates compare correctly as unsigned numbers.
static uint3 unsigned_cell_at(Columns positions, size_t row, float cell_size) {
    NeighborCell cell = cell_at(positions, row, cell_size);
    return (uint3)((uint)cell.x, (uint)cell.y, (uint)cell.z) ^ LANE_SIGN;
}

kernel void bound_cells(COMMAND_PARAMETERS, global uint *position_buffer) {
    local uint box[CELL_BOX_WORDS];
    global const NeighborArguments *arguments = ARGUMENTS(NeighborArguments);
    const Columns positions = columns_of(position_buffer, &arguments->positions);
    const float cell_size = arguments->cell_size;
    const Tile tile = OWN_TILE;
    for (uint i = ITEM; i < CELL_BOX_WORDS; i += ITEMS) {
        box[i] = 0;
    }
    SYNC_GROUP();
    uint3 high = 0;
    uint3 not_low = 0;
    FOR_OWN_ROWS(index, tile) {
        uint3 cell = unsigned_cell_at(positions, (size_t)tile.segment->start + index, cell_size);
        high = max(high, cell);
        not_low = max(not_low, ~cell);
    }
    const uint own[CELL_BOX_WORDS] = {high.x, high.y, high.z, not_low.x, not_low.y, not_low.z};
    for (uint i = 0; i < CELL_BOX_WORDS; i++) {
        GROUP_MAX(box + i, own[i]);
    }
    SYNC_GROUP();
    for (uint i = ITEM; tile.first < tile.end && i < CELL_BOX_WORDS; i += ITEMS) {
        atomic_max(results + arguments->boxes + tile.segment_index * CELL_BOX_WORDS + i, box[i]);
    }
}

static NeighborTable table_of(Columns table, Tile tile) {
    return neighbors_of(table, tile.segment->start, tile.count, 0.0F);
}

// The first round also clears the directory.
kernel void key_cells(COMMAND_PARAMETERS, global uint *position_buffer, global uint *table_buffer,
                      global uint2 *pairs) {
    global const NeighborArguments *arguments = ARGUMENTS(NeighborArguments);
    const Tile tile = OWN_TILE;
    if (pass_on_halt(results, COMMAND) || tile.first >= tile.end) {
        return;
    }
    const Columns table = columns_of(table_buffer, &arguments->table);
    const Columns positions = columns_of(position_buffer, &arguments->positions);
    const float cell_size = arguments->cell_size;
    const uint round = arguments->round;
    global const uint *box = results + arguments->boxes + tile.segment_index * CELL_BOX_WORDS;
    const uint3 low = ~vload3(1, box);
    const ulong3 size = convert_ulong3(vload3(0, box) - low) + 1;
    const ulong most = 1UL << 32U;
    const bool is_narrow = size.x < most && size.x * size.y < most && size.x * size.y * size.z <= most;
    if (!is_narrow && ITEM == 0) {
        require_optional_commands(results, COMMAND);
    }
    global uint *directory = table.words + neighbor_directory(table_of(table, tile));
    pairs += tile.segment->first_item;
    FOR_OWN_ROWS(i, tile) {
        uint index = round == 0 ? i : pairs[i].y;
        uint3 cell = unsigned_cell_at(positions, (size_t)tile.segment->start + index, cell_size) - low;
        uint number = round == 0 ? (cell.z * (uint)size.y + cell.y) * (uint)size.x + cell.x : 0U;
        pairs[i] = (uint2)(is_narrow ? number : round == 0 ? cell.x : round == 1 ? cell.y : cell.z, index);
        if (round == 0) {
            vstore2((uint2)(0), i, directory);
        }
    }
}

// A cell's slot in the directory depends on the order in which work-items run, but the result of a search does not.
kernel void fill_neighbors(COMMAND_PARAMETERS, global uint *position_buffer, global uint *table_buffer,
                           global const uint2 *pairs) {
    global const NeighborArguments *arguments = ARGUMENTS(NeighborArguments);
    const Columns table = columns_of(table_buffer, &arguments->table);
    const Columns positions = columns_of(position_buffer, &arguments->positions);
    const float cell_size = arguments->cell_size;
    const Tile tile = OWN_TILE;
    const NeighborTable view = table_of(table, tile);
    const size_t start = tile.segment->start;
    global uint *directory = table.words + neighbor_directory(view);
    pairs += tile.segment->first_item;
    FOR_OWN_ROWS(row, tile) {
        uint index = pairs[row].y;
        Lf3 position = position_at(positions, start + index);
        NeighborCell cell = neighbor_cell_at(position.x, position.y, position.z, cell_size);
        column_of(table, NEIGHBOR_CELL_X)[start + row] = (uint)cell.x;
        column_of(table, NEIGHBOR_CELL_Y)[start + row] = (uint)cell.y;
        column_of(table, NEIGHBOR_CELL_Z)[start + row] = (uint)cell.z;
        column_of(table, NEIGHBOR_X)[start + row] =
            as_uint(neighbor_finite(position.x, position.y, position.z) ? position.x : NAN);
        column_of(table, NEIGHBOR_Y)[start + row] = as_uint(position.y);
        column_of(table, NEIGHBOR_Z)[start + row] = as_uint(position.z);
        column_of(table, NEIGHBOR_INDEX)[start + row] = index;
        column_of(table, NEIGHBOR_RANK)[start + index] = row;
        if (row == 0 || !neighbor_same(cell_at(positions, start + pairs[row - 1].y, cell_size), cell)) {
            uint slot = neighbor_hash(view, cell);
            for (uint probes = 0; probes < NEIGHBOR_MAX_PROBES && atomic_cmpxchg(directory + slot, 0U, row + 1) != 0;
                 probes++) {
                slot = neighbor_next_slot(view, slot);
            }
        }
    }
}
