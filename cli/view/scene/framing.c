// Frames particles with supporting planes.
//
// The camera's direction is fixed, so the normals of the frustum's sides are known in advance. It is enough to keep the
// farthest extent of the particles along each normal, which takes constant memory for any number of frames. The nearest
// camera position then follows from where opposite sides meet.
#include "cli/view/scene/framing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "mote/assets.h"
#include "mote/streams.h"

#define MARGIN 1.1
#define MAX_OFFSET 1e30 // Offsets are clamped so that the camera's matrices fit in floats.

// The columns are a particle's three axes, and then its position.
typedef struct ParticleTransform {
    float columns[4][3];
} ParticleTransform;

static const ParticleTransform IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

enum { FIRST_SIDE = 6 }; // The index of the first plane that is a side of the frustum.

// Planes come in pairs, which face along an axis of the camera and against that axis.
Framing framing_begin(const Camera *camera, double aspect) {
    double slope = camera_slope(camera) / MARGIN;
    Framing framing = {camera_axes(camera), .slopes = {slope * aspect, slope}};
    for (int plane = 0; plane < FRAMING_PLANES; plane++) {
        int axis = plane % FIRST_SIDE / 2;
        double lean = plane >= FIRST_SIDE && camera->fov > 0 ? framing.slopes[axis] : 0;
        for (int c = 0; c < 3; c++) {
            framing.normals[plane][c] =
                (plane % 2 ? -1 : 1) * framing.axes.of[axis][c] + lean * framing.axes.of[BACK][c];
        }
        framing.offsets[plane] = -INFINITY;
    }
    return framing;
}

static double along(const double normal[3], const float v[3]) {
    return normal[0] * v[0] + normal[1] * v[1] + normal[2] * v[2];
}

// Pushes the planes out to contain the box `shape`, which is in the particle's local space.
static void add_box(Framing *framing, const ParticleTransform *transform, const MoteBounds *shape) {
    for (int plane = 0; plane < FRAMING_PLANES; plane++) {
        double offset = along(framing->normals[plane], transform->columns[3]);
        for (int axis = 0; axis < 3; axis++) {
            double length = along(framing->normals[plane], transform->columns[axis]);
            offset += length * (length > 0 ? shape->max[axis] : shape->min[axis]);
        }
        if (!isfinite(offset)) {
            return; // A value that is not finite spoils every plane, so no plane has been moved yet.
        }
        if (offset > framing->offsets[plane]) {
            framing->offsets[plane] = fmin(fmax(offset, -MAX_OFFSET), MAX_OFFSET);
        }
    }
}

static size_t read_mesh(const MoteEffect *effect, uint32_t renderer, const MoteAsset *bound, MoteMeshVertex *vertices,
                        size_t capacity) {
    return bound ? mote_table_mesh(mote_asset_table(bound), vertices, capacity)
                 : mote_renderer_mesh(effect, renderer, vertices, capacity);
}

// Returns the local bounds of what the renderer draws for one particle.
static MoteBounds shape_of(const Simulation *simulation, uint32_t renderer) {
    const MoteEffect *effect = simulation->effect;
    MoteRendererKind kind = mote_effect_renderer(effect, renderer)->kind;
    if (kind == MOTE_RENDER_LIGHTS) { // Most of its light falls well within its radius.
        return (MoteBounds){{-0.125f, -0.125f, -0.125f}, {0.125f, 0.125f, 0.125f}};
    }
    if (kind != MOTE_RENDER_MESHES) {
        float half_height = kind == MOTE_RENDER_RIBBONS ? 0 : 0.5f;
        return (MoteBounds){{-0.5f, -half_height, 0}, {0.5f, half_height, 0}};
    }
    const MoteAsset *bound =
        mote_instance_asset(simulation->world, simulation->instances[0], mote_effect_renderer(effect, renderer)->mesh);
    size_t count = read_mesh(effect, renderer, bound, NULL, 0);
    MoteMeshVertex *vertices = allocate(count, sizeof *vertices);
    read_mesh(effect, renderer, bound, vertices, count);
    MoteBounds shape = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            shape.min[axis] = fminf(shape.min[axis], vertices[i].position[axis]);
            shape.max[axis] = fmaxf(shape.max[axis], vertices[i].position[axis]);
        }
    }
    free(vertices);
    return shape;
}

