// Predicts the deaths of a stage, so that its kernel can write each survivor straight to its final row.
//
// Which particles die often depends on little, such as Age and Lifetime. A first kernel then runs only the instructions
// that decide it, the survivors are ranked, and the stage itself moves each row as it updates it. That is one pass over
// memory, where updating in place and compacting afterwards is two.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_PREDICTION_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_PREDICTION_H

#include "vm/effect.h"

// Sets `needed` to a flag for each instruction of the body, which says whether a `kill` depends on it. Sets it to NULL
// if the stage has no deaths that are worth predicting. Returns false if the arena has no memory.
bool mote_cl_predict_deaths(const MoteEffect *effect, const MoteStage *stage, MoteArena *arena, const bool **needed);

#endif
