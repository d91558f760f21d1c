// The state of the OpenCL back end, and the functions that its files share.
//
// Elements stay on the device, and every operation of vm/backend.h is a few kernel launches on one in-order queue.
// There are two kinds of kernel. A stage kernel is translated from an effect (translator/), and runs a work-item for
// each element. A utility kernel (kernels/) is the same for all effects: it copies, compacts, sorts or packs rows.
//
// No work-group ever waits for another, and every kernel works with any group size that is a power of two.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_OPENCL_H
#define MOTE_BACKENDS_OPENCL_DEVICE_OPENCL_H

#include "backends/opencl/device/list.h"
#include "backends/opencl/device/programs.h"
#include "backends/opencl/translator/signature.h"

// More than the words of a plan that any kernel reads for one command, apart from those that depend on an effect.
enum { MOTE_CL_FIXED_PLAN_WORDS = 1024 };

typedef struct MoteClBackend {
    MoteBackend base;
    MoteClQueue queue;
    MoteClPrograms programs;
    MoteClProgram *utility_program;
    MoteClProgram *packing_program; // NULL until it is needed, since it takes as long to build as a large effect.
    MoteClKernel utilities[MOTE_CL_UTILITY_COUNT];
    uint64_t launch_work; // About the most operations that one launch of a stage may do.
    MoteClList own_list;
    MoteClList *recording; // The runtime's list that is being recorded, or NULL.
} MoteClBackend;

typedef struct MoteClStageKernel {
    MoteClKernel kernel; // Its handle is NULL if the stage has no kernel.
    MoteClKernel predictor;
    MoteClKernelSignature signature;
    uint64_t pass_work;  // An estimate of one element's operations in each loop pass, or in total without loops.
    bool kills_newborns; // It is a particle_spawn that has killed some. Until then, its compaction is left out.
} MoteClStageKernel;

struct MotePrepared {
    MoteArena arena;
    const MoteEffect *effect;
    MoteClProgram *program;    // NULL if no stage has a kernel.
    cl_mem curves;             // The keys of all curves, laid out by mote_cl_curve_offsets. NULL if there are none.
    MoteClStageKernel *stages; // One for each stage of the effect.
    uint32_t stage_count;
    bool is_ready;
};

// backend.c

// Creates a back end on a device, without its name. mote_backend_destroy releases it.
MoteClBackend *mote_opencl_open(cl_device_id device, const MoteOpenclDesc *desc, MoteError *error);
// Returns NULL unless `backend` is an OpenCL back end.
MoteClBackend *mote_opencl_cast(const MoteBackend *backend);
// The first gives the back end its packing program, and the second also builds that and creates its kernels.
bool mote_opencl_add_packing(MoteClBackend *opencl, MoteError *error);
bool mote_opencl_build_packing(MoteClBackend *opencl, MoteError *error);

// Returns the list in which an operation is to record its commands. If that is the back end's own, the second function
// runs it.
MoteClList *mote_opencl_begin_operation(MoteBackend *backend);
bool mote_opencl_end_operation(MoteBackend *backend, MoteError *error);

// prepare.c

MotePrepared *mote_opencl_prepare(MoteBackend *backend, const MoteEffect *effect, MoteError *error);
MotePrepared *mote_opencl_begin_preparing(MoteBackend *backend, const MoteEffect *effect, MoteError *error);
bool mote_opencl_go_on_preparing(MoteBackend *backend, MotePrepared *prepared, bool waits, bool *is_ready,
                                 MoteError *error);
void mote_opencl_release_prepared(MoteBackend *backend, MotePrepared *prepared);

// run.c

bool mote_opencl_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error);

// columns.c

// One side of a copy.
typedef struct MoteClColumns {
    MoteClBuffer buffer;
    View view;
} MoteClColumns;

static inline MoteClColumns mote_cl_side_of(MoteColumns columns) {
    return (MoteClColumns){mote_cl_columns(columns), mote_cl_view_of(columns)};
}
// Returns columns in the temporary buffer, with room for all rows of the segments.
static inline MoteClColumns mote_cl_temporary_side(MoteClSegments segments, uint32_t columns) {
    return (MoteClColumns){mote_cl_scratch(MOTE_CL_SCRATCH_TEMPORARY, segments.items * columns), {0, segments.items}};
}

// Returns how many layers should divide the columns among them, since `groups` alone may leave most of a device idle.
size_t mote_cl_column_layers(const MoteClQueue *queue, size_t groups, uint32_t columns);
void mote_cl_record_copy(MoteClList *list, MoteClSegments segments, MoteClColumns to, MoteClColumns from,
                         uint32_t columns, uint32_t mode);

bool mote_opencl_copy(MoteBackend *backend, MoteColumns to, MoteColumns from, const MoteMove *moves,
                      uint32_t move_count, MoteError *error);
bool mote_opencl_resolve_sums(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float,
                              const MoteRange *ranges, uint32_t range_count, MoteError *error);

// neighbors.c

bool mote_opencl_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions,
                                 const MoteTable *neighbors, const MoteRange *ranges, uint32_t range_count,
                                 MoteError *error);

// packing.c

bool mote_opencl_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error);
bool mote_opencl_drop_invisible(MoteBackend *backend, MotePacking *packing, MoteError *error);
bool mote_opencl_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error);
bool mote_opencl_upload(MoteBackend *backend, void *device_buffer, size_t offset, const void *bytes, size_t size,
                        MoteError *error);

#endif
