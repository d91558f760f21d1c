// Chooses between the whole render program and a slice, and runs it.
//
// A slice has to be prepared at its first use, which on a device means building a kernel. So a short program over a
// modest number of particles always runs whole. The choice is the same on every back end, and so is the work.
#include "runtime/streams/render_program.h"

#include <string.h>

#include "runtime/step/dispatch.h"
#include "runtime/step/work.h"
#include "runtime/storage/instances.h"

enum {
    MANY_OUTPUTS = 64,
    LONG_PROGRAM = 128, // In units of work.
};

// Choosing

// Calls `visit` on the number of each output that the packing reads.
static void visit_outputs(MotePackRequest *request, void (*visit)(uint32_t *output, void *context), void *context) {
    PackRules *rules = &request->packing.rules;
    PackSource *keys[] = {rules->position, rules->position + 1, rules->position + 2,
                          rules->size,     rules->size + 1,     rules->size + 2};
    for (size_t i = 0; i < rules->part_count + sizeof keys / sizeof *keys; i++) {
        PackSource *source = i < rules->part_count ? &request->plan.parts[i].source : keys[i - rules->part_count];
        if (source->from == PACK_FROM_SCRATCH) {
            source->index -= PACK_STREAMS;
            visit(&source->index, context);
            source->index += PACK_STREAMS;
        }
    }
}

static void mark_wanted(uint32_t *output, void *wanted) { ((bool *)wanted)[*output] = true; } // NOLINT(*-non-const-*)
static void renumber(uint32_t *output, void *slice) { *output = ((const MoteSlice *)slice)->outputs[*output]; }

static bool computes_unwanted(const MoteStage *stage, const bool *wanted) {
    uint32_t slot = 0;
    while (slot < stage->output_count && (wanted[slot] || stage->forwards[slot] != 0)) {
        slot++;
    }
    return slot < stage->output_count;
}

static bool use_slice(MotePackRequest *request, const bool *wanted, MoteError *error) {
    MoteBatch *batch = request->batch;
    const MoteCachedSlice *cached =
        mote_slice_cache_get(&batch->slices, batch->context, batch->effect, request->stage, wanted, error);
    if (!cached) {
        return false;
    }
    MoteSlice *slice = cached->slice;
    MoteRenderProgram *program = &request->program;
    *program = (MoteRenderProgram){&slice->effect, &slice->stage, cached->prepared, slice->stage.output_count, false};
    visit_outputs(request, renumber, slice);
    PackRules *rules = &request->packing.rules;
    if (rules->kind == PACK_RIBBONS) {
        uint32_t u = slice->outputs[rules->u_column - PACK_STREAMS];
        program->uses_u = u != MOTE_NONE;
        rules->u_column = PACK_STREAMS + (program->uses_u ? u : program->columns++);
    }
    return true;
}

bool mote_render_program_choose(MotePackRequest *request, MoteError *error) {
    const MoteStage *stage = request->stage;
    bool is_ribbon = request->packing.rules.kind == PACK_RIBBONS;
    if (!request->plan.runs_stage) {
        request->program = (MoteRenderProgram){.columns = is_ribbon};
        request->packing.rules.u_column = PACK_STREAMS; // `arrange` writes a U, even if nothing reads it.
        return true;
    }
    request->program =
        (MoteRenderProgram){request->batch->effect, stage, request->batch->prepared, stage->output_count, is_ribbon};
    bool is_large = stage->output_count >= MANY_OUTPUTS ||
                    request->particle_count * (PACK_STREAMS + stage->output_count) > MOTE_PACK_PIECE_WORDS;
    if (!is_large && stage->body.work < LONG_PROGRAM && !mote_usage_is_metered(&stage->usage)) {
        return true;
    }
    bool **wanted = &request->world->pack_scratch.wanted;
    if (!mote_reserve(&request->world->context.heap.uncounted, wanted, stage->output_count, sizeof **wanted)) {
        return mote_fail_memory(error);
    }
    memset(*wanted, 0, stage->output_count * sizeof **wanted);
    visit_outputs(request, mark_wanted, *wanted);
    return !(is_large || computes_unwanted(stage, *wanted)) || use_slice(request, *wanted, error);
}

// Running

static void publish_view(const MoteWorld *world, MoteBatch *batch, uint32_t instance) {
    mote_set_words(batch, instance, MOTE_ENGINE_CAMERA_POSITION, 3, world->view.position);
    mote_set_words(batch, instance, MOTE_ENGINE_CAMERA_FORWARD, 3, world->view.forward);
    uint32_t index = batch->states[instance].handle;
    float blend = batch->states[instance].clock.fixed_step > 0
                      ? mote_instance_status(world, (MoteInstance){index, world->handles.slots[index].generation}).blend
                      : mote_saturate(world->blend);
    mote_batch_column(batch, MOTE_ENGINE_BLEND)[instance] = bits_of(blend);
}

static void publish_largest_scale(MoteBatch *batch, uint32_t instance) {
    float largest = 0;
    for (uint32_t slot = MOTE_ENGINE_SCALE; slot <= MOTE_ENGINE_SCALE_LAST; slot++) {
        largest = fmaxf(largest, fabsf(float_of(mote_batch_column(batch, slot)[instance])));
    }
    mote_batch_column(batch, MOTE_ENGINE_LARGEST_SCALE)[instance] = bits_of(largest);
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
    MoteRange *ranges = world->context.scratch.ranges;
    uint32_t count = request->packing.rules.range_count;
    bool has_view = mote_stage_reads_engine(stage, MOTE_ENGINE_CAMERA_POSITION, MOTE_ENGINE_BLEND);
    bool has_scale = mote_stage_reads_engine(stage, MOTE_ENGINE_LARGEST_SCALE, MOTE_ENGINE_LARGEST_SCALE);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t instance = world->handles.slots[world->pack_scratch.ranges[i].handle].instance;
        ranges[i] = mote_range_of(&batch->stores[stage->table].pool, instance);
        ranges[i].passes_left = world->context.loop_pass_limit;
        if (!request->is_for_bounds) { // All renderers share the budget of one call for bounds.
            mote_work_reset(batch, instance);
        }
        if (batch->reads_counts) {
            mote_batch_publish_counts(batch, instance);
        }
        if (has_view) {
            publish_view(world, batch, instance);
        }
        if (has_scale) {
            publish_largest_scale(batch, instance);
        }
    }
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
