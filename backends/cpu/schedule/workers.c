// A worker is a CPU back end with one thread, one of its parent's machines, and an allocator that refuses everything.
// Its scratch memory comes from the parent's allocator, between jobs.
#include "backends/cpu/schedule/workers.h"

// A dispatch that needs more than this of one kind of scratch memory is left to the parent, whose threads share one
// copy.
enum { MAX_SCRATCH_BYTES = 1 << 19 };

typedef struct MoteCpuWorker {
    _Alignas(MOTE_ALIGNMENT) MoteCpu cpu;
    MoteTaskBoundary boundaries[2]; // Those of its only task.
} Worker;

static void *refuse(void *context, size_t size, size_t alignment) {
    (void)context;
    (void)size;
    (void)alignment;
    return NULL;
}

static void release_nothing(void *context, void *memory, size_t size) {
    (void)context;
    (void)memory;
    (void)size;
    assert(false && "a worker releases no memory");
}

bool mote_cpu_create_workers(MoteCpu *cpu) {
    cpu->workers = mote_allocate(&cpu->host.allocator, cpu->thread_count, sizeof *cpu->workers);
    for (uint32_t i = 0; cpu->workers && i < cpu->thread_count; i++) {
        Worker *worker = &cpu->workers[i];
        worker->cpu = (MoteCpu){.kernels = cpu->kernels,
                                .thread_count = 1,
                                .machines = &cpu->machines[i],
                                .boundaries = worker->boundaries};
        mote_host_init(&worker->cpu.host, &cpu->host.functions, &(MoteAllocator){refuse, release_nothing, NULL});
    }
    return cpu->workers != NULL;
}

void mote_cpu_destroy_workers(MoteCpu *cpu) {
    for (uint32_t i = 0; cpu->workers && i < cpu->thread_count; i++) {
        const MoteCpu *worker = &cpu->workers[i].cpu;
        MOTE_RELEASE_ALL(&cpu->host.allocator, worker->host.selected, worker->host.sort_items, worker->killed_rows,
                         worker->gathered);
    }
    mote_release(&cpu->host.allocator, cpu->workers);
}

// A failure only leaves more to the parent.
static void match(const MoteCpu *cpu, void *pointer, const void *model) {
    size_t size = mote_block_size(model);
    if (size > 0) {
        mote_reserve(&cpu->host.allocator, pointer, size < MAX_SCRATCH_BYTES ? size : MAX_SCRATCH_BYTES, 1);
    }
}

void mote_cpu_equip_workers(MoteBackend *backend) {
    const MoteCpu *cpu = (MoteCpu *)backend;
    for (uint32_t i = 0; cpu->workers && i < cpu->thread_count; i++) {
        MoteCpu *worker = &cpu->workers[i].cpu;
        match(cpu, &worker->host.selected, cpu->host.selected);
        match(cpu, &worker->host.sort_items, cpu->host.sort_items);
        match(cpu, &worker->killed_rows, cpu->killed_rows);
        match(cpu, &worker->gathered, cpu->gathered);
    }
}

uint32_t mote_cpu_count_workers(MoteBackend *backend, uint64_t cost) {
    const MoteCpu *cpu = (MoteCpu *)backend;
    return mote_cpu_threads_for(cpu, cost, cpu->tuning.work_per_thread);
}

typedef struct WorkerJobs {
    const MoteCpu *cpu;
    MoteWorkerJob *job;
    void *argument;
} WorkerJobs;

static void run_worker(void *argument, uint32_t index) {
    const WorkerJobs *jobs = argument;
    MoteCpu *worker = &jobs->cpu->workers[index].cpu;
    worker->tuning = jobs->cpu->tuning;
    jobs->job(jobs->argument, index, &worker->host.base);
}

void mote_cpu_run_workers(MoteBackend *backend, MoteWorkerJob *job, void *argument, uint32_t count) {
    const MoteCpu *cpu = (MoteCpu *)backend;
    assert(cpu->workers && count <= cpu->thread_count);
    mote_run_jobs(&cpu->jobs, run_worker, &(WorkerJobs){cpu, job, argument}, count);
}
