// Runs one stage, written instruction by instruction, straight on a back end: with no compiler and no player, so that a
// test can reach programs and ranges that those never make.
#ifndef MOTE_TESTS_BACKENDS_CPU_RIG_H
#define MOTE_TESTS_BACKENDS_CPU_RIG_H

#include "mote/backend.h"
#include "vm/backend.h"

enum { TABLE_PARTICLES, TABLE_GRID, TABLE_NEIGHBORS, TABLE_EVENT, TABLE_COUNT };

// Particles, cells, and the Emitter, User and Source values all have these slots. The first three are the Position.
enum { FLOAT_SLOT = 0, FLOAT_SLOTS = 6, INT_SLOT = 6, INT_SLOTS = 3, BOOL_SLOT = 9, ID_SLOT = 10, SLOTS = 11 };

enum { GRID_X = 19, GRID_Y = 7, GRID_Z = 3, MAX_EVENTS = 4 };

typedef enum RigStage { ON_HOST, AT_BIRTH, IN_UPDATE, OVER_PARTICLES, OVER_GRID, RIG_STAGES } RigStage;

typedef struct Rig {
    MoteEffect *effect;
    MoteStage *stage;
    RigStage kind;
} Rig;

Rig rig_begin(RigStage kind);
void rig_end(Rig *rig);

MoteOperand rig_float(Rig *rig, float value);
MoteOperand rig_int(Rig *rig, uint32_t value);
MoteOperand rig_bool(Rig *rig, bool value);
// Each new one follows the last.
MoteOperand rig_local(Rig *rig, MoteScalar scalar);
// One of the slots that the stage writes: an element's, or on the host an Emitter value.
MoteOperand rig_own(const Rig *rig, uint32_t slot);
MoteOperand rig_column(uint32_t table, uint32_t slot);

void rig_add(Rig *rig, MoteOp op, MoteOperand result, MoteOperand a, MoteOperand b);
// Adds an instruction whose result is a new local.
MoteOperand rig_value(Rig *rig, MoteScalar scalar, MoteOp op, MoteOperand a, MoteOperand b);
// Adds an `emit` whose payload is the element.
void rig_emit(Rig *rig, MoteOperand count);
// Fails the test unless the program passes the verifier.
void rig_link(Rig *rig);

// What to run it on. Words are drawn from the seed.
typedef struct Crowd {
    uint64_t seed;
    uint32_t instances;
    uint32_t fewest; // Particles of an instance.
    uint32_t most;
    bool scattered;       // With gaps between ranges and instances, and out of order.
    bool any_bits;        // Words are any bits or the hard cases of arithmetic; by default small numbers.
    uint64_t pass_budget; // Of each range; by default none.
    double *profile;
} Crowd;

typedef struct Outcome {
    uint32_t *words; // All that the run must agree on, with every NaN the same.
    size_t count;
    uint32_t faults[MOTE_FAULT_BUDGET + 1]; // How many ranges had each.
    uint32_t killed;
} Outcome;

// The caller frees the words.
Outcome rig_run(const Rig *rig, Crowd crowd, MoteBackend *backend);
// Fails the test unless the two agree. Frees the words of `actual`.
void rig_assert_same(Outcome expected, Outcome actual, const char *backend, uint64_t seed);
// Runs on the reference, and on every instruction set with so many threads. Returns the outcome without its words.
Outcome rig_check(const Rig *rig, Crowd crowd, uint32_t thread_count);

#endif
