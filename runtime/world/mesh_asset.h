// What a shared mesh has beside its triangles: surfaces, a skin, colours and a skeleton.
#ifndef MOTE_RUNTIME_WORLD_MESH_ASSET_H
#define MOTE_RUNTIME_WORLD_MESH_ASSET_H

#include "mote/assets.h"
#include "runtime/storage/asset.h"

// Returns the columns of a shared mesh that is given `count` of them. A level has those up to its surfaces, and any
// mesh with more has all, so that most effects can read it in place.
MoteLayout mote_mesh_asset_columns(uint32_t count);

// Checks those members of a description, whatever its kind.
bool mote_mesh_asset_check(const MoteAssetDesc *desc, MoteError *error);

// Each of these gives the asset its skeleton, whose `data` stays NULL if there is no memory. The first also writes the
// other members of the description to the asset's rows. In the second, `skeleton` may be NULL.
void mote_mesh_asset_write(MoteAsset *asset, const MoteAssetDesc *desc, uint32_t *data);
void mote_mesh_asset_copy_skeleton(MoteAsset *asset, const MoteTable *skeleton);

#endif
