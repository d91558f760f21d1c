// Lists a stage's events, and counts the births that they ask for: the host's side of kernels/events.cl.
#include "backends/opencl/device/run.h"

enum { TILE_ROWS = 2048, TILE_SUM_WORDS = 4 };

// Writes the sites of each receiver, and then the receivers. Returns the offset of those.
static uint32_t add_receivers(const MoteClRun *run) {
    MoteClList *list = run->list;
    const MoteStage *stage = run->dispatch->stage;
    uint32_t sites = list->plan_words;
    for (uint32_t i = 0; i < stage->event_count; i++) {
        mote_cl_add_words(list, (const uint32_t[2]){0}, 2);
    }
    uint32_t offset = list->plan_words;
    for (uint32_t i = 0; i < stage->receiver_count; i++) {
        Receiver receiver = {.lists = run->listed->events + i * list->base.position_count * EVENT_LIST_WORDS};
        mote_cl_add_words(list, &receiver, MOTE_CL_WORDS_OF(Receiver));
    }
    if (list->base.lacks_memory) {
        return offset;
    }
    // This is a counting sort of the sites by receiver.
    Receiver *receivers = (Receiver *)(list->plan + offset);
    for (const MoteEventSite *site = stage->events; site < stage->events + stage->event_count; site++) {
        receivers[site->receiver].payload_words = site->payload_count;
        receivers[site->receiver].site_count++;
    }
    for (Receiver *receiver = receivers; receiver < receivers + stage->receiver_count; receiver++) {
        receiver->sites = sites;
        sites += 2 * receiver->site_count;
        receiver->site_count = 0;
    }
    for (uint32_t i = 0; i < stage->event_count; i++) {
        Receiver *receiver = &receivers[stage->events[i].receiver];
        uint32_t *words = list->plan + receiver->sites + (size_t)2 * receiver->site_count++;
        words[0] = i;
        words[1] = stage->events[i].output;
    }
    return offset;
}

void mote_cl_record_events(const MoteClRun *run) {
    static const MoteClUtility phases[] = {MOTE_CL_COUNT_EVENTS, MOTE_CL_PLACE_EVENTS, MOTE_CL_WRITE_EVENTS};
    MoteClList *list = run->list;
    uint32_t receiver_count = run->dispatch->stage->receiver_count;
    MoteClSegments segments = mote_cl_plan_rows(run, TILE_ROWS);
    const EventArguments arguments = {.outbox = mote_cl_view_of(run->data->outputs),
                                      .receivers = add_receivers(run),
                                      .tile_count = segments.tiles,
                                      .tile_rows = TILE_ROWS};
    uint32_t offset = mote_cl_add_arguments(list, &arguments, sizeof arguments);
    list->has_events = true;
    for (size_t i = 0; i < sizeof phases / sizeof *phases; i++) {
        MoteClLaunch launch = mote_cl_utility_launch(list, phases[i], segments, offset);
        launch.grid.layers = receiver_count;
        if (phases[i] == MOTE_CL_PLACE_EVENTS) {
            launch.grid.groups = segments.count;
            launch.halt = MOTE_CL_HALTS_FOR_HEAP;
        }
        mote_cl_add_launch(list, &launch);
        mote_cl_pass(list, mote_cl_scratch(MOTE_CL_SCRATCH_EVENT_SUMS,
                                           (uint64_t)segments.tiles * receiver_count * TILE_SUM_WORDS));
        if (phases[i] != MOTE_CL_PLACE_EVENTS) {
            mote_cl_pass(list, mote_cl_columns(run->data->outputs));
        }
    }
}

void mote_cl_record_birth_count(MoteCommandList *base, const MoteDispatch *dispatch, const MoteListedRun *run) {
    MoteClList *list = (MoteClList *)base;
    BirthArguments arguments = {.range_count = dispatch->range_count,
                                .feeds = mote_cl_add_words(list, run->feeds, run->feed_count),
                                .feed_count = run->feed_count,
                                .newborns = run->newborns,
                                .counts = run->counts};
    arguments.ranges = list->plan_words;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        uint32_t position = base->positions[range->instance];
        const BirthLimits limits = {position, range->old_count, run->known[position].count,
                                    range->count - range->old_count, run->known[position].drops_excess};
        mote_cl_add_words(list, &limits, MOTE_CL_WORDS_OF(BirthLimits));
    }
    MoteClLaunch launch = mote_cl_utility_launch(list, MOTE_CL_COUNT_BIRTHS, (MoteClSegments){0},
                                                 mote_cl_add_arguments(list, &arguments, sizeof arguments));
    launch.grid.groups = (size_t)mote_cl_divide_up(dispatch->range_count, launch.grid.group_size);
    launch.halt = MOTE_CL_HALTS_FOR_BIRTHS;
    launch.run = run->number;
    mote_cl_add_launch(list, &launch);
}
