// Predicts which particles expire in this step from their Age and Lifetime, and hands their room to births.
//
// An entry holds a vacancy's moment in its high word, so that entries sort by time. The low word is the number of
// entries to step back towards the nearest one that is not taken, and is 0 while the entry itself is not. Those steps
// are shortened as they are followed, as in a disjoint-set forest.
#include "runtime/step/vacancies.h"

#include "runtime/storage/run_ahead.h"
#include "runtime/storage/sort.h"

static uint64_t entry_of(uint32_t moment, uint32_t steps_back) { return (uint64_t)moment << 32U | steps_back; }
static uint32_t moment_of(uint64_t entry) { return (uint32_t)(entry >> 32U); }
static uint32_t steps_back_of(uint64_t entry) { return (uint32_t)entry; }

// Reading lifetimes. They come in pieces that span instances, which bounds the memory that counts toward the
// limit. A device sends all pieces at once, into scratch memory.

enum { PIECE_ROWS = 1 << 16, BLOCK_ROWS = 1 << 10 };
enum { AGE_COLUMN, LIFETIME_COLUMN, DELTA_TIME_COLUMN, COLUMN_COUNT };

typedef struct Reader {
    MoteBatch *batch;
    const MoteStore *store;
    const MoteFullInstance *end;
    bool are_newborn;
    MoteError *error;

    // The current piece.
    const uint32_t *words;
    size_t stride;
    uint32_t row_count;
    uint32_t next_row;
    size_t entry_count; // The number of entries of MoteWorkScratch.vacancies that are in use.
} Reader;

// Returns how many of the slots are needed.
static uint32_t list_slots(const MoteStore *store, bool are_newborn, uint32_t slots[COLUMN_COUNT]) {
    slots[AGE_COLUMN] = store->emitter.age_slot;
    slots[LIFETIME_COLUMN] = store->emitter.lifetime_slot;
    slots[DELTA_TIME_COLUMN] = store->table->layout.slot_count;
    return are_newborn ? COLUMN_COUNT : DELTA_TIME_COLUMN;
}

bool mote_request_lifetimes(MoteBatch *batch, const MoteStore *store, const MoteFullInstance *instances, uint32_t count,
                            bool are_newborn, MoteError *error) {
    const MotePool *pool = &store->pool;
    MoteRange *ranges = batch->scratch.aux_ranges;
    uint32_t slots[COLUMN_COUNT];
    MoteHostRows rows = {batch, mote_pool_columns(pool, 0, store->table->layout.slot_count + 1), slots,
                         list_slots(store, are_newborn, slots), .ranges = ranges};
    for (const MoteFullInstance *full = instances; full < instances + count; full++) {
        uint32_t instance = full->all.instance;
        uint32_t first = full->vacancies.examined_rows;
        ranges[rows.range_count] =
            (MoteRange){instance, pool->starts[instance] + first, .count = pool->rows[instance] - first};
        rows.range_count += pool->rows[instance] > first;
    }
    bool requested = mote_host_rows_begin_read(&rows, &batch->ahead->lifetimes, error);
    batch->ahead->lifetime_rows = rows.staged_rows;
    return requested;
}

// Reads the piece that begins at the first row that `from` has not examined.
static bool read_piece(Reader *reader, const MoteFullInstance *from) {
    MoteBatch *batch = reader->batch;
    MoteBackend *backend = batch->backend;
    const MotePool *pool = &reader->store->pool;
    MoteMove *moves = batch->scratch.moves;
    uint32_t move_count = 0;
    uint32_t rows = 0;
    for (const MoteFullInstance *full = from; full < reader->end && rows < PIECE_ROWS; full++) {
        uint32_t first = full->found.examined_rows;
        uint32_t count = mote_min(pool->rows[full->all.instance] - first, PIECE_ROWS - rows);
        moves[move_count] = (MoteMove){rows, pool->starts[full->all.instance] + first, count};
        move_count += count > 0;
        rows += count;
    }
    uint32_t slots[COLUMN_COUNT];
    uint32_t columns = list_slots(reader->store, reader->are_newborn, slots);
    MoteColumns piece = {0};
    bool read = mote_batch_reserve_transfer(batch, columns, rows, &piece, reader->error);
    reader->words = batch->ahead ? reader->words + reader->row_count : batch->work.words;
    reader->stride = batch->ahead ? batch->ahead->lifetime_rows : (size_t)piece.stride;
    reader->row_count = rows;
    reader->next_row = 0;
    if (batch->ahead) {
        return read;
    }
    for (uint32_t c = 0; read && c < columns; c++) {
        read = backend->functions->copy(backend, mote_columns_part(piece, c, 1), mote_pool_columns(pool, slots[c], 1),
                                        moves, move_count, reader->error);
    }
    return read && backend->functions->read(backend, piece, 0, rows, batch->work.words, reader->stride, reader->error);
}

