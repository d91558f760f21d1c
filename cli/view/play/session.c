// Starts, restarts and hot-reloads the effects that mote play shows. A reload takes effect only if the new effect
// compiles, its painter builds and the world accepts it.
#include "cli/view/play/session.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/progress.h"
#include "cli/support/report.h"
#include "cli/view/scene/images.h"

enum { LOOKAHEAD_STEPS = 300, FRAMING_INTERVAL = 10, STEPS_BEFORE_RESTART = 30 };
#define LOOKAHEAD_SECONDS 0.5

typedef struct WatchedFile {
    FileWatcher watcher;
    char *reload_error; // The reason that the last reload failed, or NULL.
} WatchedFile;

// Simulates ahead to see where the particles go, frames them, and rewinds.
static void frame_first_steps(Session *session) {
    Framing framing = view_begin_framing(&session->view);
    double deadline = clock_seconds() + LOOKAHEAD_SECONDS;
    for (int step = 0; step < LOOKAHEAD_STEPS && clock_seconds() < deadline; step++) {
        scene_step(&session->scene);
        if (step % FRAMING_INTERVAL == 0) {
            framing_add(&framing, &session->scene);
        }
    }
    framing_add(&framing, &session->scene);
    view_frame(&session->view, &framing);
    timeline_seek(&session->timeline, 0);
}

void session_begin(Session *session, const BackendChoice *backend) {
    Scene *scene = &session->scene;
    session->watched = allocate(scene->file_count, sizeof *session->watched);
    for (size_t i = 0; i < scene->file_count; i++) {
        file_watcher_add(&session->watched[i].watcher, &scene->files[i].inputs);
        file_watcher_add(&session->watched[i].watcher, &session->view.material_paths);
    }
    session->drawing = drawing_begin(&session->view, scene);
    scene_begin(scene, backend);
    session->timeline = (Timeline){.scene = scene};
    timeline_clear(&session->timeline);
    frame_first_steps(session);
}

void session_end(Session *session) {
    for (size_t i = 0; i < session->scene.file_count; i++) {
        file_watcher_release(&session->watched[i].watcher);
        free(session->watched[i].reload_error);
    }
    free(session->watched);
    drawing_end(&session->drawing);
    timeline_release(&session->timeline);
    scene_end(&session->scene);
    scene_close(&session->scene);
    view_release(&session->view);
}

static bool layouts_match(const MoteLayout *a, const MoteLayout *b) {
    return a->slot_count == b->slot_count && (a->slot_count == 0 || memcmp(a->scalars, b->scalars, a->slot_count) == 0);
}

// Looks up each --send in the reloaded effect. One whose event is gone, or has different fields, is disabled.
static void rebind_sends(Assignments *sends, const MoteEffect *old, const MoteEffect *effect) {
    for (Assignment *send = sends->items; send < sends->items + sends->count; send++) {
        uint32_t index = mote_effect_find_table(effect, send->name);
        const MoteTable *table = mote_effect_table(effect, index);
        if (send->step > 0 && (!table || table->kind != MOTE_TABLE_EVENT ||
                               !layouts_match(&table->layout, &mote_effect_table(old, send->index)->layout))) {
            warn("--send %s no longer fits the effect", send->name);
            send->step = 0;
        }
        send->index = index;
    }
}

// Reads the files of --asset and --animate again, and binds them.
static bool rebind_assets(Placement *placement, MoteError *error) {
    AssetFlags *assets = &placement->scenario.assets;
    bool bound = asset_flags_import(assets, placement->file, error);
    for (uint32_t i = 0; bound && i < placement->scenario.instance_count; i++) {
        bound = asset_flags_bind(assets, placement->simulation.world, placement->simulation.instances[i], error);
    }
    bound = animation_flags_import(&placement->scenario.animations, assets, placement->file, error) && bound;
    simulation_animate(&placement->simulation, true);
    return bound;
}

