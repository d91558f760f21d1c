// Stream compaction: picks out, in order, the rows that survive a stage or the rows that have an event.
//
// 1. mask_strips reduces each strip to a bit mask of the rows to keep.
// 2. scan_strips computes the exclusive prefix sum of the masks' population counts. That is each strip's offset in the
//    output.
// 3. list_selected writes the kept rows to a list, or compact_chunks and restore_spilled move them down in place.
//
// Each phase is a launch of its own, so no work-group waits for another.

// Gives each strip a bit for every row whose word is a positive int.
kernel void mask_strips(global const Segment *segments, uint segment_count, global const uint *words, ulong offset,
                        global uint *masks) {
    Strip strip = strip_of(segments, segment_count);
    if (strip.count != 0) {
        int16 values = as_int16(load_strip(words + offset + strip.segment.start + strip.first, strip.count));
        int16 bits =
            (values > 0) & (int16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768);
        int8 eight = bits.lo | bits.hi;
        int4 four = eight.lo | eight.hi;
        masks[get_global_id(0)] = (uint)(four.x | four.y | four.z | four.w);
    }
}

// Returns the number of kept rows in a segment before `row`, which must begin a strip or end the segment.
static uint kept_before(global const uint *prefix_sums, Segment segment, uint row) {
    return prefix_sums[segment.first_strip + (row + STRIP_ROWS - 1) / STRIP_ROWS] - prefix_sums[segment.first_strip];
}

// Computes the prefix sums, and writes their total after the last. Unless `outcomes` is NULL, it also sets each
// segment's OUTCOME_SURVIVORS. It runs as one work-group, by reduce-then-scan: each work-item sums a run of strips,
// adds up the sums of the work-items before it, and then scans its own run.
kernel void scan_strips(global const Segment *segments, uint segment_count, global const uint *masks, uint strip_count,
                        global uint *prefix_sums, global uint *outcomes) {
    local uint sums[MAX_GROUP_SIZE];
    uint item = (uint)get_local_id(0);
    uint run_length = strip_count / (uint)get_local_size(0) + 1;
    uint first = min(item * run_length, strip_count);
    uint end = min(first + run_length, strip_count);
    uint sum = 0;
    for (uint strip = first; strip < end; strip++) {
        sum += popcount(masks[strip]);
    }
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint total = 0;
    for (uint earlier = 0; earlier < item; earlier++) {
        total += sums[earlier];
    }
    for (uint strip = first; strip < end; strip++) {
        prefix_sums[strip] = total;
        total += popcount(masks[strip]);
    }
    if (item + 1 == get_local_size(0)) {
        prefix_sums[strip_count] = total;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);

    for (uint i = item; outcomes && i < segment_count; i += (uint)get_local_size(0)) {
        outcomes[outcome_at(i) + OUTCOME_SURVIVORS] = kept_before(prefix_sums, segments[i], segments[i].count);
    }
}

static uint lowest_set_bit(uint mask) { return popcount(~mask & (mask - 1)); }

// Lists each kept row and its word.
kernel void list_selected(global const Segment *segments, uint segment_count, global const uint *words, ulong offset,
                          global const uint *masks, global const uint *prefix_sums, global uint2 *selected) {
    Strip strip = strip_of(segments, segment_count);
    if (strip.count != 0) {
        uint target = prefix_sums[get_global_id(0)];
        for (uint remaining = masks[get_global_id(0)]; remaining != 0; remaining &= remaining - 1) {
            uint row = strip.segment.start + strip.first + lowest_set_bit(remaining);
            selected[target++] = (uint2)(row, words[offset + row]);
        }
    }
}

// Survivors move down in place, so that most are read and written just once. A work-group compacts one chunk, from its
// first row to its last. A strip whose target is in an earlier chunk could overwrite rows that another group has yet to
// read, so it is spilled to a scratch buffer, which has `spill_rows` for each chunk and column. restore_spilled then
// copies the spilled rows to their targets.

