// Tests that no particle leaves a closed mesh. With MOTE_THOROUGH set, 100,000 particles try for a minute at each rate.
#include "tests/compiler/stock/level_kit.h"
#include "tests/support/dice.h"

// A prism over a star. Its points are wedges of 2 to 60 degrees, and between two of them is a fin 0.1 mm thick.
static void add_star(Text *mesh, const Placement *place) {
    static const double outline[][2] = {{1, -0.05},   {4, 0},        {1, 0.05}, {1, 1},    {0.00005, 3},
                                        {0, 0.7},     {-0.00005, 3}, {-1, 1},   {-3, 0},   {-1, -0.4},
                                        {-2.5, -2.5}, {-0.4, -0.7},  {0, -3},   {0.5, -1}, {1.5, -1.5}};
    for (int i = 0; i < COUNT(outline); i++) {
        const double *a = outline[i];
        const double *b = outline[(i + 1) % COUNT(outline)];
        Vector low[] = {{a[0], -1, a[1]}, {b[0], -1, b[1]}};
        Vector high[] = {{a[0], 1, a[1]}, {b[0], 1, b[1]}};
        add_quad(mesh, place, low[0], low[1], high[1], high[0]);
        add_triangle(mesh, place, low[0], low[1], (Vector){0, -1, 0});
        add_triangle(mesh, place, high[0], high[1], (Vector){0, 0.7, 0});
    }
}

enum { RINGS = 40, SPOKES = 2 * RINGS };

static Vector cave_corner(int ring, int spoke) {
    Dice dice = {(uint64_t)(ring * SPOKES + spoke % SPOKES)};
    double down = PI * ring / RINGS;
    double around = 2 * PI * (spoke % SPOKES) / SPOKES;
    double radius =
        2 + 0.7 * sin(5 * down) * sin(4 * around) + (dice_one_in(&dice, 30) ? dice_between(&dice, -0.6F, 1) : 0);
    return ring % RINGS == 0 ? (Vector){0, 2 * cos(down), 0}
                             : times((Vector){sin(down) * cos(around), cos(down), sin(down) * sin(around)}, radius);
}

// A finely divided ball with folds, and with needles that point in and out.
static void add_cave(Text *mesh, const Placement *place) {
    for (int ring = 0; ring < RINGS; ring++) {
        for (int spoke = 0; spoke < SPOKES; spoke++) {
            add_quad(mesh, place, cave_corner(ring, spoke), cave_corner(ring, spoke + 1),
                     cave_corner(ring + 1, spoke + 1), cave_corner(ring + 1, spoke));
        }
    }
}

// Counts the crossings of a ray in double precision. No edge lies in its direction.
static bool is_inside(const Text *mesh, Vector p) {
    const Vector ray = {0.5377, 0.8186, 0.2017};
    bool is_odd = false;
    for (size_t i = 0; i < triangle_count(mesh); i++) {
        Vector to[3];
        for (int k = 0; k < 3; k++) {
            const float *corner = triangles_of(mesh)[i].positions[k];
            to[k] = minus((Vector){corner[0], corner[1], corner[2]}, p);
        }
        double volume = dot(to[0], cross(to[1], to[2]));
        is_odd ^= dot(ray, cross(to[0], to[1])) * volume > 0 && dot(ray, cross(to[1], to[2])) * volume > 0 &&
                  dot(ray, cross(to[2], to[0])) * volume > 0;
    }
    return is_odd;
}

static bool is_nearly_inside(const Text *mesh, Vector p) {
    Dice dice = {1};
    for (int i = 0; i < 1000; i++) {
        Vector nudge = {dice_between(&dice, -1, 1), dice_between(&dice, -1, 1), dice_between(&dice, -1, 1)};
        if (is_inside(mesh, plus(p, times(nudge, 2e-6 + 1e-7 * length(p))))) {
            return true;
        }
    }
    return false;
}

typedef struct Room {
    void (*add)(Text *mesh, const Placement *place);
    Placement place;
    bool is_posed;      // The mesh is at its own origin, and the host places it.
    bool is_owned;      // The owner's pose places it instead.
    Vector spin;        // How fast a posed mesh turns.
    const char *others; // What else moves the particles, after the mesh has had its turn.
} Room;

