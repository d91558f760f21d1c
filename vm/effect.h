// The VisualEffect resource in memory: tables that hold data, and stages whose programs compute it.
//
// All data is 32-bit words. A variable takes one slot for each component, and a table stores a column of words for each
// slot and a row for each element (a particle or a cell). A program is a list of instructions, each with an operator, a
// result and two sources. An operand names a slot in one of several address spaces. Control flow is structured: `if`
// and `loop` open blocks that `end` closes, and there are no jumps.
//
// Every effect that mote_effect_load returns has passed the verifier, so the back ends and the runtime rely on the
// rules in these comments without checking them. Members marked as derived are not in the file; vm/link.c computes
// them.
#ifndef MOTE_VM_EFFECT_H
#define MOTE_VM_EFFECT_H

#include "mote/effect.h"
#include "opcodes/opcodes.h"
#include "vm/limits.h"
#include "vm/memory.h"

enum { MOTE_INFINITY_BITS = 0x7f800000, MOTE_NAN_BITS = 0x7fc00000 };

// Maps every NaN to one bit pattern. Processors disagree on which NaN an operation gives, so no file, hash or read may
// show it.
static inline uint32_t mote_canonical_float(uint32_t bits) {
    return (bits & INT32_MAX) > MOTE_INFINITY_BITS ? MOTE_NAN_BITS : bits;
}

// Operands

// The address spaces of operands. A slot keeps one MoteScalar type for the whole program, and a bool is all ones or all
// zeros.
typedef enum MoteSpace {
    MOTE_SPACE_NONE,
    MOTE_SPACE_CONSTANT, // effect->constants
    MOTE_SPACE_LOCAL,    // A temporary of one element. It is always written before it is read.
    MOTE_SPACE_ENGINE,   // A MoteEngineSlot.
    MOTE_SPACE_USER,     // effect->user
    MOTE_SPACE_SYSTEM,   // effect->system, which system stages write.
    MOTE_SPACE_EMITTER,  // The `values` of the stage's emitter, which emitter stages write.
    MOTE_SPACE_UNIFORM,  // A value of the instance, which the stage's setup writes before anything reads it.
    MOTE_SPACE_ELEMENT,  // The current element's slot in the layout of the stage's table.
    // A render stream's slot. It is written on every path and before any read, except that a ribbon's U is an input.
    MOTE_SPACE_OUTPUT,
    MOTE_SPACE_SOURCE,     // A slot of the emitter's `source`, in particle_spawn.
    MOTE_SPACE_TABLE_INFO, // An int that describes a table, at table * MOTE_INFO_COUNT + a MoteTableInfo.
    // The remaining spaces name things for an operator to work on, and hold no values.
    MOTE_SPACE_COLUMN, // effect->columns
    MOTE_SPACE_CURVE,  // effect->curve_columns
    MOTE_SPACE_TABLE,  // effect->tables
    MOTE_SPACE_EVENT,  // stage->events
    MOTE_SPACE_COUNT
} MoteSpace;

// An operand holds its space in the high bits and its offset in the low bits, so adding n gives the operand n slots
// further on.
typedef uint32_t MoteOperand;

enum { MOTE_OFFSET_BITS = 27 };

static inline MoteOperand mote_operand(MoteSpace space, uint32_t offset) {
    return (uint32_t)space << MOTE_OFFSET_BITS | offset;
}
static inline MoteSpace mote_operand_space(MoteOperand operand) { return (MoteSpace)(operand >> MOTE_OFFSET_BITS); }
static inline uint32_t mote_operand_offset(MoteOperand operand) { return operand & ((1U << MOTE_OFFSET_BITS) - 1); }

typedef enum MoteEngineSlot {
#define MOTE_ENGINE(id, name, scalar, width, scope, stages)                                                            \
    MOTE_ENGINE_##id, MOTE_ENGINE_##id##_LAST = MOTE_ENGINE_##id + (width)-1,
#include "vm/engine.def"
    MOTE_ENGINE_COUNT
} MoteEngineSlot;

// What holds a separate copy of an Engine value.
typedef enum MoteEngineScope { MOTE_SCOPE_INSTANCE, MOTE_SCOPE_EMITTER, MOTE_SCOPE_ELEMENT } MoteEngineScope;

// The stages that may read an Engine value, among those that its scope allows.
typedef enum MoteEngineStages {
    MOTE_READ_IN_ANY,
    MOTE_READ_IN_PARTICLE_SPAWN,
    MOTE_READ_IN_SIMULATION,
    MOTE_READ_IN_GRID,
    MOTE_READ_IN_RENDER,
    MOTE_READ_IN_STEP // Any but render.
} MoteEngineStages;

