// What mote bench has measured, and its two ways of printing it.
#ifndef MOTE_CLI_COMMANDS_BENCH_REPORT_H
#define MOTE_CLI_COMMANDS_BENCH_REPORT_H

#include "cli/commands/bench_costs.h"

typedef struct BenchReport {
    const char *path;
    char backend[512];
    uint32_t instances;

    // Over all timed steps and all instances:
    uint64_t steps;
    double *step_seconds; // Rising.
    double seconds;
    uint64_t particle_steps; // A particle counts in each step from that of its birth to that of its death.
    uint64_t cell_steps;
    uint64_t launches;
    uint64_t read_backs;
    size_t peak_memory;

    double profiled_seconds; // Of the second run, which `costs` come from.
    Costs costs[COST_LEVEL_COUNT];
} BenchReport;

void bench_report_print(const BenchReport *report);
void bench_report_print_json(const BenchReport *report);

#endif
