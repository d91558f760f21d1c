// A scalar interpreter. It locates operands and implements control flow and the impure operators; the pure operators
// come from opcodes/. It relies on the verifier for the validity of every program.
#include "backends/reference/element.h"

#include <assert.h>

#include "opcodes/lanes_scalar.h"
#include "opcodes/operators.h"
#include "opcodes/raycast.h"

// Operands

static uint32_t *instance_word(const MoteElement *element, uint32_t slot) {
    return &element->dispatch->instance_words[slot * element->dispatch->instance_stride + element->range->instance];
}

static uint32_t table_start(const MoteElement *element, uint32_t table) {
    return *instance_word(element, mote_start_slot(element->dispatch->effect, table));
}

static uint32_t table_rows(const MoteElement *element, uint32_t table) {
    return *instance_word(element, mote_info_slot(element->dispatch->effect, table, MOTE_INFO_ROWS));
}

// Returns the address of an operand that is stored in memory, not computed.
static uint32_t *locate(const MoteElement *element, MoteOperand operand) {
    const MoteDispatch *dispatch = element->dispatch;
    uint32_t offset = mote_operand_offset(operand);
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_CONSTANT: return &dispatch->effect->constants[offset];
    case MOTE_SPACE_LOCAL: return &element->locals[offset];
    case MOTE_SPACE_ELEMENT: return &mote_host_column(element->data->elements, offset)[element->row];
    case MOTE_SPACE_OUTPUT: return &mote_host_column(element->data->outputs, offset)[element->row];
    default: return instance_word(element, mote_instance_slot(dispatch->effect, dispatch->stage, operand));
    }
}

static uint32_t engine_value(const MoteElement *element, uint32_t slot) {
    const MoteDispatch *dispatch = element->dispatch;
    uint32_t spawn_index = birth_index(element->births, element->index);
    if (slot == MOTE_ENGINE_DELTA_TIME && element->newborn) {
        return mote_host_column(element->data->elements, element->data->elements.count - 1)[element->row];
    }
    if (slot >= MOTE_ENGINE_CELL && slot <= MOTE_ENGINE_CELL_LAST) {
        const uint32_t *size = dispatch->effect->tables[dispatch->stage->table].size;
        uint32_t line = element->index / size[0];
        uint32_t cell[3] = {element->index % size[0], line % size[1], line / size[1]};
        return cell[slot - MOTE_ENGINE_CELL];
    }
    switch (slot) {
    case MOTE_ENGINE_EXEC_INDEX: return element->range->first_index + element->index;
    case MOTE_ENGINE_SPAWN_INDEX: return spawn_index;
    case MOTE_ENGINE_SPAWN_COUNT: return element->births.asked;
    case MOTE_ENGINE_SPAWN_FRACTION: return bits_of(birth_fraction(element->births, spawn_index));
    default: return *locate(element, mote_operand(MOTE_SPACE_ENGINE, slot));
    }
}

static uint32_t load(const MoteElement *element, MoteOperand operand) {
    uint32_t offset = mote_operand_offset(operand);
    uint32_t source = element->births.source;
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_ENGINE: return engine_value(element, offset);
    case MOTE_SPACE_SOURCE:
        return source == MOTE_NO_SOURCE ? 0 : mote_host_column(element->data->spawn.sources, offset)[source];
    default: return *locate(element, operand);
    }
}

static void load_all(const MoteElement *element, MoteOperand operand, uint32_t width, uint32_t *words) {
    for (uint32_t i = 0; i < width; i++) {
        words[i] = load(element, operand + i);
    }
}

// Work

// Returns false, and faults the range, if its instance has less work left.
static bool charge_work(const MoteElement *element, uint32_t work) {
    if (!element->dispatch->work_left) {
        return true;
    }
    uint64_t *left = &element->dispatch->work_left[element->range->instance];
    if (work > *left) {
        element->range->fault = MOTE_FAULT_BUDGET;
        return false;
    }
    *left -= work;
    return true;
}

// Tables

static uint32_t read_column(const MoteElement *element, MoteColumn column, uint32_t index) {
    const MoteDispatch *dispatch = element->dispatch;
    if (index >= table_rows(element, column.table)) {
        return 0;
    }
    uint32_t row = table_start(element, column.table) + index;
    uint32_t copy = mote_index_list_find(dispatch->stage->usage.read_copy, column.slot);
    if (column.table == dispatch->stage->table && copy != MOTE_NONE) {
        return mote_host_column(element->data->read_copy, copy)[row];
    }
    return mote_host_column(dispatch->tables[column.table].columns, column.slot)[row];
}

