// The thresholds at which the back end changes its technique. None of them changes a result.
//
// Tests lower them, so that small effects take the paths that only large ones take by default.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_TUNING_H
#define MOTE_BACKENDS_CPU_SCHEDULE_TUNING_H

#include "mote/backend.h"

enum { MOTE_MAX_TASKS_PER_THREAD = 8 };

typedef struct MoteCpuTuning {
    uint32_t work_per_thread;       // The additions that are worth waking one thread for.
    uint32_t pack_words_per_thread; // The words of a packing that are worth waking one thread for.
    uint32_t tasks_per_thread;      // With several, a thread that starts late or runs slowly delays nobody.
    // Tasks are multiples of this many elements, or of the plan's block if that is shorter. It is a power of two.
    uint32_t task_alignment;
    uint32_t cached_words;           // A dispatch whose columns have more words than this prefetches them.
    uint32_t non_temporal_bytes;     // Packed records of this size would evict the particles, so they bypass the cache.
    uint32_t min_tombstone_rows;     // Shorter ranges are compacted at once. It is a power of two.
    uint32_t rows_per_tombstone;     // With denser tombstones, running over them costs more than compaction does.
    uint32_t eager_updates;          // After a `compact`, this many runs of particle_update compact as they go.
    uint32_t min_cell_order_rows;    // Shorter ranges run in the order of their rows.
    uint32_t loop_check_interval;    // The loop passes between checks of the limits. It is at least 2.
    uint32_t generation_nanoseconds; // After this long, a step begins no further piece of generating code.
} MoteCpuTuning;

// Replaces the thresholds of a CPU back end that has not run anything yet.
void mote_cpu_tune(MoteBackend *backend, const MoteCpuTuning *tuning);

#endif
