// A packing reads one set of columns. If its instances have meshes from different sources, those are gathered into
// scratch memory, which costs less than packing one particle of each.
#include "runtime/world/meshes.h"

#include "runtime/storage/bindings.h"

typedef struct Gathering {
    const MoteWorld *world;
    MoteBatch *batch;
    MoteStore *store;
    PackRange *ranges;
    uint32_t count;
} Gathering;

static uint32_t instance_of(const Gathering *gathering, uint32_t range) {
    return gathering->world->handles.slots[gathering->ranges[range].handle].instance;
}

static MoteAssetSource *source_of(const Gathering *gathering, uint32_t range) {
    return gathering->store->asset.bindings[instance_of(gathering, range)].source;
}

// Gives each source, and each private copy, its first row in the scratch. Returns the number of rows.
static uint32_t lay_out(const Gathering *gathering) {
    for (uint32_t i = 0; i < gathering->count; i++) {
        MoteAssetSource *source = source_of(gathering, i);
        if (source) {
            source->gathered_row = MOTE_NONE;
        }
    }
    uint32_t rows = 0; // It cannot overflow, because the packing has more records.
    for (uint32_t i = 0; i < gathering->count; i++) {
        MoteAssetSource *source = source_of(gathering, i);
        bool is_new = !source || source->gathered_row == MOTE_NONE;
        gathering->ranges[i].mesh_start = is_new ? rows : source->gathered_row;
        if (source) {
            source->gathered_row = gathering->ranges[i].mesh_start;
        }
        rows += is_new ? gathering->store->pool.rows[instance_of(gathering, i)] : 0;
    }
    return rows;
}

static bool reserve(MoteBatch *batch, uint32_t rows, uint32_t slots, MoteError *error) {
    if (rows > batch->gathered_meshes.stride) {
        mote_batch_release_gathered_meshes(batch);
        uint64_t stride = mote_align_rows((uint64_t)rows + rows / 4);
        MoteBuffer *buffer = batch->backend->functions->create_buffer(batch->backend, stride * slots, error);
        batch->gathered_meshes = (MoteColumns){buffer, 0, buffer ? stride : 0, slots};
    }
    return rows <= batch->gathered_meshes.stride;
}

static bool gather(const Gathering *gathering, MoteError *error) {
    MoteBatch *batch = gathering->batch;
    MoteBackend *backend = batch->backend;
    const MotePool *pool = &gathering->store->pool;
    if (!reserve(batch, lay_out(gathering), pool->data_columns, error)) {
        return false;
    }
    MoteColumns to = batch->gathered_meshes;
    uint32_t copy_count = 0;
    for (uint32_t i = 0, end = 0; i < gathering->count; i++) {
        uint32_t instance = instance_of(gathering, i);
        MoteMove move = {gathering->ranges[i].mesh_start, pool->starts[instance], pool->rows[instance]};
        MoteColumns from;
        if (move.to < end || move.count == 0) {
            continue;
        }
        end += move.count;
        if (!source_of(gathering, i)) {
            batch->scratch.moves[copy_count++] = move;
        } else if (!mote_store_asset_columns(gathering->store, instance, false, &from, error) ||
                   !backend->functions->copy(backend, to, from, &move, 1, error)) {
            return false;
        }
    }
    MoteColumns copies =
        (mote_is_device(backend) ? mote_pool_columns : mote_pool_host_columns)(pool, 0, pool->data_columns);
    return copy_count == 0 || backend->functions->copy(backend, to, copies, batch->scratch.moves, copy_count, error);
}

bool mote_world_bind_meshes(MoteWorld *world, MoteBatch *batch, uint32_t table, PackRange *ranges, uint32_t count,
                            MoteColumns *columns, MoteError *error) {
    Gathering gathering = {world, batch, &batch->stores[table], ranges, count};
    bool are_alike = true;
    for (uint32_t i = 0; i < count; i++) {
        ranges[i].mesh_start = gathering.store->pool.starts[instance_of(&gathering, i)];
        are_alike &= source_of(&gathering, i) == source_of(&gathering, 0);
    }
    if (count > 0 && are_alike) {
        return mote_store_asset_columns(gathering.store, instance_of(&gathering, 0), false, columns, error);
    }
    bool gathered = gather(&gathering, error);
    *columns = batch->gathered_meshes;
    return gathered;
}
