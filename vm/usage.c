// Finds what a verified program reads and writes, so that the runtime prepares no more than that.
//
// One pass over the instructions appends to unsorted lists, which are then sorted and stripped of duplicates.
#include <stdlib.h>
#include <string.h>

#include "vm/link.h"

typedef struct UsageAnalysis {
    MoteEffect *effect;
    const MoteStage *stage;
    MoteUsage *usage; // Its lists grow outside the arena until the program has been walked.
    bool failed;
} UsageAnalysis;

static void add(UsageAnalysis *analysis, MoteIndexList *list, uint32_t item) {
    if (mote_reserve(&analysis->effect->arena.allocator, &list->items, (size_t)list->count + 1, sizeof *list->items)) {
        list->items[list->count++] = item;
    } else {
        analysis->failed = true;
    }
}

static int compare_items(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

// Sorts the list, removes its duplicates, and moves it into the arena.
static void finish_list(UsageAnalysis *analysis, MoteIndexList *list) {
    uint32_t *items = list->items;
    if (!items) {
        return;
    }
    qsort(items, list->count, sizeof *items, compare_items);
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        if (count == 0 || items[count - 1] != items[i]) {
            items[count++] = items[i];
        }
    }
    uint32_t *kept = mote_arena_allocate(&analysis->effect->arena, count, sizeof *kept);
    *list = (MoteIndexList){kept ? memcpy(kept, items, count * sizeof *kept) : NULL, kept ? count : 0};
    analysis->failed |= !kept;
    mote_release(&analysis->effect->arena.allocator, items);
}

static void use_table(UsageAnalysis *analysis, uint32_t table) {
    add(analysis, &analysis->usage->inputs, mote_start_slot(analysis->effect, table));
    add(analysis, &analysis->usage->inputs, mote_info_slot(analysis->effect, table, MOTE_INFO_ROWS));
}

static void use_lookup(UsageAnalysis *analysis, uint32_t table) {
    use_table(analysis, table);
    add(analysis, &analysis->usage->tables, table);
    analysis->usage->reads_itself |= table == analysis->stage->table;
}

static void use_search(UsageAnalysis *analysis, uint32_t table) {
    use_lookup(analysis, table);
    if (analysis->effect->tables[table].kind == MOTE_TABLE_HIERARCHY) {
        analysis->usage->casts = true;
        return;
    }
    add(analysis, &analysis->usage->searched, table);
    if (analysis->effect->tables[table].kind != MOTE_TABLE_NEIGHBORS) {
        add(analysis, &analysis->usage->inputs, mote_place_slot(analysis->effect, table, MOTE_PLACE_OLD_END));
        add(analysis, &analysis->usage->inputs, mote_place_slot(analysis->effect, table, MOTE_PLACE_NEW_START));
        analysis->usage->engine[MOTE_ENGINE_EXEC_INDEX] |= mote_stage_can_find_itself(analysis->stage, table);
    }
}

static void use_source(UsageAnalysis *analysis, MoteOperand operand) {
    uint32_t offset = mote_operand_offset(operand);
    uint32_t slot = mote_instance_slot(analysis->effect, analysis->stage, operand);
    if (slot != MOTE_NONE) {
        add(analysis, &analysis->usage->inputs, slot);
    }
    if (mote_operand_space(operand) == MOTE_SPACE_ENGINE) {
        analysis->usage->engine[offset] = true;
    } else if (mote_operand_space(operand) == MOTE_SPACE_TABLE) {
        use_search(analysis, offset);
    } else if (mote_operand_space(operand) == MOTE_SPACE_COLUMN) {
        MoteColumn column = analysis->effect->columns[offset];
        use_lookup(analysis, column.table);
        if (column.table == analysis->stage->table && analysis->stage->kind != MOTE_STAGE_PARTICLE_SPAWN) {
            add(analysis, &analysis->usage->read_copy, column.slot);
        }
    }
}

static void use_result(UsageAnalysis *analysis, MoteOperand operand) {
    uint32_t offset = mote_operand_offset(operand);
    if (mote_operand_space(operand) == MOTE_SPACE_ELEMENT) {
        add(analysis, &analysis->usage->written, offset);
    } else if (mote_operand_space(operand) == MOTE_SPACE_COLUMN) {
        add(analysis, &analysis->usage->scattered, offset);
        use_table(analysis, analysis->effect->columns[offset].table);
    } else if (mote_operand_space(operand) == MOTE_SPACE_EVENT) {
        const MoteEventSite *site = &analysis->stage->events[offset];
        for (uint32_t i = 0; i < site->payload_count; i++) {
            use_source(analysis, site->payload[i]);
        }
    }
}

// Visits each slot of an operand. An operand that is not a value has width 0, and is visited once.
static void for_each_slot(UsageAnalysis *analysis, MoteOperand operand, MoteOperandRule rule,
                          void (*visit)(UsageAnalysis *, MoteOperand)) {
    for (uint32_t i = 0; i == 0 || i < rule.width; i++) {
        visit(analysis, operand + i);
    }
}

