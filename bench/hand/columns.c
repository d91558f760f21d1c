// The columns of hand-written scenes, and how they are checked against the player's.
#include "bench/hand/columns.h"

#include <stdlib.h>

void columns_start(Columns *columns, int width, size_t room) {
    enum { MARGIN = 64, PAGE = 1024 };
    // Each begins at another place in its page, so that they do not share cache sets.
    size_t stride = (room + MARGIN + PAGE - 1) / PAGE * PAGE + 80;
    columns->memory = bench_allocate(MARGIN + (size_t)width * stride, sizeof(float));
    for (int c = 0; c < width; c++) {
        columns->at[c] = columns->memory + MARGIN + (size_t)c * stride;
    }
}

void columns_destroy(void *state) {
    free(((Columns *)state)->memory);
    free(state);
}

static float *read_attribute(const Play *play, const char *name, size_t *rows, size_t *width) {
    MoteError error;
    MoteType type = {0};
    mote_table_find_attribute(mote_effect_table(play->effect, play->table), name, &type);
    *rows = mote_instance_counts(play->world, play->instance, play->table).rows;
    *width = type.width;
    float *values = bench_allocate(*rows * *width, sizeof *values);
    if (!mote_instance_read(play->world, play->instance, play->table, name, values, *rows * *width * sizeof *values,
                            &error)) {
        bench_fail("%s", error.message);
    }
    return values;
}

void columns_copy(Columns *columns, int first, const Play *play, const char *name) {
    size_t width = 0;
    float *values = read_attribute(play, name, &columns->count, &width);
    for (size_t i = 0; i < columns->count * width; i++) {
        columns->at[(size_t)first + i % width][i / width] = values[i];
    }
    free(values);
}

void columns_expect(const Columns *columns, int first, const Play *play, const char *name, float tolerance) {
    size_t rows = 0;
    size_t width = 0;
    float *values = read_attribute(play, name, &rows, &width);
    if (rows < columns->count || rows == 0) {
        bench_fail("the hand-written scene has %zu rows, and the player %zu", columns->count, rows);
    }
    for (size_t i = 0; i < columns->count * width; i++) {
        float own = columns->at[(size_t)first + i % width][i / width];
        if (!(fabsf(own - values[i]) <= tolerance)) {
            bench_fail("%s of row %zu is %.9g by hand, and %.9g in the player", name, i / width, (double)own,
                       (double)values[i]);
        }
    }
    free(values);
}

void columns_copy_particles(Columns *columns, int width, const Play *play) {
    columns_start(columns, width, mote_instance_counts(play->world, play->instance, play->table).rows);
    columns_copy(columns, X, play, "Position");
    if (width > VELOCITY_Z) {
        columns_copy(columns, VELOCITY_X, play, "Velocity");
    }
}

Subject columns_check_step(void *state, void (*step)(void *), Play *play, float tolerance) {
    step(state);
    play_step(play);
    columns_expect(state, X, play, "Position", tolerance);
    play_destroy(play);
    return (Subject){state, step, columns_destroy};
}
