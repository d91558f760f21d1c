// Lists the instances of a world or of one effect, in a time that does not depend on the other effects.
#include "runtime/storage/sort.h"
#include "runtime/world/world.h"

static MoteInstance instance_at(const MoteWorld *world, uint32_t index) {
    return (MoteInstance){index, world->handles.slots[index].generation};
}

static size_t list_all(const MoteWorld *world, MoteInstance *instances, size_t capacity) {
    size_t count = 0;
    for (uint32_t index = 0; index < world->handles.count; index++) {
        if (world->handles.slots[index].batch && count++ < capacity) {
            instances[count - 1] = instance_at(world, index);
        }
    }
    return count;
}

size_t mote_world_list_instances(const MoteWorld *world, const MoteEffect *effect, MoteInstance *instances,
                                 size_t capacity) {
    if (!effect) {
        return list_all(world, instances, capacity);
    }
    const MoteBatch *batch = mote_batch_list_find(&world->batches, effect);
    if (!batch || capacity == 0) {
        return batch ? batch->count : 0;
    }
    for (uint32_t i = 0; i < batch->count; i++) {
        batch->sort_keys[i] = batch->states[i].handle;
    }
    mote_sort_keys(batch->sort_keys, batch->count, batch->sort_keys + batch->count);
    for (uint32_t i = 0; i < batch->count && i < capacity; i++) {
        instances[i] = instance_at(world, (uint32_t)batch->sort_keys[i]);
    }
    return batch->count;
}
