// Orders and packs render streams with the code of backends/packing/, which every back end shares.
//
// The draw order is sorted by sort.cl: key_particles makes the pairs, and store_order writes their rows back.

#define JOB_PARAMETERS COMMAND_PARAMETERS, global uint *elements, global uint *scratch, global uint *mesh
#define JOB job_of(plan, ARGUMENTS(PackArguments), elements, scratch, mesh)

static PackColumns job_columns(global uint *words, global const View *view) {
    PackColumns columns = {words + view->offset, view->stride};
    return columns;
}

static PackJob job_of(global const uint *plan, global const PackArguments *arguments, global uint *elements,
                      global uint *scratch, global uint *mesh) {
    global const PackRules *rules = (global const PackRules *)(plan + arguments->rules);
    global const PackPart *parts = (global const PackPart *)(rules + 1);
    PackJob job = {rules,
                   parts,
                   (global const PackRange *)(parts + rules->part_count),
                   job_columns(elements, &arguments->elements),
                   job_columns(scratch, &arguments->scratch),
                   job_columns(mesh, &arguments->mesh)};
    return job;
}

// Writes the initial draw order, which is range by range, and the range of each row.
kernel void list_particles(JOB_PARAMETERS) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(job.rules)) {
        uint range = pack_range_at(&job, draw_index);
        uint row = job.ranges[range].start + (draw_index - job.ranges[range].first);
        pack_column(job.scratch, PACK_ORDER)[draw_index] = row;
        pack_column(job.scratch, PACK_RANGE)[row] = range;
    }
}

// Pairs each row of PACK_ORDER with its key. The pairs are at their draw indices.
kernel void key_particles(JOB_PARAMETERS, global uint2 *pairs) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(job.rules)) {
        uint kind = ARGUMENTS(PackArguments)->option;
        uint row = pack_scratch_at(&job, PACK_ORDER, draw_index);
        uint key = kind == PACK_KEY_RIBBON ? pack_ribbon_key(&job, row)
                   : kind == PACK_KEY_SORT ? pack_sort_key(&job, row)
                                           : (uint)!pack_is_visible(&job, row);
        pairs[draw_index] = (uint2)(key, row);
    }
}

kernel void store_order(JOB_PARAMETERS, global const uint2 *pairs) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(job.rules)) {
        pack_column(job.scratch, PACK_ORDER)[draw_index] = pairs[draw_index].y;
    }
}

// Returns the index of the first pair from `low` up to `high` whose key is at least `key`, by binary search.
static uint lower_bound(global const uint2 *pairs, uint low, uint high, ulong key) {
    while (low < high) {
        uint middle = low + (high - low) / 2;
        bool is_before = pairs[middle].x < key;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low;
}

// Links each point to the others of its ribbon. Each range's pairs are sorted by ribbon, so the ends of a ribbon are
// found by binary search. Where a jump of the owner breaks a ribbon, the work-item of the first point links all its
// pieces.
kernel void link_ribbons(JOB_PARAMETERS, global const uint2 *pairs) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(job.rules)) {
        global const PackRange *range = job.ranges + pack_range_at(&job, draw_index);
        ulong key = pairs[draw_index].x;
        uint head = lower_bound(pairs, range->first, draw_index, key);
        uint last = lower_bound(pairs, draw_index, range->first + range->count, key + 1) - 1;
        if (!pack_spans_jump(&job, head, last)) {
            pack_link_points(&job, draw_index, draw_index + 1, head, last);
        } else if (draw_index == head) {
            pack_link_run(&job, head, last);
        }
    }
}

// The invisible particles have been sorted to the end. The work-item of the first of them writes their number into a
// result.
kernel void drop_invisible(JOB_PARAMETERS) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < job.rules->particle_count) {
        global const uint *order = pack_column(job.scratch, PACK_ORDER);
        if (job.rules->kind == PACK_RIBBONS) {
            pack_cut_ribbon(&job, order[draw_index]);
        }
        if (!pack_is_visible(&job, order[draw_index]) &&
            (draw_index == 0 || pack_is_visible(&job, order[draw_index - 1]))) {
            results[ARGUMENTS(PackArguments)->option] = job.rules->particle_count - draw_index;
        }
    }
}

// Gives each point its own joint. Sorting is done with PACK_HEAD, so a first point's entry there can take this mark,
// which says that its ribbon needs a walk. No other work-item reads that entry.
#define NEEDS_WALK UINT_MAX

kernel void find_joints(JOB_PARAMETERS) {
    PackJob job = JOB;
    uint draw_index = (uint)get_global_id(0);
    if (draw_index < pack_drawn_count(job.rules)) {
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
    if (draw_index < pack_drawn_count(job.rules)) {
        uint row = pack_scratch_at(&job, PACK_ORDER, draw_index);
        if (pack_scratch_at(&job, PACK_HEAD, row) == NEEDS_WALK) {
            PackWalk walk = pack_begin_walk(&job);
            pack_walk_ribbon(&walk, row);
        }
    }
}

// Runs a work-item for each record. On a GPU, a group passes its records through local memory a few words at a time,
// so that neighbouring work-items write neighbouring words.
enum { SLAB_WORDS = 32 };

kernel void pack_records(JOB_PARAMETERS, global uint *records) {
    PackJob job = JOB;
    const uint record_words = job.rules->record_words;
    const uint record_count = pack_drawn_count(job.rules) * job.rules->records_per_particle;
    const uint number = (uint)get_global_id(0);
    records += ARGUMENTS(PackArguments)->target;
    PackRecord record;
#ifdef DEVICE_IS_CPU
    if (number < record_count) {
        pack_record_begin(&job, &record, number);
        for (uint i = 0; i < record_words; i++) {
            records[(ulong)number * record_words + i] = pack_record_word(&job, &record, i);
        }
    }
#else
    local uint slab[PACK_GROUP_SIZE][SLAB_WORDS + 1]; // The odd pitch spreads a column over the banks.
    const uint first = number - ITEM;
    const uint count = first < record_count ? min(record_count - first, ITEMS) : 0U;
    if (number < record_count) {
        pack_record_begin(&job, &record, number);
    }
    for (uint done = 0; done < record_words; done += SLAB_WORDS) {
        uint words = min(record_words - done, (uint)SLAB_WORDS);
        for (uint i = 0; number < record_count && i < words; i++) {
            slab[ITEM][i] = pack_record_word(&job, &record, done + i);
        }
        SYNC_GROUP();
        for (uint i = ITEM; i < count * words; i += ITEMS) {
            records[(ulong)(first + i / words) * record_words + done + i % words] = slab[i / words][i % words];
        }
        SYNC_GROUP();
    }
#endif
}

// Runs a work-item for each index.
kernel void pack_indices(JOB_PARAMETERS, global uint *indices) {
    PackJob job = JOB;
    const size_t number = get_global_id(0);
    const uint each = pack_indices_per_particle(job.rules);
    if (number < (ulong)pack_drawn_count(job.rules) * each) {
        uint draw_index = (uint)(number / each);
        uint k = (uint)(number % each);
        k = pack_is_reversed(&job, draw_index) ? pack_reversed_place(k) : k;
        uint vertex = job.rules->kind == PACK_MESHES ? k : pack_quad_corner(k);
        uint index = pack_first_vertex(job.rules, draw_index) + (pack_is_drawn(&job, draw_index) ? vertex : 0);
        indices += ARGUMENTS(PackArguments)->target;
        if (ARGUMENTS(PackArguments)->option) {
            ((global ushort *)indices)[number] = (ushort)index;
        } else {
            indices[number] = index;
        }
    }
}
