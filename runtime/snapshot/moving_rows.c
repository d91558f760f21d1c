// Any words are safe as joints or colliders, since programs only compute with them.
#include "runtime/snapshot/moving_rows.h"

#include "runtime/snapshot/assets.h"
#include "runtime/storage/moving_rows.h"
#include "vm/fixed_columns.h"

static bool check_list(MoteSnapshotReader *reader) {
    MoteSavedMovingRows saved;
    if (!mote_snapshot_read(reader, &saved, sizeof saved)) {
        return false;
    }
    if (saved.rows > MOTE_MAX_ROWS ||
        (saved.kind != MOTE_TABLE_COLLIDERS && (saved.kind != MOTE_TABLE_JOINTS || saved.rows == 0))) {
        return mote_snapshot_fail_damaged(reader, "it has joints or colliders that no world can have");
    }
    MoteLayout layout = mote_fixed_columns(saved.kind);
    uint64_t size = (uint64_t)saved.rows * layout.slot_count * sizeof(uint32_t);
    MoteAssetName *name = mote_snapshot_check_name(reader);
    uint32_t *words = name && mote_snapshot_require(reader, size)
                          ? mote_moving_reserve(reader->library, name, saved.kind, saved.rows, reader->error)
                          : NULL;
    if (!words) {
        return false;
    }
    const char *bytes = mote_snapshot_skip(reader, (size_t)size);
    for (size_t slot = 0; slot < layout.slot_count; slot++) {
        MoteScalar scalar = mote_layout_variable_at(&layout, (uint32_t)slot)->type.scalar;
        for (size_t at = slot * saved.rows; at < (slot + 1) * saved.rows; at++) {
            words[at] = mote_word_from_host(bytes, at, scalar);
        }
    }
    name->moving.kind_to_load = saved.kind;
    name->moving.rows_to_load = saved.rows;
    return true;
}

bool mote_snapshot_check_moving_rows(MoteSnapshotReader *reader) {
    return mote_snapshot_check_each(reader, check_list);
}

void mote_snapshot_load_moving_rows(const MoteSnapshotReader *reader) {
    while (reader->library->moving) {
        mote_moving_clear(reader->library, mote_moving_name_at(reader->library->moving));
    }
    for (MoteLink *link = reader->names; link; link = link->next) {
        MoteAssetName *name = MOTE_CONTAINER(link, MoteAssetName, in_load);
        if (!name->to_bind) {
            mote_moving_commit(reader->library, name, name->moving.kind_to_load, name->moving.rows_to_load);
        }
    }
}
