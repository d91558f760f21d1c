// Draws a random state for the rig's stage, runs the stage, and collects the outcome.
#include <check.h>
#include <stdio.h>
#include <stdlib.h>

#include "backends/host/host.h"
#include "opcodes/lookup.h"
#include "tests/backends/cpu/rig.h"
#include "tests/support/dice.h"

enum { GRID_CELLS = GRID_X * GRID_Y * GRID_Z, GRID_CAPACITY = 400, SOURCE_ROWS = 16, MAX_RUNS = 3 };

typedef struct State {
    const Rig *rig;
    Population population;
    Dice dice;
    MoteArena arena;
    MoteRange *particles; // The range of each instance.
    MoteDispatch dispatch;
    MoteStageData data;
    MoteTableView tables[TABLE_COUNT];
    uint32_t *counts_before;  // The count of each of the dispatch's ranges before the run.
    uint32_t *request_hashes; // A hash of each instance's spawn requests, in order.
    Outcome outcome;
} State;

static void *allocate(State *state, size_t count, size_t size) {
    void *memory = mote_arena_allocate(&state->arena, count * size + MOTE_ALIGNMENT, 1);
    ck_assert_ptr_nonnull(memory);
    return (char *)memory + (0 - (uintptr_t)memory) % MOTE_ALIGNMENT;
}

static uint32_t below(State *state, uint32_t bound) { return (uint32_t)dice_below(&state->dice, (int)bound); }
static MoteScalar scalar_of(uint32_t slot) {
    return slot < INT_SLOT ? MOTE_FLOAT : slot == BOOL_SLOT ? MOTE_BOOL : MOTE_INT;
}

static uint32_t draw_word(State *state, MoteScalar scalar) {
    static const float floats[] = {0,       0.5F,       1,       2,      2.5F,    0x1p-149F, 0x1p-126F,
                                   0x1p23F, 8388607.5F, 0x1p31F, 1e-20F, FLT_MAX, INFINITY,  NAN};
    static const uint32_t ints[] = {0, 1, 2, 31, 32, 0x7fffffff, 0x80000000, 0xffffffff, 0x10000};
    Dice *dice = &state->dice;
    uint32_t way = state->population.any_bits ? below(state, 3) : 0;
    if (scalar == MOTE_BOOL) {
        return 0U - below(state, 2);
    }
    if (way == 0) {
        return scalar == MOTE_FLOAT ? bits_of(dice_between(dice, -4, 4)) : below(state, 24) - 4;
    }
    if (way == 1) {
        return dice_bits(dice);
    }
    uint32_t sign = below(state, 2) << 31U;
    return scalar == MOTE_FLOAT ? bits_of(DICE_PICK(dice, floats)) | sign : DICE_PICK(dice, ints);
}

static MoteColumns make_columns(State *state, uint32_t count, uint32_t rows) {
    return (MoteColumns){allocate(state, (size_t)count * rows, sizeof(uint32_t)), 0, rows, count};
}

static MoteColumns draw_columns(State *state, uint32_t count, uint32_t rows) {
    MoteColumns columns = make_columns(state, count, rows);
    for (uint32_t c = 0; c < count; c++) {
        for (uint32_t row = 0; row < rows; row++) {
            mote_host_column(columns, c)[row] = c == ID_SLOT ? 2 * row : draw_word(state, scalar_of(c % SLOTS));
        }
    }
    return columns;
}

// Returns the number of rows that the ranges span.
static uint32_t draw_ranges(State *state) {
    Population population = state->population;
    state->particles = allocate(state, population.instances, sizeof *state->particles);
    uint32_t row = 0;
    for (uint32_t i = 0; i < population.instances; i++) {
        MoteRange *range = &state->particles[i];
        range->instance = population.scattered ? 2 * i + below(state, 2) : i;
        range->count = population.min_count + below(state, population.max_count - population.min_count + 1);
        range->old_count =
            below(state, 3) == 0 && state->rig->kind != AT_BIRTH ? range->count : below(state, range->count);
        range->start = row;
        range->capacity = (uint32_t)mote_align_rows(range->count + below(state, population.scattered ? 64 : 16));
        range->first_id = MOTE_ID_MASK - below(state, 40);
        range->passes_left = population.pass_budget > 0 ? population.pass_budget : UINT64_MAX;
        row += range->capacity + (population.scattered ? below(state, 2) * MOTE_ROW_ALIGNMENT : 0);
    }
    return row;
}

