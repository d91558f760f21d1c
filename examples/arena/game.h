// The game: it advances in fixed ticks, tells Mote what has moved, and acts on what Mote reports. It draws nothing.
#ifndef ARENA_GAME_H
#define ARENA_GAME_H

#include "mesh.h"

#define TICK (1.0f / 30)

typedef enum Effect { RAIN, FIRE, WISP, LANTERN, IMPACT, EFFECT_COUNT } Effect;

// This and the world are all that changes. It is plain data, so a copy is a snapshot of it.
typedef struct GameState {
    uint32_t tick;
    uint32_t shots;
    uint32_t hits;
    uint32_t refusals; // The hits that the budget gave no effect.
} GameState;

typedef struct Game {
    GameState state;
    MoteWorld *world;
    MoteEffect *effects[EFFECT_COUNT];
    MoteInstance rain, fire, wisp;
    Mesh level, hero;
} Game;

typedef struct Input {
    bool barrage; // The wisp shoots in every tick.
} Input;

Game *game_create(void);
void game_destroy(Game *game);
void game_tick(Game *game, Input input);

#endif
