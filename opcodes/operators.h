// The body of every operator. Include a target's lane primitives first.
//
// The bodies are written in the common subset of C11 and OpenCL C 1.2, over the types and primitives that
// lanes_scalar.h describes. The constant folder, the reference back end, each instruction set and the OpenCL kernels
// all compile this one text, and it uses only operations that IEEE 754 defines exactly. That is why they all give the
// same bits.
#ifndef MOTE_OPCODES_OPERATORS_H
#define MOTE_OPCODES_OPERATORS_H

#include "opcodes/arithmetic.h"

#include "opcodes/exponential.h"
#include "opcodes/noise.h"
#include "opcodes/trigonometry.h"

#include "opcodes/births.h"
#include "opcodes/lookup.h"

#endif
