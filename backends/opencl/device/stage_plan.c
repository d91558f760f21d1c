// Describes a run of a stage in the plan: its segments, the values of its instances, its columns and its births.
#include "backends/opencl/device/run.h"

#include <assert.h>

// Segments

// Outside the runtime's lists, a range's position is its index.
static uint32_t position_of(const MoteClRun *run, const MoteRange *range) {
    const uint32_t *positions = run->list->base.positions;
    return positions ? positions[range->instance] : (uint32_t)(range - run->dispatch->ranges);
}

// Returns the most rows of the range that can run.
static uint32_t most_rows_of(const MoteClRun *run, const MoteRange *range) {
    return range->count - (run->spawns ? range->old_count : 0);
}

static Segment segment_of(const MoteClRun *run, const MoteRange *range) {
    const MoteTable *table = &run->dispatch->effect->tables[run->dispatch->stage->table];
    uint32_t position = position_of(run, range);
    uint32_t count = most_rows_of(run, range);
    Segment segment = {.start = range->start + range->count - count, .count = count, .position = position};
    if (run->listed->feed_count > 0) {
        segment.count = COUNT_IS_RESULT | (run->listed->newborns + position);
    } else if (!run->spawns && table->kind == MOTE_TABLE_EMITTER) {
        segment.count = mote_cl_count_operand(run->list, table->emitter, range->instance, count);
    }
    return segment;
}

MoteClSegments mote_cl_plan_rows(const MoteClRun *run, uint32_t tile_rows) {
    MoteClSegments segments = {.tile_rows = tile_rows};
    const MoteRange *ranges = run->dispatch->ranges;
    for (const MoteRange *range = ranges; range < ranges + run->dispatch->range_count; range++) {
        Segment segment = segment_of(run, range);
        mote_cl_add_segment(run->list, &segments, &segment, sizeof segment, most_rows_of(run, range));
    }
    return segments;
}

static void add_inputs(const MoteClRun *run, uint32_t instance) {
    enum { AT_ONCE = 64 };
    const MoteDispatch *dispatch = run->dispatch;
    MoteIndexList inputs = dispatch->stage->usage.inputs;
    uint32_t words[AT_ONCE];
    for (uint32_t i = 0; i < inputs.count; i++) {
        uint32_t slot = inputs.items[i];
        uint32_t word = dispatch->instance_words[slot * dispatch->instance_stride + instance];
        words[i % AT_ONCE] =
            slot < dispatch->effect->table_slot || slot >= dispatch->effect->uniform_slot
                ? word
                : mote_cl_count_operand(run->list, mote_cl_counted_emitter(dispatch->effect, slot), instance, word);
        if (i % AT_ONCE == AT_ONCE - 1 || i + 1 == inputs.count) {
            mote_cl_add_words(run->list, words, i % AT_ONCE + 1);
        }
    }
}

static uint32_t choose_group_size(const MoteClRun *run) {
    const MoteDispatch *dispatch = run->dispatch;
    uint64_t rows = 0;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        rows += most_rows_of(run, range);
    }
    size_t size =
        mote_cl_group_size(&run->kernel->kernel,
                           mote_cl_are_short(dispatch->range_count, rows) ? MOTE_CL_SMALL_GROUP_SIZE : MAX_GROUP_SIZE);
    return (uint32_t)(run->kernel->predictor.handle ? mote_cl_group_size(&run->kernel->predictor, size) : size);
}

// Returns the number of chunks.
static uint32_t add_stage_segments(MoteClRun *run) {
    const MoteDispatch *dispatch = run->dispatch;
    const uint32_t *delta_times = dispatch->instance_words + MOTE_ENGINE_DELTA_TIME * dispatch->instance_stride;
    uint32_t chunks = 0;
    run->segments = (MoteClSegments){.tile_rows = choose_group_size(run)};
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        uint32_t most_rows = most_rows_of(run, range);
        StageSegment segment = {
            .rows = segment_of(run, range),
            .first_chunk = chunks,
            .old_count = range->old_count,
            .first_id = range->first_id,
            .first_index = range->first_index,
            .first_births = range->first_births,
            .births_count = range->births_count,
            .known_births = run->listed->feed_count > 0 ? run->listed->known[position_of(run, range)].count : most_rows,
            .limits_passes = range->passes_left != UINT64_MAX,
            .delta_time = float_of(delta_times[range->instance]),
        };
        mote_cl_add_segment(run->list, &run->segments, &segment.rows, sizeof segment, most_rows);
        add_inputs(run, range->instance);
        chunks += (uint32_t)mote_cl_divide_up(most_rows, CHUNK_ROWS);
    }
    return chunks;
}