// Errors are ignored here. A renderer that cannot be packed cannot be drawn either, and drawing reports the error.
static void add_renderer(Framing *framing, const Simulation *simulation, uint32_t renderer) {
    MoteRecordLayout layout = {&(MoteField){.stream = "Transform.Columns"}, .field_count = 1};
    MotePackDesc desc = {simulation->effect, renderer, &layout, simulation->instances,
                         .instance_count = simulation->scenario->instance_count};
    MotePacked packed;
    if (!mote_world_measure_pack(simulation->world, &desc, &packed, NULL)) {
        return;
    }
    ParticleTransform *transforms = reallocate(NULL, packed.record_count, sizeof *transforms);
    desc.records = (MoteDestination){transforms, .size = packed.records_size};
    if (mote_world_pack(simulation->world, &desc, &packed, NULL)) {
        MoteBounds shape = shape_of(simulation, renderer);
        for (size_t i = 0; i < packed.record_count; i++) {
            add_box(framing, &transforms[i], &shape);
        }
    }
    free(transforms);
}

static void add_placement(Framing *framing, const Simulation *simulation) {
    uint32_t count = mote_effect_renderer_count(simulation->effect);
    for (uint32_t i = 0; i < count; i++) {
        add_renderer(framing, simulation, i);
    }
    for (uint32_t i = 0; count == 0 && i < simulation->scenario->instance_count; i++) {
        MoteBounds bounds;
        if (mote_instance_bounds(simulation->world, simulation->instances[i], &bounds, NULL) &&
            bounds.min[0] <= bounds.max[0]) {
            add_box(framing, &IDENTITY, &bounds);
        }
    }
}

void framing_add(Framing *framing, const Scene *scene) {
    MoteCamera camera = {.orthographic = true};
    for (int c = 0; c < 3; c++) {
        camera.forward[c] = (float)-framing->axes.of[BACK][c];
        camera.up[c] = (float)framing->axes.of[UP][c];
    }
    for (size_t i = 0; i < scene->count; i++) {
        // The camera's place is not known yet. At the owner, it finds what is visible only from close by.
        const Simulation *simulation = &scene->placements[i].simulation;
        MotePose owner = mote_instance_pose(simulation->world, simulation->instances[0]);
        memcpy(camera.position, owner.position, sizeof camera.position);
        mote_world_set_camera(simulation->world, &camera);
        add_placement(framing, simulation);
    }
}

// Returns the distance from `middle` to the farther of two opposite planes.
static double half_width(const double offsets[2], double middle) {
    return fmax(offsets[0] - middle, offsets[1] + middle);
}

static double middle_of(const double offsets[2]) { return (offsets[0] - offsets[1]) / 2; }

void framing_apply(const Framing *framing, const float *target, Camera *camera) {
    Framing filled = *framing;
    // With no particles, the camera frames a box around the origin.
    if (isinf(filled.offsets[0])) {
        add_box(&filled, &IDENTITY, &(MoteBounds){{-1, -1, -1}, {1, 1, 1}});
    }
    // The coordinates below are along the camera's axes.
    const double *sides[] = {&filled.offsets[FIRST_SIDE], &filled.offsets[FIRST_SIDE + 2]};
    double middle[3];
    for (size_t axis = 0; axis < 3; axis++) {
        middle[axis] = target ? along(filled.axes.of[axis], target) : middle_of(&filled.offsets[2 * axis]);
    }
    double aim[2];
    double needed[2];
    for (int axis = RIGHT; axis <= UP; axis++) {
        aim[axis] = target ? middle[axis] : middle_of(sides[axis]);
        needed[axis] = half_width(sides[axis], aim[axis]) / filled.slopes[axis] - (camera->fov > 0 ? middle[BACK] : 0);
    }
    camera->depth_radius = half_width(&filled.offsets[FIRST_SIDE - 2], middle[BACK]);
    double distance = fmax(fmax(needed[RIGHT], needed[UP]), camera->fov > 0 ? MARGIN * camera->depth_radius : 0);
    camera->distance = distance > 0 ? distance : 1;

    // The frustum's sides give the apparent centre from close by, and the box gives it from afar. The aim shifts
    // towards the box's centre only as far as every particle stays in view.
    for (int axis = RIGHT; axis <= UP; axis++) {
        double spare = (camera->distance - needed[axis]) * filled.slopes[axis];
        double shift = (middle[axis] - aim[axis]) * (1 - needed[axis] / camera->distance);
        middle[axis] = aim[axis] + fmin(fmax(shift, -spare), spare);
    }
    for (int c = 0; c < 3; c++) {
        camera->target[c] = middle[RIGHT] * filled.axes.of[RIGHT][c] + middle[UP] * filled.axes.of[UP][c] +
                            middle[BACK] * filled.axes.of[BACK][c];
    }
}
