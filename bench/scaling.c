// The rows that compare the player with itself: with more threads, with more work, or with the same effect written
// another way.
#include "bench/bench.h"

static void compare(Bench *bench, const char *name, double target, Scene measured, Scene base) {
    bench_ratio(bench, &(Ratio){name, target, {bench_player, measured}, {bench_player, base}});
}

static void compare_tenfold(Bench *bench, const char *name, Scene base) {
    Scene larger = base;
    larger.count *= 10;
    larger.instances *= 10;
    compare(bench, name, 13, larger, base);
}

void bench_scaling(Bench *bench) {
    const char *attractor = EXAMPLE("attractor.mote");
    compare(bench, "attractor, two threads over one", 0.56, (Scene){attractor, .threads = 2},
            (Scene){attractor, .threads = 1});
    compare(bench, "fountain of stock modules, over inline", 1.1,
            (Scene){SCENE_FILE("stock_fountain.mote"), 10000, .warm_up = 200},
            (Scene){EXAMPLE("fountain.mote"), 10000, .warm_up = 200});
    compare_tenfold(bench, "tenfold: attractor from 100,000", (Scene){attractor, .count = 100000});
    compare_tenfold(bench, "tenfold: fountain from 100,000", (Scene){EXAMPLE("fountain.mote"), 100000, .warm_up = 200});
    compare_tenfold(bench, "tenfold: boids from 20,000", (Scene){EXAMPLE("boids.mote"), .count = 20000});
    compare_tenfold(bench, "tenfold: sparks from 1,000 instances",
                    (Scene){EXAMPLE("sparks.mote"), .instances = 1000, .warm_up = 400});
}
