// Instruction emission and translation out of SSA form. Each node writes the slot that slot allocation chose for it.
//
// A phi becomes a move at the end of each side of its branch, and a loop phi a move before the loop and one at the end
// of each pass. The moves of one such edge form a parallel move, as do the stage's final stores. A move whose two ends
// were coalesced is left out.
#include "compiler/codegen/flatten.h"

#include "compiler/codegen/slot_allocation.h"

MoteOperand mote_operand_of(CodeWriter *writer, Node *node) {
    if (!node) {
        return 0;
    }
    Node *const *inputs = node->key.inputs;
    switch (node->key.kind) {
    case NODE_CONSTANT: return mote_add_constant(writer, node->key.scalar, node->key.word);
    case NODE_INPUT: return node->key.word;
    case NODE_EXTRACT:
    case NODE_LOOP_EXIT: return mote_operand_of(writer, inputs[0]) + node->key.word;
    default: break;
    }
    if (node->key.kind == NODE_PACK && mote_pack_is_contiguous(node)) {
        MoteOperand first = mote_operand_of(writer, inputs[0]);
        for (uint32_t i = 1; i < mote_node_width(node); i++) {
            mote_operand_of(writer, inputs[i]); // This gives a pack's constants consecutive slots in the pool.
        }
        return first;
    }
    SharedSlot *slot = mote_slot_of(writer->heap, node);
    SharedSlot *first = slot->first;
    if (!first->operand) {
        first->operand = mote_new_slots(writer, first->is_uniform ? MOTE_SPACE_UNIFORM : MOTE_SPACE_LOCAL, first->type);
    }
    return first->operand + (uint32_t)(slot - first);
}

static Move move_of(CodeWriter *writer, MoteOperand to, Node *value) {
    return (Move){to, mote_operand_of(writer, value), value->key.scalar};
}

// Values

// A select is a `mov` and a `mov_if`. The result may share its slot with any of the inputs.
static void write_select(CodeWriter *writer, Node *node) {
    MoteOperand result = mote_operand_of(writer, node);
    MoteOperand test = mote_operand_of(writer, node->key.inputs[0]);
    MoteOperand if_true = mote_operand_of(writer, node->key.inputs[1]);
    Move if_false = move_of(writer, result, node->key.inputs[2]);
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

static void write_pack(CodeWriter *writer, Node *pack) {
    for (uint32_t i = 0; !mote_pack_is_contiguous(pack) && i < mote_node_width(pack); i++) {
        Move move = move_of(writer, mote_operand_of(writer, pack) + i, pack->key.inputs[i]);
        mote_write_moves(writer, &move, 1);
    }
}

static MoteOperand write_event_site(CodeWriter *writer, const Node *node) {
    List payload = node->extra->payload;
    MoteOperand *operands = mote_new_array(writer->heap, payload.count, sizeof *operands);
    for (uint32_t i = 0; i < payload.count; i++) {
        operands[i] = mote_operand_of(writer, payload.items[i]);
    }
    return mote_add_event(writer, mote_operand_offset(node->key.word), operands, payload.count);
}

// An operator that reads its result, as `within` does, takes the starting value from its second input.
static void write_operation(CodeWriter *writer, Node *node) {
    const MoteSignature *signature = &mote_op_info(node->key.op)->signature;
    MoteOperand a = mote_operand_of(writer, node->key.inputs[0]);
    MoteOperand b = mote_operand_of(writer, node->key.inputs[1]);
    if (signature->result.width == 0) {
        mote_write(writer, node->key.op, node->extra ? write_event_site(writer, node) : node->key.word, a, b);
        return;
    }
    MoteOperand result = mote_operand_of(writer, node);
    for (uint32_t i = 0; signature->reads_result && i < signature->result.width; i++) {
        mote_write_moves(writer, &(Move){result + i, b + i, node->key.scalar}, 1);
    }
    if (signature->sources[0].width == 0) {
        mote_write(writer, node->key.op, result, node->key.word, a);
    } else {
        mote_write(writer, node->key.op, result, a, b);
    }
}

// Control flow

static void write_region(CodeWriter *writer, const Region *region);

// Writes the parallel move that gives each phi of a branch or loop its input number `input`.
static void write_phi_moves(CodeWriter *writer, const Node *owner, uint32_t input) {
    List phis = owner->extra->phis;
    Move *moves = mote_new_array(writer->heap, phis.count, sizeof *moves);
    for (uint32_t i = 0; i < phis.count; i++) {
        Node *phi = phis.items[i];
        moves[i] = move_of(writer, mote_operand_of(writer, phi), phi->key.inputs[input]);
    }
    writer->origin = owner->origin;
    mote_write_moves(writer, moves, phis.count);
}

static void write_branch(CodeWriter *writer, const Node *branch) {
    mote_write(writer, MOTE_OP_if, 0, mote_operand_of(writer, branch->key.inputs[0]), 0);
    write_region(writer, branch->extra->regions[0]);
    write_phi_moves(writer, branch, 0);
    uint32_t middle = writer->program->instruction_count;
    mote_write(writer, MOTE_OP_else, 0, 0, 0);
    write_region(writer, branch->extra->regions[1]);
    write_phi_moves(writer, branch, 1);
    // An empty second side needs no `else`.
    if (writer->program->instruction_count == middle + 1) {
        writer->program->instructions[middle].op = MOTE_OP_end;
    } else {
        mote_write(writer, MOTE_OP_end, 0, 0, 0);
    }
}

static void write_loop(CodeWriter *writer, const Node *loop) {
    write_phi_moves(writer, loop, 0);
    mote_write(writer, MOTE_OP_loop, 0, 0, 0);
    write_region(writer, loop->extra->regions[0]);
    write_phi_moves(writer, loop, 1);
    mote_write(writer, MOTE_OP_end, 0, 0, 0);
}

void mote_flatten_node(CodeWriter *writer, Node *node) {
    switch (node->key.kind) {
    case NODE_OPERATION: write_operation(writer, node); break;
    case NODE_SELECT: write_select(writer, node); break;
    case NODE_PACK: write_pack(writer, node); break;
    case NODE_BRANCH: write_branch(writer, node); break;
    case NODE_LOOP: write_loop(writer, node); break;
    default: break;
    }
}

static void write_region(CodeWriter *writer, const Region *region) {
    for (uint32_t i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        writer->origin = node->origin;
        mote_flatten_node(writer, node);
    }
}

void mote_flatten(CodeWriter *writer, IrGraph *ir) {
    MoteStage *stage = writer->stage;
    assert(stage == ir->stage);
    mote_allocate_slots(ir);
    writer->program = &stage->setup;
    write_region(writer, &ir->setup);
    stage->iterations = mote_operand_of(writer, ir->counts[0]);
    stage->repeat_times = mote_operand_of(writer, ir->counts[1]);

    writer->program = &stage->body;
    write_region(writer, &ir->body);
    Move *moves = mote_new_array(writer->heap, ir->stores.count, sizeof *moves);
    for (uint32_t i = 0; i < ir->stores.count; i++) {
        const Store *store = ir->stores.items[i];
        moves[i] = move_of(writer, store->slot->key.word, store->value);
    }
    writer->origin = NULL;
    mote_write_moves(writer, moves, ir->stores.count);
}
