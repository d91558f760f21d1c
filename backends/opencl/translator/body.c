// Translates the instructions of a stage's body into OpenCL C statements, in one forward pass.
//
// Each local becomes a variable, and the driver's compiler allocates registers. A pure operator becomes a call of its
// body in opcodes/. Structured control flow becomes `if` and `for`, or labels and `goto` where it is nested too deeply.
// The program has been verified, so its blocks match and its operands are in range.
#include "backends/opencl/translator/body.h"

#include <assert.h>

#include "opcodes/dialect_c.h"
#include "vm/nesting.h"

// Compilers limit the nesting of brackets: Clang to 256, and C promises only 127. Deeper blocks use labels.
enum { MAX_BRACE_DEPTH = 32 };

// A local is declared where it is first written, unless it is needed after that block has ended.
typedef struct LocalUsage {
    uint32_t first;  // The index of the first instruction that uses the local, plus one. 0 if none does.
    uint32_t writes; // The number of instructions that write the local.
    bool is_hoisted; // The local is live outside the block of its first use, so it is declared at the top.
} LocalUsage;

// An `if` or `loop` whose `end` has not been reached.
typedef struct OpenBlock {
    uint32_t opener; // The index of the `if` or `loop`, which numbers the block's labels.
    uint32_t loop;   // The depth of the innermost loop, which may be this block.
    bool has_else;
} OpenBlock;

typedef struct BodyWriter {
    const MoteEffect *effect;
    const MoteStage *stage;
    const uint64_t *curve_offsets;
    MoteText *text;
    LocalUsage *locals;
    const MoteNesting *nesting;
    OpenBlock *blocks; // The stack of open blocks, indexed by depth. Entry 0 stands for the whole body.
    uint32_t depth;
    uint32_t at; // The index of the instruction being written.
} BodyWriter;

// Locals

void mote_cl_visit_values(const MoteClTranslation *translation, void *context,
                          void (*visit)(void *context, uint32_t instruction, MoteOperand value, bool written)) {
    const MoteStage *stage = translation->stage;
    for (uint32_t at = 0; at < stage->body.instruction_count; at++) {
        if (translation->chosen && !translation->chosen[at]) {
            continue;
        }
        const MoteInstruction *instruction = &stage->body.instructions[at];
        const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
        for (uint32_t source = 0; source < 2; source++) {
            for (uint32_t i = 0; i < signature->sources[source].width; i++) {
                visit(context, at, instruction->sources[source] + i, false);
            }
        }
        if (signature->result.kind == MOTE_KIND_EVENT) {
            const MoteEventSite *site = &stage->events[mote_operand_offset(instruction->result)];
            for (uint32_t i = 0; i < site->payload_count; i++) {
                visit(context, at, site->payload[i], false);
            }
        }
        for (uint32_t i = 0; i < signature->result.width; i++) {
            if (signature->reads_result) {
                visit(context, at, instruction->result + i, false);
            }
            visit(context, at, instruction->result + i, true);
        }
    }
}

static void record_local_use(void *context, uint32_t instruction, MoteOperand value, bool written) {
    BodyWriter *body = context;
    if (mote_operand_space(value) != MOTE_SPACE_LOCAL) {
        return;
    }
    LocalUsage *local = &body->locals[mote_operand_offset(value)];
    if (local->first == 0) {
        *local = (LocalUsage){.first = instruction + 1, .is_hoisted = !written};
    }
    local->writes += written;
    uint32_t scope = body->nesting[local->first - 1].scope;
    local->is_hoisted |= scope != MOTE_NONE && instruction > body->nesting[scope].partner;
}

// Pieces of statements

static MoteClSpelling value(const BodyWriter *body, MoteOperand operand) {
    return mote_cl_spell_value(body->effect, body->stage, operand);
}

static MoteScalar scalar_of(const BodyWriter *body, MoteOperand operand) {
    return mote_operand_scalar(body->effect, body->stage, &body->stage->body, operand);
}

static MoteClSpelling binding(const BodyWriter *body, MoteClBindingKind kind, uint32_t table) {
    return mote_cl_spell_binding(body->effect, (MoteClBinding){kind, table});
}

