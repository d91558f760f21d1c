// Storage layout: which variables get slots, and in what order. It runs before each lowering pass.
#include <stdlib.h>

#include "compiler/model/model.h"
#include "opcodes/dialect_c.h"
#include "vm/fixed_columns.h"

void mote_pack_layout(Model *model, MoteLayout *layout, List variables) {
    Heap *heap = &model->compiler->heap;
    MoteVariable *packed = mote_new_array(heap, variables.count, sizeof *packed);
    uint32_t slot = 0;
    for (uint32_t i = 0; i < variables.count; i++) {
        Variable *variable = variables.items[i];
        packed[i] = (MoteVariable){variable->name, variable->type, 0};
        variable->slot = slot;
        slot += variable->type.width;
        if (slot > MOTE_MAX_SLOTS || strlen(variable->name) > MOTE_MAX_NAME) {
            mote_fatal_at(model->compiler, variable->location,
                          "this is past the limit of %d numbers in one namespace, or of %d bytes in a name",
                          MOTE_MAX_SLOTS, MOTE_MAX_NAME);
        }
    }
    if (!mote_layout_pack(layout, packed, variables.count, &heap->arena)) {
        longjmp(*heap->escape, ESCAPE_MEMORY);
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(const Variable *const *)a)->name, (*(const Variable *const *)b)->name);
}

// Packs variables in the order of their names, so that the order of the source changes no hash and assembly need not
// repeat it. The list is sorted in place.
static void pack_by_name(Model *model, MoteLayout *layout, List variables) {
    if (variables.count > 1) {
        qsort(variables.items, variables.count, sizeof *variables.items, compare_names);
    }
    mote_pack_layout(model, layout, variables);
}

// Attributes

// Names the copies after their originals. A built-in attribute that a declaration hides gets the prefix `Builtin.`.
static void name_attributes(Model *model, Emitter *emitter) {
    Heap *heap = &model->compiler->heap;
    for (uint32_t i = 0; i < emitter->attributes.count; i++) {
        Variable *attribute = emitter->attributes.items[i];
        if (attribute->builtin && mote_find_variable(&emitter->table->columns, attribute->builtin->name)) {
            attribute->name = mote_format(heap, MOTE_BUILTIN_PREFIX "%s", attribute->builtin->name);
        }
        for (uint32_t copy_kind = 0; copy_kind < COPY_KIND_COUNT; copy_kind++) {
            if (attribute->copies[copy_kind]) {
                attribute->copies[copy_kind]->name = mote_join(heap, mote_copy_prefix(copy_kind), attribute->name);
            }
        }
    }
}

// Whether an attribute without storage is listed with its constant value, so that the host can still read it.
static bool is_fixed(const Emitter *emitter, const Variable *attribute) {
    if (!attribute->builtin) {
        return attribute->is_named;
    }
    return attribute->builtin->always_known ||
           (attribute->builtin->id == MOTE_ATTRIBUTE_POSITION && emitter->record->local_space);
}

static void lay_out_attributes(Model *model, Emitter *emitter) {
    Heap *heap = &model->compiler->heap;
    Variable *builtins = emitter->builtins;
    bool keep = model->compiler->desc.keep_position_and_age;
    builtins[MOTE_ATTRIBUTE_ID].is_stored = true;
    builtins[MOTE_ATTRIBUTE_POSITION].is_stored |= emitter->is_indexed || (keep && !emitter->record->local_space);
    builtins[MOTE_ATTRIBUTE_AGE].is_stored |= emitter->is_sorted_by_age || keep;
    builtins[MOTE_ATTRIBUTE_TELEPORTS].is_stored |=
        emitter->has_ribbons && !emitter->record->local_space && model->effect->version > MOTE_FIRST_VERSION;
    name_attributes(model, emitter);

    List stored = {0};
    List fixed = {0};
    for (uint32_t i = 0; i < emitter->attributes.count; i++) {
        Variable *attribute = emitter->attributes.items[i];
        if (attribute->is_stored || is_fixed(emitter, attribute)) {
            mote_push(heap, attribute->is_stored ? &stored : &fixed, attribute);
        }
    }
    MoteTable *table = emitter->table->record;
    pack_by_name(model, &table->layout, stored);
    pack_by_name(model, &table->fixed, fixed);
    uint32_t *values = mote_new_array(heap, table->fixed.slot_count, sizeof *values);
    for (uint32_t i = 0; i < fixed.count; i++) {
        const Variable *attribute = fixed.items[i];
        for (uint32_t part = 0; attribute->builtin && part < attribute->type.width; part++) {
            values[attribute->slot + part] = bits_of(attribute->builtin->at_birth[part]);
        }
    }
    table->fixed_values = values;
}

