// Computes the varying inputs that are stored in no column: the values of the Engine and the Source.
#include "backends/cpu/interpreter/machine.h"

// Births

// Finds the run of births that a range's newborn `number` belongs to, by binary search.
static const MoteBirths *find_births(const MoteBirths *runs, uint32_t count, uint32_t number) {
    while (count > 1) {
        uint32_t half = count / 2;
        runs += runs[half].first <= number ? half : 0;
        count -= half;
    }
    return runs;
}

// Fills in `count` newborns of one run, starting at `index` in the run. The compiler can vectorise this loop.
static void start_run(MoteNewbornInputs *restrict newborns, size_t lane, uint32_t *restrict times, MoteBirths births,
                      uint32_t index, size_t count, float step_time) {
    for (size_t i = 0; i < count; i++, index++) {
        float fraction = birth_fraction(births, index);
        newborns->indices[lane + i] = index;
        newborns->counts[lane + i] = births.asked;
        newborns->fractions[lane + i] = bits_of(fraction);
        newborns->sources[lane + i] = births.source;
        times[i] = bits_of(birth_delta_time(step_time, fraction));
    }
}

static void start_segment(MoteMachine *machine, const MoteBlockSegment *segment, uint32_t *ids, uint32_t *times) {
    const MoteRange *range = segment->range;
    const MoteBirths *runs = machine->data->spawn.births + range->first_births;
    float step_time = float_of(mote_instance_column(machine, MOTE_ENGINE_DELTA_TIME)[range->instance]);
    uint32_t first = segment->index - range->old_count;
    uint32_t count = segment->count;
    uint32_t done = 0;
    for (const MoteBirths *run = find_births(runs, range->births_count, first); done < count; run++) {
        bool ends_early = run + 1 < runs + range->births_count && run[1].first - first < count;
        uint32_t end = ends_early ? run[1].first - first : count;
        start_run(&machine->newborns, segment->lane + done, times + done, *run, birth_index(*run, first + done),
                  end - done, step_time);
        done = end;
    }
    for (uint32_t id = range->first_id + first, *end = ids + count; ids < end; ids++, id++) {
        *ids = id & MOTE_ID_MASK;
    }
}

void mote_machine_start_newborns(MoteMachine *machine) {
    const MoteDispatch *dispatch = machine->dispatch;
    uint32_t *ids = mote_host_column(machine->elements, dispatch->effect->emitters[dispatch->stage->emitter].id_slot);
    uint32_t *times = mote_host_column(machine->elements, machine->elements.count - 1);
    for (uint32_t i = 0; i < machine->block.segment_count; i++) {
        const MoteBlockSegment *segment = &machine->block.segments[i];
        start_segment(machine, segment, ids + segment->row, times + segment->row);
    }
}

static void fill_sources(const MoteMachine *machine, uint32_t *to, uint32_t slot) {
    for (uint32_t lane = 0; lane < machine->block.used; lane++) {
        uint32_t row = machine->newborns.sources[lane];
        to[lane] = row == MOTE_NO_SOURCE ? 0 : mote_host_column(machine->data->spawn.sources, slot)[row];
    }
}

// Values of the Engine

// An old particle has its instance's DeltaTime. A newborn has its own, in the last column.
static void fill_delta_times(const MoteMachine *machine, uint32_t *to) {
    const uint32_t *times = mote_host_column(machine->elements, machine->elements.count - 1);
    machine->kernels->broadcast(to, mote_instance_column(machine, MOTE_ENGINE_DELTA_TIME), &machine->block);
    if (machine->block.in_cell_order) {
        const MoteRange *range = machine->block.segments[0].range;
        for (uint32_t lane = 0; lane < machine->block.used; lane++) {
            uint32_t row = machine->block.rows[lane];
            to[lane] = row - range->start < range->old_count ? to[lane] : times[row];
        }
        return;
    }
    for (uint32_t i = 0; i < machine->block.segment_count; i++) {
        MoteBlockSegment segment = machine->block.segments[i];
        uint32_t old_count = segment.range->old_count;
        for (uint32_t k = old_count > segment.index ? old_count - segment.index : 0; k < segment.count; k++) {
            to[segment.lane + k] = times[segment.row + k];
        }
    }
}

