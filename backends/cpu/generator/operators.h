// The operators that the code generator can express in vector primitives.
#ifndef MOTE_BACKENDS_CPU_GENERATOR_OPERATORS_H
#define MOTE_BACKENDS_CPU_GENERATOR_OPERATORS_H

#include "backends/cpu/generator/vector_ir.h"

// Returns about how many primitives an operator takes, or 0 if it has no definition in them.
uint32_t mote_vector_operator_size(MoteIrOp op);
// Returns the value of a pure operator. `b` is 0 if it has one source.
uint32_t mote_vector_operator(MoteVectorBuilder *builder, MoteIrOp op, uint32_t a, uint32_t b);

// Returns about how many primitives a curve takes, or 0 if it is too long to unroll.
uint32_t mote_vector_curve_size(MoteCurveColumn curve);
// Returns the value of a curve at time t. It computes with floats, so Mote's floating-point mode must be set.
uint32_t mote_vector_curve(MoteVectorBuilder *code, MoteCurveColumn curve, uint32_t t);

#endif
