// How the kernels that serve all effects share out rows: a strip to each work-item, whatever the size of a group.

typedef struct Strip {
    Segment segment;
    uint segment_index;
    uint first; // Counted from the segment's start.
    uint count; // 0 for a work-item past the last strip.
} Strip;

// The segment that holds a strip or a chunk.
static uint find_segment(global const Segment *segments, uint segment_count, uint number, bool is_chunk) {
    uint low = 0;
    uint high = segment_count;
    while (high - low > 1) {
        uint middle = low + (high - low) / 2;
        if ((is_chunk ? segments[middle].first_chunk : segments[middle].first_strip) <= number) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

// The rows of the strip that begins at `first` among `count`.
static uint strip_rows(uint first, uint count) { return first < count ? min(count - first, (uint)STRIP_ROWS) : 0U; }

static Strip strip_of(global const Segment *segments, uint segment_count) {
    Strip strip;
    strip.segment_index = find_segment(segments, segment_count, (uint)get_global_id(0), false);
    strip.segment = segments[strip.segment_index];
    strip.first = ((uint)get_global_id(0) - strip.segment.first_strip) * STRIP_ROWS;
    strip.count = strip_rows(strip.first, strip.segment.count);
    return strip;
}

// Where a segment begins in scratch memory that has room for every strip.
static size_t scratch_row(Segment segment) { return (size_t)segment.first_strip * STRIP_ROWS; }

static uint16 load_strip(global const uint *words, uint count) {
    if (count == STRIP_ROWS) {
        return vload16(0, words);
    }
    uint part[STRIP_ROWS];
    vstore16((uint16)(0), 0, part);
    for (uint i = 0; i < count; i++) {
        part[i] = words[i];
    }
    return vload16(0, part);
}

static void store_strip(global uint *words, uint count, uint16 values) {
    if (count == STRIP_ROWS) {
        vstore16(values, 0, words);
        return;
    }
    uint part[STRIP_ROWS];
    vstore16(values, 0, part);
    for (uint i = 0; i < count; i++) {
        words[i] = part[i];
    }
}

// Sorting goes by keys of two numbers, and begins with each strip.
static bool key_before(ulong2 a, ulong2 b) { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }

// Adds a key to `count` sorted ones.
static void insert_key(ulong2 *sorted, uint count, ulong2 key) {
    uint at = count;
    for (; at > 0 && key_before(key, sorted[at - 1]); at--) {
        sorted[at] = sorted[at - 1];
    }
    sorted[at] = key;
}
