// Building text or bytes piece by piece. A failed allocation is remembered, so only the end needs checking.
#ifndef MOTE_VM_TEXT_H
#define MOTE_VM_TEXT_H

#include "vm/error.h"

// Starts as {.bytes.allocator = ...}.
typedef struct MoteText {
    MoteBytes bytes;
    bool failed;
} MoteText;

// Room for `size` more bytes, with a zero after them; or NULL.
char *mote_text_extend(MoteText *text, size_t size);
void mote_text_add(MoteText *text, const void *bytes, size_t size);
// Not for floats, which printf spells by the host's locale.
MOTE_PRINTF(2) void mote_text_print(MoteText *text, const char *format, ...);
// The fewest digits that read back exactly, always with a point or an exponent. `value` is finite.
void mote_text_add_float(MoteText *text, float value);
enum { MOTE_FLOAT_TEXT_SIZE = 48 };
// The same, into `spelling`, which it returns.
const char *mote_spell_float(char spelling[MOTE_FLOAT_TEXT_SIZE], float value);
// Hands the bytes over, or releases them if any allocation failed.
bool mote_text_finish(MoteText *text, MoteBytes *result, MoteError *error);

// The float nearest to `size` bytes of the form [sign] digits [. digits] [e [sign] digits], whatever the locale.
float mote_parse_float(const char *digits, size_t size);

#endif
