// Where the survivors of a stage go. A survivor's rank is the number of survivors before it in its segment.
//
// A segment is cut into chunks, and a chunk into strips of STRIP_ROWS. rank_survivors (in compaction.cl) leaves the
// rank of each chunk in the results. It leaves a word for each strip, whose high half is the strip's rank within its
// chunk, and whose low half has a bit for each survivor.

typedef struct Ranks {
    global const uint *strips; // The segment's first strip.
    uint of_chunk;
} Ranks;

// A tile must lie within one chunk. `chunk` is the number of its segment's first, and `chunk_ranks` the first result.
LANE_FN Ranks ranks_of(global const uint *strips, global const uint *results, uint chunk_ranks, uint chunk, Tile tile) {
    Ranks ranks = {strips + tile.segment->first_item / STRIP_ROWS,
                   results[chunk_ranks + chunk + tile.first / CHUNK_ROWS]};
    return ranks;
}

LANE_FN bool survives(Ranks ranks, uint index) { return (ranks.strips[index / STRIP_ROWS] >> index % STRIP_ROWS) & 1U; }

LANE_FN uint rank_of(Ranks ranks, uint index) {
    uint strip = ranks.strips[index / STRIP_ROWS];
    return ranks.of_chunk + (strip >> STRIP_ROWS) + popcount(strip & ((1U << index % STRIP_ROWS) - 1));
}

#ifdef DEVICE_IS_CPU
typedef uint16 __attribute__((aligned(4))) UnalignedStrip;

// Defines a function that moves a tile's survivors to their ranks, from columns in an address space. `from` points at
// the tile's first row, and `to` at the segment's.
//
// A processor has no fast scatter, so it copies a whole vector for each run of survivors in a strip. What that writes
// past the run is overwritten by the next. Only the tile's last survivors go one by one.
//
// One work-item calls it. If it were inlined, PoCL would still loop over all the others. If it were static, PoCL would
// lose track of the local memory that it is given.
#define DEFINE_MOVE_TILE(name, space)                                                                                  \
    __attribute__((noinline)) void name(global uint *to, ulong to_stride, space const uint *from, ulong from_stride,   \
                                        uint columns, global const uint *strips, uint chunk_rank, uint first,          \
                                        uint end) {                                                                    \
        const Ranks ranks = {strips, chunk_rank};                                                                      \
        const uint end_rank = rank_of(ranks, end - 1) + survives(ranks, end - 1);                                      \
        uint rank = rank_of(ranks, first);                                                                             \
        for (uint strip = first; strip < end; strip += STRIP_ROWS) {                                                   \
            uint bits = ranks.strips[strip / STRIP_ROWS] >> strip % STRIP_ROWS;                                        \
            for (bits &= (1U << min(end - strip, (uint)STRIP_ROWS)) - 1; bits != 0;) {                                 \
                const uint lowest = bits & -bits;                                                                      \
                const bool is_whole = rank + STRIP_ROWS <= end_rank;                                                   \
                const uint run = is_whole ? bits & ~(bits + lowest) : lowest;                                          \
                space const uint *source = from + (strip - first) + popcount(lowest - 1);                              \
                global uint *target = to + rank;                                                                       \
                for (uint column = 0; column < columns; column++, source += from_stride, target += to_stride) {        \
                    if (is_whole) {                                                                                    \
                        *(global UnalignedStrip *)target = *(space const UnalignedStrip *)source;                      \
                    } else {                                                                                           \
                        *target = *source;                                                                             \
                    }                                                                                                  \
                }                                                                                                      \
                rank += popcount(run);                                                                                 \
                bits -= run;                                                                                           \
            }                                                                                                          \
        }                                                                                                              \
    }
#endif
