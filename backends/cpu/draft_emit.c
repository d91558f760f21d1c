// The planner's last pass: gives values their registers, and writes the steps and bindings.
#include "backends/cpu/draft.h"

#include <assert.h>
#include <string.h>

enum {
    CACHE_BYTES = 30 * 1024,   // What a block's registers should fit in: most of the smallest first-level cache,
    SHORTEST_FAST_BLOCK = 128, // unless that makes it so short that getting from step to step costs more.
    MOST_SCRATCH_BYTES = 1 << 20,
    STEPS_BETWEEN_PAUSES = 32,
    LOOP_WEIGHT = 32, // A guess at the passes of a loop.
};

// While registers are given out, a value's mark is its register among those of its class, and its alias the next
// value whose life ends at the same node.
typedef struct Registers {
    uint32_t count;
    uint32_t *free;
    uint32_t free_count;
} Registers;

typedef struct Emitter {
    MoteDraft *draft;
    MotePlan *plan;
    Registers classes[2]; // Uniform, then varying.
    uint32_t *steps;      // By node: its step, or the next one if it has none.
    uint16_t *levels;     // By node: the level of the mask inside it.
} Emitter;

// Work that is done once for an instance

static bool is_steady(const MoteDraft *draft, const MoteNode *node) {
    return node->result_count > 0 && draft->values[node->results[0]].steady;
}

static void find_steady(MoteDraft *draft) {
    for (uint32_t at = 0; at < draft->node_count; at++) {
        const MoteNode *node = &draft->nodes[at];
        bool steady = true;
        for (uint32_t i = 0; i < node->source_count; i++) {
            steady &= draft->values[node->sources[i]].steady;
        }
        for (uint32_t i = 0; i < node->result_count; i++) {
            const MoteValue *result = &draft->values[node->results[i]];
            steady &= !result->varying && mote_value_is_temporary(result);
        }
        for (uint32_t i = 0; i < node->result_count; i++) {
            draft->values[node->results[i]].steady = steady;
        }
    }
}

// Registers

static Registers *class_of(Emitter *emitter, const MoteValue *value) {
    return value->varying ? &emitter->classes[1] : &emitter->classes[0];
}

static void take_register(Emitter *emitter, MoteValue *value) {
    Registers *registers = class_of(emitter, value);
    value->mark = registers->free_count > 0 ? registers->free[--registers->free_count] : registers->count++;
}

// Steps read a lane before they write it, so a result may take the register of a source that ends there.
static void free_registers(Emitter *emitter, uint32_t at, bool born_here) {
    const MoteValue *values = emitter->draft->values;
    for (uint32_t i = emitter->draft->nodes[at].mark; i != MOTE_NONE; i = values[i].alias) {
        if ((values[i].first == at || values[i].written == at) == born_here) {
            Registers *registers = class_of(emitter, &values[i]);
            registers->free[registers->free_count++] = values[i].mark;
        }
    }
}

// `starts` and `next_start` link the values by the node where their life begins.
static void give_registers(Emitter *emitter, uint32_t *starts, uint32_t *next_start) {
    MoteDraft *draft = emitter->draft;
    for (uint32_t at = 0; at < draft->node_count; at++) {
        draft->nodes[at].mark = starts[at] = MOTE_NONE;
    }
    for (uint32_t i = 0; i < draft->value_count; i++) {
        MoteValue *value = &draft->values[i];
        if (value->first == MOTE_NONE) {
            continue;
        }
        if (value->binding != MOTE_BIND_NOTHING || value->steady) {
            take_register(emitter, value);
            continue;
        }
        next_start[i] = starts[value->first];
        starts[value->first] = i;
        value->alias = draft->nodes[value->last].mark;
        draft->nodes[value->last].mark = i;
    }
    for (uint32_t at = 0; at < draft->node_count; at++) {
        mote_draft_note_writes(draft, at);
        free_registers(emitter, at, false);
        for (uint32_t i = starts[at]; i != MOTE_NONE; i = next_start[i]) {
            take_register(emitter, &draft->values[i]);
        }
        free_registers(emitter, at, true);
    }
    emitter->plan->uniform_count = emitter->classes[0].count;
    emitter->plan->register_count = emitter->classes[0].count + emitter->classes[1].count;
}

static uint32_t register_of(const Emitter *emitter, uint32_t index) {
    const MoteValue *value = &emitter->draft->values[index];
    return value->mark + (value->varying ? emitter->plan->uniform_count : 0);
}

static uint32_t block_lanes(uint32_t varying_count) {
    uint64_t lane_bytes = (uint64_t)varying_count * sizeof(uint32_t);
    uint32_t lanes = MOTE_BLOCK_LANES;
    while (lanes > SHORTEST_FAST_BLOCK && lanes * lane_bytes > CACHE_BYTES) {
        lanes -= SHORTEST_FAST_BLOCK;
    }
    while (lanes > MOTE_GROUP_LANES && lanes * lane_bytes > MOST_SCRATCH_BYTES) {
        lanes /= 2;
    }
    return lanes;
}

