// The CPU back end: a SIMD interpreter. This file creates and destroys it, and prepares effects for it.
//
// Each folder uses only those before it: ir/ optimises a program, interpreter/ turns the IR into a plan and runs a plan
// over one block, kernels/ has the code that is compiled for each instruction set, and schedule/ divides the elements
// into tasks and blocks.
#include <stdio.h>

#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/schedule/tombstones.h"
#include "backends/cpu/schedule/workers.h"
#include "backends/host/packing.h"
#include "vm/error.h"

enum { MAX_THREADS = 1024 };

static const MoteCpuTuning DEFAULT_TUNING = {
    .work_per_thread = 1 << 19, // Some 20 microseconds, which is about what it takes to wake a thread.
    .pack_words_per_thread = 1 << 18,
    .tasks_per_thread = MOTE_MAX_TASKS_PER_THREAD,
    .task_alignment = MOTE_BLOCK_LANES,
    .cached_words = 1 << 20, // More than this comes from memory, or from a cache that all cores share.
    .non_temporal_bytes = 8 << 20,
    .min_tombstone_rows = 512,
    .rows_per_tombstone = 16,
    .eager_updates = 2,
    .min_cell_order_rows = MOTE_BLOCK_LANES / 2 + 1, // Anything shorter is better off sharing a block.
    .loop_check_interval = 4096,
};

void mote_cpu_tune(MoteBackend *backend, const MoteCpuTuning *tuning) {
    assert(tuning->work_per_thread > 0 && tuning->pack_words_per_thread > 0 && tuning->rows_per_tombstone > 0);
    assert(tuning->tasks_per_thread > 0 && tuning->tasks_per_thread <= MOTE_MAX_TASKS_PER_THREAD);
    assert(__builtin_popcount(tuning->task_alignment) == 1 && __builtin_popcount(tuning->min_tombstone_rows) == 1);
    assert(tuning->min_cell_order_rows > 0 && tuning->loop_check_interval > 0);
    ((MoteCpu *)backend)->tuning = *tuning;
}

static void release_prepared(MoteBackend *backend, MotePrepared *prepared) {
    MoteCpu *cpu = (MoteCpu *)backend;
    for (uint32_t i = 0; i < prepared->stage_count; i++) {
        mote_release(&cpu->host.allocator, prepared->passes[i]);
        for (MoteIrVariant variant = 0; variant < MOTE_IR_VARIANT_COUNT; variant++) {
            mote_intern_release(&cpu->code, prepared->plans[i][variant].instructions);
        }
    }
    mote_arena_release(&prepared->arena);
}

// Plans a stage, and reserves memory in each machine that may run the plans.
static bool prepare_stage(MoteCpu *cpu, const MoteEffect *effect, const MoteStage *stage, MoteCpuPlan *plans,
                          MoteArena *arena) {
    bool done = mote_cpu_plan(plans, effect, stage, &cpu->kernels->handlers, &cpu->code, arena);
    for (MoteIrVariant variant = 0; done && variant < MOTE_IR_VARIANT_COUNT; variant++) {
        uint32_t machines = variant == MOTE_IR_HOST || !mote_stage_runs_on_host(stage) ? cpu->thread_count : 0;
        for (uint32_t i = 0; done && i < machines; i++) {
            done = mote_machine_reserve(&cpu->machines[i], &plans[variant], &cpu->host.allocator);
        }
    }
    return done;
}

static MotePrepared *prepare(MoteBackend *backend, const MoteEffect *effect, MoteError *error) {
    MoteCpu *cpu = (MoteCpu *)backend;
    MoteArena arena = {.allocator = cpu->host.allocator};
    MotePrepared *prepared = mote_arena_allocate(&arena, 1, sizeof *prepared);
    MoteCpuPlan(*plans)[MOTE_IR_VARIANT_COUNT] = mote_arena_allocate(&arena, effect->stage_count, sizeof *plans);
    uint8_t **passes = mote_arena_allocate(&arena, effect->stage_count, sizeof *passes);
    if (!prepared || !plans || !passes) {
        mote_arena_release(&arena);
        return mote_fail_memory_null(error);
    }
    *prepared = (MotePrepared){arena, plans, passes, effect->stage_count};
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        if (!prepare_stage(cpu, effect, &effect->stages[i], plans[i], &prepared->arena)) {
            release_prepared(backend, prepared);
            return mote_fail_memory_null(error);
        }
    }
    return prepared;
}

