// Random programs, drawn instruction by instruction, give the reference's bits on every instruction set. Like
// hand-written assembly, they reuse locals, write in place and leave loops from anywhere, which the planner could get
// wrong.
#include "tests/backends/cpu/rig.h"
#include "tests/support/dice.h"
#include "tests/support/seeds.h"
#include "tests/support/suite.h"

enum { MAX_KNOWN = 4096, MAX_NESTING = 4 };

typedef struct Writer {
    Rig rig;
    Dice dice;
    MoteOperand known[3][MAX_KNOWN]; // For each type, the locals that are written on every path to here.
    uint32_t known_counts[3];
    // Whether a local controls a loop. Nothing else may write it, or the loop might never end.
    bool counts_passes[1 << 14];
    int budget; // The number of statements left to write.
    int depth;
    int loops;
} Writer;

static uint32_t below(Writer *writer, uint32_t bound) { return (uint32_t)dice_below(&writer->dice, (int)bound); }
static bool one_in(Writer *writer, int odds) { return dice_one_in(&writer->dice, odds); }
static MoteScalar any_type(Writer *writer) { return (MoteScalar)(below(writer, 6) % 4 % 3); }

static uint32_t slot_of(Writer *writer, MoteScalar type) {
    return type == MOTE_FLOAT ? below(writer, FLOAT_SLOTS)
           : type == MOTE_INT ? INT_SLOT + below(writer, INT_SLOTS)
                              : BOOL_SLOT;
}

static MoteOperand any_constant(Writer *writer, MoteScalar type) {
    if (type == MOTE_FLOAT) {
        return rig_float(&writer->rig, (float)below(writer, 17) / 4 - 2);
    }
    return type == MOTE_INT ? rig_int(&writer->rig, below(writer, 12) - 2) : rig_bool(&writer->rig, one_in(writer, 2));
}

static MoteOperand engine_value(Writer *writer, MoteScalar type) {
    RigStage kind = writer->rig.kind;
    uint32_t slot = type == MOTE_FLOAT ? MOTE_ENGINE_DELTA_TIME : MOTE_ENGINE_EXEC_INDEX;
    if (kind == AT_BIRTH && one_in(writer, 2)) {
        slot = type == MOTE_FLOAT ? MOTE_ENGINE_SPAWN_FRACTION : MOTE_ENGINE_SPAWN_INDEX + below(writer, 2);
    } else if (kind == OVER_GRID && type == MOTE_INT && !one_in(writer, 4)) {
        slot = MOTE_ENGINE_CELL + below(writer, 3);
    }
    return type == MOTE_BOOL || (kind == ON_HOST && type == MOTE_INT) ? any_constant(writer, type)
                                                                      : mote_operand(MOTE_SPACE_ENGINE, slot);
}

static MoteOperand source(Writer *writer, MoteScalar type) {
    uint32_t known = writer->known_counts[type];
    uint32_t way = below(writer, known > 0 ? 12 : 6);
    switch (way) {
    case 0: return any_constant(writer, type);
    case 1:
    case 2: return mote_operand(MOTE_SPACE_USER, slot_of(writer, type));
    case 3: return engine_value(writer, type);
    case 4:
    case 5: return rig_slot(&writer->rig, slot_of(writer, type));
    default: return writer->known[type][way < 9 ? known - 1 : below(writer, known)];
    }
}

static MoteOperand remember(Writer *writer, MoteScalar type, MoteOperand local) {
    writer->known[type][writer->known_counts[type]++] = local;
    return local;
}

// Returns an operand that already holds a value and may be written.
static MoteOperand variable(Writer *writer, MoteScalar type) {
    MoteOperand operand = source(writer, type);
    bool free = mote_operand_space(operand) == MOTE_SPACE_LOCAL && !writer->counts_passes[mote_operand_offset(operand)];
    return free ? operand : rig_slot(&writer->rig, slot_of(writer, type));
}

