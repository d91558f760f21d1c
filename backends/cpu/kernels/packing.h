// Packs render streams, one tile at a time. A part is one component of a stream in a record.
//
// For each tile, the kernel finds the column of every part, computes the derived parts, converts and joins the parts
// into a column for each word of a record, and transposes those columns into records. A column is used in place
// wherever it needs no copy or conversion.
#ifndef MOTE_BACKENDS_CPU_KERNELS_PACKING_H
#define MOTE_BACKENDS_CPU_KERNELS_PACKING_H

#include "backends/cpu/kernels/pack_derive.h"
#include "backends/cpu/kernels/pack_sort.h"
#include "backends/cpu/kernels/write_records.h"

TEMPLATE Li part_bits(PackPart part, Li source) {
    return pack_convert(source, part.scalar, part.format) << (part.offset % 4 * 8);
}

LANE_FN bool is_plain_float(const PackPart *part) {
    return part->scalar == PACK_OF_FLOAT && part->format == PACK_AS_FLOAT;
}

// Fills in the inputs that are the same in every tile. Inputs and words that have no part are zeros.
static void begin_columns(PackTile *restrict tile) {
    const PackRules *rules = tile->job.rules;
    uint32_t *zeros = tile_result(tile, PACK_VALUES);
    fill_lanes(zeros, 0, tile->task.lanes);
    UNROLL_VALUES
    for (size_t i = 0; i < PACK_INPUTS; i++) {
        tile->inputs[i] = zeros;
    }
    for (size_t word = 0, count = rules->record_words; word < count; word++) {
        tile->words[word] = zeros;
        tile->task.is_float[word] = 0;
    }
    for (const PackPart *part = tile->job.parts + rules->input_count; part < tile->job.parts + rules->part_count;
         part++) {
        tile->task.is_float[part->offset / sizeof(uint32_t)] = varies(part) && is_plain_float(part) ? UINT32_MAX : 0;
    }
    for (size_t i = 0, count = rules->input_count; i < count; i++) {
        const PackPart *part = &tile->job.parts[i];
        tile->task.columns[i] = tile_scratch(tile, i);
        if (!varies(part)) {
            fill_lanes(tile_scratch(tile, i), part->source.index, tile->task.lanes);
        }
    }
}

// Finding the columns

LANE_FN void gather_all(uint32_t *to, const uint32_t *column, const uint32_t *rows, size_t count) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < count; lane++) {
        to[lane] = column[rows[lane]];
    }
}

LANE_FN uint32_t max_records(const PackTile *tile) {
    return tile->task.end - tile->first < tile->task.lanes ? tile->task.end - tile->first : tile->task.lanes;
}

LANE_FN bool is_fetched(const PackPart *part) {
    return varies(part) && part->source.from != PACK_FROM_DERIVED && !part->repeats_first_corner;
}

TEMPLATE void fetch_each(const PackJob *job, PackSource source, uint32_t *restrict to, const uint32_t *rows,
                         const uint32_t *vertices, size_t count) {
    for (size_t lane = 0; lane < count; lane++) {
        to[lane] = pack_fetch(job, source, rows[lane], vertices[lane]);
    }
}

// Fetches a part lane by lane, with a specialised loop for each common source.
__attribute__((flatten)) static void fetch_part(const PackTile *tile, uint32_t part, const uint32_t *rows,
                                                const uint32_t *vertices) {
    const PackJob job = tile->job;
    PackSource source = job.parts[part].source;
    uint32_t *to = tile_scratch(tile, part);
    tile->task.columns[part] = to;
    if (pack_is_column(source)) {
        gather_all(to, pack_source_column(&job, source), rows, tile->count);
    } else if (source.from == PACK_FROM_MESH) {
        // If all particles have the same mesh, the tile repeats the vertices of its first particle.
        bool repeats =
            (job.rules->range_count == 1 || !job.rules->has_mesh) && job.rules->records_per_particle < tile->count;
        size_t period = repeats ? job.rules->records_per_particle : tile->count;
        fetch_each(&job, (PackSource){PACK_FROM_MESH, source.index}, to, rows, vertices, period);
        for (size_t done = period; done < tile->count; done *= 2) {
            memcpy(to + done, to, (done < tile->count - done ? done : tile->count - done) * sizeof *to);
        }
    } else if ((source.from == PACK_FROM_PREVIOUS || source.from == PACK_FROM_NEXT) &&
               pack_is_column(job.rules->position[source.index])) {
        gather_all(to, pack_column(job.scratch, source.from == PACK_FROM_NEXT ? PACK_NEXT : PACK_PREVIOUS), rows,
                   tile->count);
        gather_all(to, pack_source_column(&job, job.rules->position[source.index]), to, tile->count);
    } else {
        fetch_each(&job, source, to, rows, vertices, tile->count);
    }
}

