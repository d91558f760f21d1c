// Reads and writes the .mtfx file format: a header with a checksum, followed by tagged sections.
//
// Each serialize_ function both reads and writes its part, through a MoteArchive, so the two directions cannot
// disagree. A file may be hostile. Reading checks sizes, enums and types, which makes the structs safe to walk; the
// verifier then checks the indices and all other rules.
#include "vm/file.h"

#include <assert.h>
#include <string.h>
#include <xxhash.h>

#include "vm/archive.h"
#include "vm/declarations.h"
#include "vm/texture.h"

enum { HEADER_SIZE = 24, SIZE_AT = 8, CHECKSUM_AT = 16, TAG_SIZE = 4, SECTION_HEADER_SIZE = 12 };

static void serialize_word(MoteArchive *archive, uint32_t *word) { *word = mote_archive_word(archive, *word); }

static void serialize_layout(MoteArchive *archive, MoteLayout *layout) {
    uint32_t count = layout->variable_count;
    MoteVariable *variables = mote_archive_array(archive, layout->variables, &count, sizeof *variables);
    for (uint32_t i = 0; i < count; i++) {
        variables[i].name = mote_archive_string(archive, variables[i].name);
        variables[i].type.scalar = mote_archive_choice(archive, variables[i].type.scalar, MOTE_BOOL + 1, "type");
        serialize_word(archive, &variables[i].type.width);
        if (!mote_type_name(variables[i].type) || i >= MOTE_MAX_SLOTS) {
            mote_archive_fail(archive, "a variable has no valid type, or is past the limit");
        }
    }
    if (!archive->output && !archive->failed && !mote_layout_pack(layout, variables, count, archive->arena)) {
        archive->failed = !mote_fail_memory(archive->error);
    }
}

static void serialize_scalars(MoteArchive *archive, uint8_t **scalars, uint32_t *count) {
    serialize_word(archive, count);
    *scalars = mote_archive_bytes(archive, *scalars, *count);
    for (uint32_t i = 0; *scalars && i < *count; i++) {
        if ((*scalars)[i] > MOTE_BOOL) {
            mote_archive_fail(archive, "a slot has no valid type");
        }
    }
}

static void serialize_setting(MoteArchive *archive, const MoteHolder *holder, const MoteSetting *setting) {
    MoteSettingValue value = mote_setting_get(holder, setting);
    // Enums and bools are range-checked here. The verifier checks the counts of format 1, and has a message for each.
    bool is_bounded = setting->kind == MOTE_SETTING_WORD || setting->kind == MOTE_SETTING_FLAG ||
                      (setting->kind == MOTE_SETTING_COUNT && setting->format > 1);
    if (setting->format > archive->format) {
        // This format does not store the setting, so it can hold only the default.
        assert(!archive->output || mote_setting_is_default(setting, value));
        value = mote_setting_default(setting);
    } else if (mote_setting_is_text(setting)) {
        value.text = mote_archive_string(archive, value.text);
    } else if (is_bounded) {
        const char *what = setting->size == 1 ? "flag" : setting->name;
        value.words[0] = mote_archive_choice(archive, value.words[0], setting->limit + 1, what);
    } else {
        for (uint32_t i = 0; i < mote_setting_width(setting); i++) {
            serialize_word(archive, &value.words[i]);
        }
    }
    mote_setting_set(holder, setting, value);
}

// A setting of format 1 is stored in every record of its kind, even if that declaration has no such setting. A setting
// of a later format is stored only for the declarations that have it.
static void serialize_settings(MoteArchive *archive, MoteHolder holder) {
    for (const MoteSetting *setting = mote_settings(); setting->size > 0; setting++) {
        if (setting->format == 1 ? holder.records[setting->record] != NULL : mote_holder_has(&holder, setting)) {
            serialize_setting(archive, &holder, setting);
        }
    }
}

static void serialize_values(MoteArchive *archive, MoteEffect *effect) {
    serialize_scalars(archive, &effect->constant_scalars, &effect->constant_count);
    effect->constants = mote_archive_words(archive, effect->constants, effect->constant_count);
    serialize_layout(archive, &effect->user);
    effect->user_defaults = mote_archive_words(archive, effect->user_defaults, effect->user.slot_count);
    serialize_layout(archive, &effect->system);
}