static void use_instruction(UsageAnalysis *analysis, const MoteInstruction *instruction, uint32_t index) {
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    for_each_slot(analysis, instruction->sources[0], signature->sources[0], use_source);
    for_each_slot(analysis, instruction->sources[1], signature->sources[1], use_source);
    for_each_slot(analysis, instruction->result, signature->result, use_result);
    if (signature->reads_result) {
        for_each_slot(analysis, instruction->result, signature->result, use_source);
    }
    if (instruction->op == MOTE_OP_spawn_rate) {
        add(analysis, &analysis->usage->rates, index);
    }
    analysis->usage->kills |= instruction->op == MOTE_OP_kill;
    analysis->usage->loops |= instruction->op == MOTE_OP_loop;
    analysis->usage->spawns |= instruction->op == MOTE_OP_spawn || instruction->op == MOTE_OP_spawn_rate;
}

static bool analyze_program(MoteEffect *effect, const MoteStage *stage, const MoteProgram *program, MoteUsage *usage) {
    UsageAnalysis analysis = {effect, stage, usage, false};
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        use_instruction(&analysis, &program->instructions[i], i);
    }
    finish_list(&analysis, &usage->written);
    // So far the list has every slot that is read from other elements. Only those that are also written need a copy.
    uint32_t copied_count = 0;
    for (uint32_t i = 0; i < usage->read_copy.count; i++) {
        if (mote_index_list_find(usage->written, usage->read_copy.items[i]) != MOTE_NONE) {
            usage->read_copy.items[copied_count++] = usage->read_copy.items[i];
        }
    }
    usage->read_copy.count = copied_count;
    finish_list(&analysis, &usage->read_copy);
    finish_list(&analysis, &usage->inputs);
    finish_list(&analysis, &usage->tables);
    finish_list(&analysis, &usage->searched);
    finish_list(&analysis, &usage->scattered);
    finish_list(&analysis, &usage->rates);
    return !analysis.failed;
}

// Forwarding: render streams that merely copy a constant or an attribute

// Marks an output that cannot be forwarded. It is not a valid operand, and differs from 0, which during the pass marks
// an output that no instruction has named yet.
enum { NOT_FORWARDED = 1 };

static void forbid_forwarding(UsageAnalysis *analysis, MoteOperand operand) {
    if (mote_operand_space(operand) == MOTE_SPACE_OUTPUT) {
        analysis->stage->forwards[mote_operand_offset(operand)] = NOT_FORWARDED;
    }
}

static bool find_forwards(MoteEffect *effect, MoteStage *stage) {
    uint32_t count = effect->renderers[stage->renderer].streams.slot_count;
    stage->forwards = mote_arena_allocate(&effect->arena, count, sizeof *stage->forwards);
    if (!stage->forwards) {
        return false;
    }
    UsageAnalysis analysis = {.effect = effect, .stage = stage};
    uint32_t depth = 0;
    for (uint32_t i = 0; i < stage->body.instruction_count; i++) {
        const MoteInstruction *instruction = &stage->body.instructions[i];
        const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
        MoteSpace from = mote_operand_space(instruction->sources[0]);
        depth += instruction->op == MOTE_OP_if || instruction->op == MOTE_OP_loop;
        depth -= instruction->op == MOTE_OP_end;
        if (instruction->op == MOTE_OP_mov && depth == 0 &&
            (from == MOTE_SPACE_CONSTANT || from == MOTE_SPACE_ELEMENT) &&
            mote_operand_space(instruction->result) == MOTE_SPACE_OUTPUT &&
            !mote_stage_forwards(stage, instruction->result)) {
            stage->forwards[mote_operand_offset(instruction->result)] = instruction->sources[0];
        } else {
            for_each_slot(&analysis, instruction->sources[0], signature->sources[0], forbid_forwarding);
            for_each_slot(&analysis, instruction->sources[1], signature->sources[1], forbid_forwarding);
            for_each_slot(&analysis, instruction->result, signature->result, forbid_forwarding);
        }
    }
    for (uint32_t slot = 0; slot < count; slot++) {
        stage->forwards[slot] = stage->forwards[slot] == NOT_FORWARDED ? 0 : stage->forwards[slot];
    }
    return true;
}

bool mote_find_usage(MoteEffect *effect, MoteStage *stage) {
    // The runtime reads a stage's counts together with its setup, so they count as the setup's usage.
    const MoteOperand counts[] = {stage->iterations, stage->repeat_stages > 0 ? stage->repeat_times : 0};
    for (uint32_t i = 0; i < 2; i++) {
        if (mote_operand_space(counts[i]) == MOTE_SPACE_ENGINE) {
            stage->setup_usage.engine[mote_operand_offset(counts[i])] = true;
        }
    }
    return analyze_program(effect, stage, &stage->setup, &stage->setup_usage) &&
           analyze_program(effect, stage, &stage->body, &stage->usage) &&
           (stage->kind != MOTE_STAGE_RENDER || (find_forwards(effect, stage) && mote_find_dependences(effect, stage)));
}
