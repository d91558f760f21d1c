// The rules of the game, and all its dealings with the world of effects.
#include "game.h"

#include <SDL.h>
#include <stdlib.h>

#include "hero.h"
#include "level.h"
#include "support.h"

enum { SCENERY = 1, MAX_IMPACTS = 14 }; // The priority of what must never give way, and the room for the rest.

// The records of the effects' events.
typedef struct Footstep {
    Vector position, heading;
} Footstep;

typedef struct Shot {
    Vector target;
} Shot;

typedef struct Hit {
    Vector position, normal;
    int32_t surface;
} Hit;

// Starting

static MoteEffect *load_effect(MoteWorld *world, const char *name) {
    MoteError error;
    size_t size;
    char *bytes = load_file(name, &size);
    MoteEffect *effect = mote_effect_load(bytes, size, NULL, &error);
    check(effect && mote_world_add_effect(world, effect, &error), error.message);
    SDL_free(bytes);
    return effect;
}

static MoteInstance add_scenery(Game *game, Effect effect, Vector position, float warm_up) {
    MoteError error;
    uint32_t seed = (uint32_t)mote_world_list_instances(game->world, NULL, NULL, 0);
    MoteInstanceDesc desc = {seed, {.position = {XYZ(position)}}, warm_up, .priority = SCENERY};
    MoteInstance instance = mote_instance_create(game->world, game->effects[effect], &desc, &error);
    check(mote_instance_is_valid(game->world, instance), error.message);
    return instance;
}

static Vector wisp_position(float time) {
    return (Vector){-1.6f + 0.8f * sinf(0.7f * time), 3 + 0.25f * sinf(1.7f * time), 1 + 0.8f * cosf(0.5f * time)};
}

Game *game_create(void) {
    static const char *const files[] = {"rain.mtfx", "fire.mtfx", "wisp.mtfx", "lantern.mtfx", "impact.mtfx"};
    MoteError error;
    Game *game = allocate_zeroed(sizeof *game);
    game->world = mote_world_create(NULL, &error);
    check(game->world != NULL, error.message);
    mote_world_set_interpolation(game->world, MOTE_INTERPOLATE_PARTICLES_AND_OWNERS);

    level_build(&game->level);
    hero_build(&game->hero);
    mesh_bind(&game->level, game->world, "Level");
    mesh_bind(&game->hero, game->world, "Hero");
    for (size_t i = 0; i < EFFECT_COUNT; i++) {
        game->effects[i] = load_effect(game->world, files[i]);
    }

    game->rain = add_scenery(game, RAIN, (Vector){0}, 1.5f);
    game->fire = add_scenery(game, FIRE, (Vector){0}, 0);
    game->wisp = add_scenery(game, WISP, wisp_position(0), 0);
    for (int bay = 0; bay < BAYS; bay++) {
        add_scenery(game, LANTERN, level_hook(bay), 0);
    }
    MoteBudget budget = {.instance_limit =
                             (uint32_t)mote_world_list_instances(game->world, NULL, NULL, 0) + MAX_IMPACTS};
    check(mote_world_set_budget(game->world, &budget, &error), error.message);
    return game;
}

void game_destroy(Game *game) {
    mote_world_destroy(game->world);
    for (size_t i = 0; i < EFFECT_COUNT; i++) {
        mote_effect_destroy(game->effects[i]);
    }
    free(game);
}

// Ticking

static void send(Game *game, MoteInstance instance, const char *event, const void *record) {
    MoteError error;
    uint32_t table = mote_effect_find_table(mote_instance_effect(game->world, instance), event);
    check(mote_instance_send(game->world, instance, table, record, 1, &error), error.message);
}

static void move_hero(Game *game, float time) {
    MoteError error;
    HeroPose pose = hero_pose(time);
    const float *ground = pose.root.position;
    MoteCollider body = {MOTE_COLLIDER_CAPSULE, .position = {ground[0], 0.95f, ground[2]}, .size = {0.6f, 1.9f}};
    mote_instance_set_pose(game->world, game->fire, &pose.root);
    check(mote_world_set_joints(game->world, "Hero", pose.joints, JOINTS, 0, &error) &&
              mote_world_set_colliders(game->world, "Bodies", &body, 1, &error),
          error.message);

    uint32_t ticks_a_footstep = (uint32_t)lroundf(FOOTSTEP_SECONDS / TICK);
    if (game->state.tick % ticks_a_footstep == 0) {
        uint32_t side = game->state.tick / ticks_a_footstep % 2;
        const MoteTransform *foot = &pose.joints[FOOT + side * SIDE_JOINTS];
        Vector left = {foot->rows[0][0], 0, foot->rows[2][0]};
        Footstep footstep = {add_scaled((Vector){foot->rows[0][3], 0, foot->rows[2][3]}, left, side ? -0.1f : 0.1f),
                             {-left.z, 0, left.x}};
        send(game, game->fire, "Footstep", &footstep);
    }
}

// The wisp takes turns at the wall, the ground and the gong.
static void move_wisp(Game *game, float time, Input input) {
    const Vector targets[] = {{WALL_X, 2.8f, 3.4f}, {-2.6f, 0, 4}, {WALL_X, 3, -1.6f}, GONG};
    Vector position = wisp_position(time);
    mote_instance_set_pose(game->world, game->wisp, &(MotePose){.position = {XYZ(position)}});
    if (input.barrage || game->state.tick % 11 == 0) {
        send(game, game->wisp, "Shot", &(Shot){targets[game->state.shots++ % COUNT_OF(targets)]});
    }
}

static void add_impact(Game *game, const Hit *hit) {
    MoteError error;
    MoteInstanceDesc desc = {.seed = game->state.hits++, .pose.position = {XYZ(hit->position)}};
    MoteInstance impact = mote_instance_create(game->world, game->effects[IMPACT], &desc, &error);
    if (!mote_instance_is_valid(game->world, impact)) {
        check(error.status == MOTE_ERROR_BUDGET, error.message);
        game->state.refusals++;
        return;
    }
    check(mote_instance_set_named(game->world, impact, "normal", MOTE_FLOAT, &hit->normal, 3, &error) &&
              mote_instance_set_named(game->world, impact, "surface", MOTE_INT, &hit->surface, 1, &error),
          error.message);
}

static void handle_notice(Game *game, const MoteNotice *notice) {
    MoteError error;
    check(!mote_instance_fault(game->world, notice->instance, &error), error.message);
    if (notice->kind == MOTE_NOTICE_FINISHED) {
        mote_instance_destroy(game->world, notice->instance);
    } else if (notice->kind == MOTE_NOTICE_RECORDS) { // Only the wisp sends any.
        const Hit *hits = notice->records;
        for (uint32_t i = 0; i < notice->record_count; i++) {
            add_impact(game, &hits[i]);
        }
    }
}

void game_tick(Game *game, Input input) {
    float time = (float)++game->state.tick * TICK;
    move_hero(game, time);
    move_wisp(game, time, input);

    MoteError error;
    check(mote_world_step(game->world, TICK, &error), error.message);
    for (MoteNotice notice; mote_world_poll(game->world, &notice);) {
        handle_notice(game, &notice);
    }
}
