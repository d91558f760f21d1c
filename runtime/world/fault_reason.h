// The words in which a fault is explained to the host.
#ifndef MOTE_RUNTIME_WORLD_FAULT_REASON_H
#define MOTE_RUNTIME_WORLD_FAULT_REASON_H

#include "vm/effect.h"

enum { MOTE_STAGE_NAME_SIZE = 608 };

// Writes a name such as "Sparks.particle_update". Very long names are cut, so that a message has room for its reason.
void mote_stage_full_name(const MoteEffect *effect, const MoteStage *stage, char name[MOTE_STAGE_NAME_SIZE]);

#endif
