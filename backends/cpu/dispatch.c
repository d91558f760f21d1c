// Shares a dispatch out among the threads, if it has enough work to be worth waking them.
#include <stdatomic.h>

#include "backends/cpu/blocks.h"
#include "backends/cpu/cpu.h"
#include "vm/error.h"
#include "vm/float_mode.h"

// In the units of MotePlan.cost: some twenty microseconds, or about what it takes to wake a thread.
enum { WORK_PER_THREAD = 1 << 19 };
// Columns of more words than this come from memory, or from a cache that all cores share.
enum { CACHED_WORDS = 1 << 20 };

typedef struct Run {
    MoteCpu *cpu;
    const MoteDispatch *dispatch;
    const MoteStageData *data;
    MoteTask task; // All but its cuts.
    const MoteRoster *roster;
    bool streams;
    uint32_t thread_count;
    uint32_t task_count;
    atomic_uint next_task;
    atomic_bool flagged;
} Run;

static uint32_t threads_for(const MoteCpu *cpu, uint64_t work) {
    uint64_t worth = work / WORK_PER_THREAD;
    return worth >= cpu->thread_count ? cpu->thread_count : worth > 0 ? (uint32_t)worth : 1;
}

static void run_jobs(const MoteCpu *cpu, void (*job)(void *, uint32_t), void *argument, uint32_t count) {
    if (count == 1) {
        job(argument, 0);
    } else {
        cpu->jobs.run(cpu->jobs.context, job, argument, count);
    }
}

// Tasks

static uint64_t count_elements(const MoteDispatch *dispatch) {
    uint64_t total = 0;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        total += range->count - mote_range_first(range, dispatch->stage);
    }
    return total;
}

// Roughly, and without a walk over the ranges.
static uint64_t rows_covered(const MoteDispatch *dispatch, const MoteStageData *data) {
    uint64_t guess = (uint64_t)dispatch->ranges[dispatch->range_count / 2].capacity * dispatch->range_count;
    return guess < data->elements.stride ? guess : data->elements.stride;
}

// Cuts the elements into tasks of at least `share` each, and tells whether any range was cut apart.
static bool cut_tasks(Run *run, uint32_t share) {
    const MoteDispatch *dispatch = run->dispatch;
    MoteCut *cuts = run->cpu->cuts;
    bool split = false;
    uint64_t held = 0;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        const MoteRange *range = &dispatch->ranges[i];
        uint32_t index = mote_range_first(range, dispatch->stage);
        if (held >= share) {
            cuts[run->task_count++] = (MoteCut){i, 0};
            held = 0;
        }
        // Only a range of well over a share is worth the second pass that removal then takes.
        while (range->count - index >= share + share / 2 + MOTE_GROUP_LANES) {
            index = mote_whole_groups(index + share);
            cuts[run->task_count++] = (MoteCut){i, index};
            held = 0;
            split = true;
        }
        held += range->count - index;
    }
    return split;
}

// Returns whether any range is shared between tasks.
static bool share_out(Run *run) {
    const MoteDispatch *dispatch = run->dispatch;
    bool split = false;
    run->thread_count = run->task_count = 1;
    if (run->cpu->thread_count > 1 && !dispatch->profile) {
        uint64_t total = count_elements(dispatch);
        run->thread_count = threads_for(run->cpu, total * run->task.plans[MOTE_PLAN_SINGLE].cost);
        if (run->thread_count > 1) {
            uint32_t share = (uint32_t)(total / ((uint64_t)run->thread_count * MOTE_TASKS_PER_THREAD)) + 1;
            uint32_t lanes = run->task.plans[MOTE_PLAN_SINGLE].lanes;
            split = cut_tasks(run, (share + lanes - 1) / lanes * lanes);
        }
    }
    run->cpu->cuts[run->task_count] = (MoteCut){dispatch->range_count, 0};
    run->thread_count = run->thread_count < run->task_count ? run->thread_count : run->task_count;
    return split;
}

