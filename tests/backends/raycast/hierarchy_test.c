// Checks the trees that vm/hierarchy.c builds, and that walking one gives the answer of brute force.
#include <fenv.h>
#include <stdlib.h>

#include "tests/backends/raycast/meshes.h"
#include "tests/support/operators.h"
#include "tests/support/suite.h"
#include "vm/hierarchy.h"

typedef struct Tree {
    uint32_t *words; // There are exactly `size`, so that a sanitizer sees any read past them.
    uint32_t size;
} Tree;

// The builder's memory starts as `filling`.
static Tree build(Mesh mesh, int filling) {
    size_t stride = mesh.count + 3;
    size_t capacity = mote_hierarchy_capacity(mesh.count);
    uint32_t *columns = calloc(9 * stride, sizeof *columns);
    uint32_t *words = malloc(capacity * sizeof *words);
    ck_assert(columns && words);
    for (size_t i = 0; i < 9 * (size_t)mesh.count; i++) {
        columns[i % 9 * stride + i / 9] = bits_of(mesh.triangles[i / 9].positions[i % 9 / 3][i % 3]);
    }
    memset(words, filling, capacity * sizeof *words);
    uint32_t size = mote_hierarchy_build(columns, mesh.count, stride, words);
    ck_assert_uint_le(size, capacity);
    free(columns);
    return (Tree){size > 0 ? realloc(words, size * sizeof *words) : words, size};
}

static Crossing walk(Tree tree, LineSegment segment, uint64_t *work) {
    Raycast cast = {.segment = segment};
    raycast_begin(&cast, tree.words, tree.size);
    while (cast.link != 0) {
        *work += raycast_step(&cast);
    }
    return cast.first;
}

// Returns the most nodes on a path from a link, and counts how often each triangle is below it.
static uint32_t visit(Tree tree, uint32_t link, uint8_t *counts) {
    const uint32_t *words = tree.words + link_offset(link);
    for (uint32_t i = 0; i < link_triangles(link); i++) {
        counts[words[i]]++;
    }
    uint32_t depth = 0;
    for (uint32_t i = 0; link_triangles(link) == 0 && i < NODE_WIDTH && words[NODE_LINKS + i] != 0; i++) {
        uint32_t below = 1 + visit(tree, words[NODE_LINKS + i], counts);
        depth = below > depth ? below : depth;
    }
    return depth;
}

START_TEST(a_walk_gives_the_answer_of_brute_force) {
    static const uint32_t COUNTS[] = {1, 8, 9, 70, 400};
    Dice dice = {(uint64_t)_i};
    int hits = 0;
    for (int i = 0; i < COUNT(COUNTS); i++) {
        Mesh mesh = mesh_create((MeshKind)_i, COUNTS[i], &dice);
        Tree tree = build(mesh, 0xff);
        for (int k = 0; k < 500; k++) {
            LineSegment segment = mesh_aim(mesh, &dice);
            Crossing expected = mesh_brute_force(mesh, segment);
            assert_same_crossing(walk(tree, segment, &(uint64_t){0}), expected, segment, "the walk");
            hits += expected.side != 0;
        }
        free(tree.words);
        free(mesh.triangles);
    }
    ck_assert_int_gt(hits, 300);
}
END_TEST

START_TEST(any_mesh_gives_one_shallow_tree_with_each_triangle_once) {
    Dice dice = {1};
    Mesh mesh = mesh_create((MeshKind)_i, 20000, &dice);
    Tree tree = build(mesh, 0);
    uint8_t *counts = calloc(mesh.count, 1);
    ck_assert_ptr_nonnull(counts);
    ck_assert_uint_le(visit(tree, tree.words[0], counts), HIERARCHY_MAX_DEPTH);
    bool may_drop = _i == MESH_LATTICE || _i == MESH_WILD;
    for (uint32_t row = 0; row < mesh.count; row++) {
        REQUIRE(counts[row] == 1 || (may_drop && counts[row] == 0), "row %u is there %d times", row, counts[row]);
    }

    ck_assert_int_eq(fesetround(FE_UPWARD), 0);
    Tree again = build(mesh, 0x5a);
    ck_assert_int_eq(fesetround(FE_TONEAREST), 0);
    ck_assert(again.size == tree.size && memcmp(again.words, tree.words, tree.size * sizeof *tree.words) == 0);
    free(again.words);
    free(counts);
    free(tree.words);
    free(mesh.triangles);
}
END_TEST

START_TEST(triangles_that_cannot_be_hit_give_no_tree) {
    MoteTriangle triangles[] = {{.positions = {{0, 0, 0}, {1, 0, 0}, {0, NAN, 0}}},
                                {.positions = {{-INFINITY, 0, 0}, {1, 0, 0}, {0, 1, 0}}},
                                {.positions = {{1, 2, 3}, {4, 5, 6}, {1, 2, 3}}}};
    Tree tree = build((Mesh){triangles, COUNT(triangles)}, 0);
    ck_assert_uint_eq(tree.size, 0);
    ck_assert_uint_eq(mote_hierarchy_capacity(0), 0);
    free(tree.words);
}
END_TEST

// The segment pierces every one of the floors, from above or from below.
START_TEST(a_walk_ends_soon_after_its_first_crossing) {
    enum { FLOORS = 20000 };
    Mesh mesh = {calloc(FLOORS, sizeof *mesh.triangles), FLOORS};
    ck_assert_ptr_nonnull(mesh.triangles);
    for (uint32_t row = 0; row < FLOORS; row++) {
        float y = (float)(row * 7919 % FLOORS);
        mesh.triangles[row] = (MoteTriangle){.positions = {{-1, y, -1}, {0, y, 2}, {2, y, 0}}};
    }
    Tree tree = build(mesh, 0);
    Point ends[2] = {{{0, -1, 0}}, {{0.1F, FLOORS, 0}}};
    LineSegment segment = {ends[_i], ends[1 - _i]};
    uint64_t work = 0;
    assert_same_crossing(walk(tree, segment, &work), mesh_brute_force(mesh, segment), segment, "the walk");
    ck_assert_uint_lt(work, FLOORS * WORK_OF_TRIANGLE / 100);
    free(tree.words);
    free(mesh.triangles);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_walk_gives_the_answer_of_brute_force, 0, MESH_KIND_COUNT);
    tcase_add_loop_test(tests, any_mesh_gives_one_shallow_tree_with_each_triangle_once, 0, MESH_KIND_COUNT);
    tcase_add_test(tests, triangles_that_cannot_be_hit_give_no_tree);
    tcase_add_loop_test(tests, a_walk_ends_soon_after_its_first_crossing, 0, 2);
}
