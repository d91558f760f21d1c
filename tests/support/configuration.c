// The one list of ways to run an effect.
#define _POSIX_C_SOURCE 200809L
#include "tests/support/configuration.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "mote/opencl.h"

static void add(Configurations *list, Configuration configuration) {
    static const char *const kinds[] = {"reference", "cpu", "opencl"};
    const char *only = getenv("MOTE_TEST_BACKEND");
    if (configuration.kind == BACKEND_OPENCL && !MOTE_TEST_OPENCL) {
        return;
    }
    if (list->count == 0 || only == NULL || strcmp(only, kinds[configuration.kind]) == 0) {
        list->items[list->count++] = configuration;
    }
}

static void add_optimized_and_not(Configurations *list, Configuration configuration) {
    add(list, configuration);
    configuration.skip_optimizer = true;
    add(list, configuration);
}

Configurations configurations_on_processor(void) {
    static const uint32_t thread_counts[] = {1, 2, 7};
    Configurations list = {0};
    add_optimized_and_not(&list, (Configuration){.kind = BACKEND_REFERENCE});
    for (MoteIsa isa = MOTE_ISA_SCALAR; mote_isa_name(isa) != NULL; isa++) {
        for (int i = 0; i < 3 && mote_isa_is_supported(isa); i++) {
            add_optimized_and_not(&list, (Configuration){BACKEND_CPU, isa, thread_counts[i], false});
        }
    }
    return list;
}

Configurations configurations_all(void) {
    Configurations list = configurations_on_processor();
    add(&list, (Configuration){.kind = BACKEND_OPENCL});
    return list;
}

Configurations configurations_main(void) {
    Configurations list = {0};
    add(&list, (Configuration){.kind = BACKEND_REFERENCE});
    add(&list, (Configuration){.kind = BACKEND_CPU, .thread_count = 7});
    add(&list, (Configuration){.kind = BACKEND_OPENCL});
    return list;
}

Configuration configuration_fastest(void) { return (Configuration){.kind = BACKEND_CPU}; }

// Nearly all of a test's time on PoCL goes into compiling, so it is spared two repeats. It would compile each kernel
// again for each size of group, which tests/backends/opencl/ lets it do. And whenever its last context goes, it forgets
// its own library, which takes a second to load; so one back end lasts as long as the process.
static MoteBackend *create_opencl(MoteError *error) {
    static const MoteOpenclDesc desc = {.cache_folder = MOTE_KERNEL_CACHE};
    static MoteBackend *lasting;
    if (lasting == NULL) {
        setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
        lasting = mote_backend_create_opencl(&desc, error);
    }
    return lasting != NULL ? mote_backend_create_opencl(&desc, error) : NULL;
}

MoteBackend *configuration_create_backend(Configuration configuration) {
    MoteError error = {0};
    MoteBackend *backend = NULL;
    if (configuration.kind == BACKEND_REFERENCE) {
        backend = mote_backend_create_reference(NULL, &error);
    } else if (configuration.kind == BACKEND_OPENCL) {
        backend = create_opencl(&error);
    } else {
        MoteCpuDesc desc = {.isa = configuration.isa, .thread_count = configuration.thread_count};
        backend = mote_backend_create_cpu(&desc, &error);
    }
    ck_assert_msg(backend != NULL, "%s", error.message);
    return backend;
}
