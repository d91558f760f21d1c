// Sets the joints of a world or of one instance.
#ifndef MOTE_RUNTIME_WORLD_JOINTS_H
#define MOTE_RUNTIME_WORLD_JOINTS_H

#include "runtime/storage/batch.h"

typedef struct MoteJointChange {
    const MoteTransform *joints;
    uint32_t count; // 0 takes the joints away.
    bool teleports;
    bool is_posed; // The host asks for it.
} MoteJointChange;

// Returns the name of the joints of the asset that is called `owner`, with a use, or NULL.
MoteAssetName *mote_hold_joints_name(MoteAssetLibrary *library, const char *owner, MoteError *error);

bool mote_set_world_joints(MoteAssetLibrary *library, MoteAssetName *name, MoteJointChange change, MoteError *error);
bool mote_set_instance_joints(MoteStore *store, uint32_t instance, MoteJointChange change, MoteError *error);

#endif
