// The OpenCL table. It compares Mote with hand-written kernels on the same device, and counts Mote's launches in a
// step.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "bench/opencl/hand.h"
#include "mote/opencl.h"

enum { PARTICLES = 1000000, STEPS_PER_SAMPLE = 8 };

static const size_t POSITION_BYTES = sizeof(float) * 3 * PARTICLES;

typedef struct DeviceRow {
    const char *name;
    Scene scene;
    void (*step_by_hand)(HandKernels *hand, float seconds); // NULL if the row has no baseline.
    bool same_bits; // The baseline starts from Mote's particles, and must end with the same bits.
    double target;  // The highest ratio that is acceptable.
} DeviceRow;

#define ATTRACTOR(instances)                                                                                           \
    { EXAMPLE("attractor.mote"), PARTICLES / (instances), instances, .warm_up = 2 }
#define FOUNTAIN(instances)                                                                                            \
    { EXAMPLE("fountain.mote"), PARTICLES / (instances), instances, .warm_up = 200 }

static const DeviceRow ROWS[] = {
    {"OpenCL: attractor, 1,000,000", ATTRACTOR(1), hand_step_attractor, true, 1.1},
    {"OpenCL: attractor, 10,000 times 100", ATTRACTOR(10000), NULL, false, 0},
    {"OpenCL: fountain, 1,000,000", FOUNTAIN(1), hand_step_fountain, false, 1.25},
    {"OpenCL: fountain, 10,000 times 100", FOUNTAIN(10000), NULL, false, 0},
};

static float *read_positions(Playback *playback) {
    MoteError error;
    float *positions = bench_allocate(POSITION_BYTES, 1);
    if (!mote_instance_read(playback->world, playback->instance, 0, "Position", positions, POSITION_BYTES, &error)) {
        bench_fail("%s", error.message);
    }
    return positions;
}

static HandKernels *begin_by_hand(Playback *playback, const DeviceRow *row) {
    HandKernels *hand = hand_create(mote_backend_name(playback->backend), PARTICLES);
    if (row->same_bits) {
        float *positions = read_positions(playback);
        hand_write_positions(hand, positions, PARTICLES);
        free(positions);
    }
    for (uint32_t i = 0; !row->same_bits && i < row->scene.warm_up; i++) {
        row->step_by_hand(hand, STEP_SECONDS);
    }
    return hand;
}

// A comparison is fair only if the baseline does the same work.
static void require_same_work(Playback *playback, HandKernels *hand, const DeviceRow *row) {
    double count = mote_instance_counts(playback->world, playback->instance, 0).rows;
    if (fabs(hand_count(hand) / count - 1) > 0.01) {
        bench_fail("the hand-written kernels have another number of particles");
    }
    if (row->same_bits) {
        void *positions[2] = {read_positions(playback), bench_allocate(POSITION_BYTES, 1)};
        hand_read_positions(hand, positions[1]);
        if (memcmp(positions[0], positions[1], POSITION_BYTES) != 0) {
            bench_fail("the hand-written kernel gives other bits");
        }
        free(positions[0]);
        free(positions[1]);
    }
}

// These two return the milliseconds that one step takes.

static double time_mote(Playback *playback) {
    MoteError error;
    double start = bench_seconds();
    for (int i = 0; i < STEPS_PER_SAMPLE; i++) {
        playback_step(playback);
    }
    if (!mote_world_wait(playback->world, &error)) {
        bench_fail("%s", error.message);
    }
    return (bench_seconds() - start) * 1e3 / STEPS_PER_SAMPLE;
}

static double time_hand(HandKernels *hand, const DeviceRow *row) {
    double start = bench_seconds();
    for (int i = 0; i < STEPS_PER_SAMPLE; i++) {
        row->step_by_hand(hand, STEP_SECONDS);
    }
    hand_wait(hand);
    return (bench_seconds() - start) * 1e3 / STEPS_PER_SAMPLE;
}

static void print_row(const DeviceRow *row, MoteBackend *backend, int rounds) {
    Playback *playback = playback_create_on(&row->scene, backend);
    HandKernels *hand = row->step_by_hand ? begin_by_hand(playback, row) : NULL;
    double by_mote[MAX_ROUNDS];
    double by_hand[MAX_ROUNDS];
    double ratios[MAX_ROUNDS];
    uint64_t launches = 0;
    uint64_t read_backs = 0;
    // The first sample is overwritten by the last, since a driver may still be compiling during the first.
    for (int sample = 0; sample <= rounds; sample++) {
        int round = sample % rounds;
        if (sample == 1) {
            launches = mote_backend_launch_count(backend);
            read_backs = mote_backend_read_back_count(backend);
        }
        by_mote[round] = time_mote(playback);
        by_hand[round] = hand ? time_hand(hand, row) : 1;
        ratios[round] = by_mote[round] / by_hand[round];
    }
    printf("| %-36s | %8.1f | %10.1f | %5.2f |", row->name,
           (double)(mote_backend_launch_count(backend) - launches) / rounds / STEPS_PER_SAMPLE,
           (double)(mote_backend_read_back_count(backend) - read_backs) / rounds / STEPS_PER_SAMPLE,
           bench_quantile(by_mote, rounds, 0.5));
    if (hand) {
        double ratio = bench_quantile(ratios, rounds, 0.5);
        printf(" %7.2f | %g | %.2f (%.2f-%.2f)%s |\n", bench_quantile(by_hand, rounds, 0.5), row->target, ratio,
               ratios[0], ratios[rounds - 1], ratio > row->target ? " !" : "");
        require_same_work(playback, hand, row);
        hand_destroy(hand);
    } else {
        printf(" | | |\n");
    }
    playback_destroy(playback);
}

void bench_opencl(Bench *bench) {
    int printed = 0;
    for (const DeviceRow *row = ROWS; row < ROWS + sizeof ROWS / sizeof *ROWS; row++) {
        if (!bench_is_selected(bench, row->name)) {
            continue;
        }
        MoteError error;
        MoteBackend *backend = mote_backend_create_opencl(NULL, &error);
        bench->rows_printed++;
        if (!backend) {
            printf("\nThe rows of OpenCL are left out: %s.\n", error.message);
            return;
        }
        if (printed++ == 0) {
            printf("\n| A step on %s | Launches | Waits | ms | By hand | Target | Ratio |\n"
                   "| --- | --- | --- | --- | --- | --- | --- |\n",
                   mote_backend_name(backend));
        }
        print_row(row, backend, bench->rounds);
    }
}
