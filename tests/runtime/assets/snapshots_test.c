// Tests of snapshots and hashes of instances that read shared assets.
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "mote/budget.h"
#include "mote/level.h"
#include "runtime/snapshot/format.h"
#include "tests/runtime/assets/kit.h"

// A world that binds the field 2 to two names, with an instance that follows it and one that is bound to the field 3.
typedef struct Scene {
    Play play;
    MoteInstance pinned;
    MoteAsset *two;
    MoteAsset *three;
} Scene;

static Scene scene_begin(void) {
    Scene scene = {play_begin(source_text(PROBE), configuration_fastest()), .two = uniform_field(2, 2, NULL),
                   .three = uniform_field(3, 3, NULL)};
    scene.pinned = world_add(scene.play.world, scene.play.effect, 1);
    bind_world(scene.play.world, "Wind", scene.two);
    bind_world(scene.play.world, "Unused", scene.two);
    bind_instance(scene.play.world, scene.pinned, "Wind", scene.three);
    world_steps(scene.play.world, 2);
    return scene;
}

static void scene_end(Scene *scene) {
    play_end(&scene->play);
    mote_asset_release(scene->two);
    mote_asset_release(scene->three);
}

static void assert_saves_as(MoteWorld *world, Snapshot expected) {
    Snapshot snapshot = save_world(world);
    ck_assert_uint_eq(snapshot.size, expected.size);
    ck_assert_mem_eq(snapshot.bytes, expected.bytes, expected.size);
    free(snapshot.bytes);
}

START_TEST(a_fresh_world_restores_once_it_has_every_asset) {
    Scene scene = scene_begin();
    Snapshot snapshot = save_world(scene.play.world);
    Play fresh = play_begin_effect(scene.play.effect, (Configuration){0});
    Snapshot before = save_world(fresh.world);
    MoteError error;
    for (uint32_t side = 2; side <= 3; side++) {
        MoteAsset *equal = uniform_field(side, (float)side, NULL);
        char hash[32];
        snprintf(hash, sizeof hash, "the hash %016" PRIx64, mote_asset_hash(equal));
        assert_refused(mote_world_restore(fresh.world, snapshot.bytes, snapshot.size, &error), MOTE_ERROR_FORMAT, hash);
        assert_saves_as(fresh.world, before);
        assert_done(mote_world_add_asset(fresh.world, equal, &error));
        mote_asset_release(equal);
    }
    assert_done(mote_world_restore(fresh.world, snapshot.bytes, snapshot.size, &error));
    assert_saves_as(fresh.world, snapshot);
    ck_assert_uint_eq(world_hash(fresh.world), world_hash(scene.play.world));
    ck_assert(probe(fresh.world, fresh.instance) == 2 && probe(fresh.world, scene.pinned) == 3);
    ck_assert_float_eq(probe(fresh.world, world_add(fresh.world, fresh.effect, 0)), 2);
    bind_world(fresh.world, "Wind", NULL);
    ck_assert(probe(fresh.world, fresh.instance) == 1 && probe(fresh.world, scene.pinned) == 3);

    assert_done(mote_world_restore(fresh.world, before.bytes, before.size, &error));
    ck_assert(!mote_world_asset(fresh.world, "Unused") && probe(fresh.world, fresh.instance) == 1);
    free(before.bytes);
    free(snapshot.bytes);
    play_end(&fresh);
    scene_end(&scene);
}

START_TEST(a_restore_keeps_assets_that_only_the_old_bindings_held) {
    Scene scene = scene_begin();
    MoteWorld *world = scene.play.world;
    Snapshot snapshot = save_world(world);
    bind_instance(world, scene.play.instance, "Wind", scene.two);
    bind_world(world, "Wind", scene.three);
    bind_world(world, "Unused", NULL);
    mote_instance_destroy(world, scene.pinned);
    mote_asset_release(scene.two);
    mote_asset_release(scene.three);
    ck_assert(mote_world_restore(world, snapshot.bytes, snapshot.size, NULL));
    assert_saves_as(world, snapshot);
    ck_assert(probe(world, scene.play.instance) == 2 && probe(world, scene.pinned) == 3);
    free(snapshot.bytes);
    play_end(&scene.play);
}

START_TEST(a_restored_instance_reads_what_it_read_whatever_its_new_world_binds) {
    Scene scene = scene_begin();
    Play other = play_begin_effect(scene.play.effect, configuration_fastest());
    Snapshot unbound = save_instance(other.world, other.instance);
    uint64_t unbound_hash = play_hash(&other);
    Snapshot follower = save_instance(scene.play.world, scene.play.instance);
    bind_world(other.world, "Wind", scene.three);
    MoteError error;
    assert_refused(mote_instance_restore(other.world, other.instance, follower.bytes, follower.size, &error),
                   MOTE_ERROR_FORMAT, "binds 'Wind' to an asset that this world lacks");
    ck_assert_float_eq(probe(other.world, other.instance), 3);

    assert_done(mote_world_add_asset(other.world, scene.two, &error));
    assert_done(mote_instance_restore(other.world, other.instance, follower.bytes, follower.size, &error));
    ck_assert_uint_eq(play_hash(&other), play_hash(&scene.play));
    ck_assert_float_eq(probe(other.world, other.instance), 2);

    assert_done(mote_instance_restore(other.world, other.instance, unbound.bytes, unbound.size, &error));
    ck_assert_uint_eq(play_hash(&other), unbound_hash);
    ck_assert_float_eq(probe(other.world, other.instance), 1);

    // Where the world binds the same asset, the instance follows it again.
    assert_done(mote_instance_restore(scene.play.world, scene.pinned, follower.bytes, follower.size, &error));
    bind_world(scene.play.world, "Wind", NULL);
    ck_assert_float_eq(probe(scene.play.world, scene.pinned), 1);
    free(unbound.bytes);
    free(follower.bytes);
    play_end(&other);
    scene_end(&scene);
}

