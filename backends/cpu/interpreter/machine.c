// Runs one block: points the registers at their words, runs the instructions, and stores the results.
//
// A block runs in place if its lanes, including the unused ones at its end, fall on consecutive rows that it may
// overwrite. Otherwise its columns are copied through scratch memory.
#include "backends/cpu/interpreter/machine.h"

static size_t scratch_words(const MoteCpuPlan *plan) {
    // A ramp may write one vector past the last register. The space for that is also register 0 in a plan that has
    // no registers.
    return ((size_t)plan->uniform_count + 1) * MOTE_GROUP_LANES +
           (size_t)(plan->register_count - plan->uniform_count) * plan->lanes;
}

static size_t pointer_count(const MoteCpuPlan *plan) {
    return (size_t)plan->register_count + MOTE_POINTER_COLUMNS + plan->column_count;
}

static void connect_frame(MoteMachine *machine) {
    MoteFragmentFrame *frame = &machine->frame;
    frame->pointers = machine->registers;
    for (uint32_t lane = 0; lane < sizeof frame->lane_bits / sizeof *frame->lane_bits; lane++) {
        frame->lane_bits[lane] = 1U << lane;
    }
}

// A native plan may have one more level of masks, for the loop around a loop over lists.
bool mote_machine_reserve(MoteMachine *machine, const MoteCpuPlan *plan, const MoteAllocator *allocator) {
    bool reserved =
        mote_reserve(allocator, &machine->registers, pointer_count(plan), sizeof *machine->registers) &&
        mote_reserve(allocator, &machine->reads, (size_t)plan->column_count + 1, sizeof *machine->reads) &&
        mote_reserve(allocator, &machine->scratch, scratch_words(plan), sizeof *machine->scratch) &&
        mote_reserve(allocator, &machine->masks, 2 * ((size_t)plan->levels + 1), sizeof *machine->masks) &&
        (plan->searches == 0 || mote_reserve(allocator, &machine->matches, MOTE_MATCH_SETS, sizeof *machine->matches));
    connect_frame(machine);
    return reserved;
}

bool mote_machine_can_run(const MoteMachine *machine, const MoteCpuPlan *plan) {
    return mote_block_size(machine->registers) / sizeof *machine->registers >= pointer_count(plan) &&
           mote_block_size(machine->reads) / sizeof *machine->reads > plan->column_count &&
           mote_block_size(machine->scratch) / sizeof *machine->scratch >= scratch_words(plan) &&
           mote_block_size(machine->masks) / sizeof *machine->masks >= 2 * (size_t)plan->levels &&
           (plan->searches == 0 || machine->matches);
}

void mote_machine_release(MoteMachine *machine, const MoteAllocator *allocator) {
    mote_release(allocator, machine->registers);
    mote_release(allocator, machine->reads);
    mote_release(allocator, machine->scratch);
    mote_release(allocator, machine->masks);
    mote_release(allocator, machine->matches);
}

const MoteCpuInstruction *mote_handle_pause(const MoteCpuInstruction *ip, MoteMachine *machine) {
    (void)machine;
    return ip;
}

// The dispatch loop. Handlers jump to each other, and return here only to pause or to branch.
static void run_from(MoteMachine *machine, const MoteCpuInstruction *ip) {
    if (machine->dispatch->profile) {
        mote_machine_profile(machine, ip);
        return;
    }
    while (ip) {
        ip = ip->run(ip, machine);
    }
}

// Returns the column that holds slot k of the read copy before the run, or after it. See MotePingPong.
static uint32_t *read_copy_column(const MoteMachine *machine, uint32_t k, bool after) {
    return after == (machine->data->options.ping_pong == MOTE_PING_PONG_OUT)
               ? mote_host_column(machine->data->read_copy, k)
               : mote_host_column(machine->elements, machine->dispatch->stage->usage.read_copy.items[k]);
}

static MoteColumnRead find_column_read(const MoteMachine *machine, MoteColumn column) {
    const MoteDispatch *dispatch = machine->dispatch;
    bool is_own = column.table == dispatch->stage->table;
    uint32_t copied = is_own ? mote_index_list_find(dispatch->stage->usage.read_copy, column.slot) : MOTE_NONE;
    MoteColumns columns = dispatch->tables[column.table].columns;
    static const uint32_t no_rows[MOTE_GROUP_LANES];
    const uint32_t *words = columns.buffer ? mote_host_column(columns, column.slot) : no_rows;
    return (MoteColumnRead){
        copied == MOTE_NONE ? words : read_copy_column(machine, copied, false),
        is_own && machine->cell_order ? mote_gathered_field(&machine->cell_order->before, column.slot) : MOTE_NONE};
}

