// Tests that effects which step side by side in jobs give all that they give on one thread.
#include <pthread.h>

#include "mote/mote.h"
#include "tests/runtime/player/kit.h"

// Each record has four words, as crowd_play_frame expects. Between them, and with the busy effect, these reach every
// point at which a step can pause.
static const char *const SOURCES[] = {
    // A one-shot with events.
    "event Done(capacity: 50) { float3 Position; int Which; }\n"
    "emitter A(capacity: 60) {\n"
    "    emitter_update { EmitterState(duration: 0.1); SpawnBurst(count: 40); }\n"
    "    particle_spawn { Particles.Lifetime = random(0.02, 0.3); }\n"
    "    particle_update { if (!Particles.Alive) { send Done(Which: Particles.ID); emit B(2); } }\n"
    "}\n"
    "emitter B(capacity: 200) { particle_spawn { Particles.Lifetime = 0.1; Particles.Position = Source.Position; } }",
    // Ever more spawn requests, from a program that has state.
    "emitter A(capacity: 900) {\n"
    "    emitter_spawn { int Emitter.Sum = 0; }\n"
    "    emitter_update {\n"
    "        Emitter.Sum += Engine.Step;\n"
    "        spawn_rate(77);\n"
    "        for (int i = 0; i < 3 * Engine.Step; i++) spawn(1);\n"
    "    }\n"
    "    particle_spawn { Particles.Lifetime = 0.1; Particles.Position.x = Emitter.Sum; }\n"
    "}",
    // Full emitters, whose births come in waves and in ever more runs.
    "emitter A(capacity: 300) {\n"
    "    emitter_update { spawn_rate(900 * Engine.Step); for (int i = 0; i < 2 * Engine.Step; i++) spawn(1, 0.9); }\n"
    "    particle_spawn { Particles.Lifetime = random(0.001, 0.08); }\n"
    "}\n"
    "emitter B(capacity: 90, when_full: replace_oldest) {\n"
    "    emitter_update { for (int i = 0; i < 2 * Engine.Step; i++) spawn(1); }\n"
    "    particle_spawn { Particles.Lifetime = random(0.01, 0.2); }\n"
    "}",
    // A pool that keeps growing, with tombstones, and iterations that send ever more events.
    "event Seen(capacity: 500) { float3 Position; float Age; }\n"
    "emitter A(capacity: 5000) {\n"
    "    emitter_update { spawn(4 * Engine.Step); }\n"
    "    particle_spawn { Particles.Lifetime = random(0.1, 0.4); }\n"
    "}\n"
    "emitter B(capacity: 400) {\n"
    "    emitter_update { spawn(5); }\n"
    "    repeat(times: 2) { stage Look(iterations: 2) { if (random() < 0.2) send Seen(Age: Particles.Age); } }\n"
    "}",
    // An instance that faults at a loop limit.
    "emitter A(capacity: 30) {\n"
    "    emitter_update { spawn(1); }\n"
    "    particle_update { for (int i = 0; i < (Engine.Step > 12 ? 100000 : 2); i++) Particles.Position.x += 1; }\n"
    "}",
};
enum { SOURCE_COUNT = sizeof SOURCES / sizeof *SOURCES, FRAMES = 45 };

// A host with a job system, and an allocator that checks where it is called.
typedef struct Host {
    pthread_t thread;
    Ledger ledger;
    bool is_in_jobs;
    size_t job_calls;
    size_t misplaced_calls; // Calls of the allocator from a job or another thread.
    MoteWorld *world;
    MoteInstance watched;
    uint64_t born_after_jobs; // The births of the watched instance's last emitter, when the jobs last returned.
} Host;

static void check_place(Host *host) {
    host->misplaced_calls += host->is_in_jobs || !pthread_equal(host->thread, pthread_self());
}

static void *allocate(void *context, size_t size, size_t alignment) {
    Host *host = context;
    check_place(host);
    return ledger_allocator(&host->ledger).allocate(&host->ledger, size, alignment);
}

static void release(void *context, void *memory, size_t size) {
    Host *host = context;
    check_place(host);
    ledger_allocator(&host->ledger).release(&host->ledger, memory, size);
}

// The jobs run one after another and backwards, so one that waited for another would never return.
static void run_jobs(void *context, void (*job)(void *, uint32_t), void *argument, uint32_t count) {
    Host *host = context;
    host->job_calls++;
    host->is_in_jobs = true;
    while (count-- > 0) {
        job(argument, count);
    }
    host->is_in_jobs = false;
    const MoteEffect *effect = mote_instance_effect(host->world, host->watched);
    if (effect) {
        host->born_after_jobs =
            mote_instance_counts(host->world, host->watched, mote_effect_find_table(effect, "Last")).born;
    }
}

typedef enum Threads { ONE_THREAD, HOST_JOBS, OWN_THREADS } Threads;

static MoteBackend *create_backend(Host *host, Threads threads) {
    *host = (Host){.thread = pthread_self()};
    MoteCpuDesc desc = {.thread_count = threads == ONE_THREAD ? 1 : 3, .allocator = {allocate, release, host}};
    desc.jobs = threads == HOST_JOBS ? (MoteJobs){run_jobs, host} : (MoteJobs){0};
    MoteBackend *backend = mote_backend_create_cpu(&desc, NULL);
    ck_assert_ptr_nonnull(backend);
    return backend;
}

typedef struct Trace {
    uint64_t hashes[FRAMES];
    uint64_t heard[FRAMES];
    size_t memory[FRAMES];
    size_t faults;
} Trace;