static MoteText *new_line(BodyWriter *body) {
    int levels = 1 + (int)(body->depth < MAX_BRACE_DEPTH ? body->depth : MAX_BRACE_DEPTH);
    mote_text_print(body->text, "%*s", 4 * levels, "");
    return body->text;
}

// Begins a statement that assigns to `result`, with a declaration if this is where a local is declared.
static MoteText *assign(BodyWriter *body, MoteOperand result) {
    MoteText *text = new_line(body);
    if (mote_operand_space(result) == MOTE_SPACE_LOCAL) {
        const LocalUsage *local = &body->locals[mote_operand_offset(result)];
        if (!local->is_hoisted && local->first == body->at + 1) {
            mote_text_print(text, "%s%s ", local->writes == 1 ? "const " : "",
                            mote_cl_spell_type(scalar_of(body, result)));
        }
    }
    mote_text_print(text, "%s = ", value(body, result).text);
    return text;
}

static void write_values(BodyWriter *body, MoteOperand first, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        mote_text_print(body->text, "%s%s", i > 0 ? ", " : "", value(body, first + i).text);
    }
}

// Writes two arguments: the first row and the number of rows of the instance's range of a table.
static void write_extent(BodyWriter *body, uint32_t table) {
    const MoteEffect *effect = body->effect;
    mote_text_print(body->text, "%s, %s", mote_cl_spell_input(effect, body->stage, mote_start_slot(effect, table)).text,
                    mote_cl_spell_input(effect, body->stage, mote_info_slot(effect, table, MOTE_INFO_ROWS)).text);
}

// Ends a statement. Constants that had to be written in hexadecimal are given in decimal too.
static void end_statement(BodyWriter *body, const MoteInstruction *instruction) {
    const char *separator = " // ";
    mote_text_print(body->text, ";");
    for (uint32_t i = 0; i < 2; i++) {
        MoteOperand source = instruction->sources[i];
        if (mote_operand_space(source) == MOTE_SPACE_CONSTANT && scalar_of(body, source) == MOTE_FLOAT) {
            float constant = float_of(body->effect->constants[mote_operand_offset(source)]);
            if (isfinite(constant) && constant != floorf(constant)) {
                mote_text_print(body->text, "%s", separator);
                mote_text_add_float(body->text, constant);
                separator = ", ";
            }
        }
    }
    mote_text_print(body->text, "\n");
}

// Control flow

static void write_opener(BodyWriter *body, const MoteInstruction *instruction) {
    assert(body->depth < body->stage->body.depth);
    MoteText *text = new_line(body);
    bool is_loop = instruction->op == MOTE_OP_loop;
    bool braces = body->depth < MAX_BRACE_DEPTH;
    if (is_loop && braces) {
        mote_text_print(text, "for (;;) {\n");
    } else if (is_loop) {
        mote_text_print(text, "loop_%u:;\n", body->at);
    } else if (braces) {
        mote_text_print(text, "if (%s) {\n", value(body, instruction->sources[0]).text);
    } else {
        mote_text_print(text, "if (!%s) goto else_%u;\n", value(body, instruction->sources[0]).text, body->at);
    }
    body->blocks[body->depth + 1] =
        (OpenBlock){body->at, is_loop ? body->depth + 1 : body->blocks[body->depth].loop, false};
    body->depth++;
}

static void write_else(BodyWriter *body) {
    assert(body->depth > 0 && !body->blocks[body->depth].has_else);
    OpenBlock *block = &body->blocks[body->depth--];
    block->has_else = true;
    if (body->depth < MAX_BRACE_DEPTH) {
        mote_text_print(new_line(body), "} else {\n");
    } else {
        mote_text_print(new_line(body), "goto end_%u; else_%u:;\n", block->opener, block->opener);
    }
    body->depth++;
}

static void write_end(BodyWriter *body) {
    assert(body->depth > 0);
    OpenBlock block = body->blocks[body->depth];
    bool is_loop = block.loop == body->depth;
    if (is_loop) {
        mote_text_print(new_line(body), "if (!meter_pass(&meter, %u)) return;\n",
                        body->stage->body.charges[body->at].pass_work);
    }
    body->depth--;
    if (body->depth < MAX_BRACE_DEPTH) {
        mote_text_print(new_line(body), "}\n");
    } else if (is_loop) {
        mote_text_print(new_line(body), "goto loop_%u; end_%u:;\n", block.opener, block.opener);
    } else {
        mote_text_print(new_line(body), "%s_%u:;\n", block.has_else ? "end" : "else", block.opener);
    }
}

