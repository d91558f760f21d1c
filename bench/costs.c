// The rows about costs other than the typical step: the slowest steps, memory, compiling, loading and generating code.
#define _POSIX_C_SOURCE 200809L

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "vm/backend.h"

// Measures the slowest step relative to the median. The same steps are replayed from a snapshot, and each step counts
// with its best time. Otherwise the slowest would be whichever step the system had interrupted.
static void measure_slowest_step(const void *scene, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    enum { STEPS = 100, UNTIMED_STEPS = 10, REPLAYS = 3 };
    MoteError error;
    Playback *playback = playback_create(scene, isa);
    for (int round = 0; round < rounds; round++) {
        size_t size = mote_world_snapshot_size(playback->world);
        void *snapshot = bench_allocate(size, 1);
        double times[STEPS];
        bool saved = mote_world_save(playback->world, snapshot, size, &error) == size;
        for (int replay = 0; replay < REPLAYS; replay++) {
            if (!saved || !mote_world_restore(playback->world, snapshot, size, &error)) {
                bench_fail("%s", error.message);
            }
            for (int i = -UNTIMED_STEPS; i < STEPS; i++) {
                double start = bench_seconds();
                playback_step(playback);
                double seconds = bench_seconds() - start;
                if (i >= 0 && (replay == 0 || seconds < times[i])) {
                    times[i] = seconds;
                }
            }
        }
        double median = bench_quantile(times, STEPS, 0.5);
        figures[round] = times[STEPS - 1] / median;
        snprintf(note, NOTE_SIZE, "over a median of %.1f us", 1e6 * median);
        free(snapshot);
    }
    playback_destroy(playback);
}

static void measure_memory(const void *scene, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    Playback *playback = playback_create(scene, isa);
    size_t slots = mote_effect_table(playback->effect, 0)->layout.slot_count;
    size_t count = mote_world_list_instances(playback->world, NULL, NULL, 0);
    MoteInstance *instances = bench_allocate(count, sizeof *instances);
    mote_world_list_instances(playback->world, NULL, instances, count);
    for (int round = 0; round < rounds; round++) {
        playback_step(playback);
        size_t live = 0;
        for (size_t i = 0; i < count; i++) {
            live += mote_instance_counts(playback->world, instances[i], 0).rows * slots * sizeof(float);
        }
        figures[round] = (double)mote_world_memory(playback->world) / (double)live;
        snprintf(note, NOTE_SIZE, "over %zu KiB of live attributes", live / 1024);
    }
    free(instances);
    playback_destroy(playback);
}

// Compiling and loading

// open_without_textures supplies every PNG as a TGA of one texel, and any other file unchanged. Its `context` is a
// buffer of FILE_BYTES.
enum { FILE_BYTES = 1 << 20 };

static bool open_without_textures(void *context, const char *path, const void **contents, size_t *size,
                                  MoteError *error) {
    static const unsigned char texel[] = {0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, 8, 255, 255, 255, 255};
    (void)error;
    if (strstr(path, ".png")) {
        *contents = texel;
        *size = sizeof texel;
        return true;
    }
    FILE *file = fopen(path, "rb");
    *contents = context;
    *size = file ? fread(context, 1, FILE_BYTES, file) : FILE_BYTES;
    if (!file || fclose(file) != 0 || *size == FILE_BYTES) {
        bench_fail("%s cannot be read whole", path);
    }
    return true;
}

// Something to time for each example, and the file callbacks to compile the example with.
typedef struct TimedJob {
    double (*time)(const MoteCompileDesc *source, MoteIsa isa);
    MoteFiles files;
} TimedJob;

static double time_compiling(const MoteCompileDesc *source, MoteIsa isa) {
    (void)isa;
    double start = bench_seconds();
    MoteBytes bytes = bench_compile(source);
    double seconds = bench_seconds() - start;
    mote_bytes_release(&bytes);
    return seconds;
}

// Times everything up to the point where the first instance could be created, including the back end's preparation.
static double time_loading_with(const MoteCompileDesc *source, MoteIsa isa, MoteNativeMode native) {
    MoteError error;
    MoteBytes bytes = bench_compile(source);
    MoteBackend *backend =
        mote_backend_create_cpu(&(MoteCpuDesc){.isa = isa, .thread_count = 1, .native = native}, &error);
    MoteWorld *world = backend ? mote_world_create(&(MoteWorldDesc){.backend = backend}, &error) : NULL;
    double start = bench_seconds();
    MoteEffect *effect = world ? mote_effect_load(bytes.data, bytes.size, NULL, &error) : NULL;
    if (!effect || !mote_world_add_effect(world, effect, &error)) {
        bench_fail("%s", error.message);
    }
    double seconds = bench_seconds() - start;
    mote_world_destroy(world);
    mote_backend_destroy(backend);
    mote_effect_destroy(effect);
    mote_bytes_release(&bytes);
    return seconds;
}

static double time_loading(const MoteCompileDesc *source, MoteIsa isa) {
    return time_loading_with(source, isa, MOTE_NATIVE_WHEN_HOT);
}

// Native code

static double time_loading_ahead(const MoteCompileDesc *source, MoteIsa isa) {
    return time_loading_with(source, isa, MOTE_NATIVE_AHEAD);
}

static double longest_pause;
static void (*generate_code)(MoteBackend *backend);

static void generate_and_time(MoteBackend *backend) {
    double start = bench_seconds();
    generate_code(backend);
    longest_pause = fmax(longest_pause, bench_seconds() - start);
}

