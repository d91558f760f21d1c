// mote devices: lists instruction sets and OpenCL devices, or checks one device.
#include <stdlib.h>
#include <string.h>

#include "cli/commands/commands.h"
#include "cli/commands/device_check.h"
#include "cli/simulation/device_list.h"
#include "cli/support/memory.h"
#include "cli/support/print.h"
#include "cli/support/report.h"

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
    puts("OpenCL devices (--device):");
    DeviceList *list = device_list_find();
    for (uint32_t i = 0; i < list->count; i++) {
        device_list_test(list, i);
        print_device(i, &list->devices[i]);
    }
    if (list->count == 0) {
        printf("  none: %s\n", list->why_none.message);
    }
    free(list);
}

static int check_device(const Arguments *arguments) {
    int64_t largest_count = flag_integer(arguments, "--max-count", 0, INT32_MAX, LARGEST_COUNT);
    DeviceCheck *check = allocate(1, sizeof *check);
    device_check_run(check, flag_value(arguments, "--device"),
                     (uint32_t)(largest_count < LARGEST_COUNT ? largest_count : LARGEST_COUNT));
    (flag_value(arguments, "--json") ? device_check_print_json : device_check_print)(check);
    bool passed = device_check_passed(check);
    free(check);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_devices(const Arguments *arguments) {
    if (flag_value(arguments, "--check")) {
        return check_device(arguments);
    }
    if (arguments->flag_count > 0) {
        fail_usage("%s needs --check", arguments->flags[0].flag->name);
    }
    list_instruction_sets();
    list_opencl_devices();
    return EXIT_SUCCESS;
}

static const Flag FLAGS[] = {
    {"--check", NULL, "check one device against known results, and time it beside the CPU (about 2 minutes)", NULL},
    {"--device", "N|NAME", "the device to check (default: a GPU, if any)", NULL},
    {"--max-count", "N", "time sizes of up to this many elements, or none with 0 (default: 10000000)", NULL},
    {"--json", NULL, "print JSON", NULL},
    {0},
};
static const FlagGroup GROUP = {"Checking", FLAGS};

const Command DEVICES_COMMAND = {
    .name = "devices",
    .summary = "List this machine's instruction sets and OpenCL devices, or check one",
    .details = "An exact one gives the same bits as the reference. A short self-test decides that for each device.",
    .example = "mote devices",
    .groups = {&GROUP},
    .run = run_devices,
};
