// Draws the panels of mote play over the picture: particle counts, parameters, the timeline, the key list and errors.
#include <inttypes.h>
#include <string.h>

#include "cli/support/print.h"
#include "cli/view/play/knobs.h"
#include "cli/view/play/viewer.h"

enum { GAP = 12, PADDING = 8, COLUMNS = 26, MAX_ROWS = 12, KEY_COLUMNS = 50, BAR = 3, HANDLE = 11 };
enum { PANEL_WIDTH = COLUMNS * GLYPH_WIDTH };

static const uint32_t TEXT_COLOR = 0xe8ecf2ff;
static const uint32_t DIM_TEXT_COLOR = 0x8d97a8ff;
static const uint32_t ACCENT_COLOR = 0xffb454ff;
static const uint32_t PANEL_COLOR = 0x11151db8;
static const uint32_t TRACK_COLOR = 0xffffff30;
static const uint32_t ERROR_COLOR = 0x6e1218f0;

static void draw_background(Viewer *viewer, Rect rect, uint32_t color) {
    overlay_rect(&viewer->overlay,
                 (Rect){rect.x - PADDING, rect.y - PADDING, rect.width + 2 * PADDING, rect.height + 2 * PADDING},
                 color);
}

// Draws a name on the left, truncated if necessary, and a value on the right.
static void draw_row(Viewer *viewer, Rect panel, int row, const char *name, const char *value, bool is_chosen) {
    int value_length = (int)strlen(value);
    char label[COLUMNS + 1];
    snprintf(label, sizeof label, "%.*s", COLUMNS - 1 - value_length, name);
    panel.y += row * LINE_HEIGHT;
    overlay_text(&viewer->overlay, panel, is_chosen ? ACCENT_COLOR : DIM_TEXT_COLOR, label);
    panel.x += (COLUMNS - value_length) * GLYPH_WIDTH;
    overlay_text(&viewer->overlay, panel, is_chosen ? ACCENT_COLOR : TEXT_COLOR, value);
}

static uint64_t count_particles(const Simulation *simulation, uint32_t table) {
    bool is_emitter = mote_effect_table(simulation->effect, table)->kind == MOTE_TABLE_EMITTER;
    uint64_t alive = 0;
    for (uint32_t i = 0; is_emitter && i < simulation->scenario->instance_count; i++) {
        alive += mote_instance_counts(simulation->world, simulation->instances[i], table).rows;
    }
    return alive;
}

typedef struct CountRow {
    char name[2 * COLUMNS]; // draw_row cuts it to fit.
    uint64_t particles;
} CountRow;

// These two fill in up to MAX_ROWS rows, and return their number.

static int count_by_emitter(const Simulation *simulation, CountRow *rows) {
    int count = 0;
    for (uint32_t i = 0; count < MAX_ROWS && i < mote_effect_table_count(simulation->effect); i++) {
        const MoteTable *table = mote_effect_table(simulation->effect, i);
        if (table->kind == MOTE_TABLE_EMITTER) {
            snprintf(rows[count].name, sizeof rows->name, "%s", table->name);
            rows[count++].particles = count_particles(simulation, i);
        }
    }
    return count;
}

static int count_by_placement(const Scene *scene, CountRow *rows) {
    int count = 0;
    for (; count < MAX_ROWS && (size_t)count < scene->count; count++) {
        const Placement *placement = &scene->placements[count];
        snprintf(rows[count].name, sizeof rows->name, "%d %.23s", count + 1, file_name(placement->file->path));
        for (uint32_t i = 0; i < mote_effect_table_count(placement->file->effect); i++) {
            rows[count].particles += count_particles(&placement->simulation, i);
        }
    }
    return count;
}

static void draw_counts(Viewer *viewer) {
    const Scene *scene = &viewer->session.scene;
    CountRow rows[MAX_ROWS] = {0};
    int count = scene->count > 1 ? count_by_placement(scene, rows) : count_by_emitter(scene_lead(scene), rows);
    Rect panel = {GAP + PADDING, GAP + PADDING, PANEL_WIDTH, (count + 1) * LINE_HEIGHT};
    draw_background(viewer, panel, PANEL_COLOR);
    for (int i = 0; i < count; i++) {
        draw_row(viewer, panel, i, rows[i].name, format_short("%" PRIu64, rows[i].particles).text, false);
    }
    draw_row(viewer, panel, count, "step time", format_seconds(viewer->step_seconds).text, false);
}

