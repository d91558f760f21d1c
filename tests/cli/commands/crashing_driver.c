// A library to preload, which makes OpenCL crash at its first launch.
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming): the name is OpenCL's.
int clEnqueueNDRangeKernel(void);
int clEnqueueNDRangeKernel(void) { abort(); }
// NOLINTEND(readability-identifier-naming)
