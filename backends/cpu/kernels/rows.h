// The kernels that move words between rows and lanes: `read`, the copies that bind a block, and compaction.
#ifndef MOTE_BACKENDS_CPU_KERNELS_ROWS_H
#define MOTE_BACKENDS_CPU_KERNELS_ROWS_H

#define ALL_LANES ((uint32_t)((1U << (unsigned)LANE_COUNT) - 1))

// A lane that is inactive or outside the table loads row 0, and its word is then cleared.
LANE_FN void read_varying(const MoteCpuInstruction *ip, const MoteMachine *machine) {
    const uint16_t *mask = mote_machine_mask(machine, ip->level)->groups;
    const MoteColumnRead *reads = machine->reads + ip->first_read;
    Source indices = source_of(ip, machine, 0);
    Source starts = source_of(ip, machine, 1);
    Source counts = source_of(ip, machine, 2);
    size_t width = ip->result_count;
    EACH_VECTOR(lane) {
        uint32_t active = flags_at(mask, lane) & ALL_LANES;
        if (active == 0) {
            continue;
        }
        Li index = fetch(indices, lane);
        Li inside = lane_int_less(index ^ LANE_SIGN, fetch(counts, lane) ^ LANE_SIGN) & lane_from_flags(active);
        Li row = (fetch(starts, lane) + index) & inside;
        uint32_t rows[LANE_COUNT];
        lane_store(rows, row);
        bool consecutive = lane_to_flags(lane_int_equal(row, lane_numbers() + rows[0])) == ALL_LANES;
        for (size_t i = 0; i < width; i++) {
            const uint32_t *column = reads[i].column;
            Li words = consecutive ? lane_load(column + rows[0]) : lane_gather(column, rows);
            lane_store(result_of(ip, machine, i) + lane, words & inside);
        }
    }
}

HANDLER(run_read) {
    const MoteColumnRead *reads = machine->reads + ip->first_read;
    if (ip->index_mask) {
        if (!machine->block.in_cell_order || !read_gathered(ip, machine)) {
            read_varying(ip, machine);
        }
        return mote_run_next(ip, machine);
    }
    uint32_t index = *source_of(ip, machine, 0).words;
    uint32_t row = *source_of(ip, machine, 1).words + index;
    bool inside = index < *source_of(ip, machine, 2).words;
    for (size_t i = 0; i < ip->result_count; i++) {
        lane_store(result_of(ip, machine, i), lane_int(inside ? reads[i].column[row] : 0));
    }
    return mote_run_next(ip, machine);
}

static void ramp(uint32_t *to, uint32_t first, uint32_t increment, uint32_t count) {
    Li values = lane_numbers() * increment + first;
    for (size_t lane = 0; lane < count; lane += LANE_COUNT) {
        lane_store(to + lane, values);
        values += increment * LANE_COUNT;
    }
}

static void load_uniforms(const MoteMachine *machine, const MoteCpuPlan *plan, uint32_t instance, bool is_fresh) {
    uint32_t *scratch = machine->scratch;
    for (const MoteRegisterBinding *binding = plan->uniforms.items, *end = binding + plan->uniforms.count;
         binding < end; binding++) {
        uint32_t *to = scratch + (size_t)binding->target * MOTE_GROUP_LANES;
        if (binding->storage != MOTE_STORAGE_CONSTANT) {
            lane_store(to, lane_int(mote_instance_column(machine, binding->slot)[instance]));
        } else if (is_fresh) {
            lane_store(to, lane_int(binding->slot));
        }
    }
}

// In a packed block, each unit overwrites what the one before it wrote past its last element.
static void broadcast(uint32_t *to, const uint32_t *words, const MoteLaneBlock *block) {
    if (block->segment_count == 1) {
        ramp(to, words[block->segments[0].range->instance], 0, block->lanes);
    } else if (block->layout == MOTE_LAYOUT_LANES) {
        for (size_t lane = 0, used = block->used; lane < used; lane++) {
            to[lane] = words[block->instances[lane]];
        }
    } else if (block->layout == MOTE_LAYOUT_IN_PLACE) {
#pragma GCC unroll 4
        for (size_t group = 0, count = mote_groups_for(block->used); group < count; group++) {
            Li word = lane_int(words[block->instances[group]]);
            for (size_t lane = 0; lane < MOTE_GROUP_LANES; lane += LANE_COUNT) {
                lane_store(to + group * MOTE_GROUP_LANES + lane, word);
            }
        }
    } else {
#pragma GCC unroll 4
        for (size_t i = 0, count = block->unit_count; i < count; i++) {
            lane_store(to + block->unit_lanes[i], lane_int(words[block->instances[i]]));
        }
    }
}

HANDLER(run_broadcast) {
    broadcast(result_of(ip, machine, 0), mote_instance_column(machine, ip->slot), &machine->block);
    return mote_run_next(ip, machine);
}

