// Rebuilds the pools of constants and source lines in canonical form: each entry once, in the order of first use.
#include "compiler/codegen/writer.h"

typedef struct PoolBuilder {
    CodeWriter writer;        // The writer of the new pools.
    MoteEffect old;           // The effect with its old pools.
    Map constants;            // From a scalar type and its words to the new MoteOperand.
    Map origins;              // From the text of a source line to its new index.
    uint32_t *origin_numbers; // The new index of each old source line, or 0 until it is first used.
} PoolBuilder;

// Points a constant operand into the new pool. The slots of a wide operand stay consecutive.
static void intern_operand(PoolBuilder *pools, MoteOperand *operand, uint32_t width) {
    if (mote_operand_space(*operand) != MOTE_SPACE_CONSTANT) {
        return;
    }
    CodeWriter *writer = &pools->writer;
    uint32_t first = mote_operand_offset(*operand);
    assert(width <= MOTE_MAX_OPERAND_WIDTH && first + width <= pools->old.constant_count);
    uint32_t key[1 + MOTE_MAX_OPERAND_WIDTH] = {pools->old.constant_scalars[first]};
    memcpy(key + 1, pools->old.constants + first, width * sizeof *key);
    void **known = mote_map_entry(writer->heap, &pools->constants, key, (1 + width) * sizeof *key);
    if (!*known) {
        MoteOperand next = mote_operand(MOTE_SPACE_CONSTANT, writer->effect->constant_count);
        *known = mote_copy(writer->heap, &next, sizeof next);
        for (uint32_t i = 0; i < width; i++) {
            mote_add_constant(writer, key[0], key[1 + i]);
        }
    }
    *operand = *(MoteOperand *)*known;
}

// Returns the new index of a source line. Index 0 stands for an unknown line.
static uint32_t intern_origin(PoolBuilder *pools, uint32_t index) {
    assert(index < pools->old.origin_count);
    Heap *heap = pools->writer.heap;
    MoteEffect *effect = pools->writer.effect;
    const MoteSourceLine *origin = &pools->old.origins[index];
    uint32_t *number = &pools->origin_numbers[index];
    if (*number == 0 && (origin->line > 0 || *origin->module)) {
        const char *key = mote_format(heap, "%u %s %s", origin->line, origin->module, origin->file);
        void **known = mote_name_entry(heap, &pools->origins, key);
        if (!*known) {
            effect->origins = mote_grow(heap, effect->origins, effect->origin_count, sizeof *effect->origins);
            effect->origins[effect->origin_count] =
                (MoteSourceLine){mote_storable_name(heap, origin->file), origin->module, origin->line};
            *number = effect->origin_count++;
            *known = number;
        }
        *number = *(uint32_t *)*known;
    }
    return *number;
}

static void intern_program(PoolBuilder *pools, MoteProgram *program) {
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        MoteInstruction *instruction = &program->instructions[i];
        const MoteOperandRule *rules = mote_op_info(instruction->op)->signature.sources;
        intern_operand(pools, &instruction->sources[0], rules[0].width);
        intern_operand(pools, &instruction->sources[1], rules[1].width);
        program->origins[i] = intern_origin(pools, program->origins[i]);
    }
}

void mote_canonicalize_pools(CodeWriter *writer) {
    MoteEffect *effect = writer->effect;
    PoolBuilder pools = {.old = *effect};
    pools.origin_numbers = mote_new_array(writer->heap, effect->origin_count, sizeof *pools.origin_numbers);
    pools.writer = mote_new_writer(writer->compiler, effect, writer->location);
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        MoteStage *stage = &effect->stages[i];
        intern_operand(&pools, &stage->iterations, 1);
        intern_operand(&pools, &stage->repeat_times, 1);
        intern_program(&pools, &stage->setup);
        intern_program(&pools, &stage->body);
        for (uint32_t event = 0; event < stage->event_count; event++) {
            for (uint32_t slot = 0; slot < stage->events[event].payload_count; slot++) {
                intern_operand(&pools, &stage->events[event].payload[slot], 1);
            }
        }
    }
}
