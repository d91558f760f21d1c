// Every back end, instruction set and thread count packs the same bytes, in any layout.
#include <xxhash.h>

#include "tests/runtime/streams/kit.h"

enum { MAX_STEPS = 40 };

typedef struct Trial {
    int steps;
    int first_packed;
    double max_rate;
    uint64_t hashes[MAX_STEPS]; // The hash after each step, from the reference.
} Trial;

static void expect_hash(Trial *trial, const Play *play, int step, uint64_t hash) {
    trial->hashes[step] = trial->hashes[step] == 0 ? hash : trial->hashes[step];
    ck_assert_msg(hash == trial->hashes[step], "%s packs other bytes after step %d", play->name, step + 1);
}

static void pack_while_playing(Play *play, void *context) {
    Trial *trial = context;
    LivelyWorld lively = {.dice = {7}, .max_rate = trial->max_rate, .has_random_poses = true};
    Dice dice = {(uint64_t)trial->steps};
    for (int step = 0; step < trial->steps; step++) {
        lively_step(&lively, play);
        expect_hash(trial, play, step, step >= trial->first_packed ? pack_at_random(play, &dice) : 0);
    }
}

START_TEST(small_instances_pack_the_same_everywhere) {
    play_everywhere(lively_source(), pack_while_playing, &(Trial){.steps = MAX_STEPS, .max_rate = 2500});
}
END_TEST

START_TEST(records_that_threads_share_pack_the_same) {
    Trial trial = {.steps = 9, .first_packed = 6, .max_rate = 600000};
    play_on(configurations_main(), lively_source(), pack_while_playing, &trial);
}
END_TEST

// The CPU back end leaves tombstones among a long range's rows for a while, unless something needs the rows in order.
static const char THINNING[] =
    "user int odds = 40;\n"
    "emitter A(capacity: 200000) {\n"
    "    emitter_update { spawn(Engine.Step == 1 ? Engine.Seed : Engine.Seed / 200); }\n"
    "    particle_spawn { Particles.Position = random(float3(-1), float3(1)); }\n"
    "    particle_update {\n"
    "        bool is_in_a_gap = Engine.Step == 3 && Particles.ID % 30000 < 700 && Engine.Seed > 5000;\n"
    "        if (random_int(0, User.odds) == 0 || is_in_a_gap) kill;\n"
    "    }\n"
    "    render sprites { }\n"
    "    render sprites { Render.Size = Particles.ID; }\n"
    "    render sprites { Render.Frame = Engine.ExecIndex; }\n"
    "}\n";

static void pack_while_thinning(Play *play, void *context) {
    static const uint32_t counts[] = {30, 600, 5, 140001, 1500, 7};
    static const MoteField fields[] = {
        {.stream = "Position"}, {.stream = "Size"}, {.stream = "Frame"}, {.stream = "Size"}, {.stream = "Transform.X"}};
    Trial *trial = context;
    for (size_t i = 0; i < COUNT(counts); i++) {
        play_add_instance(play, counts[i]);
    }
    for (uint32_t step = 0; step < (uint32_t)trial->steps; step++) {
        play_steps(play, 1, FRAME);
        MoteRecordLayout layout = {fields, step % 6, .form = step == 7};
        Output output = pack_bytes(play, (MotePackDesc){play->effect, step == 9 ? 2 : step / 2 % 2, .layout = &layout});
        expect_hash(trial, play, (int)step, XXH3_64bits(output.records, output.packed.records_size));
    }
}

START_TEST(tombstones_are_never_packed) {
    Configurations some = configurations_main();
    for (MoteIsa isa = MOTE_ISA_SCALAR; mote_isa_name(isa); isa++) {
        some.items[some.count] = (Configuration){BACKEND_CPU, isa, .thread_count = isa % 3 + 1};
        some.count += mote_isa_is_supported(isa);
    }
    play_on(some, source_text(THINNING), pack_while_thinning, &(Trial){.steps = 12});
}
END_TEST

// An unsorted packing is the records of its instances one after another, however threads split the work.
START_TEST(a_batch_packs_as_its_instances_do_one_by_one) {
    enum { MEMBERS = 400 };
    Play play = play_begin(lively_source(), (Configuration){.kind = BACKEND_CPU, .thread_count = 7});
    MoteInstance members[MEMBERS] = {play.instance};
    Dice dice = {3};
    for (uint32_t i = 1; i < MEMBERS; i++) {
        play_add_instance(&play, i);
        play_set(&play, "rate", 60 * (i % 40 == 0 ? 5000 + i : (uint32_t)dice_below(&dice, 70)));
        members[i] = play.instance;
        MotePose pose = i % 3 == 0 ? random_pose(&dice) : (MotePose){0};
        mote_instance_set_pose(play.world, play.instance, &pose);
    }
    play_steps(&play, 1, FRAME);
    Output all = pack_bytes(&play, pack_desc(&play, "plain"));
    ck_assert_uint_gt(all.packed.record_count, 50000);

    unsigned char *records = malloc(all.packed.records_size);
    size_t size = 0;
    for (uint32_t i = 0; i < MEMBERS; i++) {
        size += all.packed.stride * mote_instance_pack(play.world, members[i], 0, NULL, records + size,
                                                       all.packed.records_size - size, NULL);
    }
    ck_assert_uint_eq(size, all.packed.records_size);
    ck_assert(memcmp(records, all.records, size) == 0);
    free(records);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, small_instances_pack_the_same_everywhere);
    tcase_add_test(tests, records_that_threads_share_pack_the_same);
    tcase_add_test(tests, tombstones_are_never_packed);
    tcase_add_test(tests, a_batch_packs_as_its_instances_do_one_by_one);
}
