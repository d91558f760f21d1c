// The calls that bind shared assets to worlds and instances.
#include "mote/assets.h"
#include "runtime/storage/bindings.h"
#include "runtime/world/losses.h"

// Worlds

static bool bind_to_world(MoteAssetLibrary *library, const char *text, MoteAsset *asset, MoteError *error) {
    MoteAssetName *name = mote_library_hold_name(library, text, error);
    if (!name) {
        return false;
    }
    MoteHeldAsset *held = asset ? mote_library_hold_asset(library, asset, error) : NULL;
    bool is_ready = !asset || (held && mote_name_prepare_binding(name, held, error));
    if (is_ready) {
        mote_name_bind(library, name, held);
    }
    mote_library_drop_asset(library, held);
    mote_library_drop_name(library, name);
    return is_ready;
}

bool mote_world_bind_asset(MoteWorld *world, const char *name, MoteAsset *asset, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool bound = mote_check_asset_name(name, error) && bind_to_world(&world->context.library, name, asset, error);
    return mote_world_leave(world, mode, bound, error);
}

MoteAsset *mote_world_asset(const MoteWorld *world, const char *name) {
    const MoteAssetName *found = name ? mote_library_find_name(&world->context.library, name) : NULL;
    return found && found->held ? found->held->asset : NULL;
}

bool mote_world_add_asset(MoteWorld *world, MoteAsset *asset, MoteError *error) {
    if (!asset) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the asset is NULL");
    }
    MoteHeldAsset *held = mote_library_hold_asset(&world->context.library, asset, error);
    if (held) {
        held->uses -= held->is_added;
        held->is_added = true;
    }
    return held != NULL;
}

void mote_world_remove_asset(MoteWorld *world, const MoteAsset *asset) {
    MoteHeldAsset *held = asset ? mote_library_find_asset(&world->context.library, asset->hash) : NULL;
    if (held && held->is_added) {
        held->is_added = false;
        mote_library_drop_asset(&world->context.library, held);
    }
}

// Instances

static bool bind_to_instance(MoteAssetLibrary *library, MoteStore *store, uint32_t instance, MoteAsset *asset,
                             MoteError *error) {
    MoteHeldAsset *held = asset ? mote_library_hold_asset(library, asset, error) : NULL;
    MoteAssetSource *source = held ? mote_store_require_source(store, held, error) : NULL;
    if (source || !asset) {
        mote_bind_source(store, instance, source);
    }
    mote_library_drop_asset(library, held);
    return source || !asset;
}

bool mote_instance_bind_asset(MoteWorld *world, MoteInstance instance, const char *name, MoteAsset *asset,
                              MoteError *error) {
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    if (!handle || !mote_check_asset_name(name, error)) {
        return false;
    }
    uint32_t table = mote_effect_find_table(handle->batch->effect, name);
    if (table == MOTE_NONE || !mote_store_is_imported(&handle->batch->stores[table])) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect has no texture, field, mesh or point cloud '%s'",
                         name);
    }
    MoteFloatMode mode = mote_float_mode_enter();
    bool bound =
        bind_to_instance(&world->context.library, &handle->batch->stores[table], handle->instance, asset, error);
    return mote_world_leave(world, mode, bound, error);
}

MoteAsset *mote_instance_asset(const MoteWorld *world, MoteInstance instance, uint32_t table) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    const MoteStore *store = mote_require_store(handle, table, mote_store_is_imported, "an asset", NULL);
    return store ? mote_store_asset(store, handle->instance) : NULL;
}
