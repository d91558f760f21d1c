// Allocates the columns of the hand-written baselines, and checks them against the player's results.
#include "bench/hand/columns.h"

#include <stdlib.h>

void columns_allocate(HandColumns *columns, int width, size_t capacity) {
    enum { MARGIN = 64, PAGE = 1024 };
    // Each column begins at a different offset in its page, so that the columns do not share cache sets.
    size_t stride = (capacity + MARGIN + PAGE - 1) / PAGE * PAGE + 80;
    columns->memory = bench_allocate(MARGIN + (size_t)width * stride, sizeof(float));
    for (int c = 0; c < width; c++) {
        columns->at[c] = columns->memory + MARGIN + (size_t)c * stride;
    }
}

void columns_destroy(void *state) {
    free(((HandColumns *)state)->memory);
    free(state);
}

static float *read_attribute(const Playback *playback, const char *name, size_t *rows, size_t *width) {
    MoteError error;
    MoteType type = {0};
    mote_table_find_attribute(mote_effect_table(playback->effect, playback->table), name, &type);
    *rows = mote_instance_counts(playback->world, playback->instance, playback->table).rows;
    *width = type.width;
    float *values = bench_allocate(*rows * *width, sizeof *values);
    if (!mote_instance_read(playback->world, playback->instance, playback->table, name, values,
                            *rows * *width * sizeof *values, &error)) {
        bench_fail("%s", error.message);
    }
    return values;
}

void columns_copy(HandColumns *columns, int first, const Playback *playback, const char *name) {
    size_t width = 0;
    float *values = read_attribute(playback, name, &columns->count, &width);
    for (size_t i = 0; i < columns->count * width; i++) {
        columns->at[(size_t)first + i % width][i / width] = values[i];
    }
    free(values);
}

void columns_expect(const HandColumns *columns, int first, const Playback *playback, const char *name,
                    float tolerance) {
    size_t rows = 0;
    size_t width = 0;
    float *values = read_attribute(playback, name, &rows, &width);
    if (rows < columns->count || rows == 0) {
        bench_fail("the hand-written scene has %zu rows, and the player %zu", columns->count, rows);
    }
    for (size_t i = 0; i < columns->count * width; i++) {
        float by_hand = columns->at[(size_t)first + i % width][i / width];
        if (!(fabsf(by_hand - values[i]) <= tolerance)) {
            bench_fail("%s of row %zu is %.9g by hand, and %.9g in the player", name, i / width, (double)by_hand,
                       (double)values[i]);
        }
    }
    free(values);
}

void columns_copy_particles(HandColumns *columns, int width, const Playback *playback) {
    columns_allocate(columns, width, mote_instance_counts(playback->world, playback->instance, playback->table).rows);
    columns_copy(columns, X, playback, "Position");
    if (width > VELOCITY_Z) {
        columns_copy(columns, VELOCITY_X, playback, "Velocity");
    }
}

Workload columns_check_step(void *state, void (*step)(void *), Playback *playback, float tolerance) {
    step(state);
    playback_step(playback);
    columns_expect(state, X, playback, "Position", tolerance);
    playback_destroy(playback);
    return (Workload){state, step, columns_destroy};
}