typedef struct MoteEngineValue {
    MoteVariable variable;
    MoteEngineScope scope;
    MoteEngineStages stages;
} MoteEngineValue;

// Returns the Engine value that `slot` is a component of. `slot` must be below MOTE_ENGINE_COUNT.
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
    MOTE_TRAIT_MOVING = 1 << 9,   // It is an asset that the host sets each frame, and whose rows keep their last state.
    MOTE_TRAIT_PART = 1 << 10,    // It is an asset that belongs to another one (see vm/parts.h).
    MOTE_TRAIT_FOLLOWS = 1 << 11, // It is a part that comes with its owner's rows, wherever those are from.
} MoteTableTrait;

// A row of vm/tables.def, which describes the members.
typedef struct MoteTableKindInfo {
    const char *word;
    uint32_t max_dimensions;
    const char *only_column;
    uint32_t traits;
} MoteTableKindInfo;

// This enum exists only to count the rows of vm/tables.def.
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
    return mote_table_kind(table->kind)->max_dimensions > 1;
}

// Returns the kind of table that an operand of a search names.
static inline MoteTableKind mote_table_kind_of_operand(MoteOperandKind kind) {
    return kind == MOTE_KIND_EMITTER     ? MOTE_TABLE_EMITTER
           : kind == MOTE_KIND_NEIGHBORS ? MOTE_TABLE_NEIGHBORS
                                         : MOTE_TABLE_HIERARCHY;
}

// The facts that each instance keeps about each table. Only grids and assets have a size.
typedef enum MoteTableInfo {
    MOTE_INFO_ROWS,
    MOTE_INFO_SIZE_X,
    MOTE_INFO_SIZE_Y,
    MOTE_INFO_SIZE_Z,
    MOTE_INFO_COUNT
} MoteTableInfo;

// Where an instance's rows of a table lie, and other notes of the runtime. Programs cannot name these words, and they
// are not part of the state.
typedef enum MoteTablePlace {
    MOTE_PLACE_START, // The first row, in the columns that all instances share.
    // The IdOrder of an emitter (see opcodes/lookup.h), which is set before each run of a program that uses `find`.
    MOTE_PLACE_OLD_END,
    MOTE_PLACE_NEW_START,
    MOTE_PLACE_DORMANT, // 1 if an emitter's emitter_update is known to do nothing any more, and otherwise 0.
    MOTE_PLACE_COUNT
} MoteTablePlace;

// Programs

// An instruction reads all its sources before it writes. Every source of the signature is present, optional or not.
typedef struct MoteInstruction {
    MoteOp op;
    MoteOperand result;
    MoteOperand sources[2];
} MoteInstruction;

// The source line that an instruction came from, for messages and profiles. No result depends on it.
typedef struct MoteSourceLine {
    const char *file;
    const char *module; // The aliases of the modules that were called, or empty outside modules.
    uint32_t line;      // 0 if the compiler added the instruction, or it is not known.
} MoteSourceLine;

// What a back end needs to know of an instruction to charge work for it (see vm/work.h).
typedef struct MoteCharge {
    uint32_t pass_work; // For the `end` of a loop, the work of one pass. It is at most INT32_MAX.
    bool iterates;      // This `within` is charged only when its previous answer is -1.
} MoteCharge;

// The compiler writes most locals once and never reuses one, so a program can have as many locals as instructions. A
// back end that keeps them in memory does its own register allocation.
typedef struct MoteProgram {
    MoteInstruction *instructions;
    uint32_t *origins; // For each instruction, an index into effect->origins.
    uint32_t instruction_count;
    uint32_t local_count;
    uint8_t *local_scalars;

    // The remaining members are derived.
    uint32_t depth;      // The deepest nesting of `if` and `loop`.
    uint64_t work;       // The work of running every instruction once.
    MoteCharge *charges; // One for each instruction if the program loops or searches, and otherwise NULL.
} MoteProgram;

// One `emit` or `send` statement. Exactly one instruction names each site; those instructions are outside all loops,
// and in the order of the sites.
//
// When an element reaches a site, it writes a count and the payload to the stage's outbox, which is a set of columns
// with a row for each element.
typedef struct MoteEventSite {
    uint32_t table; // The emitter or event table that receives it.
    // The operands that the instruction reads: one for each slot of the emitter's `source` or of the event's layout.
    MoteOperand *payload;
    uint32_t payload_count;
    // The remaining members are derived.
    uint32_t output;   // The outbox column of the count. The payload's columns follow it.
    uint32_t receiver; // The number of `table` among those that the stage's sites name, in the order of first use.
} MoteEventSite;

