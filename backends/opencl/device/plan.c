// Cuts a stage's ranges into tiles, and writes the launch plan that describes them to the kernel.
#include "backends/opencl/device/plan.h"

#include <assert.h>

// A work-group serves one range, so many short ranges would leave large groups mostly idle. Some drivers compile a
// kernel again for each group size, which is why there are just two sizes.
enum { SHORT_RANGE = 128, MANY_RANGES = 32 };

MoteClRun mote_cl_run_init(MoteClBackend *opencl, const MoteDispatch *dispatch, const MoteStageData *data) {
    MoteClRun run = {.opencl = opencl,
                     .dispatch = dispatch,
                     .data = data,
                     .kernel = &dispatch->prepared->stages[dispatch->stage->index],
                     .spawns = dispatch->stage->kind == MOTE_STAGE_PARTICLE_SPAWN};
    const MoteRange *end = dispatch->ranges + dispatch->range_count;
    uint64_t elements = 0;
    for (const MoteRange *range = dispatch->ranges; range < end; range++) {
        uint64_t row_end = (uint64_t)range->start + range->count;
        elements += range->count - mote_cl_skipped_rows(&run, range);
        run.row_end = row_end > run.row_end ? row_end : run.row_end;
    }
    bool are_short = dispatch->range_count >= MANY_RANGES && elements / dispatch->range_count < SHORT_RANGE;
    run.group_size = mote_cl_group_size(&run.kernel->kernel, are_short ? MOTE_CL_SMALL_GROUP_SIZE : MAX_GROUP_SIZE);
    for (const MoteRange *range = dispatch->ranges; range < end; range++) {
        run.tile_count += (size_t)mote_cl_divide_up(range->count - mote_cl_skipped_rows(&run, range), run.group_size);
    }
    return run;
}

MoteColumns mote_cl_bound_columns(const MoteClRun *run, uint32_t binding) {
    assert(binding < run->kernel->signature.binding_count);
    MoteClBinding bound = run->kernel->signature.bindings[binding];
    switch (bound.kind) {
    case MOTE_CL_BIND_ELEMENTS: return run->data->elements;
    case MOTE_CL_BIND_READ_COPY: return run->data->read_copy;
    case MOTE_CL_BIND_OUTPUTS: return run->data->outputs;
    case MOTE_CL_BIND_SOURCES: return run->data->spawn.sources;
    case MOTE_CL_BIND_TABLE: return run->dispatch->tables[bound.table].columns;
    default: return run->dispatch->tables[bound.table].sums;
    }
}

static void write_views(const MoteClRun *run, uint32_t *words) {
    uint64_t overflow_offset = 0;
    for (uint32_t i = 0; i < run->kernel->signature.binding_count; i++) {
        MoteColumns columns = mote_cl_bound_columns(run, i);
        PlanView view = {columns.offset, columns.stride};
        if (i >= MOTE_CL_MAX_OWN_BUFFERS) {
            view.offset = overflow_offset;
            overflow_offset += mote_cl_overflow_words(columns);
        }
        memcpy(words + i * MOTE_CL_WORDS_OF(PlanView), &view, sizeof view);
    }
}

static void write_ranges_and_tiles(const MoteClRun *run, const PlanHeader *header, uint32_t *plan) {
    const MoteDispatch *dispatch = run->dispatch;
    MoteIndexList inputs = dispatch->stage->usage.inputs;
    uint32_t tile = 0;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        const MoteRange *range = &dispatch->ranges[i];
        const uint32_t *instance = dispatch->instance_words + range->instance;
        PlanRange planned = {
            .start = range->start + mote_cl_skipped_rows(run, range),
            .count = range->count - mote_cl_skipped_rows(run, range),
            .first_tile = tile,
            .old_count = range->old_count,
            .first_id = range->first_id,
            .first_index = range->first_index,
            .first_births = range->first_births,
            .births_count = range->births_count,
            .limits_passes = range->passes_left != UINT64_MAX,
            .limits_work = dispatch->work_left != NULL,
            .delta_time = float_of(instance[MOTE_ENGINE_DELTA_TIME * dispatch->instance_stride]),
        };
        uint32_t *words = plan + header->ranges + (size_t)i * header->range_words;
        memcpy(words, &planned, sizeof planned);
        for (uint32_t input = 0; input < inputs.count; input++) {
            words[MOTE_CL_WORDS_OF(PlanRange) + input] = instance[inputs.items[input] * dispatch->instance_stride];
        }
        for (size_t covered = 0; covered < planned.count; covered += run->group_size) {
            plan[header->tiles + tile++] = i;
        }
    }
    assert(tile == run->tile_count);
}

bool mote_cl_upload_plan(const MoteClRun *run, MoteError *error) {
    const MoteDispatch *dispatch = run->dispatch;
    size_t births_count = run->spawns ? run->data->spawn.births_count : 0;
    uint64_t range_words = MOTE_CL_WORDS_OF(PlanRange) + dispatch->stage->usage.inputs.count;
    uint64_t ranges = MOTE_CL_WORDS_OF(PlanHeader) + run->kernel->signature.binding_count * MOTE_CL_WORDS_OF(PlanView);
    uint64_t tiles = ranges + range_words * dispatch->range_count;
    uint64_t births = tiles + run->tile_count;
    uint64_t size = births + (uint64_t)births_count * MOTE_CL_WORDS_OF(MoteBirths);
    if (size > UINT32_MAX / sizeof(uint32_t)) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "the instances of stage '%s' pass the limit of 4 GiB of inputs",
                         dispatch->stage->name);
    }
    uint32_t *plan = mote_cl_queue_begin_upload(&run->opencl->queue, (size_t)size, error);
    if (!plan) {
        return false;
    }
    PlanHeader header = {(uint32_t)ranges, (uint32_t)range_words, (uint32_t)tiles, (uint32_t)births};
    memcpy(plan, &header, sizeof header);
    write_views(run, plan + MOTE_CL_WORDS_OF(PlanHeader));
    write_ranges_and_tiles(run, &header, plan);
    if (births_count > 0) {
        memcpy(plan + births, run->data->spawn.births, births_count * sizeof(MoteBirths));
    }
    return mote_cl_queue_upload(&run->opencl->queue, MOTE_CL_SCRATCH_PLAN, plan, (size_t)size, error);
}

bool mote_cl_upload_empty_plan(MoteClQueue *queue, const MoteStage *stage, uint32_t binding_count, MoteError *error) {
    size_t size = MOTE_CL_WORDS_OF(PlanHeader) + binding_count * MOTE_CL_WORDS_OF(PlanView) +
                  MOTE_CL_WORDS_OF(PlanRange) + stage->usage.inputs.count;
    uint32_t *plan = mote_cl_queue_begin_upload(queue, size, error);
    return plan && mote_cl_queue_upload(queue, MOTE_CL_SCRATCH_PLAN, memset(plan, 0, size * sizeof *plan), size, error);
}