// Bindings

static bool needs_loading(const MoteDraft *draft, uint32_t index) {
    const MoteValue *value = &draft->values[index];
    const MoteNode *first = &draft->nodes[value->first];
    bool read = first->scope != MOTE_NONE;
    for (uint32_t i = 0; i < first->source_count; i++) {
        read |= first->sources[i] == index;
    }
    return read;
}

static bool list_bindings(const Emitter *emitter, MoteBindings *list, bool varying, MoteArena *arena) {
    const MoteDraft *draft = emitter->draft;
    list->items = mote_arena_allocate(arena, emitter->classes[varying].count, sizeof *list->items);
    for (uint32_t i = 0; list->items && i < draft->value_count; i++) {
        const MoteValue *value = &draft->values[i];
        bool is_bound = value->binding != MOTE_BIND_NOTHING && value->binding != MOTE_BIND_VIEW;
        if (is_bound && value->first != MOTE_NONE && value->varying == varying) {
            list->items[list->count++] = (MoteBinding){value->binding, value->slot, register_of(emitter, i),
                                                       needs_loading(draft, i), value->writes > 0};
        }
    }
    return list->items != NULL;
}

static bool reads_columns(const MoteNode *node) {
    return node->kind == MOTE_OP_read || node->kind == MOTE_STEP_STENCIL || node->kind == MOTE_STEP_VIEW;
}

static size_t count_columns(const MoteDraft *draft) {
    size_t count = 0;
    for (uint32_t at = 0; at < draft->node_count; at++) {
        const MoteNode *node = &draft->nodes[at];
        count += reads_columns(node) ? node->result_count : 0;
    }
    return count;
}

// Steps

static uint16_t level_of(const Emitter *emitter, const MoteNode *node) {
    return node->scope == MOTE_NONE ? 0 : emitter->levels[node->scope];
}

static bool has_step_in_block(const MoteDraft *draft, const MoteNode *node) {
    return node->kind == MOTE_OP_end ? draft->nodes[node->partner].kind == MOTE_OP_loop : !is_steady(draft, node);
}

static void number_steps(Emitter *emitter) {
    const MoteDraft *draft = emitter->draft;
    MotePlan *plan = emitter->plan;
    plan->first_of_block = 1;
    for (uint32_t at = 0; at < draft->node_count; at++) {
        plan->first_of_block += is_steady(draft, &draft->nodes[at]);
    }
    plan->step_count = plan->first_of_block;
    plan->levels = 1;
    for (uint32_t at = 0; at < draft->node_count; at++) {
        const MoteNode *node = &draft->nodes[at];
        emitter->steps[at] = plan->step_count;
        emitter->levels[at] = (uint16_t)(level_of(emitter, node) + node->divergent);
        plan->step_count += has_step_in_block(draft, node);
        plan->levels = emitter->levels[at] < plan->levels ? plan->levels : emitter->levels[at] + 1U;
        plan->loops |= node->kind == MOTE_OP_loop;
    }
    emitter->steps[draft->node_count] = plan->step_count++;
}

// Fills in where a step of control flow goes and which mask it sets, and returns its kind.
static uint32_t steer(const Emitter *emitter, uint32_t at, MoteStep *step) {
    const MoteNode *nodes = emitter->draft->nodes;
    const MoteNode *node = &nodes[at];
    bool leaves = node->kind == MOTE_OP_while || node->kind == MOTE_OP_break;
    uint32_t opener = leaves || node->kind == MOTE_OP_end ? node->partner : at;
    uint32_t target = (node->kind == MOTE_OP_end ? opener : nodes[opener].partner) + 1;
    if (node->kind == MOTE_OP_if && node->divergent) {
        target = node->partner; // An `else` has its mask to set.
    }
    step->target = &emitter->plan->steps[emitter->steps[target]];
    step->arguments[0] = emitter->levels[opener];
    if (nodes[opener].divergent) {
        return node->kind;
    }
    switch (node->kind) {
    case MOTE_OP_if:
    case MOTE_OP_while: return MOTE_STEP_JUMP_UNLESS;
    case MOTE_OP_break: return MOTE_STEP_JUMP_IF;
    case MOTE_OP_else: return MOTE_STEP_JUMP;
    default: return node->kind;
    }
}

static void write_step(const Emitter *emitter, uint32_t at, uint32_t number, MoteHandler *const *handlers) {
    const MoteValue *values = emitter->draft->values;
    const MoteNode *node = &emitter->draft->nodes[at];
    MoteStep *step = &emitter->plan->steps[number];
    for (uint32_t i = 0; i < node->result_count; i++) {
        step->results[i] = register_of(emitter, node->results[i]);
        step->reach = values[node->results[i]].varying ? -1 : 0;
    }
    for (uint32_t i = 0; i < node->source_count; i++) {
        step->sources[i] = register_of(emitter, node->sources[i]);
        step->source_reach[i] = values[node->sources[i]].varying ? -1 : 0;
    }
    step->result_count = (uint16_t)node->result_count;
    step->level = level_of(emitter, node);
    memcpy(step->arguments, node->arguments, sizeof step->arguments);
    if (reads_columns(node)) {
        step->arguments[0] = emitter->plan->column_count;
        step->arguments[1] = node->edges;
        emitter->plan->has_stencils |= node->kind != MOTE_OP_read;
        memcpy(emitter->plan->columns + step->arguments[0], node->arguments, node->result_count * sizeof(uint32_t));
        emitter->plan->column_count += node->result_count;
    }
    if (node->kind == MOTE_OP_within) {
        step->arguments[1] = emitter->plan->searches++;
    }
    step->run = handlers[mote_node_steers(node) ? steer(emitter, at, step) : node->kind];
    step->test = handlers[node->test ? node->test : MOTE_STEP_TEST];
    assert(step->run);
    emitter->plan->origins[number] = node->origin;
}

