// Handles, and what the host can do to an instance between steps.
#include "runtime/world/notices.h"

enum { MOST_INSTANCES = 1 << 30, DEFAULT_MAX_FIXED_STEPS = 4, DEFAULT_WARM_UP_RATE = 30 };

// Seats

MoteSeat *mote_world_need_seat(const MoteWorld *world, MoteInstance instance, MoteError *error) {
    MoteSeat *seat = mote_world_seat(world, instance);
    if (!seat) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the handle is stale: its instance was destroyed, or never created");
    }
    return seat;
}

MoteStore *mote_seat_need_store(const MoteSeat *seat, uint32_t table, uint32_t kinds, const char *what,
                                MoteError *error) {
    const MoteTable *found = mote_effect_table(seat->group->effect, table);
    if (!found) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect has no table %u; look %s up by name first", table, what);
    } else if (!(kinds >> found->kind & 1U)) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "'%s' is not %s", found->name, what);
    } else {
        return &seat->group->stores[table];
    }
    return NULL;
}

bool mote_world_reserve_seats(MoteWorld *world, uint32_t count, MoteError *error) {
    if (count > MOST_INSTANCES) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "a world would pass the limit of %d instances", MOST_INSTANCES);
    }
    return count <= world->seat_count ||
           (mote_heap_reserve(&world->heap, &world->seats, count, sizeof *world->seats, error) &&
            mote_heap_reserve(&world->heap, &world->taken, count / 64 + 1, sizeof *world->taken, error) &&
            mote_heap_reserve(&world->heap, &world->noticed, count / 64 + 1, sizeof *world->noticed, error));
}

void mote_world_take_seat(MoteWorld *world, uint32_t index, MoteGroup *group, uint32_t lane) {
    world->seats[index].group = group;
    world->seats[index].lane = lane;
    world->taken[index / 64] |= (uint64_t)1 << index % 64;
    group->lanes[lane].index = index;
}

// The lowest, so that the next handle follows from which handles are in use, and a snapshot needs no free list.
static uint32_t free_seat(MoteWorld *world) {
    while (world->first_free < world->seat_count) {
        uint64_t untaken = ~world->taken[world->first_free / 64];
        world->first_free -= world->first_free % 64;
        if (untaken != 0) {
            return world->first_free += (uint32_t)__builtin_ctzll(untaken);
        }
        world->first_free += 64;
    }
    return world->seat_count;
}

// Poses. They are handled as bits, so the host's floating-point mode does not matter.

static bool is_all_zero(const float *values, size_t count) {
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits |= mote_word_from_host(values, i, MOTE_FLOAT) << 1U;
    }
    return bits == 0;
}

static void set_words(const MoteSeat *seat, uint32_t slot, const float *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        mote_words(seat->group, slot + i)[seat->lane] = mote_word_from_host(values, i, MOTE_FLOAT);
    }
}

static void set_pose(const MoteSeat *seat, const MotePose *pose, bool both_ends) {
    static const MotePose rest = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    pose = pose ? pose : &rest;
    set_words(seat, MOTE_ENGINE_POSITION, pose->position, 3);
    set_words(seat, MOTE_ENGINE_ROTATION, is_all_zero(pose->rotation, 4) ? rest.rotation : pose->rotation, 4);
    set_words(seat, MOTE_ENGINE_SCALE, is_all_zero(pose->scale, 3) ? rest.scale : pose->scale, 3);
    set_words(seat, MOTE_ENGINE_VELOCITY, pose->velocity, 3);
    seat->group->lanes[seat->lane].moving = true;
    if (both_ends) {
        mote_lane_arrive(seat->group, seat->lane);
    }
}

void mote_instance_set_pose(MoteWorld *world, MoteInstance instance, const MotePose *pose) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    if (seat) {
        set_pose(seat, pose, false);
    }
}

void mote_instance_teleport(MoteWorld *world, MoteInstance instance, const MotePose *pose) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    if (seat) {
        set_pose(seat, pose, true);
    }
}

// Creating and destroying