static void lay_out_registers(MoteMachine *machine, const MoteCpuPlan *plan) {
    uint32_t **restrict registers = machine->registers;
    uint32_t *words = machine->scratch;
    size_t number = 0;
    for (size_t end = plan->uniform_count; number < end; number++, words += MOTE_GROUP_LANES) {
        registers[number] = words;
    }
    for (size_t end = plan->register_count, lanes = plan->lanes; number < end; number++, words += lanes) {
        registers[number] = words;
    }
    registers[number] = words;
    registers[number + MOTE_POINTER_SCRATCH] = machine->scratch;
    for (uint32_t i = 0; i < plan->column_count; i++) {
        machine->reads[i] = find_column_read(machine, machine->dispatch->effect->columns[plan->columns[i]]);
        registers[number + MOTE_POINTER_COLUMNS + i] = (uint32_t *)machine->reads[i].column;
    }
}

// Loads an instance's uniform registers and runs the prologue.
static void bind_uniforms(MoteMachine *machine, const MoteCpuPlan *plan, uint32_t instance) {
    bool is_fresh = machine->plan != plan;
    if (is_fresh) {
        lay_out_registers(machine, plan);
    }
    machine->kernels->load_uniforms(machine, plan, instance, is_fresh);
    machine->plan = plan;
    machine->instance = instance;
    if (plan->body_start > 1) {
        run_from(machine, plan->instructions);
    }
}

static inline uint32_t *column_of(const MoteMachine *machine, const MoteRegisterBinding *binding) {
    switch (binding->storage) {
    case MOTE_STORAGE_ELEMENT: return mote_host_column(machine->elements, binding->slot);
    case MOTE_STORAGE_OUTPUT: return mote_host_column(machine->data->outputs, binding->slot);
    default: return read_copy_column(machine, binding->slot, binding->storage == MOTE_STORAGE_AFTER);
    }
}

// Returns the binding's field in the gathered records, or MOTE_NONE if the block does not use them for it.
static uint32_t field_of(const MoteMachine *machine, const MoteRegisterBinding *binding, bool after) {
    return machine->block.in_cell_order && binding->storage == MOTE_STORAGE_ELEMENT
               ? mote_gathered_field(after ? &machine->cell_order->after : &machine->cell_order->before, binding->slot)
               : MOTE_NONE;
}

// Loads the registers that have a field in the gathered records, or stores them there after the block has run.
__attribute__((noinline)) static void copy_fields(const MoteMachine *machine, const MoteCpuPlan *plan, bool after) {
    const MoteGatheredRecords *records = after ? &machine->cell_order->after : &machine->cell_order->before;
    uint32_t unbound[MOTE_BLOCK_LANES]; // It receives the fields that only other particles read.
    MoteRecordCopy copy = {mote_gathered_record(records, 0), records->width, machine->block.record_rows,
                           .count = machine->block.used};
    for (uint32_t field = 0; field < records->width; field++) {
        copy.columns[field] = after ? NULL : unbound;
    }
    for (const MoteRegisterBinding *binding = plan->varyings.items, *end = binding + plan->varyings.count;
         binding < end; binding++) {
        uint32_t field = field_of(machine, binding, after);
        if (field != MOTE_NONE) {
            copy.columns[field] = machine->registers[binding->target];
        }
    }
    for (uint32_t field = 0; field < records->width; field++) {
        assert(copy.columns[field]); // All plans of a stage store the same slots.
    }
    (after ? machine->kernels->columns_to_records : machine->kernels->records_to_columns)(&copy);
}

static void load_register(const MoteMachine *machine, const MoteRegisterBinding *binding, uint32_t *to) {
    const MoteLaneBlock *block = &machine->block;
    const uint32_t *column = column_of(machine, binding);
    if (block->contiguous) {
        memcpy(to, column + block->segments[0].row, block->used * sizeof *to);
    } else {
        for (uint32_t lane = 0, used = block->used; lane < used; lane++) {
            to[lane] = column[block->rows[lane]];
        }
    }
}

// A column that is only written is prefetched, so that its stores at the end of the block do not wait for memory.
static void load_packed(const MoteMachine *machine, const MoteRegisterBinding *binding, uint32_t *to) {
    const MoteLaneBlock *block = &machine->block;
    const uint32_t *column = column_of(machine, binding);
    if (binding->loads) {
        machine->kernels->fetch_units(to, column, block);
        return;
    }
    for (size_t i = 0, count = block->unit_count; i < count; i++) {
        __builtin_prefetch(column + block->rows[i], 1);
    }
}

static void store_register(const MoteMachine *machine, const MoteRegisterBinding *binding, const uint32_t *from) {
    const MoteLaneBlock *block = &machine->block;
    uint32_t *column = column_of(machine, binding);
    if (block->contiguous) {
        memcpy(column + block->segments[0].row, from, block->used * sizeof *from);
    } else {
        for (uint32_t lane = 0, used = block->used; lane < used; lane++) {
            column[block->rows[lane]] = from[lane];
        }
    }
}