static void draw_knobs(Viewer *viewer) {
    const Scene *scene = &viewer->session.scene;
    size_t count = knob_count(scene);
    if (count == 0) {
        return;
    }
    viewer->knob = viewer->knob < count ? viewer->knob : count - 1;
    viewer->first_knob = viewer->knob / MAX_ROWS * MAX_ROWS;
    int rows = count - viewer->first_knob < MAX_ROWS ? (int)(count - viewer->first_knob) : MAX_ROWS;
    Rect panel = {viewer->width - GAP - PADDING - PANEL_WIDTH, GAP + PADDING, PANEL_WIDTH, rows * LINE_HEIGHT};
    draw_background(viewer, panel, PANEL_COLOR);
    for (int row = 0; row < rows; row++) {
        size_t knob = viewer->first_knob + (size_t)row;
        KnobText text = knob_text(scene, knob);
        draw_row(viewer, panel, row, text.name, text.value, knob == viewer->knob);
    }
    viewer->knobs_rect = panel;
}

static void draw_timeline(Viewer *viewer) {
    const Timeline *timeline = &viewer->session.timeline;
    const Simulation *simulation = scene_lead(timeline->scene);
    Rect bar = {GAP, viewer->height - GAP - BAR, viewer->width - 2 * GAP, BAR};
    viewer->timeline_rect = (Rect){bar.x, bar.y - GAP, bar.width, BAR + 2 * GAP};

    char text[96];
    snprintf(text, sizeof text, "%.2f s   step %" PRIu64 "%s",
             mote_instance_status(simulation->world, simulation->instances[0]).time, simulation->step,
             viewer->paused ? "   paused" : "");
    Rect line = {bar.x, bar.y - PADDING - LINE_HEIGHT, bar.width, LINE_HEIGHT};
    overlay_text(&viewer->overlay, line, TEXT_COLOR, text);
    static const char reminder[] = "H: keys";
    line.x += line.width - (int)strlen(reminder) * GLYPH_WIDTH;
    overlay_text(&viewer->overlay, line, DIM_TEXT_COLOR, reminder);

    uint64_t start = timeline_start(timeline);
    double part = timeline->end > start ? (double)(simulation->step - start) / (double)(timeline->end - start) : 1;
    overlay_rect(&viewer->overlay, bar, TRACK_COLOR);
    bar.width = (int)(part * (bar.width - BAR));
    overlay_rect(&viewer->overlay, bar, ACCENT_COLOR);
    overlay_rect(&viewer->overlay, (Rect){bar.x + bar.width, bar.y - (HANDLE - BAR) / 2, BAR, HANDLE}, TEXT_COLOR);
}

// The text is laid out once to measure its height, and then again on top of its background.
static void draw_message(Viewer *viewer, int width, const char *text, uint32_t background) {
    Overlay *overlay = &viewer->overlay;
    Rect rect = {(viewer->width - width) / 2, 0, width, 0};
    size_t before = overlay->count;
    rect.height = overlay_text(overlay, rect, TEXT_COLOR, text);
    overlay->count = before;
    rect.y = viewer->height - 5 * GAP - rect.height;
    rect.y = rect.y > PADDING ? rect.y : PADDING;
    draw_background(viewer, rect, background);
    overlay_text(overlay, rect, TEXT_COLOR, text);
}

void viewer_draw_panels(Viewer *viewer, const char *problem) {
    viewer->timeline_rect = viewer->knobs_rect = (Rect){0};
    if (!viewer->hides_panels) {
        draw_counts(viewer);
        draw_knobs(viewer);
        draw_timeline(viewer);
    }
    if (viewer->shows_keys) {
        draw_message(viewer, KEY_COLUMNS * GLYPH_WIDTH, KEY_HELP, PANEL_COLOR | 0xff);
    } else if (problem) {
        draw_message(viewer, viewer->width - 2 * (GAP + PADDING), problem, ERROR_COLOR);
    }
    overlay_draw(&viewer->overlay, viewer->width, viewer->height);
}
