// Shows instances between their last two steps, for as long as a view is packed.
//
// Interpolated values take the place of the state's own in the pools and the instance words, and those are put back bit
// for bit afterwards. In between, bounds, packing and render programs that read other particles all see the same
// moment, without knowing of it. Nothing may step, create, destroy or save an instance meanwhile.
#ifndef MOTE_RUNTIME_STREAMS_HISTORY_BLEND_H
#define MOTE_RUNTIME_STREAMS_HISTORY_BLEND_H

#include "runtime/world/world.h"

// Stale handles, and instances with no copy of their last step, are skipped. The caller sets the floating-point mode,
// and must call mote_interpolation_end after a failure too.
bool mote_interpolation_begin(MoteWorld *world, const MoteInstance *instances, size_t count, MoteError *error);
bool mote_interpolation_end(MoteWorld *world, MoteError *error);

#endif
