// Tests CollideShapes in a room of thin boxes, in which a ball and a capsule stir the particles.
#include "tests/compiler/stock/level_kit.h"

enum { PARTICLES = 300, WALLS = 6, BODIES = WALLS + 2 };

static const char SOURCE[] =
    "colliders Bodies; emitter E { emitter_update { SpawnBurst(count: 300); }"
    "    particle_spawn { Particles.Position = random(float3(-1.9), float3(1.9));"
    "        Particles.Velocity = normalize(random(float3(-1), float3(1))) * clamp(random(-99, 200), 0, 100);"
    "        float2 Particles.Kind = saturate(random(float2(-1), float2(2))); }"
    "    particle_update { Gravity(); SolveForcesAndVelocity();"
    "        CollideShapes(shapes: Bodies, bounce: Particles.Kind.x, friction: Particles.Kind.y); } }";

// The ball rolls through the floor, and the capsule swings clear of the walls. The list turns round in each step.
static void set_bodies(Play *play, int step, float seconds) {
    float time = (float)step * seconds;
    MoteCollider bodies[BODIES] = {
        {.shape = MOTE_COLLIDER_SPHERE, .position = {sinf(3 * time), -1.8F, cosf(2 * time)}, .size = {1, 1, 1}},
        {.shape = MOTE_COLLIDER_CAPSULE, .rotation = {sinf(2 * time), 0, 0, cosf(2 * time)}, .size = {0.5F, 2, 0.5F}}};
    for (int i = 0; i < WALLS; i++) {
        bodies[2 + i] = (MoteCollider){.shape = MOTE_COLLIDER_BOX, .id = i, .size = {5, 5, 5}};
        bodies[2 + i].position[i / 2] = i % 2 ? 2.001F : -2.001F;
        bodies[2 + i].size[i / 2] = 0.002F;
    }
    MoteCollider list[BODIES];
    for (int i = 0; i < BODIES; i++) {
        list[i] = bodies[(i + step) % BODIES];
    }
    ck_assert(mote_world_set_colliders(play->world, "Bodies", list, BODIES, NULL));
}

static void stir(Play *play, void *context) {
    float seconds = *(const float *)context;
    for (int step = 0; step < 90; step++) {
        set_bodies(play, step, seconds);
        play_steps(play, 1, seconds);
        Values places = read_all(play, "Position");
        Vector axis = turned((Vector){4.0 * step * seconds, 0, 0}, (Vector){0, 1, 0});
        ck_assert_uint_eq(places.rows, PARTICLES);
        for (size_t i = 0; i < PARTICLES; i++) {
            Vector p = row_of(places, i);
            double off_axis = length(minus(p, times(axis, fmin(fmax(dot(p, axis), -0.75), 0.75))));
            if (!(fmax(fabs(p.x), fmax(fabs(p.y), fabs(p.z))) < 2 + 1e-4 && off_axis > 0.25 - 1e-4)) {
                ck_abort_msg("in step %d a particle is at (%g, %g, %g)", step, p.x, p.y, p.z);
            }
        }
    }
}

START_TEST(no_order_of_the_list_lets_a_particle_through) {
    float seconds = _i ? 1.0F / 240 : 1.0F / 30;
    play_on(configurations_main(), source_text(SOURCE), stir, &seconds);
}
END_TEST

void add_tests(TCase *tests) { tcase_add_loop_test(tests, no_order_of_the_list_lets_a_particle_through, 0, 2); }
