// Assembles a stage: the declarations and lines of its setup, and then those of its body.
#include <stdlib.h>

#include "compiler/assemble/assemble.h"

// Declarations

static Value new_variable(Lowering *lowering, CodeWriter *writer, MoteSpace space, MoteType type) {
    return mote_inputs(lowering->ir, type, mote_new_slots(writer, space, type));
}

static void declare(Lowering *lowering, CodeWriter *writer, const Syntax *declaration) {
    if (!strchr(declaration->name, '.')) {
        if (declaration->kind == SYNTAX_CONSTANT) {
            Value value =
                declaration->value ? mote_lower_constant(lowering->model, declaration->value, NULL) : MOTE_NO_VALUE;
            value = mote_convert(lowering->ir, value, declaration->type, declaration->location);
            mote_bind(lowering, declaration, value)->write_error = "it is const";
        } else {
            mote_bind(lowering, declaration, new_variable(lowering, writer, MOTE_SPACE_LOCAL, declaration->type));
        }
        return;
    }
    NameRef reference = mote_declare(lowering, declaration);
    Variable *variable = reference.variable;
    bool is_transient = reference.space == NAMESPACE_TRANSIENT;
    if (variable && variable->generation != lowering->generation &&
        (is_transient || reference.space == NAMESPACE_LOCAL)) {
        bool is_uniform = is_transient && writer->program == &lowering->stage->record->setup;
        mote_init_variable(
            lowering, variable,
            new_variable(lowering, writer, is_uniform ? MOTE_SPACE_UNIFORM : MOTE_SPACE_LOCAL, variable->type));
    }
}

// Declares the variables of a program, including those that operands declare. Slots are numbered in that order.
static void declare_all(Lowering *lowering, CodeWriter *writer, List lines) {
    bool reads_alive = false;
    for (uint32_t i = 0; i < lines.count; i++) {
        const Syntax *line = lines.items[i];
        writer->location = line->location;
        if (mote_declares_variable(line)) {
            declare(lowering, writer, line);
        }
        for (uint32_t j = 0; line->kind == SYNTAX_INSTRUCTION && j < line->arguments.count; j++) {
            const Syntax *operand = line->arguments.items[j];
            if (mote_declares_variable(operand)) {
                declare(lowering, writer, operand);
            }
            reads_alive |= operand->kind == SYNTAX_NAME && (mote_streq(operand->name, "Particles.Alive") ||
                                                            mote_streq(operand->name, "StackContext.Alive"));
        }
    }
    if (reads_alive && mote_over_particles(lowering) &&
        !mote_find_variable(&lowering->stage->table->columns, "Alive")) {
        lowering->killed.value = new_variable(lowering, writer, MOTE_SPACE_LOCAL, (MoteType){MOTE_BOOL, 1}).parts[0];
    }
}

// Lines

// Parses the `//@` comment with which a disassembly keeps an instruction's source line:
//
//   origin = (file ":" line)? ("(" module ")")?
static bool parse_origin(Heap *heap, const char *comment, MoteSourceLine *origin) {
    comment += *comment == ' ';
    char *text = mote_copy(heap, comment, strlen(comment));
    size_t size = strlen(text);
    char *bracket = size > 0 && text[size - 1] == ')' ? strrchr(text, '(') : NULL;
    *origin = (MoteSourceLine){"", "", 0};
    if (bracket) {
        text[size - 1] = '\0';
        bracket[bracket > text && bracket[-1] == ' ' ? -1 : 0] = '\0';
        origin->module = bracket + 1;
    }
    char *colon = strrchr(text, ':');
    char *end = text;
    if (colon) {
        unsigned long long line = strtoull(colon + 1, &end, 10);
        *colon = '\0';
        origin->file = text;
        origin->line = line <= UINT32_MAX ? (uint32_t)line : 0;
    }
    return !*end && (!colon || origin->line > 0) && (!bracket || mote_is_name(origin->module));
}

