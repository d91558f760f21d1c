// Times workloads, and prints the rows of the table.
#define _POSIX_C_SOURCE 200809L

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench/bench.h"

// A sample is long enough for the clock's resolution and for the caches to fill, and short enough that both sides meet
// the same noise.
static const double SAMPLE_SECONDS = 0.01;

// A sample is a multiple of this many steps, so that it has its fair share of the steps that compact.
enum { CYCLE_STEPS = 8 };

double bench_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

double bench_quantile(double *values, int count, double fraction) {
    assert(count > 0 && fraction >= 0 && fraction <= 1);
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[(int)(fraction * (count - 1) + 0.5)];
}

bool bench_is_selected(const Bench *bench, const char *name) {
    bool wanted = bench->filter_count == 0;
    for (int i = 0; i < bench->filter_count; i++) {
        wanted |= strstr(name, bench->filters[i]) != NULL;
    }
    return wanted;
}

static void print_heading(const Bench *bench) {
    printf("| %-44s | %-7s |", "Scene", "At most");
    for (int i = 0; i < bench->isa_count; i++) {
        printf(" %-22s |", mote_isa_name(bench->isas[i]));
    }
    printf(" With %s |\n| --- | --- | --- |%s --- |\n", mote_isa_name(bench->isas[0]),
           bench->isa_count > 1 ? " --- |" : "");
}

void bench_figure(Bench *bench, const char *name, double target, Measure *measure, const void *context) {
    assert(bench->rounds <= MAX_ROUNDS);
    if (!bench_is_selected(bench, name)) {
        return;
    }
    if (bench->rows_printed++ == 0) {
        print_heading(bench);
    }
    if (target > 0) {
        printf("| %-44s | %-7g |", name, target);
    } else {
        printf("| %-44s | %-7s |", name, "");
    }
    char notes[2][NOTE_SIZE] = {"", ""};
    for (int i = 0; i < bench->isa_count; i++) {
        double figures[MAX_ROUNDS];
        char text[NOTE_SIZE];
        measure(context, bench->isas[i], figures, bench->rounds, notes[i]);
        double median = bench_quantile(figures, bench->rounds, 0.5);
        snprintf(text, sizeof text, "%.2f (%.2f-%.2f)%s", median, figures[0], figures[bench->rounds - 1],
                 target > 0 && median > target ? " !" : "");
        printf(" %-22s |", text);
    }
    printf(" %s |\n", notes[0]);
    if (fflush(stdout) != 0) {
        bench_fail("cannot write the table");
    }
}

// Returns the mean duration of a run, in seconds. An untimed run comes first, to fill the caches.
static double time_runs(Workload workload, int count) {
    workload.run(workload.state);
    double start = bench_seconds();
    for (int i = 0; i < count; i++) {
        workload.run(workload.state);
    }
    return (bench_seconds() - start) / count;
}

static void measure_ratio(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    const Ratio *row = context;
    Workload measured = row->measured.make(&row->measured.scene, isa);
    Workload base = row->base.make(&row->base.scene, isa);
    // Both sides take the same number of steps, since a scene may change as it plays.
    double first = time_runs(measured, 1) + time_runs(base, 1);
    int count = CYCLE_STEPS * (1 + (int)(2 * SAMPLE_SECONDS / first / CYCLE_STEPS));
    double times[2][MAX_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        times[0][round] = time_runs(measured, count);
        times[1][round] = time_runs(base, count);
        figures[round] = times[0][round] / times[1][round];
    }
    snprintf(note, NOTE_SIZE, "%.1f us over %.1f us", 1e6 * bench_quantile(times[0], rounds, 0.5),
             1e6 * bench_quantile(times[1], rounds, 0.5));
    measured.destroy(measured.state);
    base.destroy(base.state);
}

void bench_ratio(Bench *bench, const Ratio *row) { bench_figure(bench, row->name, row->target, measure_ratio, row); }
