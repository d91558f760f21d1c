// Computes the bounding box of an instance, as the union of a sphere around each particle.
//
// A render program can move and resize particles, so an emitter that has any is measured by packing their streams. Any
// other emitter is measured from its Position and Size attributes.
#include "runtime/pose.h"
#include "runtime/step/work.h"
#include "runtime/streams/packer.h"
#include "runtime/world/attributes.h"
#include "runtime/world/losses.h"

static void add_sphere(MoteBounds *bounds, const float centre[3], float radius) {
    if (!isfinite(centre[0]) || !isfinite(centre[1]) || !isfinite(centre[2])) {
        return;
    }
    radius = isfinite(radius) ? radius : 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float low = centre[axis] - radius;
        float high = centre[axis] + radius;
        bounds->min[axis] = low < bounds->min[axis] ? low : bounds->min[axis];
        bounds->max[axis] = high > bounds->max[axis] ? high : bounds->max[axis];
    }
}

static float length_of(float x, float y, float z) { return (float)sqrt((double)x * x + (double)y * y + (double)z * z); }
static float largest_of(float x, float y, float z) { return fmaxf(fabsf(x), fmaxf(fabsf(y), fabsf(z))); }

// From attributes

static bool add_attributes(const MoteHandleSlot *handle, uint32_t emitter, const MotePose *pose, MoteBounds *bounds,
                           MoteError *error) {
    const MoteStore *store = mote_emitter_store(handle->batch, emitter);
    bool is_local = handle->batch->effect->emitters[emitter].local_space;
    float half = 0.5f * (is_local ? largest_of(pose->scale[0], pose->scale[1], pose->scale[2]) : 1);
    MoteAttributeView position;
    MoteAttributeView size = {0};
    bool opened = mote_attribute_open(&position, store, handle->instance, MOTE_ATTRIBUTE_POSITION, error) &&
                  mote_attribute_open(&size, store, handle->instance, MOTE_ATTRIBUTE_SIZE, error);
    bool is_known = position.words != position.defaults;
    for (uint32_t row = 0; opened && row < store->pool.rows[handle->instance]; row++) {
        float centre[3];
        for (uint32_t axis = 0; axis < 3; axis++) {
            centre[axis] = is_known || is_local ? mote_attribute_at(&position, row, axis) : pose->position[axis];
        }
        if (is_local) {
            mote_pose_apply(pose, centre);
        }
        add_sphere(bounds, centre,
                   half * length_of(mote_attribute_at(&size, row, 0), mote_attribute_at(&size, row, 1), 0));
    }
    mote_attribute_close(&position);
    mote_attribute_close(&size);
    return opened;
}

// From render programs

// Returns how far a mesh reaches from its origin. A renderer with no mesh draws a cube of side 1.
static float mesh_radius(const MoteHandleSlot *handle, uint32_t table) {
    if (table == MOTE_NONE) {
        return length_of(0.5f, 0.5f, 0.5f);
    }
    return mote_mesh_radius(&handle->batch->stores[table], handle->instance);
}

// Returns the largest that a particle of this Size or Scale can be, at any rotation and under any stretch of its owner.
static float extent_of(MoteRendererKind kind, const float size[3]) {
    if (kind == MOTE_RENDER_MESHES) {
        return largest_of(size[0], size[1], size[2]);
    }
    // At a corner, a ribbon reaches as far as the diagonal of a square of its width.
    return length_of(size[0], kind == MOTE_RENDER_RIBBONS ? largest_of(size[0], size[1], 0) : size[1], 0);
}

// The context of a MoteRecordSink whose records are a centre and a size in three axes.
typedef struct Spheres {
    MoteBounds *bounds;
    MoteRendererKind kind;
    float reach; // The radius of a particle whose extent is 1.
} Spheres;

enum { SPHERE_FLOATS = 6 };

static void add_spheres(void *context, const float *records, uint32_t count) {
    const Spheres spheres = *(const Spheres *)context;
    for (const float *record = records; record < records + (size_t)count * SPHERE_FLOATS; record += SPHERE_FLOATS) {
        add_sphere(spheres.bounds, record, spheres.reach * extent_of(spheres.kind, record + 3));
    }
}

// An effect can have thousands of renderers, so each is charged for its records and its mesh.
static bool charge_render(const MoteHandleSlot *handle, const MoteRenderer *renderer, MoteError *error) {
    const MoteStore *stores = handle->batch->stores;
    uint64_t rows = stores[renderer->table].pool.rows[handle->instance];
    if (renderer->kind == MOTE_RENDER_MESHES && renderer->mesh != MOTE_NONE) {
        rows += stores[renderer->mesh].pool.rows[handle->instance];
    }
    return mote_work_charge(handle->batch, handle->instance, MOTE_WORK_OF_DISPATCH + rows * SPHERE_FLOATS) ||
           mote_fail(error, MOTE_ERROR_LIMIT, "the bounds of %s pass the work limit",
                     stores[renderer->table].table->name);
}

static bool add_render(MoteWorld *world, const MoteHandleSlot *handle, const MoteStage *stage, MoteBounds *bounds,
                       MoteError *error) {
    const MoteRenderer *renderer = &handle->batch->effect->renderers[stage->renderer];
    if (!charge_render(handle, renderer, error)) {
        return false;
    }
    bool is_mesh = renderer->kind == MOTE_RENDER_MESHES;
    const MoteField fields[] = {{.stream = "Position"}, {is_mesh ? "Scale" : "Size", .offset = 3 * sizeof(float)}};
    MotePackDesc desc = {
        .effect = handle->batch->effect,
        .renderer = stage->renderer,
        .layout = &(MoteRecordLayout){.fields = fields, .field_count = 2, .stride = SPHERE_FLOATS * sizeof(float)},
        .instances = &(MoteInstance){handle->batch->states[handle->instance].handle, handle->generation},
        .instance_count = 1};
    Spheres spheres = {bounds, renderer->kind, is_mesh ? mesh_radius(handle, renderer->mesh) : 0.5f};
    return mote_pack_for_bounds(world, &desc, (MoteRecordSink){add_spheres, &spheres}, error);
}

static bool add_emitter(MoteWorld *world, const MoteHandleSlot *handle, uint32_t index, const MotePose *pose,
                        MoteBounds *bounds, MoteError *error) {
    const MoteEffect *effect = handle->batch->effect;
    const MoteEmitter *emitter = &effect->emitters[index];
    if (handle->batch->stores[emitter->table].pool.rows[handle->instance] == 0) {
        return true;
    }
    const MoteStage *renders = mote_emitter_stage(effect, index, MOTE_FIXED_STAGES + emitter->simulation_count);
    bool added = emitter->render_count > 0 || add_attributes(handle, index, pose, bounds, error);
    for (uint32_t i = 0; added && i < emitter->render_count; i++) {
        added = add_render(world, handle, &renders[i], bounds, error);
    }
    return added;
}

bool mote_instance_bounds(MoteWorld *world, MoteInstance instance, MoteBounds *bounds, MoteError *error) {
    *bounds = (MoteBounds){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    MotePose pose = mote_instance_pose(world, instance);
    MoteFloatMode mode = mote_float_mode_enter();
    bool found = handle != NULL;
    if (found) {
        mote_work_reset(handle->batch, handle->instance);
    }
    for (uint32_t i = 0; found && i < handle->batch->effect->emitter_count; i++) {
        found = add_emitter(world, handle, i, &pose, bounds, error);
    }
    return mote_world_leave(world, mode, found, error);
}