static void serialize_table(MoteArchive *archive, MoteTable *table, MoteAssetInfo *asset) {
    table->name = mote_archive_string(archive, table->name);
    table->kind = mote_archive_choice(archive, table->kind, MOTE_TABLE_KIND_COUNT, "kind of table");
    serialize_layout(archive, &table->layout);
    MoteHolder holder = mote_table_holder(NULL, table, NULL);
    holder.records[MOTE_RECORD_ASSET] = asset;
    serialize_settings(archive, holder);
    serialize_layout(archive, &table->fixed);
    table->fixed_values = mote_archive_words(archive, table->fixed_values, table->fixed.slot_count);
    if (table->kind == MOTE_TABLE_TEXTURE) {
        MoteTexture *texture = &asset->texture;
        memcpy(texture->size, table->size, sizeof texture->size);
        texture->path = texture->path ? texture->path : "";
        if (archive->format == MOTE_FIRST_VERSION) {
            mote_archive_texels(archive, texture, table->capacity);
        }
    } else if (mote_table_is_asset(table)) {
        table->data = mote_archive_columns(archive, table->data, table->layout.slot_count, table->capacity);
    }
}

static void serialize_tables(MoteArchive *archive, MoteEffect *effect) {
    effect->tables = mote_archive_array(archive, effect->tables, &effect->table_count, sizeof *effect->tables);
    if (!archive->output && !archive->failed) {
        effect->assets = mote_archive_allocate(archive, effect->table_count, sizeof *effect->assets);
    }
    for (uint32_t i = 0; !archive->failed && i < effect->table_count; i++) {
        serialize_table(archive, &effect->tables[i], &effect->assets[i]);
    }
}

static bool has_textures(const MoteEffect *effect) {
    bool has_any = false;
    for (uint32_t i = 0; i < effect->table_count; i++) {
        has_any |= effect->tables[i].kind == MOTE_TABLE_TEXTURE;
    }
    return has_any;
}

// Textures have a section of their own, which the code hash leaves out.
static void serialize_textures(MoteArchive *archive, MoteEffect *effect) {
    for (uint32_t i = 0; i < effect->table_count; i++) {
        MoteTexture *texture = &effect->assets[i].texture;
        if (effect->tables[i].kind != MOTE_TABLE_TEXTURE) {
            continue;
        }
        if (mote_archive_choice(archive, texture->storage == MOTE_TEXTURE_BAKED, 2, "flag")) {
            mote_archive_texels(archive, texture, effect->tables[i].capacity);
            continue;
        }
        serialize_settings(archive, MOTE_HOLDER(UNBAKED, ASSET, &effect->assets[i]));
        if (texture->storage == MOTE_TEXTURE_BAKED) {
            mote_archive_fail(archive, "a baked texture has no texels");
        }
        texture->bytes = texture->byte_count ? mote_archive_bytes(archive, texture->bytes, texture->byte_count) : NULL;
    }
}

static void serialize_curves(MoteArchive *archive, MoteEffect *effect) {
    effect->curves = mote_archive_array(archive, effect->curves, &effect->curve_count, sizeof *effect->curves);
    for (uint32_t i = 0; i < effect->curve_count; i++) {
        MoteCurve *curve = &effect->curves[i];
        curve->name = mote_archive_string(archive, curve->name);
        curve->width = mote_archive_choice(archive, curve->width, MOTE_MAX_OPERAND_WIDTH + 1, "curve of width");
        serialize_word(archive, &curve->key_count);
        curve->times = mote_archive_words(archive, curve->times, curve->key_count);
        curve->values = mote_archive_words(archive, curve->values, (size_t)curve->key_count * curve->width);
    }
}

static void serialize_emitter(MoteArchive *archive, MoteEmitter *emitter) {
    serialize_word(archive, &emitter->table);
    serialize_settings(archive,
                       (MoteHolder){MOTE_HOLDER_TABLE << MOTE_TABLE_EMITTER, {[MOTE_RECORD_EMITTER] = emitter}});
    serialize_layout(archive, &emitter->values);
    serialize_layout(archive, &emitter->source);
    emitter->listeners =
        mote_archive_array(archive, emitter->listeners, &emitter->listener_count, sizeof *emitter->listeners);
    for (uint32_t i = 0; i < emitter->listener_count; i++) {
        serialize_word(archive, &emitter->listeners[i].table);
        serialize_settings(archive, MOTE_HOLDER(LISTENER, LISTENER, &emitter->listeners[i]));
    }
    serialize_word(archive, &emitter->first_stage);
    serialize_word(archive, &emitter->simulation_count);
    serialize_word(archive, &emitter->render_count);
}

