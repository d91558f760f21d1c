// Puts the sources of a view in drawing order, and cuts that order into batches.
//
// The items of a layer are sorted by depth, and divided into windows. A window is a run of items that may be drawn in
// any order: they are within the tolerance of its first, or are all additive, and none of the host's depths lies
// between them. Each window is then sorted by source, which keeps the file order of an effect's renderers, and items of
// one source that follow each other become a batch. An additive window can be of any depth, so its sources go by their
// farthest items instead, and each batch has its own key. All sorts are stable.
#include "runtime/streams/draw_list.h"

enum { SEQUENCE_BITS = 31 }; // A sort key is the layer, the depth key, and a batch's number counted from 1.

// Keys

static uint32_t depth_key(uint32_t layer, float depth) {
    return pack_descending_key(layer == MOTE_LAYER_OPAQUE ? -depth : depth);
}

// Undoes pack_descending_key.
static float depth_of_key(uint32_t key) { return float_of(key > 0x80000000U ? key : 0x80000000U - key); }

static uint64_t sort_key(uint32_t layer, uint32_t key, size_t number) {
    return ((uint64_t)layer << 32U | key) << SEQUENCE_BITS | number;
}

uint64_t mote_sort_key(bool is_opaque, float depth) {
    uint32_t layer = is_opaque ? MOTE_LAYER_OPAQUE : MOTE_LAYER_BLENDED;
    return sort_key(layer, depth_key(layer, depth), 0);
}

// Items

static bool reserve_items(const MoteViewJob *job, uint32_t layer, size_t count) {
    return MOTE_VIEW_RESERVE(job, items, job->item_count + count) &&
           MOTE_VIEW_RESERVE(job, layers[layer], job->layer_counts[layer] + count);
}

static void add_item(MoteViewJob *job, uint32_t layer, MoteDrawItem item, uint32_t key) {
    job->storage->layers[layer][job->layer_counts[layer]++] = mote_keyed(key, job->item_count);
    job->storage->items[job->item_count++] = item;
}

bool mote_view_add_whole(MoteViewJob *job, float depth) {
    uint32_t source = job->storage->source_count - 1;
    const MoteDrawBatch *batch = &job->storage->sources[source].batch;
    uint32_t layer = batch->blend == MOTE_BLEND_OPAQUE ? MOTE_LAYER_OPAQUE : MOTE_LAYER_BLENDED;
    if (!reserve_items(job, layer, 1)) {
        return false;
    }
    uint32_t key = depth_key(layer, depth);
    add_item(job, layer, (MoteDrawItem){source, 0, batch->particle_count, key}, key);
    return true;
}

// The bytes of one record of the PackRules, without its trailer.
static size_t payload_size(const MoteDrawSource *source) { return (size_t)source->corners * source->batch.stride; }

static const unsigned char *staged_particle(const MoteViewJob *job, const MoteDrawSource *source, size_t particle) {
    return job->storage->staged_records + source->batch.records_offset +
           particle * source->records_each * (payload_size(source) + sizeof(MotePackTrailer));
}

static MotePackTrailer trailer_of(const MoteViewJob *job, const MoteDrawSource *source, uint32_t particle) {
    MotePackTrailer trailer;
    memcpy(&trailer, staged_particle(job, source, particle) + payload_size(source), sizeof trailer);
    return trailer;
}

// Returns the depth halfway between the nearest and the farthest of some particles whose depths are finite.
static float middle_depth(const MoteViewJob *job, const MoteDrawSource *source, uint32_t first, uint32_t end) {
    float nearest = INFINITY;
    float farthest = -INFINITY;
    for (uint32_t particle = first; particle < end; particle++) {
        MotePackTrailer trailer = trailer_of(job, source, particle);
        float depth = mote_view_depth(job, trailer.position);
        nearest = isfinite(depth) && depth < nearest ? depth : nearest;
        farthest = isfinite(depth) && depth > farthest ? depth : farthest;
    }
    return 0.5f * nearest + 0.5f * farthest;
}

