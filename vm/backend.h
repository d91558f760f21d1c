// The contract between the runtime and a back end: buffers of 32-bit words, and a few operations over their columns.
//
// Tables are stored as structures of arrays. Each slot of a table is a column, and each element (a particle or a cell)
// is a row. All instances of an effect share the columns, and each instance owns one range of rows:
//
//                 | range of instance 2   | free | range of instance 0 |
//     Position.x  | x x x x x x . . . . . |      | x x x . . . . . . . |     x: an element
//     Position.y  | x x x x x x . . . . . |      | x x x . . . . . . . |     .: spare capacity
//
// The runtime decides what runs when, and a back end knows nothing of clocks or of the order of stages. The rules are:
// - One thread uses a back end at a time, with Mote's floating-point mode set.
// - Operations take effect in the order of the calls, but may be queued. Only the results that a call hands back to the
//   host are sure to be complete when it returns.
// - The caller may reuse the memory that its arguments point to as soon as a call returns.
// - One operation covers all instances, so its launches and read-backs must not grow with the number of instances.
// - No operation allocates once the back end's scratch memory has grown to fit the work.
// - An operation that fails sets `error`, and returns false or NULL. The rows that it was to write are then undefined.
// - A queued operation may fail after its call has returned. The call that learns of it fails, and adds to `losses`.
//
// backends/reference/ is the simplest complete implementation.
#ifndef MOTE_VM_BACKEND_H
#define MOTE_VM_BACKEND_H

#include "opcodes/dialect_c.h"
#include "vm/backend_extensions.h"
#include "vm/effect.h"

#include "opcodes/births.h"

typedef struct MoteBackend MoteBackend;
typedef struct MoteBuffer MoteBuffer;     // Memory in the back end, which only the back end can interpret.
typedef struct MotePrepared MotePrepared; // An effect's programs, in a form that each back end defines.
typedef struct MotePacking MotePacking;   // See backends/packing/packing.h.

// Columns and ranges

enum { MOTE_ROW_ALIGNMENT = 16 }; // The number of lanes in the widest SIMD vector.

static inline uint64_t mote_align_rows(uint64_t rows) {
    return (rows + MOTE_ROW_ALIGNMENT - 1) / MOTE_ROW_ALIGNMENT * MOTE_ROW_ALIGNMENT;
}

// A view of equally long columns: row r of column c is word `offset + c * stride + r` of the buffer.
// The offset and stride are multiples of MOTE_ROW_ALIGNMENT, except in an asset, of which only the rows themselves may
// be read. A view with no rows or no columns may have no buffer.
typedef struct MoteColumns {
    MoteBuffer *buffer;
    uint64_t offset;
    uint64_t stride;
    uint32_t count; // The number of columns.
} MoteColumns;

// Returns a view of `count` columns, starting at column `first`.
static inline MoteColumns mote_columns_part(MoteColumns columns, uint32_t first, uint32_t count) {
    return (MoteColumns){columns.buffer, columns.offset + first * columns.stride, columns.stride, count};
}

// After a fault, the rows of the range are undefined and the runtime discards its events and scatters. A back end
// should therefore stop work on the range as soon as it can.
typedef enum MoteFault {
    MOTE_FAULT_NONE,
    MOTE_FAULT_LOOP,   // One element made more than MOTE_MAX_LOOP_PASSES loop passes.
    MOTE_FAULT_BUDGET, // The elements together needed more than `passes_left` or `work_left` allowed.
} MoteFault;

// One instance's rows in the shared columns. The ranges of a call do not overlap, and belong to different instances.
// They run fastest when they are listed in the order of their rows.
typedef struct MoteRange {
    uint32_t instance;     // The instance index, which is its row in the instance words.
    uint32_t start;        // The first row, a multiple of MOTE_ROW_ALIGNMENT.
    uint32_t capacity;     // The rows owned, a multiple of MOTE_ROW_ALIGNMENT. Rows past `count` may be overwritten.
    uint32_t count;        // The number of elements, at least 1. `run` subtracts those that were killed.
    uint32_t old_count;    // Elements from this index on are newborn. particle_spawn runs only on those.
    uint32_t first_id;     // In particle_spawn, the first newborn's ID. Later IDs count up, masked by MOTE_ID_MASK.
    uint32_t first_births; // In particle_spawn, where this range's entries in MoteSpawnInputs.births begin.
    uint32_t births_count; // In particle_spawn, the number of entries that this range has in MoteSpawnInputs.births.
    uint64_t passes_left;  // The budget of loop passes, which a run uses up. UINT64_MAX means no limit, and is kept.
    MoteFault fault;       // The caller passes MOTE_FAULT_NONE, and a run reports a fault here.
    uint32_t first_index;  // The ExecIndex of the first element that runs. It is 0 outside particle_spawn and render.
} MoteRange;

// Running programs

// What programs see of a table. An instance's words give its first row (mote_start_slot) and its MOTE_INFO_ROWS.
typedef struct MoteTableView {
    MoteColumns columns; // The slots of the table's layout, or for a neighbour table the NEIGHBOR_COLUMNS.
    MoteColumns sums;    // Scatter sums, if the stage has any: slot s has its low and high word in columns 2s, 2s + 1.
} MoteTableView;

