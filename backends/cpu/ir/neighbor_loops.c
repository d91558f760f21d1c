// Rewrites loops over the particles' own neighbours, so that a code generator can take them whole.
//
// `within` gives one neighbour for each call, which would take the loop back to the interpreter in every pass. Instead,
// one call lists the neighbours of each lane, and the loop walks the lists. A list may be cut short, so a second loop
// goes around the two. Its passes are not counted, and it nearly always ends in the first.
//
//     loop                              cursor = -1
//       j = within query, j             loop
//       while j >= 0                      cursor = list_neighbors query, cursor
//       x = read j                        loop
//       ...                                 cursor = cursor + 1
//     end                                   row = listed_row cursor
//                                           j = neighbor_index row          if anything else uses j
//                                           while row >= 0
//                                           x = read_neighbor row
//                                           ...
//                                         end
//                                         while listed_row cursor == MOTE_MORE_MATCHES
//                                       end
#include "backends/cpu/ir/passes.h"

enum { SEARCH = 1, TEST, EXIT, BODY, PREVIOUS_SOURCE = 4 }; // The first four are positions in the loop.

uint32_t mote_ir_own_neighbors(const MoteEffect *effect, const MoteStage *stage) {
    bool may_reorder = stage->kind == MOTE_STAGE_PARTICLE_UPDATE || stage->kind == MOTE_STAGE_SIMULATION;
    for (uint32_t i = 0; may_reorder && i < stage->usage.tables.count; i++) {
        const MoteTable *table = &effect->tables[stage->usage.tables.items[i]];
        if (table->kind == MOTE_TABLE_NEIGHBORS && effect->emitters[table->emitter].table == stage->table) {
            return stage->usage.tables.items[i];
        }
    }
    return MOTE_NONE;
}

static bool reads_neighbor(const MoteIr *ir, const MoteIrNode *node, uint32_t index) {
    return node->op == MOTE_IR_read && node->sources[0] == index &&
           ir->effect->columns[node->columns[0]].table == ir->stage->table;
}

// A search that `iterates` starts from -1, and nothing else in its loop changes its query or its result.
static bool is_neighbor_loop(const MoteIr *ir, const MoteIrNode *loop, uint32_t length) {
    if (length < BODY || loop[SEARCH].op != MOTE_IR_within || loop[TEST].op != MOTE_IR_int_ge) {
        return false;
    }
    const uint32_t index = loop[SEARCH].results[0];
    const MoteIrValue *bound = &ir->values[loop[TEST].sources[1]];
    const MoteIrValue *found = &ir->values[loop[TEST].results[0]];
    bool matches = ir->stage->body.charges[loop[SEARCH].origin.instructions[0]].iterates &&
                   loop[SEARCH].table == mote_ir_own_neighbors(ir->effect, ir->stage) &&
                   loop[TEST].sources[0] == index && bound->storage == MOTE_STORAGE_CONSTANT && bound->slot == 0 &&
                   mote_ir_is_temporary(found) && loop[EXIT].op == MOTE_IR_while &&
                   loop[EXIT].sources[0] == loop[TEST].results[0];
    for (const MoteIrNode *node = loop + BODY; matches && node < loop + length; node++) {
        matches = mote_ir_is_control(node->op) || reads_neighbor(ir, node, index) || ir->generated_size(ir, node) > 0;
    }
    return matches;
}

// Whether the particle's index has a use that the row of the neighbour table cannot take over.
static bool needs_index(const MoteIr *ir, const MoteIrNode *loop, uint32_t length) {
    uint32_t index = loop[SEARCH].results[0];
    uint32_t replaced = 2; // The search and the test.
    for (const MoteIrNode *node = loop + BODY; node < loop + length; node++) {
        replaced += reads_neighbor(ir, node, index);
    }
    return ir->values[index].storage != MOTE_STORAGE_LOCAL || ir->values[index].reads > replaced;
}

// Appends a node with one or two sources, and returns its result. If `result` is 0, that is a new local.
static uint32_t add_operation(MoteIr *ir, MoteIrOp op, uint32_t result, uint32_t a, uint32_t b) {
    result = result != 0 ? result : mote_ir_add_value(ir, false);
    mote_ir_add_node(ir, &(MoteIrNode){op, .results = {result}, .sources = {a, b}, 1, .source_count = 1 + (b != 0)});
    return result;
}

// `loop[length]` is the loop's `end`.
static void rewrite_loop(MoteIr *ir, const MoteIrNode *loop, uint32_t length) {
    const uint32_t index = loop[SEARCH].results[0];
    const uint32_t cursor = add_operation(ir, MOTE_IR_mov, 0, mote_ir_constant(ir, MOTE_NONE), 0);
    MoteIrNode node = loop[SEARCH];
    node.op = MOTE_IR_LIST_NEIGHBORS;
    node.results[0] = node.sources[PREVIOUS_SOURCE] = cursor;
    mote_ir_add_node(ir, &(MoteIrNode){.op = MOTE_IR_loop});
    mote_ir_add_node(ir, &node);

    mote_ir_add_node(ir, loop);
    add_operation(ir, MOTE_IR_int_add, cursor, cursor, mote_ir_constant(ir, 1));
    const uint32_t row = add_operation(ir, MOTE_IR_LISTED_ROW, 0, cursor, 0);
    if (needs_index(ir, loop, length)) {
        add_operation(ir, MOTE_IR_NEIGHBOR_INDEX, index, row, 0);
    }
    for (uint32_t at = TEST; at <= length; at++) {
        node = loop[at];
        if (reads_neighbor(ir, &node, index)) {
            node.op = MOTE_IR_READ_NEIGHBOR;
            node.source_count = 1;
        }
        node.sources[0] = at == TEST || node.op == MOTE_IR_READ_NEIGHBOR ? row : node.sources[0];
        mote_ir_add_node(ir, &node);
    }

    uint32_t last = add_operation(ir, MOTE_IR_LISTED_ROW, 0, cursor, 0);
    uint32_t has_more = add_operation(ir, MOTE_IR_int_eq, 0, last, mote_ir_constant(ir, MOTE_MORE_MATCHES));
    mote_ir_add_node(ir, &(MoteIrNode){MOTE_IR_while, .sources = {has_more}, .source_count = 1});
    mote_ir_add_node(ir, &(MoteIrNode){.op = MOTE_IR_end});
}

void mote_ir_list_neighbors(MoteIr *ir) {
    assert(ir->generated_size && !ir->is_masked);
    uint32_t count = ir->node_count;
    MoteIrNode *old = mote_ir_detach_nodes(ir);
    for (uint32_t at = 0; !ir->failed && at < count; at++) {
        uint32_t length = old[at].op == MOTE_IR_loop ? old[at].nesting.partner - at : 0;
        if (is_neighbor_loop(ir, &old[at], length)) {
            rewrite_loop(ir, &old[at], length);
            at += length;
        } else {
            mote_ir_add_node(ir, &old[at]);
        }
    }
    mote_release(ir->allocator, old);
}