static MoteMachine *begin_machine(const MoteCpu *cpu, uint32_t index, const MoteDispatch *dispatch) {
    MoteMachine *machine = &cpu->machines[index];
    machine->dispatch = dispatch;
    machine->plan = NULL;
    machine->roster = NULL;
    machine->streams = false;
    return machine;
}

static void run_tasks(Run *run, uint32_t index) {
    MoteMachine *machine = begin_machine(run->cpu, index, run->dispatch);
    machine->data = run->data;
    machine->elements = run->data->elements;
    machine->has_company = run->thread_count > 1;
    machine->roster = run->roster;
    machine->streams = run->streams;
    // Each begins with a task of its own, and takes the rest as they come.
    for (uint32_t at = index; at < run->task_count;
         at = machine->has_company ? atomic_fetch_add(&run->next_task, 1) : at + 1) {
        MoteTask task = run->task;
        task.from = run->cpu->cuts[at];
        task.to = run->cpu->cuts[at + 1];
        if (mote_machine_run_task(machine, &task)) {
            atomic_store(&run->flagged, true);
        }
    }
}

static void run_tasks_as_job(void *argument, uint32_t index) {
    MoteFloatMode mode = mote_float_mode_enter();
    run_tasks(argument, index);
    mote_float_mode_leave(mode);
}

// Removal in a second pass, a share of the columns to each thread

typedef struct Removal {
    const MoteKernels *kernels;
    MoteColumns columns;
    const uint16_t *dead;
    uint32_t row;
    uint32_t groups;
    uint32_t job_count;
    uint32_t removed;
} Removal;

static void remove_from_columns(void *argument, uint32_t index) {
    Removal *removal = argument;
    uint32_t first = removal->columns.count * index / removal->job_count;
    uint32_t end = removal->columns.count * (index + 1) / removal->job_count;
    uint32_t removed = removal->kernels->compact(mote_columns_part(removal->columns, first, end - first), removal->row,
                                                 0, removal->dead, removal->groups);
    if (index == 0) {
        removal->removed = removed;
    }
}

// Closes up the groups of rows from `group` to `end`, and returns how many rows were flagged among them.
static uint32_t compact_groups(const Run *run, uint32_t group, uint32_t end) {
    const MoteCpu *cpu = run->cpu;
    MoteColumns columns = mote_columns_to_compact(run->dispatch, run->data);
    uint32_t threads = threads_for(cpu, (uint64_t)(end - group) * MOTE_GROUP_LANES * columns.count);
    Removal removal = {.kernels = cpu->kernels,
                       .columns = columns,
                       .dead = &run->task.dead_rows[group],
                       .row = group * MOTE_GROUP_LANES,
                       .groups = end - group,
                       .job_count = threads < columns.count ? threads : columns.count};
    run_jobs(cpu, remove_from_columns, &removal, removal.job_count);
    return removal.removed;
}

// Of the range's elements from `first` on.
static void remove_flagged(const Run *run, MoteRange *range, uint32_t first) {
    uint16_t *dead_rows = run->task.dead_rows;
    uint32_t group = (range->start + first) / MOTE_GROUP_LANES;
    uint32_t end = range->start / MOTE_GROUP_LANES + mote_groups_for(range->count);
    while (group < end && dead_rows[group] == 0) {
        group++;
    }
    if (group < end) {
        range->count -= compact_groups(run, group, end);
        memset(&dead_rows[group], 0, (end - group) * sizeof *dead_rows);
    }
}

static void sweep(const Run *run, MoteTally *tally) {
    uint32_t group = tally->start / MOTE_GROUP_LANES + tally->swept_groups;
    mote_holes_swept(run->task.holes, tally, compact_groups(run, group, group + mote_tally_groups_to_sweep(tally)));
}

