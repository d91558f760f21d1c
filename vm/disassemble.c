// Disassembles declarations. Everything is listed in stored order, which the assembler keeps, so that a listing
// assembles to the same effect.
#include "vm/disassemble.h"

#include "opcodes/dialect_c.h"
#include "vm/builtins.h"
#include "vm/declarations.h"
#include "vm/float_mode.h"

enum { NUMBERS_PER_LINE = 8 };

static void open_block(MoteListing *listing) {
    mote_text_print(&listing->text, " {");
    listing->indent++;
}

static void close_block(MoteListing *listing) {
    listing->indent--;
    mote_list_line(listing, "}");
}

// Lists a float or a vector whose components lie `stride` floats apart.
static void list_float(MoteListing *listing, const float *values, uint32_t width, size_t stride) {
    uint32_t words[MOTE_MAX_OPERAND_WIDTH] = {0};
    for (uint32_t i = 0; i < width; i++) {
        words[i] = bits_of(values[i * stride]);
    }
    mote_list_value(listing, (MoteType){MOTE_FLOAT, width}, words, 1);
}

static void list_declaration(MoteListing *listing, const char *prefix, const MoteVariable *variable) {
    mote_list_line(listing, mote_type_name(variable->type));
    mote_text_print(&listing->text, " %s%s;", prefix, variable->name);
}

static void list_declarations(MoteListing *listing, const char *prefix, const MoteLayout *layout) {
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        list_declaration(listing, prefix, &layout->variables[i]);
    }
}

// Declares the attributes that are not stored, except the built-in ones that every emitter has anyway.
static void list_fixed_attributes(MoteListing *listing, const MoteLayout *fixed) {
    for (uint32_t i = 0; i < fixed->variable_count; i++) {
        const MoteVariable *variable = &fixed->variables[i];
        const MoteAttribute *builtin = mote_builtin_attribute(variable->name);
        if (!builtin || !builtin->always_known || !mote_type_equal(builtin->type, variable->type)) {
            list_declaration(listing, "Particles.", variable);
        }
    }
}

static void begin_row(MoteListing *listing, uint32_t row, uint32_t per_line) {
    if (row % per_line == 0) {
        mote_list_line(listing, "");
    } else {
        mote_text_print(&listing->text, " ");
    }
}

static void list_rows(MoteListing *listing, const MoteTable *table, const MoteVariable *variable) {
    const MoteTexture *texture = &listing->effect->assets[table - listing->effect->tables].texture;
    mote_text_print(&listing->text, " =");
    open_block(listing);
    for (uint32_t row = 0; row < table->capacity; row++) {
        begin_row(listing, row, variable->type.width == 1 ? NUMBERS_PER_LINE : 1);
        float texel[MOTE_MAX_OPERAND_WIDTH];
        if (texture->levels && mote_texture_read(texture, row, 1, texel)) {
            list_float(listing, texel, variable->type.width, 1);
        } else {
            mote_list_value(listing, variable->type, table->data + (size_t)variable->slot * table->capacity + row,
                            table->capacity);
        }
        mote_text_print(&listing->text, ",");
    }
    close_block(listing);
    mote_text_print(&listing->text, ";");
}

// Lists the file of an embedded texture as ints. The first byte of each is its highest, so that they read in order.
static void list_file(MoteListing *listing, const MoteTexture *texture) {
    const uint8_t *bytes = texture->bytes;
    open_block(listing);
    mote_list_line(listing, "int " MOTE_FILE_COLUMN " =");
    open_block(listing);
    for (uint32_t first = 0; first < texture->byte_count; first += sizeof(uint32_t)) {
        uint32_t word = 0;
        for (uint32_t i = first; i < first + sizeof word; i++) {
            word = word << 8U | (i < texture->byte_count ? bytes[i] : 0U);
        }
        begin_row(listing, first / sizeof word, NUMBERS_PER_LINE);
        mote_text_print(&listing->text, "0x%08x,", word);
    }
    close_block(listing);
    mote_text_print(&listing->text, ";");
    close_block(listing);
}

static void list_parameters(MoteListing *listing) {
    const MoteEffect *effect = listing->effect;
    for (uint32_t i = 0; i < effect->user.variable_count; i++) {
        const MoteVariable *variable = &effect->user.variables[i];
        mote_text_print(&listing->text, "\n%s %s %s = ", mote_keyword(MOTE_DECLARATION_USER, 0),
                        mote_type_name(variable->type), variable->name);
        mote_list_value(listing, variable->type, effect->user_defaults + variable->slot, 1);
        mote_text_print(&listing->text, ";");
    }
}

static void list_curve(MoteListing *listing, const MoteCurve *curve) {
    mote_text_print(&listing->text, "\n%s %s %s =", mote_keyword(MOTE_DECLARATION_CURVE, 0),
                    mote_type_name((MoteType){MOTE_FLOAT, curve->width}), curve->name);
    open_block(listing);
    for (uint32_t key = 0; key < curve->key_count; key++) {
        mote_list_line(listing, "");
        list_float(listing, curve->times + key, 1, 1);
        mote_text_print(&listing->text, ": ");
        list_float(listing, curve->values + key, curve->width, curve->key_count);
        mote_text_print(&listing->text, ",");
    }
    close_block(listing);
    mote_text_print(&listing->text, ";");
}

