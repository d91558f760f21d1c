// Tests saving and restoring instances and worlds.
#include <math.h>
#include <xxhash.h>

#include "runtime/snapshot/format.h"
#include "tests/runtime/player/kit.h"

static void play_frames(Play *play, Crowd *crowd, int frames) {
    MoteError error = {0};
    for (int i = 0; i < frames; i++) {
        assert_done(crowd_play_frame(crowd, play->world, play->effect, &error));
    }
}

// Starts an instance that has pending events and records, and assets of its own.
static Play begin_busy(Configuration configuration) {
    Play play = play_begin(busy_source(), configuration);
    play_set_all(&play, "starts", (const double[]){1, 2, 3, 4, 5, 6, 7, 8, 9}, 9);
    ck_assert(mote_instance_set_asset(play.world, play.instance, mote_effect_find_table(play.effect, "Tint"),
                                      (const uint32_t[]){1, 1, 1}, (const float[]){0.5f, 0, 0, 1}, NULL));
    play_steps(&play, 10, 3 * FRAME);
    play_send(&play, "Kick", (const double[]){1, 2, 3, 1}, 4);
    mote_instance_set_pose(play.world, play.instance, &(MotePose){.position = {3, 0, 0}});
    return play;
}

START_TEST(an_instance_saved_on_one_back_end_resumes_alike_on_any_other) {
    Configurations all = configurations_main();
    Play first = begin_busy(all.items[0]);
    Snapshot expected = save_instance(first.world, first.instance);
    play_steps(&first, 20, FRAME);
    for (int i = 0; i < all.count; i++) {
        Play play = begin_busy(all.items[i]);
        Snapshot saved = save_instance(play.world, play.instance);
        ck_assert_uint_eq(saved.size, expected.size);
        ck_assert_mem_eq(saved.bytes, expected.bytes, saved.size);
        // The snapshot is restored first into the same instance, which has run on, and then into a new one.
        for (int target = 0; target < 2; target++) {
            MoteError error = {0};
            play_steps(&play, 7, FRAME);
            assert_done(mote_instance_restore(play.world, play.instance, expected.bytes, expected.size, &error));
            play_steps(&play, 20, FRAME);
            ck_assert_msg(play_hash(&play) == play_hash(&first), "%s", play.name);
            play_add_instance(&play, 9);
        }
        free(saved.bytes);
        play_end(&play);
    }
    free(expected.bytes);
    play_end(&first);
}

START_TEST(a_world_is_handed_from_back_end_to_back_end) {
    Configurations all = configurations_main();
    Play control = play_begin(busy_source(), all.items[0]);
    Crowd crowd = {.dice = {5}};
    Crowd restored_crowd = crowd;
    Snapshot snapshot = save_world(control.world);
    for (int handover = 0; handover < 2 * all.count; handover++) {
        Play play = play_begin_effect(control.effect, all.items[handover % all.count]);
        MoteError error = {0};
        assert_done(mote_world_restore(play.world, snapshot.bytes, snapshot.size, &error));
        play_frames(&play, &restored_crowd, 25);
        play_frames(&control, &crowd, 25);
        ck_assert_msg(world_hash(play.world) == world_hash(control.world) && restored_crowd.heard == crowd.heard, "%s",
                      play.name);
        free(snapshot.bytes);
        snapshot = save_world(play.world);
        play_end(&play);
    }
    free(snapshot.bytes);
    play_end(&control);
}

START_TEST(rolling_back_eight_steps_at_every_step_changes_nothing) {
    enum { DEPTH = 8, FRAMES = 200 };
    Play control = play_begin(busy_source(), configuration_fastest());
    Play rolling = play_begin_effect(control.effect, configuration_fastest());
    Crowd crowd = {.dice = {(uint64_t)_i}};
    Crowd replayed = crowd;
    Snapshot snapshots[DEPTH] = {0};
    Crowd crowds[DEPTH];
    for (int frame = 0; frame < FRAMES; frame++) {
        Snapshot *oldest = &snapshots[frame % DEPTH];
        if (oldest->bytes) {
            // The rollback also discards a mispredicted future, which has other instances in it.
            Crowd guess = replayed;
            guess.dice.state++;
            play_frames(&rolling, &guess, 2);
            MoteError error = {0};
            assert_done(mote_world_restore(rolling.world, oldest->bytes, oldest->size, &error));
            replayed = crowds[frame % DEPTH];
            play_frames(&rolling, &replayed, DEPTH);
            free(oldest->bytes);
        }
        *oldest = save_world(rolling.world);
        crowds[frame % DEPTH] = replayed;
        play_frames(&rolling, &replayed, 1);
        play_frames(&control, &crowd, 1);
        ck_assert_uint_eq(world_hash(rolling.world), world_hash(control.world));
        ck_assert_mem_eq(&replayed, &crowd, sizeof crowd);
    }
    for (int i = 0; i < DEPTH; i++) {
        free(snapshots[i].bytes);
    }
    play_end(&rolling);
    play_end(&control);
}

