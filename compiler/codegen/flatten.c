// Each node becomes its instructions, in the home that it was given.
#include "compiler/codegen/flatten.h"

#include "compiler/codegen/slot_allocation.h"

MoteOperand mote_operand_of(Writer *writer, Node *node) {
    if (!node) {
        return 0;
    }
    Node *const *inputs = node->is.inputs;
    switch (node->is.kind) {
    case NODE_CONSTANT: return mote_add_constant(writer, node->is.scalar, node->is.word);
    case NODE_INPUT: return node->is.word;
    case NODE_PART:
    case NODE_EXIT: return mote_operand_of(writer, inputs[0]) + node->is.word;
    default: break;
    }
    if (node->is.kind == NODE_PACK && mote_pack_is_ready(node)) {
        MoteOperand first = mote_operand_of(writer, inputs[0]);
        for (uint32_t i = 1; i < mote_node_width(node); i++) {
            mote_operand_of(writer, inputs[i]); // Constants then follow one another in the pool.
        }
        return first;
    }
    Home *home = mote_home_of(writer->heap, node);
    Home *first = home->first;
    if (!first->operand) {
        first->operand = mote_new_slots(writer, first->is_uniform ? MOTE_SPACE_UNIFORM : MOTE_SPACE_LOCAL, first->type);
    }
    return first->operand + (uint32_t)(home - first);
}

static Move move_of(Writer *writer, MoteOperand to, Node *value) {
    return (Move){to, mote_operand_of(writer, value), value->is.scalar};
}

// Values

static void write_select(Writer *writer, Node *node) {
    MoteOperand result = mote_operand_of(writer, node);
    MoteOperand test = mote_operand_of(writer, node->is.inputs[0]);
    MoteOperand if_true = mote_operand_of(writer, node->is.inputs[1]);
    Move if_false = move_of(writer, result, node->is.inputs[2]);
    if (if_true == result) {
        MoteOperand opposite = mote_new_slots(writer, MOTE_SPACE_LOCAL, (MoteType){MOTE_BOOL, 1});
        mote_write(writer, MOTE_OP_not, opposite, test, 0);
        mote_write(writer, MOTE_OP_mov_if, result, opposite, if_false.from);
        return;
    }
    test = test == result ? mote_write_copy(writer, MOTE_BOOL, test) : test;
    mote_write_moves(writer, &if_false, 1);
    mote_write(writer, MOTE_OP_mov_if, result, test, if_true);
}

static void write_pack(Writer *writer, Node *pack) {
    for (uint32_t i = 0; !mote_pack_is_ready(pack) && i < mote_node_width(pack); i++) {
        Move move = move_of(writer, mote_operand_of(writer, pack) + i, pack->is.inputs[i]);
        mote_write_moves(writer, &move, 1);
    }
}

static MoteOperand write_event_site(Writer *writer, const Node *node) {
    List payload = node->parts->payload;
    MoteOperand *operands = mote_new_array(writer->heap, payload.count, sizeof *operands);
    for (uint32_t i = 0; i < payload.count; i++) {
        operands[i] = mote_operand_of(writer, payload.items[i]);
    }
    return mote_add_event(writer, mote_operand_offset(node->is.word), operands, payload.count);
}

static void write_operation(Writer *writer, Node *node) {
    const MoteSignature *signature = &mote_op_info(node->is.op)->signature;
    MoteOperand a = mote_operand_of(writer, node->is.inputs[0]);
    MoteOperand b = mote_operand_of(writer, node->is.inputs[1]);
    if (signature->result.width == 0) {
        mote_write(writer, node->is.op, node->parts ? write_event_site(writer, node) : node->is.word, a, b);
        return;
    }
    Move start = {mote_operand_of(writer, node), b, node->is.scalar};
    if (signature->reads_result) {
        mote_write_moves(writer, &start, 1);
    }
    if (signature->sources[0].width == 0) {
        mote_write(writer, node->is.op, start.to, node->is.word, a);
    } else {
        mote_write(writer, node->is.op, start.to, a, b);
    }
}

// Control flow

static void write_region(Writer *writer, const Region *region);

// Gives each merge or carry one of its inputs.
static void write_joins(Writer *writer, const Node *owner, uint32_t input) {
    List joins = owner->parts->joins;
    Move *moves = mote_new_array(writer->heap, joins.count, sizeof *moves);
    for (uint32_t i = 0; i < joins.count; i++) {
        Node *join = joins.items[i];
        moves[i] = move_of(writer, mote_operand_of(writer, join), join->is.inputs[input]);
    }
    writer->place = owner->place;
    mote_write_moves(writer, moves, joins.count);
}

static void write_branch(Writer *writer, const Node *branch) {
    mote_write(writer, MOTE_OP_if, 0, mote_operand_of(writer, branch->is.inputs[0]), 0);
    write_region(writer, branch->parts->regions[0]);
    write_joins(writer, branch, 0);
    uint32_t middle = writer->program->instruction_count;
    mote_write(writer, MOTE_OP_else, 0, 0, 0);
    write_region(writer, branch->parts->regions[1]);
    write_joins(writer, branch, 1);
    if (writer->program->instruction_count == middle + 1) {
        writer->program->instructions[middle].op = MOTE_OP_end;
    } else {
        mote_write(writer, MOTE_OP_end, 0, 0, 0);
    }
}

static void write_loop(Writer *writer, const Node *loop) {
    write_joins(writer, loop, 0);
    mote_write(writer, MOTE_OP_loop, 0, 0, 0);
    write_region(writer, loop->parts->regions[0]);
    write_joins(writer, loop, 1);
    mote_write(writer, MOTE_OP_end, 0, 0, 0);
}

void mote_flatten_node(Writer *writer, Node *node) {
    switch (node->is.kind) {
    case NODE_OPERATION: write_operation(writer, node); break;
    case NODE_SELECT: write_select(writer, node); break;
    case NODE_PACK: write_pack(writer, node); break;
    case NODE_BRANCH: write_branch(writer, node); break;
    case NODE_LOOP: write_loop(writer, node); break;
    default: break;
    }
}

static void write_region(Writer *writer, const Region *region) {
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        writer->place = node->place;
        mote_flatten_node(writer, node);
    }
}

void mote_flatten(Writer *writer, Graph *graph) {
    MoteStage *stage = writer->stage;
    mote_lodge(graph);
    writer->program = &stage->setup;
    write_region(writer, &graph->setup);
    stage->iterations = mote_operand_of(writer, graph->counts[0]);
    stage->repeat_times = mote_operand_of(writer, graph->counts[1]);

    writer->program = &stage->body;
    write_region(writer, &graph->body);
    Move *moves = mote_new_array(writer->heap, graph->stores.count, sizeof *moves);
    for (uint32_t i = 0; i < graph->stores.count; i++) {
        const Store *store = graph->stores.items[i];
        moves[i] = move_of(writer, store->slot->is.word, store->value);
    }
    writer->place = NULL;
    mote_write_moves(writer, moves, graph->stores.count);
}
