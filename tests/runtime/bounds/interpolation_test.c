// Tests what a view draws between two steps, against arithmetic and against a host that keeps the last step itself.
#include "mote/interpolation.h"
#include "mote/view.h"
#include "tests/runtime/streams/kit.h"

#define TICK 0.125F // The fixed step. Its fractions below are exact.

// Particles rise at 3 metres a second from x = ID, and take random steps along Z.
static const char WALKERS[] =
    "user float rate = 200;"
    "system_update { float System.Seconds = Engine.Time; }"
    "emitter E(capacity: 5000) { emitter_update { spawn_rate(User.rate); }"
    "particle_spawn { Particles.Position = float3(Particles.ID, 0, 0); Particles.Velocity = float3(0, 3, 0);"
    "                 Particles.Lifetime = random(0.05, 1); }"
    "particle_update { Particles.Position += Particles.Velocity * Engine.DeltaTime + float3(0, 0, random()); }"
    "render sprites { float3 Render.Clocks = float3(Particles.Age, Engine.Time, System.Seconds); } }";

// One particle, which moves along X at 8 metres a second: one metre in each TICK.
#define MOVER(settings, update, render)                                                                                \
    "emitter E(capacity: 1" settings ") { emitter_update { spawn(1); finish; }"                                        \
    "particle_spawn { Particles.Position = 0; }"                                                                       \
    "particle_update { Particles.Position.x += 1; " update " } render " render " }"
#define PLAIN_MOVER MOVER("", "", "sprites { }")

enum { MOST_FLOATS = 1 << 15 };

typedef struct Drawn {
    float floats[MOST_FLOATS];
    size_t count; // The number of records.
} Drawn;

// Draws some instances with interpolation. The second stream may be NULL.
static const Drawn *draw_view(MoteWorld *world, MoteView view, const char *first, const char *second) {
    static Drawn drawn;
    MoteError error;
    MoteDrawList *list = mote_draw_list_create(NULL, &error);
    const MoteField fields[] = {{.stream = first}, {.stream = second}};
    view.layout = &(MoteRecordLayout){.fields = fields, .field_count = second ? 2 : 1};
    view.order = MOTE_ORDER_EFFECTS;
    view.interpolate = true;
    assert_done(mote_world_pack_view(world, &view, list, &error));
    ck_assert_uint_le(list->records_size, sizeof drawn.floats);
    drawn.count = list->particle_count;
    if (drawn.count > 0) {
        memcpy(drawn.floats, list->records, list->records_size);
    }
    mote_draw_list_destroy(list);
    return &drawn;
}

static const float *draw(Play *play, const char *first, const char *second) {
    const Drawn *drawn =
        draw_view(play->world, (MoteView){.instances = &play->instance, .instance_count = 1}, first, second);
    ck_assert_uint_gt(drawn->count, 0);
    return drawn->floats;
}

#define assert_near(actual, expected) ck_assert_double_eq_tol(actual, expected, 1e-4)
#define assert_x(play, expected) assert_near(draw(play, "Position", NULL)[0], expected)

// Returns a play that has taken two steps, and is a quarter of the way to its third.
static Play play_ticking(const char *source, MoteInterpolation what) {
    Play play = play_begin(source_text(source), configuration_fastest());
    ck_assert(mote_world_set_interpolation(play.world, what));
    play_anew(&play, (MoteInstanceDesc){.fixed_step = TICK});
    play_steps(&play, 3, 0.75F * TICK);
    return play;
}

// Many instances

enum { WALKER_COUNT = 5, MOST_IDS = 1 << 14 };

// What the host remembers of an instance: each particle's Z after the last two steps, by ID. NaN means not alive.
typedef struct Walker {
    MoteInstance instance;
    float tick;
    uint64_t step;
    double z[2][MOST_IDS];
} Walker;

static void replace_walker(Play *play, Walker *walker, Dice *dice) {
    mote_instance_destroy(play->world, walker->instance);
    *walker = (Walker){.tick = dice_between(dice, 0.05F, 0.15F)};
    MoteInstanceDesc desc = {.seed = dice_bits(dice), .fixed_step = walker->tick};
    play->instance = walker->instance = mote_instance_create(play->world, play->effect, &desc, NULL);
    play_set(play, "rate", dice_one_in(dice, 3) ? 2000 : 30);
    for (size_t id = 0; id < MOST_IDS; id++) {
        walker->z[1][id] = NAN;
    }
}

