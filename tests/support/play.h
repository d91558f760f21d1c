// Helpers that play an effect in tests. Any call that goes wrong fails the test, with the reason.
#ifndef MOTE_TESTS_SUPPORT_PLAY_H
#define MOTE_TESTS_SUPPORT_PLAY_H

#include "mote/world.h"
#include "tests/support/compile.h"
#include "tests/support/configuration.h"

// A world with one effect in it. The functions below act on `instance`, which a test may point at any other.
typedef struct Play {
    MoteBackend *backend;
    MoteWorld *world;
    const MoteEffect *effect;
    MoteInstance instance;
    char name[160]; // The name of the configuration, for messages.

    MoteEffect *own_effect;
    struct Reading *readings;
} Play;

// A play starts with one instance, whose seed is 0.
Play play_begin(MoteCompileDesc source, Configuration configuration);
Play play_begin_effect(const MoteEffect *effect, Configuration configuration);
void play_end(Play *play);

// Runs `scenario` once in each configuration, and fails unless every world ends with the same hash.
typedef void Scenario(Play *play, void *context);
void play_on(Configurations configurations, MoteCompileDesc source, Scenario *scenario, void *context);
void play_everywhere(MoteCompileDesc source, Scenario *scenario, void *context);

// Creates an instance and points `instance` at it. The other instances play on.
void play_add_instance(Play *play, uint32_t seed);
// Destroys `instance` and replaces it with a new one.
void play_restart(Play *play, uint32_t seed);

// Numbers are converted to the type of the parameter or field.
void play_set(Play *play, const char *parameter, double value);
void play_set_all(Play *play, const char *parameter, const double *components, size_t count);
void play_send(Play *play, const char *event, const double *components, size_t count);

// Steps the world. An instance that faults does not fail the test.
void play_steps(Play *play, int count, float seconds);

// Component c of row r is at[r * width + c]. A double holds any float, int or bool exactly.
typedef struct Values {
    const double *at; // The values stay valid until play_end.
    size_t rows;
    size_t width;
} Values;

// Reads an attribute of every particle, or a channel of every cell.
Values play_read(Play *play, const char *table, const char *name);
// Reads an Emitter value, or a System value if `emitter` is NULL. The caller supplies its type.
Values play_read_value(Play *play, const char *emitter, const char *name, MoteType type);
// Takes all notices of the last step, and returns the records that `instance` sent of one event.
Values play_poll(Play *play, const char *event);

const MoteTable *play_table(const Play *play, const char *name);
MoteCounts play_counts(const Play *play, const char *table);
uint64_t play_hash(Play *play);
// Returns the hash of a new instance after that many steps, in the fastest configuration.
uint64_t play_to_hash(MoteCompileDesc source, int steps, float seconds);

#endif
