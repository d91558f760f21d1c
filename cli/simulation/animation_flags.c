// Finds the clip that each --animate names, and evaluates it in a loop.
#include "cli/simulation/animation_flags.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/name_matcher.h"
#include "cli/support/numbers.h"
#include "cli/support/report.h"

AnimationFlag *animation_flags_find(const AnimationFlags *flags, const char *name) {
    for (size_t i = 0; i < flags->count; i++) {
        if (strcmp(flags->items[i].name, name) == 0) {
            return &flags->items[i];
        }
    }
    return NULL;
}

// Of two flags for one mesh, the later wins.
AnimationFlags animation_flags_parse(const Arguments *arguments) {
    AnimationFlags flags = {.items = allocate(arguments->flag_count, sizeof(AnimationFlag))};
    size_t cursor = 0;
    for (const char *text = NULL; (text = flag_next(arguments, "--animate", &cursor));) {
        size_t length = strcspn(text, "=");
        if (length == 0 || (text[length] && !text[length + 1])) {
            fail_usage("--animate takes MESH or MESH=CLIP, such as Hero=Walk, not '%s'", text);
        }
        char *name = copy_prefix(text, length);
        AnimationFlag *flag = animation_flags_find(&flags, name);
        flag = flag ? flag : &flags.items[flags.count++];
        free(flag->name);
        *flag = (AnimationFlag){name, .clip_name = text[length] ? text + length + 1 : NULL};
    }
    return flags;
}

// Importing

// Sets an error that begins with the flag, and returns false.
PRINTF_LIKE(3) static bool refuse(const AnimationFlag *flag, MoteError *error, const char *format, ...) {
    char cause[900];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    error->status = MOTE_ERROR_ARGUMENT;
    snprintf(error->message, sizeof error->message, "--animate %.100s: %s", flag->name, cause);
    return false;
}

static bool choose_clip(AnimationFlag *flag, const MoteImportedAsset *mesh, const char *path, MoteError *error) {
    flag->clip = 0;
    if (mesh->clip_count == 0) {
        return refuse(flag, error, "'%s' has no animation that moves its meshes", path);
    }
    if (!flag->clip_name) {
        return true;
    }
    NameMatcher matcher = {.typed = flag->clip_name};
    for (; flag->clip < mesh->clip_count; flag->clip++) {
        if (strcmp(mesh->clips[flag->clip].name, flag->clip_name) == 0) {
            return true;
        }
        name_matcher_add(&matcher, mesh->clips[flag->clip].name);
    }
    int64_t number = 0;
    if (!parse_integer(flag->clip_name, 0, mesh->clip_count - 1, &number)) {
        return refuse(flag, error, "'%s' has no clip '%s'; %s", path, flag->clip_name, name_matcher_advice(&matcher));
    }
    flag->clip = (uint32_t)number;
    return true;
}

static MoteTransform *pose_at(const AnimationFlag *flag, double seconds, const MoteTransform *placement) {
    MoteTransform *joints = allocate(flag->file->joint_count, sizeof *joints);
    MoteError error;
    require(mote_imported_asset_pose(flag->file, flag->clip, seconds, placement, joints, &error), &error);
    return joints;
}

static bool is_cyclic(const AnimationFlag *flag) {
    static const float tolerance = 0.01F;
    MoteTransform *first = pose_at(flag, 0, NULL);
    MoteTransform *last = pose_at(flag, flag->file->clips[flag->clip].duration, NULL);
    bool is_same = true;
    for (size_t joint = 0; joint < flag->file->joint_count; joint++) {
        for (int i = 0; i < 12; i++) {
            is_same &= fabsf(first[joint].rows[i / 4][i % 4] - last[joint].rows[i / 4][i % 4]) < tolerance;
        }
    }
    free(first);
    free(last);
    return is_same;
}

static bool import(AnimationFlag *flag, const AssetFlags *assets, EffectFile *file, MoteError *error) {
    mote_imported_asset_destroy(flag->file);
    flag->file = NULL;
    uint32_t table = mote_effect_find_table(file->effect, flag->name);
    if (table == MOTE_NONE || mote_effect_table(file->effect, table)->kind != MOTE_TABLE_MESH) {
        return refuse(flag, error, "the effect no longer has that mesh");
    }
    const char *path = asset_flags_path(assets, flag->name);
    path = path ? path : effect_file_asset_path(file, flag->name);
    if (!path) {
        return refuse(flag, error, "%s; add --asset %s=FILE",
                      file->was_source ? "its declaration names no file" : "a compiled effect holds no clips",
                      flag->name);
    }
    MoteImportedAsset *mesh = effect_file_import(file, table, path, NULL, error);
    if (!mesh) {
        return refuse(flag, error, "%s", error->message);
    }
    if (!choose_clip(flag, mesh, path, error)) {
        mote_imported_asset_destroy(mesh);
        return false;
    }
    flag->file = mesh;
    flag->is_cyclic = is_cyclic(flag);
    return true;
}

bool animation_flags_import(AnimationFlags *flags, const AssetFlags *assets, EffectFile *file, MoteError *error) {
    bool imported = true;
    for (size_t i = 0; i < flags->count; i++) {
        imported = import(&flags->items[i], assets, file, error) && imported;
    }
    return imported;
}

void animation_flags_require(AnimationFlags *flags, const AssetFlags *assets, EffectFile *file) {
    for (size_t i = 0; i < flags->count; i++) {
        effect_require_table(file->effect, flags->items[i].name, 1U << MOTE_TABLE_MESH, "--animate", "mesh");
    }
    MoteError error;
    require(animation_flags_import(flags, assets, file, &error), &error);
}

void animation_flags_release(AnimationFlags *flags) {
    for (size_t i = 0; i < flags->count; i++) {
        free(flags->items[i].name);
        mote_imported_asset_destroy(flags->items[i].file);
    }
    free(flags->items);
}

// Playing

static double count_loops(const AnimationFlag *flag, double time) {
    double duration = flag->file->clips[flag->clip].duration;
    return duration > 0 ? floor(time / duration) : 0;
}

MoteTransform *animation_pose(const AnimationFlag *flag, double time, const MoteWorld *world, MoteInstance instance) {
    MotePose owner = mote_instance_pose(world, instance);
    MoteTransform placement = mote_transform_from_pose(&owner);
    return pose_at(flag, time - count_loops(flag, time) * flag->file->clips[flag->clip].duration, &placement);
}

bool animation_jumps(const AnimationFlag *flag, double from, double to) {
    return !flag->is_cyclic && count_loops(flag, from) != count_loops(flag, to);
}
