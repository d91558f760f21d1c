// Parses the view flags, and places the camera by them.
#include "cli/view/scene/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/numbers.h"
#include "cli/support/report.h"

enum { MAX_IMAGE_SIDE = 16383, MAX_SAMPLES = 64 }; // WebP allows no longer side than MAX_IMAGE_SIDE.

View view_default(void) {
    return (View){
        .size = {960, 540},
        .samples = 4,
        .look = {.bloom = 1, .background = {0.002f, 0.0025f, 0.0045f, 1}},
        .ambient = NAN,
        .floor = NAN,
        .camera = {.fov = 30},
        .zoom = 1,
    };
}

Extent flag_size(const Arguments *arguments, const char *name, uint32_t max, Extent fallback) {
    const char *text = flag_value(arguments, name);
    int64_t sides[2];
    if (text && !parse_integer_pair(text, "xX", 1, max, sides)) {
        fail_usage("%s takes two whole numbers from 1 to %u, such as %s, not '%s'", name, max,
                   strcmp(name, "--size") == 0 ? "640x360" : "8x8", text);
    }
    return text ? (Extent){(uint32_t)sides[0], (uint32_t)sides[1]} : fallback;
}

static float flag_number(const Arguments *arguments, const char *name, float min, float max, double fallback) {
    const char *text = flag_value(arguments, name);
    float value = (float)fallback;
    if (text && !(parse_float(text, &value) && value >= min && value <= max)) {
        fail_usage("%s takes a number from %g to %g, not '%s'", name, min, max, text);
    }
    return value;
}

// Parses an sRGB colour such as "#336699" into linear components.
static bool parse_hex_color(const char *text, float color[3]) {
    text += *text == '#';
    if (strlen(text) != 6 || strspn(text, "0123456789abcdefABCDEF") != 6) {
        return false;
    }
    unsigned long levels = strtoul(text, NULL, 16);
    for (int c = 0; c < 3; c++) {
        double level = (double)(levels >> (16 - 8 * c) & 0xff) / 255;
        color[c] = (float)(level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    }
    return true;
}

static void parse_background(const char *text, float color[4]) {
    color[3] = strcmp(text, "transparent") != 0 ? 1 : 0;
    bool valid = color[3] == 0 || parse_hex_color(text, color) || parse_finite_floats(text, color, 3);
    for (int c = 0; c < 3; c++) {
        valid = valid && color[c] >= 0 && color[c] <= 1;
    }
    if (!valid) {
        fail_usage("--background takes '#rrggbb', linear R,G,B from 0 to 1, or transparent, not '%s'", text);
    }
}

static void parse_look(MoteGlLook *look, const Arguments *arguments) {
    look->exposure = flag_number(arguments, "--exposure", -20, 20, look->exposure);
    look->bloom = flag_number(arguments, "--bloom", 0, 100, look->bloom);
    const char *tone = flag_value(arguments, "--tone");
    if (tone && strcmp(tone, "soft") != 0 && strcmp(tone, "clip") != 0) {
        fail_usage("--tone takes soft or clip, not '%s'", tone);
    }
    if (tone) {
        look->tone = strcmp(tone, "soft") == 0 ? MOTE_GL_TONE_SOFT : MOTE_GL_TONE_CLIP;
    }
    if (flag_value(arguments, "--background")) {
        parse_background(flag_value(arguments, "--background"), look->background);
    }
}

static void parse_lighting(View *view, const Arguments *arguments) {
    view->ambient = flag_number(arguments, "--ambient", 0, 100, view->ambient);
    const char *floor = flag_value(arguments, "--floor");
    if (floor && strcmp(floor, "none") == 0) {
        view->floor = -INFINITY;
    } else if (floor && !parse_finite_floats(floor, &view->floor, 1)) {
        fail_usage("--floor takes a height in metres, or none, not '%s'", floor);
    }
}

static void parse_camera(View *view, const Arguments *arguments) {
    view->zoom = flag_number(arguments, "--zoom", 0.001f, 1000, view->zoom);
    view->camera.fov = flag_number(arguments, "--fov", 0, 170, view->camera.fov);
    view->position = flag_vector(arguments, "--camera");
    view->target = flag_vector(arguments, "--look-at");
    const char *orbit = flag_value(arguments, "--orbit");
    if (!orbit) {
        return;
    }
    float angles[2];
    if (!parse_finite_floats(orbit, angles, 2) || fabsf(angles[1]) > 90) {
        fail_usage("--orbit takes a yaw, and a pitch from -90 to 90, such as 30,15, not '%s'", orbit);
    }
    if (view->position.given) {
        fail_usage("--camera and --orbit both say where the camera stands; give one of them");
    }
    view->camera.yaw = angles[0];
    view->camera.pitch = angles[1];
}

// One effect is drawn as its author layered it.
static MoteDrawOrder parse_order(const Arguments *arguments) {
    static const char *const names[] = {
        [MOTE_ORDER_PARTICLES] = "particles", [MOTE_ORDER_INSTANCES] = "instances", [MOTE_ORDER_EFFECTS] = "effects"};
    const char *text = flag_value(arguments, "--order");
    if (!text) {
        return arguments->file_count > 1 ? MOTE_ORDER_PARTICLES : MOTE_ORDER_EFFECTS;
    }
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        if (strcmp(text, names[i]) == 0) {
            return (MoteDrawOrder)i;
        }
    }
    fail_usage("--order takes particles, instances or effects, not '%s'", text);
}

void view_parse(View *view, const Arguments *arguments) {
    view->size = flag_size(arguments, "--size", MAX_IMAGE_SIDE, view->size);
    view->samples = (uint32_t)flag_integer(arguments, "--samples", 1, MAX_SAMPLES, view->samples);
    view->form = flag_value(arguments, "--expanded") ? MOTE_FORM_EXPANDED : MOTE_FORM_INSTANCED;
    view->order = parse_order(arguments);
    parse_look(&view->look, arguments);
    parse_lighting(view, arguments);
    parse_camera(view, arguments);
    size_t cursor = 0;
    for (const char *text = NULL; (text = flag_next(arguments, "--material", &cursor));) {
        size_t length = strcspn(text, "=");
        if (length == 0 || !text[length] || !text[length + 1]) {
            fail_usage("--material takes NAME=FILE, such as glass=glass.glsl, not '%s'", text);
        }
        string_list_append_owned(&view->material_names, copy_prefix(text, length));
        string_list_append(&view->material_paths, text + length + 1);
    }
    cursor = 0;
    for (const char *name = NULL; (name = flag_next(arguments, "--show", &cursor));) {
        string_list_append(&view->shown_meshes, name);
    }
}

void view_release(View *view) {
    string_list_release(&view->material_names);
    string_list_release(&view->material_paths);
    string_list_release(&view->shown_meshes);
}

static double aspect_of(Extent size) { return (double)size.width / size.height; }

Framing view_begin_framing(const View *view) { return framing_begin(&view->camera, aspect_of(view->size)); }

void view_frame(View *view, const Framing *framing) {
    framing_apply(framing, view->target.given ? view->target.xyz : NULL, &view->camera);
    if (view->position.given) {
        camera_move_to(&view->camera, view->position.xyz);
    }
    view->camera.distance /= view->zoom;
}

void view_matrices(const View *view, float world_to_camera[16], float projection[16]) {
    camera_matrices(&view->camera, aspect_of(view->size), world_to_camera, projection);
}
