// The settings that mote play and mote render share: picture size, look, camera and materials.
#ifndef MOTE_CLI_VIEW_SCENE_VIEW_H
#define MOTE_CLI_VIEW_SCENE_VIEW_H

#include "cli/view/scene/framing.h"
#include "mote/gl.h"

typedef struct Extent {
    uint32_t width;
    uint32_t height;
} Extent;

typedef struct View {
    Extent size;
    uint32_t samples;
    MoteGlLook look;
    float ambient; // NaN leaves the choice to the effects.
    float floor;   // Its height. NaN leaves the choice to the effects, and -INFINITY means none.
    MoteForm form; // Instanced or expanded drawing.
    MoteDrawOrder order;
    StringList material_names;
    StringList material_paths; // The GLSL file for each entry of `material_names`.
    StringList shown_meshes;   // The names that --show gives.

    Camera camera;
    double zoom;         // The factor by which the framed distance is divided.
    VectorFlag position; // The value of --camera.
    VectorFlag target;   // The value of --look-at.
} View;

// Returns the default settings. A flipbook sheet overrides some of them.
View view_default(void);
// Overrides the settings that the flags give. It reads no file.
void view_parse(View *view, const Arguments *arguments);
void view_release(View *view);

// Parses a flag such as "640x360", with each side from 1 to `max`. Returns `fallback` if the flag was not given.
Extent flag_size(const Arguments *arguments, const char *name, uint32_t max, Extent fallback);

// Begins a framing for the camera's current angles and the picture's current shape.
Framing view_begin_framing(const View *view);
// Places the camera. The flags take precedence, and the framing decides whatever they leave open.
void view_frame(View *view, const Framing *framing);
// Computes the camera's matrices for the picture's current shape.
void view_matrices(const View *view, float world_to_camera[16], float projection[16]);

#endif
