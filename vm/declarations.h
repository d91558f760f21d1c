// The table of declarations and settings, whose rows are in vm/declarations.def.
//
// A declaration is something like `emitter Sparks(capacity: 500) { ... }`, and its settings are the `name: value` pairs
// in the parentheses. The value of a setting lives in a member of an ordinary struct such as MoteTable, which is called
// its record. A holder is one declaration together with pointers to its records.
//
// A setting's row gives the offset and size of its member. So the compiler, the disassembler and the file format each
// handle all settings in one loop, with a case for each kind of value and none for any setting:
//
//     for (const MoteSetting *setting = mote_settings(); setting->size > 0; setting++) {
//         if (mote_holder_has(&holder, setting)) {
//             MoteSettingValue value = mote_setting_get(&holder, setting);
#ifndef MOTE_VM_DECLARATIONS_H
#define MOTE_VM_DECLARATIONS_H

#include "vm/effect.h"

// Declarations

typedef enum MoteDeclarationKind {
    MOTE_DECLARATION_IMPORT,
    MOTE_DECLARATION_CONSTANT,
    MOTE_DECLARATION_USER,
    MOTE_DECLARATION_USER_ARRAY,
    MOTE_DECLARATION_CURVE,
    MOTE_DECLARATION_FUNCTION,
    MOTE_DECLARATION_MODULE,
    MOTE_DECLARATION_TABLE,
    MOTE_DECLARATION_STAGE,
    MOTE_DECLARATION_REPEAT,
    MOTE_DECLARATION_LISTENER,
    MOTE_DECLARATION_BOUNDS,
} MoteDeclarationKind;

// Where a declaration stands: at the top of a file, inside an emitter, or inside a `repeat`.
typedef enum MoteLevel { MOTE_LEVEL_EFFECT = 1, MOTE_LEVEL_EMITTER = 2, MOTE_LEVEL_REPEAT = 4 } MoteLevel;

// The parts of a declaration. Each comment names the member that holds the part in a node graph.
typedef enum MoteDeclarationPart {
    MOTE_PART_FILE = 1 << 0,        // "file"
    MOTE_PART_NAME = 1 << 1,        // "name", of one word
    MOTE_PART_DOTTED_NAME = 1 << 2, // "name", which may have dots
    MOTE_PART_DRAWS = 1 << 3,       // "draws", a kind of renderer
    MOTE_PART_SETTINGS = 1 << 4,    // "settings"
    MOTE_PART_TYPE = 1 << 5,        // "type"
    MOTE_PART_VALUE = 1 << 6,       // "value", which is required
    MOTE_PART_DEFAULT = 1 << 7,     // "value", which is optional
    MOTE_PART_VALUES = 1 << 8,      // "values"
    MOTE_PART_KEYS = 1 << 9,        // "keys"
    MOTE_PART_INPUTS = 1 << 10,     // "inputs"
    MOTE_PART_STAGES = 1 << 11,     // "stages"
    MOTE_PART_FIELDS = 1 << 12,     // "fields"
    MOTE_PART_BODY = 1 << 13,       // "graph"
    MOTE_PART_NO_KEYWORD = 1 << 14, // Only node graphs use its keyword. Source text shows the kind by its form.
} MoteDeclarationPart;

// A MOTE_DECLARATION row. vm/declarations.def describes the members.
typedef struct MoteDeclaration {
    const char *keyword;
    MoteDeclarationKind kind;
    uint32_t variant;
    uint32_t levels;
    uint32_t parts;
} MoteDeclaration;

// Returns all rows. The list ends with a row whose keyword is NULL.
const MoteDeclaration *mote_declarations(void);
// Returns the declaration that a word opens at any level, or NULL.
const MoteDeclaration *mote_find_declaration(const char *keyword);
// Returns the row of a declaration, which must exist.
const MoteDeclaration *mote_declaration(MoteDeclarationKind kind, uint32_t variant);
static inline const char *mote_keyword(MoteDeclarationKind kind, uint32_t variant) {
    return mote_declaration(kind, variant)->keyword;
}
// Returns the word of each MoteRendererKind. The list ends with NULL.
const char *const *mote_renderer_words(void);

// Settings

typedef enum MoteSettingKind {
    MOTE_SETTING_FLAG,    // A constant bool, held as 0 or 1.
    MOTE_SETTING_COUNT,   // A constant int from 0 to `limit`.
    MOTE_SETTING_NUMBER,  // A constant of `scalar`, with as many components as the member has.
    MOTE_SETTING_WORD,    // One of `choices`, held as its index.
    MOTE_SETTING_TEXT,    // A string.
    MOTE_SETTING_PATH,    // A string that names a file, relative to the source file.
    MOTE_SETTING_TABLE,   // The name of a table that can serve as `table_kind`, held as its index.
    MOTE_SETTING_EMITTER, // The name of an emitter, held as its index among the emitters.
    MOTE_SETTING_SIZE,    // The int2 or int3 size of a table. It also sets the table's dimensions and capacity.
    MOTE_SETTING_OPERAND, // An int that is computed at run time. Lowering gives it its MoteOperand.
} MoteSettingKind;

typedef enum MoteSettingFlag {
    MOTE_SETTING_IS_REQUIRED = 1 << 0, // Leaving it out is an error.
    MOTE_SETTING_IS_LISTED = 1 << 1,   // The disassembler prints it even when it has its default.
    MOTE_SETTING_IS_COMMON = 1 << 2,   // A message that lists the settings puts it before the others.
} MoteSettingFlag;

