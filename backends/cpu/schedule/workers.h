// The workers of the CPU back end (see vm/backend_extensions.h), on which the runtime steps effects side by side.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_WORKERS_H
#define MOTE_BACKENDS_CPU_SCHEDULE_WORKERS_H

#include "backends/cpu/schedule/scheduler.h"

// Returns false if there is no memory.
bool mote_cpu_create_workers(MoteCpu *cpu);
void mote_cpu_destroy_workers(MoteCpu *cpu);

// These are the MoteBackendExtensions of the same names.
uint32_t mote_cpu_count_workers(MoteBackend *backend, uint64_t cost);
void mote_cpu_run_workers(MoteBackend *backend, MoteWorkerJob *job, void *argument, uint32_t count);
void mote_cpu_equip_workers(MoteBackend *backend);

#endif
