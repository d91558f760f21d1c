// Tests replacing an effect while its instances run.
#include <stdio.h>

#include "tests/runtime/player/kit.h"
#include "tests/support/text.h"

// The play keeps owning the old effect, so the caller destroys the new one after play_end.
static MoteEffect *reload(Play *play, MoteCompileDesc source) {
    MoteEffect *replacement = compile_effect(source);
    MoteError error = {0};
    assert_done(mote_world_reload(play->world, play->effect, replacement, &error));
    play->effect = replacement;
    ck_assert(mote_instance_effect(play->world, play->instance) == replacement);
    return replacement;
}

START_TEST(reloading_the_same_code_changes_nothing) {
    Configurations all = configurations_main();
    for (int i = 0; i < all.count; i++) {
        Play control = play_begin(busy_source(), configuration_fastest());
        Play play = play_begin_effect(control.effect, all.items[i]);
        Crowd crowds[2] = {{.dice = {4}}, {.dice = {4}}};
        MoteEffect *replacement = NULL;
        for (int frame = 0; frame < 120; frame++) {
            replacement = frame == 80 ? reload(&play, busy_source()) : replacement;
            ck_assert(crowd_play_frame(&crowds[0], control.world, control.effect, NULL));
            ck_assert(crowd_play_frame(&crowds[1], play.world, play.effect, NULL));
            ck_assert_msg(world_hash(play.world) == world_hash(control.world), "%s, frame %d", play.name, frame);
        }
        play_end(&play);
        play_end(&control);
        mote_effect_destroy(replacement);
    }
}

static const char *const BEFORE =
    "user float set = 1; user float unset = 1; user float retyped = 1; user int[] list = { 1 };"
    "grid Kept(size: int2(2, 1)) { int Count; } grid Resized(size: int2(2, 1)) { int Count; }"
    "system_update { int System.Ticks; System.Ticks += 1; }"
    "emitter Gone { emitter_update { spawn(1); } }"
    "emitter E { emitter_update { spawn(2); int Emitter.Ticks; Emitter.Ticks += 1; }"
    "    particle_spawn { int Particles.Same = 10 + Particles.ID; int Particles.Retyped = 1 + Particles.ID; }"
    "    stage Tick(over: Kept) { Kept.Count += 1; } stage Fill(over: Resized, once: true) { Resized.Count += 5; } }";

static const char *const AFTER =
    "user int retyped = 2; user float unset = 2; user float set = 2; user int[] list = { 2 };"
    "grid Resized(size: int2(3, 1)) { int Count; } grid Kept(size: int2(2, 1)) { float New; int Count; }"
    "system_spawn { int System.New = 7; int System.Ticks = 100; }"
    "system_update { System.Ticks += 1; float4 System.Seen = float4(User.set, User.unset, User.retyped, User.list[1]); "
    "}"
    "emitter E(capacity: 4) { emitter_update { int Emitter.Ticks; Emitter.Ticks += 1; }"
    "    particle_spawn { float Particles.Retyped = random(); int Particles.Same = random_int(0, 5); }"
    "    particle_update { Particles.Mass *= 3; int Particles.First = Particles.Initial.Same; Particles.Same += 100; }"
    "    stage Tick(over: Kept, once: true) { Kept.Count = 0; } stage Fill(over: Resized, once: true) { Resized.Count "
    "+= 6; } }"
    "emitter Added { emitter_spawn { int Emitter.Births = 5; } emitter_update { spawn(Emitter.Births); } }";

static double first_of(Play *play, const char *table, const char *name) { return play_read(play, table, name).at[0]; }

