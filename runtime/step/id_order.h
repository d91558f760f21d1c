// Tells `find` which of an emitter's IDs it can search by bisection, once they have wrapped (see op_find).
#ifndef MOTE_RUNTIME_STEP_ID_ORDER_H
#define MOTE_RUNTIME_STEP_ID_ORDER_H

#include "runtime/storage/batch.h"

// Sets the emitter's MOTE_PLACE_OLD_END and MOTE_PLACE_NEW_START for each instance of a dispatch.
bool mote_find_id_order(MoteBatch *batch, const MoteDispatch *dispatch, uint32_t table, MoteError *error);

#endif