static void draw_births(State *state) {
    MoteBirths *births = allocate(state, (size_t)MAX_RUNS * state->population.instances, sizeof *births);
    state->data.spawn.births = births;
    for (MoteRange *range = state->particles; range < state->particles + state->population.instances; range++) {
        uint32_t newborn = range->count - range->old_count;
        range->first_index = state->rig->kind == AT_BIRTH ? below(state, 9) : 0;
        range->first_births = state->data.spawn.births_count;
        for (uint32_t first = 0; first < newborn && range->births_count < MAX_RUNS;
             first += 1 + below(state, newborn)) {
            uint32_t source = below(state, SOURCE_ROWS + 4);
            float fraction = dice_between(&state->dice, 0, 1);
            *births++ = (MoteBirths){
                first, newborn, source < SOURCE_ROWS ? source : MOTE_NO_SOURCE, fraction, 0.01F, 1, below(state, 9)};
            range->births_count++;
        }
        state->data.spawn.births_count += range->births_count;
    }
    state->data.spawn.sources = draw_columns(state, SLOTS, SOURCE_ROWS);
}

static void draw_instances(State *state) {
    const MoteEffect *effect = state->rig->effect;
    size_t stride = mote_align_rows(2 * (uint64_t)state->population.instances);
    uint32_t *words = allocate(state, effect->instance_slot_count * stride, sizeof *words);
    for (uint32_t i = 0; i < state->population.instances; i++) {
        const MoteRange *range = &state->particles[i];
        uint32_t *own = words + range->instance;
        own[MOTE_ENGINE_DELTA_TIME * stride] = draw_word(state, MOTE_FLOAT);
        for (uint32_t slot = 0; slot < SLOTS; slot++) {
            own[(effect->user_slot + slot) * stride] = draw_word(state, scalar_of(slot));
            own[(effect->emitters->values_slot + slot) * stride] = draw_word(state, scalar_of(slot));
        }
        for (uint32_t table = 0; table < TABLE_EVENT; table++) {
            uint32_t count = state->rig->kind == AT_BIRTH ? range->old_count : range->count;
            own[mote_start_slot(effect, table) * stride] = table == TABLE_GRID ? i * GRID_CAPACITY : range->start;
            own[mote_info_slot(effect, table, MOTE_INFO_ROWS) * stride] = table == TABLE_GRID ? GRID_CELLS : count;
            // The IDs rise throughout, so any order is true of them.
            own[mote_place_slot(effect, table, MOTE_PLACE_OLD_END) * stride] = count / 3;
            own[mote_place_slot(effect, table, MOTE_PLACE_NEW_START) * stride] = count / 3 + count % 7;
        }
    }
    state->dispatch.instance_words = words;
    state->dispatch.instance_stride = stride;
    if (state->population.work_budget > 0) {
        state->dispatch.work_left = allocate(state, stride, sizeof *state->dispatch.work_left);
        for (size_t i = 0; i < stride; i++) {
            state->dispatch.work_left[i] = state->population.work_budget;
        }
    }
    state->request_hashes = allocate(state, stride, sizeof *state->request_hashes);
}

static void draw_tables(State *state, uint32_t rows, MoteBackend *backend) {
    MoteTableView *tables = state->tables;
    uint32_t cells = GRID_CAPACITY * state->population.instances;
    tables[TABLE_PARTICLES].columns = draw_columns(state, SLOTS + 1, rows);
    tables[TABLE_GRID] = (MoteTableView){draw_columns(state, SLOTS, cells), make_columns(state, 2 * SLOTS, cells)};
    tables[TABLE_NEIGHBORS].columns = make_columns(state, NEIGHBOR_COLUMNS, rows);
    for (uint32_t i = 0; i < state->population.instances; i++) {
        MoteRange range = state->particles[i];
        range.count = state->rig->kind == AT_BIRTH ? range.old_count : range.count;
        ck_assert(backend->functions->build_neighbors(
            backend, tables[TABLE_NEIGHBORS].columns, mote_columns_part(tables[TABLE_PARTICLES].columns, 0, 3),
            &state->rig->effect->tables[TABLE_NEIGHBORS], &range, range.count > 0, NULL));
    }
}

static uint32_t canonical(uint32_t word, MoteScalar scalar) {
    return scalar == MOTE_FLOAT && isnan(float_of(word)) ? bits_of(NAN) : word;
}

