// Chooses the lights of a list, and converts them to what the shader reads.
#include "runtime/gl/lights.h"

#include <math.h>
#include <string.h>

#include "runtime/gl/program.h"
#include "vm/error.h"

#define HALF_TURN 3.14159265f

typedef struct Record {
    float position[3], radius;
    float color[3], intensity;
    float axis[3], cone[2];
} Record;

const MoteRecordLayout *mote_gl_light_layout(void) {
    static const MoteField fields[] = {{.stream = "Position"},  {.stream = "Radius"}, {.stream = "Color"},
                                       {.stream = "Intensity"}, {.stream = "Axis"},   {.stream = "Cone"}};
    static const MoteRecordLayout layout = {.fields = fields, .field_count = sizeof fields / sizeof *fields};
    return &layout;
}

const char *mote_gl_lights_source(void) { return (const char *)mote_gl_lights_glsl; }

static float length_of(const float v[3]) { return hypotf(v[0], hypotf(v[1], v[2])); }

// The cone is that of glTF's punctual lights: a ramp in the cosine, from the outer angle to the inner one.
static MoteGlLight convert(const Record *record) {
    float inner = cosf(fminf(record->cone[0], record->cone[1]));
    float outer = cosf(fminf(record->cone[1], HALF_TURN));
    float length = length_of(record->axis);
    bool is_spot = fminf(record->cone[0], record->cone[1]) < HALF_TURN && length > 0;
    float scale = 1 / fmaxf(inner - outer, 0.001f);
    MoteGlLight light = {.radius = record->radius, .cone_offset = is_spot ? -outer * scale : 1};
    for (size_t i = 0; i < 3; i++) {
        light.position[i] = record->position[i];
        light.color[i] = record->color[i] * record->intensity;
        light.scaled_axis[i] = is_spot ? record->axis[i] / length * scale : 0;
    }
    return light;
}

// Returns the light's strength, times roughly the share of the view that it reaches. That is 0 for one that gives no
// light, or has a number that is not finite.
static float importance_of(const MoteGlLight *light, const MoteCamera *camera) {
    const float away[3] = {light->position[0] - camera->position[0], light->position[1] - camera->position[1],
                           light->position[2] - camera->position[2]};
    float radii = length_of(away) / light->radius;
    float strength = length_of(light->color);
    bool is_finite = isfinite(strength + radii + light->radius + light->cone_offset + length_of(light->scaled_axis));
    return is_finite && light->radius > 0 ? strength / (1 + radii * radii) : 0;
}

// Keeps the lights in the order of falling importance, and drops the last if there is no room.
static void insert(MoteGlLights *lights, float *importances, MoteGlLight light, float importance) {
    GLsizei at = lights->count;
    lights->count += lights->count < MOTE_GL_MAX_LIGHTS;
    for (; at > 0 && importances[at - 1] < importance; at--) {
        if (at < MOTE_GL_MAX_LIGHTS) {
            lights->lights[at] = lights->lights[at - 1];
            importances[at] = importances[at - 1];
        }
    }
    if (at < MOTE_GL_MAX_LIGHTS) {
        lights->lights[at] = light;
        importances[at] = importance;
    }
}

bool mote_gl_gather_lights(MoteGlLights *lights, const MoteDrawList *list, MoteError *error) {
    float importances[MOTE_GL_MAX_LIGHTS] = {0};
    lights->count = 0;
    lights->unit = list->space.units_per_metre > 0 ? 1 / list->space.units_per_metre : 1;
    for (size_t i = 0; i < list->light_batch_count; i++) {
        const MoteDrawBatch *batch = &list->light_batches[i];
        if (batch->stride != sizeof(Record)) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT,
                             "light batch %zu needs a view that was packed with mote_gl_choose_style", i);
        }
        for (size_t number = 0; number < batch->record_count; number++) {
            Record record;
            memcpy(&record, (const char *)batch->records + number * sizeof record, sizeof record);
            MoteGlLight light = convert(&record);
            float importance = importance_of(&light, &list->camera);
            if (importance > 0) {
                insert(lights, importances, light, importance);
            }
        }
    }
    return true;
}

void mote_gl_set_lights(GLuint program, const MoteGlLights *lights, const GLfloat ambient[3]) {
    glUniform3fv(glGetUniformLocation(program, "mote_ambient"), 1, ambient);
    glUniform1i(glGetUniformLocation(program, "mote_light_count"), lights->count);
    glUniform1f(glGetUniformLocation(program, "mote_light_unit"), lights->unit);
    glUniform4fv(glGetUniformLocation(program, "mote_light_data"), 3 * lights->count, (const GLfloat *)lights->lights);
}