// Replaces the scene's file of that index with `file`, which receives the old one, for the caller to close. If the
// effect cannot be replaced, nothing changes. If only a file of --asset fails, its old asset stays.
static bool swap_effect(Session *session, size_t index, EffectFile *file, MoteError *error) {
    Scene *scene = &session->scene;
    EffectFile old = scene->files[index];
    MoteGlPainter *painter = drawing_create_painter(&session->drawing, file, error);
    if (!painter || !mote_world_reload(scene_lead(scene)->world, old.effect, file->effect, error)) {
        mote_gl_painter_destroy(painter);
        return false;
    }
    mote_gl_painter_destroy(session->drawing.painters[index]);
    session->drawing.painters[index] = painter;
    scene->files[index] = *file;
    *file = old;
    drawing_check_materials(&session->drawing);
    bool has_assets = true;
    for (Placement *placement = scene->placements; placement < scene->placements + scene->count; placement++) {
        if (placement->file == &scene->files[index]) {
            placement->simulation.effect = placement->file->effect;
            rebind_sends(&placement->scenario.sends, old.effect, placement->file->effect);
            has_assets = rebind_assets(placement, error) && has_assets;
        }
    }
    file_watcher_add(&session->watched[index].watcher, &scene->files[index].inputs);
    scenery_forget_meshes(&session->drawing.scenery);
    if (scene_fault(scene, NULL)) {
        session_restart(session);
    } else {
        timeline_clear(&session->timeline); // Snapshots load only into the code that made them.
    }
    return has_assets;
}

static void reload(Session *session, size_t index) {
    WatchedFile *watched = &session->watched[index];
    const EffectFile *old = &session->scene.files[index];
    EffectFile file;
    MoteError error;
    const char *reason = NULL;
    bool opened = effect_file_try_open(&file, old->path, old->options);
    if (opened) {
        images_add_inputs(&file);
    }
    file_watcher_add(&watched->watcher, &file.inputs);
    if (!opened) {
        reason = file.first_error;
    } else if (!swap_effect(session, index, &file, &error)) {
        reason = error.message;
        print_error("%s", reason);
    }
    free(watched->reload_error);
    watched->reload_error = reason ? copy_string(reason) : NULL;
    effect_file_close(&file);
}

bool session_poll_files(Session *session) {
    bool tried = false;
    for (size_t i = 0; i < session->scene.file_count; i++) {
        if (file_watcher_poll(&session->watched[i].watcher)) {
            reload(session, i);
            tried = true;
        }
    }
    return tried;
}

const char *session_reload_error(const Session *session) {
    const char *reason = NULL;
    for (size_t i = 0; !reason && i < session->scene.file_count; i++) {
        reason = session->watched[i].reload_error;
    }
    return reason;
}

void session_restart(Session *session) {
    scene_restart(&session->scene);
    timeline_clear(&session->timeline);
}

static bool has_produced(const Simulation *simulation) {
    bool produced = false;
    for (uint32_t table = 0; table < mote_effect_table_count(simulation->effect); table++) {
        produced = produced || mote_instance_counts(simulation->world, simulation->instances[0], table).born > 0;
    }
    return produced;
}

static bool has_ended(const Simulation *simulation, uint64_t step) {
    const Scenario *scenario = simulation->scenario;
    bool ended = true;
    for (uint32_t i = 0; i < scenario->instance_count; i++) {
        MoteInstanceStatus status = mote_instance_status(simulation->world, simulation->instances[i]);
        ended =
            ended && status.finished && !status.faulted && status.step >= status.finished_step + STEPS_BEFORE_RESTART;
    }
    for (size_t i = 0; i < scenario->sends.count; i++) {
        ended = ended && scenario->sends.items[i].step <= step;
    }
    return ended;
}

bool session_is_over(const Session *session) {
    const Scene *scene = &session->scene;
    bool produced = false;
    bool ended = true;
    for (size_t i = 0; i < scene->count; i++) {
        produced = produced || has_produced(&scene->placements[i].simulation);
        ended = ended && has_ended(&scene->placements[i].simulation, scene_lead(scene)->step);
    }
    return produced && ended;
}
