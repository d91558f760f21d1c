// Placement: where each effect of a world runs, if the world's back end is a device.
//
// An exact device gives the same bits as the CPU, so a world can keep its small effects on the CPU and its large ones
// on the device, and can move an effect while it plays. No hash, packed record or count of memory depends on placement,
// and no snapshot holds it. The rules of mote/world.h hold here too.
#ifndef MOTE_PLACEMENT_H
#define MOTE_PLACEMENT_H

#include "mote/world.h"

typedef enum MotePlacement {
    MOTE_PLACEMENT_DEVICE,
    MOTE_PLACEMENT_CPU,
    // The effect begins on the CPU. It moves to the device while its steps do enough work to gain from that, once its
    // kernels have been built in the background. It stays on the CPU if the device is inexact or cannot take it.
    MOTE_PLACEMENT_AUTO,
} MotePlacement;

// Adds the effect to the world if it is not there, and moves all its instances. A move to the device may have to wait
// for kernels to be built. On failure the effect stays where it was. In a world without a device, only
// MOTE_PLACEMENT_DEVICE is an error. A reload keeps the placement.
MOTE_API bool mote_world_place_effect(MoteWorld *world, const MoteEffect *effect, MotePlacement placement,
                                      MoteError *error);
// Sets the placement of the effects that are added later. It begins as MOTE_PLACEMENT_AUTO on a back end from
// mote_backend_create_auto, and as MOTE_PLACEMENT_DEVICE on any other device.
MOTE_API bool mote_world_set_default_placement(MoteWorld *world, MotePlacement placement, MoteError *error);

// Whether the effect is in the world, and on its device at present.
MOTE_API bool mote_world_effect_is_on_device(const MoteWorld *world, const MoteEffect *effect);

#endif
