// The targets for .mtfx files and snapshots. Sizes and checksums are repaired first, so that the deeper checks run.
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "tests/fuzz/fuzz.h"
#include "vm/effect.h"

// Both formats begin with a magic number, a version, their size, and the checksum of the rest.
enum { SIZE_AT = 8, CHECKSUM_AT = 16, HEADER_SIZE = 24 };

// A saved input has this in place of its effect's code hash, so that it stays valid when the compiler changes.
static const char ANY_CODE[] = "CODEHASH";

static void replace_all(char *bytes, size_t size, const void *old, const void *new) {
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at++) {
        if (memcmp(bytes + at, old, sizeof(uint64_t)) == 0) {
            memcpy(bytes + at, new, sizeof(uint64_t));
        }
    }
}

// Returns a repaired copy of exactly the input's size, which the caller frees. `effect` is a snapshot's, or else NULL.
static char *repair(Bytes input, const MoteEffect *effect) {
    char *bytes = malloc(input.size + (input.size == 0));
    if (!bytes || input.size == 0) {
        return bytes;
    }
    memcpy(bytes, input.data, input.size);
    if (effect) {
        replace_all(bytes, input.size, ANY_CODE, &effect->code_hash);
    }
    if (input.size >= HEADER_SIZE) {
        memcpy(bytes + SIZE_AT, &(uint64_t){input.size}, sizeof(uint64_t));
        memcpy(bytes + CHECKSUM_AT, &(uint64_t){XXH3_64bits(bytes + HEADER_SIZE, input.size - HEADER_SIZE)},
               sizeof(uint64_t));
    }
    return bytes;
}

bool run_mtfx(Bytes input) {
    MoteLoadDesc desc = {small_allocator(), .keep_8_bit = input.size % 2 == 0};
    MoteError error = {0};
    char *bytes = repair(input, NULL);
    MoteEffect *effect = mote_effect_load_with(bytes, input.size, &desc, &error);
    free(bytes);
    if (!effect) {
        promise_refusal(&error);
        return false;
    }
    exercise(effect);
    mote_effect_destroy(effect);
    return true;
}

// Snapshots

// Returns an effect that has every kind of state. It is kept until the program ends.
static const MoteEffect *busy_effect(void) {
    static MoteEffect *effect;
    if (!effect) {
        Bytes text = read_whole(MOTE_SOURCE_DIR "/tests/runtime/player/busy.mote");
        MoteCompileDesc source = sealed_source(text, MOTE_SOURCE_LANGUAGE, NULL);
        MoteBytes mtfx = {0};
        MoteError error = {0};
        effect = mote_compile(&source, &mtfx, &error) ? mote_effect_load(mtfx.data, mtfx.size, NULL, &error) : NULL;
        promise(effect != NULL, "%s", error.message);
        mote_bytes_release(&mtfx);
        free((void *)text.data);
    }
    return effect;
}

// Returns false if the snapshot is refused. `hash` is 0 if playing on runs out of work or memory.
static bool restore_and_play(const char *bytes, size_t size, bool on_reference, uint64_t *hash) {
    Sandbox sandbox = sandbox_open(on_reference);
    MoteWorld *world = sandbox.world;
    MoteInstance instance = mote_instance_create(world, busy_effect(), NULL, NULL);
    uint64_t before = 0;
    uint64_t after = 0;
    MoteError error = {0};
    promise(mote_world_step(world, 0.01f, &error) && mote_world_hash(world, &before, &error), "%s", error.message);
    bool is_of_world = size > 3 && bytes[3] == 'W';
    bool restored = is_of_world ? mote_world_restore(world, bytes, size, &error)
                                : mote_instance_restore(world, instance, bytes, size, &error);
    if (!restored) {
        promise_refusal(&error);
        promise(mote_world_hash(world, &after, NULL) && after == before, "a restore that failed changed the world");
    } else if (!sandbox_play(&sandbox, hash)) {
        *hash = 0;
    }
    sandbox_close(&sandbox);
    return restored;
}

bool run_snapshot(Bytes input) {
    char *bytes = repair(input, busy_effect());
    uint64_t hashes[2] = {0};
    bool restored = bytes && restore_and_play(bytes, input.size, true, &hashes[0]) &&
                    restore_and_play(bytes, input.size, false, &hashes[1]);
    promise(!hashes[0] || !hashes[1] || hashes[0] == hashes[1], "the reference and the interpreter disagree");
    free(bytes);
    return restored;
}

// Takes `age` steps, and then saves one instance if `age` is even, or the world if it is odd.
static size_t save_at_age(int age, char *bytes, size_t capacity) {
    static const float numbers[8] = {1, 0, 0, 1};
    const MoteEffect *effect = busy_effect();
    Sandbox sandbox = sandbox_open(true);
    MoteWorld *world = sandbox.world;
    MoteInstance gone = mote_instance_create(world, effect, NULL, NULL);
    MoteInstance kept =
        mote_instance_create(world, effect, &(MoteInstanceDesc){.fixed_step = 0.07f, .warm_up = 0.1f}, NULL);
    mote_instance_destroy(world, gone);
    for (int i = 0; i < age; i++) {
        mote_world_step(world, 0.04f, NULL);
        mote_instance_send(world, kept, mote_effect_find_table(effect, "Kick"), numbers, 2, NULL);
        if (i == 3) {
            mote_instance_create(world, effect, NULL, NULL);
            mote_instance_set_named(world, kept, "starts", MOTE_FLOAT, numbers, 3, NULL);
            mote_instance_set_asset(world, kept, mote_effect_find_table(effect, "Tint"), (uint32_t[]){2, 1, 1}, numbers,
                                    NULL);
        }
    }
    size_t size = age % 2 == 0 ? mote_instance_save(world, kept, bytes, capacity, NULL)
                               : mote_world_save(world, bytes, capacity, NULL);
    replace_all(bytes, size, &effect->code_hash, ANY_CODE);
    sandbox_close(&sandbox);
    return size;
}

void sample_snapshots(SampleTaker *take, void *context) {
    static char bytes[1 << 16];
    for (int age = 0; age < 8 && take(context, (Bytes){bytes, save_at_age(age, bytes, sizeof bytes)}); age++) {
    }
}
