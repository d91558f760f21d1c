// Parses the flags that choose a back end, and creates the back end.
#include "cli/simulation/backend_flags.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "cli/simulation/device_list.h"
#include "cli/support/name_matcher.h"
#include "cli/support/report.h"

enum { MAX_THREADS = 1024 };

static const Flag FLAGS[] = {
    {"--backend", "NAME", "cpu (the default), opencl, auto (each effect where it is fastest) or reference", NULL},
    {"--isa", "NAME", "for cpu: scalar, sse2, avx2, avx512 or neon (default: the best there is)", NULL},
    {"--threads", "N", "for cpu (default: one for each core)", NULL},
    {"--no-native", NULL, "for cpu: only interpret, and generate no machine code", NULL},
    {"--native-ahead", NULL, "for cpu: generate all machine code at the start, and not as programs get hot", NULL},
    {"--device", "N|NAME", "use OpenCL on this one of 'mote devices' (default: an exact GPU, if any)", NULL},
    {"--allow-inexact", NULL, "accept an OpenCL device whose results may differ", NULL},
    {0},
};
const FlagGroup BACKEND_FLAGS = {"Back end", FLAGS};

static BackendKind parse_kind(const char *name) {
    static const char *const names[] = {"cpu", "opencl", "reference", "auto"};
    NameMatcher matcher = {.typed = name};
    for (BackendKind kind = BACKEND_CPU; kind < BACKEND_KIND_COUNT; kind++) {
        if (strcmp(name, names[kind]) == 0) {
            return kind;
        }
        name_matcher_add(&matcher, names[kind]);
    }
    fail_usage("--backend: there is no back end '%s'; %s", name, name_matcher_advice(&matcher));
}

static MoteIsa parse_isa(const char *name) {
    NameMatcher matcher = {.typed = name};
    for (MoteIsa isa = MOTE_ISA_SCALAR; mote_isa_name(isa); isa++) {
        if (strcmp(name, mote_isa_name(isa)) == 0) {
            return isa;
        }
        name_matcher_add(&matcher, mote_isa_name(isa));
    }
    fail_usage("--isa: there is no instruction set '%s'; %s", name, name_matcher_advice(&matcher));
}

static MoteNativeMode parse_native(const Arguments *arguments) {
    bool is_off = flag_value(arguments, "--no-native") != NULL;
    bool is_ahead = flag_value(arguments, "--native-ahead") != NULL;
    if (is_off && is_ahead) {
        fail_usage("--no-native generates no code, so it cannot go with --native-ahead");
    }
    return is_off ? MOTE_NATIVE_OFF : is_ahead ? MOTE_NATIVE_AHEAD : MOTE_NATIVE_WHEN_HOT;
}

BackendChoice backend_choice_parse(const Arguments *arguments) {
    const char *backend = flag_value(arguments, "--backend");
    const char *device = flag_value(arguments, "--device");
    const char *isa = flag_value(arguments, "--isa");
    BackendChoice choice = {
        .kind = device ? BACKEND_OPENCL : BACKEND_CPU,
        .is_default = !backend && !device,
        .cpu.isa = isa ? parse_isa(isa) : MOTE_ISA_BEST,
        .cpu.thread_count = (uint32_t)flag_integer(arguments, "--threads", 1, MAX_THREADS, 0),
        .cpu.native = parse_native(arguments),
        .opencl.device = device,
        .opencl.allow_inexact = flag_value(arguments, "--allow-inexact") != NULL,
    };
    if (backend) {
        choice.kind = parse_kind(backend);
    }
    bool has_device = choice.kind == BACKEND_OPENCL || choice.kind == BACKEND_AUTO;
    if (device && !has_device) {
        fail_usage("--device chooses an OpenCL device, so it cannot go with --backend %s", backend);
    }
    if (isa && choice.kind != BACKEND_CPU && choice.kind != BACKEND_AUTO) {
        warn("--isa has no effect but on the cpu back end");
    }
    if (choice.opencl.allow_inexact && choice.kind == BACKEND_AUTO) {
        warn("--backend auto uses exact devices only, so --allow-inexact has no effect");
    }
    if (has_device) {
        backend_choice_try_device(&choice);
    }
    return choice;
}

// If the default device crashes, the next best exact one is used.
void backend_choice_try_device(BackendChoice *choice) {
    bool is_auto = choice->kind == BACKEND_AUTO;
    MoteError crash;
    if (device_opens_safely(&choice->opencl, is_auto, &crash)) {
        return;
    }
    DeviceList *list = device_list_find();
    MoteDeviceKind worst = is_auto ? MOTE_DEVICE_ACCELERATOR : MOTE_DEVICE_CPU;
    for (MoteDeviceKind kind = MOTE_DEVICE_GPU; !choice->opencl.device && kind <= worst; kind++) {
        for (uint8_t i = 0; i < list->count && !choice->fallback[0]; i++) {
            if (list->devices[i].kind == kind && device_list_test(list, i)) {
                snprintf(choice->fallback, sizeof choice->fallback, "%u", i);
            }
        }
    }
    free(list);
    if (!choice->fallback[0]) {
        choice->crash.status = MOTE_ERROR_UNSUPPORTED;
        snprintf(choice->crash.message, sizeof choice->crash.message,
                 "cannot use the OpenCL device: %.200s in the self-test", crash.message);
    }
}

MoteBackend *backend_try_create(const BackendChoice *choice, BackendKind kind, MoteError *error) {
    assert(kind < BACKEND_KIND_COUNT);
    bool crashes = choice->crash.status != MOTE_OK;
    if (kind == BACKEND_CPU || (kind == BACKEND_AUTO && crashes)) {
        return mote_backend_create_cpu(&choice->cpu, error);
    }
    if (kind == BACKEND_REFERENCE) {
        return mote_backend_create_reference(NULL, error);
    }
    if (crashes) {
        *error = choice->crash;
        return NULL;
    }
    MoteOpenclDesc desc = choice->opencl;
    desc.device = choice->fallback[0] ? choice->fallback : desc.device;
    if (kind == BACKEND_AUTO) {
        desc.cpu = &choice->cpu;
        return mote_backend_create_auto(&desc, error);
    }
    MoteBackend *backend = mote_backend_create_opencl(&desc, error);
    if (backend && strstr(mote_backend_name(backend), "inexact)")) {
        warn("%s may give other results than the reference; 'mote devices' says why", mote_backend_name(backend));
    }
    return backend;
}

MoteBackend *backend_create(const BackendChoice *choice) {
    MoteError error;
    MoteBackend *backend = backend_try_create(choice, choice->kind, &error);
    require(backend != NULL, &error);
    return backend;
}
