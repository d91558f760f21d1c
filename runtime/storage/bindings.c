// Changes the bindings of instances and of worlds.
#include "runtime/storage/bindings.h"

static MoteAssetLibrary *library_of(const MoteStore *store) { return &store->asset.batch->context->library; }
static MoteStore *store_at(MoteLink *link) { return MOTE_CONTAINER(link, MoteStore, asset.in_name); }

static uint32_t table_index(const MoteStore *store) { return (uint32_t)(store - store->asset.batch->stores); }

static uint32_t info_slot(const MoteStore *store, MoteTableInfo info) {
    return mote_info_slot(store->asset.batch->effect, table_index(store), info);
}

// Parts

MoteStore *mote_store_part(const MoteStore *owner, MoteTableKind kind) {
    MoteBatch *batch = mote_table_is_asset(owner->table) ? owner->asset.batch : NULL;
    uint32_t part = batch ? mote_part_of(batch->effect, table_index(owner), kind) : MOTE_NONE;
    return part == MOTE_NONE ? NULL : &batch->stores[part];
}

MoteStore *mote_store_owner(const MoteStore *part) {
    MoteBatch *batch = part->asset.batch;
    return &batch->stores[batch->effect->assets[table_index(part)].owner];
}

static const MoteTableKind FOLLOWERS[] = {MOTE_TABLE_SKELETON, MOTE_TABLE_HIERARCHY};
enum { FOLLOWER_COUNT = sizeof FOLLOWERS / sizeof *FOLLOWERS };

// Returns the source of a part that goes with a source of its owner. A private copy keeps the effect's skeleton.
static MoteAssetSource *part_source(MoteStore *part, const MoteAssetSource *owner) {
    bool is_hierarchy = part->table->kind == MOTE_TABLE_HIERARCHY;
    if (owner && owner->held) {
        return is_hierarchy ? &owner->held->hierarchy : &owner->held->skeleton;
    }
    return owner || !is_hierarchy ? &part->asset.own : NULL;
}

// One instance

static void set_binding(MoteStore *store, uint32_t instance, MoteBinding binding, const uint32_t size[3]) {
    MoteBinding old = store->asset.bindings[instance];
    if (binding.is_pinned && binding.source && binding.source->held) {
        binding.source->held->uses++;
    }
    if (old.is_pinned && old.source) {
        mote_library_drop_asset(library_of(store), old.source->held);
    }
    store->asset.pinned_count += (uint32_t)binding.is_pinned - old.is_pinned;
    store->asset.bindings[instance] = binding;
    mote_set_words(store->asset.batch, instance, info_slot(store, MOTE_INFO_SIZE_X), 3, size);
    store->pool.rows[instance] = size[0] * size[1] * size[2];
    for (uint32_t i = 0; i < FOLLOWER_COUNT; i++) {
        MoteStore *part = mote_store_part(store, FOLLOWERS[i]);
        MoteAssetSource *source = part ? part_source(part, binding.source) : NULL;
        if (source) {
            mote_pool_unassign(&part->pool, instance);
        }
        if (part) {
            set_binding(part, instance, (MoteBinding){.source = source, .is_pinned = binding.is_pinned},
                        source ? source->table->size : (uint32_t[]){0, 1, 1});
        }
    }
}

void mote_bind_source(MoteStore *store, uint32_t instance, MoteAssetSource *source) {
    MoteAssetSource *common = store->asset.common;
    bool is_pinned = source && (source->held || common->held);
    source = is_pinned ? source : common;
    mote_pool_unassign(&store->pool, instance);
    set_binding(store, instance, (MoteBinding){.source = source, .is_pinned = is_pinned}, source->table->size);
}

void mote_bind_copy(MoteStore *store, uint32_t instance, const uint32_t size[3]) {
    if (size[0] == 0 && store->table->capacity == 0) { // Equal states must have equal hashes.
        mote_bind_source(store, instance, &store->asset.own);
    } else {
        set_binding(store, instance, (MoteBinding){.is_pinned = true, .may_move = true}, size);
        store->asset.batch->has_moving_copies |= mote_copies_can_move(store);
    }
}

void mote_store_unpin_all(MoteStore *store) {
    for (uint32_t instance = 0; store->asset.pinned_count > 0; instance++) {
        mote_bind_source(store, instance, NULL);
    }
}

// An effect that moves to the device later uploads its assets in its first step there.
static bool prepare_source(const MoteStore *store, MoteAssetSource *source, MoteError *error) {
    bool prepared = !store->asset.is_read_by_elements || !mote_is_device(store->asset.batch->backend) ||
                    mote_library_upload(library_of(store), source, error);
    for (uint32_t i = 0; prepared && i < FOLLOWER_COUNT; i++) {
        MoteStore *part = mote_store_part(store, FOLLOWERS[i]);
        prepared = !part || prepare_source(part, part_source(part, source), error);
    }
    return prepared;
}

