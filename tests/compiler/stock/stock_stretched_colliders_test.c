// Tests that collisions are physical in the world under an owner that is turned, stretched and mirrored.
#include "tests/compiler/stock/placement.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

static const Placement OWNER = {{1, -2, 3}, {0.4, -0.9, 0.6}, {-4, 0.8, 1.5}};

// The field is the distance from the plane with the normal (0.6, 0.8, 0), in a cube of side 8.
#define SLOPE "field Slope(size: int3(2, 2, 2)) { float Value = {-2.8, -0.4, 0.4, 2.8, -2.8, -0.4, 0.4, 2.8}; }"
#define TILTED "rotation: quaternion(float3(0, 0, -1), atan2(0.6, 0.8)),"

// Each surface passes through the origin of its space, and there its free side has the normal (0.6, 0.8, 0).
static const char *const SURFACES[] = {
    "CollidePlane(normal: float3(3, 4, 0),",
    "CollideSphere(center: float3(-1.2, -1.6, 0), radius: 2,",
    "CollideSphere(center: float3(1.2, 1.6, 0), radius: 2, inside: true,",
    "CollideBox(center: float3(-0.6, -0.8, 0), size: 2," TILTED,
    "CollideBox(center: float3(0.6, 0.8, 0), size: 2, inside: true," TILTED,
    "CollideField(shape: Slope, size: 8,",
};

// The normal in the world follows from two tangents, since those are transformed like any vector.
static Vector normal_under(const Placement *frame) {
    Vector normal = unit(cross(placed_vector(frame, (Vector){0.8, -0.6, 0}), placed_vector(frame, (Vector){0, 0, 1})));
    return times(normal, copysign(1, dot(normal, placed_vector(frame, (Vector){0.6, 0.8, 0}))));
}

// The particle is launched and reported in the world.
static Play launch(const char *space, const char *update, Vector start, Vector velocity) {
    Text text = {0};
    text_print(&text,
               SLOPE "user float3 start; user float3 velocity;"
                     "emitter E(space: %s) { emitter_update { SpawnBurst(count: 1); }"
                     "    particle_spawn { ToSimulation(value: User.start) as P; Particles.Position = Output.P.Point;"
                     "        AddVelocity(velocity: User.velocity, local: false); }"
                     "    particle_update { %s"
                     "        FromSimulation(value: Particles.Position) as P; float3 Particles.Place = Output.P.Point;"
                     "        FromSimulation(value: Particles.Velocity) as V; Particles.Axis = Output.V.Vector; } }",
               space, update);
    Play play = play_begin(source_text(text.data), configuration_fastest());
    text_release(&text);
    teleport_to(&play, OWNER);
    set_vector(&play, "start", start);
    set_vector(&play, "velocity", velocity);
    return play;
}

// The particle meets the surface halfway through a step, at 4 m/s into it and 3 m/s along it. Half of the 4 comes back,
// and a quarter of that impulse of 6 is taken from the 3.
START_TEST(a_bounce_has_the_normal_restitution_friction_and_radius_of_the_world) {
    static const Placement world = {.scale = {1, 1, 1}};
    bool in_local = _i % 3 > 0;
    bool is_local = _i % 3 < 2;
    const Placement *frame = is_local ? &OWNER : &world;
    Vector normal = normal_under(frame);
    Vector tangent = unit(cross(normal, (Vector){1, 2, 3}));
    Vector velocity = plus(times(normal, -4), times(tangent, 3));
    // A particle that is scaled with its collider has its centre 0.1 off the surface in their space.
    Vector contact =
        in_local && is_local ? placed(frame, (Vector){0.06, 0.08, 0}) : plus(frame->position, times(normal, 0.1));
    const double seconds = 2e-4;

    Text update = {0};
    text_print(&update,
               "SolveForcesAndVelocity(); %s bounce: 0.5, friction: 0.25, particle_radius: 0.1, local: %s) as C;"
               "FromSimulation(value: Output.C.Normal) as N; float4 Particles.Hit = float4(Output.N.Normal, "
               "Output.C.Speed);",
               SURFACES[_i / 3], is_local ? "true" : "false");
    Play play =
        launch(in_local ? "local" : "world", update.data, minus(contact, times(velocity, seconds / 2)), velocity);
    play_steps(&play, 1, (float)seconds);
    Values hit = play_read(&play, "E", "Hit");
    Vector rebound = plus(times(normal, 2), times(tangent, 1.5));
    assert_near(row_of(hit, 0), normal, 1e-3);
    ck_assert_double_eq_tol(hit.at[3], 4, 4e-3);
    assert_near(row_of(play_read(&play, "E", "Axis"), 0), rebound, 1e-2);
    assert_near(row_of(play_read(&play, "E", "Place"), 0), plus(contact, times(rebound, seconds / 2)), 2e-5);
    play_end(&play);
    text_release(&update);
}
END_TEST