// Returns the moment at which a particle expires, if it has `seconds` of the step to live through. Age is a sum of
// rounded steps, so the lifetime is shortened a little: a birth that is due just as it ends then finds room.
static uint32_t moment_of_expiry(float age, float lifetime, float seconds, float step_seconds) {
    double until_expiry = (double)step_seconds - seconds + (lifetime * (1 - 0x1p-16) - age);
    return bits_of(mote_saturate((float)(until_expiry / step_seconds)));
}

// Makes sure that `count` more entries can be appended.
static bool reserve_entries(const Reader *reader, uint32_t count) {
    MoteBatch *batch = reader->batch;
    return mote_heap_reserve_ahead(&batch->context->heap, &batch->work.vacancies, reader->entry_count + count,
                                   sizeof(uint64_t), reader->error);
}

// Examines the instance's next rows, which are in the current piece. The test for expiry is that of particle_update.
// Few rows pass it, so it has a loop of its own that the compiler can vectorise.
static bool examine_rows(Reader *reader, MoteFullInstance *full, uint32_t count) {
    assert(count <= BLOCK_ROWS && reader->words);
    if (!reserve_entries(reader, count)) {
        return false;
    }
    MoteWorkScratch *work = &reader->batch->work;
    float step_seconds = float_of(mote_batch_column(reader->batch, MOTE_ENGINE_DELTA_TIME)[full->all.instance]);
    const uint32_t *ages = reader->words + AGE_COLUMN * reader->stride + reader->next_row;
    const uint32_t *lifetimes = reader->words + LIFETIME_COLUMN * reader->stride + reader->next_row;
    const uint32_t *own_seconds =
        reader->are_newborn ? reader->words + DELTA_TIME_COLUMN * reader->stride + reader->next_row : NULL;
    uint8_t expires[BLOCK_ROWS];
    for (uint32_t row = 0; row < count; row++) {
        expires[row] =
            float_of(ages[row]) + (own_seconds ? float_of(own_seconds[row]) : step_seconds) >= float_of(lifetimes[row]);
    }
    MoteVacancies *vacancies = &full->found;
    for (const uint8_t *at = expires; (at = memchr(at, true, (size_t)(expires + count - at))); at++) {
        uint32_t row = (uint32_t)(at - expires);
        float seconds = own_seconds ? float_of(own_seconds[row]) : step_seconds;
        uint32_t moment = moment_of_expiry(float_of(ages[row]), float_of(lifetimes[row]), seconds, step_seconds);
        work->vacancies[reader->entry_count++] = entry_of(moment, 0);
        vacancies->first_row = mote_min(vacancies->first_row, vacancies->examined_rows + row);
        vacancies->has_short_lives |= reader->are_newborn || float_of(lifetimes[row]) < step_seconds;
    }
    vacancies->examined_rows += count;
    reader->next_row += count;
    return true;
}