// Returns the longest that generating code holds up a step, while an effect's programs get hot.
static double time_longest_pause(const MoteCompileDesc *source, MoteIsa isa) {
    enum { STEPS = 40 };
    MoteBackend *backend = mote_backend_create_cpu(&(MoteCpuDesc){.isa = isa, .thread_count = 1}, NULL);
    if (!backend) {
        bench_fail("out of memory");
    }
    MoteBackendFunctions timed = *backend->functions;
    generate_code = timed.extensions.generate_code;
    timed.extensions.generate_code = generate_and_time;
    backend->functions = &timed;
    longest_pause = 0;
    playback_destroy(playback_create_on(&(Scene){source->path, .warm_up = STEPS}, backend));
    return longest_pause;
}

static void measure_slowest_example(const void *context, MoteIsa isa, double *figures, int rounds,
                                    char note[NOTE_SIZE]) {
    const TimedJob *job = context;
    glob_t found;
    if (glob(EXAMPLE("*.mote"), 0, NULL, &found) != 0) {
        bench_fail("there is no %s", EXAMPLE("*.mote"));
    }
    double slowest = -1;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        double milliseconds[MAX_ROUNDS];
        for (int round = 0; round < rounds; round++) {
            milliseconds[round] =
                1e3 * job->time(&(MoteCompileDesc){.path = found.gl_pathv[i], .files = job->files}, isa);
        }
        double median = bench_quantile(milliseconds, rounds, 0.5);
        if (median > slowest) {
            slowest = median;
            memcpy(figures, milliseconds, (size_t)rounds * sizeof *figures);
            snprintf(note, NOTE_SIZE, "%s", strrchr(found.gl_pathv[i], '/') + 1);
        }
    }
    globfree(&found);
}

// This workload builds and loads a generated effect of `count` lines, each of which depends on the line before.

typedef struct GeneratedSource {
    char *text;
    size_t size;
    MoteBackend *backend;
} GeneratedSource;

static void build_and_load(void *state) {
    const GeneratedSource *source = state;
    MoteError error;
    MoteBytes bytes = {0};
    MoteCompileDesc desc = {.path = "long.mote", .source = source->text, .source_size = source->size};
    MoteEffect *effect =
        mote_compile(&desc, &bytes, &error) ? mote_effect_load(bytes.data, bytes.size, NULL, &error) : NULL;
    MoteWorld *world = effect ? mote_world_create(&(MoteWorldDesc){.backend = source->backend}, &error) : NULL;
    if (!world || !mote_world_add_effect(world, effect, &error)) {
        bench_fail("%s", error.message);
    }
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    mote_bytes_release(&bytes);
}

static void destroy_source(void *state) {
    GeneratedSource *source = state;
    mote_backend_destroy(source->backend);
    free(source->text);
    free(source);
}

static Workload long_source(const Scene *scene, MoteIsa isa) {
    GeneratedSource *source = bench_allocate(1, sizeof *source);
    source->backend = mote_backend_create_cpu(&(MoteCpuDesc){.isa = isa, .thread_count = 1}, NULL);
    FILE *file = open_memstream(&source->text, &source->size);
    if (!file) {
        bench_fail("out of memory");
    }
    fputs("emitter Long { emitter_update { spawn(1); } particle_update { float v0 = Particles.Position.x;\n", file);
    for (uint32_t i = 1; i <= scene->count; i++) {
        fprintf(file, "float v%u = sin(v%u) * %u.5 + v%u; if (v%u > 3) v%u -= 1;\n", i, i - 1, i, i / 2, i, i);
    }
    fprintf(file, "Particles.Position.x = v%u; } }\n", scene->count);
    if (fclose(file) != 0) {
        bench_fail("out of memory");
    }
    return (Workload){source, build_and_load, destroy_source};
}

void bench_costs(Bench *bench) {
    Scene small = {EXAMPLE("fountain.mote"), 10000, .warm_up = 200};
    Scene large = {EXAMPLE("fountain.mote"), 1000000, .warm_up = 200};
    Scene sparks = {EXAMPLE("sparks.mote"), .instances = 10000, .warm_up = 400};
    bench_ratio(
        bench,
        &(Ratio){"tenfold: source from 500 lines", 13, {long_source, {.count = 5000}}, {long_source, {.count = 500}}});
    bench_figure(bench, "slowest step of 100: fountain, 10,000", 2, measure_slowest_step, &small);
    bench_figure(bench, "slowest step of 100: fountain, 1,000,000", 2, measure_slowest_step, &large);
    bench_figure(bench, "slowest step of 100: sparks", 2, measure_slowest_step, &sparks);
    bench_figure(bench, "memory: fountain, 10,000", 1.5, measure_memory, &small);
    bench_figure(bench, "memory: fountain, 1,000,000", 1.5, measure_memory, &large);
    bench_figure(bench, "memory: sparks", 1.5, measure_memory, &sparks);
    MoteFiles untextured = {open_without_textures, .context = bench_allocate(FILE_BYTES, 1)};
    bench_figure(bench, "compiling the slowest example, ms", 20, measure_slowest_example,
                 &(TimedJob){.time = time_compiling});
    bench_figure(bench, "compiling, with no textures, ms", 0, measure_slowest_example,
                 &(TimedJob){time_compiling, untextured});
    bench_figure(bench, "loading the slowest example, ms", 0, measure_slowest_example,
                 &(TimedJob){.time = time_loading});
    bench_figure(bench, "loading, with no textures, ms", 1, measure_slowest_example,
                 &(TimedJob){time_loading, untextured});
    bench_figure(bench, "native: the same with all code ahead, ms", 0, measure_slowest_example,
                 &(TimedJob){time_loading_ahead, untextured});
    bench_figure(bench, "native: longest pause in a step, ms", 1, measure_slowest_example,
                 &(TimedJob){.time = time_longest_pause});
    free(untextured.context);
}
