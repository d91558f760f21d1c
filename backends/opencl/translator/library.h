// The OpenCL C that all programs draw on: the operator bodies of opcodes/, and what kernels/ adds to them.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_LIBRARY_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_LIBRARY_H

#include "mote/base.h"

// Embedded by the build.
extern const unsigned char mote_opencl_library_text[];
extern const unsigned char mote_opencl_services_text[]; // The kernels that serve all effects,
extern const unsigned char mote_opencl_packing_text[];  // and those of them that pack render streams.

// Makes a whole program of `kernels`, by putting in front of them just those definitions of the library that they need.
bool mote_opencl_link(const char *kernels, const MoteAllocator *allocator, MoteBytes *program, MoteError *error);

#endif
