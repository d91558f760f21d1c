// Benchmarks of packing render streams: the player's side of the comparison with the baseline, and the cost of each
// kind of packing.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "mote/streams.h"

#define LAYOUT(record_form, ...)                                                                                       \
    (&(const MoteRecordLayout){.fields = (const MoteField[]){__VA_ARGS__},                                             \
                               .field_count = sizeof((const MoteField[]){__VA_ARGS__}) / sizeof(MoteField),            \
                               .form = (record_form)})

static const MoteRecordLayout *const SPRITE =
    LAYOUT(MOTE_FORM_INSTANCED, {.stream = "Position"}, {.stream = "Size"}, {.stream = "Rotation"},
           {"Color", .format = MOTE_FORMAT_UNORM8}, {.stream = "Frame"});
static const MoteRecordLayout *const VERTEX = LAYOUT(MOTE_FORM_EXPANDED, {.stream = "Vertex.Position"},
                                                     {.stream = "Vertex.UV"}, {"Color", .format = MOTE_FORMAT_UNORM8});

typedef struct Packer {
    Playback *playback;
    MotePackDesc desc;
    MotePacked packed;
} Packer;

static void pack(Packer *packer) {
    MoteError error;
    if (!mote_world_pack(packer->playback->world, &packer->desc, &packer->packed, &error)) {
        bench_fail("%s", error.message);
    }
}

static Packer *packer_create(const Scene *scene, MoteIsa isa, uint32_t renderer, const MoteRecordLayout *layout) {
    Packer *packer = bench_allocate(1, sizeof *packer);
    packer->playback = playback_create(scene, isa);
    packer->desc = (MotePackDesc){.effect = packer->playback->effect, .renderer = renderer, .layout = layout};
    mote_world_measure_pack(packer->playback->world, &packer->desc, &packer->packed, NULL);
    size_t records = packer->packed.records_size / 4 * 5;
    size_t indices = packer->packed.indices_size / 4 * 5;
    packer->desc.records = (MoteDestination){bench_allocate(records, 1), .size = records};
    packer->desc.indices = (MoteDestination){bench_allocate(indices, 1), .size = indices};
    pack(packer);
    return packer;
}

static void step_and_pack(void *packer) {
    playback_step(((Packer *)packer)->playback);
    pack(packer);
}

static void packer_destroy(void *state) {
    Packer *packer = state;
    playback_destroy(packer->playback);
    free(packer->desc.records.memory);
    free(packer->desc.indices.memory);
    free(packer);
}

Workload bench_packer(const Scene *scene, MoteIsa isa) {
    return (Workload){packer_create(scene, isa, 0, SPRITE), step_and_pack, packer_destroy};
}

void bench_expect_records(Workload packer, const void *records, size_t count) {
    const Packer *state = packer.state;
    if (count == 0 || count > state->packed.record_count ||
        memcmp(state->desc.records.memory, records, count * state->packed.stride) != 0) {
        bench_fail("the %zu hand-written records are not the player's", count);
    }
}

typedef struct PackCase {
    const char *name;
    uint32_t renderer; // The index of a renderer in bench/scenes/drawn.mote.
    uint32_t instances;
    const MoteRecordLayout *layout;
} PackCase;

static void measure_pack_case(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    enum { PARTICLES = 100000, REPEATS = 4 };
    const PackCase *pack_case = context;
    Scene scene = {SCENE_FILE("drawn.mote"), PARTICLES / pack_case->instances, .instances = pack_case->instances};
    Packer *packer = packer_create(&scene, isa, pack_case->renderer, pack_case->layout);
    for (int round = 0; round < rounds; round++) {
        double start = bench_seconds();
        for (int i = 0; i < REPEATS; i++) {
            pack(packer);
        }
        figures[round] = 1e9 * (bench_seconds() - start) / REPEATS / (double)packer->packed.particle_count;
    }
    snprintf(note, NOTE_SIZE, "ns for a particle's %zu bytes",
             (packer->packed.records_size + packer->packed.indices_size) / packer->packed.particle_count);
    packer_destroy(packer);
}

void bench_packing(Bench *bench) {
    enum { PLAIN, COMPUTED, SORTED, MESHES, RIBBONS };
    const PackCase cases[] = {
        {"packing sprites", PLAIN, 1, SPRITE},
        {"packing sprites of 5,000 instances", PLAIN, 5000, SPRITE},
        {"packing sprites with a computed look", COMPUTED, 1, SPRITE},
        {"packing sprites by depth", SORTED, 1, SPRITE},
        {"packing expanded sprites", PLAIN, 1, VERTEX},
        {"packing meshes as Unity's record", MESHES, 1, mote_unity_layout(false)},
        {"packing expanded ribbons", RIBBONS, 1, VERTEX},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bench_figure(bench, cases[i].name, 0, measure_pack_case, &cases[i]);
    }
}
