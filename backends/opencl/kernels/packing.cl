// Orders and packs render streams with the code of backends/packing/, which every back end shares. Each kernel takes
// the job as its first arguments.
//
// The draw order is sorted by the merge sort of neighbors.cl: sort_particle_strips makes the keys and the first runs,
// merge_runs merges them, and store_order writes the result back.

#define JOB_PARAMETERS                                                                                                 \
    global PackRules *rules, global uint *elements, ulong elements_offset, ulong elements_stride,                      \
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

// Writes the initial draw order, which is range by range, and the range of each row.
kernel void list_particles(JOB_PARAMETERS) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(rules)) {
        uint range = pack_range_at(&job, draw_index);
        uint row = job.ranges[range].start + (draw_index - job.ranges[range].first);
        pack_column(job.scratch, PACK_ORDER)[draw_index] = row;
        pack_column(job.scratch, PACK_RANGE)[row] = range;
    }
}

// Sorts each strip of PACK_ORDER into `keys`. A key holds the value to sort by, then the particle's current draw index,
// which makes the sort stable, and then its row.
kernel void sort_particle_strips(JOB_PARAMETERS, uint key, global ulong2 *keys) {
    PackJob job = JOB;
    uint first = (uint)get_global_id(0) * STRIP_ROWS;
    uint count = strip_rows(first, pack_drawn_count(rules));
    ulong2 sorted[STRIP_ROWS];
    for (uint i = 0; i < count; i++) {
        uint row = pack_scratch_at(&job, PACK_ORDER, first + i);
        ulong value = key == PACK_KEY_RIBBON
                          ? upsample(pack_scratch_at(&job, PACK_RANGE, row), pack_ribbon_key(&job, row))
                      : key == PACK_KEY_SORT ? pack_sort_key(&job, row)
                                             : (uint)!pack_is_visible(&job, row);
        insert_key(sorted, i, (ulong2)(value, upsample(first + i, row)));
    }
    for (uint i = 0; i < count; i++) {
        keys[first + i] = sorted[i];
    }
}

kernel void store_order(JOB_PARAMETERS, global const ulong2 *keys) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(rules)) {
        pack_column(job.scratch, PACK_ORDER)[draw_index] = (uint)keys[draw_index].y;
    }
}

// Returns the index of the first key whose sort value is at least `value`, by binary search.
static uint lower_bound(global const ulong2 *keys, uint count, ulong value) {
    uint low = 0;
    for (uint high = count; low < high;) {
        uint middle = low + (high - low) / 2;
        low = keys[middle].x < value ? middle + 1 : low;
        high = keys[middle].x < value ? high : middle;
    }
    return low;
}

// Links each point to the others of its ribbon. `keys` are sorted by ribbon, so the ends of a ribbon are found by
// binary search. Where a jump of the owner breaks a ribbon, the work-item of the first point links all its pieces.
kernel void link_ribbons(JOB_PARAMETERS, global const ulong2 *keys) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(rules)) {
        uint head = lower_bound(keys, draw_index, keys[draw_index].x);
        uint last = lower_bound(keys, pack_drawn_count(rules), keys[draw_index].x + 1) - 1;
        if (!pack_spans_jump(&job, head, last)) {
            pack_link_points(&job, draw_index, draw_index + 1, head, last);
        } else if (draw_index == head) {
            pack_link_run(&job, head, last);
        }
    }
}

// The invisible particles have been sorted to the end. The work-item of the first of them writes their number into the
// rules, for the kernels that follow and for the host.
kernel void drop_invisible(JOB_PARAMETERS) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < rules->particle_count) {
        global const uint *order = pack_column(job.scratch, PACK_ORDER);
        if (rules->kind == PACK_RIBBONS) {
            pack_cut_ribbon(&job, order[draw_index]);
        }
        if (!pack_is_visible(&job, order[draw_index]) &&
            (draw_index == 0 || pack_is_visible(&job, order[draw_index - 1]))) {
            rules->invisible_count = rules->particle_count - draw_index;
        }
    }
}

// Gives each point its own joint. Sorting is done with PACK_HEAD, so a first point's entry there can take this mark,
// which says that its ribbon needs a walk. No other work-item reads that entry.
#define NEEDS_WALK UINT_MAX

kernel void find_joints(JOB_PARAMETERS) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(rules)) {
        PackWalk walk = pack_begin_walk(&job);
        global uint *heads = pack_column(job.scratch, PACK_HEAD);
        uint row = pack_scratch_at(&job, PACK_ORDER, draw_index);
        if (pack_find_joint(&walk, row) != 0) {
            atomic_xchg(&heads[walk.previous[row] == row ? row : heads[row]], NEEDS_WALK);
        }
    }
}

// The work-item of a marked first point walks the whole ribbon.
kernel void walk_ribbons(JOB_PARAMETERS) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(rules)) {
        uint row = pack_scratch_at(&job, PACK_ORDER, draw_index);
        if (pack_scratch_at(&job, PACK_HEAD, row) == NEEDS_WALK) {
            PackWalk walk = pack_begin_walk(&job);
            pack_walk_ribbon(&walk, row);
        }
    }
}

// Runs a work-item for each record.
kernel void pack_records(JOB_PARAMETERS, global uint *records, ulong records_offset) {
    PackJob job = JOB;
    uint number = (uint)get_global_id(0);
    if (number < pack_drawn_count(rules) * rules->records_per_particle) {
        global uint *words = records + records_offset + (ulong)number * rules->record_words;
        PackRecord record;
        pack_record_begin(&job, &record, number);
        for (uint i = 0; i < rules->record_words; i++) {
            words[i] = pack_record_word(&job, &record, i);
        }
    }
}

// Runs a work-item for each triangle.
kernel void pack_indices(JOB_PARAMETERS, global uint *indices, ulong indices_offset, uint are_short) {
    PackJob job = JOB;
    uint triangle = (uint)get_global_id(0);
    uint triangles = pack_indices_per_particle(rules) / 3;
    uint draw_index = triangle / triangles;
    for (uint i = 0; draw_index < pack_drawn_count(rules) && i < 3; i++) {
        uint k = triangle % triangles * 3 + i;
        k = pack_is_reversed(&job, draw_index) ? pack_reversed_place(k) : k;
        uint vertex = rules->kind == PACK_MESHES ? k : pack_quad_corner(k);
        uint index = pack_first_vertex(rules, draw_index) + (pack_is_drawn(&job, draw_index) ? vertex : 0);
        if (are_short) {
            ((global ushort *)(indices + indices_offset))[3 * (ulong)triangle + i] = (ushort)index;
        } else {
            indices[indices_offset + 3 * (ulong)triangle + i] = index;
        }
    }
}