static bool check_seconds(float seconds, const char *name, MoteError *error) {
    return mote_is_amount(seconds) ||
           mote_fail(error, MOTE_ERROR_ARGUMENT, "%s is %g; it must be finite and not negative", name, (double)seconds);
}

static bool read_desc(const MoteInstanceDesc *desc, MoteLaneExtra *extra, MoteError *error) {
    if (!mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteInstanceDesc", error) ||
        !check_seconds(desc->warm_up, "warm_up", error) || !check_seconds(desc->warm_up_step, "warm_up_step", error) ||
        !check_seconds(desc->fixed_step, "fixed_step", error)) {
        return false;
    }
    if (desc->max_fixed_steps > MOTE_MAX_STEPS_AT_ONCE) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "max_fixed_steps is %u; the limit is %d", desc->max_fixed_steps,
                         MOTE_MAX_STEPS_AT_ONCE);
    }
    *extra =
        (MoteLaneExtra){.max_fixed_steps = desc->max_fixed_steps ? desc->max_fixed_steps : DEFAULT_MAX_FIXED_STEPS};
    if (desc->warm_up > 0) {
        float usual_step = desc->fixed_step > 0 ? desc->fixed_step : 1.0f / DEFAULT_WARM_UP_RATE;
        extra->warm_up_step = desc->warm_up_step > 0 ? desc->warm_up_step : usual_step;
        // Both were rounded to floats, which must not add a step to a whole number of them.
        double steps = ceil((double)desc->warm_up / (double)extra->warm_up_step * (1 - 0x1p-22));
        if (steps > MOTE_MAX_STEPS_AT_ONCE) {
            return mote_fail(error, MOTE_ERROR_LIMIT, "the warm-up takes %.0f steps; the limit is %d", steps,
                             MOTE_MAX_STEPS_AT_ONCE);
        }
        extra->warm_up_steps = (uint32_t)steps;
    }
    return true;
}

static MoteInstance create(MoteWorld *world, const MoteEffect *effect, const MoteInstanceDesc *desc, MoteError *error) {
    MoteLaneExtra extra;
    uint32_t index = free_seat(world);
    MoteGroup *group = read_desc(desc, &extra, error) ? mote_world_need_group(world, effect, error) : NULL;
    if (!group || !mote_world_reserve_seats(world, index + 1, error) ||
        !mote_group_reserve_lanes(group, group->lane_count + 1, error)) {
        return (MoteInstance){0};
    }
    uint32_t lane = mote_group_add_lane(group);
    if (!mote_lane_reserve_grids(group, lane, error) || !mote_lane_clear_grids(group, lane, error)) {
        mote_group_remove_lane(group, lane);
        return (MoteInstance){0};
    }
    MoteSeat *seat = &world->seats[index];
    uint32_t last_generation = index < world->seat_count ? seat->generation : 0;
    *seat = (MoteSeat){.generation = mote_max(last_generation + 1, 1)};
    world->seat_count = mote_max(world->seat_count, index + 1);
    mote_world_take_seat(world, index, group, lane);

    group->lanes[lane].fixed_step = desc->fixed_step > 0 ? desc->fixed_step : 0;
    group->extras[lane] = extra;
    mote_words(group, MOTE_ENGINE_SEED)[lane] = desc->seed;
    set_pose(seat, &desc->pose, true);
    return (MoteInstance){index, seat->generation};
}

MoteInstance mote_instance_create(MoteWorld *world, const MoteEffect *effect, const MoteInstanceDesc *desc,
                                  MoteError *error) {
    static const MoteInstanceDesc defaults;
    MoteFloatMode mode = mote_float_mode_enter();
    MoteInstance instance = create(world, effect, desc ? desc : &defaults, error);
    mote_float_mode_leave(mode);
    return instance;
}

void mote_instance_destroy(MoteWorld *world, MoteInstance instance) {
    MoteSeat *seat = mote_world_seat(world, instance);
    if (!seat) {
        return;
    }
    MoteGroup *group = seat->group;
    mote_group_remove_lane(group, seat->lane);
    world->seats[group->lanes[seat->lane].index].lane = seat->lane;
    *seat = (MoteSeat){.generation = seat->generation};
    world->taken[instance.index / 64] &= ~((uint64_t)1 << instance.index % 64);
    world->first_free = mote_min(world->first_free, instance.index);
}

