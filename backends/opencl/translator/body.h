// The state of translating one stage, and the translation of its instructions.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_BODY_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_BODY_H

#include "backends/opencl/translator/spelling.h"
#include "vm/text.h"

typedef struct MoteTranslation {
    const MoteEffect *effect;
    const MoteStage *stage;
    const uint64_t *curve_offsets;
    MoteArena *arena;
    MoteText *text;
} MoteTranslation;

// Calls `visit` for each value that the body reads or writes, in the order in which it does.
void mote_visit_values(const MoteStage *stage, void *context,
                       void (*visit)(void *context, uint32_t instruction, MoteOperand value, bool written));

// Writes the body's locals and statements. Its other values must be in variables. False if the arena has no memory.
bool mote_translate_body(const MoteTranslation *translation);

#endif
