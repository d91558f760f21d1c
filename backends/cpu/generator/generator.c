// Runs the parts of the code generator, and decides how many vectors to interleave.
#include "backends/cpu/generator/generator.h"

#include <string.h>

// Returns the lanes that one pass should have. Several vectors hide the latency of a long chain of operations, and
// share the work of control flow. In a divergent loop, though, they also wait for each other. The processor overlaps
// short passes by itself, and they are then best off with one cache line of each column.
static uint32_t choose_lanes(const MoteFragmentJob *job, const MoteVectorIr *lowered) {
    enum { SHORT_PASS_NODES = 64, LINE = MOTE_ROW_ALIGNMENT };
    if (job->ir->variant != MOTE_IR_SINGLE) {
        return job->ir->variant == MOTE_IR_HOST ? 0
                                                : LINE; // A block of instances has too few lanes to repay more code.
    }
    bool is_short = lowered->count <= SHORT_PASS_NODES;
    bool has_divergent_loop = false;
    for (const MoteIrNode *node = job->ir->nodes + job->first; node < job->ir->nodes + job->end; node++) {
        is_short &= node->op != MOTE_IR_loop && node->op != MOTE_IR_LINE_END;
        has_divergent_loop |= node->op == MOTE_IR_loop && node->divergent;
    }
    return is_short || job->fields ? LINE : job->fragment.loop_count > 0 && !has_divergent_loop ? 4 * LINE : 2 * LINE;
}

static uint32_t choose_vectors(const MoteFragmentJob *job, const MoteVectorIr *lowered, const MoteTarget *target) {
    enum { MAX_PASS_NODES = 768 };
    uint32_t vectors = choose_lanes(job, lowered) / target->vector_lanes;
    vectors = vectors < 1 ? 1 : vectors > MOTE_MAX_VECTORS ? MOTE_MAX_VECTORS : vectors;
    while (vectors > 1 && vectors * lowered->count > MAX_PASS_NODES) {
        vectors--;
    }
    return vectors;
}

static bool encode(MoteFragmentJob *job, const MoteVectorIr *lowered, MoteAssembler *assembler) {
    MoteSchedule schedule = {.code.allocator = lowered->allocator,
                             .vectors = choose_vectors(job, lowered, assembler->target)};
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
