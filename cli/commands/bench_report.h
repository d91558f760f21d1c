// The measurements of mote bench, which can be printed as text or as JSON.
#ifndef MOTE_CLI_COMMANDS_BENCH_REPORT_H
#define MOTE_CLI_COMMANDS_BENCH_REPORT_H

#include "cli/commands/bench_costs.h"

typedef struct BenchReport {
    const char *path;
    char backend[512];
    uint32_t instances;

    // These members cover all timed steps and all instances.
    uint64_t steps;
    double *step_seconds; // The duration of each step, in ascending order.
    double seconds;       // The sum of `step_seconds`.
    // The sum over all steps of the particles that were alive at the start of the step or born in it.
    uint64_t particle_steps;
    uint64_t cell_steps;
    uint64_t launches;
    uint64_t read_backs;
    size_t peak_memory;

    double profiled_seconds; // The duration of the faster profiled run, of which each cost is a share.
    Costs costs[COST_LEVEL_COUNT];
} BenchReport;

void bench_report_print(const BenchReport *report);
void bench_report_print_json(const BenchReport *report);

#endif
