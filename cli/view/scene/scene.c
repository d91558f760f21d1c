// Places the files of the command line in one world, and steps them together.
#include "cli/view/scene/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/numbers.h"
#include "cli/support/report.h"
#include "cli/view/scene/images.h"

// Parsing

static void parse_spacing(Scene *scene, const Arguments *arguments) {
    const char *text = flag_value(arguments, "--spacing");
    float spacing = 0;
    if (text && !(parse_float(text, &spacing) && isfinite(spacing * (float)scene->count))) {
        fail_usage("--spacing takes a finite distance in metres, such as 2.5, not '%s'", text);
    }
    for (size_t i = 0; text && i < scene->count; i++) {
        scene->placements[i].offset = (VectorFlag){{spacing * ((float)i - (float)(scene->count - 1) / 2)}, true};
    }
}

static void parse_places(Scene *scene, const Arguments *arguments) {
    size_t placed = 0; // The number of the last file that was placed, counted from 1.
    for (ParsedFlag *flag = arguments->flags; flag < arguments->flags + arguments->flag_count; flag++) {
        if (strcmp(flag->flag->name, "--at") != 0) {
            continue;
        }
        if (flag->files_before == placed) {
            fail_usage("each --at comes after the file that it places, as in: fire.mote smoke.mote --at 0,2,0");
        }
        placed = flag->files_before;
        scene->placements[placed - 1].offset = flag_vector(&(Arguments){.flags = flag, .flag_count = 1}, "--at");
    }
}

Scene scene_parse(const Arguments *arguments) {
    Scene scene = {scenario_parse(arguments), .count = arguments->file_count};
    if (scene.count > 1 && (scene.flags.load_path || scene.flags.save_path)) {
        fail_usage("%s takes the snapshot of one effect, but %zu files were given",
                   scene.flags.load_path ? "--load-state" : "--save-state", scene.count);
    }
    scene.files = allocate(scene.count, sizeof *scene.files);
    scene.placements = allocate(scene.count, sizeof *scene.placements);
    parse_spacing(&scene, arguments);
    parse_places(&scene, arguments);
    return scene;
}

// Opening

static EffectFile *open_once(Scene *scene, const char *path, EffectOptions options) {
    for (size_t i = 0; i < scene->file_count; i++) {
        if (is_same_file(scene->files[i].path, path)) {
            return &scene->files[i];
        }
    }
    EffectFile *file = &scene->files[scene->file_count++];
    *file = effect_file_open(path, options);
    images_add_inputs(file);
    return file;
}

// Returns the name of the parameter, event or asset that a flag is about, for the caller to free, or NULL.
static char *name_in(const ParsedFlag *flag) {
    const char *text = NULL;
    if (strcmp(flag->flag->name, "--set") == 0) {
        text = flag->value + (strncmp(flag->value, "User.", strlen("User.")) == 0 ? strlen("User.") : 0);
    } else if (strcmp(flag->flag->name, "--send") == 0) {
        text = strchr(flag->value, ':') + 1;
    } else if (strcmp(flag->flag->name, "--asset") == 0 || strcmp(flag->flag->name, "--animate") == 0) {
        text = flag->value;
    }
    return text ? copy_prefix(text, strcspn(text, "=")) : NULL;
}

static bool has_name(const MoteEffect *effect, const ParsedFlag *flag, const char *name) {
    if (strcmp(flag->flag->name, "--set") == 0) {
        return mote_effect_find_parameter(effect, name) != MOTE_NONE;
    }
    const MoteTable *table = mote_effect_table(effect, mote_effect_find_table(effect, name));
    return table && (strcmp(flag->flag->name, "--send") == 0 ? table->kind == MOTE_TABLE_EVENT
                                                             : table->kind >= MOTE_TABLE_TEXTURE);
}

// With one effect every flag applies, and scenario_bind reports an unknown name.
static bool applies_to(const Scene *scene, const MoteEffect *effect, const ParsedFlag *flag) {
    char *name = scene->file_count > 1 ? name_in(flag) : NULL;
    bool is_known = !name;
    for (size_t i = 0; !is_known && i < scene->file_count; i++) {
        is_known = has_name(scene->files[i].effect, flag, name);
    }
    if (!is_known) {
        fail("%s: no effect has '%s'; 'mote info' lists what each has", flag->flag->name, name);
    }
    bool applies = !name || has_name(effect, flag, name);
    free(name);
    return applies;
}

