// One record at a time, as the reference back end and a device's work-items pack them, in the common subset of C11 and
// OpenCL C. It builds on packing_lanes.h with scalar lanes.
#ifndef MOTE_BACKENDS_PACKING_RECORD_H
#define MOTE_BACKENDS_PACKING_RECORD_H

typedef struct PackRecord {
    uint32_t row;
    uint32_t vertex; // Of a mesh.
    uint32_t part;   // The next to be packed.
    float values[PACK_VALUES];
} PackRecord;

LANE_FN void pack_record_begin(const PackJob *job, PackRecord *record, uint32_t number) {
    GLOBAL const PackRules *rules = job->rules;
    record->row = pack_link(job, PACK_ORDER, number / rules->records_each);
    record->vertex = number % rules->records_each;
    record->part = rules->input_count;
    if (rules->needs != 0) {
        for (uint32_t i = 0; i < PACK_INPUTS; i++) {
            record->values[i] = 0.0F;
        }
        for (GLOBAL const PackPart *input = job->parts; input < job->parts + rules->input_count; input++) {
            record->values[input->place] = float_of(pack_fetch(job, input->source, record->row, record->vertex));
        }
        pack_derive(rules, record->values);
    }
}

// Words are asked for in order.
LANE_FN uint32_t pack_record_word(const PackJob *job, PackRecord *record, uint32_t number) {
    uint32_t word = 0;
    for (; record->part < job->rules->part_count && job->parts[record->part].place / 4 == number; record->part++) {
        PackPart part = job->parts[record->part];
        uint32_t value = part.source.from == PACK_FROM_DERIVED
                             ? bits_of(record->values[part.source.which])
                             : pack_fetch(job, part.source, record->row, record->vertex);
        word |= pack_convert(value, part.scalar, part.format) << (part.place % 4 * 8);
    }
    return word;
}

#endif
