// Linking verifies an effect as it was stored, and computes its derived members.
#ifndef MOTE_VM_LINK_H
#define MOTE_VM_LINK_H

#include "vm/effect.h"

// What the verifier refused and where, so that the assembler can report the line.
typedef struct MoteVerifyError {
    const MoteProgram *program; // NULL if the error is in a declaration.
    uint32_t instruction;       // It equals the instruction count for an error at the end of the program.
    const char *reason;
} MoteVerifyError;

// Returns false if the effect is not valid, or if there is no memory. Only in the first case is a reason set.
bool mote_effect_link(MoteEffect *effect, MoteVerifyError *failure, MoteError *error);

// The phases of linking, in order.

// Verifies everything except the programs. Returns what is wrong, or NULL.
const char *mote_verify_declarations(const MoteEffect *effect);
// Verifies a stage's programs, and derives their depth and the columns of the outbox. If memory runs out, it fails with
// no reason set.
bool mote_verify_stage(const MoteEffect *effect, MoteStage *stage, MoteArena *scratch, MoteVerifyError *failure);
// Derives the stage's MoteUsage and `forwards`. Returns false if there is no memory.
bool mote_find_usage(MoteEffect *effect, MoteStage *stage);
// Derives the `dependences` of a render stage. Returns false if there is no memory.
bool mote_find_dependences(MoteEffect *effect, MoteStage *stage);

// Returns whether a declared box has finite corners, in order.
bool mote_box_is_valid(const MoteBox *box);

// These return why an operator or an Engine slot cannot be used in the body of such a stage, or NULL if it can.
const char *mote_op_stage_error(MoteOp op, MoteStageKind kind, bool over_particles);
const char *mote_engine_stage_error(uint32_t slot, MoteStageKind kind, bool over_particles);

#endif