static void serialize_emitters(MoteArchive *archive, MoteEffect *effect) {
    effect->emitters = mote_archive_array(archive, effect->emitters, &effect->emitter_count, sizeof *effect->emitters);
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        serialize_emitter(archive, &effect->emitters[i]);
    }
    uint32_t last_kind = archive->format == MOTE_FIRST_VERSION ? MOTE_RENDER_RIBBONS : MOTE_RENDER_DECALS;
    effect->renderers =
        mote_archive_array(archive, effect->renderers, &effect->renderer_count, sizeof *effect->renderers);
    for (uint32_t i = 0; i < effect->renderer_count; i++) {
        MoteRenderer *renderer = &effect->renderers[i];
        renderer->kind = mote_archive_choice(archive, renderer->kind, last_kind + 1, "kind of renderer");
        serialize_word(archive, &renderer->table);
        serialize_settings(archive, mote_renderer_holder(renderer));
        serialize_layout(archive, &renderer->streams);
    }
}

static void serialize_program(MoteArchive *archive, MoteProgram *program) {
    serialize_scalars(archive, &program->local_scalars, &program->local_count);
    program->instructions =
        mote_archive_array(archive, program->instructions, &program->instruction_count, sizeof *program->instructions);
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        MoteInstruction *instruction = &program->instructions[i];
        instruction->op = mote_archive_choice(archive, instruction->op, MOTE_OP_COUNT, "operator");
        serialize_word(archive, &instruction->sources[0]);
        serialize_word(archive, &instruction->sources[1]);
        serialize_word(archive, &instruction->result);
    }
    if (!archive->output && !archive->failed) {
        program->origins = mote_archive_allocate(archive, program->instruction_count, sizeof *program->origins);
    }
}

static void serialize_stage(MoteArchive *archive, MoteStage *stage) {
    stage->kind = mote_archive_choice(archive, stage->kind, MOTE_STAGE_RENDER + 1, "kind of stage");
    stage->name = mote_archive_string(archive, stage->name);
    serialize_word(archive, &stage->emitter);
    uint32_t classes = stage->kind == MOTE_STAGE_SIMULATION ? MOTE_HOLDER_STAGE | MOTE_HOLDER_REPEAT : 0;
    serialize_settings(archive, (MoteHolder){classes, {[MOTE_RECORD_STAGE] = stage}});
    serialize_word(archive, &stage->renderer);
    stage->visible_slot = archive->output ? stage->visible_slot : MOTE_NONE;
    serialize_scalars(archive, &stage->uniform_scalars, &stage->uniform_count);
    stage->events = mote_archive_array(archive, stage->events, &stage->event_count, sizeof *stage->events);
    for (uint32_t i = 0; i < stage->event_count; i++) {
        MoteEventSite *site = &stage->events[i];
        serialize_word(archive, &site->table);
        serialize_word(archive, &site->payload_count);
        site->payload = mote_archive_words(archive, site->payload, site->payload_count);
    }
    serialize_program(archive, &stage->setup);
    serialize_program(archive, &stage->body);
}

static void serialize_stages(MoteArchive *archive, MoteEffect *effect) {
    effect->stages = mote_archive_array(archive, effect->stages, &effect->stage_count, sizeof *effect->stages);
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        serialize_stage(archive, &effect->stages[i]);
    }
}

static bool has_visibility(const MoteEffect *effect) {
    bool has_any = false;
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        has_any |= effect->emitters[i].has_bounds;
    }
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        has_any |= effect->stages[i].visible_slot != MOTE_NONE;
    }
    return has_any;
}

static void serialize_visibility(MoteArchive *archive, MoteEffect *effect) {
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        MoteEmitter *emitter = &effect->emitters[i];
        emitter->has_bounds = mote_archive_choice(archive, emitter->has_bounds, 2, "flag");
        if (emitter->has_bounds) {
            serialize_settings(archive, MOTE_HOLDER(BOUNDS, BOX, &emitter->bounds));
        }
    }
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        if (effect->stages[i].kind == MOTE_STAGE_RENDER) {
            serialize_word(archive, &effect->stages[i].visible_slot);
        }
    }
}

