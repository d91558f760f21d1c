// The CPU back end: a SIMD interpreter with a code generator. This file creates and destroys it, and prepares effects
// for it.
//
// Each folder uses only those before it: ir/ optimises a program, generator/ turns fragments of the IR into machine
// code, interpreter/ turns the IR into a plan and runs a plan over one block, kernels/ has the code that is compiled
// for each instruction set, native/ gives hot programs plans with generated code, and schedule/ divides the elements
// into tasks and blocks.

#include <stdio.h>

#include "backends/cpu/kernels/kernels.h"
#include "backends/cpu/schedule/tombstones.h"
#include "backends/cpu/schedule/workers.h"
#include "backends/host/packing.h"
#include "vm/error.h"

enum { MAX_THREADS = 1024, DEFAULT_NATIVE_MEMORY = 64 << 20 };

// Native plans are made when nothing may be allocated, so each machine has room for one of this size from the start.
static const MoteCpuPlan ROOM_FOR_NATIVE_PLANS = {.register_count = 256, .column_count = 64, .lanes = 64, .levels = 1};

static const MoteCpuTuning DEFAULT_TUNING = {
    .work_per_thread = 1 << 19, // Some 20 microseconds, which is about what it takes to wake a thread.
    .pack_words_per_thread = 1 << 18,
    .tasks_per_thread = MOTE_MAX_TASKS_PER_THREAD,
    .task_alignment = MOTE_BLOCK_LANES,
    .cached_words = 1 << 20, // More than this comes from memory, or from a cache that all cores share.
    .non_temporal_bytes = 8 << 20,
    .min_tombstone_rows = 512,
    .rows_per_tombstone = 12,
    .eager_updates = 2,
    .min_cell_order_rows = MOTE_BLOCK_LANES / 2 + 1, // Anything shorter is better off sharing a block.
    .loop_check_interval = 4096,
    .generation_nanoseconds = 300000, // The piece that is under way when this is up may take twice as long again.
};

void mote_cpu_tune(MoteBackend *backend, const MoteCpuTuning *tuning) {
    assert(tuning->work_per_thread > 0 && tuning->pack_words_per_thread > 0 && tuning->rows_per_tombstone > 0);
    assert(tuning->tasks_per_thread > 0 && tuning->tasks_per_thread <= MOTE_MAX_TASKS_PER_THREAD);
    assert(__builtin_popcount(tuning->task_alignment) == 1 && __builtin_popcount(tuning->min_tombstone_rows) == 1);
    assert(tuning->min_cell_order_rows > 0 && tuning->loop_check_interval > 1);
    ((MoteCpu *)backend)->tuning = *tuning;
}

static void release_prepared(MoteBackend *backend, MotePrepared *prepared) {
    MoteCpu *cpu = (MoteCpu *)backend;
    mote_tiers_remove(&prepared->tiered);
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
    MoteTieredEffect tiered = {.effect = effect, .plans = plans, .stage_count = effect->stage_count};
    tiered.programs = mote_arena_allocate(&arena, effect->stage_count, sizeof *tiered.programs);
    if (!prepared || !plans || !passes || !tiered.programs) {
        mote_arena_release(&arena);
        return mote_fail_memory_null(error);
    }
    *prepared = (MotePrepared){arena, plans, passes, effect->stage_count, tiered};
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        if (!prepare_stage(cpu, effect, &effect->stages[i], plans[i], &prepared->arena)) {
            release_prepared(backend, prepared);
            return mote_fail_memory_null(error);
        }
    }
    mote_tiers_add(cpu->tiers, &prepared->tiered);
    return prepared;
}

static void generate_code(MoteBackend *backend) {
    const MoteCpu *cpu = (MoteCpu *)backend;
    mote_tiers_build_hot(cpu->tiers, cpu->tuning.generation_nanoseconds);
}

static MoteNativeStatus native_status(const MoteBackend *backend) {
    const MoteTiers *tiers = ((const MoteCpu *)backend)->tiers;
    const MoteNativeMemory *memory = &tiers->context.memory;
    return (MoteNativeStatus){.is_on = tiers->context.target && !memory->is_refused,
                              .program_count = tiers->plan_count,
                              .code_bytes = memory->code.used,
                              .data_bytes = memory->data.used,
                              .reserved_bytes = memory->size};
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
    if (cpu->tiers) {
        mote_native_memory_release(&cpu->tiers->context.memory);
    }
    MOTE_RELEASE_ALL(&allocator, cpu->tiers, cpu->machines, cpu->boundaries, cpu->killed_rows, cpu->gathered,
                     cpu->tile_columns, cpu->tile_scratch, cpu->unordered, cpu);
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
                   .equip_workers = mote_cpu_equip_workers,
                   .generate_code = generate_code,
                   .native_status = native_status},
};

static bool check_desc(const MoteCpuDesc *desc, MoteError *error) {
    if (!mote_isa_name(desc->isa)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%d is no MoteIsa", (int)desc->isa);
    }
    if (!mote_isa_is_supported(desc->isa)) {
        return mote_fail(error, MOTE_ERROR_UNSUPPORTED, "this machine cannot run %s; the best that it has is %s",
                         mote_isa_name(desc->isa), mote_isa_name(MOTE_ISA_BEST));
    }
    if ((uint32_t)desc->native > MOTE_NATIVE_AHEAD) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%d is no MoteNativeMode", (int)desc->native);
    }
    if (desc->thread_count > MAX_THREADS) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "%u threads were asked for; the limit is %d", desc->thread_count,
                         MAX_THREADS);
    }
    return true;
}

// Returns false if there is no memory.
static bool start_tiers(MoteCpu *cpu, const MoteCpuDesc *desc) {
    MoteTiers *tiers = cpu->tiers = mote_allocate(&cpu->host.allocator, 1, sizeof *tiers);
    if (!tiers) {
        return false;
    }
    tiers->mode = desc->native;
    tiers->memory_limit = desc->native_memory_limit > 0 ? desc->native_memory_limit : DEFAULT_NATIVE_MEMORY;
    tiers->context = (MoteBuildContext){
        .target = desc->native == MOTE_NATIVE_OFF ? NULL : mote_find_target(mote_isa_resolve(desc->isa)),
        .handlers = &cpu->kernels->handlers,
        .machines = cpu->machines,
        .machine_count = cpu->thread_count};
    bool started = true;
    for (uint32_t i = 0; started && tiers->context.target && i < cpu->thread_count; i++) {
        started = mote_machine_reserve(&cpu->machines[i], &ROOM_FOR_NATIVE_PLANS, &cpu->host.allocator);
    }
    return started;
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
    if (!cpu->machines || !cpu->boundaries || !start_tiers(cpu, desc) ||
        (cpu->thread_count > 1 && !mote_cpu_create_workers(cpu))) {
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
