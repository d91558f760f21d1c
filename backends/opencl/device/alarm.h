// Keeps a failure that a driver reports through the context's callback, until the next wait. The callback may come from
// any thread.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_ALARM_H
#define MOTE_BACKENDS_OPENCL_DEVICE_ALARM_H

#include <stdatomic.h>

#include "backends/opencl/device/api.h"

enum { MOTE_CL_THREADS = 2 }; // The calling thread, and the one that builds in the background.

typedef struct MoteClAlarm {
    atomic_uintptr_t muted[MOTE_CL_THREADS]; // Each is the identity of a thread, or 0.
    atomic_uint state;                       // 0 while there is no message, 1 while one is being written, and then 2.
    char message[160];
} MoteClAlarm;

// The callback of a context, whose user data is the alarm.
void CL_CALLBACK mote_cl_alarm_raise(const char *message, const void *details, size_t size, void *context);
// Returns false and sets the error if a failure has been reported since the last check.
bool mote_cl_alarm_check(MoteClAlarm *alarm, MoteError *error);

// Between these two, reports on this thread are ignored. That is for calls whose own results say what went wrong, and
// which harm nothing else. Pairs may nest. The second takes what the first returned.
atomic_uintptr_t *mote_cl_alarm_mute(MoteClAlarm *alarm);
void mote_cl_alarm_unmute(atomic_uintptr_t *muted);

#endif