// Fetches the parts whose sources are not plain columns, such as a ribbon point's neighbours.
static void fetch_linked(const PackTile *tile, const PackRange *range) {
    uint32_t rows[MOTE_MAX_TILE_LANES + MOTE_GROUP_LANES];
    const PackRange *first = range;
    for (uint32_t lane = 0; lane < tile->count; range++) {
        uint32_t skipped = tile->first + lane - range->first;
        uint32_t count = range->count - skipped < tile->count - lane ? range->count - skipped : tile->count - lane;
        ramp(rows + lane, range->start + skipped, 1, count);
        lane += count;
    }
    for (uint32_t i = 0; i < tile->job.rules->part_count; i++) {
        PackSource source = tile->job.parts[i].source;
        if (source.from == PACK_FROM_OWNER && range == first + 1) {
            fill_lanes(tile_scratch(tile, i), first->owner[source.index], tile->count);
        } else if (is_fetched(&tile->job.parts[i]) && !pack_is_column(source)) {
            fetch_part(tile, i, rows, rows); // None of these sources uses a vertex.
        }
    }
}

// Gives the tile whole lane groups of a range that has tombstones.
static void span_tombstones(PackTile *tile) {
    uint32_t end = tile->range->first + tile->range->count;
    uint32_t limit = (end < tile->task.end ? end : tile->task.end) - tile->first;
    // The first `limit` rows cannot have too many records, so they are counted at once.
    tile->count = (limit < tile->task.lanes ? limit : tile->task.lanes) / MOTE_GROUP_LANES * MOTE_GROUP_LANES;
    tile->records = tile->count - count_flags(tile->tombstones, tile->count / MOTE_GROUP_LANES);
    for (; tile->records < limit && tile->count < tile->task.lanes; tile->count += MOTE_GROUP_LANES) {
        tile->records += mote_particles_in_group(tile->tombstones[tile->count / MOTE_GROUP_LANES]);
    }
    tile->records = tile->records < limit ? tile->records : limit;
}

// Gives the tile a part of one range, or as many whole ranges as fit. Returns the last range.
static const PackRange *span_ranges(PackTile *tile) {
    const PackRange *last = tile->range;
    uint32_t limit = max_records(tile);
    uint32_t count = last->count - tile->skipped;
    if (tile->first + limit == tile->job.rules->particle_count && !tile->task.packing->tombstones) {
        last = tile->job.ranges + tile->job.rules->range_count - 1;
        count = limit;
    }
    while (count < limit && count + last[1].count <= limit && !mote_tombstones_in(tile->task.packing, last + 1)) {
        count += (++last)->count;
    }
    tile->records = tile->count = count < limit ? count : limit;
    return last;
}

// One vector of rows, and the lane of the tile that it goes to.
typedef struct TileMove {
    uint32_t row;
    uint32_t lane;
} TileMove;

enum { GATHERED_TOGETHER = 4 }; // The columns that share one pass over the moves.

// Each vector may overwrite the unused end of the one before it.
TEMPLATE void move_vectors(uint32_t *const *restrict to, const uint32_t *const *restrict from, size_t columns,
                           const TileMove *move, const TileMove *end) {
    for (; move < end; move++) {
        TileMove own = *move;
#pragma GCC unroll 4
        for (size_t i = 0; i < columns; i++) {
            lane_store(to[i] + own.lane, lane_load(from[i] + own.row));
        }
    }
}

LANE_FN bool is_loaded(const PackPart *part) { return pack_is_column(part->source) && !part->repeats_first_corner; }

// Copies the columns of several ranges side by side.
__attribute__((noinline)) static void gather_ranges(const PackTile *restrict tile, const PackRange *first,
                                                    const PackRange *last, uint32_t skipped) {
    TileMove moves[MOTE_MAX_TILE_LANES];
    TileMove *end = moves;
    for (const PackRange *range = first; range <= last; range++, skipped = 0) {
        for (uint32_t i = skipped; i < range->count; i += LANE_COUNT) {
            *end++ = (TileMove){range->start + i, range->first + i - tile->first};
        }
    }
    uint32_t *to[GATHERED_TOGETHER];
    const uint32_t *from[GATHERED_TOGETHER];
    size_t pending = 0;
    const PackPart *parts = tile->job.parts;
    for (size_t i = 0, count = tile->job.rules->part_count; i < count; i++) {
        if (!is_loaded(&parts[i])) {
            continue;
        }
        tile->task.columns[i] = to[pending] = tile_scratch(tile, i);
        from[pending] = pack_source_column(&tile->job, parts[i].source);
        if (++pending == GATHERED_TOGETHER) {
            move_vectors(to, from, GATHERED_TOGETHER, moves, end);
            pending = 0;
        }
    }
    if (pending >= 2) {
        move_vectors(to + pending - 2, from + pending - 2, 2, moves, end);
    }
    if (pending % 2 == 1) {
        move_vectors(to, from, 1, moves, end);
    }
}

