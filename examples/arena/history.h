// The last few seconds of a game, tick by tick, for rewinding it.
#ifndef ARENA_HISTORY_H
#define ARENA_HISTORY_H

#include "game.h"

enum { HISTORY_TICKS = 150 };

typedef struct Moment {
    GameState state;
    void *world;
    size_t world_size;
} Moment;

// A ring of moments. A zeroed history is empty.
typedef struct History {
    Moment moments[HISTORY_TICKS];
    size_t end; // It counts on past the size of the ring.
    size_t count;
} History;

// Remembers the game as it is, and forgets the oldest moment if there is no room.
void history_push(History *history, Game *game);
// Takes the game back to the last moment, and forgets that. Returns false if there is none.
bool history_pop(History *history, Game *game);
void history_release(History *history);

#endif
