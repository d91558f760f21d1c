// Register allocation and encoding, in one forward pass over a schedule.
//
// When registers run out, the value whose next use is furthest away gives up its own (Belady's rule). It is spilled to
// the frame unless it is in memory already, as constants and most loads are. A value that is not needed again soon is
// used straight from memory, where the target allows that.
//
// Control flow needs the same registers on every path. So a construct takes a snapshot of them where it begins, and its
// END moves the values back to where the snapshot has them. What follows a loop continues from a second snapshot, which
// is taken at the EXIT.
#include <string.h>

#include "backends/cpu/generator/generator.h"

enum {
    NEVER = INT32_MAX,
    NO_REGISTER = MOTE_MAX_VECTOR_REGISTERS,
    NEAR_USE = 24, // A value is loaded if it is used again within this many nodes.
    MAX_SLOTS = MOTE_SPILL_BYTES / 16,
};

typedef struct Value {
    uint32_t next_use;      // The next node that uses it, or NEVER.
    uint32_t later_uses[3]; // For each of the node's sources, the use after this one.
    uint32_t closer;        // The END of the innermost construct that defines it, or that it opens. Otherwise NEVER.
    uint32_t hold_until;    // It is used in a loop that it comes from outside of, which has its END here.
    uint32_t slot;          // One more than its spill slot, or 0.
    uint8_t number;         // Its register, or NO_REGISTER.
    bool is_in_memory;      // Its spill slot has it, or else the address that it was loaded from.
} Value;

typedef struct Snapshot {
    uint32_t values[MOTE_MAX_VECTOR_REGISTERS];
    uint32_t in_memory; // A bit for each register.
} Snapshot;

typedef struct Construct {
    uint32_t opener;
    uint32_t closer;
    uint32_t label; // The head of a loop.
    uint32_t jump;  // The jump past the END, or MOTE_NONE until it has been encoded.
    Snapshot entry;
    Snapshot exit; // The registers at that jump.
} Construct;

typedef struct Allocator {
    const MoteVectorNode *nodes;
    MoteAssembler *assembler;
    const MoteTarget *target;
    Value *values;
    uint32_t at;                                 // The current node.
    uint32_t holders[MOTE_MAX_VECTOR_REGISTERS]; // The value in each register, or 0.
    uint32_t locked;                             // A bit for each register that the current node is using.
    uint32_t resident;                           // Those of the schedule's residents, which are always locked.
    uint16_t free_slots[MAX_SLOTS];
    uint32_t free_slot_count;
    uint32_t slot_count;
    Construct constructs[MOTE_MAX_CONSTRUCTS];
    uint32_t depth;
} Allocator;

// Live ranges

// A phi counts as defined in the construct that follows it.
static void analyze(const Allocator *allocator, uint32_t count) {
    uint32_t closers[MOTE_MAX_CONSTRUCTS + 1] = {NEVER};
    uint32_t depth = 0;
    uint32_t next_closer = NEVER;
    for (uint32_t at = 0; at < count; at++) {
        allocator->values[at] = (Value){.next_use = NEVER, .number = NO_REGISTER};
    }
    for (uint32_t at = count; at-- > 1;) {
        const MoteVectorNode *node = &allocator->nodes[at];
        Value *value = &allocator->values[at];
        if (node->op == MOTE_V_END) {
            assert(depth < MOTE_MAX_CONSTRUCTS);
            closers[++depth] = at;
        }
        value->closer = node->op == MOTE_V_PHI ? next_closer : closers[depth];
        if (mote_primitive_is(node->op, MOTE_V_OPENS)) {
            next_closer = closers[depth--];
        }
        for (uint32_t i = mote_primitive_info(node->op).source_count; i-- > 0;) {
            Value *source = &allocator->values[node->sources[i]];
            value->later_uses[i] = source->next_use;
            source->next_use = at;
        }
    }
}

// Whether the value must be at hand later. One that only what follows its own construct uses need not be, once the
// snapshot for that is taken.
static bool is_needed(const Allocator *allocator, uint32_t index) {
    const Value *value = &allocator->values[index];
    if (value->hold_until > allocator->at) {
        return true;
    }
    for (uint32_t i = 0; value->next_use > value->closer && i < allocator->depth; i++) {
        if (allocator->constructs[i].closer == value->closer && allocator->constructs[i].jump != MOTE_NONE) {
            return false;
        }
    }
    return value->next_use != NEVER;
}

