// Checks that every back end gives the answer of brute force to the bit, and is charged the same work for it.
#include <stdlib.h>

#include "tests/backends/raycast/meshes.h"
#include "tests/support/operators.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/unread.h"

// Assembly shows the operator's own result.
static MoteCompileDesc casting_source(void) {
    MoteCompileDesc source =
        source_text("version 2; mesh Level; user float3[] from = { 0 }; user float3[] to = { 0 };\n"
                    "emitter E(capacity: 1000) {\n"
                    "emitter_update {\n spawn User.from.Count\n finish\n }\n"
                    "particle_update {\n"
                    "  read float3 Local.from, User.from, Particles.ID\n"
                    "  read float3 Particles.Crossing, User.to, Particles.ID\n"
                    "  raycast Particles.Crossing, Level.Hierarchy, Local.from\n"
                    "} }");
    source.form = MOTE_SOURCE_ASSEMBLY;
    return source;
}

static void give_mesh(Play *play, Mesh mesh) {
    MoteError error;
    ck_assert_msg(mote_instance_set_asset(play->world, play->instance, mote_effect_find_table(play->effect, "Level"),
                                          (uint32_t[]){mesh.count, 1, 1}, mesh.triangles, &error),
                  "%s", error.message);
}

enum { MAX_SEGMENTS = 600 };

static void give_segments(Play *play, const LineSegment *segments, size_t count) {
    double ends[2][3 * MAX_SEGMENTS];
    for (size_t i = 0; i < 3 * count; i++) {
        ends[0][i] = segments[i / 3].from.at[i % 3];
        ends[1][i] = segments[i / 3].to.at[i % 3];
    }
    play_set_all(play, "from", ends[0], 3 * count);
    play_set_all(play, "to", ends[1], 3 * count);
}

// What one instance casts.
typedef struct Volley {
    Mesh mesh;
    size_t count;
    LineSegment segments[MAX_SEGMENTS];
    Crossing expected[MAX_SEGMENTS];
} Volley;

enum { VOLLEYS = 2 * MESH_KIND_COUNT };

static void cast_volleys(Play *play, void *context) {
    const Volley *volleys = context;
    MoteInstance instances[VOLLEYS];
    for (int i = 0; i < VOLLEYS; i++) {
        play_add_instance(play, 0);
        give_mesh(play, volleys[i].mesh);
        give_segments(play, volleys[i].segments, volleys[i].count);
        instances[i] = play->instance;
    }
    play_steps(play, 2, 0.1F);
    for (int i = 0; i < VOLLEYS; i++) {
        play->instance = instances[i];
        Values found = play_read(play, "E", "Crossing");
        ck_assert_uint_eq(found.rows, volleys[i].count);
        for (size_t k = 0; k < found.rows; k++) {
            const double *at = found.at + 3 * k;
            assert_same_crossing((Crossing){(float)at[0], (uint32_t)(int32_t)at[1], (float)at[2]},
                                 volleys[i].expected[k], volleys[i].segments[k], play->name);
        }
    }
}

// The instances with few particles share blocks, whose lanes then have different meshes.
START_TEST(every_back_end_gives_the_answer_of_brute_force) {
    Dice dice = {17};
    Volley *volleys = calloc(VOLLEYS, sizeof *volleys);
    ck_assert_ptr_nonnull(volleys);
    for (int i = 0; i < VOLLEYS; i++) {
        Volley *volley = &volleys[i];
        MeshKind kind = (MeshKind)(i % MESH_KIND_COUNT);
        volley->mesh = mesh_create(kind, kind < MESH_IDENTICAL ? 500 : 30, &dice);
        volley->count = i < MESH_KIND_COUNT ? MAX_SEGMENTS - (size_t)i : (size_t)i;
        for (size_t k = 0; k < volley->count; k++) {
            volley->segments[k] = mesh_aim(volley->mesh, &dice);
            volley->expected[k] = mesh_brute_force(volley->mesh, volley->segments[k]);
        }
    }
    play_everywhere(casting_source(), cast_volleys, volleys);
    for (int i = 0; i < VOLLEYS; i++) {
        free(volleys[i].mesh.triangles);
    }
    free(volleys);
}
END_TEST

// Work

static void give_meshes(Play *play, int step) {
    static const MeshKind KINDS[] = {MESH_SOUP, MESH_BLOB, MESH_LATTICE};
    Dice dice = {3};
    for (int i = 0; step == 1 && i < COUNT(KINDS); i++) {
        play_add_instance(play, (uint32_t)i);
        Mesh mesh = mesh_create(KINDS[i], 150, &dice);
        give_mesh(play, mesh);
        free(mesh.triangles);
    }
}

// Rounded ends meet the lattice's edges, so that exact tests are charged too.
#define RANDOM_CAST "Level.raycast(round(random(float3(-3), float3(3))), round(random(float3(-3), float3(3))))"

START_TEST(every_back_end_faults_at_the_same_work) {
    static const char *const SOURCES[] = {
        "mesh Level; emitter E { emitter_update { spawn(20); }"
        "  particle_update { for (int i = 0; i < Particles.ID % 3; i++) Particles.Position += " RANDOM_CAST ".Normal; }"
        "  render sprites { Render.Color.r = Level.raycast(0, Particles.Position * 3).Fraction; } }",
        "mesh Level; system_update { float System.Sum; for (int i = 0; i < 9; i++) System.Sum += " RANDOM_CAST
        ".Fraction; }"
        "emitter E { emitter_update { float Emitter.Fraction = " RANDOM_CAST ".Fraction; spawn(0); } }"};
    assert_reading_changes_nothing(configurations_all(), source_text(SOURCES[_i]), 3, give_meshes);
}
END_TEST

// The limit is enough for a few casts into the pile, and all of them would take minutes.
START_TEST(the_work_limit_stops_casts_into_a_pile_of_triangles) {
    Mesh mesh = mesh_create(MESH_IDENTICAL, 20000, &(Dice){0});
    MoteCompileDesc source = source_text(
        "mesh Level; emitter E(capacity: 100000) { emitter_update { spawn(100000); }"
        "particle_update { Particles.Position = Level.raycast(float3(-1, 1, 0.25), float3(-1, -1, 0.25)).Normal; } }");
    Configurations configurations = configurations_main();
    for (int i = 0; i < configurations.count; i++) {
        Play play = play_begin(source, configurations.items[i]);
        mote_world_destroy(play.world);
        play.world = mote_world_create(&(MoteWorldDesc){.backend = play.backend, .work_limit = 30000000}, NULL);
        play_add_instance(&play, 0);
        MoteInstance without_mesh = play.instance;
        play_add_instance(&play, 0);
        give_mesh(&play, mesh);
        play_steps(&play, 1, 0.1F);
        MoteError reason;
        ck_assert(!mote_instance_fault(play.world, without_mesh, &reason));
        ck_assert_msg(mote_instance_fault(play.world, play.instance, &reason) && strstr(reason.message, "work limit"),
                      "no fault on %s", play.name);
        play_end(&play);
    }
    free(mesh.triangles);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_back_end_gives_the_answer_of_brute_force);
    tcase_add_loop_test(tests, every_back_end_faults_at_the_same_work, 0, 2);
    tcase_add_test(tests, the_work_limit_stops_casts_into_a_pile_of_triangles);
}
