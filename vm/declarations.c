// Expands vm/declarations.def into its tables, and reads and writes the members that hold settings.
#include "vm/declarations.h"

#include <assert.h>
#include <string.h>

#include "opcodes/dialect_c.h"

// The abbreviations that the rows use.
#define T(trait) MOTE_TRAIT_##trait
#define IN(level) MOTE_LEVEL_##level
#define HAS(part) MOTE_PART_##part
#define IS(flag) MOTE_SETTING_IS_##flag
#define OF(class) MOTE_HOLDER_##class
#define KIND(kind) (MOTE_HOLDER_TABLE << MOTE_TABLE_##kind)

// The type of each MoteRecordKind.
#define RECORD_TABLE MoteTable
#define RECORD_EMITTER MoteEmitter
#define RECORD_LISTENER MoteListener
#define RECORD_STAGE MoteStage
#define RECORD_RENDERER MoteRenderer
#define RECORD_IMPORT MoteImportSettings
#define RECORD_BOX MoteBox
#define RECORD_ASSET MoteAssetInfo

// The members of MoteSetting that each kind of value sets.
// clang-format off
#define WORDS(...) (const char *const[]){__VA_ARGS__, NULL}
#define VALUE_FLAG MOTE_SETTING_FLAG, .scalar = MOTE_BOOL, .limit = 1
#define VALUE_COUNT(max) MOTE_SETTING_COUNT, .scalar = MOTE_INT, .limit = max
#define VALUE_NUMBER(type) MOTE_SETTING_NUMBER, .scalar = MOTE_##type
#define VALUE_WORD(...) MOTE_SETTING_WORD, .choices = WORDS(__VA_ARGS__), .limit = sizeof WORDS(__VA_ARGS__) / sizeof(char *) - 2
#define VALUE_TEXT MOTE_SETTING_TEXT
#define VALUE_PATH MOTE_SETTING_PATH
#define VALUE_TABLE(kind) MOTE_SETTING_TABLE, .table_kind = MOTE_TABLE_##kind
#define VALUE_EMITTER MOTE_SETTING_EMITTER, .table_kind = MOTE_TABLE_EMITTER
#define VALUE_SIZE MOTE_SETTING_SIZE, .scalar = MOTE_INT
#define VALUE_OPERAND MOTE_SETTING_OPERAND

static const MoteDeclaration DECLARATIONS[] = {
#define MOTE_DECLARATION(keyword, kind, ...) {keyword, MOTE_DECLARATION_##kind, __VA_ARGS__},
#define MOTE_SETTING(...)
#include "vm/declarations.def"
    {0},
};

