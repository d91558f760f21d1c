// Queries on a loaded effect: types, layouts, operands, and the accessors of mote/effect.h.
#include "vm/effect.h"

#include <assert.h>
#include <string.h>

#include "vm/builtins.h"

static const MoteEngineValue ENGINE_VALUES[] = {
#define MOTE_ENGINE(id, name, scalar, width, scope, stages)                                                            \
    {{name, {MOTE_##scalar, width}, MOTE_ENGINE_##id}, MOTE_SCOPE_##scope, MOTE_READ_IN_##stages},
#include "vm/engine.def"
};

const MoteEngineValue *mote_engine_value(uint32_t slot) {
    assert(slot < MOTE_ENGINE_COUNT);
    const MoteEngineValue *value = ENGINE_VALUES;
    while (slot >= value->variable.slot + value->variable.type.width) {
        value++;
    }
    return value;
}

const char *mote_type_name(MoteType type) {
    static const char *const names[][5] = {
        [MOTE_FLOAT] = {NULL, "float", "float2", "float3", "float4"},
        [MOTE_INT] = {NULL, "int", "int2", "int3", "int4"},
        [MOTE_BOOL] = {NULL, "bool"},
    };
    if (type.scalar == MOTE_FLOAT && type.width == 16) {
        return "float4x4";
    }
    return (uint32_t)type.scalar <= MOTE_BOOL && type.width <= 4 ? names[type.scalar][type.width] : NULL;
}

const MoteVariable *mote_layout_find(const MoteLayout *layout, const char *name) {
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        if (strcmp(layout->variables[i].name, name) == 0) {
            return &layout->variables[i];
        }
    }
    return NULL;
}

const MoteVariable *mote_layout_find_builtin(const MoteLayout *layout, const char *name, MoteType type) {
    size_t prefix = strlen(MOTE_BUILTIN_PREFIX);
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        const MoteVariable *variable = &layout->variables[i];
        size_t skipped = strncmp(variable->name, MOTE_BUILTIN_PREFIX, prefix) == 0 ? prefix : 0;
        bool is_named = strcmp(variable->name + skipped, name) == 0 || strcmp(variable->name, name) == 0;
        if (is_named && mote_type_equal(variable->type, type)) {
            return variable;
        }
    }
    return NULL;
}

bool mote_layout_pack(MoteLayout *layout, MoteVariable *variables, uint32_t count, MoteArena *arena) {
    uint32_t slot_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        variables[i].slot = slot_count;
        slot_count += variables[i].type.width;
    }
    uint8_t *scalars = mote_arena_allocate(arena, slot_count, 1);
    for (uint32_t i = 0; scalars && i < count; i++) {
        memset(scalars + variables[i].slot, (int)variables[i].type.scalar, variables[i].type.width);
    }
    *layout = (MoteLayout){variables, count, slot_count, scalars};
    return scalars != NULL;
}

const MoteVariable *mote_layout_variable_at(const MoteLayout *layout, uint32_t slot) {
    assert(slot < layout->slot_count);
    uint32_t low = 0;
    uint32_t high = layout->variable_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(layout->variables[middle].slot <= slot ? &low : &high) = middle;
    }
    return &layout->variables[low];
}

uint32_t mote_index_list_find(MoteIndexList list, uint32_t item) {
    uint32_t low = 0;
    uint32_t high = list.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (list.items[middle] < item) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < list.count && list.items[low] == item ? low : MOTE_NONE;
}

static uint32_t engine_instance_slot(const MoteEffect *effect, const MoteStage *stage, uint32_t slot) {
    switch (mote_engine_value(slot)->scope) {
    case MOTE_SCOPE_INSTANCE: return slot;
    case MOTE_SCOPE_EMITTER: return effect->emitters[stage->emitter].engine_slot + slot - MOTE_ENGINE_EMITTER_PARTICLES;
    default: return MOTE_NONE;
    }
}

uint32_t mote_instance_slot(const MoteEffect *effect, const MoteStage *stage, MoteOperand operand) {
    uint32_t offset = mote_operand_offset(operand);
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_ENGINE: return engine_instance_slot(effect, stage, offset);
    case MOTE_SPACE_USER: return effect->user_slot + offset;
    case MOTE_SPACE_SYSTEM: return effect->system_slot + offset;
    case MOTE_SPACE_EMITTER: return effect->emitters[stage->emitter].values_slot + offset;
    case MOTE_SPACE_UNIFORM: return effect->uniform_slot + offset;
    case MOTE_SPACE_TABLE_INFO: return effect->table_slot + offset;
    default: return MOTE_NONE;
    }
}

