// The code generator's own IR: what a fragment does to one vector of lanes, in SSA form over a few primitives.
//
// A value is the index of the node that defines it. Control flow is structured, and comes in constructs that END
// closes:
//
//     p = PHI init          p = PHI init
//     SKIP mask             LOOP
//         ...                   ...
//                               EXIT mask        A loop has exactly one, outside its other constructs.
//         CARRY v to p          CARRY v to p
//     END                   END
//
// The PHI nodes come just before their construct, and END gives each of them the value that is carried to it. No phi is
// carried straight to another phi of its construct; a COPY comes between. What follows a SKIP may use its phis, and
// what follows a loop may use any value that reaches its EXIT.
#ifndef MOTE_BACKENDS_CPU_GENERATOR_VECTOR_IR_H
#define MOTE_BACKENDS_CPU_GENERATOR_VECTOR_IR_H

#include <assert.h>

#include "backends/cpu/generator/frame.h"

typedef enum MotePrimitive {
#define PRIMITIVE(name, sources, traits) MOTE_V_##name,
#include "backends/cpu/generator/primitives.def"
    MOTE_PRIMITIVE_COUNT
} MotePrimitive;

typedef enum MotePrimitiveTraits {
    MOTE_V_PURE = 1 << 0,     // Equal sources give an equal result.
    MOTE_V_EFFECT = 1 << 1,   // It has no result.
    MOTE_V_FOLDS = 1 << 2,    // Its last source may be in memory, on a target that has such operands.
    MOTE_V_COMMUTES = 1 << 3, // Its sources may be swapped.
    MOTE_V_CLOBBERS = 1 << 4, // Its result must not share a register with a source.
    MOTE_V_CONTROL = 1 << 5,  // It is done once for all the vectors that are interleaved.
    MOTE_V_OPENS = 1 << 6,    // It begins a construct.
    MOTE_V_SPILLS = 1 << 7,   // Its source must be in memory.
} MotePrimitiveTraits;

typedef struct MotePrimitiveInfo {
    uint8_t source_count;
    uint8_t traits;
} MotePrimitiveInfo;

static inline MotePrimitiveInfo mote_primitive_info(MotePrimitive op) {
    enum {
        PURE = MOTE_V_PURE,
        EFFECT = MOTE_V_EFFECT,
        FOLDS = MOTE_V_FOLDS,
        COMMUTES = MOTE_V_COMMUTES,
        CLOBBERS = MOTE_V_CLOBBERS,
        CONTROL = MOTE_V_CONTROL,
        OPENS = MOTE_V_OPENS,
        SPILLS = MOTE_V_SPILLS
    };
    static const MotePrimitiveInfo infos[] = {
#define PRIMITIVE(name, sources, traits) {sources, traits},
#include "backends/cpu/generator/primitives.def"
    };
    return infos[op];
}

static inline bool mote_primitive_is(MotePrimitive op, uint32_t traits) {
    return (mote_primitive_info(op).traits & traits) != 0;
}

// What an address is relative to, and what is there.
typedef enum MoteBase {
    MOTE_BASE_NONE,
    MOTE_BASE_SPILLS, // A vector in the frame's `spills`.
    MOTE_BASE_PASSES, // A word for each lane in the frame's `passes`.
    // The rest are relative to one of the frame's `pointers`.
    MOTE_BASE_CONSTANT, // One word, which all lanes get.
    MOTE_BASE_UNIFORM,  // A vector.
    MOTE_BASE_VARYING,  // A word for each lane.
    MOTE_BASE_COLUMN,   // The rows that a READ or GATHER chooses from.
} MoteBase;

static inline bool mote_base_has_pointer(uint32_t base) { return base >= MOTE_BASE_CONSTANT; }

typedef struct MoteAddress {
    uint8_t base;      // A MoteBase.
    uint8_t vector;    // Which of the interleaved vectors is meant.
    uint16_t pointer;  // The index into the frame's `pointers`.
    uint32_t distance; // The bytes from the base.
} MoteAddress;

// The limit on the nesting of constructs. A loop may have a SKIP around it, and has a CHECKPOINT inside.
enum { MOTE_MAX_CONSTRUCTS = 2 * MOTE_IR_MAX_FRAGMENT_DEPTH + 1 };

typedef struct MoteVectorNode {
    uint8_t op;        // A MotePrimitive.
    bool is_uniform;   // All vectors have the same value, so interleaving does not repeat the node.
    bool is_hoisted;   // It is uniform and depends on no phi, so it runs before the loop over the lanes.
    bool is_volatile;  // A store overwrites this LOAD's address while it is live, so it cannot be loaded again.
    bool is_forgotten; // Its construct has ended, so value numbering must not use it again.
    uint32_t index;    // Which flags, constant, variable or column it reads, or the phi of a CARRY.
    uint32_t sources[3];
    uint32_t chain;      // The next value in its bucket of the builder.
    MoteAddress address; // Its `vector` is also that of a FLAGS or KILL.
} MoteVectorNode;

// A list of nodes that grows. Initialise it as {.allocator = ...}. Node 0 is a placeholder, so no value is 0.
typedef struct MoteVectorIr {
    const MoteAllocator *allocator;
    MoteVectorNode *nodes;
    uint32_t count;
    uint32_t capacity;
    bool failed; // Memory or a limit has run out. Building may go on safely, but the result is discarded.
} MoteVectorIr;

// Allocates the list, with room for about `count` nodes. Returns false if there is no memory.
bool mote_vector_begin(MoteVectorIr *code, uint32_t count);
// Appends a node as it is, and returns its value.
uint32_t mote_vector_append(MoteVectorIr *code, const MoteVectorNode *node);

// Building, with value numbering

enum { MOTE_VALUE_BUCKETS = 512, MOTE_MAX_FRAGMENT_CONSTANTS = 1024 };

typedef struct MoteVectorBuilder {
    MoteVectorIr code;
    uint32_t buckets[MOTE_VALUE_BUCKETS]; // A hash table of the pure nodes, with chaining.
    uint32_t constants[MOTE_MAX_FRAGMENT_CONSTANTS];
    uint32_t constant_count;
    uint16_t constants_pointer; // The index of the constants among the frame's `pointers`.
} MoteVectorBuilder;

// Returns the value of a node, and appends the node unless it is pure and its value is at hand. `is_uniform` and
// `is_hoisted` need only be set in a node without sources, and in a PHI.
uint32_t mote_vector_add(MoteVectorBuilder *builder, MoteVectorNode node);
// Forgets the values from `first` on, at the end of the construct that has computed them.
void mote_vector_forget(MoteVectorBuilder *builder, uint32_t first);
uint32_t mote_vector_constant(MoteVectorBuilder *builder, uint32_t bits);
bool mote_vector_is_constant(const MoteVectorBuilder *builder, uint32_t value, uint32_t bits);

static inline uint32_t mote_vector_op(MoteVectorBuilder *builder, MotePrimitive op, uint32_t a, uint32_t b) {
    return mote_vector_add(builder, (MoteVectorNode){.op = (uint8_t)op, .sources = {a, b}});
}

// These three simplify what they can.
uint32_t mote_vector_not(MoteVectorBuilder *builder, uint32_t a);
uint32_t mote_vector_and(MoteVectorBuilder *builder, uint32_t a, uint32_t b);
uint32_t mote_vector_select(MoteVectorBuilder *builder, uint32_t mask, uint32_t yes, uint32_t no);

#endif
