// replay [--opencl] [--no-graphs] plays what hashes.txt in the working directory lists, and fails if a hash differs.
// It needs no test library, so that it builds for any platform that Mote does.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mote/compiler.h"
#include "mote/mote.h"
#include "mote/opencl.h"

enum { MAX_BACKENDS = 16, MAX_FILE_SIZE = 1 << 20 };

// A line of hashes.txt: what `mote run EFFECT [--load-state SNAPSHOT] --hash` printed.
typedef struct Fixture {
    char hash[32];
    char effect[64];
    char snapshot[64];
} Fixture;

typedef struct Replay {
    MoteBackend *backends[MAX_BACKENDS];
    int backend_count;
    int passed;
    int failed;
    int skipped;
    MoteError error;
    char file[MAX_FILE_SIZE];
} Replay;

static void add_backend(Replay *replay, MoteBackend *backend) {
    if (backend) {
        printf("on %s\n", mote_backend_name(backend));
        replay->backends[replay->backend_count++] = backend;
    } else {
        printf("FAILED to make a back end: %s\n", replay->error.message);
        replay->failed++;
    }
}

static void add_processor_backends(Replay *replay) {
    add_backend(replay, mote_backend_create_reference(NULL, &replay->error));
    for (MoteIsa isa = MOTE_ISA_SCALAR; mote_isa_name(isa); isa++) {
        for (uint32_t threads = 1; threads <= 3 && mote_isa_is_supported(isa); threads += 2) {
            MoteCpuDesc desc = {.isa = isa, .thread_count = threads};
            desc.native = threads == 1 ? MOTE_NATIVE_OFF : MOTE_NATIVE_WHEN_HOT;
            add_backend(replay, mote_backend_create_cpu(&desc, &replay->error));
        }
        if ((isa == MOTE_ISA_AVX2 || isa == MOTE_ISA_AVX512) && mote_isa_is_supported(isa)) {
            MoteCpuDesc desc = {.isa = isa, .thread_count = 1, .native = MOTE_NATIVE_AHEAD};
            add_backend(replay, mote_backend_create_cpu(&desc, &replay->error));
        }
    }
}

// Reads a file into `replay->file` and returns its size. An unreadable file counts as empty, which no loader accepts.
static size_t read_file(Replay *replay, const char *path) {
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(replay->file, 1, sizeof replay->file, file) : 0;
    return file && fclose(file) == 0 ? size : 0;
}

static MoteEffect *open_effect(Replay *replay, const char *path) {
    if (strstr(path, ".mtfx")) {
        return mote_effect_load(replay->file, read_file(replay, path), NULL, &replay->error);
    }
    MoteCompileDesc desc = {.path = path, .form = strstr(path, ".mtasm") ? MOTE_SOURCE_ASSEMBLY : MOTE_SOURCE_LANGUAGE};
    desc.form = strstr(path, ".json") ? MOTE_SOURCE_GRAPH : desc.form;
    MoteBytes mtfx = {0};
    bool compiled = mote_compile(&desc, &mtfx, &replay->error);
    MoteEffect *effect = compiled ? mote_effect_load(mtfx.data, mtfx.size, NULL, &replay->error) : NULL;
    mote_bytes_release(&mtfx);
    return effect;
}

static bool play(Replay *replay, MoteWorld *world, const MoteEffect *effect, const char *snapshot, uint64_t *hash) {
    MoteError *error = &replay->error;
    MoteInstance instance = mote_instance_create(world, effect, NULL, error);
    bool played = mote_instance_is_valid(world, instance);
    if (played && snapshot[0]) {
        played = mote_instance_restore(world, instance, replay->file, read_file(replay, snapshot), error);
    }
    for (int step = 0; played && step < 60; step++) {
        played = mote_world_step(world, 1.0f / 60.0f, error) && !mote_instance_fault(world, instance, error);
    }
    return played && mote_instance_hash(world, instance, hash, error);
}

static void check_fixture(Replay *replay, const Fixture *fixture) {
    MoteEffect *effect = open_effect(replay, fixture->effect);
    for (int i = 0; i < replay->backend_count; i++) {
        MoteWorldDesc desc = {.backend = replay->backends[i]};
        MoteWorld *world = effect ? mote_world_create(&desc, &replay->error) : NULL;
        uint64_t hash = 0;
        bool played = world && play(replay, world, effect, fixture->snapshot, &hash);
        char digits[sizeof fixture->hash];
        snprintf(digits, sizeof digits, "%016" PRIx64, hash);
        if (played && strcmp(digits, fixture->hash) == 0) {
            replay->passed++;
        } else {
            printf("FAILED: %s %s on %s should give %s, and gave: %s\n", fixture->effect, fixture->snapshot,
                   mote_backend_name(desc.backend), fixture->hash, played ? digits : replay->error.message);
            replay->failed++;
        }
        mote_world_destroy(world);
    }
    mote_effect_destroy(effect);
}

static bool has_flag(char **words, const char *flag) {
    while (*words && strcmp(*words, flag) != 0) {
        words++;
    }
    return *words != NULL;
}

int main(int argc, char **argv) {
    (void)argc;
    static Replay replay;
    if (has_flag(argv, "--opencl")) {
        MoteOpenclDesc desc = {.cache_folder = MOTE_KERNEL_CACHE};
        add_backend(&replay, mote_backend_create_opencl(&desc, &replay.error));
    } else {
        add_processor_backends(&replay);
    }

    FILE *list = fopen("hashes.txt", "r");
    for (char line[256]; list && fgets(line, sizeof line, list);) {
        Fixture fixture = {0};
        sscanf(line, "%31s %63s %63s", fixture.hash, fixture.effect, fixture.snapshot);
        if (strstr(fixture.effect, ".json") && has_flag(argv, "--no-graphs")) {
            printf("skipped %s, since this build reads no graphs\n", fixture.effect);
            replay.skipped++;
        } else {
            check_fixture(&replay, &fixture);
        }
    }
    for (int i = 0; i < replay.backend_count; i++) {
        mote_backend_destroy(replay.backends[i]);
    }
    printf("%d passed, %d failed, %d skipped\n", replay.passed, replay.failed, replay.skipped);
    return list && fclose(list) == 0 && replay.passed > 0 && replay.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
