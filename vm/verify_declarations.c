// The verifier of declarations: tables, curves, emitters, renderers, and the order of the stages. It runs before the
// programs are verified, and establishes the rules that vm/effect.h states for these structs. Each verify_ function
// returns what is wrong, or NULL.
#include <string.h>

#include "opcodes/dialect_c.h"
#include "vm/builtins.h"
#include "vm/declarations.h"
#include "vm/fixed_columns.h"
#include "vm/link.h"
#include "vm/mesh.h"

static bool is_table(const MoteEffect *effect, uint32_t index, MoteTableKind kind) {
    return index < effect->table_count && effect->tables[index].kind == kind;
}

static bool bools_are_valid(const uint8_t *scalars, uint32_t columns, const uint32_t *words, uint32_t rows) {
    for (uint32_t column = 0; column < columns; column++) {
        for (uint32_t row = 0; scalars[column] == MOTE_BOOL && row < rows; row++) {
            uint32_t word = words[(size_t)column * rows + row];
            if (word != 0 && word != UINT32_MAX) {
                return false;
            }
        }
    }
    return true;
}

// `words` holds `rows` rows of the layout, column by column.
static bool layout_is_valid(const MoteLayout *layout, const uint32_t *words, uint32_t rows) {
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        if (!mote_is_name(layout->variables[i].name)) {
            return false;
        }
    }
    return layout->slot_count <= MOTE_MAX_SLOTS && bools_are_valid(layout->scalars, layout->slot_count, words, rows);
}

static bool size_is_valid(const MoteTable *table) {
    bool is_lattice = mote_table_is_lattice(table);
    if (table->dimensions < (is_lattice ? 2U : 1U) ||
        table->dimensions > mote_table_kind(table->kind)->max_dimensions) {
        return false;
    }
    if (!is_lattice && !mote_table_is_asset(table)) {
        return true;
    }
    uint64_t rows = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        rows *= table->size[axis];
        if (rows > MOTE_MAX_ROWS || (axis >= table->dimensions && table->size[axis] != 1)) {
            return false;
        }
    }
    return rows == table->capacity && (rows > 0 || !is_lattice);
}

static bool has_only(const MoteLayout *layout, const char *name) {
    return layout->variable_count == 1 && strcmp(layout->variables->name, name) == 0;
}

// `has_position` marks the emitters that have passed already, so that many tables do not search one long layout again.
static const char *verify_neighbors(const MoteEffect *effect, const MoteTable *table, bool *has_position) {
    if (table->emitter >= effect->emitter_count || !(table->cell_size > 0 && table->cell_size <= FLT_MAX)) {
        return "a neighbour grid has no emitter or no cell size";
    }
    const MoteLayout *attributes = &effect->tables[effect->emitters[table->emitter].table].layout;
    bool *known = &has_position[table->emitter];
    *known = *known || mote_layout_find_builtin(attributes, "Position", (MoteType){MOTE_FLOAT, 3});
    return *known ? NULL : "a neighbour grid indexes particles that store no position";
}

static const char *verify_texture(const MoteTexture *texture) {
    if (texture->storage == MOTE_TEXTURE_EXTERNAL && (!*texture->path || texture->byte_count > 0)) {
        return "an external texture has a path, and no bytes";
    }
    return texture->storage == MOTE_TEXTURE_EMBEDDED && texture->byte_count == 0 ? "an embedded texture has no bytes"
                                                                                 : NULL;
}

static const char *verify_fixed_columns(const MoteEffect *effect, const MoteTable *table) {
    bool is_mesh = table->kind == MOTE_TABLE_MESH;
    if (!mote_has_fixed_columns(table)) {
        return is_mesh ? "a mesh must hold triangles" : "a table lacks the columns of its kind";
    }
    if (effect->version < 2 && !(is_mesh && table->layout.variable_count == MOTE_MESH_TRIANGLE_COLUMNS)) {
        return "colliders, the parts of an asset and the later columns of a mesh need version 2";
    }
    if (table->kind == MOTE_TABLE_JOINTS && table->capacity == 0) {
        return "an asset has at least one joint";
    }
    return table->kind == MOTE_TABLE_HIERARCHY && table->capacity > 0
               ? "a hierarchy is built, and has no rows of its own"
               : NULL;
}

static const char *verify_table(const MoteEffect *effect, const MoteTable *table, bool *has_position) {
    const MoteLayout *layout = &table->layout;
    if (!mote_is_name(table->name) || !layout_is_valid(layout, table->data, table->data ? table->capacity : 0) ||
        !layout_is_valid(&table->fixed, table->fixed_values, 1)) {
        return "a table has a name or a value that is not valid, or more slots than the limit";
    }
    if (table->capacity > MOTE_MAX_ROWS || !size_is_valid(table)) {
        return "the size of a table does not add up, or is past the limit";
    }
    const char *only = mote_table_kind(table->kind)->only_column;
    if (mote_table_is(table, MOTE_TRAIT_IMAGE) &&
        !(has_only(layout, only) && mote_type_equal(layout->variables->type, (MoteType){MOTE_FLOAT, 4}))) {
        return "an image must hold just a float4 Color";
    }
    if (only && !has_only(layout, only)) {
        return "an array or a field must hold just a Value";
    }
    switch (table->kind) {
    case MOTE_TABLE_EMITTER:
        return mote_layout_find_builtin(layout, "ID", (MoteType){MOTE_INT, 1}) ? NULL : "an emitter stores no ID";
    case MOTE_TABLE_TEXTURE: return verify_texture(&effect->assets[table - effect->tables].texture);
    case MOTE_TABLE_NEIGHBORS: return verify_neighbors(effect, table, has_position);
    default: return mote_fixed_columns(table->kind).variable_count > 0 ? verify_fixed_columns(effect, table) : NULL;
    }
}

