// The rows that set the player against itself: with more threads, more work, or the same effect written another way.
#include "bench/bench.h"

static void compare(Bench *bench, const char *name, double target, BenchScene measured, BenchScene base) {
    bench_ratio(bench, &(RatioRow){name, target, {bench_player, measured}, {bench_player, base}});
}

static void compare_tenfold(Bench *bench, const char *name, BenchScene base) {
    BenchScene larger = base;
    larger.count *= 10;
    larger.instances *= 10;
    compare(bench, name, 13, larger, base);
}

void bench_scaling(Bench *bench) {
    const char *attractor = EXAMPLE("attractor.mote");
    compare(bench, "attractor, two threads over one", 0.6, (BenchScene){attractor, .threads = 2},
            (BenchScene){attractor, .threads = 1});
    compare(bench, "fountain of stock modules, over inline", 1.1,
            (BenchScene){SCENE_FILE("stock_fountain.mote"), 10000, .warm_up = 200},
            (BenchScene){EXAMPLE("fountain.mote"), 10000, .warm_up = 200});
    compare_tenfold(bench, "tenfold: attractor from 100,000", (BenchScene){attractor, .count = 100000});
    compare_tenfold(bench, "tenfold: fountain from 100,000",
                    (BenchScene){EXAMPLE("fountain.mote"), 100000, .warm_up = 200});
    compare_tenfold(bench, "tenfold: boids from 20,000", (BenchScene){EXAMPLE("boids.mote"), .count = 20000});
    compare_tenfold(bench, "tenfold: sparks from 1,000 instances",
                    (BenchScene){EXAMPLE("sparks.mote"), .instances = 1000, .warm_up = 400});
}
