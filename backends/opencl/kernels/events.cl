// Turns a stage's outbox into event lists (see opcodes/results.h), and counts the births that such lists ask for.
//
// 1. count_events adds up each tile's events, and their births.
// 2. place_events scans those sums within each segment, and takes the segment's list from the event heap.
// 3. write_events scans within each tile, and writes the events.
//
// The second dimension of these launches has a layer for each table that receives events.

// A tile's entry in the scratch buffer.
typedef struct EventSums {
    uint events;
    uint births;
    uint events_before;
    uint births_before;
} EventSums;

#define RECEIVER (((global const Receiver *)(plan + arguments.receivers))[get_group_id(1)])

// Adds the events of one row, and their births, to `sums`.
static uint2 add_row(uint2 sums, global const uint *plan, Receiver receiver, Columns outbox, size_t row) {
    for (uint site = 0; site < receiver.site_count; site++) {
        int births = (int)column_of(outbox, plan[receiver.sites + 2 * site + 1])[row];
        sums = (uint2)(add_sat(sums.x, (uint)(births > 0)), add_sat(sums.y, (uint)max(births, 0)));
    }
    return sums;
}

kernel void count_events(COMMAND_PARAMETERS, global EventSums *restrict tiles, global uint *buffer) {
    local uint sums[SCAN_WORDS];
    const EventArguments arguments = *ARGUMENTS(EventArguments);
    const Receiver receiver = RECEIVER;
    const Columns outbox = columns_of(buffer, &ARGUMENTS(EventArguments)->outbox);
    const Tile tile = OWN_TILE;
    uint2 own = 0;
    FOR_OWN_ROWS(index, tile) { own = add_row(own, plan, receiver, outbox, (size_t)tile.segment->start + index); }
    EventSums total = {0, 0, 0, 0};
    scan_group(sums, own.x, &total.events);
    scan_group(sums, own.y, &total.births);
    if (ITEM == 0 && tile.first < tile.end) {
        tiles[get_group_id(1) * arguments.tile_count + get_group_id(0)] = total;
    }
}

// The segments are those of count_events, but there is a work-group for each. If the heap is too small, this halts the
// list, and the host enlarges it.
kernel void place_events(COMMAND_PARAMETERS, global EventSums *tiles) {
    local uint sums[SCAN_WORDS];
    const EventArguments arguments = *ARGUMENTS(EventArguments);
    const Receiver receiver = RECEIVER;
    const bool is_halted = pass_on_halt(results, COMMAND);
    const Segment segment = ((global const Segment *)(plan + COMMAND->segments))[is_halted ? 0 : get_group_id(0)];
    const uint rows = is_halted ? 0 : count_of(results, segment.count);
    const uint tile_count = rows == 0 ? 0 : (rows - 1) / arguments.tile_rows + 1;
    tiles += get_group_id(1) * arguments.tile_count + segment.first_tile;
    uint events = 0;
    uint births = 0;
    for (uint front = 0; front < tile_count; front += ITEMS) {
        uint at = front + ITEM;
        uint events_before = scan_group(sums, at < tile_count ? tiles[at].events : 0U, &events);
        uint births_before = scan_group(sums, at < tile_count ? tiles[at].births : 0U, &births);
        if (at < tile_count) {
            tiles[at].events_before = events_before;
            tiles[at].births_before = births_before;
        }
    }
    if (ITEM == 0 && events > 0) {
        uint words = (uint)min((ulong)events * (EVENT_PAYLOAD + receiver.payload_words), (ulong)COUNT_IS_RESULT);
        uint first = atomic_add(results + HEAP_TOP, words);
        global uint *list = results + receiver.lists + segment.position * EVENT_LIST_WORDS;
        list[EVENT_LIST_FIRST] = first;
        list[EVENT_LIST_COUNT] = events;
        list[EVENT_LIST_BIRTHS] = births;
        if (add_sat(first, words) > results[HEAP_END]) {
            atomic_max(results + HEAP_NEEDED, add_sat(first, words));
            raise_halt(results, COMMAND);
        }
    }
}

// Writes the events of one row, which are the next in their list.
static void write_row(global uint *event, uint births_before, global const uint *plan, Receiver receiver,
                      Columns outbox, size_t row, uint index) {
    for (uint site = 0; site < receiver.site_count; site++) {
        uint column = plan[receiver.sites + 2 * site + 1];
        int births = (int)column_of(outbox, column)[row];
        if (births > 0) {
            event[EVENT_INDEX] = index;
            event[EVENT_SITE] = plan[receiver.sites + 2 * site];
            event[EVENT_BIRTHS] = (uint)births;
            event[EVENT_BIRTHS_BEFORE] = births_before;
            for (uint slot = 0; slot < receiver.payload_words; slot++) {
                event[EVENT_PAYLOAD + slot] = column_of(outbox, column + 1 + slot)[row];
            }
            event += EVENT_PAYLOAD + receiver.payload_words;
            births_before = add_sat(births_before, (uint)births);
        }
    }
}

kernel void write_events(COMMAND_PARAMETERS, global const EventSums *restrict tiles, global uint *buffer) {
    local uint sums[SCAN_WORDS];
    const EventArguments arguments = *ARGUMENTS(EventArguments);
    const Receiver receiver = RECEIVER;
    const Columns outbox = columns_of(buffer, &ARGUMENTS(EventArguments)->outbox);
    const Tile tile = OWN_TILE;
    EventSums total = {0, 0, 0, 0};
    if (tile.first < tile.end) {
        total = tiles[get_group_id(1) * arguments.tile_count + get_group_id(0)];
    }
    for (uint front = tile.first; total.events > 0 && front < tile.end; front += ITEMS) {
        uint index = front + ITEM;
        size_t row = (size_t)tile.segment->start + index;
        uint2 own = index < tile.end ? add_row(0, plan, receiver, outbox, row) : 0;
        uint events_before = scan_group(sums, own.x, &total.events_before);
        uint births_before = scan_group(sums, own.y, &total.births_before);
        if (own.x > 0) {
            uint first = results[receiver.lists + tile.segment->position * EVENT_LIST_WORDS + EVENT_LIST_FIRST];
            write_row(results + first + (size_t)events_before * (EVENT_PAYLOAD + receiver.payload_words), births_before,
                      plan, receiver, outbox, row, index);
        }
    }
}

// Runs a work-item for each range of a particle_spawn that has feeds.
kernel void count_births(COMMAND_PARAMETERS) {
    const BirthArguments arguments = *ARGUMENTS(BirthArguments);
    if (pass_on_halt(results, COMMAND) || get_global_id(0) >= arguments.range_count) {
        return;
    }
    const BirthLimits limits = ((global const BirthLimits *)(plan + arguments.ranges))[get_global_id(0)];
    uint asked = limits.known;
    for (uint feed = 0; feed < arguments.feed_count; feed++) {
        uint list = plan[arguments.feeds + feed] + limits.position * EVENT_LIST_WORDS;
        asked = add_sat(asked, results[list + EVENT_LIST_BIRTHS]);
    }
    if (asked > limits.most && !limits.drops_excess) {
        raise_halt(results, COMMAND);
    }
    results[arguments.newborns + limits.position] = min(asked, limits.most);
    results[arguments.counts + limits.position] = limits.old_count + min(asked, limits.most);
}
