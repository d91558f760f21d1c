// The built-in attributes and render streams, and the form of a name, on which the compiler and the player must agree.
#ifndef MOTE_VM_WORDS_H
#define MOTE_VM_WORDS_H

#include "mote/effect.h"

#define MOTE_BUILTIN_PREFIX "Builtin."

// Returns the word of a MoteRendererKind.
typedef enum MoteWords { MOTE_WORDS_RENDERER } MoteWords;
const char *mote_word(MoteWords words, uint32_t index);

// The streams that every renderer of a kind begins with; NULL past the last. Their slots are not filled in.
const MoteVariable *mote_builtin_stream(MoteRendererKind kind, uint32_t index);

typedef enum MoteAttributeId {
#define MOTE_ATTRIBUTE(id, ...) MOTE_ATTRIBUTE_##id,
#include "vm/attributes.def"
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