// Columns

MoteColumns mote_cl_bound_columns(const MoteClRun *run, uint32_t binding) {
    assert(binding < run->kernel->signature.binding_count);
    MoteClBinding bound = run->kernel->signature.bindings[binding];
    switch (bound.kind) {
    case MOTE_CL_BIND_ELEMENTS: return run->data->elements;
    case MOTE_CL_BIND_OUTPUTS: return run->data->outputs;
    case MOTE_CL_BIND_SURVIVORS: return run->listed->survivors;
    case MOTE_CL_BIND_TABLE: return run->dispatch->tables[bound.table].columns;
    default: return run->dispatch->tables[bound.table].sums;
    }
}

static void add_views(const MoteClRun *run) {
    uint64_t overflow_offset = 0;
    for (uint32_t i = 0; i < run->kernel->signature.binding_count; i++) {
        MoteColumns columns = mote_cl_bound_columns(run, i);
        View view = mote_cl_view_of(columns);
        if (i >= MOTE_CL_MAX_OWN_BUFFERS) {
            view.offset = overflow_offset;
            overflow_offset += mote_cl_overflow_words(columns);
        }
        mote_cl_add_words(run->list, &view, MOTE_CL_WORDS_OF(View));
    }
}

static void add_copied_columns(const MoteClRun *run) {
    const MoteStageData *data = run->data;
    MoteIndexList slots = run->dispatch->stage->usage.read_copy;
    assert(slots.count == 0 || data->read_copy.buffer == data->elements.buffer);
    for (uint32_t i = 0; i < slots.count; i++) {
        uint64_t own = mote_columns_part(data->elements, slots.items[i], 1).offset;
        uint64_t copy = mote_columns_part(data->read_copy, i, 1).offset;
        bool writes_copy = data->options.ping_pong == MOTE_PING_PONG_OUT;
        const uint64_t offsets[2] = {writes_copy ? own : copy, writes_copy ? copy : own};
        mote_cl_add_words(run->list, offsets, sizeof offsets / (sizeof(uint32_t)));
    }
}

uint32_t mote_cl_plan_stage(MoteClRun *run) {
    MoteClList *list = run->list;
    const MoteDispatch *dispatch = run->dispatch;
    const MoteListedRun *listed = run->listed;
    uint32_t chunks = add_stage_segments(run);
    run->chunk_ranks = dispatch->stage->usage.kills ? mote_list_add_results(&list->base, chunks) : 0;
    StageArguments arguments = {.number = listed->number,
                                .limits_work = dispatch->work_left != NULL,
                                .accounts = list->base.accounts,
                                .usage = listed->usage,
                                .chunk_ranks = run->chunk_ranks,
                                .feed_count = listed->feed_count};
    if (run->spawns) {
        MoteSpawnInputs spawn = run->data->spawn;
        uint64_t source_slots = dispatch->effect->emitters[dispatch->stage->emitter].source.slot_count;
        arguments.births =
            mote_cl_add_words(list, spawn.births, (uint64_t)spawn.births_count * MOTE_CL_WORDS_OF(MoteBirths));
        arguments.sources = mote_cl_add_words(list, listed->sources, listed->source_count * source_slots);
        arguments.feeds = mote_cl_add_words(list, listed->feeds, listed->feed_count);
    }
    uint32_t offset = mote_cl_add_arguments(list, &arguments, sizeof arguments);
    add_views(run);
    add_copied_columns(run);
    return offset;
}