// Returns the number of particles that have died since the step before.
static int check_walker(Play *play, Walker *walker, const float **record) {
    play->instance = walker->instance;
    MoteInstanceStatus status = mote_instance_status(play->world, walker->instance);
    Values positions = play_read(play, "E", "Position");
    Values ages = play_read(play, "E", "Age");
    int deaths = 0;
    if (status.step != walker->step) {
        ck_assert_uint_eq(status.step, ++walker->step);
        for (size_t id = 0; id < MOST_IDS; id++) {
            deaths += !isnan(walker->z[0][id] = walker->z[1][id]);
            walker->z[1][id] = NAN;
        }
        for (size_t i = 0; i < positions.rows; i++) {
            walker->z[1][(size_t)positions.at[3 * i]] = positions.at[3 * i + 2];
            deaths -= !isnan(walker->z[0][(size_t)positions.at[3 * i]]);
        }
    }
    double lag = (1 - status.blend) * walker->tick;
    double error = 0;
    for (size_t i = 0; i < positions.rows; i++, *record += 6) {
        size_t id = (size_t)positions.at[3 * i];
        double before = isnan(walker->z[0][id]) ? walker->z[1][id] : walker->z[0][id];
        double age = fmax(0, ages.at[i] - lag);
        const double expected[6] = {(double)id, 3 * age,           before + (walker->z[1][id] - before) * status.blend,
                                    age,        status.time - lag, status.step > 1 ? status.time - lag : status.time};
        for (size_t k = 0; k < 6; k++) {
            error += fabs((*record)[k] - expected[k]) > 1e-4 || isnan((*record)[k]);
        }
    }
    ck_assert_double_eq(error, 0);
    return deaths;
}

// `context` is a digest of what the first configuration drew, which all others must draw to the bit.
static void check_walkers(Play *play, void *context) {
    static Walker walkers[WALKER_COUNT];
    Dice dice = {3};
    uint64_t digest = 1;
    int deaths = 0;
    mote_instance_destroy(play->world, play->instance);
    memset(walkers, 0, sizeof walkers);
    ck_assert(mote_world_set_interpolation(play->world, MOTE_INTERPOLATE_PARTICLES));
    for (int frame = 0; frame < 40; frame++) {
        MoteInstance instances[WALKER_COUNT];
        for (int i = 0; i < WALKER_COUNT; i++) {
            if (frame == 0 || dice_one_in(&dice, 30)) {
                replace_walker(play, &walkers[i], &dice);
            }
            instances[i] = walkers[i].instance;
        }
        play_steps(play, 1, dice_between(&dice, 0.01F, 0.05F));
        ck_assert(!dice_one_in(&dice, 8) || mote_world_trim(play->world, NULL));
        uint64_t hash = world_hash(play->world);
        MoteView view = {.instances = instances, .instance_count = WALKER_COUNT};
        const Drawn *drawn = draw_view(play->world, view, "Position", "Clocks");
        ck_assert_uint_eq(world_hash(play->world), hash);
        const float *record = drawn->floats;
        for (int i = 0; i < WALKER_COUNT; i++) {
            deaths += check_walker(play, &walkers[i], &record);
        }
        ck_assert_ptr_eq(record, drawn->floats + 6 * drawn->count);
        for (const unsigned char *byte = (const void *)drawn->floats; byte < (const unsigned char *)record; byte++) {
            digest = digest * 31 + *byte;
        }
    }
    ck_assert_int_gt(deaths, 100);
    uint64_t *first = context;
    *first = *first ? *first : digest;
    ck_assert_uint_eq(digest, *first);
}

START_TEST(each_particle_is_drawn_between_its_own_two_steps) {
    play_on(configurations_main(), source_text(WALKERS), check_walkers, &(uint64_t){0});
}

// A job system that runs its jobs on the calling thread, and notices if the allocator is called meanwhile.
typedef struct Watch {
    Ledger ledger;
    size_t runs;
} Watch;