static void write_loop_exit(BodyWriter *body, const MoteInstruction *instruction) {
    uint32_t loop = body->blocks[body->depth].loop;
    assert(loop > 0);
    mote_text_print(new_line(body), "if (%s%s) ", instruction->op == MOTE_OP_while ? "!" : "",
                    value(body, instruction->sources[0]).text);
    if (loop <= MAX_BRACE_DEPTH) {
        mote_text_print(body->text, "break;\n");
    } else {
        mote_text_print(body->text, "goto end_%u;\n", body->blocks[loop].opener);
    }
}

// Operators

static void write_call(BodyWriter *body, const MoteInstruction *instruction) {
    const MoteOpInfo *info = mote_op_info(instruction->op);
    mote_text_print(body->text, "op_%s(", info->name);
    for (uint32_t i = 0; i < 2 && info->signature.sources[i].width > 0; i++) {
        uint32_t width = info->signature.sources[i].width;
        mote_text_print(body->text, "%s%s", i > 0 ? ", " : "", width > 1 ? "point_of(" : "");
        write_values(body, instruction->sources[i], width);
        mote_text_print(body->text, "%s", width > 1 ? ")" : "");
    }
    mote_text_print(body->text, ")");
}

static void write_pure(BodyWriter *body, const MoteInstruction *instruction) {
    uint32_t width = mote_op_info(instruction->op)->signature.result.width;
    if (width == 1) {
        assign(body, instruction->result);
        write_call(body, instruction);
        return;
    }
    assert(width == 3);
    mote_text_print(new_line(body), "const Lf3 vector_%u = ", body->at);
    write_call(body, instruction);
    for (uint32_t i = 0; i < width; i++) {
        mote_text_print(body->text, ";\n");
        mote_text_print(assign(body, instruction->result + i), "vector_%u.%c", body->at, "xyz"[i]);
    }
}

static void write_event(BodyWriter *body, const MoteInstruction *instruction) {
    const MoteEventSite *site = &body->stage->events[mote_operand_offset(instruction->result)];
    for (uint32_t i = 0; i < site->payload_count; i++) {
        mote_text_print(new_line(body), "column_of(outputs, %u)[row] = as_uint(%s);\n", site->output + 1 + i,
                        value(body, site->payload[i]).text);
    }
    MoteClSpelling count =
        instruction->op == MOTE_OP_emit ? value(body, instruction->sources[0]) : mote_cl_spell_constant(MOTE_INT, 1);
    mote_text_print(new_line(body), "events_%u = %s", mote_operand_offset(instruction->result), count.text);
}

static void write_curve(BodyWriter *body, const MoteInstruction *instruction) {
    uint32_t column = mote_operand_offset(instruction->sources[0]);
    uint32_t keys = body->effect->curve_columns[column].key_count;
    unsigned long long times = body->curve_offsets[column];
    mote_text_print(assign(body, instruction->result), "op_curve(curves + %llu, curves + %llu, %u, %s)", times,
                    times + keys, keys, value(body, instruction->sources[1]).text);
}

static void write_read(BodyWriter *body, const MoteInstruction *instruction) {
    MoteColumn column = body->effect->columns[mote_operand_offset(instruction->sources[0])];
    uint32_t copied = column.table == body->stage->table
                          ? mote_index_list_find(body->stage->usage.read_copy, column.slot)
                          : MOTE_NONE;
    mote_text_print(assign(body, instruction->result), "as_%s(read_row(",
                    mote_cl_spell_type(scalar_of(body, instruction->result)));
    if (copied == MOTE_NONE) {
        mote_text_print(body->text, "column_of(%s, %u), ", binding(body, MOTE_CL_BIND_TABLE, column.table).text,
                        column.slot);
    } else {
        mote_text_print(body->text, "before_%u, ", column.slot);
    }
    write_extent(body, column.table);
    mote_text_print(body->text, ", %s))", value(body, instruction->sources[1]).text);
}

