// Runs the parts of the code generator, and decides how many vectors to interleave.
#include "backends/cpu/generator/generator.h"

#include <string.h>

// Whether most nodes wait for the one before, so that even two vectors leave the processor idle.
static bool is_one_chain(const MoteVectorIr *lowered) {
    enum { NODES_PER_LINK = 3 };
    uint16_t *depths = mote_allocate(lowered->allocator, lowered->count, sizeof *depths);
    uint32_t longest = 0;
    uint32_t varying = 0;
    for (uint32_t at = 1; depths && at < lowered->count; at++) {
        const MoteVectorNode *node = &lowered->nodes[at];
        for (uint32_t i = 0; !node->is_uniform && i < mote_primitive_info(node->op).source_count; i++) {
            uint16_t depth = (uint16_t)(depths[node->sources[i]] + 1);
            depths[at] = depth > depths[at] ? depth : depths[at];
        }
        varying += !node->is_uniform;
        longest = depths[at] > longest ? depths[at] : longest;
    }
    mote_release(lowered->allocator, depths);
    return longest * NODES_PER_LINK > varying;
}

// Returns the lanes that one pass should have. Several vectors hide the latency of a long chain of operations, and
// share the work of control flow. In a divergent loop, though, they also wait for each other. The processor overlaps
// short passes by itself, and they are then best off with one cache line of each column.
static uint32_t choose_lanes(const MoteFragmentJob *job, const MoteVectorIr *lowered, bool is_chain) {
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
    if (is_short || job->fields) {
        return LINE;
    }
    return !has_divergent_loop && (job->fragment.loop_count > 0 || is_chain) ? 4 * LINE : 2 * LINE;
}

// A pass that outgrows the processor's cache of decoded instructions runs slower, unless it is waiting anyway.
static uint32_t choose_vectors(const MoteFragmentJob *job, const MoteVectorIr *lowered, const MoteTarget *target) {
    enum { MAX_PASS_NODES = 768 };
    bool is_chain = is_one_chain(lowered);
    uint32_t vectors = choose_lanes(job, lowered, is_chain) / target->vector_lanes;
    vectors = vectors < 1 ? 1 : vectors > MOTE_MAX_VECTORS ? MOTE_MAX_VECTORS : vectors;
    while (vectors > 1 && vectors * lowered->count > (is_chain ? 2U : 1U) * MAX_PASS_NODES) {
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
