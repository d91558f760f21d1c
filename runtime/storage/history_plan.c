// Chooses the attributes and values to interpolate, from what each stage reads and writes.
#include "runtime/storage/history_plan.h"

#include <string.h>

#include "runtime/storage/batch.h"
#include "vm/builtins.h"

// Flags for an element slot or an instance slot.
enum { DRAWN = 1, UPDATED = 2, MOVING = DRAWN | UPDATED };

typedef struct Planner {
    const MoteEffect *effect;
    uint8_t **elements; // For each table, the flags of each slot.
    uint8_t *values;    // The flags of each instance slot.
} Planner;

// What the stages use

static void mark_drawn_operand(const Planner *planner, const MoteStage *stage, MoteOperand operand, uint32_t width) {
    uint32_t offset = mote_operand_offset(operand);
    if (mote_operand_space(operand) == MOTE_SPACE_COLUMN) {
        MoteColumn column = planner->effect->columns[offset];
        planner->elements[column.table][column.slot] |= DRAWN;
    }
    for (uint32_t i = 0; mote_operand_space(operand) == MOTE_SPACE_ELEMENT && i < width; i++) {
        planner->elements[stage->table][offset + i] |= DRAWN;
    }
}

static void mark_list(uint8_t *flags, MoteIndexList slots, uint8_t flag) {
    for (uint32_t i = 0; i < slots.count; i++) {
        flags[slots.items[i]] |= flag;
    }
}

static void mark_stage(const Planner *planner, const MoteStage *stage) {
    if (stage->kind == MOTE_STAGE_PARTICLE_UPDATE || stage->kind == MOTE_STAGE_SIMULATION) {
        mark_list(planner->elements[stage->table], stage->usage.written, UPDATED);
    }
    if (stage->kind != MOTE_STAGE_RENDER) {
        return;
    }
    mark_list(planner->values, stage->usage.inputs, DRAWN);
    mark_list(planner->values, stage->setup_usage.inputs, DRAWN);
    for (uint32_t at = 0; at < stage->body.instruction_count; at++) {
        const MoteInstruction *instruction = &stage->body.instructions[at];
        for (uint32_t source = 0; source < 2; source++) {
            mark_drawn_operand(planner, stage, instruction->sources[source],
                               mote_op_info(instruction->op)->signature.sources[source].width);
        }
    }
}

static bool draws_with_blend(const MoteEffect *effect, uint32_t emitter) {
    const MoteEmitter *found = &effect->emitters[emitter];
    const MoteStage *renders = mote_emitter_stage(effect, emitter, MOTE_FIXED_STAGES + found->simulation_count);
    bool reads = false;
    for (uint32_t i = 0; i < found->render_count; i++) {
        reads |= mote_stage_reads_engine(&renders[i], MOTE_ENGINE_BLEND, MOTE_ENGINE_BLEND);
    }
    return reads;
}

static bool follows_owner(const MoteStage *stage) {
    bool is_update = stage->kind == MOTE_STAGE_SYSTEM_UPDATE || stage->kind == MOTE_STAGE_EMITTER_UPDATE ||
                     stage->kind == MOTE_STAGE_PARTICLE_UPDATE || stage->kind == MOTE_STAGE_SIMULATION;
    return is_update && mote_stage_reads_engine(stage, MOTE_ENGINE_POSITION, MOTE_ENGINE_PREVIOUS_SCALE_LAST);
}

// Attributes

// Returns the flags that any component has. `variable` may be NULL.
static uint8_t flags_of(const uint8_t *flags, const MoteVariable *variable) {
    uint8_t any = 0;
    for (uint32_t i = 0; variable && i < variable->type.width; i++) {
        any |= flags[variable->slot + i];
    }
    return any;
}

static void set_flags(uint8_t *flags, const MoteVariable *variable, uint8_t value) {
    if (variable) {
        memset(flags + variable->slot, value, variable->type.width);
    }
}

static const MoteVariable *find_builtin(const MoteLayout *layout, MoteAttributeId id) {
    return mote_layout_find_builtin(layout, mote_attribute(id)->name, mote_attribute(id)->type);
}

// A render program that reads Engine.Blend and Previous.X interpolates X by itself.
static void leave_to_program(uint8_t *flags, const MoteLayout *layout) {
    static const char PREFIX[] = "Previous.";
    for (const MoteVariable *previous = layout->variables; previous < layout->variables + layout->variable_count;
         previous++) {
        if (strncmp(previous->name, PREFIX, strlen(PREFIX)) == 0 && (flags_of(flags, previous) & DRAWN)) {
            set_flags(flags, previous, 0);
            set_flags(flags, mote_layout_find_builtin(layout, previous->name + strlen(PREFIX), previous->type), 0);
        }
    }
}

