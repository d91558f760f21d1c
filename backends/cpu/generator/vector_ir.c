// Builds the vector IR, with value numbering and a few simplifications of masks.
#include "backends/cpu/generator/vector_ir.h"

#include <string.h>

enum { MAX_NODES = 1 << 14 };

bool mote_vector_begin(MoteVectorIr *code, uint32_t count) {
    code->nodes = mote_allocate_raw(code->allocator, (size_t)count + 1, sizeof *code->nodes);
    code->failed = !code->nodes;
    if (code->nodes) {
        code->nodes[0] = (MoteVectorNode){.op = MOTE_V_COPY};
        code->count = 1;
        code->capacity = count + 1;
    }
    return !code->failed;
}

uint32_t mote_vector_append(MoteVectorIr *code, const MoteVectorNode *node) {
    if (code->count == code->capacity) {
        uint32_t capacity = 2 * code->capacity;
        if (code->count >= MAX_NODES || !mote_reserve(code->allocator, &code->nodes, capacity, sizeof *node)) {
            code->failed = true;
            return 0;
        }
        code->capacity = capacity;
    }
    code->nodes[code->count] = *node;
    return code->count++;
}

static uint32_t *bucket_of(MoteVectorBuilder *builder, const MoteVectorNode *node) {
    uint32_t hash = node->op + node->index * 0x9e3779b1U + node->sources[0] * 0x85ebca77U +
                    node->sources[1] * 0xc2b2ae3dU + node->sources[2] * 0x27d4eb2fU;
    hash = (hash ^ hash >> 15U) * 0x2c1b3c6dU;
    return &builder->buckets[(hash >> 16U) % MOTE_VALUE_BUCKETS];
}

static bool is_same(const MoteVectorNode *a, const MoteVectorNode *b) {
    return a->op == b->op && a->index == b->index && a->address.base == b->address.base &&
           memcmp(a->sources, b->sources, sizeof a->sources) == 0;
}

uint32_t mote_vector_add(MoteVectorBuilder *builder, MoteVectorNode node) {
    MotePrimitiveInfo info = mote_primitive_info(node.op);
    const MoteVectorNode *nodes = builder->code.nodes;
    if (!(info.traits & MOTE_V_PURE)) {
        return mote_vector_append(&builder->code, &node);
    }
    for (uint32_t i = 0; i < info.source_count; i++) {
        node.is_uniform = (i == 0 || node.is_uniform) && nodes[node.sources[i]].is_uniform;
        node.is_hoisted = (i == 0 || node.is_hoisted) && nodes[node.sources[i]].is_hoisted;
    }
    uint32_t *bucket = bucket_of(builder, &node);
    for (uint32_t value = *bucket; value != 0; value = nodes[value].chain) {
        if (is_same(&nodes[value], &node) && !nodes[value].is_forgotten) {
            return value;
        }
    }
    node.chain = *bucket;
    return *bucket = mote_vector_append(&builder->code, &node);
}

void mote_vector_forget(MoteVectorBuilder *builder, uint32_t first) {
    for (uint32_t value = first; value < builder->code.count; value++) {
        builder->code.nodes[value].is_forgotten = !builder->code.nodes[value].is_hoisted;
    }
}

uint32_t mote_vector_constant(MoteVectorBuilder *builder, uint32_t bits) {
    if (builder->constant_count == MOTE_MAX_FRAGMENT_CONSTANTS) {
        builder->code.failed = true;
        return 0;
    }
    uint32_t count = builder->code.count;
    MoteAddress address = {MOTE_BASE_CONSTANT, .pointer = builder->constants_pointer,
                           .distance = builder->constant_count * (uint32_t)sizeof bits};
    uint32_t value =
        mote_vector_add(builder, (MoteVectorNode){MOTE_V_LOAD, true, true, .index = bits, .address = address});
    if (value == count) {
        builder->constants[builder->constant_count++] = bits;
    }
    return value;
}

bool mote_vector_is_constant(const MoteVectorBuilder *builder, uint32_t value, uint32_t bits) {
    const MoteVectorNode *node = &builder->code.nodes[value];
    return node->op == MOTE_V_LOAD && node->address.base == MOTE_BASE_CONSTANT && node->index == bits;
}

// Returns the value whose complement `value` is, or 0.
static uint32_t complement_of(const MoteVectorBuilder *builder, uint32_t value) {
    const MoteVectorNode *node = &builder->code.nodes[value];
    return node->op == MOTE_V_XOR && mote_vector_is_constant(builder, node->sources[1], UINT32_MAX) ? node->sources[0]
                                                                                                    : 0;
}

uint32_t mote_vector_not(MoteVectorBuilder *builder, uint32_t a) {
    uint32_t complement = complement_of(builder, a);
    return complement ? complement : mote_vector_op(builder, MOTE_V_XOR, a, mote_vector_constant(builder, UINT32_MAX));
}

uint32_t mote_vector_and(MoteVectorBuilder *builder, uint32_t a, uint32_t b) {
    const uint32_t sources[] = {a, b};
    for (int side = 0; side < 2; side++) {
        if (a == b || mote_vector_is_constant(builder, sources[side], UINT32_MAX)) {
            return sources[!side];
        }
    }
    for (int side = 0; side < 2; side++) {
        if (complement_of(builder, sources[side])) {
            return mote_vector_op(builder, MOTE_V_AND_NOT, complement_of(builder, sources[side]), sources[!side]);
        }
    }
    return mote_vector_op(builder, MOTE_V_AND, a, b);
}

uint32_t mote_vector_select(MoteVectorBuilder *builder, uint32_t mask, uint32_t yes, uint32_t no) {
    if (yes == no || mote_vector_is_constant(builder, mask, UINT32_MAX)) {
        return yes;
    }
    if (mote_vector_is_constant(builder, no, 0)) {
        return mote_vector_and(builder, mask, yes);
    }
    if (mote_vector_is_constant(builder, yes, 0)) {
        return mote_vector_and(builder, mote_vector_not(builder, mask), no);
    }
    uint32_t complement = complement_of(builder, mask);
    return mote_vector_add(builder, complement ? (MoteVectorNode){MOTE_V_SELECT, .sources = {complement, yes, no}}
                                               : (MoteVectorNode){MOTE_V_SELECT, .sources = {mask, no, yes}});
}
