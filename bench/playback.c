// Creates and steps the worlds that the benchmarks time.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"

void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("\nmote-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void bench_require(bool done, const MoteError *error) {
    if (!done) {
        bench_fail("%s", error->message);
    }
}

void *bench_allocate(size_t count, size_t size) {
    size_t bytes = (count * size / 64 + 1) * 64;
    void *memory = aligned_alloc(64, bytes);
    if (!memory) {
        bench_fail("out of memory");
    }
    return memset(memory, 0, bytes);
}

MoteBytes bench_compile(const MoteCompileDesc *source) {
    MoteError error;
    MoteBytes bytes;
    bench_require(mote_compile(source, &bytes, &error), &error);
    return bytes;
}

static MoteInstance add_instance(const Playback *playback, uint32_t seed, uint32_t count) {
    MoteError error;
    MoteInstance instance =
        mote_instance_create(playback->world, playback->effect, &(MoteInstanceDesc){.seed = seed}, &error);
    bench_require(mote_instance_is_valid(playback->world, instance), &error);
    uint32_t parameter = mote_effect_find_parameter(playback->effect, "count");
    if (count > 0 && !mote_instance_set_int(playback->world, instance, parameter, (int32_t)count) &&
        !mote_instance_set_float(playback->world, instance, parameter, (float)count)) {
        bench_fail("the effect has no User.count");
    }
    return instance;
}

Playback *playback_create_on(const Scene *scene, MoteBackend *backend) {
    MoteError error;
    Playback *playback = bench_allocate(1, sizeof *playback);
    MoteBytes bytes = bench_compile(&(MoteCompileDesc){.path = scene->path});
    playback->effect = mote_effect_load(bytes.data, bytes.size, NULL, &error);
    mote_bytes_release(&bytes);
    bench_require(playback->effect != NULL, &error);
    playback->backend = backend;
    playback->world = mote_world_create(&(MoteWorldDesc){.backend = playback->backend}, &error);
    bench_require(playback->world != NULL, &error);

    while (mote_effect_table(playback->effect, playback->table)->kind == MOTE_TABLE_NEIGHBORS) {
        playback->table++;
    }
    playback->instance = add_instance(playback, 0, scene->count);
    for (uint32_t seed = 1; seed < scene->instances; seed++) {
        add_instance(playback, seed, scene->count);
    }
    for (uint32_t step = 0; step == 0 || step < scene->warm_up; step++) {
        playback_step(playback);
    }
    return playback;
}

Playback *playback_create(const Scene *scene, MoteIsa isa) {
    MoteError error;
    MoteCpuDesc desc = {.isa = isa, .thread_count = scene->threads > 0 ? scene->threads : 1};
    MoteBackend *backend = mote_backend_create_cpu(&desc, &error);
    bench_require(backend != NULL, &error);
    return playback_create_on(scene, backend);
}

void playback_step(Playback *playback) {
    MoteError error;
    bench_require(mote_world_step(playback->world, STEP_SECONDS, &error), &error);
}

void playback_destroy(Playback *playback) {
    MoteError error;
    // A faulted instance does no work, so its timings would be meaningless.
    bench_require(!mote_instance_fault(playback->world, playback->instance, &error), &error);
    mote_world_destroy(playback->world);
    mote_backend_destroy(playback->backend);
    mote_effect_destroy(playback->effect);
    free(playback);
}

static void step(void *playback) { playback_step(playback); }
static void destroy(void *playback) { playback_destroy(playback); }

Workload playback_workload(Playback *playback) { return (Workload){playback, step, destroy}; }

Workload bench_player(const Scene *scene, MoteIsa isa) { return playback_workload(playback_create(scene, isa)); }
