// The rows that compare the player with the hand-written baselines.
#include "bench/hand/hand.h"

enum { WARM_UP = 200 }; // After this many steps, a fountain has as many deaths as births.

static void compare(Bench *bench, const char *name, double target, WorkloadFactory *hand, Scene scene) {
    bench_ratio(bench, &(Ratio){name, target, {bench_player, scene}, {hand, scene}});
}

void bench_against_hand(Bench *bench) {
    const char *fountain = EXAMPLE("fountain.mote");
    Scene few = {fountain, 10000, .warm_up = WARM_UP};
    Scene some = {fountain, 100000, .warm_up = WARM_UP};
    Scene many = {fountain, 1000000, .warm_up = WARM_UP};
    compare(bench, "fountain, 10,000", 1.4, hand_fountain, few);
    compare(bench, "fountain, 100,000", 1.3, hand_fountain, some);
    compare(bench, "fountain, 1,000,000", 1.15, hand_fountain, many);
    bench_ratio(bench, &(Ratio){"step and pack, 10,000", 1.5, {bench_packer, few}, {hand_packed_fountain, few}});
    bench_ratio(bench, &(Ratio){"step and pack, 1,000,000", 1.3, {bench_packer, many}, {hand_packed_fountain, many}});
    Scene sparks = {EXAMPLE("sparks.mote"), .instances = 10000, .warm_up = 3 * WARM_UP};
    Scene as_one = {fountain, 200000, .warm_up = WARM_UP};
    compare(bench, "sparks, 10,000 instances", 2, hand_sparks, sparks);
    bench_ratio(bench,
                &(Ratio){"sparks, over one fountain of as many", 0, {bench_player, sparks}, {hand_fountain, as_one}});
    compare(bench, "attractor, 100,000", 1.15, hand_attractor, (Scene){EXAMPLE("attractor.mote"), .count = 100000});
    compare(bench, "nbody, 4,096", 1.2, hand_nbody, (Scene){EXAMPLE("nbody.mote"), .count = 4096});
    compare(bench, "curl-noise smoke, 100,000", 1.1, hand_smoke,
            (Scene){SCENE_FILE("curl_smoke.mote"), .count = 100000});
    compare(bench, "boids, 20,000", 1.8, hand_boids, (Scene){EXAMPLE("boids.mote"), .count = 20000});
    compare(bench, "grid diffusion, 512 x 512", 1.6, hand_diffusion, (Scene){.path = SCENE_FILE("diffusion.mote")});
}