// The classes of declaration that take settings.
typedef enum MoteHolderClass {
    MOTE_HOLDER_STAGE = 1 << 0, // A simulation stage.
    MOTE_HOLDER_REPEAT = 1 << 1,
    MOTE_HOLDER_RENDER = 1 << 2,
    MOTE_HOLDER_LISTENER = 1 << 3,
    MOTE_HOLDER_ASSET = 1 << 4,
    MOTE_HOLDER_LATTICE = 1 << 5, // A table of two or three dimensions.
    MOTE_HOLDER_SIZED = 1 << 6,   // A lattice whose size does not come from a file.
    MOTE_HOLDER_BOUNDS = 1 << 7,
    MOTE_HOLDER_UNBAKED = 1 << 8,    // A texture that is embedded or external.
    MOTE_HOLDER_SHAPED = 1 << 9,     // A renderer of sprites, meshes or ribbons.
    MOTE_HOLDER_COLORED = 1 << 10,   // A renderer of anything but lights.
    MOTE_HOLDER_LIGHTABLE = 1 << 11, // A renderer of sprites, ribbons or decals.
    MOTE_HOLDER_TABLE = 1 << 12,     // Shifted left by a MoteTableKind, it stands for that kind.
} MoteHolderClass;

// The settings that tell the compiler how to import an asset. They are not stored in the effect.
typedef struct MoteImportSettings {
    const char *file;
    bool srgb;
} MoteImportSettings;

// The structs that hold settings: MoteTable, MoteEmitter, MoteListener, MoteStage, MoteRenderer, MoteImportSettings,
// MoteBox and MoteAssetInfo.
typedef enum MoteRecordKind {
    MOTE_RECORD_TABLE,
    MOTE_RECORD_EMITTER,
    MOTE_RECORD_LISTENER,
    MOTE_RECORD_STAGE,
    MOTE_RECORD_RENDERER,
    MOTE_RECORD_IMPORT,
    MOTE_RECORD_BOX,
    MOTE_RECORD_ASSET,
    MOTE_RECORD_COUNT
} MoteRecordKind;

// A MOTE_SETTING row. vm/declarations.def describes the members that have no comment here.
typedef struct MoteSetting {
    const char *name;
    uint32_t holders; // MoteHolderClass flags.
    MoteRecordKind record;
    size_t offset, size; // The offset and size of the member in its record, in bytes.
    double default_value;
    uint32_t format;
    uint32_t flags;
    MoteSettingKind kind;
    MoteScalar scalar;          // The type of its components, if it is a FLAG, COUNT, NUMBER or SIZE.
    uint32_t limit;             // The largest valid value of a FLAG, COUNT or WORD.
    MoteTableKind table_kind;   // The kind of table that a TABLE or EMITTER must name.
    const char *const *choices; // The words that a WORD can be. The list ends with NULL.
} MoteSetting;

typedef union MoteSettingValue {
    uint32_t words[MOTE_MAX_OPERAND_WIDTH];
    const char *text;
} MoteSettingValue;

// One declaration, as the holder of settings. Its records are NULL where it has none of a kind.
typedef struct MoteHolder {
    uint32_t classes; // MoteHolderClass flags.
    void *records[MOTE_RECORD_COUNT];
} MoteHolder;

// A holder of one class, with one record: MOTE_HOLDER(LISTENER, LISTENER, &listener).
#define MOTE_HOLDER(class, kind, record) ((MoteHolder){MOTE_HOLDER_##class, {[MOTE_RECORD_##kind] = (record)}})

// Returns all rows. The list ends with a row whose size is 0.
const MoteSetting *mote_settings(void);
// Returns the first setting with this name, or NULL.
const MoteSetting *mote_find_setting(const char *name);

// Returns the holder of a table's settings. `import` is NULL unless the table is being imported from an asset file. If
// `effect` is NULL, the records that the effect keeps for an emitter and for an asset are left out.
MoteHolder mote_table_holder(const MoteEffect *effect, MoteTable *table, MoteImportSettings *import);
// Returns the holder of a renderer's settings, which depend on its kind.
MoteHolder mote_renderer_holder(MoteRenderer *renderer);

// Returns whether the declaration has this setting, and the holder has the record that stores it.
static inline bool mote_holder_has(const MoteHolder *holder, const MoteSetting *setting) {
    return (holder->classes & setting->holders) && holder->records[setting->record];
}
static inline bool mote_setting_is_text(const MoteSetting *setting) {
    return setting->kind == MOTE_SETTING_TEXT || setting->kind == MOTE_SETTING_PATH;
}
// Returns the number of words in the value of a setting that is not text.
static inline uint32_t mote_setting_width(const MoteSetting *setting) { return (uint32_t)(setting->size + 3) / 4; }

MoteSettingValue mote_setting_default(const MoteSetting *setting);
// These copy a value from and to its member, without checking it. The holder must have the setting's record.
MoteSettingValue mote_setting_get(const MoteHolder *holder, const MoteSetting *setting);
void mote_setting_set(const MoteHolder *holder, const MoteSetting *setting, MoteSettingValue value);
bool mote_setting_is_default(const MoteSetting *setting, MoteSettingValue value);

// The column in which source and assembly give the file of an embedded texture, as ints of four bytes.
#define MOTE_FILE_COLUMN "File"

// Returns whether the declaration of a table other than an emitter can list columns in braces.
static inline bool mote_table_declares_columns(const MoteTable *table) {
    return mote_table_is_asset(table) ||
           (mote_table_is(table, MOTE_TRAIT_SAVED) && !mote_table_kind(table->kind)->only_column);
}

// Returns whether a table can be used where one of `kind` is wanted. A target serves as a grid and as a texture.
static inline bool mote_table_serves_as(const MoteTable *table, MoteTableKind kind) {
    return table->kind == kind || (kind == MOTE_TABLE_GRID && mote_table_is_grid(table)) ||
           (kind == MOTE_TABLE_TEXTURE && mote_table_is(table, MOTE_TRAIT_IMAGE));
}

#endif
