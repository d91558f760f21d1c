// The state of the OpenCL back end, and the functions that its files share.
//
// Elements stay on the device, and every operation of vm/backend.h is a few kernel launches on one in-order queue.
// There are two kinds of kernel. A stage kernel is translated from an effect (translator/), and runs a work-item for
// each element. A utility kernel (kernels/) is the same for all effects: it copies, compacts, sorts or packs rows.
//
// No work-group ever waits for another, and every kernel works with any group size.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_OPENCL_H
#define MOTE_BACKENDS_OPENCL_DEVICE_OPENCL_H

#include "backends/opencl/device/program.h"
#include "backends/opencl/translator/signature.h"

// The utility kernels, with their names in kernels/. Those from LIST_PARTICLES on make up the packing program.
// clang-format off
#define MOTE_CL_UTILITIES(ROW) \
    ROW(COPY_ROWS, copy_rows) \
    ROW(RESOLVE_SUMS, resolve_sums) \
    ROW(MASK_STRIPS, mask_strips) \
    ROW(SCAN_STRIPS, scan_strips) \
    ROW(LIST_SELECTED, list_selected) \
    ROW(COMPACT_CHUNKS, compact_chunks) \
    ROW(RESTORE_SPILLED, restore_spilled) \
    ROW(SORT_STRIPS, sort_strips) \
    ROW(MERGE_RUNS, merge_runs) \
    ROW(FILL_NEIGHBORS, fill_neighbors) \
    ROW(PROBE_ARITHMETIC, probe_arithmetic) \
    ROW(LIST_PARTICLES, list_particles) \
    ROW(SORT_PARTICLE_STRIPS, sort_particle_strips) \
    ROW(STORE_ORDER, store_order) \
    ROW(LINK_RIBBONS, link_ribbons) \
    ROW(DROP_INVISIBLE, drop_invisible) \
    ROW(FIND_JOINTS, find_joints) \
    ROW(WALK_RIBBONS, walk_ribbons) \
    ROW(PACK_RECORDS, pack_records) \
    ROW(PACK_INDICES, pack_indices)
// clang-format on

typedef enum MoteClUtility {
#define MOTE_CL_ENUMERATE(constant, name) MOTE_CL_##constant,
    MOTE_CL_UTILITIES(MOTE_CL_ENUMERATE) MOTE_CL_UTILITY_COUNT
} MoteClUtility;

typedef struct MoteClSharedProgram MoteClSharedProgram;

typedef struct MoteClBackend {
    MoteBackend base;
    MoteClQueue queue;
    MoteClBuilder builder;
    cl_program utility_program;
    cl_program packing_program; // NULL until it is needed, since it takes as long to build as a large effect.
    MoteClKernel utilities[MOTE_CL_UTILITY_COUNT];
    uint64_t launch_work;          // About the most operations that one launch of a stage may do.
    MoteClSharedProgram *programs; // The built programs of effects, as a linked list.
    uint32_t *outcomes;            // The host's copy of the outcomes of the last `run`.
    MoteSelected *selected;        // The result of the last `select`.
} MoteClBackend;

typedef struct MoteClStageKernel {
    MoteClKernel kernel; // Its handle is NULL if the stage has no kernel.
    MoteClKernelSignature signature;
    uint64_t pass_work; // An estimate of one element's operations in each loop pass, or in total without loops.
} MoteClStageKernel;

struct MotePrepared {
    MoteArena arena;
    MoteClSharedProgram *program; // NULL if no stage has a kernel.
    cl_mem curves;                // The keys of all curves, laid out by mote_cl_curve_offsets. NULL if there are none.
    MoteClStageKernel *stages;    // One for each stage of the effect.
    uint32_t stage_count;
};

// backend.c

// Creates a back end on a device, without its `host` and its name. mote_backend_destroy releases it.
MoteClBackend *mote_opencl_open(cl_device_id device, const MoteOpenclDesc *desc, MoteError *error);
// Builds the packing program, unless it is built already.
bool mote_opencl_build_packing(MoteClBackend *opencl, MoteError *error);

// self_test.c

// Sets `reason` to how the device's arithmetic differs from IEEE single precision, or to NULL if it is exact.
bool mote_opencl_self_test(MoteClBackend *opencl, const char **reason, MoteError *error);

// prepare.c

MotePrepared *mote_opencl_prepare(MoteBackend *backend, const MoteEffect *effect, MoteError *error);
void mote_opencl_release_prepared(MoteBackend *backend, MotePrepared *prepared);
// Releases the programs that no prepared effect uses. Those of mote_opencl_build stay, unless `pinned_too` is set.
void mote_opencl_release_programs(MoteClBackend *opencl, bool pinned_too);

// run.c

bool mote_opencl_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error);
// Launches a stage's kernel over no elements, because some drivers finish compiling only at the first launch.
bool mote_opencl_warm_up(MoteClBackend *opencl, const MoteStage *stage, const MoteClStageKernel *kernel,
                         MoteError *error);

// compaction.c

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
bool mote_opencl_drop_invisible(MoteBackend *backend, MotePacking *packing, MoteError *error);
bool mote_opencl_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error);

#endif
