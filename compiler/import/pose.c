// Evaluates a clip of an imported asset into skinning matrices. It allocates nothing: the caller's array first holds
// the joints' transforms to the world, from which their descendants go on.
#include <math.h>

#include "compiler/import/rig.h"
#include "mote/compiler.h"
#include "vm/error.h"
#include "vm/float_mode.h"

// After this many halvings of the arc between two rotations, a straight line is as near to it as a float can tell.
enum { SLERP_HALVINGS = 7 };

bool mote_scale_to_unit(double *vector, int width) {
    double square = 0;
    for (int i = 0; i < width; i++) {
        square += vector[i] * vector[i];
    }
    for (int i = 0; isnormal(square) && i < width; i++) {
        vector[i] /= sqrt(square);
    }
    return isnormal(square);
}

static void lerp(const double from[4], const double to[4], double fraction, double result[4]) {
    for (int i = 0; i < 4; i++) {
        result[i] = from[i] + (to[i] - from[i]) * fraction;
    }
}

// Spherical interpolation by bisection, since the C library's sine and arc cosine differ between machines.
static void slerp(double from[4], double to[4], double fraction, double result[4]) {
    bool is_long_way = from[0] * to[0] + from[1] * to[1] + from[2] * to[2] + from[3] * to[3] < 0;
    for (int i = 0; is_long_way && i < 4; i++) {
        to[i] = -to[i];
    }
    for (int i = 0; i < SLERP_HALVINGS; i++) {
        double *replaced = fraction < 0.5 ? to : from;
        lerp(from, to, 0.5, replaced);
        mote_scale_to_unit(replaced, 4);
        fraction = fraction < 0.5 ? 2 * fraction : 2 * fraction - 1;
    }
    lerp(from, to, fraction, result);
    mote_scale_to_unit(result, 4);
}

// Leaves `value` as it is if the track is empty.
static void sample_track(Track track, double time, bool is_rotation, double value[4]) {
    if (track.count == 0) {
        return;
    }
    uint32_t first = 0;
    for (uint32_t end = track.count; end - first > 1;) {
        uint32_t middle = first + (end - first) / 2;
        *(track.keys[middle].time <= time ? &first : &end) = middle;
    }
    const Keyframe *before = &track.keys[first];
    const Keyframe *after = first + 1 < track.count && time > before->time ? before + 1 : before;
    double fraction = after > before ? (time - before->time) / (after->time - before->time) : 0;
    double from[4] = {before->value[0], before->value[1], before->value[2], before->value[3]};
    double to[4] = {after->value[0], after->value[1], after->value[2], after->value[3]};
    if (is_rotation) {
        slerp(from, to, fraction, value);
    } else {
        lerp(from, to, fraction, value);
    }
}

// Returns the transform from a node's space to its parent's.
static Affine sample_node(const MoteRig *rig, uint32_t node, uint32_t clip, double time) {
    const Channel *channel = clip == MOTE_NONE ? NULL : rig->channels[(size_t)clip * rig->node_count + node];
    if (!channel) {
        return rig->nodes[node].rest;
    }
    double translation[4] = {0};
    double rotation[4] = {0, 0, 0, 1};
    double scale[4] = {1, 1, 1};
    sample_track(channel->translation, time, false, translation);
    sample_track(channel->rotation, time, true, rotation);
    sample_track(channel->scale, time, false, scale);
    return mote_affine_compose(translation, rotation, scale);
}

static void pose_joints(const MoteImportedAsset *asset, uint32_t clip, double time, Affine placement,
                        MoteTransform *joints) {
    const MoteRig *rig = asset->rig;
    for (uint32_t node = 0; node < rig->node_count; node++) {
        if (rig->nodes[node].joint == MOTE_NONE) {
            continue;
        }
        Affine transform = sample_node(rig, node, clip, time);
        uint32_t above = rig->nodes[node].parent;
        for (; above != MOTE_NONE && rig->nodes[above].joint == MOTE_NONE; above = rig->nodes[above].parent) {
            transform = mote_affine_multiply(sample_node(rig, above, clip, time), transform);
        }
        Affine base = above == MOTE_NONE ? AFFINE_IDENTITY : mote_affine_widen(&joints[rig->nodes[above].joint]);
        joints[rig->nodes[node].joint] = mote_affine_narrow(mote_affine_multiply(base, transform));
    }
    // Going backwards, the first joint of a node is overwritten after the others have read it.
    for (uint32_t joint = asset->joint_count; joint-- > 0;) {
        uint32_t node = rig->joint_nodes[joint];
        Affine transform = node == MOTE_NONE ? AFFINE_IDENTITY : mote_affine_widen(&joints[rig->nodes[node].joint]);
        transform = mote_affine_multiply(transform, mote_affine_widen(&asset->joints[joint].inverse_bind));
        joints[joint] = mote_affine_narrow(mote_affine_multiply(placement, transform));
    }
}

bool mote_imported_asset_pose(const MoteImportedAsset *asset, uint32_t clip, double seconds,
                              const MoteTransform *placement, MoteTransform *joints, MoteError *error) {
    if (asset->joint_count == 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the asset has no joints");
    }
    if (clip != MOTE_NONE && clip >= asset->clip_count) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "there is no clip %u; the asset has %u", clip, asset->clip_count);
    }
    if (!isfinite(seconds)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the time in a clip must be finite");
    }
    MoteFloatMode mode = mote_float_mode_enter();
    double time = clip == MOTE_NONE ? 0 : fmin(fmax(seconds, 0), asset->clips[clip].duration);
    pose_joints(asset, clip, time, placement ? mote_affine_widen(placement) : AFFINE_IDENTITY, joints);
    mote_float_mode_leave(mode);
    return true;
}
