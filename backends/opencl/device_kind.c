// The names of the kinds of device.
#include "mote/opencl.h"

const char *mote_device_kind_name(MoteDeviceKind kind) {
    switch (kind) {
    case MOTE_DEVICE_GPU: return "gpu";
    case MOTE_DEVICE_CPU: return "cpu";
    default: return "accelerator";
    }
}
