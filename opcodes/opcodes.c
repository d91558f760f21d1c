// The operator table, expanded into descriptions and into an evaluator for single values.
#include "opcodes/opcodes.h"

#include <assert.h>

#include "opcodes/lanes_scalar.h"
#include "opcodes/operators.h"

#include "opcodes/apply.h"

// clang-format off
#define F {MOTE_KIND_FLOAT, 1}
#define F2 {MOTE_KIND_FLOAT, 2}
#define F3 {MOTE_KIND_FLOAT, 3}
#define F4 {MOTE_KIND_FLOAT, 4}
#define I1 {MOTE_KIND_INT, 1}
#define B {MOTE_KIND_BOOL, 1}
#define ANY {MOTE_KIND_ANY, 1}
#define NONE {MOTE_KIND_NONE, 0}
#define A(kind) {MOTE_KIND_##kind, 0}

//                            result      sources            reads result, optional sources
#define SIGNATURE_F_F        {F,         {F, NONE},          false, 0}
#define SIGNATURE_F_FF       {F,         {F, F},             false, 0}
#define SIGNATURE_F_F3       {F,         {F3, NONE},         false, 0}
#define SIGNATURE_F3_F3      {F3,        {F3, NONE},         false, 0}
#define SIGNATURE_F_I        {F,         {I1, NONE},         false, 0}
#define SIGNATURE_F_II       {F,         {I1, I1},           false, 0}
#define SIGNATURE_I_F        {I1,        {F, NONE},          false, 0}
#define SIGNATURE_I_I        {I1,        {I1, NONE},         false, 0}
#define SIGNATURE_I_II       {I1,        {I1, I1},           false, 0}
#define SIGNATURE_B_FF       {B,         {F, F},             false, 0}
#define SIGNATURE_B_II       {B,         {I1, I1},           false, 0}
#define SIGNATURE_B_B        {B,         {B, NONE},          false, 0}
#define SIGNATURE_B_BB       {B,         {B, B},             false, 0}
#define SIGNATURE_MOVE       {ANY,       {ANY, NONE},        false, 0}
#define SIGNATURE_MOVE_IF    {ANY,       {B, ANY},           true,  0}
#define SIGNATURE_BARE       {NONE,      {NONE, NONE},       false, 0}
#define SIGNATURE_TEST       {NONE,      {B, NONE},          false, 0}
#define SIGNATURE_WHEN       {NONE,      {B, NONE},          false, 1}
#define SIGNATURE_SPAWN      {NONE,      {I1, F},            false, 1}
#define SIGNATURE_SPAWN_RATE {NONE,      {F, F2},            false, 1}
#define SIGNATURE_EMIT       {A(EVENT),  {I1, NONE},         false, 0}
#define SIGNATURE_SEND       {A(EVENT),  {NONE, NONE},       false, 0}
#define SIGNATURE_CURVE      {F,         {A(CURVE), F},      false, 0}
#define SIGNATURE_READ       {ANY,       {A(COLUMN), I1},    false, 0}
#define SIGNATURE_FIND       {I1,        {A(EMITTER), I1},   false, 0}
#define SIGNATURE_WITHIN     {I1,        {A(NEIGHBORS), F4}, true,  0}
#define SIGNATURE_NEAREST    {I1,        {A(NEIGHBORS), F4}, false, 0}
#define SIGNATURE_RAYCAST    {F3,        {A(HIERARCHY), F3}, true,  0}
#define SIGNATURE_SCATTER    {A(COLUMN), {I1, ANY},          false, 0}

static const MoteOpInfo OPERATORS[MOTE_OP_COUNT] = {
#define MOTE_OP(number, name, mnemonic, signature, class, stages, cost, meaning) \
    [number] = {#name, mnemonic, meaning, SIGNATURE_##signature, MOTE_CLASS_##class, MOTE_STAGES_##stages, cost},
#include "opcodes/ops.def"
};
// clang-format on

const MoteOpInfo *mote_op_info(MoteOp op) {
    assert(op < MOTE_OP_COUNT);
    return &OPERATORS[op];
}

void mote_op_evaluate(MoteOp op, uint32_t *result, const uint32_t *a, const uint32_t *b) {
    switch (op) {
#define MOTE_PURE(number, name, mnemonic, signature, cost, meaning)                                                    \
    case number:                                                                                                       \
        APPLY_##signature(op_##name, result, a, b);                                                                    \
        break;
#include "opcodes/ops.def"
    default: assert(false && "not a pure operator");
    }
}