// Emitters and their tables point at each other, and come in the same order.
static const char *verify_emitter_tables(const MoteEffect *effect) {
    uint32_t next = 0;
    for (uint32_t i = 0; i < effect->table_count; i++) {
        if (effect->tables[i].kind == MOTE_TABLE_EMITTER) {
            if (next == effect->emitter_count || effect->tables[i].emitter != next ||
                effect->emitters[next].table != i) {
                return "a table of particles belongs to no emitter";
            }
            next++;
        }
    }
    return next == effect->emitter_count ? NULL : "an emitter has no table";
}

static const char *verify_curve(const MoteCurve *curve) {
    if (!mote_is_name(curve->name) || curve->width == 0 || curve->key_count == 0) {
        return "a curve has no name or no keys";
    }
    for (uint32_t key = 0; key < curve->key_count; key++) {
        if (!isfinite(curve->times[key]) || (key > 0 && curve->times[key] < curve->times[key - 1])) {
            return "the times of a curve are not finite and in order";
        }
    }
    return NULL;
}

// A file stores the settings of format 1 for every kind of renderer.
static bool has_foreign_setting(MoteRenderer renderer) {
    MoteHolder holder = mote_renderer_holder(&renderer);
    bool found = false;
    for (const MoteSetting *setting = mote_settings(); setting->size > 0; setting++) {
        found |= setting->record == MOTE_RECORD_RENDERER && !mote_holder_has(&holder, setting) &&
                 !mote_setting_is_default(setting, mote_setting_get(&holder, setting));
    }
    return found;
}

static const char *verify_renderer(const MoteEffect *effect, const MoteRenderer *renderer) {
    bool has_image =
        renderer->texture < effect->table_count && mote_table_is(&effect->tables[renderer->texture], MOTE_TRAIT_IMAGE);
    if ((renderer->texture != MOTE_NONE && !has_image) ||
        (renderer->mesh != MOTE_NONE && !is_table(effect, renderer->mesh, MOTE_TABLE_MESH))) {
        return "a renderer names a texture or a mesh that is not there";
    }
    uint64_t frames = (uint64_t)renderer->flipbook[0] * renderer->flipbook[1];
    if (frames == 0 || frames > MOTE_MAX_ROWS) {
        return "a flipbook has no frames, or more than the limit";
    }
    if (has_foreign_setting(*renderer)) {
        return "a renderer has a setting that its kind does not take";
    }
    const MoteLayout *streams = &renderer->streams;
    const MoteVariable *builtin = NULL;
    for (uint32_t i = 0; (builtin = mote_builtin_stream(renderer->kind, i)) != NULL; i++) {
        if (i == streams->variable_count || strcmp(streams->variables[i].name, builtin->name) != 0 ||
            !mote_type_equal(streams->variables[i].type, builtin->type)) {
            return "a renderer lacks a built-in stream";
        }
    }
    return layout_is_valid(streams, NULL, 0) ? NULL : "a render stream has no valid name, or is past the limit";
}

static bool stage_is(const MoteStage *stage, MoteStageKind kind, uint32_t emitter, uint32_t table) {
    bool counts =
        kind == MOTE_STAGE_SIMULATION || (stage->iterations == 0 && stage->repeat_stages == 0 && !stage->once);
    return stage->kind == kind && stage->emitter == emitter && stage->table == table && mote_is_name(stage->name) &&
           counts && stage->uniform_count <= MOTE_MAX_LOCALS && stage->event_count <= MOTE_MAX_DECLARATIONS;
}

static const char *verify_simulation(const MoteEffect *effect, uint32_t emitter_index) {
    const MoteEmitter *emitter = &effect->emitters[emitter_index];
    const MoteStage *stages = &effect->stages[emitter->first_stage + MOTE_FIXED_STAGES];
    uint32_t repeat_end = 0;
    for (uint32_t i = 0; i < emitter->simulation_count; i++) {
        bool over_grid = stages[i].table < effect->table_count && mote_table_is_grid(&effect->tables[stages[i].table]);
        if (!stage_is(&stages[i], MOTE_STAGE_SIMULATION, emitter_index, over_grid ? stages[i].table : emitter->table)) {
            return "a simulation stage is out of place";
        }
        if (stages[i].repeat_stages > (i < repeat_end ? 0 : emitter->simulation_count - i)) {
            return "a repeat is nested, or runs past the last stage";
        }
        repeat_end = i < repeat_end ? repeat_end : i + stages[i].repeat_stages;
    }
    return NULL;
}

