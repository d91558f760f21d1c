// Assembles one line: it resolves the mnemonic's overloads by the types of the operands, and writes the operator once
// for each component.
#include "compiler/assemble/assemble.h"

// The roles of an instruction's operands.
enum { RESULT, FIRST_SOURCE, SECOND_SOURCE, ROLE_COUNT };

typedef struct Line {
    MoteOp op;
    SourceLocation location;
    const Syntax *syntax[ROLE_COUNT]; // An operand that is absent is NULL.
    Value values[ROLE_COUNT];
} Line;

static MoteOperandRule rule_of(MoteOp op, uint32_t role) {
    const MoteSignature *signature = &mote_op_info(op)->signature;
    return role == RESULT ? signature->result : signature->sources[role - FIRST_SOURCE];
}

// The operator

// Returns the first operator from `op` on with this mnemonic, or MOTE_OP_COUNT.
static MoteOp next_overload(const char *mnemonic, MoteOp op) {
    while (op < MOTE_OP_COUNT && !mote_streq(mote_op_info(op)->mnemonic, mnemonic)) {
        op++;
    }
    return op;
}

static void report_unknown_operator(Compiler *compiler, const Syntax *syntax) {
    Suggestion suggestion = mote_begin_suggestion(compiler, syntax->name);
    for (MoteOp op = 0; op < MOTE_OP_COUNT; op++) {
        mote_suggest(&suggestion, mote_op_info(op)->mnemonic);
    }
    mote_unknown_name(compiler, syntax->location, "operator", &suggestion);
}

// Gives each operand its role, and checks their number.
static bool assign_roles(Compiler *compiler, const Syntax *syntax, Line *line) {
    uint32_t max = 0;
    for (uint32_t role = 0; role < ROLE_COUNT; role++) {
        if (rule_of(line->op, role).kind != MOTE_KIND_NONE) {
            line->syntax[role] = max < syntax->arguments.count ? syntax->arguments.items[max] : NULL;
            max++;
        }
    }
    uint32_t min = max - mote_op_info(line->op)->signature.optional;
    if (syntax->arguments.count < min || syntax->arguments.count > max) {
        mote_error_at(compiler, syntax->location, "'%s' takes %s%u %s%s, not %u", syntax->name,
                      min < max ? (min == 0 ? "0 or " : "1 or ") : "", max, max == 1 ? "operand" : "operands",
                      line->syntax[RESULT] && max > 1 ? ", the result first" : "", syntax->arguments.count);
        return false;
    }
    return true;
}

