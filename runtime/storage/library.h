// A world's library: the shared assets that it holds, by their hashes, and the names of its effects' assets.
//
//   name --> held asset --> source in the asset's own layout --> the asset's rows, and their copy on a device
//    |                  --> source in another layout         --> rearranged rows, and their copy on a device
//    |                  --> sources for a mesh's parts       --> its hierarchy and skeleton, and their copies
//    +-----> joints or colliders that the host has set (see storage/moving_rows.h)
//    +-----> the stores of the tables that have the name (see storage/bindings.h)
//
// Names and held assets count their uses, and go when the last one ends. Worlds on one device share their buffers. No
// memory here is counted, since most of it is the host's or is needed only by a device.
#ifndef MOTE_RUNTIME_STORAGE_LIBRARY_H
#define MOTE_RUNTIME_STORAGE_LIBRARY_H

#include "runtime/storage/asset.h"
#include "runtime/storage/links.h"
#include "vm/backend.h"

// Rows that any number of instances read in place: an effect's own, those of a shared asset, or a world's moving rows.
typedef struct MoteAssetSource {
    const MoteTable *table;     // The size and the rows. Its layout begins with that of each table that reads them.
    struct MoteHeldAsset *held; // NULL unless the rows are those of a shared asset.
    MoteBuffer *buffer;         // The copy on a device, or NULL until one is needed.
    uint64_t buffer_words;
    bool is_stale;                // The rows have changed since they were copied to `buffer`.
    MoteAsset *rearranged;        // The owner of `table`, if that is not the held asset or the effect.
    struct MoteAssetSource *next; // The next source of the held asset.
    uint32_t gathered_row;        // Scratch for world/meshes.c.
} MoteAssetSource;

typedef struct MoteHeldAsset {
    MoteHashLink by_hash;
    MoteAsset *asset;
    MoteAssetSource source;
    MoteAssetSource hierarchy; // For a mesh, these two follow `source` in its list.
    MoteAssetSource skeleton;
    size_t uses;
    bool is_added;    // mote_world_add_asset has one of the uses.
    MoteLink in_load; // It is linked while a restore has one of the uses (see snapshot/assets.h).
} MoteHeldAsset;

typedef struct MoteMovingRows {
    MoteLink in_list; // It is linked while the world has such rows, which is a use of the name.
    MoteTable table;
    MoteAssetSource source;
    uint32_t *words;
    uint32_t *spare;
    bool is_changed; // The rows have been set since the world's last step.
    // A restore has put these in `spare`, if it has a use of the name and no asset to bind.
    MoteTableKind kind_to_load;
    uint32_t rows_to_load;
} MoteMovingRows;

typedef struct MoteAssetName {
    MoteHashLink by_text;
    MoteLink *stores;    // Of MoteAssetStore.
    MoteHeldAsset *held; // The world's binding, or NULL. It is a use of both the name and the asset.
    MoteLink in_bound;
    size_t uses;
    MoteLink in_load;       // It is linked while a restore has one of the uses.
    MoteHeldAsset *to_bind; // The binding that this restore will make.
    MoteMovingRows moving;
    char text[];
} MoteAssetName;

static inline bool mote_name_has_moving_rows(const MoteAssetName *name) { return name->moving.in_list.back != NULL; }

typedef struct MoteAssetLibrary {
    MoteAllocator allocator;
    MoteBackend *backend;
    struct MoteAssetLibrary *next; // The next in MoteBackend.libraries, on a device.
    MoteHashTable assets;
    MoteHashTable names;
    MoteLink *bound;  // The names that have a binding, the latest first.
    MoteLink *moving; // The names that have moving rows, in the order of strcmp.
} MoteAssetLibrary;

// The library must not move afterwards.
void mote_library_init(MoteAssetLibrary *library, MoteBackend *backend, const MoteAllocator *allocator);
// No store may be left.
void mote_library_release(MoteAssetLibrary *library);

// The functions that find return NULL if there is no such thing, and add no use. Those that hold add one.

MoteHeldAsset *mote_library_find_asset(const MoteAssetLibrary *library, uint64_t hash);
MoteHeldAsset *mote_library_hold_asset(MoteAssetLibrary *library, MoteAsset *asset, MoteError *error);
// `held` may be NULL.
void mote_library_drop_asset(MoteAssetLibrary *library, MoteHeldAsset *held);

MoteAssetName *mote_library_find_name(const MoteAssetLibrary *library, const char *text);
MoteAssetName *mote_library_hold_name(MoteAssetLibrary *library, const char *text, MoteError *error);
void mote_library_drop_name(MoteAssetLibrary *library, MoteAssetName *name);

// Returns the source from which a table with this layout reads the asset.
MoteAssetSource *mote_library_find_source(MoteHeldAsset *held, const MoteLayout *layout);
// Returns that source, and makes it if there is none. It fails if the asset does not fit the table.
MoteAssetSource *mote_library_require_source(const MoteAssetLibrary *library, MoteHeldAsset *held,
                                             const MoteTable *table, MoteError *error);

// Gives the source an up-to-date `buffer`, if the back end is a device and there are rows.
bool mote_library_upload(const MoteAssetLibrary *library, MoteAssetSource *source, MoteError *error);
void mote_library_release_upload(const MoteAssetLibrary *library, MoteAssetSource *source);

#endif
