// mote-frame: prints the median milliseconds of each part of the frame scene, for scripts/compare-speed.
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "bench/frame/scene.h"

enum { FRAMES = 151 };

typedef void Part(Frame *frame);

// Processor time leaves out other programs, but says nothing of several threads.
static double time_part(Part *part, Frame *frame, clockid_t clock) {
    struct timespec start;
    struct timespec end;
    clock_gettime(clock, &start);
    part(frame);
    clock_gettime(clock, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) * 1e-6;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Times the step, the bounds and the packing of whole frames, so that each finds the caches as a game leaves them.
static void print_times(const char *const names[3], uint32_t threads, Part *bound) {
    Frame *frame = frame_create(&(FrameDesc){.threads = threads});
    clockid_t clock = threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    double times[3][FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        frame_start_one_shots(frame);
        times[0][i] = time_part(frame_step, frame, clock);
        frame_poll(frame);
        times[1][i] = time_part(bound, frame, clock);
        times[2][i] = time_part(frame_pack, frame, clock);
    }
    for (int part = 0; part < 3; part++) {
        qsort(times[part], FRAMES, sizeof(double), compare);
        if (names[part]) {
            printf("%s %.4f\n", names[part], times[part][FRAMES / 2]);
        }
    }
    frame_destroy(frame);
}

int main(void) {
    print_times((const char *[]){"step", "bounds_each", "pack"}, 1, frame_bound_each);
    print_times((const char *[]){NULL, "bounds_all", NULL}, 1, frame_bound_all);
    print_times((const char *[]){"step_on_two", NULL, NULL}, 2, frame_bound_all);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