START_TEST(what_matches_by_name_and_type_stays_and_the_rest_starts_afresh) {
    Configurations all = configurations_main();
    for (int i = 0; i < all.count; i++) {
        Play play = play_begin(source_text(BEFORE), all.items[i]);
        play_set(&play, "set", 9);
        play_set(&play, "retyped", 9);
        play_set_all(&play, "list", (const double[]){8, 9}, 2);
        play_steps(&play, 3, 1);
        MoteEffect *replacement = reload(&play, source_text(AFTER));
        play_steps(&play, 2, 1);

        const MoteType whole = {MOTE_INT, 1};
        Values seen = play_read_value(&play, NULL, "Seen", (MoteType){MOTE_FLOAT, 4});
        ck_assert(seen.at[0] == 9 && seen.at[1] == 2 && seen.at[2] == 2 && seen.at[3] == 9);
        ck_assert_double_eq(play_read_value(&play, NULL, "Ticks", whole).at[0], 5);
        ck_assert_double_eq(play_read_value(&play, NULL, "New", whole).at[0], 7);
        ck_assert_double_eq(play_read_value(&play, "E", "Ticks", whole).at[0], 5);
        ck_assert(play_counts(&play, "E").rows == 4 && play_counts(&play, "Added").rows == 10);
        ck_assert_double_eq(first_of(&play, "E", "ID"), 2);
        ck_assert_double_eq(first_of(&play, "E", "Age"), 4);
        ck_assert_double_eq(first_of(&play, "E", "Same"), 212);
        ck_assert_double_eq(first_of(&play, "E", "First"), 12);
        ck_assert_double_eq(first_of(&play, "E", "Retyped"), 0);
        ck_assert_double_eq(first_of(&play, "E", "Mass"), 9);
        ck_assert_double_eq(first_of(&play, "Kept", "Count"), 3);
        ck_assert_double_eq(first_of(&play, "Resized", "Count"), 6);
        play_end(&play);
        mote_effect_destroy(replacement);
    }
}

START_TEST(the_old_effect_plays_on_if_the_new_one_is_bad) {
    static const char *const bad[] = {"grid Vast(size: int2(4096, 4096)) { float V; }",
                                      "system_spawn { int System.N; for (; Engine.Step > 0;) System.N += 1; }"};
    MoteEffect *effect = compile_effect(source_text(BEFORE));
    MoteEffect *replacement = compile_effect(source_text(bad[_i]));
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.memory_limit = 1 << 20}, NULL);
    MoteInstance instance = mote_instance_create(world, effect, NULL, NULL);
    ck_assert(mote_world_step(world, 1, NULL));
    uint64_t before = world_hash(world);
    MoteError error;
    assert_refused(mote_world_reload(world, effect, replacement, &error), MOTE_ERROR_LIMIT, "limit");
    assert_refused(mote_world_reload(world, effect, NULL, &error), MOTE_ERROR_ARGUMENT, "NULL");
    assert_refused(mote_world_reload(world, effect, effect, &error), MOTE_ERROR_ARGUMENT, "already");
    // NOLINTNEXTLINE(readability-suspicious-call-argument): that is the mistake which is tested.
    assert_refused(mote_world_reload(world, replacement, effect, &error), MOTE_ERROR_ARGUMENT, "not in this world");
    mote_effect_destroy(replacement);
    ck_assert_uint_eq(world_hash(world), before);
    ck_assert(mote_world_step(world, 1, NULL));
    ck_assert_uint_eq(mote_instance_counts(world, instance, mote_effect_find_table(effect, "E")).rows, 4);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}

// Replaces an effect that the caller owns, and destroys it, as a host may.
static void replace(MoteWorld *world, MoteEffect **effect, const char *text) {
    MoteEffect *replacement = compile_effect(source_text(text));
    MoteError error = {0};
    assert_done(mote_world_reload(world, *effect, replacement, &error));
    mote_effect_destroy(*effect);
    *effect = replacement;
}

static MoteNotice expect_records(MoteWorld *world, MoteNoticeKind kind, uint32_t table, const char *event) {
    MoteNotice notice;
    ck_assert(mote_world_poll(world, &notice));
    ck_assert(notice.kind == kind && notice.table == table && notice.step == 1 && notice.record_count == 2);
    ck_assert_str_eq(notice.sent->event, event);
    return notice;
}

#define assert_words(found, ...)                                                                                       \
    ck_assert(memcmp(found, (const int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__})) == 0)

