// Loads an effect: reads the file, verifies it, and computes the derived members.
#include "vm/link.h"

#include <xxhash.h>

#include "vm/builtins.h"
#include "vm/error.h"
#include "vm/file.h"
#include "vm/float_mode.h"
#include "vm/parts.h"
#include "vm/texture.h"
#include "vm/work.h"

enum { EMITTER_ENGINE_SLOTS = MOTE_ENGINE_EMITTER_SPAWNED_LAST - MOTE_ENGINE_EMITTER_PARTICLES + 1 };

static bool list_parameters(MoteEffect *effect) {
    const MoteLayout *user = &effect->user;
    MoteParameter *next = mote_arena_allocate(&effect->arena, user->variable_count + effect->table_count, sizeof *next);
    if (!next) {
        return false;
    }
    effect->parameters = next;
    for (uint32_t i = 0; i < user->variable_count; i++) {
        const MoteVariable *value = &user->variables[i];
        *next++ = (MoteParameter){value->name, value->type, false, value->slot, 1, effect->user_defaults + value->slot};
    }
    for (uint32_t i = 0; i < effect->table_count; i++) {
        const MoteTable *array = &effect->tables[i];
        if (mote_table_is(array, MOTE_TRAIT_PARAMETER)) {
            *next++ =
                (MoteParameter){array->name, array->layout.variables->type, true, i, array->capacity, array->data};
        }
    }
    effect->parameter_count = (uint32_t)(next - effect->parameters);
    return true;
}

static bool list_columns(MoteEffect *effect) {
    size_t count = 0;
    for (uint32_t table = 0; table < effect->table_count; table++) {
        count += effect->tables[table].layout.slot_count;
    }
    effect->columns = mote_arena_allocate(&effect->arena, count, sizeof *effect->columns);
    for (uint32_t table = 0; effect->columns && table < effect->table_count; table++) {
        for (uint32_t slot = 0; slot < effect->tables[table].layout.slot_count; slot++) {
            effect->columns[effect->column_count++] = (MoteColumn){table, slot};
        }
    }
    return effect->columns != NULL;
}

static bool list_curve_columns(MoteEffect *effect) {
    effect->curve_columns =
        mote_arena_allocate(&effect->arena, effect->curve_count, MOTE_MAX_OPERAND_WIDTH * sizeof(MoteCurveColumn));
    for (uint32_t i = 0; effect->curve_columns && i < effect->curve_count; i++) {
        const MoteCurve *curve = &effect->curves[i];
        for (uint32_t component = 0; component < curve->width; component++) {
            effect->curve_columns[effect->curve_column_count++] = (MoteCurveColumn){
                curve->times, curve->values + (size_t)component * curve->key_count, curve->key_count, i, component};
        }
    }
    return effect->curve_columns != NULL;
}

// Assigns the instance slots. Only one stage runs at a time, so all stages share the slots of their uniforms.
static void lay_out_instance(MoteEffect *effect) {
    effect->user_slot = MOTE_ENGINE_COUNT;
    effect->system_slot = effect->user_slot + effect->user.slot_count;
    uint32_t next = effect->system_slot + effect->system.slot_count;
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        MoteEmitter *emitter = &effect->emitters[i];
        const MoteLayout *attributes = &effect->tables[emitter->table].layout;
        const MoteVariable *position = mote_layout_find_builtin(attributes, "Position", (MoteType){MOTE_FLOAT, 3});
        emitter->id_slot = mote_layout_find_builtin(attributes, "ID", (MoteType){MOTE_INT, 1})->slot;
        emitter->position_slot = position ? position->slot : MOTE_NONE;
        const MoteVariable *teleports =
            effect->version > 1 ? mote_layout_find(attributes, MOTE_BUILTIN_PREFIX "Teleports") : NULL;
        bool counts_teleports = teleports && mote_type_equal(teleports->type, (MoteType){MOTE_INT, 1});
        emitter->teleports_slot = counts_teleports ? teleports->slot : MOTE_NONE;
        emitter->engine_slot = next;
        emitter->values_slot = next + EMITTER_ENGINE_SLOTS;
        next = emitter->values_slot + emitter->values.slot_count;
    }
    effect->table_slot = next;
    effect->place_slot = effect->table_slot + effect->table_count * MOTE_INFO_COUNT;
    effect->uniform_slot = effect->place_slot + effect->table_count * MOTE_PLACE_COUNT;
    effect->instance_slot_count = effect->uniform_slot;
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        uint32_t end = effect->uniform_slot + effect->stages[i].uniform_count;
        effect->instance_slot_count = end > effect->instance_slot_count ? end : effect->instance_slot_count;
    }
}

