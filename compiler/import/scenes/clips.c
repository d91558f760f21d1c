// Converts the animations of a scene to clips, in seconds and metres.
#include <math.h>

#include "compiler/import/scenes/scene.h"

void mote_mark_animated_nodes(Scene *scene) {
    for (uint32_t clip = 0; clip < scene->source->mNumAnimations; clip++) {
        const struct aiAnimation *animation = scene->source->mAnimations[clip];
        for (uint32_t i = 0; i < animation->mNumChannels; i++) {
            uint32_t node = mote_find_scene_node(scene, &animation->mChannels[i]->mNodeName);
            if (node != MOTE_NONE) {
                mote_scene_node(scene, node)->is_animated = true;
            } else {
                mote_import_warning(scene->import, "a channel of the clip '%s' is left out, since it has no node",
                                    mote_storable_name(scene->heap, animation->mName.data));
            }
        }
    }
    // The motion of a pivot counts as that of the node at the end of its chain.
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        SceneNode *node = mote_scene_node(scene, i);
        for (uint32_t pivot = i - node->pivot_count; pivot < i; pivot++) {
            node->is_animated |= mote_scene_node(scene, pivot)->is_animated;
        }
    }
}

// The state of converting one animation.
typedef struct ClipReader {
    Scene *scene;
    const struct aiAnimation *animation;
    Heap *heap; // It lasts as long as the imported asset.
} ClipReader;

static _Noreturn void refuse_clip(const ClipReader *reader, const char *flaw) {
    mote_refuse_scene(reader->scene, "its clip '%s' has %s",
                      mote_storable_name(reader->scene->heap, reader->animation->mName.data), flaw);
}

static void set_key(const ClipReader *reader, Keyframe *keys, uint32_t index, double ticks, const double value[4]) {
    Keyframe *key = &keys[index];
    key->time = ticks / reader->animation->mTicksPerSecond;
    bool is_finite = isfinite(key->time);
    for (int i = 0; i < 4; i++) {
        key->value[i] = (float)value[i];
        is_finite &= isfinite(key->value[i]) != 0;
    }
    if (!is_finite) {
        refuse_clip(reader, "a keyframe that is not finite");
    }
    if (index > 0 && key->time < key[-1].time) {
        refuse_clip(reader, "keyframes that are not in the order of their times");
    }
}

static Track read_vectors(const ClipReader *reader, const struct aiVectorKey *source, uint32_t count, double scale) {
    Keyframe *keys = mote_new_array(reader->heap, count, sizeof *keys);
    for (uint32_t i = 0; i < count; i++) {
        struct aiVector3D value = source[i].mValue;
        set_key(reader, keys, i, source[i].mTime, (double[4]){value.x * scale, value.y * scale, value.z * scale});
    }
    return (Track){keys, count};
}

static Track read_rotations(const ClipReader *reader, const struct aiQuatKey *source, uint32_t count) {
    Keyframe *keys = mote_new_array(reader->heap, count, sizeof *keys);
    for (uint32_t i = 0; i < count; i++) {
        double value[4] = {source[i].mValue.x, source[i].mValue.y, source[i].mValue.z, source[i].mValue.w};
        // Assimp decomposes FBX keyframes, which loses the rotation where the scale is zero.
        bool is_rotation = mote_scale_to_unit(value, 4);
        set_key(reader, keys, i, source[i].mTime, is_rotation ? value : (double[4]){0, 0, 0, 1});
    }
    return (Track){keys, count};
}

// Fills in the clip's channel for each node that it moves.
static void read_channels(const ClipReader *reader, const Channel **channels) {
    static const Channel identity = {0};
    for (uint32_t i = 0; i < reader->animation->mNumChannels; i++) {
        const struct aiNodeAnim *source = reader->animation->mChannels[i];
        uint32_t node = mote_find_scene_node(reader->scene, &source->mNodeName);
        if (node == MOTE_NONE) {
            continue;
        }
        Channel channel = {read_vectors(reader, source->mPositionKeys, source->mNumPositionKeys, reader->scene->unit),
                           read_rotations(reader, source->mRotationKeys, source->mNumRotationKeys),
                           read_vectors(reader, source->mScalingKeys, source->mNumScalingKeys, 1)};
        channels[node] = mote_copy(reader->heap, &channel, sizeof channel);
        // A channel for the end of a chain of pivots holds the transform of the whole chain.
        for (uint32_t pivot = node - mote_scene_node(reader->scene, node)->pivot_count; pivot < node; pivot++) {
            channels[pivot] = &identity;
        }
    }
}

const Channel *const *mote_store_clips(Scene *scene) {
    Heap *heap = &scene->import->compiler->heap;
    uint32_t count = scene->source->mNumAnimations;
    MoteClip *clips = mote_new_array(heap, count, sizeof *clips);
    const Channel **channels = mote_new_array(heap, count, scene->nodes.count * sizeof(const Channel *));
    for (uint32_t i = 0; i < count; i++) {
        ClipReader reader = {scene, scene->source->mAnimations[i], heap};
        double ticks = reader.animation->mNumChannels > 0 ? reader.animation->mDuration : 0;
        clips[i] = (MoteClip){mote_storable_name(heap, reader.animation->mName.data),
                              fmax(ticks / reader.animation->mTicksPerSecond, 0)};
        if (!isfinite(clips[i].duration)) {
            refuse_clip(&reader, "a duration that is not finite");
        }
        read_channels(&reader, channels + (size_t)i * scene->nodes.count);
    }
    scene->import->asset->clips = clips;
    scene->import->asset->clip_count = count;
    return channels;
}
