// Runs steps with a clock between them, for the profile of `mote bench`.
#include "backends/cpu/machine.h"
#include "vm/clock.h"

// Reading the clock takes longer than most steps, and would make them all look alike if it were counted.
static int64_t clock_cost(void) {
    int64_t least = INT64_MAX;
    int64_t before = mote_nanoseconds();
    for (int i = 0; i < 4; i++) {
        int64_t after = mote_nanoseconds();
        least = after - before < least ? after - before : least;
        before = after;
    }
    return least;
}

void mote_machine_profile(MoteMachine *machine, const MoteStep *first) {
    int64_t cost = clock_cost();
    int64_t before = mote_nanoseconds();
    for (const MoteStep *step = first; step;) {
        const MoteOrigin *origin = &machine->plan->origins[step - machine->plan->steps];
        MoteStep alone = *step;
        alone.next[0] = alone.next[1] = mote_step_pause;
        const MoteStep *next = alone.run(&alone, machine);
        step = next == &alone + 1 ? step + 1 : next;
        int64_t after = mote_nanoseconds();
        double seconds = after - before > cost ? (double)(after - before - cost) * 1e-9 : 0;
        for (uint32_t i = 0; i < origin->count; i++) {
            machine->dispatch->profile[origin->instructions[i]] += seconds / origin->count;
        }
        before = after;
    }
}
