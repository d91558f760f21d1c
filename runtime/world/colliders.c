// The call that sets a world's colliders.
#include "mote/level.h"
#include "runtime/storage/moving_rows.h"
#include "runtime/world/world.h"
#include "vm/fixed_columns.h"

// Returns what is wrong, or NULL.
static const char *find_flaw(const MoteCollider *collider) {
    if (collider->shape > MOTE_COLLIDER_BOX) {
        return "has no MoteColliderShape";
    }
    if (collider->flags > MOTE_TELEPORT || collider->reserved[0] || collider->reserved[1] || collider->reserved[2]) {
        return "has a flag other than MOTE_TELEPORT, or a `reserved` member that is not zero";
    }
    if (!mote_are_finite(collider->position, 3) || !mote_are_finite(collider->rotation, 4)) {
        return "has a position or a rotation that is not finite";
    }
    bool has_size = mote_is_finite_nonnegative(collider->size[0]) && mote_is_finite_nonnegative(collider->size[1]) &&
                    mote_is_finite_nonnegative(collider->size[2]);
    return has_size ? NULL : "has a size that is negative or not finite";
}

static bool check_colliders(const char *name, const MoteCollider *colliders, size_t count, MoteError *error) {
    if (!mote_moving_check_rows(name, MOTE_TABLE_COLLIDERS, colliders, count, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const char *flaw = find_flaw(&colliders[i]);
        if (flaw) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "collider %zu of '%s' %s", i, name, flaw);
        }
    }
    return true;
}

// Writes a collider's position, its unit rotation, and the size of the box around it.
static void describe(const MoteCollider *collider, float state[MOTE_COLLIDER_PREVIOUS]) {
    const float *size = collider->size;
    double square = 0;
    for (uint32_t i = 0; i < 4; i++) {
        square += (double)collider->rotation[i] * collider->rotation[i];
    }
    for (uint32_t i = 0; i < 4; i++) {
        state[MOTE_COLLIDER_ROTATION + i] =
            square > 0 ? (float)(collider->rotation[i] / sqrt(square)) : (float)(i == 3);
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool is_long = collider->shape == MOTE_COLLIDER_CAPSULE && axis == 1 && size[1] > size[0];
        state[MOTE_COLLIDER_POSITION + axis] = collider->position[axis];
        state[MOTE_COLLIDER_SIZE + axis] = size[is_long || collider->shape == MOTE_COLLIDER_BOX ? axis : 0];
    }
}

// Returns the first old row with a collider's id and shape, or MOTE_NONE, and takes it out of the linked list of rows
// that begins at `*link`. While the colliders keep their order, the search ends at once.
static uint32_t take_old_row(const MoteTable *old, uint32_t *link, uint32_t *links, const MoteCollider *collider) {
    size_t rows = old->capacity;
    for (; *link < rows; link = &links[*link]) {
        uint32_t row = *link;
        if (old->data[MOTE_COLLIDER_SHAPE * rows + row] == collider->shape &&
            old->data[MOTE_COLLIDER_ID * rows + row] == (uint32_t)collider->id) {
            *link = links[row];
            return row;
        }
    }
    return MOTE_NONE;
}

// The old rows are about to be discarded, so a column of their present state holds the links.
static void write_colliders(MoteAssetName *name, const MoteCollider *colliders, uint32_t count, uint32_t *words) {
    const MoteTable old = mote_name_has_moving_rows(name) ? name->moving.table : (MoteTable){0};
    uint32_t *links = name->moving.words;
    uint32_t first = 0;
    for (uint32_t row = 0; row < old.capacity; row++) {
        links[row] = row + 1;
    }
    for (uint32_t row = 0; row < count; row++) {
        const MoteCollider *collider = &colliders[row];
        uint32_t old_row = take_old_row(&old, &first, links, collider);
        bool moves = old_row != MOTE_NONE && !(collider->flags & MOTE_TELEPORT);
        float state[MOTE_COLLIDER_PREVIOUS];
        describe(collider, state);
        for (size_t slot = 0; slot < MOTE_COLLIDER_PREVIOUS; slot++) {
            size_t previous = MOTE_COLLIDER_PREVIOUS + slot;
            words[slot * count + row] = bits_of(state[slot]);
            words[previous * count + row] = moves ? old.data[previous * old.capacity + old_row] : bits_of(state[slot]);
        }
        words[(size_t)MOTE_COLLIDER_SHAPE * count + row] = collider->shape;
        words[(size_t)MOTE_COLLIDER_ID * count + row] = (uint32_t)collider->id;
    }
}

bool mote_world_set_colliders(MoteWorld *world, const char *name, const MoteCollider *colliders, size_t count,
                              MoteError *error) {
    MoteAssetLibrary *library = &world->context.library;
    MoteAssetName *held =
        check_colliders(name, colliders, count, error) ? mote_library_hold_name(library, name, error) : NULL;
    if (!held) {
        return false;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    uint32_t *words = mote_moving_reserve(library, held, MOTE_TABLE_COLLIDERS, (uint32_t)count, error);
    if (words && colliders) {
        write_colliders(held, colliders, (uint32_t)count, words);
        mote_moving_commit(library, held, MOTE_TABLE_COLLIDERS, (uint32_t)count);
    } else if (words) {
        mote_moving_clear(library, held);
    }
    mote_library_drop_name(library, held);
    return mote_restore_float_mode(mode, words != NULL);
}