static void write_id_order(BodyWriter *body, uint32_t table) {
    const MoteEffect *effect = body->effect;
    mote_text_print(
        body->text, "id_order_of(%s, %s)",
        mote_cl_spell_input(effect, body->stage, mote_place_slot(effect, table, MOTE_PLACE_OLD_END)).text,
        mote_cl_spell_input(effect, body->stage, mote_place_slot(effect, table, MOTE_PLACE_NEW_START)).text);
}

static void write_find(BodyWriter *body, const MoteInstruction *instruction) {
    uint32_t table = mote_operand_offset(instruction->sources[0]);
    mote_text_print(new_line(body), "if (meter.limits_work && !meter_work(&meter, find_work(");
    write_id_order(body, table);
    mote_text_print(body->text, "))) return;\n");

    uint32_t id_slot = body->effect->emitters[body->effect->tables[table].emitter].id_slot;
    mote_text_print(assign(body, instruction->result), "op_find(column_of(%s, %u) + ",
                    binding(body, MOTE_CL_BIND_TABLE, table).text, id_slot);
    write_extent(body, table);
    mote_text_print(body->text, ", ");
    write_id_order(body, table);
    MoteOperand own = mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_EXEC_INDEX);
    mote_text_print(body->text, ", %s, %s)",
                    mote_stage_can_find_itself(body->stage, table) ? value(body, own).text : "MOTE_NOT_FOUND",
                    value(body, instruction->sources[1]).text);
}

// Writes the arguments that neighbour searches share: the table, the centre and the radius.
static void write_query(BodyWriter *body, const MoteInstruction *instruction) {
    uint32_t table = mote_operand_offset(instruction->sources[0]);
    mote_text_print(body->text, "neighbors_of(%s, ", binding(body, MOTE_CL_BIND_TABLE, table).text);
    write_extent(body, table);
    mote_text_print(body->text, ", %s), ",
                    mote_cl_spell_constant(MOTE_FLOAT, bits_of(body->effect->tables[table].cell_size)).text);
    write_values(body, instruction->sources[1], 4);
}

static void write_neighbor_query(BodyWriter *body, const MoteInstruction *instruction) {
    mote_text_print(new_line(body), "if (meter.limits_work && ");
    if (body->stage->body.charges[body->at].iterates) {
        mote_text_print(body->text, "%s == MOTE_NOT_FOUND && ", value(body, instruction->result).text);
    }
    mote_text_print(body->text, "!meter_work(&meter, neighbor_work(");
    write_query(body, instruction);
    mote_text_print(body->text, "))) return;\n");

    mote_text_print(assign(body, instruction->result), "op_%s(", mote_op_info(instruction->op)->name);
    write_query(body, instruction);
    if (instruction->op == MOTE_OP_within) {
        mote_text_print(body->text, ", %s", value(body, instruction->result).text);
    }
    mote_text_print(body->text, ")");
}

static void write_raycast(BodyWriter *body, const MoteInstruction *instruction) {
    uint32_t table = mote_operand_offset(instruction->sources[0]);
    mote_text_print(new_line(body), "Point cast_%u = {{", body->at);
    write_values(body, instruction->result, 3);
    mote_text_print(body->text, "}};\n");
    mote_text_print(new_line(body), "if (!cast_ray(&meter, column_of(%s, 0), ",
                    binding(body, MOTE_CL_BIND_TABLE, table).text);
    write_extent(body, table);
    mote_text_print(body->text, ", ");
    write_values(body, instruction->sources[1], 3);
    mote_text_print(body->text, ", &cast_%u)) return", body->at);
    for (uint32_t i = 0; i < 3; i++) {
        mote_text_print(body->text, ";\n");
        mote_text_print(assign(body, instruction->result + i), "cast_%u.at[%u]", body->at, i);
    }
}