static const MoteSetting SETTINGS[] = {
#define MOTE_DECLARATION(...)
#define MOTE_SETTING(name, holders, record, member, default_value, format, flags, value) \
    {name, holders, MOTE_RECORD_##record, offsetof(RECORD_##record, member), sizeof((RECORD_##record *)NULL)->member, \
     default_value, format, flags, .kind = VALUE_##value},
#include "vm/declarations.def"
    {0},
};
// clang-format on

const MoteDeclaration *mote_declarations(void) { return DECLARATIONS; }
const MoteSetting *mote_settings(void) { return SETTINGS; }

const char *const *mote_renderer_words(void) {
    static const char *const words[] = {"sprites", "meshes", "ribbons", "lights", "decals", NULL};
    return words;
}

const MoteDeclaration *mote_find_declaration(const char *keyword) {
    const MoteDeclaration *row = DECLARATIONS;
    while (row->keyword && (!row->levels || strcmp(row->keyword, keyword) != 0)) {
        row++;
    }
    return row->keyword ? row : NULL;
}

const MoteDeclaration *mote_declaration(MoteDeclarationKind kind, uint32_t variant) {
    const MoteDeclaration *row = DECLARATIONS;
    while (row->kind != kind || row->variant != variant) {
        assert(row->keyword);
        row++;
    }
    return row;
}

const MoteSetting *mote_find_setting(const char *name) {
    const MoteSetting *row = SETTINGS;
    while (row->size > 0 && (!row->name || strcmp(row->name, name) != 0)) {
        row++;
    }
    return row->size > 0 ? row : NULL;
}

MoteHolder mote_table_holder(const MoteEffect *effect, MoteTable *table, MoteImportSettings *import) {
    MoteHolder holder = {(uint32_t)MOTE_HOLDER_TABLE << table->kind,
                         {[MOTE_RECORD_TABLE] = table, [MOTE_RECORD_IMPORT] = import}};
    holder.classes |= mote_table_is_asset(table) ? MOTE_HOLDER_ASSET : 0;
    holder.classes |= mote_table_is_lattice(table) ? MOTE_HOLDER_LATTICE | (import ? 0 : MOTE_HOLDER_SIZED) : 0;
    if (effect && table->kind == MOTE_TABLE_EMITTER) {
        holder.records[MOTE_RECORD_EMITTER] = &effect->emitters[table->emitter];
    }
    if (effect && !import) {
        MoteAssetInfo *asset = holder.records[MOTE_RECORD_ASSET] = &effect->assets[table - effect->tables];
        holder.classes |= asset->texture.storage != MOTE_TEXTURE_BAKED ? MOTE_HOLDER_UNBAKED : 0;
    }
    return holder;
}

MoteHolder mote_renderer_holder(MoteRenderer *renderer) {
    MoteHolder holder = MOTE_HOLDER(RENDER, RENDERER, renderer);
    holder.classes |= mote_renders_volumes(renderer->kind) ? 0 : MOTE_HOLDER_SHAPED;
    holder.classes |= renderer->kind == MOTE_RENDER_LIGHTS ? 0 : MOTE_HOLDER_COLORED;
    holder.classes |=
        renderer->kind == MOTE_RENDER_LIGHTS || renderer->kind == MOTE_RENDER_MESHES ? 0 : MOTE_HOLDER_LIGHTABLE;
    return holder;
}

MoteSettingValue mote_setting_default(const MoteSetting *setting) {
    assert(setting->size > 0);
    bool is_float = setting->kind == MOTE_SETTING_NUMBER && setting->scalar == MOTE_FLOAT;
    uint32_t word = is_float ? bits_of((float)setting->default_value) : (uint32_t)(int64_t)setting->default_value;
    return mote_setting_is_text(setting) ? (MoteSettingValue){.text = ""}
                                         : (MoteSettingValue){{word, word, word, word}};
}

// A member of one byte is widened to a word. Any other member is copied as it is.
MoteSettingValue mote_setting_get(const MoteHolder *holder, const MoteSetting *setting) {
    assert(holder->records[setting->record] && setting->size <= sizeof(MoteSettingValue));
    const uint8_t *member = (const uint8_t *)holder->records[setting->record] + setting->offset;
    MoteSettingValue value = {0};
    memcpy(&value, member, setting->size);
    return setting->size == 1 ? (MoteSettingValue){{*member}} : value;
}

void mote_setting_set(const MoteHolder *holder, const MoteSetting *setting, MoteSettingValue value) {
    assert(holder->records[setting->record] && (setting->size == 1 || setting->size % sizeof(uint32_t) == 0));
    uint8_t *member = (uint8_t *)holder->records[setting->record] + setting->offset;
    uint8_t byte = (uint8_t)value.words[0];
    memcpy(member, setting->size == 1 ? (const void *)&byte : &value, setting->size);
}

bool mote_setting_is_default(const MoteSetting *setting, MoteSettingValue value) {
    MoteSettingValue standard = mote_setting_default(setting);
    size_t size = mote_setting_width(setting) * sizeof(uint32_t);
    return mote_setting_is_text(setting) ? !*value.text : memcmp(value.words, standard.words, size) == 0;
}