static uint32_t find_particle(const MoteElement *element, uint32_t table, uint32_t id) {
    const MoteEffect *effect = element->dispatch->effect;
    uint32_t count = table_rows(element, table);
    IdOrder order = {*instance_word(element, mote_place_slot(effect, table, MOTE_PLACE_OLD_END)),
                     *instance_word(element, mote_place_slot(effect, table, MOTE_PLACE_NEW_START))};
    if (count == 0 || !charge_work(element, find_work(order))) {
        return MOTE_NOT_FOUND;
    }
    uint32_t id_slot = effect->emitters[effect->tables[table].emitter].id_slot;
    const uint32_t *ids = mote_host_column(element->dispatch->tables[table].columns, id_slot);
    uint32_t own = mote_stage_can_find_itself(element->dispatch->stage, table)
                       ? engine_value(element, MOTE_ENGINE_EXEC_INDEX)
                       : MOTE_NOT_FOUND;
    return op_find(ids + table_start(element, table), count, order, own, id);
}

static NeighborTable neighbor_table(const MoteElement *element, uint32_t table) {
    MoteColumns columns = element->dispatch->tables[table].columns;
    uint32_t count = table_rows(element, table);
    return (NeighborTable){count > 0 ? mote_host_column(columns, 0) : NULL, columns.stride, table_start(element, table),
                           count, element->dispatch->effect->tables[table].cell_size};
}

// Runs a `within`, which continues after `previous`, or a `nearest`.
static uint32_t search_neighbors(const MoteElement *element, uint32_t at, const uint32_t *query, uint32_t previous) {
    const MoteInstruction *instruction = &element->program->instructions[at];
    NeighborTable table = neighbor_table(element, mote_operand_offset(instruction->sources[0]));
    float x = float_of(query[0]);
    float y = float_of(query[1]);
    float z = float_of(query[2]);
    float radius = float_of(query[3]);
    bool is_charged = !element->program->charges[at].iterates || previous == MOTE_NOT_FOUND;
    if (element->dispatch->work_left && is_charged && !charge_work(element, neighbor_work(table, x, y, z, radius))) {
        return MOTE_NOT_FOUND;
    }
    return instruction->op == MOTE_OP_within ? op_within(table, x, y, z, radius, previous)
                                             : op_nearest(table, x, y, z, radius);
}

// `result` comes in as the end of the segment.
static void cast_ray(const MoteElement *element, uint32_t table, const uint32_t *from, uint32_t *result) {
    uint32_t size = table_rows(element, table);
    const uint32_t *words =
        size > 0 ? mote_host_column(element->dispatch->tables[table].columns, 0) + table_start(element, table) : NULL;
    Raycast cast;
    memcpy(&cast.segment.from, from, sizeof(Point));
    memcpy(&cast.segment.to, result, sizeof(Point));
    raycast_begin(&cast, words, size);
    while (cast.link != 0) {
        if (!charge_work(element, raycast_step(&cast))) {
            return;
        }
    }
    Point crossing = raycast_result(&cast);
    memcpy(result, &crossing, sizeof crossing);
}

static void scatter(const MoteElement *element, MoteColumn column, uint32_t index, uint32_t value) {
    if (index >= table_rows(element, column.table)) {
        return;
    }
    MoteColumns sums = element->dispatch->tables[column.table].sums;
    uint32_t row = table_start(element, column.table) + index;
    uint32_t *low = &mote_host_column(sums, 2 * column.slot)[row];
    uint32_t *high = &mote_host_column(sums, 2 * column.slot + 1)[row];
    bool is_float = element->dispatch->effect->tables[column.table].layout.scalars[column.slot] == MOTE_FLOAT;
    uint64_t sum = ((uint64_t)*high << 32U | *low) + (is_float ? scatter_fixed(float_of(value)) : value);
    *low = (uint32_t)sum;
    *high = (uint32_t)(sum >> 32U);
}

static void write_event(const MoteElement *element, const MoteEventSite *site, uint32_t count) {
    MoteColumns outbox = element->data->outputs;
    mote_host_column(outbox, site->output)[element->row] = count;
    for (uint32_t i = 0; i < site->payload_count; i++) {
        mote_host_column(outbox, site->output + 1 + i)[element->row] = load(element, site->payload[i]);
    }
}

// Instructions

