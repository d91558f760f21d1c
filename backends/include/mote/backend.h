// The back ends that run on the processor. Every back end gives the same bits, and differs only in speed.
//
// A back end must outlive the worlds that use it, and only one thread may use it at a time.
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

// Returns "scalar", "sse2", "avx2", "avx512" or "neon", or NULL for a value past the last. For MOTE_ISA_BEST, it
// returns the name of the instruction set that would be chosen.
MOTE_API const char *mote_isa_name(MoteIsa isa);
// Returns whether this build has the instruction set, and this machine can run it.
MOTE_API bool mote_isa_is_supported(MoteIsa isa);

// The host's job system.
typedef struct MoteJobs {
    // Calls job(argument, i) once for each i below `count`, on any threads and in any order, and returns when all are
    // done. `count` is at most the thread count, and no job waits for another.
    void (*run)(void *context, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count);
    void *context;
} MoteJobs;

// When the CPU back end turns a program into machine code, which gives the interpreter's bits in less time. It can do
// so on x86-64 with AVX2 or AVX-512. Anywhere else, and where the system refuses executable memory, the interpreter
// runs.
typedef enum MoteNativeMode {
    MOTE_NATIVE_WHEN_HOT, // Once the program has run a few times, for under a millisecond at the end of each step.
    MOTE_NATIVE_OFF,
    MOTE_NATIVE_AHEAD, // When its effect is added to a world, or for a render program, when it is first used.
} MoteNativeMode;

// The settings of the CPU back end. A member that is zero takes its default.
typedef struct MoteCpuDesc {
    MoteIsa isa;
    uint32_t thread_count; // This includes the calling thread. The default is one thread for each core.
    MoteJobs jobs;         // By default, the back end starts its own threads.
    MoteAllocator allocator;
    MoteNativeMode native;
    // The most bytes that native code and its data may take, by default 64 MiB. That much address space is reserved
    // from the system with the first effect, not from `allocator`. Programs that do not fit stay on the interpreter.
    uint32_t native_memory_limit;
    uint64_t reserved[3]; // Reserved for later members. It must be zero.
} MoteCpuDesc;

// Creates the CPU back end: a SIMD interpreter with a code generator. `desc` may be NULL.
MOTE_API MoteBackend *mote_backend_create_cpu(const MoteCpuDesc *desc, MoteError *error);
// Creates the reference back end, which runs one particle and one instruction at a time. It is slow and simple, and the
// other back ends are checked against it. `allocator` may be NULL.
MOTE_API MoteBackend *mote_backend_create_reference(const MoteAllocator *allocator, MoteError *error);
// `backend` may be NULL.
MOTE_API void mote_backend_destroy(MoteBackend *backend);

// Returns a description for people, such as "cpu (avx2, 4 threads)".
MOTE_API const char *mote_backend_name(const MoteBackend *backend);
// These count the kernels started on a device so far, and all blocking waits for it. Both stay 0 on the processor.
MOTE_API uint64_t mote_backend_launch_count(const MoteBackend *backend);
MOTE_API uint64_t mote_backend_read_back_count(const MoteBackend *backend);

// What a back end's native code takes. No world counts this memory.
typedef struct MoteNativeStatus {
    bool is_on;            // It is false if the back end generates no code, or the system has refused it.
    size_t program_count;  // The programs that have native code. A stage has up to four.
    size_t code_bytes;     // The executable pages.
    size_t data_bytes;     // The plans and constants, and the generator's scratch memory while it is at work.
    size_t reserved_bytes; // The address space that both come from.
    uint64_t reserved[4];
} MoteNativeStatus;

MOTE_API MoteNativeStatus mote_backend_native_status(const MoteBackend *backend);

#endif
