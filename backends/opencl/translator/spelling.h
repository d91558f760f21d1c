// How an effect's names and values are spelled in OpenCL C. No text of an effect reaches a program in any other way.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_SPELLING_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_SPELLING_H

#include "backends/opencl/translator/binding.h"

// Strings are returned by value, so that one call can take several. Such a string is valid until the statement ends.
typedef struct MoteClSafeName {
    char text[33];
} MoteClSafeName;

typedef struct MoteClSpelling {
    char text[96];
} MoteClSpelling;

// Returns the start of `name`, with `_` for all but ASCII letters and digits. It needs a prefix to be an identifier.
MoteClSafeName mote_cl_safe_name(const char *name);
// Returns the end of `text`, made safe for a line comment.
MoteClSpelling mote_cl_spell_comment(const char *text);

// Returns "float" or "uint". Ints and bools are both uints in a kernel.
const char *mote_cl_spell_type(MoteScalar scalar);
MoteClSpelling mote_cl_spell_constant(MoteScalar scalar, uint32_t bits);
// Returns a literal, or the name of a variable. No two values of a stage's body have the same name.
MoteClSpelling mote_cl_spell_value(const MoteEffect *effect, const MoteStage *stage, MoteOperand operand);
// Returns the name of the variable that holds a slot of the stage's `usage.inputs`.
MoteClSpelling mote_cl_spell_input(const MoteEffect *effect, const MoteStage *stage, uint32_t instance_slot);
MoteClSpelling mote_cl_spell_binding(const MoteEffect *effect, MoteClBinding binding);

// Returns the operand that reads an instance slot. No operand reads the first row of a table, so for such a slot the
// result is in MOTE_SPACE_NONE, and its offset is the table.
MoteOperand mote_cl_input_operand(const MoteEffect *effect, const MoteStage *stage, uint32_t instance_slot);

#endif
