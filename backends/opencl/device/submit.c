// Queues a command list, and sees it through to its end.
//
// A list is recorded for what usually happens. Where that turns out to be wrong, a kernel halts the list, so that the
// later commands do nothing. The host finds the halt in the results, and queues the rest of the list again:
// - A launch with loops has exhausted its allowance. It is repeated for its remaining tiles.
// - A kernel needs the optional commands that follow it. They are run from then on, in later lists too.
// - The event heap is too small, and is enlarged.
// Births that pass their bounds are the runtime's to deal with, so the list ends there.
#include "backends/opencl/device/list.h"

#include <assert.h>

// The whole event heap is read back, so it is only twice as large as recent lists have needed, and this much more. Past
// STEADY_HEAP words, a peak is gradually forgotten.
enum { MIN_HEAP = 1 << 13, STEADY_HEAP = 1 << 16, HEAP_DECAY = 64 };

// Scratch buffers. OpenCL keeps a released buffer until the commands that use it are done.

static void release_scratch(MoteClList *list, MoteClScratch scratch) {
    if (list->scratch[scratch]) {
        clReleaseMemObject(list->scratch[scratch]);
    }
    list->scratch[scratch] = NULL;
    list->scratch_words[scratch] = 0;
}

// Ends a list that has failed. It gives up its buffers, since it may be one of those that the device cannot hold.
static bool abandon(MoteClList *list) {
    if (mote_cl_list_is_pending(list)) {
        mote_cl_queue_wait(list->queue, NULL);
    }
    list->is_being_read = false;
    for (MoteClScratch scratch = 0; scratch < MOTE_CL_SCRATCH_COUNT; scratch++) {
        release_scratch(list, scratch);
    }
    return false;
}

void mote_cl_list_release(MoteClList *list) {
    abandon(list);
    MOTE_RELEASE_ALL(&list->base.allocator, list->plan, list->commands, list->buffers, list->base.results);
}

// If the buffer grows, its contents are lost.
static bool reserve_scratch(MoteClList *list, MoteClScratch scratch, uint64_t words, MoteError *error) {
    enum { MIN_WORDS = 1 << 10, LARGE_WORDS = 1 << 22 };
    if (list->scratch[scratch] && words <= list->scratch_words[scratch]) {
        return true;
    }
    release_scratch(list, scratch);
    uint64_t with_margin = words + (words < LARGE_WORDS ? words : words / 4) + MIN_WORDS;
    uint64_t size = with_margin <= list->queue->max_buffer_words ? with_margin : words;
    list->scratch[scratch] = mote_cl_queue_create_buffer(list->queue, size, NULL, error);
    list->scratch_words[scratch] = list->scratch[scratch] ? size : 0;
    return list->scratch[scratch] != NULL;
}

// Queueing

static bool is_left_out(const MoteClCommand *command) {
    return command->launch.grid.groups == 0 || (command->condition && !*command->condition);
}

// No scratch buffer that carries something past a halt is ever larger in an optional command.
static bool reserve_for_commands(MoteClList *list, uint32_t first, MoteError *error) {
    uint64_t needed[MOTE_CL_SCRATCH_COUNT] = {0};
    for (const MoteClCommand *command = list->commands + first; command < list->commands + list->command_count;
         command++) {
        for (uint32_t i = 0; !is_left_out(command) && i < command->buffer_count; i++) {
            MoteClBuffer buffer = list->buffers[command->first_buffer + i];
            needed[buffer.scratch] = buffer.words > needed[buffer.scratch] ? buffer.words : needed[buffer.scratch];
        }
    }
    bool reserved = true;
    for (MoteClScratch scratch = MOTE_CL_NO_SCRATCH + 1; reserved && scratch < MOTE_CL_SCRATCH_COUNT; scratch++) {
        reserved = needed[scratch] == 0 || reserve_scratch(list, scratch, needed[scratch], error);
    }
    return reserved;
}

