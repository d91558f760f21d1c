// Runs one block: points the registers at their words, runs the steps, and puts the results where they belong.
#include "backends/cpu/machine.h"

static size_t scratch_words(const MotePlan *plan) {
    // A ramp may run a vector past the last register. That vector counts as one more, so there always is a first.
    return ((size_t)plan->uniform_count + 1) * MOTE_GROUP_LANES +
           (size_t)(plan->register_count - plan->uniform_count) * plan->lanes;
}

bool mote_machine_reserve(MoteMachine *machine, const MotePlan *plan, const MoteAllocator *allocator) {
    return mote_reserve(allocator, &machine->registers, (size_t)plan->register_count + 1, sizeof *machine->registers) &&
           mote_reserve(allocator, &machine->readings, (size_t)plan->column_count + 1, sizeof *machine->readings) &&
           mote_reserve(allocator, &machine->scratch, scratch_words(plan), sizeof *machine->scratch) &&
           mote_reserve(allocator, &machine->masks, 2 * (size_t)plan->levels, sizeof *machine->masks) &&
           (plan->searches == 0 ||
            mote_reserve(allocator, &machine->matches, MOTE_MATCH_SETS, sizeof *machine->matches));
}

void mote_machine_finish(MoteMachine *machine, const MoteAllocator *allocator) {
    mote_release(allocator, machine->registers);
    mote_release(allocator, machine->readings);
    mote_release(allocator, machine->scratch);
    mote_release(allocator, machine->masks);
    mote_release(allocator, machine->matches);
}

const MoteStep *mote_step_pause(const MoteStep *step, MoteMachine *machine) {
    (void)machine;
    return step;
}

static void run_steps(MoteMachine *machine, const MoteStep *step) {
    if (machine->dispatch->profile) {
        mote_machine_profile(machine, step);
        return;
    }
    while (step) {
        step = step->run(step, machine);
    }
}

// Frozen slot k, before the run or after it.
static uint32_t *read_copy_column(const MoteMachine *machine, uint32_t k, bool after) {
    return after == (machine->data->options.ping_pong == MOTE_PING_PONG_OUT)
               ? mote_host_column(machine->data->read_copy, k)
               : mote_host_column(machine->elements, machine->dispatch->stage->usage.read_copy.items[k]);
}

static MoteReading find_reading(const MoteMachine *machine, MoteColumn column) {
    const MoteDispatch *dispatch = machine->dispatch;
    bool is_own = column.table == dispatch->stage->table;
    uint32_t frozen = is_own ? mote_index_list_find(dispatch->stage->usage.read_copy, column.slot) : MOTE_NONE;
    MoteColumns columns = dispatch->tables[column.table].columns;
    const uint32_t *words = columns.buffer ? mote_host_column(columns, column.slot) : NULL;
    return (MoteReading){frozen == MOTE_NONE ? words : read_copy_column(machine, frozen, false),
                         is_own && machine->roster ? mote_cards_find(&machine->roster->before, column.slot)
                                                   : MOTE_NONE};
}

static void bind_uniforms(MoteMachine *machine, const MotePlan *plan, uint32_t instance) {
    const MoteDispatch *dispatch = machine->dispatch;
    bool fresh = machine->plan != plan;
    for (uint32_t number = 0; fresh && number <= plan->register_count; number++) {
        machine->registers[number] = mote_machine_home(machine, plan, number);
    }
    for (uint32_t i = 0; fresh && i < plan->column_count; i++) {
        machine->readings[i] = find_reading(machine, dispatch->effect->columns[plan->columns[i]]);
    }
    for (uint32_t i = 0; i < plan->uniforms.count; i++) {
        const MoteBinding *binding = &plan->uniforms.items[i];
        bool constant = binding->kind == MOTE_BIND_CONSTANT;
        if (fresh || !constant) {
            uint32_t word = constant ? binding->slot
                                     : dispatch->instance_words[binding->slot * dispatch->instance_stride + instance];
            machine->kernels->ramp(machine->registers[binding->target], word, 0, 1);
        }
    }
    machine->plan = plan;
    machine->instance = instance;
    run_steps(machine, plan->steps);
}

static bool is_column(const MoteBinding *binding) {
    return binding->kind >= MOTE_BIND_ELEMENT && binding->kind <= MOTE_BIND_AFTER;
}

static uint32_t *column_of(const MoteMachine *machine, const MoteBinding *binding) {
    switch (binding->kind) {
    case MOTE_BIND_ELEMENT: return mote_host_column(machine->elements, binding->slot);
    case MOTE_BIND_OUTPUT: return mote_host_column(machine->data->outputs, binding->slot);
    default: return read_copy_column(machine, binding->slot, binding->kind == MOTE_BIND_AFTER);
    }
}

static void fetch_column(const MoteMachine *machine, uint32_t *to, const uint32_t *column) {
    const MoteBlock *block = &machine->block;
    if (block->contiguous) {
        memcpy(to, column + block->segments[0].row, block->used * sizeof *to);
    } else if (block->grain == MOTE_GROUP_LANES) {
        machine->kernels->fetch_groups(to, column, block->rows, block->lanes / MOTE_GROUP_LANES);
    } else {
        for (uint32_t lane = 0, used = block->used; lane < used; lane++) {
            to[lane] = column[block->rows[lane]];
        }
    }
}

