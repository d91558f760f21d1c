// The built-in attributes and render streams, and the form of a name, on which the compiler and the player must agree.
#ifndef MOTE_VM_BUILTINS_H
#define MOTE_VM_BUILTINS_H

#include "mote/effect.h"

#define MOTE_BUILTIN_PREFIX "Builtin."

// The Source values that hold a parent's place in the world for SourceLocation, and whether there is one.
#define MOTE_WORLD_POSITION MOTE_BUILTIN_PREFIX "WorldPosition"
#define MOTE_HAS_WORLD_POSITION MOTE_BUILTIN_PREFIX "HasWorldPosition"

// The built-in stream that drops a record. A renderer has it only if its program writes it.
#define MOTE_VISIBLE "Visible"

// Returns one of the streams that every renderer of a kind begins with, or NULL past the last. Its slot is not set.
const MoteVariable *mote_builtin_stream(MoteRendererKind kind, uint32_t index);
// Returns the name of the built-in stream that says how large a particle is.
const char *mote_size_stream(MoteRendererKind kind);

typedef enum MoteAttributeId {
#define MOTE_ATTRIBUTE(id, ...) MOTE_ATTRIBUTE_##id,
#include "vm/attributes.def"
    MOTE_ATTRIBUTE_COUNT
} MoteAttributeId;

typedef struct MoteAttribute {
    MoteAttributeId id;
    const char *name;
    MoteType type;
    bool always_known; // If it is not stored, it has the value `at_birth`, whether or not the effect names it.
    float at_birth[4]; // The value of each component until it is written.
} MoteAttribute;

const MoteAttribute *mote_attribute(MoteAttributeId id);
// Returns the built-in attribute with this name, or NULL.
const MoteAttribute *mote_builtin_attribute(const char *name);

static inline bool mote_is_digit(int letter) { return letter >= '0' && letter <= '9'; }
static inline bool mote_starts_word(int letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

// Returns whether `text` is words of ASCII letters, digits and underscores, joined by dots. No word begins with a
// digit.
bool mote_is_name(const char *text);

#endif