// Applies any operator but control flow. If the operator reads its result, `result` comes in with the old value.
static void apply_operator(MoteElement *element, uint32_t at, uint32_t *result, const uint32_t *a, const uint32_t *b) {
    const MoteDispatch *dispatch = element->dispatch;
    const MoteEffect *effect = dispatch->effect;
    const MoteInstruction *instruction = &element->program->instructions[at];
    uint32_t named_result = mote_operand_offset(instruction->result);
    uint32_t named_source = mote_operand_offset(instruction->sources[0]);

    switch (instruction->op) {
    case MOTE_OP_mov: result[0] = a[0]; break;
    case MOTE_OP_mov_if: result[0] = a[0] ? b[0] : result[0]; break;
    case MOTE_OP_kill: element->killed |= a[0] != 0; break;
    case MOTE_OP_spawn:
    case MOTE_OP_spawn_rate:
    case MOTE_OP_finish:
        assert(element->sink);
        element->sink->request(element->sink->context, at, 1, &element->range->instance, a, &b[0], &b[1]);
        break;
    case MOTE_OP_emit: write_event(element, &dispatch->stage->events[named_result], a[0]); break;
    case MOTE_OP_send: write_event(element, &dispatch->stage->events[named_result], 1); break;
    case MOTE_OP_curve: {
        const MoteCurveColumn *curve = &effect->curve_columns[named_source];
        result[0] = bits_of(op_curve(curve->times, curve->values, curve->key_count, float_of(b[0])));
        break;
    }
    case MOTE_OP_read: result[0] = read_column(element, effect->columns[named_source], b[0]); break;
    case MOTE_OP_find: result[0] = find_particle(element, named_source, b[0]); break;
    case MOTE_OP_within:
    case MOTE_OP_nearest: result[0] = search_neighbors(element, at, b, result[0]); break;
    case MOTE_OP_raycast: cast_ray(element, named_source, b, result); break;
    case MOTE_OP_scatter: scatter(element, effect->columns[named_result], a[0], b[0]); break;
    default: mote_op_evaluate(instruction->op, result, a, b);
    }
}

static void execute(MoteElement *element, uint32_t at) {
    const MoteInstruction *instruction = &element->program->instructions[at];
    const MoteSignature *signature = &mote_op_info(instruction->op)->signature;
    uint32_t a[MOTE_MAX_OPERAND_WIDTH] = {0};
    uint32_t b[MOTE_MAX_OPERAND_WIDTH] = {0};
    uint32_t result[MOTE_MAX_OPERAND_WIDTH] = {0};
    load_all(element, instruction->sources[0], signature->sources[0].width, a);
    load_all(element, instruction->sources[1], signature->sources[1].width, b);
    load_all(element, instruction->result, signature->reads_result ? signature->result.width : 0, result);
    apply_operator(element, at, result, a, b);
    for (uint32_t i = 0; i < signature->result.width; i++) {
        *locate(element, instruction->result + i) = result[i];
    }
}

// Control flow

static void count_loop_pass(MoteRange *range, uint32_t *passes) {
    if (++*passes > MOTE_MAX_LOOP_PASSES) {
        range->fault = MOTE_FAULT_LOOP;
    } else if (range->passes_left == 0) {
        range->fault = MOTE_FAULT_BUDGET;
    } else if (range->passes_left != UINT64_MAX) {
        range->passes_left--;
    }
}

void mote_reference_run_element(MoteElement *element) {
    const MoteInstruction *instructions = element->program->instructions;
    const MoteNesting *nesting = element->nesting;
    uint32_t passes = 0;
    // A jump sets `at` to the instruction before its target, because the loop then increments it.
    for (uint32_t at = 0; at < element->program->instruction_count && !element->range->fault; at++) {
        MoteOperand test = instructions[at].sources[0];
        switch (instructions[at].op) {
        case MOTE_OP_if: at = load(element, test) ? at : nesting[at].partner; break;
        case MOTE_OP_else: at = nesting[at].partner; break;
        case MOTE_OP_loop: break;
        case MOTE_OP_while: at = load(element, test) ? at : nesting[nesting[at].partner].partner; break;
        case MOTE_OP_break: at = load(element, test) ? nesting[nesting[at].partner].partner : at; break;
        case MOTE_OP_end:
            if (instructions[nesting[at].partner].op == MOTE_OP_loop) {
                count_loop_pass(element->range, &passes);
                charge_work(element, element->program->charges[at].pass_work);
                at = nesting[at].partner;
            }
            break;
        default: execute(element, at);
        }
    }
}