static void run_watched(void *context, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count) {
    Watch *watch = context;
    size_t calls = watch->ledger.calls;
    for (uint32_t i = count; i-- > 0;) {
        job(argument, i);
    }
    ck_assert_uint_eq(watch->ledger.calls, calls);
    watch->runs++;
}

START_TEST(jobs_keep_the_same_copy_and_allocate_nothing) {
    Watch watch = {0};
    MoteEffect *effects[3];
    MoteWorldDesc descs[2] = {{.thread_count = 1}, {.allocator = ledger_allocator(&watch.ledger)}};
    descs[1].backend = mote_backend_create_cpu(&(MoteCpuDesc){.thread_count = 3, .jobs = {run_watched, &watch}}, NULL);
    configuration_tune(descs[1].backend, THRESHOLDS_LOW);
    MoteWorld *worlds[2] = {mote_world_create(&descs[0], NULL), mote_world_create(&descs[1], NULL)};
    for (size_t i = 0; i < COUNT(effects); i++) {
        effects[i] = compile_effect(source_text(WALKERS));
    }
    for (uint32_t frame = 0; frame < 30; frame++) {
        static Drawn drawn[2];
        for (int i = 0; i < 2; i++) {
            ck_assert(frame != 6 || mote_world_set_interpolation(worlds[i], MOTE_INTERPOLATE_PARTICLES));
            mote_instance_create(worlds[i], effects[frame % 3], &(MoteInstanceDesc){frame, .fixed_step = 0.03F}, NULL);
            world_steps(worlds[i], 1);
            drawn[i] = *draw_view(worlds[i], (MoteView){.all_instances = true}, "Position", NULL);
        }
        ck_assert_uint_eq(drawn[0].count, drawn[1].count);
        ck_assert(memcmp(drawn[0].floats, drawn[1].floats, drawn[0].count * 3 * sizeof(float)) == 0);
    }
    ck_assert_uint_gt(watch.runs, 0);
    mote_world_destroy(worlds[0]);
    mote_world_destroy(worlds[1]);
    mote_backend_destroy(descs[1].backend);
    for (size_t i = 0; i < COUNT(effects); i++) {
        mote_effect_destroy(effects[i]);
    }
}

// Returns the hash of a game, in which the memory limit faults some instances.
static uint64_t play_under_limit(const MoteEffect *effect, MoteInterpolation what, uint32_t threads, size_t *memory) {
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = threads, .memory_limit = 300000}, NULL);
    ck_assert(mote_world_set_interpolation(world, what));
    bool has_faulted = false;
    for (uint32_t frame = 0; frame < 60; frame++) {
        MoteInstance instance =
            mote_instance_create(world, effect, &(MoteInstanceDesc){frame, .fixed_step = TICK}, NULL);
        mote_instance_set_float(world, instance, 0, 500);
        world_steps(world, 2);
        for (MoteNotice notice; mote_world_poll(world, &notice);) {
            has_faulted |= notice.kind == MOTE_NOTICE_FAULTED;
        }
        if (what != MOTE_INTERPOLATE_NOTHING) {
            draw_view(world, (MoteView){.all_instances = true}, "Position.x", NULL);
        }
        *memory += mote_world_memory(world);
    }
    ck_assert(has_faulted);
    uint64_t hash = world_hash(world);
    mote_world_destroy(world);
    return hash;
}

START_TEST(interpolation_changes_no_state_and_no_fault) {
    MoteEffect *effect = compile_effect(source_text(WALKERS));
    size_t memory[2] = {0, 0};
    ck_assert_uint_eq(play_under_limit(effect, MOTE_INTERPOLATE_NOTHING, 1, &memory[0]),
                      play_under_limit(effect, MOTE_INTERPOLATE_PARTICLES_AND_OWNERS, 2, &memory[1]));
    ck_assert_uint_eq(memory[0], memory[1]);
    mote_effect_destroy(effect);
}

// One particle

