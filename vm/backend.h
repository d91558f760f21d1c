// What a back end supplies: buffers of 32-bit words, and a few operations over the columns in them.
//
// A back end knows nothing of clocks or the order of stages. One thread uses it at a time, with Mote's floating-point
// mode set. Operations take effect in the order of the calls, but may be queued: only what a call hands back to the
// host is sure to be done when it returns. Whatever a call points to is free again once it returns. One operation
// covers all instances, so its launches and read-backs must not grow with their number. Once its scratch memory has
// grown to the work, none allocates.
#ifndef MOTE_VM_BACKEND_H
#define MOTE_VM_BACKEND_H

#include "opcodes/dialect_c.h"
#include "vm/effect.h"

#include "opcodes/births.h"

typedef struct MoteBackend MoteBackend;
typedef struct MoteBuffer MoteBuffer;     // Each back end's own.
typedef struct MotePrepared MotePrepared; // An effect's programs, in a back end's own form.
typedef struct MotePacking MotePacking;   // See backends/packing/packing.h.

// Closing the gaps of a long range at every step would cost as much as the step. So `run` may leave the killed where
// they are, and note them here. No count includes them, and the next `run` over the same columns allows for them.
// Before anything else looks at those columns, or their rows go to other ranges, `close_holes` must be called.
typedef struct MoteHoles MoteHoles;

enum { MOTE_ROW_ALIGNMENT = 16 }; // The lanes of the widest vector.

static inline uint64_t mote_align_rows(uint64_t rows) {
    return (rows + MOTE_ROW_ALIGNMENT - 1) / MOTE_ROW_ALIGNMENT * MOTE_ROW_ALIGNMENT;
}

// A view of equally long columns: row r of column c is word `offset + c * stride + r` of the buffer.
// The offset and stride are multiples of MOTE_ROW_ALIGNMENT. A view with no rows or no columns may have no buffer.
typedef struct MoteColumns {
    MoteBuffer *buffer;
    uint64_t offset;
    uint64_t stride;
    uint32_t count;
} MoteColumns;

static inline MoteColumns mote_columns_part(MoteColumns columns, uint32_t first, uint32_t count) {
    return (MoteColumns){columns.buffer, columns.offset + first * columns.stride, columns.stride, count};
}

// After a fault the rows of the range hold anything, and its events and scatters are thrown away. So a back end stops
// work on it as soon as it can.
typedef enum MoteFault {
    MOTE_FAULT_NONE,
    MOTE_FAULT_LOOP,   // An element made more than MOTE_MAX_LOOP_PASSES passes.
    MOTE_FAULT_BUDGET, // All elements together made more than `passes_left`.
} MoteFault;

// One instance's rows in the columns that all instances share. The ranges of a call do not overlap, and belong to
// different instances. They run fastest in the order of their rows.
typedef struct MoteRange {
    uint32_t instance;     // Its row in the instance words.
    uint32_t start;        // A multiple of MOTE_ROW_ALIGNMENT.
    uint32_t room;         // The rows it owns, also such a multiple. Those past `count` may be overwritten freely.
    uint32_t count;        // Its elements: at least 1. `run` lowers it by those that were killed.
    uint32_t old_count;    // Those from here on are newborn. particle_spawn runs on them alone.
    uint32_t first_id;     // particle_spawn: the first newborn's. The next count on, under MOTE_ID_MASK.
    uint32_t first_births; // particle_spawn: its part of the dispatch's `births`. The first of them has `first` 0,
    uint32_t births_count; // and each covers at least one newborn.
    uint64_t passes_left;  // Lowered by the loop passes made. UINT64_MAX where the host set no limit: it stays so.
    MoteFault fault;       // Comes in as MOTE_FAULT_NONE.
} MoteRange;

// What programs see of a table. An instance's part begins at its start slot and has MOTE_INFO_ROWS rows.
typedef struct MoteTableView {
    MoteColumns columns; // The slots of its layout; for neighbours, the NEIGHBOR_COLUMNS of opcodes/lookup.h.
    MoteColumns sums;    // If the stage scatters into it: the low and high word of slot s in columns 2s and 2s + 1.
} MoteTableView;

// Takes a `spawn`, `spawn_rate` or `finish` for `count` instances at once. For one instance, calls come in the order in
// which it ran the instructions. `a`, `b_x` and `b_y` are the bits of the sources that the operator has.
typedef void MoteAskFunction(void *context, uint32_t instruction, uint32_t count, const uint32_t *instances,
                             const uint32_t *a, const uint32_t *b_x, const uint32_t *b_y);

// Two iterations over a grid need no copy of it: the first leaves its frozen slots in `frozen`, and the second brings
// them back. Only a back end that `takes_turns` is asked to.
typedef enum MoteTurn {
    MOTE_TURN_NONE,
    MOTE_TURN_OUT,  // The frozen slots are read from `elements`, and all their cells are written to `frozen`.
    MOTE_TURN_BACK, // As a plain run, but that in `elements` they hold anything at first.
} MoteTurn;