// Returns an operand to write. The caller draws its sources first, because a new local counts as written from here on.
static MoteOperand result(Writer *writer, MoteScalar type) {
    const MoteProgram *body = &writer->rig.stage->body;
    uint32_t old = below(writer, body->local_count);
    if (one_in(writer, 4) && old < body->local_count && body->local_scalars[old] == type &&
        !writer->counts_passes[old]) {
        return remember(writer, type, mote_operand(MOTE_SPACE_LOCAL, old));
    }
    return one_in(writer, 3) ? variable(writer, type) : remember(writer, type, rig_local(&writer->rig, type));
}

static void add_to_result(Writer *writer, MoteScalar type, MoteOp op, MoteOperand a, MoteOperand b) {
    rig_add(&writer->rig, op, result(writer, type), a, b);
}

static MoteOperand wide_source(Writer *writer, MoteOperandRule rule) {
    if (rule.width <= 1) {
        return rule.width == 0 ? 0 : source(writer, (MoteScalar)rule.kind);
    }
    if (rule.width < 4 && one_in(writer, 2)) {
        return rig_slot(&writer->rig, below(writer, FLOAT_SLOTS - rule.width + 1));
    }
    MoteOperand last = 0;
    for (uint32_t i = 0; i < rule.width; i++) {
        last = rig_value(&writer->rig, MOTE_FLOAT, MOTE_OP_mov, source(writer, MOTE_FLOAT), 0);
    }
    return last + 1 - rule.width;
}

static void write_operator(Writer *writer) {
    MoteOp op = MOTE_OP_mov;
    while (!mote_op_is_pure(op)) {
        op = (MoteOp)below(writer, MOTE_OP_COUNT);
    }
    const MoteSignature *signature = &mote_op_info(op)->signature;
    MoteOperand a = wide_source(writer, signature->sources[0]);
    MoteOperand b = wide_source(writer, signature->sources[1]);
    if (signature->result.width > 1) {
        rig_add(&writer->rig, op, rig_slot(&writer->rig, below(writer, FLOAT_SLOTS - 2)), a, b);
    } else {
        add_to_result(writer, (MoteScalar)signature->result.kind, op, a, b);
    }
}

// Writes a tree of arithmetic whose inner values have no other reader. Its leaves may be overwritten before it is
// complete.
static MoteOperand arithmetic(Writer *writer, int depth) {
    static const MoteOp ops[] = {MOTE_OP_add, MOTE_OP_sub, MOTE_OP_mul, MOTE_OP_div};
    if (depth == 0 || one_in(writer, 4)) {
        return source(writer, MOTE_FLOAT);
    }
    MoteOperand a = arithmetic(writer, depth - 1);
    MoteOperand b = arithmetic(writer, depth - 1);
    if (one_in(writer, 8)) {
        MoteOperand value = source(writer, MOTE_FLOAT);
        rig_add(&writer->rig, MOTE_OP_mov, variable(writer, MOTE_FLOAT), value, 0);
    }
    return rig_value(&writer->rig, MOTE_FLOAT, ops[below(writer, 7) % 4], a, b);
}

static MoteOperand test(Writer *writer) {
    static const MoteOp comparisons[2][6] = {
        {MOTE_OP_lt, MOTE_OP_le, MOTE_OP_gt, MOTE_OP_ge, MOTE_OP_eq, MOTE_OP_ne},
        {MOTE_OP_int_lt, MOTE_OP_int_le, MOTE_OP_int_gt, MOTE_OP_int_ge, MOTE_OP_int_eq, MOTE_OP_int_ne}};
    MoteScalar type = any_type(writer);
    MoteOperand a = source(writer, type);
    MoteOperand b = source(writer, type);
    MoteOp op = comparisons[type != MOTE_FLOAT][below(writer, 6)];
    return type == MOTE_BOOL ? a : rig_value(&writer->rig, MOTE_BOOL, op, a, b);
}

static void write_select(Writer *writer) {
    MoteScalar type = any_type(writer);
    MoteOperand no = source(writer, type);
    MoteOperand target = variable(writer, type);
    if (!one_in(writer, 3)) {
        target = result(writer, type);
        rig_add(&writer->rig, MOTE_OP_mov, target, no, 0);
    }
    MoteOperand condition = test(writer);
    rig_add(&writer->rig, MOTE_OP_mov_if, target, condition, source(writer, type));
}

