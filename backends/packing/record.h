// Packs one record at a time, for the reference back end and for a device's work-items.
//
// This file is both C11 and OpenCL C. Include lanes.h, with scalar lanes, before it.
#ifndef MOTE_BACKENDS_PACKING_RECORD_H
#define MOTE_BACKENDS_PACKING_RECORD_H

typedef struct PackRecord {
    uint32_t row;
    uint32_t vertex; // The vertex of the particle's mesh, or 0.
    uint32_t part;   // The next part to pack.
    float values[PACK_VALUES];
} PackRecord;

// Finds the particle of the record with that number, and computes its derived values.
LANE_FN void pack_record_begin(const PackJob *job, PackRecord *record, uint32_t number) {
    GLOBAL const PackRules *rules = job->rules;
    record->row = pack_scratch_at(job, PACK_ORDER, number / rules->records_per_particle);
    record->vertex = number % rules->records_per_particle;
    record->part = rules->input_count;
    if (rules->needs != 0) {
        for (uint32_t i = 0; i < PACK_INPUTS; i++) {
            record->values[i] = 0.0F;
        }
        for (GLOBAL const PackPart *input = job->parts; input < job->parts + rules->input_count; input++) {
            record->values[input->offset] = float_of(pack_fetch(job, input->source, record->row, record->vertex));
        }
        pack_derive(rules, record->values);
    }
}

// Returns one word of the record. The caller must ask for the words in rising order.
LANE_FN uint32_t pack_record_word(const PackJob *job, PackRecord *record, uint32_t number) {
    uint32_t word = 0;
    for (; record->part < job->rules->part_count && job->parts[record->part].offset / 4 == number; record->part++) {
        PackPart part = job->parts[record->part];
        uint32_t value = part.source.from == PACK_FROM_DERIVED
                             ? bits_of(record->values[part.source.index])
                             : pack_fetch(job, part.source, record->row, record->vertex);
        word |= pack_convert_part(part, value) << (part.offset % 4 * 8);
    }
    return word;
}

#endif