START_TEST(two_loads_of_one_effect_keep_their_own_instances) {
    Play play = play_begin(busy_source(), configuration_fastest());
    MoteEffect *twin = compile_effect(busy_source());
    MoteInstance second = mote_instance_create(play.world, twin, NULL, NULL);
    Snapshot snapshot = save_world(play.world);
    mote_instance_destroy(play.world, second);
    ck_assert(mote_world_restore(play.world, snapshot.bytes, snapshot.size, NULL));
    ck_assert(mote_instance_effect(play.world, second) == twin);
    ck_assert(mote_instance_effect(play.world, play.instance) == play.effect);
    free(snapshot.bytes);
    play_end(&play);
    mote_effect_destroy(twin);
}

START_TEST(a_fault_is_saved_and_a_restore_undoes_it) {
    Play play = begin_busy(configuration_fastest());
    Snapshot healthy = save_instance(play.world, play.instance);
    play_set(&play, "passes", 65537);
    play_steps(&play, 1, FRAME);
    ck_assert_int_eq(count_notices(&play, MOTE_NOTICE_FAULTED), 1);
    Snapshot faulted = save_instance(play.world, play.instance);
    ck_assert(mote_instance_restore(play.world, play.instance, healthy.bytes, healthy.size, NULL));
    play_steps(&play, 1, FRAME);
    ck_assert(!mote_instance_fault(play.world, play.instance, NULL) && play_counts(&play, "Sparks").rows > 0);
    ck_assert(mote_instance_restore(play.world, play.instance, faulted.bytes, faulted.size, NULL));
    MoteError error;
    assert_refused(!mote_instance_fault(play.world, play.instance, &error), MOTE_ERROR_LIMIT, "Sparks.Spread");
    free(healthy.bytes);
    free(faulted.bytes);
    play_end(&play);
}

START_TEST(a_hash_ignores_nan_payloads_and_source_locations) {
    const char *const texts[] = {"user float x = 0; emitter E { emitter_update { spawn(40); }"
                                 "particle_spawn { float Particles.X = User.x; } }",
                                 "\n\nuser float x = 0; emitter E {\n emitter_update { spawn(40); }\n"
                                 "particle_spawn { float Particles.X = User.x; } }"};
    const uint32_t nans[] = {0x7fc00001, 0xffc12345};
    Snapshot snapshots[2];
    for (int i = 0; i < 2; i++) {
        MoteCompileDesc source = source_text(texts[i]);
        source.path = i ? "one.mote" : "other.mote";
        Play play = play_begin(source, configuration_fastest());
        ck_assert(mote_instance_set_named(play.world, play.instance, "x", MOTE_FLOAT, &nans[i], 1, NULL));
        play_steps(&play, 1, 1);
        ck_assert(isnan(play_read(&play, "E", "X").at[39]));
        snapshots[i] = save_instance(play.world, play.instance);
        size_t header = sizeof(MoteSnapshotHeader);
        ck_assert_uint_eq(play_hash(&play), XXH3_64bits(snapshots[i].bytes + header, snapshots[i].size - header));
        play_end(&play);
    }
    ck_assert_uint_eq(snapshots[0].size, snapshots[1].size);
    ck_assert_mem_eq(snapshots[0].bytes, snapshots[1].bytes, snapshots[0].size);
    free(snapshots[0].bytes);
    free(snapshots[1].bytes);
}

// Refusals. With `_i` 0 these tests work on an instance, and with 1 on a world.

static Snapshot save(Play *play, int whole) {
    return whole ? save_world(play->world) : save_instance(play->world, play->instance);
}

// Restores from a heap block of exactly `size` bytes, so that a sanitizer sees any read past its end.
static bool restore(Play *play, int whole, const char *bytes, size_t size, MoteError *error) {
    char *copy = malloc(size + !size);
    memcpy(copy, bytes, size);
    bool restored = whole ? mote_world_restore(play->world, copy, size, error)
                          : mote_instance_restore(play->world, play->instance, copy, size, error);
    free(copy);
    return restored;
}

