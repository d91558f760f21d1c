// Implements the helpers that the tests of the player share.
#include "tests/runtime/player/kit.h"

#include <xxhash.h>

MoteCompileDesc busy_source(void) { return source_file(MOTE_SOURCE_DIR "/tests/runtime/player/busy.mote"); }

static void send_kicks(MoteWorld *world, MoteInstance instance, Dice *dice) {
    struct {
        float position[3];
        int32_t hard;
    } kicks[6];
    for (int i = 0; i < 6; i++) {
        for (int axis = 0; axis < 3; axis++) {
            kicks[i].position[axis] = dice_between(dice, -1, 1);
        }
        kicks[i].hard = dice_below(dice, 2);
    }
    uint32_t table = mote_effect_find_table(mote_instance_effect(world, instance), "Kick");
    mote_instance_send(world, instance, table, kicks, (size_t)dice_below(dice, 7), NULL);
}

void meddle(MoteWorld *world, MoteInstance instance, Dice *dice) {
    const MoteEffect *effect = mote_instance_effect(world, instance);
    float values[24 * 3];
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        values[i] = dice_between(dice, 0, 2);
    }
    MotePose pose = {.position = {values[0], values[1], values[2]}, .velocity = {values[3]}};
    uint32_t size[3] = {1, 2, 1};
    size[0] += (uint32_t)dice_below(dice, 9);
    switch (effect ? dice_below(dice, 14) : -1) {
    case 0: mote_instance_set_pose(world, instance, &pose); break;
    case 1: mote_instance_teleport(world, instance, &pose); break;
    case 2:
        mote_instance_set_float(world, instance, mote_effect_find_parameter(effect, "rate"), 200 * values[0]);
        break;
    case 3: mote_instance_set_bool(world, instance, mote_effect_find_parameter(effect, "windy"), values[0] < 1); break;
    case 4:
        mote_instance_set_int(world, instance, mote_effect_find_parameter(effect, "passes"), dice_below(dice, 4));
        break;
    case 5:
        mote_instance_set_named(world, instance, "starts", MOTE_FLOAT, values, 3 * (size_t)dice_below(dice, 25), NULL);
        break;
    case 6:
        mote_instance_set_asset(world, instance, mote_effect_find_table(effect, "Tint"), values[0] < 1.5f ? size : NULL,
                                values, NULL);
        break;
    case 7: mote_instance_set_paused(world, instance, values[0] < 0.5f); break;
    case 8: mote_instance_set_time_scale(world, instance, values[0]); break;
    case 9: mote_instance_set_spawn_scale(world, instance, values[0]); break;
    case 10: mote_instance_stop(world, instance); break;
    case 11: mote_instance_restart(world, instance, NULL); break;
    case 12:
    case 13: send_kicks(world, instance, dice); break;
    default: break;
    }
}

static void poll_notices(Crowd *crowd, MoteWorld *world) {
    for (MoteNotice notice; mote_world_poll(world, &notice);) {
        uint64_t facts[] = {notice.kind, notice.instance.index, notice.instance.generation, notice.step};
        crowd->heard = XXH3_64bits_withSeed(facts, sizeof facts, crowd->heard);
        crowd->heard =
            XXH3_64bits_withSeed(notice.records, (size_t)notice.record_count * 4 * sizeof(float), crowd->heard);
        if (notice.kind == MOTE_NOTICE_FINISHED) {
            mote_instance_destroy(world, notice.instance);
        }
    }
}

bool crowd_play_frame(Crowd *crowd, MoteWorld *world, const MoteEffect *effect, MoteError *error) {
    Dice *dice = &crowd->dice;
    MoteInstance *member = &DICE_PICK(dice, crowd->members);
    if (!mote_instance_is_valid(world, *member)) {
        MoteInstanceDesc desc = {.seed = dice_bits(dice)};
        desc.warm_up = dice_one_in(dice, 4) ? 0.1f : 0;
        desc.fixed_step = dice_one_in(dice, 4) ? dice_between(dice, 0.005f, 0.03f) : 0;
        *member = mote_instance_create(world, effect, &desc, error);
        if (!mote_instance_is_valid(world, *member)) {
            return false;
        }
    } else if (dice_one_in(dice, 3)) {
        mote_instance_destroy(world, *member);
    }
    if (!mote_world_step(world, FRAME, error)) {
        return false;
    }
    poll_notices(crowd, world);
    for (int i = 0; i < 2; i++) {
        meddle(world, DICE_PICK(dice, crowd->members), dice);
    }
    return true;
}

MoteInstance world_add(MoteWorld *world, const MoteEffect *effect, uint32_t seed) {
    MoteError error = {0};
    MoteInstance instance = mote_instance_create(world, effect, &(MoteInstanceDesc){.seed = seed}, &error);
    if (!mote_instance_is_valid(world, instance)) {
        ck_abort_msg("%s", error.message);
    }
    return instance;
}

void world_steps(MoteWorld *world, int count) {
    MoteError error;
    for (int i = 0; i < count; i++) {
        if (!mote_world_step(world, FRAME, &error)) {
            ck_abort_msg("%s", error.message);
        }
    }
}

uint64_t world_hash(MoteWorld *world) {
    uint64_t hash = 0;
    MoteError error = {0};
    assert_done(mote_world_hash(world, &hash, &error));
    return hash;
}

Snapshot save_instance(MoteWorld *world, MoteInstance instance) {
    size_t size = mote_instance_snapshot_size(world, instance);
    Snapshot snapshot = {malloc(size), size};
    MoteError error = {0};
    assert_done(mote_instance_save(world, instance, snapshot.bytes, size, &error) == size);
    return snapshot;
}

Snapshot save_world(MoteWorld *world) {
    size_t size = mote_world_snapshot_size(world);
    Snapshot snapshot = {malloc(size), size};
    MoteError error = {0};
    assert_done(mote_world_save(world, snapshot.bytes, size, &error) == size);
    return snapshot;
}

void play_anew(Play *play, MoteInstanceDesc desc) {
    MoteError error = {0};
    mote_instance_destroy(play->world, play->instance);
    play->instance = mote_instance_create(play->world, play->effect, &desc, &error);
    assert_done(mote_instance_is_valid(play->world, play->instance));
}

int count_notices(Play *play, MoteNoticeKind kind) {
    int count = 0;
    for (MoteNotice notice; mote_world_poll(play->world, &notice);) {
        count += notice.kind == kind && notice.instance.index == play->instance.index &&
                 notice.instance.generation == play->instance.generation;
    }
    return count;
}

MoteWorld *world_with_ledger(Ledger *ledger, size_t memory_limit) {
    MoteError error = {0};
    MoteWorldDesc desc = {.thread_count = 1, .allocator = ledger_allocator(ledger), .memory_limit = memory_limit};
    MoteWorld *world = mote_world_create(&desc, &error);
    assert_done(world);
    return world;
}