// Computes a grid's row as the compiler does: each axis is shifted by a constant, and then clamped, wrapped or left to
// fall outside.
static MoteOperand cell_index(Writer *writer) {
    static const uint32_t sizes[] = {GRID_X, GRID_Y, GRID_Z};
    Rig *rig = &writer->rig;
    MoteOperand index = 0;
    for (uint32_t axis = 3; axis-- > 0;) {
        MoteOperand at = mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_CELL + axis);
        if (!one_in(writer, 3)) {
            uint32_t offset = one_in(writer, 8) ? below(writer, 61) - 30 : below(writer, 5) - 2;
            at = rig_value(rig, MOTE_INT, one_in(writer, 2) ? MOTE_OP_int_add : MOTE_OP_int_sub, at,
                           rig_int(rig, offset));
        }
        uint32_t size = one_in(writer, 12) ? below(writer, 30) : sizes[axis];
        if (one_in(writer, 2)) {
            at = rig_value(rig, MOTE_INT, MOTE_OP_int_wrap, at, rig_int(rig, size));
        } else if (!one_in(writer, 4)) {
            at = rig_value(rig, MOTE_INT, MOTE_OP_int_max, at, rig_int(rig, 0));
            at = rig_value(rig, MOTE_INT, MOTE_OP_int_min, at, rig_int(rig, size - 1));
        }
        index = axis == 2 ? at
                          : rig_value(rig, MOTE_INT, MOTE_OP_int_add, at,
                                      rig_value(rig, MOTE_INT, MOTE_OP_int_mul, index, rig_int(rig, sizes[axis])));
    }
    return index;
}

static void write_reads(Writer *writer, uint32_t table, MoteOperand index) {
    for (uint32_t count = 1 + below(writer, 6); count > 0; count--) {
        MoteScalar type = any_type(writer);
        add_to_result(writer, type, MOTE_OP_read, rig_column(table, slot_of(writer, type)), index);
    }
}

static void write_block(Writer *writer, MoteOperand must_write);

static void write_neighbor_loop(Writer *writer) {
    Rig *rig = &writer->rig;
    MoteOperand query = wide_source(writer, (MoteOperandRule){MOTE_KIND_FLOAT, 4});
    MoteOperand index = rig_value(rig, MOTE_INT, MOTE_OP_mov,
                                  one_in(writer, 4) ? source(writer, MOTE_INT) : rig_int(rig, MOTE_NONE), 0);
    for (uint32_t i = 0; i < 5; i++) {
        writer->counts_passes[mote_operand_offset(query) + i] = true;
    }
    rig_add(rig, MOTE_OP_loop, 0, 0, 0);
    rig_add(rig, MOTE_OP_within, index, mote_operand(MOTE_SPACE_TABLE, TABLE_NEIGHBORS), query);
    rig_add(rig, MOTE_OP_while, 0, rig_value(rig, MOTE_BOOL, MOTE_OP_int_ge, index, rig_int(rig, 0)), 0);
    MoteOperand sum = rig_slot(rig, slot_of(writer, MOTE_INT));
    rig_add(rig, MOTE_OP_mix, sum, sum, index);
    if (one_in(writer, 3)) {
        rig_add(rig, MOTE_OP_mul, query + below(writer, 4), query + 3, rig_float(rig, 0.75F));
    }
    remember(writer, MOTE_INT, index);
    writer->loops++;
    write_block(writer, 0);
    writer->loops--;
    rig_add(rig, MOTE_OP_end, 0, 0, 0);
}

