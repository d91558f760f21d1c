// Calls the OpenCL library in child processes.
#include "cli/simulation/device_list.h"

#include <stdio.h>

#include "cli/support/isolation.h"
#include "cli/support/memory.h"

static bool describe_all(void *data, MoteError *error) {
    DeviceList *list = data;
    while (list->count < MAX_DEVICES &&
           mote_opencl_describe_device(NULL, list->count, false, &list->devices[list->count], error)) {
        list->count++;
    }
    return list->count > 0;
}

DeviceList *device_list_find(void) {
    DeviceList *list = allocate(1, sizeof *list);
    MoteError error;
    if (!run_isolated(DRIVER_SUSPECT, describe_all, list, sizeof *list, &error)) {
        list->why_none = error;
    }
    return list;
}

typedef struct DeviceTest {
    uint32_t index;
    MoteDevice device;
} DeviceTest;

static bool test_one(void *data, MoteError *error) {
    DeviceTest *test = data;
    return mote_opencl_describe_device(NULL, test->index, true, &test->device, error);
}

bool device_list_test(DeviceList *list, uint32_t index) {
    DeviceTest test = {index, list->devices[index]};
    MoteError error;
    if (!run_isolated(DRIVER_SUSPECT, test_one, &test, sizeof test, &error)) {
        snprintf(test.device.reason, sizeof test.device.reason, "%.200s in the self-test", error.message);
    }
    list->devices[index] = test.device;
    return test.device.exact;
}

typedef struct Trial {
    const MoteOpenclDesc *desc;
    bool is_auto;
} Trial;

// An ordinary failure is left for the real attempt to report.
static bool open_once(void *data, MoteError *error) {
    const Trial *trial = data;
    mote_backend_destroy((trial->is_auto ? mote_backend_create_auto : mote_backend_create_opencl)(trial->desc, error));
    return true;
}

bool device_opens_safely(const MoteOpenclDesc *desc, bool is_auto, MoteError *error) {
    Trial trial = {desc, is_auto};
    return run_isolated(DRIVER_SUSPECT, open_once, &trial, sizeof trial, error);
}
