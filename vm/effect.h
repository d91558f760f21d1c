// The VisualEffect resource in memory. Whatever mote_effect_load returns has passed the verifier, so the rules in
// these comments can be relied on.
#ifndef MOTE_VM_EFFECT_H
#define MOTE_VM_EFFECT_H

#include "mote/effect.h"
#include "opcodes/opcodes.h"
#include "vm/limits.h"
#include "vm/memory.h"

enum { MOTE_INFINITY_BITS = 0x7f800000, MOTE_NAN_BITS = 0x7fc00000 };

// A float's bits with all NaNs made one, so that no file, hash or read shows which it was.
static inline uint32_t mote_canonical_float(uint32_t bits) {
    return (bits & INT32_MAX) > MOTE_INFINITY_BITS ? MOTE_NAN_BITS : bits;
}

// Operands

// Every slot has one MoteScalar type for the whole program. A bool is all ones or all zeros.
typedef enum MoteSpace {
    MOTE_SPACE_NONE,
    MOTE_SPACE_CONSTANT,   // effect->constants
    MOTE_SPACE_LOCAL,      // Per element, for one run of the program. Always written before it is read.
    MOTE_SPACE_ENGINE,     // A MoteEngineSlot.
    MOTE_SPACE_USER,       // effect->user
    MOTE_SPACE_SYSTEM,     // effect->system. Written by system stages.
    MOTE_SPACE_EMITTER,    // The `values` of the stage's emitter. Written by emitter stages.
    MOTE_SPACE_UNIFORM,    // Per instance. Written by the stage's setup before anything reads it.
    MOTE_SPACE_ELEMENT,    // This particle's or cell's slot in the layout of the stage's table.
    MOTE_SPACE_OUTPUT,     // A render stream's slot. Written on every path, before any read; a ribbon's U comes in.
    MOTE_SPACE_SOURCE,     // A slot of the emitter's `source`, in particle_spawn.
    MOTE_SPACE_TABLE_INFO, // An int of an emitter or asset: table * MOTE_INFO_COUNT + a MoteTableInfo.
    MOTE_SPACE_COLUMN,     // effect->columns. This space and those below hold no values.
    MOTE_SPACE_CURVE,      // effect->curve_columns
    MOTE_SPACE_TABLE,      // effect->tables
    MOTE_SPACE_EVENT,      // stage->events
    MOTE_SPACE_COUNT
} MoteSpace;

typedef uint32_t MoteOperand; // A space above an offset. Adding n gives the operand n slots on.

enum { MOTE_OFFSET_BITS = 27 };

static inline MoteOperand mote_operand(MoteSpace space, uint32_t offset) {
    return (uint32_t)space << MOTE_OFFSET_BITS | offset;
}
static inline MoteSpace mote_operand_space(MoteOperand operand) { return (MoteSpace)(operand >> MOTE_OFFSET_BITS); }
static inline uint32_t mote_operand_offset(MoteOperand operand) { return operand & ((1U << MOTE_OFFSET_BITS) - 1); }

typedef enum MoteEngineSlot {
#define MOTE_ENGINE(id, name, scalar, width, scope)                                                                    \
    MOTE_ENGINE_##id, MOTE_ENGINE_##id##_LAST = MOTE_ENGINE_##id + (width)-1,
#include "vm/engine.def"
    MOTE_ENGINE_COUNT
} MoteEngineSlot;

typedef enum MoteEngineScope { MOTE_SCOPE_INSTANCE, MOTE_SCOPE_EMITTER, MOTE_SCOPE_ELEMENT } MoteEngineScope;

typedef struct MoteEngineValue {
    MoteVariable variable;
    MoteEngineScope scope;
} MoteEngineValue;

// The value that `slot`, which is below MOTE_ENGINE_COUNT, is part of.
const MoteEngineValue *mote_engine_value(uint32_t slot);

// Tables

