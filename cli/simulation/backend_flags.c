// Parses the flags that choose a back end, and creates the back end.
#include "cli/simulation/backend_flags.h"

#include <assert.h>
#include <string.h>

#include "cli/support/name_matcher.h"
#include "cli/support/report.h"

enum { MAX_THREADS = 1024 };

static const Flag FLAGS[] = {
    {"--backend", "NAME", "cpu (the default), opencl or reference", NULL},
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
    static const char *const names[] = {"cpu", "opencl", "reference"};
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
    if (device && choice.kind != BACKEND_OPENCL) {
        fail_usage("--device chooses an OpenCL device, so it cannot go with --backend %s", backend);
    }
    if (isa && choice.kind != BACKEND_CPU) {
        warn("--isa has no effect but on the cpu back end");
    }
    return choice;
}

MoteBackend *backend_try_create(const BackendChoice *choice, BackendKind kind, MoteError *error) {
    assert(kind < BACKEND_KIND_COUNT);
    if (kind == BACKEND_CPU) {
        return mote_backend_create_cpu(&choice->cpu, error);
    }
    if (kind == BACKEND_REFERENCE) {
        return mote_backend_create_reference(NULL, error);
    }
    MoteBackend *backend = mote_backend_create_opencl(&choice->opencl, error);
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
