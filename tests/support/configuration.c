// Lists the configurations that tests run effects in, and creates their back ends.
#define _POSIX_C_SOURCE 200809L
#include "tests/support/configuration.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "backends/cpu/generator/target.h"
#include "backends/cpu/schedule/tuning.h"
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

bool configuration_has_native(MoteIsa isa) { return mote_isa_is_supported(isa) && mote_find_target(isa); }

Configurations configurations_on_processor(void) {
    static const uint32_t thread_counts[] = {1, 2, 7};
    static const Thresholds thresholds[] = {THRESHOLDS_DEFAULT, THRESHOLDS_LOWEST, THRESHOLDS_LOW};
    Configurations list = {0};
    add_optimized_and_not(&list, (Configuration){.kind = BACKEND_REFERENCE});
    for (MoteIsa isa = MOTE_ISA_SCALAR; mote_isa_name(isa) != NULL; isa++) {
        for (int i = 0; i < 3 && mote_isa_is_supported(isa); i++) {
            add_optimized_and_not(
                &list, (Configuration){BACKEND_CPU, isa, thread_counts[i], false, thresholds[i], MOTE_NATIVE_OFF});
        }
        for (int i = 0; i < 3 && configuration_has_native(isa); i++) {
            add(&list, (Configuration){BACKEND_CPU, isa, thread_counts[i], i == 1, thresholds[i], MOTE_NATIVE_AHEAD});
        }
    }
    add(&list, (Configuration){.kind = BACKEND_CPU, .thread_count = 7});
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
    add(&list, (Configuration){
                   .kind = BACKEND_CPU, .thread_count = 7, .thresholds = THRESHOLDS_LOW, .native = MOTE_NATIVE_AHEAD});
    add(&list, (Configuration){.kind = BACKEND_OPENCL});
    return list;
}

Configuration configuration_fastest(void) { return (Configuration){.kind = BACKEND_CPU}; }

// Nearly all of a test's time on PoCL goes into compiling, so this avoids two kinds of repeated work. PoCL would
// compile each kernel again for each work-group size, which is turned off here. It also unloads its built-in library,
// which takes a second to load, with its last context, so one back end is kept alive as long as the process.
static MoteBackend *create_opencl(MoteError *error) {
    static const MoteOpenclDesc desc = {.cache_folder = MOTE_KERNEL_CACHE};
    static MoteBackend *kept_alive;
    if (kept_alive == NULL) {
        setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
        kept_alive = mote_backend_create_opencl(&desc, error);
    }
    return kept_alive != NULL ? mote_backend_create_opencl(&desc, error) : NULL;
}

void configuration_tune(MoteBackend *backend, Thresholds thresholds) {
    bool lowest = thresholds == THRESHOLDS_LOWEST;
    MoteCpuTuning tuning = {
        .work_per_thread = 1,
        .pack_words_per_thread = 1,
        .tasks_per_thread = 2,
        .task_alignment = lowest ? 1 : 16,
        .cached_words = 0,
        .non_temporal_bytes = lowest ? 0 : UINT32_MAX, // Threads write their records differently in the two cases.
        .min_tombstone_rows = lowest ? 2 : 32,
        .rows_per_tombstone = lowest ? 2 : 8,
        .eager_updates = 0,
        .min_cell_order_rows = lowest ? 2 : 32,
        .loop_check_interval = lowest ? 3 : 100,
        .generation_nanoseconds = 0, // A step does one piece.
    };
    if (thresholds != THRESHOLDS_DEFAULT) {
        mote_cpu_tune(backend, &tuning);
    }
}

MoteBackend *configuration_create_backend(Configuration configuration) {
    MoteError error = {0};
    MoteBackend *backend = NULL;
    if (configuration.kind == BACKEND_REFERENCE) {
        backend = mote_backend_create_reference(NULL, &error);
    } else if (configuration.kind == BACKEND_OPENCL) {
        backend = create_opencl(&error);
    } else {
        MoteCpuDesc desc = {
            .isa = configuration.isa, .thread_count = configuration.thread_count, .native = configuration.native};
        backend = mote_backend_create_cpu(&desc, &error);
    }
    ck_assert_msg(backend != NULL, "%s", error.message);
    if (configuration.kind == BACKEND_CPU) {
        configuration_tune(backend, configuration.thresholds);
    }
    return backend;
}
