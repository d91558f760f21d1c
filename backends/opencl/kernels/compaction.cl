// Stream compaction: ranks the survivors of a stage (see ranks_platform.cl), and moves them to their ranks in other
// columns.

// Returns a bit for each of the first `count` flags of a strip that is set.
static uint mask_of(global const uchar *flags, uint count) {
    const ulong ones = 0x0101010101010101UL;
    const ulong gather = 0x0102040810204080UL; // The product has the lowest bit of each byte in its highest byte.
    ulong2 bytes = *(global const ulong2 *)flags;
    uint mask = (uint)((bytes.x & ones) * gather >> 56U) | (uint)((bytes.y & ones) * gather >> 56U) << 8U;
    return mask & ((1U << min(count, (uint)STRIP_ROWS)) - 1);
}

// A tile is a chunk. Its work-group adds its survivors to the rank of every later chunk of the segment. That takes no
// second launch, and no group waits for another.
kernel void rank_survivors(COMMAND_PARAMETERS, global const uchar *restrict alive, global uint *restrict strips) {
    local uint sums[SCAN_WORDS];
    global const RankArguments *arguments = ARGUMENTS(RankArguments);
    const Tile tile = OWN_TILE;
    const Segment segment = *tile.segment;
    uint total = 0;
    for (uint front = tile.first; front < tile.end; front += ITEMS * STRIP_ROWS) {
        uint index = front + ITEM * STRIP_ROWS;
        size_t item = (size_t)segment.first_item + index;
        uint mask = index < tile.end ? mask_of(alive + item, tile.end - index) : 0U;
        uint rank = scan_group(sums, popcount(mask), &total);
        if (index < tile.end) {
            strips[item / STRIP_ROWS] = rank << STRIP_ROWS | mask;
        }
    }
    if (tile.first < tile.end) {
        for (uint chunk = tile.first / CHUNK_ROWS + 1 + ITEM; chunk <= (tile.count - 1) / CHUNK_ROWS; chunk += ITEMS) {
            atomic_add(results + arguments->chunk_ranks + segment.first_tile + chunk, total);
        }
        if (ITEM == 0) {
            atomic_add(results + arguments->counts + segment.position,
                       arguments->adds_rows ? total : total - (tile.end - tile.first));
        }
    }
}

#ifdef DEVICE_IS_CPU
DEFINE_MOVE_TILE(move_tile, global)
#endif

// The segments are those of a stage. The second dimension of the launch divides the columns among its layers.
kernel void move_survivors(COMMAND_PARAMETERS, global const uint *restrict strips, global uint *restrict to,
                           global const uint *restrict from) {
    const CopyArguments copy = *ARGUMENTS(CopyArguments);
    const Tile tile = OWN_TILE;
    const Ranks ranks =
        ranks_of(strips, results, copy.chunk_ranks, ((global const StageSegment *)tile.segment)->first_chunk, tile);
    to += copy.to.offset + (copy.mode == COPY_TO_SCRATCH ? tile.segment->first_item : tile.segment->start);
    from += copy.from.offset + tile.segment->start;
    for (size_t column = get_group_id(1); column < copy.columns; column += get_num_groups(1)) {
#ifdef DEVICE_IS_CPU
        if (tile.first < tile.end) {
            move_tile(to + column * copy.to.stride, 0, from + column * copy.from.stride + tile.first, 0, 1,
                      ranks.strips, ranks.of_chunk, tile.first, tile.end);
        }
#else
        FOR_OWN_ROWS(index, tile) {
            if (survives(ranks, index)) {
                to[column * copy.to.stride + rank_of(ranks, index)] = from[column * copy.from.stride + index];
            }
        }
#endif
    }
}
