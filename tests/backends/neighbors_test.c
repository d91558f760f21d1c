// Compares neighbour queries with brute force, on random point clouds that are full of edge cases.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/dice.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"
#include "vm/backend.h"

#include "opcodes/lookup.h"

enum { MAX_POINTS = 600, QUERIES = 83, CLOUDS = 36, INSTANCES = 3 };

static const float CELLS[] = {1, 0.3f, 1e-30f};

// `order` is a hash, which changes if any index is missed, added or visited out of order.
static const char EFFECT[] =
    "user float3[] points = { 0 };"
    "user float4[] queries = { 0 };"
    "neighbors Near(of: Points, cell: %.9g);"
    "emitter Points {"
    "    emitter_update { spawn(User.points.Count); finish; }"
    "    particle_spawn { Particles.Position = User.points[Engine.ExecIndex]; }"
    "}"
    "emitter Askers {"
    "    emitter_update { spawn(User.queries.Count); finish; }"
    "    stage Ask {"
    "        float4 query = User.queries[Engine.ExecIndex];"
    "        int count = 0;"
    "        int order = 0;"
    "        for (int j in Near.within(query.xyz, query.w)) { count++; order = order * 1021 + j; }"
    "        int3 Particles.Answer = int3(count, order, Near.nearest(query.xyz, query.w));"
    "    }"
    "}";

typedef struct Cloud {
    double points[MAX_POINTS][3];
    double queries[QUERIES][4];
    int point_count;
    int32_t answers[QUERIES][3]; // Count, order and nearest.
} Cloud;

// Generating clouds

static float draw_coordinate(Dice *dice, int style, float middle, bool has_odd) {
    static const float odd[] = {NAN,   INFINITY,      -INFINITY, 3e38f, -3e38f, 1e20f,
                                -5e9f, 2147483648.0f, 1e-40f,    -0.0f, -1e-30f};
    if (has_odd && dice_one_in(dice, 40)) {
        return DICE_PICK(dice, odd);
    }
    switch (style) {
    case 0: return middle + dice_between(dice, -3, 3);
    case 1: return middle + dice_between(dice, -0.01f, 0.01f);       // Crowded.
    case 2: return middle + (float)(dice_below(dice, 9) - 4) * 0.5f; // On the walls of cells, with many ties.
    case 3: return middle + (float)(dice_below(dice, 9) - 4) * 0.3f;
    case 4: return dice_between(dice, -1, 1) * 1e-22f; // So close that the square of a distance is 0.
    case 5: return middle + dice_between(dice, -5, 5); // More cells than points.
    default: return dice_between(dice, -1, 1) * powf(10, dice_between(dice, 0, 12)); // Scattered far and wide.
    }
}

static void draw_cloud(Dice *dice, Cloud *cloud) {
    static const float middles[] = {0, 0, 0, -1000, 65536, -3e6f, 2147483520.0f};
    static const float radii[] = {0,    1e-25f, 0.004f, 0.3f,  0.5f,  0.6f,     1,  1,
                                  2.5f, 40,     1e6f,   1e12f, 2e19f, INFINITY, -1, NAN};
    int style = dice_below(dice, 7);
    bool has_odd = dice_one_in(dice, 2); // With no odd coordinates, the box may be small enough to be dense.
    float middle[3] = {DICE_PICK(dice, middles), 0, 0};
    middle[1 + dice_below(dice, 2)] = DICE_PICK(dice, middles);
    cloud->point_count = dice_below(dice, dice_one_in(dice, 4) ? 4 : MAX_POINTS);
    for (int i = 0; i < 3 * cloud->point_count; i++) {
        cloud->points[i / 3][i % 3] = draw_coordinate(dice, dice_one_in(dice, 20) ? 0 : style, middle[i % 3], has_odd);
    }
    for (int i = 0; i < QUERIES; i++) {
        bool on_point = i < cloud->point_count && dice_one_in(dice, 2);
        for (int c = 0; c < 3; c++) {
            cloud->queries[i][c] =
                on_point ? cloud->points[i][c] : (double)draw_coordinate(dice, style, middle[c], true);
        }
        cloud->queries[i][3] = DICE_PICK(dice, radii);
    }
}

// Puts the points in cells that all have the same hash, and a small query on each of the first points.
static void draw_colliding_cloud(Cloud *cloud, float cell) {
    cloud->point_count = 3 * NEIGHBOR_MAX_PROBES;
    NeighborTable table = {.count = (uint32_t)cloud->point_count};
    int32_t x = 0;
    for (int i = 0; i < cloud->point_count; i++) {
        while (neighbor_hash(table, (NeighborCell){++x, 0, 0}) != 0) {
        }
        const double query[] = {(x + 0.5) * cell, 0.5 * cell, 0.5 * cell, cell};
        memcpy(cloud->points[i], query, sizeof cloud->points[i]);
        memcpy(cloud->queries[i % QUERIES], query, sizeof query);
    }
}

