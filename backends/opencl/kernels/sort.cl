// A stable, segmented sort of pairs by their keys. A pair is a 32-bit key and a value, and a segment's rows are pairs.
//
// One work-group sorts a segment of up to SORT_TILE_ROWS in local memory. A longer one gets a least-significant-digit
// radix sort, with three launches for each digit:
//
// 1. count_digits makes a histogram of each tile.
// 2. scan_digits turns each digit's counts into prefix sums over the tiles.
// 3. scatter_digits sorts each tile by the digit in local memory, so that it can write runs of neighbouring pairs.

// A work-item has a counter for each value of a local digit. A processor has room for wide ones, if the tile is long.
#ifdef DEVICE_IS_CPU
#define LOCAL_DIGIT_BITS(count) ((count) < RADIX ? 4U : 8U)
#else
#define LOCAL_DIGIT_BITS(count) 4U
#endif

typedef struct LocalSort {
    uint keys[SORT_TILE_ROWS];
    ushort orders[2][SORT_TILE_ROWS];
    union {
        ushort counters[16 * MAX_GROUP_SIZE];
        uint values[SORT_TILE_ROWS]; // They are loaded when the order is known.
    } spare;
    uint sums[SCAN_WORDS];
} LocalSort;

// A counting sort by one digit. Each work-item counts and places a run of consecutive entries, which keeps it stable.
static void sort_by_digit(local LocalSort *sort, local const ushort *from, local ushort *to, uint count, uint shift) {
    const uint digits = 1U << LOCAL_DIGIT_BITS(count);
    const uint length = (count + ITEMS - 1) / ITEMS;
    const uint end = min((ITEM + 1) * length, count);
    local ushort *counters = sort->spare.counters;
    for (uint digit = 0; digit < digits; digit++) {
        counters[digit * ITEMS + ITEM] = 0;
    }
    for (uint i = ITEM * length; i < end; i++) {
        counters[((sort->keys[from[i]] >> shift) & (digits - 1)) * ITEMS + ITEM]++;
    }
    SYNC_GROUP();
    uint sum = 0;
    for (uint i = ITEM * digits; i < (ITEM + 1) * digits; i++) {
        sum += counters[i];
    }
    uint total = 0;
    uint place = scan_group(sort->sums, sum, &total);
    for (uint i = ITEM * digits; i < (ITEM + 1) * digits; i++) {
        uint own = counters[i];
        counters[i] = (ushort)place;
        place += own;
    }
    SYNC_GROUP();
    for (uint i = ITEM * length; i < end; i++) {
        to[counters[((sort->keys[from[i]] >> shift) & (digits - 1)) * ITEMS + ITEM]++] = from[i];
    }
    SYNC_GROUP();
}

// Loads `count` pairs, and returns their order by the bits of their keys from `low` up to `high`. Digits in which all
// keys agree are skipped.
static local const ushort *sort_locally(local LocalSort *sort, local uint *differing, global const uint2 *pairs,
                                        uint count, uint low, uint high) {
    uint bits = 0;
    if (ITEM == 0) {
        *differing = 0;
    }
    SYNC_GROUP();
    for (uint i = ITEM; i < count; i += ITEMS) {
        sort->keys[i] = pairs[i].x;
        sort->orders[0][i] = (ushort)i;
        bits |= sort->keys[i] ^ pairs[0].x;
    }
    atomic_or(differing, bits);
    SYNC_GROUP();
    bits = *differing;
    uint side = 0;
    for (uint shift = low; shift < high; shift += LOCAL_DIGIT_BITS(count)) {
        if ((bits >> shift) & ((1U << LOCAL_DIGIT_BITS(count)) - 1)) {
            sort_by_digit(sort, sort->orders[side], sort->orders[1 - side], count, shift);
            side = 1 - side;
        }
    }
    for (uint i = ITEM; i < count; i += ITEMS) {
        sort->spare.values[i] = pairs[i].y;
    }
    return sort->orders[side];
}

static uint rows_in(Tile tile) { return tile.first < tile.end ? tile.end - tile.first : 0U; }

