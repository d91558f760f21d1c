// Shares the records of a packing out among the threads, and puts them in the order of drawing.
//
// Gathering each column in that order would miss the cache once for every word. So records are packed as their rows
// lie, and then moved whole.
#include "backends/cpu/packing.h"

#include "backends/cpu/cpu.h"
#include "vm/error.h"
#include "vm/float_mode.h"

enum {
    TILE_BYTES = 64 * 1024,
    WORDS_PER_THREAD = 1 << 18,
    STREAMING_BYTES = 8 << 20, // More would push the particles themselves out of the cache.
};

typedef struct Share {
    const MoteCpu *cpu;
    const MotePacking *packing;
    size_t columns;
    uint32_t lanes;
    uint32_t task_count;
    bool reorders;
    void (*work)(const struct Share *share, uint32_t task);
} Share;

// What each task has of `tile_columns`, with a cache line between them, and of `tile_homes`, with its staging.
static size_t own_pointers(const Share *share) { return share->columns + MOTE_ALIGNMENT / sizeof(void *); }
static size_t home_words(const Share *share) { return share->columns * mote_home_words(share->lanes); }
static size_t own_words(const Share *share) {
    return home_words(share) + (size_t)share->packing->rules.record_words * share->lanes;
}

static uint32_t cut_at(const Share *share, uint32_t task) {
    uint32_t records = mote_packing_record_count(share->packing);
    uint32_t cut = (uint32_t)((uint64_t)records * task / share->task_count);
    if (share->packing->rules.records_per_particle > 1 || cut == 0 || cut == records) {
        return cut;
    }
    PackJob job = mote_host_pack_job(share->packing);
    const PackRange *range = &job.ranges[pack_range_at(&job, cut)];
    uint32_t index = cut - range->first;
    mote_back_to_group(share->packing, range, &index);
    return range->first + index;
}

static void pack_records(const Share *share, uint32_t index) {
    const MoteCpu *cpu = share->cpu;
    const MotePackTarget *target = &share->packing->records;
    uint32_t *homes = cpu->tile_homes + index * own_words(share);
    cpu->kernels->pack(&(MotePackTask){.packing = share->packing,
                                       .records = share->reorders ? cpu->unordered : target->memory,
                                       .staging = (unsigned char *)(homes + home_words(share)),
                                       .streams = !share->reorders && target->size >= STREAMING_BYTES,
                                       .first = cut_at(share, index),
                                       .end = cut_at(share, index + 1),
                                       .lanes = share->lanes,
                                       .columns = cpu->tile_columns + index * own_pointers(share),
                                       .homes = homes});
}

// A call to memcpy would cost more than so short a copy.
static void copy_record(unsigned char *to, const unsigned char *from, size_t size) {
    enum { PIECE = 16 };
    if (size < PIECE) {
        memcpy(to, from, size);
        return;
    }
    for (size_t done = 0; done < size; done += PIECE) {
        size_t at = done < size - PIECE ? done : size - PIECE;
        memcpy(to + at, from + at, PIECE);
    }
}

static void reorder_records(const Share *share, uint32_t index) {
    enum { BATCH = 64 };
    const PackJob job = mote_host_pack_job(share->packing);
    size_t size = job.rules->record_words * sizeof(uint32_t);
    unsigned char *records = share->packing->records.memory;
    const unsigned char *from[BATCH]; // Finding many before any is copied lets their cache misses overlap.
    for (uint32_t first = cut_at(share, index), end = cut_at(share, index + 1); first < end; first += BATCH) {
        uint32_t count = end - first < BATCH ? end - first : BATCH;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t row = pack_link(&job, PACK_ORDER, first + i);
            const PackRange *range = &job.ranges[job.rules->range_count > 1 ? pack_link(&job, PACK_RANGE, row) : 0];
            from[i] = share->cpu->unordered + (range->first + (row - range->start)) * size;
            __builtin_prefetch(from[i]);
        }
        for (uint32_t i = 0; i < count; i++) {
            copy_record(records + (first + i) * size, from[i], size);
        }
    }
}

static void work_as_job(void *argument, uint32_t index) {
    const Share *share = argument;
    MoteFloatMode mode = mote_float_mode_enter();
    share->work(share, index);
    mote_float_mode_leave(mode);
}

static void share_out(Share *share, void (*work)(const Share *, uint32_t)) {
    share->work = work;
    if (share->task_count == 1) {
        work(share, 0);
    } else {
        share->cpu->jobs.run(share->cpu->jobs.context, work_as_job, share, share->task_count);
    }
}

static bool is_drawn_as_it_lies(const MotePacking *packing) {
    const uint32_t *order = mote_host_column(packing->scratch, PACK_ORDER);
    for (const PackRange *range = packing->ranges; range < packing->ranges + packing->rules.range_count; range++) {
        for (uint32_t i = 0; i < range->count; i++) {
            if (order[range->first + i] != range->start + i) {
                return false;
            }
        }
    }
    return true;
}

static Share plan_share(const MoteCpu *cpu, const MotePacking *packing) {
    uint32_t records = mote_packing_record_count(packing);
    Share share = {.cpu = cpu,
                   .packing = packing,
                   .columns = (size_t)packing->rules.part_count + packing->rules.record_words,
                   .lanes = MOTE_LONGEST_TILE,
                   .reorders = !packing->is_sequential && packing->rules.records_per_particle == 1 &&
                               !is_drawn_as_it_lies(packing)};
    while (share.lanes > MOTE_GROUP_LANES &&
           (share.lanes / 2 >= records || share.columns * share.lanes * sizeof(uint32_t) > TILE_BYTES)) {
        share.lanes /= 2;
    }
    uint64_t worth = (uint64_t)records * share.columns / WORDS_PER_THREAD;
    share.task_count = worth >= cpu->thread_count ? cpu->thread_count : worth > 0 ? (uint32_t)worth : 1;
    return share;
}

bool mote_cpu_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    return packing->is_sequential || mote_host_arrange(backend, packing, error);
}

bool mote_cpu_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    MoteCpu *cpu = (MoteCpu *)backend;
    if (!mote_host_sort_packing(backend, packing, error)) {
        return false;
    }
    Share share = plan_share(cpu, packing);
    const MoteAllocator *allocator = &cpu->host.allocator;
    if (!mote_reserve(allocator, &cpu->tile_columns, share.task_count * own_pointers(&share), sizeof(void *)) ||
        !mote_reserve(allocator, &cpu->tile_homes, share.task_count * own_words(&share), sizeof(uint32_t)) ||
        (share.reorders && !mote_reserve(allocator, &cpu->unordered, packing->records.size, 1))) {
        return mote_fail_memory(error);
    }
    share_out(&share, pack_records);
    if (share.reorders) {
        share_out(&share, reorder_records);
    }
    mote_host_write_indices(packing);
    return true;
}
