// The limits on lowering's work.
//
// Inlining can make a short source exponentially large. So besides counting work as it is done, lowering checks a lower
// bound on the work of each call before it inlines that call. The bound takes time linear in the source, and a call
// that it refuses would have passed the limit anyway.
#include "compiler/lower/lower.h"

enum {
    MAX_LOWERING_DEPTH = 8 * MOTE_MAX_NESTING,   // The nesting of expressions and statements, through calls.
    MAX_STAGE_WORK = 10 * MOTE_MAX_INSTRUCTIONS, // Expressions and statements in a stage, even if they fold away.
    MAX_WORK = 3 * MAX_STAGE_WORK,               // Expressions and statements in one pass over the effect.
    MAX_BYTES = 1 << 30,                         // The memory of one pass over the effect.
};

// Ends the compilation if `more` expressions and statements would pass a limit.
static void check_work(const Lowering *lowering, uint64_t more, SourceLocation location) {
    if (lowering->work + more > MAX_STAGE_WORK) {
        mote_fatal_at(lowering->compiler, location,
                      "there are more operators than the limit of %d a stage, once inlined", MOTE_MAX_INSTRUCTIONS);
    }
    if (lowering->model->work + more > MAX_WORK) {
        mote_fatal_at(lowering->compiler, location,
                      "the whole effect has more expressions and statements than the limit of %d, once inlined",
                      MAX_WORK);
    }
    if (lowering->heap->arena.total > MAX_BYTES) {
        mote_fatal_at(lowering->compiler, location,
                      "the code of the whole effect needs more memory than the limit of 1 GiB, once inlined");
    }
}

void mote_enter_syntax(Lowering *lowering, SourceLocation location) {
    if (++lowering->model->depth > MAX_LOWERING_DEPTH) {
        mote_fatal_at(lowering->compiler, location, "this is nested deeper than the limit of %d, once inlined",
                      MAX_LOWERING_DEPTH);
    }
    lowering->work++;
    lowering->model->work++;
    check_work(lowering, 0, location);
}

// The lower bound

static uint64_t least_work_of(const Globals *globals, const Syntax *syntax, bool is_statement, uint32_t depth);

// The result is remembered. It is 1 while the body is being counted, which ends a recursion.
static uint64_t least_work_of_call(const Globals *globals, Symbol *routine, uint32_t depth) {
    if (routine->least_work == 0) {
        routine->least_work = 1;
        uint64_t work = 1 + least_work_of(globals, routine->syntax->body, false, depth);
        routine->least_work = work < UINT32_MAX ? (uint32_t)work : UINT32_MAX;
    }
    return routine->least_work;
}

// Counts statements and calls, through the effect's own functions and modules. Stock code is left out, since lowering
// skips parts of it.
static uint64_t least_work_of(const Globals *globals, const Syntax *syntax, bool is_statement, uint32_t depth) {
    if (!syntax || depth++ == MAX_LOWERING_DEPTH) {
        return 0;
    }
    uint64_t work = is_statement && syntax->kind != SYNTAX_SHARED;
    if (syntax->kind == SYNTAX_CALL) {
        Symbol *callee = mote_find_name(is_statement ? &globals->modules : &globals->symbols, syntax->name);
        if (callee && (is_statement || callee->syntax->kind == SYNTAX_FUNCTION)) {
            work = least_work_of_call(globals, callee, depth);
        }
    }
    // Each of these stands for all the members of its union.
    const Syntax *const children[] = {syntax->condition, syntax->left, syntax->right, syntax->body};
    for (size_t i = 0; i < sizeof children / sizeof(void *); i++) {
        work += least_work_of(globals, children[i], false, depth);
    }
    for (uint32_t i = 0; i < syntax->arguments.count; i++) {
        work += least_work_of(globals, syntax->arguments.items[i], false, depth);
    }
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        work += least_work_of(globals, syntax->items.items[i], syntax->kind == SYNTAX_BLOCK, depth);
    }
    return work;
}

void mote_check_call_fits(const Lowering *lowering, Symbol *routine, SourceLocation location) {
    if (!routine->syntax->location.file->is_stock) {
        // The call itself has been counted already.
        check_work(lowering, least_work_of_call(&lowering->model->own, routine, 0) - 1, location);
    }
}
