// Drawing effects with OpenGL 3.3: a painter draws an effect, and a film turns its light into a picture.
//
// Every call needs the same context to be current. Calls work whatever state it is in, and leave that state as they
// found it, with these exceptions:
//
// - mote_gl_film_begin and mote_gl_film_show bind a framebuffer, and set the viewport.
// - mote_gl_paint draws into the bound framebuffer and viewport. In a framebuffer of the host's own, it also obeys
//   sRGB encoding, dithering, multisampling, depth range, depth clamp and clip control.
// - The host must end conditional rendering, which OpenGL cannot report, and before OpenGL 4.0 transform feedback too.
//
// No call reads OpenGL's error flags, so the host's errors stay pending. In structs that the host fills in, zero means
// default, and a call fails unless `reserved` is zero.
#ifndef MOTE_GL_H
#define MOTE_GL_H

#include "mote/streams.h"

// Painters

// The host's own shading, for the renderers whose `material` is `name`. `source` is GLSL 3.30 that defines
//
//     vec4 material(vec4 color, vec2 uv)
//
// It is given the colour that a fragment would have had, and returns the one to blend. It may `discard`. It reads any
// stream of up to four components by name, as the effect does: `Render.Noise`. A dot within a name becomes `_`, and a
// bool an int.
typedef struct MoteGlMaterial {
    const char *name;
    const char *source;
} MoteGlMaterial;

typedef struct MoteGlPainterDesc {
    const MoteGlMaterial *materials; // A renderer whose material is not among them is drawn without it.
    uint32_t material_count;
    MoteForm form; // The form of its records. Both give the same picture, except for particles of a few pixels.
    MoteAllocator allocator;
    uint64_t reserved[4];
} MoteGlPainterDesc;

// The shaders, textures and meshes of one effect.
typedef struct MoteGlPainter MoteGlPainter;

// The effect must outlive the painter; `desc` need not, and may be NULL.
MOTE_API MoteGlPainter *mote_gl_painter_create(const MoteEffect *effect, const MoteGlPainterDesc *desc,
                                               MoteError *error);
// `painter` may be NULL.
MOTE_API void mote_gl_painter_destroy(MoteGlPainter *painter);

// A scene of several effects draws the opaque renderers of all of them first.
typedef enum MoteGlLayer { MOTE_GL_LAYER_ALL, MOTE_GL_LAYER_OPAQUE, MOTE_GL_LAYER_BLENDED } MoteGlLayer;

typedef struct MoteGlDrawDesc {
    // Both matrices are column-major, as OpenGL takes them.
    float view[16];       // From the world to a camera that looks along -Z. It does not scale.
    float projection[16]; // Perspective or orthographic.

    const MoteInstance *instances; // They must all play the painter's effect.
    uint32_t instance_count;
    MoteGlLayer layer;
    bool is_clipped; // The particles obey the host's scissor and stencil tests. By default, they ignore both.

    uint64_t reserved[3];
} MoteGlDrawDesc;

// Sets the world's camera, and draws into the bound framebuffer and viewport, in linear colour with premultiplied
// alpha. Opaque renderers come first, and write depth; the others follow in file order, and only test it. An effect
// with no renderer at all is shown as a dot for each particle.
MOTE_API bool mote_gl_paint(MoteGlPainter *painter, MoteWorld *world, const MoteGlDrawDesc *desc, MoteError *error);

// Films

typedef struct MoteGlFilmDesc {
    uint32_t width; // Pixels.
    uint32_t height;
    uint32_t samples; // Samples for each pixel, limited to what the device has. By default 1.
    MoteAllocator allocator;
    uint64_t reserved[4];
} MoteGlFilmDesc;

// A framebuffer with depth, whose colours may be brighter than white.
typedef struct MoteGlFilm MoteGlFilm;

MOTE_API MoteGlFilm *mote_gl_film_create(const MoteGlFilmDesc *desc, MoteError *error);
// `film` may be NULL.
MOTE_API void mote_gl_film_destroy(MoteGlFilm *film);

// Clears the film, and binds it for drawing.
MOTE_API void mote_gl_film_begin(MoteGlFilm *film);

typedef enum MoteGlTone {
    MOTE_GL_TONE_SOFT, // Levels up to 0.8 stay as they are. Brighter ones ease toward 1, and the brightest turn white.
    MOTE_GL_TONE_CLIP, // Levels up to 1 stay as they are, and the rest are cut off.
} MoteGlTone;

typedef struct MoteGlLook {
    float exposure; // Stops: each doubles the light.
    float bloom;    // How strongly the light beyond white glows. With 0 it does not; 1 suits most effects.
    MoteGlTone tone;
    float background[4]; // Linear, with straight alpha. It goes behind the picture, and nothing above changes it.
    uint64_t reserved[4];
} MoteGlLook;

// The next two functions give what was drawn as sRGB levels with straight alpha. Additive light counts as coverage, so
// that a picture with no background keeps it.

// Draws into the lower left corner of `framebuffer`, which is 0 for the window, and leaves that bound. If the look's
// `reserved` is not zero, it does nothing.
MOTE_API void mote_gl_film_show(MoteGlFilm *film, const MoteGlLook *look, uint32_t framebuffer);
// Writes width * height * 4 bytes of RGBA, the top row first.
MOTE_API bool mote_gl_film_read(MoteGlFilm *film, const MoteGlLook *look, uint8_t *pixels, MoteError *error);

#endif
