// Runs a stage over elements: splits the dispatch into tasks, runs them on as many threads as the work is worth, and
// finishes the removals that the tasks had to defer.
//
// Each thread has its own machine and its own share of the tasks. No result depends on which thread runs which
// task: tasks write disjoint rows, and scatter sums and loop budgets are integers that are updated atomically.
#include <stdatomic.h>

#include "backends/cpu/schedule/blocks.h"
#include "backends/cpu/schedule/cell_order.h"
#include "vm/error.h"

// Each range begins a new cache line of each column, which takes about as long as this many additions of one element.
enum { RANGE_COLUMN_COST = 128 };

typedef struct StageRun {
    MoteCpu *cpu;
    const MoteDispatch *dispatch;
    const MoteStageData *data;
    MoteCpuTask task; // What all tasks have in common, which is everything but their boundaries.
    const MoteCellOrder *cell_order;
    bool gathers; // The direction of the copy between the columns and the records of the cell order.
    bool prefetches;
    uint32_t thread_count;
    uint32_t task_count;
    atomic_bool flagged; // A task has flagged rows that must be removed.
} StageRun;

static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
static uint32_t round_up(uint32_t count, uint32_t unit) { return (count + unit - 1) / unit * unit; }

// Tasks

// Estimates the rows of the dispatch without a walk over its ranges.
static uint64_t estimate_rows(const MoteDispatch *dispatch, const MoteStageData *data) {
    uint64_t guess = (uint64_t)dispatch->ranges[dispatch->range_count / 2].capacity * dispatch->range_count;
    return guess < data->elements.stride ? guess : data->elements.stride;
}

// Divides the elements into tasks of at least `share` each. Returns whether any range is split.
static bool place_boundaries(StageRun *run, uint32_t share) {
    const MoteDispatch *dispatch = run->dispatch;
    MoteTaskBoundary *boundaries = run->cpu->boundaries;
    uint32_t alignment =
        run->task.tombstones ? MOTE_GROUP_LANES : smaller(run->cpu->tuning.task_alignment, MOTE_GROUP_LANES);
    bool split = false;
    uint64_t in_task = 0;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        const MoteRange *range = &dispatch->ranges[i];
        uint32_t index = mote_range_first(range, dispatch->stage);
        if (in_task >= share) {
            boundaries[run->task_count++] = (MoteTaskBoundary){i, 0};
            in_task = 0;
        }
        // Removal from a split range takes a second pass, so only a range of well over one share is split.
        while (range->count - index >= share + share / 2 + alignment) {
            index = round_up(index + share, alignment);
            boundaries[run->task_count++] = (MoteTaskBoundary){i, index};
            in_task = 0;
            split = true;
        }
        in_task += range->count - index;
    }
    assert(run->task_count <= run->cpu->thread_count * MOTE_MAX_TASKS_PER_THREAD);
    return split;
}

// Chooses the threads and the tasks. Returns whether any range is split between tasks.
static bool plan_tasks(StageRun *run) {
    const MoteCpu *cpu = run->cpu;
    const MoteDispatch *dispatch = run->dispatch;
    const MoteCpuPlan *plan = run->task.plans[MOTE_IR_SINGLE];
    uint64_t total = 0;
    bool writes_row_zero = false;
    for (uint32_t i = 0; cpu->thread_count > 1 && !dispatch->profile && i < dispatch->range_count; i++) {
        uint32_t first = mote_range_first(&dispatch->ranges[i], dispatch->stage);
        total += dispatch->ranges[i].count - first;
        writes_row_zero |= dispatch->ranges[i].start + first == 0;
    }
    // A lane that reads nothing loads row 0 and discards it. particle_spawn has no read copy, so if it reads its own
    // emitter, that load would race with the birth of a particle in row 0.
    bool would_race =
        writes_row_zero && dispatch->stage->kind == MOTE_STAGE_PARTICLE_SPAWN && dispatch->stage->usage.reads_itself;
    uint64_t cost = total * plan->cost + (uint64_t)dispatch->range_count * plan->varyings.count * RANGE_COLUMN_COST;
    uint32_t threads = mote_cpu_threads_for(cpu, would_race ? 0 : cost, cpu->tuning.work_per_thread);
    bool split = false;
    run->task_count = 1;
    if (threads > 1 && total > 0) {
        uint32_t share = (uint32_t)(total / ((uint64_t)threads * cpu->tuning.tasks_per_thread)) + 1;
        split = place_boundaries(run, round_up(share, smaller(plan->lanes, cpu->tuning.task_alignment)));
    }
    cpu->boundaries[run->task_count] = (MoteTaskBoundary){dispatch->range_count, 0};
    run->thread_count = smaller(threads, run->task_count);
    return split;
}