START_TEST(only_a_view_that_asks_is_interpolated_in_a_world_that_asks) {
    Play play = play_ticking(PLAIN_MOVER, MOTE_INTERPOLATE_PARTICLES);
    assert_x(&play, 1.25);
    float position[3];
    MoteRecordLayout layout = {.fields = &(MoteField){.stream = "Position"}, .field_count = 1};
    ck_assert_uint_eq(mote_instance_pack(play.world, play.instance, 0, &layout, position, sizeof position, NULL), 1);
    ck_assert_float_eq(position[0], 2);
    ck_assert(!mote_world_set_interpolation(play.world, (MoteInterpolation)3));
    assert_x(&play, 1.25);
    ck_assert(mote_world_set_interpolation(play.world, MOTE_INTERPOLATE_NOTHING));
    assert_x(&play, 2);
    ck_assert(mote_world_set_interpolation(play.world, MOTE_INTERPOLATE_PARTICLES));
    assert_x(&play, 2);
    play_steps(&play, 1, 3.25F * TICK); // Three steps at once.
    assert_x(&play, 4.5);
    play_end(&play);
}

START_TEST(an_instance_with_no_fixed_step_follows_the_worlds_blend_while_it_steps) {
    Play play = play_begin(source_text(PLAIN_MOVER), configuration_fastest());
    ck_assert(mote_world_set_interpolation(play.world, MOTE_INTERPOLATE_PARTICLES));
    play_steps(&play, 3, TICK);
    assert_x(&play, 3);
    mote_world_set_blend(play.world, 0.75F);
    assert_x(&play, 2.75);
    mote_instance_set_paused(play.world, play.instance, true);
    play_steps(&play, 1, TICK);
    assert_x(&play, 3);
    play_end(&play);
}

START_TEST(the_frustum_culls_by_what_is_drawn) {
    Play play = play_ticking(MOVER("", "", "sprites { Render.Size = 0.01; }"), MOTE_INTERPOLATE_PARTICLES);
    MoteView view = {.all_instances = true, .frustum.planes = {{-1, 0, 0, 1.5F}}};
    ck_assert_uint_eq(draw_view(play.world, view, "Position", NULL)->count, 1);
    view.frustum = (MoteFrustum){{{1, 0, 0, -1.5F}}};
    ck_assert_uint_eq(draw_view(play.world, view, "Position", NULL)->count, 0);
    play_end(&play);
}

START_TEST(angles_go_the_short_way_and_frames_do_not_blend) {
    Play play = play_ticking(
        MOVER("", "Particles.Rotation = Engine.Step == 1 ? 3 : -3; Particles.Frame = 9 - Engine.Step;", "sprites { }"),
        MOTE_INTERPOLATE_PARTICLES);
    const float *drawn = draw(&play, "Rotation", "Frame");
    double expected = 3 + (8 * atan(1) - 6) / 4;
    assert_near(cosf(drawn[0]), cos(expected));
    assert_near(sinf(drawn[0]), sin(expected));
    ck_assert_float_eq(drawn[1], 7);
    play_end(&play);

    // The second quaternion is a quarter turn about Z, with the opposite sign.
    play = play_ticking(
        MOVER("", "Particles.Orientation = Engine.Step == 1 ? float4(0, 0, 0, 1) : -sqrt(float4(0, 0, 0.5, 0.5));",
              "meshes { }"),
        MOTE_INTERPOLATE_PARTICLES);
    play_steps(&play, 1, TICK / 4);
    drawn = draw(&play, "Transform.X", "Orientation");
    assert_near(drawn[0], sqrt(0.5));
    assert_near(drawn[1], sqrt(0.5));
    assert_near(hypotf(drawn[5], drawn[6]), 1);
    play_end(&play);
}

START_TEST(a_program_that_interpolates_by_itself_is_not_interpolated_again) {
    Play play = play_ticking(
        MOVER("", "",
              "sprites { Render.Position = lerp(Particles.Previous.Position, Render.Position, Engine.Blend); }"),
        MOTE_INTERPOLATE_PARTICLES);
    assert_x(&play, 1.25);
    play_end(&play);
}

START_TEST(a_program_that_reads_other_particles_sees_the_same_moment) {
    Play play = play_ticking("emitter Lead(capacity: 1) { emitter_update { spawn(1); finish; }"
                             "particle_update { float Particles.Far = 10 * Engine.Step; } }" MOVER(
                                 "", "", "sprites { Render.Position.y = Lead[0].Far; }"),
                             MOTE_INTERPOLATE_PARTICLES);
    assert_near(draw(&play, "Position", NULL)[1], 12.5);
    play_end(&play);
}

