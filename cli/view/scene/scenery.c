// Draws meshes in flat grey. One that stands still is uploaded once, and one that is animated is skinned here for each
// frame.
#include "cli/view/scene/scenery.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/view/window/shader.h"

static const char VERTEX_SHADER[] = "uniform mat4 view, projection;\n"
                                    "layout(location = 0) in vec3 corner;\n"
                                    "out vec3 position;\n"
                                    "void main() {\n"
                                    "    position = corner;\n"
                                    "    gl_Position = projection * (view * vec4(position, 1));\n"
                                    "}\n";

// The ambient light comes mostly from over the camera's left shoulder, so that the shape shows.
static const char FRAGMENT_SHADER[] =
    "uniform mat4 view;\n"
    "in vec3 position;\n"
    "out vec4 result;\n"
    "void main() {\n"
    "    vec3 normal = normalize(cross(dFdx(position), dFdy(position)));\n"
    "    float shade = 0.15 + 0.5 * max(dot(mat3(view) * normal, vec3(-0.48, 0.6, 0.64)), 0);\n"
    "    result = vec4(0.18 * (shade * mote_ambient + mote_diffuse(position, normal)), 1);\n"
    "}\n";

enum { INFLUENCES = 4 };

typedef struct ShownMesh {
    uint32_t buffer;
    uint32_t triangle_count;
    bool is_uploaded;
} ShownMesh;

static uint32_t find_mesh(const MoteEffect *effect, const char *name) {
    uint32_t table = mote_effect_find_table(effect, name);
    return table != MOTE_NONE && mote_effect_table(effect, table)->kind == MOTE_TABLE_MESH ? table : MOTE_NONE;
}

static void require_mesh(const Scene *scene, const char *name) {
    for (size_t i = 1; i < scene->file_count; i++) {
        if (find_mesh(scene->files[i].effect, name) != MOTE_NONE) {
            return;
        }
    }
    effect_require_table(scene->files[0].effect, name, 1U << MOTE_TABLE_MESH, "--show", "mesh");
}

Scenery scenery_create(const Scene *scene, const StringList *names) {
    Scenery scenery = {scene, names, .count = scene->count * names->count};
    if (names->count == 0) {
        return scenery;
    }
    for (size_t i = 0; i < names->count; i++) {
        require_mesh(scene, names->items[i]);
    }
    scenery.program = shader_create("the scenery", VERTEX_SHADER, mote_gl_lights_source(), FRAGMENT_SHADER);
    glGenVertexArrays(1, &scenery.vertex_array);
    scenery.meshes = allocate(scenery.count, sizeof *scenery.meshes);
    for (size_t i = 0; i < scenery.count; i++) {
        glGenBuffers(1, &scenery.meshes[i].buffer);
    }
    return scenery;
}

void scenery_destroy(const Scenery *scenery) {
    for (size_t i = 0; i < scenery->count; i++) {
        glDeleteBuffers(1, &scenery->meshes[i].buffer);
    }
    free(scenery->meshes);
    glDeleteProgram(scenery->program);
    glDeleteVertexArrays(1, &scenery->vertex_array);
}

void scenery_forget_meshes(const Scenery *scenery) {
    for (size_t i = 0; i < scenery->count; i++) {
        scenery->meshes[i].is_uploaded = false;
    }
}

// Uploading

// Reads one of the three columns that begin with `first`, for a corner that is counted through all triangles.
static void read_corner(const MoteTable *mesh, const MoteVariable *first, size_t corner, void *value) {
    const MoteVariable *column = first + corner % 3;
    for (size_t i = 0; i < column->type.width; i++) {
        memcpy((uint32_t *)value + i, &mesh->data[(column->slot + i) * mesh->capacity + corner / 3], sizeof(uint32_t));
    }
}

