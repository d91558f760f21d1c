// Keeps the assets and names of a world for as long as they are used, and the assets' copies on a device.
#include "runtime/storage/library.h"

#include <assert.h>

#include "vm/error.h"
#include "vm/fixed_columns.h"

// Sources

static bool begins_with(const MoteLayout *layout, const MoteLayout *start) {
    bool begins = start->variable_count <= layout->variable_count;
    for (uint32_t i = 0; begins && i < start->variable_count; i++) {
        begins = mote_type_equal(layout->variables[i].type, start->variables[i].type) &&
                 strcmp(layout->variables[i].name, start->variables[i].name) == 0;
    }
    return begins;
}

MoteAssetSource *mote_library_find_source(MoteHeldAsset *held, const MoteLayout *layout) {
    MoteAssetSource *source = &held->source;
    while (source && !begins_with(&source->table->layout, layout)) {
        source = source->next;
    }
    return source;
}

// Programs name a column by its position, so a point cloud whose columns come in another order needs a copy. So does
// a mesh that lacks some, which get their defaults.
static MoteAssetSource *rearrange(const MoteAssetLibrary *library, MoteHeldAsset *held, const MoteLayout *layout) {
    const MoteTable *from = &held->asset->table;
    MoteTable shape = *from;
    shape.layout = *layout;
    uint32_t *data = NULL;
    MoteAssetSource *source = mote_allocate(&library->allocator, 1, sizeof *source);
    MoteAsset *copy = source ? mote_asset_allocate(&shape, &library->allocator, &data) : NULL;
    if (!copy) {
        mote_release(&library->allocator, source);
        return NULL;
    }
    size_t rows = from->capacity;
    for (const MoteVariable *to = layout->variables; to < layout->variables + layout->variable_count; to++) {
        const MoteVariable *given = mote_layout_find(&from->layout, to->name);
        if (given) {
            memcpy(data + to->slot * rows, from->data + given->slot * rows, to->type.width * rows * sizeof *data);
        } else {
            mote_fill_defaults(from->kind, to->slot, to->slot + to->type.width, data, from->capacity, rows);
        }
    }
    *source = (MoteAssetSource){.table = &copy->table, .held = held, .rearranged = copy};
    MoteAssetSource **end = &held->source.next; // Appending keeps the results of mote_library_find_source the same.
    while (*end) {
        end = &(*end)->next;
    }
    *end = source;
    return source;
}

MoteAssetSource *mote_library_require_source(const MoteAssetLibrary *library, MoteHeldAsset *held,
                                             const MoteTable *table, MoteError *error) {
    if (!mote_asset_check_fit(held->asset, table, error)) {
        return NULL;
    }
    MoteAssetSource *source = mote_library_find_source(held, &table->layout);
    source = source ? source : rearrange(library, held, &table->layout);
    return source ? source : mote_fail_memory_null(error);
}

// Uploads

// Returns the buffer in which another world on the device has the same rows in the same layout, or NULL.
static MoteBuffer *find_shared_buffer(const MoteAssetLibrary *library, const MoteAssetSource *source) {
    const MoteLayout *layout = &source->table->layout;
    for (const MoteAssetLibrary *other = library->backend->libraries; source->held && other; other = other->next) {
        const MoteHeldAsset *held = other == library ? NULL : mote_library_find_asset(other, source->held->asset->hash);
        for (const MoteAssetSource *twin = held ? &held->source : NULL; twin; twin = twin->next) {
            if (twin->buffer && twin->table->layout.slot_count == layout->slot_count &&
                begins_with(&twin->table->layout, layout)) {
                return twin->buffer;
            }
        }
    }
    return NULL;
}

bool mote_library_upload(const MoteAssetLibrary *library, MoteAssetSource *source, MoteError *error) {
    MoteBackend *backend = library->backend;
    const MoteTable *table = source->table;
    uint64_t words = (uint64_t)table->capacity * table->layout.slot_count;
    if ((source->buffer && !source->is_stale) || !mote_is_device(backend) || words == 0) {
        return true;
    }
    if (!source->buffer && (source->buffer = find_shared_buffer(library, source)) != NULL) {
        return true;
    }
    if (!source->buffer || words > source->buffer_words) {
        mote_library_release_upload(library, source);
        source->buffer = backend->functions->create_buffer(backend, words, error);
        source->buffer_words = words;
    }
    MoteColumns columns = {source->buffer, 0, table->capacity, table->layout.slot_count};
    if (source->buffer &&
        !backend->functions->write(backend, columns, 0, table->capacity, table->data, table->capacity, error)) {
        mote_library_release_upload(library, source);
    }
    source->is_stale = false;
    return source->buffer != NULL;
}

void mote_library_release_upload(const MoteAssetLibrary *library, MoteAssetSource *source) {
    if (source->buffer && !find_shared_buffer(library, source)) {
        library->backend->functions->destroy_buffer(library->backend, source->buffer);
    }
    source->buffer = NULL;
}

// Assets

