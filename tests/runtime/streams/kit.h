// The helpers that the tests of render streams share.
#ifndef MOTE_TESTS_RUNTIME_STREAMS_KIT_H
#define MOTE_TESTS_RUNTIME_STREAMS_KIT_H

#include <math.h>

#include "mote/streams.h"
#include "tests/runtime/player/kit.h"
#include "tests/runtime/streams/vector.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
// Sets an array of the play's instance.
#define PLACE(play, name, ...)                                                                                         \
    play_set_all(play, name, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

MoteCompileDesc placed_source(void);
MoteCompileDesc lively_source(void);

// Describes a packing of all instances, through the renderer that has this material.
MotePackDesc pack_desc(const Play *play, const char *material);

// The result of a packing. Its memory is valid until the next call of pack_bytes or pack_floats.
typedef struct Output {
    MotePacked packed;
    const unsigned char *records;
    const unsigned char *indices;
} Output;

// Packs into buffers of just the measured size at odd addresses, and fails the test if a byte around the result
// changes.
Output pack_bytes(Play *play, MotePackDesc desc);
// Packs the streams, whose names are separated by spaces, as consecutive floats.
Output pack_floats(Play *play, const char *material, MoteForm form, const char *streams);

uint32_t output_word(Output output, size_t record, size_t word);
float output_float(Output output, size_t record, size_t word);
// Reads a 32-bit index.
uint32_t output_index(Output output, size_t number);

// Fails the test unless the floats of a record, from the first on, are within 1e-5 of these.
#define assert_record(output, record, ...)                                                                             \
    assert_floats(__LINE__, output, record, (const double[]){__VA_ARGS__},                                             \
                  sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
void assert_floats(int line, Output output, size_t record, const double *expected, size_t count);

Vector output_vector(Output output, size_t record, size_t word);
// These two take vertices whose first three floats are Vertex.Position. The area points toward the triangle's front.
Vector output_triangle_area(Output output, size_t triangle);
void assert_in_bounds(Play *play, Output vertices);

// Returns a pose that may be turned, and whose scale may be uneven, negative or zero along one axis.
MotePose random_pose(Dice *dice);

// Steps a world of the lively effect once, while instances come, go and move.
typedef struct LivelyWorld {
    Dice dice;
    MoteInstance members[9];
    double max_rate;
    bool has_random_poses; // Otherwise the owners only move along Z.
} LivelyWorld;

void lively_step(LivelyWorld *lively, Play *play);

// Packs every renderer of the lively effect in layouts chosen by the dice, and returns a hash of all the bytes.
uint64_t pack_at_random(Play *play, Dice *dice);

#endif