static void destroy(MoteBackend *backend) {
    MoteCpu *cpu = (MoteCpu *)backend;
    MoteAllocator allocator = cpu->host.allocator;
    mote_threads_destroy(cpu->threads, &allocator);
    for (uint32_t i = 0; cpu->machines && i < cpu->thread_count; i++) {
        mote_machine_release(&cpu->machines[i], &allocator);
    }
    mote_cpu_destroy_workers(cpu);
    mote_host_deinit(&cpu->host);
    MOTE_RELEASE_ALL(&allocator, cpu->machines, cpu->boundaries, cpu->killed_rows, cpu->gathered, cpu->tile_columns,
                     cpu->tile_scratch, cpu->unordered, cpu);
}

static const MoteBackendFunctions FUNCTIONS = {
    .destroy = destroy,
    .prepare = prepare,
    .release_prepared = release_prepared,
    .run = mote_cpu_run,
    .run_on_host = mote_cpu_run_on_host,
    .build_neighbors = mote_cpu_build_neighbors,
    .arrange = mote_cpu_arrange,
    .drop_invisible = mote_host_drop_invisible,
    .pack = mote_cpu_pack,
    .extensions = {.supports_ping_pong = true,
                   .packs_in_place = true,
                   .compact = mote_cpu_compact,
                   .destroy_tombstones = mote_cpu_destroy_tombstones,
                   .count_workers = mote_cpu_count_workers,
                   .run_workers = mote_cpu_run_workers,
                   .equip_workers = mote_cpu_equip_workers},
};

static bool check_desc(const MoteCpuDesc *desc, MoteError *error) {
    if (!mote_isa_name(desc->isa)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%d is no MoteIsa", (int)desc->isa);
    }
    if (!mote_isa_is_supported(desc->isa)) {
        return mote_fail(error, MOTE_ERROR_UNSUPPORTED, "this machine cannot run %s; the best that it has is %s",
                         mote_isa_name(desc->isa), mote_isa_name(MOTE_ISA_BEST));
    }
    if (desc->thread_count > MAX_THREADS) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "%u threads were asked for; the limit is %d", desc->thread_count,
                         MAX_THREADS);
    }
    return true;
}

static bool start(MoteCpu *cpu, const MoteCpuDesc *desc, MoteError *error) {
    const MoteAllocator *allocator = &cpu->host.allocator;
    uint32_t count = desc->thread_count > 0 ? desc->thread_count : mote_core_count();
    cpu->thread_count = count < MAX_THREADS ? count : MAX_THREADS;
    cpu->kernels = mote_cpu_kernels(desc->isa);
    cpu->code.allocator = *allocator;
    cpu->jobs = desc->jobs;
    mote_cpu_tune(&cpu->host.base, &DEFAULT_TUNING);
    snprintf(cpu->host.base.name, sizeof cpu->host.base.name, "cpu (%s, %u thread%s)", mote_isa_name(desc->isa),
             cpu->thread_count, cpu->thread_count == 1 ? "" : "s");

    cpu->machines = mote_allocate(allocator, cpu->thread_count, sizeof *cpu->machines);
    cpu->boundaries =
        mote_allocate(allocator, (size_t)cpu->thread_count * MOTE_MAX_TASKS_PER_THREAD + 1, sizeof *cpu->boundaries);
    if (!cpu->machines || !cpu->boundaries || (cpu->thread_count > 1 && !mote_cpu_create_workers(cpu))) {
        return mote_fail_memory(error);
    }
    for (uint32_t i = 0; i < cpu->thread_count; i++) {
        cpu->machines[i].kernels = cpu->kernels;
    }
    if (cpu->thread_count > 1 && !cpu->jobs.run) {
        cpu->threads = mote_threads_create(cpu->thread_count - 1, allocator, error);
        cpu->jobs = (MoteJobs){mote_threads_run, cpu->threads};
        return cpu->threads != NULL;
    }
    return true;
}

MoteBackend *mote_backend_create_cpu(const MoteCpuDesc *desc, MoteError *error) {
    MoteCpuDesc settings = desc ? *desc : (MoteCpuDesc){0};
    MoteAllocator allocator = mote_allocator_or_default(&settings.allocator);
    if (!mote_check_reserved(settings.reserved, sizeof settings.reserved, "MoteCpuDesc", error) ||
        !check_desc(&settings, error)) {
        return NULL;
    }
    MoteCpu *cpu = mote_allocate(&allocator, 1, sizeof *cpu);
    if (!cpu) {
        return mote_fail_memory_null(error);
    }
    mote_host_init(&cpu->host, &FUNCTIONS, &allocator);
    if (!start(cpu, &settings, error)) {
        destroy(&cpu->host.base);
        return NULL;
    }
    return &cpu->host.base;
}
