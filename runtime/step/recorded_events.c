// A device lists events by receiver. Delivery wants them by site, and then by sender and row, which takes a counting
// sort.
#include "runtime/step/recorded_events.h"

#include "runtime/step/fired_events.h"
#include "runtime/step/recorded_runs.h"

// With `places`, this writes each event at the end of its site. Either way it advances that end.
static bool visit_events(const MoteStep *step, const MoteRange *senders, bool places) {
    const MoteRunAhead *ahead = step->batch->ahead;
    const MoteStage *stage = step->run.dispatch.stage;
    const uint32_t *results = ahead->list->results;
    const uint32_t *lists = results + ahead->runs[ahead->next_run - 1].listed.events;
    for (uint32_t site = 0, receiver = 0; site < stage->event_count; site++) {
        if (stage->events[site].receiver != receiver) {
            continue;
        }
        uint64_t words = EVENT_PAYLOAD + (uint64_t)stage->events[site].payload_count;
        for (uint32_t number = 0; number < step->run.sender_count; number++) {
            const MoteRange *sender = &senders[number];
            size_t entry = (size_t)receiver * ahead->list->position_count + ahead->positions[sender->instance];
            const uint32_t *list = lists + entry * EVENT_LIST_WORDS;
            uint64_t end = list[EVENT_LIST_FIRST] + list[EVENT_LIST_COUNT] * words;
            for (uint64_t at = list[EVENT_LIST_FIRST]; at < end; at += words) {
                const uint32_t *event = results + at;
                if (end > ahead->list->received_count || event[EVENT_SITE] >= stage->event_count ||
                    stage->events[event[EVENT_SITE]].receiver != receiver || (int32_t)event[EVENT_BIRTHS] <= 0) {
                    return mote_ahead_fail_as_wrong(step);
                }
                uint32_t place = ahead->site_ends[event[EVENT_SITE]]++;
                if (places) {
                    step->batch->work.fired[place] =
                        (MoteFiredEvent){.range = number,
                                         .row = sender->start + sender->first_index + event[EVENT_INDEX],
                                         .site = event[EVENT_SITE],
                                         .births = event[EVENT_BIRTHS],
                                         .item = MOTE_NONE,
                                         .result = (uint32_t)at + EVENT_PAYLOAD};
                }
            }
        }
        receiver++;
    }
    return true;
}

bool mote_ahead_list_events(MoteStep *step, const MoteRange *senders) {
    MoteRunAhead *ahead = step->batch->ahead;
    uint32_t site_count = step->run.dispatch.stage->event_count;
    if (!mote_reserve(&step->batch->context->heap.uncounted, &ahead->site_ends, site_count, sizeof(uint32_t))) {
        return mote_fail_memory(&step->errors->last);
    }
    memset(ahead->site_ends, 0, site_count * sizeof(uint32_t));
    if (!visit_events(step, senders, false)) {
        return false;
    }
    for (uint32_t site = 0; site < site_count; site++) {
        uint32_t count = ahead->site_ends[site];
        ahead->site_ends[site] = step->run.fired_count;
        if (!mote_step_reserve_events(step, count)) {
            return false;
        }
        step->run.fired_count += count;
    }
    return visit_events(step, senders, true);
}
