// The helpers of the utility kernels, which give a strip of rows to each work-item, whatever the size of a group.

typedef struct Strip {
    Segment segment;
    uint segment_index;
    uint first; // The strip's first row, counted from the segment's start.
    uint count; // The number of rows, which is 0 for a work-item past the last strip.
} Strip;

// Returns the index of the segment that holds the strip or chunk with that number, by binary search.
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

// Returns the number of rows in the strip that begins at row `first` of `count` rows.
static uint strip_rows(uint first, uint count) { return first < count ? min(count - first, (uint)STRIP_ROWS) : 0U; }

static Strip strip_of(global const Segment *segments, uint segment_count) {
    Strip strip;
    strip.segment_index = find_segment(segments, segment_count, (uint)get_global_id(0), false);
    strip.segment = segments[strip.segment_index];
    strip.first = ((uint)get_global_id(0) - strip.segment.first_strip) * STRIP_ROWS;
    strip.count = strip_rows(strip.first, strip.segment.count);
    return strip;
}

// Returns a segment's first row in a scratch buffer that holds every strip in full.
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

// A sort key is two 64-bit numbers, compared lexicographically.
static bool key_before(ulong2 a, ulong2 b) { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }

// Inserts a key among `count` sorted keys, as in an insertion sort.
static void insert_key(ulong2 *sorted, uint count, ulong2 key) {
    uint at = count;
    for (; at > 0 && key_before(key, sorted[at - 1]); at--) {
        sorted[at] = sorted[at - 1];
    }
    sorted[at] = key;
}
