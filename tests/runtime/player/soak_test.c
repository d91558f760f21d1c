// Tests that a world's memory stays flat over a long run.
#include "tests/runtime/player/kit.h"

START_TEST(a_million_steps_hold_memory_flat) {
    enum { STEPS = 1000000 };
    Ledger ledger = {0};
    MoteEffect *effect = compile_effect(
        source_text("user float rate = 0; event Gone(capacity: 2) { int Who; }"
                    "emitter Dust(capacity: 20) { particle_spawn { Particles.Position = Source.Position; "
                    "Particles.Lifetime = 0.03; }"
                    "    particle_update { if (!Particles.Alive) send Gone(Who: Particles.ID); } }"
                    "emitter Chips(capacity: 70) { emitter_update { spawn_rate(User.rate); } particle_spawn { "
                    "Particles.Lifetime = 0.2; }"
                    "    particle_update { if (!Particles.Alive && Particles.ID % 8 == 0) emit Dust(3); } }"));
    MoteWorld *world = world_with_ledger(&ledger, 0);
    MoteInstance instances[3] = {0};
    Dice dice = {1};
    size_t early_peak = 0;
    for (int done = 0; done < STEPS; done += 10) {
        MoteInstance *instance = &DICE_PICK(&dice, instances);
        mote_instance_destroy(world, *instance);
        *instance = world_add(world, effect, dice_bits(&dice));
        mote_instance_set_float(world, *instance, 0, dice_between(&dice, 0, 400));
        world_steps(world, 10);
        early_peak = done < STEPS / 10 ? ledger.peak : early_peak;
    }
    ck_assert_uint_eq(ledger.peak, early_peak);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}

void add_tests(TCase *tests) { tcase_add_test(tests, a_million_steps_hold_memory_flat); }
