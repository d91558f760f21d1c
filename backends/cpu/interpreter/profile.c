// Runs instructions one at a time and reads the clock between them, for the profile of `mote bench`.
#include "backends/cpu/interpreter/machine.h"
#include "vm/clock.h"

// Measures the cost of reading the clock. That takes longer than most instructions, so it must be subtracted.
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

void mote_machine_profile(MoteMachine *machine, const MoteCpuInstruction *first) {
    int64_t cost = clock_cost();
    int64_t before = mote_nanoseconds();
    for (const MoteCpuInstruction *ip = first; ip;) {
        const uint32_t *origin = mote_plan_origins(machine->plan) + ip->origin;
        MoteCpuInstruction alone = *ip;
        alone.next[0] = alone.next[1] = mote_handle_pause;
        const MoteCpuInstruction *next = alone.run(&alone, machine);
        ip = next == &alone + 1 ? ip + 1 : next;
        int64_t after = mote_nanoseconds();
        double seconds = after - before > cost ? (double)(after - before - cost) * 1e-9 : 0;
        for (uint32_t i = 0; i < origin[0]; i++) {
            machine->dispatch->profile[origin[1 + i]] += seconds / origin[0];
        }
        before = after;
    }
}
