// Plays the arena as its window would, and checks what happens in it and what it draws.
#include "examples/arena/hero.h"
#include "examples/arena/history.h"
#include "examples/arena/level.h"
#include "examples/arena/renderer.h"
#include "tests/cli/view/gl_fixture.h"
#include "tests/cli/view/image.h"

static void play_until(Game *game, uint32_t tick) {
    while (game->state.tick < tick) {
        game_tick(game, (Input){0});
    }
}

START_TEST(the_roof_keeps_the_rain_off) {
    static Vector drops[12000];
    Game *game = game_create();
    uint32_t table = mote_effect_find_table(game->effects[RAIN], "Drops");
    int over_the_roof = 0;
    int under_the_roof = 0;
    int in_the_open = 0;
    for (uint32_t tick = 1; tick <= 30; tick++) {
        play_until(game, tick);
        ck_assert(mote_instance_read(game->world, game->rain, table, "Position", drops, sizeof drops, NULL));
        for (uint32_t i = 0; i < mote_instance_counts(game->world, game->rain, table).rows; i++) {
            bool is_covered = drops[i].z < EAVES_Z && drops[i].x > WALL_X;
            over_the_roof += is_covered && drops[i].y > CEILING_Y;
            under_the_roof += is_covered && drops[i].y <= CEILING_Y;
            in_the_open += !is_covered && drops[i].y <= CEILING_Y;
        }
    }
    ck_assert(over_the_roof > 10000 && in_the_open > 10000);
    ck_assert_int_eq(under_the_roof, 0);
    game_destroy(game);
}
END_TEST

START_TEST(an_impact_knows_the_surface_that_it_is_on) {
    Game *game = game_create();
    uint32_t parameter = mote_effect_find_parameter(game->effects[IMPACT], "surface");
    play_until(game, 120);
    MoteInstance impacts[32];
    size_t count = mote_world_list_instances(game->world, game->effects[IMPACT], impacts, COUNT(impacts));
    int counts[SKY] = {0};
    for (size_t i = 0; i < count; i++) {
        int32_t surface = -1;
        mote_instance_get_parameter(game->world, impacts[i], parameter, &surface, 1);
        MotePose pose = mote_instance_pose(game->world, impacts[i]);
        const float *at = pose.position;
        bool is_on_gong = at[0] < GONG.x + 0.2f && hypotf(at[1] - GONG.y, at[2] - GONG.z) < 1.03f;
        ck_assert_int_eq(surface, at[1] < 0.001f ? PAVING : is_on_gong ? BRONZE : STONE);
        counts[surface]++;
    }
    ck_assert(counts[PAVING] > 0 && counts[STONE] > 0 && counts[BRONZE] > 0);
    game_destroy(game);
}
END_TEST

static uint64_t hash_of(Game *game) {
    uint64_t hash = 0;
    ck_assert(mote_world_hash(game->world, &hash, NULL));
    return hash;
}

// The barrage passes the budget, so the replay must make the same refusals too.
START_TEST(a_rewound_game_replays_to_the_same_hashes) {
    enum { TICKS = 50, REWOUND = 30 };
    Game *game = game_create();
    History history = {0};
    uint64_t hashes[TICKS + 1] = {0};
    while (game->state.tick < TICKS) {
        history_push(&history, game);
        game_tick(game, (Input){.barrage = true});
        hashes[game->state.tick] = hash_of(game);
    }
    GameState end = game->state;
    ck_assert(end.refusals > 0 && end.refusals < end.hits);
    for (int i = 0; i < REWOUND; i++) {
        ck_assert(history_pop(&history, game));
        ck_assert(hash_of(game) == hashes[TICKS - 1 - i] && hashes[TICKS - 1 - i] != hashes[TICKS - i]);
    }
    while (game->state.tick < TICKS) {
        game_tick(game, (Input){.barrage = true});
        ck_assert(hash_of(game) == hashes[game->state.tick]);
    }
    ck_assert_mem_eq(&game->state, &end, sizeof end);
    history_release(&history);
    game_destroy(game);
}
END_TEST

enum { WIDTH = 160, HEIGHT = 80 };

static Image draw(Renderer *renderer, Game *game) {
    Image image = image_create(WIDTH, HEIGHT);
    renderer_draw(renderer, game, 0.5f, 0);
    renderer_read(renderer, image.pixels);
    ck_assert_uint_eq(glGetError(), GL_NO_ERROR);
    return image;
}

// Counts the pixels in which one channel is brighter in the first picture than in the second by that much.
static int count_brighter(Image image, Image other, int channel, int levels) {
    int count = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        count += image.pixels[4 * i + channel] > other.pixels[4 * i + channel] + levels;
    }
    return count;
}

// Each effect is taken away in turn, to see what it gave to the picture.
START_TEST(the_fire_lights_the_yard_and_impacts_mark_it) {
    GlFixture gl = fixture_begin("");
    Game *game = game_create();
    Renderer *renderer = renderer_create(game, WIDTH, HEIGHT);
    play_until(game, 120);
    Image whole = draw(renderer, game);

    mote_instance_destroy(game->world, game->fire);
    Image without_fire = draw(renderer, game);
    ck_assert_int_gt(count_brighter(whole, without_fire, RED, 150), 30);                // These are the flames,
    ck_assert_int_gt(count_brighter(whole, without_fire, RED, 10), WIDTH * HEIGHT / 8); // and these their light.

    mote_world_remove_effect(game->world, game->effects[IMPACT]);
    Image without_impacts = draw(renderer, game);
    ck_assert_int_gt(count_brighter(without_fire, without_impacts, BLUE, 10), WIDTH * HEIGHT / 50);
    ck_assert_int_gt(count_brighter(without_impacts, without_fire, BLUE, 5), 5); // Only a scorch mark darkens.
    renderer_destroy(renderer);
    game_destroy(game);
    fixture_end(&gl);
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_test(tests, the_roof_keeps_the_rain_off);
    tcase_add_test(tests, an_impact_knows_the_surface_that_it_is_on);
    tcase_add_test(tests, a_rewound_game_replays_to_the_same_hashes);
    tcase_add_test(tests, the_fire_lights_the_yard_and_impacts_mark_it);
}
