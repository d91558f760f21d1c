// Keeps the list of programs, and the thread that builds them in the background.
#include "vm/threads_platform.h"

#include "backends/opencl/device/programs.h"

#include <assert.h>

// Until `is_done`, the thread owns the job, and may read the members of its program that never change. It takes its
// memory from the C library, since the host's allocator need not be thread-safe.
typedef struct MoteClBackgroundJob {
    Thread thread;
    MoteClBuilder builder;
    MoteClProgram *program; // The job is one of its users.
    cl_program handle;
    MoteError failure;
    atomic_bool is_done;
} MoteClBackgroundJob;

// The list

MoteClProgram *mote_cl_program_acquire(MoteClPrograms *programs, MoteClProgram wanted, MoteError *error) {
    wanted.key = mote_cl_builder_key(&programs->builder, wanted.source);
    MoteClProgram *program = programs->first;
    while (program && (program->key.high != wanted.key.high || program->key.low != wanted.key.low)) {
        program = program->next;
    }
    if (!program && (program = mote_allocate(&programs->builder.allocator, 1, sizeof *program))) {
        wanted.next = programs->first;
        *program = wanted;
        programs->first = program;
    } else {
        mote_bytes_release(&wanted.source);
    }
    if (!program) {
        return mote_fail_memory_null(error);
    }
    program->users++;
    return program;
}

static void destroy(MoteClPrograms *programs, MoteClProgram *program) {
    MoteClProgram **link = &programs->first;
    while (*link != program) {
        link = &(*link)->next;
    }
    *link = program->next;
    if (program->handle) {
        clReleaseProgram(program->handle);
    }
    mote_bytes_release(&program->source);
    mote_release(&programs->builder.allocator, program);
}

void mote_cl_program_release(MoteClPrograms *programs, MoteClProgram *program) {
    if (program && --program->users == 0 && !program->is_pinned) {
        destroy(programs, program);
    }
}

static void keep_built(MoteClProgram *program, cl_program handle) {
    program->handle = handle;
    if (handle) {
        mote_bytes_release(&program->source);
    }
}

// The background

static void run_job(void *context) {
    MoteClBackgroundJob *job = context;
    const MoteClProgram *program = job->program;
    if (!job->handle) {
        job->handle = mote_cl_build(&job->builder, program->source, &job->failure);
    }
    if (job->handle) {
        mote_cl_warm_up(&job->builder, job->handle, program->group_sizes, program->plan_words, &job->failure);
    }
    atomic_store(&job->is_done, true);
}

static bool start_job(MoteClPrograms *programs, MoteClProgram *program, MoteError *error) {
    MoteClBackgroundJob *job = mote_allocate(&programs->builder.allocator, 1, sizeof *job);
    if (!job) {
        return mote_fail_memory(error);
    }
    *job = (MoteClBackgroundJob){
        {.run = run_job, .context = job}, programs->builder, .program = program, .handle = program->handle};
    job->builder.allocator = mote_allocator_or_default(NULL);
    if (!thread_start(&job->thread)) {
        mote_release(&programs->builder.allocator, job);
        return mote_fail(error, MOTE_ERROR_MEMORY, "the system cannot start a thread to build kernels");
    }
    program->users++;
    programs->job = job;
    return true;
}

static void join_job(MoteClPrograms *programs) {
    MoteClBackgroundJob *job = programs->job;
    thread_join(&job->thread);
    programs->job = NULL;
    keep_built(job->program, job->handle);
    job->program->failure = job->failure;
    job->program->is_warm = job->failure.status == MOTE_OK;
    mote_cl_program_release(programs, job->program);
    mote_release(&programs->builder.allocator, job);
}

bool mote_cl_program_poll(MoteClPrograms *programs, MoteClProgram *program, MoteError *error) {
    if (programs->job && atomic_load(&programs->job->is_done)) {
        join_job(programs);
    }
    if (!program->is_warm && program->failure.status != MOTE_OK) {
        return mote_fail(error, program->failure.status, "%s", program->failure.message);
    }
    return program->is_warm || programs->job || start_job(programs, program, error);
}

void mote_cl_programs_destroy(MoteClPrograms *programs) {
    if (programs->job) {
        join_job(programs);
    }
    while (programs->first) {
        assert(programs->first->users == 0);
        destroy(programs, programs->first);
    }
}

// The calling thread

bool mote_cl_program_build(MoteClPrograms *programs, MoteClProgram *program, MoteError *error) {
    if (!program->handle && programs->job && programs->job->program == program) {
        join_job(programs);
    }
    if (!program->handle) {
        keep_built(program, mote_cl_build(&programs->builder, program->source, error));
    }
    return program->handle != NULL;
}

bool mote_cl_program_warm(MoteClPrograms *programs, MoteClProgram *program, MoteError *error) {
    if (mote_cl_program_build(programs, program, error) && !program->is_warm) {
        programs->builder.queue->counters->read_backs++;
        program->is_warm =
            mote_cl_warm_up(&programs->builder, program->handle, program->group_sizes, program->plan_words, error);
    }
    return program->is_warm;
}