// Gives the instance new entries after all others: the vacancies that it has left, and those of its new rows.
static bool examine_instance(Reader *reader, MoteFullInstance *full) {
    MoteBatch *batch = reader->batch;
    MoteVacancies *vacancies = &full->found;
    size_t start = reader->entry_count;
    bool examined = reserve_entries(reader, vacancies->count);
    for (uint32_t i = 0; examined && i < vacancies->count; i++) {
        uint64_t entry = batch->work.vacancies[vacancies->start + i];
        batch->work.vacancies[reader->entry_count] = entry;
        reader->entry_count += steps_back_of(entry) == 0;
    }
    vacancies->first_row = MOTE_NONE;
    for (uint32_t rows = reader->store->pool.rows[full->all.instance]; examined && vacancies->examined_rows < rows;) {
        examined = reader->next_row < reader->row_count || read_piece(reader, full);
        uint32_t count = mote_min(rows - vacancies->examined_rows, reader->row_count - reader->next_row);
        examined = examined && examine_rows(reader, full, mote_min(count, BLOCK_ROWS));
    }
    vacancies->start = start;
    vacancies->count = (uint32_t)(reader->entry_count - start);
    vacancies->earliest = vacancies->last_result = 0;
    if (!examined || vacancies->count == 0) {
        return examined;
    }
    if (!mote_heap_reserve_ahead(&batch->context->heap, &batch->work.keys, vacancies->count, sizeof(uint64_t),
                                 reader->error)) {
        return false;
    }
    mote_sort_keys(batch->work.vacancies + start, vacancies->count, batch->work.keys);
    return true;
}

bool mote_find_vacancies(MoteBatch *batch, const MoteStore *store, MoteFullInstance *instances, uint32_t count,
                         bool are_newborn, MoteError *error) {
    assert(count > 0);
    const MoteVacancies *last = &instances[count - 1].vacancies;
    Reader reader = {batch, store, instances + count, are_newborn, error, .entry_count = last->start + last->count};
    if (batch->ahead && batch->ahead->lifetime_rows > 0) {
        if (!mote_staging_finish_read(&batch->ahead->lifetimes, batch->backend, error)) {
            return false;
        }
        reader.words = batch->ahead->lifetimes.host;
    }
    for (uint32_t i = 0; i < count; i++) {
        instances[i].found = instances[i].vacancies;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!examine_instance(&reader, &instances[i])) {
            return false;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        instances[i].vacancies = instances[i].found;
    }
    return true;
}

// Taking vacancies

// Births mostly come in the order of time, so the search looks just after the last result first.
uint32_t mote_vacancies_until(const MoteWorkScratch *work, MoteVacancies *vacancies, uint32_t moment) {
    enum { NEAR = 3 };
    if (vacancies->count == 0) {
        return 0;
    }
    const uint64_t *entries = work->vacancies + vacancies->start;
    uint32_t last = vacancies->last_result;
    uint32_t low = last > 0 && moment_of(entries[last - 1]) <= moment ? last : 0;
    uint32_t high =
        low + NEAR < vacancies->count && moment_of(entries[low + NEAR]) > moment ? low + NEAR : vacancies->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (moment_of(entries[middle]) <= moment) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    vacancies->last_result = low;
    return low;
}

bool mote_take_vacancy(const MoteWorkScratch *work, MoteVacancies *vacancies, uint32_t moment) {
    for (uint32_t end = mote_vacancies_until(work, vacancies, moment); end > 0;) {
        uint64_t *entry = &work->vacancies[vacancies->start + end - 1];
        if (steps_back_of(*entry) == 0) {
            *entry += 1;
            return true;
        }
        if (steps_back_of(*entry) < end) {
            *entry += steps_back_of(*(entry - steps_back_of(*entry)));
        }
        end -= steps_back_of(*entry);
    }
    bool has_spare = vacancies->spare > 0;
    vacancies->spare -= has_spare;
    return has_spare;
}

uint32_t mote_earliest_vacancy(const MoteWorkScratch *work, MoteVacancies *vacancies) {
    for (; vacancies->earliest < vacancies->count; vacancies->earliest++) {
        uint64_t entry = work->vacancies[vacancies->start + vacancies->earliest];
        if (steps_back_of(entry) == 0) {
            return moment_of(entry);
        }
    }
    return UINT32_MAX;
}
