// Disassembles instructions and operands. The effect has been verified, so no index is checked.
#include "opcodes/dialect_c.h"
#include "vm/disassemble.h"

void mote_list_line(MoteListing *listing, const char *text) {
    mote_text_print(&listing->text, "\n%*s%s", (int)listing->indent * 4, "", text);
}

static void list_scalar(MoteText *text, MoteScalar scalar, uint32_t word) {
    float value = float_of(word);
    if (scalar == MOTE_BOOL) {
        mote_text_print(text, "%s", word ? "true" : "false");
    } else if (scalar == MOTE_INT) {
        mote_text_print(text, "%d", (int32_t)word);
    } else if (isfinite(value)) {
        mote_text_add_float(text, value);
    } else {
        mote_text_print(text, "%s / 0.0", isnan(value) ? "0.0" : value < 0 ? "-1.0" : "1.0");
    }
}

// Prints what precedes component `index` of a constructor, or what follows the last. It prints nothing for a scalar.
static void punctuate(MoteListing *listing, MoteType type, uint32_t index) {
    if (type.width > 1) {
        const char *mark = index == 0 ? "(" : index < type.width ? ", " : ")";
        mote_text_print(&listing->text, "%s%s", index == 0 ? mote_type_name(type) : "", mark);
    }
}

void mote_list_value(MoteListing *listing, MoteType type, const uint32_t *words, size_t stride) {
    for (uint32_t i = 0; i < type.width; i++) {
        punctuate(listing, type, i);
        list_scalar(&listing->text, type.scalar, words[i * stride]);
    }
    punctuate(listing, type, type.width);
}

static void list_component(MoteListing *listing, uint32_t width, uint32_t component) {
    if (width > MOTE_MAX_OPERAND_WIDTH) {
        mote_text_print(&listing->text, "[%u][%u]", component / 4, component % 4);
    } else if (width > 1) {
        mote_text_print(&listing->text, ".%c", "xyzw"[component]);
    }
}

// Returns the variable that an operand is a component of, or NULL. `owner` receives the namespace before its name.
static const MoteVariable *variable_of(const MoteListing *listing, MoteOperand operand, const char **owner) {
    static const char *const namespaces[MOTE_SPACE_COUNT] = {
        [MOTE_SPACE_ENGINE] = "Engine",   [MOTE_SPACE_USER] = "User",         [MOTE_SPACE_SYSTEM] = "System",
        [MOTE_SPACE_EMITTER] = "Emitter", [MOTE_SPACE_ELEMENT] = "Particles", [MOTE_SPACE_OUTPUT] = "Render",
        [MOTE_SPACE_SOURCE] = "Source",
    };
    const MoteEffect *effect = listing->effect;
    const MoteStage *stage = listing->stage;
    uint32_t slot = mote_operand_offset(operand);
    *owner = namespaces[mote_operand_space(operand)];
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_ENGINE: return &mote_engine_value(slot)->variable;
    case MOTE_SPACE_USER: return mote_layout_variable_at(&effect->user, slot);
    case MOTE_SPACE_SYSTEM: return mote_layout_variable_at(&effect->system, slot);
    case MOTE_SPACE_EMITTER: return mote_layout_variable_at(&effect->emitters[stage->emitter].values, slot);
    case MOTE_SPACE_OUTPUT: return mote_layout_variable_at(&effect->renderers[stage->renderer].streams, slot);
    case MOTE_SPACE_SOURCE: return mote_layout_variable_at(&effect->emitters[stage->emitter].source, slot);
    case MOTE_SPACE_ELEMENT:
        *owner = mote_table_is_grid(&effect->tables[stage->table]) ? effect->tables[stage->table].name : *owner;
        return mote_layout_variable_at(&effect->tables[stage->table].layout, slot);
    default: return NULL;
    }
}

void mote_list_table(MoteListing *listing, uint32_t index) {
    const MoteTable *table = &listing->effect->tables[index];
    mote_text_print(&listing->text, "%s%s", mote_table_is(table, MOTE_TRAIT_PARAMETER) ? "User." : "", table->name);
}

static void list_column(MoteListing *listing, MoteColumn column) {
    const MoteTable *table = &listing->effect->tables[column.table];
    const MoteVariable *variable = mote_layout_variable_at(&table->layout, column.slot);
    mote_list_table(listing, column.table);
    if (!mote_table_is(table, MOTE_TRAIT_PARAMETER)) {
        mote_text_print(&listing->text, ".%s", variable->name);
    }
    list_component(listing, variable->type.width, column.slot - variable->slot);
}

void mote_list_operand(MoteListing *listing, MoteOperand operand) {
    static const char *const infos[] = {"Count", "Size.x", "Size.y", "Size.z"};
    const MoteEffect *effect = listing->effect;
    MoteText *text = &listing->text;
    uint32_t offset = mote_operand_offset(operand);
    const char *owner = NULL;
    const MoteVariable *variable = variable_of(listing, operand, &owner);
    if (variable) {
        mote_text_print(text, "%s.%s", owner, variable->name);
        list_component(listing, variable->type.width, offset - variable->slot);
        return;
    }
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_CONSTANT: list_scalar(text, effect->constant_scalars[offset], effect->constants[offset]); break;
    case MOTE_SPACE_LOCAL: mote_text_print(text, "Local.t%u", offset); break;
    case MOTE_SPACE_UNIFORM: mote_text_print(text, "Transient.u%u", offset); break;
    case MOTE_SPACE_COLUMN: list_column(listing, effect->columns[offset]); break;
    case MOTE_SPACE_TABLE: mote_list_table(listing, offset); break;
    case MOTE_SPACE_TABLE_INFO:
        mote_list_table(listing, offset / MOTE_INFO_COUNT);
        mote_text_print(text, ".%s", infos[offset % MOTE_INFO_COUNT]);
        break;
    default: {
        const MoteCurve *curve = &effect->curves[effect->curve_columns[offset].curve];
        mote_text_print(text, "%s", curve->name);
        list_component(listing, curve->width, effect->curve_columns[offset].component);
    }
    }
}