static void serialize_program_places(MoteArchive *archive, const MoteEffect *effect, MoteProgram *program) {
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        program->origins[i] = mote_archive_choice(archive, program->origins[i], effect->origin_count, "source place");
    }
}

static void serialize_places(MoteArchive *archive, MoteEffect *effect) {
    effect->origins = mote_archive_array(archive, effect->origins, &effect->origin_count, sizeof *effect->origins);
    MoteRecentStrings recent = {0};
    for (uint32_t i = 0; i < effect->origin_count; i++) {
        effect->origins[i].file = mote_archive_common_string(archive, effect->origins[i].file, &recent);
        effect->origins[i].module = mote_archive_common_string(archive, effect->origins[i].module, &recent);
        serialize_word(archive, &effect->origins[i].line);
    }
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        serialize_program_places(archive, effect, &effect->stages[i].setup);
        serialize_program_places(archive, effect, &effect->stages[i].body);
    }
}

// The sections, in file order. One whose tag is in lower case is optional, and a reader that does not know it skips it.
static const struct Section {
    const char *tag;
    void (*serialize)(MoteArchive *archive, MoteEffect *effect);
    bool is_code; // Its bytes are part of the code hash.
    // If this is set, the section exists from version 2 on, and is left out unless the effect has something for it.
    bool (*is_needed)(const MoteEffect *effect);
} SECTIONS[] = {
    {"VALS", serialize_values, true, NULL},
    {"TABL", serialize_tables, true, NULL},
    {"IMGS", serialize_textures, false, has_textures},
    {"CURV", serialize_curves, true, NULL},
    {"EMIT", serialize_emitters, true, NULL},
    {"CODE", serialize_stages, true, NULL},
    {"VISI", serialize_visibility, true, has_visibility},
    {"dbug", serialize_places, false, NULL},
};

enum { SECTION_COUNT = sizeof SECTIONS / sizeof *SECTIONS, REQUIRED_SECTIONS = SECTION_COUNT - 1 };

// Returns the index of the first section from `index` on that the effect needs or that has `tag`, or SECTION_COUNT.
// `tag` may be NULL.
static uint32_t next_section(const MoteEffect *effect, uint32_t index, const uint8_t *tag) {
    for (; index < SECTION_COUNT && SECTIONS[index].is_needed; index++) {
        bool has_tag = tag && memcmp(tag, SECTIONS[index].tag, TAG_SIZE) == 0;
        if (effect->version > MOTE_FIRST_VERSION && (has_tag || SECTIONS[index].is_needed(effect))) {
            break;
        }
    }
    return index;
}

static bool is_skippable(const uint8_t *tag) { return tag[0] >= 'a' && tag[0] <= 'z'; }

static bool read_header(MoteArchive *file) {
    const uint8_t *bytes = file->input;
    size_t size = file->left;
    if (size < TAG_SIZE || memcmp(bytes, "MTFX", TAG_SIZE) != 0) {
        return mote_fail(file->error, MOTE_ERROR_FORMAT, "not a compiled effect: it does not begin with \"MTFX\"");
    }
    if (size < HEADER_SIZE) {
        return mote_fail(file->error, MOTE_ERROR_FORMAT, "the effect is cut short, within its header");
    }
    mote_archive_word(file, 0);
    file->format = mote_archive_word(file, 0);
    uint64_t stated_size = mote_archive_long(file, 0);
    uint64_t checksum = mote_archive_long(file, 0);
    if (file->format < MOTE_FIRST_VERSION || file->format > MOTE_LATEST_VERSION) {
        return mote_fail(file->error, file->format > MOTE_LATEST_VERSION ? MOTE_ERROR_VERSION : MOTE_ERROR_FORMAT,
                         "the effect has format version %u, and this Mote reads up to version %d", file->format,
                         MOTE_LATEST_VERSION);
    }
    if (stated_size != size) {
        return mote_fail(file->error, MOTE_ERROR_FORMAT, "the effect %s: it has %zu bytes, and its header says %llu",
                         size < stated_size ? "is cut short" : "is damaged", size, (unsigned long long)stated_size);
    }
    return checksum == XXH3_64bits(file->input, file->left) ||
           mote_fail(file->error, MOTE_ERROR_FORMAT, "the effect is damaged: its checksum does not match");
}

