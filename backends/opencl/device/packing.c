// Orders and packs render streams: the host's side of kernels/packing.cl.
#include "backends/packing/packing.h"
#include "backends/opencl/device/opencl.h"
#include "backends/opencl/device/sort.h"

// A packing whose rules, parts and ranges are in the plan.
typedef struct Job {
    MoteClList *list;
    const MotePacking *packing;
    PackArguments arguments;
} Job;

static Job begin_job(MoteBackend *backend, const MotePacking *packing) {
    MoteClList *list = mote_opencl_begin_operation(backend);
    Job job = {list, packing,
               (PackArguments){.elements = mote_cl_view_of(packing->elements),
                               .scratch = mote_cl_view_of(packing->scratch),
                               .mesh = mote_cl_view_of(packing->mesh),
                               .rules = mote_cl_add_words(list, &packing->rules, MOTE_CL_WORDS_OF(PackRules))}};
    mote_cl_add_words(list, packing->parts, (uint64_t)packing->rules.part_count * MOTE_CL_WORDS_OF(PackPart));
    mote_cl_add_words(list, packing->ranges, (uint64_t)packing->rules.range_count * MOTE_CL_WORDS_OF(PackRange));
    return job;
}

// Records a launch of `count` work-items, and passes the JOB_PARAMETERS of kernels/packing.cl.
static void record_items(Job job, MoteClUtility utility, uint64_t count) {
    const MoteClKernel *kernel = &job.list->utilities[utility];
    size_t group_size = mote_cl_group_size(kernel, PACK_GROUP_SIZE);
    MoteClLaunch launch = {.kernel = kernel,
                           .grid = {(size_t)mote_cl_divide_up(count, group_size), group_size, 1},
                           .arguments = mote_cl_add_arguments(job.list, &job.arguments, sizeof job.arguments)};
    mote_cl_add_launch(job.list, &launch);
    mote_cl_pass(job.list, mote_cl_columns(job.packing->elements));
    mote_cl_pass(job.list, mote_cl_columns(job.packing->scratch));
    mote_cl_pass(job.list, mote_cl_columns(job.packing->mesh));
}

// Runs a work-item for each draw index.
static void record_particles(Job job, MoteClUtility utility) {
    record_items(job, utility, pack_drawn_count(&job.packing->rules));
}

// Order

static MoteClSortRange all_particles(void *context, uint32_t number) {
    (void)number;
    uint32_t count = pack_drawn_count(&((const Job *)context)->packing->rules);
    return (MoteClSortRange){0, count, count};
}

static MoteClSortRange particles_of_range(void *context, uint32_t number) {
    const PackRange *range = &((const Job *)context)->packing->ranges[number];
    return (MoteClSortRange){range->first, range->count, range->count};
}

// Sorts PACK_ORDER by one of the PACK_KEY_ kinds, and returns the buffer that holds the sorted pairs. Ribbons are
// sorted within their ranges.
static MoteClBuffer sort_particles(Job job, uint32_t key) {
    MoteClSort sort = key == PACK_KEY_RIBBON
                          ? mote_cl_plan_sort(job.list, job.packing->rules.range_count, particles_of_range, &job)
                          : mote_cl_plan_sort(job.list, 1, all_particles, &job);
    job.arguments.option = key;
    record_particles(job, MOTE_CL_KEY_PARTICLES);
    mote_cl_pass(job.list, mote_cl_pairs(&sort));
    MoteClBuffer sorted = mote_cl_record_sort(job.list, &sort, key == PACK_KEY_INVISIBLE ? 1 : 32);
    record_particles(job, MOTE_CL_STORE_ORDER);
    mote_cl_pass(job.list, sorted);
    return sorted;
}

bool mote_opencl_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    if (!mote_opencl_build_packing((MoteClBackend *)backend, error)) {
        return false;
    }
    Job job = begin_job(backend, packing);
    record_particles(job, MOTE_CL_LIST_PARTICLES);
    if (packing->rules.kind == PACK_RIBBONS) {
        MoteClBuffer sorted = sort_particles(job, PACK_KEY_RIBBON);
        record_particles(job, MOTE_CL_LINK_RIBBONS);
        mote_cl_pass(job.list, sorted);
    }
    return mote_opencl_end_operation(backend, error);
}

bool mote_opencl_drop_invisible(MoteBackend *backend, MotePacking *packing, MoteError *error) {
    Job job = begin_job(backend, packing);
    sort_particles(job, PACK_KEY_INVISIBLE);
    job.arguments.option = mote_list_add_results(&job.list->base, 1);
    record_particles(job, MOTE_CL_DROP_INVISIBLE);
    if (!mote_opencl_end_operation(backend, error)) {
        return false;
    }
    packing->rules.invisible_count = job.list->base.results[job.arguments.option];
    return true;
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

// Records the kernel that fills a target. A target in host memory is packed into `scratch` first.
static void record_target(Job job, MoteClUtility utility, uint64_t items, MotePackTarget target,
                          MoteClScratch scratch) {
    job.arguments.target = target.memory ? 0 : target.offset / sizeof(uint32_t);
    record_items(job, utility, items);
    mote_cl_pass(job.list, target.memory ? mote_cl_scratch(scratch, mote_cl_divide_up(target.size, sizeof(uint32_t)))
                                         : (MoteClBuffer){.handle = target.device_buffer});
}

static bool download_target(const MoteClList *list, MotePackTarget target, MoteClScratch scratch, MoteError *error) {
    return !target.memory ||
           mote_cl_queue_download(list->queue, list->scratch[scratch], 0, target.memory, target.size, error);
}

bool mote_opencl_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    MoteClQueue *queue = &((MoteClBackend *)backend)->queue;
    const PackRules *rules = &packing->rules;
    if (!check_target_buffer(queue, packing->records, error) || !check_target_buffer(queue, packing->indices, error)) {
        return false;
    }
    Job job = begin_job(backend, packing);
    if (rules->sort != PACK_UNSORTED) {
        sort_particles(job, PACK_KEY_SORT);
    }
    if (pack_needs_sides(rules)) {
        record_particles(job, MOTE_CL_FIND_JOINTS);
        record_particles(job, MOTE_CL_WALK_RIBBONS);
    }
    record_target(job, MOTE_CL_PACK_RECORDS, mote_packing_record_count(packing), packing->records,
                  MOTE_CL_SCRATCH_PAIRS);
    if (packing->indices.size > 0) {
        job.arguments.option = packing->short_indices;
        record_target(job, MOTE_CL_PACK_INDICES, (uint64_t)pack_drawn_count(rules) * pack_indices_per_particle(rules),
                      packing->indices, MOTE_CL_SCRATCH_OTHER_PAIRS);
    }
    return mote_opencl_end_operation(backend, error) &&
           download_target(job.list, packing->records, MOTE_CL_SCRATCH_PAIRS, error) &&
           download_target(job.list, packing->indices, MOTE_CL_SCRATCH_OTHER_PAIRS, error) &&
           (!(packing->records.memory || packing->indices.memory) || mote_cl_queue_wait(queue, error));
}

bool mote_opencl_upload(MoteBackend *backend, void *device_buffer, size_t offset, const void *bytes, size_t size,
                        MoteError *error) {
    MoteClQueue *queue = &((MoteClBackend *)backend)->queue;
    return check_target_buffer(queue, (MotePackTarget){NULL, device_buffer, offset, size}, error) &&
           mote_cl_queue_upload(queue, device_buffer, offset, bytes, size, error) && mote_cl_queue_flush(queue, error);
}