static void vacate(Allocator *allocator, uint32_t index) {
    Value *value = &allocator->values[index];
    if (value->number != NO_REGISTER) {
        allocator->holders[value->number] = 0;
        value->number = NO_REGISTER;
    }
}

static void occupy(Allocator *allocator, uint32_t index, uint32_t number) {
    allocator->holders[number] = index;
    allocator->values[index].number = (uint8_t)number;
}

// A phi keeps its slot until its END, and a hoisted value keeps its own for every pass over the lanes.
static void release_if_unneeded(Allocator *allocator, uint32_t index) {
    Value *value = &allocator->values[index];
    const MoteVectorNode *node = &allocator->nodes[index];
    if (is_needed(allocator, index)) {
        return;
    }
    vacate(allocator, index);
    bool keeps_slot = node->is_hoisted || (node->op == MOTE_V_PHI && value->closer >= allocator->at);
    if (value->slot != 0 && value->next_use == NEVER && !keeps_slot) {
        allocator->free_slots[allocator->free_slot_count++] = (uint16_t)value->slot;
        value->slot = 0;
    }
}

// Moves the sources of node `at` on to their next uses.
static void pass_uses(const Allocator *allocator, uint32_t at) {
    const MoteVectorNode *node = &allocator->nodes[at];
    for (uint32_t i = 0; i < mote_primitive_info(node->op).source_count; i++) {
        Value *source = &allocator->values[node->sources[i]];
        source->next_use = allocator->values[at].later_uses[i];
        for (const Construct *open = allocator->constructs; open < allocator->constructs + allocator->depth; open++) {
            if (allocator->nodes[open->opener].op == MOTE_V_LOOP && node->sources[i] < open->opener &&
                source->closer != open->closer && source->hold_until < open->closer) {
                source->hold_until = open->closer;
            }
        }
    }
}

static void release_sources(Allocator *allocator, uint32_t at) {
    const MoteVectorNode *node = &allocator->nodes[at];
    for (uint32_t i = 0; i < mote_primitive_info(node->op).source_count; i++) {
        release_if_unneeded(allocator, node->sources[i]);
    }
}

// Registers and spills

static MoteAddress address_of(const Allocator *allocator, uint32_t index) {
    uint32_t slot = allocator->values[index].slot;
    uint32_t bytes = allocator->target->vector_lanes * (uint32_t)sizeof(uint32_t);
    return slot == 0 ? allocator->nodes[index].address
                     : (MoteAddress){MOTE_BASE_SPILLS, .distance = (slot - 1) * bytes};
}

static MoteVectorOperand operand_of(const Allocator *allocator, uint32_t index) {
    const Value *value = &allocator->values[index];
    assert(value->number != NO_REGISTER || value->is_in_memory || allocator->assembler->failed);
    return value->number != NO_REGISTER ? (MoteVectorOperand){.number = value->number}
                                        : (MoteVectorOperand){true, .address = address_of(allocator, index)};
}

// Makes sure that a value is in memory, whether or not it is in a register too.
static void spill(Allocator *allocator, uint32_t index) {
    Value *value = &allocator->values[index];
    if (value->is_in_memory) {
        return;
    }
    if (value->slot == 0 && allocator->free_slot_count > 0) {
        value->slot = allocator->free_slots[--allocator->free_slot_count];
    } else if (value->slot == 0) {
        uint32_t limit = MOTE_SPILL_BYTES / sizeof(uint32_t) / allocator->target->vector_lanes;
        allocator->assembler->failed |= allocator->slot_count == limit;
        value->slot = allocator->assembler->failed ? 0 : ++allocator->slot_count;
    }
    allocator->target->store(allocator->assembler, address_of(allocator, index), value->number);
    value->is_in_memory = true;
}

