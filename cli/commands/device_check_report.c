// Prints the measurements of mote devices --check as Markdown or as JSON.
#include <inttypes.h>

#include "cli/commands/device_check.h"
#include "cli/support/print.h"

// Returns the traffic that the benchmark needs as a share of the copy bandwidth, or 0 if it has none.
static double bandwidth_share(const DeviceCheck *check, const TimedRow *row) {
    double copied = row->device.timing.seconds * check->bandwidth;
    return copied > 0 ? (double)row->benchmark->traffic * row->count / copied : 0;
}

static void print_pieces(const char *const *pieces) {
    for (; *pieces; pieces++) {
        print_sanitized(stdout, *pieces);
    }
}

static void print_results(const DeviceCheck *check) {
    puts("\n| Effect | Result |\n| --- | --- |");
    for (size_t i = 0; i < KNOWN_RESULT_COUNT; i++) {
        const CheckedResult *result = &check->results[i];
        printf("| %s | ", KNOWN_RESULTS[i].name);
        if (result->error.status != MOTE_OK) {
            print_pieces((const char *[]){"FAILED: ", result->error.message, NULL});
        } else if (result->matches) {
            fputs("the known hash", stdout);
        } else {
            printf("WRONG: %016" PRIx64 ", not %016" PRIx64, result->hash, KNOWN_RESULTS[i].hash);
        }
        puts(" |");
    }
}

static void print_row(const DeviceCheck *check, const TimedRow *row) {
    const Timing *cpu = &row->cpu.timing;
    const Timing *device = &row->device.timing;
    double share = bandwidth_share(check, row);
    const ShortString none = {"-"};
    printf("| %s | %u | %s | %s | %s | %s | %s |\n", row->benchmark->name, row->count,
           (cpu->seconds > 0 ? format_seconds(cpu->seconds) : none).text,
           (device->seconds > 0 ? format_seconds(device->seconds) : none).text,
           (cpu->seconds > 0 && device->seconds > 0 ? format_short("%.2f", cpu->seconds / device->seconds) : none).text,
           (share > 0 ? format_short("%.0f%%", 100 * share) : none).text,
           (device->seconds > 0 ? format_short("%.1f, %.1f", device->launches, device->waits) : none).text);
}

static void print_why_missing(const TimedRow *row, const TimedSide *side, const char *place) {
    if (side->error.status != MOTE_OK) {
        printf("\nNo time for %s of %u on the %s: ", row->benchmark->name, row->count, place);
        print_pieces((const char *[]){side->error.message, ".\n", NULL});
    }
}

void device_check_print(const DeviceCheck *check) {
    const MoteDevice *device = &check->device;
    print_pieces((const char *[]){"Device: ", check->backend, ", a ", mote_device_kind_name(device->kind), " with ",
                                  device->driver, "\nSelf-test: ", device->exact ? "exact" : "inexact, since ",
                                  device->reason, "\n", NULL});
    print_results(check);
    if (check->row_count == 0) {
        return;
    }
    printf("\nCPU: %s\nCopy bandwidth of the device: %.1f GB/s, read and written\n\n", check->cpu,
           check->bandwidth / 1e9);
    puts("| Benchmark | Elements | CPU | Device | Speed-up | Share of copy bandwidth | Launches, waits |\n"
         "| --- | --- | --- | --- | --- | --- | --- |");
    for (uint32_t i = 0; i < check->row_count; i++) {
        print_row(check, &check->rows[i]);
    }
    for (const TimedRow *row = check->rows; row < check->rows + check->row_count; row++) {
        print_why_missing(row, &row->cpu, "CPU");
        print_why_missing(row, &row->device, "device");
    }
}

// JSON

static void print_json_side(const char *name, const TimedSide *side) {
    printf(", \"%s\": {", name);
    if (side->error.status != MOTE_OK) {
        print_json_member("", "error", side->error.message);
    } else {
        printf("\"ns\": %.0f, \"launches\": %.2f, \"waits\": %.2f", 1e9 * side->timing.seconds, side->timing.launches,
               side->timing.waits);
    }
    putchar('}');
}

void device_check_print_json(const DeviceCheck *check) {
    print_json_member("{\n  ", "backend", check->backend);
    print_json_member(",\n  ", "device", check->device.name);
    print_json_member(",\n  ", "kind", mote_device_kind_name(check->device.kind));
    print_json_member(",\n  ", "driver", check->device.driver);
    printf(",\n  \"exact\": %s", check->device.exact ? "true" : "false");
    print_json_member(",\n  ", "reason", check->device.reason);
    printf(",\n  \"passed\": %s,\n  \"effects\": [", device_check_passed(check) ? "true" : "false");
    for (size_t i = 0; i < KNOWN_RESULT_COUNT; i++) {
        const CheckedResult *result = &check->results[i];
        print_json_member(i == 0 ? "\n    {" : ",\n    {", "name", KNOWN_RESULTS[i].name);
        printf(", \"matches\": %s, \"known_hash\": \"%016" PRIx64 "\"", result->matches ? "true" : "false",
               KNOWN_RESULTS[i].hash);
        if (result->error.status != MOTE_OK) {
            print_json_member(", ", "error", result->error.message);
        } else {
            printf(", \"hash\": \"%016" PRIx64 "\"", result->hash);
        }
        putchar('}');
    }
    print_json_member("\n  ],\n  ", "cpu", check->cpu);
    printf(",\n  \"copy_bytes_per_second\": %.0f,\n  \"benchmarks\": [", check->bandwidth);
    for (uint32_t i = 0; i < check->row_count; i++) {
        const TimedRow *row = &check->rows[i];
        print_json_member(i == 0 ? "\n    {" : ",\n    {", "name", row->benchmark->name);
        printf(", \"elements\": %u", row->count);
        print_json_side("cpu", &row->cpu);
        print_json_side("device", &row->device);
        double share = bandwidth_share(check, row);
        printf(", \"bandwidth_share\": %s}", share > 0 ? format_short("%.3f", share).text : "null");
    }
    puts(check->row_count > 0 ? "\n  ]\n}" : "]\n}");
}
