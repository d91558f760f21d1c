// Ordering and packing render streams: the host's side of kernels/packing.cl.
#include "backends/packing/packing.h"
#include "backends/opencl/device/segments.h"
#include "vm/error.h"

enum { GROUP_SIZE = 64 };

static bool upload_job(MoteQueue *queue, const MotePacking *packing, MoteError *error) {
    size_t parts_size = packing->rules.part_count * sizeof(PackPart);
    size_t ranges_size = packing->rules.range_count * sizeof(PackRange);
    size_t words = (sizeof(PackRules) + parts_size + ranges_size) / sizeof(uint32_t);
    char *staged = mote_queue_stage(queue, words, error);
    if (!staged) {
        return false;
    }
    memcpy(staged, &packing->rules, sizeof(PackRules));
    memcpy(staged + sizeof(PackRules), packing->parts, parts_size);
    memcpy(staged + sizeof(PackRules) + parts_size, packing->ranges, ranges_size);
    return mote_queue_upload(queue, MOTE_SCRATCH_PACKING, staged, words, error);
}

static MoteLaunch begin_job(MoteOpencl *opencl, MoteService service, const MotePacking *packing) {
    MoteLaunch launch = {.queue = &opencl->queue, .kernel = &opencl->services[service]};
    mote_pass_scratch(&launch, MOTE_SCRATCH_PACKING);
    mote_pass_columns(&launch, packing->elements);
    mote_pass_columns(&launch, packing->scratch);
    mote_pass_columns(&launch, packing->mesh);
    return launch;
}

static bool launch_items(MoteLaunch *launch, uint64_t count, MoteError *error) {
    size_t group_size = mote_group_size(launch->kernel, GROUP_SIZE);
    return mote_launch(launch, (size_t)mote_divide_up(count, group_size), group_size, 1, error);
}

// Order

static bool launch_with_keys(MoteOpencl *opencl, MoteService service, const MotePacking *packing, MoteScratch keys,
                             MoteError *error) {
    MoteLaunch launch = begin_job(opencl, service, packing);
    mote_pass_scratch(&launch, keys);
    return launch_items(&launch, packing->rules.particle_count, error);
}

// Sorts PACK_ORDER, and leaves `keys` naming the scratch that holds the sorted keys.
static bool sort_particles(MoteOpencl *opencl, const MotePacking *packing, bool by_ribbon, MoteScratch *keys,
                           MoteError *error) {
    MoteSegments all;
    if (!mote_segments_of_moves(opencl, &(MoteMove){.count = packing->rules.particle_count}, 1, &all, error) ||
        !mote_segments_reserve_keys(&all, error)) {
        return false;
    }
    *keys = MOTE_SCRATCH_LIST;
    MoteLaunch strips = begin_job(opencl, MOTE_SERVICE_SORT_PARTICLE_STRIPS, packing);
    mote_pass_word(&strips, by_ribbon);
    mote_pass_scratch(&strips, *keys);
    return launch_items(&strips, all.strips, error) && mote_segments_merge_keys(&all, keys, error) &&
           launch_with_keys(opencl, MOTE_SERVICE_TAKE_ORDER, packing, *keys, error);
}

bool mote_opencl_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    MoteOpencl *opencl = (MoteOpencl *)backend;
    if (!mote_opencl_build_packing(opencl, error) || !upload_job(&opencl->queue, packing, error)) {
        return false;
    }
    MoteLaunch list = begin_job(opencl, MOTE_SERVICE_LIST_PARTICLES, packing);
    MoteScratch keys = MOTE_SCRATCH_LIST;
    return launch_items(&list, packing->rules.particle_count, error) &&
           (packing->rules.kind != PACK_RIBBONS ||
            (sort_particles(opencl, packing, true, &keys, error) &&
             launch_with_keys(opencl, MOTE_SERVICE_LINK_RIBBONS, packing, keys, error)));
}

// Writing

// A kernel would write past the end of a buffer that is smaller than the host said.
static bool check_hosts_buffer(const MoteQueue *queue, MotePackTarget target, MoteError *error) {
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

// What is meant for host memory goes by way of a scratch buffer.
static bool pass_target(MoteLaunch *launch, MotePackTarget target, MoteScratch scratch, MoteError *error) {
    if (target.memory && !mote_queue_reserve(launch->queue, scratch, mote_divide_up(target.size, 4), error)) {
        return false;
    }
    mote_pass_buffer(launch, target.memory ? launch->queue->scratch[scratch] : target.device_buffer);
    mote_pass_long(launch, target.memory ? 0 : target.offset / sizeof(uint32_t));
    return true;
}

static bool write_records(MoteOpencl *opencl, const MotePacking *packing, MoteError *error) {
    MoteLaunch launch = begin_job(opencl, MOTE_SERVICE_PACK_RECORDS, packing);
    return pass_target(&launch, packing->records, MOTE_SCRATCH_LIST, error) &&
           launch_items(&launch, mote_packing_record_count(packing), error);
}

static bool write_indices(MoteOpencl *opencl, const MotePacking *packing, MoteError *error) {
    MoteLaunch launch = begin_job(opencl, MOTE_SERVICE_PACK_INDICES, packing);
    if (!pass_target(&launch, packing->indices, MOTE_SCRATCH_SPARE, error)) {
        return false;
    }
    mote_pass_word(&launch, packing->short_indices);
    return launch_items(
        &launch, (uint64_t)packing->rules.particle_count * pack_indices_per_particle(&packing->rules) / 3, error);
}

static bool fetch(MoteQueue *queue, MotePackTarget target, MoteScratch scratch, MoteError *error) {
    if (!target.memory) {
        return true;
    }
    queue->counters->read_backs++;
    return mote_cl_check(clEnqueueReadBuffer(queue->commands, queue->scratch[scratch], CL_TRUE, 0, target.size,
                                             target.memory, 0, NULL, NULL),
                         "clEnqueueReadBuffer", error);
}

bool mote_opencl_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    MoteOpencl *opencl = (MoteOpencl *)backend;
    MoteQueue *queue = &opencl->queue;
    MoteScratch keys = MOTE_SCRATCH_LIST;
    return check_hosts_buffer(queue, packing->records, error) && check_hosts_buffer(queue, packing->indices, error) &&
           (packing->rules.sort == PACK_UNSORTED || sort_particles(opencl, packing, false, &keys, error)) &&
           write_records(opencl, packing, error) &&
           (packing->indices.size == 0 || write_indices(opencl, packing, error)) &&
           fetch(queue, packing->records, MOTE_SCRATCH_LIST, error) &&
           fetch(queue, packing->indices, MOTE_SCRATCH_SPARE, error) && mote_queue_flush(queue, error);
}