static void join_bounds(MoteEffect *effect) {
    effect->has_bounds = effect->emitter_count > 0;
    MoteBox *all = &effect->bounds;
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        const MoteBox *box = &effect->emitters[i].bounds;
        effect->has_bounds &= effect->emitters[i].has_bounds;
        for (uint32_t axis = 0; axis < 3; axis++) {
            all->min[axis] = i == 0 || box->min[axis] < all->min[axis] ? box->min[axis] : all->min[axis];
            all->max[axis] = i == 0 || box->max[axis] > all->max[axis] ? box->max[axis] : all->max[axis];
        }
    }
}

// A file may have no source lines, but every instruction refers to one, so this adds the unknown line.
static bool ensure_source_lines(MoteEffect *effect) {
    if (effect->origin_count == 0) {
        effect->origins = mote_arena_allocate(&effect->arena, 1, sizeof *effect->origins);
        if (!effect->origins) {
            return false;
        }
        effect->origins[effect->origin_count++] = (MoteSourceLine){"", "", 0};
    }
    return true;
}

static bool link_stage(MoteEffect *effect, MoteStage *stage, MoteVerifyError *failure, MoteError *error) {
    MoteArena scratch = {.allocator = effect->arena.allocator};
    bool verified = mote_verify_stage(effect, stage, &scratch, failure);
    mote_arena_release(&scratch);
    if (failure->reason) {
        const char *owner =
            stage->emitter == MOTE_NONE ? "System" : effect->tables[effect->emitters[stage->emitter].table].name;
        return mote_fail(error, MOTE_ERROR_FORMAT, "the effect is damaged: %s.%s%s, instruction %u: %s", owner,
                         stage->name, failure->program == &stage->setup ? " (setup)" : "", failure->instruction,
                         failure->reason);
    }
    return (verified && mote_find_usage(effect, stage) && mote_count_work(effect, stage)) || mote_fail_memory(error);
}

bool mote_effect_link(MoteEffect *effect, MoteVerifyError *failure, MoteError *error) {
    *failure = (MoteVerifyError){.reason = mote_verify_declarations(effect)};
    failure->reason = failure->reason ? failure->reason : mote_link_parts(effect);
    if (failure->reason) {
        return mote_fail(error, MOTE_ERROR_FORMAT, "the effect is damaged: %s", failure->reason);
    }
    if (!list_parameters(effect) || !list_columns(effect) || !list_curve_columns(effect) ||
        !ensure_source_lines(effect)) {
        return mote_fail_memory(error);
    }
    lay_out_instance(effect);
    join_bounds(effect);
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        effect->stages[i].index = i;
        if (!link_stage(effect, &effect->stages[i], failure, error)) {
            return false;
        }
    }
    return true;
}

// In version 1, the texels are among the bytes that the code hash already covers.
static void hash_textures(MoteEffect *effect) {
    for (uint32_t i = 0; effect->version > MOTE_FIRST_VERSION && i < effect->table_count; i++) {
        const MoteTexture *texture = mote_effect_texture(effect, i);
        if (texture) {
            effect->code_hash = XXH3_64bits_withSeed(&texture->hash, sizeof texture->hash, effect->code_hash);
        }
    }
}

static bool build_hierarchies(MoteEffect *effect, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool built = true;
    for (uint32_t i = 0; built && i < effect->table_count; i++) {
        MoteAssetInfo *asset = &effect->assets[i];
        if (effect->tables[i].kind == MOTE_TABLE_HIERARCHY) {
            asset->built = mote_build_hierarchy_table(&effect->tables[asset->owner], &effect->arena);
            built = asset->built != NULL;
        }
    }
    mote_float_mode_leave(mode);
    return built || mote_fail_memory(error);
}

MoteEffect *mote_effect_load_with(const void *bytes, size_t size, const MoteLoadDesc *desc, MoteError *error) {
    const MoteLoadDesc options = desc ? *desc : (MoteLoadDesc){0};
    if (!mote_check_reserved(options.reserved, sizeof options.reserved, "MoteLoadDesc", error)) {
        return NULL;
    }
    MoteArena arena = {.allocator = mote_allocator_or_default(&options.allocator)};
    MoteEffect *effect = mote_arena_allocate(&arena, 1, sizeof *effect);
    if (!effect) {
        return mote_fail_memory_null(error);
    }
    effect->arena = arena;
    MoteVerifyError failure;
    if (!mote_effect_read(effect, bytes, bytes ? size : 0, error) || !mote_effect_link(effect, &failure, error) ||
        !mote_unpack_textures(effect, options.keep_8_bit, error) || !build_hierarchies(effect, error)) {
        mote_effect_destroy(effect);
        return NULL;
    }
    hash_textures(effect);
    return effect;
}

MoteEffect *mote_effect_load(const void *bytes, size_t size, const MoteAllocator *allocator, MoteError *error) {
    return mote_effect_load_with(bytes, size, &(MoteLoadDesc){.allocator = mote_allocator_or_default(allocator)},
                                 error);
}

void mote_effect_destroy(MoteEffect *effect) {
    if (effect) {
        mote_arena_release(&effect->arena);
    }
}
