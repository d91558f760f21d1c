// Tests what a local-space emitter packs against its owner's matrix, computed in double precision.
#include "tests/runtime/streams/kit.h"

enum { PARTICLES = 6, WEDGE_VERTICES = 6, POSES = 40 };

#define assert_near(actual, expected) assert_vector(__LINE__, actual, expected)
#define assert_number(actual, expected) assert_near(((Vector){actual, 0, 0}), ((Vector){expected, 0, 0}))

static void assert_vector(int line, Vector actual, Vector expected) {
    if (!(length(minus(actual, expected)) <= 1e-4 * (1 + length(expected)))) {
        ck_abort_msg("line %d: (%g, %g, %g) is not (%g, %g, %g)", line, actual.x, actual.y, actual.z, expected.x,
                     expected.y, expected.z);
    }
}

// Matrices

typedef struct Matrix {
    Vector columns[3];
} Matrix;

static const Matrix IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

static Vector apply(Matrix m, Vector a) {
    return plus(times(m.columns[0], a.x), plus(times(m.columns[1], a.y), times(m.columns[2], a.z)));
}

static Matrix product(Matrix a, Matrix b) {
    return (Matrix){{apply(a, b.columns[0]), apply(a, b.columns[1]), apply(a, b.columns[2])}};
}

// Rodrigues' formula.
static Matrix rotation(Vector axis, double angle) {
    Matrix m = IDENTITY;
    for (Vector *v = m.columns; length(axis) > 0 && v < m.columns + 3; v++) {
        Vector k = unit(axis);
        *v =
            plus(plus(times(*v, cos(angle)), times(cross(k, *v), sin(angle))), times(k, dot(k, *v) * (1 - cos(angle))));
    }
    return m;
}

static Matrix matrix_of(Vector xyz, double w, Vector scale) {
    return product(rotation(xyz, 2 * atan2(length(xyz), w)),
                   (Matrix){{{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}}});
}

static double determinant(Matrix m) { return dot(m.columns[0], cross(m.columns[1], m.columns[2])); }

// Returns how far a stretched unit sphere reaches in a direction.
static double reach(Matrix m, Vector direction) {
    return length((Vector){dot(m.columns[0], direction), dot(m.columns[1], direction), dot(m.columns[2], direction)});
}

// Returns the distance from a matrix to the nearest one whose columns lie along those of a rotation.
static double misfit(Matrix m, Matrix frame) {
    double square = 0;
    for (size_t i = 0; i < 3; i++) {
        square += pow(length(cross(m.columns[i], frame.columns[i])), 2);
    }
    return sqrt(square);
}

// Searches for the least misfit by random turns that shrink.
static double least_misfit(Matrix m, Matrix frame) {
    Dice dice = {1};
    for (int i = 0; i < 150; i++) {
        Vector axis = {dice_between(&dice, -1, 1), dice_between(&dice, -1, 1), dice_between(&dice, -1, 1)};
        Matrix tried = product(rotation(axis, 2 * pow(0.96, i)), frame);
        frame = misfit(m, tried) < misfit(m, frame) ? tried : frame;
    }
    return misfit(m, frame);
}

// The scene

typedef struct Scene {
    Play *play;
    Matrix owner;
    Vector origin;
} Scene;

static Vector vector_of(const float *xyz) { return (Vector){xyz[0], xyz[1], xyz[2]}; }

static const double *attribute(const Scene *scene, const char *name, size_t particle) {
    Values values = play_read(scene->play, "Owned", name);
    return values.at + particle * values.width;
}

static Vector vector_attribute(const Scene *scene, const char *name, size_t particle) {
    const double *xyz = attribute(scene, name, particle);
    return (Vector){xyz[0], xyz[1], xyz[2]};
}

static Vector place_of(const Scene *scene, size_t particle) {
    return plus(scene->origin, apply(scene->owner, vector_attribute(scene, "Position", particle)));
}

static Matrix mesh_matrix(const Scene *scene, size_t particle) {
    return product(scene->owner,
                   matrix_of(vector_attribute(scene, "Orientation", particle),
                             attribute(scene, "Orientation", particle)[3], vector_attribute(scene, "Scale", particle)));
}

// The vertices begin with Vertex.Position and Vertex.Normal. The normals must be those of flat triangles.
static void assert_fronts_face_their_normals(Output vertices) {
    for (size_t triangle = 0; triangle < vertices.packed.index_count / 3; triangle++) {
        Vector area = output_triangle_area(vertices, triangle);
        Vector normal = output_vector(vertices, output_index(vertices, 3 * triangle), 3);
        assert_near(times(normal, length(area)), area);
    }
}

// Meshes