bool mote_box_is_valid(const MoteBox *box) {
    bool is_valid = true;
    for (uint32_t axis = 0; axis < 3; axis++) {
        is_valid &= isfinite(box->min[axis]) && isfinite(box->max[axis]) && box->min[axis] <= box->max[axis];
    }
    return is_valid;
}

// The slot must be that of the only stream with the name, so that assembly can refer to it.
static bool visible_is_valid(const MoteLayout *streams, uint32_t slot) {
    uint32_t count = 0;
    for (uint32_t i = 0; slot != MOTE_NONE && i < streams->variable_count; i++) {
        const MoteVariable *stream = &streams->variables[i];
        if (strcmp(stream->name, MOTE_VISIBLE) == 0) {
            count += stream->slot == slot && stream->type.scalar == MOTE_BOOL ? 1 : 2;
        }
    }
    return slot == MOTE_NONE || count == 1;
}

// `stage` and `renderer` hold the indices at which this emitter's stages and renderers must begin, and are advanced
// past those.
static const char *verify_emitter(const MoteEffect *effect, uint32_t index, uint32_t *stage, uint32_t *renderer) {
    const MoteEmitter *emitter = &effect->emitters[index];
    if (!layout_is_valid(&emitter->values, NULL, 0) || !layout_is_valid(&emitter->source, NULL, 0)) {
        return "an emitter has a value with no valid name, or more than the limit";
    }
    if (emitter->has_bounds && !mote_box_is_valid(&emitter->bounds)) {
        return "the corners of an emitter's bounds are not finite and in order";
    }
    for (uint32_t i = 0; i < emitter->listener_count; i++) {
        if (!is_table(effect, emitter->listeners[i].table, MOTE_TABLE_EVENT) ||
            emitter->listeners[i].births > INT32_MAX || i == MOTE_MAX_DECLARATIONS) {
            return "an emitter listens to no event, or is past a limit in doing so";
        }
    }
    uint64_t end = (uint64_t)*stage + MOTE_FIXED_STAGES + emitter->simulation_count + emitter->render_count;
    if (emitter->first_stage != *stage || end > effect->stage_count) {
        return "an emitter lacks its stages";
    }
    for (uint32_t i = 0; i < MOTE_FIXED_STAGES; i++) {
        uint32_t table = i < MOTE_PARTICLE_SPAWN ? MOTE_NONE : emitter->table;
        if (!stage_is(&effect->stages[(*stage)++], MOTE_STAGE_EMITTER_SPAWN + i, index, table)) {
            return "a stage is out of place";
        }
    }
    for (*stage += emitter->simulation_count; *stage < end; ++*stage, ++*renderer) {
        if (!stage_is(&effect->stages[*stage], MOTE_STAGE_RENDER, index, emitter->table) ||
            effect->stages[*stage].renderer != *renderer || *renderer == effect->renderer_count ||
            effect->renderers[*renderer].table != emitter->table) {
            return "a render stage is out of place";
        }
        if (!visible_is_valid(&effect->renderers[*renderer].streams, effect->stages[*stage].visible_slot)) {
            return "a render stage drops records by a stream that is not its bool Visible";
        }
    }
    return verify_simulation(effect, index);
}

static const char *verify_stage_order(const MoteEffect *effect) {
    uint32_t stage = 0;
    uint32_t renderer = 0;
    for (; stage <= MOTE_STAGE_SYSTEM_UPDATE; stage++) {
        if (stage == effect->stage_count || !stage_is(&effect->stages[stage], stage, MOTE_NONE, MOTE_NONE)) {
            return "the system lacks its stages";
        }
    }
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        const char *reason = verify_emitter(effect, i, &stage, &renderer);
        if (reason) {
            return reason;
        }
    }
    return stage == effect->stage_count && renderer == effect->renderer_count ? NULL : "a stage belongs to no emitter";
}

const char *mote_verify_declarations(const MoteEffect *effect) {
    if (effect->table_count > MOTE_MAX_DECLARATIONS || effect->curve_count > MOTE_MAX_DECLARATIONS ||
        effect->stage_count > MOTE_MAX_DECLARATIONS) {
        return "it has more tables, curves or stages than the limit";
    }
    if (!bools_are_valid(effect->constant_scalars, effect->constant_count, effect->constants, 1) ||
        !layout_is_valid(&effect->user, effect->user_defaults, 1) || !layout_is_valid(&effect->system, NULL, 0)) {
        return "a constant, User or System value is not valid, or is past the limit";
    }
    bool has_position[MOTE_MAX_DECLARATIONS] = {0};
    const char *reason = verify_emitter_tables(effect);
    for (uint32_t i = 0; !reason && i < effect->table_count; i++) {
        reason = verify_table(effect, &effect->tables[i], has_position);
    }
    for (uint32_t i = 0; !reason && i < effect->curve_count; i++) {
        reason = verify_curve(&effect->curves[i]);
    }
    for (uint32_t i = 0; !reason && i < effect->renderer_count; i++) {
        reason = verify_renderer(effect, &effect->renderers[i]);
    }
    return reason ? reason : verify_stage_order(effect);
}