static const Room ROOMS[] = {
    {add_star, .place = {.scale = {1, 1, 1}}},
    {add_cave, .place = {.scale = {1, 1, 1}}},
    {add_star, .place = {{3, 1, -2}, {0.3, 0.5, 1.4}, {3, 3, 3}}},
    {add_star, .place = {{5000, -300, 2000}, {1.5, 0.2, 0.1}, {1, 1, 1}}},
    {add_cave, .place = {{0, 0, 0}, {0.3, 0.5, 1.4}, {0.01, 0.01, 0.01}}},
    {add_star, .place = {{0, 0, 0}, {0.1, 2, 0.4}, {200, 200, 200}}},
    {add_star, .place = {{700, 20, -900}, {0, 0.6, 0}, {2, 1, -1.5}}, .is_posed = true},
    {add_star, .place = {{0, 5, 0}, {0, 0, 0}, {1, 1, 1}}, .is_posed = true, .spin = {2, 0.5, 1}},
    {add_star, .place = {{0, 5, 0}, {0, 0, 0}, {1, 2, 3}}, .is_posed = true, .is_owned = true, .spin = {0.2, 1, 0}},
    {add_star, .place = {.scale = {1, 1, 1}},
     .others = "CollideSphere(center: float3(sin(Engine.Time), -0.6, 0), radius: 0.5);"},
};

// Each particle has its own material. Many have a setting at one end of its range.
static Text source_for(const Room *room, int count) {
    Text text = {0};
    text_print(
        &text,
        "mesh Level; user float size;"
        "emitter E(capacity: %d) { emitter_update { SpawnBurst(count: %d); }"
        "    particle_spawn { Particles.Position += random(float3(-0.3), float3(0.3)) * User.size;"
        "        Particles.Velocity = normalize(random(float3(-1), float3(1))) * clamp(random(-99, 200), 2, 100);"
        "        float4 Particles.Kind = saturate(random(float4(-1, -1, -1, -3), float4(2))); }"
        "    particle_update { float4 kind = Particles.Kind; float radius = kind.w * 0.03 * User.size;"
        "        Gravity(acceleration: float3(0, -9.81, 0) * kind.z); SolveForcesAndVelocity();"
        "        CollideMesh(shape: Level, bounce: kind.x, friction: kind.y, particle_radius: radius,"
        "            local: %s);"
        "        float3 Particles.Seen = Particles.Position; %s } }",
        count, count, room->is_owned ? "true" : "false", room->others ? room->others : "");
    return text;
}

static void furnish(Play *play, const Room *room) {
    Text mesh = {0};
    room->add(&mesh, room->is_posed ? &HOME : &room->place);
    bind_mesh(play, &mesh);
    if (room->is_posed) {
        pose_level(play, room->place, MOTE_TELEPORT);
    }
    teleport_to(play, room->place);
    play_set(play, "size", fmin(room->place.scale.x, room->place.scale.y));
    text_release(&mesh);
}

static void assert_all_inside(Play *play, const Room *room, Vector origin, int count) {
    Text mesh = {0};
    room->add(&mesh, room->is_posed ? &HOME : &room->place);
    Values places = read_all(play, "Seen");
    ck_assert_uint_eq(places.rows, (size_t)count);
    int outside = 0;
    for (size_t i = 0; i < places.rows; i++) {
        Vector p = plus(row_of(places, i), origin);
        if (room->is_posed) {
            p = turned(times(room->place.turn, -1), minus(p, room->place.position));
            p = (Vector){p.x / room->place.scale.x, p.y / room->place.scale.y, p.z / room->place.scale.z};
        }
        // A position is rounded on its way to a mesh that has a pose, which a shift gives it.
        bool is_exact = !room->is_posed && length(origin) == 0;
        outside += !is_inside(&mesh, p) && (is_exact || !is_nearly_inside(&mesh, p));
    }
    ck_assert_msg(outside == 0, "%d particles are outside", outside);
    text_release(&mesh);
}

// Returns the room as it stands after the steps.
static Room play_in(Play *play, Room room, int steps, int rate) {
    for (int step = 0; step < steps; step++) {
        if (length(room.spin) > 0) {
            room.place.turn = plus(room.place.turn, times(room.spin, 1.0 / rate));
            pose_level(play, room.place, 0);
            move_to(play, room.place);
        }
        play_steps(play, 1, 1.0F / (float)rate);
    }
    return room;
}

