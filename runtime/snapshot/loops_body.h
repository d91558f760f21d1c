// The bodies of MoteSnapshotLoops. Each file that includes this compiles them for its own instruction set, with vectors
// of MOTE_SNAPSHOT_LANES words.
#include "runtime/snapshot/loops.h"

enum { LANES = MOTE_SNAPSHOT_LANES };

typedef int32_t Words __attribute__((vector_size(LANES * sizeof(int32_t))));

static void hash(XXH3_state_t *state, const char *bytes, size_t size) { XXH3_64bits_update(state, bytes, size); }

// A word is replaced by `replacement` if its bits under the mask `tested` are greater than `above`.
typedef struct Rule {
    int32_t tested;
    int32_t above;
    int32_t replacement;
} Rule;

static inline void copy_vector(char *to, const char *from, Rule rule) {
    Words words;
    memcpy(&words, from, sizeof words);
    Words replaced = (words & rule.tested) > rule.above;
    words = (words & ~replaced) | (replaced & rule.replacement);
    memcpy(to, &words, sizeof words);
}

// Most columns are only a few vectors long, so the last vector overlaps the one before instead of needing a tail loop.
static inline void copy_column(char *to, const char *from, size_t size, Rule rule) {
    if (size >= sizeof(Words)) {
        for (size_t at = 0; at + sizeof(Words) < size; at += sizeof(Words)) {
            copy_vector(to + at, from + at, rule);
        }
        copy_vector(to + size - sizeof(Words), from + size - sizeof(Words), rule);
        return;
    }
    for (size_t at = 0; at < size; at += sizeof(int32_t)) {
        int32_t word = 0;
        memcpy(&word, from + at, sizeof word);
        word = (word & rule.tested) > rule.above ? rule.replacement : word;
        memcpy(to + at, &word, sizeof word);
    }
}

// Prefetches the rows of the instances that come next, because a table of small ranges is read in more columns at once
// than the hardware prefetcher can track.
static inline void prefetch_later_ranges(const uint32_t *words) {
    enum { LINE = 64, AHEAD = 8 * LINE };
    mote_prefetch(words, AHEAD);
    mote_prefetch(words, AHEAD + LINE);
}

static void to_bytes(char *restrict bytes, const MoteTypedColumns *restrict block) {
    size_t size = block->row_count * sizeof(uint32_t);
    for (size_t c = 0; c < block->column_count; c++) {
        Rule one_nan = {block->scalars[c] == MOTE_FLOAT ? INT32_MAX : 0, MOTE_INFINITY_BITS, MOTE_NAN_BITS};
        const uint32_t *words = block->words + c * block->stride;
        prefetch_later_ranges(words);
        copy_column(bytes + c * size, (const char *)words, size, one_nan);
    }
}

static void from_bytes(const MoteTypedColumns *restrict block, const char *bytes) {
    enum { LONG_COLUMN = 1024 };
    size_t size = block->row_count * sizeof(uint32_t);
    for (size_t c = 0; c < block->column_count; c++) {
        uint32_t *words = block->words + c * block->stride;
        if (size >= LONG_COLUMN) {
            memcpy(words, bytes + c * size, size);
        } else {
            prefetch_later_ranges(words);
            copy_column((char *)words, bytes + c * size, size, (Rule){0});
        }
        for (size_t row = 0; block->scalars[c] == MOTE_BOOL && row < block->row_count; row++) {
            words[row] = words[row] ? UINT32_MAX : 0;
        }
    }
}

static const MoteSnapshotLoops LOOPS = {hash, to_bytes, from_bytes};