static void check_mesh_axes(const Scene *scene) {
    Output output = pack_floats(scene->play, "meshes", MOTE_FORM_INSTANCED, "Transform.Columns Scale Orientation");
    for (size_t i = 0; i < PARTICLES; i++) {
        Matrix exact = mesh_matrix(scene, i);
        Vector turn = output_vector(output, i, 15);
        double w = output_float(output, i, 18);
        Matrix frame = matrix_of(turn, w, (Vector){1, 1, 1});
        for (size_t axis = 0; axis < 3; axis++) {
            assert_near(output_vector(output, i, 3 * axis), exact.columns[axis]);
            assert_number(output_float(output, i, 12 + axis), dot(frame.columns[axis], exact.columns[axis]));
        }
        assert_near(output_vector(output, i, 9), place_of(scene, i));
        assert_number(dot(turn, turn) + w * w, 1);
        ck_assert_double_le(misfit(exact, frame), 1.01 * least_misfit(exact, frame) + 1e-4);
    }
}

static void check_mesh_vertices(const Scene *scene, const char *material, double factor) {
    MoteMeshVertex wedge[WEDGE_VERTICES];
    ck_assert_uint_eq(mote_renderer_mesh(scene->play->effect, 0, wedge, WEDGE_VERTICES), WEDGE_VERTICES);
    Output output = pack_floats(scene->play, material, MOTE_FORM_EXPANDED, "Vertex.Position Vertex.Normal");
    for (size_t i = 0; i < PARTICLES; i++) {
        Matrix exact = mesh_matrix(scene, i);
        for (size_t k = 0; k < WEDGE_VERTICES; k++) {
            Vector offset = times(apply(exact, vector_of(wedge[k].position)), factor);
            assert_near(output_vector(output, i * WEDGE_VERTICES + k, 0), plus(place_of(scene, i), offset));
            // A point that was in front of the surface stays in front of it.
            double height =
                dot(apply(exact, vector_of(wedge[k].normal)), output_vector(output, i * WEDGE_VERTICES + k, 3));
            ck_assert(determinant(scene->owner) == 0 || height > 0);
        }
    }
    assert_fronts_face_their_normals(output);
    assert_in_bounds(scene->play, output);
}

// Sprites and ribbons

static Matrix local_decal(const Scene *scene, size_t particle) {
    Vector normal = unit(vector_attribute(scene, "Axis", particle));
    Vector level = normal.y == 1 ? (Vector){1, 0, 0} : unit(cross((Vector){0, 1, 0}, normal));
    const double *size = attribute(scene, "Size", particle);
    return product(rotation(normal, *attribute(scene, "Rotation", particle)),
                   (Matrix){{times(level, size[0]), times(cross(normal, level), size[1]), normal}});
}

static void check_decals(const Scene *scene) {
    Output output = pack_floats(scene->play, "decals", MOTE_FORM_INSTANCED, "Transform.Columns Axis Size ID");
    for (size_t record = 0; record < PARTICLES; record++) {
        size_t i = (size_t)output_float(output, record, 17);
        Matrix exact = product(scene->owner, local_decal(scene, i));
        Vector x = output_vector(output, record, 0);
        Vector y = output_vector(output, record, 3);
        Vector normal = output_vector(output, record, 6);
        assert_near(x, exact.columns[0]);
        assert_number(dot(x, y), 0);
        assert_near(cross(x, y), cross(exact.columns[0], exact.columns[1]));
        assert_near(cross(normal, cross(x, y)), (Vector){0});
        ck_assert(determinant(scene->owner) == 0 || dot(normal, exact.columns[2]) > 0);
        assert_near(output_vector(output, record, 12), times(normal, length(vector_attribute(scene, "Axis", i))));
        assert_number(output_float(output, record, 15), length(x));
        assert_number(output_float(output, record, 16), length(y));
        assert_near(output_vector(output, record, 9), place_of(scene, i));
        ck_assert(record == 0 || output_float(output, record - 1, 11) <= output_float(output, record, 11));
    }
    output = pack_floats(scene->play, "decals", MOTE_FORM_EXPANDED, "Vertex.Position Vertex.Normal");
    assert_fronts_face_their_normals(output);
    assert_in_bounds(scene->play, output);
}

static void check_billboards(const Scene *scene) {
    Output output = pack_floats(scene->play, "camera", MOTE_FORM_INSTANCED, "Transform.X Transform.Y Size");
    for (size_t i = 0; i < PARTICLES; i++) {
        Matrix turn = rotation((Vector){0, 0, 1}, *attribute(scene, "Rotation", i));
        for (size_t axis = 0; axis < 2; axis++) {
            double size = attribute(scene, "Size", i)[axis] * reach(scene->owner, turn.columns[axis]);
            assert_near(output_vector(output, i, 3 * axis), times(turn.columns[axis], size));
            assert_number(output_float(output, i, 6 + axis), size);
        }
    }
    output = pack_floats(scene->play, "velocity", MOTE_FORM_INSTANCED, "Transform.X Transform.Y Velocity");
    for (size_t i = 0; i < PARTICLES; i++) {
        Vector velocity = vector_attribute(scene, "Velocity", i);
        Vector side = unit(cross(apply(scene->owner, velocity), (Vector){0, 0, 1}));
        const double *size = attribute(scene, "Size", i);
        assert_near(output_vector(output, i, 0), times(side, size[0] * reach(scene->owner, side)));
        // What a flat owner takes from the velocity does not shorten the sprite.
        Vector kept = {length(scene->owner.columns[0]) > 0 ? velocity.x : 0,
                       length(scene->owner.columns[1]) > 0 ? velocity.y : 0,
                       length(scene->owner.columns[2]) > 0 ? velocity.z : 0};
        assert_near(output_vector(output, i, 3), apply(scene->owner, times(unit(kept), size[1])));
        assert_near(output_vector(output, i, 6), apply(scene->owner, velocity));
    }
}

