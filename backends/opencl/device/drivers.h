// Finds the devices of all installed drivers, or those of the host's own context.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_DRIVERS_H
#define MOTE_BACKENDS_OPENCL_DEVICE_DRIVERS_H

#include "backends/opencl/device/api.h"
#include "mote/opencl.h"

enum { MOTE_CL_MAX_DEVICES = 64 };

typedef struct MoteClDevices {
    cl_device_id ids[MOTE_CL_MAX_DEVICES];
    uint32_t count;
    MoteError why_none; // If there are none, the reason and its cure.
} MoteClDevices;

bool mote_cl_find_devices(MoteClDevices *devices, MoteError *error);
// Lists the devices that `desc` allows: those of its queue or its context, if it has one. Fills in the context of a
// queue that comes alone.
bool mote_cl_find_allowed_devices(MoteClDevices *devices, MoteOpenclDesc *desc, MoteError *error);

// Copies the path of a file that registers a driver with OpenCL's loader. Returns false if there is none.
bool mote_cl_find_registration(char *path, size_t capacity);

#endif