// What the kinds of table in vm/tables.def have in common.
typedef enum MoteTableTrait {
    MOTE_TRAIT_SIMULATED = 1 << 0, // Stages run over its rows, and the host can read them.
    MOTE_TRAIT_CELLS = 1 << 1,     // It is simulated on a lattice of a fixed size, and particles can scatter into it.
    MOTE_TRAIT_ASSET = 1 << 2,     // It comes with `data`, and only the host changes it.
    MOTE_TRAIT_IMPORTED = 1 << 3,  // It is an asset that a file can supply, and mote_instance_set_asset replace.
    MOTE_TRAIT_PARAMETER = 1 << 4, // It is an asset that `user` declares, and that is named and set as a parameter.
    MOTE_TRAIT_IMAGE = 1 << 5,     // Its only column is a float4, and a renderer can draw with it.
    MOTE_TRAIT_COUNTED = 1 << 6,   // A program can read its number of rows.
    MOTE_TRAIT_QUEUED = 1 << 7,    // Events wait for it in a queue.
    MOTE_TRAIT_SAVED = 1 << 8,     // It is part of the state, so it has a place in snapshots and hashes.
} MoteTableTrait;

typedef struct MoteTableKindInfo {
    const char *word;
    uint32_t most_dimensions;
    const char *only_column;
    uint32_t traits;
} MoteTableKindInfo;

enum {
#define MOTE_TABLE(kind, ...) MOTE_ROW_OF_##kind,
#include "vm/tables.def"
    MOTE_TABLE_KIND_COUNT
};

static inline const MoteTableKindInfo *mote_table_kind(MoteTableKind kind) {
    static const MoteTableKindInfo kinds[MOTE_TABLE_KIND_COUNT] = {
#define T(trait) MOTE_TRAIT_##trait
#define MOTE_TABLE(kind, ...) [MOTE_TABLE_##kind] = {__VA_ARGS__},
#include "vm/tables.def"
#undef T
    };
    return &kinds[kind];
}

// Whether the table has any of the traits.
static inline bool mote_table_is(const MoteTable *table, uint32_t traits) {
    return (mote_table_kind(table->kind)->traits & traits) != 0;
}
static inline bool mote_table_is_asset(const MoteTable *table) { return mote_table_is(table, MOTE_TRAIT_ASSET); }
static inline bool mote_table_is_grid(const MoteTable *table) { return mote_table_is(table, MOTE_TRAIT_CELLS); }
static inline bool mote_table_is_lattice(const MoteTable *table) {
    return mote_table_kind(table->kind)->most_dimensions > 1;
}

// What an instance knows of each table. The size is kept for grids and assets only.
typedef enum MoteTableInfo {
    MOTE_INFO_ROWS,
    MOTE_INFO_SIZE_X,
    MOTE_INFO_SIZE_Y,
    MOTE_INFO_SIZE_Z,
    MOTE_INFO_COUNT
} MoteTableInfo;

// Programs

// An instruction reads all its sources before it writes. Every source of the signature is present, optional or not.
typedef struct MoteInstruction {
    MoteOp op;
    MoteOperand result;
    MoteOperand sources[2];
} MoteInstruction;

// Where an instruction came from. No result depends on it.
typedef struct MoteSourceLine {
    const char *file;
    const char *module; // The path of aliases; empty outside modules.
    uint32_t line;      // 0 if the compiler added the instruction, or it is not known.
} MoteSourceLine;

// The compiler writes most locals once, and never reuses one, so a program can have as many as it has instructions.
// A back end that keeps them in memory allocates its own registers.
typedef struct MoteProgram {
    MoteInstruction *instructions;
    uint32_t *places; // For each instruction, an index into effect->places.
    uint32_t instruction_count;
    uint32_t local_count;
    uint8_t *local_scalars;
    uint32_t depth; // Derived: the deepest nesting of `if` and `loop`.
} MoteProgram;

// One `emit` or `send`. Exactly one instruction names it, outside any loop and in the order of the sites.
typedef struct MoteEventSite {
    uint32_t table;       // An emitter, or an event.
    MoteOperand *payload; // Read at that instruction: a value for each slot of the emitter's source or event's layout.
    uint32_t payload_count;
    uint32_t output; // Derived: its first column in the outbox, which holds the count. The payload follows.
} MoteEventSite;

typedef enum MoteStageKind {
    MOTE_STAGE_SYSTEM_SPAWN,
    MOTE_STAGE_SYSTEM_UPDATE,
    MOTE_STAGE_EMITTER_SPAWN,
    MOTE_STAGE_EMITTER_UPDATE, // The last that runs on the host, and the only one with spawn, spawn_rate and finish.
    MOTE_STAGE_PARTICLE_SPAWN, // Writes every slot but ID's on every path, before it reads it.
    MOTE_STAGE_PARTICLE_UPDATE,
    MOTE_STAGE_SIMULATION,
    MOTE_STAGE_RENDER, // Writes only locals and outputs.
} MoteStageKind;