bool mote_effect_read(MoteEffect *effect, const void *bytes, size_t size, MoteError *error) {
    MoteArchive file = {.input = bytes, .left = size, .arena = &effect->arena, .error = error};
    if (!read_header(&file)) {
        return false;
    }
    effect->version = file.format;
    uint32_t next = 0;
    while (file.left > 0 && !file.failed) {
        const uint8_t *tag = file.input;
        mote_archive_word(&file, 0);
        uint64_t section_size = mote_archive_long(&file, 0);
        if (file.failed || section_size > file.left) {
            return mote_fail(error, MOTE_ERROR_FORMAT, "the effect is damaged: a section runs past its end");
        }
        MoteArchive section = file;
        section.left = (size_t)section_size;
        file.input += section.left;
        file.left -= section.left;
        uint32_t index = next_section(effect, next, tag);
        if (index < SECTION_COUNT && memcmp(tag, SECTIONS[index].tag, TAG_SIZE) == 0) {
            if (SECTIONS[index].is_code) {
                effect->code_hash = XXH3_64bits_withSeed(section.input, section.left, effect->code_hash);
            }
            SECTIONS[index].serialize(&section, effect);
            next = index + 1;
            if (section.left > 0) {
                mote_archive_fail(&section, "a section is longer than its contents");
            }
            file.failed = section.failed;
        } else if (!is_skippable(tag)) {
            mote_archive_fail(&file, "it has a section that is unknown or out of order");
        }
    }
    if (!file.failed && next_section(effect, next, NULL) < REQUIRED_SECTIONS) {
        mote_archive_fail(&file, "a section is missing");
    }
    return !file.failed;
}

// Overwrites a 64-bit placeholder that has already been written.
static void patch_long(MoteText *text, size_t at, uint64_t value) {
    assert(text->failed || at + sizeof value <= text->bytes.size);
    for (size_t i = 0; !text->failed && i < sizeof value; i++) {
        text->bytes.data[at + i] = (char)(value >> (8 * i));
    }
}

// Returns the size of the file, by writing to a text that takes no bytes.
static size_t measure_file(MoteEffect *effect) {
    MoteArchive file = {.output = &(MoteText){.failed = true}, .arena = &effect->arena, .format = effect->version};
    for (uint32_t i = 0; i < SECTION_COUNT; i = next_section(effect, i + 1, NULL)) {
        SECTIONS[i].serialize(&file, effect);
    }
    return HEADER_SIZE + SECTION_COUNT * SECTION_HEADER_SIZE + file.written;
}

bool mote_effect_write(MoteEffect *effect, MoteBytes *bytes, MoteError *error) {
    MoteText text = {.bytes.allocator = effect->arena.allocator};
    MoteArchive file = {.output = &text, .arena = &effect->arena, .error = error, .format = effect->version};
    // A text that grew on demand would need over twice the memory.
    text.failed = !mote_reserve(&text.bytes.allocator, &text.bytes.data, measure_file(effect) + 1, 1);
    mote_text_add(&text, "MTFX", TAG_SIZE);
    mote_archive_word(&file, effect->version);
    mote_archive_long(&file, 0);
    mote_archive_long(&file, 0);
    for (uint32_t i = 0; i < SECTION_COUNT; i = next_section(effect, i + 1, NULL)) {
        size_t start = text.bytes.size;
        mote_text_add(&text, SECTIONS[i].tag, TAG_SIZE);
        mote_archive_long(&file, 0);
        SECTIONS[i].serialize(&file, effect);
        patch_long(&text, start + TAG_SIZE, text.bytes.size - start - SECTION_HEADER_SIZE);
    }
    if (file.failed) {
        mote_bytes_release(&text.bytes);
        return false;
    }
    if (!text.failed) {
        patch_long(&text, SIZE_AT, text.bytes.size);
        patch_long(&text, CHECKSUM_AT, XXH3_64bits(text.bytes.data + HEADER_SIZE, text.bytes.size - HEADER_SIZE));
    }
    return mote_text_finish(&text, bytes, error);
}
