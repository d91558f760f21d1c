// Tests that the step leaves out finished emitters, and only where that changes nothing.
#include <stdio.h>

#include "runtime/world/world.h"
#include "tests/runtime/player/kit.h"

static const char ONE_SHOT[] = "emitter A(capacity: 9) {\n"
                               "    emitter_update { EmitterState(duration: 0.1); SpawnBurst(count: 3); }\n"
                               "    particle_spawn { Particles.Lifetime = 0.2; }\n"
                               "}";

static const MoteBatch *batch_of(const Play *play) { return play->world->batches.first; }

static bool is_dormant(const Play *play) {
    const MoteBatch *batch = batch_of(play);
    return mote_dormant_column(
        batch, mote_emitter_store(batch, 0))[mote_handles_find(&play->world->handles, play->instance)->instance];
}

START_TEST(a_finished_emitter_is_dormant_until_it_is_restarted_or_restored) {
    Play play = play_begin(source_text(ONE_SHOT), configuration_fastest());
    MoteError error;
    Snapshot start = save_instance(play.world, play.instance);
    for (int life = 0; life < 3; life++) {
        play_steps(&play, 2, FRAME);
        ck_assert(!is_dormant(&play) && play_counts(&play, "A").rows == 3);
        play_steps(&play, 20, FRAME);
        ck_assert(is_dormant(&play) && play_counts(&play, "A").rows == 0);
        assert_done(life == 0 ? mote_instance_restart(play.world, play.instance, &error)
                              : mote_instance_restore(play.world, play.instance, start.bytes, start.size, &error));
    }
    free(start.bytes);
    play_end(&play);
}
END_TEST

// A world that counts work leaves nothing out, so it serves as the reference.
START_TEST(a_few_new_instances_among_many_dormant_ones_play_as_they_should) {
    MoteEffect *effect = compile_effect(source_text(ONE_SHOT));
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        MoteWorld *world = mote_world_create(&(MoteWorldDesc){.work_limit = i == 0 ? 0 : 1000000}, NULL);
        for (uint32_t frame = 0; frame < 300; frame++) {
            MoteInstance instance = world_add(world, effect, frame);
            mote_instance_set_paused(world, instance, frame % 50 == 0);
            world_steps(world, 1);
        }
        hashes[i] = world_hash(world);
        mote_world_destroy(world);
    }
    ck_assert_uint_eq(hashes[0], hashes[1]);
    mote_effect_destroy(effect);
}
END_TEST

// Each stage finishes in its first step, and must still add 1 to Count in each of five.
START_TEST(an_emitter_that_goes_on_computing_is_not_dormant) {
    static const char *const bodies[] = {
        "if (Emitter.Count < 9) { Emitter.Count += 1; finish; }",
        "if (Emitter.Count == 0) { Emitter.Count = 1; finish; } else { Emitter.Count += 1; }",
        "if (Emitter.Count == 0) { finish; } Emitter.Count += 1;",
        "if (Emitter.Count < Engine.Step) { Emitter.Count += 1; finish; }",
    };
    char text[256];
    snprintf(text, sizeof text,
             "emitter A(capacity: 1) { emitter_spawn { int Emitter.Count = 0; } emitter_update { %s } }", bodies[_i]);
    Play play = play_begin(source_text(text), configuration_fastest());
    play_steps(&play, 5, FRAME);
    ck_assert_double_eq(play_read_value(&play, "A", "Count", (MoteType){MOTE_INT, 1}).at[0], 5);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_finished_emitter_is_dormant_until_it_is_restarted_or_restored);
    tcase_add_test(tests, a_few_new_instances_among_many_dormant_ones_play_as_they_should);
    tcase_add_loop_test(tests, an_emitter_that_goes_on_computing_is_not_dormant, 0, 4);
}