static void bind_scenario(const Scene *scene, Placement *placement, const Arguments *arguments) {
    Arguments own = {.flags = allocate(arguments->flag_count, sizeof *own.flags)};
    for (size_t i = 0; i < arguments->flag_count; i++) {
        if (applies_to(scene, placement->file->effect, &arguments->flags[i])) {
            own.flags[own.flag_count++] = arguments->flags[i];
        }
    }
    Scenario *scenario = &placement->scenario;
    *scenario = scenario_parse(&own);
    arguments_release(&own);

    for (int axis = 0; placement->offset.given && axis < 3; axis++) {
        scenario->position.xyz[axis] += placement->offset.xyz[axis];
        scenario->position.given = true;
    }
    // Seeds go on rising through the placements of a file, so that they do not look alike.
    for (const Placement *earlier = scene->placements; earlier < placement; earlier++) {
        scenario->seed += earlier->file == placement->file ? scenario->instance_count : 0;
    }
    scenario_bind(scenario, placement->file);
}

void scene_open(Scene *scene, const Arguments *arguments) {
    for (size_t i = 0; i < scene->count; i++) {
        scene->placements[i].file = open_once(scene, arguments->files[i], effect_options_for_simulation(arguments));
    }
    for (size_t i = 0; i < scene->count; i++) {
        bind_scenario(scene, &scene->placements[i], arguments);
    }
}

void scene_close(Scene *scene) {
    for (size_t i = 0; i < scene->count; i++) {
        scenario_release(&scene->placements[i].scenario);
    }
    for (size_t i = 0; i < scene->file_count; i++) {
        effect_file_close(&scene->files[i]);
    }
    scenario_release(&scene->flags);
    free(scene->placements);
    free(scene->files);
}

void scene_name_file(const Scene *scene, const EffectFile *file, MoteError *error) {
    if (error && scene->count > 1) {
        MoteError bare = *error;
        snprintf(error->message, sizeof error->message, "%.200s: %.800s", file->path, bare.message);
    }
}

// Playing

void scene_begin(Scene *scene, const BackendChoice *backend) {
    Placement *first = scene->placements;
    first->simulation = simulation_begin(&first->scenario, first->file->effect, backend_create(backend));
    for (Placement *other = first + 1; other < first + scene->count; other++) {
        other->simulation = simulation_join(&first->simulation, &other->scenario, other->file->effect);
    }
}

void scene_end(Scene *scene) {
    for (size_t i = scene->count; i-- > 0;) {
        simulation_end(&scene->placements[i].simulation);
    }
}

void scene_step(Scene *scene) {
    Simulation *lead = scene_lead(scene);
    for (size_t i = 1; i < scene->count; i++) {
        scene->placements[i].simulation.step = lead->step; // The timeline may have moved it.
        simulation_prepare_step(&scene->placements[i].simulation);
    }
    simulation_step_unchecked(lead);
}

void scene_require_no_fault(const Scene *scene) {
    const Simulation *lead = scene_lead(scene);
    MoteError reason;
    if (scene->count > 1 && mote_instance_is_valid(lead->world, lead->faulted) && scene_fault(scene, &reason)) {
        fail("%s", reason.message);
    }
    simulation_require_no_fault(lead);
}

bool scene_fault(const Scene *scene, MoteError *reason) {
    for (const Placement *placement = scene->placements; placement < scene->placements + scene->count; placement++) {
        for (uint32_t i = 0; i < placement->scenario.instance_count; i++) {
            if (mote_instance_fault(placement->simulation.world, placement->simulation.instances[i], reason)) {
                scene_name_file(scene, placement->file, reason);
                return true;
            }
        }
    }
    return false;
}

void scene_restart(Scene *scene) {
    for (size_t i = 0; i < scene->count; i++) {
        simulation_restart(&scene->placements[i].simulation);
    }
}