static void play_scene(Trace *trace, MoteEffect *const *effects, MoteWorldDesc desc, Threads threads, uint64_t seed) {
    Host host;
    MoteError error;
    desc.backend = create_backend(&host, threads);
    desc.allocator = (MoteAllocator){allocate, release, &host};
    configuration_tune(desc.backend, THRESHOLDS_LOW);
    MoteWorld *world = host.world = mote_world_create(&desc, &error);
    ck_assert(
        mote_world_set_interpolation(world, seed % 2 == 0 ? MOTE_INTERPOLATE_NOTHING : MOTE_INTERPOLATE_PARTICLES));
    Crowd crowd = {.dice = {seed}};
    Dice dice = {~seed};
    for (int frame = 0; frame < FRAMES; frame++) {
        MoteInstanceDesc instance = {.seed = dice_bits(&dice), .fixed_step = dice_one_in(&dice, 4) ? FRAME / 2 : 0};
        mote_instance_create(world, effects[dice_below(&dice, SOURCE_COUNT)], &instance, NULL);
        crowd_play_frame(&crowd, world, effects[SOURCE_COUNT], NULL); // At the memory limit, its own calls may fail.
        trace->hashes[frame] = world_hash(world);
        trace->heard[frame] = crowd.heard;
        trace->memory[frame] = mote_world_memory(world);
    }
    MoteInstance all[FRAMES + sizeof crowd.members / sizeof *crowd.members];
    trace->faults = 0;
    for (size_t i = 0, count = mote_world_list_instances(world, NULL, all, sizeof all / sizeof *all); i < count; i++) {
        trace->faults +=
            mote_instance_fault(world, all[i], &error) && strstr(error.message, desc.memory_limit ? "memory" : "limit");
    }
    mote_world_destroy(world);
    mote_backend_destroy(desc.backend);
    ck_assert_uint_eq(host.misplaced_calls, 0);
    ck_assert_uint_eq(host.ledger.bytes, 0);
    ck_assert(threads != HOST_JOBS || host.job_calls > 0);
}

START_TEST(jobs_give_the_bits_notices_faults_and_memory_of_one_thread) {
    MoteEffect *effects[SOURCE_COUNT + 1];
    for (int i = 0; i <= SOURCE_COUNT; i++) {
        effects[i] = compile_effect(i < SOURCE_COUNT ? source_text(SOURCES[i]) : busy_source());
    }
    const MoteWorldDesc descs[] = {{.loop_pass_limit = 20000},
                                   {.loop_pass_limit = 20000, .memory_limit = 450000 + 40000 * (size_t)_i},
                                   {.work_limit = 15000}};
    for (size_t i = 0; i < sizeof descs / sizeof *descs; i++) {
        Trace expected;
        play_scene(&expected, effects, descs[i], ONE_THREAD, (uint64_t)_i);
        ck_assert_uint_gt(expected.faults, 0);
        for (Threads threads = HOST_JOBS; threads <= OWN_THREADS; threads++) {
            Trace trace;
            play_scene(&trace, effects, descs[i], threads, (uint64_t)_i);
            ck_assert_mem_eq(trace.hashes, expected.hashes, sizeof trace.hashes);
            ck_assert_mem_eq(trace.heard, expected.heard, sizeof trace.heard);
            ck_assert_mem_eq(trace.memory, expected.memory, sizeof trace.memory);
        }
    }
    for (int i = 0; i <= SOURCE_COUNT; i++) {
        mote_effect_destroy(effects[i]);
    }
}
END_TEST

// The thresholds are the default ones. No dispatch is worth a thread, but the effects together are.
START_TEST(many_small_effects_take_a_steady_step_in_one_call_of_the_jobs) {
    enum { EFFECTS = 30, INSTANCES = 20, WARM_UP = 100 };
    Host host;
    MoteWorldDesc desc = {.backend = create_backend(&host, HOST_JOBS), .allocator = {allocate, release, &host}};
    MoteWorld *world = host.world = mote_world_create(&desc, NULL);
    MoteEffect *effects[EFFECTS];
    for (int i = 0; i < EFFECTS; i++) {
        effects[i] = compile_effect(source_text(
            "emitter First(capacity: 12) {\n"
            "    emitter_update { SpawnRate(rate: 120); }\n"
            "    particle_spawn { AddVelocityInCone(speed: 2, angle: 1); Particles.Lifetime = 0.2; }\n"
            "    particle_update { Gravity(); SolveForcesAndVelocity(); if (!Particles.Alive) emit Last(1); }\n"
            "}\n"
            "emitter Last(capacity: 99) { emitter_update { spawn(1); } particle_spawn { Particles.Lifetime = 0.1; } "
            "}"));
        for (uint32_t seed = 0; seed < INSTANCES; seed++) {
            host.watched = world_add(world, effects[i], seed);
        }
    }
    world_steps(world, WARM_UP);
    size_t allocations = host.ledger.calls;
    for (int step = 0; step < WARM_UP; step++) {
        host.job_calls = 0;
        world_steps(world, 1);
        ck_assert_uint_eq(host.job_calls, 1);
        uint32_t last = mote_effect_find_table(effects[EFFECTS - 1], "Last");
        ck_assert_uint_eq(host.born_after_jobs, mote_instance_counts(world, host.watched, last).born);
    }
    ck_assert_uint_eq(host.ledger.calls, allocations);
    ck_assert_uint_eq(host.misplaced_calls, 0);
    mote_world_destroy(world);
    mote_backend_destroy(desc.backend);
    for (int i = 0; i < EFFECTS; i++) {
        mote_effect_destroy(effects[i]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, jobs_give_the_bits_notices_faults_and_memory_of_one_thread, 0, 4);
    tcase_add_test(tests, many_small_effects_take_a_steady_step_in_one_call_of_the_jobs);
}
