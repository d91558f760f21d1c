// The body of every operator but `raycast`, which has raycast.h. Include a target's lane primitives first.
//
// The bodies are written in the common subset of C11 and OpenCL C 1.2, over the types and primitives that
// lanes_scalar.h describes. The constant folder, the reference back end, each instruction set and the OpenCL kernels
// all compile this one text, and it uses only operations that IEEE 754 defines exactly. That is why they all give the
// same bits.
//
// Each header may use the headers above it. The OpenCL back end embeds this list, and ends an effect's copy of it after
// the last header that the effect needs, so the headers that most effects use come first.
#ifndef MOTE_OPCODES_OPERATORS_H
#define MOTE_OPCODES_OPERATORS_H

// clang-format off
#include "opcodes/births.h"
#include "opcodes/arithmetic.h"
#include "opcodes/exponential.h"
#include "opcodes/trigonometry.h"
#include "opcodes/inverse_trigonometry.h"
#include "opcodes/noise.h"
#include "opcodes/lookup.h"
// clang-format on

#endif
