// Runs the render program of a packing, or a slice of it that computes only the streams that the packing reads.
#ifndef MOTE_RUNTIME_STREAMS_RENDER_PROGRAM_H
#define MOTE_RUNTIME_STREAMS_RENDER_PROGRAM_H

#include "runtime/streams/pack_request.h"

// Returns an instance's Engine.Blend. The caller sets the floating-point mode.
float mote_render_blend(const MoteWorld *world, const MoteBatch *batch, uint32_t instance);

// Sets the Engine values that a render stage reads and no step sets, for the instance of each range.
void mote_render_program_publish(MoteWorld *world, MoteBatch *batch, const MoteStage *stage, const MoteRange *ranges,
                                 uint32_t count);

// Sets `request->program`. If that is a slice, it renumbers the scratch columns in the packing.
bool mote_render_program_choose(MotePackRequest *request, MoteError *error);

// Lists a range for each instance in the scratch's `ranges`, sets the Engine values that the program reads, and charges
// the work that is known in advance.
bool mote_render_program_begin(const MotePackRequest *request, MoteError *error);

// Runs the program over the ranges of `packing`, which may be a piece of the request. `ranges` must match them.
bool mote_render_program_run(const MotePackRequest *request, const MotePacking *packing, MoteRange *ranges,
                             MoteError *error);

#endif