static void check_ribbon(const Scene *scene) {
    Output output = pack_floats(scene->play, "ribbons", MOTE_FORM_INSTANCED, "Position Transform.X Size.x");
    Vector side = unit(cross(minus(place_of(scene, 1), place_of(scene, 0)), (Vector){0, 0, 1}));
    for (size_t i = 0; i < PARTICLES; i++) {
        assert_near(output_vector(output, i, 0), place_of(scene, i));
        assert_near(output_vector(output, i, 3), times(side, 0.5 * reach(scene->owner, side)));
        assert_number(output_float(output, i, 6), 0.5 * reach(scene->owner, side));
    }
}

static void check_replaced_streams(const Scene *scene) {
    const char *mesh = "Transform.X Transform.Y Transform.Z Scale Orientation";
    assert_record(pack_floats(scene->play, "replaced mesh", MOTE_FORM_INSTANCED, mesh), 2, 2, 0, 0, 0, 2, 0, 0, 0, 2, 2,
                  2, 2, 0, 0, 0, 1);
    const char *decal = "Transform.X Transform.Y Axis Size";
    assert_record(pack_floats(scene->play, "replaced decal", MOTE_FORM_INSTANCED, decal), 2, 2, 0, 0, 0, 0, -2, 0, 1, 0,
                  2, 2);
}

static void check_random_poses(Play *play, void *context) {
    (void)context;
    Dice dice = {13};
    ck_assert(mote_world_set_camera(play->world, &(MoteCamera){.orthographic = true}));
    for (int i = 0; i < POSES; i++) {
        MotePose pose = random_pose(&dice);
        play_restart(play, dice_bits(&dice));
        mote_instance_set_pose(play->world, play->instance, &pose);
        play_steps(play, 1, FRAME);
        Scene scene = {play, matrix_of(vector_of(pose.rotation), pose.rotation[3], vector_of(pose.scale)),
                       vector_of(pose.position)};
        check_mesh_axes(&scene);
        check_mesh_vertices(&scene, "meshes", 1);
        check_mesh_vertices(&scene, "doubled", 2);
        check_decals(&scene);
        check_billboards(&scene);
        check_ribbon(&scene);
        check_replaced_streams(&scene);
    }
}

START_TEST(streams_are_what_the_owners_matrix_makes_of_the_particles) {
    play_on(configurations_main(), source_file(MOTE_SOURCE_DIR "/tests/runtime/streams/owned.mote"), check_random_poses,
            NULL);
}
END_TEST

// Bounds are tested with one renderer at a time, so that no other renderer can make up for it.
START_TEST(bounds_hold_a_sheared_mesh) {
    Play play =
        play_begin(source_text("emitter A(space: local) { emitter_update { spawn(1); finish; }"
                               "particle_spawn { Particles.Orientation = normalize(random(float4(-1), float4(1))); }"
                               "render meshes(material: \"cube\") { } }"),
                   configuration_fastest());
    for (uint32_t seed = 0; seed < 20; seed++) {
        play_restart(&play, seed);
        mote_instance_set_pose(play.world, play.instance, &(MotePose){.scale = {-4, 0.1f, 0.1f}});
        play_steps(&play, 1, FRAME);
        assert_in_bounds(&play, pack_floats(&play, "cube", MOTE_FORM_EXPANDED, "Vertex.Position"));
    }
    play_end(&play);
}
END_TEST

// The assembler supplies the streams. Version 1 scales no Size.
START_TEST(assembly_follows_the_owner_as_far_as_its_version_can) {
    static const char *const texts[] = {
        "emitter A(space: local) { emitter_update {\nspawn 1\n} render sprites(facing: axis, material: \"a\") { } }",
        "version 2; emitter A(space: local) { emitter_update {\nspawn 1\n} render sprites(facing: axis, material: "
        "\"a\") { } }"};
    MoteCompileDesc source = source_text(texts[_i]);
    source.form = MOTE_SOURCE_ASSEMBLY;
    Play play = play_begin(source, configuration_fastest());
    MotePose pose = {.rotation = {0, 0.70710678f, 0, 0.70710678f}, .scale = {3, 1, 2}};
    mote_instance_set_pose(play.world, play.instance, &pose);
    play_steps(&play, 1, FRAME);
    Output output = pack_floats(&play, "a", MOTE_FORM_INSTANCED, "Transform.X Transform.Y");
    assert_record(output, 0, 0, 0, _i == 0 ? -1 : -3, _i == 0 ? -1 : -2, 0, 0);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, streams_are_what_the_owners_matrix_makes_of_the_particles);
    tcase_add_test(tests, bounds_hold_a_sheared_mesh);
    tcase_add_loop_test(tests, assembly_follows_the_owner_as_far_as_its_version_can, 0, 2);
}
