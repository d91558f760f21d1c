// What a world keeps for packing render streams. Its memory is not counted, so drawing never makes an instance fault.
#ifndef MOTE_RUNTIME_STREAMS_PACKER_H
#define MOTE_RUNTIME_STREAMS_PACKER_H

#include "runtime/streams/pack_plan.h"

typedef struct MotePacker {
    PackView view;
    float blend;

    // Scratch, which only grows.
    MoteRecipe recipe;
    PackRange *ranges;
    uint64_t *chosen; // A bit for each seat. All are clear between calls.
    MoteBuffer *buffer;
    uint64_t buffer_words;
} MotePacker;

// For a world whose packer is zeroed.
void mote_packer_start(MoteWorld *world);
// Releases its scratch.
void mote_packer_trim(MoteWorld *world);

// As mote_world_pack, but whatever the renderer says, it does not sort.
bool mote_world_pack_unsorted(MoteWorld *world, const MotePackDesc *desc, MoteError *error);

#endif
