// Finds what a verified program touches, so that the player prepares no more than that.
#include <stdlib.h>
#include <string.h>

#include "vm/link.h"

typedef struct Survey {
    MoteEffect *effect;
    const MoteStage *stage;
    MoteUsage *usage; // Its lists grow outside the arena until the program has been walked.
    bool failed;
} Survey;

static void add(Survey *survey, MoteIndexList *list, uint32_t item) {
    if (mote_reserve(&survey->effect->arena.allocator, &list->items, (size_t)list->count + 1, sizeof *list->items)) {
        list->items[list->count++] = item;
    } else {
        survey->failed = true;
    }
}

static int compare_items(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

// Sorts the list, drops its repeats, and moves it into the arena.
static void settle(Survey *survey, MoteIndexList *list) {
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
    uint32_t *kept = mote_arena_allocate(&survey->effect->arena, count, sizeof *kept);
    *list = (MoteIndexList){kept ? memcpy(kept, items, count * sizeof *kept) : NULL, kept ? count : 0};
    survey->failed |= !kept;
    mote_release(&survey->effect->arena.allocator, items);
}

static void note_table(Survey *survey, uint32_t table) {
    add(survey, &survey->usage->inputs, mote_start_slot(survey->effect, table));
    add(survey, &survey->usage->inputs, mote_info_slot(survey->effect, table, MOTE_INFO_ROWS));
}

static void note_lookup(Survey *survey, uint32_t table) {
    note_table(survey, table);
    add(survey, &survey->usage->tables, table);
    survey->usage->reads_itself |= table == survey->stage->table;
}

static void note_source(Survey *survey, MoteOperand operand) {
    uint32_t offset = mote_operand_offset(operand);
    uint32_t slot = mote_instance_slot(survey->effect, survey->stage, operand);
    if (slot != MOTE_NONE) {
        add(survey, &survey->usage->inputs, slot);
    }
    if (mote_operand_space(operand) == MOTE_SPACE_ENGINE) {
        survey->usage->engine[offset] = true;
    } else if (mote_operand_space(operand) == MOTE_SPACE_TABLE) {
        note_lookup(survey, offset);
    } else if (mote_operand_space(operand) == MOTE_SPACE_COLUMN) {
        MoteColumn column = survey->effect->columns[offset];
        note_lookup(survey, column.table);
        if (column.table == survey->stage->table && survey->stage->kind != MOTE_STAGE_PARTICLE_SPAWN) {
            add(survey, &survey->usage->read_copy, column.slot);
        }
    }
}

static void note_result(Survey *survey, MoteOperand operand) {
    uint32_t offset = mote_operand_offset(operand);
    if (mote_operand_space(operand) == MOTE_SPACE_ELEMENT) {
        add(survey, &survey->usage->written, offset);
    } else if (mote_operand_space(operand) == MOTE_SPACE_COLUMN) {
        add(survey, &survey->usage->scattered, offset);
        note_table(survey, survey->effect->columns[offset].table);
    } else if (mote_operand_space(operand) == MOTE_SPACE_EVENT) {
        const MoteEventSite *site = &survey->stage->events[offset];
        for (uint32_t i = 0; i < site->payload_count; i++) {
            note_source(survey, site->payload[i]);
        }
    }
}

static void note_slots(Survey *survey, MoteOperand operand, MoteOperandRule rule, void (*note)(Survey *, MoteOperand)) {
    for (uint32_t i = 0; i == 0 || i < rule.width; i++) {
        note(survey, operand + i);
    }
}

static void note_instruction(Survey *survey, const MoteInstruction *instruction, uint32_t index) {
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    note_slots(survey, instruction->sources[0], signature->sources[0], note_source);
    note_slots(survey, instruction->sources[1], signature->sources[1], note_source);
    note_slots(survey, instruction->result, signature->result, note_result);
    if (signature->reads_result) {
        note_slots(survey, instruction->result, signature->result, note_source);
    }
    if (instruction->op == MOTE_OP_spawn_rate) {
        add(survey, &survey->usage->rates, index);
    }
    survey->usage->kills |= instruction->op == MOTE_OP_kill;
    survey->usage->loops |= instruction->op == MOTE_OP_loop;
    survey->usage->spawns |= instruction->op == MOTE_OP_spawn || instruction->op == MOTE_OP_spawn_rate;
}

static bool survey_program(MoteEffect *effect, const MoteStage *stage, const MoteProgram *program, MoteUsage *usage) {
    Survey survey = {effect, stage, usage, false};
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        note_instruction(&survey, &program->instructions[i], i);
    }
    settle(&survey, &usage->written);
    uint32_t frozen_count = 0;
    for (uint32_t i = 0; i < usage->read_copy.count; i++) {
        if (mote_index_list_find(usage->written, usage->read_copy.items[i]) != MOTE_NONE) {
            usage->read_copy.items[frozen_count++] = usage->read_copy.items[i];
        }
    }
    usage->read_copy.count = frozen_count;
    settle(&survey, &usage->read_copy);
    settle(&survey, &usage->inputs);
    settle(&survey, &usage->tables);
    settle(&survey, &usage->scattered);
    settle(&survey, &usage->rates);
    return !survey.failed;
}

// Render streams that are mere copies

enum { NOT_FORWARDED = 1 }; // No operand of a value, and not 0, which so far means that nothing has named the output.

static void rule_out(Survey *survey, MoteOperand operand) {
    if (mote_operand_space(operand) == MOTE_SPACE_OUTPUT) {
        survey->stage->forwards[mote_operand_offset(operand)] = NOT_FORWARDED;
    }
}

static bool find_forwards(MoteEffect *effect, MoteStage *stage) {
    uint32_t count = effect->renderers[stage->renderer].streams.slot_count;
    stage->forwards = mote_arena_allocate(&effect->arena, count, sizeof *stage->forwards);
    if (!stage->forwards) {
        return false;
    }
    Survey survey = {.effect = effect, .stage = stage};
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
            note_slots(&survey, instruction->sources[0], signature->sources[0], rule_out);
            note_slots(&survey, instruction->sources[1], signature->sources[1], rule_out);
            note_slots(&survey, instruction->result, signature->result, rule_out);
        }
    }
    for (uint32_t slot = 0; slot < count; slot++) {
        stage->forwards[slot] = stage->forwards[slot] == NOT_FORWARDED ? 0 : stage->forwards[slot];
    }
    return true;
}

bool mote_find_usage(MoteEffect *effect, MoteStage *stage) {
    // The counts of a stage are read beside its setup.
    const MoteOperand counts[] = {stage->iterations, stage->repeat_stages > 0 ? stage->repeat_times : 0};
    for (uint32_t i = 0; i < 2; i++) {
        if (mote_operand_space(counts[i]) == MOTE_SPACE_ENGINE) {
            stage->setup_usage.engine[mote_operand_offset(counts[i])] = true;
        }
    }
    return survey_program(effect, stage, &stage->setup, &stage->setup_usage) &&
           survey_program(effect, stage, &stage->body, &stage->usage) &&
           (stage->kind != MOTE_STAGE_RENDER || find_forwards(effect, stage));
}
