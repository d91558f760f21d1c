// Tests whether a device gives the reference's bits. A driver's claims are not enough, so there are two tests.
//
// The first compares kernels/self_test.cl on fixed pseudo-random samples with the host's arithmetic, which names the
// usual flaws. The second plays self_test.mote on the device and on the reference, which finds the faults of a driver's
// optimiser and of its queue.
#include "backends/opencl/device/self_test.h"

#include <stdio.h>

#include "mote/world.h"

// Arithmetic

// The samples after the ordinary ones are denormal, or have denormal results.
enum { ORDINARY_SAMPLES = 896, SAMPLE_COUNT = 1024, SAMPLE_WORDS = 3 };

static uint32_t evaluate(MoteOp op, uint32_t a, uint32_t b) {
    uint32_t result = 0;
    mote_op_evaluate(op, &result, &a, &b);
    return result;
}

// Returns a positive float with a random mantissa, and one of `spread` exponent fields from `lowest` on.
static uint32_t random_float(uint32_t key, uint32_t lowest, uint32_t spread) {
    uint32_t bits = evaluate(MOTE_OP_hash, key, 0);
    return (lowest + (bits >> 23U) % spread) << 23U | (bits & 0x7fffffU);
}

static void make_sample(uint32_t number, uint32_t sample[SAMPLE_WORDS]) {
    bool ordinary = number < ORDINARY_SAMPLES;
    uint32_t key = number * SAMPLE_WORDS;
    sample[0] = ordinary ? random_float(key, 107, 40) : random_float(key, 0, 3);
    sample[1] = ordinary ? random_float(key + 1, 107, 40) : random_float(key + 1, 123, 8);
    // Subtracting the rounded product leaves zero, unless the device fuses the multiply and the add.
    sample[2] = ordinary ? evaluate(MOTE_OP_neg, evaluate(MOTE_OP_mul, sample[0], sample[1]), 0) : 0;
}

// A flaw that no correction can cure is reported before one that a correction can.
static void judge_probes(const uint32_t *results, MoteClVerdict *verdict) {
    static const char *const reasons[PROBE_COUNT] = {
        [PROBE_MULTIPLY_ADD] = "it does not round a multiply and an add one by one",
        [PROBE_DIVIDE] = "its division is not correctly rounded",
        [PROBE_SQRT] = "its square root is not correctly rounded",
    };
    for (uint32_t probe = 0; probe < PROBE_COUNT; probe++) {
        for (uint32_t number = 0; number < SAMPLE_COUNT; number++) {
            uint32_t sample[SAMPLE_WORDS];
            make_sample(number, sample);
            uint32_t expected = probe == PROBE_DIVIDE ? evaluate(MOTE_OP_div, sample[0], sample[1])
                                : probe == PROBE_SQRT
                                    ? evaluate(MOTE_OP_sqrt, sample[0], 0)
                                    : evaluate(MOTE_OP_add, evaluate(MOTE_OP_mul, sample[0], sample[1]), sample[2]);
            if (results[number * PROBE_COUNT + probe] != expected) {
                bool flushes = probe == PROBE_MULTIPLY_ADD && number >= ORDINARY_SAMPLES;
                snprintf(verdict->reason, sizeof verdict->reason, "%s",
                         flushes ? "it flushes denormals to zero" : reasons[probe]);
                verdict->may_be_corrected = probe != PROBE_MULTIPLY_ADD;
                return;
            }
        }
    }
}