static void finish_range(const Run *run, MoteRange *range, bool flagged) {
    const MoteStage *stage = run->dispatch->stage;
    MoteTally *tally = mote_tally_of(run->task.holes, range);
    if (!tally) {
        if (flagged) {
            remove_flagged(run, range, mote_range_first(range, stage));
        }
        return;
    }
    range->old_count -= tally->holes;
    // Holes are never left among newborns that have yet to be updated.
    if (tally->stays && !(flagged && stage->kind == MOTE_STAGE_PARTICLE_SPAWN)) {
        if (tally->sweeps_left > 0 && stage->usage.kills && stage->kind != MOTE_STAGE_PARTICLE_SPAWN) {
            sweep(run, tally);
        }
        mote_holes_keep(run->cpu->kernels, run->task.holes, tally, range);
        return;
    }
    if (run->task.defers) {
        remove_flagged(run, range, 0);
    }
    mote_holes_forget(run->task.holes, tally);
}

static void fill_roster(void *argument, uint32_t index) {
    const Run *run = argument;
    mote_roster_fill(run->roster, run->dispatch, run->data, index, run->thread_count);
}

static void empty_roster(void *argument, uint32_t index) {
    const Run *run = argument;
    mote_roster_empty(run->roster, run->dispatch, run->data, index, run->thread_count);
}

static void run_all_tasks(Run *run) {
    if (run->roster) {
        run_jobs(run->cpu, fill_roster, run, run->thread_count);
    }
    if (run->thread_count == 1) {
        run_tasks(run, 0);
    } else {
        atomic_init(&run->next_task, run->thread_count);
        run_jobs(run->cpu, run_tasks_as_job, run, run->thread_count);
    }
    if (run->roster) {
        run_jobs(run->cpu, empty_roster, run, run->thread_count);
    }
}

bool mote_cpu_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error) {
    MoteCpu *cpu = (MoteCpu *)backend;
    const MoteStage *stage = dispatch->stage;
    Run run = {.cpu = cpu, .dispatch = dispatch, .data = data, .task.plans = dispatch->prepared->plans[stage->index]};
    if (!mote_holes_begin(backend, dispatch, data, &run.task.holes)) {
        return mote_fail_memory(error);
    }
    run.streams = stage->kind != MOTE_STAGE_PARTICLE_SPAWN &&
                  rows_covered(dispatch, data) * run.task.plans->varyings.count > CACHED_WORDS;
    MoteRoster roster;
    run.roster = !run.task.holes && mote_roster_plan(&roster, dispatch, data, run.task.plans) ? &roster : NULL;
    uint8_t **passes = &dispatch->prepared->passes[stage->index];
    if (run.roster && !mote_roster_reserve(&roster, data, &cpu->cards, passes, &cpu->host.allocator)) {
        return mote_fail_memory(error);
    }
    bool split = share_out(&run);

    // No row may move while another block can still need it, and newborns do not begin at a whole group.
    run.task.defers = stage->usage.kills &&
                      (split || run.roster || stage->usage.reads_itself || stage->kind == MOTE_STAGE_PARTICLE_SPAWN);
    if (run.task.defers && !run.task.holes &&
        !mote_reserve(&cpu->host.allocator, &cpu->dead_rows, (size_t)(data->elements.stride / MOTE_GROUP_LANES),
                      sizeof *cpu->dead_rows)) {
        return mote_fail_memory(error);
    }
    run.task.dead_rows = run.task.holes ? run.task.holes->flags : cpu->dead_rows;
    run_all_tasks(&run);
    bool flagged = atomic_load(&run.flagged);
    for (uint32_t i = 0; (flagged || run.task.holes) && i < dispatch->range_count; i++) {
        finish_range(&run, &dispatch->ranges[i], flagged);
    }
    return true;
}

bool mote_cpu_run_on_host(MoteBackend *backend, const MoteDispatch *dispatch, const MoteSpawnSink *sink,
                          MoteError *error) {
    (void)error;
    MoteMachine *machine = begin_machine((MoteCpu *)backend, 0, dispatch);
    machine->sink = sink;
    machine->elements = (MoteColumns){(MoteBuffer *)dispatch->instance_words, 0, dispatch->instance_stride,
                                      dispatch->effect->instance_slot_count};
    mote_machine_run_instances(machine, &dispatch->prepared->plans[dispatch->stage->index][MOTE_PLAN_HOST]);
    return true;
}
