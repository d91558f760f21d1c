// Records the first failure that the context's callback reports, unless its thread is muted.
#include "vm/threads_platform.h"

#include "backends/opencl/device/alarm.h"

#include <stdio.h>

static bool is_muted(MoteClAlarm *alarm) {
    bool found = false;
    for (size_t i = 0; i < MOTE_CL_THREADS; i++) {
        found |= atomic_load(&alarm->muted[i]) == thread_identity();
    }
    return found;
}

void CL_CALLBACK mote_cl_alarm_raise(const char *message, const void *details, size_t size, void *context) {
    (void)details;
    (void)size;
    MoteClAlarm *alarm = context;
    unsigned quiet = 0;
    // Oclgrind 21.10 passes no context.
    if (alarm && !is_muted(alarm) && atomic_compare_exchange_strong(&alarm->state, &quiet, 1)) {
        snprintf(alarm->message, sizeof alarm->message, "%s", message ? message : "");
        atomic_store(&alarm->state, 2);
    }
}

bool mote_cl_alarm_check(MoteClAlarm *alarm, MoteError *error) {
    if (atomic_load(&alarm->state) != 2) {
        return true;
    }
    mote_fail(error, MOTE_ERROR_DEVICE, "the OpenCL driver reports a failure: %s", alarm->message);
    atomic_store(&alarm->state, 0);
    return false;
}

atomic_uintptr_t *mote_cl_alarm_mute(MoteClAlarm *alarm) {
    for (size_t i = 0; i < MOTE_CL_THREADS && !is_muted(alarm); i++) {
        uintptr_t vacant = 0;
        if (atomic_compare_exchange_strong(&alarm->muted[i], &vacant, thread_identity())) {
            return &alarm->muted[i];
        }
    }
    return NULL;
}

void mote_cl_alarm_unmute(atomic_uintptr_t *muted) {
    if (muted) {
        atomic_store(muted, 0);
    }
}