// What every run of a program needs: which program it is, and for which instances.
typedef struct MoteDispatch {
    MotePrepared *prepared;
    const MoteEffect *effect;
    const MoteStage *stage;
    MoteRange *ranges;
    uint32_t range_count; // At least 1.

    // The instances' values, in host memory: slot s of instance i is word `s * instance_stride + i`. The array is
    // aligned to MOTE_ALIGNMENT, and the stride is a multiple of MOTE_ROW_ALIGNMENT.
    uint32_t *instance_words;
    size_t instance_stride;
    uint32_t instance_count; // The rows of `instance_words` that hold instances. A run may overwrite the others.

    // A view for each table of the effect. Only the tables that the program reads or scatters into need be filled in.
    const MoteTableView *tables;
    // For each instance index, the budget of work, which a run uses up as vm/work.h describes. NULL means no limit.
    uint64_t *work_left;
    // If this is not NULL, a back end that can measure time adds the seconds spent on each instruction to it.
    double *profile;
} MoteDispatch;

// Where the newborns of a particle_spawn stage come from. A run of births (MoteBirths) is the consecutive newborns of
// one spawn request, record or event.
typedef struct MoteSpawnInputs {
    // The runs of births of all ranges. A range's first run has `first` 0, and each run covers at least one newborn.
    const MoteBirths *births;
    uint32_t births_count;
    // The rows that MoteBirths.source refers to, outside a command list. A newborn with no source reads zeros.
    MoteColumns sources;
} MoteSpawnInputs;

// What a stage over elements reads and writes. `elements`, `read_copy` and `outputs` share their row numbers.
typedef struct MoteStageData {
    // The stage's table. An emitter's table has one column more than its layout, where particle_spawn leaves each
    // newborn's DeltaTime for particle_update. Removals in particle_spawn must move that column too; others need not.
    MoteColumns elements;
    // Column k holds the values that slot `usage.read_copy.items[k]` had before the run. `read` must use these.
    MoteColumns read_copy;
    // In a render stage, these are the render streams. A stream that the stage forwards need not be written.
    // In other stages, they are the outbox, where each element gets a count for every event site: the count of an
    // `emit`, 1 for a `send`, or 0 if the element did not reach the site. A payload matters only where its count is
    // positive. Removals do not move the outbox.
    MoteColumns outputs;
    MoteSpawnInputs spawn;  // Only particle_spawn uses this.
    MoteRunOptions options; // Only a back end with extensions uses this.
} MoteStageData;

// Receives the spawn requests of an emitter stage: its `spawn`, `spawn_rate` and `finish` instructions.
typedef struct MoteSpawnSink {
    // Reports that `count` instances ran the instruction with that index. Each instance's requests arrive in the order
    // in which it made them. `a`, `b_x` and `b_y` hold each instance's source operands, as far as the operator has any.
    void (*request)(void *context, uint32_t instruction, uint32_t count, const uint32_t *instances, const uint32_t *a,
                    const uint32_t *b_x, const uint32_t *b_y);
    void *context;
} MoteSpawnSink;

// Operations

// Consecutive rows to copy. If `from` is MOTE_NONE, the rows are set to zero instead.
typedef struct MoteMove {
    uint32_t to;
    uint32_t from;
    uint32_t count;
} MoteMove;

// A row that `select` found, and the word in it.
typedef struct MoteSelected {
    uint32_t row;
    uint32_t value;
} MoteSelected;

