// Chooses between the whole render program and a slice, and runs it.
//
// A slice has to be prepared at its first use, which on a device means building a kernel. So a short program over a
// modest number of particles always runs whole. The choice is the same on every back end, and so is the work.
#include "runtime/streams/render_program.h"

#include <string.h>

#include "mote/placement.h"
#include "runtime/step/dispatch.h"
#include "runtime/step/work.h"
#include "runtime/storage/batch_move.h"
#include "runtime/storage/instances.h"
#include "runtime/world/losses.h"

// Choosing

enum { KEY_SOURCES = 7 }; // The sources of PackRules that may be outputs: its position, its size and its visibility.

// Returns source i of a packing, among its parts and then its keys, if that is an output of the program. Otherwise
// returns NULL. The parts must be in the world's pack scratch.
static PackSource *output_source(MotePackRequest *request, uint32_t i) {
    PackRules *rules = &request->packing.rules;
    uint32_t key = i - rules->part_count;
    PackSource *source = i < rules->part_count ? &request->world->pack_scratch.parts[i].source
                         : key < 3             ? &rules->position[key]
                         : key < 6             ? &rules->size[key - 3]
                                               : &rules->visible;
    return source->from == PACK_FROM_SCRATCH ? source : NULL;
}

static void mark_wanted(MotePackRequest *request, bool *wanted) {
    memset(wanted, 0, request->stage->output_count * sizeof *wanted);
    for (uint32_t i = 0; i < request->packing.rules.part_count + KEY_SOURCES; i++) {
        const PackSource *source = output_source(request, i);
        if (source) {
            wanted[source->index - PACK_STREAMS] = true;
        }
    }
}

static void renumber_sources(MotePackRequest *request, const MoteSlice *slice) {
    for (uint32_t i = 0; i < request->packing.rules.part_count + KEY_SOURCES; i++) {
        PackSource *source = output_source(request, i);
        if (source) {
            source->index = PACK_STREAMS + slice->outputs[source->index - PACK_STREAMS];
        }
    }
}

static bool computes_unwanted(const MoteStage *stage, const bool *wanted) {
    uint32_t slot = 0;
    while (slot < stage->output_count && (wanted[slot] || stage->forwards[slot] != 0)) {
        slot++;
    }
    return slot < stage->output_count;
}

// A batch that is placed automatically waits for no build. It goes back to the processor until the slice is ready.
// Rows that are in doubt stay on the device, so that their instances fault when the call ends.
static MotePrepared *prepare_slice(const MotePackRequest *request, MoteCachedSlice *cached, MoteError *error) {
    MoteBatch *batch = request->batch;
    const MoteEffect *effect = &cached->slice->effect;
    if (batch->placement == MOTE_PLACEMENT_AUTO && mote_is_device(batch->backend) &&
        !mote_world_has_losses(request->world)) {
        bool is_ready = true;
        mote_preparations_poll(&cached->preparations, batch->backend, effect, &is_ready, NULL);
        if (!is_ready && !mote_batch_move(batch, batch->backend->host, error)) {
            return NULL;
        }
    }
    return mote_preparations_require(&cached->preparations, batch->backend, effect, error);
}

static bool use_slice(MotePackRequest *request, const bool *wanted, MoteError *error) {
    MoteBatch *batch = request->batch;
    MoteCachedSlice *cached =
        mote_slice_cache_get(&batch->slices, batch->context, batch->effect, request->stage, wanted, error);
    MotePrepared *prepared = cached ? prepare_slice(request, cached, error) : NULL;
    if (!prepared) {
        return false;
    }
    const MoteSlice *slice = cached->slice;
    MoteRenderProgram *program = &request->program;
    *program = (MoteRenderProgram){&slice->effect, &slice->stage, prepared, slice->stage.output_count};
    renumber_sources(request, slice);
    PackRules *rules = &request->packing.rules;
    if (rules->kind == PACK_RIBBONS) {
        uint32_t u = slice->outputs[rules->u_column - PACK_STREAMS];
        rules->u_column = PACK_STREAMS + (u != MOTE_NONE ? u : program->columns++);
    }
    return true;
}

