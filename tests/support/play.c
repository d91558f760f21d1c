// Implements the helpers that play an effect in tests.
#include "tests/support/play.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/text.h"

// A block of memory that play_end frees.
struct Reading {
    struct Reading *next;
    double values[];
};

static void *allocate(Play *play, size_t doubles) {
    struct Reading *reading = calloc(1, sizeof *reading + doubles * sizeof(double));
    ck_assert_ptr_nonnull(reading);
    reading->next = play->readings;
    play->readings = reading;
    return reading->values;
}

Play play_begin_effect(const MoteEffect *effect, Configuration configuration) {
    Play play = {.backend = configuration_create_backend(configuration), .effect = effect};
    snprintf(play.name, sizeof play.name, "%s%s", mote_backend_name(play.backend),
             configuration.skip_optimizer ? ", not optimised" : "");
    MoteError error = {0};
    play.world = mote_world_create(&(MoteWorldDesc){.backend = play.backend}, &error);
    ck_assert_msg(play.world != NULL, "%s: %s", play.name, error.message);
    play_add_instance(&play, 0);
    return play;
}

Play play_begin(MoteCompileDesc source, Configuration configuration) {
    source.skip_optimizer = configuration.skip_optimizer;
    MoteEffect *effect = compile_effect(source);
    Play play = play_begin_effect(effect, configuration);
    play.own_effect = effect;
    return play;
}

void play_end(Play *play) {
    mote_world_destroy(play->world);
    mote_backend_destroy(play->backend);
    mote_effect_destroy(play->own_effect);
    while (play->readings != NULL) {
        struct Reading *next = play->readings->next;
        free(play->readings);
        play->readings = next;
    }
    *play = (Play){0};
}

void play_on(Configurations configurations, MoteCompileDesc source, Scenario *scenario, void *context) {
    MoteEffect *effects[2] = {NULL, NULL}; // The optimised effect and the unoptimised one.
    uint64_t first_hash = 0;
    for (int i = 0; i < configurations.count; i++) {
        source.skip_optimizer = configurations.items[i].skip_optimizer;
        MoteEffect **effect = &effects[source.skip_optimizer];
        *effect = *effect != NULL ? *effect : compile_effect(source);
        Play play = play_begin_effect(*effect, configurations.items[i]);
        scenario(&play, context);

        uint64_t hash = 0;
        MoteError error = {0};
        ck_assert_msg(mote_world_hash(play.world, &hash, &error), "%s: %s", play.name, error.message);
        first_hash = i == 0 ? hash : first_hash;
        ck_assert_msg(hash == first_hash, "%s ends with another hash on %s", source.path, play.name);
        play_end(&play);
    }
    mote_effect_destroy(effects[0]);
    mote_effect_destroy(effects[1]);
}

void play_everywhere(MoteCompileDesc source, Scenario *scenario, void *context) {
    play_on(configurations_all(), source, scenario, context);
}

void play_add_instance(Play *play, uint32_t seed) {
    MoteError error = {0};
    play->instance = mote_instance_create(play->world, play->effect, &(MoteInstanceDesc){.seed = seed}, &error);
    ck_assert_msg(mote_instance_is_valid(play->world, play->instance), "%s: %s", play->name, error.message);
}

void play_restart(Play *play, uint32_t seed) {
    mote_instance_destroy(play->world, play->instance);
    play_add_instance(play, seed);
}

void play_steps(Play *play, int count, float seconds) {
    for (int i = 0; i < count; i++) {
        MoteError error;
        if (!mote_world_step(play->world, seconds, &error)) {
            ck_abort_msg("%s: %s", play->name, error.message);
        }
    }
}

// Tables

static uint32_t table_index(const Play *play, const char *name) {
    uint32_t index = mote_effect_find_table(play->effect, name);
    ck_assert_msg(index != MOTE_NONE, "the effect has no '%s'", name);
    return index;
}

const MoteTable *play_table(const Play *play, const char *name) {
    return mote_effect_table(play->effect, table_index(play, name));
}

MoteCounts play_counts(const Play *play, const char *table) {
    return mote_instance_counts(play->world, play->instance, table_index(play, table));
}

uint64_t play_hash(Play *play) {
    uint64_t hash = 0;
    MoteError error = {0};
    ck_assert_msg(mote_instance_hash(play->world, play->instance, &hash, &error), "%s: %s", play->name, error.message);
    return hash;
}

