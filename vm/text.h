// Builds text or bytes piece by piece. A failed allocation is remembered, so only the final call needs checking.
#ifndef MOTE_VM_TEXT_H
#define MOTE_VM_TEXT_H

#include "vm/error.h"

// Initialise it as {.bytes.allocator = ...}.
typedef struct MoteText {
    MoteBytes bytes;
    bool failed;
} MoteText;

// Appends `size` bytes for the caller to fill in, with a zero after them. Returns their address, or NULL.
char *mote_text_extend(MoteText *text, size_t size);
void mote_text_add(MoteText *text, const void *bytes, size_t size);
// Do not print floats with this, because printf formats them by the host's locale.
MOTE_PRINTF(2) void mote_text_print(MoteText *text, const char *format, ...);
// Appends the fewest digits that read back as `value`, always with a point or an exponent. `value` must be finite.
void mote_text_add_float(MoteText *text, float value);
enum { MOTE_FLOAT_TEXT_SIZE = 48 };
// Writes what mote_text_add_float would append into `spelling`, and returns `spelling`.
const char *mote_spell_float(char spelling[MOTE_FLOAT_TEXT_SIZE], float value);
// Hands the bytes over, or releases them if any allocation failed.
bool mote_text_finish(MoteText *text, MoteBytes *result, MoteError *error);

// Returns the float nearest to `size` bytes of the form [sign] digits [. digits] [e [sign] digits], in any locale.
float mote_parse_float(const char *digits, size_t size);

#endif
