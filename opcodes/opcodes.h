// The operators as data: their numbers and signatures, and the evaluation of a pure operator on plain words.
#ifndef MOTE_OPCODES_OPCODES_H
#define MOTE_OPCODES_OPCODES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum MoteOp {
#define MOTE_OP(number, name, ...) MOTE_OP_##name = (number),
#include "opcodes/ops.def"
    MOTE_OP_COUNT
} MoteOp;

// What an operand must be. The first three are numbered as MoteScalar is.
typedef enum MoteOperandKind {
    MOTE_KIND_FLOAT,
    MOTE_KIND_INT,
    MOTE_KIND_BOOL,
    MOTE_KIND_NONE,   // There is no such operand.
    MOTE_KIND_ANY,    // A value of any type, the same for all such operands and columns of the instruction.
    MOTE_KIND_COLUMN, // A column of a table.
    MOTE_KIND_CURVE,  // One component of a curve.
    MOTE_KIND_EMITTER,
    MOTE_KIND_NEIGHBORS,
    MOTE_KIND_HIERARCHY,
    MOTE_KIND_EVENT, // One of the stage's event sites.
} MoteOperandKind;

typedef struct MoteOperandRule {
    MoteOperandKind kind;
    uint32_t width; // The number of consecutive slots of a value, or 0 if the operand is not a value.
} MoteOperandRule;

typedef struct MoteSignature {
    MoteOperandRule result;
    MoteOperandRule sources[2];
    bool reads_result; // The old value of the result is an input too.
    uint32_t optional; // How many trailing sources assembly may leave out.
} MoteSignature;

// What an operator depends on and changes, beside its sources and its result.
typedef enum MoteOpClass {
    MOTE_CLASS_PURE,    // It computes op_<name>(a, b) and touches nothing else.
    MOTE_CLASS_MOVE,    // It copies a value of any type.
    MOTE_CLASS_CONTROL, // It opens, leaves or closes a block.
    MOTE_CLASS_READ,    // It reads a curve, or one row of a table.
    MOTE_CLASS_SEARCH,  // It searches a table, so its work differs from one element to the next.
    MOTE_CLASS_EFFECT,  // It changes something that is not its element: births, deaths, events or a grid.
} MoteOpClass;

// The programs in which an operator may stand.
typedef enum MoteOpStages {
    MOTE_STAGES_ANYWHERE,       // The body or the setup of any stage.
    MOTE_STAGES_BODIES,         // The body of any stage.
    MOTE_STAGES_ELEMENTS,       // The body of a stage over particles or cells, including `render`.
    MOTE_STAGES_PARTICLES,      // The body of a stage that may change particles.
    MOTE_STAGES_EMITTER_UPDATE, // The body of emitter_update.
} MoteOpStages;

enum {
    // Up to this cost, loading the sources takes about as long as the operator does.
    MOTE_COST_LIGHT = 2,
    // From this cost on, the compiler keeps a branch around a pure operator instead of running it on both paths. So
    // moving a released operator across this line changes the bytes that effects build to.
    MOTE_COST_COSTLY = 8,
};

// A row of ops.def.
typedef struct MoteOpInfo {
    const char *name;
    const char *mnemonic;
    const char *meaning;
    MoteSignature signature;
    MoteOpClass op_class;
    MoteOpStages stages;
    uint32_t cost;
} MoteOpInfo;

enum { MOTE_MAX_OPERAND_WIDTH = 4 };

// `op` must be below MOTE_OP_COUNT.
const MoteOpInfo *mote_op_info(MoteOp op);

static inline bool mote_op_is_pure(MoteOp op) { return mote_op_info(op)->op_class == MOTE_CLASS_PURE; }

// Evaluates an operator, which must be pure. The result may overlap the sources.
void mote_op_evaluate(MoteOp op, uint32_t *result, const uint32_t *a, const uint32_t *b);

#endif