// Lists the operands by name if they are a whole variable, and otherwise as a constructor.
static void list_vector(MoteListing *listing, MoteType type, const MoteOperand *operands) {
    const char *owner = NULL;
    const MoteVariable *variable = variable_of(listing, operands[0], &owner);
    bool whole = variable && variable->type.scalar == MOTE_FLOAT && variable->type.width == type.width;
    for (uint32_t i = 0; whole && i < type.width; i++) {
        whole = operands[i] == mote_operand(mote_operand_space(operands[0]), variable->slot + i);
    }
    if (whole) {
        mote_text_print(&listing->text, "%s.%s", owner, variable->name);
        return;
    }
    for (uint32_t i = 0; i < type.width; i++) {
        punctuate(listing, type, i);
        mote_list_operand(listing, operands[i]);
    }
    punctuate(listing, type, type.width);
}

static void list_event(MoteListing *listing, const MoteEventSite *site) {
    const MoteTable *table = &listing->effect->tables[site->table];
    const MoteLayout *layout =
        table->kind == MOTE_TABLE_EMITTER ? &listing->effect->emitters[table->emitter].source : &table->layout;
    mote_list_table(listing, site->table);
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        const MoteVariable *variable = &layout->variables[i];
        mote_text_print(&listing->text, "%s%s: ", i == 0 ? "(" : ", ", variable->name);
        list_vector(listing, variable->type, site->payload + variable->slot);
    }
    mote_text_print(&listing->text, "%s", layout->variable_count > 0 ? ")" : "");
}

static void list_by_rule(MoteListing *listing, MoteOperand operand, MoteOperandRule rule) {
    if (rule.kind == MOTE_KIND_EVENT) {
        list_event(listing, &listing->stage->events[mote_operand_offset(operand)]);
    } else if (rule.width > 1) {
        const MoteOperand operands[] = {operand, operand + 1, operand + 2, operand + 3};
        list_vector(listing, (MoteType){(MoteScalar)rule.kind, rule.width}, operands);
    } else {
        mote_list_operand(listing, operand);
    }
}

static const char *scalar_name(const MoteListing *listing, MoteOperand operand) {
    return mote_type_name(
        (MoteType){mote_operand_scalar(listing->effect, listing->stage, listing->program, operand), 1});
}

// The assembler numbers locals and uniforms as they are declared, so none may be skipped. `next` is the first that is
// not declared yet.
static void declare_up_to(MoteListing *listing, MoteOperand *next, MoteOperand end) {
    for (; *next < end; ++*next) {
        mote_list_line(listing, scalar_name(listing, *next));
        mote_text_print(&listing->text, " ");
        mote_list_operand(listing, *next);
        mote_text_print(&listing->text, ";");
    }
}

static void list_origin(MoteListing *listing, uint32_t index) {
    const MoteSourceLine *origin = &listing->effect->origins[index];
    if (index != listing->origin) {
        mote_list_line(listing, "//@");
        if (origin->line > 0) {
            mote_text_print(&listing->text, " %s:%u", origin->file, origin->line);
        }
        if (origin->module[0]) {
            mote_text_print(&listing->text, " (%s)", origin->module);
        }
    }
    listing->origin = index;
}

// `next` is the first undeclared operand in the space of the result, or NULL if that space needs no declarations.
static void list_instruction(MoteListing *listing, const MoteInstruction *instruction, MoteOperand *next) {
    const MoteOpInfo *info = mote_op_info(instruction->op);
    const MoteSignature *signature = &info->signature;
    uint32_t width = signature->result.width;
    if (next) {
        declare_up_to(listing, next, instruction->result + (width > 1 ? width : 0));
    }
    mote_list_line(listing, info->mnemonic);
    bool has_result = signature->result.kind != MOTE_KIND_NONE;
    if (has_result) {
        mote_text_print(&listing->text, " ");
        if (next && *next == instruction->result) {
            mote_text_print(&listing->text, "%s ", scalar_name(listing, (*next)++));
        }
        list_by_rule(listing, instruction->result, signature->result);
    }
    for (uint32_t i = 0; i < 2 && signature->sources[i].kind != MOTE_KIND_NONE; i++) {
        mote_text_print(&listing->text, "%s", i > 0 || has_result ? ", " : " ");
        list_by_rule(listing, instruction->sources[i], signature->sources[i]);
    }
}

void mote_list_program(MoteListing *listing, const MoteProgram *program) {
    MoteOperand local = mote_operand(MOTE_SPACE_LOCAL, 0);
    MoteOperand uniform = mote_operand(MOTE_SPACE_UNIFORM, 0);
    listing->program = program;
    listing->origin = MOTE_NONE;
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        const MoteInstruction *instruction = &program->instructions[i];
        MoteOp op = instruction->op;
        MoteSpace space = mote_operand_space(instruction->result);
        list_origin(listing, program->origins[i]);
        listing->indent -= op == MOTE_OP_else || op == MOTE_OP_end;
        list_instruction(listing, instruction,
                         space == MOTE_SPACE_LOCAL ? &local : (space == MOTE_SPACE_UNIFORM ? &uniform : NULL));
        listing->indent += op == MOTE_OP_if || op == MOTE_OP_else || op == MOTE_OP_loop;
    }
    declare_up_to(listing, &local, mote_operand(MOTE_SPACE_LOCAL, program->local_count));
}
