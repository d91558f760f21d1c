// Decides when a range may keep its holes, and closes them for whoever must not see them.
#include "backends/cpu/holes.h"

#include "backends/cpu/cpu.h"

enum {
    ROWS_PER_HOLE = 16, // With more holes than this, running over them costs more than closing them has saved.
    RUNS_PER_SWEEP = 3,
};

void mote_holes_forget(MoteTombstones *holes, MoteTally *tally) {
    memset(&holes->flags[tally->start / MOTE_GROUP_LANES], 0, mote_groups_for(tally->rows) * sizeof *holes->flags);
    *tally = (MoteTally){0};
    holes->open--;
}

void mote_holes_swept(MoteTombstones *holes, MoteTally *tally, uint32_t removed) {
    uint16_t *flags = &holes->flags[tally->start / MOTE_GROUP_LANES];
    uint32_t groups = mote_tally_groups_to_sweep(tally);
    uint32_t end = tally->swept_groups + groups;
    memset(flags + tally->swept_groups, 0, groups * sizeof *flags);
    if (--tally->sweeps_left == 0) {
        tally->rows -= removed;
        tally->swept_groups = 0;
        return;
    }
    tally->swept_groups = end - mote_groups_for(removed);
    for (uint32_t left = removed; left > 0; left -= left < MOTE_GROUP_LANES ? left : MOTE_GROUP_LANES) {
        flags[--end] = (uint16_t)(left < MOTE_GROUP_LANES ? ~0U << (MOTE_GROUP_LANES - left) : ~0U);
    }
}

static void close_range(const MoteKernels *kernels, MoteTombstones *holes, MoteTally *tally) {
    kernels->compact(holes->columns, tally->start, 0, &holes->flags[tally->start / MOTE_GROUP_LANES],
                     mote_groups_for(tally->rows));
    mote_holes_forget(holes, tally);
}

void mote_holes_keep(const MoteKernels *kernels, MoteTombstones *holes, MoteTally *tally, MoteRange *range) {
    tally->holes = kernels->count_flags(&holes->flags[tally->start / MOTE_GROUP_LANES], mote_groups_for(tally->rows));
    range->count = tally->rows - tally->holes;
    if (tally->holes == 0 || range->count == 0) {
        mote_holes_forget(holes, tally);
    } else if (tally->rows < MOTE_LONG_RANGE) {
        // A sweep has made it short, so it may come to share a block, and such a block does not pass over holes.
        close_range(kernels, holes, tally);
    }
}

void mote_cpu_compact(MoteBackend *backend, MoteTombstones *holes) {
    holes->wanted_whole = 2;
    for (MoteTally *tally = holes->tallies; holes->open > 0; tally++) {
        if (tally->rows > 0) {
            close_range(((MoteCpu *)backend)->kernels, holes, tally);
        }
    }
}

void mote_cpu_destroy_tombstones(MoteBackend *backend, MoteTombstones *holes) {
    const MoteAllocator *allocator = &((MoteCpu *)backend)->host.allocator;
    mote_release(allocator, holes->flags);
    mote_release(allocator, holes->tallies);
    mote_release(allocator, holes);
}

// Whether the stage could tell a particle's row from its index. The outbox is read by index.
static bool needs_whole_rows(const MoteStage *stage) {
    return stage->event_count > 0 || stage->usage.reads_itself ||
           (stage->kind != MOTE_STAGE_PARTICLE_SPAWN && stage->usage.engine[MOTE_ENGINE_EXEC_INDEX]);
}

static bool reserve(const MoteCpu *cpu, const MoteStageData *data) {
    const MoteAllocator *allocator = &cpu->host.allocator;
    size_t rows = (size_t)data->elements.stride;
    MoteTombstones *holes =
        *data->options.tombstones ? *data->options.tombstones : mote_allocate(allocator, 1, sizeof *holes);
    *data->options.tombstones = holes;
    if (!holes) {
        return false;
    }
    holes->columns = data->elements;
    return mote_reserve(allocator, &holes->flags, rows / MOTE_GROUP_LANES, sizeof *holes->flags) &&
           mote_reserve(allocator, &holes->tallies, rows / MOTE_LONG_RANGE + 1, sizeof *holes->tallies);
}

// Begins a sweep if it is time. False if the holes must all go in this run.
static bool plan_sweep(MoteTally *tally, uint32_t room, uint32_t newborn) {
    // The next steps are likely to bring as many births as this one.
    uint32_t steps_with_room = newborn > 0 ? (room - tally->rows) / (newborn + newborn / 8) : RUNS_PER_SWEEP;
    if (tally->sweeps_left == 0 && (tally->holes > tally->rows / ROWS_PER_HOLE || steps_with_room < RUNS_PER_SWEEP)) {
        tally->sweeps_left = RUNS_PER_SWEEP;
    }
    tally->sweeps_left = tally->sweeps_left > steps_with_room ? steps_with_room + 1 : tally->sweeps_left;
    return tally->holes <= tally->rows / ROWS_PER_HOLE * RUNS_PER_SWEEP &&
           (steps_with_room > 0 || tally->swept_groups > 0);
}

static void open_tally(const MoteCpu *cpu, MoteTombstones *holes, const MoteStage *stage, MoteRange *range) {
    MoteTally *tally = &holes->tallies[range->start / MOTE_LONG_RANGE];
    bool spawning = stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    bool kills = stage->usage.kills && !spawning;
    if (tally->rows > 0 && spawning && range->old_count == 0) {
        mote_holes_forget(holes, tally); // The range was emptied.
    } else if (range->count + tally->holes > range->capacity) {
        close_range(cpu->kernels, holes, tally);
    }
    if (tally->rows == 0 && !(kills && range->count >= MOTE_LONG_RANGE && holes->wanted_whole == 0)) {
        return;
    }
    uint32_t newborn = range->count - range->old_count;
    holes->open += tally->rows == 0;
    range->count += tally->holes;
    range->old_count += tally->holes;
    tally->start = range->start;
    tally->rows = range->count;
    tally->stays = !kills || plan_sweep(tally, range->capacity, newborn);
}

bool mote_holes_begin(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data,
                      MoteTombstones **holes) {
    const MoteStage *stage = dispatch->stage;
    MoteTombstones *before = data->options.tombstones ? *data->options.tombstones : NULL;
    *holes = NULL;
    if (before && needs_whole_rows(stage)) {
        mote_cpu_compact(backend, before);
    }
    if (before && before->wanted_whole > 0 && stage->kind == MOTE_STAGE_PARTICLE_UPDATE) {
        before->wanted_whole--;
    }
    bool may_kill = stage->usage.kills && stage->kind != MOTE_STAGE_PARTICLE_SPAWN;
    if (!data->options.tombstones || needs_whole_rows(stage) || !(may_kill || (before && before->open > 0))) {
        return true;
    }
    bool is_reserved = false;
    for (MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        if (range->capacity < MOTE_LONG_RANGE) {
            continue;
        }
        if (!is_reserved && !reserve((MoteCpu *)backend, data)) {
            return false;
        }
        is_reserved = true;
        open_tally((MoteCpu *)backend, *data->options.tombstones, stage, range);
    }
    *holes = is_reserved && (*data->options.tombstones)->open > 0 ? *data->options.tombstones : NULL;
    return true;
}