static uint32_t first_task_of(const StageRun *run, uint32_t thread) {
    return run->task_count * thread / run->thread_count;
}

// Returns the next task of a thread's share that nobody has, or MOTE_NONE. The first is always the thread's own.
static uint32_t claim_task(const StageRun *run, uint32_t thread) {
    atomic_uint *next = &run->cpu->machines[thread].next_task;
    uint32_t end = first_task_of(run, thread + 1);
    uint32_t task = atomic_load(next) < end ? atomic_fetch_add(next, 1) : end;
    return task < end ? task : MOTE_NONE;
}

static void run_task(StageRun *run, MoteMachine *machine, uint32_t index) {
    MoteCpuTask task = run->task;
    task.from = run->cpu->boundaries[index];
    task.to = run->cpu->boundaries[index + 1];
    if (mote_cpu_run_task(machine, &task)) {
        atomic_store_explicit(&run->flagged, true, memory_order_relaxed);
    }
}

// The job of one thread. It runs its own share, whose rows are still in its cache from the last dispatch, and then
// helps the others.
static void run_tasks(void *argument, uint32_t index) {
    StageRun *run = argument;
    MoteMachine *machine = mote_cpu_begin_machine(run->cpu, index, run->dispatch);
    machine->data = run->data;
    machine->elements = run->data->elements;
    machine->is_parallel = run->thread_count > 1;
    machine->cell_order = run->cell_order;
    machine->prefetches = run->prefetches;
    run_task(run, machine, first_task_of(run, index));
    for (uint32_t i = 0; machine->is_parallel && i < run->thread_count; i++) {
        for (uint32_t task; (task = claim_task(run, (index + i) % run->thread_count)) != MOTE_NONE;) {
            run_task(run, machine, task);
        }
    }
}

static void copy_records(void *argument, uint32_t index) {
    const StageRun *run = argument;
    mote_cell_order_copy(run->cell_order, run->cpu->kernels, run->dispatch, run->data, index, run->thread_count,
                         run->gathers);
}

static void run_all_tasks(StageRun *run) {
    if (run->cell_order) {
        run->gathers = true;
        mote_run_jobs(&run->cpu->jobs, copy_records, run, run->thread_count);
    }
    for (uint32_t i = 0; run->thread_count > 1 && i < run->thread_count; i++) {
        atomic_store_explicit(&run->cpu->machines[i].next_task, first_task_of(run, i) + 1, memory_order_relaxed);
    }
    mote_run_jobs(&run->cpu->jobs, run_tasks, run, run->thread_count);
    if (run->cell_order) {
        run->gathers = false;
        mote_run_jobs(&run->cpu->jobs, copy_records, run, run->thread_count);
    }
}

// Deferred removal, in which each thread compacts some of the columns

typedef struct Removal {
    const MoteSimdKernels *kernels;
    MoteColumns columns;
    const uint16_t *killed;
    uint32_t row;
    uint32_t groups;
    uint32_t job_count;
    uint32_t removed; // The result: how many rows were flagged.
} Removal;

static void remove_from_columns(void *argument, uint32_t index) {
    Removal *removal = argument;
    uint32_t first = removal->columns.count * index / removal->job_count;
    uint32_t end = removal->columns.count * (index + 1) / removal->job_count;
    uint32_t removed = removal->kernels->compact(mote_columns_part(removal->columns, first, end - first), removal->row,
                                                 0, removal->killed, removal->groups);
    if (index == 0) {
        removal->removed = removed;
    }
}

// Compacts the lane groups of rows from `group` up to `end`. Returns how many rows were flagged among them.
static uint32_t compact_groups(const StageRun *run, uint32_t group, uint32_t end) {
    const MoteCpu *cpu = run->cpu;
    MoteColumns columns = mote_columns_to_compact(run->dispatch, run->data);
    uint64_t words = (uint64_t)(end - group) * MOTE_GROUP_LANES * columns.count;
    uint32_t job_count = smaller(mote_cpu_threads_for(cpu, words, cpu->tuning.work_per_thread), columns.count);
    Removal removal = {cpu->kernels,
                       columns,
                       &run->task.killed_rows[group],
                       .row = group * MOTE_GROUP_LANES,
                       .groups = end - group,
                       .job_count = job_count};
    mote_run_jobs(&cpu->jobs, remove_from_columns, &removal, job_count);
    return removal.removed;
}