// `to` and `from` may be the same buffer.
kernel void sort_short(COMMAND_PARAMETERS, global uint2 *to, global const uint2 *from) {
    local LocalSort sort;
    local uint differing;
    const Tile tile = OWN_TILE;
    const uint first = tile.segment->start;
    local const ushort *order =
        sort_locally(&sort, &differing, from + first, rows_in(tile), 0, ARGUMENTS(SortArguments)->shift);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    FOR_OWN_ROWS(i, tile) { to[first + i] = (uint2)(sort.keys[order[i]], sort.spare.values[order[i]]); }
}

// The histograms of a segment are in the order of the digits, and then of the tiles.
static size_t histogram_at(global const Segment *segment, uint rows, uint digit, uint tile) {
    return (size_t)segment->first_tile * RADIX + (size_t)digit * ((rows + SORT_TILE_ROWS - 1) / SORT_TILE_ROWS) + tile;
}

kernel void count_digits(COMMAND_PARAMETERS, global uint *restrict histograms, global const uint2 *restrict pairs) {
    local uint counts[RADIX];
    const Tile tile = OWN_TILE;
    const uint shift = ARGUMENTS(SortArguments)->shift;
    pairs += tile.segment->start;
    for (uint digit = ITEM; digit < RADIX; digit += ITEMS) {
        counts[digit] = 0;
    }
    SYNC_GROUP();
    FOR_OWN_ROWS(i, tile) { GROUP_INCREMENT(counts + (pairs[i].x >> shift) % RADIX); }
    SYNC_GROUP();
    for (uint digit = ITEM; tile.first < tile.end && digit < RADIX; digit += ITEMS) {
        histograms[histogram_at(tile.segment, tile.count, digit, tile.first / SORT_TILE_ROWS)] = counts[digit];
    }
}

// The segments are those of count_digits, but there is a work-group for each, and a layer for each digit.
kernel void scan_digits(COMMAND_PARAMETERS, global uint *histograms) {
    local uint sums[SCAN_WORDS];
    const bool is_halted = count_of(results, COMMAND->is_halted) != 0;
    const uint digit = (uint)get_group_id(1);
    global const Segment *segment = (global const Segment *)(plan + COMMAND->segments) + get_group_id(0);
    const uint rows = is_halted ? 0 : count_of(results, segment->count);
    const uint tile_count = (rows + SORT_TILE_ROWS - 1) / SORT_TILE_ROWS;
    uint total = 0;
    for (uint front = 0; front < tile_count; front += ITEMS) {
        global uint *count = histograms + histogram_at(segment, rows, digit, front + ITEM);
        uint before = scan_group(sums, front + ITEM < tile_count ? *count : 0U, &total);
        if (front + ITEM < tile_count) {
            *count = before;
        }
    }
    if (ITEM == 0 && rows > 0) {
        histograms[ARGUMENTS(SortArguments)->totals + get_group_id(0) * RADIX + digit] = total;
    }
}

kernel void scatter_digits(COMMAND_PARAMETERS, global const uint *restrict histograms, global uint2 *restrict to,
                           global const uint2 *restrict from) {
    local LocalSort sort;
    local uint differing;
    local uint targets[RADIX]; // For each digit, where its first pair goes, less that pair's place in the sorted tile.
    const SortArguments arguments = *ARGUMENTS(SortArguments);
    const Tile tile = OWN_TILE;
    const uint count = rows_in(tile);
    uint total = 0;
    for (uint digit = ITEM; count > 0 && digit < RADIX; digit += ITEMS) { // The group's size divides RADIX.
        uint all = histograms[arguments.totals + tile.segment_index * RADIX + digit];
        targets[digit] = scan_group(sort.sums, all, &total) +
                         histograms[histogram_at(tile.segment, tile.count, digit, tile.first / SORT_TILE_ROWS)];
    }
    local const ushort *order = sort_locally(&sort, &differing, from + tile.segment->start + tile.first, count,
                                             arguments.shift, arguments.shift + RADIX_BITS);
    for (uint i = ITEM; i < count; i += ITEMS) {
        uint digit = (sort.keys[order[i]] >> arguments.shift) % RADIX;
        if (i > 0 && digit != (sort.keys[order[i - 1]] >> arguments.shift) % RADIX) {
            targets[digit] -= i;
        }
    }
    SYNC_GROUP();
    for (uint i = ITEM; i < count; i += ITEMS) {
        uint key = sort.keys[order[i]];
        to[(size_t)tile.segment->start + (targets[(key >> arguments.shift) % RADIX] + i)] =
            (uint2)(key, sort.spare.values[order[i]]);
    }
}