typedef enum MoteStageKind {
    MOTE_STAGE_SYSTEM_SPAWN,
    MOTE_STAGE_SYSTEM_UPDATE,
    MOTE_STAGE_EMITTER_SPAWN,
    // emitter_update and the kinds before it run on the host. Only emitter_update can request births.
    MOTE_STAGE_EMITTER_UPDATE,
    MOTE_STAGE_PARTICLE_SPAWN, // It writes every slot except ID on every path, and before reading that slot.
    MOTE_STAGE_PARTICLE_UPDATE,
    MOTE_STAGE_SIMULATION,
    MOTE_STAGE_RENDER, // It writes only locals and outputs.
} MoteStageKind;

typedef struct MoteIndexList {
    uint32_t *items; // In ascending order, with no duplicates.
    uint32_t count;
} MoteIndexList;

// What a program reads and writes. The loader derives it, so that the runtime prepares only what is needed.
typedef struct MoteUsage {
    // The instance slots that the program reads, including the first row and the row count of each table that it reads
    // or scatters into.
    MoteIndexList inputs;
    MoteIndexList tables;    // The tables that `read` or a search looks into.
    MoteIndexList searched;  // Those of them that `find`, `within` or `nearest` look into.
    MoteIndexList scattered; // The entries of effect->columns that it scatters into.
    MoteIndexList written;   // The element slots that it writes.
    // The written slots that `read` also reads from other elements. Those reads must see the values from before the
    // run, so they need a copy. particle_spawn has none.
    MoteIndexList read_copy;
    MoteIndexList rates;            // The indices of its `spawn_rate` instructions.
    bool engine[MOTE_ENGINE_COUNT]; // Whether it reads each Engine slot.
    bool kills;
    bool loops;
    bool casts;        // It has a `raycast`.
    bool spawns;       // It has a `spawn` or `spawn_rate`.
    bool reads_itself; // `read` or `find` looks into the table that it runs over.
} MoteUsage;

// The inputs that packing needs to trace through a render program.
typedef enum MoteDependence {
    MOTE_DEPENDS_ON_ROTATION = 1 << 0,      // Engine.Owner.Rotation.
    MOTE_DEPENDS_ON_SCALE = 1 << 1,         // Engine.Owner.Scale.
    MOTE_DEPENDS_ON_LARGEST_SCALE = 1 << 2, // Engine.Owner.LargestScale.
    MOTE_DEPENDS_ON_FRAME = 1 << 3,         // Particles.Frame.
} MoteDependence;

// Whether some of the program's work shows only as it runs, so that the back end must charge for it.
static inline bool mote_usage_is_metered(const MoteUsage *usage) {
    return usage->loops || usage->casts || usage->searched.count > 0;
}

typedef struct MoteStage {
    MoteStageKind kind;
    const char *name; // A simulation stage's own name, or the keyword of any other stage.
    uint32_t emitter; // MOTE_NONE in system stages.
    uint32_t table;   // The table that it runs over, or MOTE_NONE if it runs on the host.

    // The setup is the work that is the same for all elements. It runs on the host, once for each instance, before each
    // run of the body. It has no control flow and no effects, reads no element and no table except assets, and writes
    // only locals and uniforms. A stage that runs on the host has an empty setup.
    MoteProgram setup;
    MoteProgram body;
    uint32_t uniform_count;
    uint8_t *uniform_scalars;
    MoteEventSite *events;
    uint32_t event_count;

    // These members are for simulation stages. Each count is a constant or an int of the instance, which is read when
    // the stage is entered; below 1, nothing runs. If a count is a uniform, this stage's setup runs first to compute
    // it.
    MoteOperand iterations;
    MoteOperand repeat_times; // It is present where repeat_stages is not 0.
    uint32_t repeat_stages;   // If this stage opens a `repeat`, the number of stages in it. Repeats do not nest.
    bool once;                // It runs only in the first step of its table.

    uint32_t renderer; // For a render stage, its index in effect->renderers.
    // For a render stage, the output that is the built-in Render.Visible, or MOTE_NONE. A record is dropped if that
    // bool is false. A stream that the effect declares under the same name is an ordinary one.
    uint32_t visible_slot;

    // The remaining members are derived.
    uint32_t index;          // Its index in effect->stages.
    uint32_t output_count;   // The number of outbox columns, or of render stream slots.
    uint32_t receiver_count; // The number of tables that receive its events.
    MoteUsage usage;         // The usage of the body.
    MoteUsage setup_usage;
    // For each output of a render stage, the constant or element slot that the output merely copies, or 0. Exactly one
    // `mov` writes such an output and nothing reads it, so packing can read the original instead.
    MoteOperand *forwards;
    uint8_t *dependences; // For each output of a render stage, the MoteDependence flags of what it is computed from.
    const struct MoteStage *whole; // If this is a slice (see vm/slice.h), the stage that it was cut from.
} MoteStage;

