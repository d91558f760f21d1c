// The debug check that repeated lowering stays within the bound that compile.c proves.
#ifndef MOTE_COMPILER_MODEL_VALIDATE_H
#define MOTE_COMPILER_MODEL_VALIDATE_H

#include "compiler/model/model.h"

// What the passes so far have found. It starts as zeros.
typedef struct PassBound {
    uint64_t pass_count;
    uint64_t declaration_count;
    uint64_t need_count; // It is 0 after a pass that makes the model forget its needs.
    uint64_t max_need_count;
} PassBound;

// Asserts that the pass that has just ended made the progress that its flags claim. It does nothing with NDEBUG.
void mote_validate_pass(const Model *model, PassBound *bound);

#endif