// Owners

static void move_owner(Play *play, float y, bool teleports) {
    (teleports ? mote_instance_teleport : mote_instance_set_pose)(play->world, play->instance,
                                                                  &(MotePose){.position[1] = y});
}

#define assert_y(play, expected) assert_near(draw(play, "Position", NULL)[1], expected)

START_TEST(an_owner_is_interpolated_on_request_and_never_across_a_teleport) {
    bool moves_owners = _i == 1;
    Play play = play_ticking(MOVER(", space: local", "", "sprites { }"),
                             moves_owners ? MOTE_INTERPOLATE_PARTICLES_AND_OWNERS : MOTE_INTERPOLATE_PARTICLES);
    move_owner(&play, 8, false);
    play_steps(&play, 1, TICK);
    assert_y(&play, moves_owners ? 2 : 8);
    ck_assert(mote_world_shift_origin(play.world, (float[]){100, 100, 0}, NULL));
    assert_x(&play, 2.25 - 100);
    assert_y(&play, (moves_owners ? 2 : 8) - 100);
    ck_assert_float_eq(mote_instance_pose(play.world, play.instance).position[1], -92);
    move_owner(&play, 50, true);
    assert_y(&play, 50);
    play_steps(&play, 1, TICK);
    assert_y(&play, 50);
    assert_x(&play, 3.25);
    play_end(&play);
}

// They follow it directly, through a value, and through another emitter.
static const char *const FOLLOWERS[] = {
    MOVER("", "Particles.Position.y = Engine.Owner.Position.y;", "sprites { }"),
    "system_update { float System.Y = Engine.Owner.Position.y; }" MOVER("", "",
                                                                        "sprites { Render.Position.y = System.Y; }"),
    "emitter Lead(capacity: 1) { emitter_update { spawn(1); finish; }"
    "particle_update { float Particles.Y = Engine.Owner.Position.y; } }" MOVER("", "Particles.Position.y = Lead[0].Y;",
                                                                               "sprites { }"),
};

START_TEST(a_teleport_smears_nothing_that_follows_its_owner) {
    Play play = play_ticking(FOLLOWERS[_i], MOTE_INTERPOLATE_PARTICLES);
    move_owner(&play, 8, false);
    play_steps(&play, 1, TICK);
    assert_y(&play, 2);
    move_owner(&play, 50, true);
    play_steps(&play, 1, TICK);
    assert_y(&play, 50);
    move_owner(&play, 54, false);
    play_steps(&play, 1, TICK);
    assert_y(&play, 51);

    Snapshot snapshot = save_world(play.world);
    ck_assert(mote_world_restore(play.world, snapshot.bytes, snapshot.size, NULL));
    move_owner(&play, 20, true);
    play_steps(&play, 1, TICK);
    assert_y(&play, 20);
    free(snapshot.bytes);
    play_end(&play);
}

// Changes from outside

START_TEST(the_copy_follows_a_shift_of_the_origin) {
    Play play = play_ticking(PLAIN_MOVER, MOTE_INTERPOLATE_PARTICLES);
    ck_assert(mote_world_shift_origin(play.world, (float[]){100, 0, 0}, NULL));
    assert_x(&play, 1.25 - 100);
    play_end(&play);
}

// In each case the instance has taken as many steps as when the copy was made, so only dropping the copy is right.
START_TEST(restoring_and_reloading_drop_the_copy_until_the_next_step) {
    Play play = play_ticking(PLAIN_MOVER, MOTE_INTERPOLATE_PARTICLES);
    MoteEffect *edited = compile_effect(source_text(MOVER("", "Particles.Color.a *= 0.5;", "sprites { }")));
    Snapshot snapshot = _i == 0 ? save_instance(play.world, play.instance) : save_world(play.world);
    MoteError error;
    assert_done(_i == 0   ? mote_instance_restore(play.world, play.instance, snapshot.bytes, snapshot.size, &error)
                : _i == 1 ? mote_world_restore(play.world, snapshot.bytes, snapshot.size, &error)
                          : mote_world_reload(play.world, play.effect, edited, &error));
    assert_x(&play, 2);
    play_steps(&play, 1, TICK);
    assert_x(&play, 2.25);
    free(snapshot.bytes);
    play_end(&play);
    mote_effect_destroy(edited);
}