static void write_lookup(Writer *writer) {
    Rig *rig = &writer->rig;
    MoteOperand neighbors = mote_operand(MOTE_SPACE_TABLE, TABLE_NEIGHBORS);
    switch (rig->kind == ON_HOST ? 0 : below(writer, 8)) {
    case 0:
        add_to_result(writer, MOTE_FLOAT, MOTE_OP_curve, mote_operand(MOTE_SPACE_CURVE, 0), source(writer, MOTE_FLOAT));
        break;
    case 1:
        add_to_result(writer, MOTE_INT, MOTE_OP_find, mote_operand(MOTE_SPACE_TABLE, TABLE_PARTICLES),
                      source(writer, MOTE_INT));
        break;
    case 2:
        add_to_result(writer, MOTE_INT, MOTE_OP_nearest, neighbors,
                      wide_source(writer, (MoteOperandRule){MOTE_KIND_FLOAT, 4}));
        break;
    case 3: {
        MoteOperand query = wide_source(writer, (MoteOperandRule){MOTE_KIND_FLOAT, 4});
        rig_add(rig, MOTE_OP_within, variable(writer, MOTE_INT), neighbors, query);
        break;
    }
    case 4:
        if (writer->loops == 0) {
            write_neighbor_loop(writer);
        }
        break;
    default:
        if (rig->kind == OVER_GRID && !one_in(writer, 4)) {
            write_reads(writer, TABLE_GRID, cell_index(writer));
        } else {
            uint32_t table = below(writer, 2);
            write_reads(writer, table, source(writer, MOTE_INT));
        }
    }
}

static void write_request(Writer *writer) {
    static const MoteOp requests[] = {MOTE_OP_spawn, MOTE_OP_spawn_rate, MOTE_OP_finish};
    MoteOp op = requests[below(writer, 3)];
    MoteOperand a = wide_source(writer, mote_op_info(op)->signature.sources[0]);
    rig_add(&writer->rig, op, 0, a, wide_source(writer, mote_op_info(op)->signature.sources[1]));
}

static void write_effect(Writer *writer) {
    Rig *rig = &writer->rig;
    if (rig->kind == ON_HOST) {
        write_request(writer);
    } else if (rig->kind == OVER_GRID) {
        write_lookup(writer);
    } else if (one_in(writer, 3)) {
        MoteScalar type = (MoteScalar)below(writer, 2);
        MoteOperand column = rig_column(TABLE_GRID, slot_of(writer, type));
        MoteOperand index = source(writer, MOTE_INT);
        rig_add(rig, MOTE_OP_scatter, column, index, source(writer, type));
    } else if (writer->loops == 0 && rig->stage->event_count < MAX_EVENTS && one_in(writer, 2)) {
        rig_emit(rig, source(writer, MOTE_INT));
    } else {
        MoteOperand first = test(writer);
        rig_add(rig, MOTE_OP_kill, 0, rig_value(rig, MOTE_BOOL, MOTE_OP_and, first, test(writer)), 0);
    }
}

static void write_branch(Writer *writer) {
    MoteOperand on_both_sides = one_in(writer, 3) ? rig_local(&writer->rig, MOTE_FLOAT) : 0;
    rig_add(&writer->rig, MOTE_OP_if, 0, test(writer), 0);
    write_block(writer, on_both_sides);
    if (on_both_sides || one_in(writer, 2)) {
        rig_add(&writer->rig, MOTE_OP_else, 0, 0, 0);
        write_block(writer, on_both_sides);
    }
    rig_add(&writer->rig, MOTE_OP_end, 0, 0, 0);
    if (on_both_sides) {
        remember(writer, MOTE_FLOAT, on_both_sides);
    }
}

static void write_loop(Writer *writer) {
    Rig *rig = &writer->rig;
    MoteOperand bound = rig_value(rig, MOTE_INT, MOTE_OP_int_and, source(writer, MOTE_INT), rig_int(rig, 3));
    MoteOperand counter = remember(writer, MOTE_INT, rig_value(rig, MOTE_INT, MOTE_OP_mov, rig_int(rig, 0), 0));
    writer->counts_passes[mote_operand_offset(bound)] = writer->counts_passes[mote_operand_offset(counter)] = true;
    rig_add(rig, MOTE_OP_loop, 0, 0, 0);
    writer->loops++;
    if (one_in(writer, 3)) {
        write_block(writer, 0);
    }
    rig_add(rig, MOTE_OP_while, 0, rig_value(rig, MOTE_BOOL, MOTE_OP_int_lt, counter, bound), 0);
    write_block(writer, 0);
    rig_add(rig, MOTE_OP_mov, counter, rig_value(rig, MOTE_INT, MOTE_OP_int_add, counter, rig_int(rig, 1)), 0);
    writer->loops--;
    rig_add(rig, MOTE_OP_end, 0, 0, 0);
}

