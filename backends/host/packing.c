// Computes the draw order, the sides of ribbons and the indices of a packing, in host memory.
#include "backends/host/packing.h"

#include <assert.h>

#include "backends/packing/radix_sort.h"
#include "opcodes/lanes_scalar.h"
#include "opcodes/operators.h"
#include "vm/error.h"

#include "backends/packing/ribbons.h"

// Sorts items whose payloads are the rows in `order`, and updates `order` to match. Returns the sorted items.
static const uint64_t *sort_rows(MoteSorter sorter, uint32_t *order) {
    const uint64_t *sorted = mote_radix_sort(sorter.items, sorter.spare, sorter.count);
    for (size_t i = 0; i < sorter.count; i++) {
        order[i] = (uint32_t)sorted[i];
    }
    return sorted;
}

// Inlined in the loops below, this would have too few registers.
__attribute__((flatten, noinline)) static void link_run(const PackJob *job, uint32_t first, uint32_t last) {
    pack_link_run(job, first, last);
}

// Returns the end of the run of sorted items that have the key of the first. It gallops, since most runs are long.
static size_t find_run_end(const uint64_t *items, size_t first, size_t count) {
    const uint64_t highest = items[first] | UINT32_MAX;
    size_t last = first;
    size_t step = 1;
    for (; last + step < count && items[last + step] <= highest; step *= 2) {
        last += step;
    }
    while ((step /= 2) > 0) {
        last += last + step < count && items[last + step] <= highest ? step : 0;
    }
    return last + 1;
}

// Sorts one range by ribbon key, and links each run of equal keys into a ribbon.
static bool arrange_ribbons(MoteHostBackend *host, const PackJob *job, const PackRange *range) {
    MoteSorter sorter;
    if (!mote_sorter_begin(&sorter, host, range->count)) {
        return false;
    }
    uint64_t *item = sorter.items;
    for (uint32_t row = range->start; row < range->start + range->count; row++) {
        *item++ = (uint64_t)pack_ribbon_key(job, row) << 32U | row;
    }
    const uint64_t *sorted = sort_rows(sorter, pack_column(job->scratch, PACK_ORDER) + range->first);
    for (uint32_t head = 0, end; head < range->count; head = end) {
        end = (uint32_t)find_run_end(sorted, head, range->count);
        link_run(job, range->first + head, range->first + end - 1);
    }
    return true;
}

__attribute__((flatten)) bool mote_host_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    const PackRules rules = packing->rules;
    PackJob job = mote_host_pack_job(packing);
    job.rules = &rules; // The compiler can see that no store changes this local copy.
    for (uint32_t number = 0; number < packing->rules.range_count; number++) {
        PackRange range = packing->ranges[number];
        uint32_t *order = pack_column(job.scratch, PACK_ORDER) + range.first;
        uint32_t *owners = pack_column(job.scratch, PACK_RANGE) + range.start;
        for (uint32_t i = 0; i < range.count; i++) {
            owners[i] = number;
        }
        for (uint32_t i = 0; rules.kind != PACK_RIBBONS && i < range.count; i++) {
            order[i] = range.start + i;
        }
        if (rules.kind == PACK_RIBBONS && !arrange_ribbons((MoteHostBackend *)backend, &job, &range)) {
            return mote_fail_memory(error);
        }
    }
    return true;
}

bool mote_host_drop_invisible(MoteBackend *backend, MotePacking *packing, MoteError *error) {
    (void)backend;
    (void)error;
    const PackRules rules = packing->rules;
    PackJob job = mote_host_pack_job(packing);
    job.rules = &rules;
    uint32_t *order = pack_column(job.scratch, PACK_ORDER);
    uint32_t drawn = 0;
    for (uint32_t i = 0; i < rules.particle_count; i++) {
        uint32_t row = order[i];
        if (rules.kind == PACK_RIBBONS) {
            pack_cut_ribbon(&job, row);
        }
        order[drawn] = row;
        drawn += pack_is_visible(&job, row);
    }
    packing->rules.invisible_count = rules.particle_count - drawn;
    return true;
}

bool mote_host_sort_packing(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    const PackRules rules = packing->rules;
    PackJob job = mote_host_pack_job(packing);
    job.rules = &rules;
    if (rules.sort == PACK_UNSORTED) {
        return true;
    }
    MoteSorter sorter;
    if (!mote_sorter_begin(&sorter, (MoteHostBackend *)backend, pack_drawn_count(&rules))) {
        return mote_fail_memory(error);
    }
    uint32_t *order = pack_column(job.scratch, PACK_ORDER);
    for (size_t draw_index = 0; draw_index < sorter.count; draw_index++) {
        sorter.items[draw_index] = (uint64_t)pack_sort_key(&job, order[draw_index]) << 32U | order[draw_index];
    }
    sort_rows(sorter, order);
    return true;
}