// Each instruction waits for only one or two columns, so without prefetching the memory bus would be idle for most of a
// block. Prefetching all columns at once would exceed the misses that a core can have in flight and stall it, so one
// column is prefetched between each two instructions.
static inline void prefetch_column(MoteMachine *machine) {
    while (machine->unfetched > 0) {
        const MoteRegisterBinding *binding = &machine->plan->varyings.items[--machine->unfetched];
        if (mote_storage_is_column(binding->storage)) {
            mote_machine_prefetch(machine, machine->registers[binding->target]);
            return;
        }
    }
}

const MoteCpuInstruction *mote_handle_prefetch(const MoteCpuInstruction *ip, MoteMachine *machine) {
    prefetch_column(machine);
    return ip->run(ip, machine);
}

// The bindings must be in the order of their registers, because filling one may overrun into the next.
static void bind_varyings(MoteMachine *machine, const MoteCpuPlan *plan, bool in_place) {
    const MoteLaneBlock *block = &machine->block;
    uint32_t **restrict registers = machine->registers;
    uint32_t *elements = mote_host_column(machine->elements, 0);
    const size_t stride = (size_t)machine->elements.stride;
    const size_t row = block->segments[0].row;
    const bool is_packed = block->layout == MOTE_LAYOUT_PACKED;
    for (const MoteRegisterBinding *binding = plan->varyings.items, *end = binding + plan->varyings.count;
         binding < end; binding++) {
        uint32_t **words = &registers[binding->target];
        if (in_place && binding->storage == MOTE_STORAGE_ELEMENT) {
            *words = elements + binding->slot * stride + row;
            continue;
        }
        uint32_t *scratch = mote_register_scratch(machine, plan, binding->target);
        if (!mote_storage_is_column(binding->storage)) {
            *words = mote_machine_input(machine, binding, scratch);
        } else if (in_place) {
            *words = column_of(machine, binding) + row;
        } else {
            *words = scratch;
            if (is_packed) {
                load_packed(machine, binding, scratch);
            } else if (binding->loads && field_of(machine, binding, false) == MOTE_NONE) {
                load_register(machine, binding, scratch);
            }
        }
    }
    if (block->in_cell_order) {
        copy_fields(machine, plan, false);
    }
}

// Whether the unused lanes after a block's only segment fall on spare rows of its range.
static bool ends_in_spare_rows(const MoteLaneBlock *block) {
    const MoteBlockSegment *segment = block->segments;
    return segment->index + segment->count == segment->range->count &&
           segment->index + block->lanes <= segment->range->capacity;
}

void mote_machine_run(MoteMachine *machine, const MoteCpuPlan *plan) {
    const MoteLaneBlock *block = &machine->block;
    assert(block->used > 0 && block->lanes == mote_round_to_groups(block->used));
    assert(block->lanes <= plan->lanes || (plan->runs_long_blocks && block->layout == MOTE_LAYOUT_IN_PLACE));
    assert(block->segment_count == 1 || plan->variant != MOTE_IR_SINGLE);
    assert(!block->in_cell_order || (machine->cell_order && !block->contiguous));
    uint32_t instance = plan->variant == MOTE_IR_SINGLE ? block->segments[0].range->instance : 0;
    if (machine->plan != plan || machine->instance != instance) {
        bind_uniforms(machine, plan, instance);
    }
    bool in_place = block->layout == MOTE_LAYOUT_IN_PLACE ||
                    (block->contiguous &&
                     (block->used == block->lanes || (plan->variant != MOTE_IR_HOST && ends_in_spare_rows(block))));
    bind_varyings(machine, plan, in_place);
    machine->unfetched = in_place && machine->prefetches && !plan->runs_long_blocks ? plan->varyings.count : 0;
    if (plan->has_stencils) {
        mote_machine_find_box(machine);
    }

    machine->last_matches = NULL;
    for (uint32_t i = 0; plan->searches > 0 && i < MOTE_MATCH_SETS; i++) {
        machine->matches[i].table = MOTE_NONE;
    }
    if (plan->loops) {
        mote_machine_reset_passes(machine);
    }
    run_from(machine, plan->instructions + plan->body_start);
    while (machine->unfetched > 0) {
        prefetch_column(machine);
    }
    if (plan->loops && machine->passes.until_check != machine->passes.check_interval) {
        mote_machine_check_passes(machine, 0);
    }

    for (uint32_t i = 0; !in_place && i < plan->varyings.count; i++) {
        const MoteRegisterBinding *binding = &plan->varyings.items[i];
        if (binding->stores && block->layout == MOTE_LAYOUT_PACKED) {
            machine->kernels->store_units(column_of(machine, binding), machine->registers[binding->target], block);
        } else if (binding->stores && field_of(machine, binding, true) == MOTE_NONE) {
            store_register(machine, binding, machine->registers[binding->target]);
        }
    }
    if (block->in_cell_order) {
        copy_fields(machine, plan, true);
    }
}
