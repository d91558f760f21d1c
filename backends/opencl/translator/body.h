// The state of translating one stage, and the translation of its instructions.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_BODY_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_BODY_H

#include "backends/opencl/translator/spelling.h"
#include "vm/text.h"

typedef struct MoteClTranslation {
    const MoteEffect *effect;
    const MoteStage *stage;
    const uint64_t *curve_offsets; // From mote_cl_curve_offsets.
    MoteArena *arena;
    MoteText *text;
    const bool *chosen; // For each instruction, whether it is translated. NULL chooses all.
} MoteClTranslation;

// Calls `visit` for each scalar that the chosen instructions read or write, in program order.
void mote_cl_visit_values(const MoteClTranslation *translation, void *context,
                          void (*visit)(void *context, uint32_t instruction, MoteOperand value, bool written));

// Writes the body's locals and statements. The caller has declared all other variables that the body uses. Returns
// false if the arena has no memory.
bool mote_cl_translate_body(const MoteClTranslation *translation);

#endif
