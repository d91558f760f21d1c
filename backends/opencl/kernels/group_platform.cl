// How the work-items of a utility kernel share a tile.
//
// On a GPU, neighbouring work-items take neighbouring rows, so that their accesses coalesce. On a processor, a group's
// work-items would only run one after another, so the host launches groups of one. These macros then leave plain loops.
#ifdef DEVICE_IS_CPU
#define ITEM 0U
#define ITEMS 1U
#define SYNC_GROUP()
#define GROUP_INCREMENT(counter) (++*(counter))
#define GROUP_MAX(word, value) (*(word) = max(*(word), value))
#else
#define ITEM ((uint)get_local_id(0))
#define ITEMS ((uint)get_local_size(0))
#define SYNC_GROUP() barrier(CLK_LOCAL_MEM_FENCE)
#define GROUP_INCREMENT atomic_inc
#define GROUP_MAX atomic_max
#endif

// Visits the work-item's share of a tile's rows.
#define FOR_OWN_ROWS(index, tile) for (uint index = (tile).first + ITEM; index < (tile).end; index += ITEMS)

// The local memory that scan_group needs.
enum { SCAN_WORDS = 2 * MAX_GROUP_SIZE };

// Returns `*total` plus the values of all earlier work-items, and adds the values of all to `*total`. Sums saturate.
// This is the scan of Hillis and Steele. Every work-item of the group must call it.
static uint scan_group(local uint *sums, uint value, uint *total) {
    uint before = *total;
#ifdef DEVICE_IS_CPU
    *total = add_sat(before, value);
#else
    local uint *from = sums;
    SYNC_GROUP();
    from[ITEM] = value;
    SYNC_GROUP();
    for (uint distance = 1; distance < ITEMS; distance *= 2) {
        local uint *to = from == sums ? sums + MAX_GROUP_SIZE : sums;
        to[ITEM] = add_sat(from[ITEM], ITEM >= distance ? from[ITEM - distance] : 0U);
        from = to;
        SYNC_GROUP();
    }
    *total = add_sat(before, from[ITEMS - 1]);
    before = add_sat(before, ITEM > 0 ? from[ITEM - 1] : 0U);
#endif
    return before;
}
