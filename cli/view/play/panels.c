// What mote play shows over the picture: counts, parameters, the timeline, the keys and errors.
#include <inttypes.h>
#include <string.h>

#include "cli/support/print.h"
#include "cli/view/play/knobs.h"
#include "cli/view/play/viewer.h"

enum { GAP = 12, PADDING = 8, COLUMNS = 26, MOST_ROWS = 12, KEY_COLUMNS = 50, BAR = 3, HANDLE = 11 };
enum { PANEL_WIDTH = COLUMNS * LETTER_WIDTH };

static const uint32_t INK = 0xe8ecf2ff;
static const uint32_t FAINT = 0x8d97a8ff;
static const uint32_t ACCENT = 0xffb454ff;
static const uint32_t SHADE = 0x11151db8;
static const uint32_t TRACK = 0xffffff30;
static const uint32_t ALARM = 0x6e1218f0;

static void draw_backing(Player *player, Box box, uint32_t color) {
    overlay_box(&player->overlay,
                (Box){box.x - PADDING, box.y - PADDING, box.width + 2 * PADDING, box.height + 2 * PADDING}, color);
}

// A name on the left, cut short if need be, and a value on the right.
static void draw_row(Player *player, Box panel, int row, const char *name, const char *value, bool is_chosen) {
    int value_length = (int)strlen(value);
    char label[COLUMNS + 1];
    snprintf(label, sizeof label, "%.*s", COLUMNS - 1 - value_length, name);
    panel.y += row * LINE_HEIGHT;
    overlay_text(&player->overlay, panel, is_chosen ? ACCENT : FAINT, label);
    panel.x += (COLUMNS - value_length) * LETTER_WIDTH;
    overlay_text(&player->overlay, panel, is_chosen ? ACCENT : INK, value);
}

static Word count_of(const Simulation *simulation, uint32_t table) {
    uint64_t alive = 0;
    for (uint32_t i = 0; i < simulation->scenario->instance_count; i++) {
        alive += mote_instance_counts(simulation->world, simulation->instances[i], table).rows;
    }
    return format_short("%" PRIu64, alive);
}

static void draw_counts(Player *player) {
    const Simulation *simulation = &player->session.simulation;
    uint32_t emitters[MOST_ROWS];
    int count = 0;
    for (uint32_t table = 0; count < MOST_ROWS && table < mote_effect_table_count(simulation->effect); table++) {
        if (mote_effect_table(simulation->effect, table)->kind == MOTE_TABLE_EMITTER) {
            emitters[count++] = table;
        }
    }
    Box panel = {GAP + PADDING, GAP + PADDING, PANEL_WIDTH, (count + 1) * LINE_HEIGHT};
    draw_backing(player, panel, SHADE);
    for (int i = 0; i < count; i++) {
        draw_row(player, panel, i, mote_effect_table(simulation->effect, emitters[i])->name,
                 count_of(simulation, emitters[i]).text, false);
    }
    draw_row(player, panel, count, "step time", format_seconds(player->step_seconds).text, false);
}

static void draw_knobs(Player *player) {
    const Simulation *simulation = &player->session.simulation;
    size_t count = knob_count(simulation);
    if (count == 0) {
        return;
    }
    player->knob = player->knob < count ? player->knob : count - 1;
    player->first_knob = player->knob / MOST_ROWS * MOST_ROWS;
    int rows = count - player->first_knob < MOST_ROWS ? (int)(count - player->first_knob) : MOST_ROWS;
    Box panel = {player->width - GAP - PADDING - PANEL_WIDTH, GAP + PADDING, PANEL_WIDTH, rows * LINE_HEIGHT};
    draw_backing(player, panel, SHADE);
    for (int row = 0; row < rows; row++) {
        size_t knob = player->first_knob + (size_t)row;
        KnobText text = knob_text(simulation, knob);
        draw_row(player, panel, row, text.name, text.value, knob == player->knob);
    }
    player->knobs_box = panel;
}

static void draw_timeline(Player *player) {
    const Timeline *timeline = &player->session.timeline;
    const Simulation *simulation = timeline->simulation;
    Box bar = {GAP, player->height - GAP - BAR, player->width - 2 * GAP, BAR};
    player->timeline_box = (Box){bar.x, bar.y - GAP, bar.width, BAR + 2 * GAP};

    char text[96];
    snprintf(text, sizeof text, "%.2f s   step %" PRIu64 "%s",
             mote_instance_status(simulation->world, simulation->instances[0]).time, simulation->step,
             player->paused ? "   paused" : "");
    Box line = {bar.x, bar.y - PADDING - LINE_HEIGHT, bar.width, LINE_HEIGHT};
    overlay_text(&player->overlay, line, INK, text);
    static const char hint[] = "H: keys";
    line.x += line.width - (int)strlen(hint) * LETTER_WIDTH;
    overlay_text(&player->overlay, line, FAINT, hint);

    uint64_t start = timeline_start(timeline);
    double part = timeline->end > start ? (double)(simulation->step - start) / (double)(timeline->end - start) : 1;
    overlay_box(&player->overlay, bar, TRACK);
    bar.width = (int)(part * (bar.width - BAR));
    overlay_box(&player->overlay, bar, ACCENT);
    overlay_box(&player->overlay, (Box){bar.x + bar.width, bar.y - (HANDLE - BAR) / 2, BAR, HANDLE}, INK);
}

// The text is set once to learn how high it is, and then again over its backing.
static void draw_notice(Player *player, int width, const char *text, uint32_t backing) {
    Overlay *overlay = &player->overlay;
    Box box = {(player->width - width) / 2, 0, width, 0};
    size_t before = overlay->count;
    box.height = overlay_text(overlay, box, INK, text);
    overlay->count = before;
    box.y = player->height - 5 * GAP - box.height;
    box.y = box.y > PADDING ? box.y : PADDING;
    draw_backing(player, box, backing);
    overlay_text(overlay, box, INK, text);
}

void player_draw_panels(Player *player, const char *problem) {
    player->timeline_box = player->knobs_box = (Box){0};
    if (!player->hides_panels) {
        draw_counts(player);
        draw_knobs(player);
        draw_timeline(player);
    }
    if (player->shows_keys) {
        draw_notice(player, KEY_COLUMNS * LETTER_WIDTH, KEY_HELP, SHADE | 0xff);
    } else if (problem) {
        draw_notice(player, player->width - 2 * (GAP + PADDING), problem, ALARM);
    }
    overlay_draw(&player->overlay, player->width, player->height);
}
