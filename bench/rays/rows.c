// The rows about ray casts. The `count` of a scene is the number of triangles in its level.
#include <stdio.h>
#include <stdlib.h>

#include "bench/rays/rays.h"

enum { TRIANGLES = 100000 };

static Workload caster(const Scene *scene, MoteIsa isa) {
    Level level = level_create(scene->count);
    Playback *playback = level_play(level, isa);
    free(level.triangles);
    return playback_workload(playback);
}

// Giving an instance a mesh builds its hierarchy.
static double time_building(const Playback *playback, Level level) {
    MoteError error;
    uint32_t table = mote_effect_find_table(playback->effect, "Level");
    double start = bench_seconds();
    bench_require(mote_instance_set_asset(playback->world, playback->instance, table, (uint32_t[]){level.count, 1, 1},
                                          level.triangles, &error),
                  &error);
    double seconds = bench_seconds() - start;
    bench_require(mote_instance_set_asset(playback->world, playback->instance, table, NULL, NULL, &error), &error);
    return seconds;
}

static void measure_building(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    Playback *playback = playback_create(context, isa);
    Level levels[2] = {level_create(10 * TRIANGLES), level_create(TRIANGLES)};
    double times[2][MAX_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        times[0][round] = time_building(playback, levels[0]);
        times[1][round] = time_building(playback, levels[1]);
        figures[round] = times[0][round] / times[1][round];
    }
    snprintf(note, NOTE_SIZE, "%.1f ms over %.1f ms", 1e3 * bench_quantile(times[0], rounds, 0.5),
             1e3 * bench_quantile(times[1], rounds, 0.5));
    free(levels[0].triangles);
    free(levels[1].triangles);
    playback_destroy(playback);
}

void bench_rays(Bench *bench) {
    const Scene level = {SCENE_FILE("rays.mote"), .count = TRIANGLES};
    const Scene larger = {level.path, .count = 10 * TRIANGLES};
#ifdef BENCH_HAS_EMBREE
    bench_ratio(bench, &(Ratio){"rays: 100,000 triangles, over Embree", 1.5, {caster, level}, {bench_embree, level}});
    bench_ratio(bench, &(Ratio){"rays: 1,000,000 triangles, over Embree", 0, {caster, larger}, {bench_embree, larger}});
#else
    if (bench_is_selected(bench, "rays: over Embree")) {
        puts("This build has no Embree, so the rays are not compared with it.");
    }
#endif
    bench_ratio(bench, &(Ratio){"rays: a level ten times as large", 2, {caster, larger}, {caster, level}});
    bench_figure(bench, "rays: building a level ten times as large", 15, measure_building,
                 &(Scene){.path = level.path});
}
