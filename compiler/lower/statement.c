// Statements and their control flow.
//
// The IR has no jumps, so they are replaced by flags. `break`, `continue` and `return` clear the frame's `reachable`
// flag, and the statements after them are guarded by a branch on it. `break` and `return` also clear the loop's
// `continues` flag, which its `while` tests. The flags are SSA variables, so they fold away in code with no jumps.
#include "compiler/lower/lower.h"

static void set_flag(Lowering *lowering, SsaVariable *flag, bool value) {
    mote_write_ssa(lowering->ir, flag, mote_bool(lowering->ir, value));
}

static void lower_statement(Lowering *lowering, const Syntax *statement);

// The guards follow one another instead of nesting, so that a long run of early returns stays within the depth limit.
static void lower_statements(Lowering *lowering, List statements) {
    IrGraph *ir = lowering->ir;
    SsaVariable *reachable = &lowering->frame->reachable;
    bool is_guarded = false;
    for (uint32_t i = 0; i < statements.count; i++) {
        if (!mote_is_true(mote_read_ssa(ir, reachable))) {
            if (is_guarded) {
                mote_end_if(ir);
            }
            mote_begin_if(ir, mote_read_ssa(ir, reachable));
            set_flag(lowering, reachable, true);
            is_guarded = true;
        }
        lower_statement(lowering, statements.items[i]);
    }
    if (is_guarded) {
        mote_end_if(ir);
    }
}

void mote_lower_block(Lowering *lowering, const Syntax *block) {
    Scope outer = mote_open_scope(lowering);
    lower_statements(lowering, block->items);
    mote_close_scope(lowering, outer);
}

static void lower_if(Lowering *lowering, const Syntax *branch) {
    // Most of a stock module serves options that a use leaves off. Stock code has no errors to find, so a side that
    // cannot run is skipped, and nothing that it declares or would store exists.
    Node *test = mote_lower_condition(lowering, branch->condition);
    bool is_known = lowering->frame->is_stock && mote_is_constant(test);
    mote_begin_if(lowering->ir, test);
    if (lowering->frame->is_stock && branch->condition->kind == SYNTAX_CALL &&
        mote_streq(branch->condition->name, MOTE_RARELY)) {
        mote_mark_rare(lowering->ir);
    }
    if (!is_known || mote_is_true(test)) {
        mote_lower_block(lowering, branch->then_branch);
    }
    if (branch->else_branch && (!is_known || !mote_is_true(test))) {
        mote_begin_else(lowering->ir);
        lower_statement(lowering, branch->else_branch);
    }
    mote_set_origin(lowering, branch->location);
    mote_end_if(lowering->ir);
}

// Loops

// Opens a loop. The number of the pass is mixed into the random key, so that each pass draws new numbers.
static void begin_loop(Lowering *lowering, Loop *loop) {
    IrGraph *ir = lowering->ir;
    *loop = (Loop){.outer = lowering->frame->loop,
                   .continues = mote_new_ssa(ir->region, mote_bool(ir, true)),
                   .pass = mote_new_ssa(ir->region, mote_int(ir, 0)),
                   .outer_key = lowering->random_key};
    lowering->frame->loop = loop;
    mote_begin_loop(ir);
    lowering->random_key = mote_apply(ir, MOTE_OP_mix, loop->outer_key, mote_read_ssa(ir, &loop->pass));
}

// Lowers the `while` on `test`, the body and the increment, and closes the loop.
static void lower_passes(Lowering *lowering, Loop *loop, const Syntax *syntax, Node *test) {
    assert(lowering->frame->loop == loop);
    IrGraph *ir = lowering->ir;
    Frame *frame = lowering->frame;
    mote_append_op(ir, MOTE_OP_while, 0, test, NULL);
    Node *continues = mote_read_ssa(ir, &loop->continues);
    set_flag(lowering, &frame->reachable, true);
    mote_lower_block(lowering, syntax->body);

    // A `continue` lands here. If the body has no `break` or `return`, `continues` is unchanged since the `while`, and
    // so is known to be true.
    Node *still_continues = mote_read_ssa(ir, &loop->continues);
    mote_write_ssa(ir, &frame->reachable, still_continues == continues ? mote_bool(ir, true) : still_continues);
    if (syntax->kind == SYNTAX_FOR) {
        lower_statements(lowering, syntax->increment->items);
    }
    mote_set_origin(lowering, syntax->location);
    Node *pass = mote_read_ssa(ir, &loop->pass);
    mote_write_ssa(ir, &loop->pass, mote_apply(ir, MOTE_OP_int_add, pass, mote_int(ir, 1)));
    mote_end_loop(ir);

    frame->loop = loop->outer;
    lowering->random_key = loop->outer_key;
    Node *returned = loop->returns ? mote_read_ssa(ir, &frame->returned) : mote_bool(ir, false);
    mote_write_ssa(ir, &frame->reachable, mote_apply(ir, MOTE_OP_not, returned, NULL));
}

