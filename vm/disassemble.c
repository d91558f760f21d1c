// The disassembler's declarations. Everything is listed in the order in which it is stored, which the assembler keeps.
#include "vm/disassemble.h"

#include <string.h>

#include "opcodes/dialect_c.h"
#include "vm/float_mode.h"
#include "vm/words.h"

static void open_block(MoteListing *listing) {
    mote_text_print(&listing->text, " {");
    listing->indent++;
}

static void close_block(MoteListing *listing) {
    listing->indent--;
    mote_list_line(listing);
    mote_text_print(&listing->text, "}");
}

static void list_float(MoteListing *listing, const float *values, uint32_t width, size_t stride) {
    uint32_t words[MOTE_MAX_OPERAND_WIDTH] = {0};
    for (uint32_t i = 0; i < width; i++) {
        words[i] = bits_of(values[i * stride]);
    }
    mote_list_value(listing, (MoteType){MOTE_FLOAT, width}, words, 1);
}

static void list_declarations(MoteListing *listing, const char *prefix, const MoteLayout *layout, uint32_t first) {
    for (uint32_t i = first; i < layout->variable_count; i++) {
        const MoteVariable *variable = &layout->variables[i];
        mote_list_line(listing);
        mote_text_print(&listing->text, "%s %s%s;", mote_type_name(variable->type), prefix, variable->name);
    }
}

// The built-in attributes that have their default need no mention.
static void list_fixed_attributes(MoteListing *listing, const MoteLayout *fixed) {
    for (uint32_t i = 0; i < fixed->variable_count; i++) {
        const MoteVariable *variable = &fixed->variables[i];
        const MoteAttribute *builtin = mote_builtin_attribute(variable->name);
        if (!builtin || !builtin->always_known || !mote_type_equal(builtin->type, variable->type)) {
            list_declarations(listing, "Particles.", &(MoteLayout){.variables = variable, .variable_count = 1}, 0);
        }
    }
}

static void list_rows(MoteListing *listing, const MoteTable *table, const MoteVariable *variable) {
    uint32_t per_line = variable->type.width == 1 ? 8 : 1;
    mote_text_print(&listing->text, " =");
    open_block(listing);
    for (uint32_t row = 0; row < table->capacity; row++) {
        if (row % per_line == 0) {
            mote_list_line(listing);
        } else {
            mote_text_print(&listing->text, " ");
        }
        mote_list_value(listing, variable->type, table->data + (size_t)variable->slot * table->capacity + row,
                        table->capacity);
        mote_text_print(&listing->text, ",");
    }
    close_block(listing);
    mote_text_print(&listing->text, ";");
}

static void list_parameters(MoteListing *listing) {
    const MoteEffect *effect = listing->effect;
    for (uint32_t i = 0; i < effect->user.variable_count; i++) {
        const MoteVariable *variable = &effect->user.variables[i];
        mote_text_print(&listing->text, "\nuser %s %s = ", mote_type_name(variable->type), variable->name);
        mote_list_value(listing, variable->type, effect->user_defaults + variable->slot, 1);
        mote_text_print(&listing->text, ";");
    }
}