// Adds the particles of one instance. Each item has its depth key, and is listed under the key of the renderer's sort.
static void add_instance(MoteViewJob *job, MoteSort sort, float instance_depth, uint32_t first, uint32_t end) {
    uint32_t number = job->storage->source_count - 1;
    const MoteDrawSource source = job->storage->sources[number];
    bool by_particle = job->view->order == MOTE_ORDER_PARTICLES;
    bool shares_depth = !by_particle || sort == MOTE_SORT_AGE;
    uint32_t shared =
        pack_descending_key(shares_depth && by_particle ? middle_depth(job, &source, first, end) : instance_depth);
    if (!by_particle && sort == MOTE_SORT_NONE) {
        add_item(job, MOTE_LAYER_BLENDED, (MoteDrawItem){number, first, end - first, shared}, 0);
        return;
    }
    for (uint32_t head = first, last = first; head < end; head = ++last) {
        MotePackTrailer trailer = trailer_of(job, &source, head);
        while (trailer_of(job, &source, last).joined != 0) {
            last++;
        }
        uint32_t own =
            pack_descending_key(sort == MOTE_SORT_AGE ? trailer.age : mote_view_depth(job, trailer.position));
        add_item(job, MOTE_LAYER_BLENDED, (MoteDrawItem){number, head, last + 1 - head, shares_depth ? shared : own},
                 shares_depth ? own : 0);
    }
}