static void write_scatter(BodyWriter *body, const MoteInstruction *instruction) {
    MoteColumn column = body->effect->columns[mote_operand_offset(instruction->result)];
    mote_text_print(new_line(body), "scatter_%s(%s, %u, ",
                    scalar_of(body, instruction->result) == MOTE_FLOAT ? "float" : "int",
                    binding(body, MOTE_CL_BIND_SUMS, column.table).text, column.slot);
    write_extent(body, column.table);
    mote_text_print(body->text, ", %s, %s)", value(body, instruction->sources[0]).text,
                    value(body, instruction->sources[1]).text);
}

static void write_instruction(BodyWriter *body, const MoteInstruction *instruction) {
    MoteOperand a = instruction->sources[0];
    MoteOperand result = instruction->result;
    switch (instruction->op) {
    case MOTE_OP_if:
    case MOTE_OP_loop: write_opener(body, instruction); return;
    case MOTE_OP_else: write_else(body); return;
    case MOTE_OP_end: write_end(body); return;
    case MOTE_OP_while:
    case MOTE_OP_break: write_loop_exit(body, instruction); return;
    case MOTE_OP_mov: mote_text_print(assign(body, result), "%s", value(body, a).text); break;
    case MOTE_OP_mov_if:
        mote_text_print(assign(body, result), "%s ? %s : %s", value(body, a).text,
                        value(body, instruction->sources[1]).text, value(body, result).text);
        break;
    case MOTE_OP_kill: mote_text_print(new_line(body), "killed |= %s", value(body, a).text); break;
    case MOTE_OP_emit:
    case MOTE_OP_send: write_event(body, instruction); break;
    case MOTE_OP_curve: write_curve(body, instruction); break;
    case MOTE_OP_read: write_read(body, instruction); break;
    case MOTE_OP_find: write_find(body, instruction); break;
    case MOTE_OP_within:
    case MOTE_OP_nearest: write_neighbor_query(body, instruction); break;
    case MOTE_OP_raycast: write_raycast(body, instruction); break;
    case MOTE_OP_scatter: write_scatter(body, instruction); break;
    default:
        assert(mote_op_is_pure(instruction->op));
        write_pure(body, instruction);
        break;
    }
    end_statement(body, instruction);
}

static void write_source_line(BodyWriter *body, const MoteSourceLine *origin) {
    mote_text_print(body->text, "\n");
    if (origin->line == 0) {
        mote_text_print(new_line(body), "// Added by the compiler\n");
    } else {
        mote_text_print(new_line(body), "// %s:%u%s%s\n", mote_cl_spell_comment(origin->file).text, origin->line,
                        *origin->module ? " in " : "", mote_cl_spell_comment(origin->module).text);
    }
}

bool mote_cl_translate_body(const MoteClTranslation *translation) {
    const MoteProgram *program = &translation->stage->body;
    BodyWriter body = {
        .effect = translation->effect,
        .stage = translation->stage,
        .curve_offsets = translation->curve_offsets,
        .text = translation->text,
        .locals = mote_arena_allocate(translation->arena, program->local_count, sizeof(LocalUsage)),
        .nesting = mote_match_program(program, translation->arena),
        .blocks = mote_arena_allocate(translation->arena, (size_t)program->depth + 1, sizeof(OpenBlock)),
    };
    if (!body.locals || !body.nesting || !body.blocks) {
        return false;
    }
    mote_cl_visit_values(translation, &body, record_local_use);
    for (uint32_t i = 0; i < program->local_count; i++) {
        if (body.locals[i].is_hoisted) {
            mote_text_print(new_line(&body), "%s %s = 0;\n", mote_cl_spell_type(program->local_scalars[i]),
                            value(&body, mote_operand(MOTE_SPACE_LOCAL, i)).text);
        }
    }
    uint32_t origin = MOTE_NONE;
    for (; body.at < program->instruction_count; body.at++) {
        if (translation->chosen && !translation->chosen[body.at]) {
            continue;
        }
        const MoteInstruction *instruction = &program->instructions[body.at];
        bool closes = instruction->op == MOTE_OP_else || instruction->op == MOTE_OP_end;
        if (program->origins[body.at] != origin && !closes) {
            origin = program->origins[body.at];
            write_source_line(&body, &body.effect->origins[origin]);
        }
        write_instruction(&body, instruction);
    }
    assert(body.depth == 0);
    return true;
}
