// Finds the guard of an emitter_update, and evaluates it for one instance.
#include "runtime/storage/guard.h"

enum { MAX_TEST_INSTRUCTIONS = 16 };

// The verifier has made sure that a local is written before it is read.
static bool is_steady(const MoteEffect *effect, const MoteStage *stage, MoteOperand operand) {
    MoteSpace space = mote_operand_space(operand);
    return space == MOTE_SPACE_NONE || space == MOTE_SPACE_CONSTANT || space == MOTE_SPACE_LOCAL ||
           (space == MOTE_SPACE_EMITTER && mote_operand_scalar(effect, stage, &stage->body, operand) != MOTE_FLOAT);
}

static bool is_part_of_test(const MoteEffect *effect, const MoteStage *stage, const MoteInstruction *instruction) {
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    return mote_op_is_pure(instruction->op) && signature->sources[0].width == 1 &&
           mote_operand_space(instruction->result) == MOTE_SPACE_LOCAL &&
           is_steady(effect, stage, instruction->sources[0]) && is_steady(effect, stage, instruction->sources[1]);
}

// Whether the `if` at this index has no `else`, and ends where the program does.
static bool covers_the_rest(const MoteProgram *program, uint32_t at) {
    uint32_t depth = 1;
    while (depth > 0) {
        MoteOp op = program->instructions[++at].op;
        if (op == MOTE_OP_else && depth == 1) {
            return false;
        }
        depth += op == MOTE_OP_if || op == MOTE_OP_loop;
        depth -= op == MOTE_OP_end;
    }
    return at + 1 == program->instruction_count;
}

uint32_t mote_find_guard(const MoteEffect *effect, const MoteStage *stage) {
    const MoteProgram *body = &stage->body;
    for (uint32_t at = 0; at < body->instruction_count && at <= MAX_TEST_INSTRUCTIONS; at++) {
        const MoteInstruction *instruction = &body->instructions[at];
        if (instruction->op == MOTE_OP_if) {
            return is_steady(effect, stage, instruction->sources[0]) && covers_the_rest(body, at) ? at : MOTE_NONE;
        }
        if (!is_part_of_test(effect, stage, instruction)) {
            break;
        }
    }
    return MOTE_NONE;
}

typedef struct Evaluation {
    const MoteEffect *effect;
    const MoteStage *stage;
    const uint32_t *words;
    size_t stride;
    uint32_t results[MAX_TEST_INSTRUCTIONS];
} Evaluation;

// Returns a source of the instruction with that index.
static uint32_t source_of(const Evaluation *evaluation, uint32_t at, int source) {
    const MoteInstruction *instructions = evaluation->stage->body.instructions;
    MoteOperand operand = instructions[at].sources[source];
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_CONSTANT: return evaluation->effect->constants[mote_operand_offset(operand)];
    case MOTE_SPACE_EMITTER:
        return evaluation
            ->words[mote_instance_slot(evaluation->effect, evaluation->stage, operand) * evaluation->stride];
    default:
        while (at > 0 && instructions[at - 1].result != operand) {
            at--;
        }
        return at > 0 ? evaluation->results[at - 1] : 0;
    }
}

bool mote_guard_holds(const MoteEffect *effect, const MoteStage *stage, uint32_t guard, const uint32_t *words,
                      size_t stride) {
    Evaluation evaluation = {effect, stage, words, stride, {0}};
    for (uint32_t at = 0; at < guard; at++) {
        uint32_t a = source_of(&evaluation, at, 0);
        uint32_t b = source_of(&evaluation, at, 1);
        mote_op_evaluate(stage->body.instructions[at].op, &evaluation.results[at], &a, &b);
    }
    return source_of(&evaluation, guard, 0) != 0;
}
