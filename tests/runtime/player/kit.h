// The helpers that the tests of the player share.
#ifndef MOTE_TESTS_RUNTIME_PLAYER_KIT_H
#define MOTE_TESTS_RUNTIME_PLAYER_KIT_H

#include <stdlib.h>
#include <string.h>

#include "tests/runtime/player/ledger.h"
#include "tests/support/dice.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

#define FRAME (1.0f / 60.0f)

// These check a call that takes `&error`.
#define assert_done(call) ck_assert_msg(call, "%s", error.message)
#define assert_refused(call, expected_status, words)                                                                   \
    do {                                                                                                               \
        error = (MoteError){0};                                                                                        \
        ck_assert(!(call));                                                                                            \
        ck_assert_msg(error.status == (expected_status) && strstr(error.message, words), "%s", error.message);         \
    } while (0)

// Describes an effect with every kind of state: pending events, records, a grid, neighbours, an array and a texture.
MoteCompileDesc busy_source(void);
// Does one of the things that a host does to an instance of the busy effect, chosen at random.
void meddle(MoteWorld *world, MoteInstance instance, Dice *dice);

// The state of a host that creates and destroys instances at random. It is plain data, so a copy is a snapshot of it.
typedef struct Crowd {
    Dice dice;
    MoteInstance members[12];
    uint64_t heard; // A digest of every notice, in the order of polling.
} Crowd;

// Plays one frame of a game with the busy effect. It asserts nothing, so any thread may call it.
bool crowd_play_frame(Crowd *crowd, MoteWorld *world, const MoteEffect *effect, MoteError *error);

// These fail the test if the call fails.
MoteInstance world_add(MoteWorld *world, const MoteEffect *effect, uint32_t seed);
void world_steps(MoteWorld *world, int count);
uint64_t world_hash(MoteWorld *world);

// The caller frees `bytes`.
typedef struct Snapshot {
    char *bytes;
    size_t size;
} Snapshot;

Snapshot save_instance(MoteWorld *world, MoteInstance instance);
Snapshot save_world(MoteWorld *world);

// Replaces the play's instance with a new one.
void play_anew(Play *play, MoteInstanceDesc desc);
// Takes all notices of the last step, and counts those of one kind that are about the play's instance.
int count_notices(Play *play, MoteNoticeKind kind);

// Creates a single-threaded world that allocates from `ledger`.
MoteWorld *world_with_ledger(Ledger *ledger, size_t memory_limit);

#endif
