// Records commands, and writes the plan that goes with them.
#include "backends/opencl/device/list.h"

#include <assert.h>

enum { MAX_PLAN_WORDS = 1 << 30 };

void mote_cl_list_init(MoteClList *list, MoteClQueue *queue, const MoteClKernel *utilities) {
    *list = (MoteClList){.base.allocator = queue->allocator, .queue = queue, .utilities = utilities};
}

void mote_cl_list_clear(MoteClList *list) {
    assert(!list->is_being_read);
    list->base = (MoteCommandList){.allocator = list->base.allocator, .results = list->base.results};
    list->plan_words = list->command_count = list->buffer_count = list->last_halt = 0;
    list->tiled_segments = MOTE_NONE;
    list->condition = NULL;
    list->has_events = false;
    list->unread_words = HEAP_WORDS;
    mote_list_add_results(&list->base, HEAP_WORDS);
}

// What the dropped commands have added to the plan and to the results stays, and is harmless.
void mote_cl_list_rewind(MoteClList *list, uint32_t command_count) {
    assert(command_count <= list->command_count);
    list->command_count = command_count;
    list->last_halt = 0;
    for (uint32_t i = command_count; i-- > 0 && list->last_halt == 0;) {
        list->last_halt = list->commands[i].halt_words;
    }
}

// Returns whether the list still has all that has been recorded.
static bool reserve(MoteClList *list, void *pointer, uint64_t count, size_t size) {
    list->base.lacks_memory = list->base.lacks_memory || count > MAX_PLAN_WORDS ||
                              !mote_reserve(&list->base.allocator, pointer, (size_t)count, size);
    return !list->base.lacks_memory;
}

// The plan

uint32_t mote_cl_add_words(MoteClList *list, const void *words, uint64_t count) {
    uint32_t first = list->plan_words;
    if (count > 0 && reserve(list, &list->plan, first + count, sizeof(uint32_t))) {
        memcpy(list->plan + first, words, (size_t)count * sizeof(uint32_t));
        list->plan_words += (uint32_t)count;
    }
    return first;
}

uint32_t mote_cl_add_arguments(MoteClList *list, const void *arguments, size_t size) {
    mote_cl_add_words(list, &(uint32_t){0}, list->plan_words % 2);
    return mote_cl_add_words(list, arguments, size / sizeof(uint32_t));
}

void mote_cl_add_segment(MoteClList *list, MoteClSegments *segments, Segment *segment, size_t size,
                         uint32_t most_rows) {
    segment->first_tile = segments->tiles;
    segment->first_item = (uint32_t)segments->items;
    uint32_t offset = mote_cl_add_words(list, segment, size / sizeof(uint32_t));
    if (segments->count++ == 0) {
        segments->offset = offset;
    } else if (segments->count == 2) {
        segments->words = offset - segments->offset;
    }
    segments->tiles += (uint32_t)mote_cl_divide_up(most_rows, segments->tile_rows);
    segments->items += mote_cl_divide_up(most_rows, STRIP_ROWS) * STRIP_ROWS;
    list->base.lacks_memory |= segments->items > UINT32_MAX;
}

uint32_t mote_cl_count_operand(const MoteClList *list, uint32_t emitter, uint32_t instance, uint32_t count) {
    const uint32_t *operands = list->base.counts && emitter != MOTE_NONE ? list->base.counts[emitter] : NULL;
    return operands ? operands[list->base.positions[instance]] : count;
}

// Commands

// A work-group serves one segment, so many short ones would leave large groups mostly idle. Some drivers compile a
// kernel again for each group size, which is why there are just two sizes.
bool mote_cl_are_short(uint64_t count, uint64_t rows) {
    enum { SHORT_SEGMENT = 128, MANY_SEGMENTS = 32 };
    return count >= MANY_SEGMENTS && rows / count < SHORT_SEGMENT;
}

MoteClLaunch mote_cl_utility_launch(const MoteClList *list, MoteClUtility utility, MoteClSegments segments,
                                    uint32_t arguments) {
    const MoteClKernel *kernel = &list->utilities[utility];
    size_t wanted = mote_cl_are_short(segments.count, segments.items) ? MOTE_CL_SMALL_GROUP_SIZE : MAX_GROUP_SIZE;
    return (MoteClLaunch){.kernel = kernel,
                          .grid = {segments.tiles, list->queue->is_cpu ? 1 : mote_cl_group_size(kernel, wanted), 1},
                          .segments = segments,
                          .arguments = arguments};
}

// Returns the offset of a table with each tile's segment. Successive commands share it.
static uint32_t add_tiles(MoteClList *list, const MoteClSegments *segments) {
    uint32_t count = segments->count > 1 ? segments->tiles : 1;
    if (segments->count == 0 || segments->offset == list->tiled_segments ||
        !reserve(list, &list->plan, (uint64_t)list->plan_words + count, sizeof(uint32_t))) {
        return list->tiles;
    }
    list->tiled_segments = segments->offset;
    list->tiles = list->plan_words;
    list->plan_words += count;
    for (uint32_t index = segments->count, end = count; index-- > 0;) {
        const Segment *segment = (const Segment *)(list->plan + segments->offset + (size_t)index * segments->words);
        while (end > segment->first_tile) {
            list->plan[list->tiles + --end] = index;
        }
    }
    return list->tiles;
}

void mote_cl_add_launch(MoteClList *list, const MoteClLaunch *launch) {
    assert(launch->halt == MOTE_CL_NEVER_HALTS || (!list->condition && launch->grid.groups > 0));
    Command command = {
        .is_halted = list->last_halt != 0 ? COUNT_IS_RESULT | (list->last_halt + HALT_RAISED) : 0,
        .halt = launch->halt != MOTE_CL_NEVER_HALTS ? mote_list_add_results(&list->base, HALT_WORDS) : 0,
        .arguments = launch->arguments,
        .segments = launch->segments.offset,
        .tiles = add_tiles(list, &launch->segments),
        .tile_mask = launch->segments.count > 1 ? UINT32_MAX : 0,
        .segment_words = launch->segments.words,
        .tile_rows = launch->segments.tile_rows,
        .first_tile = launch->first_tile,
    };
    uint32_t at = mote_cl_add_words(list, &command, MOTE_CL_WORDS_OF(Command));
    list->last_halt = command.halt != 0 ? command.halt : list->last_halt;
    if (reserve(list, &list->commands, (uint64_t)list->command_count + 1, sizeof *list->commands)) {
        list->commands[list->command_count++] =
            (MoteClCommand){*launch, at, command.halt, list->buffer_count, 0, list->condition};
    }
}

void mote_cl_pass(MoteClList *list, MoteClBuffer buffer) {
    if (reserve(list, &list->buffers, (uint64_t)list->buffer_count + 1, sizeof *list->buffers)) {
        list->buffers[list->buffer_count++] = buffer;
        list->commands[list->command_count - 1].buffer_count++;
    }
}
