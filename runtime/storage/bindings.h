// Decides which rows each instance reads as an asset.
//
// An instance follows its store's `common` source, which is the world's binding for the table's name or else the
// effect's own rows, unless it is pinned to something else: a shared asset, a private copy in the store's pool, or the
// effect's own rows. The last happens only while the world has a binding, as after the restore of an instance that read
// them. An instance's words always have the size of what it reads, and its first row is 0 outside the pool.
//
// The common source of joints and colliders is the world's moving rows, if it has any. A part that follows its owner
// is bound along with it, to the same asset.
#ifndef MOTE_RUNTIME_STORAGE_BINDINGS_H
#define MOTE_RUNTIME_STORAGE_BINDINGS_H

#include "runtime/storage/batch.h"
#include "vm/mesh.h"

// Returns the store of an asset's part, or NULL if the effect has none of that kind.
MoteStore *mote_store_part(const MoteStore *owner, MoteTableKind kind);
MoteStore *mote_store_owner(const MoteStore *part);

// Whether a private copy keeps its motion since the world's last step.
static inline bool mote_copies_can_move(const MoteStore *store) {
    const MoteTable *table = store->table;
    return table->kind == MOTE_TABLE_JOINTS ||
           (table->kind == MOTE_TABLE_MESH && table->layout.variable_count > MOTE_MESH_MOTION);
}

// Enters a new batch's assets under their names. It fails if one of the world's bindings does not fit.
bool mote_bindings_attach(MoteBatch *batch, MoteError *error);
// It also accepts a batch that is attached only in part.
void mote_bindings_detach(MoteBatch *batch);

// Makes every instance follow.
void mote_store_unpin_all(MoteStore *store);

// One instance. None of these can fail.

// Pins an instance to a source, or with NULL makes it follow. Either way it gives up its private copy.
void mote_bind_source(MoteStore *store, uint32_t instance, MoteAssetSource *source);
// Pins an instance to a private copy of this size. The caller gives it its span and its rows.
void mote_bind_copy(MoteStore *store, uint32_t instance, const uint32_t size[3]);

// Returns the source from which a store reads an asset, ready for its programs. It fails if the asset does not fit.
MoteAssetSource *mote_store_require_source(const MoteStore *store, MoteHeldAsset *held, MoteError *error);

// A whole world. The first function does all that can fail. `held` may be NULL in the second, to end the binding.
bool mote_name_prepare_binding(const MoteAssetName *name, MoteHeldAsset *held, MoteError *error);
void mote_name_bind(MoteAssetLibrary *library, MoteAssetName *name, MoteHeldAsset *held);

// Fails if the name is in use for another kind of table.
bool mote_name_check_kind(const MoteAssetName *name, MoteTableKind kind, MoteError *error);
// Makes the stores of a name read what the world has under it now.
void mote_name_update_stores(const MoteAssetName *name);

// Whether the shared asset that an instance reads has just the effect's own rows.
bool mote_store_reads_twin(MoteStore *store, uint32_t instance);

// Slot s of row r is `words[s * stride + r]`.
typedef struct MoteAssetRows {
    const uint32_t *words;
    size_t stride;
} MoteAssetRows;

// Returns the rows that an instance reads. Every asset is in host memory.
MoteAssetRows mote_store_host_rows(const MoteStore *store, uint32_t instance);
// Sets `columns` to those that an instance reads, for its batch's back end or for the host. It uploads them if
// necessary.
bool mote_store_asset_columns(MoteStore *store, uint32_t instance, bool on_host, MoteColumns *columns,
                              MoteError *error);

#endif