// Chooses among the operators with the line's mnemonic. The result's type counts more than the types of the sources.
static MoteOp best_overload(const Line *line) {
    const char *mnemonic = mote_op_info(line->op)->mnemonic;
    MoteOp best = line->op;
    uint32_t best_score = 0;
    for (MoteOp op = best; op < MOTE_OP_COUNT; op = next_overload(mnemonic, op + 1)) {
        bool fits[ROLE_COUNT];
        for (uint32_t role = 0; role < ROLE_COUNT; role++) {
            fits[role] =
                !line->syntax[role] || rule_of(op, role).kind == (MoteOperandKind)line->values[role].type.scalar;
        }
        uint32_t score = 2U * fits[RESULT] + (fits[FIRST_SOURCE] && fits[SECOND_SOURCE]);
        best = score > best_score ? op : best;
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

// The operands

// Returns the default of a source: true for a condition, 0 for a time in the step, and (0, 1) for a part of the step.
static Value default_source(IrGraph *ir, MoteOperandRule rule) {
    if (rule.kind == MOTE_KIND_BOOL) {
        return mote_scalar(mote_bool(ir, true));
    }
    Value part_of_step = mote_zero(ir, mote_floats(rule.width));
    part_of_step.parts[1] = mote_float(ir, 1);
    return part_of_step;
}

// Returns how often the operator is written. That is once if it takes whole vectors or has no result.
static uint32_t component_count(const Line *line) {
    bool is_wide = rule_of(line->op, FIRST_SOURCE).width > 1 || rule_of(line->op, SECOND_SOURCE).width > 1;
    return is_wide || !line->syntax[RESULT] ? 1 : line->values[RESULT].type.width;
}

// Converts a source implicitly, as the language would. A result, a column or a curve must have the right type already.
static bool convert_operand(Lowering *lowering, Line *line, uint32_t role) {
    MoteOperandRule rule = rule_of(line->op, role);
    Value *value = &line->values[role];
    SourceLocation location = line->syntax[role] ? line->syntax[role]->location : line->location;
    MoteType type = {line->values[RESULT].type.scalar, rule.width > 1 ? rule.width : component_count(line)};
    type.scalar = rule.kind < MOTE_KIND_NONE ? (MoteScalar)rule.kind : type.scalar;
    if (role != RESULT && rule.width > 0) {
        *value = mote_convert(lowering->ir, *value, type, location);
        return mote_is_value(*value);
    }
    if (rule.width == 0 && rule.kind != MOTE_KIND_COLUMN && value->type.width <= 1) {
        *value = mote_is_value(*value) ? mote_splat(value->parts[0], type.width) : *value;
        return true;
    }
    type.scalar = rule.kind == MOTE_KIND_CURVE ? MOTE_FLOAT : type.scalar;
    if (!mote_type_equal(value->type, type)) {
        const char *wanted = mote_type_name(type);
        const char *given = mote_type_name(value->type);
        mote_error_at(lowering->compiler, location, "this is %s, and here '%s' %s %s", given ? given : "of no type",
                      mote_op_info(line->op)->mnemonic, role == RESULT ? "gives" : "takes",
                      wanted ? wanted : "fewer components");
        return false;
    }
    return true;
}

// Lowers the operands, chooses the overload that fits them best, and converts them to its types.
static bool lower_operands(Lowering *lowering, Line *line) {
    bool valid = true;
    for (uint32_t role = 0; role < ROLE_COUNT; role++) {
        MoteOperandRule rule = rule_of(line->op, role);
        const Syntax *syntax = line->syntax[role];
        if (syntax) {
            line->values[role] = role == RESULT && rule.width > 0 ? mote_result_operand(lowering, syntax)
                                                                  : mote_source_operand(lowering, syntax, rule);
            valid &= mote_is_value(line->values[role]);
        } else if (rule.kind != MOTE_KIND_NONE) {
            line->values[role] = default_source(lowering->ir, rule);
        }
    }
    line->op = best_overload(line);
    for (uint32_t role = 0; valid && role < ROLE_COUNT; role++) {
        valid = convert_operand(lowering, line, role);
    }
    return valid;
}

// Writing

// `nodes` and `operands` hold the three roles of the first component, then those of the second, and so on.
static void write_components(Lowering *lowering, CodeWriter *writer, const Line *line) {
    assert(component_count(line) <= MATRIX_WIDTH);
    Node *nodes[ROLE_COUNT * MATRIX_WIDTH] = {0};
    MoteOperand operands[ROLE_COUNT * MATRIX_WIDTH] = {0};
    uint32_t size = ROLE_COUNT * component_count(line);
    for (uint32_t i = 0; i < size; i++) {
        const Value *value = &line->values[i % ROLE_COUNT];
        bool is_wide = i != RESULT && rule_of(line->op, i % ROLE_COUNT).width > 1;
        nodes[i] = is_wide ? mote_pack(lowering->ir, value->parts, value->type.width) : value->parts[i / ROLE_COUNT];
    }
    mote_materialize(lowering, writer, nodes, size, operands);
    // A source that an earlier component's result would overwrite is saved first.
    for (uint32_t i = 0; i < size; i++) {
        for (uint32_t result = 0; i % ROLE_COUNT != RESULT && result + ROLE_COUNT <= i; result += ROLE_COUNT) {
            if (nodes[i] && operands[i] == operands[result]) {
                operands[i] = mote_write_copy(writer, nodes[i]->key.scalar, operands[i]);
            }
        }
    }

    // A wide result whose slots are not consecutive is computed in new locals, and then moved.
    const Value *result = &line->values[RESULT];
    bool is_scattered = false;
    for (uint32_t i = 1; rule_of(line->op, RESULT).width > 1 && i < result->type.width; i++) {
        is_scattered |= result->parts[i]->key.word != operands[RESULT] + i;
    }
    operands[RESULT] = is_scattered ? mote_new_slots(writer, MOTE_SPACE_LOCAL, result->type) : operands[RESULT];
    for (uint32_t i = 0; is_scattered && mote_op_info(line->op)->signature.reads_result && i < result->type.width;
         i++) {
        mote_write(writer, MOTE_OP_mov, operands[RESULT] + i, result->parts[i]->key.word, 0);
    }
    for (uint32_t i = 0; i < size; i += ROLE_COUNT) {
        mote_write(writer, line->op, operands[i + RESULT], operands[i + FIRST_SOURCE], operands[i + SECOND_SOURCE]);
        mote_note_instruction(lowering, line->op, nodes[i + RESULT], nodes[i + FIRST_SOURCE], nodes[i + SECOND_SOURCE],
                              line->location);
    }
    for (uint32_t i = 0; is_scattered && i < result->type.width; i++) {
        mote_write(writer, MOTE_OP_mov, result->parts[i]->key.word, operands[RESULT] + i, 0);
    }

    // If the program reads Particles.Alive, a local records whether it has killed the particle.
    const Node *killed = lowering->killed.value;
    if (line->op == MOTE_OP_kill && !mote_is_constant(killed)) {
        mote_write(writer, MOTE_OP_or, killed->key.word, killed->key.word, operands[FIRST_SOURCE]);
    }
}

// Assembles `emit` or `send`, whose first operand has this form:
//
//   recipient = name ("(" name ":" operand ("," name ":" operand)* ")")?
static void assemble_event(Lowering *lowering, CodeWriter *writer, const Line *line, const Syntax *recipient) {
    if (recipient->kind != SYNTAX_NAME && recipient->kind != SYNTAX_CALL) {
        mote_error_at(lowering->compiler, recipient->location, "expected the name of an emitter or an event");
        return;
    }
    Table *target = mote_event_target(lowering, line->op, recipient);
    if (!target) {
        return;
    }
    List values = mote_event_payload(lowering, target, recipient);
    const Syntax *count = line->syntax[FIRST_SOURCE];
    Value births = count ? mote_source_operand(lowering, count, rule_of(line->op, FIRST_SOURCE)) : MOTE_NO_VALUE;
    births = mote_convert(lowering->ir, births, mote_ints(1), count ? count->location : line->location);
    mote_push(lowering->heap, &values, mote_is_value(births) ? births.parts[0] : NULL);
    MoteOperand *operands = mote_new_array(lowering->heap, values.count, sizeof *operands);
    mote_materialize(lowering, writer, (Node *const *)values.items, values.count, operands);
    MoteOperand site = mote_add_event(writer, target->index, operands, values.count - 1);
    mote_write(writer, line->op, site, operands[values.count - 1], 0);
}

void mote_assemble_instruction(Lowering *lowering, CodeWriter *writer, const Syntax *syntax) {
    Line line = {.op = next_overload(syntax->name, 0), .location = syntax->location};
    if (line.op == MOTE_OP_COUNT) {
        report_unknown_operator(lowering->compiler, syntax);
        return;
    }
    lowering->work = lowering->ir->node_count = 0; // In assembly, only instructions count toward the limit.
    bool is_valid =
        assign_roles(lowering->compiler, syntax, &line) && mote_check_allowed(lowering, line.op, line.location);
    if (is_valid && rule_of(line.op, RESULT).kind == MOTE_KIND_EVENT) {
        assemble_event(lowering, writer, &line, syntax->arguments.items[0]);
    } else if (is_valid && lower_operands(lowering, &line)) {
        write_components(lowering, writer, &line);
    } else if (mote_op_info(line.op)->op_class == MOTE_CLASS_CONTROL) {
        mote_write(writer, line.op, 0, 0, 0); // This keeps the blocks matched, so no second error follows.
    }
}
