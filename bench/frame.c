// The rows about the time of a game's frame (see frame/scene.h).
#include <stdio.h>
#include <stdlib.h>

#include "bench/bench.h"
#include "bench/frame/scene.h"
#include "mote/interpolation.h"

enum { FRAMES_PER_ROUND = 20, IDLE_EFFECTS = 3000 };

typedef enum Part { NO_PART, STEP, BOUNDS_EACH, BOUNDS_ALL, PACK, VIEW, SAVE } Part;

typedef struct Side {
    Part part;
    FrameDesc scene;
    bool has_idle_effects;
    bool interpolates;
    MoteDrawOrder order;
} Side;

// A row with no base gives milliseconds.
typedef struct Row {
    const char *name;
    double target;
    Side measured;
    Side base;
} Row;

typedef struct Game {
    const Side *side;
    Frame *frame;
    MoteDrawList *list;
    MoteEffect *idle_effects[IDLE_EFFECTS];
} Game;

static void add_idle_effects(Game *game) {
    MoteError error;
    MoteBytes bytes = bench_compile(&(MoteCompileDesc){.path = SCENE_FILE("idle.mote")});
    for (int i = 0; i < IDLE_EFFECTS; i++) {
        game->idle_effects[i] = mote_effect_load(bytes.data, bytes.size, NULL, &error);
        bench_require(game->idle_effects[i] && mote_world_add_effect(game->frame->world, game->idle_effects[i], &error),
                      &error);
    }
    mote_bytes_release(&bytes);
}

static Game *game_create(const Side *side, MoteIsa isa) {
    MoteError error;
    FrameDesc scene = side->scene;
    scene.isa = isa;
    Game *game = bench_allocate(1, sizeof *game);
    game->side = side;
    game->frame = frame_create(&scene);
    game->list = mote_draw_list_create(NULL, &error);
    bench_require(game->list != NULL, &error);
    if (side->has_idle_effects) {
        add_idle_effects(game);
    }
    if (side->interpolates) {
        mote_world_set_interpolation(game->frame->world, MOTE_INTERPOLATE_PARTICLES);
        mote_world_set_blend(game->frame->world, 0.5F);
    }
    return game;
}

static void game_destroy(Game *game) {
    mote_draw_list_destroy(game->list);
    frame_destroy(game->frame);
    for (int i = 0; i < IDLE_EFFECTS; i++) {
        mote_effect_destroy(game->idle_effects[i]);
    }
    free(game);
}

// The frustum takes in the whole scene, so every instance is bounded and packed.
static void pack_view(const Game *game) {
    MoteError error;
    MoteView view = {.camera.position = {32, 10, 100},
                     .frustum.planes = {{0, 0, -1, 100}},
                     .all_instances = true,
                     .layout = frame_layout(),
                     .order = game->side->order,
                     .interpolate = game->side->interpolates};
    bench_require(mote_world_pack_view(game->frame->world, &view, game->list, &error), &error);
}

// Plays a frame, and returns the seconds of the side's part of it.
static double play_frame(const Game *game) {
    MoteError error;
    Frame *frame = game->frame;
    frame_start_one_shots(frame);
    double start = bench_seconds();
    frame_step(frame);
    double step = bench_seconds() - start;
    frame_poll(frame);
    start = bench_seconds();
    switch (game->side->part) {
    case BOUNDS_EACH: frame_bound_each(frame); break;
    case BOUNDS_ALL: frame_bound_all(frame); break;
    case PACK: frame_pack(frame); break;
    case VIEW: pack_view(game); break;
    case SAVE:
        bench_require(mote_world_save(frame->world, frame->records, sizeof frame->records, &error) > 0, &error);
        break;
    default: return step;
    }
    return bench_seconds() - start;
}

// Returns the median seconds of a round's frames.
static double play_round(const Game *game) {
    double seconds[FRAMES_PER_ROUND];
    for (int i = 0; i < FRAMES_PER_ROUND; i++) {
        seconds[i] = play_frame(game);
    }
    return bench_quantile(seconds, FRAMES_PER_ROUND, 0.5);
}

static void measure(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    const Row *row = context;
    Game *measured = game_create(&row->measured, isa);
    Game *base = row->base.part != NO_PART ? game_create(&row->base, isa) : NULL;
    double times[2][MAX_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        times[0][round] = play_round(measured);
        times[1][round] = base ? play_round(base) : 1e-3;
        figures[round] = times[0][round] / times[1][round];
    }
    if (base) {
        snprintf(note, NOTE_SIZE, "%.1f us over %.1f us", 1e6 * bench_quantile(times[0], rounds, 0.5),
                 1e6 * bench_quantile(times[1], rounds, 0.5));
        game_destroy(base);
    } else {
        frame_pack(measured->frame);
        snprintf(note, NOTE_SIZE, "%zu instances, %zu particles", measured->frame->instance_count,
                 measured->frame->record_count);
    }
    game_destroy(measured);
}

void bench_frame(Bench *bench) {
    static const Row rows[] = {
        {"frame: step, ms", .measured.part = STEP},
        {"frame: step, two threads over one", 0.65, {STEP, .scene.threads = 2}, {.part = STEP}},
        {"frame: step, 30 effects over one", 0, {STEP, .scene.copies = FRAME_VARIANTS}, {STEP, .scene.copies = 1}},
        {"frame: bounds one at a time / step", 0, {.part = BOUNDS_EACH}, {.part = STEP}},
        {"frame: bounds in one call / one at a time", 0, {.part = BOUNDS_ALL}, {.part = BOUNDS_EACH}},
        {"frame: pack each renderer / step", 0, {.part = PACK}, {.part = STEP}},
        {"frame: view by effect / pack each renderer", 0, {VIEW, .order = MOTE_ORDER_EFFECTS}, {.part = PACK}},
        {"frame: view by particle / pack each renderer", 0, {VIEW, .order = MOTE_ORDER_PARTICLES}, {.part = PACK}},
        {"frame: step, with interpolation / without", 0, {STEP, .interpolates = true}, {.part = STEP}},
        {"frame: view, with interpolation / without", 0, {VIEW, .interpolates = true}, {.part = VIEW}},
        {"frame + 3,000 idle effects: step", 1.2, {STEP, .has_idle_effects = true}, {.part = STEP}},
        {"frame + 3,000 idle effects: bounds", 1.2, {BOUNDS_EACH, .has_idle_effects = true}, {.part = BOUNDS_EACH}},
        {"frame + 3,000 idle effects: pack", 1.2, {PACK, .has_idle_effects = true}, {.part = PACK}},
        {"frame + 3,000 idle effects: view", 1.2, {VIEW, .has_idle_effects = true}, {.part = VIEW}},
        {"frame + 3,000 idle effects: save", 1.2, {SAVE, .has_idle_effects = true}, {.part = SAVE}},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        bench_figure(bench, rows[i].name, rows[i].target, measure, &rows[i]);
    }
}