static cl_int set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer) {
    return clSetKernelArg(kernel, index, sizeof(cl_mem), buffer ? &buffer : NULL);
}

static bool launch(const MoteClList *list, const MoteClCommand *command, MoteError *error) {
    cl_kernel kernel = command->launch.kernel->handle;
    cl_int status = set_buffer(kernel, 0, list->scratch[MOTE_CL_SCRATCH_PLAN]);
    status = status != CL_SUCCESS ? status : set_buffer(kernel, 1, list->scratch[MOTE_CL_SCRATCH_RESULTS]);
    status = status != CL_SUCCESS ? status : clSetKernelArg(kernel, 2, sizeof command->at, &command->at);
    for (uint32_t i = 0; status == CL_SUCCESS && i < command->buffer_count; i++) {
        MoteClBuffer buffer = list->buffers[command->first_buffer + i];
        status = set_buffer(kernel, 3 + i, buffer.scratch ? list->scratch[buffer.scratch] : buffer.handle);
    }
    MoteClGrid grid = command->launch.grid;
    if (command->launch.halt == MOTE_CL_HALTS_WHEN_THROTTLED) {
        grid.groups -= list->base.results[command->halt_words + HALT_TILES_CLAIMED];
    }
    return mote_cl_check(status, "clSetKernelArg", error) &&
           mote_cl_queue_launch(list->queue, command->launch.kernel, grid, error);
}

static void reset_halts(MoteClList *list) {
    for (const MoteClCommand *command = list->commands; command < list->commands + list->command_count; command++) {
        const MoteClLaunch *launch = &command->launch;
        uint32_t *words = list->base.results + command->halt_words;
        if (launch->halt != MOTE_CL_NEVER_HALTS) {
            words[HALT_RAISED] = words[HALT_EXHAUSTED] = 0;
            words[HALT_HAS_OPTIONAL] = launch->halt != MOTE_CL_HALTS_FOR_OPTIONAL || *launch->needs_optional;
            words[HALT_PASSES_LEFT] = launch->halt == MOTE_CL_HALTS_WHEN_THROTTLED ? launch->passes : 0;
        }
    }
}

// Uploads the results as the host has them, queues the commands from `first` on, and queues the read-back.
static bool queue_commands(MoteClList *list, uint32_t first, MoteError *error) {
    MoteClQueue *queue = list->queue;
    uint32_t *results = list->base.results;
    cl_mem on_device = list->scratch[MOTE_CL_SCRATCH_RESULTS];
    reset_halts(list);
    bool queued =
        reserve_for_commands(list, first, error) &&
        (list->base.result_count == HEAP_WORDS ||
         mote_cl_queue_upload(queue, on_device, 0, results, list->base.result_count * sizeof *results, error));
    for (uint32_t i = first; queued && i < list->command_count; i++) {
        queued = is_left_out(&list->commands[i]) || launch(list, &list->commands[i], error);
    }
    if (queued && list->base.result_count > list->unread_words) {
        queued =
            mote_cl_queue_download(queue, on_device, 0, results, list->base.received_count * sizeof *results, error);
        list->is_being_read = queued;
        list->waits = queue->waits;
    }
    return queued && mote_cl_queue_flush(queue, error);
}

// Sizes the event heap, on both sides. The device's keeps its first `kept` words.
static bool reserve_results(MoteClList *list, uint32_t kept, MoteError *error) {
    uint64_t end = list->base.result_count + (list->has_events ? 2 * list->recent_heap_words + MIN_HEAP : 0);
    end = end < COUNT_IS_RESULT ? end : COUNT_IS_RESULT - 1;
    if (!mote_reserve(&list->base.allocator, &list->base.results, (size_t)end, sizeof(uint32_t))) {
        return mote_fail_memory(error);
    }
    list->base.results[HEAP_END] = list->base.received_count = (uint32_t)end;
    if (kept == 0 || end <= list->scratch_words[MOTE_CL_SCRATCH_RESULTS]) {
        return reserve_scratch(list, MOTE_CL_SCRATCH_RESULTS, end, error);
    }
    cl_mem old = list->scratch[MOTE_CL_SCRATCH_RESULTS];
    list->scratch[MOTE_CL_SCRATCH_RESULTS] = NULL;
    bool moved =
        reserve_scratch(list, MOTE_CL_SCRATCH_RESULTS, end, error) &&
        mote_cl_queue_copy(list->queue, list->scratch[MOTE_CL_SCRATCH_RESULTS], old, kept * sizeof(uint32_t), error);
    clReleaseMemObject(old);
    return moved;
}