bool mote_view_add_staged(MoteViewJob *job, const MotePackRequest *request, const uint64_t *members) {
    MoteDrawListStorage *storage = job->storage;
    const MoteDrawSource *source = &storage->sources[storage->source_count - 1];
    uint32_t particles = source->batch.particle_count;
    if (!reserve_items(job, MOTE_LAYER_BLENDED, particles)) {
        return false;
    }
    uint32_t before = job->layer_counts[MOTE_LAYER_BLENDED];
    for (uint32_t i = 0, first = 0; i < request->packing.rules.range_count; i++) {
        const PackRange *range = &request->packing.ranges[i];
        uint32_t end = request->plan->may_hide ? first : first + range->count;
        while (request->plan->may_hide && end < particles && trailer_of(job, source, end).handle == range->handle) {
            end++;
        }
        if (first < end) {
            add_instance(job, source->batch.effect->renderers[source->batch.renderer].sort,
                         storage->members[(uint32_t)members[i]].depth, first, end);
        }
        first = end;
    }
    uint64_t *added = storage->layers[MOTE_LAYER_BLENDED] + before;
    uint32_t count = job->layer_counts[MOTE_LAYER_BLENDED] - before;
    if (!mote_view_sort(job, added, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        added[i] = mote_keyed(storage->items[(uint32_t)added[i]].depth_key, (uint32_t)added[i]);
    }
    return true;
}

// Batches

typedef struct Batcher {
    MoteViewJob *job;
    uint32_t layer;
    uint32_t open_source; // The source of the last batch, or MOTE_NONE if nothing may join that batch.
} Batcher;

static bool begin_batch(Batcher *batcher, uint32_t number, uint32_t key) {
    MoteDrawListStorage *storage = batcher->job->storage;
    MoteDrawList *list = &storage->list;
    if (!MOTE_VIEW_RESERVE(batcher->job, batches, list->batch_count + 1)) {
        return false;
    }
    const MoteDrawSource *source = &storage->sources[number];
    MoteDrawBatch *batch = &storage->batches[list->batch_count++];
    *batch = source->batch;
    if (source->is_staged) {
        batch->records_offset = list->records_size;
        batch->first_index = list->index_count;
        batch->record_count = batch->particle_count = batch->index_count = 0;
    }
    batch->sort_key = sort_key(batcher->layer, key, list->batch_count);
    batch->records = storage->records + batch->records_offset;
    batch->indices = source->indices_each > 0 ? storage->indices + batch->first_index : NULL;
    batch->target = source->first_texel != SIZE_MAX ? storage->texels + source->first_texel : NULL;
    batcher->open_source = number;
    return true;
}

// Copies a staged item to the end of the last batch.
static void copy_item(const MoteViewJob *job, MoteDrawItem item) {
    MoteDrawListStorage *storage = job->storage;
    MoteDrawList *list = &storage->list;
    const MoteDrawSource *source = &storage->sources[item.source];
    MoteDrawBatch *batch = &storage->batches[list->batch_count - 1];
    size_t size = payload_size(source);
    size_t records = (size_t)item.count * source->records_each;
    const unsigned char *from = staged_particle(job, source, item.first);
    unsigned char *to = storage->records + list->records_size;
    for (size_t i = 0; i < records; i++) {
        mote_copy_record(to + i * size, from + i * (size + sizeof(MotePackTrailer)), size);
    }
    uint32_t vertices_each = source->records_each * source->corners;
    uint32_t shift = batch->record_count - item.first * vertices_each;
    uint32_t index_count = item.count * source->indices_each;
    const uint32_t *indices =
        storage->staged_indices + source->batch.first_index + (size_t)item.first * source->indices_each;
    for (size_t i = 0; i < index_count; i++) {
        storage->indices[list->index_count + i] = indices[i] + shift;
    }
    list->records_size += records * size;
    list->index_count += index_count;
    batch->record_count += item.count * vertices_each;
    batch->particle_count += item.count;
    batch->index_count += index_count;
}

// A run of a layer's items.
typedef struct Window {
    uint32_t first;
    uint32_t count;
    bool commutes; // All are additive.
} Window;

static bool add_window(Batcher *batcher, Window window) {
    const MoteDrawListStorage *storage = batcher->job->storage;
    uint64_t *items = storage->layers[batcher->layer] + window.first;
    uint32_t key = mote_key_of(items[0]);
    for (uint32_t i = 0; i < window.count; i++) {
        uint32_t number = storage->items[(uint32_t)items[i]].source;
        MoteDrawSource *source = &storage->sources[number];
        if (window.commutes && source->window_place <= window.first) {
            source->window_place = window.first + i + 1;
        }
        items[i] = mote_keyed(window.commutes ? source->window_place : number, (uint32_t)items[i]);
    }
    bool added = mote_view_sort(batcher->job, items, window.count);
    for (uint32_t i = 0; added && i < window.count; i++) {
        MoteDrawItem item = storage->items[(uint32_t)items[i]];
        added = item.source == batcher->open_source ||
                begin_batch(batcher, item.source, window.commutes ? item.depth_key : key);
        if (added && storage->sources[item.source].is_staged) {
            copy_item(batcher->job, item);
        }
    }
    return added;
}

static bool is_additive(const MoteDrawListStorage *storage, uint64_t keyed) {
    return storage->sources[storage->items[(uint32_t)keyed].source].batch.blend == MOTE_BLEND_ADDITIVE;
}

// Returns the window that begins with the item at `first`. It has no key from `fence` on.
static Window find_window(const Batcher *batcher, uint32_t first, float tolerance, uint64_t fence) {
    const MoteViewJob *job = batcher->job;
    const uint64_t *items = job->storage->layers[batcher->layer];
    uint32_t key = mote_key_of(items[first]);
    uint32_t tolerated = tolerance > 0 ? pack_descending_key(depth_of_key(key) - tolerance) : key;
    tolerated = isinf(tolerance) ? UINT32_MAX : mote_max(tolerated, key);
    bool commutes = is_additive(job->storage, items[first]);
    uint32_t end = first + 1;
    for (; end < job->layer_counts[batcher->layer] && mote_key_of(items[end]) < fence; end++) {
        bool still_commutes = commutes && is_additive(job->storage, items[end]);
        if (!still_commutes && mote_key_of(items[end]) > tolerated) {
            break;
        }
        commutes = still_commutes;
    }
    return (Window){first, end - first, commutes};
}

// The host's depths are fences: an item with the same key or a later one is drawn after the host's geometry.
static bool add_layer(MoteViewJob *job, uint32_t layer, float tolerance, const uint64_t *fences, uint32_t fence_count) {
    uint64_t *items = job->storage->layers[layer];
    uint32_t count = job->layer_counts[layer];
    Batcher batcher = {job, layer, MOTE_NONE};
    bool added = mote_view_sort(job, items, count);
    for (uint32_t first = 0, passed = 0; added && first < count;) {
        for (; passed < fence_count && mote_key_of(fences[passed]) <= mote_key_of(items[first]); passed++) {
            batcher.open_source = MOTE_NONE;
        }
        uint64_t fence = passed < fence_count ? mote_key_of(fences[passed]) : UINT64_MAX;
        Window window = find_window(&batcher, first, tolerance, fence);
        added = add_window(&batcher, window);
        first += window.count;
    }
    return added;
}

static bool sort_host_depths(const MoteViewJob *job) {
    uint32_t count = job->view->host_depth_count;
    if (!MOTE_VIEW_RESERVE(job, host_keys, count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        job->storage->host_keys[i] = mote_keyed(pack_descending_key(job->view->host_depths[i]), i);
    }
    return mote_view_sort(job, job->storage->host_keys, count);
}

// Makes a batch of each source of that kind, and returns in `count` how many there are.
static bool add_unordered(MoteViewJob *job, MoteRendererKind kind, size_t *count) {
    MoteDrawListStorage *storage = job->storage;
    for (uint32_t i = 0; i < storage->source_count; i++) {
        const MoteDrawBatch *whole = &storage->sources[i].batch;
        if (whole->effect->renderers[whole->renderer].kind != kind) {
            continue;
        }
        if (!begin_batch(&(Batcher){.job = job}, i, 0)) {
            return false;
        }
        storage->batches[storage->list.batch_count - 1].sort_key = 0;
        ++*count;
    }
    return true;
}

// The batches of lights and decals lie in the same array as the others, beyond the list's `batch_count`.
static bool add_lights_and_decals(MoteViewJob *job) {
    MoteDrawList *list = &job->storage->list;
    size_t count = list->batch_count;
    if (!add_unordered(job, MOTE_RENDER_LIGHTS, &list->light_batch_count) ||
        !add_unordered(job, MOTE_RENDER_DECALS, &list->decal_batch_count)) {
        return false;
    }
    if (list->batch_count > count) {
        list->light_batches = job->storage->batches + count;
        list->decal_batches = list->light_batches + list->light_batch_count;
        list->batch_count = count;
    }
    return true;
}

bool mote_view_make_batches(MoteViewJob *job) {
    MoteDrawListStorage *storage = job->storage;
    MoteDrawList *list = &storage->list;
    if (!MOTE_VIEW_RESERVE(job, records, list->records_size + job->staged_size) ||
        !MOTE_VIEW_RESERVE(job, indices, list->index_count + job->staged_index_count) || !sort_host_depths(job) ||
        !add_layer(job, MOTE_LAYER_OPAQUE, 0, NULL, 0)) {
        return false;
    }
    list->opaque_count = list->batch_count;
    if (!add_layer(job, MOTE_LAYER_BLENDED, job->view->depth_tolerance, storage->host_keys,
                   job->view->host_depth_count) ||
        !add_lights_and_decals(job)) {
        return false;
    }
    for (size_t i = 0; job->space.is_clockwise && i < list->index_count; i += 3) { // As pack_reversed_place does.
        uint32_t first = storage->indices[i];
        storage->indices[i] = storage->indices[i + 1];
        storage->indices[i + 1] = first;
    }
    list->batches = storage->batches;
    list->records = storage->records;
    list->indices = storage->indices;
    return true;
}
