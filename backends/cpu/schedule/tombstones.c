// Decides when a range may keep its tombstones, and when they are compacted away.
#include "backends/cpu/schedule/tombstones.h"

enum { RUNS_PER_SWEEP = 3 };

static uint16_t *flags_of(const MoteTombstones *tombstones, const MoteCompactionState *state) {
    assert(state->rows > 0 && state->start % MOTE_GROUP_LANES == 0);
    return &tombstones->flags[state->start / MOTE_GROUP_LANES];
}

void mote_tombstones_clear(MoteTombstones *tombstones, MoteCompactionState *state) {
    assert(tombstones->open > 0);
    memset(flags_of(tombstones, state), 0, mote_groups_for(state->rows) * sizeof *tombstones->flags);
    *state = (MoteCompactionState){0};
    tombstones->open--;
}

void mote_tombstones_advance_sweep(MoteTombstones *tombstones, MoteCompactionState *state, uint32_t removed) {
    uint16_t *flags = flags_of(tombstones, state);
    uint32_t groups = mote_groups_to_sweep(state);
    uint32_t end = state->swept_groups + groups;
    assert(state->sweeps_left > 0 && removed <= groups * MOTE_GROUP_LANES);
    memset(flags + state->swept_groups, 0, groups * sizeof *flags);
    if (--state->sweeps_left == 0) {
        state->rows -= removed;
        state->swept_groups = 0;
        return;
    }
    state->swept_groups = end - mote_groups_for(removed);
    for (uint32_t left = removed; left > 0; left -= left < MOTE_GROUP_LANES ? left : MOTE_GROUP_LANES) {
        flags[--end] = (uint16_t)(left < MOTE_GROUP_LANES ? ~0U << (MOTE_GROUP_LANES - left) : ~0U);
    }
}

static void compact_range(const MoteCpu *cpu, MoteTombstones *tombstones, MoteCompactionState *state) {
    cpu->kernels->compact(tombstones->columns, state->start, 0, flags_of(tombstones, state),
                          mote_groups_for(state->rows));
    mote_tombstones_clear(tombstones, state);
}

void mote_tombstones_keep(const MoteCpu *cpu, MoteTombstones *tombstones, MoteCompactionState *state, MoteRange *range,
                          bool has_killed) {
    if (has_killed) {
        state->tombstones = cpu->kernels->count_flags(flags_of(tombstones, state), mote_groups_for(state->rows));
    }
    assert(state->tombstones <= state->rows);
    range->count = state->rows - state->tombstones;
    if (state->tombstones == 0 || range->count == 0) {
        mote_tombstones_clear(tombstones, state);
    } else if (state->rows < cpu->tuning.min_tombstone_rows) {
        // A sweep has made the range so short that it may share a block, and such a block does not skip tombstones.
        compact_range(cpu, tombstones, state);
    }
}

void mote_cpu_compact(MoteBackend *backend, MoteTombstones *tombstones) {
    const MoteCpu *cpu = (MoteCpu *)backend;
    // Rows that are read after every step are best compacted block by block, while they are in the cache.
    tombstones->eager_updates = cpu->tuning.eager_updates;
    for (MoteCompactionState *state = tombstones->states; tombstones->open > 0; state++) {
        if (state->rows > 0) {
            compact_range(cpu, tombstones, state);
        }
    }
}

void mote_cpu_destroy_tombstones(MoteBackend *backend, MoteTombstones *tombstones) {
    const MoteAllocator *allocator = &((MoteCpu *)backend)->host.allocator;
    mote_release(allocator, tombstones->flags);
    mote_release(allocator, tombstones->states);
    mote_release(allocator, tombstones);
}

// Whether the stage relies on each particle's row matching its index. The outbox is read by index.
static bool needs_compact_rows(const MoteStage *stage) {
    return stage->event_count > 0 || stage->usage.reads_itself ||
           (stage->kind != MOTE_STAGE_PARTICLE_SPAWN && stage->usage.engine[MOTE_ENGINE_EXEC_INDEX]);
}

