// Parses the flags of every subcommand that simulates, and binds them to an effect.
#include "cli/simulation/scenario.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/simulation/effect_file.h"
#include "cli/support/memory.h"
#include "cli/support/name_matcher.h"
#include "cli/support/numbers.h"
#include "cli/support/print.h"
#include "cli/support/report.h"

enum { MAX_INSTANCES = 1 << 24 };

static const Flag FLAGS[] = {
    {"--steps", "N", "how many steps to take (default: 60)", NULL},
    {"--dt", "SECONDS", "how long each is, as 0.01 or 1/60 (default: 1/60)", NULL},
    {"--fixed-step", "SECONDS", "give the instance steps of this length; those of --dt are then frames", NULL},
    {"--timed-poses", NULL, "give each fixed step the owner's pose at its own time, not the frame's", NULL},
    {"--seed", "N", "the seed of the random numbers (default: 0)", NULL},
    {"--set", "NAME=1,2,3", "set a User parameter; an array takes its components in a row; repeatable", NULL},
    {"--asset", "NAME=FILE", "bind a file as the texture, field, mesh or points of that name; repeatable", NULL},
    {"--animate", "MESH[=CLIP]", "loop a clip of the mesh's glTF or FBX file (default: the first); repeatable", NULL},
    {"--position", "X,Y,Z", "where the owner starts, in metres", NULL},
    {"--velocity", "X,Y,Z", "how the owner moves, in metres a second", NULL},
    {"--send", "STEP:EVENT=1,2,3", "send a record before that step, its fields in a row; repeatable", NULL},
    {"--stop-at", "STEP", "stop the instance before that step", NULL},
    {"--instances", "N", "play this many, with rising seeds; output describes the first (default: 1)", NULL},
    {"--load-state", "FILE", "continue from a snapshot", NULL},
    {"--save-state", "FILE", "write a snapshot at the end", NULL},
    {"--memory-limit", "MIB", "fault past this many MiB (default: 3/4 of what the system allows)", NULL},
    {"--loop-limit", "N", "fault past this many loop passes of an instance in a step (default: none)", NULL},
    {"--work-limit", "N", "fault past about this many operations of an instance in a step (default: none)", NULL},
    {0},
};
const FlagGroup SCENARIO_FLAGS = {"Simulation", FLAGS};

static float parse_seconds(const Arguments *arguments, const char *flag, float default_seconds) {
    const char *text = flag_value(arguments, flag);
    float seconds = default_seconds;
    if (text && (!parse_float(text, &seconds) || !isfinite(seconds) || seconds < 0)) {
        fail_usage("%s takes seconds that are finite and not negative, such as 0.01 or 1/60, not '%s'", flag, text);
    }
    return seconds;
}

VectorFlag flag_vector(const Arguments *arguments, const char *flag) {
    const char *text = flag_value(arguments, flag);
    VectorFlag vector = {.given = text != NULL};
    if (text && !parse_finite_floats(text, vector.xyz, 3)) {
        fail_usage("%s takes three finite numbers, such as 0,1.5,-2, not '%s'", flag, text);
    }
    return vector;
}

// The types are not known yet, so each value is only checked to be a number or a bool.
static Assignment parse_assignment(const char *flag, const char *text) {
    size_t length = strcspn(text, "=");
    Assignment assignment = {.name = copy_prefix(text, length),
                             .values = string_list_split(text + length + !!text[length])};
    for (size_t i = 0; i < assignment.values.count; i++) {
        const char *value = assignment.values.items[i];
        uint32_t bits = 0;
        if (!parse_component(value, MOTE_FLOAT, &bits) && !parse_component(value, MOTE_BOOL, &bits)) {
            fail_usage("%s %s: '%s' is not true, false or a number that a float can hold", flag, assignment.name,
                       value);
        }
    }
    return assignment;
}

static Assignment parse_set(const char *text) {
    if (text[0] == '=' || !strchr(text, '=')) {
        fail_usage("--set takes NAME=VALUES, such as rate=500 or wind=1,0,0, not '%s'", text);
    }
    return parse_assignment("--set", text);
}

static Assignment parse_send(const char *text) {
    size_t length = strcspn(text, ":");
    char *number = copy_prefix(text, length);
    int64_t step = 0;
    if (!text[length] || strcspn(text + length + 1, "=") == 0 || !parse_integer(number, 1, MAX_STEP, &step)) {
        fail_usage("--send takes STEP:EVENT=VALUES with a step from 1, such as 30:Hit=0,1,0, not '%s'", text);
    }
    free(number);
    Assignment assignment = parse_assignment("--send", text + length + 1);
    assignment.step = (uint64_t)step;
    return assignment;
}

static Assignments parse_each(const Arguments *arguments, const char *flag, Assignment (*parse)(const char *)) {
    Assignments all = {.items = allocate(arguments->flag_count, sizeof(Assignment))};
    size_t cursor = 0;
    for (const char *text = NULL; (text = flag_next(arguments, flag, &cursor));) {
        all.items[all.count++] = parse(text);
    }
    return all;
}

static const char *parse_save_path(const Arguments *arguments) {
    const char *path = flag_value(arguments, "--save-state");
    if (path && strcmp(path, "-") == 0) {
        fail_usage("--save-state needs a file, since standard output carries the results");
    }
    return path;
}

