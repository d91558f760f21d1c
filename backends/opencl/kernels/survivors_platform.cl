// How a stage's kernel writes each survivor at its rank, if the deaths were predicted before it ran.
//
// A kernel declares SURVIVORS, calls KEEP for each column of its element, and ends with STORE_KEPT, which every
// work-item must reach. On a GPU, KEEP stores at once. On a processor, where work-items are the lanes of a vector, the
// tile is collected in local memory, as far as the 32 KiB that every device has can hold it.

#ifdef DEVICE_IS_CPU
#define IS_COLLECTED(columns) ((columns) <= 30)

DEFINE_MOVE_TILE(move_collected, local)

#define STORE_KEPT()                                                                                                   \
    if (IS_COLLECTED(KEPT_COLUMNS)) {                                                                                  \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        if (get_local_id(0) == 0 && tile.first < count) {                                                              \
            move_collected(survivors.words + range.rows.start, survivors.stride, collected, MAX_GROUP_SIZE,            \
                           KEPT_COLUMNS, ranks.strips, ranks.of_chunk, tile.first,                                     \
                           min(tile.first + (uint)get_local_size(0), count));                                          \
        }                                                                                                              \
    }
#else
#define IS_COLLECTED(columns) false
#define STORE_KEPT()
#endif

#define SURVIVORS(columns)                                                                                             \
    enum { KEPT_COLUMNS = (columns) };                                                                                 \
    local uint collected[IS_COLLECTED(columns) ? (columns)*MAX_GROUP_SIZE : 1];                                        \
    const Ranks ranks = ranks_of(strips, results, arguments->chunk_ranks, range.first_chunk, tile)

// The rank is read once, before any store that the compiler would have to suspect of changing it.
#define BEGIN_KEEPING()                                                                                                \
    const bool is_stored = !IS_COLLECTED(KEPT_COLUMNS) && survives(ranks, index);                                      \
    const size_t kept_row = is_stored ? (size_t)range.rows.start + rank_of(ranks, index) : 0

#define KEEP(column, word)                                                                                             \
    if (IS_COLLECTED(KEPT_COLUMNS)) {                                                                                  \
        collected[(column)*MAX_GROUP_SIZE + get_local_id(0)] = (word);                                                 \
    } else if (is_stored) {                                                                                            \
        column_of(survivors, column)[kept_row] = (word);                                                               \
    }