// Finds the columns of the next tile of particles. Those of one range are used in place, and those of several are
// copied.
static void load_particles(PackTile *tile) {
    const PackRange *first = tile->range;
    const PackRange *last = first;
    uint32_t skipped = tile->skipped;
    tile->tombstones = mote_tombstones_in(tile->task.packing, first);
    if (tile->tombstones) {
        tile->tombstones += skipped / MOTE_GROUP_LANES;
        span_tombstones(tile);
    } else {
        last = span_ranges(tile);
    }
    bool ends_range = tile->first + tile->records == last->first + last->count;
    tile->range = last + ends_range;
    tile->skipped = ends_range ? 0 : skipped + tile->count;

    if (first != last) {
        gather_ranges(tile, first, last, skipped);
    }
    for (uint32_t i = 0; first == last && i < tile->job.rules->part_count; i++) {
        if (is_loaded(&tile->job.parts[i])) {
            tile->task.columns[i] = pack_source_column(&tile->job, tile->job.parts[i].source) + first->start + skipped;
        }
    }
    if (!tile->task.packing->is_unlinked) {
        fetch_linked(tile, first);
    }
}

static void load_mesh_vertices(PackTile *tile) {
    const PackJob *job = &tile->job;
    uint32_t rows[MOTE_MAX_TILE_LANES];
    uint32_t vertices[MOTE_MAX_TILE_LANES];
    uint32_t each = job->rules->records_per_particle;
    const uint32_t *order = pack_column(job->scratch, PACK_ORDER) + tile->first / each;
    tile->records = tile->count = max_records(tile);
    for (uint32_t lane = 0, vertex = tile->first % each; lane < tile->count; lane++) {
        rows[lane] = *order;
        vertices[lane] = vertex++;
        order += vertex == each;
        vertex = vertex == each ? 0 : vertex;
    }
    for (uint32_t i = 0; i < job->rules->part_count; i++) {
        if (is_fetched(&job->parts[i])) {
            fetch_part(tile, i, rows, vertices);
        }
    }
}

// Making the words

LANE_FN bool needs_no_conversion(const PackPart *part) {
    return is_plain_float(part) || (part->scalar == PACK_OF_INT && part->format == PACK_AS_INT);
}

// Converts a part and merges its bits with `others`.
TEMPLATE void join_part(PackPart part, uint32_t *to, const uint32_t *from, const uint32_t *others, size_t count) {
    for (size_t lane = 0; lane < count; lane += LANE_COUNT) {
        lane_store(to + lane, lane_load(others + lane) | part_bits(part, lane_load(from + lane)));
    }
}

__attribute__((flatten, noinline)) static void join_any_part(const PackPart *given, uint32_t *to, const uint32_t *from,
                                                             const uint32_t *others, size_t count) {
    const PackPart part = *given;
    // The two common conversions get specialised loops.
    if (part.scalar == PACK_OF_FLOAT && part.format == PACK_AS_UNORM8) {
        join_part((PackPart){.offset = part.offset, .format = PACK_AS_UNORM8}, to, from, others, count);
    } else if (part.scalar == PACK_OF_FLOAT && part.format == PACK_AS_HALF) {
        join_part((PackPart){.offset = part.offset, .format = PACK_AS_HALF}, to, from, others, count);
    } else {
        join_part(part, to, from, others, count);
    }
}

// Returns the column of a part that varies, times its factor.
LANE_FN const uint32_t *scaled_column(const PackTile *restrict tile, size_t number) {
    const PackPart *part = &tile->job.parts[number];
    const uint32_t *column =
        part->source.from == PACK_FROM_DERIVED ? tile_value(tile, part->source.index) : tile->task.columns[number];
    if (bits_of(part->factor) == bits_of(1.0F)) {
        return column;
    }
    uint32_t *scaled = tile_scratch(tile, number);
    for (size_t lane = 0; lane < tile->count; lane += LANE_COUNT) {
        lane_store(scaled + lane, pack_times(lane_load(column + lane), part->factor));
    }
    return scaled;
}