static void list_string(MoteListing *listing, const char *string) {
    mote_text_print(&listing->text, "\"");
    for (; *string; string++) {
        mote_text_print(&listing->text, "%s%c", *string == '"' || *string == '\\' ? "\\" : "", *string);
    }
    mote_text_print(&listing->text, "\"");
}

static void list_setting(MoteListing *listing, const MoteHolder *holder, const MoteSetting *setting) {
    const MoteEffect *effect = listing->effect;
    MoteSettingValue value = mote_setting_get(holder, setting);
    MoteType type = {setting->scalar, mote_setting_width(setting)};
    uint32_t word = value.words[0];
    switch (setting->kind) {
    case MOTE_SETTING_TEXT:
    case MOTE_SETTING_PATH: list_string(listing, value.text); return;
    case MOTE_SETTING_WORD: mote_text_print(&listing->text, "%s", setting->choices[word]); return;
    case MOTE_SETTING_TABLE: mote_list_table(listing, word); return;
    case MOTE_SETTING_EMITTER: mote_list_table(listing, effect->emitters[word].table); return;
    case MOTE_SETTING_OPERAND: mote_list_operand(listing, word); return;
    case MOTE_SETTING_SIZE: type.width = ((const MoteTable *)holder->records[setting->record])->dimensions; break;
    default: break;
    }
    mote_list_value(listing, type, value.words, 1);
}

static bool is_listed(const MoteEffect *effect, const MoteSetting *setting, MoteSettingValue value) {
    if (mote_setting_is_default(setting, value)) {
        return setting->flags & MOTE_SETTING_IS_LISTED;
    }
    // A stage with no `over` holds the table of its emitter.
    return setting->kind != MOTE_SETTING_TABLE ||
           mote_table_serves_as(&effect->tables[value.words[0]], setting->table_kind);
}

// Starts a line with a declaration's keyword, its name unless that is empty, and its settings.
static void list_heading(MoteListing *listing, const char *keyword, const char *name, MoteHolder holder) {
    mote_list_line(listing, keyword);
    mote_text_print(&listing->text, "%s%s", *name ? " " : "", name);
    uint32_t count = 0;
    for (const MoteSetting *setting = mote_settings(); setting->size > 0; setting++) {
        if (mote_holder_has(&holder, setting) &&
            is_listed(listing->effect, setting, mote_setting_get(&holder, setting))) {
            mote_text_print(&listing->text, "%s%s: ", count++ > 0 ? ", " : "(", setting->name);
            list_setting(listing, &holder, setting);
        }
    }
    mote_text_print(&listing->text, "%s", count > 0 ? ")" : "");
}

static void list_stage_heading(MoteListing *listing, MoteStage *stage) {
    const char *keyword = mote_keyword(MOTE_DECLARATION_STAGE, stage->kind);
    if (stage->kind == MOTE_STAGE_RENDER) {
        MoteRenderer *renderer = &listing->effect->renderers[stage->renderer];
        list_heading(listing, keyword, mote_renderer_words()[renderer->kind], mote_renderer_holder(renderer));
    } else if (stage->kind == MOTE_STAGE_SIMULATION) {
        list_heading(listing, keyword, stage->name, MOTE_HOLDER(STAGE, STAGE, stage));
    } else {
        mote_list_line(listing, keyword);
    }
}

// Each namespace is declared in the first stage that has it.
static void list_stage_declarations(MoteListing *listing, const MoteStage *stage) {
    const MoteEffect *effect = listing->effect;
    if (stage->kind == MOTE_STAGE_SYSTEM_SPAWN) {
        list_declarations(listing, "System.", &effect->system);
    } else if (stage->kind == MOTE_STAGE_EMITTER_SPAWN) {
        list_declarations(listing, "Emitter.", &effect->emitters[stage->emitter].values);
    } else if (stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        list_declarations(listing, "Particles.", &effect->tables[stage->table].layout);
        list_fixed_attributes(listing, &effect->tables[stage->table].fixed);
        list_declarations(listing, "Source.", &effect->emitters[stage->emitter].source);
    } else if (stage->kind == MOTE_STAGE_RENDER) {
        const MoteRenderer *renderer = &effect->renderers[stage->renderer];
        for (uint32_t i = 0; i < renderer->streams.variable_count; i++) {
            const MoteVariable *stream = &renderer->streams.variables[i];
            if (!mote_builtin_stream(renderer->kind, i) && stream->slot != stage->visible_slot) {
                list_declaration(listing, "Render.", stream);
            }
        }
    }
}

