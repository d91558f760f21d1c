// Every operator body. Include a target's lane primitives first.
#ifndef MOTE_OPCODES_OPERATORS_H
#define MOTE_OPCODES_OPERATORS_H

#include "opcodes/arithmetic.h"

#include "opcodes/exponential.h"
#include "opcodes/noise.h"
#include "opcodes/trigonometry.h"

#include "opcodes/births.h"
#include "opcodes/lookup.h"

#endif