typedef struct MoteBackendFunctions {
    void (*destroy)(MoteBackend *backend);

    // Does all slow work for an effect, such as building kernels. The effect must outlive the result.
    MotePrepared *(*prepare)(MoteBackend *backend, const MoteEffect *effect, MoteError *error);
    void (*release_prepared)(MoteBackend *backend, MotePrepared *prepared);

    // The contents of a new buffer are undefined. `words` must not be 0.
    MoteBuffer *(*create_buffer)(MoteBackend *backend, uint64_t words, MoteError *error);
    void (*destroy_buffer)(MoteBackend *backend, MoteBuffer *buffer);

    // These transfer `count` rows of every column. Row `start + r` of column c is `words[c * stride + r]` on the host.
    bool (*write)(MoteBackend *backend, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                  size_t stride, MoteError *error);
    bool (*read)(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words, size_t stride,
                 MoteError *error);

    // Makes each move in each of `to.count` columns. Within one buffer, a move may overlap itself but no other move.
    bool (*copy)(MoteBackend *backend, MoteColumns to, MoteColumns from, const MoteMove *moves, uint32_t move_count,
                 MoteError *error);

    // Runs the body of a stage over elements. In particle_spawn, it first writes each newborn's ID. Afterwards it
    // removes the killed elements from each range, keeping the order of the rest.
    bool (*run)(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error);

    // Lists the elements whose word in the view's first column is a positive int, range by range and in row order.
    // The list belongs to the back end, and is valid until the next `select`. A device has command lists instead.
    bool (*select)(MoteBackend *backend, MoteColumns column, const MoteRange *ranges, uint32_t range_count,
                   const MoteSelected **selected, size_t *selected_count, MoteError *error);

    // Adds scatter sums (a column of low words and one of high words) to one column of cells, and zeroes the sums.
    bool (*resolve_sums)(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float,
                         const MoteRange *ranges, uint32_t range_count, MoteError *error);

    // Fills in the NEIGHBOR_COLUMNS (opcodes/lookup.h) of `table` from three columns of positions. Both views share
    // their row numbers. `neighbors` is the effect's declaration of it.
    bool (*build_neighbors)(MoteBackend *backend, MoteColumns table, MoteColumns positions, const MoteTable *neighbors,
                            const MoteRange *ranges, uint32_t range_count, MoteError *error);

    // Begins a packing by filling in its scratch columns before PACK_STREAMS. The draw order is range by range, with
    // each range's ribbons by rising key. Ribbon points also get their U. A `run` of the render stage may follow.
    bool (*arrange)(MoteBackend *backend, const MotePacking *packing, MoteError *error);
    // Takes the particles that the rules make invisible out of the draw order, and lowers `drawn_count` to match.
    bool (*drop_invisible)(MoteBackend *backend, MotePacking *packing, MoteError *error);
    // Finishes a packing: sorts the draw order stably if the rules ask for it, and writes the records and indices.
    // Targets in host memory are complete when it returns.
    bool (*pack)(MoteBackend *backend, const MotePacking *packing, MoteError *error);

    // Returns when all queued work is done.
    bool (*wait)(MoteBackend *backend, MoteError *error);

    // The next two are required only of a back end that serves as a `host` (see MoteBackend).

    // Runs the body of a system or emitter stage, or the setup of any other stage, on the processor. Each range
    // stands for one instance, and only its `instance`, `passes_left` and `fault` are used. `sink` may be NULL unless
    // the stage is emitter_update.
    bool (*run_on_host)(MoteBackend *backend, const MoteDispatch *dispatch, const MoteSpawnSink *sink,
                        MoteError *error);
    // Returns the address of a buffer's first word, which is valid until the buffer grows or is destroyed. It is the
    // buffer's own pointer, so the runtime can also pass any memory as a buffer that is only read.
    uint32_t *(*map)(MoteBackend *backend, MoteBuffer *buffer);

    // The next six are required only of a device: a back end that is not its own `host`.

    const struct MoteListFunctions *lists; // See vm/command_list.h.
    // These are the two halves of `prepare`. The first builds nothing. Unless the second `waits`, it has the kernels
    // built in the background, and is called again until it sets `is_ready`. No step or packing then has to build any.
    MotePrepared *(*begin_preparing)(MoteBackend *backend, const MoteEffect *effect, MoteError *error);
    bool (*go_on_preparing)(MoteBackend *backend, MotePrepared *prepared, bool waits, bool *is_ready, MoteError *error);
    // Queues a copy of `size` bytes to a buffer that the host application has supplied, from byte `offset` on.
    bool (*upload)(MoteBackend *backend, void *device_buffer, size_t offset, const void *bytes, size_t size,
                   MoteError *error);
    // Queues what `read` does. The words are there after the next wait, which adds to `read_backs`.
    bool (*begin_read)(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                       size_t stride, MoteError *error);
    // Ends a step of a world. If no wait has happened since the last, and much is queued, it waits.
    void (*end_step)(MoteBackend *backend);

    // The rest is optional, and may be left zero.

    // Gives `columns`, which span a whole buffer, a larger stride without needing a second buffer. It preserves the
    // first `rows` rows of the first `kept` columns. Returns the buffer, which may have a new address, or NULL if it
    // cannot grow this way; the old buffer is then unchanged.
    MoteBuffer *(*grow_in_place)(MoteBackend *backend, MoteColumns columns, uint64_t stride, uint32_t kept,
                                 uint32_t rows);
    MoteBackendExtensions extensions;
} MoteBackendFunctions;

// The first member of each back end's own struct.
struct MoteBackend {
    const MoteBackendFunctions *functions;
    // The back end that runs system stages, emitter stages and setups: either this one, or one that this one owns.
    // If the two differ, the runtime prepares effects on both, and may place whole effects on the host.
    MoteBackend *host;
    uint64_t max_buffer_words;          // On a device, the size of the largest buffer that it allows.
    bool is_inexact;                    // Its results may differ from those of its host.
    bool places_automatically;          // Its worlds' effects begin with MOTE_PLACEMENT_AUTO.
    struct MoteAssetLibrary *libraries; // The runtime's list of the worlds that share their uploads to this device.
    char name[160];                     // A description for people, such as "cpu (avx2, 4 threads)".
    uint64_t launches;                  // The number of kernels started on a device so far.
    uint64_t read_backs;                // The number of waits for a device so far.
    uint64_t losses; // The number of times that queued work has failed, after which any buffer may be wrong.
};

static inline bool mote_is_device(const MoteBackend *backend) { return backend->host != backend; }

#endif
