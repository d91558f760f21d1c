// Takes what `emit` and `send` left in a stage's outbox to where it waits, in the order of parent and then statement.
#include "runtime/step/step.h"

// One element's `emit` or `send`.
struct MotePost {
    uint32_t range; // Among the senders.
    uint32_t row;
    uint32_t site;
    uint32_t births;
    uint32_t item; // Its place in the queue that it went to, or MOTE_NONE if it found no room.
};

typedef struct Office {
    MoteStep *step;
    MoteWorld *world;
    const MoteDispatch *dispatch;
    MoteColumns outbox;
    MoteRange *senders; // The rows that the stage ran on, from a multiple of MOTE_ROW_ALIGNMENT.
    uint32_t sender_count;
    size_t post_count;
} Office;

// Finding posts

// Deaths have lowered the ranges' counts, but have moved nothing in the outbox.
static uint32_t rows_run(const Office *office, const MoteRange *range) {
    const MoteStage *stage = office->dispatch->stage;
    const MoteStore *store = &office->step->group->stores[stage->table];
    if (stage->kind != MOTE_STAGE_PARTICLE_SPAWN) {
        return store->pool.rows[range->instance];
    }
    return range->old_count + (((uint32_t)store->parts[range->instance].born - range->first_id) & MOTE_ID_MASK);
}

// particle_spawn begins in the middle of a vector, so this lists the rows before it for clearing.
static uint32_t list_senders(Office *office, MoteMove *stale) {
    const MoteDispatch *dispatch = office->dispatch;
    uint32_t stale_count = 0;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        if (office->step->group->lanes[range->instance].faulted) {
            continue;
        }
        uint32_t first = dispatch->stage->kind == MOTE_STAGE_PARTICLE_SPAWN ? range->old_count : 0;
        uint32_t skipped = first - first % MOTE_ROW_ALIGNMENT;
        office->senders[office->sender_count++] = (MoteRange){.instance = range->instance,
                                                              .start = range->start + skipped,
                                                              .capacity = range->capacity - skipped,
                                                              .count = rows_run(office, range) - skipped};
        if (skipped < first) {
            stale[stale_count++] = (MoteMove){range->start + skipped, MOTE_NONE, first - skipped};
        }
    }
    return stale_count;
}

// Merges from the back, so it needs no second list. Where the row is the same, the later site goes last.
static void merge_posts(Office *office, uint32_t site, const MoteSelected *selected, size_t count) {
    struct MotePost *posts = office->world->scratch.posts;
    size_t old = office->post_count;
    uint32_t range = office->sender_count - 1;
    office->post_count += count;
    while (count > 0) {
        MoteSelected last = selected[count - 1];
        while (last.row - office->senders[range].start >= office->senders[range].count) {
            range--;
        }
        while (old > 0 &&
               (posts[old - 1].range != range ? posts[old - 1].range > range : posts[old - 1].row > last.row)) {
            old--;
            posts[old + count] = posts[old];
        }
        posts[old + --count] = (struct MotePost){range, last.row, site, last.value, MOTE_NONE};
    }
}

static bool find_posts(Office *office) {
    const MoteStage *stage = office->dispatch->stage;
    MoteBackend *backend = office->world->backend;
    MoteScratch *scratch = &office->world->scratch;
    MoteError *error = &office->step->error;
    uint32_t stale_count = list_senders(office, scratch->moves);
    for (uint32_t site = 0; office->sender_count > 0 && site < stage->event_count; site++) {
        MoteColumns counts = mote_columns_part(office->outbox, stage->events[site].output, 1);
        const MoteSelected *selected = NULL;
        size_t count = 0;
        if ((stale_count > 0 &&
             !backend->functions->copy(backend, counts, counts, scratch->moves, stale_count, error)) ||
            !backend->functions->select(backend, counts, office->senders, office->sender_count, &selected, &count,
                                        error) ||
            !mote_heap_reserve_ahead(&office->world->heap, &scratch->posts, office->post_count + count,
                                     sizeof *scratch->posts, error)) {
            return false;
        }
        merge_posts(office, site, selected, count);
    }
    return true;
}

// Delivering them

// Returns the chain that has room for the post, or NULL if it is only counted. An emitter that has events for all its
// capacity keeps no more, so a flood takes no more memory than that.
static MoteChain *address(MoteGroup *group, MoteStore *to, uint32_t lane, uint32_t births) {
    MotePart *part = &to->parts[lane];
    if (to->table->kind == MOTE_TABLE_EMITTER) {
        bool has_room = part->waiting_births < to->table->capacity;
        part->waiting_births += births;
        return has_room ? &part->waiting : NULL;
    }
    if (group->lanes[lane].warming) {
        return NULL;
    }
    bool has_room = part->passing.count < to->table->capacity;
    part->dropped += !has_room;
    return has_room ? &part->passing : NULL;
}

