// Draws the floor as one quad, with the lighting that mote-gl offers to any host.
#include "cli/view/scene/floor.h"

#include "cli/view/window/shader.h"

static const char VERTEX_SHADER[] = "uniform mat4 view, projection;\n"
                                    "uniform vec4 disc;\n"
                                    "out vec2 place;\n"
                                    "out vec3 position;\n"
                                    "void main() {\n"
                                    "    place = 2 * vec2(gl_VertexID >> 1, gl_VertexID & 1) - 1;\n"
                                    "    position = disc.xyz + disc.w * vec3(place.x, 0, place.y);\n"
                                    "    gl_Position = projection * (view * vec4(position, 1));\n"
                                    "}\n";

static const char FRAGMENT_SHADER[] =
    "in vec2 place;\n"
    "in vec3 position;\n"
    "out vec4 result;\n"
    "void main() {\n"
    "    if (!gl_FrontFacing || length(place) > 1) discard;\n"
    "    float fade = 1 - smoothstep(0.1, 1, length(place));\n"
    "    result = vec4(0.18 * (mote_ambient + mote_diffuse(position, vec3(0, 1, 0))), 1) * fade * fade;\n"
    "}\n";

// The floor lies a little too low, as a share of the camera's distance, so that sprites on the ground are in front.
#define SINKING 0.0005

Floor floor_create(void) {
    Floor floor = {.program = shader_create("the floor", VERTEX_SHADER, mote_gl_lights_source(), FRAGMENT_SHADER)};
    glGenVertexArrays(1, &floor.vertex_array);
    return floor;
}

void floor_destroy(const Floor *floor) {
    glDeleteProgram(floor->program);
    glDeleteVertexArrays(1, &floor->vertex_array);
}

bool floor_draw(const Floor *floor, float height, const Camera *camera, const MoteGlScene *scene,
                const MoteGlDrawDesc *desc, MoteError *error) {
    glUseProgram(floor->program);
    if (!mote_gl_scene_use_lights(scene, error)) {
        return false;
    }
    glUniformMatrix4fv(glGetUniformLocation(floor->program, "view"), 1, GL_FALSE, desc->view);
    glUniformMatrix4fv(glGetUniformLocation(floor->program, "projection"), 1, GL_FALSE, desc->projection);
    glUniform4f(glGetUniformLocation(floor->program, "disc"), (float)camera->target[0],
                (float)(height - SINKING * camera->distance), (float)camera->target[2], (float)camera->distance);
    glBindVertexArray(floor->vertex_array);
    glDisable(GL_BLEND);
    glEnable(GL_DEPTH_TEST);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisable(GL_DEPTH_TEST);
    return true;
}
