// Finds the shared assets of a snapshot among those that the world holds, and binds them.
#include "runtime/snapshot/assets.h"

#include <inttypes.h>

#include "runtime/storage/bindings.h"

// Checking

static MoteHeldAsset *hold_asset(MoteSnapshotReader *reader, uint64_t hash, const char *name) {
    MoteHeldAsset *held = mote_library_find_asset(reader->library, hash);
    if (!held) {
        mote_fail(reader->error, MOTE_ERROR_FORMAT,
                  "the snapshot binds '%s' to an asset that this world lacks, with the hash %016" PRIx64
                  "; bind or add that asset first",
                  name, hash);
    } else if (!held->in_load.back) {
        held->uses++;
        mote_link_prepend(&reader->assets, &held->in_load);
    }
    return held;
}

bool mote_snapshot_check_asset(MoteSnapshotReader *reader, const MoteStore *store) {
    uint64_t hash = 0;
    MoteHeldAsset *held =
        mote_snapshot_read(reader, &hash, sizeof hash) ? hold_asset(reader, hash, store->table->name) : NULL;
    return held && (held == store->asset.common->held || mote_store_require_source(store, held, reader->error));
}

MoteAssetName *mote_snapshot_check_name(MoteSnapshotReader *reader) {
    const char *text = reader->next;
    if (!memchr(text, '\0', reader->left) || !mote_is_asset_name(text)) {
        mote_snapshot_fail_damaged(reader, "it binds a name that no table can have");
        return NULL;
    }
    mote_snapshot_skip(reader, strlen(text) + 1);
    MoteAssetName *name = mote_library_hold_name(reader->library, text, reader->error);
    if (name && name->in_load.back) {
        mote_library_drop_name(reader->library, name);
        mote_snapshot_fail_damaged(reader, "it binds a name twice");
        return NULL;
    }
    if (name) {
        mote_link_prepend(&reader->names, &name->in_load);
        name->to_bind = NULL;
    }
    return name;
}

static bool check_binding(MoteSnapshotReader *reader) {
    uint64_t hash = 0;
    MoteAssetName *name = mote_snapshot_read(reader, &hash, sizeof hash) ? mote_snapshot_check_name(reader) : NULL;
    if (!name) {
        return false;
    }
    name->to_bind = hold_asset(reader, hash, name->text);
    return name->to_bind && mote_name_prepare_binding(name, name->to_bind, reader->error);
}

bool mote_snapshot_check_bindings(MoteSnapshotReader *reader) {
    return mote_snapshot_check_each(reader, check_binding);
}

// Loading

void mote_snapshot_load_bindings(const MoteSnapshotReader *reader) {
    for (MoteLink *link = reader->library->bound, *next = NULL; link; link = next) {
        next = link->next;
        MoteAssetName *name = MOTE_CONTAINER(link, MoteAssetName, in_bound);
        if (!name->in_load.back) {
            mote_name_bind(reader->library, name, NULL);
        }
    }
    // Both lists grow at the front, so the names end up in the order in which they were saved.
    for (MoteLink *link = reader->names; link; link = link->next) {
        MoteAssetName *name = MOTE_CONTAINER(link, MoteAssetName, in_load);
        mote_name_bind(reader->library, name, name->to_bind);
    }
}

void mote_snapshot_load_asset(MoteSnapshotReader *reader, const MoteSavedTable *saved, MoteStore *store,
                              uint32_t instance) {
    if (saved->flags & MOTE_SAVED_REPLACED) {
        mote_bind_copy(store, instance, saved->size);
    } else if (saved->flags & MOTE_SAVED_BOUND) {
        uint64_t hash = 0;
        memcpy(&hash, mote_snapshot_skip(reader, sizeof hash), sizeof hash);
        MoteHeldAsset *held = mote_library_find_asset(reader->library, hash);
        bool follows = saved->flags & MOTE_SAVED_FOLLOWS && held == store->asset.common->held;
        mote_bind_source(store, instance, follows ? NULL : mote_library_find_source(held, &store->table->layout));
    } else {
        mote_bind_source(store, instance, &store->asset.own);
    }
}

void mote_snapshot_drop_assets(MoteSnapshotReader *reader) {
    for (MoteLink *link = reader->names, *next = NULL; link; link = next) {
        next = link->next;
        mote_link_remove(link);
        mote_library_drop_name(reader->library, MOTE_CONTAINER(link, MoteAssetName, in_load));
    }
    for (MoteLink *link = reader->assets, *next = NULL; link; link = next) {
        next = link->next;
        mote_link_remove(link);
        mote_library_drop_asset(reader->library, MOTE_CONTAINER(link, MoteHeldAsset, in_load));
    }
}
