// Starts, restarts and hot-reloads the effect that mote play shows. A reload takes effect only if the new effect
// compiles, its painter builds and the world accepts it.
#include "cli/view/play/session.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/progress.h"
#include "cli/support/report.h"

enum { LOOKAHEAD_STEPS = 300, FRAMING_INTERVAL = 10, STEPS_BEFORE_RESTART = 30 };
#define LOOKAHEAD_SECONDS 0.5

// Simulates ahead to see where the particles go, frames them, and rewinds.
static void frame_first_steps(Session *session) {
    Framing framing = view_begin_framing(&session->view);
    double deadline = clock_seconds() + LOOKAHEAD_SECONDS;
    for (int step = 0; step < LOOKAHEAD_STEPS && clock_seconds() < deadline; step++) {
        simulation_step_unchecked(&session->simulation);
        if (step % FRAMING_INTERVAL == 0) {
            framing_add(&framing, &session->simulation);
        }
    }
    framing_add(&framing, &session->simulation);
    view_frame(&session->view, &framing);
    timeline_seek(&session->timeline, 0);
}

void session_begin(Session *session, const BackendChoice *backend) {
    file_watcher_add(&session->watcher, &session->file.inputs);
    file_watcher_add(&session->watcher, &session->view.material_paths);
    MoteError error;
    session->painter = view_create_painter(&session->view, session->file.effect, &error);
    require(session->painter != NULL, &error);
    session->simulation = simulation_begin(&session->scenario, session->file.effect, backend_create(backend));
    session->timeline = (Timeline){.simulation = &session->simulation};
    timeline_clear(&session->timeline);
    frame_first_steps(session);
}

void session_end(Session *session) {
    mote_gl_painter_destroy(session->painter);
    timeline_release(&session->timeline);
    simulation_end(&session->simulation);
    file_watcher_release(&session->watcher);
    view_release(&session->view);
    scenario_release(&session->scenario);
    effect_file_close(&session->file);
    free(session->reload_error);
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

// Reloads the world with the effect of `file`. On success `file` receives the old effect, for the caller to close.
static bool swap_effect(Session *session, EffectFile *file, MoteError *error) {
    MoteGlPainter *painter = view_create_painter(&session->view, file->effect, error);
    if (!painter || !mote_world_reload(session->simulation.world, session->file.effect, file->effect, error)) {
        mote_gl_painter_destroy(painter);
        return false;
    }
    mote_gl_painter_destroy(session->painter);
    session->painter = painter;
    rebind_sends(&session->scenario.sends, session->file.effect, file->effect);
    EffectFile old = session->file;
    session->file = *file;
    *file = old;
    session->simulation.effect = session->file.effect;
    if (session_fault(session, NULL)) {
        session_restart(session);
    } else {
        timeline_clear(&session->timeline); // Snapshots load only into the code that made them.
    }
    return true;
}

bool session_poll_files(Session *session) {
    if (!file_watcher_poll(&session->watcher)) {
        return false;
    }
    EffectFile file;
    MoteError error;
    const char *reason = NULL;
    bool opened = effect_file_try_open(&file, session->file.path, session->file.options);
    file_watcher_add(&session->watcher, &file.inputs);
    if (!opened) {
        reason = file.first_error;
    } else if (!swap_effect(session, &file, &error)) {
        reason = error.message;
        print_error("%s", reason);
    }
    free(session->reload_error);
    session->reload_error = reason ? copy_string(reason) : NULL;
    effect_file_close(&file);
    return true;
}

void session_restart(Session *session) {
    simulation_restart(&session->simulation);
    timeline_clear(&session->timeline);
}

bool session_is_over(const Session *session) {
    const Simulation *simulation = &session->simulation;
    bool over = false;
    for (uint32_t table = 0; table < mote_effect_table_count(simulation->effect); table++) {
        over = over || mote_instance_counts(simulation->world, simulation->instances[0], table).born > 0;
    }
    for (uint32_t i = 0; i < session->scenario.instance_count; i++) {
        MoteInstanceStatus status = mote_instance_status(simulation->world, simulation->instances[i]);
        over = over && status.finished && !status.faulted && status.step >= status.finished_step + STEPS_BEFORE_RESTART;
    }
    for (size_t i = 0; i < session->scenario.sends.count; i++) {
        over = over && session->scenario.sends.items[i].step <= simulation->step;
    }
    return over;
}

bool session_fault(const Session *session, MoteError *reason) {
    bool faulted = false;
    for (uint32_t i = 0; !faulted && i < session->scenario.instance_count; i++) {
        faulted = mote_instance_fault(session->simulation.world, session->simulation.instances[i], reason);
    }
    return faulted;
}