MoteAssetSource *mote_store_require_source(const MoteStore *store, MoteHeldAsset *held, MoteError *error) {
    MoteAssetSource *source = mote_library_require_source(library_of(store), held, store->table, error);
    return source && prepare_source(store, source, error) ? source : NULL;
}

// A whole world

static void set_common_source(MoteStore *store, MoteAssetSource *source) {
    uint32_t *words = store->asset.batch->initial_words;
    store->asset.common = source;
    memcpy(&words[info_slot(store, MOTE_INFO_SIZE_X)], source->table->size, sizeof source->table->size);
    words[info_slot(store, MOTE_INFO_ROWS)] = source->table->capacity;
    for (uint32_t i = 0; i < FOLLOWER_COUNT; i++) {
        MoteStore *part = mote_store_part(store, FOLLOWERS[i]);
        if (part) {
            set_common_source(part, part_source(part, source));
        }
    }
}

static void update_store(MoteStore *store) {
    MoteAssetName *name = store->asset.name;
    MoteHeldAsset *held = name ? name->held : NULL;
    if (name && mote_name_has_moving_rows(name)) {
        set_common_source(store, &name->moving.source);
    } else {
        set_common_source(store, held ? mote_library_find_source(held, &store->table->layout) : &store->asset.own);
    }
    for (uint32_t instance = 0; instance < store->asset.batch->count; instance++) {
        MoteBinding binding = store->asset.bindings[instance];
        if (!binding.is_pinned || (!held && binding.source == &store->asset.own)) {
            mote_bind_source(store, instance, NULL);
        }
    }
}

void mote_name_update_stores(const MoteAssetName *name) {
    for (MoteLink *link = name->stores; link; link = link->next) {
        update_store(store_at(link));
    }
}

bool mote_name_check_kind(const MoteAssetName *name, MoteTableKind kind, MoteError *error) {
    MoteTableKind other = name->held                        ? name->held->asset->table.kind
                          : mote_name_has_moving_rows(name) ? name->moving.table.kind
                                                            : kind;
    for (MoteLink *link = name->stores; other == kind && link; link = link->next) {
        other = store_at(link)->table->kind;
    }
    return other == kind || mote_fail(error, MOTE_ERROR_ARGUMENT, "the kind of '%s' in this world is %s, not %s",
                                      name->text, mote_table_kind(other)->word, mote_table_kind(kind)->word);
}

bool mote_name_prepare_binding(const MoteAssetName *name, MoteHeldAsset *held, MoteError *error) {
    bool prepared = !mote_name_has_moving_rows(name) || mote_name_check_kind(name, held->asset->table.kind, error);
    for (MoteLink *link = name->stores; prepared && link && held != name->held; link = link->next) {
        prepared = mote_store_require_source(store_at(link), held, error) != NULL;
    }
    return prepared;
}

void mote_name_bind(MoteAssetLibrary *library, MoteAssetName *name, MoteHeldAsset *held) {
    MoteHeldAsset *old = name->held;
    name->held = held;
    if (held != old) {
        mote_name_update_stores(name);
    }
    mote_link_remove(&name->in_bound);
    if (held) {
        mote_link_prepend(&library->bound, &name->in_bound);
        held->uses++;
        name->uses++;
    }
    if (old) {
        mote_library_drop_asset(library, old);
        mote_library_drop_name(library, name);
    }
}

// Batches

static bool attach(MoteStore *store, MoteError *error) {
    MoteAssetStore *asset = &store->asset;
    if (mote_table_is(store->table, MOTE_TRAIT_IMPORTED | MOTE_TRAIT_MOVING)) {
        asset->name = mote_library_hold_name(library_of(store), store->table->name, error);
        if (!asset->name ||
            (mote_name_has_moving_rows(asset->name) && !mote_name_check_kind(asset->name, store->table->kind, error))) {
            return false;
        }
        mote_link_prepend(&asset->name->stores, &asset->in_name);
    }
    MoteHeldAsset *held = asset->name ? asset->name->held : NULL;
    MoteError reason;
    if (held && !mote_store_require_source(store, held, &reason)) {
        return mote_fail(error, reason.status, "the effect cannot use the asset that the world binds: %s",
                         reason.message);
    }
    update_store(store);
    return held || prepare_source(store, &asset->own, error);
}

