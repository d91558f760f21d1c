// Drawing effects with OpenGL 3.3. A painter draws an effect, a scene draws the draw list of a view with the painters
// of many effects, and a film turns their light into a picture.
//
// Every call needs the same context to be current, except mote_gl_choose_style. Calls work whatever state it is in, and
// leave that state as they found it, with these exceptions:
//
// - mote_gl_film_begin and mote_gl_film_show bind a framebuffer, and set the viewport.
// - mote_gl_scene_use_lights sets uniforms of the host's program.
// - The calls that paint or draw do so into the bound framebuffer and viewport. In a framebuffer of the host's
//   own, they also obey sRGB encoding, dithering, multisampling, depth range, depth clamp and clip control.
// - The host must end conditional rendering, which OpenGL cannot report, and before OpenGL 4.0 transform feedback too.
//
// No call reads OpenGL's error flags, so the host's errors stay pending. In structs that the host fills in, zero means
// default, and a call fails unless `reserved` is zero.
#ifndef MOTE_GL_H
#define MOTE_GL_H

#include "mote/view.h"

// What the painters of several effects share: one copy of each shader, texture and mesh, and an uploaded draw list.
typedef struct MoteGlScene MoteGlScene;

// Images

// What the host has for one of an effect's textures. If it is all zeros, mote-gl finds the image itself.
typedef struct MoteGlImage {
    // A GL_TEXTURE_2D whose first row is the top of the picture. It may have any size and format, and keeps its own
    // filters and wrapping. It stays the host's, and must outlive the painter.
    uint32_t texture;
    bool is_premultiplied; // The colours of `texture` have been multiplied by its alpha, which filters better.
    // Or else, for an embedded or external texture, the contents of its image file.
    const void *bytes;
    size_t byte_count;
    uint64_t reserved[2];
} MoteGlImage;

// Where a painter gets its images. The functions are called only while it is created, and what they give must last
// until the next call of the same function or the end of the creation. They must leave OpenGL's state as it is.
typedef struct MoteGlImageSource {
    const char *folder; // What the paths of external textures are relative to. By default the working folder.
    // If this is not NULL, it may fill in `image` for a texture of any storage. `name` is that of its table.
    bool (*supply)(void *context, const char *name, const MoteTexture *texture, MoteGlImage *image, MoteError *error);
    // mote-gl decodes every format that the compiler reads but WebP and OpenEXR. If this is not NULL, it decodes all
    // instead: it is given `path`, `bytes`, `byte_count` and `srgb`, and returns a texture with `data` or `levels`, as
    // mote_import does, or NULL.
    const MoteTexture *(*decode)(void *context, const MoteTexture *file, MoteError *error);
    void *context;
    uint64_t reserved[4];
} MoteGlImageSource;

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
    MoteGlScene *scene;              // The scene that it joins. By default it shares nothing.
    const MoteGlImageSource *images; // It may be NULL.
    uint64_t reserved[4 - 2 * sizeof(void *) / sizeof(uint64_t)];
} MoteGlPainterDesc;

// The shaders, textures and meshes of one effect.
typedef struct MoteGlPainter MoteGlPainter;

// The effect must outlive the painter; `desc` need not, and may be NULL. An image file that is missing or damaged, or
// whose size is not the one that the effect was built with, gives MOTE_ERROR_FORMAT.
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

    const MoteInstance *instances; // For mote_gl_paint alone. They must all play the painter's effect.
    uint32_t instance_count;
    MoteGlLayer layer;
    bool is_clipped; // The particles obey the host's scissor and stencil tests. By default, they ignore both.

    uint64_t reserved[2];
    // The projection gives nearer things greater depths. A film must have been created with the same choice.
    bool reversed_z;
    uint8_t more_reserved[7];
} MoteGlDrawDesc;

