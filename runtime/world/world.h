// What a world is made of.
#ifndef MOTE_RUNTIME_WORLD_WORLD_H
#define MOTE_RUNTIME_WORLD_WORLD_H

#include "runtime/storage/batch.h"
#include "runtime/streams/packer.h"
#include "vm/error.h"
#include "vm/float_mode.h"

enum { MOTE_MAX_STEPS_AT_ONCE = 1 << 16 }; // Of warm-up, and of catching up with a fixed step.

// What a handle's index stands for.
typedef struct MoteSeat {
    MoteGroup *group; // NULL while it is free.
    uint32_t lane;
    uint32_t generation; // Of the instance that has it, or that had it last.

    // Notices that wait to be polled, in this order.
    MoteChain batches;
    uint64_t finished_step; // Or 0.
    uint64_t faulted_step;
} MoteSeat;

// Memory that one operation uses at a time. It only grows.
typedef struct MoteScratch {
    // These have room for the lanes of any group.
    MoteRange *stepping; // One for each lane that is taking a step.
    MoteRange *ranges;   // Of the dispatch at hand,
    MoteRange *others;   // and of the work around it.
    MoteGrowth *growths;
    MoteMove *moves; // And for one more.

    MoteBirths *births;
    struct MoteParent *parents;
    size_t births_capacity; // Of both.
    struct MotePost *posts;
    uint32_t *words;      // Columns on their way to or from the back end,
    MoteBuffer *transfer; // and their place there.
    uint64_t transfer_words;
} MoteScratch;

struct MoteWorld {
    MoteHeap heap;
    MoteBackend *backend;
    bool owns_backend;
    bool profiling;
    uint64_t loop_pass_limit; // UINT64_MAX for none.
    MoteGroup *groups;        // In the order in which they came.
    MoteScratch scratch;
    MotePacker packer;

    MoteSeat *seats;
    uint32_t seat_count;
    uint64_t *taken;     // A bit for each seat that has an instance.
    uint32_t first_free; // No seat before it is free.

    uint64_t *noticed;     // A bit for each seat that may have notices.
    uint32_t first_notice; // No seat before it has any.
    MoteQueue batches;     // Of records.
    uint32_t *records;
    size_t record_words;
};

// NULL if the handle is stale.
static inline MoteSeat *mote_world_seat(const MoteWorld *world, MoteInstance instance) {
    MoteSeat *seat = instance.index < world->seat_count ? &world->seats[instance.index] : NULL;
    return seat && seat->group && seat->generation == instance.generation ? seat : NULL;
}
// The same, with an error.
MoteSeat *mote_world_need_seat(const MoteWorld *world, MoteInstance instance, MoteError *error);
// The seat's store for a table of one of the `kinds`, which has a bit for each; `what` names them. Or NULL.
MoteStore *mote_seat_need_store(const MoteSeat *seat, uint32_t table, uint32_t kinds, const char *what,
                                MoteError *error);

bool mote_world_reserve_seats(MoteWorld *world, uint32_t count, MoteError *error);
void mote_world_take_seat(MoteWorld *world, uint32_t index, MoteGroup *group, uint32_t lane);

// The link that points at the effect's group, or the NULL that ends the list.
MoteGroup **mote_world_find_group(MoteWorld *world, const MoteEffect *effect);
// Adds the effect if need be.
MoteGroup *mote_world_need_group(MoteWorld *world, const MoteEffect *effect, MoteError *error);

// Gives a view of that many columns and rows in the scratch's `transfer`.
bool mote_world_reserve_transfer(MoteWorld *world, uint32_t columns, uint32_t rows, MoteColumns *view,
                                 MoteError *error);
// Makes the scratch's `words` as large as a view.
bool mote_world_reserve_words(MoteWorld *world, MoteColumns like, MoteError *error);

// Whether a float is finite and not negative. It looks at the bits, so it raises no floating-point exception.
static inline bool mote_is_amount(float value) { return bits_of(value) < 0x7f800000U || bits_of(value) == 0x80000000U; }

static inline float mote_saturate(float value) { return value > 1 ? 1 : value > 0 ? value : 0; }

// A word as the host sees it, and back.
static inline uint32_t mote_word_to_host(uint32_t word, MoteScalar scalar) {
    return scalar == MOTE_FLOAT ? mote_canonical_float(word) : scalar == MOTE_BOOL ? word & 1U : word;
}
static inline uint32_t mote_word_from_host(const void *components, size_t index, MoteScalar scalar) {
    uint32_t word = 0;
    memcpy(&word, (const char *)components + index * sizeof word, sizeof word);
    return scalar == MOTE_BOOL && word != 0 ? UINT32_MAX : word;
}
// Turns the columns of one variable into rows as the host sees them.
void mote_rows_to_host(void *components, const uint32_t *words, size_t stride, size_t rows, MoteType type);

// Whether an asset can have this size.
bool mote_asset_check_size(const MoteTable *table, const uint32_t size[3], MoteError *error);

#endif