static void write_steps(const Emitter *emitter, MoteHandler *const *handlers) {
    const MoteDraft *draft = emitter->draft;
    uint32_t steady_count = 0;
    for (uint32_t at = 0; at < draft->node_count; at++) {
        if (is_steady(draft, &draft->nodes[at])) {
            write_step(emitter, at, steady_count++, handlers);
        } else if (has_step_in_block(draft, &draft->nodes[at])) {
            write_step(emitter, at, emitter->steps[at], handlers);
        }
    }
    MoteStep *steps = emitter->plan->steps;
    steps[steady_count].run = steps[emitter->plan->step_count - 1].run = handlers[MOTE_STEP_STOP];
    for (uint32_t i = 1; i < emitter->plan->step_count; i++) {
        bool pauses = i % STEPS_BETWEEN_PAUSES == 0;
        steps[i - 1].next[0] = pauses ? mote_step_pause : steps[i].run;
        steps[i - 1].next[1] = pauses ? mote_step_pause : mote_step_prefetch;
    }
}

// Cost, which only decides whether threads are worth waking

static uint32_t node_cost(const MoteNode *node) {
    uint32_t cost = node->kind < MOTE_OP_COUNT ? mote_op_info((MoteOp)node->kind)->cost : 1;
    return node->kind == MOTE_OP_read ? cost * node->result_count : cost;
}

static uint32_t estimate_cost(const MoteDraft *draft) {
    uint64_t cost = 1;
    uint32_t loops = 0;
    for (uint32_t at = 0; at < draft->node_count; at++) {
        const MoteNode *node = &draft->nodes[at];
        loops += node->kind == MOTE_OP_loop;
        loops -= node->kind == MOTE_OP_end && draft->nodes[node->partner].kind == MOTE_OP_loop;
        cost += is_steady(draft, node) ? 0 : (uint64_t)node_cost(node) * (loops > 0 ? LOOP_WEIGHT : 1);
    }
    return cost < 1 << 20 ? (uint32_t)cost : 1 << 20;
}

static bool emit(Emitter *emitter, MoteHandler *const *handlers, MoteArena *arena, MoteArena *scratch) {
    MoteDraft *draft = emitter->draft;
    MotePlan *plan = emitter->plan;
    uint32_t *starts = mote_arena_allocate(scratch, draft->node_count, sizeof *starts);
    uint32_t *next_start = mote_arena_allocate(scratch, draft->value_count, sizeof *next_start);
    emitter->classes[0].free = mote_arena_allocate(scratch, draft->value_count, sizeof(uint32_t));
    emitter->classes[1].free = mote_arena_allocate(scratch, draft->value_count, sizeof(uint32_t));
    emitter->steps = mote_arena_allocate(scratch, (size_t)draft->node_count + 1, sizeof *emitter->steps);
    emitter->levels = mote_arena_allocate(scratch, draft->node_count, sizeof *emitter->levels);
    if (!starts || !next_start || !emitter->classes[0].free || !emitter->classes[1].free || !emitter->steps ||
        !emitter->levels) {
        return false;
    }
    plan->kind = draft->kind;
    find_steady(draft);
    give_registers(emitter, starts, next_start);
    number_steps(emitter);
    plan->lanes = block_lanes(emitter->classes[1].count);
    plan->cost = estimate_cost(draft);
    plan->steps = mote_arena_allocate(arena, plan->step_count, sizeof *plan->steps);
    plan->origins = mote_arena_allocate(arena, plan->step_count, sizeof *plan->origins);
    plan->columns = mote_arena_allocate(arena, count_columns(draft), sizeof *plan->columns);
    if (!plan->steps || !plan->origins || !plan->columns) {
        return false;
    }
    write_steps(emitter, handlers);
    return list_bindings(emitter, &plan->uniforms, false, arena) &&
           list_bindings(emitter, &plan->varyings, true, arena);
}

bool mote_draft_emit(MoteDraft *draft, MotePlan *plan, MoteHandler *const *handlers, MoteArena *arena) {
    MoteArena scratch = {.allocator = arena->allocator};
    Emitter emitter = {.draft = draft, .plan = plan};
    bool done = emit(&emitter, handlers, arena, &scratch);
    mote_arena_release(&scratch);
    return done;
}
