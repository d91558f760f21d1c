// Creates and releases what a batch needs to run ahead.
#include "runtime/storage/run_ahead.h"

MoteRunAhead *mote_run_ahead_create(const MoteEffect *effect, MoteBackend *device, const MoteAllocator *allocator,
                                    MoteError *error) {
    MoteRunAhead *ahead = mote_allocate(allocator, 1, sizeof *ahead);
    if (!ahead) {
        return mote_fail_memory_null(error);
    }
    if (mote_reserve(allocator, &ahead->emitters, effect->emitter_count, sizeof *ahead->emitters) &&
        mote_reserve(allocator, &ahead->counts, effect->emitter_count, sizeof *ahead->counts)) {
        ahead->list = device->functions->lists->create(device, error);
    } else {
        mote_fail_memory(error);
    }
    if (!ahead->list) {
        mote_run_ahead_destroy(ahead, effect, device, allocator);
        return NULL;
    }
    return ahead;
}

void mote_run_ahead_destroy(MoteRunAhead *ahead, const MoteEffect *effect, MoteBackend *device,
                            const MoteAllocator *allocator) {
    if (!ahead) {
        return;
    }
    if (ahead->list) {
        device->functions->lists->destroy(ahead->list);
    }
    for (uint32_t i = 0; ahead->emitters && i < effect->emitter_count; i++) {
        MoteAheadEmitter *emitter = &ahead->emitters[i];
        mote_scratch_buffer_release(&emitter->twin, device);
        mote_scratch_buffer_release(&emitter->spread[0], device);
        mote_scratch_buffer_release(&emitter->spread[1], device);
        MOTE_RELEASE_ALL(allocator, emitter->saved, emitter->counts);
    }
    mote_scratch_buffer_release(&ahead->lifetimes.device, device);
    MOTE_RELEASE_ALL(allocator, ahead->lifetimes.host, ahead->emitters, (void *)ahead->counts, ahead->positions,
                     ahead->saved_work, ahead->runs, ahead->births, ahead->sources, ahead->feeds, ahead->known,
                     ahead->site_ends, ahead);
}
