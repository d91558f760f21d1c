// The functions of device/ for a build without OpenCL's headers: no device is listed, and no back end can be created.
#include "mote/opencl.h"

#include "vm/error.h"

static bool fail_unsupported(MoteError *error) {
    return mote_fail(error, MOTE_ERROR_UNSUPPORTED,
                     "this Mote was built without OpenCL; install OpenCL's headers and a driver "
                     "(Debian: ocl-icd-opencl-dev and pocl-opencl-icd), and build it again");
}

bool mote_opencl_list_devices(const MoteOpenclDesc *desc, MoteDevice *devices, uint32_t capacity, uint32_t *count,
                              MoteError *error) {
    (void)desc;
    (void)devices;
    (void)capacity;
    (void)error;
    *count = 0;
    return true;
}

MoteBackend *mote_backend_create_opencl(const MoteOpenclDesc *desc, MoteError *error) {
    (void)desc;
    fail_unsupported(error);
    return NULL;
}

MoteBackend *mote_backend_create_auto(const MoteOpenclDesc *desc, MoteError *error) {
    const MoteCpuDesc all_cores = {.allocator = desc ? desc->allocator : (MoteAllocator){0}};
    return mote_backend_create_cpu(desc && desc->cpu ? desc->cpu : &all_cores, error);
}

bool mote_opencl_describe_device(const MoteOpenclDesc *desc, uint32_t index, bool tests, MoteDevice *device,
                                 MoteError *error) {
    (void)desc;
    (void)index;
    (void)tests;
    (void)device;
    return fail_unsupported(error);
}

bool mote_opencl_measure_bandwidth(MoteBackend *backend, size_t size, double *bytes_per_second, MoteError *error) {
    (void)backend;
    (void)size;
    *bytes_per_second = 0;
    return fail_unsupported(error);
}

bool mote_opencl_build(MoteBackend *backend, const MoteEffect *effect, MoteError *error) {
    (void)backend;
    (void)effect;
    return fail_unsupported(error);
}

void *mote_opencl_queue(const MoteBackend *backend) {
    (void)backend;
    return NULL;
}
