// A test rig that runs one hand-assembled stage directly on a back end. With no compiler and no player, a test can
// reach programs and ranges that those never produce.
#ifndef MOTE_TESTS_BACKENDS_CPU_RIG_H
#define MOTE_TESTS_BACKENDS_CPU_RIG_H

#include "tests/support/configuration.h"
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
// Each new local follows the previous one, so several of them form a wide operand.
MoteOperand rig_local(Rig *rig, MoteScalar scalar);
// Returns a slot that the stage can write: an element's, or on the host an Emitter value.
MoteOperand rig_slot(const Rig *rig, uint32_t slot);
MoteOperand rig_column(uint32_t table, uint32_t slot);

void rig_add(Rig *rig, MoteOp op, MoteOperand result, MoteOperand a, MoteOperand b);
// Adds an instruction whose result is a new local.
MoteOperand rig_value(Rig *rig, MoteScalar scalar, MoteOp op, MoteOperand a, MoteOperand b);
// Adds an `emit` whose payload is the element.
void rig_emit(Rig *rig, MoteOperand count);
// Fails the test unless the program passes the verifier.
void rig_link(Rig *rig);

// The instances to run the stage on. Their words are drawn at random from the seed.
typedef struct Population {
    uint64_t seed;
    uint32_t instances;
    uint32_t min_count; // The range of each instance's number of particles.
    uint32_t max_count;
    bool scattered;       // The ranges and instances have gaps between them, and are out of order.
    bool any_bits;        // Words may be any bits, or edge cases of arithmetic. Otherwise they are small numbers.
    uint64_t pass_budget; // The loop budget of each range, or 0 for no limit.
    uint64_t work_budget; // The budget of work of each instance, or 0 for no limit.
    double *profile;
    Thresholds thresholds; // If they are not the default, rig_check adds a run on three threads with these.
} Population;

typedef struct Outcome {
    uint32_t *words; // Everything that the back ends must agree on, with canonical NaNs.
    size_t count;
    uint32_t faults[MOTE_FAULT_BUDGET + 1]; // The number of ranges with each kind of fault.
    uint32_t killed;
} Outcome;

// The caller frees the words.
Outcome rig_run(const Rig *rig, Population population, MoteBackend *backend);
// Fails the test unless the two agree. Frees the words of `actual`.
void rig_assert_same(Outcome expected, Outcome actual, const char *backend, uint64_t seed);
// Checks that every instruction set, with that many threads, agrees with the reference, both on the interpreter and in
// native code. Returns the outcome without its words.
Outcome rig_check(const Rig *rig, Population population, uint32_t thread_count);

#endif
