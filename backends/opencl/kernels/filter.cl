// Picking out rows in order: those that survive a stage, and those that have an event. No group waits for another.

// Gives each strip a bit for every row whose word is a positive int.
kernel void mark_rows(global const Segment *segments, uint segment_count, global const uint *words, ulong offset,
                      global uint *marks) {
    Strip strip = strip_of(segments, segment_count);
    if (strip.count != 0) {
        int16 values = as_int16(load_strip(words + offset + strip.segment.start + strip.first, strip.count));
        int16 bits =
            (values > 0) & (int16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768);
        int8 eight = bits.lo | bits.hi;
        int4 four = eight.lo | eight.hi;
        marks[get_global_id(0)] = (uint)(four.x | four.y | four.z | four.w);
    }
}

// The marks in a segment before one of its rows, which opens a strip or ends the segment.
static uint marks_before(global const uint *ranks, Segment segment, uint row) {
    return ranks[segment.first_strip + (row + STRIP_ROWS - 1) / STRIP_ROWS] - ranks[segment.first_strip];
}

// Ranks each strip by the marks before it, and leaves their total after the last. With `outcomes`, each segment's marks
// become its OUTCOME_SURVIVORS. It runs as a single group.
kernel void rank_strips(global const Segment *segments, uint segment_count, global const uint *marks, uint strip_count,
                        global uint *ranks, global uint *outcomes) {
    local uint sums[MAX_GROUP_SIZE];
    uint item = (uint)get_local_id(0);
    uint share = strip_count / (uint)get_local_size(0) + 1;
    uint first = min(item * share, strip_count);
    uint end = min(first + share, strip_count);
    uint sum = 0;
    for (uint strip = first; strip < end; strip++) {
        sum += popcount(marks[strip]);
    }
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint rank = 0;
    for (uint earlier = 0; earlier < item; earlier++) {
        rank += sums[earlier];
    }
    for (uint strip = first; strip < end; strip++) {
        ranks[strip] = rank;
        rank += popcount(marks[strip]);
    }
    if (item + 1 == get_local_size(0)) {
        ranks[strip_count] = rank;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);

    for (uint i = item; outcomes && i < segment_count; i += (uint)get_local_size(0)) {
        outcomes[outcome_at(i) + OUTCOME_SURVIVORS] = marks_before(ranks, segments[i], segments[i].count);
    }
}

static uint lowest_mark(uint marks) { return popcount(~marks & (marks - 1)); }

// Lists each marked row and its word.
kernel void list_selected(global const Segment *segments, uint segment_count, global const uint *words, ulong offset,
                          global const uint *marks, global const uint *ranks, global uint2 *selected) {
    Strip strip = strip_of(segments, segment_count);
    if (strip.count != 0) {
        uint rank = ranks[get_global_id(0)];
        for (uint left = marks[get_global_id(0)]; left != 0; left &= left - 1) {
            uint row = strip.segment.start + strip.first + lowest_mark(left);
            selected[rank++] = (uint2)(row, words[offset + row]);
        }
    }
}

// Survivors move down in place, so that most are read and written just once. A group empties one chunk from its first
// row to its last. Those that go to an earlier chunk could overwrite what its group has yet to read, so they are
// spilled: each chunk has `spill_rows` for each column, where they wait for the next launch.

enum { PREFETCH_ROWS = 16 * STRIP_ROWS };

// A segment's first chunk has nothing to spill, and gets no room for it.
static size_t spill_number(uint chunk, uint segment_index) { return (size_t)chunk - segment_index - 1; }

static void store_marked(global uint *words, uint marks, uint16 values) {
    if (popcount(marks) == STRIP_ROWS) {
        vstore16(values, 0, words);
        return;
    }
    uint part[STRIP_ROWS];
    vstore16(values, 0, part);
    for (; marks != 0; marks &= marks - 1) {
        *words++ = part[lowest_mark(marks)];
    }
}

// The first dimension has a group for each chunk, and the second shares out the columns.
kernel void close_gaps(global const Segment *segments, uint segment_count, global uint *words, ulong offset,
                       ulong stride, uint columns, global const uint *restrict marks, global const uint *restrict ranks,
                       global uint *spills, uint spill_rows) {
    uint chunk = (uint)get_group_id(0);
    uint segment_index = find_segment(segments, segment_count, chunk, true);
    Segment segment = segments[segment_index];
    uint begin = (chunk - segment.first_chunk) * CHUNK_ROWS;
    uint end = min(begin + CHUNK_ROWS, segment.count);
    end = marks_before(ranks, segment, end) == end ? begin : end;
    uint first_target = marks_before(ranks, segment, begin);
    words += offset + segment.start;
    for (uint front = begin; front < end; front += (uint)get_local_size(0) * STRIP_ROWS) {
        uint first = front + (uint)get_local_id(0) * STRIP_ROWS;
        uint kept = first < end ? marks[segment.first_strip + first / STRIP_ROWS] : 0U;
        uint target = first < end ? marks_before(ranks, segment, first) : first;
        bool moves = kept != 0 && (target != first || (kept & (kept + 1)) != 0);
        for (size_t column = get_group_id(1); column < columns; column += get_num_groups(1)) {
            global uint *rows = words + column * stride;
            size_t spill = (spill_number(chunk, segment_index) * columns + column) * spill_rows;
            PREFETCH(rows + first + PREFETCH_ROWS);
            uint16 values = moves ? load_strip(rows + first, strip_rows(first, end)) : 0;
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (moves) {
                store_marked(target < begin ? spills + spill + (target - first_target) : rows + target, kept, values);
            }
        }
    }
}

kernel void return_spilled(global const Segment *segments, uint segment_count, global uint *words, ulong offset,
                           ulong stride, uint columns, global const uint *restrict marks,
                           global const uint *restrict ranks, global const uint *spills, uint spill_rows) {
    Strip strip = strip_of(segments, segment_count);
    uint begin = strip.first / CHUNK_ROWS * CHUNK_ROWS;
    uint target = strip.count != 0 ? marks_before(ranks, strip.segment, strip.first) : begin;
    if (target >= begin) {
        return;
    }
    uint count = popcount(marks[get_global_id(0)]);
    uint chunk = strip.segment.first_chunk + strip.first / CHUNK_ROWS;
    spills += spill_number(chunk, strip.segment_index) * columns * spill_rows;
    spills += target - marks_before(ranks, strip.segment, begin);
    for (size_t column = 0; column < columns; column++) {
        global uint *rows = words + offset + column * stride + strip.segment.start + target;
        PREFETCH(rows + PREFETCH_ROWS);
        PREFETCH(spills + column * spill_rows + PREFETCH_ROWS);
        store_strip(rows, count, load_strip(spills + column * spill_rows, count));
    }
}
