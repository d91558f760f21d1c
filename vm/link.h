// Linking: verifying an effect as it was stored, and deriving the rest of it.
#ifndef MOTE_VM_LINK_H
#define MOTE_VM_LINK_H

#include "vm/effect.h"

// What the verifier refused, so that the assembler can point at its line.
typedef struct MoteVerifyError {
    const MoteProgram *program; // NULL if it is no instruction.
    uint32_t instruction;       // May be the instruction count, for a flaw at the program's end.
    const char *reason;
} MoteVerifyError;

bool mote_effect_link(MoteEffect *effect, MoteVerifyError *flaw, MoteError *error);

// The steps of linking, in order.

// What is wrong with anything but the programs, or NULL.
const char *mote_verify_declarations(const MoteEffect *effect);
// Also derives each program's depth, and the columns of the outbox. Fails with no flaw if memory runs out.
bool mote_verify_stage(const MoteEffect *effect, MoteStage *stage, MoteArena *scratch, MoteVerifyError *flaw);
bool mote_find_usage(MoteEffect *effect, MoteStage *stage);

// Why an operator, or an Engine slot, cannot stand in the body of this stage; NULL if it can.
const char *mote_op_misplaced(MoteOp op, MoteStageKind kind, bool over_particles);
const char *mote_engine_misplaced(uint32_t slot, MoteStageKind kind, bool over_particles);

#endif