// A flipbook's frame wraps, and is no place to pass through. A newborn is traced back by its velocity and its age.
static void apply_builtin_rules(uint8_t *flags, const MoteLayout *layout) {
    set_flags(flags, find_builtin(layout, MOTE_ATTRIBUTE_FRAME), 0);
    set_flags(flags, find_builtin(layout, MOTE_ATTRIBUTE_REWIND), 0);
    const MoteVariable *orientation = find_builtin(layout, MOTE_ATTRIBUTE_ORIENTATION);
    set_flags(flags, orientation, flags_of(flags, orientation));
    const MoteVariable *position = find_builtin(layout, MOTE_ATTRIBUTE_POSITION);
    const MoteVariable *velocity = find_builtin(layout, MOTE_ATTRIBUTE_VELOCITY);
    const MoteVariable *age = find_builtin(layout, MOTE_ATTRIBUTE_AGE);
    set_flags(flags, position, flags_of(flags, position));
    set_flags(flags, velocity, flags_of(flags, velocity));
    if (flags_of(flags, position) == MOVING && velocity && age) {
        set_flags(flags, velocity, MOVING);
        set_flags(flags, age, MOVING);
    }
}

static uint32_t place_of(const MoteTrack *track, const MoteLayout *layout, MoteAttributeId id) {
    const MoteVariable *variable = find_builtin(layout, id);
    return variable ? mote_index_list_find((MoteIndexList){track->columns, track->moving_count}, variable->slot)
                    : MOTE_NONE;
}

static bool add_track(MoteHistoryPlan *plan, const Planner *planner, uint32_t index, MoteArena *arena) {
    const MoteEffect *effect = planner->effect;
    const MoteEmitter *emitter = &effect->emitters[index];
    const MoteLayout *layout = &effect->tables[emitter->table].layout;
    uint8_t *flags = planner->elements[emitter->table];
    if (draws_with_blend(effect, index)) {
        leave_to_program(flags, layout);
    }
    apply_builtin_rules(flags, layout);
    MoteTrack track = {emitter->table, mote_arena_allocate(arena, layout->slot_count, sizeof *track.columns),
                       .is_local = emitter->local_space};
    if (!track.columns) {
        return false;
    }
    for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
        if (flags[slot] == MOVING && layout->scalars[slot] == MOTE_FLOAT) {
            track.columns[track.moving_count++] = slot;
        }
    }
    track.columns[track.moving_count] = emitter->id_slot;
    track.position = place_of(&track, layout, MOTE_ATTRIBUTE_POSITION);
    track.velocity = place_of(&track, layout, MOTE_ATTRIBUTE_VELOCITY);
    track.age = place_of(&track, layout, MOTE_ATTRIBUTE_AGE);
    track.rotation = place_of(&track, layout, MOTE_ATTRIBUTE_ROTATION);
    track.orientation = place_of(&track, layout, MOTE_ATTRIBUTE_ORIENTATION);
    plan->tracks[plan->track_count] = track;
    plan->track_count += track.moving_count > 0;
    return true;
}

// The whole plan

static void add_values(MoteHistoryPlan *plan, const Planner *planner, uint32_t first, const MoteLayout *layout) {
    for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
        if (planner->values[first + slot] && layout->scalars[slot] == MOTE_FLOAT) {
            plan->values.items[plan->values.count++] = first + slot;
        }
    }
}

static bool build(MoteHistoryPlan *plan, const MoteEffect *effect, MoteArena *arena, MoteArena *scratch) {
    Planner planner = {effect, mote_arena_allocate(scratch, effect->table_count, sizeof *planner.elements),
                       mote_arena_allocate(scratch, effect->instance_slot_count, 1)};
    plan->tracks = mote_arena_allocate(arena, effect->emitter_count, sizeof *plan->tracks);
    plan->values.items = mote_arena_allocate(arena, effect->table_slot - effect->system_slot, sizeof(uint32_t));
    bool built = planner.elements && planner.values && plan->tracks && plan->values.items;
    for (uint32_t table = 0; built && table < effect->table_count; table++) {
        planner.elements[table] = mote_arena_allocate(scratch, effect->tables[table].layout.slot_count, 1);
        built = planner.elements[table] != NULL;
    }
    if (!built) {
        return false;
    }
    for (const MoteStage *stage = effect->stages; stage < effect->stages + effect->stage_count; stage++) {
        mark_stage(&planner, stage);
        plan->follows_owner |= follows_owner(stage);
    }
    add_values(plan, &planner, effect->system_slot, &effect->system);
    for (uint32_t i = 0; built && i < effect->emitter_count; i++) {
        add_values(plan, &planner, effect->emitters[i].values_slot, &effect->emitters[i].values);
        built = add_track(plan, &planner, i, arena);
    }
    return built;
}

bool mote_history_plan_build(MoteHistoryPlan *plan, const MoteEffect *effect, MoteArena *arena) {
    MoteArena scratch = {.allocator = arena->allocator};
    *plan = (MoteHistoryPlan){0};
    bool built = build(plan, effect, arena, &scratch);
    mote_arena_release(&scratch);
    return built;
}