static void write_statement(Writer *writer) {
    MoteScalar type = any_type(writer);
    switch (below(writer, writer->depth < MAX_NESTING ? 16 : 13)) {
    case 0:
    case 1:
    case 2: add_to_result(writer, MOTE_FLOAT, MOTE_OP_mov, arithmetic(writer, 3), 0); break;
    case 3:
    case 4: add_to_result(writer, type, MOTE_OP_mov, source(writer, type), 0); break;
    case 5: write_select(writer); break;
    case 6: write_lookup(writer); break;
    case 7: write_effect(writer); break;
    case 8:
        if (writer->loops > 0) {
            MoteOp op = one_in(writer, 2) ? MOTE_OP_break : MOTE_OP_while;
            rig_add(&writer->rig, op, 0, test(writer), 0);
        }
        break;
    case 13:
    case 14: write_branch(writer); break;
    case 15: write_loop(writer); break;
    default: write_operator(writer);
    }
}

// Mixes some values into the element, so that errors in them show even if they are overwritten later.
static void fold_into_element(Writer *writer) {
    Rig *rig = &writer->rig;
    MoteOperand sum = rig_slot(rig, INT_SLOT);
    MoteOperand scaled = rig_value(rig, MOTE_FLOAT, MOTE_OP_mul, source(writer, MOTE_FLOAT), rig_float(rig, 0x1p20F));
    rig_add(rig, MOTE_OP_mix, sum, sum, rig_value(rig, MOTE_INT, MOTE_OP_to_int, scaled, 0));
    rig_add(rig, MOTE_OP_mix, sum, sum, source(writer, MOTE_INT));
}

static void write_block(Writer *writer, MoteOperand must_write) {
    uint32_t known_counts[3];
    memcpy(known_counts, writer->known_counts, sizeof known_counts);
    writer->depth++;
    for (uint32_t count = writer->depth == 1 ? UINT32_MAX : below(writer, 7); count > 0 && writer->budget > 0;
         count--) {
        writer->budget--;
        write_statement(writer);
        if (one_in(writer, 4)) {
            fold_into_element(writer);
        }
    }
    if (must_write) {
        rig_add(&writer->rig, MOTE_OP_mov, must_write, arithmetic(writer, 1), 0);
    }
    writer->depth--;
    memcpy(writer->known_counts, known_counts, sizeof known_counts);
}

START_TEST(a_random_program_gives_the_bits_of_the_reference) {
    static const Population populations[] = {
        {.instances = 1, .min_count = 1, .max_count = 700},
        {.instances = 12, .min_count = 1, .max_count = 40},
        {.instances = 12, .min_count = 1, .max_count = 40, .scattered = true},
        {.instances = 3, .min_count = 1, .max_count = 300, .scattered = true, .pass_budget = 1000},
        {.instances = 6, .min_count = 1, .max_count = 200, .work_budget = 10000},
    };
    enum { PROGRAMS = 40 };
    for (uint64_t seed = (uint64_t)_i * PROGRAMS; seed < (uint64_t)(_i + 1) * PROGRAMS; seed++) {
        Writer writer = {.rig = rig_begin((RigStage)(seed % RIG_STAGES)), .dice = {seed}};
        writer.budget = 4 + (int)below(&writer, 40);
        write_block(&writer, 0);
        rig_link(&writer.rig);
        Population population = DICE_PICK(&writer.dice, populations);
        population.seed = seed;
        population.thresholds = seed % 2 == 0 ? THRESHOLDS_LOWEST : THRESHOLDS_LOW;
        population.instances = writer.rig.kind == ON_HOST     ? population.max_count
                               : writer.rig.kind == OVER_GRID ? 2
                                                              : population.instances;
        rig_check(&writer.rig, population, 1);
        rig_end(&writer.rig);
    }
}
END_TEST

void add_tests(TCase *tests) { add_seeded_test(tests, a_random_program_gives_the_bits_of_the_reference, 20); }