bool mote_cl_list_submit(MoteClList *list, MoteError *error) {
    if (list->base.lacks_memory) {
        return mote_fail_memory(error);
    }
    if (list->command_count == 0) {
        return true;
    }
    list->losses = list->queue->counters->losses;
    list->base.results[HEAP_TOP] = list->base.result_count;
    return (reserve_results(list, 0, error) && reserve_scratch(list, MOTE_CL_SCRATCH_PLAN, list->plan_words, error) &&
            mote_cl_queue_upload(list->queue, list->scratch[MOTE_CL_SCRATCH_PLAN], 0, list->plan,
                                 list->plan_words * sizeof(uint32_t), error) &&
            queue_commands(list, 0, error)) ||
           abandon(list);
}

// Finishing

bool mote_cl_list_is_pending(const MoteClList *list) {
    return list->is_being_read && list->waits == list->queue->waits;
}

// Returns the index of the command that has halted the list, or the number of commands.
static uint32_t find_halt(const MoteClList *list) {
    uint32_t index = 0;
    while (index < list->command_count &&
           !(list->commands[index].halt_words && list->base.results[list->commands[index].halt_words + HALT_RAISED])) {
        index++;
    }
    return index;
}

static bool enlarge_heap(MoteClList *list, MoteError *error) {
    uint32_t *results = list->base.results;
    if (results[HEAP_NEEDED] >= COUNT_IS_RESULT) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "the events of a step pass the limit of %d words", INT32_MAX);
    }
    list->recent_heap_words = results[HEAP_NEEDED] - list->base.result_count;
    return reserve_results(list, list->base.received_count, error);
}

static bool resume(MoteClList *list, uint32_t halted, MoteError *error) {
    const MoteClLaunch *launch = &list->commands[halted].launch;
    switch (launch->halt) {
    case MOTE_CL_HALTS_WHEN_THROTTLED: return queue_commands(list, halted, error);
    case MOTE_CL_HALTS_FOR_OPTIONAL: *launch->needs_optional = true; return queue_commands(list, halted + 1, error);
    case MOTE_CL_HALTS_FOR_HEAP: return enlarge_heap(list, error) && queue_commands(list, halted + 1, error);
    default: list->base.stopped_at = launch->run; return true;
    }
}

static void note_heap_use(MoteClList *list) {
    uint32_t top = list->base.results[HEAP_TOP];
    uint64_t used =
        top >= list->base.result_count && top <= list->base.received_count ? top - list->base.result_count : 0;
    uint64_t recent = list->recent_heap_words;
    recent -= recent > STEADY_HEAP ? recent / HEAP_DECAY : 0;
    list->recent_heap_words = used > recent ? used : recent;
}

bool mote_cl_list_finish(MoteClList *list, MoteError *error) {
    while (list->is_being_read) {
        if (mote_cl_list_is_pending(list) && !mote_cl_queue_wait(list->queue, error)) {
            return abandon(list);
        }
        if (list->losses != list->queue->counters->losses) {
            mote_fail(error, MOTE_ERROR_DEVICE, "the device failed before it had finished a step");
            return abandon(list);
        }
        list->is_being_read = false;
        uint32_t halted = find_halt(list);
        if (halted == list->command_count) {
            note_heap_use(list);
        } else if (!resume(list, halted, error)) {
            return abandon(list);
        }
    }
    return true;
}
