// Finds the slots of an emitter that hold the same constant in every particle, although they are stored. The red, green
// and blue of a colour that only fades are the usual case. Packing need not read such a column.
#ifndef MOTE_RUNTIME_STREAMS_CONSTANT_SLOTS_H
#define MOTE_RUNTIME_STREAMS_CONSTANT_SLOTS_H

#include "vm/effect.h"

// Writes an operand for each slot: its constant, or else the slot itself. This holds only for particles that the
// effect's own programs have made.
void mote_find_constant_slots(const MoteEffect *effect, uint32_t emitter, MoteOperand *values);

#endif
