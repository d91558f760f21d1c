// The reference back end: it runs one element after another, and is what the others are checked against.
#include "mote/backend.h"

#include <assert.h>
#include <stdio.h>

#include "backends/host/packing.h"
#include "backends/reference/element.h"
#include "opcodes/lanes_scalar.h"
#include "opcodes/operators.h"
#include "vm/error.h"

#include "backends/packing/lanes.h"
#include "backends/packing/record.h"

typedef struct Reference {
    MoteHostBackend host;
    uint32_t *locals;
    bool *killed; // A flag for each element of the range that is running.
} Reference;

struct MotePrepared {
    MoteArena arena;
    MoteNesting **nesting; // The nesting of each stage's body. A setup has no control flow.
};

static void release_prepared(MoteBackend *backend, MotePrepared *prepared) {
    (void)backend;
    mote_arena_release(&prepared->arena);
}

static bool prepare_stages(Reference *reference, const MoteEffect *effect, MoteArena *arena, MoteNesting **nesting) {
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        const MoteStage *stage = &effect->stages[i];
        size_t locals = (size_t)stage->setup.local_count + stage->body.local_count;
        nesting[i] = mote_match_program(&stage->body, arena);
        if (!nesting[i] || !mote_reserve(&reference->host.allocator, &reference->locals, locals, sizeof(uint32_t))) {
            return false;
        }
    }
    return true;
}

static MotePrepared *prepare(MoteBackend *backend, const MoteEffect *effect, MoteError *error) {
    Reference *reference = (Reference *)backend;
    MoteArena arena = {.allocator = reference->host.allocator};
    MotePrepared *prepared = mote_arena_allocate(&arena, 1, sizeof *prepared);
    MoteNesting **nesting = mote_arena_allocate(&arena, effect->stage_count, sizeof(MoteNesting *));
    if (!prepared || !nesting || !prepare_stages(reference, effect, &arena, nesting)) {
        mote_arena_release(&arena);
        return mote_fail_memory_null(error);
    }
    *prepared = (MotePrepared){arena, nesting};
    return prepared;
}

static MoteElement begin_element(const Reference *reference, const MoteDispatch *dispatch, MoteRange *range) {
    return (MoteElement){.dispatch = dispatch,
                         .program = &dispatch->stage->body,
                         .nesting = dispatch->prepared->nesting[dispatch->stage->index],
                         .locals = reference->locals,
                         .range = range};
}

// Gives a newborn its ID and DeltaTime. `*run` is the previous newborn's run of births, and advances to this one's.
static void initialize_newborn(MoteElement *element, uint32_t *run) {
    const MoteDispatch *dispatch = element->dispatch;
    const MoteRange *range = element->range;
    const MoteBirths *runs = element->data->spawn.births + range->first_births;
    assert(*run < range->births_count);
    element->index -= range->old_count;
    if (*run + 1 < range->births_count && element->index == runs[*run + 1].first) {
        ++*run;
    }
    element->births = runs[*run];

    float step_seconds =
        float_of(dispatch->instance_words[MOTE_ENGINE_DELTA_TIME * dispatch->instance_stride + range->instance]);
    float fraction = birth_fraction(element->births, birth_index(element->births, element->index));
    MoteColumns columns = element->data->elements;
    uint32_t id_slot = dispatch->effect->emitters[dispatch->stage->emitter].id_slot;
    mote_host_column(columns, id_slot)[element->row] = (range->first_id + element->index) & MOTE_ID_MASK;
    mote_host_column(columns, columns.count - 1)[element->row] = bits_of(birth_delta_time(step_seconds, fraction));
}

// Removes the killed elements from index `first` on, keeping the order of the rest.
static void remove_killed(MoteColumns columns, MoteRange *range, uint32_t first, const bool *killed) {
    uint32_t kept = first;
    for (uint32_t index = first; index < range->count; index++) {
        if (killed[index]) {
            continue;
        }
        for (uint32_t c = 0; kept < index && c < columns.count; c++) {
            uint32_t *rows = mote_host_column(columns, c) + range->start;
            rows[kept] = rows[index];
        }
        kept++;
    }
    range->count = kept;
}

