// Breaks each rule of the validators in turn, in a real world, and checks that the validator names that rule.
#include "runtime/world/world.h"
#include "tests/runtime/player/kit.h"

enum { INSTANCES = 8, DESTROYED = 2 };

// Returns a world whose emitter has a span of 16 rows for each instance. Two instances are gone, so their spans are
// free.
static Play begin(void) {
    Play play = play_begin(
        source_text("event Hit(capacity: 4) { int Who; } emitter E(capacity: 100) { emitter_update { spawn(5); } }"),
        configuration_fastest());
    MoteInstance instances[INSTANCES] = {play.instance};
    for (uint32_t i = 1; i < INSTANCES; i++) {
        instances[i] = world_add(play.world, play.effect, i);
    }
    world_steps(play.world, 1);
    for (uint32_t i = 0; i < DESTROYED; i++) {
        mote_instance_destroy(play.world, instances[2 + 2 * i]);
    }
    return play;
}

static const char *validate(const MoteWorld *world) {
    return mote_world_validate(&world->handles, world->batches.first);
}

// Changes one word, expects a problem that contains `words`, and puts the word back.
static void expect(const MoteWorld *world, uint32_t *word, uint32_t value, const char *words) {
    ck_assert_pstr_eq(validate(world), NULL);
    uint32_t before = *word;
    *word = value;
    const char *problem = validate(world);
    *word = before;
    ck_assert_msg(problem && strstr(problem, words), "expected '%s', and got '%s'", words,
                  problem ? problem : "nothing");
}

START_TEST(each_broken_rule_of_a_pool_is_found) {
    Play play = begin();
    const MoteWorld *world = play.world;
    MotePool *pool = &mote_emitter_store(world->batches.first, 0)->pool;
    MoteSpan *spans = pool->spans;
    ck_assert(pool->span_count == INSTANCES && spans[2].instance == MOTE_NONE && spans[4].instance == MOTE_NONE);

    expect(world, &spans[1].start, 17, "misaligned");
    expect(world, &spans[1].capacity, 15, "misaligned");
    expect(world, &spans[1].capacity, 0, "empty");
    expect(world, &spans[1].start, 0, "overlap");
    expect(world, &spans[1].start, 32, "gap");
    expect(world, &spans[1].instance, 0, "span's owner");
    expect(world, &spans[1].instance, INSTANCES, "span's owner");
    expect(world, &pool->end, pool->end + 16, "`end`");
    expect(world, &pool->stride, pool->end - 16, "stride");
    expect(world, &pool->stride, pool->stride + 1, "stride");
    expect(world, &pool->used, pool->used + 16, "`used`");
    expect(world, &pool->free_count, 1, "`free_count`");

    expect(world, &pool->free_spans[0], 1, "not a free span");
    expect(world, &pool->free_spans[0], INSTANCES + 1, "not a free span");
    expect(world, &pool->free_spans[1], 3, "wrong size class");
    expect(world, &spans[2].next_free, 5, "cycle");
    expect(world, &pool->free_spans[0], 0, "in no free list");

    expect(world, &pool->starts[1], 0, "does not start");
    expect(world, &pool->rows[1], 17, "more rows");
    expect(world, &pool->max_rows, 4, "more rows");
    uint32_t rows = pool->rows[1];
    mote_pool_unassign(pool, 1);
    pool->rows[1] = 0;
    expect(world, &pool->rows[1], rows, "neither its span's nor its source's");
    expect(world, &pool->starts[1], 16, "does not start at row 0");
    expect(world, &pool->span_of[1], 0, "instance's span");
    play_end(&play);
}

START_TEST(each_broken_rule_of_a_batch_is_found) {
    Play play = begin();
    MoteBatch *batch = play.world->batches.first;
    MoteStore *event = &batch->stores[mote_effect_find_table(play.effect, "Hit")];
    expect(play.world, &batch->capacity, batch->count - 1, "capacity");
    expect(play.world, &batch->spawn_requests.unused.count, 0, "spawn request");
    expect(play.world, &event->states[0].pending.count, 1, "FIFO items");
    play_end(&play);
}

START_TEST(each_broken_rule_of_the_handles_is_found) {
    Play play = begin();
    MoteWorld *world = play.world;
    MoteHandleTable *handles = &world->handles;
    expect(world, &handles->slots[1].generation, 0, "generation 0");
    expect(world, &handles->first_free, 3, "`first_free`");
    expect(world, &handles->slots[1].instance, 0, "does not point back");
    expect(world, &world->batches.first->states[1].handle, 2, "does not point back");
    expect(world, &world->batches.first->states[1].handle, INSTANCES, "does not point back");

    mote_bit_set(handles->in_use, 2);
    ck_assert_ptr_nonnull(strstr(validate(world), "`in_use`"));
    handles->slots[2].batch = world->batches.first;
    ck_assert_ptr_nonnull(strstr(validate(world), "has no instance"));
    mote_handles_release(handles, 2);
    ck_assert_pstr_eq(validate(world), NULL);
    play_end(&play);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_broken_rule_of_a_pool_is_found);
    tcase_add_test(tests, each_broken_rule_of_a_batch_is_found);
    tcase_add_test(tests, each_broken_rule_of_the_handles_is_found);
}