START_TEST(unpolled_records_outlast_their_effect) {
    MoteEffect *effect = compile_effect(
        source_text("event Polled { int A; } event Same { int A; } event Changed { int A; int2 B; int Retyped; } event "
                    "Gone { int Last; }"
                    "emitter E { emitter_update { spawn(2); } particle_spawn { int n = Particles.ID; send Polled(A: n);"
                    "    send Same(A: 10 + n); send Changed(A: 20 + n, B: int2(30, 40) + n, Retyped: 50 + n); send "
                    "Gone(Last: 60 + n); } }"));
    Ledger ledger = {0};
    MoteWorld *world = world_with_ledger(&ledger, 0);
    world_add(world, effect, 0);
    world_steps(world, 1);
    MoteNotice notice;
    ck_assert(mote_world_poll(world, &notice) && notice.sent == NULL);
    for (int i = 0; i < _i; i++) {
        replace(world, &effect,
                "event Gone { int Last; } event Changed { int Retyped; int2 B; int A; } event Same { int A; }");
    }
    replace(
        world, &effect,
        "event Renamed { int Last; } event Changed { int2 B; int New; float Retyped; int A; } event Polled { int A; }"
        "event Same { int A; }");

    notice = expect_records(world, MOTE_NOTICE_RECORDS, mote_effect_find_table(effect, "Same"), "Same");
    assert_words(notice.records, 10, 11);
    notice = expect_records(world, MOTE_NOTICE_RECORDS, mote_effect_find_table(effect, "Changed"), "Changed");
    assert_words(notice.records, 30, 40, 0, 0, 20, 31, 41, 0, 0, 21);
    assert_words(notice.sent->records, 20, 30, 40, 50, 21, 31, 41, 51);
    const MoteVariable *retyped = mote_layout_find(&notice.sent->layout, "Retyped");
    ck_assert(retyped->slot == 3 && retyped->type.scalar == MOTE_INT && notice.sent->layout.slot_count == 4);
    notice = expect_records(world, MOTE_NOTICE_ORPHANED_RECORDS, MOTE_NONE, "Gone");
    assert_words(notice.sent->records, 60, 61);
    ck_assert(!mote_world_poll(world, &notice));
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    ck_assert_uint_eq(ledger.bytes, 0);
}

static void assert_fault_begins(const MoteWorld *world, MoteInstance instance, const char *words) {
    MoteError reason;
    ck_assert(mote_instance_fault(world, instance, &reason));
    ck_assert_msg(strncmp(reason.message, words, strlen(words)) == 0, "%s", reason.message);
}

START_TEST(a_fault_keeps_its_stage_and_reason) {
    static const char *const reason = "E.Relax faulted in step 1: it passed the limit of 65536 iterations";
    MoteEffect *effect = compile_effect(source_text("emitter E { stage Relax(iterations: 65536 + Engine.Step) { } }"));
    MoteWorld *world = mote_world_create(NULL, NULL);
    MoteInstance instance = world_add(world, effect, 0);
    world_steps(world, 1);
    replace(world, &effect, "emitter First { stage Relax { } } emitter E { stage Before { } stage Relax { } }");
    Snapshot moved = save_instance(world, instance);
    ck_assert(mote_instance_restore(world, instance, moved.bytes, moved.size, NULL));
    assert_fault_begins(world, instance, reason);
    replace(world, &effect, "emitter E { stage Other { } }");
    assert_fault_begins(world, instance, reason);
    replace(world, &effect, "emitter Renamed { }");
    assert_fault_begins(world, instance, reason);

    Snapshot removed = save_instance(world, instance);
    ck_assert(mote_instance_restore(world, instance, removed.bytes, removed.size, NULL));
    assert_fault_begins(world, instance, "the instance faulted in step 1: it passed the limit of 65536 iterations");
    free(moved.bytes);
    free(removed.bytes);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}

// The names do not sort in the order of their numbers, and the two effects declare them in opposite orders.
static Text many_attributes(int count, bool reversed) {
    Text text = {0};
    text_print(&text, "emitter E { emitter_update { spawn(1); } particle_spawn {");
    for (int i = 0; i < count; i++) {
        int number = reversed ? count - 1 - i : i;
        text_print(&text, "int Particles.A%d = Engine.Step * %d;", number, number + 1);
    }
    text_print(&text, "} }");
    return text;
}

START_TEST(each_of_many_attributes_finds_its_match) {
    enum { COUNT = 300 };
    Text texts[2] = {many_attributes(COUNT, false), many_attributes(COUNT + 5, true)};
    Play play = play_begin(source_text(texts[0].data), configuration_fastest());
    play_steps(&play, 1, 1);
    MoteEffect *replacement = reload(&play, source_text(texts[1].data));
    for (int i = 0; i < COUNT + 5; i++) {
        char name[16];
        snprintf(name, sizeof name, "A%d", i);
        ck_assert_double_eq(first_of(&play, "E", name), i < COUNT ? i + 1 : 0);
    }
    play_end(&play);
    mote_effect_destroy(replacement);
    text_release(&texts[0]);
    text_release(&texts[1]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, unpolled_records_outlast_their_effect, 0, 2);
    tcase_add_test(tests, a_fault_keeps_its_stage_and_reason);
    tcase_add_test(tests, each_of_many_attributes_finds_its_match);
    tcase_add_test(tests, reloading_the_same_code_changes_nothing);
    tcase_add_test(tests, what_matches_by_name_and_type_stays_and_the_rest_starts_afresh);
    tcase_add_loop_test(tests, the_old_effect_plays_on_if_the_new_one_is_bad, 0, 2);
}
