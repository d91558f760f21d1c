// Prints the measurements of mote bench as text or as JSON.
#include "cli/commands/bench_report.h"

#include <assert.h>
#include <inttypes.h>

#include "cli/support/print.h"

enum { MAX_SHOWN_COSTS = 10, PERCENTILE_COUNT = 5 };

static const char *const LEVEL_NAMES[COST_LEVEL_COUNT] = {"stage", "module", "line"};

static const struct {
    const char *name;
    uint64_t percent;
} PERCENTILES[PERCENTILE_COUNT] = {{"min", 0}, {"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}};

static double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }
static double per_step(const BenchReport *report, double total) { return ratio(total, (double)report->steps); }

// Returns the nearest-rank percentile of the step times.
static double percentile(const BenchReport *report, uint64_t percent) {
    assert(percent <= 100);
    uint64_t rank = (report->steps * percent + 99) / 100;
    return report->steps == 0 ? 0 : report->step_seconds[rank > 0 ? rank - 1 : 0];
}

static double share(const BenchReport *report, const MoteProfileEntry *cost) {
    return ratio(cost->seconds, report->profiled_seconds);
}

// Profiling slows a step, so a cost is reported as its share of the mean step time without the profiler.
static double seconds_per_step(const BenchReport *report, const MoteProfileEntry *cost) {
    return share(report, cost) * per_step(report, report->seconds);
}

static void print_cost(const BenchReport *report, const MoteProfileEntry *cost) {
    printf("  %5.1f%%  %8s  ", 100 * share(report, cost), format_seconds(seconds_per_step(report, cost)).text);
    if (cost->line > 0) {
        print_sanitized(stdout, cost->file);
        printf(":%u  ", cost->line);
    }
    printf("%s%s%s%s", cost->emitter, cost->emitter[0] ? "." : "", cost->stage, cost->module[0] ? " > " : "");
    print_sanitized(stdout, cost->module);
    putchar('\n');
}

static void print_costs(const BenchReport *report, CostLevel level) {
    const Costs *costs = &report->costs[level];
    MoteProfileEntry rest = {"", "(between stages: births, deaths, events)", "", "",
                             .seconds = report->profiled_seconds};
    for (size_t i = 0; i < costs->count && costs->entries[i].seconds > 0; i++) {
        if (i == 0) {
            printf("\nCost of a step by %s:\n", LEVEL_NAMES[level]);
        }
        if (level != BY_STAGE && i == MAX_SHOWN_COSTS) {
            printf("  and %zu more, which --json lists\n", costs->count - i);
            break;
        }
        print_cost(report, &costs->entries[i]);
        rest.seconds -= costs->entries[i].seconds;
    }
    if (level == BY_STAGE && rest.seconds > 0 && rest.seconds < report->profiled_seconds) {
        print_cost(report, &rest);
    }
}

static void print_rate(const BenchReport *report, const char *noun, uint64_t count) {
    if (count > 0) {
        printf("%.2f ns per %s per step, with %.0f %ss on average\n", 1e9 * report->seconds / (double)count, noun,
               per_step(report, (double)count), noun);
    }
}

void bench_report_print(const BenchReport *report) {
    print_sanitized(stdout, report->path);
    printf(": %" PRIu64 " step%s of %u instance%s on ", report->steps, plural(report->steps), report->instances,
           plural(report->instances));
    print_sanitized(stdout, report->backend);
    putchar('\n');
    print_rate(report, "particle", report->particle_steps);
    print_rate(report, "cell", report->cell_steps);
    printf("step time: mean %s", format_seconds(per_step(report, report->seconds)).text);
    for (int i = 0; i < PERCENTILE_COUNT; i++) {
        printf(", %s %s", PERCENTILES[i].name, format_seconds(percentile(report, PERCENTILES[i].percent)).text);
    }
    printf("\nmemory: %s at most\n", format_bytes((double)report->peak_memory).text);
    if (report->launches > 0) {
        printf("device: %.1f launches and %.1f read-backs a step\n", per_step(report, (double)report->launches),
               per_step(report, (double)report->read_backs));
    }
    for (CostLevel level = BY_STAGE; level < COST_LEVEL_COUNT; level++) {
        print_costs(report, level);
    }
}

static void print_json_costs(const BenchReport *report, CostLevel level) {
    const Costs *costs = &report->costs[level];
    printf(",\n  \"%ss\": [", LEVEL_NAMES[level]);
    for (size_t i = 0; i < costs->count; i++) {
        const MoteProfileEntry *cost = &costs->entries[i];
        print_json_member(i == 0 ? "\n    {" : ",\n    {", "emitter", cost->emitter);
        print_json_member(", ", "stage", cost->stage);
        if (level != BY_STAGE) {
            print_json_member(", ", "module", cost->module);
        }
        if (level == BY_LINE) {
            print_json_member(", ", "file", cost->file);
            printf(", \"line\": %u", cost->line);
        }
        printf(", \"share\": %.4f, \"ns_per_step\": %.1f}", share(report, cost), 1e9 * seconds_per_step(report, cost));
    }
    fputs(costs->count > 0 ? "\n  ]" : "]", stdout);
}

static void print_json_rate(const BenchReport *report, const char *noun, uint64_t count) {
    printf(",\n  \"mean_%ss\": %.2f,\n  \"ns_per_%s_step\": ", noun, per_step(report, (double)count), noun);
    if (count > 0) {
        printf("%.3f", 1e9 * report->seconds / (double)count);
    } else {
        fputs("null", stdout);
    }
}

void bench_report_print_json(const BenchReport *report) {
    print_json_member("{\n  ", "file", report->path);
    print_json_member(",\n  ", "backend", report->backend);
    printf(",\n  \"instances\": %u,\n  \"steps\": %" PRIu64, report->instances, report->steps);
    print_json_rate(report, "particle", report->particle_steps);
    print_json_rate(report, "cell", report->cell_steps);
    printf(",\n  \"step_ns\": {\"mean\": %.0f", 1e9 * per_step(report, report->seconds));
    for (int i = 0; i < PERCENTILE_COUNT; i++) {
        printf(", \"%s\": %.0f", PERCENTILES[i].name, 1e9 * percentile(report, PERCENTILES[i].percent));
    }
    printf("},\n  \"peak_memory_bytes\": %zu,\n  \"launches_per_step\": %.2f,\n  \"read_backs_per_step\": %.2f",
           report->peak_memory, per_step(report, (double)report->launches),
           per_step(report, (double)report->read_backs));
    for (CostLevel level = BY_STAGE; level < COST_LEVEL_COUNT; level++) {
        print_json_costs(report, level);
    }
    puts("\n}");
}
