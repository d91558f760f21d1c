// Tests whether a device's arithmetic is exact. A driver's claims are not enough, so the results of
// kernels/self_test.cl on fixed pseudo-random samples are compared with the host's.
#include "backends/opencl/device/opencl.h"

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

static const char *why_inexact(const uint32_t *results) {
    static const char *const reasons[PROBE_COUNT] = {
        [PROBE_MULTIPLY_ADD] = "it does not round a multiply and an add one by one",
        [PROBE_DIVIDE] = "its division is not correctly rounded",
        [PROBE_SQRT] = "its square root is not correctly rounded",
    };
    for (uint32_t number = 0; number < SAMPLE_COUNT; number++) {
        uint32_t sample[SAMPLE_WORDS];
        make_sample(number, sample);
        const uint32_t expected[PROBE_COUNT] = {
            [PROBE_MULTIPLY_ADD] = evaluate(MOTE_OP_add, evaluate(MOTE_OP_mul, sample[0], sample[1]), sample[2]),
            [PROBE_DIVIDE] = evaluate(MOTE_OP_div, sample[0], sample[1]),
            [PROBE_SQRT] = evaluate(MOTE_OP_sqrt, sample[0], 0),
        };
        for (uint32_t probe = 0; probe < PROBE_COUNT; probe++) {
            if (results[number * PROBE_COUNT + probe] != expected[probe]) {
                return number < ORDINARY_SAMPLES ? reasons[probe] : "it flushes denormals to zero";
            }
        }
    }
    return NULL;
}

bool mote_opencl_self_test(MoteClBackend *opencl, const char **reason, MoteError *error) {
    enum { ALL_SAMPLE_WORDS = SAMPLE_COUNT * SAMPLE_WORDS, ALL_RESULT_WORDS = SAMPLE_COUNT * PROBE_COUNT };
    MoteClQueue *queue = &opencl->queue;
    uint32_t *samples = mote_cl_queue_begin_upload(queue, ALL_SAMPLE_WORDS, error);
    for (size_t number = 0; samples && number < SAMPLE_COUNT; number++) {
        make_sample((uint32_t)number, samples + number * SAMPLE_WORDS);
    }
    if (!samples || !mote_cl_queue_upload(queue, MOTE_CL_SCRATCH_PLAN, samples, ALL_SAMPLE_WORDS, error) ||
        !mote_cl_queue_reserve(queue, MOTE_CL_SCRATCH_LIST, ALL_RESULT_WORDS, error)) {
        return false;
    }
    MoteClLaunch launch = {.queue = queue, .kernel = &opencl->utilities[MOTE_CL_PROBE_ARITHMETIC]};
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_PLAN);
    mote_cl_pass_word(&launch, SAMPLE_COUNT);
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_LIST);
    size_t group_size = launch.kernel->max_group_size;
    uint32_t results[ALL_RESULT_WORDS];
    if (!mote_cl_launch(&launch, (size_t)mote_cl_divide_up(SAMPLE_COUNT, group_size), group_size, 1, error) ||
        !mote_cl_queue_read_scratch(queue, MOTE_CL_SCRATCH_LIST, 0, ALL_RESULT_WORDS * sizeof(uint32_t), results,
                                    error)) {
        return false;
    }
    *reason = why_inexact(results);
    return true;
}