// A part comes after its owner, which needs it to know its batch.
bool mote_bindings_attach(MoteBatch *batch, MoteError *error) {
    MoteStore *end = batch->stores + batch->effect->table_count;
    for (MoteStore *store = batch->stores; store < end; store++) {
        if (mote_table_is_asset(store->table)) {
            store->asset.batch = batch;
        }
    }
    bool attached = true;
    for (MoteStore *store = batch->stores; attached && store < end; store++) {
        attached = !mote_table_is_asset(store->table) || mote_table_is(store->table, MOTE_TRAIT_FOLLOWS) ||
                   attach(store, error);
    }
    return attached;
}

void mote_bindings_detach(MoteBatch *batch) {
    MoteAssetLibrary *library = &batch->context->library;
    for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        if (!mote_table_is_asset(store->table)) {
            continue;
        }
        mote_store_unpin_all(store);
        mote_library_release_upload(library, &store->asset.own);
        mote_release(&batch->context->heap.allocator, store->asset.bindings);
        if (store->asset.name) {
            mote_link_remove(&store->asset.in_name);
            mote_library_drop_name(library, store->asset.name);
        }
    }
}

// Reading

bool mote_store_reads_twin(MoteStore *store, uint32_t instance) {
    const MoteAssetSource *source = store->asset.bindings[instance].source;
    const MoteTable *own = store->table;
    if (own->kind == MOTE_TABLE_TEXTURE) { // It may have no `data`.
        const MoteTexture *texture = mote_effect_texture(store->asset.batch->effect, table_index(store));
        return texture->hash == source->held->asset->texture.hash;
    }
    uint64_t hash = source->held->asset->hash;
    if (hash != store->asset.compared_hash) {
        size_t size = (size_t)own->capacity * own->layout.slot_count * sizeof *own->data;
        store->asset.compared_hash = hash;
        store->asset.compared_equal = memcmp(own->size, source->table->size, sizeof own->size) == 0 &&
                                      memcmp(own->data, source->table->data, size) == 0;
    }
    return store->asset.compared_equal;
}

MoteAssetRows mote_store_host_rows(const MoteStore *store, uint32_t instance) {
    const MoteAssetSource *source = store->asset.bindings[instance].source;
    if (source) {
        return (MoteAssetRows){source->table->data, source->table->capacity};
    }
    MoteMapping mapping; // It cannot fail, and needs no unmapping.
    mote_map_for_read(&mapping, &store->pool, mote_pool_region(&store->pool, instance), NULL);
    return (MoteAssetRows){mapping.words, mapping.stride};
}

// The mirror keeps the rows, so a failure loses none, and the next run tries again.
static bool upload_stale_copies(MoteStore *store, MoteError *error) {
    const MotePool *pool = &store->pool;
    MoteBackend *device = pool->backend;
    bool uploaded =
        !store->asset.has_stale_copies || pool->end == 0 ||
        device->functions->write(device, mote_pool_columns(pool, 0, pool->data_columns), 0, pool->end,
                                 device->host->functions->map(device->host, pool->mirror), pool->stride, error);
    store->asset.has_stale_copies = !uploaded;
    return uploaded;
}

bool mote_store_asset_columns(MoteStore *store, uint32_t instance, bool on_host, MoteColumns *columns,
                              MoteError *error) {
    MoteAssetSource *source = store->asset.bindings[instance].source;
    uint32_t slots = store->table->layout.slot_count;
    on_host |= !mote_is_device(store->asset.batch->backend);
    if (!source) {
        *columns = (on_host ? mote_pool_host_columns : mote_pool_columns)(&store->pool, 0, slots);
        return on_host || upload_stale_copies(store, error);
    }
    const MoteAssetLibrary *library = library_of(store);
    const MoteTable *table = source->table;
    if (on_host) {
        *columns = (MoteColumns){table->capacity > 0 ? (MoteBuffer *)table->data : NULL, 0, table->capacity, slots};
        return true;
    }
    bool uploaded = mote_library_upload(library, source, error);
    *columns = (MoteColumns){source->buffer, 0, table->capacity, slots};
    return uploaded;
}

float mote_mesh_radius(const MoteStore *mesh, uint32_t instance) {
    const MoteAsset *asset = mote_store_asset(mesh, instance);
    MoteBinding *binding = &mesh->asset.bindings[instance];
    if (asset || binding->source) {
        return asset ? asset->radius : mesh->asset.own_radius;
    }
    if (!binding->has_radius) {
        MoteAssetRows rows = mote_store_host_rows(mesh, instance);
        binding->radius = mote_measure_mesh(rows.words, mesh->pool.rows[instance], rows.stride);
        binding->has_radius = true;
    }
    return binding->radius;
}
