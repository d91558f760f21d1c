// Ordering and packing render streams. All kernels but the merges take a job as their first arguments.

#define JOB_PARAMETERS                                                                                                 \
    global const PackRules *rules, global uint *elements, ulong elements_offset, ulong elements_stride,                \
        global uint *scratch, ulong scratch_offset, ulong scratch_stride, global uint *mesh, ulong mesh_offset,        \
        ulong mesh_stride
#define JOB                                                                                                            \
    job_of(rules, job_columns(elements, elements_offset, elements_stride),                                             \
           job_columns(scratch, scratch_offset, scratch_stride), job_columns(mesh, mesh_offset, mesh_stride))

static PackColumns job_columns(global uint *words, ulong offset, ulong stride) {
    PackColumns columns = {words + offset, stride};
    return columns;
}

// The parts follow the rules, and the ranges follow the parts.
static PackJob job_of(global const PackRules *rules, PackColumns elements, PackColumns scratch, PackColumns mesh) {
    global const PackPart *parts = (global const PackPart *)(rules + 1);
    PackJob job = {rules, parts, (global const PackRange *)(parts + rules->part_count), elements, scratch, mesh};
    return job;
}

// Puts the particles in the order of their ranges.
kernel void list_particles(JOB_PARAMETERS) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < rules->particle_count) {
        uint range = pack_range_at(&job, draw_index);
        uint row = job.ranges[range].start + (draw_index - job.ranges[range].first);
        pack_column(job.scratch, PACK_ORDER)[draw_index] = row;
        pack_column(job.scratch, PACK_RANGE)[row] = range;
    }
}

// Sorts each strip of PACK_ORDER, for merge_runs to go on with. A key holds what is sorted by, and then the particle's
// place so far and its row, so ties keep their order.
kernel void sort_particle_strips(JOB_PARAMETERS, uint by_ribbon, global ulong2 *keys) {
    PackJob job = JOB;
    uint first = (uint)get_global_id(0) * STRIP_ROWS;
    uint count = strip_rows(first, rules->particle_count);
    ulong2 sorted[STRIP_ROWS];
    for (uint i = 0; i < count; i++) {
        uint row = pack_link(&job, PACK_ORDER, first + i);
        ulong rank = by_ribbon ? upsample(pack_link(&job, PACK_RANGE, row), pack_ribbon_key(&job, row))
                               : pack_sort_key(&job, row);
        insert_key(sorted, i, (ulong2)(rank, upsample(first + i, row)));
    }
    for (uint i = 0; i < count; i++) {
        keys[first + i] = sorted[i];
    }
}

kernel void take_order(JOB_PARAMETERS, global const ulong2 *keys) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < rules->particle_count) {
        pack_column(job.scratch, PACK_ORDER)[draw_index] = (uint)keys[draw_index].y;
    }
}

// The first place whose rank is at least `rank`.
static uint first_of_rank(global const ulong2 *keys, uint count, ulong rank) {
    uint low = 0;
    for (uint high = count; low < high;) {
        uint middle = low + (high - low) / 2;
        low = keys[middle].x < rank ? middle + 1 : low;
        high = keys[middle].x < rank ? high : middle;
    }
    return low;
}

// `keys` are sorted by ribbon.
kernel void link_ribbons(JOB_PARAMETERS, global const ulong2 *keys) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < rules->particle_count) {
        pack_link_point(&job, draw_index, first_of_rank(keys, draw_index, keys[draw_index].x),
                        first_of_rank(keys, rules->particle_count, keys[draw_index].x + 1) - 1);
    }
}

kernel void pack_records(JOB_PARAMETERS, global uint *records, ulong records_offset) {
    PackJob job = JOB;
    uint number = (uint)get_global_id(0);
    if (number < rules->particle_count * rules->records_per_particle) {
        global uint *words = records + records_offset + (ulong)number * rules->record_words;
        PackRecord record;
        pack_record_begin(&job, &record, number);
        for (uint i = 0; i < rules->record_words; i++) {
            words[i] = pack_record_word(&job, &record, i);
        }
    }
}

// A work-item for each triangle.
kernel void pack_indices(JOB_PARAMETERS, global uint *indices, ulong indices_offset, uint are_short) {
    PackJob job = JOB;
    uint triangle = (uint)get_global_id(0);
    uint triangles = pack_indices_per_particle(rules) / 3;
    uint draw_index = triangle / triangles;
    for (uint i = 0; draw_index < rules->particle_count && i < 3; i++) {
        uint k = triangle % triangles * 3 + i;
        uint vertex = rules->kind == PACK_MESHES ? k : pack_quad_corner(k);
        uint index = pack_first_vertex(rules, draw_index) + (pack_is_drawn(&job, draw_index) ? vertex : 0);
        if (are_short) {
            ((global ushort *)(indices + indices_offset))[3 * (ulong)triangle + i] = (ushort)index;
        } else {
            indices[indices_offset + 3 * (ulong)triangle + i] = index;
        }
    }
}