// Returns whether the post has a payload to fetch.
static bool deliver(const Office *office, struct MotePost *post) {
    MoteStep *step = office->step;
    const MoteStage *stage = office->dispatch->stage;
    MoteStore *to = &step->group->stores[stage->events[post->site].table];
    uint32_t lane = office->senders[post->range].instance;
    MoteChain *chain = step->group->lanes[lane].faulted ? NULL : address(step->group, to, lane, post->births);
    if (!chain) {
        return false;
    }
    if (!mote_queue_reserve(&to->queue, &office->world->heap, 1, &step->error)) {
        mote_step_fail(step, lane, stage);
        return false;
    }
    uint32_t *words = mote_queue_push(&to->queue, chain);
    if (to->table->kind == MOTE_TABLE_EMITTER) {
        words[MOTE_EVENT_BIRTHS] = post->births;
        words[MOTE_EVENT_FRACTION] = bits_of(to->table->emitter > stage->emitter ? 1.0f : 0.0f);
    }
    post->item = chain->last;
    return stage->events[post->site].payload_count > 0;
}

// Copies the payload of post k to row k of `payloads`. Parents that follow each other share a move.
static bool gather(const Office *office, uint32_t site, MoteColumns payloads) {
    const MoteEventSite *event = &office->dispatch->stage->events[site];
    MoteBackend *backend = office->world->backend;
    const struct MotePost *posts = office->world->scratch.posts;
    MoteMove *moves = office->world->scratch.moves;
    uint32_t count = 0;
    for (uint32_t k = 0; k < office->post_count; k++) {
        MoteMove *last = count > 0 ? &moves[count - 1] : NULL;
        if (posts[k].site != site) {
            continue;
        }
        if (last && last->to + last->count == k && last->from + last->count == posts[k].row) {
            last->count++;
        } else {
            moves[count++] = (MoteMove){k, posts[k].row, 1};
        }
    }
    MoteColumns from = mote_columns_part(office->outbox, event->output + 1, event->payload_count);
    return count == 0 || backend->functions->copy(backend, mote_columns_part(payloads, 0, event->payload_count), from,
                                                  moves, count, &office->step->error);
}

static bool fetch_payloads(const Office *office) {
    const MoteStage *stage = office->dispatch->stage;
    MoteWorld *world = office->world;
    MoteError *error = &office->step->error;
    uint32_t count = (uint32_t)office->post_count;
    uint32_t widest = 0;
    for (uint32_t site = 0; site < stage->event_count; site++) {
        widest = mote_max(widest, stage->events[site].payload_count);
    }
    MoteColumns payloads;
    bool fetched = mote_heap_reserve_ahead(&world->heap, &world->scratch.moves, count, sizeof(MoteMove), error) &&
                   mote_world_reserve_transfer(world, widest, count, &payloads, error) &&
                   mote_world_reserve_words(world, payloads, error);
    for (uint32_t site = 0; fetched && site < stage->event_count; site++) {
        fetched = gather(office, site, payloads);
    }
    if (!fetched || !world->backend->functions->read(world->backend, payloads, 0, count, world->scratch.words,
                                                     (size_t)payloads.stride, error)) {
        return false;
    }
    for (uint32_t k = 0; k < count; k++) {
        const MoteEventSite *event = &stage->events[world->scratch.posts[k].site];
        const MoteQueue *queue = &office->step->group->stores[event->table].queue;
        uint32_t *payload = mote_queue_item(queue, world->scratch.posts[k].item) + queue->width - event->payload_count;
        for (uint32_t slot = 0; slot < event->payload_count; slot++) {
            payload[slot] = world->scratch.words[slot * payloads.stride + k];
        }
    }
    return true;
}

bool mote_step_post_events(MoteStep *step, const MoteDispatch *dispatch, MoteColumns outbox) {
    MoteWorld *world = step->group->world;
    Office office = {
        .step = step, .world = world, .dispatch = dispatch, .outbox = outbox, .senders = world->scratch.others};
    if (!find_posts(&office)) {
        return false;
    }
    struct MotePost *posts = world->scratch.posts;
    size_t kept = 0;
    for (size_t i = 0; i < office.post_count; i++) {
        if (deliver(&office, &posts[i])) {
            posts[kept++] = posts[i];
        }
    }
    office.post_count = kept;
    return kept == 0 || fetch_payloads(&office);
}
