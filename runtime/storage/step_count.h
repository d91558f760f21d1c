// How a span of time is divided into steps, when an instance warms up or is advanced.
#ifndef MOTE_RUNTIME_STORAGE_STEP_COUNT_H
#define MOTE_RUNTIME_STORAGE_STEP_COUNT_H

#include <math.h>

#define MOTE_DEFAULT_CATCH_UP_STEP (1.0f / 30)

// Returns the number of steps that cover `seconds`. Both values were rounded to floats, and that error must not add a
// step when their ratio is a whole number.
static inline double mote_count_steps(float seconds, float step) {
    return ceil((double)seconds / (double)step * (1 - 0x1p-22));
}

#endif