// Sets the world's camera, and draws into the bound framebuffer and viewport, in linear colour with premultiplied
// alpha. Opaque renderers come first, and write depth. Decals follow, as part of that layer. The others come last, in
// file order, and only test depth. The lights are those of the given instances. An effect with no renderer at all is
// shown as a dot for each particle.
MOTE_API bool mote_gl_paint(MoteGlPainter *painter, MoteWorld *world, const MoteGlDrawDesc *desc, MoteError *error);

// Scenes

typedef struct MoteGlSceneDesc {
    // Images that come with 8-bit levels stay 8-bit in OpenGL, in half the memory of half floats. Filtering then
    // rounds, so the picture may differ by a few levels.
    bool keep_8_bit;
    // A bound asset is uploaded when it is first drawn. Past this many bytes of them, those that were drawn longest ago
    // are dropped. By default 256 MiB.
    uint64_t asset_memory;
    MoteAllocator allocator;
    uint64_t reserved[6];
} MoteGlSceneDesc;

// `desc` may be NULL.
MOTE_API MoteGlScene *mote_gl_scene_create(const MoteGlSceneDesc *desc, MoteError *error);
// `scene` may be NULL. Its painters stay usable, and what they share goes with the last that uses it.
MOTE_API void mote_gl_scene_destroy(MoteGlScene *scene);

// The `choose_style` of a MoteView whose `context` is a scene. It gives a renderer the layout of the scene's newest
// painter for its effect, if there is one. It needs no OpenGL context, and may run while another thread draws, but not
// while a painter of the scene is created or destroyed.
MOTE_API void mote_gl_choose_style(void *scene, const MoteEffect *effect, uint32_t renderer, MoteDrawStyle *style);

// Copies a list's records and indices to OpenGL. The list must stay as it is until it has been drawn for the last time.
// Neither this function nor the next uses the world, which may take its next step meanwhile.
MOTE_API bool mote_gl_scene_upload(MoteGlScene *scene, const MoteDrawList *list, MoteError *error);
// Draws the batches of the uploaded list whose sort keys lie from `min_key` to `max_key`: 0 and UINT64_MAX for all. The
// matrices are in the list's space, and their camera may look along -Z or +Z. It fails at a batch whose effect has no
// painter in the scene.
MOTE_API bool mote_gl_scene_draw(MoteGlScene *scene, const MoteGlDrawDesc *desc, uint64_t min_key, uint64_t max_key,
                                 MoteError *error);

// Lights and decals

// Of a list's lights, mote-gl uses this many: the brightest and nearest.
enum { MOTE_GL_MAX_LIGHTS = 64 };

// Sets the linear light that meshes and `lit` renderers get besides that of the list's lights. It begins as white.
MOTE_API void mote_gl_scene_set_ambient(MoteGlScene *scene, const float color[3]);

// Returns GLSL 3.30 for the host to put into its own fragment shaders, after their #version. It declares
//
//     vec3 mote_ambient;
//     vec3 mote_diffuse(vec3 position, vec3 normal);                  // All lights on a matte surface.
//     int mote_light_count;
//     vec3 mote_light(int index, vec3 position, out vec3 direction);  // One light, and the way toward it.
//
// Positions and unit vectors are in the list's space.
MOTE_API const char *mote_gl_lights_source(void);
// Gives the lights of the uploaded list to the program in use, which has that text.
MOTE_API bool mote_gl_scene_use_lights(const MoteGlScene *scene, MoteError *error);

// Projects the decals of the uploaded list onto all that the bound framebuffer's depth holds so far. `layer` is
// ignored.
MOTE_API bool mote_gl_scene_draw_decals(MoteGlScene *scene, const MoteGlDrawDesc *desc, MoteError *error);

// Films

typedef struct MoteGlFilmDesc {
    uint32_t width; // Pixels.
    uint32_t height;
    uint32_t samples; // Samples for each pixel, limited to what the device has. By default 1.
    MoteAllocator allocator;
    // Depth is a float, and is cleared to 0. Particles that are drawn into such a film obey the host's clip control.
    bool reversed_z;
    uint8_t reserved[31];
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