typedef struct MoteIndexList {
    uint32_t *items; // Rising, with no repeats.
    uint32_t count;
} MoteIndexList;

// What a program touches, as the loader found it.
typedef struct MoteUsage {
    MoteIndexList inputs;    // The instance slots it reads, with the start and rows of each table it reads or scatters.
    MoteIndexList tables;    // Those that `read`, `find`, `within` or `nearest` look into.
    MoteIndexList scattered; // Entries of effect->columns.
    MoteIndexList written;   // Element slots.
    MoteIndexList read_copy; // The written slots that `read` also sees in other elements. None in particle_spawn.
    MoteIndexList rates;     // The instructions that are `spawn_rate`.
    bool engine[MOTE_ENGINE_COUNT]; // The slots it reads.
    bool kills;
    bool loops;
    bool spawns;       // It has a `spawn` or `spawn_rate`.
    bool reads_itself; // `read` or `find` looks into the table that it runs over.
} MoteUsage;

typedef struct MoteStage {
    MoteStageKind kind;
    const char *name; // A simulation stage's own, or the word that opens any other.
    uint32_t emitter; // MOTE_NONE in system stages.
    uint32_t table;   // What it runs over; MOTE_NONE in stages that run on the host.

    // The work that is the same for all elements: it runs on the host, once per instance, before each run of the body.
    // It has no control flow and no effects, reads nothing of an element and no table but assets, and writes only
    // locals and uniforms. Stages that run on the host have none.
    MoteProgram setup;
    MoteProgram body;
    uint32_t uniform_count;
    uint8_t *uniform_scalars;
    MoteEventSite *events;
    uint32_t event_count;

    // Simulation stages. A count is a constant or per-instance int, read on entry; below 1 nothing runs. If it is a
    // uniform, the setup of this stage runs first to give it.
    MoteOperand iterations;
    MoteOperand repeat_times; // Present where repeat_stages is not 0.
    uint32_t repeat_stages;   // If this stage opens a `repeat`, how many stages are in it. They do not nest.
    bool once;

    uint32_t renderer; // Of a render stage: an index into effect->renderers.

    // Derived.
    uint32_t index;        // In effect->stages.
    uint32_t output_count; // Columns of the outbox, or slots of the render streams.
    MoteUsage usage;       // Of the body.
    MoteUsage setup_usage;
    // Of a render stage, by output: the constant or element slot that it is a mere copy of, or 0. One `mov` writes such
    // an output, and nothing reads it.
    MoteOperand *forwards;
} MoteStage;

// The effect

// `on Hit(births: 12)`. A field of the record becomes the Source variable of the same name and type.
typedef struct MoteListener {
    uint32_t table;
    uint32_t births; // At most INT32_MAX.
} MoteListener;

// An emitter's stages are consecutive: these four, which always exist, then its simulation stages, then its renders.
enum { MOTE_EMITTER_SPAWN, MOTE_EMITTER_UPDATE, MOTE_PARTICLE_SPAWN, MOTE_PARTICLE_UPDATE, MOTE_FIXED_STAGES };

typedef struct MoteEmitter {
    uint32_t table; // Its layout has an `int ID`, which no instruction writes.
    bool local_space;
    bool replace_oldest;
    MoteLayout values; // The Emitter namespace.
    MoteLayout source; // What particle_spawn reads of a parent or a record.
    MoteListener *listeners;
    uint32_t listener_count;
    uint32_t first_stage;
    uint32_t simulation_count;
    uint32_t render_count;

    // Derived.
    uint32_t id_slot;
    uint32_t position_slot; // MOTE_NONE if it stores none. It does if neighbours index it.
    uint32_t engine_slot;   // Instance slots: the first of its Engine values that have MOTE_SCOPE_EMITTER,
    uint32_t values_slot;   // and the first of its `values`.
} MoteEmitter;

typedef struct MoteCurve {
    const char *name;
    uint32_t width;
    uint32_t key_count; // At least 1.
    float *times;       // Finite, and never falling.
    float *values;      // Component c of key k is at c * key_count + k.
} MoteCurve;

