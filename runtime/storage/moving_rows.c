// Keeps a world's joints and colliders, and changes such rows in place.
#include "runtime/storage/moving_rows.h"

#include "runtime/storage/bindings.h"
#include "runtime/storage/history.h"
#include "vm/fixed_columns.h"
#include "vm/mesh.h"

bool mote_moving_check_rows(const char *name, MoteTableKind kind, const void *rows, size_t count, MoteError *error) {
    const char *word = mote_table_kind(kind)->word;
    if (!mote_check_asset_name(name, error)) {
        return false;
    }
    if (count > MOTE_MAX_ROWS) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "'%s' would pass the limit of %d %s", name, MOTE_MAX_ROWS, word);
    }
    return count == 0 || rows || mote_fail(error, MOTE_ERROR_ARGUMENT, "the %s of '%s' are NULL", word, name);
}

// The world's rows

uint32_t *mote_moving_reserve(const MoteAssetLibrary *library, MoteAssetName *name, MoteTableKind kind, uint32_t rows,
                              MoteError *error) {
    if (!mote_name_check_kind(name, kind, error)) {
        return NULL;
    }
    bool reserved = mote_reserve(&library->allocator, &name->moving.spare, mote_max(rows, 1),
                                 mote_fixed_columns(kind).slot_count * sizeof(uint32_t));
    return reserved ? name->moving.spare : mote_fail_memory_null(error);
}

void mote_moving_commit(MoteAssetLibrary *library, MoteAssetName *name, MoteTableKind kind, uint32_t rows) {
    MoteMovingRows *moving = &name->moving;
    bool is_new = !mote_name_has_moving_rows(name);
    bool is_resized = rows != moving->table.capacity;
    uint32_t *words = moving->spare;
    moving->spare = moving->words;
    moving->words = words;
    moving->table = (MoteTable){.name = name->text,
                                .kind = kind,
                                .layout = mote_fixed_columns(kind),
                                .capacity = rows,
                                .dimensions = 1,
                                .size = {rows, 1, 1},
                                .data = words};
    moving->source.table = &moving->table;
    moving->source.is_stale = moving->is_changed = true;
    if (is_new) {
        MoteLink **at = &library->moving;
        while (*at && strcmp(mote_moving_name_at(*at)->text, name->text) < 0) {
            at = &(*at)->next;
        }
        mote_link_prepend(at, &moving->in_list);
        name->uses++;
    }
    if (is_new || is_resized) {
        mote_name_update_stores(name);
    }
}

void mote_moving_clear(MoteAssetLibrary *library, MoteAssetName *name) {
    if (mote_name_has_moving_rows(name)) {
        mote_link_remove(&name->moving.in_list);
        mote_name_update_stores(name);
        mote_library_drop_name(library, name);
    }
}

MoteMovingView mote_moving_edit(MoteAssetName *name) {
    MoteMovingRows *moving = &name->moving;
    moving->source.is_stale = true;
    return (MoteMovingView){&moving->table, moving->words, moving->table.capacity, moving->table.capacity};
}

// Any rows

void mote_moving_settle(MoteMovingView view) {
    MoteTableKind kind = view.table->kind;
    if (kind == MOTE_TABLE_MESH) {
        mote_fill_defaults(kind, mote_mesh_slot(MOTE_MESH_MOTION), view.table->layout.slot_count, view.words, view.rows,
                           view.stride);
    }
    for (size_t slot = 0, count = mote_moving_slots(kind); slot < count; slot++) {
        memcpy(view.words + (count + slot) * view.stride, view.words + slot * view.stride,
               view.rows * sizeof *view.words);
    }
}

void mote_moving_shift(MoteMovingView view, const float origin[3]) {
    MoteTableKind kind = view.table->kind;
    for (uint32_t axis = 0; axis < 3; axis++) {
        size_t slot = kind == MOTE_TABLE_JOINTS ? 4 * axis + 3 : MOTE_COLLIDER_POSITION + axis;
        mote_shift_words(view.words + slot * view.stride, view.rows, origin[axis]);
        mote_shift_words(view.words + (mote_moving_slots(kind) + slot) * view.stride, view.rows, origin[axis]);
    }
}
