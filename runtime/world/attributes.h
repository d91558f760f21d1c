// Where an attribute of a table's rows can be found.
#ifndef MOTE_RUNTIME_WORLD_ATTRIBUTES_H
#define MOTE_RUNTIME_WORLD_ATTRIBUTES_H

#include "runtime/world/world.h"
#include "vm/words.h"

// A built-in attribute of one lane's particles, stored or not. Component c of row r is words[c * stride + r * pitch].
typedef struct MoteAttributeView {
    const uint32_t *words;
    size_t stride;
    size_t pitch;
    MoteWindow window;
    uint32_t at_birth[4];
} MoteAttributeView;

// The view must not move while it is open. It needs closing after a failure too.
bool mote_attribute_open(MoteAttributeView *view, const MoteStore *store, uint32_t lane, MoteAttributeId id,
                         MoteError *error);

static inline void mote_attribute_close(MoteAttributeView *view) { mote_window_close(&view->window); }

static inline float mote_attribute_at(const MoteAttributeView *view, uint32_t row, uint32_t component) {
    return float_of(view->words[component * view->stride + row * view->pitch]);
}

#endif