// Creates the tombstones if they do not exist, and makes them cover the columns.
static bool reserve(const MoteCpu *cpu, MoteTombstones **pointer, MoteColumns columns) {
    const MoteAllocator *allocator = &cpu->host.allocator;
    MoteTombstones *tombstones = *pointer = *pointer ? *pointer : mote_allocate(allocator, 1, sizeof *tombstones);
    if (!tombstones) {
        return false;
    }
    size_t rows = (size_t)columns.stride;
    uint32_t min_rows = cpu->tuning.min_tombstone_rows;
    tombstones->columns = columns;
    tombstones->shift = (uint32_t)__builtin_ctz(min_rows > MOTE_GROUP_LANES ? min_rows : MOTE_GROUP_LANES);
    return mote_reserve(allocator, &tombstones->flags, rows / MOTE_GROUP_LANES, sizeof *tombstones->flags) &&
           mote_reserve(allocator, &tombstones->states, (rows >> tombstones->shift) + 1, sizeof *tombstones->states);
}

// Starts a sweep if it is time, and shortens one that births would overtake. Returns false if all tombstones must be
// removed in this run.
static bool plan_sweep(const MoteCpu *cpu, MoteCompactionState *state, uint32_t capacity, uint32_t births) {
    // The next steps are likely to bring as many births as this one.
    uint32_t steps_until_full = births > 0 ? (capacity - state->rows) / (births + births / 8) : RUNS_PER_SWEEP;
    uint32_t tolerated = state->rows / cpu->tuning.rows_per_tombstone;
    if (state->sweeps_left == 0 && (state->tombstones > tolerated || steps_until_full < RUNS_PER_SWEEP)) {
        state->sweeps_left = RUNS_PER_SWEEP;
    }
    state->sweeps_left = state->sweeps_left > steps_until_full ? steps_until_full + 1 : state->sweeps_left;
    return state->tombstones <= tolerated * RUNS_PER_SWEEP && (steps_until_full > 0 || state->swept_groups > 0);
}

// Prepares a long range for a run. If the range has tombstones or may get some, this opens its state, adds the
// tombstones to its counts, and decides whether they outlast the run.
static void open_state(const MoteCpu *cpu, MoteTombstones *tombstones, const MoteStage *stage, MoteRange *range) {
    MoteCompactionState *state = &tombstones->states[range->start >> tombstones->shift];
    assert(state->rows == 0 || state->start == range->start);
    bool spawning = stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    bool kills = stage->usage.kills && !spawning;
    if (state->rows > 0 && spawning && range->old_count == 0) {
        mote_tombstones_clear(tombstones, state); // The runtime has emptied the range.
    } else if (range->count + state->tombstones > range->capacity) {
        compact_range(cpu, tombstones, state);
    }
    if (state->rows == 0 &&
        !(kills && range->count >= cpu->tuning.min_tombstone_rows && tombstones->eager_updates == 0)) {
        return;
    }
    uint32_t births = range->count - range->old_count;
    tombstones->open += state->rows == 0;
    range->count += state->tombstones;
    range->old_count += state->tombstones;
    state->start = range->start;
    state->rows = range->count;
    state->keeps = !kills || plan_sweep(cpu, state, range->capacity, births);
}

bool mote_tombstones_begin(MoteCpu *cpu, const MoteDispatch *dispatch, const MoteStageData *data,
                           MoteTombstones **tombstones) {
    const MoteStage *stage = dispatch->stage;
    MoteTombstones **stored = data->options.tombstones;
    MoteTombstones *before = stored ? *stored : NULL;
    *tombstones = NULL;
    if (before && needs_compact_rows(stage)) {
        mote_cpu_compact(&cpu->host.base, before);
    }
    if (before && before->eager_updates > 0 && stage->kind == MOTE_STAGE_PARTICLE_UPDATE) {
        before->eager_updates--;
    }
    const uint32_t min_rows = cpu->tuning.min_tombstone_rows;
    bool may_open = stage->usage.kills && stage->kind != MOTE_STAGE_PARTICLE_SPAWN &&
                    dispatch->effect->tables[stage->table].capacity >= min_rows;
    if (!stored || needs_compact_rows(stage) || !(may_open || (before && before->open > 0))) {
        return true;
    }
    bool is_reserved = false;
    for (MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        if (range->capacity < min_rows) {
            continue;
        }
        if (!is_reserved && !reserve(cpu, stored, data->elements)) {
            return false;
        }
        is_reserved = true;
        open_state(cpu, *stored, stage, range);
    }
    *tombstones = is_reserved && (*stored)->open > 0 ? *stored : NULL;
    return true;
}
