// Divides the records of a packing among the threads, and puts them in draw order.
//
// Gathering each column in draw order would miss the cache for every word. So records are packed in row order, and then
// moved whole. A packing of one small tile is sorted by the kernel instead.
#include "backends/cpu/kernels/pack_task.h"
#include "backends/cpu/schedule/scheduler.h"
#include "vm/error.h"

// The columns of a tile should fit in this much cache.
enum { TILE_BYTES = 64 * 1024 };

typedef struct PackRun {
    const MoteCpu *cpu;
    const MotePacking *packing;
    size_t columns; // The number of columns in a tile: one for each part, and one for each word of a record.
    uint32_t lanes; // The length of a tile.
    uint32_t
        records; // Those that the kernel packs, which include invisible particles unless they are meshes' vertices.
    uint32_t task_count;
    bool sorts_in_tile;
    bool reorders; // The draw order is not the row order, so the records are moved in a second pass.
} PackRun;

// These give the size of one task's part of the scratch memory. A cache line separates the tasks' pointers, and a
// task's words include its staging buffer.
static size_t task_pointers(const PackRun *run) { return run->columns + MOTE_ALIGNMENT / sizeof(void *); }
static size_t flag_words(const PackRun *run) { return mote_round_to_groups(run->packing->rules.record_words); }
static size_t scratch_words(const PackRun *run) {
    return ((size_t)run->packing->rules.part_count + MOTE_TILE_EXTRA_COLUMNS) * mote_tile_stride(run->lanes) +
           flag_words(run);
}
static size_t task_words(const PackRun *run) {
    return scratch_words(run) + (size_t)run->packing->rules.record_words * run->lanes;
}

// Returns a task's first record. For whole particles, that is at the start of a lane group of rows.
static uint32_t task_start(const PackRun *run, uint32_t task) {
    if (task == 0 || task == run->task_count) {
        return task == 0 ? 0 : run->records;
    }
    uint32_t start = (uint32_t)((uint64_t)run->records * task / run->task_count);
    if (run->packing->rules.records_per_particle > 1) {
        return start;
    }
    PackJob job = mote_host_pack_job(run->packing);
    const PackRange *range = &job.ranges[pack_range_at(&job, start)];
    uint32_t index = start - range->first;
    mote_round_down_to_group(run->packing, range, &index);
    return range->first + index;
}

// Returns the first draw index of a task, for the work that goes in draw order.
static uint32_t first_drawn(const PackRun *run, uint32_t task) {
    return (uint32_t)((uint64_t)pack_drawn_count(&run->packing->rules) * task / run->task_count);
}

static void find_joints(void *argument, uint32_t index) {
    const PackRun *run = argument;
    PackJob job = mote_host_pack_job(run->packing);
    uint32_t first = task_start(run, index);
    uint32_t end = task_start(run, index + 1);
    for (const PackRange *range = &job.ranges[pack_range_at(&job, first)]; first < end; range++) {
        uint32_t skipped = first - range->first;
        uint32_t count = range->count - skipped < end - first ? range->count - skipped : end - first;
        run->cpu->kernels->find_joints(run->packing, range->start + skipped, range->start + skipped + count);
        first += count;
    }
}

static void walk_ribbons(void *argument, uint32_t index) {
    const PackRun *run = argument;
    mote_host_walk_ribbons(run->packing, first_drawn(run, index), first_drawn(run, index + 1));
}

static void pack_records(void *argument, uint32_t index) {
    const PackRun *run = argument;
    const MoteCpu *cpu = run->cpu;
    const MotePackTarget *target = &run->packing->records;
    uint32_t *scratch = cpu->tile_scratch + index * task_words(run);
    cpu->kernels->pack(&(MotePackTask){.packing = run->packing,
                                       .records = run->reorders ? cpu->unordered : target->memory,
                                       .staging = (unsigned char *)(scratch + scratch_words(run)),
                                       .non_temporal = !run->reorders && target->size >= cpu->tuning.non_temporal_bytes,
                                       .sorts = run->sorts_in_tile,
                                       .first = task_start(run, index),
                                       .end = task_start(run, index + 1),
                                       .lanes = run->lanes,
                                       .columns = cpu->tile_columns + index * task_pointers(run),
                                       .is_float = scratch,
                                       .scratch = scratch + flag_words(run)});
}

// Moves the records with the draw indices from `first` up to `end`. The caller's `has_one_range` is a constant.
__attribute__((always_inline)) static inline void move_records(const PackRun *run, size_t first, size_t end,
                                                               bool has_one_range) {
    enum { CHUNK = 64 };
    const PackJob job = mote_host_pack_job(run->packing);
    const size_t size = job.rules->record_words * sizeof(uint32_t);
    const unsigned char *unordered = run->cpu->unordered;
    const uint32_t start = job.ranges->start;
    unsigned char *to = (unsigned char *)run->packing->records.memory + first * size;
    const uint32_t *order = pack_column(job.scratch, PACK_ORDER);
    const unsigned char *from[CHUNK]; // Finding many records before copying any lets their cache misses overlap.
    for (; first < end; first += CHUNK) {
        size_t count = end - first < CHUNK ? end - first : CHUNK;
        for (size_t i = 0; i < count; i++) {
            uint32_t row = order[first + i];
            const PackRange *range = has_one_range ? NULL : &job.ranges[pack_scratch_at(&job, PACK_RANGE, row)];
            from[i] = unordered + (has_one_range ? row - start : range->first + (row - range->start)) * size;
            __builtin_prefetch(from[i]);
        }
        for (size_t i = 0; i < count; i++, to += size) {
            mote_copy_record(to, from[i], size);
        }
    }
}

