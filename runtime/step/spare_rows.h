// Keeps an emitter's rows in scratch buffers while a device runs ahead (see step/run_ahead.h).
#ifndef MOTE_RUNTIME_STEP_SPARE_ROWS_H
#define MOTE_RUNTIME_STEP_SPARE_ROWS_H

#include "runtime/step/step.h"
#include "runtime/storage/run_ahead.h"

// Saves the first rows and the counts of an emitter's instances, which recording then changes.
bool mote_ahead_enter_emitter(MoteStep *step, uint32_t emitter);
// Moves the emitter's rows to where each range has room for its `count`, and gives the ranges their `start`. There must
// be a range for each instance that has rows.
bool mote_ahead_spread_rows(MoteStep *step, uint32_t emitter, MoteRange *ranges, uint32_t count);
// Sets `twin` to the columns to which the step's run can write its survivors.
bool mote_ahead_find_twin(MoteStep *step, MoteColumns *twin);
// Follows that run, and makes the emitter's pool hold the survivors.
bool mote_ahead_adopt_twin(MoteStep *step, MoteColumns twin);
// Makes the pool's buffer and its twin change places.
void mote_ahead_swap_twin(MoteBatch *batch, uint32_t emitter);
// Ends recording: puts back what it has changed in the emitter's pool.
void mote_ahead_leave_emitter(const MoteStep *step, uint32_t emitter);
// Ends the replay: brings the rows to the spans that they have by now. If the device has not `run` the emitter, it
// drops what was recorded instead.
void mote_ahead_settle_emitter(MoteStep *step, uint32_t emitter, bool has_run);

#endif
