// Implements the scene that the tests of views share.
#include "tests/runtime/streams/scene.h"

#include <xxhash.h>

Scene scene_begin(Configuration configuration, Ledger *ledger) {
    MoteError error;
    MoteAllocator allocator = ledger ? ledger_allocator(ledger) : (MoteAllocator){0};
    Scene scene = {.backend = ledger ? NULL : configuration_create_backend(configuration)};
    scene.world =
        ledger ? world_with_ledger(ledger, 0) : mote_world_create(&(MoteWorldDesc){.backend = scene.backend}, NULL);
    assert_done(scene.list = mote_draw_list_create(&allocator, &error));
    MoteCompileDesc source = source_file(MOTE_SOURCE_DIR "/tests/runtime/streams/scene.mote");
    source.skip_optimizer = configuration.skip_optimizer;
    MoteBytes bytes = compile_bytes(source);
    for (size_t i = 0; i < SCENE_EFFECTS; i++) {
        assert_done(scene.effects[i] = mote_effect_load(bytes.data, bytes.size, NULL, &error));
    }
    mote_bytes_release(&bytes);
    Dice dice = {11};
    for (uint32_t i = 0; i < SCENE_INSTANCES; i++) {
        MoteInstanceDesc desc = {.seed = i, .pose = random_pose(&dice)};
        for (size_t axis = 0; axis < 3; axis++) {
            desc.pose.position[axis] *= 4;
            desc.pose.scale[axis] = i % 2 ? 1 : copysignf(dice_between(&dice, 0.5f, 2), desc.pose.scale[axis]);
        }
        scene.instances[i] = mote_instance_create(scene.world, scene.effects[i % SCENE_EFFECTS], &desc, &error);
        assert_done(mote_instance_is_valid(scene.world, scene.instances[i]));
    }
    world_steps(scene.world, 4);
    return scene;
}

void scene_end(Scene *scene) {
    mote_world_destroy(scene->world);
    mote_draw_list_destroy(scene->list);
    mote_backend_destroy(scene->backend);
    for (size_t i = 0; i < SCENE_EFFECTS; i++) {
        mote_effect_destroy(scene->effects[i]);
    }
}

static bool is_well_formed(const MoteDrawList *list, size_t number) {
    const MoteDrawBatch *batch = &list->batches[number];
    bool is_right = batch->particle_count > 0 && (number == 0 || batch[-1].sort_key < batch->sort_key) &&
                    batch->blend == mote_effect_renderer(batch->effect, batch->renderer)->blend &&
                    (batch->blend == MOTE_BLEND_OPAQUE) == (number < list->opaque_count) &&
                    batch->records == (const char *)list->records + batch->records_offset &&
                    batch->records_offset + (size_t)batch->record_count * batch->stride <= list->records_size &&
                    batch->indices == (batch->index_count > 0 ? list->indices + batch->first_index : NULL);
    for (size_t i = 0; i < batch->index_count; i++) {
        is_right &= batch->indices[i] < batch->record_count;
    }
    return is_right;
}

const MoteDrawList *scene_pack(Scene *scene, const MoteView *view) {
    MoteError error;
    const MoteDrawList *list = scene->list;
    assert_done(mote_world_pack_view(scene->world, view, scene->list, &error));
    MotePacked sum = {0};
    for (size_t i = 0; i < list->batch_count; i++) {
        if (!is_well_formed(list, i)) {
            ck_abort_msg("batch %zu is malformed", i);
        }
        sum.particle_count += list->batches[i].particle_count;
        sum.index_count += list->batches[i].index_count;
        sum.records_size += (size_t)list->batches[i].record_count * list->batches[i].stride;
    }
    ck_assert(sum.particle_count == list->particle_count && sum.index_count == list->index_count &&
              sum.records_size == list->records_size);
    return list;
}

uint64_t list_hash(const MoteDrawList *list) {
    uint64_t hash = XXH3_64bits(list->instances, list->instance_count * sizeof *list->instances);
    for (const MoteDrawBatch *batch = list->batches; batch < list->batches + list->batch_count; batch++) {
        hash = XXH3_64bits_withSeed(batch->records, (size_t)batch->record_count * batch->stride,
                                    hash + batch->sort_key + batch->renderer);
        hash = XXH3_64bits_withSeed(batch->indices, batch->index_count * sizeof *batch->indices, hash);
    }
    return hash;
}

Output batch_output(const MoteDrawBatch *batch) {
    return (Output){{batch->particle_count, batch->record_count, batch->index_count, batch->stride,
                     (size_t)batch->record_count * batch->stride,
                     .indices_size = batch->index_count * sizeof(uint32_t)},
                    batch->records,
                    (const unsigned char *)batch->indices};
}

MoteCamera random_camera(Dice *dice) {
    MoteCamera camera = {.orthographic = dice_one_in(dice, 4)};
    for (size_t axis = 0; axis < 3; axis++) {
        camera.position[axis] = dice_between(dice, -9, 9);
        camera.forward[axis] = dice_between(dice, -1, 1);
        camera.up[axis] = dice_between(dice, -1, 1);
    }
    double size = length(vector_of(camera.forward));
    for (size_t axis = 0; axis < 3; axis++) {
        camera.forward[axis] /= (float)size;
    }
    return camera;
}
