// Converts between Mote's space and a host's. Packed streams are converted by their plans (see stream_names.c).
#include "runtime/streams/space.h"

#include <math.h>
#include <string.h>

#include "vm/error.h"
#include "vm/float_mode.h"

bool mote_axis_map_init(MoteAxisMap *map, const MoteHostSpace *space, MoteError *error) {
    static const char *const names[] = {"right", "up", "forward"};
    static const MoteDirection defaults[] = {MOTE_PLUS_X, MOTE_PLUS_Y, MOTE_MINUS_Z};
    *map = MOTE_OWN_AXES;
    if (!space) {
        return true;
    }
    const MoteDirection given[] = {space->right, space->up, space->forward};
    uint32_t taken = 0;
    for (uint8_t own = 0; own < 3; own++) {
        if ((uint32_t)given[own] > MOTE_MINUS_Z) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "the space's `%s` is %d, which is no MoteDirection",
                             names[own], (int)given[own]);
        }
        uint32_t direction = (given[own] == MOTE_DIRECTION_DEFAULT ? defaults[own] : given[own]) - MOTE_PLUS_X;
        uint32_t axis = direction / 2;
        if (taken >> axis & 1U) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT,
                             "the space's `right`, `up` and `forward` must lie on different axes, but two lie on %c",
                             "XYZ"[axis]);
        }
        taken |= 1U << axis;
        map->axes[axis] = own;
        map->signs[axis] = (direction % 2 == 1) == (defaults[own] == MOTE_MINUS_Z) ? 1 : -1;
    }
    if (!(space->units_per_metre == 0 || (isnormal(space->units_per_metre) && space->units_per_metre > 0))) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "`units_per_metre` is %g; it must be positive and finite",
                         (double)space->units_per_metre);
    }
    if ((uint32_t)space->winding > MOTE_WINDING_CLOCKWISE) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%d is no MoteWinding", (int)space->winding);
    }
    int parity = map->axes[1] == (map->axes[0] + 1) % 3 ? 1 : -1;
    map->handedness = (int8_t)(parity * map->signs[0] * map->signs[1] * map->signs[2]);
    map->is_clockwise =
        space->winding == MOTE_WINDING_DEFAULT ? map->handedness < 0 : space->winding == MOTE_WINDING_CLOCKWISE;
    map->unit = space->units_per_metre == 0 ? 1 : space->units_per_metre;
    return mote_check_reserved(space->reserved, sizeof space->reserved, "MoteHostSpace", error);
}

// In these two, adding zero turns a negative zero into a positive one.

void mote_axis_map_import(const MoteAxisMap *map, const float from[3], float unit, float to[3]) {
    const float given[3] = {from[0], from[1], from[2]};
    for (size_t i = 0; i < 3; i++) {
        to[map->axes[i]] = (float)map->signs[i] * given[i] / unit + 0.0f;
    }
}

static void export_vector(const MoteAxisMap *map, float vector[3], float unit) {
    const float given[3] = {vector[0], vector[1], vector[2]};
    for (size_t i = 0; i < 3; i++) {
        vector[i] = (float)map->signs[i] * unit * given[map->axes[i]] + 0.0f;
    }
}

bool mote_space_matrix(const MoteHostSpace *space, float matrix[16]) {
    MoteAxisMap map;
    if (!mote_axis_map_init(&map, space, NULL)) {
        return false;
    }
    memset(matrix, 0, 16 * sizeof *matrix);
    for (size_t i = 0; i < 3; i++) {
        matrix[(size_t)4 * map.axes[i] + i] = (float)map.signs[i] * map.unit;
    }
    matrix[15] = 1;
    return true;
}

bool mote_space_import_pose(const MoteHostSpace *space, MotePose *pose) {
    MoteAxisMap map;
    if (!mote_axis_map_init(&map, space, NULL)) {
        return false;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    const MotePose given = *pose;
    mote_axis_map_import(&map, given.position, map.unit, pose->position);
    mote_axis_map_import(&map, given.velocity, map.unit, pose->velocity);
    mote_axis_map_import(&map, given.rotation, map.handedness, pose->rotation); // A mirror reverses the turn.
    for (size_t i = 0; i < 3; i++) {
        pose->scale[map.axes[i]] = given.scale[i];
    }
    mote_float_mode_leave(mode);
    return true;
}

bool mote_space_export_mesh(const MoteHostSpace *space, MoteMeshVertex *vertices, size_t count) {
    MoteAxisMap map;
    if (!mote_axis_map_init(&map, space, NULL)) {
        return false;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    for (size_t i = 0; i < count; i++) {
        export_vector(&map, vertices[i].position, map.unit);
        export_vector(&map, vertices[i].normal, 1);
        if (map.is_clockwise && i % 3 == 1) {
            MoteMeshVertex second = vertices[i];
            vertices[i] = vertices[i - 1];
            vertices[i - 1] = second;
        }
    }
    mote_float_mode_leave(mode);
    return true;
}