// The effect

// An emitter's subscription to an event, as in `on Hit(births: 12)`. Each field of the record becomes the Source
// variable of the same name and type.
typedef struct MoteListener {
    uint32_t table;
    uint32_t births; // The births for each record, at most INT32_MAX.
} MoteListener;

// An emitter's stages are consecutive: these four, which always exist, then its simulation stages, then its renders.
enum { MOTE_EMITTER_SPAWN, MOTE_EMITTER_UPDATE, MOTE_PARTICLE_SPAWN, MOTE_PARTICLE_UPDATE, MOTE_FIXED_STAGES };

typedef struct MoteEmitter {
    uint32_t table; // Its layout has an `int ID`, which no instruction writes.
    bool local_space;
    bool replace_oldest;
    bool has_bounds;
    MoteBox bounds;    // The box in the owner's space that holds all that it draws, if the effect declares one.
    MoteLayout values; // The Emitter namespace.
    MoteLayout source; // What particle_spawn reads of a parent or a record.
    MoteListener *listeners;
    uint32_t listener_count;
    uint32_t first_stage;
    uint32_t simulation_count;
    uint32_t render_count;

    // The remaining members are derived.
    uint32_t id_slot;
    // MOTE_NONE if no position is stored. One is always stored if a neighbour table indexes the emitter.
    uint32_t position_slot;
    // The slot of the attribute that holds Engine.Owner.Teleports as it was at each particle's birth, or MOTE_NONE. A
    // ribbon does not join particles that differ in it.
    uint32_t teleports_slot;
    uint32_t engine_slot; // The instance slot of its first Engine value with MOTE_SCOPE_EMITTER.
    uint32_t values_slot; // The instance slot of the first of its `values`.
} MoteEmitter;