static void evict(Allocator *allocator, uint32_t number) {
    uint32_t index = allocator->holders[number];
    if (index != 0 && !(allocator->resident >> number & 1U)) {
        if (is_needed(allocator, index)) {
            spill(allocator, index);
        }
        vacate(allocator, index);
    }
}

// A value that need not be stored counts as twice as far away.
static uint32_t take_register(Allocator *allocator) {
    uint32_t best = 0;
    uint64_t furthest = 0;
    for (uint32_t number = 0; number < allocator->target->register_count; number++) {
        if (allocator->locked >> number & 1U) {
            continue;
        }
        if (allocator->holders[number] == 0) {
            return number;
        }
        const Value *value = &allocator->values[allocator->holders[number]];
        uint32_t use = value->hold_until > allocator->at && value->hold_until < value->next_use ? value->hold_until
                                                                                                : value->next_use;
        uint64_t distance = ((uint64_t)use - allocator->at + 1) << value->is_in_memory;
        best = distance > furthest ? number : best;
        furthest = distance > furthest ? distance : furthest;
    }
    evict(allocator, best);
    return best;
}

// Brings a value into a register, which stays locked for the rest of the node.
static uint32_t fetch(Allocator *allocator, uint32_t index) {
    if (allocator->values[index].number == NO_REGISTER) {
        MoteVectorOperand source = operand_of(allocator, index);
        uint32_t number = take_register(allocator);
        allocator->target->load(allocator->assembler, number, &source);
        occupy(allocator, index, number);
    }
    allocator->locked |= 1U << allocator->values[index].number;
    return allocator->values[index].number;
}

// Nodes that compute

// Whether source i of the current node is best left in memory.
static bool is_folded(const Allocator *allocator, uint32_t i) {
    uint32_t index = allocator->nodes[allocator->at].sources[i];
    return allocator->values[index].number == NO_REGISTER &&
           (allocator->target->folded_bases >> address_of(allocator, index).base & 1U) &&
           allocator->values[allocator->at].later_uses[i] - allocator->at > NEAR_USE;
}

// The result takes the register of a source that ends here, if there is one. Around a loop, that usually saves a move.
static uint32_t place_result(Allocator *allocator, const MoteVectorOperand *sources, uint32_t count) {
    bool may_share = !mote_primitive_is(allocator->nodes[allocator->at].op, MOTE_V_CLOBBERS);
    for (uint32_t k = 0; may_share && k < count; k++) {
        const MoteVectorOperand *source = &sources[count == 3 ? (k + 1) % 3 : k];
        if (!source->is_in_memory && allocator->holders[source->number] == 0) {
            return source->number;
        }
    }
    return take_register(allocator);
}

static void encode_operation(Allocator *allocator) {
    const uint32_t at = allocator->at;
    const MoteVectorNode *node = &allocator->nodes[at];
    const MotePrimitiveInfo info = mote_primitive_info(node->op);
    const uint32_t count = info.source_count;
    bool swaps = (info.traits & MOTE_V_COMMUTES) && is_folded(allocator, 0) && !is_folded(allocator, 1);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = allocator->values[node->sources[i]].number;
        allocator->locked |= number == NO_REGISTER ? 0 : 1U << number;
    }
    MoteVectorOperand sources[3] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t own = swaps ? 1 - i : i;
        if (info.traits & MOTE_V_SPILLS) {
            spill(allocator, node->sources[own]);
            sources[i] = (MoteVectorOperand){true, .address = address_of(allocator, node->sources[own])};
            continue;
        }
        if (i + 1 < count || !(info.traits & MOTE_V_FOLDS) || !is_folded(allocator, own)) {
            fetch(allocator, node->sources[own]);
        }
        sources[i] = operand_of(allocator, node->sources[own]);
    }
    pass_uses(allocator, at);
    // A spill for the result must not take the slot of a source that is still to be read, so that is released last.
    for (uint32_t i = 0; i < count; i++) {
        if (!is_needed(allocator, node->sources[i])) {
            vacate(allocator, node->sources[i]);
        }
    }
    if (node->op == MOTE_V_STORE) {
        allocator->target->store(allocator->assembler, node->address, sources[0].number);
    } else if (node->op == MOTE_V_KILL) {
        allocator->target->compute(allocator->assembler, node, 0, sources);
    } else {
        uint32_t result = place_result(allocator, sources, count);
        allocator->target->compute(allocator->assembler, node, result, sources);
        occupy(allocator, at, result);
    }
    release_sources(allocator, at);
}