uint64_t play_to_hash(MoteCompileDesc source, int steps, float seconds) {
    Play play = play_begin(source, configuration_fastest());
    play_steps(&play, steps, seconds);
    uint64_t hash = play_hash(&play);
    play_end(&play);
    return hash;
}

// Values in and out

typedef union Component {
    float real;
    int32_t whole;
} Component;

// Component i has the type scalars[i % period].
static Component *to_components(Play *play, const double *numbers, size_t count, const uint8_t *scalars,
                                size_t period) {
    Component *components = allocate(play, count);
    for (size_t i = 0; i < count; i++) {
        if (scalars[i % period] == MOTE_FLOAT) {
            components[i].real = (float)numbers[i];
        } else {
            components[i].whole = (int32_t)numbers[i];
        }
    }
    return components;
}

static double to_number(Component component, MoteScalar scalar) {
    return scalar == MOTE_FLOAT ? (double)component.real : (double)component.whole;
}

static Values to_values(Play *play, const Component *components, size_t rows, MoteType type) {
    double *numbers = allocate(play, rows * type.width);
    for (size_t i = 0; i < rows * type.width; i++) {
        numbers[i] = to_number(components[i], type.scalar);
    }
    return (Values){numbers, rows, type.width};
}

void play_set_all(Play *play, const char *parameter, const double *components, size_t count) {
    uint32_t index = mote_effect_find_parameter(play->effect, parameter);
    ck_assert_msg(index != MOTE_NONE, "the effect has no User.%s", parameter);
    uint8_t scalar = (uint8_t)mote_effect_parameter(play->effect, index)->type.scalar;
    MoteError error = {0};
    bool set = mote_instance_set_parameter(play->world, play->instance, index, (MoteScalar)scalar,
                                           to_components(play, components, count, &scalar, 1), count, &error);
    ck_assert_msg(set, "%s: %s", play->name, error.message);
}

void play_set(Play *play, const char *parameter, double value) { play_set_all(play, parameter, &value, 1); }

void play_send(Play *play, const char *event, const double *components, size_t count) {
    const MoteLayout *layout = &play_table(play, event)->layout;
    ck_assert_uint_eq(count % layout->slot_count, 0);
    const Component *records = to_components(play, components, count, layout->scalars, layout->slot_count);
    MoteError error = {0};
    bool sent = mote_instance_send(play->world, play->instance, table_index(play, event), records,
                                   count / layout->slot_count, &error);
    ck_assert_msg(sent, "%s: %s", play->name, error.message);
}

Values play_read(Play *play, const char *table, const char *name) {
    MoteType type = {0};
    ck_assert_msg(mote_table_find_attribute(play_table(play, table), name, &type), "%s has no '%s'", table, name);
    size_t rows = play_counts(play, table).rows;
    Component *components = allocate(play, rows * type.width);
    MoteError error = {0};
    bool read = mote_instance_read(play->world, play->instance, table_index(play, table), name, components,
                                   rows * type.width * sizeof *components, &error);
    ck_assert_msg(read, "%s: %s", play->name, error.message);
    return to_values(play, components, rows, type);
}

Values play_read_value(Play *play, const char *emitter, const char *name, MoteType type) {
    Component components[16] = {0};
    MoteError error = {0};
    bool read = mote_instance_read_value(play->world, play->instance, emitter ? table_index(play, emitter) : MOTE_NONE,
                                         name, components, type.width * sizeof *components, &error);
    ck_assert_msg(read, "%s: %s", play->name, error.message);
    return to_values(play, components, 1, type);
}

Values play_poll(Play *play, const char *event) {
    const MoteLayout *layout = &play_table(play, event)->layout;
    Text records = {0};
    size_t rows = 0;
    for (MoteNotice notice; mote_world_poll(play->world, &notice);) {
        if (notice.kind == MOTE_NOTICE_RECORDS && notice.table == table_index(play, event) &&
            notice.instance.index == play->instance.index) {
            text_add(&records, notice.records, sizeof(Component) * notice.record_count * layout->slot_count);
            rows += notice.record_count;
        }
    }
    size_t count = records.size / sizeof(Component);
    double *numbers = allocate(play, count);
    for (size_t i = 0; i < count; i++) {
        Component component;
        memcpy(&component, records.data + i * sizeof component, sizeof component);
        numbers[i] = to_number(component, (MoteScalar)layout->scalars[i % layout->slot_count]);
    }
    text_release(&records);
    return (Values){numbers, rows, layout->slot_count};
}
