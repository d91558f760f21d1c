// Saves and restores snapshots. The world's has the particles, the handles, the joints, the colliders and the budget,
// but only the hashes of the meshes.
#include "history.h"

#include <stdlib.h>

#include "support.h"

void history_push(History *history, Game *game) {
    MoteError error;
    Moment *moment = &history->moments[history->end++ % HISTORY_TICKS];
    history->count += history->count < HISTORY_TICKS;
    free(moment->world);
    size_t size = mote_world_snapshot_size(game->world);
    *moment = (Moment){game->state, allocate_zeroed(size), size};
    check(mote_world_save(game->world, moment->world, size, &error) > 0, error.message);
}

bool history_pop(History *history, Game *game) {
    if (history->count == 0) {
        return false;
    }
    MoteError error;
    const Moment *moment = &history->moments[--history->end % HISTORY_TICKS];
    history->count--;
    game->state = moment->state;
    check(mote_world_restore(game->world, moment->world, moment->world_size, &error), error.message);
    return true;
}

void history_release(History *history) {
    for (size_t i = 0; i < HISTORY_TICKS; i++) {
        free(history->moments[i].world);
    }
}
