// A frame packs one draw list, and draws it twice: upside down for the wet ground to reflect, and then as it is.
#include "renderer.h"

#include <SDL.h>
#include <epoxy/gl.h>
#include <mote/gl.h>
#include <stdlib.h>

#include "hero.h"
#include "level.h"
#include "support.h"

typedef enum ModelName { LEVEL_MODEL, SKY_MODEL, HERO_MODEL, MODEL_COUNT } ModelName;

typedef struct Model {
    GLuint vertex_array, buffer;
    GLsizei vertex_count;
} Model;

struct Renderer {
    int width, height;
    GLuint program;
    Model models[MODEL_COUNT];
    GLuint mirror, mirror_color, mirror_depth; // A framebuffer of half the size, and its attachments.
    MoteGlFilm *film;
    MoteGlScene *scene;
    MoteGlPainter *painters[EFFECT_COUNT];
    MoteDrawList *list;
};

static const MoteGlLook LOOK = {.bloom = 1, .background = {0, 0, 0, 1}};
static const float MOONLIGHT[3] = {0.03f, 0.07f, 0.13f};

// Creating

static void attach_shader_file(GLuint program, GLenum stage, const char *library, const char *name) {
    char *text = load_file(name, NULL);
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, (const char *[]){"#version 330 core\n", library, text}, NULL);
    glCompileShader(shader);
    GLint compiled;
    char log[1024];
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    check(compiled, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    SDL_free(text);
}

static Model create_model(const Mesh *mesh) {
    Model model = {.vertex_count = (GLsizei)mesh->vertex_count};
    glGenVertexArrays(1, &model.vertex_array);
    glBindVertexArray(model.vertex_array);
    glGenBuffers(1, &model.buffer);
    glBindBuffer(GL_ARRAY_BUFFER, model.buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(mesh->vertex_count * sizeof(Vertex)), mesh->vertices, GL_STATIC_DRAW);
    // NOLINTBEGIN(performance-no-int-to-ptr): OpenGL takes offsets as pointers.
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(Vertex), (void *)offsetof(Vertex, position));
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, sizeof(Vertex), (void *)offsetof(Vertex, normal));
    glVertexAttribIPointer(2, 1, GL_INT, sizeof(Vertex), (void *)offsetof(Vertex, surface));
    glVertexAttribIPointer(3, 2, GL_INT, sizeof(Vertex), (void *)offsetof(Vertex, joints));
    glVertexAttribPointer(4, 1, GL_FLOAT, GL_FALSE, sizeof(Vertex), (void *)offsetof(Vertex, blend));
    // NOLINTEND(performance-no-int-to-ptr)
    for (GLuint attribute = 0; attribute < 5; attribute++) {
        glEnableVertexAttribArray(attribute);
    }
    return model;
}

static Model create_sky(void) {
    Mesh *mesh = allocate_zeroed(sizeof *mesh);
    mesh_add_box(mesh, SKY, (Vector){-40, -1, -40}, (Vector){40, 40, 40});
    Model model = create_model(mesh);
    free(mesh);
    return model;
}

static void create_mirror(Renderer *renderer) {
    glGenTextures(1, &renderer->mirror_color);
    glBindTexture(GL_TEXTURE_2D, renderer->mirror_color);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16F, renderer->width / 2, renderer->height / 2, 0, GL_RGBA, GL_FLOAT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glGenRenderbuffers(1, &renderer->mirror_depth);
    glBindRenderbuffer(GL_RENDERBUFFER, renderer->mirror_depth);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT24, renderer->width / 2, renderer->height / 2);
    glGenFramebuffers(1, &renderer->mirror);
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->mirror);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, renderer->mirror_color, 0);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, renderer->mirror_depth);
}

Renderer *renderer_create(const Game *game, int width, int height) {
    MoteError error;
    Renderer *renderer = allocate_zeroed(sizeof *renderer);
    *renderer = (Renderer){width, height, glCreateProgram(),
                           .models = {create_model(&game->level), create_sky(), create_model(&game->hero)}};
    attach_shader_file(renderer->program, GL_VERTEX_SHADER, "", "scene.vert");
    attach_shader_file(renderer->program, GL_FRAGMENT_SHADER, mote_gl_lights_source(), "scene.frag");
    glLinkProgram(renderer->program);
    create_mirror(renderer);

    renderer->film = mote_gl_film_create(&(MoteGlFilmDesc){(uint32_t)width, (uint32_t)height, .samples = 4}, &error);
    renderer->scene = mote_gl_scene_create(NULL, &error);
    renderer->list = mote_draw_list_create(NULL, &error);
    check(renderer->film && renderer->scene && renderer->list, error.message);
    mote_gl_scene_set_ambient(renderer->scene, MOONLIGHT);
    for (size_t i = 0; i < EFFECT_COUNT; i++) {
        MoteGlPainterDesc desc = {.scene = renderer->scene};
        renderer->painters[i] = mote_gl_painter_create(game->effects[i], &desc, &error);
        check(renderer->painters[i] != NULL, error.message);
    }
    return renderer;
}

