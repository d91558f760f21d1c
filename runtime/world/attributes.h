// Views of one attribute of an instance's rows, whether it is stored, `fixed`, or still has its default.
#ifndef MOTE_RUNTIME_WORLD_ATTRIBUTES_H
#define MOTE_RUNTIME_WORLD_ATTRIBUTES_H

#include "mote/world.h"
#include "runtime/storage/batch.h"
#include "vm/builtins.h"

// Component c of row r is `words[c * stride + r * pitch]`. A view may point into itself, so it must not be moved.
typedef struct MoteAttributeView {
    const uint32_t *words;
    size_t stride;
    size_t pitch; // 0 if every row has the same value.
    MoteMapping mapping;
    uint32_t defaults[4]; // The value of a built-in attribute that is neither stored nor fixed.
} MoteAttributeView;

// Opens a built-in attribute of floats. Close the view after a failure too.
bool mote_attribute_open(MoteAttributeView *view, const MoteStore *store, uint32_t instance, MoteAttributeId id,
                         MoteError *error);
// Writes an attribute of all the instance's rows for the host. mote_table_find_attribute must have found `name`, and
// given its `type`.
bool mote_attribute_read(const MoteStore *store, uint32_t instance, const char *name, MoteType type, char *values,
                         MoteError *error);

static inline void mote_attribute_close(MoteAttributeView *view) { mote_unmap(&view->mapping); }

static inline float mote_attribute_at(const MoteAttributeView *view, uint32_t row, uint32_t component) {
    return float_of(view->words[component * view->stride + row * view->pitch]);
}

#endif
