// The camera and the blend that render programs see.
#include "mote/streams.h"
#include "runtime/world/world.h"

// Doubles hold the square of any float without overflow or underflow.
typedef struct Vector {
    double x, y, z;
} Vector;

static Vector vector_or(const float given[3], Vector otherwise) {
    return given[0] != 0 || given[1] != 0 || given[2] != 0 ? (Vector){given[0], given[1], given[2]} : otherwise;
}

static double length_of(Vector a) { return sqrt(a.x * a.x + a.y * a.y + a.z * a.z); }

static Vector unit_of(Vector a) {
    double length = length_of(a);
    return (Vector){a.x / length, a.y / length, a.z / length};
}

static Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Adding zero turns a negative zero into a positive one.
static void store(float to[3], Vector a) {
    to[0] = (float)a.x + 0.0f;
    to[1] = (float)a.y + 0.0f;
    to[2] = (float)a.z + 0.0f;
}

static PackView view_of(const MoteCamera *camera) {
    Vector forward = unit_of(vector_or(camera->forward, (Vector){0, 0, -1}));
    Vector right = cross(forward, unit_of(vector_or(camera->up, (Vector){0, 1, 0})));
    if (length_of(right) < 1e-9) { // The camera looks along `up`, so another axis stands in for it.
        right = cross(forward, fabs(forward.y) > 0.5 ? (Vector){0, 0, forward.y} : (Vector){0, 1, 0});
    }
    right = unit_of(right);

    PackView view = {.orthographic = camera->orthographic};
    memcpy(view.position, camera->position, sizeof view.position);
    store(view.right, right);
    store(view.up, cross(right, forward));
    store(view.forward, forward);
    return view;
}

static bool is_finite(const float xyz[3]) { return isfinite(xyz[0]) && isfinite(xyz[1]) && isfinite(xyz[2]); }

bool mote_world_set_camera(MoteWorld *world, const MoteCamera *camera) {
    camera = camera ? camera : &(MoteCamera){0};
    MoteFloatMode mode = mote_float_mode_enter();
    bool is_valid = is_finite(camera->position) && is_finite(camera->forward) && is_finite(camera->up) &&
                    mote_check_reserved(camera->reserved, sizeof camera->reserved, "MoteCamera", NULL);
    if (is_valid) {
        world->view = view_of(camera);
    }
    return mote_restore_float_mode(mode, is_valid);
}

void mote_world_set_blend(MoteWorld *world, float blend) {
    world->blend = blend; // Packing clamps the value, once Mote's floating-point mode is set.
}
