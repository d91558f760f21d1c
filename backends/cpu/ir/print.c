// Prints the IR, one node to a line:
//
//     v7 = read element[6], instance[61], instance[47] column 0
//     if v9 divergent
//       element[1] = mov_if v12, #0x3f800000, element[1]
//     end
//
// A local is `v` if it is varying, `u` if it is uniform and `i` if it is also block-invariant, followed by its index.
// A constant is `#` and its bits, in decimal if they are a small int. Other values show their storage and slot.
#include "backends/cpu/ir/ir.h"
#include "vm/text.h"

static void print_value(MoteText *text, const MoteIr *ir, uint32_t index) {
    static const char *const storages[] = {
        [MOTE_STORAGE_INSTANCE] = "instance", [MOTE_STORAGE_ELEMENT] = "element", [MOTE_STORAGE_OUTPUT] = "output",
        [MOTE_STORAGE_BEFORE] = "before",     [MOTE_STORAGE_AFTER] = "after",     [MOTE_STORAGE_ENGINE] = "engine",
        [MOTE_STORAGE_SOURCE] = "source"};
    const MoteIrValue *value = &ir->values[index];
    int32_t number = (int32_t)value->slot;
    if (value->storage == MOTE_STORAGE_LOCAL || value->storage == MOTE_STORAGE_VIEW) {
        mote_text_print(text, "%c%u", value->varying ? 'v' : value->invariant ? 'i' : 'u', index);
    } else if (value->storage != MOTE_STORAGE_CONSTANT) {
        mote_text_print(text, "%s[%u]", storages[value->storage], value->slot);
    } else if (number >= INT16_MIN && number <= INT16_MAX) {
        mote_text_print(text, "#%d", number);
    } else {
        mote_text_print(text, "#0x%08x", value->slot);
    }
}

static void print_values(MoteText *text, const MoteIr *ir, const uint32_t *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        mote_text_print(text, "%s", i > 0 ? ", " : "");
        print_value(text, ir, values[i]);
    }
}

static void print_attributes(MoteText *text, const MoteIrNode *node) {
    static const char *const edges[] = {
        [MOTE_EDGE_CLAMP] = "clamp", [MOTE_EDGE_WRAP] = "wrap", [MOTE_EDGE_ZERO] = "zero"};
    uint32_t columns = mote_ir_reads_columns(node->op) ? node->result_count : node->op == MOTE_IR_scatter;
    for (uint32_t i = 0; i < columns; i++) {
        mote_text_print(text, "%s %u", i > 0 ? "," : " column", node->columns[i]);
    }
    if (node->op == MOTE_IR_BROADCAST) {
        mote_text_print(text, " instance[%u]", node->slot);
    }
    if (node->op == MOTE_IR_curve) {
        mote_text_print(text, " curve %u", node->curve);
    }
    if (mote_ir_op_info(node->op)->op_class == MOTE_CLASS_SEARCH) {
        mote_text_print(text, " table %u", node->table);
    }
    if (mote_ir_is_stencil(node->op)) {
        mote_text_print(text, " edge %s, %s, %s", edges[node->edges[0]], edges[node->edges[1]], edges[node->edges[2]]);
    }
    if (node->fragment != 0) {
        mote_text_print(text, " fragment %u", node->fragment);
    }
    if (node->selection != 0) {
        mote_text_print(text, " selection 0x%x", node->selection);
    }
    mote_text_print(text, "%s\n", node->divergent ? " divergent" : "");
}

MoteBytes mote_ir_print(const MoteIr *ir) {
    MoteText text = {.bytes.allocator = *ir->allocator};
    mote_text_extend(&text, 0); // An empty IR prints as an empty string.
    int depth = 0;
    for (const MoteIrNode *node = ir->nodes; node < ir->nodes + ir->node_count; node++) {
        depth -= depth > 0 && (node->op == MOTE_IR_else || node->op == MOTE_IR_end);
        mote_text_print(&text, "%*s", 2 * depth, "");
        print_values(&text, ir, node->results, node->result_count);
        mote_text_print(&text, "%s%s%s", node->result_count > 0 ? " = " : "", mote_ir_op_info(node->op)->name,
                        node->source_count > 0 ? " " : "");
        print_values(&text, ir, node->sources, node->source_count);
        print_attributes(&text, node);
        depth += node->op == MOTE_IR_if || node->op == MOTE_IR_else || node->op == MOTE_IR_loop;
    }
    MoteBytes result = {0};
    mote_text_finish(&text, &result, NULL);
    return result;
}
