// Computes the operations on which devices differ. Each sample has three floats, and gets a result for each probe.

kernel void probe_arithmetic(global const float *samples, uint sample_count, global float *results) {
    size_t sample = get_global_id(0);
    if (sample < sample_count) {
        float a = samples[3 * sample];
        float b = samples[3 * sample + 1];
        float c = samples[3 * sample + 2];
        // The multiply and the add are one expression, because that is where a compiler is most likely to fuse them.
        results[PROBE_COUNT * sample + PROBE_MULTIPLY_ADD] = a * b + c;
        results[PROBE_COUNT * sample + PROBE_DIVIDE] = op_div(a, b);
        results[PROBE_COUNT * sample + PROBE_SQRT] = op_sqrt(a);
    }
}