// The ramps here and in fill_cells may overrun, because the words after them are written later or never needed.
static void fill_indices(const MoteMachine *machine, uint32_t *to) {
    if (machine->block.in_cell_order) {
        for (uint32_t lane = 0; lane < machine->block.used; lane++) {
            to[lane] = machine->block.rows[lane] - machine->block.segments[0].range->start;
        }
        return;
    }
    bool spawning = machine->dispatch->stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    for (uint32_t i = 0; i < machine->block.segment_count; i++) {
        const MoteBlockSegment *segment = &machine->block.segments[i];
        uint32_t first = segment->range->first_index + segment->index - (spawning ? segment->range->old_count : 0);
        machine->kernels->ramp(to + segment->lane, first, 1, segment->count);
    }
}

static void find_cell(const uint32_t *size, uint32_t index, uint32_t cell[3]) {
    uint32_t line = index / size[0];
    uint32_t x = index % size[0];
    uint32_t z = line < size[1] ? 0 : line / size[1];
    cell[1] = line - z * size[1];
    cell[2] = z;
    cell[0] = x;
}

static void find_line_ends(MoteMachine *machine) {
    const MoteLaneBlock *block = &machine->block;
    size_t width = block->box.size[0];
    size_t end = width - 1 - block->box.first[0];
    const size_t first_lanes[] = {end == width - 1 ? 0 : end + 1, end};
    for (size_t side = 0; side < 2; side++) {
        uint16_t *groups = memset(machine->frame.flags[MOTE_FLAGS_LINE_START + side], 0, block->lanes / 8);
        for (size_t lane = first_lanes[side], lanes = block->lanes; lane < lanes; lane += width) {
            groups[lane / MOTE_GROUP_LANES] |= (uint16_t)(1U << lane % MOTE_GROUP_LANES);
        }
    }
}

void mote_machine_find_box(MoteMachine *machine) {
    const uint32_t *size = machine->dispatch->effect->tables[machine->dispatch->stage->table].size;
    const MoteBlockSegment *segment = machine->block.segments;
    MoteCellBox box = {.size = {size[0], size[1], size[2]}};
    uint32_t last[3];
    find_cell(size, segment->index, box.first);
    find_cell(size, segment->index + segment->count - 1, last);
    bool wraps = false; // The block's ends differ on a later axis, so it may cover all of this one.
#pragma GCC unroll 3
    for (int axis = 2; axis >= 0; axis--) {
        box.low[axis] = wraps ? 0 : box.first[axis];
        box.high[axis] = wraps ? size[axis] - 1 : last[axis];
        wraps |= box.first[axis] != last[axis];
    }
    machine->block.box = box;
    if (machine->plan->has_line_ends) {
        find_line_ends(machine);
    }
}

static void fill_cells(const MoteMachine *machine, uint32_t *to, uint32_t axis) {
    const uint32_t *size = machine->dispatch->effect->tables[machine->dispatch->stage->table].size;
    for (uint32_t i = 0; i < machine->block.segment_count; i++) {
        const MoteBlockSegment *segment = &machine->block.segments[i];
        uint32_t cell[3];
        find_cell(size, segment->index, cell);
        for (uint32_t done = 0; done < segment->count;) {
            uint32_t count = size[0] - cell[0] < segment->count - done ? size[0] - cell[0] : segment->count - done;
            machine->kernels->ramp(to + segment->lane + done, cell[axis], axis == 0, count);
            done += count;
            cell[0] = 0;
            cell[1] = cell[1] + 1 == size[1] ? 0 : cell[1] + 1;
            cell[2] += cell[1] == 0;
        }
    }
}

uint32_t *mote_machine_input(MoteMachine *machine, const MoteRegisterBinding *binding, uint32_t *scratch) {
    if (binding->storage != MOTE_STORAGE_ENGINE) {
        assert(binding->storage == MOTE_STORAGE_SOURCE);
        fill_sources(machine, scratch, binding->slot);
        return scratch;
    }
    switch (binding->slot) {
    case MOTE_ENGINE_SPAWN_INDEX: return machine->newborns.indices;
    case MOTE_ENGINE_SPAWN_COUNT: return machine->newborns.counts;
    case MOTE_ENGINE_SPAWN_FRACTION: return machine->newborns.fractions;
    case MOTE_ENGINE_DELTA_TIME: fill_delta_times(machine, scratch); break;
    case MOTE_ENGINE_EXEC_INDEX: fill_indices(machine, scratch); break;
    default: fill_cells(machine, scratch, binding->slot - MOTE_ENGINE_CELL);
    }
    return scratch;
}