// Lists a stage. One of the stages that always exist is left out if it is empty.
static void list_stage(MoteListing *listing, MoteStage *stage) {
    size_t before = listing->text.bytes.size;
    listing->stage = stage;
    list_stage_heading(listing, stage);
    open_block(listing);
    size_t opened = listing->text.bytes.size;
    list_stage_declarations(listing, stage);
    if (stage->setup.instruction_count > 0) {
        mote_list_line(listing, "setup");
        open_block(listing);
        mote_list_program(listing, &stage->setup);
        close_block(listing);
    }
    mote_list_program(listing, &stage->body);
    bool is_empty = listing->text.bytes.size == opened && stage->kind < MOTE_STAGE_SIMULATION;
    close_block(listing);
    listing->text.bytes.size = is_empty ? before : listing->text.bytes.size;
}

static void list_emitter(MoteListing *listing, MoteEmitter *emitter) {
    const MoteEffect *effect = listing->effect;
    open_block(listing);
    if (emitter->has_bounds) {
        list_heading(listing, mote_keyword(MOTE_DECLARATION_BOUNDS, 0), "", MOTE_HOLDER(BOUNDS, BOX, &emitter->bounds));
        mote_text_print(&listing->text, ";");
    }
    for (uint32_t i = 0; i < emitter->listener_count; i++) {
        list_heading(listing, mote_keyword(MOTE_DECLARATION_LISTENER, 0),
                     effect->tables[emitter->listeners[i].table].name,
                     MOTE_HOLDER(LISTENER, LISTENER, &emitter->listeners[i]));
        mote_text_print(&listing->text, ";");
    }
    uint32_t repeat_left = 0;
    for (uint32_t i = 0; i < MOTE_FIXED_STAGES + emitter->simulation_count + emitter->render_count; i++) {
        MoteStage *stage = &effect->stages[emitter->first_stage + i];
        if (stage->repeat_stages > 0) {
            repeat_left = stage->repeat_stages;
            listing->stage = stage;
            list_heading(listing, mote_keyword(MOTE_DECLARATION_REPEAT, 0), "", MOTE_HOLDER(REPEAT, STAGE, stage));
            open_block(listing);
        }
        list_stage(listing, stage);
        if (repeat_left > 0 && --repeat_left == 0) {
            close_block(listing);
        }
    }
    close_block(listing);
}

static void list_columns(MoteListing *listing, const MoteTable *table) {
    open_block(listing);
    for (uint32_t i = 0; i < table->layout.variable_count; i++) {
        const MoteVariable *variable = &table->layout.variables[i];
        mote_list_line(listing, mote_type_name(variable->type));
        mote_text_print(&listing->text, " %s%s", variable->name, mote_table_is_asset(table) ? "" : ";");
        if (mote_table_is_asset(table)) {
            list_rows(listing, table, variable);
        }
    }
    close_block(listing);
}

static void list_table(MoteListing *listing, MoteTable *table) {
    mote_text_print(&listing->text, "\n");
    if (mote_table_is(table, MOTE_TRAIT_PARAMETER)) {
        mote_text_print(&listing->text, "\n%s %s[] %s", mote_keyword(MOTE_DECLARATION_USER, 0),
                        mote_type_name(table->layout.variables->type), table->name);
        list_rows(listing, table, table->layout.variables);
        return;
    }
    list_heading(listing, mote_keyword(MOTE_DECLARATION_TABLE, table->kind), table->name,
                 mote_table_holder(listing->effect, table, NULL));
    const MoteTexture *texture = &listing->effect->assets[table - listing->effect->tables].texture;
    if (table->kind == MOTE_TABLE_EMITTER) {
        list_emitter(listing, &listing->effect->emitters[table->emitter]);
    } else if (texture->storage == MOTE_TEXTURE_EMBEDDED) {
        list_file(listing, texture);
    } else if (mote_table_declares_columns(table) && texture->storage == MOTE_TEXTURE_BAKED) {
        list_columns(listing, table);
    } else {
        mote_text_print(&listing->text, ";");
    }
}

bool mote_effect_disassemble(const MoteEffect *effect, MoteBytes *text, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    MoteListing listing = {.text.bytes.allocator = effect->arena.allocator, .effect = effect};
    mote_text_print(&listing.text, "// Mote assembly. A comment that begins with @ says where the instructions below "
                                   "it came from.");
    if (effect->version > MOTE_FIRST_VERSION) {
        mote_text_print(&listing.text, "\nversion %u;", effect->version);
    }
    list_parameters(&listing);
    for (uint32_t i = 0; i < effect->curve_count; i++) {
        list_curve(&listing, &effect->curves[i]);
    }
    list_stage(&listing, &effect->stages[MOTE_STAGE_SYSTEM_SPAWN]);
    list_stage(&listing, &effect->stages[MOTE_STAGE_SYSTEM_UPDATE]);
    for (uint32_t i = 0; i < effect->table_count; i++) {
        list_table(&listing, &effect->tables[i]);
    }
    mote_text_print(&listing.text, "\n");
    mote_float_mode_leave(mode);
    return mote_text_finish(&listing.text, text, error);
}
