// The test that decides whether a device is exact.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_SELF_TEST_H
#define MOTE_BACKENDS_OPENCL_DEVICE_SELF_TEST_H

#include "backends/opencl/device/opencl.h"

// The bytes of self_test.mtfx, which the build embeds.
extern const unsigned char mote_cl_self_test_effect[];
extern const size_t mote_cl_self_test_effect_size;

typedef struct MoteClVerdict {
    char reason[128];      // How the device's results differ from the reference's, or empty if they do not.
    bool may_be_corrected; // They might agree with MoteOpenclDesc.correct_rounding.
} MoteClVerdict;

bool mote_opencl_self_test(MoteClBackend *opencl, MoteClVerdict *verdict, MoteError *error);

#endif
