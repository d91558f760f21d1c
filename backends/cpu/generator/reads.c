// Lowers reads. This is the only place where a value of the program becomes an address, so each row is either checked
// against its table here, or comes from a list that the back end has made.
#include "backends/cpu/generator/reads.h"

enum { QUAD = 4 };

// Value numbering tells columns apart by `key`.
static uint32_t add_read(const MoteReadSite *site, MotePrimitive op, uint32_t pointer, uint32_t key, uint32_t row,
                         uint32_t mask) {
    MoteAddress address = {MOTE_BASE_COLUMN, .pointer = (uint16_t)(site->job->register_count + pointer)};
    return mote_vector_add(site->builder,
                           (MoteVectorNode){(uint8_t)op, .index = key, .sources = {row, mask}, .address = address});
}

static uint32_t is_negative(MoteVectorBuilder *builder, uint32_t value) {
    return mote_vector_op(builder, MOTE_V_INT_GREATER, mote_vector_constant(builder, 0), value);
}

// A lane outside the table reads nothing. A uniform read loads row 0 instead, and clears the word.
static uint32_t read_column(const MoteReadSite *site, uint32_t result, uint32_t column) {
    MoteVectorBuilder *builder = site->builder;
    uint32_t index = site->sources[0];
    uint32_t below_end = mote_vector_op(builder, MOTE_V_INT_GREATER, site->sources[2], index);
    uint32_t inside = mote_vector_op(builder, MOTE_V_AND_NOT, is_negative(builder, index), below_end);
    uint32_t row = mote_vector_op(builder, MOTE_V_INT_ADD, site->sources[1], index);
    uint32_t pointer = MOTE_POINTER_COLUMNS + column;
    uint32_t key = MOTE_POINTER_COLUMNS + site->node->columns[result];
    if (!builder->code.nodes[inside].is_uniform || !builder->code.nodes[row].is_uniform) {
        return add_read(site, MOTE_V_GATHER, pointer, key, row, mote_vector_and(builder, inside, site->mask));
    }
    uint32_t word = add_read(site, MOTE_V_READ, pointer, key, mote_vector_and(builder, row, inside), 0);
    return mote_vector_and(builder, word, inside);
}

static uint32_t read_index(const MoteReadSite *site) {
    MoteVectorBuilder *builder = site->builder;
    uint32_t has_ended = is_negative(builder, site->sources[0]);
    uint32_t mask = mote_vector_op(builder, MOTE_V_AND_NOT, has_ended, site->mask);
    uint32_t index = add_read(site, MOTE_V_GATHER, MOTE_POINTER_INDICES, MOTE_POINTER_INDICES, site->sources[0], mask);
    return mote_vector_op(builder, MOTE_V_OR, index, has_ended);
}

// One load gets four fields of a lane's record, and a transposition turns four such loads into a vector for each field.
// Value numbering shares that among the fields. A lane that is not active reads the record of zeros.
static uint32_t read_field(const MoteReadSite *site, uint32_t field) {
    MoteVectorBuilder *builder = site->builder;
    uint32_t record = mote_vector_op(builder, MOTE_V_INT_ADD, site->sources[0], mote_vector_constant(builder, 1));
    record = mote_vector_and(builder, record, site->mask);
    uint32_t row =
        mote_vector_op(builder, MOTE_V_INT_MUL, record, mote_vector_constant(builder, site->job->record_width));
    uint32_t first_field = field - field % QUAD;
    MoteVectorNode load = {MOTE_V_GATHER_QUADS, .sources = {row}};
    load.address =
        (MoteAddress){MOTE_BASE_COLUMN, .pointer = (uint16_t)(site->job->register_count + MOTE_POINTER_RECORDS),
                      .distance = first_field * (uint32_t)sizeof(uint32_t)};
    uint32_t pairs[2];
    for (uint32_t lane = 0; lane < 2; lane++) {
        load.index = first_field + lane;
        uint32_t near = mote_vector_add(builder, load);
        load.index += 2;
        pairs[lane] = mote_vector_op(builder, field % QUAD < 2 ? MOTE_V_ZIP_LOW : MOTE_V_ZIP_HIGH, near,
                                     mote_vector_add(builder, load));
    }
    return mote_vector_op(builder, field % 2 == 0 ? MOTE_V_ZIP_LOW : MOTE_V_ZIP_HIGH, pairs[0], pairs[1]);
}

uint32_t mote_vector_read(const MoteReadSite *site, uint32_t result, uint32_t column) {
    switch (site->node->op) {
    case MOTE_IR_LISTED_ROW:
        return add_read(site, MOTE_V_GATHER, MOTE_POINTER_LISTS, MOTE_POINTER_LISTS, site->sources[0], site->mask);
    case MOTE_IR_NEIGHBOR_INDEX: return read_index(site);
    case MOTE_IR_READ_NEIGHBOR: return read_field(site, site->job->fields[column]);
    default: return read_column(site, result, column);
    }
}