typedef struct MoteCurve {
    const char *name;
    uint32_t width;
    uint32_t key_count; // At least 1.
    float *times;       // They are finite, and never decrease.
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

enum { MOTE_FIRST_PART_KIND = MOTE_TABLE_JOINTS, MOTE_PART_KIND_COUNT = MOTE_TABLE_HIERARCHY - MOTE_TABLE_JOINTS + 1 };

// What an effect knows of an asset besides its MoteTable.
typedef struct MoteAssetInfo {
    MoteColorSpace color_space;
    MoteTexture texture;

    // The remaining members are derived. The indices are of tables, or MOTE_NONE.
    uint32_t owner;                       // The asset that it is a part of.
    uint32_t parts[MOTE_PART_KIND_COUNT]; // Its parts, in the order of their kinds.
    const MoteTable *built;               // For a hierarchy in a loaded effect, that of the effect's own mesh.
} MoteAssetInfo;

// The versions of the .mtfx format. A version also fixes the rules of a step, so that a file keeps the bits of its
// state.
enum { MOTE_FIRST_VERSION = 1, MOTE_LATEST_VERSION = 2 };

struct MoteEffect {
    uint32_t version;
    uint32_t *constants;
    uint8_t *constant_scalars;
    uint32_t constant_count;
    MoteLayout user; // The parameters other than arrays.
    uint32_t *user_defaults;
    MoteLayout system;
    MoteTable *tables;
    uint32_t table_count;
    MoteAssetInfo *assets; // One for each table.
    MoteCurve *curves;
    uint32_t curve_count;
    MoteEmitter *emitters;
    uint32_t emitter_count;
    MoteRenderer *renderers;
    uint32_t renderer_count;
    MoteStage *stages; // system_spawn, system_update, and then those of each emitter.
    uint32_t stage_count;
    MoteSourceLine *origins; // The first entry stands for an unknown line.
    uint32_t origin_count;

    // The remaining members are derived.
    // A hash of all that can change a result, so not of file names, lines, module paths or how textures are stored.
    uint64_t code_hash;
    bool has_bounds; // There are emitters, and each has bounds.
    MoteBox bounds;  // The box around those.
    MoteParameter *parameters;
    uint32_t parameter_count;
    MoteColumn *columns; // Every slot of every table, in order.
    uint32_t column_count;
    MoteCurveColumn *curve_columns; // Every component of every curve, in order.
    uint32_t curve_column_count;

    // The state of an instance is a row of words, called its instance slots. The Engine slots come first, and these
    // members give the first slot of each later part.
    uint32_t user_slot;
    uint32_t system_slot;
    uint32_t table_slot;   // Each table's MoteTableInfo.
    uint32_t place_slot;   // Each table's MoteTablePlace.
    uint32_t uniform_slot; // The uniforms, which all stages share.
    uint32_t instance_slot_count;

    MoteArena arena;
};

static inline bool mote_type_equal(MoteType a, MoteType b) { return a.scalar == b.scalar && a.width == b.width; }
static inline bool mote_stage_runs_on_host(const MoteStage *stage) { return stage->kind <= MOTE_STAGE_EMITTER_UPDATE; }

// Whether `result` is a render stream that merely copies another slot. See MoteStage.forwards.
static inline bool mote_stage_forwards(const MoteStage *stage, MoteOperand result) {
    return mote_operand_space(result) == MOTE_SPACE_OUTPUT && stage->forwards[mote_operand_offset(result)] != 0;
}

// Returns the table that is an asset's part of that kind, or MOTE_NONE.
static inline uint32_t mote_part_of(const MoteEffect *effect, uint32_t table, MoteTableKind kind) {
    return effect->assets[table].parts[kind - MOTE_FIRST_PART_KIND];
}

// These return the instance slot of a fact about a table.
static inline uint32_t mote_info_slot(const MoteEffect *effect, uint32_t table, MoteTableInfo info) {
    return effect->table_slot + table * MOTE_INFO_COUNT + info;
}
static inline uint32_t mote_place_slot(const MoteEffect *effect, uint32_t table, MoteTablePlace place) {
    return effect->place_slot + table * MOTE_PLACE_COUNT + place;
}
static inline uint32_t mote_start_slot(const MoteEffect *effect, uint32_t table) {
    return mote_place_slot(effect, table, MOTE_PLACE_START);
}

// Whether the element that runs a `find` in this table is one of its rows, at Engine.ExecIndex.
static inline bool mote_stage_can_find_itself(const MoteStage *stage, uint32_t table) {
    return table == stage->table && stage->kind != MOTE_STAGE_PARTICLE_SPAWN;
}

// Returns the instance slot that holds an operand, or MOTE_NONE if the operand is not a value of the instance.
// Engine.DeltaTime has a slot, although each newborn has its own value.
uint32_t mote_instance_slot(const MoteEffect *effect, const MoteStage *stage, MoteOperand operand);

// Returns the scalar type of an operand that names a value or a column.
MoteScalar mote_operand_scalar(const MoteEffect *effect, const MoteStage *stage, const MoteProgram *program,
                               MoteOperand operand);

// Returns the variable that `slot` is a component of.
const MoteVariable *mote_layout_variable_at(const MoteLayout *layout, uint32_t slot);

// Finds a built-in attribute, or returns NULL. If the effect uses the same name for a variable of another type, the
// built-in one is stored as "Builtin.<name>".
const MoteVariable *mote_layout_find_builtin(const MoteLayout *layout, const char *name, MoteType type);

// Lights and decals act on what lies within a volume, and have no vertices of their own.
static inline bool mote_renders_volumes(MoteRendererKind kind) {
    return kind == MOTE_RENDER_LIGHTS || kind == MOTE_RENDER_DECALS;
}

// Returns the output that a render stage is given, which is a ribbon's U, or MOTE_NONE.
static inline uint32_t mote_given_output(const MoteRenderer *renderer) {
    return renderer->kind == MOTE_RENDER_RIBBONS ? mote_layout_find(&renderer->streams, "U")->slot : MOTE_NONE;
}

// Gives each variable its slot, and the layout its slot count and scalars. The types must be valid.
bool mote_layout_pack(MoteLayout *layout, MoteVariable *variables, uint32_t count, MoteArena *arena);

// Returns the position of `item` in the list, or MOTE_NONE.
uint32_t mote_index_list_find(MoteIndexList list, uint32_t item);

#endif