// Removes the flagged elements of a range, none of which is before index `first`.
static void remove_flagged(const StageRun *run, MoteRange *range, uint32_t first) {
    uint16_t *killed_rows = run->task.killed_rows;
    uint32_t group = (range->start + first) / MOTE_GROUP_LANES;
    uint32_t end = range->start / MOTE_GROUP_LANES + mote_groups_for(range->count);
    while (group < end && killed_rows[group] == 0) {
        group++;
    }
    if (group < end) {
        range->count -= compact_groups(run, group, end);
        memset(&killed_rows[group], 0, (end - group) * sizeof *killed_rows);
    }
}

// Does a range's deferred removals, or records them as tombstones.
static void finish_range(const StageRun *run, MoteRange *range, bool flagged) {
    const MoteStage *stage = run->dispatch->stage;
    bool spawning = stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    MoteTombstones *tombstones = run->task.tombstones;
    MoteCompactionState *state = mote_compaction_state(tombstones, range->start);
    if (!state) {
        if (flagged) {
            remove_flagged(run, range, mote_range_first(range, stage));
        }
        return;
    }
    range->old_count -= state->tombstones;
    // No tombstone is left among newborns that particle_update has yet to run on.
    if (state->keeps && !(flagged && spawning)) {
        if (state->sweeps_left > 0 && stage->usage.kills && !spawning && run->task.defers_removal) {
            uint32_t group = state->start / MOTE_GROUP_LANES + state->swept_groups;
            mote_tombstones_advance_sweep(tombstones, state,
                                          compact_groups(run, group, group + mote_groups_to_sweep(state)));
        }
        mote_tombstones_keep(run->cpu, tombstones, state, range, stage->usage.kills && !spawning);
        return;
    }
    if (run->task.defers_removal) {
        remove_flagged(run, range, 0);
    }
    mote_tombstones_clear(tombstones, state);
}

bool mote_cpu_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error) {
    MoteCpu *cpu = (MoteCpu *)backend;
    const MoteCpuTuning *tuning = &cpu->tuning;
    const MoteStage *stage = dispatch->stage;
    assert(!mote_stage_runs_on_host(stage) && data->elements.stride % MOTE_ROW_ALIGNMENT == 0);
    bool spawning = stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    StageRun run = {.cpu = cpu, .dispatch = dispatch, .data = data};
    run.task.plans[MOTE_IR_SINGLE] = mote_cpu_choose_plan(dispatch, MOTE_IR_SINGLE);
    run.task.plans[MOTE_IR_MIXED] = mote_cpu_choose_plan(dispatch, MOTE_IR_MIXED);
    run.task.max_shared_rows = smaller(tuning->min_tombstone_rows, tuning->min_cell_order_rows) - 1;
    run.prefetches = !spawning && estimate_rows(dispatch, data) * run.task.plans[MOTE_IR_SINGLE]->varyings.count >
                                      tuning->cached_words;
    if (run.prefetches) {
        run.task.runs_backwards = cpu->has_ended_at_last_row;
        cpu->has_ended_at_last_row = !run.task.runs_backwards;
    }
    if (!mote_tombstones_begin(cpu, dispatch, data, &run.task.tombstones)) {
        return mote_fail_memory(error);
    }
    MoteCellOrder order;
    if (!run.task.tombstones && mote_cell_order_plan(&order, dispatch, data, tuning->min_cell_order_rows)) {
        run.cell_order = &order;
    }
    bool split = plan_tasks(&run);

    // No row may move while another block can still need it, and newborns do not start at a whole lane group.
    run.task.defers_removal = stage->usage.kills && (split || run.cell_order || stage->usage.reads_itself || spawning);
    size_t groups = (size_t)(data->elements.stride / MOTE_GROUP_LANES);
    if ((run.cell_order && !mote_cell_order_reserve(&order, cpu, dispatch, data)) ||
        (run.task.defers_removal && !run.task.tombstones &&
         !mote_reserve(&cpu->host.allocator, &cpu->killed_rows, groups, sizeof *cpu->killed_rows))) {
        return mote_fail_memory(error);
    }
    run.task.killed_rows = run.task.tombstones ? run.task.tombstones->flags : cpu->killed_rows;
    run_all_tasks(&run);
    bool flagged = atomic_load(&run.flagged);
    for (uint32_t i = 0; (flagged || run.task.tombstones) && i < dispatch->range_count; i++) {
        finish_range(&run, &dispatch->ranges[i], flagged);
    }
    return true;
}