// Copies whole vectors, so it may read and write past `count`.
LANE_FN void copy_lanes(uint32_t *to, const uint32_t *from, size_t count) {
    for (size_t lane = 0; lane < count; lane += LANE_COUNT) {
        lane_store(to + lane, lane_load(from + lane));
    }
}

static void fetch_units(uint32_t *to, const uint32_t *column, const MoteLaneBlock *block) {
#pragma GCC unroll 4
    for (size_t i = 0, count = block->unit_count; i < count; i++) {
        lane_store(to + block->unit_lanes[i], lane_load(column + block->rows[i]));
    }
}

static void store_units(uint32_t *column, const uint32_t *from, const MoteLaneBlock *block) {
#pragma GCC unroll 4
    for (size_t i = 0, count = block->unit_count; i < count; i++) {
        lane_store(column + block->rows[i], lane_load(from + block->unit_lanes[i]));
    }
}

static uint32_t count_flags(const uint16_t *flags, uint32_t groups) {
    enum { WORD_GROUPS = sizeof(uint64_t) / sizeof *flags };
    int count = 0;
    size_t group = 0;
#pragma GCC unroll 4
    for (uint64_t word = 0; group + WORD_GROUPS <= groups; group += WORD_GROUPS) {
        memcpy(&word, flags + group, sizeof word);
        count += __builtin_popcountll(word);
    }
    for (; group < groups; group++) {
        count += __builtin_popcount(flags[group]);
    }
    return (uint32_t)count;
}

// Moves one vector of each column back by `behind` rows. If `filters` is set, only the lanes flagged in `kept` move,
// side by side. With two streams for each column, there are too many for the processor to prefetch by itself.
TEMPLATE void move_back(MoteColumns columns, uint32_t *words, size_t behind, bool filters, bool prefetches,
                        uint32_t kept) {
#pragma GCC unroll 2
    for (uint32_t *end = words + columns.count * columns.stride; words < end; words += columns.stride) {
        if (prefetches) {
            mote_prefetch(words, 4 * (size_t)MOTE_ALIGNMENT);
            mote_prefetch(words - behind, 4 * (size_t)MOTE_ALIGNMENT);
        }
        lane_store(words - behind, filters ? lane_compress(lane_load(words), kept) : lane_load(words));
    }
}

// Moves `count` rows of each column back by at least one vector. `count` is a whole number of vectors. An unaligned
// store costs twice as much, so only the first and last stores are unaligned.
TEMPLATE void move_run_back(MoteColumns columns, uint32_t *words, size_t behind, size_t count, bool prefetches) {
    move_back(columns, words, behind, false, prefetches, 0);
    for (size_t lane = (behind - 1) % LANE_COUNT + 1; lane < count - LANE_COUNT; lane += LANE_COUNT) {
        move_back(columns, words + lane, behind, false, prefetches, 0);
    }
    move_back(columns, words + count - LANE_COUNT, behind, false, prefetches, 0);
}

// Stream compaction in place. No store reaches past the vector that was just loaded, so no unread row is overwritten. A
// branch on each vector's flags would be unpredictable, so only long stretches with no killed row take a faster path.
TEMPLATE uint32_t compact_rows(MoteColumns columns, uint32_t row, uint32_t shift, const uint16_t *killed,
                               uint32_t groups, bool prefetches) {
    enum { STRETCH = 64 };
    uint32_t *first = mote_host_column(columns, 0) + row;
    size_t behind = shift;
    size_t end = (size_t)groups * MOTE_GROUP_LANES;
    size_t lane = 0;
    while (behind == 0 && lane < end && (flags_at(killed, lane) & ALL_LANES) == 0) {
        lane += LANE_COUNT;
    }
    while (lane < end) {
        uint64_t flags = 1;
        if (lane % STRETCH == 0 && lane + STRETCH <= end && behind >= LANE_COUNT) {
            memcpy(&flags, killed + lane / MOTE_GROUP_LANES, sizeof flags);
        }
        if (flags == 0) {
            move_run_back(columns, first + lane, behind, STRETCH, prefetches);
            lane += STRETCH;
        } else {
            uint32_t removed = flags_at(killed, lane) & ALL_LANES;
            move_back(columns, first + lane, behind, true, prefetches, removed ^ ALL_LANES);
            behind += (size_t)__builtin_popcount(removed);
            lane += LANE_COUNT;
        }
    }
    return (uint32_t)behind - shift;
}

// Rows that move far have left the nearest caches since the update was there.
static uint32_t compact(MoteColumns columns, uint32_t row, uint32_t shift, const uint16_t *killed, uint32_t groups) {
    enum { FAR_ROWS = 2048 };
    return shift >= FAR_ROWS ? compact_rows(columns, row, shift, killed, groups, true)
                             : compact_rows(columns, row, shift, killed, groups, false);
}

#endif