Scenario scenario_parse(const Arguments *arguments) {
    float fixed_step = parse_seconds(arguments, "--fixed-step", 0);
    bool times_poses = flag_value(arguments, "--timed-poses") != NULL;
    if (times_poses && fixed_step == 0) {
        fail_usage("--timed-poses needs a --fixed-step; without one, every step has the pose of its own time");
    }
    return (Scenario){
        .steps = (uint64_t)flag_integer(arguments, "--steps", 0, MAX_STEP, 60),
        .seconds = parse_seconds(arguments, "--dt", 1.0f / 60.0f),
        .fixed_step = fixed_step,
        .times_poses = times_poses,
        .seed = (uint32_t)flag_integer(arguments, "--seed", 0, UINT32_MAX, 0),
        .instance_count = (uint32_t)flag_integer(arguments, "--instances", 1, MAX_INSTANCES, 1),
        .position = flag_vector(arguments, "--position"),
        .velocity = flag_vector(arguments, "--velocity"),
        .stop_at = (uint64_t)flag_integer(arguments, "--stop-at", 1, MAX_STEP, 0),
        .parameters = parse_each(arguments, "--set", parse_set),
        .sends = parse_each(arguments, "--send", parse_send),
        .assets = asset_flags_parse(arguments),
        .animations = animation_flags_parse(arguments),
        .load_path = flag_value(arguments, "--load-state"),
        .save_path = parse_save_path(arguments),
        .memory_limit = flag_memory_limit(arguments),
        .loop_pass_limit = (uint64_t)flag_integer(arguments, "--loop-limit", 1, MAX_STEP, 0),
        .work_limit = (uint64_t)flag_integer(arguments, "--work-limit", 1, INT64_MAX, 0),
    };
}

static void convert_value(Assignment *assignment, size_t index, MoteScalar scalar, const char *flag) {
    assert(index < assignment->values.count);
    const char *value = assignment->values.items[index];
    if (!parse_component(value, scalar, &assignment->components[index])) {
        static const char *const wanted[] = {
            [MOTE_FLOAT] = "a float",
            [MOTE_INT] = "an int, from -2147483648 to 2147483647",
            [MOTE_BOOL] = "a bool: true, false, 1 or 0",
        };
        fail("%s %s: value %zu is '%s', but must be %s", flag, assignment->name, index + 1, value, wanted[scalar]);
    }
}

static uint32_t require_parameter(const MoteEffect *effect, const char *name) {
    uint32_t index = mote_effect_find_parameter(effect, name);
    if (index == MOTE_NONE && strncmp(name, "User.", strlen("User.")) == 0) {
        return require_parameter(effect, name + strlen("User."));
    }
    if (index == MOTE_NONE) {
        NameMatcher matcher = {.typed = name};
        for (uint32_t i = 0; i < mote_effect_parameter_count(effect); i++) {
            name_matcher_add(&matcher, mote_effect_parameter(effect, i)->name);
        }
        fail("--set: the effect has no parameter '%s'; %s", name, name_matcher_advice(&matcher));
    }
    return index;
}

static void bind_parameter(Assignment *set, const MoteEffect *effect) {
    set->index = require_parameter(effect, set->name);
    const MoteParameter *parameter = mote_effect_parameter(effect, set->index);
    uint32_t width = parameter->type.width;
    size_t count = set->values.count;
    if (parameter->is_array ? count % width != 0 : count != width) {
        fail("--set %s: its type is %s%s, so it takes %s%u value%s, not %zu", set->name,
             mote_type_name(parameter->type), parameter->is_array ? "[]" : "",
             parameter->is_array ? "a multiple of " : "", width, plural(width), count);
    }
    set->components = allocate(count, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        convert_value(set, i, parameter->type.scalar, "--set");
    }
}

static void bind_send(Assignment *send, const MoteEffect *effect) {
    send->index = effect_require_table(effect, send->name, EVENT_TABLES, "--send", "event");
    const MoteLayout *layout = &mote_effect_table(effect, send->index)->layout;
    if (send->values.count != layout->slot_count) {
        fail("--send %s: a record takes %u value%s, not %zu; 'mote info' lists its fields", send->name,
             layout->slot_count, plural(layout->slot_count), send->values.count);
    }
    send->components = allocate(layout->slot_count, sizeof(uint32_t));
    for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
        convert_value(send, slot, layout->scalars[slot], "--send");
    }
}

void scenario_bind(Scenario *scenario, EffectFile *file) {
    for (size_t i = 0; i < scenario->parameters.count; i++) {
        bind_parameter(&scenario->parameters.items[i], file->effect);
    }
    for (size_t i = 0; i < scenario->sends.count; i++) {
        bind_send(&scenario->sends.items[i], file->effect);
    }
    asset_flags_require(&scenario->assets, file);
    animation_flags_require(&scenario->animations, &scenario->assets, file);
    MoteError error;
    if (scenario->load_path && !read_file(scenario->load_path, &scenario->snapshot, &error)) {
        fail("cannot read '%s': %s", scenario->load_path, error.message);
    }
    if (scenario->save_path) {
        effect_file_require_output(file, scenario->save_path);
    }
}

static void release_assignments(Assignments *all) {
    for (size_t i = 0; i < all->count; i++) {
        free(all->items[i].name);
        free(all->items[i].components);
        string_list_release(&all->items[i].values);
    }
    free(all->items);
}

void scenario_release(Scenario *scenario) {
    release_assignments(&scenario->parameters);
    release_assignments(&scenario->sends);
    asset_flags_release(&scenario->assets);
    animation_flags_release(&scenario->animations);
    free(scenario->snapshot.data);
}