bool mote_render_program_choose(MotePackRequest *request, MoteError *error) {
    const MoteStage *stage = request->stage;
    bool is_ribbon = request->packing.rules.kind == PACK_RIBBONS;
    if (!request->plan->runs_stage) {
        request->program = (MoteRenderProgram){.columns = is_ribbon};
        request->packing.rules.u_column = PACK_STREAMS; // `arrange` writes a U, even if nothing reads it.
        return true;
    }
    request->program =
        (MoteRenderProgram){request->batch->effect, stage, request->batch->prepared, stage->output_count};
    bool is_large = stage->output_count >= MOTE_MANY_OUTPUTS ||
                    request->particle_count * (PACK_STREAMS + stage->output_count) > MOTE_PACK_PIECE_WORDS;
    if (!is_large && !mote_render_stage_is_heavy(stage)) {
        return true;
    }
    MotePackScratch *scratch = &request->world->pack_scratch;
    const MoteAllocator *allocator = &request->world->context.heap.uncounted;
    uint32_t part_count = request->packing.rules.part_count;
    if (!mote_reserve(allocator, &scratch->wanted, stage->output_count, sizeof *scratch->wanted) ||
        !mote_reserve(allocator, &scratch->parts, part_count, sizeof *scratch->parts)) {
        return mote_fail_memory(error);
    }
    // A slice renumbers the parts, so it needs a copy of those in the cache.
    request->packing.parts = memcpy(scratch->parts, request->plan->parts, part_count * sizeof *scratch->parts);
    mark_wanted(request, scratch->wanted);
    return !(is_large || computes_unwanted(stage, scratch->wanted)) || use_slice(request, scratch->wanted, error);
}

// Running

float mote_render_blend(const MoteWorld *world, const MoteBatch *batch, uint32_t instance) {
    const MoteInstanceClock *clock = &batch->states[instance].clock;
    return clock->fixed_step > 0 ? (float)(clock->accumulator / clock->fixed_step) : mote_saturate(world->blend);
}

static void publish_view(const MoteWorld *world, MoteBatch *batch, uint32_t instance) {
    mote_set_words(batch, instance, MOTE_ENGINE_CAMERA_POSITION, 3, world->view.position);
    mote_set_words(batch, instance, MOTE_ENGINE_CAMERA_FORWARD, 3, world->view.forward);
    mote_batch_column(batch, MOTE_ENGINE_BLEND)[instance] = bits_of(mote_render_blend(world, batch, instance));
}

static void publish_largest_scale(MoteBatch *batch, uint32_t instance) {
    float largest = 0;
    for (uint32_t slot = MOTE_ENGINE_SCALE; slot <= MOTE_ENGINE_SCALE_LAST; slot++) {
        largest = fmaxf(largest, fabsf(float_of(mote_batch_column(batch, slot)[instance])));
    }
    mote_batch_column(batch, MOTE_ENGINE_LARGEST_SCALE)[instance] = bits_of(largest);
}

void mote_render_program_publish(MoteWorld *world, MoteBatch *batch, const MoteStage *stage, const MoteRange *ranges,
                                 uint32_t count) {
    bool has_view = mote_stage_reads_engine(stage, MOTE_ENGINE_CAMERA_POSITION, MOTE_ENGINE_BLEND);
    bool has_scale = mote_stage_reads_engine(stage, MOTE_ENGINE_LARGEST_SCALE, MOTE_ENGINE_LARGEST_SCALE);
    for (uint32_t i = 0; (batch->reads_counts || has_view || has_scale) && i < count; i++) {
        if (batch->reads_counts) {
            mote_batch_publish_counts(batch, ranges[i].instance);
        }
        if (has_view) {
            publish_view(world, batch, ranges[i].instance);
        }
        if (has_scale) {
            publish_largest_scale(batch, ranges[i].instance);
        }
    }
}

static MoteDispatch dispatch_of(const MotePackRequest *request, MoteRange *ranges, uint32_t count) {
    MoteDispatch dispatch = mote_dispatch_for(request->batch, request->program.stage, ranges, count);
    dispatch.effect = request->program.effect;
    dispatch.prepared = request->program.prepared;
    return dispatch;
}

bool mote_render_program_begin(const MotePackRequest *request, MoteError *error) {
    MoteWorld *world = request->world;
    MoteBatch *batch = request->batch;
    const MoteStage *stage = request->stage;
    MoteRange *ranges = batch->scratch.ranges;
    uint32_t count = request->packing.rules.range_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t instance = world->handles.slots[world->pack_scratch.ranges[i].handle].instance;
        ranges[i] = mote_range_of(request->renderer->pool, instance);
        ranges[i].passes_left = world->context.loop_pass_limit;
        mote_work_reset(batch, instance);
    }
    mote_render_program_publish(world, batch, stage, ranges, count);
    MoteDispatch dispatch = dispatch_of(request, ranges, count);
    return mote_dispatch_require_work(batch, &dispatch, error);
}

bool mote_render_program_run(const MotePackRequest *request, const MotePacking *packing, MoteRange *ranges,
                             MoteError *error) {
    for (uint32_t i = 0; i < packing->rules.range_count; i++) {
        ranges[i].start = packing->ranges[i].start;
    }
    MoteDispatch dispatch = dispatch_of(request, ranges, packing->rules.range_count);
    MoteStageData data = mote_stage_data_for(request->batch, dispatch.stage);
    data.elements.offset = packing->elements.offset;
    data.options.tombstones = packing->tombstones ? data.options.tombstones : NULL;
    data.outputs = mote_columns_part(packing->scratch, PACK_STREAMS, dispatch.stage->output_count);
    return mote_dispatch_run(request->batch, &dispatch, &data, error) &&
           mote_dispatch_require_no_fault(&dispatch, error);
}
