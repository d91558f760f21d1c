// The operators as data: their numbers and signatures, and the evaluation of a pure one on plain words.
#ifndef MOTE_OPCODES_OPCODES_H
#define MOTE_OPCODES_OPCODES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum MoteOp {
#define MOTE_GROUP(title)
#define MOTE_OP(number, name, mnemonic, signature, meaning) MOTE_OP_##name = (number),
#define MOTE_PURE(number, name, mnemonic, signature, meaning) MOTE_OP_##name = (number),
#include "opcodes/ops.def"
    MOTE_OP_COUNT
} MoteOp;

// What an operand must be. The first three are numbered as MoteScalar is.
typedef enum MoteOperandKind {
    MOTE_KIND_FLOAT,
    MOTE_KIND_INT,
    MOTE_KIND_BOOL,
    MOTE_KIND_NONE,
    MOTE_KIND_ANY,    // A value of any type, the same for all such operands and columns of the instruction.
    MOTE_KIND_COLUMN, // A column of a table.
    MOTE_KIND_CURVE,  // One component of a curve.
    MOTE_KIND_EMITTER,
    MOTE_KIND_NEIGHBORS,
    MOTE_KIND_EVENT, // One of the stage's event sites.
} MoteOperandKind;

typedef struct MoteOperandRule {
    MoteOperandKind kind;
    uint32_t width; // Consecutive slots of a value; 0 for what is no value.
} MoteOperandRule;

typedef struct MoteSignature {
    MoteOperandRule result;
    MoteOperandRule sources[2];
    bool reads_result;
    uint32_t optional; // How many trailing sources assembly may leave out.
} MoteSignature;

typedef struct MoteOpInfo {
    const char *name;
    const char *mnemonic;
    const char *meaning;
    MoteSignature signature;
    bool pure;
} MoteOpInfo;

enum { MOTE_MAX_OPERAND_WIDTH = 4 };

// `op` is below MOTE_OP_COUNT.
const MoteOpInfo *mote_op_info(MoteOp op);

// `op` is pure. The result may overlap the sources.
void mote_op_evaluate(MoteOp op, uint32_t *result, const uint32_t *a, const uint32_t *b);

#endif