typedef struct MoteDispatch {
    MotePrepared *prepared;
    const MoteEffect *effect;
    const MoteStage *stage;
    MoteRange *ranges;
    uint32_t range_count; // At least 1.

    // In host memory: slot s of instance i is word `s * instance_stride + i`. It is aligned to MOTE_ALIGNMENT, and the
    // stride is a multiple of MOTE_ROW_ALIGNMENT.
    uint32_t *instance_words;
    size_t instance_stride;

    const MoteTableView *tables; // By table. Only those that the program reads or scatters into need be filled in.

    // For `run`. The first three share their row numbers.

    // The stage's table. An emitter's has one column more than its layout: particle_spawn leaves each newborn's
    // DeltaTime there, and particle_update reads it. Its removals keep that column in step; later ones need not.
    MoteColumns elements;
    MoteHoles **holes; // Of `elements`; at first it points to NULL. If it is NULL itself, none are left.
    // Column k holds slot usage.read_copy.items[k] as it stood before the run, which is how `read` must see it; but
    // with MOTE_TURN_OUT it is where the run leaves that slot.
    MoteColumns frozen;
    MoteTurn turn;
    // Render streams; or the outbox, where each element gets a count for every event site: what `emit` asked for, 1 for
    // `send`, and 0 if it did not get there. The payload matters where the count is positive. Removals move none of it.
    // A stream that the stage forwards need not be written.
    MoteColumns outputs;
    MoteColumns sources; // particle_spawn: the rows that `births` name. A newborn with no source reads zero.
    const MoteBirths *births;
    uint32_t births_count;

    // For `run_on_host`.
    MoteAskFunction *ask;
    void *ask_context;

    // NULL, or where a back end that can measure it adds the seconds spent on each instruction of the program.
    double *profile;
} MoteDispatch;

// Rows to copy. Where `from` is MOTE_NONE, they are set to zero.
typedef struct MoteMove {
    uint32_t to;
    uint32_t from;
    uint32_t count;
} MoteMove;

typedef struct MoteSelected {
    uint32_t row;
    uint32_t value;
} MoteSelected;

typedef struct MoteBackendFunctions {
    void (*destroy)(MoteBackend *backend);

    // The effect outlives what is prepared from it. All that can be slow, such as building kernels, happens here.
    MotePrepared *(*prepare)(MoteBackend *backend, const MoteEffect *effect, MoteError *error);
    void (*release_prepared)(MoteBackend *backend, MotePrepared *prepared);

    // A new buffer holds anything. `words` is not 0.
    MoteBuffer *(*create_buffer)(MoteBackend *backend, uint64_t words, MoteError *error);
    void (*destroy_buffer)(MoteBackend *backend, MoteBuffer *buffer);

    // Rows `start` to `start + count` of every column. On the host, row start + r of column c is at c * stride + r.
    bool (*write)(MoteBackend *backend, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                  size_t stride, MoteError *error);
    bool (*read)(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words, size_t stride,
                 MoteError *error);

    // Makes each move in each of `to.count` columns. Within one buffer, a move may overlap itself but no other.
    bool (*copy)(MoteBackend *backend, MoteColumns to, MoteColumns from, const MoteMove *moves, uint32_t move_count,
                 MoteError *error);

    // Runs the body of a stage over particles or cells; in particle_spawn it first writes each newborn's ID. Then it
    // removes the killed from each range, keeping the order of the rest.
    bool (*run)(MoteBackend *backend, const MoteDispatch *dispatch, MoteError *error);

    bool takes_turns; // See MoteTurn.

    // Only of a back end that makes a MoteHoles.
    void (*close_holes)(MoteBackend *backend, MoteHoles *holes);
    void (*destroy_holes)(MoteBackend *backend, MoteHoles *holes);

    // Only of a `host`. Runs the body of a system or emitter stage, or the setup of any other, on the calling thread.
    // Each range stands for one instance, and only its `instance`, `passes_left` and `fault` count.
    bool (*run_on_host)(MoteBackend *backend, const MoteDispatch *dispatch, MoteError *error);

    // Lists the elements whose word in the view's first column is a positive int, range by range and in order.
    // The list belongs to the back end, and lasts until the next `select`.
    bool (*select)(MoteBackend *backend, MoteColumns column, const MoteRange *ranges, uint32_t range_count,
                   const MoteSelected **selected, size_t *selected_count, MoteError *error);

    // Adds two columns of sums to one column of cells, with scatter_settle, and sets them to zero again.
    bool (*settle)(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float, const MoteRange *ranges,
                   uint32_t range_count, MoteError *error);

    // Fills in the NEIGHBOR_COLUMNS of `table` from three columns of positions, with the same row numbers.
    bool (*build_neighbors)(MoteBackend *backend, MoteColumns table, MoteColumns positions, float cell_size,
                            const MoteRange *ranges, uint32_t range_count, MoteError *error);

    // Fills in the packing's scratch columns before PACK_STREAMS, with ranges in turn and the ribbons of each by rising
    // key, and gives ribbons their U. A `run` of the render stage may follow, and then comes:
    bool (*arrange)(MoteBackend *backend, const MotePacking *packing, MoteError *error);
    // Sorts that order stably if the rules ask for it, and writes the records and indices. Host memory is written when
    // it returns.
    bool (*pack)(MoteBackend *backend, const MotePacking *packing, MoteError *error);

    // Returns when all that was queued is done.
    bool (*wait)(MoteBackend *backend, MoteError *error);
} MoteBackendFunctions;

// The first member of each back end's own struct.
struct MoteBackend {
    const MoteBackendFunctions *functions;
    // Runs system stages, emitter stages and setups. It is this one, or one that this one owns; then effects are
    // prepared on both, and assets are kept on both.
    MoteBackend *host;
    char name[160];      // For people: "cpu (avx2, 4 threads)".
    uint64_t launches;   // Kernels started on a device so far,
    uint64_t read_backs; // and waits for its data.
};

#endif