// The effect

static void lay_out_streams(Model *model, const Stage *stage) {
    List packed = {0};
    for (uint32_t i = 0; i < stage->streams.all.count; i++) {
        Variable *stream = stage->streams.all.items[i];
        if (stream->is_stored) {
            mote_push(&model->compiler->heap, &packed, stream);
        }
    }
    mote_pack_layout(model, &model->effect->renderers[stage->record->renderer].streams, packed);
    stage->record->visible_slot = stage->visible->is_stored ? stage->visible->slot : MOTE_NONE;
}

static void lay_out_columns(Model *model, const Table *table) {
    List kept = {0};
    for (uint32_t i = 0; i < table->columns.all.count; i++) {
        Variable *column = table->columns.all.items[i];
        if (!column->is_optional) {
            mote_push(&model->compiler->heap, &kept, column);
        }
    }
    mote_pack_layout(model, &table->record->layout, kept);
}

void mote_use_column(Model *model, const Table *table, Variable *column) {
    model->declared_more |= column->is_optional;
    for (uint32_t i = 0; table->record->kind == MOTE_TABLE_MESH && column->is_optional; i++) {
        ((Variable *)table->columns.all.items[i])->is_optional = false;
    }
    column->is_optional = false;
}

// Gives a mesh the defaults of the columns that the effect reads and its file lacks.
static void pad_mesh(Model *model, const Table *table) {
    MoteTable *mesh = table->record;
    assert(mesh->data);
    uint32_t *data = mote_new_array(&model->compiler->heap, mesh->capacity, mesh->layout.slot_count * sizeof *data);
    memcpy(data, mesh->data, (size_t)mesh->capacity * table->given_slots * sizeof *data);
    mote_fill_defaults(mesh->kind, table->given_slots, mesh->layout.slot_count, data, mesh->capacity, mesh->capacity);
    mesh->data = data;
}

void mote_drop_optional_columns(Model *model) {
    for (uint32_t i = 0; i < model->tables.count; i++) {
        const Table *table = model->tables.items[i];
        uint32_t *data = (uint32_t *)table->record->data;
        size_t rows = table->record->capacity;
        size_t imported_slot = 0;
        for (uint32_t j = 0; table->record->kind == MOTE_TABLE_POINTS && data && j < table->columns.all.count; j++) {
            const Variable *column = table->columns.all.items[j];
            if (!column->is_optional && column->slot != imported_slot) {
                memmove(data + column->slot * rows, data + imported_slot * rows,
                        column->type.width * rows * sizeof *data);
            }
            imported_slot += column->type.width;
        }
        if (table->given_slots > 0 && table->given_slots < table->record->layout.slot_count) {
            pad_mesh(model, table);
        }
    }
}

// Lays out the tables that are not emitters, and numbers the slots of all tables as effect->columns.
static void list_columns(Model *model) {
    MoteEffect *effect = model->effect;
    effect->columns = NULL;
    effect->column_count = 0;
    for (uint32_t i = 0; i < model->tables.count; i++) {
        Table *table = model->tables.items[i];
        if (table->record->kind != MOTE_TABLE_EMITTER) {
            lay_out_columns(model, table);
        }
        table->first_column = effect->column_count;
        for (uint32_t slot = 0; slot < table->record->layout.slot_count; slot++) {
            effect->columns =
                mote_grow(&model->compiler->heap, effect->columns, effect->column_count, sizeof *effect->columns);
            effect->columns[effect->column_count++] = (MoteColumn){i, slot};
        }
    }
}

void mote_lay_out(Model *model) {
    pack_by_name(model, &model->effect->system, model->system.all);
    for (uint32_t i = 0; i < model->emitters.count; i++) {
        Emitter *emitter = model->emitters.items[i];
        lay_out_attributes(model, emitter);
        pack_by_name(model, &emitter->record->values, emitter->values.all);
        pack_by_name(model, &emitter->record->source, emitter->source.all);
    }
    for (uint32_t i = 0; i < model->stages.count; i++) {
        const Stage *stage = model->stages.items[i];
        if (stage->record->kind == MOTE_STAGE_RENDER) {
            lay_out_streams(model, stage);
        }
    }
    list_columns(model);
}

void mote_reset_needs(Model *model) {
    for (uint32_t i = 0; i < model->emitters.count; i++) {
        Emitter *emitter = model->emitters.items[i];
        emitter->source = (VariableSet){0};
        for (uint32_t j = 0; j < emitter->attributes.count; j++) {
            Variable *attribute = emitter->attributes.items[j];
            attribute->is_named = attribute->is_stored = false;
        }
    }
}
