// Worlds for the benchmarks to play.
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

static void need(bool done, const MoteError *error) {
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
    need(mote_compile(source, &bytes, &error), &error);
    return bytes;
}

static MoteInstance add_instance(const Play *play, uint32_t seed, uint32_t count) {
    MoteError error;
    MoteInstance instance = mote_instance_create(play->world, play->effect, &(MoteInstanceDesc){.seed = seed}, &error);
    need(mote_instance_is_valid(play->world, instance), &error);
    uint32_t parameter = mote_effect_find_parameter(play->effect, "count");
    if (count > 0 && !mote_instance_set_int(play->world, instance, parameter, (int32_t)count) &&
        !mote_instance_set_float(play->world, instance, parameter, (float)count)) {
        bench_fail("the effect has no User.count");
    }
    return instance;
}

Play *play_create_on(const Scene *scene, MoteBackend *backend) {
    MoteError error;
    Play *play = bench_allocate(1, sizeof *play);
    MoteBytes bytes = bench_compile(&(MoteCompileDesc){.path = scene->path});
    play->effect = mote_effect_load(bytes.data, bytes.size, NULL, &error);
    mote_bytes_release(&bytes);
    need(play->effect != NULL, &error);
    play->backend = backend;
    play->world = mote_world_create(&(MoteWorldDesc){.backend = play->backend}, &error);
    need(play->world != NULL, &error);

    while (mote_effect_table(play->effect, play->table)->kind == MOTE_TABLE_NEIGHBORS) {
        play->table++;
    }
    play->instance = add_instance(play, 0, scene->count);
    for (uint32_t seed = 1; seed < scene->instances; seed++) {
        add_instance(play, seed, scene->count);
    }
    for (uint32_t step = 0; step == 0 || step < scene->warm_up; step++) {
        play_step(play);
    }
    return play;
}

Play *play_create(const Scene *scene, MoteIsa isa) {
    MoteError error;
    MoteCpuDesc desc = {.isa = isa, .thread_count = scene->threads > 0 ? scene->threads : 1};
    MoteBackend *backend = mote_backend_create_cpu(&desc, &error);
    need(backend != NULL, &error);
    return play_create_on(scene, backend);
}

void play_step(Play *play) {
    MoteError error;
    need(mote_world_step(play->world, STEP_SECONDS, &error), &error);
}

void play_destroy(Play *play) {
    MoteError error;
    need(!mote_instance_fault(play->world, play->instance, &error), &error); // It would have been quick.
    mote_world_destroy(play->world);
    mote_backend_destroy(play->backend);
    mote_effect_destroy(play->effect);
    free(play);
}

static void step(void *play) { play_step(play); }
static void destroy(void *play) { play_destroy(play); }

Subject bench_player(const Scene *scene, MoteIsa isa) { return (Subject){play_create(scene, isa), step, destroy}; }