static void store_column(const MoteMachine *machine, uint32_t *column, const uint32_t *from) {
    const MoteBlock *block = &machine->block;
    if (block->contiguous) {
        memcpy(column + block->segments[0].row, from, block->used * sizeof *from);
    } else if (block->grain == MOTE_GROUP_LANES) {
        machine->kernels->store_groups(column, from, block->rows, block->lanes / MOTE_GROUP_LANES);
    } else {
        for (uint32_t lane = 0, used = block->used; lane < used; lane++) {
            column[block->rows[lane]] = from[lane];
        }
    }
}

// Where the binding is on the cards of a shuffled block, or MOTE_NONE.
static uint32_t field_of(const MoteMachine *machine, const MoteBinding *binding, bool after) {
    return machine->block.shuffled && binding->kind == MOTE_BIND_ELEMENT
               ? mote_cards_find(after ? &machine->roster->after : &machine->roster->before, binding->slot)
               : MOTE_NONE;
}

// Each of the next two tells whether the binding is on the cards of a roster.

static bool fetch_field(const MoteMachine *machine, uint32_t *to, const MoteBinding *binding) {
    uint32_t field = field_of(machine, binding, false);
    if (field != MOTE_NONE) {
        const MoteCards cards = machine->roster->before;
        for (size_t lane = 0, used = machine->block.used; lane < used; lane++) {
            to[lane] = mote_card_at(&cards, machine->block.cards[lane])[field];
        }
    }
    return field != MOTE_NONE;
}

static bool store_field(const MoteMachine *machine, const MoteBinding *binding, const uint32_t *from) {
    uint32_t field = field_of(machine, binding, true);
    if (field != MOTE_NONE) {
        const MoteCards cards = machine->roster->after;
        for (size_t lane = 0, used = machine->block.used; lane < used; lane++) {
            mote_card_at(&cards, machine->block.cards[lane])[field] = from[lane];
        }
    }
    return field != MOTE_NONE;
}

// Each step waits for one or two columns at a time, so without this the memory would be idle for most of a block. All
// columns at once would be more than the processor can have under way, and it would stand still.
static inline void prefetch_column(MoteMachine *machine) {
    const MoteBinding *binding = NULL;
    while (machine->unfetched > 0 && !binding) {
        binding = &machine->plan->varyings.items[--machine->unfetched];
        binding = is_column(binding) ? binding : NULL;
    }
    if (binding) {
        mote_machine_prefetch(machine, machine->registers[binding->target]);
    }
}

const MoteStep *mote_step_prefetch(const MoteStep *step, MoteMachine *machine) {
    prefetch_column(machine);
    return step->run(step, machine);
}

// In the order of the registers, since filling one may spill into the next.
static void bind_varyings(MoteMachine *machine, const MotePlan *plan, bool in_place) {
    const MoteColumns elements = machine->elements;
    uint32_t **registers = machine->registers;
    size_t row = machine->block.segments[0].row;
    for (const MoteBinding *binding = plan->varyings.items, *end = binding + plan->varyings.count; binding < end;
         binding++) {
        uint32_t **words = &registers[binding->target];
        if (in_place && binding->kind == MOTE_BIND_ELEMENT) {
            *words = mote_host_column(elements, binding->slot) + row;
        } else if (in_place && is_column(binding)) {
            *words = column_of(machine, binding) + row;
        } else if (!is_column(binding)) {
            *words = mote_machine_input(machine, binding, mote_machine_home(machine, plan, binding->target));
        } else {
            *words = mote_machine_home(machine, plan, binding->target);
            if (binding->loads && !fetch_field(machine, *words, binding)) {
                fetch_column(machine, *words, column_of(machine, binding));
            }
        }
    }
}

// Whether the lanes after a block's one segment fall on rows that its range has to spare.
static bool ends_in_spare_rows(const MoteBlock *block) {
    const MoteSegment *segment = block->segments;
    return segment->index + segment->count == segment->range->count &&
           segment->index + block->lanes <= segment->range->capacity;
}

void mote_machine_run(MoteMachine *machine, const MotePlan *plan) {
    const MoteBlock *block = &machine->block;
    uint32_t instance = plan->kind == MOTE_PLAN_SINGLE ? block->segments[0].range->instance : 0;
    if (machine->plan != plan || machine->instance != instance) {
        bind_uniforms(machine, plan, instance);
    }
    bool in_place = block->contiguous && (block->grain == MOTE_GROUP_LANES || block->used == block->lanes ||
                                          (plan->kind != MOTE_PLAN_HOST && ends_in_spare_rows(block)));
    bind_varyings(machine, plan, in_place);
    machine->unfetched = in_place && machine->streams ? plan->varyings.count : 0;
    if (plan->has_stencils) {
        mote_machine_find_box(machine);
    }

    machine->found = NULL;
    for (uint32_t i = 0; plan->searches > 0 && i < MOTE_MATCH_SETS; i++) {
        machine->matches[i].table = MOTE_NONE;
    }
    if (plan->loops) {
        mote_machine_start_passes(machine);
    }
    run_steps(machine, plan->steps + plan->first_of_block);
    while (machine->unfetched > 0) {
        prefetch_column(machine);
    }
    if (plan->loops) {
        mote_machine_audit(machine, 0);
    }

    for (uint32_t i = 0; !in_place && i < plan->varyings.count; i++) {
        const MoteBinding *binding = &plan->varyings.items[i];
        if (binding->stores && !store_field(machine, binding, machine->registers[binding->target])) {
            store_column(machine, column_of(machine, binding), machine->registers[binding->target]);
        }
    }
}