static void run_range(const Reference *reference, const MoteDispatch *dispatch, const MoteStageData *data,
                      MoteRange *range) {
    const MoteStage *stage = dispatch->stage;
    bool spawning = stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    uint32_t first = spawning ? range->old_count : 0;
    uint32_t run_of_births = 0;
    assert(range->start % MOTE_ROW_ALIGNMENT == 0 && range->count <= range->capacity);
    assert(data->options.ping_pong == MOTE_PING_PONG_NONE);
    for (uint32_t index = first; index < range->count; index++) {
        MoteElement element = begin_element(reference, dispatch, range);
        element.data = data;
        element.row = range->start + index;
        element.index = index;
        element.newborn = stage->kind <= MOTE_STAGE_PARTICLE_UPDATE && index >= range->old_count;
        if (spawning) {
            initialize_newborn(&element, &run_of_births);
        }
        for (uint32_t site = 0; site < stage->event_count; site++) {
            mote_host_column(data->outputs, stage->events[site].output)[element.row] = 0;
        }
        mote_reference_run_element(&element);
        if (range->fault) {
            return;
        }
        reference->killed[index] = element.killed;
    }
    remove_killed(data->elements, range, first, reference->killed);
}

static bool run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error) {
    Reference *reference = (Reference *)backend;
    for (MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        if (!mote_reserve(&reference->host.allocator, &reference->killed, range->capacity, sizeof(bool))) {
            return mote_fail_memory(error);
        }
        run_range(reference, dispatch, data, range);
    }
    return true;
}

static bool run_on_host(MoteBackend *backend, const MoteDispatch *dispatch, const MoteSpawnSink *sink,
                        MoteError *error) {
    (void)error;
    for (MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        MoteElement element = begin_element((Reference *)backend, dispatch, range);
        element.sink = sink;
        if (!mote_stage_runs_on_host(dispatch->stage)) {
            element.program = &dispatch->stage->setup;
        }
        mote_reference_run_element(&element);
    }
    return true;
}

static bool pack(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    if (!mote_host_sort_packing(backend, packing, error)) {
        return false;
    }
    if (pack_needs_sides(&packing->rules)) {
        for (const PackRange *range = packing->ranges; range < packing->ranges + packing->rules.range_count; range++) {
            mote_host_find_joints(packing, range->start, range->start + range->count);
        }
        mote_host_walk_ribbons(packing, 0, pack_drawn_count(&packing->rules));
    }
    PackJob job = mote_host_pack_job(packing);
    PackRecord record = {0};
    unsigned char *to = packing->records.memory;
    for (uint32_t number = 0; number < mote_packing_record_count(packing); number++) {
        pack_record_begin(&job, &record, number);
        for (uint32_t i = 0; i < packing->rules.record_words; i++, to += sizeof(uint32_t)) {
            uint32_t word = pack_record_word(&job, &record, i);
            memcpy(to, &word, sizeof word);
        }
    }
    mote_host_write_indices(packing);
    return true;
}

static void destroy(MoteBackend *backend) {
    Reference *reference = (Reference *)backend;
    MoteAllocator allocator = reference->host.allocator;
    mote_host_deinit(&reference->host);
    MOTE_RELEASE_ALL(&allocator, reference->locals, reference->killed, reference);
}

static const MoteBackendFunctions FUNCTIONS = {
    .destroy = destroy,
    .prepare = prepare,
    .release_prepared = release_prepared,
    .run = run,
    .run_on_host = run_on_host,
    .build_neighbors = mote_host_build_neighbors,
    .arrange = mote_host_arrange,
    .drop_invisible = mote_host_drop_invisible,
    .pack = pack,
};

MoteBackend *mote_backend_create_reference(const MoteAllocator *allocator, MoteError *error) {
    MoteAllocator chosen = mote_allocator_or_default(allocator);
    Reference *reference = mote_allocate(&chosen, 1, sizeof *reference);
    if (!reference) {
        return mote_fail_memory_null(error);
    }
    mote_host_init(&reference->host, &FUNCTIONS, &chosen);
    snprintf(reference->host.base.name, sizeof reference->host.base.name, "reference");
    return &reference->host.base;
}
