// Runs a task, block by block.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_BLOCKS_H
#define MOTE_BACKENDS_CPU_SCHEDULE_BLOCKS_H

#include "backends/cpu/schedule/task.h"

// Runs a task of the machine's dispatch. Returns whether it flagged any row that must be removed after this run.
bool mote_cpu_run_task(MoteMachine *machine, const MoteCpuTask *task);

#endif
