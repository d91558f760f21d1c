// mote-gallery EFFECT INSTANCES: prints the mean milliseconds of a step and of packing every renderer after it, for
// scripts/compare-speed. It uses only what release 0.1 offered.
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "mote/compiler.h"
#include "mote/mote.h"

enum { WARM_UP_STEPS = 60, TIMED_STEPS = 300, BUFFER_SIZE = 1 << 27 };

static void require(bool done, const MoteError *error) {
    if (!done) {
        fprintf(stderr, "mote-gallery: %s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

// Ribbons are packed as vertices, and the rest as instances.
static void pack_all(MoteWorld *world, const MoteEffect *effect) {
    static char records[BUFFER_SIZE];
    static char indices[BUFFER_SIZE];
    static const MoteField fields[] = {
        {.stream = "Vertex.Position"}, {.stream = "Vertex.UV"}, {"Color", .format = MOTE_FORMAT_UNORM8}};
    static const MoteRecordLayout vertices = {fields, sizeof fields / sizeof *fields, .form = MOTE_FORM_EXPANDED};
    for (uint32_t i = 0; i < mote_effect_renderer_count(effect); i++) {
        MoteError error;
        bool is_ribbon = mote_effect_renderer(effect, i)->kind == MOTE_RENDER_RIBBONS;
        MotePackDesc desc = {effect, i, is_ribbon ? &vertices : mote_unity_layout(false),
                             .records = {records, .size = sizeof records},
                             .indices = {indices, .size = sizeof indices}};
        require(mote_world_pack(world, &desc, NULL, &error), &error);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: mote-gallery EFFECT INSTANCES\n", stderr);
        return 2;
    }
    MoteError error;
    MoteBytes bytes;
    require(mote_compile(&(MoteCompileDesc){.path = argv[1]}, &bytes, &error), &error);
    MoteEffect *effect = mote_effect_load(bytes.data, bytes.size, NULL, &error);
    require(effect != NULL, &error);
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = 1}, &error);
    require(world != NULL, &error);
    uint32_t instances = (uint32_t)strtoul(argv[2], NULL, 10);
    for (uint32_t seed = 0; seed < instances; seed++) {
        MoteInstance instance = mote_instance_create(world, effect, &(MoteInstanceDesc){.seed = seed}, &error);
        require(mote_instance_is_valid(world, instance), &error);
    }

    double stepping = 0;
    double packing = 0;
    for (int step = -WARM_UP_STEPS; step < TIMED_STEPS; step++) {
        double start = milliseconds();
        require(mote_world_step(world, 1.0F / 60, &error), &error);
        double stepped = milliseconds();
        pack_all(world, effect);
        stepping += step < 0 ? 0 : stepped - start;
        packing += step < 0 ? 0 : milliseconds() - stepped;
    }
    printf("%.5f %.5f\n", stepping / TIMED_STEPS, packing / TIMED_STEPS);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    mote_bytes_release(&bytes);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
