// Shared assets: textures, fields, meshes and point clouds that any number of effects, instances and worlds read
// without a copy.
//
// An asset never changes, and its references are counted atomically, so any threads may use it at once. An instance
// reads, in this order of precedence: what it was given itself, what its world binds to the table's name, or the
// effect's own rows.
#ifndef MOTE_ASSETS_H
#define MOTE_ASSETS_H

#include "mote/world.h"

typedef struct MoteAsset MoteAsset;

// The joints that move each corner of a triangle. A corner's weights should add up to 1; if they are all 0, it follows
// its first joint.
typedef struct MoteTriangleSkin {
    int32_t joints[3][4];
    float weights[3][4];
} MoteTriangleSkin;

// A joint of a skeleton at rest.
typedef struct MoteJoint {
    float position[3]; // In the space of the mesh.
    int32_t parent;    // -1 for none.
} MoteJoint;

typedef struct MoteAssetDesc {
    MoteTableKind kind; // MOTE_TABLE_TEXTURE, MOTE_TABLE_FIELD, MOTE_TABLE_MESH or MOTE_TABLE_POINTS.
    uint32_t size[3];   // It must be 1 on the axes that the kind lacks.
    // size[0] * size[1] * size[2] rows, which are copied. A row has the components of its columns, one after another. A
    // mesh's rows are MoteTriangle, and a texture's are linear RGBA floats, from the top left.
    const void *rows;
    // The columns of a point cloud, or the one `Value` of a field, which is a float3 by default. `slot` is ignored.
    const MoteVariable *columns;
    uint32_t column_count;
    MoteAllocator allocator; // Whichever thread drops the last reference calls its `release`.

    // A mesh may have any of these, which are copied too. The first three have an entry for each triangle.
    const int32_t *surfaces;       // Numbers of the host's choice, by default 0.
    const MoteTriangleSkin *skins; // By default all follows joint 0.
    const float *colors;           // Linear RGBA for each corner, so 12 floats. By default it is white.
    const MoteJoint *skeleton;     // Only effects that use bones need it.
    uint32_t joint_count;

    uint64_t reserved[6];
} MoteAssetDesc;

// These return an asset with one reference, which is the caller's.
MOTE_API MoteAsset *mote_asset_create(const MoteAssetDesc *desc, MoteError *error);
// These two copy what an effect or mote_import gives, which need not outlive the asset. A texture needs `data` for the
// first, and `data` or `levels` for the second.
MOTE_API MoteAsset *mote_asset_create_from_table(const MoteTable *table, const MoteAllocator *allocator,
                                                 MoteError *error);
MOTE_API MoteAsset *mote_asset_create_from_texture(const MoteTexture *texture, const MoteAllocator *allocator,
                                                   MoteError *error);

// Adds a reference, and returns `asset`. Both functions accept NULL.
MOTE_API MoteAsset *mote_asset_retain(MoteAsset *asset);
MOTE_API void mote_asset_release(MoteAsset *asset);

// Returns a hash of the kind, size, columns and rows, which is the same on every machine. Assets with equal hashes are
// interchangeable, and a world keeps only the first that it is given.
MOTE_API uint64_t mote_asset_hash(const MoteAsset *asset);
// Describes the asset by `kind`, `layout`, `capacity`, `dimensions`, `size` and `data`. The name is empty.
MOTE_API const MoteTable *mote_asset_table(const MoteAsset *asset);
// Describes a texture as mote_effect_texture does, always with `data`. Returns NULL for any other asset.
MOTE_API const MoteTexture *mote_asset_texture(const MoteAsset *asset);
// Returns the bytes that the asset takes. No world counts them.
MOTE_API size_t mote_asset_memory(const MoteAsset *asset);

// Bindings. An asset fits a table of its own kind if it is a mesh, or has all the table's columns by name and type. A
// world holds a reference while it uses the asset. NULL for `asset` ends a binding, and a call that fails changes
// nothing.

// Binds an asset to the tables of that name in all effects, also those that come later. It fails if the asset does not
// fit one of them, and so does adding such an effect afterwards.
MOTE_API bool mote_world_bind_asset(MoteWorld *world, const char *name, MoteAsset *asset, MoteError *error);
// Binds an asset for one instance, in place of any rows from mote_instance_set_asset.
MOTE_API bool mote_instance_bind_asset(MoteWorld *world, MoteInstance instance, const char *name, MoteAsset *asset,
                                       MoteError *error);

// These two add no reference. The first returns what the world binds to a name, or NULL.
MOTE_API MoteAsset *mote_world_asset(const MoteWorld *world, const char *name);
// Returns the asset that an instance reads as a table, by its own binding or the world's. It is NULL if the instance
// reads the effect's own rows, or those from mote_instance_set_asset.
MOTE_API MoteAsset *mote_instance_asset(const MoteWorld *world, MoteInstance instance, uint32_t table);

// Makes the world hold an asset even while nothing is bound to it, so that it stays on a device and a restore can find
// it. A snapshot has only the hashes of bound assets, and loads only into a world that holds them all.
MOTE_API bool mote_world_add_asset(MoteWorld *world, MoteAsset *asset, MoteError *error);
// Undoes any number of calls of mote_world_add_asset. Bindings stay.
MOTE_API void mote_world_remove_asset(MoteWorld *world, const MoteAsset *asset);

#endif
