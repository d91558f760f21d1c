// The words of the language that the compiler, the verifier and the disassembler must agree on.
#ifndef MOTE_VM_WORDS_H
#define MOTE_VM_WORDS_H

#include "mote/effect.h"

#define MOTE_BUILTIN_PREFIX "Builtin."

// The enums that have words. Each list is in the order of its enum.
typedef enum MoteWords {
    MOTE_WORDS_TABLE,
    MOTE_WORDS_STAGE,
    MOTE_WORDS_EDGE,
    MOTE_WORDS_RENDERER,
    MOTE_WORDS_BLEND,
    MOTE_WORDS_FACING,
    MOTE_WORDS_SORT,
    MOTE_WORDS_SPACE,     // By `local_space`.
    MOTE_WORDS_WHEN_FULL, // By `replace_oldest`.
} MoteWords;

enum { MOTE_MOST_WORDS = 10 }; // In one list.

// NULL past the last.
const char *mote_word(MoteWords words, uint32_t index);

// The streams that every renderer of a kind begins with; NULL past the last. Their slots are not filled in.
const MoteVariable *mote_builtin_stream(MoteRendererKind kind, uint32_t index);

typedef enum MoteAttributeId {
    MOTE_ATTRIBUTE_POSITION,
    MOTE_ATTRIBUTE_VELOCITY,
    MOTE_ATTRIBUTE_ROTATION,
    MOTE_ATTRIBUTE_FRAME,
    MOTE_ATTRIBUTE_RIBBON,
    MOTE_ATTRIBUTE_COLOR,
    MOTE_ATTRIBUTE_SIZE,
    MOTE_ATTRIBUTE_SCALE,
    MOTE_ATTRIBUTE_MASS,
    MOTE_ATTRIBUTE_ORIENTATION,
    MOTE_ATTRIBUTE_AXIS,
    MOTE_ATTRIBUTE_LIFETIME,
    MOTE_ATTRIBUTE_AGE,
    MOTE_ATTRIBUTE_ID,             // This and those below are read-only,
    MOTE_ATTRIBUTE_NORMALIZED_AGE, // and these two are never stored.
    MOTE_ATTRIBUTE_ALIVE,
    MOTE_ATTRIBUTE_COUNT
} MoteAttributeId;

typedef struct MoteAttribute {
    MoteAttributeId id;
    const char *name;
    MoteType type;
    bool always_known; // If it is not stored, it has the value below, whether or not the effect names it.
    float at_birth[4];
} MoteAttribute;

const MoteAttribute *mote_attribute(MoteAttributeId id);
// NULL if there is none of that name.
const MoteAttribute *mote_builtin_attribute(const char *name);

static inline bool mote_is_digit(int letter) { return letter >= '0' && letter <= '9'; }
static inline bool mote_starts_word(int letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

// Words of ASCII letters, digits and underscores, joined by dots.
bool mote_is_name(const char *text);

#endif