// Encodes a PHI or a COPY, which takes over the register of a source that ends here.
static void encode_copy(Allocator *allocator) {
    uint32_t index = allocator->nodes[allocator->at].sources[0];
    MoteVectorOperand source = operand_of(allocator, index);
    allocator->locked |= source.is_in_memory ? 0 : 1U << source.number;
    pass_uses(allocator, allocator->at);
    uint32_t result = source.is_in_memory || is_needed(allocator, index) ? take_register(allocator) : source.number;
    release_sources(allocator, allocator->at);
    allocator->target->load(allocator->assembler, result, &source);
    occupy(allocator, allocator->at, result);
    // Even a phi that nothing uses needs a place for its END to carry a value to.
    allocator->values[allocator->at].hold_until = allocator->nodes[allocator->at].op == MOTE_V_PHI ? NEVER : 0;
}

// A load is put off until its first use, unless a store comes before its last.
static void encode_load(Allocator *allocator) {
    allocator->values[allocator->at].is_in_memory = true;
    if (allocator->nodes[allocator->at].is_volatile) {
        fetch(allocator, allocator->at);
        allocator->values[allocator->at].is_in_memory = false;
    }
}

// Constructs

static bool is_phi_of(const Allocator *allocator, const Construct *construct, uint32_t index) {
    return allocator->nodes[index].op == MOTE_V_PHI && allocator->values[index].closer == construct->closer;
}

static Snapshot take_snapshot(const Allocator *allocator) {
    Snapshot snapshot = {.in_memory = 0};
    for (uint32_t number = 0; number < allocator->target->register_count; number++) {
        snapshot.values[number] = allocator->holders[number];
        snapshot.in_memory |= (uint32_t)allocator->values[allocator->holders[number]].is_in_memory << number;
    }
    return snapshot;
}

static void release_unneeded(Allocator *allocator) {
    for (uint32_t number = 0; number < allocator->target->register_count; number++) {
        if (allocator->holders[number] != 0) {
            release_if_unneeded(allocator, allocator->holders[number]);
        }
    }
}

// Returns the register with the mask that the current node tests.
static uint32_t take_mask(Allocator *allocator) {
    uint32_t mask = fetch(allocator, allocator->nodes[allocator->at].sources[0]);
    pass_uses(allocator, allocator->at);
    return mask;
}

static void jump_past_end(Allocator *allocator, Construct *construct, MoteJumpKind kind, uint32_t operand) {
    construct->exit = take_snapshot(allocator);
    construct->jump = allocator->target->jump(allocator->assembler, kind, operand);
}

static void open_construct(Allocator *allocator) {
    const uint32_t at = allocator->at;
    MotePrimitive op = allocator->nodes[at].op;
    uint32_t mask = op == MOTE_V_SKIP ? take_mask(allocator) : 0;
    Construct *construct = &allocator->constructs[allocator->depth++];
    *construct = (Construct){at, allocator->values[at].closer, .jump = MOTE_NONE};
    for (uint32_t number = 0; number < allocator->target->register_count; number++) {
        Value *value = &allocator->values[allocator->holders[number]];
        if (is_phi_of(allocator, construct, allocator->holders[number])) {
            value->is_in_memory = false; // The END will give it a new value in the register alone.
        } else if (op == MOTE_V_LOOP && value->next_use > construct->closer) {
            evict(allocator, number);
        }
    }
    for (uint32_t index = at - 1; index > 0 && !mote_primitive_is(allocator->nodes[index].op, MOTE_V_CONTROL);
         index--) {
        if (is_phi_of(allocator, construct, index)) {
            allocator->values[index].hold_until = 0;
        }
    }
    construct->entry = take_snapshot(allocator);
    if (op == MOTE_V_LOOP) {
        construct->label = allocator->target->label(allocator->assembler, true);
    } else if (op == MOTE_V_SKIP_UNFLAGGED) {
        jump_past_end(allocator, construct, MOTE_JUMP_IF_UNFLAGGED, allocator->nodes[at].index);
    } else {
        jump_past_end(allocator, construct, op == MOTE_V_SKIP ? MOTE_JUMP_IF_NONE : MOTE_JUMP_UNLESS_CHECKING, mask);
    }
    release_unneeded(allocator);
}

