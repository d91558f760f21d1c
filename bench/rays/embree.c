// The baseline of ray casts: one call of Embree's rtcIntersect1 for each segment, with its default settings.
#include <embree3/rtcore.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/rays/rays.h"

typedef struct EmbreeState {
    RTCDevice device;
    RTCScene scene;
    float from[RAY_COUNT][3];
    float to[RAY_COUNT][3];
    float fractions[RAY_COUNT];
    uint32_t triangles[RAY_COUNT];
    float normals[RAY_COUNT][3];
} EmbreeState;

static void cast_all(void *context) {
    EmbreeState *state = context;
    struct RTCIntersectContext intersect;
    rtcInitIntersectContext(&intersect);
    for (size_t i = 0; i < RAY_COUNT; i++) {
        const float *from = state->from[i];
        const float *to = state->to[i];
        struct RTCRayHit cast = {
            {from[0], from[1], from[2], 0, to[0] - from[0], to[1] - from[1], to[2] - from[2], .tfar = 1, .mask = ~0U},
            {.primID = RTC_INVALID_GEOMETRY_ID, .geomID = RTC_INVALID_GEOMETRY_ID}};
        rtcIntersect1(state->scene, &intersect, &cast);
        state->fractions[i] = cast.ray.tfar;
        state->triangles[i] = cast.hit.primID;
        memcpy(state->normals[i], (float[]){cast.hit.Ng_x, cast.hit.Ng_y, cast.hit.Ng_z}, sizeof state->normals[i]);
    }
}

static void destroy(void *context) {
    EmbreeState *state = context;
    rtcReleaseScene(state->scene);
    rtcReleaseDevice(state->device);
    free(state);
}

static void build_scene(EmbreeState *state, Level level) {
    state->device = rtcNewDevice("threads=1");
    if (!state->device) {
        bench_fail("Embree does not start");
    }
    state->scene = rtcNewScene(state->device);
    RTCGeometry mesh = rtcNewGeometry(state->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    size_t count = 3 * (size_t)level.count;
    float(*corners)[3] =
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof *corners, count);
    uint32_t *indices =
        rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof *indices, level.count);
    if (!corners || !indices) {
        bench_fail("Embree has no memory");
    }
    for (uint32_t i = 0; i < count; i++) {
        memcpy(corners[i], level.triangles[i / 3].positions[i % 3], sizeof *corners);
        indices[i] = i;
    }
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(state->scene, mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(state->scene);
}

static void read_rays(const Playback *playback, const char *name, void *values, size_t size) {
    MoteError error;
    bench_require(mote_instance_read(playback->world, playback->instance, playback->table, name, values, size, &error),
                  &error);
}

// Embree's default test is not watertight, so a few answers may differ.
static void expect_same_answers(EmbreeState *state, const Playback *playback) {
    float *fractions = bench_allocate(RAY_COUNT, sizeof *fractions);
    read_rays(playback, "Fraction", fractions, RAY_COUNT * sizeof *fractions);
    cast_all(state);
    int differences = 0;
    int hits = 0;
    for (size_t i = 0; i < RAY_COUNT; i++) {
        differences += fabsf(fractions[i] - state->fractions[i]) > 0.001F;
        hits += fractions[i] < 1;
    }
    if (differences > RAY_COUNT / 10000 || hits < RAY_COUNT / 4) {
        bench_fail("%d segments hit, and Embree has another answer for %d", hits, differences);
    }
    free(fractions);
}

Workload bench_embree(const Scene *scene, MoteIsa isa) {
    EmbreeState *state = bench_allocate(1, sizeof *state);
    Level level = level_create(scene->count);
    Playback *playback = level_play(level, isa);
    read_rays(playback, "From", state->from, sizeof state->from);
    read_rays(playback, "To", state->to, sizeof state->to);
    build_scene(state, level);
    expect_same_answers(state, playback);
    playback_destroy(playback);
    free(level.triangles);
    return (Workload){state, cast_all, destroy};
}