static void skin_corners(const MoteTable *mesh, const MoteTransform *matrices, float (*corners)[3]) {
    const MoteVariable *joint_columns = mote_layout_find(&mesh->layout, "Joints0");
    const MoteVariable *weight_columns = mote_layout_find(&mesh->layout, "Weights0");
    for (size_t corner = 0; corner < 3 * (size_t)mesh->capacity; corner++) {
        uint32_t joints[INFLUENCES] = {0};
        float weights[INFLUENCES] = {0};
        read_corner(mesh, joint_columns, corner, joints);
        read_corner(mesh, weight_columns, corner, weights);
        const float *rest = corners[corner];
        float moved[3] = {0};
        for (size_t i = 0; i < INFLUENCES; i++) {
            for (size_t axis = 0; axis < 3; axis++) {
                const float *row = matrices[joints[i]].rows[axis];
                moved[axis] += weights[i] * (row[0] * rest[0] + row[1] * rest[1] + row[2] * rest[2] + row[3]);
            }
        }
        memcpy(corners[corner], moved, sizeof moved);
    }
}

// Fills the bound buffer. `joints` may be NULL.
static void upload_corners(ShownMesh *shown, const MoteTable *mesh, const MoteTransform *joints) {
    size_t count = 3 * (size_t)mesh->capacity;
    float(*corners)[3] = allocate(count, sizeof *corners);
    for (size_t corner = 0; corner < count; corner++) {
        read_corner(mesh, mesh->layout.variables, corner, corners[corner]);
    }
    if (joints) {
        skin_corners(mesh, joints, corners);
    }
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *corners), corners,
                 joints ? GL_STREAM_DRAW : GL_STATIC_DRAW);
    free(corners);
    shown->triangle_count = mesh->capacity;
}

// Uploads what a simulation reads as the mesh of that name, unless that is done and the mesh stands still.
static void update_mesh(ShownMesh *shown, const Simulation *simulation, const char *name) {
    const AnimationFlag *animation = animation_flags_find(&simulation->scenario->animations, name);
    uint32_t table = find_mesh(simulation->effect, name);
    if (table == MOTE_NONE) {
        shown->triangle_count = 0;
    } else if (animation && animation->file) {
        MoteTransform *joints =
            animation_pose(animation, simulation_clip_time(simulation), simulation->world, simulation->instances[0]);
        upload_corners(shown, &animation->file->table, joints);
        free(joints);
    } else if (!shown->is_uploaded) {
        const MoteAsset *bound = mote_instance_asset(simulation->world, simulation->instances[0], table);
        upload_corners(shown, bound ? mote_asset_table(bound) : mote_effect_table(simulation->effect, table), NULL);
        shown->is_uploaded = true;
    }
}

// Drawing

bool scenery_draw(const Scenery *scenery, const MoteGlScene *lights, const MoteGlDrawDesc *desc, MoteError *error) {
    if (scenery->count == 0) {
        return true;
    }
    glUseProgram(scenery->program);
    if (!mote_gl_scene_use_lights(lights, error)) {
        return false;
    }
    glUniformMatrix4fv(glGetUniformLocation(scenery->program, "view"), 1, GL_FALSE, desc->view);
    glUniformMatrix4fv(glGetUniformLocation(scenery->program, "projection"), 1, GL_FALSE, desc->projection);
    glBindVertexArray(scenery->vertex_array);
    glEnableVertexAttribArray(0);
    glDisable(GL_BLEND);
    glEnable(GL_DEPTH_TEST);
    for (size_t i = 0; i < scenery->count; i++) {
        ShownMesh *shown = &scenery->meshes[i];
        glBindBuffer(GL_ARRAY_BUFFER, shown->buffer);
        update_mesh(shown, &scenery->scene->placements[i / scenery->names->count].simulation,
                    scenery->names->items[i % scenery->names->count]);
        glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
        glDrawArrays(GL_TRIANGLES, 0, (GLsizei)(3 * shown->triangle_count));
    }
    glDisable(GL_DEPTH_TEST);
    return true;
}
