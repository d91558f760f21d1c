// Lists the instances of a view, culls them by their bounds, and finds their depths.
#include "runtime/streams/draw_list.h"

#include "mote/bounds.h"
#include "runtime/streams/pack_ranges.h"

enum { PLANES = 6 };

static bool list_given(const MoteViewJob *job) {
    const MoteView *view = job->view;
    MoteDrawListStorage *storage = job->storage;
    if (!MOTE_VIEW_RESERVE(job, instances, view->instance_count) ||
        !mote_pack_check_distinct(job->world, view->instances, view->instance_count, job->error)) {
        return false;
    }
    for (uint32_t i = 0; i < view->instance_count; i++) {
        if (mote_handles_find(&job->world->handles, view->instances[i])) {
            storage->instances[storage->list.instance_count++] = view->instances[i];
        }
    }
    return true;
}

bool mote_view_list_instances(const MoteViewJob *job) {
    if (!job->view->all_instances) {
        return list_given(job);
    }
    MoteDrawListStorage *storage = job->storage;
    size_t count = mote_world_list_instances(job->world, NULL, NULL, 0);
    if (!MOTE_VIEW_RESERVE(job, instances, count)) {
        return false;
    }
    storage->list.instance_count = mote_world_list_instances(job->world, NULL, storage->instances, count);
    return true;
}

// Converts the frustum to Mote's space, and returns whether any plane can cull.
static bool import_frustum(const MoteViewJob *job, MoteFrustum *frustum) {
    bool culls = false;
    for (size_t i = 0; i < PLANES; i++) {
        const float *given = job->view->frustum.planes[i];
        mote_axis_map_import(&job->space, given, 1, frustum->planes[i]);
        frustum->planes[i][3] = given[3] / job->space.unit;
        culls |= given[0] != 0 || given[1] != 0 || given[2] != 0 || given[3] < 0;
    }
    return culls;
}

// Tests the corner that lies farthest inside each plane. Doubles hold these sums without overflow.
static bool is_outside(const MoteFrustum *frustum, const MoteBounds *box) {
    bool outside = false;
    for (size_t i = 0; i < PLANES; i++) {
        const float *plane = frustum->planes[i];
        double distance = plane[3];
        for (size_t axis = 0; axis < 3; axis++) {
            distance += (double)plane[axis] * (plane[axis] < 0 ? box->min[axis] : box->max[axis]);
        }
        outside |= distance < 0;
    }
    return outside;
}

// With no box, an instance is where its owner is.
static float depth_of(const MoteViewJob *job, MoteInstance instance, const MoteBounds *box) {
    const MoteHandleSlot *handle = &job->world->handles.slots[instance.index];
    float centre[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        centre[axis] = box ? 0.5f * box->min[axis] + 0.5f * box->max[axis]
                           : float_of(mote_batch_column(handle->batch, MOTE_ENGINE_POSITION + axis)[handle->instance]);
    }
    return mote_view_depth(job, centre);
}

bool mote_view_cull(MoteViewJob *job) {
    MoteDrawListStorage *storage = job->storage;
    size_t count = storage->list.instance_count;
    MoteFrustum frustum;
    bool has_bounds = import_frustum(job, &frustum) || job->view->order == MOTE_ORDER_INSTANCES;
    MoteError failure;
    if (!MOTE_VIEW_RESERVE(job, members, count) || !MOTE_VIEW_RESERVE(job, bounds, count) ||
        (has_bounds && !mote_world_bounds(job->world, storage->instances, count, storage->bounds, &failure) &&
         !mote_view_survive(job, &failure))) {
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        MoteInstance instance = storage->instances[i];
        const MoteBounds *box =
            has_bounds && storage->bounds[i].min[0] <= storage->bounds[i].max[0] ? &storage->bounds[i] : NULL;
        if (!box || !is_outside(&frustum, box)) {
            storage->members[kept] = (MoteViewMember){instance, depth_of(job, instance, box), has_bounds && !box};
            storage->instances[kept++] = instance;
        }
    }
    storage->list.instance_count = kept;
    return true;
}