static void hash_requests(void *context, uint32_t instruction, uint32_t count, const uint32_t *instances,
                          const uint32_t *a, const uint32_t *b_x, const uint32_t *b_y) {
    State *state = context;
    MoteOp op = state->rig->stage->body.instructions[instruction].op;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t request = op == MOTE_OP_finish  ? 0
                           : op == MOTE_OP_spawn ? a[i] + 3 * canonical(b_x[i], MOTE_FLOAT)
                                                 : canonical(a[i], MOTE_FLOAT) + 3 * canonical(b_x[i], MOTE_FLOAT) +
                                                       5 * canonical(b_y[i], MOTE_FLOAT);
        state->request_hashes[instances[i]] = state->request_hashes[instances[i]] * 0x9e3779b1U + request + instruction;
    }
}

static void choose_ranges(State *state) {
    MoteDispatch *dispatch = &state->dispatch;
    dispatch->range_count = state->population.instances;
    dispatch->ranges = allocate(state, dispatch->range_count, sizeof *dispatch->ranges);
    state->counts_before = allocate(state, dispatch->range_count, sizeof *state->counts_before);
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        MoteRange range = state->particles[i];
        if (state->rig->kind == OVER_GRID) {
            range = (MoteRange){range.instance, i * GRID_CAPACITY, GRID_CAPACITY,
                                GRID_CELLS,     GRID_CELLS,        .passes_left = range.passes_left};
        }
        uint32_t place = state->population.scattered && below(state, 4) == 0 ? below(state, i + 1) : i;
        dispatch->ranges[i] = dispatch->ranges[place];
        dispatch->ranges[place] = range;
    }
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        state->counts_before[i] = dispatch->ranges[i].count;
    }
}

static void bind_elements(State *state) {
    MoteDispatch *dispatch = &state->dispatch;
    MoteIndexList copied = dispatch->stage->usage.read_copy;
    state->data.elements = state->tables[dispatch->stage->table].columns;
    uint32_t rows = (uint32_t)state->data.elements.stride;
    state->data.outputs = draw_columns(state, dispatch->stage->output_count, rows);
    state->data.read_copy = make_columns(state, copied.count, rows);
    for (uint32_t i = 0; i < copied.count; i++) {
        memcpy(mote_host_column(state->data.read_copy, i), mote_host_column(state->data.elements, copied.items[i]),
               rows * sizeof(uint32_t));
    }
}

// The outcome

static void append(State *state, uint32_t word) {
    Outcome *outcome = &state->outcome;
    if ((outcome->count & (outcome->count - 1)) == 0) {
        uint32_t *larger = realloc(outcome->words, (2 * outcome->count + 1) * sizeof word);
        ck_assert_ptr_nonnull(larger);
        outcome->words = larger;
    }
    outcome->words[outcome->count++] = word;
}

static void append_events(State *state, const MoteRange *range, uint32_t count_before) {
    const MoteStage *stage = state->rig->stage;
    for (uint32_t site = 0; site < stage->event_count; site++) {
        MoteColumns outbox = mote_columns_part(state->data.outputs, stage->events[site].output, 1 + SLOTS);
        for (uint32_t index = state->rig->kind == AT_BIRTH ? range->old_count : 0; index < count_before; index++) {
            uint32_t count = mote_host_column(outbox, 0)[range->start + index];
            append(state, count);
            for (uint32_t slot = 0; (int32_t)count > 0 && slot < SLOTS; slot++) {
                append(state, canonical(mote_host_column(outbox, 1 + slot)[range->start + index], scalar_of(slot)));
            }
        }
    }
}

static void append_elements(State *state, const MoteRange *range) {
    const MoteDispatch *dispatch = &state->dispatch;
    append(state, range->count);
    for (uint32_t c = 0; c < SLOTS + (state->rig->kind == AT_BIRTH); c++) {
        for (uint32_t row = range->start; row < range->start + range->count; row++) {
            append(state, canonical(mote_host_column(state->data.elements, c)[row], scalar_of(c % SLOTS)));
        }
    }
    uint32_t start =
        dispatch->instance_words[mote_start_slot(dispatch->effect, TABLE_GRID) * dispatch->instance_stride +
                                 range->instance];
    for (uint32_t i = 0; i < dispatch->stage->usage.scattered.count; i++) {
        uint32_t slot = dispatch->stage->usage.scattered.items[i] % SLOTS;
        for (uint32_t half = 0; half < (scalar_of(slot) == MOTE_FLOAT ? 2 : 1); half++) {
            for (uint32_t row = start; row < start + GRID_CAPACITY; row++) {
                append(state, mote_host_column(state->tables[TABLE_GRID].sums, 2 * slot + half)[row]);
            }
        }
    }
}

