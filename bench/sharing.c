// The rows about memory, when many effects or instances use the same assets.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "mote/assets.h"

enum { EFFECTS = 30, TEXTURE_SIDE = 1024, INSTANCES = 600, FIELD_SIDE = 56 };

static const double MEGABYTE = 1e6;

// A figure of memory is the same in every round.
static void repeat(double figure, double *figures, int rounds) {
    for (int round = 0; round < rounds; round++) {
        figures[round] = figure;
    }
}

// This allocator adds up all that the player holds, also what mote_world_memory leaves out.
static size_t allocated;

static void *allocate(void *context, size_t size, size_t alignment) {
    (void)context;
    allocated += size;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void release(void *context, void *memory, size_t size) {
    (void)context;
    allocated -= size;
    free(memory);
}

static const MoteAllocator COUNTING = {allocate, release, NULL};

static MoteWorld *create_world(void) {
    MoteError error;
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = 1, .allocator = COUNTING}, &error);
    bench_require(world != NULL, &error);
    return world;
}

static MoteEffect *load(MoteBytes bytes) {
    MoteError error;
    MoteEffect *effect = mote_effect_load(bytes.data, bytes.size, &COUNTING, &error);
    bench_require(effect != NULL, &error);
    return effect;
}

static MoteInstance add_instance(MoteWorld *world, const MoteEffect *effect) {
    MoteError error;
    MoteInstance instance = mote_instance_create(world, effect, NULL, &error);
    bench_require(mote_instance_is_valid(world, instance), &error);
    return instance;
}

// Textures

// Makes up an uncompressed TGA file, whose texels depend on its name.
static bool open_image(void *context, const char *path, const void **contents, size_t *size, MoteError *error) {
    (void)context;
    (void)error;
    const unsigned char header[18] = {[2] = 2, [13] = TEXTURE_SIDE / 256, [15] = TEXTURE_SIDE / 256, [16] = 32};
    *size = sizeof header + (size_t)4 * TEXTURE_SIDE * TEXTURE_SIDE;
    *contents = memcpy(memset(bench_allocate(*size, 1), path[0], *size), header, sizeof header);
    return true;
}

static void close_image(void *context, const void *contents, size_t size) {
    (void)context;
    (void)size;
    free((void *)contents);
}

static void measure_textures(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    static const char SOURCE[] =
        "texture A(file: \"a.tga\"); texture B(file: \"b.tga\"); texture C(file: \"c.tga\");"
        "emitter E(capacity: 64) { emitter_update { spawn(64); finish; }"
        "render sprites(texture: A) { } render sprites(texture: B) { } render sprites(texture: C) { } }";
    (void)context;
    (void)isa;
    MoteBytes bytes = bench_compile(&(MoteCompileDesc){.path = "textured.mote",
                                                       .source = SOURCE,
                                                       .source_size = strlen(SOURCE),
                                                       .files = {open_image, close_image, NULL},
                                                       .textures = MOTE_TEXTURE_EXTERNAL});
    MoteError error;
    MoteWorld *world = create_world();
    MoteEffect *effects[EFFECTS];
    for (int i = 0; i < EFFECTS; i++) {
        effects[i] = load(bytes);
        add_instance(world, effects[i]);
    }
    bench_require(mote_world_step(world, STEP_SECONDS, &error), &error);
    repeat((double)allocated / MEGABYTE, figures, rounds);
    snprintf(note, NOTE_SIZE, "each .mtfx has %zu bytes", bytes.size);
    mote_world_destroy(world);
    for (int i = 0; i < EFFECTS; i++) {
        mote_effect_destroy(effects[i]);
    }
    mote_bytes_release(&bytes);
}

// Fields

// Returns the bytes of a world whose instances are bound to the field, if there is one, or of its snapshot.
static double measure_world(const MoteEffect *effect, MoteAsset *field, bool measures_snapshot) {
    MoteError error;
    MoteWorld *world = create_world();
    for (int i = 0; i < INSTANCES; i++) {
        bench_require(mote_instance_bind_asset(world, add_instance(world, effect), "Wind", field, &error), &error);
    }
    bench_require(mote_world_step(world, STEP_SECONDS, &error), &error);
    size_t bytes = measures_snapshot ? mote_world_snapshot_size(world) : allocated;
    mote_world_destroy(world);
    return (double)bytes;
}

static void measure_field(const void *context, MoteIsa isa, double *figures, int rounds, char note[NOTE_SIZE]) {
    static const char SOURCE[] = "field Wind; emitter E(capacity: 16) { emitter_update { spawn(16); finish; }"
                                 "particle_update { Particles.Position += Wind.sample(Particles.Position); } }";
    (void)isa;
    bool measures_snapshot = *(const bool *)context;
    MoteBytes bytes =
        bench_compile(&(MoteCompileDesc){.path = "windy.mote", .source = SOURCE, .source_size = strlen(SOURCE)});
    MoteEffect *effect = load(bytes);
    MoteError error;
    float *cells = bench_allocate((size_t)FIELD_SIDE * FIELD_SIDE * FIELD_SIDE, 3 * sizeof *cells);
    MoteAsset *field = mote_asset_create(
        &(MoteAssetDesc){MOTE_TABLE_FIELD, {FIELD_SIDE, FIELD_SIDE, FIELD_SIDE}, .rows = cells}, &error);
    bench_require(field != NULL, &error);
    double added = measure_world(effect, field, measures_snapshot) - measure_world(effect, NULL, measures_snapshot);
    repeat(added / MEGABYTE, figures, rounds);
    snprintf(note, NOTE_SIZE, "%.0f bytes more, for a field of %.1f MB", added,
             (double)mote_asset_memory(field) / MEGABYTE);
    mote_asset_release(field);
    free(cells);
    mote_effect_destroy(effect);
    mote_bytes_release(&bytes);
}

void bench_sharing(Bench *bench) {
    bench_figure(bench, "memory: 30 effects, 3 external textures, MB", 5, measure_textures, NULL);
    bench_figure(bench, "memory: a field bound 600 times, world, MB", 1, measure_field, &(bool){false});
    bench_figure(bench, "memory: the same, in a snapshot, MB", 1, measure_field, &(bool){true});
}
