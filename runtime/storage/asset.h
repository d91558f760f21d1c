// A shared asset: rows that belong to no effect and no world. Only its count of references ever changes.
#ifndef MOTE_RUNTIME_STORAGE_ASSET_H
#define MOTE_RUNTIME_STORAGE_ASSET_H

#include <stdatomic.h>

#include "vm/effect.h"

typedef struct MoteAsset {
    MoteTable table;
    MoteTexture texture;        // All zeros unless it is a texture.
    const MoteTable *hierarchy; // NULL unless it is a mesh.
    MoteTable skeleton;         // That of a mesh, which may have no rows.
    uint64_t hash;
    float radius;    // For a mesh, the result of mote_measure_mesh.
    MoteArena arena; // It holds the asset itself, and all that `table` points to.
    atomic_size_t references;
} MoteAsset;

// Copies the variables and their names to an arena, and packs them. Returns false if there is no memory.
bool mote_layout_copy(MoteLayout *to, const MoteLayout *from, MoteArena *arena);

// Returns an asset with one reference, whose rows the caller writes to `*data`. It takes the kind, the size and the
// layout's variables from `shape`, which must be valid. Returns NULL if there is no memory.
MoteAsset *mote_asset_allocate(const MoteTable *shape, const MoteAllocator *allocator, uint32_t **data);

static inline void mote_asset_add_reference(MoteAsset *asset) {
    atomic_fetch_add_explicit(&asset->references, 1, memory_order_relaxed);
}
void mote_asset_drop_reference(MoteAsset *asset);

// Fails unless rows that stand in for an asset's can have this size.
bool mote_asset_check_size(const MoteTable *table, const uint32_t size[3], MoteError *error);
// Fails unless the asset can stand in for the table.
bool mote_asset_check_fit(const MoteAsset *asset, const MoteTable *table, MoteError *error);

// Whether a table or a column can have this name.
bool mote_is_asset_name(const char *text);
// Fails unless a table can have this name, which may be NULL.
bool mote_check_asset_name(const char *name, MoteError *error);

// Returns how many slots a row has as the host gives it, which for a mesh is a MoteTriangle.
static inline uint32_t mote_host_row_slots(const MoteTable *table) {
    return table->kind == MOTE_TABLE_MESH ? sizeof(MoteTriangle) / sizeof(uint32_t) : table->layout.slot_count;
}
// Writes the host's rows to those slots, and completes a mesh. Slot s of row r is at `data[s * stride + r]`, here and
// below.
void mote_asset_write_rows(const MoteTable *table, const void *rows, uint32_t count, uint32_t *data, size_t stride);
// Returns how far a mesh reaches from its origin.
float mote_measure_mesh(const uint32_t *data, uint32_t rows, size_t stride);

#endif
