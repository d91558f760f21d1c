// Recognises an emitter_update that has nothing left to do.
//
// The compiler wraps the stage in one `if` on whether the emitter still runs, which is called its guard. If the test
// reads only ints and bools of the Emitter namespace, then nothing but the stage itself can change it. So once it
// fails, the emitter is dormant: its emitter_update can be left out for that instance, and no result changes.
#ifndef MOTE_RUNTIME_STORAGE_GUARD_H
#define MOTE_RUNTIME_STORAGE_GUARD_H

#include "vm/effect.h"

// Returns the index of the stage's guard among its instructions, or MOTE_NONE if it has none.
uint32_t mote_find_guard(const MoteEffect *effect, const MoteStage *stage);
// Evaluates a guard for the instance whose slot s is `words[s * stride]`.
bool mote_guard_holds(const MoteEffect *effect, const MoteStage *stage, uint32_t guard, const uint32_t *words,
                      size_t stride);

#endif
