// The order of drawing and the indices, in host memory.
#include "backends/host/packing.h"

#include "vm/error.h"

static PackColumns host_columns(MoteColumns columns) {
    return (PackColumns){columns.buffer ? mote_host_column(columns, 0) : NULL, columns.stride};
}

PackJob mote_host_pack_job(const MotePacking *packing) {
    return (PackJob){&packing->rules,
                     packing->parts,
                     packing->ranges,
                     host_columns(packing->elements),
                     host_columns(packing->scratch),
                     host_columns(packing->mesh)};
}

// Sorts items that each hold a key above a row, and leaves their rows in `order`. Only the bits in which keys differ
// cost time, and keys that are in order already, as ages and ribbons often are, cost none.
static void sort_rows(MoteSorter *sorter, uint32_t *order) {
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    bool is_sorted = true;
    for (size_t i = 0; i < sorter->count; i++) {
        uint32_t key = (uint32_t)(sorter->items[i] >> 32U);
        is_sorted &= key >= highest;
        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
    }
    if (is_sorted) {
        return;
    }
    for (size_t i = 0; i < sorter->count; i++) {
        sorter->items[i] -= (uint64_t)lowest << 32U;
    }
    mote_sorter_sort(sorter, 32 - (uint32_t)__builtin_clz(highest - lowest));
    for (size_t i = 0; i < sorter->count; i++) {
        order[i] = (uint32_t)sorter->items[i];
    }
}

static bool arrange_ribbons(MoteHostBackend *host, const PackJob *job, const PackRange *range) {
    MoteSorter sorter;
    if (!mote_sorter_begin(&sorter, host, range->count)) {
        return false;
    }
    for (uint32_t i = 0; i < range->count; i++) {
        sorter.items[i] = (uint64_t)pack_ribbon_key(job, range->start + i) << 32U | (range->start + i);
    }
    sort_rows(&sorter, pack_column(job->scratch, PACK_ORDER) + range->first);
    for (uint32_t head = 0, last = 0; head < range->count; head = ++last) {
        while (last + 1 < range->count && sorter.items[last + 1] >> 32U == sorter.items[head] >> 32U) {
            last++;
        }
        for (uint32_t point = head; point <= last; point++) {
            pack_link_point(job, range->first + point, range->first + head, range->first + last);
        }
    }
    return true;
}

bool mote_host_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    PackJob job = mote_host_pack_job(packing);
    for (uint32_t number = 0; number < packing->rules.range_count; number++) {
        PackRange range = packing->ranges[number];
        uint32_t *order = pack_column(job.scratch, PACK_ORDER) + range.first;
        uint32_t *owners = pack_column(job.scratch, PACK_RANGE) + range.start;
        for (uint32_t i = 0; i < range.count; i++) {
            order[i] = range.start + i;
            owners[i] = number;
        }
        if (packing->rules.kind == PACK_RIBBONS && !arrange_ribbons((MoteHostBackend *)backend, &job, &range)) {
            return mote_fail_memory(error);
        }
    }
    return true;
}

bool mote_host_sort_packing(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    const PackRules rules = packing->rules;
    PackJob job = mote_host_pack_job(packing);
    job.rules = &rules; // A copy, which the compiler knows that nothing changes.
    if (rules.sort == PACK_UNSORTED) {
        return true;
    }
    MoteSorter sorter;
    if (!mote_sorter_begin(&sorter, (MoteHostBackend *)backend, rules.particle_count)) {
        return mote_fail_memory(error);
    }
    uint32_t *order = pack_column(job.scratch, PACK_ORDER);
    for (size_t place = 0; place < rules.particle_count; place++) {
        sorter.items[place] = (uint64_t)pack_sort_key(&job, order[place]) << 32U | order[place];
    }
    sort_rows(&sorter, order);
    return true;
}

// `size` is a constant wherever this is called.
__attribute__((always_inline)) static inline void write_indices(const MotePacking *packing, size_t size) {
    const PackRules rules = packing->rules;
    unsigned char *to = packing->indices.memory;
    PackJob job = mote_host_pack_job(packing);
    job.rules = &rules;
    size_t count = (size_t)rules.particle_count * pack_indices_of_particle(&rules);
    for (size_t i = 0; rules.kind == PACK_MESHES && i < count; i++) {
        uint32_t index = rules.first_vertex + (uint32_t)i;
        memcpy(to + i * size, &index, size); // Mote runs on little-endian processors only.
    }
    for (uint32_t place = 0; rules.kind != PACK_MESHES && place < rules.particle_count; place++) {
        uint32_t mask = pack_is_drawn(&job, place) ? UINT32_MAX : 0;
#pragma GCC unroll 6
        for (uint32_t turn = 0; turn < 6; turn++, to += size) {
            uint32_t index = pack_first_vertex(&rules, place) + (pack_quad_corner(turn) & mask);
            memcpy(to, &index, size);
        }
    }
}

void mote_host_write_indices(const MotePacking *packing) {
    if (packing->indices.size > 0 && packing->short_indices) {
        write_indices(packing, sizeof(uint16_t));
    } else if (packing->indices.size > 0) {
        write_indices(packing, sizeof(uint32_t));
    }
}
