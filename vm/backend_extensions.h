// Optional extensions of the back-end contract, which save memory or time: tombstones, ping-pong buffers, workers
// and native code.
//
// None changes any result. A back end that leaves MoteBackendExtensions zero and ignores MoteRunOptions is complete.
#ifndef MOTE_VM_BACKEND_EXTENSIONS_H
#define MOTE_VM_BACKEND_EXTENSIONS_H

#include <stdbool.h>
#include <stdint.h>

struct MoteBackend;
struct MoteNativeStatus;

// The rows of killed elements that have not been removed yet. The back end defines this struct.
//
// Compacting a long range in every step would cost as much as the step itself, so `run` may leave killed elements in
// place and record them as tombstones. No MoteRange counts tombstones, and the next `run` over the same columns skips
// them. The runtime must call `compact` before anything else reads those columns, and before their rows go to other
// ranges. The one exception is a sequential packing (see MotePacking).
typedef struct MoteTombstones MoteTombstones;

// Two successive iterations over a grid need no read copy if they swap buffers: the first writes its results to the
// columns of the read copy, and the second writes its results back. Only the slots of `usage.read_copy` take part.
typedef enum MotePingPong {
    MOTE_PING_PONG_NONE, // The runtime has filled in the read copy.
    MOTE_PING_PONG_OUT,  // The slots are read from `elements`, and all their cells are written to `read_copy`.
    MOTE_PING_PONG_BACK, // The slots are read from `read_copy`, and all their cells are written to `elements`.
} MotePingPong;

// The arguments that the extensions add to one `run`. All zeros asks for none of them.
typedef struct MoteRunOptions {
    // Where the runtime keeps the tombstones of `elements`. It points to NULL until the back end creates them. If the
    // member itself is NULL, the columns have no tombstones and the run must leave none.
    MoteTombstones **tombstones;
    const struct MoteListedRun *listed; // NULL unless a command list is being recorded (see vm/command_list.h).
    MotePingPong ping_pong;             // Always MOTE_PING_PONG_NONE unless the back end `supports_ping_pong`.
} MoteRunOptions;

// A worker is a back end that does its operations on one thread, and shares its buffers and prepared effects with the
// back end that it belongs to. Several workers can run at once, on different effects. A worker never allocates: where
// it would have to, an operation fails before it has changed anything that a second call would not change alike.
typedef void MoteWorkerJob(void *argument, uint32_t index, struct MoteBackend *worker);

typedef struct MoteBackendExtensions {
    bool supports_ping_pong;
    bool packs_in_place; // A sequential packing (see MotePacking) needs none of the columns that `arrange` fills in.
    // Removes all tombstones, keeping the order of the elements. Only a back end that creates tombstones needs this.
    void (*compact)(struct MoteBackend *backend, MoteTombstones *tombstones);
    // Frees the record of tombstones without compacting. Only a back end that creates tombstones needs this.
    void (*destroy_tombstones)(struct MoteBackend *backend, MoteTombstones *tombstones);

    // A back end has all three of these, or none. It must be its own `host`.

    // Returns the number of workers that a cost is worth, which is at least 1. The unit is an addition on one element.
    uint32_t (*count_workers)(struct MoteBackend *backend, uint64_t cost);
    // Runs `job` once for each index below `count`, with a worker of its own and Mote's floating-point mode.
    void (*run_workers)(struct MoteBackend *backend, MoteWorkerJob *job, void *argument, uint32_t count);
    // Tries to give the workers the scratch memory that the back end itself has needed so far.
    void (*equip_workers)(struct MoteBackend *backend);

    // A back end that generates code while it runs has these two. The runtime calls the first once after each step,
    // while no job runs. It allocates nothing, and takes up to about a millisecond.
    void (*generate_code)(struct MoteBackend *backend);
    struct MoteNativeStatus (*native_status)(const struct MoteBackend *backend);
} MoteBackendExtensions;

#endif
