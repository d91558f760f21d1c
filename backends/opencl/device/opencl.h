// The OpenCL back end's own struct, and its parts as they call each other.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_OPENCL_H
#define MOTE_BACKENDS_OPENCL_DEVICE_OPENCL_H

#include "backends/opencl/device/program.h"
#include "backends/opencl/translator/signature.h"

// The kernels of kernels/*.cl that serve all effects.
typedef enum MoteService {
    MOTE_SERVICE_COPY_ROWS,
    MOTE_SERVICE_RESOLVE_SUMS,
    MOTE_SERVICE_MARK_ROWS,
    MOTE_SERVICE_RANK_STRIPS,
    MOTE_SERVICE_LIST_SELECTED,
    MOTE_SERVICE_CLOSE_GAPS,
    MOTE_SERVICE_RETURN_SPILLED,
    MOTE_SERVICE_SORT_STRIPS,
    MOTE_SERVICE_MERGE_RUNS,
    MOTE_SERVICE_FILL_NEIGHBORS,
    MOTE_SERVICE_PROBE_ARITHMETIC,
    MOTE_SERVICE_LIST_PARTICLES, // The first of the packing program.
    MOTE_SERVICE_SORT_PARTICLE_STRIPS,
    MOTE_SERVICE_TAKE_ORDER,
    MOTE_SERVICE_LINK_RIBBONS,
    MOTE_SERVICE_PACK_RECORDS,
    MOTE_SERVICE_PACK_INDICES,
    MOTE_SERVICE_COUNT
} MoteService;

typedef struct MoteSharedProgram MoteSharedProgram;

typedef struct MoteOpencl {
    MoteBackend base;
    MoteQueue queue;
    MoteBuilder builder;
    cl_program service_program;
    cl_program packing_program; // NULL until it is needed, since it takes as long to build as a large effect.
    MoteKernel services[MOTE_SERVICE_COUNT];
    uint64_t launch_work;        // About the most operations that one launch of a stage may do.
    MoteSharedProgram *programs; // Those of effects, as a list.
    uint32_t *outcomes;          // What `run` last read back,
    MoteSelected *selected;      // and `select`.
} MoteOpencl;

typedef struct MoteStageKernel {
    MoteKernel kernel; // No handle if the stage has nothing to do.
    MoteKernelSignature signature;
    uint64_t pass_work; // The operations that one element is taken to do in each loop pass, or in all without loops.
} MoteStageKernel;

struct MotePrepared {
    MoteArena arena;
    MoteSharedProgram *program;
    cl_mem curves;
    MoteStageKernel *stages;
    uint32_t stage_count;
};

// backend.c

// A back end on a device, with no `host` and no name yet. mote_backend_destroy releases it.
MoteOpencl *mote_opencl_open(cl_device_id device, const MoteOpenclDesc *desc, MoteError *error);
bool mote_opencl_build_packing(MoteOpencl *opencl, MoteError *error);

// self_test.c

// Sets `flaw` to how the device's arithmetic differs from IEEE single precision, or to NULL.
bool mote_opencl_self_test(MoteOpencl *opencl, const char **flaw, MoteError *error);

// prepare.c

MotePrepared *mote_opencl_prepare(MoteBackend *backend, const MoteEffect *effect, MoteError *error);
void mote_opencl_release_prepared(MoteBackend *backend, MotePrepared *prepared);
void mote_opencl_release_programs(MoteOpencl *opencl);

// run.c

bool mote_opencl_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error);
// Launches a stage's kernel over nothing. Some drivers finish compiling only then.
bool mote_opencl_warm_up(MoteOpencl *opencl, const MoteStage *stage, const MoteStageKernel *kernel, MoteError *error);

// filter.c

bool mote_opencl_select(MoteBackend *backend, MoteColumns column, const MoteRange *ranges, uint32_t range_count,
                        const MoteSelected **selected, size_t *selected_count, MoteError *error);

// columns.c

bool mote_opencl_copy(MoteBackend *backend, MoteColumns to, MoteColumns from, const MoteMove *moves,
                      uint32_t move_count, MoteError *error);
bool mote_opencl_resolve_sums(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float,
                              const MoteRange *ranges, uint32_t range_count, MoteError *error);
bool mote_opencl_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions, float cell_size,
                                 const MoteRange *ranges, uint32_t range_count, MoteError *error);

// packing.c

bool mote_opencl_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error);
bool mote_opencl_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error);

#endif