// One component of a curve, as op_curve takes it.
typedef struct MoteCurveColumn {
    const float *times;
    const float *values;
    uint32_t key_count;
    uint32_t curve;
    uint32_t component;
} MoteCurveColumn;

typedef struct MoteColumn {
    uint32_t table;
    uint32_t slot;
} MoteColumn;

// A channel of an 8-bit image. Row r holds `values[indices[r]]`.
typedef struct MoteChannel {
    uint32_t values[UINT8_MAX + 1];
    uint32_t value_count;
    uint8_t *indices;
} MoteChannel;

struct MoteEffect {
    uint32_t *constants;
    uint8_t *constant_scalars;
    uint32_t constant_count;
    MoteLayout user; // The parameters that are no arrays.
    uint32_t *user_defaults;
    MoteLayout system;
    MoteTable *tables;
    uint32_t table_count;
    // Only in the compiler, by table: NULL, or the channels of a texture that has no `data`. Its file takes a byte for
    // each of their rows too, so they never need to be words.
    MoteChannel **channels;
    MoteCurve *curves;
    uint32_t curve_count;
    MoteEmitter *emitters;
    uint32_t emitter_count;
    MoteRenderer *renderers;
    uint32_t renderer_count;
    MoteStage *stages; // system_spawn, system_update, and then those of each emitter.
    uint32_t stage_count;
    MoteSourceLine *places; // The first stands for "nowhere".
    uint32_t place_count;

    // Derived.
    uint64_t code_hash; // Of all that can change a result: not of file names, lines or module paths.
    MoteParameter *parameters;
    uint32_t parameter_count;
    MoteColumn *columns; // Every slot of every table, in order.
    uint32_t column_count;
    MoteCurveColumn *curve_columns; // Every component of every curve, in order.
    uint32_t curve_column_count;

    // An instance is a row of words, here called its instance slots: first the Engine slots, and then these parts.
    uint32_t user_slot;
    uint32_t system_slot;
    uint32_t table_slot;   // Each table's MoteTableInfo.
    uint32_t start_slot;   // Each table's first row for this instance, in the columns that all instances share.
    uint32_t uniform_slot; // Shared by all stages.
    uint32_t instance_slot_count;

    MoteArena arena;
};

static inline bool mote_type_equal(MoteType a, MoteType b) { return a.scalar == b.scalar && a.width == b.width; }
static inline bool mote_stage_runs_on_host(const MoteStage *stage) { return stage->kind <= MOTE_STAGE_EMITTER_UPDATE; }

static inline bool mote_stage_forwards(const MoteStage *stage, MoteOperand result) {
    return mote_operand_space(result) == MOTE_SPACE_OUTPUT && stage->forwards[mote_operand_offset(result)] != 0;
}

static inline uint32_t mote_info_slot(const MoteEffect *effect, uint32_t table, MoteTableInfo info) {
    return effect->table_slot + table * MOTE_INFO_COUNT + info;
}
static inline uint32_t mote_start_slot(const MoteEffect *effect, uint32_t table) { return effect->start_slot + table; }

// The instance slot that holds an operand, or MOTE_NONE if it is no value of the instance. Engine.DeltaTime has one,
// though newborns have their own.
uint32_t mote_instance_slot(const MoteEffect *effect, const MoteStage *stage, MoteOperand operand);

// The type of a value or a column.
MoteScalar mote_operand_scalar(const MoteEffect *effect, const MoteStage *stage, const MoteProgram *program,
                               MoteOperand operand);

// The variable that `slot` is part of.
const MoteVariable *mote_layout_variable_at(const MoteLayout *layout, uint32_t slot);

// A built-in attribute, or NULL. Where an effect has taken the name for another type, it is stored as "Builtin.<name>".
const MoteVariable *mote_layout_find_builtin(const MoteLayout *layout, const char *name, MoteType type);

// Gives each variable its slot, and the layout its slot count and scalars. The types must be valid.
bool mote_layout_pack(MoteLayout *layout, MoteVariable *variables, uint32_t count, MoteArena *arena);

// The place of `item` in the list, or MOTE_NONE.
uint32_t mote_index_list_find(MoteIndexList list, uint32_t item);

#endif