static void reorder_records(void *argument, uint32_t index) {
    const PackRun *run = argument;
    if (run->packing->rules.range_count == 1) {
        move_records(run, first_drawn(run, index), first_drawn(run, index + 1), true);
    } else {
        move_records(run, first_drawn(run, index), first_drawn(run, index + 1), false);
    }
}

static bool is_drawn_in_row_order(const MotePacking *packing) {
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

// Decides all that does not depend on the draw order.
static PackRun plan_tiles(const MoteCpu *cpu, const MotePacking *packing) {
    const PackRules *rules = &packing->rules;
    PackRun run = {.cpu = cpu,
                   .packing = packing,
                   .columns = (size_t)rules->part_count + rules->record_words,
                   .records =
                       rules->records_per_particle > 1 ? mote_packing_record_count(packing) : rules->particle_count,
                   .lanes = MOTE_MAX_TILE_LANES};
    while (run.lanes > MOTE_GROUP_LANES && run.columns * run.lanes * sizeof(uint32_t) > TILE_BYTES) {
        run.lanes /= 2;
    }
    run.lanes = run.records < run.lanes ? mote_round_to_groups(run.records) : run.lanes;
    run.sorts_in_tile = packing->is_unlinked && rules->sort != PACK_UNSORTED && run.records <= run.lanes &&
                        run.records <= MOTE_MAX_TILE_SORT;
    return run;
}

// Each column of a small instance is a cache line of its own, which the processor cannot foresee. Fetching them now
// overlaps those misses with the ones of starting the render program and the kernel.
static void prefetch_ranges(const MotePacking *packing) {
    enum { MAX_LINES = 32 }; // For each column. Any more would evict each other before they are used.
    uint32_t rows[MAX_LINES];
    uint32_t *end = rows;
    for (uint32_t i = 0; i < packing->rules.range_count && end < rows + MAX_LINES; i++) {
        const PackRange *range = &packing->ranges[i];
        for (uint32_t done = 0; done < range->count && end < rows + MAX_LINES; done += MOTE_GROUP_LANES) {
            *end++ = range->start + done;
        }
    }
    for (const PackPart *part = packing->parts; part < packing->parts + packing->rules.part_count; part++) {
        if (part->source.from == PACK_FROM_ELEMENT && !part->repeats_first_corner) {
            const uint32_t *column = mote_host_column(packing->elements, part->source.index);
            for (const uint32_t *row = rows; row < end; row++) {
                __builtin_prefetch(column + *row);
            }
        }
    }
}

bool mote_cpu_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    prefetch_ranges(packing);
    return mote_packing_is_sequential(packing) || plan_tiles((MoteCpu *)backend, packing).sorts_in_tile ||
           mote_host_arrange(backend, packing, error);
}

bool mote_cpu_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error) {
    MoteCpu *cpu = (MoteCpu *)backend;
    PackRun run = plan_tiles(cpu, packing);
    if (!run.sorts_in_tile && !mote_packing_is_sequential(packing)) {
        if (!mote_host_sort_packing(backend, packing, error)) {
            return false;
        }
        run.reorders = packing->rules.records_per_particle == 1 &&
                       (packing->rules.invisible_count > 0 || !is_drawn_in_row_order(packing));
    }
    uint64_t words = (uint64_t)run.records * run.columns;
    run.task_count = run.sorts_in_tile ? 1 : mote_cpu_threads_for(cpu, words, cpu->tuning.pack_words_per_thread);
    const MoteAllocator *allocator = &cpu->host.allocator;
    if (!mote_reserve(allocator, &cpu->tile_columns, run.task_count * task_pointers(&run), sizeof(void *)) ||
        !mote_reserve(allocator, &cpu->tile_scratch, run.task_count * task_words(&run), sizeof(uint32_t)) ||
        (run.reorders &&
         !mote_reserve(allocator, &cpu->unordered, run.records, packing->rules.record_words * sizeof(uint32_t)))) {
        return mote_fail_memory(error);
    }
    if (pack_needs_sides(&packing->rules)) {
        mote_run_jobs(&cpu->jobs, find_joints, &run, run.task_count);
        mote_run_jobs(&cpu->jobs, walk_ribbons, &run, run.task_count);
    }
    mote_run_jobs(&cpu->jobs, pack_records, &run, run.task_count);
    if (run.reorders) {
        mote_run_jobs(&cpu->jobs, reorder_records, &run, run.task_count);
    }
    mote_host_write_indices(packing);
    cpu->has_ended_at_last_row |= words > cpu->tuning.cached_words;
    return true;
}