static void append_instance(State *state, uint32_t instance) {
    const MoteDispatch *dispatch = &state->dispatch;
    append(state, state->request_hashes[instance]);
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        size_t at = (dispatch->effect->emitters->values_slot + slot) * dispatch->instance_stride + instance;
        append(state, canonical(dispatch->instance_words[at], scalar_of(slot)));
    }
}

static void collect(State *state) {
    for (uint32_t i = 0; i < state->dispatch.range_count; i++) {
        const MoteRange *range = &state->dispatch.ranges[i];
        state->outcome.faults[range->fault]++;
        append(state, range->fault);
        if (range->fault) {
            continue;
        }
        append(state, (uint32_t)range->passes_left);
        append(state, state->dispatch.work_left ? (uint32_t)state->dispatch.work_left[range->instance] : 0);
        append_instance(state, range->instance);
        if (state->population.scattered) {
            append_instance(state, range->instance ^ 1U); // This instance takes no part, and must be unchanged.
        }
        if (state->rig->kind != ON_HOST) {
            state->outcome.killed += state->counts_before[i] - range->count;
            append_elements(state, range);
            append_events(state, range, state->counts_before[i]);
        }
    }
}

Outcome rig_run(const Rig *rig, Population population, MoteBackend *backend) {
    MoteError error;
    MotePrepared *prepared = backend->functions->prepare(backend, rig->effect, &error);
    ck_assert_msg(prepared, "%s", error.message);
    State state = {rig, population, {population.seed}, .arena = {.allocator = mote_allocator_or_default(NULL)}};
    state.dispatch =
        (MoteDispatch){prepared, rig->effect, rig->stage, .tables = state.tables, .profile = population.profile};
    uint32_t rows = draw_ranges(&state);
    draw_births(&state);
    draw_instances(&state);
    choose_ranges(&state);
    if (rig->kind == ON_HOST) {
        MoteSpawnSink sink = {hash_requests, &state};
        ck_assert_msg(backend->functions->run_on_host(backend, &state.dispatch, &sink, &error), "%s", error.message);
    } else {
        draw_tables(&state, rows, backend);
        bind_elements(&state);
        ck_assert_msg(backend->functions->run(backend, &state.dispatch, &state.data, &error), "%s", error.message);
    }
    collect(&state);
    mote_arena_release(&state.arena);
    backend->functions->release_prepared(backend, prepared);
    return state.outcome;
}

void rig_assert_same(Outcome expected, Outcome actual, const char *backend, uint64_t seed) {
    for (size_t i = 0; i < expected.count && i < actual.count; i++) {
        if (expected.words[i] != actual.words[i]) {
            ck_abort_msg("%s, seed %llu: word %zu is %08x, and on the reference %08x", backend,
                         (unsigned long long)seed, i, actual.words[i], expected.words[i]);
        }
    }
    ck_assert_uint_eq(actual.count, expected.count);
    free(actual.words);
}

static void check_on(const Rig *rig, Population population, Outcome expected, Configuration configuration) {
    char name[256];
    MoteBackend *backend = configuration_create_backend(configuration);
    snprintf(name, sizeof name, "%s, thresholds %d, native mode %d", mote_backend_name(backend),
             configuration.thresholds, configuration.native);
    rig_assert_same(expected, rig_run(rig, population, backend), name, population.seed);
    mote_backend_destroy(backend);
}

Outcome rig_check(const Rig *rig, Population population, uint32_t thread_count) {
    MoteBackend *backend = mote_backend_create_reference(NULL, NULL);
    Outcome expected = rig_run(rig, population, backend);
    mote_backend_destroy(backend);
    for (MoteNativeMode native = MOTE_NATIVE_OFF; native <= MOTE_NATIVE_AHEAD; native++) {
        for (MoteIsa isa = MOTE_ISA_SCALAR; mote_isa_name(isa); isa++) {
            if (native == MOTE_NATIVE_OFF ? mote_isa_is_supported(isa) : configuration_has_native(isa)) {
                check_on(rig, population, expected, (Configuration){BACKEND_CPU, isa, thread_count, .native = native});
            }
        }
        if (population.thresholds != THRESHOLDS_DEFAULT) {
            check_on(
                rig, population, expected,
                (Configuration){BACKEND_CPU, .thread_count = 3, .thresholds = population.thresholds, .native = native});
        }
    }
    free(expected.words);
    expected.words = NULL;
    return expected;
}