MoteHeldAsset *mote_library_find_asset(const MoteAssetLibrary *library, uint64_t hash) {
    MoteHashLink *item = mote_hash_table_find(&library->assets, hash, NULL);
    return item ? MOTE_CONTAINER(item, MoteHeldAsset, by_hash) : NULL;
}

MoteHeldAsset *mote_library_hold_asset(MoteAssetLibrary *library, MoteAsset *asset, MoteError *error) {
    MoteHeldAsset *held = mote_library_find_asset(library, asset->hash);
    if (!held) {
        bool has_room = mote_hash_table_reserve(&library->assets, &library->allocator);
        held = has_room ? mote_allocate(&library->allocator, 1, sizeof *held) : NULL;
        if (!held) {
            return mote_fail_memory_null(error);
        }
        *held = (MoteHeldAsset){.asset = asset, .source = {.table = &asset->table, .held = held}};
        if (asset->hierarchy) {
            held->source.next = &held->hierarchy;
            held->hierarchy = (MoteAssetSource){.table = asset->hierarchy, .held = held, .next = &held->skeleton};
            held->skeleton = (MoteAssetSource){.table = &asset->skeleton, .held = held};
        }
        mote_asset_add_reference(asset);
        mote_hash_table_insert(&library->assets, &held->by_hash, asset->hash);
    }
    held->uses++;
    return held;
}

static void destroy_held(MoteAssetLibrary *library, MoteHeldAsset *held) {
    mote_hash_table_remove(&library->assets, &held->by_hash);
    mote_library_release_upload(library, &held->source);
    while (held->source.next) {
        MoteAssetSource *source = held->source.next;
        held->source.next = source->next;
        mote_library_release_upload(library, source);
        if (source->rearranged) {
            mote_asset_drop_reference(source->rearranged);
            mote_release(&library->allocator, source);
        }
    }
    mote_asset_drop_reference(held->asset);
    mote_release(&library->allocator, held);
}

void mote_library_drop_asset(MoteAssetLibrary *library, MoteHeldAsset *held) {
    if (held && --held->uses == 0) {
        destroy_held(library, held);
    }
}

// Names

// This is FNV-1a.
static uint64_t hash_text(const char *text) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++) {
        hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
    }
    return hash;
}

MoteAssetName *mote_library_find_name(const MoteAssetLibrary *library, const char *text) {
    uint64_t key = hash_text(text);
    MoteHashLink *item = mote_hash_table_find(&library->names, key, NULL);
    while (item && strcmp(MOTE_CONTAINER(item, MoteAssetName, by_text)->text, text) != 0) {
        item = mote_hash_table_find(&library->names, key, item);
    }
    return item ? MOTE_CONTAINER(item, MoteAssetName, by_text) : NULL;
}

MoteAssetName *mote_library_hold_name(MoteAssetLibrary *library, const char *text, MoteError *error) {
    MoteAssetName *name = mote_library_find_name(library, text);
    if (!name) {
        size_t size = strlen(text) + 1;
        bool has_room = mote_hash_table_reserve(&library->names, &library->allocator);
        name = has_room ? mote_allocate(&library->allocator, 1, sizeof *name + size) : NULL;
        if (!name) {
            return mote_fail_memory_null(error);
        }
        memcpy(name->text, text, size);
        mote_hash_table_insert(&library->names, &name->by_text, hash_text(text));
    }
    name->uses++;
    return name;
}

static void destroy_name(const MoteAssetLibrary *library, MoteAssetName *name) {
    mote_library_release_upload(library, &name->moving.source);
    MOTE_RELEASE_ALL(&library->allocator, name->moving.words, name->moving.spare, name);
}

void mote_library_drop_name(MoteAssetLibrary *library, MoteAssetName *name) {
    if (--name->uses == 0) {
        assert(!name->stores && !name->held);
        mote_hash_table_remove(&library->names, &name->by_text);
        destroy_name(library, name);
    }
}

// The library

void mote_library_init(MoteAssetLibrary *library, MoteBackend *backend, const MoteAllocator *allocator) {
    *library = (MoteAssetLibrary){.allocator = *allocator, .backend = backend};
    if (mote_is_device(backend)) {
        library->next = backend->libraries;
        backend->libraries = library;
    }
}

void mote_library_release(MoteAssetLibrary *library) {
    for (uint32_t i = 0; i < library->names.capacity; i++) {
        for (MoteLink *link = library->names.buckets[i], *next = NULL; link; link = next) {
            next = link->next;
            destroy_name(library, MOTE_CONTAINER(link, MoteAssetName, by_text.link));
        }
    }
    for (uint32_t i = 0; i < library->assets.capacity; i++) {
        for (MoteLink *link = library->assets.buckets[i], *next = NULL; link; link = next) {
            next = link->next;
            destroy_held(library, MOTE_CONTAINER(link, MoteHeldAsset, by_hash.link));
        }
    }
    for (MoteAssetLibrary **at = &library->backend->libraries; *at; at = &(*at)->next) {
        if (*at == library) {
            *at = library->next;
            break;
        }
    }
    MOTE_RELEASE_ALL(&library->allocator, library->assets.buckets, library->names.buckets);
}