static void lower_for(Lowering *lowering, const Syntax *syntax) {
    IrGraph *ir = lowering->ir;
    Scope outer = mote_open_scope(lowering);
    lower_statements(lowering, syntax->init->items);
    Loop loop;
    begin_loop(lowering, &loop);
    SsaVariable test = mote_new_ssa(ir->region, mote_read_ssa(ir, &loop.continues));
    Scope around_pass = mote_open_scope(lowering);
    if (syntax->condition || syntax->items.count > 0) {
        mote_begin_if(ir, test.value);
        for (uint32_t i = 0; i < syntax->items.count; i++) {
            mote_lower_shared(lowering, syntax->items.items[i]);
        }
        mote_write_ssa(ir, &test,
                       syntax->condition ? mote_lower_condition(lowering, syntax->condition) : mote_bool(ir, true));
        mote_end_if(ir);
    }
    lower_passes(lowering, &loop, syntax, test.value);
    mote_close_scope(lowering, around_pass);
    mote_close_scope(lowering, outer);
}

// Returns the neighbour table that a `for ... in` visits, or NULL after an error.
static Table *visited_table(Lowering *lowering, const Syntax *syntax) {
    const Syntax *call = syntax->query;
    const char *method = "";
    Table *table = call->kind == SYNTAX_CALL ? mote_table_named(lowering, call, &method) : NULL;
    if (!mote_type_equal(syntax->type, mote_ints(1)) || strchr(syntax->name, '.')) {
        mote_error_at(lowering->compiler, syntax->location, "the index of a neighbour is an int, with a plain name");
    }
    if (table && table->record->kind == MOTE_TABLE_NEIGHBORS && mote_streq(method, "within")) {
        return mote_table_is_readable(lowering, table, call->location) ? table : NULL;
    }
    if (call->kind != SYNTAX_CALL || mote_is_value(mote_lower_expression(lowering, call))) {
        mote_error_at(lowering->compiler, call->location, "'in' needs neighbours, as in Near.within(p, radius)");
    }
    return NULL;
}

static void lower_for_in(Lowering *lowering, const Syntax *syntax) {
    IrGraph *ir = lowering->ir;
    const Table *table = visited_table(lowering, syntax);
    Node *query = table ? mote_neighbor_query(lowering, syntax->query) : NULL;
    SsaVariable latest = mote_new_ssa(ir->region, mote_int(ir, -1));
    Loop loop;
    begin_loop(lowering, &loop);
    Node *index = mote_read_ssa(ir, &latest);
    if (query) {
        index = mote_append_op(ir, MOTE_OP_within, mote_operand(MOTE_SPACE_TABLE, table->index), query, index);
        mote_write_ssa(ir, &latest, index);
    }
    Node *found = mote_apply(ir, MOTE_OP_int_ge, index, mote_int(ir, 0));
    Scope outer = mote_open_scope(lowering);
    mote_bind(lowering, syntax, mote_type_equal(syntax->type, mote_ints(1)) ? mote_scalar(index) : MOTE_NO_VALUE);
    lower_passes(lowering, &loop, syntax, mote_apply(ir, MOTE_OP_and, mote_read_ssa(ir, &loop.continues), found));
    mote_close_scope(lowering, outer);
}

// Jumps

