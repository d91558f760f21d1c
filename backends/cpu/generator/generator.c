// Runs the parts of the code generator, and decides how many vectors to interleave.
#include "backends/cpu/generator/generator.h"

#include <stdlib.h>
#include <string.h>

// Several vectors hide the latency of a long chain of operations. The processor does that by itself for a short one,
// which then gets one cache line of each column at a time. Instance stages have too few lanes to be worth more code.
static uint32_t choose_vectors(const MoteFragmentJob *job, const MoteVectorIr *lowered, const MoteTarget *target) {
    enum { SHORT_BODY_NODES = 64, MAX_BODY_NODES = 640 };
    bool is_short = job->ir->variant == MOTE_IR_MIXED || (lowered->count <= SHORT_BODY_NODES && job->fragment.loop_count == 0);
    uint32_t lanes = job->ir->variant == MOTE_IR_HOST ? 0 : is_short ? MOTE_ROW_ALIGNMENT : 2 * MOTE_ROW_ALIGNMENT;
    uint32_t vectors = lanes > target->vector_lanes ? lanes / target->vector_lanes : 1;
    while (vectors > 1 && vectors * lowered->count > MAX_BODY_NODES) {
        vectors--;
    }
    if (getenv("KV") && job->ir->variant == MOTE_IR_SINGLE) vectors = (uint32_t)atoi(getenv("KV"));
    if (getenv("KM") && job->ir->variant == MOTE_IR_MIXED) vectors = (uint32_t)atoi(getenv("KM"));
    return vectors;
}

static bool encode(MoteFragmentJob *job, const MoteVectorIr *lowered, MoteAssembler *assembler) {
    MoteSchedule schedule = {.code.allocator = lowered->allocator, .vectors = choose_vectors(job, lowered, assembler->target)};
    mote_interleave(lowered, &schedule);
    if (!schedule.code.failed) {
        mote_choose_residents(&schedule, assembler);
        assembler->has_loops = job->fragment.loop_count > 0;
        job->entry = mote_allocate_and_encode(&schedule, assembler);
    }
    mote_release(lowered->allocator, schedule.code.nodes);
    return !schedule.code.failed && !assembler->failed;
}

bool mote_generate(MoteFragmentJob *job, MoteAssembler *assembler, MoteArena *arena) {
    const MoteAllocator *allocator = assembler->allocator;
    MoteVectorBuilder *builder = mote_allocate(allocator, 1, sizeof *builder);
    if (!builder) {
        return false;
    }
    builder->code.allocator = allocator;
    builder->constants_pointer = (uint16_t)(job->register_count + MOTE_POINTER_CONSTANTS);
    if (mote_vector_begin(&builder->code, 3 * (job->end - job->first))) {
        mote_lower_fragment(job, builder);
    }
    uint32_t *constants = NULL;
    if (!builder->code.failed && encode(job, &builder->code, assembler)) {
        constants = mote_arena_allocate(arena, builder->constant_count, sizeof *constants);
    }
    if (constants) {
        memcpy(constants, builder->constants, builder->constant_count * sizeof *constants);
    }
    job->fragment.constants = constants;
    MOTE_RELEASE_ALL(allocator, builder->code.nodes, builder);
    return constants != NULL;
}