MoteScalar mote_operand_scalar(const MoteEffect *effect, const MoteStage *stage, const MoteProgram *program,
                               MoteOperand operand) {
    uint32_t offset = mote_operand_offset(operand);
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_CONSTANT: return effect->constant_scalars[offset];
    case MOTE_SPACE_LOCAL: return program->local_scalars[offset];
    case MOTE_SPACE_ENGINE: return mote_engine_value(offset)->variable.type.scalar;
    case MOTE_SPACE_USER: return effect->user.scalars[offset];
    case MOTE_SPACE_SYSTEM: return effect->system.scalars[offset];
    case MOTE_SPACE_EMITTER: return effect->emitters[stage->emitter].values.scalars[offset];
    case MOTE_SPACE_UNIFORM: return stage->uniform_scalars[offset];
    case MOTE_SPACE_ELEMENT: return effect->tables[stage->table].layout.scalars[offset];
    case MOTE_SPACE_OUTPUT: return effect->renderers[stage->renderer].streams.scalars[offset];
    case MOTE_SPACE_SOURCE: return effect->emitters[stage->emitter].source.scalars[offset];
    case MOTE_SPACE_COLUMN: {
        MoteColumn column = effect->columns[offset];
        return effect->tables[column.table].layout.scalars[column.slot];
    }
    default: assert(mote_operand_space(operand) == MOTE_SPACE_TABLE_INFO); return MOTE_INT;
    }
}

size_t mote_effect_memory(const MoteEffect *effect) { return effect->arena.total; }

uint32_t mote_effect_parameter_count(const MoteEffect *effect) { return effect->parameter_count; }

const MoteParameter *mote_effect_parameter(const MoteEffect *effect, uint32_t index) {
    return index < effect->parameter_count ? &effect->parameters[index] : NULL;
}

uint32_t mote_effect_find_parameter(const MoteEffect *effect, const char *name) {
    for (uint32_t i = 0; i < effect->parameter_count; i++) {
        if (strcmp(effect->parameters[i].name, name) == 0) {
            return i;
        }
    }
    return MOTE_NONE;
}

uint32_t mote_effect_table_count(const MoteEffect *effect) { return effect->table_count; }

const MoteTable *mote_effect_table(const MoteEffect *effect, uint32_t index) {
    return index < effect->table_count ? &effect->tables[index] : NULL;
}

uint32_t mote_effect_find_table(const MoteEffect *effect, const char *name) {
    for (uint32_t i = 0; i < effect->table_count; i++) {
        if (!mote_table_is(&effect->tables[i], MOTE_TRAIT_PARAMETER) && strcmp(effect->tables[i].name, name) == 0) {
            return i;
        }
    }
    return MOTE_NONE;
}

MoteColorSpace mote_effect_color_space(const MoteEffect *effect, uint32_t table) {
    return table < effect->table_count ? effect->assets[table].color_space : MOTE_COLOR_AS_TAGGED;
}

const MoteBox *mote_effect_bounds(const MoteEffect *effect, uint32_t table) {
    if (table == MOTE_NONE) {
        return effect->has_bounds ? &effect->bounds : NULL;
    }
    bool is_emitter = table < effect->table_count && effect->tables[table].kind == MOTE_TABLE_EMITTER;
    const MoteEmitter *emitter = is_emitter ? &effect->emitters[effect->tables[table].emitter] : NULL;
    return emitter && emitter->has_bounds ? &emitter->bounds : NULL;
}

const MoteTexture *mote_effect_texture(const MoteEffect *effect, uint32_t table) {
    return table < effect->table_count && effect->tables[table].kind == MOTE_TABLE_TEXTURE
               ? &effect->assets[table].texture
               : NULL;
}

uint32_t mote_effect_renderer_count(const MoteEffect *effect) { return effect->renderer_count; }

const MoteRenderer *mote_effect_renderer(const MoteEffect *effect, uint32_t index) {
    return index < effect->renderer_count ? &effect->renderers[index] : NULL;
}