// Halfway through, the origin moves to near the mesh, unless that turns.
START_TEST(no_particle_leaves_a_closed_mesh) {
    Room room = ROOMS[_i / 2];
    bool is_thorough = getenv("MOTE_THOROUGH") != NULL;
    int rate = _i % 2 ? 240 : 30;
    int count = is_thorough ? 100000 : 300;
    int steps = is_thorough ? 30 * rate : 100;
    Text source = source_for(&room, count);
    Play play = play_begin(source_text(source.data), configuration_fastest());
    furnish(&play, &room);
    room = play_in(&play, room, steps, rate);
    assert_all_inside(&play, &room, (Vector){0}, count);
    Vector origin = length(room.spin) > 0 ? (Vector){0} : plus(room.place.position, (Vector){0.25, -3, 1.5});
    ck_assert(mote_world_shift_origin(play.world, (float[]){(float)origin.x, (float)origin.y, (float)origin.z}, NULL));
    room = play_in(&play, room, steps, rate);
    assert_all_inside(&play, &room, origin, count);
    play_end(&play);
    text_release(&source);
}
END_TEST

static void rattle(Play *play, void *context) {
    furnish(play, context);
    play_steps(play, 20, 1.0F / 30);
    assert_all_inside(play, context, (Vector){0}, 50);
}

START_TEST(every_back_end_gives_the_same_contacts) {
    Room room = ROOMS[6];
    Text source = source_for(&room, 50);
    play_on(configurations_main(), source_text(source.data), rattle, &room);
    text_release(&source);
}
END_TEST

// Even tests lose nothing in a bounce. Odd ones have gravity, under which a hop that is shorter than a step is lost.
START_TEST(bounces_keep_the_energy_and_never_add_to_it) {
    bool has_gravity = _i % 2;
    Text source = {0};
    text_print(&source,
               "mesh Level; user float size; emitter E { emitter_update { SpawnBurst(count: 200); }"
               "    particle_spawn { Particles.Velocity = normalize(random(float3(-1), float3(1))) * random(1, 100); }"
               "    particle_update { %s SolveForcesAndVelocity(); CollideMesh(shape: Level, bounce: 1); } }",
               has_gravity ? "Gravity();" : "");
    Play play = play_begin(source_text(source.data), configuration_fastest());
    furnish(&play, &ROOMS[_i / 2]);
    play_steps(&play, 1, 1e-4F);
    Values places = read_all(&play, "Position");
    Values velocities = read_all(&play, "Velocity");
    play_steps(&play, 150, 1.0F / 30);
    Values later_places = read_all(&play, "Position");
    Values later_velocities = read_all(&play, "Velocity");
    double kept = 0;
    for (size_t i = 0; i < places.rows; i++) {
        double before = energy_of(places, velocities, i);
        double after = energy_of(later_places, later_velocities, i);
        if (has_gravity) {
            ck_assert_double_le(after, before * 1.001 + 0.01);
        } else {
            ck_assert_double_eq_tol(length(row_of(later_velocities, i)) / length(row_of(velocities, i)), 1, 1e-3);
        }
        kept += length(row_of(later_velocities, i)) / (double)places.rows;
    }
    ck_assert_double_gt(kept, 45);
    play_end(&play);
    text_release(&source);
}
END_TEST

// Each is born on a wall, within rounding, and is launched inward. Half of them are barely moving.
START_TEST(particles_that_are_born_on_a_wall_take_the_side_that_they_are_launched_to) {
    const Room *room = &ROOMS[_i];
    Play play = play_begin(
        source_text("mesh Level; user float size;"
                    "emitter E { emitter_update { SpawnBurst(count: 500); }"
                    "    particle_spawn { float3 middle = Particles.Position;"
                    "        float3 far = middle + normalize(random(float3(-1), float3(1))) * 5 * User.size;"
                    "        Particles.Position = Level.raycast(middle, far).Position;"
                    "        Particles.Velocity = Level.raycast(middle, far).Normal * (Particles.ID % 2 * 9 + 0.01); }"
                    "    particle_update { Gravity(); SolveForcesAndVelocity(); CollideMesh(shape: Level);"
                    "        float3 Particles.Seen = Particles.Position; } }"),
        configuration_fastest());
    furnish(&play, room);
    play_steps(&play, 10, 1.0F / 30);
    assert_all_inside(&play, room, (Vector){0}, 500);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, particles_that_are_born_on_a_wall_take_the_side_that_they_are_launched_to, 0, 3);
    tcase_add_loop_test(tests, no_particle_leaves_a_closed_mesh, 0, 2 * COUNT(ROOMS));
    tcase_add_test(tests, every_back_end_gives_the_same_contacts);
    tcase_add_loop_test(tests, bounces_keep_the_energy_and_never_add_to_it, 0, 6);
}