START_TEST(a_hash_follows_the_rows_that_are_read) {
    Scene scene = scene_begin();
    Play *play = &scene.play;
    MoteAsset *like_own = uniform_field(1, 1, NULL);
    MoteAsset *unlike_own = uniform_field(1, 7, NULL);
    uint64_t by_world = play_hash(play);
    bind_instance(play->world, play->instance, "Wind", scene.two);
    ck_assert_uint_eq(play_hash(play), by_world);
    bind_instance(play->world, play->instance, "Wind", like_own);
    uint64_t like_own_hash = play_hash(play);
    bind_instance(play->world, play->instance, "Wind", unlike_own);
    ck_assert(play_hash(play) != like_own_hash && play_hash(play) != by_world && by_world != like_own_hash);
    bind_instance(play->world, play->instance, "Wind", NULL);
    bind_world(play->world, "Wind", NULL);
    ck_assert_uint_eq(play_hash(play), like_own_hash);
    mote_asset_release(like_own);
    mote_asset_release(unlike_own);
    scene_end(&scene);
}

START_TEST(only_a_snapshot_with_a_binding_needs_version_2) {
    Scene scene = scene_begin();
    for (uint32_t version = 2; version > 0; version--) {
        Snapshot snapshots[] = {save_world(scene.play.world), save_instance(scene.play.world, scene.pinned)};
        for (size_t i = 0; i < 2; i++) {
            ck_assert_mem_eq(snapshots[i].bytes + offsetof(MoteSnapshotHeader, version), &version, sizeof version);
            free(snapshots[i].bytes);
        }
        bind_world(scene.play.world, "Wind", NULL);
        bind_world(scene.play.world, "Unused", NULL);
        bind_instance(scene.play.world, scene.pinned, "Wind", NULL);
    }
    scene_end(&scene);
}

static bool restore_with_right_header(MoteWorld *world, Snapshot snapshot, MoteError *error) {
    size_t start = offsetof(MoteSnapshotHeader, subject);
    const uint64_t members[] = {snapshot.size, XXH3_64bits(snapshot.bytes + start, snapshot.size - start)};
    memcpy(snapshot.bytes + offsetof(MoteSnapshotHeader, size), members, sizeof members);
    return mote_world_restore(world, snapshot.bytes, snapshot.size, error);
}

// The budget, the pose and the collider are there so that the snapshot has all of a world's optional parts.
START_TEST(damage_under_a_right_checksum_is_refused_or_harmless) {
    static const char values[] = {0, 8, 16, 'W'};
    Scene scene = scene_begin();
    MoteWorld *world = scene.play.world;
    ck_assert(mote_world_add_asset(world, scene.two, NULL) && mote_world_add_asset(world, scene.three, NULL));
    ck_assert(mote_world_set_budget(world, &(MoteBudget){.max_work = 1000, .max_distance = 5}, NULL));
    ck_assert(mote_world_set_asset_pose(world, "Level", &(MotePose){0}, 0, NULL) &&
              mote_world_set_colliders(world, "Bodies", &(MoteCollider){0}, 1, NULL));
    world_steps(world, 1);
    Snapshot good = save_world(world);
    MoteError error;
    for (size_t at = sizeof(MoteSnapshotHeader); at < good.size; at++) {
        Snapshot cut = {memcpy(malloc(at), good.bytes, at), at};
        assert_refused(restore_with_right_header(world, cut, &error), MOTE_ERROR_FORMAT, "damaged");
        free(cut.bytes);
    }
    Snapshot changed = {malloc(good.size), good.size};
    for (size_t i = offsetof(MoteSnapshotHeader, subject) * sizeof values; i < good.size * sizeof values; i++) {
        memcpy(changed.bytes, good.bytes, good.size);
        changed.bytes[i / sizeof values] = values[i % sizeof values];
        if (restore_with_right_header(world, changed, NULL)) {
            world_steps(world, 1);
            assert_done(mote_world_restore(world, good.bytes, good.size, &error));
        }
        assert_saves_as(world, good);
    }
    free(changed.bytes);
    free(good.bytes);
    scene_end(&scene);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_fresh_world_restores_once_it_has_every_asset);
    tcase_add_test(tests, a_restore_keeps_assets_that_only_the_old_bindings_held);
    tcase_add_test(tests, a_restored_instance_reads_what_it_read_whatever_its_new_world_binds);
    tcase_add_test(tests, a_hash_follows_the_rows_that_are_read);
    tcase_add_test(tests, only_a_snapshot_with_a_binding_needs_version_2);
    tcase_add_test(tests, damage_under_a_right_checksum_is_refused_or_harmless);
}
