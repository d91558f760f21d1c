// Orders and packs render streams: the host's side of kernels/packing.cl.
#include "backends/packing/packing.h"
#include "backends/opencl/device/segments.h"
#include "vm/error.h"

enum { GROUP_SIZE = 64 };

// Uploads the rules, the parts and the ranges, one after another, as the kernels' job_of expects them.
static bool upload_job(MoteClQueue *queue, const MotePacking *packing, MoteError *error) {
    size_t parts_size = packing->rules.part_count * sizeof(PackPart);
    size_t ranges_size = packing->rules.range_count * sizeof(PackRange);
    size_t words = (sizeof(PackRules) + parts_size + ranges_size) / sizeof(uint32_t);
    char *staged = mote_cl_queue_begin_upload(queue, words, error);
    if (!staged) {
        return false;
    }
    memcpy(staged, &packing->rules, sizeof(PackRules));
    memcpy(staged + sizeof(PackRules), packing->parts, parts_size);
    memcpy(staged + sizeof(PackRules) + parts_size, packing->ranges, ranges_size);
    return mote_cl_queue_upload(queue, MOTE_CL_SCRATCH_PACKING, staged, words, error);
}

// Begins a launch whose first arguments are the JOB_PARAMETERS of kernels/packing.cl.
static MoteClLaunch begin_job(MoteClBackend *opencl, MoteClUtility utility, const MotePacking *packing) {
    MoteClLaunch launch = {.queue = &opencl->queue, .kernel = &opencl->utilities[utility]};
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_PACKING);
    mote_cl_pass_columns(&launch, packing->elements);
    mote_cl_pass_columns(&launch, packing->scratch);
    mote_cl_pass_columns(&launch, packing->mesh);
    return launch;
}

static bool launch_items(MoteClLaunch *launch, uint64_t count, MoteError *error) {
    size_t group_size = mote_cl_group_size(launch->kernel, GROUP_SIZE);
    return mote_cl_launch(launch, (size_t)mote_cl_divide_up(count, group_size), group_size, 1, error);
}

// Runs a work-item for each draw index, with no other arguments than the job.
static bool launch_particles(MoteClBackend *opencl, MoteClUtility utility, const MotePacking *packing,
                             MoteError *error) {
    MoteClLaunch launch = begin_job(opencl, utility, packing);
    return launch_items(&launch, pack_drawn_count(&packing->rules), error);
}

// Order

static bool launch_with_keys(MoteClBackend *opencl, MoteClUtility utility, const MotePacking *packing,
                             MoteClScratch keys, MoteError *error) {
    MoteClLaunch launch = begin_job(opencl, utility, packing);
    mote_cl_pass_scratch(&launch, keys);
    return launch_items(&launch, pack_drawn_count(&packing->rules), error);
}

// Sorts PACK_ORDER by one of the PACK_KEY_ kinds, and sets `keys` to the scratch buffer that holds the sorted keys.
static bool sort_particles(MoteClBackend *opencl, const MotePacking *packing, uint32_t key, MoteClScratch *keys,
                           MoteError *error) {
    MoteClSegments all;
    if (!mote_cl_segments_of_moves(opencl, &(MoteMove){.count = pack_drawn_count(&packing->rules)}, 1, &all, error) ||
        !mote_cl_segments_reserve_keys(&all, error)) {
        return false;
    }
    *keys = MOTE_CL_SCRATCH_LIST;
    MoteClLaunch strips = begin_job(opencl, MOTE_CL_SORT_PARTICLE_STRIPS, packing);
    mote_cl_pass_word(&strips, key);
    mote_cl_pass_scratch(&strips, *keys);
    return launch_items(&strips, all.strips, error) && mote_cl_segments_merge_keys(&all, keys, error) &&
           launch_with_keys(opencl, MOTE_CL_STORE_ORDER, packing, *keys, error);
}

bool mote_opencl_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    if (!mote_opencl_build_packing(opencl, error) || !upload_job(&opencl->queue, packing, error)) {
        return false;
    }
    MoteClScratch keys = MOTE_CL_SCRATCH_LIST;
    return launch_particles(opencl, MOTE_CL_LIST_PARTICLES, packing, error) &&
           (packing->rules.kind != PACK_RIBBONS ||
            (sort_particles(opencl, packing, PACK_KEY_RIBBON, &keys, error) &&
             launch_with_keys(opencl, MOTE_CL_LINK_RIBBONS, packing, keys, error)));
}

