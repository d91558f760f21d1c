// Checks the invariants that world/handles.h states.
#include "runtime/world/validate.h"

#include "runtime/storage/validate.h"

static const char *validate_slots(const MoteHandleTable *handles, uint32_t *in_use) {
    for (uint32_t i = 0; i < handles->count; i++) {
        const MoteHandleSlot *handle = &handles->slots[i];
        if (handle->generation == 0) {
            return "a handle slot has generation 0";
        }
        if ((handles->in_use[i / 64] >> i % 64 & 1U) != (handle->batch != NULL)) {
            return "a handle slot disagrees with its bit in `in_use`";
        }
        if (!handle->batch && i < handles->first_free) {
            return "a handle slot before `first_free` is free";
        }
        *in_use += handle->batch != NULL;
    }
    return NULL;
}

const char *mote_world_validate(const MoteHandleTable *handles, const MoteBatch *batches) {
    uint32_t in_use = 0;
    uint32_t instance_count = 0;
    const char *problem = validate_slots(handles, &in_use);
    for (const MoteBatch *batch = batches; !problem && batch; batch = batch->links.next) {
        problem = mote_batch_validate(batch);
        for (uint32_t instance = 0; !problem && instance < batch->count; instance++) {
            uint32_t i = batch->states[instance].handle;
            if (i >= handles->count || handles->slots[i].batch != batch || handles->slots[i].instance != instance) {
                problem = "an instance's handle slot does not point back at it";
            }
        }
        instance_count += batch->count;
    }
    return problem || in_use == instance_count ? problem : "a handle slot in use has no instance";
}

const char *mote_world_validate_sampled(const MoteHandleTable *handles, const MoteBatch *batches,
                                        uint32_t changed_slot) {
    enum { SAMPLES = 32 };
    bool is_sampled = changed_slot % (handles->count / SAMPLES + 1) == 0;
    return is_sampled ? mote_world_validate(handles, batches) : NULL;
}
