// Checks and times one device. Each measurement has a process of its own, so a crash or a lack of memory loses no
// other.
#include "cli/commands/device_check.h"

#include <stdlib.h>
#include <string.h>

#include "cli/simulation/device_list.h"
#include "cli/support/isolation.h"
#include "cli/support/numbers.h"
#include "cli/support/progress.h"
#include "cli/support/report.h"

enum { BANDWIDTH_BYTES = 1 << 29 }; // This is far more than a device's caches hold.

// A size is left out on a side where the one before it took longer than this for a frame.
static const double SLOW_FRAME_SECONDS = 0.25;

// What a child process is given, and what it fills in.
typedef struct Task {
    const char *device; // As in MoteOpenclDesc.
    bool is_on_cpu;
    bool (*measure)(struct Task *task, MoteBackend *backend, MoteError *error);
    const KnownResult *known;
    const TimedRow *row;

    char backend[256];
    double bandwidth;
    uint64_t hash;
    Timing timing;
} Task;

static bool do_task(void *data, MoteError *error) {
    Task *task = data;
    const MoteOpenclDesc desc = {.device = task->device, .allow_inexact = true};
    const MoteCpuDesc cpu = {.native = MOTE_NATIVE_AHEAD};
    MoteBackend *backend =
        task->is_on_cpu ? mote_backend_create_cpu(&cpu, error) : mote_backend_create_opencl(&desc, error);
    if (!backend) {
        return false;
    }
    snprintf(task->backend, sizeof task->backend, "%s", mote_backend_name(backend));
    bool done = !task->measure || task->measure(task, backend, error);
    mote_backend_destroy(backend);
    return done;
}

static bool run_task(Task *task, MoteError *error) {
    bool done = run_isolated(DRIVER_SUSPECT, do_task, task, sizeof *task, error);
    if (done) {
        *error = (MoteError){MOTE_OK, ""};
    }
    return done;
}

static bool measure_bandwidth(Task *task, MoteBackend *backend, MoteError *error) {
    return mote_opencl_measure_bandwidth(backend, BANDWIDTH_BYTES, &task->bandwidth, error);
}

static bool play_known(Task *task, MoteBackend *backend, MoteError *error) {
    return known_result_play(task->known, backend, &task->hash, error);
}

static bool time_row(Task *task, MoteBackend *backend, MoteError *error) {
    return benchmark_time(task->row->benchmark, task->row->count, backend, &task->timing, error);
}

// Fails if the device cannot be opened. A back end's name holds that of its device.
static void identify(DeviceCheck *check, const char *name) {
    MoteError error;
    Task cpu = {.is_on_cpu = true};
    Task device = {.device = name};
    require(run_task(&cpu, &error) && run_task(&device, &error), &error);
    memcpy(check->cpu, cpu.backend, sizeof check->cpu);
    memcpy(check->backend, device.backend, sizeof check->backend);

    DeviceList *list = device_list_find();
    int64_t index = 0;
    if (!name || !parse_integer(name, 0, (int64_t)list->count - 1, &index)) {
        index = 0;
        while (index + 1 < list->count && !strstr(check->backend, list->devices[index].name)) {
            index++;
        }
    }
    device_list_test(list, (uint32_t)index);
    check->device = list->devices[index];
    free(list);
}

static void time_side(TimedSide *side, const TimedSide *smaller, Task task) {
    if (smaller && smaller->error.status != MOTE_OK) {
        side->error = smaller->error;
    } else if (smaller && smaller->timing.seconds > SLOW_FRAME_SECONDS) {
        side->error = (MoteError){MOTE_ERROR_LIMIT, "it would take too long"};
    } else if (run_task(&task, &side->error)) {
        side->timing = task.timing;
    }
}

void device_check_run(DeviceCheck *check, const char *name, uint32_t largest_count) {
    *check = (DeviceCheck){0};
    identify(check, name);
    for (const Benchmark *benchmark = BENCHMARKS; benchmark < BENCHMARKS + BENCHMARK_COUNT; benchmark++) {
        for (uint32_t count = SMALLEST_COUNT; count <= largest_count; count *= 10) {
            check->rows[check->row_count++] = (TimedRow){.benchmark = benchmark, .count = count};
        }
    }
    ProgressLine progress = progress_begin("checking", KNOWN_RESULT_COUNT + check->row_count);
    for (size_t i = 0; i < KNOWN_RESULT_COUNT; i++) {
        CheckedResult *result = &check->results[i];
        Task task = {.device = name, .measure = play_known, .known = &KNOWN_RESULTS[i]};
        result->matches = run_task(&task, &result->error) && task.hash == task.known->hash;
        result->hash = task.hash;
        progress_update(&progress, i + 1);
    }
    if (check->row_count > 0) {
        MoteError error;
        Task task = {.device = name, .measure = measure_bandwidth};
        if (run_task(&task, &error)) {
            check->bandwidth = task.bandwidth;
        } else {
            warn("the copy bandwidth is unknown: %s", error.message);
        }
    }
    for (uint32_t i = 0; i < check->row_count; i++) {
        TimedRow *row = &check->rows[i];
        bool is_first = row->count == SMALLEST_COUNT;
        time_side(&row->cpu, is_first ? NULL : &row[-1].cpu,
                  (Task){.is_on_cpu = true, .measure = time_row, .row = row});
        time_side(&row->device, is_first ? NULL : &row[-1].device,
                  (Task){.device = name, .measure = time_row, .row = row});
        progress_update(&progress, KNOWN_RESULT_COUNT + i + 1);
    }
    progress_end(&progress);
}

bool device_check_passed(const DeviceCheck *check) {
    bool passed = check->device.exact;
    for (size_t i = 0; i < KNOWN_RESULT_COUNT; i++) {
        passed &= check->results[i].matches;
    }
    return passed;
}
