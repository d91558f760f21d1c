// Lists and tests OpenCL devices in child processes, so that a driver's crash only makes its device inexact. These
// functions must be called before the command starts any thread or back end.
#ifndef MOTE_CLI_SIMULATION_DEVICE_LIST_H
#define MOTE_CLI_SIMULATION_DEVICE_LIST_H

#include "mote/opencl.h"

enum { MAX_DEVICES = 100 }; // A larger number is taken as a part of a device's name.

typedef struct DeviceList {
    MoteDevice devices[MAX_DEVICES];
    uint32_t count;
    MoteError why_none;
} DeviceList;

// Describes the devices without testing them. The caller frees the list.
DeviceList *device_list_find(void);
// Runs the self-test of one device, and returns whether it is exact.
bool device_list_test(DeviceList *list, uint32_t index);

// Returns whether a back end can be created from `desc` without a crash. Otherwise it sets `error`.
bool device_opens_safely(const MoteOpenclDesc *desc, bool is_auto, MoteError *error);

#endif
