// mote devices: lists instruction sets and OpenCL devices.
#include <stdlib.h>
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/support/memory.h"
#include "cli/support/print.h"
#include "cli/support/report.h"
#include "mote/opencl.h"

static void list_instruction_sets(void) {
    puts("Instruction sets (--isa):");
    for (MoteIsa isa = MOTE_ISA_SCALAR; mote_isa_name(isa); isa++) {
        if (mote_isa_is_supported(isa)) {
            bool is_default = strcmp(mote_isa_name(isa), mote_isa_name(MOTE_ISA_BEST)) == 0;
            printf("  %-7s exact%s\n", mote_isa_name(isa), is_default ? ", the default" : "");
        }
    }
}

static void print_device(uint32_t index, const MoteDevice *device) {
    char line[sizeof *device + 64];
    snprintf(line, sizeof line, "  %u: %s (%s; %s): %s%s\n", index, device->name, mote_device_kind_name(device->kind),
             device->driver, device->exact ? "exact" : "inexact, since ", device->reason);
    print_sanitized(stdout, line);
}

static void list_opencl_devices(void) {
    MoteError error;
    uint32_t capacity = 0;
    uint32_t count = 0;
    require(mote_opencl_list_devices(NULL, NULL, 0, &capacity, &error), &error);
    MoteDevice *devices = allocate(capacity, sizeof *devices);
    require(mote_opencl_list_devices(NULL, devices, capacity, &count, &error), &error);

    puts("OpenCL devices (--device):");
    for (uint32_t i = 0; i < count && i < capacity; i++) {
        print_device(i, &devices[i]);
    }
    free(devices);
    if (count == 0) {
        // Creating a back end fails here, with a message that says what to install.
        MoteBackend *backend = mote_backend_create_opencl(NULL, &error);
        printf("  none: %s\n", backend ? "try again" : error.message);
        mote_backend_destroy(backend);
    }
}

static int list_devices(const Arguments *arguments) {
    (void)arguments;
    list_instruction_sets();
    list_opencl_devices();
    return EXIT_SUCCESS;
}

const Command DEVICES_COMMAND = {
    .name = "devices",
    .summary = "List this machine's instruction sets and OpenCL devices",
    .details = "An exact one gives the same bits as the reference. A short self-test decides that for each device.",
    .example = "mote devices",
    .run = list_devices,
};
