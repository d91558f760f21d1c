// The calling convention of generated code. A fragment's function takes one argument, the frame, and reaches all other
// memory through it. It calls nothing and leaves the stack alone.
#ifndef MOTE_BACKENDS_CPU_GENERATOR_FRAME_H
#define MOTE_BACKENDS_CPU_GENERATOR_FRAME_H

#include "backends/cpu/ir/ir.h"
#include "vm/backend.h"

enum {
    MOTE_BLOCK_LANES = 512,        // The length of the longest block that has lane masks. Each plan has its own limit.
    MOTE_LONG_BLOCK_LANES = 16384, // The most lanes that a fragment without loops can run.
    MOTE_SPILL_BYTES = 16384,      // A fragment that would spill more is not generated.
};

// The arrays in a frame that have a bit for each lane.
typedef enum MoteLaneFlags {
    MOTE_FLAGS_ACTIVE,
    MOTE_FLAGS_KILLED,     // A `kill` sets bits here. It may also set those of lanes that are not active at level 0.
    MOTE_FLAGS_LINE_START, // The lane's cell is the first along x.
    MOTE_FLAGS_LINE_END,   // It is the last.
    MOTE_FLAGS_COUNT
} MoteLaneFlags;

// The frame's `pointers` are a plan's registers, and then these.
enum {
    MOTE_POINTER_SCRATCH = 1, // Entry 0 is what a plan without registers takes for its first.
    MOTE_POINTER_CONSTANTS,
    // MOTE_IR_LIST_NEIGHBORS sets these three.
    MOTE_POINTER_LISTS,
    MOTE_POINTER_INDICES, // The NEIGHBOR_INDEX column.
    MOTE_POINTER_RECORDS, // The gathered records, from the record of zeros on.
    MOTE_POINTER_COLUMNS, // The first of the plan's `columns`. Row 0 of each can be read even if its table has no rows.
};

typedef struct MoteFragmentFrame {
    uint64_t lanes; // The lanes to run, in whole vectors.
    int64_t fuel;   // The function returns MOTE_FAULT_BUDGET soon after its loops have jumped back this often.
    uint32_t *const *pointers;

    uint64_t saved[29];    // The function keeps the caller's registers here.
    uint32_t lane_bits[8]; // Word k is 1 << k.
    _Alignas(MOTE_ALIGNMENT) uint16_t flags[MOTE_FLAGS_COUNT][MOTE_LONG_BLOCK_LANES / 16];
    unsigned char spills[MOTE_SPILL_BYTES];
    uint32_t passes[MOTE_IR_MAX_FRAGMENT_LOOPS][MOTE_BLOCK_LANES]; // It receives each lane's passes of each loop.
} MoteFragmentFrame;

// If it returns a fault, it has stopped early. It notices MOTE_FAULT_LOOP only in a loop that is far past the limit, so
// the caller must still check `passes`.
typedef MoteFault MoteFragmentFunction(MoteFragmentFrame *frame);

// A generated fragment, and what its caller must know.
typedef struct MoteFragment {
    MoteFragmentFunction *function;
    const uint32_t *constants;
    bool reads_mask;
    bool kills;
    uint32_t loop_count;
    uint32_t pass_work[MOTE_IR_MAX_FRAGMENT_LOOPS]; // The MoteCharge.pass_work of each loop.
} MoteFragment;

#endif
