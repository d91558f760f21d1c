// A scene of several effects, for tests that pack a view and draw its list as a host does.
#ifndef MOTE_TESTS_CLI_VIEW_SCENE_FIXTURE_H
#define MOTE_TESTS_CLI_VIEW_SCENE_FIXTURE_H

#include "mote/compiler.h"
#include "tests/cli/view/gl_fixture.h"
#include "tests/cli/view/image.h"

enum { MAX_SCENE_EFFECTS = 8 };

typedef struct SceneFixture {
    GlFixture gl;
    MoteGlScene *scene;
    MoteDrawList *list;
    // These two begin as a camera at (0, 0, 1), which sees the cube from -1 to 1 and everything in the world.
    MoteGlDrawDesc draw;
    MoteView view;

    int count;
    MoteEffect *effects[MAX_SCENE_EFFECTS];
    MoteGlPainter *painters[MAX_SCENE_EFFECTS];
    MoteInstance instances[MAX_SCENE_EFFECTS];
} SceneFixture;

// `desc` may be NULL.
SceneFixture scene_begin(const MoteGlSceneDesc *desc);
// It checks that OpenGL has no error.
void scene_end(SceneFixture *fixture);

MoteEffect *build_effect(const char *source, MoteTextureStorage textures, bool keep_8_bit);
// Takes over the effect, gives it a painter in the scene and an instance, and takes a step. `desc` may be NULL.
void scene_add_effect(SceneFixture *fixture, MoteEffect *effect, const MoteGlPainterDesc *desc);
void scene_add(SceneFixture *fixture, const char *source);

// Packs the view, uploads the list, and begins the film.
void scene_pack(SceneFixture *fixture);
void scene_draw(const SceneFixture *fixture, uint64_t min_key, uint64_t max_key);
Image scene_read(const SceneFixture *fixture);
// Does all three, for the whole list.
Image scene_picture(SceneFixture *fixture);

// How often some functions of OpenGL have been called since watch_gl_calls.
typedef struct GlCalls {
    int draws;
    int buffer_uploads;
    int texture_uploads; // Those of level 0.
    GLint texture_format;
    const void *texels; // This and the format are those of the last upload.
} GlCalls;

// Clears the counts, and returns where they are kept. A context must be current.
const GlCalls *watch_gl_calls(void);
int count_gl_textures(void);

#endif