// Gives each register that has a source in `moves` that source, as if all at once. A cycle is broken with the spare.
static void move_in_parallel(const Allocator *allocator, MoteVectorOperand *moves, uint32_t pending) {
    const uint32_t spare = allocator->target->register_count;
    while (pending != 0) {
        uint32_t read = 0;
        for (uint32_t number = 0; number < spare; number++) {
            bool reads = (pending >> number & 1U) && !moves[number].is_in_memory && moves[number].number != number;
            read |= reads ? 1U << moves[number].number : 0;
        }
        uint32_t ready = pending & ~read;
        if (ready == 0) {
            uint32_t saved = (uint32_t)__builtin_ctz(pending);
            allocator->target->load(allocator->assembler, spare, &(MoteVectorOperand){.number = saved});
            for (uint32_t number = 0; number < spare; number++) {
                moves[number].number = moves[number].number == saved && number != saved ? spare : moves[number].number;
            }
        }
        for (pending &= ~ready; ready != 0; ready &= ready - 1) {
            uint32_t number = (uint32_t)__builtin_ctz(ready);
            allocator->target->load(allocator->assembler, number, &moves[number]);
        }
    }
}

// Stores a value in the slot of a phi that was in no register when its construct began.
static void carry_to_memory(const Allocator *allocator, uint32_t phi, uint32_t index) {
    MoteVectorOperand source = operand_of(allocator, index);
    uint32_t number = source.is_in_memory ? allocator->target->register_count : source.number;
    if (index != phi) {
        allocator->target->load(allocator->assembler, number, &source);
        allocator->target->store(allocator->assembler, address_of(allocator, phi), number);
    }
}

// Puts every value where the construct's first snapshot has it. The CARRY nodes are those from `first_carry` on.
static void restore_entry(const Allocator *allocator, const Construct *construct, uint32_t first_carry) {
    MoteVectorOperand moves[MOTE_MAX_VECTOR_REGISTERS] = {0};
    uint32_t pending = 0;
    for (uint32_t at = first_carry; at < construct->closer; at++) {
        const MoteVectorNode *carry = &allocator->nodes[at];
        uint32_t number = 0;
        while (number < allocator->target->register_count && construct->entry.values[number] != carry->index) {
            number++;
        }
        if (number == allocator->target->register_count) {
            carry_to_memory(allocator, carry->index, carry->sources[0]);
        } else {
            moves[number] = operand_of(allocator, carry->sources[0]);
            pending |= 1U << number;
        }
    }
    bool is_loop = allocator->nodes[construct->opener].op == MOTE_V_LOOP;
    for (uint32_t number = 0; number < allocator->target->register_count; number++) {
        uint32_t index = construct->entry.values[number];
        if (index != 0 && !is_phi_of(allocator, construct, index) && (is_loop || is_needed(allocator, index))) {
            moves[number] = operand_of(allocator, index);
            pending |= 1U << number;
        }
    }
    move_in_parallel(allocator, moves, pending);
}

static void close_construct(Allocator *allocator) {
    const MoteTarget *target = allocator->target;
    const Construct *construct = &allocator->constructs[allocator->depth - 1];
    uint32_t first_carry = allocator->at;
    while (allocator->nodes[first_carry - 1].op == MOTE_V_CARRY) {
        first_carry--;
    }
    for (uint32_t at = first_carry; at < allocator->at; at++) {
        pass_uses(allocator, at);
    }
    restore_entry(allocator, construct, first_carry);
    if (allocator->nodes[construct->opener].op == MOTE_V_LOOP) {
        target->patch(allocator->assembler, target->jump(allocator->assembler, MOTE_JUMP_ALWAYS, 0), construct->label);
    }
    target->patch(allocator->assembler, construct->jump, target->label(allocator->assembler, false));

    for (uint32_t number = 0; number < target->register_count; number++) {
        vacate(allocator, allocator->holders[number]);
    }
    for (uint32_t number = 0; number < target->register_count; number++) {
        uint32_t index = construct->exit.values[number];
        if (index != 0) {
            occupy(allocator, index, number);
            allocator->values[index].is_in_memory = construct->exit.in_memory >> number & 1U;
        }
    }
    allocator->depth--;
    release_unneeded(allocator);
    for (uint32_t at = first_carry; at < allocator->at; at++) {
        release_sources(allocator, at);
    }
}