// The renderer's own OpenGL objects end with the context.
void renderer_destroy(Renderer *renderer) {
    for (size_t i = 0; i < EFFECT_COUNT; i++) {
        mote_gl_painter_destroy(renderer->painters[i]);
    }
    mote_draw_list_destroy(renderer->list);
    mote_gl_scene_destroy(renderer->scene);
    mote_gl_film_destroy(renderer->film);
    free(renderer);
}

// Drawing

// The far plane is at infinity.
static MoteGlDrawDesc camera_at(float orbit, float aspect) {
    const Vector target = {-1, 1.05f, 0.6f};
    const float focal_length = 2.5f;
    Vector eye = {target.x + 9.2f * sinf(0.66f + orbit), 0.95f, target.z + 9.2f * cosf(0.66f + orbit)};
    Vector back = normalized(toward(target, eye));
    Vector right = perpendicular((Vector){0, 1, 0}, back);
    const Vector axes[] = {right, perpendicular(back, right), back};
    MoteGlDrawDesc camera = {.view[15] = 1,
                             .projection = {focal_length / aspect, [5] = focal_length, [10] = -1, -1, [14] = -0.5f}};
    for (size_t row = 0; row < 3; row++) {
        camera.view[row] = axes[row].x;
        camera.view[4 + row] = axes[row].y;
        camera.view[8 + row] = axes[row].z;
        camera.view[12 + row] = -(axes[row].x * eye.x + axes[row].y * eye.y + axes[row].z * eye.z);
    }
    return camera;
}

static void draw_model(const Renderer *renderer, ModelName name, const MoteTransform *joints, GLsizei count) {
    glUniformMatrix4x3fv(glGetUniformLocation(renderer->program, "joints"), count, GL_TRUE, joints->rows[0]);
    glBindVertexArray(renderer->models[name].vertex_array);
    glDrawArrays(GL_TRIANGLES, 0, renderer->models[name].vertex_count);
}

static void draw_scene(const Renderer *renderer, const MoteGlDrawDesc *camera, const HeroPose *hero, bool is_mirrored) {
    MoteError error;
    MoteTransform identity = mote_transform_from_pose(&(MotePose){0});
    glUniformMatrix4fv(glGetUniformLocation(renderer->program, "view"), 1, GL_FALSE, camera->view);
    glUniformMatrix4fv(glGetUniformLocation(renderer->program, "projection"), 1, GL_FALSE, camera->projection);
    glUniform1i(glGetUniformLocation(renderer->program, "is_mirrored"), is_mirrored);
    draw_model(renderer, LEVEL_MODEL, &identity, 1);
    draw_model(renderer, SKY_MODEL, &identity, 1);
    check(mote_gl_scene_draw_decals(renderer->scene, camera, &error), error.message);
    draw_model(renderer, HERO_MODEL, hero->joints, JOINTS); // It comes after the decals, so that it gets none.
    check(mote_gl_scene_draw(renderer->scene, camera, 0, UINT64_MAX, &error), error.message);
}

static void draw_mirror(const Renderer *renderer, MoteGlDrawDesc camera, const HeroPose *hero) {
    for (size_t row = 0; row < 3; row++) {
        camera.view[4 + row] *= -1;
    }
    glBindTexture(GL_TEXTURE_2D, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->mirror);
    glViewport(0, 0, renderer->width / 2, renderer->height / 2);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_scene(renderer, &camera, hero, true);
    glBindTexture(GL_TEXTURE_2D, renderer->mirror_color);
    glGenerateMipmap(GL_TEXTURE_2D);
}

void renderer_draw(Renderer *renderer, Game *game, float blend, float orbit) {
    MoteError error;
    MoteGlDrawDesc camera = camera_at(orbit, (float)renderer->width / (float)renderer->height);
    MoteView view = {.all_instances = true,
                     .choose_style = mote_gl_choose_style,
                     .context = renderer->scene,
                     .order = MOTE_ORDER_INSTANCES,
                     .interpolate = true};
    mote_view_set_matrices(&view, camera.view, camera.projection, MOTE_CLIP_MINUS_ONE_TO_ONE);
    mote_world_set_blend(game->world, blend);
    check(mote_world_pack_view(game->world, &view, renderer->list, &error) &&
              mote_gl_scene_upload(renderer->scene, renderer->list, &error),
          error.message);

    HeroPose hero = hero_pose(((float)game->state.tick - 1 + blend) * TICK);
    glEnable(GL_DEPTH_TEST);
    glUseProgram(renderer->program);
    glUniform1f(glGetUniformLocation(renderer->program, "eaves"), EAVES_Z);
    check(mote_gl_scene_use_lights(renderer->scene, &error), error.message);
    draw_mirror(renderer, camera, &hero);
    mote_gl_film_begin(renderer->film);
    draw_scene(renderer, &camera, &hero, false);
}

void renderer_show(Renderer *renderer) { mote_gl_film_show(renderer->film, &LOOK, 0); }

void renderer_read(Renderer *renderer, uint8_t *pixels) {
    MoteError error;
    check(mote_gl_film_read(renderer->film, &LOOK, pixels, &error), error.message);
}