bool mote_instance_is_valid(const MoteWorld *world, MoteInstance instance) {
    return mote_world_seat(world, instance) != NULL;
}

const MoteEffect *mote_instance_effect(const MoteWorld *world, MoteInstance instance) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    return seat ? seat->group->effect : NULL;
}

size_t mote_world_list_instances(const MoteWorld *world, const MoteEffect *effect, MoteInstance *instances,
                                 size_t capacity) {
    size_t count = 0;
    for (uint32_t index = 0; index < world->seat_count; index++) {
        const MoteSeat *seat = &world->seats[index];
        if (seat->group && (!effect || seat->group->effect == effect) && count++ < capacity) {
            instances[count - 1] = (MoteInstance){index, seat->generation};
        }
    }
    return count;
}

// Control

void mote_instance_stop(MoteWorld *world, MoteInstance instance) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    if (seat) {
        mote_lane_stop(seat->group, seat->lane);
    }
}

static bool restart(MoteGroup *group, uint32_t lane, MoteError *error) {
    if (!mote_lane_reserve_grids(group, lane, error)) {
        return false;
    }
    mote_seat_forget_notices(&group->world->seats[group->lanes[lane].index]);
    mote_lane_empty(group, lane);
    for (uint32_t i = 0; i < group->effect->table_count; i++) {
        group->stores[i].parts[lane] = (MotePart){0};
    }
    MoteLane *state = &group->lanes[lane];
    *state = (MoteLane){.time_scale = state->time_scale,
                        .fixed_step = state->fixed_step,
                        .index = state->index,
                        .paused = state->paused};
    group->extras[lane].cause = MOTE_CAUSE_NONE;
    group->extras[lane].fault_stage = 0;
    mote_words(group, MOTE_ENGINE_STOPPED)[lane] = 0;
    mote_words(group, MOTE_ENGINE_DELTA_TIME)[lane] = 0;
    mote_lane_show_clock(group, lane);
    mote_lane_arrive(group, lane);
    return mote_lane_clear_grids(group, lane, error);
}

bool mote_instance_restart(MoteWorld *world, MoteInstance instance, MoteError *error) {
    const MoteSeat *seat = mote_world_need_seat(world, instance, error);
    MoteFloatMode mode = mote_float_mode_enter();
    bool restarted = seat && restart(seat->group, seat->lane, error);
    mote_float_mode_leave(mode);
    return restarted;
}

void mote_instance_set_paused(MoteWorld *world, MoteInstance instance, bool paused) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    if (seat) {
        seat->group->lanes[seat->lane].paused = paused;
    }
}

bool mote_instance_set_time_scale(MoteWorld *world, MoteInstance instance, float scale) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    if (!seat || !mote_is_amount(scale)) {
        return false;
    }
    seat->group->lanes[seat->lane].time_scale = scale;
    return true;
}

static void set_word(MoteWorld *world, MoteInstance instance, uint32_t slot, uint32_t word) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    if (seat) {
        mote_words(seat->group, slot)[seat->lane] = word;
    }
}

void mote_instance_set_seed(MoteWorld *world, MoteInstance instance, uint32_t seed) {
    set_word(world, instance, MOTE_ENGINE_SEED, seed);
}

void mote_instance_set_quality(MoteWorld *world, MoteInstance instance, int32_t level) {
    set_word(world, instance, MOTE_ENGINE_QUALITY_LEVEL, (uint32_t)level);
}

void mote_instance_set_lod_distance(MoteWorld *world, MoteInstance instance, float metres) {
    set_word(world, instance, MOTE_ENGINE_LOD_DISTANCE, bits_of(metres));
}

void mote_instance_set_spawn_scale(MoteWorld *world, MoteInstance instance, float scale) {
    set_word(world, instance, MOTE_ENGINE_SPAWN_COUNT_SCALE, bits_of(scale));
}