enum { PREFETCH_ROWS = 16 * STRIP_ROWS };

// Returns the index of a chunk's area in the spill buffer. A segment's first chunk never spills, so it has no area.
static size_t spill_area(uint chunk, uint segment_index) { return (size_t)chunk - segment_index - 1; }

// Stores the values whose bits are set in `mask`, one after another.
static void store_kept(global uint *words, uint mask, uint16 values) {
    if (popcount(mask) == STRIP_ROWS) {
        vstore16(values, 0, words);
        return;
    }
    uint part[STRIP_ROWS];
    vstore16(values, 0, part);
    for (; mask != 0; mask &= mask - 1) {
        *words++ = part[lowest_set_bit(mask)];
    }
}

// The first dimension has a work-group for each chunk, and the second divides the columns among its layers.
kernel void compact_chunks(global const Segment *segments, uint segment_count, global uint *words, ulong offset,
                           ulong stride, uint columns, global const uint *restrict masks,
                           global const uint *restrict prefix_sums, global uint *spills, uint spill_rows) {
    uint chunk = (uint)get_group_id(0);
    uint segment_index = find_segment(segments, segment_count, chunk, true);
    Segment segment = segments[segment_index];
    uint begin = (chunk - segment.first_chunk) * CHUNK_ROWS;
    uint end = min(begin + CHUNK_ROWS, segment.count);
    // If every row up to the end of the chunk is kept, nothing in the chunk moves.
    end = kept_before(prefix_sums, segment, end) == end ? begin : end;
    uint first_target = kept_before(prefix_sums, segment, begin);
    words += offset + segment.start;
    for (uint front = begin; front < end; front += (uint)get_local_size(0) * STRIP_ROWS) {
        uint first = front + (uint)get_local_id(0) * STRIP_ROWS;
        uint kept = first < end ? masks[segment.first_strip + first / STRIP_ROWS] : 0U;
        uint target = first < end ? kept_before(prefix_sums, segment, first) : first;
        // A strip stays if it is at its target and its kept rows have no gap.
        bool moves = kept != 0 && (target != first || (kept & (kept + 1)) != 0);
        for (size_t column = get_group_id(1); column < columns; column += get_num_groups(1)) {
            global uint *rows = words + column * stride;
            size_t spill = (spill_area(chunk, segment_index) * columns + column) * spill_rows;
            PREFETCH(rows + first + PREFETCH_ROWS);
            uint16 values = moves ? load_strip(rows + first, strip_rows(first, end)) : 0;
            // A work-item's target may be the rows of another, so all load before any stores.
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (moves) {
                store_kept(target < begin ? spills + spill + (target - first_target) : rows + target, kept, values);
            }
        }
    }
}

kernel void restore_spilled(global const Segment *segments, uint segment_count, global uint *words, ulong offset,
                            ulong stride, uint columns, global const uint *restrict masks,
                            global const uint *restrict prefix_sums, global const uint *spills, uint spill_rows) {
    Strip strip = strip_of(segments, segment_count);
    uint begin = strip.first / CHUNK_ROWS * CHUNK_ROWS;
    uint target = strip.count != 0 ? kept_before(prefix_sums, strip.segment, strip.first) : begin;
    if (target >= begin) {
        return;
    }
    uint count = popcount(masks[get_global_id(0)]);
    uint chunk = strip.segment.first_chunk + strip.first / CHUNK_ROWS;
    spills += spill_area(chunk, strip.segment_index) * columns * spill_rows;
    spills += target - kept_before(prefix_sums, strip.segment, begin);
    for (size_t column = 0; column < columns; column++) {
        global uint *rows = words + offset + column * stride + strip.segment.start + target;
        PREFETCH(rows + PREFETCH_ROWS);
        PREFETCH(spills + column * spill_rows + PREFETCH_ROWS);
        store_strip(rows, count, load_strip(spills + column * spill_rows, count));
    }
}
