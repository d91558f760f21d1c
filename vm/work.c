// Counts the work of a program in one forward pass, and finds which neighbour searches are iterations.
//
// A `within` gives one neighbour, and may have to test every candidate to find it. In the loop that the compiler
// writes, each call goes on where the last one stopped, so that all the calls together test each candidate once. Such a
// `within` is an iteration, and is charged only when it begins. Assembly can use it in other ways, and is then charged
// each time.
#include "vm/work.h"

#include "vm/nesting.h"

typedef struct WorkCounter {
    const MoteEffect *effect;
    const MoteStage *stage;
    MoteProgram *program;
    const MoteNesting *nesting;
    uint64_t *work_before; // For each instruction, the work of all that precede it.
    // For each local, element slot and output: one more than the index of the latest instruction that wrote it, or 0.
    uint32_t *last_writes;
    uint32_t element_slots;
} WorkCounter;

// Returns the operand's entry in `last_writes`, or NULL if a stage over elements cannot write it.
static uint32_t *last_write(const WorkCounter *counter, MoteOperand operand) {
    uint32_t *entry = counter->last_writes + mote_operand_offset(operand);
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_LOCAL: return entry;
    case MOTE_SPACE_ELEMENT: return entry + counter->program->local_count;
    case MOTE_SPACE_OUTPUT: return entry + counter->program->local_count + counter->element_slots;
    default: return NULL;
    }
}

static uint64_t work_of(const MoteEffect *effect, const MoteStage *stage, const MoteInstruction *instruction) {
    if (instruction->op == MOTE_OP_curve) { // It walks the keys.
        return effect->curve_columns[mote_operand_offset(instruction->sources[0])].key_count;
    }
    if (instruction->op == MOTE_OP_find) {
        return MOTE_WORK_OF_BISECTION;
    }
    if (mote_op_info(instruction->op)->signature.result.kind == MOTE_KIND_EVENT) {
        return MOTE_WORK_OF_EVENT + stage->events[mote_operand_offset(instruction->result)].payload_count;
    }
    return 1;
}

// Whether the loop opens with a `within` whose result is set to -1 whenever the loop is entered.
static bool opens_with_new_search(const WorkCounter *counter, uint32_t loop) {
    const MoteInstruction *search = &counter->program->instructions[loop + 1];
    uint32_t written = search->op == MOTE_OP_within ? *last_write(counter, search->result) : 0;
    if (written == 0 || counter->nesting[written - 1].scope != counter->nesting[loop].scope) {
        return false;
    }
    const MoteInstruction *reset = &counter->program->instructions[written - 1];
    return reset->op == MOTE_OP_mov && mote_operand_space(reset->sources[0]) == MOTE_SPACE_CONSTANT &&
           counter->effect->constants[mote_operand_offset(reset->sources[0])] == UINT32_MAX;
}

// Whether nothing else in the loop that has just ended wrote the result or the query of the `within` that it opens
// with.
static bool leaves_search_alone(const WorkCounter *counter, uint32_t loop) {
    const MoteInstruction *search = &counter->program->instructions[loop + 1];
    bool alone = *last_write(counter, search->result) == loop + 2;
    for (uint32_t i = 0; i < mote_op_info(MOTE_OP_within)->signature.sources[1].width; i++) {
        const uint32_t *written = last_write(counter, search->sources[1] + i);
        alone &= !written || *written <= loop;
    }
    return alone;
}

static void find_charges(const WorkCounter *counter) {
    const MoteProgram *program = counter->program;
    for (uint32_t at = 0; at < program->instruction_count; at++) {
        const MoteInstruction *instruction = &program->instructions[at];
        uint32_t opener = counter->nesting[at].partner;
        counter->work_before[at + 1] = counter->work_before[at] + work_of(counter->effect, counter->stage, instruction);
        if (instruction->op == MOTE_OP_loop) {
            program->charges[at + 1].iterates = opens_with_new_search(counter, at);
        } else if (instruction->op == MOTE_OP_end && program->instructions[opener].op == MOTE_OP_loop) {
            uint64_t pass = counter->work_before[at + 1] - counter->work_before[opener + 1];
            program->charges[at].pass_work = pass < INT32_MAX ? (uint32_t)pass : INT32_MAX;
            program->charges[opener + 1].iterates =
                program->charges[opener + 1].iterates && leaves_search_alone(counter, opener);
        }
        for (uint32_t i = 0; i < mote_op_info(instruction->op)->signature.result.width; i++) {
            uint32_t *written = last_write(counter, instruction->result + i);
            if (written) {
                *written = at + 1;
            }
        }
    }
}

static uint64_t total_work(const MoteEffect *effect, const MoteStage *stage, const MoteProgram *program) {
    uint64_t work = 0;
    for (uint32_t at = 0; at < program->instruction_count; at++) {
        work += work_of(effect, stage, &program->instructions[at]);
    }
    return work;
}

bool mote_count_work(MoteEffect *effect, MoteStage *stage) {
    MoteProgram *body = &stage->body;
    stage->setup.work = total_work(effect, stage, &stage->setup);
    body->work = total_work(effect, stage, body);
    if (!mote_usage_is_metered(&stage->usage)) {
        return true;
    }
    MoteArena scratch = {.allocator = effect->arena.allocator};
    uint32_t element_slots = stage->table == MOTE_NONE ? 0 : effect->tables[stage->table].layout.slot_count;
    size_t writable = (size_t)body->local_count + element_slots + stage->output_count;
    WorkCounter counter = {
        .effect = effect,
        .stage = stage,
        .program = body,
        .nesting = mote_match_program(body, &scratch),
        .work_before = mote_arena_allocate(&scratch, (size_t)body->instruction_count + 1, sizeof(uint64_t)),
        .last_writes = mote_arena_allocate(&scratch, writable, sizeof(uint32_t)),
        .element_slots = element_slots,
    };
    body->charges = mote_arena_allocate(&effect->arena, body->instruction_count, sizeof *body->charges);
    bool allocated = counter.nesting && counter.work_before && counter.last_writes && body->charges;
    if (allocated) {
        find_charges(&counter);
    }
    mote_arena_release(&scratch);
    return allocated;
}
