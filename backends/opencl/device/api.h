// Includes OpenCL 1.2, and turns its status codes into Mote's errors.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_API_H
#define MOTE_BACKENDS_OPENCL_DEVICE_API_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "vm/error.h"

// Returns true for CL_SUCCESS. Otherwise it sets an error that names the call and the status.
bool mote_cl_check(cl_int status, const char *call, MoteError *error);

#endif
