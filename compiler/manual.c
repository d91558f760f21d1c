// Generates the manual's operator page from the operator table.
#include <string.h>

#include "mote/compiler.h"
#include "vm/effect.h"
#include "vm/text.h"

static const char INTRODUCTION[] =
    "# Operators\n"
    "\n"
    "`mote operators` prints this page from the operator table. [Assembly](assembly.md) says how to write an effect\n"
    "with them.\n"
    "\n"
    "An instruction is an operator, its result, and at most two sources, `a` and `b`. It reads its sources before it\n"
    "writes. Operators that share a name are told apart by their types, and `any` is one type for the whole\n"
    "instruction. A source in brackets may be left out. The number is the operator's in a `.mtfx` file.\n";

static void print_rule(MoteText *text, MoteOperandRule rule, bool is_optional) {
    static const char *const kinds[] = {
        [MOTE_KIND_NONE] = "",           [MOTE_KIND_ANY] = "any",
        [MOTE_KIND_COLUMN] = "column",   [MOTE_KIND_CURVE] = "curve",
        [MOTE_KIND_EMITTER] = "emitter", [MOTE_KIND_NEIGHBORS] = "neighbors",
        [MOTE_KIND_EVENT] = "recipient", [MOTE_KIND_HIERARCHY] = "hierarchy",
    };
    const char *name =
        rule.kind < MOTE_KIND_NONE ? mote_type_name((MoteType){(MoteScalar)rule.kind, rule.width}) : kinds[rule.kind];
    mote_text_print(text, is_optional ? " [%s] |" : " %s |", name);
}

static void print_operator(MoteText *text, MoteOp op) {
    const MoteOpInfo *info = mote_op_info(op);
    const MoteSignature *signature = &info->signature;
    uint32_t last = signature->sources[1].kind != MOTE_KIND_NONE;
    mote_text_print(text, "| %u | `%s` |", op, info->mnemonic);
    print_rule(text, signature->result, false);
    for (uint32_t i = 0; i < 2; i++) {
        print_rule(text, signature->sources[i], signature->optional > 0 && i == last);
    }
    mote_text_print(text, " %s |\n", info->meaning);
}

static void print_heading(MoteText *text, const char *title) {
    mote_text_print(text, "\n## %s\n\n| Number | Operator | Result | a | b | Meaning |\n", title);
    mote_text_print(text, "| --- | --- | --- | --- | --- | --- |\n");
}

bool mote_operator_manual(const MoteAllocator *allocator, MoteBytes *text, MoteError *error) {
    MoteText page = {.bytes.allocator = mote_allocator_or_default(allocator)};
    mote_text_add(&page, INTRODUCTION, strlen(INTRODUCTION));
#define MOTE_GROUP(title) print_heading(&page, title);
#define MOTE_OP(number, ...) print_operator(&page, number);
#include "opcodes/ops.def"
    return mote_text_finish(&page, text, error);
}
