// Plays a benchmark at one size on one back end, and times its frames.
#include "cli/report/timings.h"

#include <stdlib.h>
#include <string.h>

#include "cli/report/sources.h"
#include "cli/support/memory.h"
#include "cli/support/print.h"
#include "cli/support/progress.h"
#include "mote/streams.h"

// The fountain reads 9 words of a particle and writes 11. The grid reads and writes a word in each of 4 iterations.
const Benchmark BENCHMARKS[BENCHMARK_COUNT] = {
    {"fountain", FOUNTAIN_SOURCE, 80, 7}, {"attractor", ATTRACTOR_SOURCE, 24, 0},  {"boids", BOIDS_SOURCE, 0, 0},
    {"grid", GRID_SOURCE, 32, 0},         {"depth sort", DEPTH_SORT_SOURCE, 0, 0},
};

enum { WARM_UP_FRAMES = 2, MIN_FRAMES = 3, MAX_FRAMES = 200 };
static const double TIMED_SECONDS = 0.3;

static MoteEffect *compile_with_count(const Benchmark *benchmark, uint32_t count, MoteError *error) {
    size_t size = strlen((const char *)benchmark->source) + sizeof(ShortString);
    char *text = allocate(size, 1);
    snprintf(text, size, "const int COUNT = %u;\n%s", count, (const char *)benchmark->source);
    MoteEffect *effect = compile_built_in(text, MOTE_SOURCE_LANGUAGE, error);
    free(text);
    return effect;
}

static bool play_frame(MoteWorld *world, const MotePackDesc *pack, MoteError *error) {
    return mote_world_step(world, 1.0F / 60, error) &&
           (!pack->records.memory || mote_world_pack(world, pack, NULL, error)) && mote_world_wait(world, error);
}

static bool time_frames(MoteWorld *world, const MotePackDesc *pack, const MoteBackend *backend, Timing *timing,
                        MoteError *error) {
    uint64_t launches = mote_backend_launch_count(backend);
    uint64_t waits = mote_backend_read_back_count(backend);
    double seconds[MAX_FRAMES];
    size_t frames = 0;
    for (double end = clock_seconds() + TIMED_SECONDS;
         frames < MIN_FRAMES || (frames < MAX_FRAMES && clock_seconds() < end); frames++) {
        double start = clock_seconds();
        if (!play_frame(world, pack, error)) {
            return false;
        }
        seconds[frames] = clock_seconds() - start;
    }
    sort_times(seconds, frames);
    *timing = (Timing){seconds[frames / 2], (double)(mote_backend_launch_count(backend) - launches) / (double)frames,
                       (double)(mote_backend_read_back_count(backend) - waits) / (double)frames};
    return true;
}

bool benchmark_time(const Benchmark *benchmark, uint32_t count, MoteBackend *backend, Timing *timing,
                    MoteError *error) {
    MoteEffect *effect = compile_with_count(benchmark, count, error);
    MoteWorld *world = effect ? mote_world_create(&(MoteWorldDesc){.backend = backend}, error) : NULL;
    bool played = world && mote_instance_is_valid(world, mote_instance_create(world, effect, NULL, error));

    // A record of one word keeps the time of packing small beside that of sorting.
    const MoteRecordLayout layout = {.fields = &(MoteField){.stream = "Position.x"}, .field_count = 1};
    MotePackDesc pack = {.effect = effect, .layout = &layout};
    if (played && mote_effect_renderer_count(effect) > 0) {
        pack.records = (MoteDestination){.memory = allocate(count, sizeof(float)), .size = count * sizeof(float)};
    }
    for (uint32_t i = 0; played && i < benchmark->settling_steps; i++) {
        played = mote_world_step(world, 0.5F, error);
    }
    for (uint32_t i = 0; played && i < WARM_UP_FRAMES; i++) {
        played = play_frame(world, &pack, error);
    }
    played = played && time_frames(world, &pack, backend, timing, error);
    free(pack.records.memory);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    return played;
}