static void set_origin(Lowering *lowering, CodeWriter *writer, const Syntax *line) {
    MoteSourceLine *origin = mote_new(lowering->heap, sizeof *origin);
    mote_set_origin(lowering, line->location);
    bool has_origin = line->kind == SYNTAX_INSTRUCTION && line->origin;
    if (!has_origin || !parse_origin(lowering->heap, line->origin, origin)) {
        *origin = *lowering->ir->origin;
    }
    writer->origin = origin;
    writer->location = line->location;
}

// A declaration with a value is also a `mov`, unless it is a plain constant.
static void assemble_line(Lowering *lowering, CodeWriter *writer, const Syntax *line) {
    set_origin(lowering, writer, line);
    if (line->kind == SYNTAX_INSTRUCTION) {
        mote_assemble_instruction(lowering, writer, line);
    } else if (mote_declares_variable(line) && line->value &&
               (line->kind == SYNTAX_VARIABLE || strchr(line->name, '.'))) {
        void *operands[] = {(void *)line, line->value};
        Syntax move = {
            .kind = SYNTAX_INSTRUCTION, .location = line->location, .name = "mov", .arguments = {operands, 2}};
        mote_assemble_instruction(lowering, writer, &move);
    }
}

static void assemble_lines(Lowering *lowering, CodeWriter *writer, List lines) {
    Scope outer = mote_open_scope(lowering);
    declare_all(lowering, writer, lines);
    for (uint32_t i = 0; i < lines.count; i++) {
        assemble_line(lowering, writer, lines.items[i]);
    }
    mote_close_scope(lowering, outer);
    writer->origin = NULL;
    writer->location = lowering->stage->location;
}

// The two programs

// Returns the lines of the stage's `setup` block, and reports any block that is not allowed.
static List setup_lines(Compiler *compiler, List lines, bool is_allowed) {
    List found = {0};
    for (uint32_t i = 0; i < lines.count; i++) {
        const Syntax *line = lines.items[i];
        if (line->kind == SYNTAX_SETUP && !is_allowed) {
            mote_error_at(compiler, line->location, "only a stage over particles or cells has a 'setup', and just one");
        } else if (line->kind == SYNTAX_SETUP) {
            found = line->items;
            is_allowed = false;
            setup_lines(compiler, found, false);
        }
    }
    return found;
}

// Computes the stage's counts at the end of the setup. The runtime cannot read a local, so those move to uniforms.
static void assemble_counts(Lowering *lowering, CodeWriter *writer) {
    MoteOperand counts[2] = {0};
    mote_lower_counts(lowering);
    mote_materialize(lowering, writer, lowering->ir->counts, 2, counts);
    for (uint32_t i = 0; i < 2; i++) {
        if (mote_operand_space(counts[i]) == MOTE_SPACE_LOCAL) {
            MoteOperand local = counts[i];
            counts[i] = mote_new_slots(writer, MOTE_SPACE_UNIFORM, mote_ints(1));
            mote_write(writer, MOTE_OP_mov, counts[i], local, 0);
        }
    }
    writer->stage->iterations = counts[0];
    writer->stage->repeat_times = counts[1];
}

// The setup and the body each have their own Local namespace.
static void swap_locals(Stage *stage) {
    VariableSet locals = stage->locals;
    stage->locals = stage->setup_locals;
    stage->setup_locals = locals;
}

void mote_assemble_stage(Model *model, Stage *stage, CodeWriter *writer) {
    Lowering *lowering = mote_begin_lowering(model, stage);
    List lines = stage->syntax ? stage->syntax->body->items : (List){0};
    lowering->in_assembly = true;
    mote_begin_writing(writer, stage->record, stage->location);

    swap_locals(stage);
    assemble_lines(lowering, writer, setup_lines(model->compiler, lines, stage->table != NULL));
    swap_locals(stage);
    assemble_counts(lowering, writer);
    mote_add_defaults(lowering, writer);

    writer->program = &stage->record->body;
    assemble_lines(lowering, writer, lines);
    mote_check_source_space(lowering);
    mote_add_defaults(lowering, writer);
}