bool mote_opencl_drop_invisible(MoteBackend *backend, MotePacking *packing, MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteClScratch keys = MOTE_CL_SCRATCH_LIST;
    return sort_particles(opencl, packing, PACK_KEY_INVISIBLE, &keys, error) &&
           launch_particles(opencl, MOTE_CL_DROP_INVISIBLE, packing, error) &&
           mote_cl_queue_read_scratch(&opencl->queue, MOTE_CL_SCRATCH_PACKING,
                                      offsetof(PackRules, invisible_count) / sizeof(uint32_t), sizeof(uint32_t),
                                      &packing->rules.invisible_count, error);
}

static bool find_sides(MoteClBackend *opencl, const MotePacking *packing, MoteError *error) {
    return launch_particles(opencl, MOTE_CL_FIND_JOINTS, packing, error) &&
           launch_particles(opencl, MOTE_CL_WALK_RIBBONS, packing, error);
}

// Writing

// Checks a device buffer that the host application supplied, since a kernel would write past the end of a small one.
static bool check_target_buffer(const MoteClQueue *queue, MotePackTarget target, MoteError *error) {
    size_t size = 0;
    cl_context context = NULL;
    cl_mem_flags flags = 0;
    cl_mem buffer = target.device_buffer;
    if (!buffer) {
        return true;
    }
    if (clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL) != CL_SUCCESS ||
        clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL) != CL_SUCCESS ||
        clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL) != CL_SUCCESS ||
        context != queue->context || (flags & CL_MEM_READ_ONLY)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT,
                         "a device buffer must be writable, and in the context of mote_opencl_queue");
    }
    return target.offset + target.size <= size ||
           mote_fail(error, MOTE_ERROR_ARGUMENT, "packing needs %zu bytes of a device buffer that has %zu",
                     target.offset + target.size, size);
}

// Passes the buffer and offset that a kernel packs into. A target in host memory is packed into `scratch` first.
static bool pass_target(MoteClLaunch *launch, MotePackTarget target, MoteClScratch scratch, MoteError *error) {
    if (target.memory && !mote_cl_queue_reserve(launch->queue, scratch, mote_cl_divide_up(target.size, 4), error)) {
        return false;
    }
    mote_cl_pass_buffer(launch, target.memory ? launch->queue->scratch[scratch] : target.device_buffer);
    mote_cl_pass_long(launch, target.memory ? 0 : target.offset / sizeof(uint32_t));
    return true;
}

static bool write_records(MoteClBackend *opencl, const MotePacking *packing, MoteError *error) {
    MoteClLaunch launch = begin_job(opencl, MOTE_CL_PACK_RECORDS, packing);
    return pass_target(&launch, packing->records, MOTE_CL_SCRATCH_LIST, error) &&
           launch_items(&launch, mote_packing_record_count(packing), error);
}

static bool write_indices(MoteClBackend *opencl, const MotePacking *packing, MoteError *error) {
    MoteClLaunch launch = begin_job(opencl, MOTE_CL_PACK_INDICES, packing);
    if (!pass_target(&launch, packing->indices, MOTE_CL_SCRATCH_TEMPORARY, error)) {
        return false;
    }
    mote_cl_pass_word(&launch, packing->short_indices);
    return launch_items(
        &launch, (uint64_t)pack_drawn_count(&packing->rules) * pack_indices_per_particle(&packing->rules) / 3, error);
}

static bool read_back_target(MoteClQueue *queue, MotePackTarget target, MoteClScratch scratch, MoteError *error) {
    return !target.memory || mote_cl_queue_read_scratch(queue, scratch, 0, target.size, target.memory, error);
}

bool mote_opencl_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteClQueue *queue = &opencl->queue;
    MoteClScratch keys = MOTE_CL_SCRATCH_LIST;
    return check_target_buffer(queue, packing->records, error) && check_target_buffer(queue, packing->indices, error) &&
           (packing->rules.sort == PACK_UNSORTED || sort_particles(opencl, packing, PACK_KEY_SORT, &keys, error)) &&
           (!pack_needs_sides(&packing->rules) || find_sides(opencl, packing, error)) &&
           write_records(opencl, packing, error) &&
           (packing->indices.size == 0 || write_indices(opencl, packing, error)) &&
           read_back_target(queue, packing->records, MOTE_CL_SCRATCH_LIST, error) &&
           read_back_target(queue, packing->indices, MOTE_CL_SCRATCH_TEMPORARY, error) &&
           mote_cl_queue_flush(queue, error);
}