static void list_curve(MoteListing *listing, const MoteCurve *curve) {
    mote_text_print(&listing->text, "\ncurve %s %s =", mote_type_name((MoteType){MOTE_FLOAT, curve->width}),
                    curve->name);
    open_block(listing);
    for (uint32_t key = 0; key < curve->key_count; key++) {
        mote_list_line(listing);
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

static void list_renderer(MoteListing *listing, const MoteRenderer *renderer) {
    MoteText *text = &listing->text;
    mote_text_print(text, "render %s(blend: %s, facing: %s, sort: %s", mote_word(MOTE_WORDS_RENDERER, renderer->kind),
                    mote_word(MOTE_WORDS_BLEND, renderer->blend), mote_word(MOTE_WORDS_FACING, renderer->facing),
                    mote_word(MOTE_WORDS_SORT, renderer->sort));
    if (renderer->texture != MOTE_NONE) {
        mote_text_print(text, ", texture: %s", listing->effect->tables[renderer->texture].name);
    }
    if (renderer->mesh != MOTE_NONE) {
        mote_text_print(text, ", mesh: %s", listing->effect->tables[renderer->mesh].name);
    }
    if (renderer->flipbook[0] > 1 || renderer->flipbook[1] > 1) {
        mote_text_print(text, ", flipbook: int2(%u, %u)", renderer->flipbook[0], renderer->flipbook[1]);
    }
    if (renderer->material[0]) {
        mote_text_print(text, ", material: ");
        list_string(listing, renderer->material);
    }
    mote_text_print(text, ")");
}

static void list_stage_heading(MoteListing *listing, const MoteStage *stage) {
    const MoteEffect *effect = listing->effect;
    if (stage->kind == MOTE_STAGE_RENDER) {
        list_renderer(listing, &effect->renderers[stage->renderer]);
    } else if (stage->kind == MOTE_STAGE_SIMULATION) {
        mote_text_print(&listing->text, "stage %s(", stage->name);
        if (mote_table_is_grid(&effect->tables[stage->table])) {
            mote_text_print(&listing->text, "over: %s, ", effect->tables[stage->table].name);
        }
        mote_text_print(&listing->text, "iterations: ");
        mote_list_operand(listing, stage->iterations);
        mote_text_print(&listing->text, "%s)", stage->once ? ", once: true" : "");
    } else {
        mote_text_print(&listing->text, "%s", mote_word(MOTE_WORDS_STAGE, stage->kind));
    }
}

// Each namespace is declared in the first stage that has it.
static void list_stage_declarations(MoteListing *listing, const MoteStage *stage) {
    const MoteEffect *effect = listing->effect;
    if (stage->kind == MOTE_STAGE_SYSTEM_SPAWN) {
        list_declarations(listing, "System.", &effect->system, 0);
    } else if (stage->kind == MOTE_STAGE_EMITTER_SPAWN) {
        list_declarations(listing, "Emitter.", &effect->emitters[stage->emitter].values, 0);
    } else if (stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        list_declarations(listing, "Particles.", &effect->tables[stage->table].layout, 0);
        list_fixed_attributes(listing, &effect->tables[stage->table].fixed);
        list_declarations(listing, "Source.", &effect->emitters[stage->emitter].source, 0);
    } else if (stage->kind == MOTE_STAGE_RENDER) {
        const MoteRenderer *renderer = &effect->renderers[stage->renderer];
        uint32_t builtin_count = 0;
        while (mote_builtin_stream(renderer->kind, builtin_count)) {
            builtin_count++;
        }
        list_declarations(listing, "Render.", &renderer->streams, builtin_count);
    }
}

static void list_stage(MoteListing *listing, const MoteStage *stage) {
    size_t before = listing->text.bytes.size;
    listing->stage = stage;
    mote_list_line(listing);
    list_stage_heading(listing, stage);
    open_block(listing);
    size_t opened = listing->text.bytes.size;
    list_stage_declarations(listing, stage);
    if (stage->setup.instruction_count > 0) {
        mote_list_line(listing);
        mote_text_print(&listing->text, "setup");
        open_block(listing);
        mote_list_program(listing, &stage->setup);
        close_block(listing);
    }
    mote_list_program(listing, &stage->body);
    bool is_needless = listing->text.bytes.size == opened && stage->kind < MOTE_STAGE_SIMULATION;
    close_block(listing);
    listing->text.bytes.size = is_needless ? before : listing->text.bytes.size;
}

static void list_emitter(MoteListing *listing, const MoteEmitter *emitter) {
    const MoteEffect *effect = listing->effect;
    MoteText *text = &listing->text;
    mote_text_print(text, "(capacity: %u, space: %s, when_full: %s)", effect->tables[emitter->table].capacity,
                    mote_word(MOTE_WORDS_SPACE, emitter->local_space),
                    mote_word(MOTE_WORDS_WHEN_FULL, emitter->replace_oldest));
    open_block(listing);
    for (uint32_t i = 0; i < emitter->listener_count; i++) {
        mote_list_line(listing);
        mote_text_print(text, "on %s(births: %u);", effect->tables[emitter->listeners[i].table].name,
                        emitter->listeners[i].births);
    }
    uint32_t repeat_left = 0;
    for (uint32_t i = 0; i < MOTE_FIXED_STAGES + emitter->simulation_count + emitter->render_count; i++) {
        const MoteStage *stage = &effect->stages[emitter->first_stage + i];
        if (stage->repeat_stages > 0) {
            repeat_left = stage->repeat_stages;
            listing->stage = stage;
            mote_list_line(listing);
            mote_text_print(text, "repeat(times: ");
            mote_list_operand(listing, stage->repeat_times);
            mote_text_print(text, ")");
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
    if (!mote_table_is_asset(table)) {
        list_declarations(listing, "", &table->layout, 0);
    }
    for (uint32_t i = 0; mote_table_is_asset(table) && i < table->layout.variable_count; i++) {
        const MoteVariable *variable = &table->layout.variables[i];
        mote_list_line(listing);
        mote_text_print(&listing->text, "%s %s", mote_type_name(variable->type), variable->name);
        list_rows(listing, table, variable);
    }
    close_block(listing);
}

static void list_table(MoteListing *listing, const MoteTable *table) {
    const MoteEffect *effect = listing->effect;
    MoteText *text = &listing->text;
    if (table->kind == MOTE_TABLE_ARRAY) {
        mote_text_print(text, "\n\nuser %s[] %s", mote_type_name(table->layout.variables->type), table->name);
        list_rows(listing, table, table->layout.variables);
        return;
    }
    mote_text_print(text, "\n\n%s %s", mote_word(MOTE_WORDS_TABLE, table->kind), table->name);
    if (table->dimensions > 1) {
        mote_text_print(text, "(size: ");
        mote_list_value(listing, (MoteType){MOTE_INT, table->dimensions}, table->size, 1);
        mote_text_print(text, ", edge: %s)", mote_word(MOTE_WORDS_EDGE, table->edge));
    } else if (table->kind == MOTE_TABLE_EVENT) {
        mote_text_print(text, "(capacity: %u)", table->capacity);
    }
    if (table->kind == MOTE_TABLE_EMITTER) {
        list_emitter(listing, &effect->emitters[table->emitter]);
    } else if (table->kind == MOTE_TABLE_NEIGHBORS) {
        mote_text_print(text, "(of: %s, cell: ", effect->tables[effect->emitters[table->emitter].table].name);
        list_float(listing, &table->cell_size, 1, 1);
        mote_text_print(text, ");");
    } else if (table->kind == MOTE_TABLE_TARGET) {
        mote_text_print(text, ";");
    } else {
        list_columns(listing, table);
    }
}

bool mote_effect_disassemble(const MoteEffect *effect, MoteBytes *text, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    MoteListing listing = {.text.bytes.allocator = effect->arena.allocator, .effect = effect};
    mote_text_print(&listing.text, "// Mote assembly. A comment that begins with @ says where the instructions below "
                                   "it came from.");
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