// Brute force

typedef struct Visit {
    double key[4]; // The cell's z, y and x, and the index.
} Visit;

static int compare_visits(const void *first, const void *second) {
    const Visit *a = first;
    const Visit *b = second;
    int i = 0;
    while (i < 3 && a->key[i] == b->key[i]) {
        i++;
    }
    return (a->key[i] > b->key[i]) - (a->key[i] < b->key[i]);
}

static double cell_of(double coordinate, float cell) {
    return fmin(fmax((double)floorf((float)coordinate / cell), INT32_MIN), INT32_MAX);
}

static bool is_finite(const double *p) { return isfinite(p[0]) && isfinite(p[1]) && isfinite(p[2]); }

static void answer(const Cloud *cloud, float cell, const double *query, int32_t result[3]) {
    Visit visits[MAX_POINTS];
    size_t count = 0;
    int nearest = -1;
    float closest = 0;
    float radius = (float)query[3];
    for (int j = 0; j < cloud->point_count && is_finite(query) && radius >= 0; j++) {
        const double *p = cloud->points[j];
        float d[3] = {(float)p[0] - (float)query[0], (float)p[1] - (float)query[1], (float)p[2] - (float)query[2]};
        float square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
        if (is_finite(p) && square <= radius * radius) {
            visits[count++] = (Visit){{cell_of(p[2], cell), cell_of(p[1], cell), cell_of(p[0], cell), j}};
            if (nearest < 0 || square < closest) {
                nearest = j;
                closest = square;
            }
        }
    }
    qsort(visits, count, sizeof visits[0], compare_visits);
    uint32_t order = 0;
    for (size_t i = 0; i < count; i++) {
        order = order * 1021 + (uint32_t)visits[i].key[3];
    }
    result[0] = (int32_t)count;
    result[1] = (int32_t)order;
    result[2] = nearest;
}

// Playing

static void compare_answers(Play *play, const Cloud *cloud) {
    Values found = play_read(play, "Askers", "Answer");
    ck_assert_uint_eq(found.rows, QUERIES);
    for (size_t i = 0; i < found.rows * 3; i++) {
        const double *query = cloud->queries[i / 3];
        int32_t expected = cloud->answers[i / 3][i % 3];
        if (found.at[i] != expected) {
            ck_abort_msg("within %.9g of (%.9g, %.9g, %.9g), part %zu of the answer is %.0f, not %d, on %s", query[3],
                         query[0], query[1], query[2], i % 3, found.at[i], expected, play->name);
        }
    }
}

// Plays several instances at a time, none of which may see the points of another.
static void run_queries(Play *play, void *context) {
    const Cloud *clouds = context;
    for (const Cloud *batch = clouds; batch < clouds + CLOUDS; batch += INSTANCES) {
        MoteInstance instances[INSTANCES];
        for (int i = 0; i < INSTANCES; i++) {
            play_add_instance(play, 0);
            instances[i] = play->instance;
            play_set_all(play, "points", (const double *)batch[i].points, 3 * (size_t)batch[i].point_count);
            play_set_all(play, "queries", (const double *)batch[i].queries, 4 * (size_t)QUERIES);
        }
        play_steps(play, 1, 1);
        for (int i = 0; i < INSTANCES; i++) {
            play->instance = instances[i];
            compare_answers(play, &batch[i]);
            mote_instance_destroy(play->world, instances[i]);
        }
    }
}

START_TEST(queries_equal_brute_force) {
    static Cloud clouds[CLOUDS];
    Dice dice = {(uint64_t)_i};
    int found_some = 0;
    for (Cloud *cloud = clouds; cloud < clouds + CLOUDS; cloud++) {
        cloud == clouds ? draw_colliding_cloud(cloud, CELLS[_i]) : draw_cloud(&dice, cloud);
        for (int i = 0; i < QUERIES; i++) {
            answer(cloud, CELLS[_i], cloud->queries[i], cloud->answers[i]);
            found_some += cloud->answers[i][0] > 0;
        }
    }
    ck_assert_int_gt(found_some, CLOUDS * QUERIES / 4);
    Text text = {0};
    text_print(&text, EFFECT, (double)CELLS[_i]);
    play_everywhere(source_text(text.data), run_queries, clouds);
    text_release(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, queries_equal_brute_force, 0, sizeof CELLS / sizeof CELLS[0]);
}