// The function

static void encode_node(Allocator *allocator) {
    allocator->locked = allocator->resident;
    switch ((MotePrimitive)allocator->nodes[allocator->at].op) {
    case MOTE_V_LOAD: encode_load(allocator); break;
    case MOTE_V_COPY:
    case MOTE_V_PHI: encode_copy(allocator); break;
    case MOTE_V_CARRY: break;
    case MOTE_V_SKIP:
    case MOTE_V_SKIP_UNFLAGGED:
    case MOTE_V_CHECKPOINT:
    case MOTE_V_LOOP: open_construct(allocator); break;
    case MOTE_V_EXIT:
        jump_past_end(allocator, &allocator->constructs[allocator->depth - 1], MOTE_JUMP_IF_NONE, take_mask(allocator));
        release_unneeded(allocator);
        break;
    case MOTE_V_ABORT:
        allocator->target->leave(allocator->assembler, MOTE_FAULT_LOOP, take_mask(allocator));
        release_sources(allocator, allocator->at);
        break;
    case MOTE_V_END: close_construct(allocator); break;
    default: encode_operation(allocator);
    }
}

static void encode_until(Allocator *allocator, uint32_t end) {
    for (; allocator->at < end && !allocator->assembler->failed; allocator->at++) {
        encode_node(allocator);
    }
}

// Each pass over the lanes begins with only the residents in registers.
static void encode_lane_loop(Allocator *allocator, uint32_t end, uint32_t vectors) {
    const MoteTarget *target = allocator->target;
    MoteAssembler *assembler = allocator->assembler;
    uint32_t lanes = assembler->pass_lanes = vectors * target->vector_lanes;
    if (allocator->at == end) {
        return;
    }
    for (uint32_t number = 0; number < target->register_count; number++) {
        evict(allocator, number);
    }
    uint32_t skip = target->jump(assembler, MOTE_JUMP_UNLESS_LANES_LEFT, lanes);
    uint32_t head = target->label(assembler, true);
    encode_until(allocator, end);
    target->advance(assembler, lanes);
    target->patch(assembler, target->jump(assembler, MOTE_JUMP_IF_LANES_LEFT, lanes), head);
    target->patch(assembler, skip, target->label(assembler, false));
}

static void load_residents(Allocator *allocator, const MoteSchedule *schedule) {
    for (uint32_t i = 0; i < schedule->resident_count; i++) {
        allocator->locked = allocator->resident;
        allocator->resident |= 1U << fetch(allocator, schedule->residents[i]);
        allocator->values[schedule->residents[i]].hold_until = NEVER;
    }
}

uint32_t mote_allocate_and_encode(const MoteSchedule *schedule, MoteAssembler *assembler) {
    Allocator *allocator = mote_allocate(assembler->allocator, 1, sizeof *allocator);
    Value *values = mote_allocate_raw(assembler->allocator, schedule->code.count, sizeof *values);
    uint32_t entry = 0;
    assembler->failed |= !allocator || !values;
    if (allocator && values) {
        *allocator = (Allocator){schedule->code.nodes, assembler, assembler->target, values, .at = 1};
        analyze(allocator, schedule->code.count);
        entry = assembler->target->enter(assembler);
        encode_until(allocator, schedule->ends[0]);
        load_residents(allocator, schedule);
        encode_lane_loop(allocator, schedule->ends[1], schedule->vectors);
        encode_lane_loop(allocator, schedule->ends[2], 1);
        assembler->target->leave(assembler, MOTE_FAULT_NONE, MOTE_NONE);
    }
    MOTE_RELEASE_ALL(assembler->allocator, allocator, values);
    return entry;
}
