// How an effect's names and values are spelled in OpenCL C. No text of an effect reaches a program by any other way.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_SPELLING_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_SPELLING_H

#include "backends/opencl/translator/signature.h"

// These come back by value, so that several can stand in one call. Their text lasts until that statement ends.
typedef struct MoteSafeName {
    char text[33];
} MoteSafeName;

typedef struct MoteSpelling {
    char text[96];
} MoteSpelling;

// The start of `name`, with `_` for all but ASCII letters and digits. It needs a prefix to make an identifier.
MoteSafeName mote_safe_name(const char *name);
// The end of `text`, fit to stand in a line comment.
MoteSpelling mote_spell_comment(const char *text);

// "float" or "uint".
const char *mote_spell_type(MoteScalar scalar);
MoteSpelling mote_spell_constant(MoteScalar scalar, uint32_t bits);
// A literal, or the name of a variable. No two values of a stage's body have the same name.
MoteSpelling mote_spell_value(const MoteEffect *effect, const MoteStage *stage, MoteOperand operand);
// The variable that holds one of usage.inputs.
MoteSpelling mote_spell_input(const MoteEffect *effect, const MoteStage *stage, uint32_t instance_slot);
MoteSpelling mote_spell_binding(const MoteEffect *effect, MoteBinding binding);

// The operand that reads an instance slot, or one in MOTE_SPACE_NONE for the start of a table.
MoteOperand mote_input_operand(const MoteEffect *effect, const MoteStage *stage, uint32_t instance_slot);

#endif
