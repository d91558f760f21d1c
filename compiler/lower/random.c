// Counter-based random numbers. A stage's key is a hash of everything that tells one run of an element from another.
// Each call draws from the key with a counter that depends only on names and on the call's order within its module use.
// No state passes from call to call, so adding a module changes no other module's numbers.
#include <xxhash.h>

#include "compiler/lower/lower.h"

// Returns a constant hash of the emitter, the stage, a path of module aliases, and a number.
static Node *salt(Lowering *lowering, const char *path, uint32_t number) {
    const Stage *stage = lowering->stage;
    const char *text =
        mote_format(lowering->heap, "%s %s %s %u", stage->emitter ? stage->emitter->table->record->name : "",
                    stage->record->name, path, number);
    return mote_constant(lowering->ir, MOTE_INT, (uint32_t)XXH3_64bits(text, strlen(text)));
}

static Node *mix_in(Lowering *lowering, Node *key, MoteEngineSlot slot) {
    return mote_apply(lowering->ir, MOTE_OP_mix, key, mote_engine_input(lowering, slot).parts[0]);
}

// The element is mixed in last, so that the setup can compute the rest.
Node *mote_stage_random_key(Lowering *lowering) {
    IrGraph *ir = lowering->ir;
    Node *key = mix_in(lowering, salt(lowering, "", 0), MOTE_ENGINE_SEED);
    if (mote_stage_kind(lowering) != MOTE_STAGE_PARTICLE_SPAWN) {
        key = mix_in(lowering, key, MOTE_ENGINE_STEP);
    }
    if (mote_stage_kind(lowering) == MOTE_STAGE_SIMULATION) {
        key = mix_in(lowering, mix_in(lowering, key, MOTE_ENGINE_PASS), MOTE_ENGINE_ITERATION);
    }
    if (!lowering->stage->table) {
        return key;
    }
    // The element is hashed first. Otherwise two keys would give their elements the same sequence, only shifted.
    Value element = mote_over_particles(lowering) ? mote_read_builtin(lowering, MOTE_ATTRIBUTE_ID)
                                                  : mote_engine_input(lowering, MOTE_ENGINE_EXEC_INDEX);
    return mote_apply(ir, MOTE_OP_mix, key, mote_apply(ir, MOTE_OP_hash, element.parts[0], NULL));
}

// Draws `width` numbers. `op` is `random` for floats, or `mix` for 32 random bits.
static Value draw(Lowering *lowering, MoteOp op, uint32_t width) {
    assert(op == MOTE_OP_random || op == MOTE_OP_mix);
    IrGraph *ir = lowering->ir;
    ModuleUse *use = lowering->use->pending_callee ? lowering->use->pending_callee : lowering->use;
    uint32_t first = salt(lowering, use->path, ++use->draw_count)->key.word;
    Value numbers = {.type = mote_ints(width)};
    for (uint32_t i = 0; i < width; i++) {
        numbers.parts[i] = mote_constant(ir, MOTE_INT, first + i);
    }
    return mote_vec_op(ir, op, mote_scalar(lowering->random_key), numbers);
}

Value mote_random_unit(const BuiltinCall *call) { return draw(call->lowering, MOTE_OP_random, 1); }

// Returns whether `value` has reached the excluded upper bound of a range that is not empty.
static Node *reaches_bound(IrGraph *ir, Node *value, Node *low, Node *high) {
    Node *rises = mote_apply(ir, MOTE_OP_lt, low, high);
    return mote_apply(ir, MOTE_OP_and, rises, mote_apply(ir, MOTE_OP_ge, value, high));
}

// A draw that rounds up to `high` gives `low` instead. If the bounds are constants and even the largest draw stays
// below `high`, that test is left out.
Value mote_random(const BuiltinCall *call) {
    IrGraph *ir = call->ir;
    Value low = call->args[0];
    Value high = call->args[1];
    Value value = mote_lerp(ir, low, high, draw(call->lowering, MOTE_OP_random, low.type.width));
    Value largest = mote_lerp(ir, low, high, mote_scalar(mote_float(ir, 0x1.fffffep-1F)));
    for (uint32_t i = 0; i < value.type.width; i++) {
        if (!mote_is_bits(reaches_bound(ir, largest.parts[i], low.parts[i], high.parts[i]), 0)) {
            Node *is_out = reaches_bound(ir, value.parts[i], low.parts[i], high.parts[i]);
            value.parts[i] = mote_select(ir, is_out, low.parts[i], value.parts[i]);
        }
    }
    return value;
}

Value mote_random_int(const BuiltinCall *call) {
    Value low = call->args[0];
    Value span =
        mote_vec_op(call->ir, MOTE_OP_int_sub, mote_vec_op(call->ir, MOTE_OP_int_max, call->args[1], low), low);
    Value offset = mote_vec_op(call->ir, MOTE_OP_mul_high, draw(call->lowering, MOTE_OP_mix, low.type.width), span);
    return mote_vec_op(call->ir, MOTE_OP_int_add, low, offset);
}