static bool test_arithmetic(MoteClBackend *opencl, MoteClVerdict *verdict, MoteError *error) {
    MoteClList *list = mote_opencl_begin_operation(&opencl->base);
    const ProbeArguments arguments = {list->plan_words, SAMPLE_COUNT,
                                      mote_list_add_results(&list->base, (uint64_t)SAMPLE_COUNT * PROBE_COUNT)};
    for (uint32_t number = 0; number < SAMPLE_COUNT; number++) {
        uint32_t sample[SAMPLE_WORDS];
        make_sample(number, sample);
        mote_cl_add_words(list, sample, SAMPLE_WORDS);
    }
    MoteClLaunch launch = mote_cl_utility_launch(list, MOTE_CL_PROBE_ARITHMETIC, (MoteClSegments){0},
                                                 mote_cl_add_arguments(list, &arguments, sizeof arguments));
    launch.grid.groups = SAMPLE_COUNT / launch.grid.group_size;
    mote_cl_add_launch(list, &launch);
    if (!mote_opencl_end_operation(&opencl->base, error)) {
        return false;
    }
    judge_probes(list->base.results + arguments.results, verdict);
    return true;
}

// The effect

enum { INSTANCES = 2, STEPS = 3, MOST_WORDS = 2048 };

typedef struct Playback {
    MoteWorld *world;
    MoteInstance instance; // The last one.
    uint64_t hash;
} Playback;

static bool play(Playback *playback, MoteBackend *backend, const MoteEffect *effect, MoteAllocator allocator,
                 MoteError *error) {
    playback->world = mote_world_create(&(MoteWorldDesc){.backend = backend, .allocator = allocator}, error);
    bool played = playback->world != NULL;
    for (uint32_t seed = 0; played && seed < INSTANCES; seed++) {
        playback->instance = mote_instance_create(playback->world, effect, &(MoteInstanceDesc){.seed = seed}, error);
        played = mote_instance_is_valid(playback->world, playback->instance);
    }
    for (uint32_t step = 0; played && step < STEPS; step++) {
        played = mote_world_step(playback->world, 0.1F, error);
    }
    return played && mote_world_hash(playback->world, &playback->hash, error);
}

// Names the first attribute of the first table in which the two differ, as a hint to what the driver gets wrong.
static const char *find_difference(const Playback playbacks[2], const MoteEffect *effect) {
    uint32_t table = effect->emitters[0].table;
    const MoteLayout *layout = &effect->tables[table].layout;
    if (mote_instance_counts(playbacks[0].world, playbacks[0].instance, table).rows !=
        mote_instance_counts(playbacks[1].world, playbacks[1].instance, table).rows) {
        return "the number of particles";
    }
    for (const MoteVariable *variable = layout->variables; variable < layout->variables + layout->variable_count;
         variable++) {
        uint32_t words[2][MOST_WORDS] = {{0}};
        for (size_t side = 0; side < 2; side++) {
            mote_instance_read(playbacks[side].world, playbacks[side].instance, table, variable->name, words[side],
                               sizeof words[side], NULL);
        }
        if (memcmp(words[0], words[1], sizeof words[0]) != 0) {
            return variable->name;
        }
    }
    return "events or cells";
}

static bool test_effect(MoteClBackend *opencl, MoteClVerdict *verdict, MoteError *error) {
    MoteAllocator allocator = opencl->queue.allocator;
    Playback playbacks[2] = {{0}};
    MoteEffect *effect = mote_effect_load(mote_cl_self_test_effect, mote_cl_self_test_effect_size, &allocator, error);
    MoteBackend *reference = effect ? mote_backend_create_reference(&allocator, error) : NULL;
    bool tested = reference && play(&playbacks[0], reference, effect, allocator, error) &&
                  play(&playbacks[1], &opencl->base, effect, allocator, error);
    if (tested && playbacks[0].hash != playbacks[1].hash) {
        snprintf(verdict->reason, sizeof verdict->reason, "a test effect differs from the reference, first in %s",
                 find_difference(playbacks, effect));
        verdict->may_be_corrected = true;
    }
    mote_world_destroy(playbacks[0].world);
    mote_world_destroy(playbacks[1].world);
    mote_backend_destroy(reference);
    mote_effect_destroy(effect);
    return tested;
}

bool mote_opencl_self_test(MoteClBackend *opencl, MoteClVerdict *verdict, MoteError *error) {
    *verdict = (MoteClVerdict){0};
    return test_arithmetic(opencl, verdict, error) && (verdict->reason[0] || test_effect(opencl, verdict, error));
}
