// What every kernel needs: finding its command and its tile in the plan, and the columns of its buffers.

#define COMMAND_PARAMETERS global const uint *restrict plan, global uint *restrict results, uint command_at
#define COMMAND ((global const Command *)(plan + command_at))
#define ARGUMENTS(Type) ((global const Type *)(plan + COMMAND->arguments))
#define OWN_TILE_NUMBER (COMMAND->first_tile + (uint)get_group_id(0))
#define OWN_TILE count_tile(results, COMMAND, find_tile(plan, COMMAND, OWN_TILE_NUMBER))

// The rows of one work-group, which all belong to one segment.
typedef struct Tile {
    global const Segment *segment;
    uint segment_index;
    uint count; // The segment's true_count.
    uint first; // The tile's rows, counted from the start of the segment. There are none if `end` is not the greater.
    uint end;
} Tile;

// Returns the number of rows that a segment really has, or 0 if the list has halted. Like count_of, it has no branch.
LANE_FN uint true_count(global const uint *results, global const Command *command, uint operand) {
    return count_of(results, operand) & (0U - (count_of(results, command->is_halted) == 0));
}

// Leaves `count` and `end` to count_tile.
LANE_FN Tile find_tile(global const uint *plan, global const Command *command, uint number) {
    Tile tile = {.segment_index = plan[command->tiles + (number & command->tile_mask)]};
    tile.segment =
        (global const Segment *)(plan + command->segments + (size_t)tile.segment_index * command->segment_words);
    tile.first = (number - tile.segment->first_tile) * command->tile_rows;
    return tile;
}

LANE_FN Tile count_tile(global const uint *results, global const Command *command, Tile tile) {
    Tile counted = {tile.segment, tile.segment_index, true_count(results, command, tile.segment->count), tile.first};
    counted.end = min(tile.first + command->tile_rows, counted.count);
    return counted;
}

LANE_FN void raise_halt(global uint *results, global const Command *command) {
    atomic_or(results + command->halt + HALT_RAISED, 1U);
}

// Every work-item of a command that can halt its list begins with this. Returns whether the list has halted earlier.
LANE_FN bool pass_on_halt(global uint *results, global const Command *command) {
    bool is_halted = count_of(results, command->is_halted) != 0;
    if (is_halted && command->halt != 0 && get_global_id(0) == 0 && get_global_id(1) == 0) {
        raise_halt(results, command);
    }
    return is_halted;
}

// Halts the list if it has left out the optional commands that follow this one.
LANE_FN void require_optional_commands(global uint *results, global const Command *command) {
    if (command->halt != 0 && results[command->halt + HALT_HAS_OPTIONAL] == 0) {
        raise_halt(results, command);
    }
}

typedef struct Columns {
    global uint *words;
    ulong stride;
} Columns;

LANE_FN Columns columns_of(global uint *buffer, global const View *view) {
    Columns columns = {buffer + view->offset, view->stride};
    return columns;
}

LANE_FN global uint *column_of(Columns columns, uint column) { return columns.words + column * columns.stride; }

LANE_FN Lf3 point_of(float x, float y, float z) {
    Lf3 point = {x, y, z};
    return point;
}
