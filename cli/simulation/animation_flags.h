// The clips that --animate plays on meshes.
#ifndef MOTE_CLI_SIMULATION_ANIMATION_FLAGS_H
#define MOTE_CLI_SIMULATION_ANIMATION_FLAGS_H

#include "cli/simulation/asset_flags.h"
#include "mote/level.h"

typedef struct AnimationFlag {
    char *name;            // The name of the mesh.
    const char *clip_name; // A name or a number, or NULL for the first clip.

    MoteImportedAsset *file; // It is NULL until the mesh's file has been imported, and after that has failed.
    uint32_t clip;
    bool is_cyclic; // The clip ends in the pose in which it begins.
} AnimationFlag;

typedef struct AnimationFlags {
    AnimationFlag *items; // Each has a name of its own.
    size_t count;
} AnimationFlags;

// Checks the command line alone.
AnimationFlags animation_flags_parse(const Arguments *arguments);
// Imports the file of each mesh: the one in `assets`, or else the one that its declaration names. A failure ends the
// command.
void animation_flags_require(AnimationFlags *flags, const AssetFlags *assets, EffectFile *file);
// Imports the files again, as after a reload. A mesh that fails stops moving.
bool animation_flags_import(AnimationFlags *flags, const AssetFlags *assets, EffectFile *file, MoteError *error);
// Returns the flag for a mesh, or NULL.
AnimationFlag *animation_flags_find(const AnimationFlags *flags, const char *name);
void animation_flags_release(AnimationFlags *flags);

// Returns the joints of the looping clip at a time, placed at the owner of an instance, for the caller to free.
MoteTransform *animation_pose(const AnimationFlag *flag, double time, const MoteWorld *world, MoteInstance instance);
// Returns whether the clip starts again between two times, and the mesh jumps when it does.
bool animation_jumps(const AnimationFlag *flag, double from, double to);

#endif