START_TEST(a_particle_conforms_to_a_field_along_the_normal_of_the_world) {
    Vector normal = normal_under(&OWNER);
    Play play =
        launch(_i ? "local" : "world", "ConformToField(shape: Slope, size: 8, local: true); SolveForcesAndVelocity();",
               plus(OWNER.position, times(normal, 0.5)), (Vector){0, 0, 0});
    play_steps(&play, 120, 1.0F / 30);
    assert_near(row_of(play_read(&play, "E", "Place"), 0), OWNER.position, 1e-3);
    play_end(&play);
}
END_TEST

// Each row has a container, and an expression of the local position `p` that is at most 1 inside it.
static const char *const CONTAINERS[][2] = {
    {"CollideSphere(", "length(p)"},
    {"CollideBox(size: 2," TILTED, "max(abs(0.6 * p.x + 0.8 * p.y), max(abs(0.8 * p.x - 0.6 * p.y), abs(p.z)))"},
};

START_TEST(a_skewed_container_keeps_its_particles_and_their_speed) {
    Text update = {0};
    text_print(&update,
               "SolveForcesAndVelocity(); %s inside: true, bounce: 1, local: true);"
               "FromSimulation(value: Particles.Position, local: true) as Local; float3 p = Output.Local.Point;"
               "float Particles.Reach = max(Particles.Reach, %s);",
               CONTAINERS[_i][0], CONTAINERS[_i][1]);
    Play play = launch("world", update.data, OWNER.position, (Vector){20, 30, 60});
    play_steps(&play, 300, 1.0F / 30);
    ck_assert_double_eq_tol(play_read(&play, "E", "Reach").at[0], 1, 1e-4);
    ck_assert_double_eq_tol(length(row_of(play_read(&play, "E", "Velocity"), 0)), 70, 1e-2);
    play_end(&play);
    text_release(&update);
}
END_TEST

// Equal balls exchange their velocities along the normal where they touch.
START_TEST(stretched_particles_bounce_along_the_normal_of_the_world) {
    Play play = play_begin(source_text("neighbors Near(of: E, cell: 1);"
                                       "emitter E(space: local) { emitter_update { SpawnBurst(count: 2); }"
                                       "    particle_spawn { Particles.Position = float3(0.6, 0.8, 0) * Particles.ID;"
                                       "        Particles.Velocity.y = -Particles.ID; }"
                                       "    stage Touch { CollideParticles(near: Near, radius: 0.51, bounce: 1); } }"),
                           configuration_fastest());
    teleport_to(&play, OWNER);
    play_steps(&play, 1, 0.01F);
    Vector normal = normal_under(&OWNER);
    Vector before = placed_vector(&OWNER, (Vector){0, -1, 0});
    Vector given = times(normal, dot(before, normal));
    Values velocities = play_read(&play, "E", "Velocity");
    assert_near(placed_vector(&OWNER, row_of(velocities, 0)), given, 1e-5);
    assert_near(placed_vector(&OWNER, row_of(velocities, 1)), minus(before, given), 1e-5);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_bounce_has_the_normal_restitution_friction_and_radius_of_the_world, 0,
                        3 * COUNT(SURFACES));
    tcase_add_loop_test(tests, a_particle_conforms_to_a_field_along_the_normal_of_the_world, 0, 2);
    tcase_add_loop_test(tests, a_skewed_container_keeps_its_particles_and_their_speed, 0, COUNT(CONTAINERS));
    tcase_add_test(tests, stretched_particles_bounce_along_the_normal_of_the_world);
}
