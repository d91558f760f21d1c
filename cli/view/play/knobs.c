// Reads and changes single components of the User parameters. A placement's first instance supplies the current values.
#include "cli/view/play/knobs.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/support/memory.h"
#include "cli/support/print.h"
#include "cli/support/report.h"

typedef union ComponentValue {
    uint32_t bits;
    int32_t integer;
    float real;
} ComponentValue;

typedef struct Knob {
    size_t placement;
    uint32_t index; // The index of the parameter.
    const MoteParameter *parameter;
    ComponentValue *components; // A copy of all the parameter's components, which the caller frees.
    size_t count;
    size_t component; // The knob's own index in `components`.
} Knob;

static size_t component_count(const Simulation *simulation, uint32_t parameter) {
    return mote_instance_get_parameter(simulation->world, simulation->instances[0], parameter, NULL, 0);
}

static size_t placement_knob_count(const Placement *placement) {
    size_t count = 0;
    for (uint32_t i = 0; i < mote_effect_parameter_count(placement->simulation.effect); i++) {
        count += component_count(&placement->simulation, i);
    }
    return count;
}

size_t knob_count(const Scene *scene) {
    size_t count = 0;
    for (size_t i = 0; i < scene->count; i++) {
        count += placement_knob_count(&scene->placements[i]);
    }
    return count;
}

static Knob find_knob(const Scene *scene, size_t position) {
    assert(position < knob_count(scene));
    Knob knob = {.component = position};
    while (knob.component >= (knob.count = placement_knob_count(&scene->placements[knob.placement]))) {
        knob.component -= knob.count;
        knob.placement++;
    }
    const Simulation *simulation = &scene->placements[knob.placement].simulation;
    while (knob.component >= (knob.count = component_count(simulation, knob.index))) {
        knob.component -= knob.count;
        knob.index++;
    }
    knob.parameter = mote_effect_parameter(simulation->effect, knob.index);
    knob.components = allocate(knob.count, sizeof(ComponentValue));
    mote_instance_get_parameter(simulation->world, simulation->instances[0], knob.index, knob.components, knob.count);
    return knob;
}

KnobText knob_text(const Scene *scene, size_t knob) {
    Knob found = find_knob(scene, knob);
    MoteType type = found.parameter->type;
    ComponentValue value = found.components[found.component];
    char element[24] = "";
    if (found.parameter->is_array) {
        snprintf(element, sizeof element, "[%zu]", found.component / type.width);
    }
    KnobText text;
    snprintf(text.name, sizeof text.name, "%.4s%.32s%s%.4s",
             scene->count > 1 ? format_short("%zu ", found.placement + 1).text : "", found.parameter->name, element,
             format_component_suffix(type, (uint32_t)(found.component % type.width)).text);
    if (type.scalar == MOTE_FLOAT) {
        snprintf(text.value, sizeof text.value, "%.5g", value.real);
    } else if (type.scalar == MOTE_INT) {
        snprintf(text.value, sizeof text.value, "%d", value.integer);
    } else {
        snprintf(text.value, sizeof text.value, "%s", value.bits ? "true" : "false");
    }
    free(found.components);
    return text;
}

// Returns the size of one increment, which all components of the parameter share.
static double increment_of(const MoteParameter *parameter) {
    double largest = 0;
    for (size_t i = 0; i < (size_t)parameter->default_count * parameter->type.width; i++) {
        ComponentValue value = {parameter->defaults[i]};
        largest = fmax(largest, fabs(parameter->type.scalar == MOTE_FLOAT ? (double)value.real : value.integer));
    }
    return (largest > 0 && isfinite(largest) ? largest : 1) / 10;
}

void knob_turn(const Scene *scene, size_t knob, double increments) {
    Knob found = find_knob(scene, knob);
    MoteScalar scalar = found.parameter->type.scalar;
    ComponentValue *value = &found.components[found.component];
    double change = increments * increment_of(found.parameter);
    if (scalar == MOTE_FLOAT) {
        double turned = value->real + change;
        // A value very near 0 snaps to 0, which rounding errors would otherwise miss.
        value->real = fabs(turned) < fabs(change) / 1000 ? 0 : (float)turned;
    } else if (scalar == MOTE_INT) {
        double turned = value->integer + copysign(fmax(round(fabs(change)), 1), change);
        value->integer = (int32_t)fmin(fmax(turned, INT32_MIN), INT32_MAX);
    } else {
        value->bits = !value->bits;
    }
    const Simulation *simulation = &scene->placements[found.placement].simulation;
    for (uint32_t i = 0; i < simulation->scenario->instance_count; i++) {
        MoteError error;
        require(mote_instance_set_parameter(simulation->world, simulation->instances[i], found.index, scalar,
                                            found.components, found.count, &error),
                &error);
    }
    free(found.components);
}
