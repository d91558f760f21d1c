// The back ends that run on the processor. Every back end gives the same bits, and differs only in speed.
//
// A back end outlives the worlds that use it, and one thread uses it at a time.
#ifndef MOTE_BACKEND_H
#define MOTE_BACKEND_H

#include "mote/base.h"

typedef struct MoteBackend MoteBackend;

typedef enum MoteIsa {
    MOTE_ISA_BEST,
    MOTE_ISA_SCALAR,
    MOTE_ISA_SSE2,
    MOTE_ISA_AVX2,
    MOTE_ISA_AVX512,
    MOTE_ISA_NEON,
} MoteIsa;

// "scalar", "sse2", "avx2", "avx512" or "neon"; NULL past the last. MOTE_ISA_BEST gives the name of the one it picks.
MOTE_API const char *mote_isa_name(MoteIsa isa);
// Whether this build has the instruction set, and this machine can run it.
MOTE_API bool mote_isa_is_supported(MoteIsa isa);

// The host's job system.
typedef struct MoteJobs {
    // Calls job(argument, i) once for each i below `count`, on any threads and in any order, and returns when all are
    // done. `count` is at most the thread count, and no job waits for another.
    void (*run)(void *context, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count);
    void *context;
} MoteJobs;

// Zero means default.
typedef struct MoteCpuDesc {
    MoteIsa isa;
    uint32_t thread_count; // The calling thread is one of them. By default, one for each core.
    MoteJobs jobs;         // By default, threads of the back end's own.
    MoteAllocator allocator;
    uint64_t reserved[4]; // Room for later members: leave it zero.
} MoteCpuDesc;

// The SIMD interpreter. `desc` may be NULL.
MOTE_API MoteBackend *mote_backend_create_cpu(const MoteCpuDesc *desc, MoteError *error);
// One particle and one instruction at a time: slow, plain, and what the others are checked against.
MOTE_API MoteBackend *mote_backend_create_reference(const MoteAllocator *allocator, MoteError *error);
// `backend` may be NULL.
MOTE_API void mote_backend_destroy(MoteBackend *backend);

// For people: "cpu (avx2, 4 threads)".
MOTE_API const char *mote_backend_name(const MoteBackend *backend);
// The kernels started on a device so far, and the waits for its data. Both stay 0 on the processor.
MOTE_API uint64_t mote_backend_launch_count(const MoteBackend *backend);
MOTE_API uint64_t mote_backend_read_back_count(const MoteBackend *backend);

#endif
