// Runs a program that reads assets. A back end sees one set of columns for each table, so instances that read different
// sources need different runs.
#ifndef MOTE_RUNTIME_STEP_BIND_ASSETS_H
#define MOTE_RUNTIME_STEP_BIND_ASSETS_H

#include "runtime/storage/batch.h"

// A call of a back end: of `run`, or of its host's `run_on_host` if `data` is NULL.
typedef struct MoteBackendCall {
    MoteBackend *backend;
    const MoteStageData *data;
    const MoteSpawnSink *sink;
} MoteBackendCall;

static inline bool mote_call_backend(MoteBackendCall call, const MoteDispatch *dispatch, MoteError *error) {
    return call.data ? call.backend->functions->run(call.backend, dispatch, call.data, error)
                     : call.backend->functions->run_on_host(call.backend, dispatch, call.sink, error);
}

// Fills in the views of the assets among `tables`, and makes the call once for each combination of sources that the
// dispatch has. The ranges keep their order. It overwrites the scratch's `aux_ranges`, and `sort_keys`.
//
// In a job, a run can fail for want of memory after earlier ones have changed their elements. The step then repeats the
// dispatch with the same ranges, and this goes on from the run that failed.
bool mote_call_with_assets(MoteBatch *batch, MoteIndexList tables, MoteBackendCall call, const MoteDispatch *dispatch,
                           MoteError *error);

#endif
