// Cutting a stage's ranges into tiles, and writing down all that its kernel needs to know of them.
#include "backends/opencl/device/plan.h"

#define WORDS_OF(type) (sizeof(type) / sizeof(uint32_t))

// A group serves one range, so many short ranges would leave large groups mostly idle. Some drivers compile a kernel
// again for each size, which is why there are just two.
enum { SMALL_GROUP_SIZE = 32, SHORT_RANGE = 128, MANY_RANGES = 32 };

MoteRun mote_run_measure(MoteOpencl *opencl, const MoteDispatch *dispatch, const MoteStageData *data) {
    MoteRun run = {.opencl = opencl,
                   .dispatch = dispatch,
                   .data = data,
                   .kernel = &dispatch->prepared->stages[dispatch->stage->index],
                   .spawns = dispatch->stage->kind == MOTE_STAGE_PARTICLE_SPAWN};
    const MoteRange *end = dispatch->ranges + dispatch->range_count;
    uint64_t elements = 0;
    for (const MoteRange *range = dispatch->ranges; range < end; range++) {
        uint64_t row_end = (uint64_t)range->start + range->count;
        elements += range->count - mote_run_skipped(&run, range);
        run.row_end = row_end > run.row_end ? row_end : run.row_end;
    }
    bool are_short = dispatch->range_count >= MANY_RANGES && elements / dispatch->range_count < SHORT_RANGE;
    run.group_size = mote_group_size(&run.kernel->kernel, are_short ? SMALL_GROUP_SIZE : MAX_GROUP_SIZE);
    for (const MoteRange *range = dispatch->ranges; range < end; range++) {
        run.tile_count += (size_t)mote_divide_up(range->count - mote_run_skipped(&run, range), run.group_size);
    }
    return run;
}

MoteColumns mote_run_columns(const MoteRun *run, uint32_t binding) {
    MoteBinding bound = run->kernel->signature.bindings[binding];
    switch (bound.kind) {
    case MOTE_BIND_ELEMENTS: return run->data->elements;
    case MOTE_BIND_READ_COPY: return run->data->read_copy;
    case MOTE_BIND_OUTPUTS: return run->data->outputs;
    case MOTE_BIND_SOURCES: return run->data->spawn.sources;
    case MOTE_BIND_TABLE: return run->dispatch->tables[bound.table].columns;
    default: return run->dispatch->tables[bound.table].sums;
    }
}

static void plan_views(const MoteRun *run, uint32_t *words) {
    uint64_t shared_offset = 0;
    for (uint32_t i = 0; i < run->kernel->signature.binding_count; i++) {
        MoteColumns columns = mote_run_columns(run, i);
        PlanView view = {columns.offset, columns.stride};
        if (i >= MOTE_MAX_OWN_BUFFERS) {
            view.offset = shared_offset;
            shared_offset += mote_shared_words(columns);
        }
        memcpy(words + i * WORDS_OF(PlanView), &view, sizeof view);
    }
}

static void plan_ranges(const MoteRun *run, const PlanHeader *header, uint32_t *plan) {
    const MoteDispatch *dispatch = run->dispatch;
    MoteIndexList inputs = dispatch->stage->usage.inputs;
    uint32_t tile = 0;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        const MoteRange *range = &dispatch->ranges[i];
        const uint32_t *instance = dispatch->instance_words + range->instance;
        PlanRange planned = {
            .start = range->start + mote_run_skipped(run, range),
            .count = range->count - mote_run_skipped(run, range),
            .first_tile = tile,
            .old_count = range->old_count,
            .first_id = range->first_id,
            .first_births = range->first_births,
            .births_count = range->births_count,
            .has_budget = range->passes_left != UINT64_MAX,
            .delta_time = float_of(instance[MOTE_ENGINE_DELTA_TIME * dispatch->instance_stride]),
        };
        uint32_t *words = plan + header->ranges + (size_t)i * header->range_words;
        memcpy(words, &planned, sizeof planned);
        for (uint32_t input = 0; input < inputs.count; input++) {
            words[WORDS_OF(PlanRange) + input] = instance[inputs.items[input] * dispatch->instance_stride];
        }
        for (size_t covered = 0; covered < planned.count; covered += run->group_size) {
            plan[header->tiles + tile++] = i;
        }
    }
}

bool mote_plan_upload(const MoteRun *run, MoteError *error) {
    const MoteDispatch *dispatch = run->dispatch;
    size_t births_count = run->spawns ? run->data->spawn.births_count : 0;
    uint64_t range_words = WORDS_OF(PlanRange) + dispatch->stage->usage.inputs.count;
    uint64_t ranges = WORDS_OF(PlanHeader) + run->kernel->signature.binding_count * WORDS_OF(PlanView);
    uint64_t tiles = ranges + range_words * dispatch->range_count;
    uint64_t births = tiles + run->tile_count;
    uint64_t size = births + (uint64_t)births_count * WORDS_OF(MoteBirths);
    if (size > UINT32_MAX / sizeof(uint32_t)) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "the instances of stage '%s' pass the limit of 4 GiB of inputs",
                         dispatch->stage->name);
    }
    uint32_t *plan = mote_queue_stage(&run->opencl->queue, (size_t)size, error);
    if (!plan) {
        return false;
    }
    PlanHeader header = {(uint32_t)ranges, (uint32_t)range_words, (uint32_t)tiles, (uint32_t)births};
    memcpy(plan, &header, sizeof header);
    plan_views(run, plan + WORDS_OF(PlanHeader));
    plan_ranges(run, &header, plan);
    if (births_count > 0) {
        memcpy(plan + births, run->data->spawn.births, births_count * sizeof(MoteBirths));
    }
    return mote_queue_upload(&run->opencl->queue, MOTE_SCRATCH_PLAN, plan, (size_t)size, error);
}

bool mote_plan_upload_empty(MoteQueue *queue, const MoteStage *stage, uint32_t binding_count, MoteError *error) {
    size_t size =
        WORDS_OF(PlanHeader) + binding_count * WORDS_OF(PlanView) + WORDS_OF(PlanRange) + stage->usage.inputs.count;
    uint32_t *plan = mote_queue_stage(queue, size, error);
    return plan && mote_queue_upload(queue, MOTE_SCRATCH_PLAN, memset(plan, 0, size * sizeof *plan), size, error);
}
