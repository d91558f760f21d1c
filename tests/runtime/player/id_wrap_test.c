// Compares `find` with a linear search while IDs wrap. The test skips births by raising the emitter's count of them.
#include "runtime/world/world.h"
#include "tests/runtime/player/kit.h"

enum { STEPS = 14, BIRTHS = 6 };

static const char EFFECT[] =
    "emitter E {"
    "    emitter_update { spawn(6); }"
    "    particle_update { if (random() < 0.05) kill; }"
    "    stage Look { int2 Particles.Found = int2(E.find(Particles.ID), E.find(Particles.ID + 1)); }"
    "}";

static void skip_births(const Play *play, uint64_t count) {
    const MoteHandleSlot *handle = mote_handles_find(&play->world->handles, play->instance);
    mote_emitter_store(handle->batch, 0)->states[handle->instance].emitter.born += count;
}

static double first_with_id(Values ids, double id) {
    for (size_t row = 0; row < ids.rows; row++) {
        if (ids.at[row] == id) {
            return (double)row;
        }
    }
    return -1;
}

// The last skip leads back to the IDs of the step before, so that some are in use twice.
static void wrap_ids(Play *play, void *context) {
    static const uint64_t skips[] = {0, 900000000, 2000000000, (1U << 31U) - BIRTHS - 2};
    Dice dice = {*(const uint64_t *)context};
    int shared = 0;
    for (int step = 0; step < STEPS; step++) {
        skip_births(play, step == STEPS - 1 ? skips[3] : DICE_PICK(&dice, skips));
        play_steps(play, 1, FRAME);
        Values ids = play_read(play, "E", "ID");
        Values found = play_read(play, "E", "Found");
        for (size_t row = 0; row < ids.rows; row++) {
            ck_assert_double_eq(found.at[2 * row], (double)row);
            ck_assert_double_eq(found.at[2 * row + 1], first_with_id(ids, ids.at[row] + 1));
            shared += first_with_id(ids, ids.at[row]) != (double)row;
        }
    }
    ck_assert_int_gt(shared, 0);
}

START_TEST(find_equals_a_linear_search_after_any_number_of_wraps) {
    play_on(configurations_main(), source_text(EFFECT), wrap_ids, &(uint64_t){(uint64_t)_i});
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, find_equals_a_linear_search_after_any_number_of_wraps, 0, 3);
}
