// What a draw list is made of, and the state of one call that packs a view into it.
//
//   view_instances.c   the view's instances  ->  members, which survive culling and have a depth
//   view.c             members               ->  sources: one packing for each renderer and each set of bindings
//   draw_order.c       sources               ->  items, which are sorted by depth  ->  batches
//
// A source that stays whole is packed straight into the list's records. One whose particles are to be ordered among
// others is staged: it is packed unsorted, with a MotePackTrailer after each particle, and its items are copied later.
// Lights and decals have no items. Each of their sources is a batch.
#ifndef MOTE_RUNTIME_STREAMS_DRAW_LIST_H
#define MOTE_RUNTIME_STREAMS_DRAW_LIST_H

#include "runtime/streams/pack_request.h"

typedef struct MoteViewMember {
    MoteInstance handle;
    float depth;
    bool is_blank; // Its bounds are empty.
} MoteViewMember;

// Members may share a packing if their keys are equal.
typedef struct MoteGroupKey {
    uintptr_t words[3];
} MoteGroupKey;

typedef struct MoteDrawSource {
    // The whole source as a batch, with no pointers yet. If it is staged, its offsets are in the staging arrays.
    MoteDrawBatch batch;
    size_t first_texel; // Where its target begins in the list's `texels`, or SIZE_MAX.
    bool is_staged;
    uint32_t records_each; // For each particle, the records of the PackRules, each of which has a trailer,
    uint32_t corners;      // the host's records in each of those,
    uint32_t indices_each; // and the indices.
    uint32_t window_place; // Counted from 1 in its layer, the place of its first item in the last additive window.
} MoteDrawSource;

// Consecutive particles of one source, which stay together.
typedef struct MoteDrawItem {
    uint32_t source;
    uint32_t first;
    uint32_t count;
    uint32_t depth_key;
} MoteDrawItem;

enum { MOTE_LAYER_OPAQUE, MOTE_LAYER_BLENDED, MOTE_LAYER_COUNT };

// All pointers are growable arrays. Arrays of uint64_t hold a key in the high half and an index in the low half.
typedef struct MoteDrawListStorage {
    MoteDrawList list; // It comes first, and points into the next five arrays.
    MoteDrawBatch *batches;
    unsigned char *records;
    uint32_t *indices;
    MoteInstance *instances;
    float *texels;

    MoteAllocator allocator;
    MoteDrawSource *sources; // They hold the references to assets.
    uint32_t source_count;

    // The rest is scratch.
    MoteBounds *bounds;
    MoteViewMember *members;
    MoteGroupKey *group_keys;
    uint32_t *group_table;
    uint64_t *by_effect;  // The indices of the members.
    uint64_t *by_binding; // The indices of one renderer's members.
    MoteInstance *packed; // The instances of one source.
    unsigned char *staged_records;
    uint32_t *staged_indices;
    MoteDrawItem *items;
    uint64_t *layers[MOTE_LAYER_COUNT]; // The indices of each layer's items.
    uint64_t *host_keys;
    uint64_t *spare; // The second array of a sort.
} MoteDrawListStorage;

typedef struct MoteViewJob {
    MoteWorld *world;
    const MoteView *view;
    MoteDrawListStorage *storage;
    MoteAxisMap space;
    MoteError *error;
    bool has_passed_limit; // Something was left out or not culled for passing a limit, which `error` describes.

    size_t texel_count;
    size_t staged_size; // In bytes.
    size_t staged_index_count;
    uint32_t item_count;
    uint32_t layer_counts[MOTE_LAYER_COUNT];
} MoteViewJob;

// Empties the list, and gives up its assets.
void mote_draw_list_clear(MoteDrawListStorage *storage);

// Reserves one of the list's arrays, as mote_reserve does.
bool mote_view_reserve(const MoteViewJob *job, void *pointer, size_t count, size_t size);
#define MOTE_VIEW_RESERVE(job, array, count)                                                                           \
    mote_view_reserve(job, &(job)->storage->array, count, sizeof *(job)->storage->array)

static inline uint64_t mote_keyed(uint32_t key, size_t index) { return (uint64_t)key << 32U | index; }
static inline uint32_t mote_key_of(uint64_t keyed) { return (uint32_t)(keyed >> 32U); }
// Sorts stably by key. It fails only if there is no memory.
bool mote_view_sort(const MoteViewJob *job, uint64_t *keyed, uint32_t count);

// Takes on the failure of a call. Returns whether the job can go on, which it can after MOTE_ERROR_LIMIT.
bool mote_view_survive(MoteViewJob *job, const MoteError *failure);

// Returns the depth of a point of Mote's space, in the host's unit.
static inline float mote_view_depth(const MoteViewJob *job, const float position[3]) {
    return pack_depth(&job->world->view, position[0], position[1], position[2]) * job->space.unit;
}

// view_instances.c

// Fills in the list's instances with all that the view names.
bool mote_view_list_instances(const MoteViewJob *job);
// Takes out those that are culled, and fills in a member for each of the rest.
bool mote_view_cull(MoteViewJob *job);

// draw_order.c

// Adds the newest source as one item.
bool mote_view_add_whole(MoteViewJob *job, float depth);
// Adds the items of the newest source, which `request` has just staged. `members` has an entry for each of its ranges.
bool mote_view_add_staged(MoteViewJob *job, const MotePackRequest *request, const uint64_t *members);
// Sorts the items, and makes the list's batches of them.
bool mote_view_make_batches(MoteViewJob *job);

#endif