static void repair_header(char *bytes, size_t size) {
    size_t start = offsetof(MoteSnapshotHeader, subject);
    const uint64_t members[] = {size, XXH3_64bits(bytes + start, size - start)};
    memcpy(bytes + offsetof(MoteSnapshotHeader, size), members, sizeof members);
}

START_TEST(a_snapshot_that_is_cut_or_changed_anywhere_is_refused) {
    Play play = begin_busy(configuration_fastest());
    Snapshot snapshot = save(&play, _i);
    play_steps(&play, 3, FRAME);
    uint64_t before = world_hash(play.world);
    MoteError error;
    for (size_t at = 0; at < snapshot.size; at++) {
        assert_refused(restore(&play, _i, snapshot.bytes, at, &error), MOTE_ERROR_FORMAT, "cut short");
        snapshot.bytes[at] ^= 0x10;
        ck_assert(!restore(&play, _i, snapshot.bytes, snapshot.size, NULL));
        snapshot.bytes[at] ^= 0x10;
    }
    for (size_t size = sizeof(MoteSnapshotHeader); size < snapshot.size; size++) {
        repair_header(snapshot.bytes, size);
        assert_refused(restore(&play, _i, snapshot.bytes, size, &error), MOTE_ERROR_FORMAT, "damaged");
    }
    ck_assert_uint_eq(world_hash(play.world), before);
    free(snapshot.bytes);
    play_end(&play);
}

START_TEST(a_wrong_word_under_a_right_checksum_is_refused_or_harmless) {
    static const uint32_t words[] = {0, 1, 5, 101, INT32_MAX, 0x7ff00000, UINT32_MAX};
    Play play = begin_busy(configuration_fastest());
    Snapshot snapshot = save(&play, _i);
    char *changed = malloc(snapshot.size);
    int refusals = 0;
    for (size_t at = offsetof(MoteSnapshotHeader, subject); at < snapshot.size; at += sizeof *words) {
        for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
            memcpy(changed, snapshot.bytes, snapshot.size);
            memcpy(changed + at, &words[i], sizeof *words);
            repair_header(changed, snapshot.size);
            uint64_t before = world_hash(play.world);
            if (restore(&play, _i, changed, snapshot.size, NULL)) {
                play_steps(&play, 1, FRAME);
            } else {
                refusals++;
                ck_assert_uint_eq(world_hash(play.world), before);
            }
        }
    }
    ck_assert_int_gt(refusals, 100);
    free(changed);
    free(snapshot.bytes);
    play_end(&play);
}

START_TEST(a_snapshot_of_something_else_is_refused_by_name) {
    Play play = begin_busy(configuration_fastest());
    Play other = play_begin(source_file(EXAMPLE("sparks.mote")), configuration_fastest());
    Snapshot snapshot = save(&play, _i);
    uint64_t before = world_hash(other.world);
    MoteError error;
    assert_refused(restore(&other, _i, snapshot.bytes, snapshot.size, &error), MOTE_ERROR_FORMAT, "another effect");
    assert_refused(restore(&play, !_i, snapshot.bytes, snapshot.size, &error), MOTE_ERROR_FORMAT,
                   "this is a snapshot of");
    snapshot.bytes[offsetof(MoteSnapshotHeader, version)] = 9;
    assert_refused(restore(&play, _i, snapshot.bytes, snapshot.size, &error), MOTE_ERROR_VERSION, "version 9");
    assert_refused(_i ? mote_world_save(play.world, snapshot.bytes, snapshot.size - 1, &error)
                      : mote_instance_save(play.world, play.instance, snapshot.bytes, snapshot.size - 1, &error),
                   MOTE_ERROR_ARGUMENT, "room");
    ck_assert_uint_eq(world_hash(other.world), before);
    free(snapshot.bytes);
    play_end(&other);
    play_end(&play);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_instance_saved_on_one_back_end_resumes_alike_on_any_other);
    tcase_add_test(tests, a_world_is_handed_from_back_end_to_back_end);
    tcase_add_loop_test(tests, rolling_back_eight_steps_at_every_step_changes_nothing, 0, 3);
    tcase_add_test(tests, two_loads_of_one_effect_keep_their_own_instances);
    tcase_add_test(tests, a_fault_is_saved_and_a_restore_undoes_it);
    tcase_add_test(tests, a_hash_ignores_nan_payloads_and_source_locations);
    tcase_add_loop_test(tests, a_snapshot_that_is_cut_or_changed_anywhere_is_refused, 0, 2);
    tcase_add_loop_test(tests, a_wrong_word_under_a_right_checksum_is_refused_or_harmless, 0, 2);
    tcase_add_loop_test(tests, a_snapshot_of_something_else_is_refused_by_name, 0, 2);
}
