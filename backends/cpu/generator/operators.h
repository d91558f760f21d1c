// The operators that the code generator can express in vector primitives.
#ifndef MOTE_BACKENDS_CPU_GENERATOR_OPERATORS_H
#define MOTE_BACKENDS_CPU_GENERATOR_OPERATORS_H

#include "backends/cpu/generator/vector_ir.h"

bool mote_vector_has_operator(MoteIrOp op);
// Returns the value of a pure operator. `b` is 0 if it has one source.
uint32_t mote_vector_operator(MoteVectorBuilder *builder, MoteIrOp op, uint32_t a, uint32_t b);

bool mote_vector_has_curve(MoteCurveColumn curve);
// Returns the value of a curve at time t. It computes with floats, so Mote's floating-point mode must be set.
uint32_t mote_vector_curve(MoteVectorBuilder *code, MoteCurveColumn curve, uint32_t t);

#endif