__attribute__((flatten)) void mote_host_find_joints(const MotePacking *packing, uint32_t first_row, uint32_t end_row) {
    PackJob job = mote_host_pack_job(packing);
    assert(job.scratch.words && (job.elements.words || first_row == end_row));
    PackWalk walk = pack_begin_walk(&job);
    for (uint32_t row = first_row; row < end_row; row++) {
        pack_find_joint(&walk, row);
    }
}

// Most ribbons need no walk. The draw order shows which do, without the wait for each link that a walk has.
__attribute__((flatten)) void mote_host_walk_ribbons(const MotePacking *packing, uint32_t first, uint32_t end) {
    PackJob job = mote_host_pack_job(packing);
    assert(job.scratch.words);
    PackWalk walk = pack_begin_walk(&job);
    const uint32_t *order = pack_column(job.scratch, PACK_ORDER);
    for (const uint32_t *row = order + first; row < order + end; row++) {
        uint32_t head = *row;
        if (walk.previous[head] != head) {
            continue;
        }
        uint32_t flags = walk.joints[head];
        while (walk.next[*row] != *row) {
            flags |= walk.joints[*++row];
        }
        if (flags != 0) {
            pack_walk_ribbon(&walk, head);
        }
    }
}

// Indices. Every caller passes a constant `size`, so that each memcpy becomes one store. Mote runs on
// little-endian processors only.

#define INLINE __attribute__((always_inline)) static inline

// Writes the six indices of each quad as three pairs. The caller's `kind` and `may_reverse` are constants too.
INLINE void write_quads(const PackJob *given, unsigned char *to, size_t size, uint32_t kind, bool may_reverse) {
    PackRules rules = *given->rules;
    rules.kind = kind;
    PackJob job = *given;
    job.rules = &rules;
    // By whether a quad is drawn and reversed, which a branch would often mispredict. One that is not drawn repeats its
    // first vertex, which makes both triangles degenerate.
    enum { REVERSED = 1, DRAWN = 2 };
    uint64_t corners[3][2 * DRAWN] = {0};
    for (uint32_t k = 0; k < 6; k++) {
        corners[k / 2][DRAWN] |= (uint64_t)pack_quad_corner(k) << (size * 8 * (k % 2));
        corners[k / 2][DRAWN | REVERSED] |= (uint64_t)pack_quad_corner(pack_reversed_place(k)) << (size * 8 * (k % 2));
    }
    const uint64_t both = 1 | 1ULL << (8 * size);
    const uint64_t step = (pack_first_vertex(&rules, 1) - pack_first_vertex(&rules, 0)) * both;
    uint64_t first = pack_first_vertex(&rules, 0) * both;
    for (uint32_t draw_index = 0; draw_index < pack_drawn_count(&rules); draw_index++, first += step) {
        size_t form =
            DRAWN * (size_t)pack_is_drawn(&job, draw_index) + (may_reverse && pack_is_reversed(&job, draw_index));
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++, to += 2 * size) {
            uint64_t pair = corners[i][form] + first;
            memcpy(to, &pair, 2 * size);
            __asm__(""); // Joining the pairs into vectors would cost more than it saves.
        }
    }
}

INLINE void write_meshes(const PackJob *job, unsigned char *to, size_t size) {
    uint32_t count = job->rules->records_per_particle;
    for (uint32_t draw_index = 0; draw_index < pack_drawn_count(job->rules); draw_index++, to += count * size) {
        uint32_t first = pack_first_vertex(job->rules, draw_index);
        bool is_reversed = pack_is_reversed(job, draw_index);
        for (uint32_t k = 0; k < count; k++) {
            uint32_t index = first + (is_reversed ? pack_reversed_place(k) : k);
            memcpy(to + k * size, &index, size);
        }
    }
}

INLINE void write_indices(const MotePacking *packing, size_t size) {
    const PackRules rules = packing->rules;
    unsigned char *to = packing->indices.memory;
    assert(to);
    PackJob job = mote_host_pack_job(packing);
    job.rules = &rules;
    if (rules.kind == PACK_MESHES) {
        write_meshes(&job, to, size);
    } else if (rules.kind == PACK_RIBBONS) {
        write_quads(&job, to, size, PACK_RIBBONS, true);
    } else if (pack_may_reverse(&rules)) {
        write_quads(&job, to, size, PACK_SPRITES, true);
    } else {
        write_quads(&job, to, size, PACK_SPRITES, false);
    }
}

void mote_host_write_indices(const MotePacking *packing) {
    if (packing->indices.size > 0 && packing->short_indices) {
        write_indices(packing, sizeof(uint16_t));
    } else if (packing->indices.size > 0) {
        write_indices(packing, sizeof(uint32_t));
    }
}