// Each word is assembled in the scratch column of its first part that varies.
__attribute__((noinline)) static void make_words(const PackTile *restrict tile) {
    const PackRules *rules = tile->job.rules;
    const uint32_t **restrict words = tile->words;
    size_t constant_lanes = tile->first == tile->task.first ? tile->task.lanes : 0; // A constant is filled in once.
    uint32_t *made = NULL;
    size_t made_word = SIZE_MAX;
    for (size_t i = rules->input_count, end = rules->part_count, last_word = SIZE_MAX; i < end; i++) {
        const PackPart *part = &tile->job.parts[i];
        size_t word = part->offset / sizeof(uint32_t);
        bool is_first = word != last_word;
        last_word = word;
        if (part->repeats_first_corner) {
            words[word] = words[word % pack_corner_words(rules)];
            continue;
        }
        if (!varies(part)) {
            fill_lanes(tile_scratch(tile, i), part->source.index, constant_lanes);
            words[word] = tile_scratch(tile, i);
            continue;
        }
        const uint32_t *column = scaled_column(tile, i);
        if (needs_no_conversion(part)) {
            words[word] = column;
            continue;
        }
        made = word == made_word ? made : tile_scratch(tile, i);
        made_word = word;
        join_any_part(part, made, column, is_first ? tile_result(tile, PACK_VALUES) : words[word], tile->count);
        words[word] = made;
    }
}

LANE_FN RecordColumns columns_of(const PackTile *tile) {
    return (RecordColumns){tile->words, tile->task.is_float, tile->job.rules->record_words, tile->count,
                           tile->tombstones};
}

// Writes the only tile of a packing in draw order.
static void write_sorted(const PackTile *tile) {
    size_t size = tile->job.rules->record_words * sizeof(uint32_t);
    uint8_t order[MOTE_MAX_TILE_SORT];
    sort_lanes(&tile->job, order);
    RecordColumns columns = columns_of(tile);
    write_records(tile->task.staging, &columns);
    unsigned char *to = tile->task.records;
    const unsigned char *staging = tile->task.staging;
    for (size_t i = 0, count = tile->count; i < count; i++, to += size) {
        mote_copy_record(to, staging + order[i] * size, size);
    }
}

// Writes the staged records past the cache. Meanwhile the next tile's rows come in from memory, a column at a time.
static void stream_and_prefetch(const PackTile *tile, unsigned char *records, size_t size) {
    enum { PIECE_BYTES = 2048 };
    size_t done = (0 - (uintptr_t)records) % MOTE_ALIGNMENT;
    done = done < size ? done : size;
    stream_bytes(records, tile->task.staging, done);
    for (size_t i = 0; tile->skipped > 0 && i < tile->job.rules->part_count; i++) {
        if (is_loaded(&tile->job.parts[i])) {
            for (size_t lane = 0; lane < tile->count; lane += MOTE_GROUP_LANES) {
                mote_prefetch(tile->task.columns[i] + lane, tile->count * sizeof(uint32_t));
            }
            size_t piece = size - done < PIECE_BYTES ? size - done : PIECE_BYTES;
            stream_bytes(records + done, tile->task.staging + done, piece);
            done += piece;
        }
    }
    stream_bytes(records + done, tile->task.staging + done, size - done);
}

// Tombstones are written too, and then overwritten by the next record. A tile that ends a task or a range has no next
// record, so it goes through the staging buffer.
static void write_tile(const PackTile *tile) {
    size_t width = tile->job.rules->record_words;
    unsigned char *records = tile->task.records + tile->first * width * sizeof(uint32_t);
    size_t size = tile->records * width * sizeof(uint32_t);
    bool is_staged = tile->task.non_temporal ||
                     (tile->tombstones && (tile->skipped == 0 || tile->first + tile->records == tile->task.end));
    RecordColumns columns = columns_of(tile);
    write_records(is_staged ? tile->task.staging : records, &columns);
    if (tile->task.non_temporal) {
        stream_and_prefetch(tile, records, size);
    } else if (is_staged) {
        memcpy(records, tile->task.staging, size);
    }
}

static void pack(const MotePackTask *task) {
    const PackRules *rules = &task->packing->rules;
    PackTile tile; // An initializer would clear the inputs, only for them to be set again.
    tile.job = mote_host_pack_job(task->packing);
    tile.task = *task;
    tile.words = task->columns + rules->part_count;
    tile.stride = mote_tile_stride(task->lanes);
    tile.results = tile_scratch(&tile, rules->part_count);
    tile.tombstones = NULL;
    tile.range = tile.job.ranges;
    tile.skipped = 0;
    if (rules->records_per_particle == 1 && task->first > 0) {
        tile.range = tile.job.ranges + pack_range_at(&tile.job, task->first);
        tile.skipped =
            mote_round_down_to_group(task->packing, tile.range, &(uint32_t){task->first - tile.range->first});
    }
    begin_columns(&tile);
    for (tile.first = task->first; tile.first < task->end; tile.first += tile.records) {
        if (rules->records_per_particle == 1) {
            load_particles(&tile);
        } else {
            load_mesh_vertices(&tile);
        }
        if (rules->needs != 0) {
            derive_values(&tile);
        }
        make_words(&tile);
        (task->sorts ? write_sorted : write_tile)(&tile);
    }
    if (task->non_temporal) {
        lane_end_streaming();
    }
}

#endif
