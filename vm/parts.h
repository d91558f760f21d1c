// The parts of an asset: tables that belong to a mesh or a texture, and that are in an effect only if it uses them.
//
// A part is named after its owner, as `Level.Joints` is, and comes after it. A back end reads it like any other asset.
//
//   Joints      Where the owner stands in the world. The host sets them, apart from the owner's rows.
//   Skeleton    A mesh's joints at rest. It comes with the mesh's rows.
//   Hierarchy   The tree that ray casts walk (see vm/hierarchy.h). It is built from the mesh's rows and never stored,
//               so no file or snapshot can forge one.
#ifndef MOTE_VM_PARTS_H
#define MOTE_VM_PARTS_H

#include "vm/effect.h"

// Returns the word that follows the owner's name and a dot, or NULL if the kind is not that of a part.
const char *mote_part_word(MoteTableKind kind);
// Whether a table of the kind `owner` can have the part.
bool mote_can_have_part(MoteTableKind owner, MoteTableKind part);
// Whether `part` has the name that its kind has under `owner`, and `owner` can have it.
bool mote_is_part_of(const MoteTable *part, const MoteTable *owner);

// Fills in the `owner` and the `parts` of each MoteAssetInfo. Returns what is wrong, or NULL.
const char *mote_link_parts(MoteEffect *effect);

// Builds the hierarchy of a mesh as a table in an arena. Returns NULL if there is no memory.
const MoteTable *mote_build_hierarchy_table(const MoteTable *mesh, MoteArena *arena);

#endif