START_TEST(a_restarted_particle_is_not_matched_with_the_one_that_had_its_id) {
    Play play = play_ticking(PLAIN_MOVER, MOTE_INTERPOLATE_PARTICLES);
    ck_assert(mote_instance_restart(play.world, play.instance, NULL));
    play_steps(&play, 1, 1.5F * TICK);
    assert_x(&play, 1);
    play_steps(&play, 1, TICK);
    assert_x(&play, 1.5);
    play_end(&play);
}

// Memory

// A step that cannot make its copy still succeeds, and the particle is then drawn where the step left it.
START_TEST(any_allocation_may_fail_and_a_steady_frame_needs_none) {
    MoteEffect *effect = compile_effect(source_text(PLAIN_MOVER));
    MoteDrawList *list = mote_draw_list_create(NULL, NULL);
    MoteRecordLayout layout = {.fields = &(MoteField){.stream = "Position.x"}, .field_count = 1};
    MoteView view = {.all_instances = true, .layout = &layout, .interpolate = true};
    bool has_failed = true;
    for (size_t failing = 1; has_failed; failing++) {
        Ledger ledger = {0};
        MoteWorld *world = world_with_ledger(&ledger, 0);
        MoteInstance instance = mote_instance_create(world, effect, &(MoteInstanceDesc){.fixed_step = TICK}, NULL);
        ck_assert(mote_world_step(world, 2.5F * TICK, NULL) &&
                  mote_world_set_interpolation(world, MOTE_INTERPOLATE_PARTICLES));
        ledger.failing_call = ledger.calls + failing;
        size_t steady_calls = 0;
        for (int step = 3; step < 100; step++) {
            MoteError error;
            steady_calls = step == 6 ? ledger.calls : steady_calls;
            assert_done(mote_world_step(world, TICK, &error));
            if (mote_world_pack_view(world, &view, list, &error)) {
                float x = *(const float *)list->records;
                ck_assert(x == (float)step - 0.5F || (step == 3 && x == 3 && ledger_has_failed(&ledger)));
            } else {
                ck_assert(step == 3 && error.status == MOTE_ERROR_MEMORY);
            }
        }
        has_failed = ledger_has_failed(&ledger);
        ck_assert(ledger.calls == steady_calls && !mote_instance_fault(world, instance, NULL));
        mote_world_destroy(world);
        ck_assert_uint_eq(ledger.bytes, 0);
    }
    mote_draw_list_destroy(list);
    mote_effect_destroy(effect);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_particle_is_drawn_between_its_own_two_steps);
    tcase_add_test(tests, jobs_keep_the_same_copy_and_allocate_nothing);
    tcase_add_test(tests, interpolation_changes_no_state_and_no_fault);
    tcase_add_test(tests, only_a_view_that_asks_is_interpolated_in_a_world_that_asks);
    tcase_add_test(tests, an_instance_with_no_fixed_step_follows_the_worlds_blend_while_it_steps);
    tcase_add_test(tests, the_frustum_culls_by_what_is_drawn);
    tcase_add_test(tests, angles_go_the_short_way_and_frames_do_not_blend);
    tcase_add_test(tests, a_program_that_interpolates_by_itself_is_not_interpolated_again);
    tcase_add_test(tests, a_program_that_reads_other_particles_sees_the_same_moment);
    tcase_add_loop_test(tests, an_owner_is_interpolated_on_request_and_never_across_a_teleport, 0, 2);
    tcase_add_loop_test(tests, a_teleport_smears_nothing_that_follows_its_owner, 0, COUNT(FOLLOWERS));
    tcase_add_test(tests, the_copy_follows_a_shift_of_the_origin);
    tcase_add_loop_test(tests, restoring_and_reloading_drop_the_copy_until_the_next_step, 0, 3);
    tcase_add_test(tests, a_restarted_particle_is_not_matched_with_the_one_that_had_its_id);
    tcase_add_test(tests, any_allocation_may_fail_and_a_steady_frame_needs_none);
}
