// OpenCL 1.2, and its failures as Mote's errors.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_API_H
#define MOTE_BACKENDS_OPENCL_DEVICE_API_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "vm/error.h"

// True for CL_SUCCESS. Otherwise the error names the call and the status.
bool mote_cl_check(cl_int status, const char *call, MoteError *error);

#endif
