// Computes the operations on which devices differ. Each sample has three floats, and gets a result for each probe.

kernel void probe_arithmetic(COMMAND_PARAMETERS) {
    const ProbeArguments arguments = *ARGUMENTS(ProbeArguments);
    size_t sample = get_global_id(0);
    if (sample < arguments.sample_count) {
        float a = as_float(plan[arguments.samples + 3 * sample]);
        float b = as_float(plan[arguments.samples + 3 * sample + 1]);
        float c = as_float(plan[arguments.samples + 3 * sample + 2]);
        global uint *probes = results + arguments.results + PROBE_COUNT * sample;
        // The multiply and the add are one expression, because that is where a compiler is most likely to fuse them.
        probes[PROBE_MULTIPLY_ADD] = as_uint(a * b + c);
        probes[PROBE_DIVIDE] = as_uint(op_div(a, b));
        probes[PROBE_SQRT] = as_uint(op_sqrt(a));
    }
}