static void lower_loop_jump(Lowering *lowering, const Syntax *jump) {
    Frame *frame = lowering->frame;
    if (!frame->loop) {
        mote_error_at(lowering->compiler, jump->location, "'%s' must stand inside a 'for' of the same body",
                      jump->kind == SYNTAX_BREAK ? "break" : "continue");
        return;
    }
    if (jump->kind == SYNTAX_BREAK) {
        set_flag(lowering, &frame->loop->continues, false);
    }
    set_flag(lowering, &frame->reachable, false);
}

static void lower_return(Lowering *lowering, const Syntax *jump) {
    Frame *frame = lowering->frame;
    MoteType type = frame->routine ? frame->routine->type : (MoteType){0};
    if (jump->value && type.width > 0) {
        mote_write_vector(lowering, frame->result, mote_lower_as(lowering, jump->value, type));
    } else if (jump->value) {
        mote_error_at(lowering->compiler, jump->value->location, "only a function returns a value");
    } else if (type.width > 0) {
        mote_error_at(lowering->compiler, jump->location, "this function must return %s", mote_type_name(type));
    }
    for (Loop *loop = frame->loop; loop; loop = loop->outer) {
        loop->returns = true;
        set_flag(lowering, &loop->continues, false);
        set_flag(lowering, &frame->returned, true);
    }
    set_flag(lowering, &frame->reachable, false);
}

// Whether `statement` has a `break` that leaves the loop around it.
static bool can_break(const Syntax *statement) {
    if (!statement || statement->kind == SYNTAX_BREAK) {
        return statement != NULL;
    }
    for (uint32_t i = 0; statement->kind == SYNTAX_BLOCK && i < statement->items.count; i++) {
        if (can_break(statement->items.items[i])) {
            return true;
        }
    }
    return statement->kind == SYNTAX_IF && (can_break(statement->then_branch) || can_break(statement->else_branch));
}

bool mote_always_returns(const Syntax *statement) {
    switch (statement->kind) {
    case SYNTAX_ERROR:
    case SYNTAX_RETURN: return true;
    case SYNTAX_IF:
        return statement->else_branch && mote_always_returns(statement->then_branch) &&
               mote_always_returns(statement->else_branch);
    case SYNTAX_FOR:
        return (!statement->condition ||
                (statement->condition->kind == SYNTAX_LITERAL && statement->condition->bits != 0)) &&
               !can_break(statement->body);
    default: break;
    }
    for (uint32_t i = statement->items.count; statement->kind == SYNTAX_BLOCK && i-- > 0;) {
        if (mote_always_returns(statement->items.items[i])) {
            return true;
        }
    }
    return false;
}

// Any statement

static void lower_statement(Lowering *lowering, const Syntax *statement) {
    mote_enter_syntax(lowering, statement->location);
    mote_set_origin(lowering, statement->location);
    switch (statement->kind) {
    case SYNTAX_BLOCK: mote_lower_block(lowering, statement); break;
    case SYNTAX_VARIABLE:
    case SYNTAX_CONSTANT: mote_lower_declaration(lowering, statement); break;
    case SYNTAX_SHARED: mote_lower_shared(lowering, statement); break;
    case SYNTAX_ASSIGN: mote_lower_assignment(lowering, statement); break;
    case SYNTAX_CALL: mote_lower_call_statement(lowering, statement); break;
    case SYNTAX_IF: lower_if(lowering, statement); break;
    case SYNTAX_FOR: lower_for(lowering, statement); break;
    case SYNTAX_FOR_IN: lower_for_in(lowering, statement); break;
    case SYNTAX_BREAK:
    case SYNTAX_CONTINUE: lower_loop_jump(lowering, statement); break;
    case SYNTAX_RETURN: lower_return(lowering, statement); break;
    case SYNTAX_EMIT:
    case SYNTAX_SEND: mote_lower_event(lowering, statement); break;
    case SYNTAX_KILL:
        if (mote_check_allowed(lowering, MOTE_OP_kill, statement->location)) {
            set_flag(lowering, &lowering->killed, true);
        }
        break;
    case SYNTAX_FINISH:
        if (mote_check_allowed(lowering, MOTE_OP_finish, statement->location)) {
            mote_append_op(lowering->ir, MOTE_OP_finish, 0, NULL, NULL);
        }
        break;
    default: break;
    }
    mote_leave_syntax(lowering);
}
