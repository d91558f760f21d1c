// Plays a scenario in a world. Before each step it moves the owner, poses the animated meshes, sends the records that
// are due and applies --stop-at.
//
// A run that resumes from a snapshot should give the same bits as an unbroken run. The owner's position is a function
// of its origin and the time, and a snapshot does not hold the origin, so resume_owner reconstructs it.
#include "cli/simulation/simulation.h"

#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/progress.h"
#include "cli/support/report.h"

enum { MAX_FIXED_STEPS = 1 << 16 }; // The command is under no deadline, so it catches up as far as the player allows.

static MoteInstance create_instance(const Simulation *simulation, uint32_t number) {
    const Scenario *scenario = simulation->scenario;
    MoteWorld *world = simulation->world;
    MoteError error;
    MoteInstanceDesc desc = {.seed = scenario->seed + number,
                             .pose = simulation->pose,
                             .fixed_step = scenario->fixed_step,
                             .max_fixed_steps = scenario->fixed_step > 0 ? MAX_FIXED_STEPS : 0,
                             .step_poses = scenario->times_poses ? MOTE_POSES_TIMED : MOTE_POSES_SHARED};
    MoteInstance instance = mote_instance_create(world, simulation->effect, &desc, &error);
    require(mote_instance_is_valid(world, instance), &error);

    if (scenario->load_path) {
        if (!mote_instance_restore(world, instance, scenario->snapshot.data, scenario->snapshot.size, &error)) {
            fail("%s: %s", scenario->load_path, error.message);
        }
        mote_instance_set_seed(world, instance, mote_instance_status(world, instance).seed + number);
    }
    require(asset_flags_bind(&scenario->assets, world, instance, &error), &error);
    for (size_t i = 0; i < scenario->parameters.count; i++) {
        const Assignment *set = &scenario->parameters.items[i];
        MoteScalar scalar = mote_effect_parameter(simulation->effect, set->index)->type.scalar;
        if (!mote_instance_set_parameter(world, instance, set->index, scalar, set->components, set->values.count,
                                         &error)) {
            fail("--set %s: %s", set->name, error.message);
        }
    }
    return instance;
}

static float owner_coordinate(const Simulation *simulation, int axis, double time) {
    return (float)(simulation->origin[axis] + (double)simulation->pose.velocity[axis] * time);
}

static bool owner_path_leads_to(const Simulation *simulation, const float position[3], double time) {
    bool leads = true;
    for (int axis = 0; axis < 3; axis++) {
        leads = leads && owner_coordinate(simulation, axis, time) == position[axis];
    }
    return leads;
}

// Infers one coordinate of the owner's origin from its position at `time`. Because of rounding, several origins lead to
// that position. The one with the fewest decimals is the most likely to be what the user typed.
static void infer_owner_origin(Simulation *simulation, int axis, double time) {
    double start = simulation->pose.position[axis] - (double)simulation->pose.velocity[axis] * time;
    for (int decimals = 0; decimals <= FLT_DECIMAL_DIG; decimals++) {
        simulation->origin[axis] = (float)(round(start * pow(10, decimals)) / pow(10, decimals));
        if (owner_coordinate(simulation, axis, time) == simulation->pose.position[axis]) {
            return;
        }
    }
    simulation->origin[axis] = start;
}

// Continues the owner's motion from a snapshot. If the flags describe the path that led to the snapshot's position, the
// owner stays on that path. Any other --position teleports the owner.
static void resume_owner(Simulation *simulation, double time) {
    const Scenario *scenario = simulation->scenario;
    MotePose *pose = &simulation->pose;
    *pose = mote_instance_pose(simulation->world, simulation->instances[0]);
    if (scenario->velocity.given) {
        memcpy(pose->velocity, scenario->velocity.xyz, sizeof pose->velocity);
    }
    if (owner_path_leads_to(simulation, pose->position, time)) {
        return;
    }
    if (scenario->position.given) {
        memcpy(pose->position, scenario->position.xyz, sizeof pose->position);
        for (uint32_t i = 0; i < scenario->instance_count; i++) {
            mote_instance_teleport(simulation->world, simulation->instances[i], pose);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        infer_owner_origin(simulation, axis, time);
    }
}

static void reset_owner(Simulation *simulation) {
    for (int axis = 0; axis < 3; axis++) {
        simulation->origin[axis] = simulation->pose.position[axis] = simulation->scenario->position.xyz[axis];
        simulation->pose.velocity[axis] = simulation->scenario->velocity.xyz[axis];
    }
}

void simulation_animate(const Simulation *simulation, bool is_jump) {
    const Scenario *scenario = simulation->scenario;
    double time = simulation_clip_time(simulation);
    for (size_t i = 0; i < scenario->animations.count; i++) {
        const AnimationFlag *flag = &scenario->animations.items[i];
        if (!flag->file) {
            continue;
        }
        MoteTransform *joints = animation_pose(flag, time, simulation->world, simulation->instances[0]);
        uint32_t flags = is_jump || animation_jumps(flag, time - scenario->seconds, time) ? MOTE_TELEPORT : 0;
        for (uint32_t j = 0; j < scenario->instance_count; j++) {
            MoteError error;
            if (!mote_instance_set_joints(simulation->world, simulation->instances[j], flag->name, joints,
                                          flag->file->joint_count, flags, &error)) {
                fail("--animate %s: %s", flag->name, error.message);
            }
        }
        free(joints);
    }
}

static Simulation begin_in(MoteWorld *world, MoteBackend *backend, const Scenario *scenario, const MoteEffect *effect) {
    assert(scenario->instance_count > 0 && effect != NULL);
    Simulation simulation = {scenario, effect, backend, .world = world};
    for (size_t i = 0; scenario->load_path && i < scenario->assets.count; i++) {
        MoteError error;
        require(mote_world_add_asset(world, scenario->assets.items[i].asset, &error), &error);
    }
    reset_owner(&simulation);
    simulation.instances = allocate(scenario->instance_count, sizeof(MoteInstance));
    for (uint32_t i = 0; i < scenario->instance_count; i++) {
        simulation.instances[i] = create_instance(&simulation, i);
    }
    if (scenario->load_path) {
        MoteInstanceStatus status = mote_instance_status(world, simulation.instances[0]);
        simulation.step = status.step;
        double time = status.time;
        if (scenario->fixed_step > 0 && scenario->seconds > 0) {
            double frames = round((time + (double)status.blend * scenario->fixed_step) / scenario->seconds);
            simulation.step = (uint64_t)fmin(frames, (double)MAX_STEP);
            time = (double)simulation.step * scenario->seconds;
        }
        resume_owner(&simulation, time);
        MoteError error;
        if (mote_instance_fault(world, simulation.instances[0], &error)) {
            fail("%s: the instance had faulted: %s", scenario->load_path, error.message);
        }
    }
    simulation_animate(&simulation, true);
    return simulation;
}

Simulation simulation_begin(const Scenario *scenario, const MoteEffect *effect, MoteBackend *backend) {
    assert(backend != NULL);
    MoteError error;
    MoteWorldDesc desc = {.backend = backend,
                          .memory_limit = scenario->memory_limit,
                          .loop_pass_limit = scenario->loop_pass_limit,
                          .work_limit = scenario->work_limit};
    MoteWorld *world = mote_world_create(&desc, &error);
    require(world != NULL, &error);
    return begin_in(world, backend, scenario, effect);
}

Simulation simulation_join(const Simulation *first, const Scenario *scenario, const MoteEffect *effect) {
    Simulation simulation = begin_in(first->world, first->backend, scenario, effect);
    simulation.borrows_backend = simulation.borrows_world = true;
    return simulation;
}

Simulation simulation_begin_beside(const Simulation *other) {
    Simulation simulation = simulation_begin(other->scenario, other->effect, other->backend);
    simulation.borrows_backend = true;
    return simulation;
}

void simulation_end(Simulation *simulation) {
    mote_world_destroy(simulation->borrows_world ? NULL : simulation->world);
    mote_backend_destroy(simulation->borrows_backend ? NULL : simulation->backend);
    free(simulation->instances);
    free(simulation->records);
}

void simulation_restart(Simulation *simulation) {
    reset_owner(simulation);
    simulation->step = 0;
    simulation->faulted = (MoteInstance){0};
    for (uint32_t i = 0; i < simulation->scenario->instance_count; i++) {
        MoteError error;
        require(mote_instance_restart(simulation->world, simulation->instances[i], &error), &error);
        mote_instance_teleport(simulation->world, simulation->instances[i], &simulation->pose);
    }
    simulation_animate(simulation, true);
}

static void move_owner(Simulation *simulation) {
    const Scenario *scenario = simulation->scenario;
    const float *velocity = simulation->pose.velocity;
    bool moves = scenario->velocity.given || velocity[0] != 0 || velocity[1] != 0 || velocity[2] != 0;
    if (!moves || scenario->seconds == 0) {
        return;
    }
    double time = scenario->fixed_step > 0
                      ? (double)simulation->step * scenario->seconds
                      : mote_instance_status(simulation->world, simulation->instances[0]).time + scenario->seconds;
    for (int axis = 0; axis < 3; axis++) {
        simulation->pose.position[axis] = owner_coordinate(simulation, axis, time);
    }
    for (uint32_t i = 0; i < scenario->instance_count; i++) {
        mote_instance_set_pose(simulation->world, simulation->instances[i], &simulation->pose);
    }
}

static void send_and_stop(Simulation *simulation) {
    const Scenario *scenario = simulation->scenario;
    for (size_t r = 0; r < scenario->sends.count; r++) {
        const Assignment *send = &scenario->sends.items[r];
        for (uint32_t i = 0; send->step == simulation->step && i < scenario->instance_count; i++) {
            MoteError error;
            MoteInstance instance = simulation->instances[i];
            require(mote_instance_send(simulation->world, instance, send->index, send->components, 1, &error), &error);
        }
    }
    for (uint32_t i = 0; scenario->stop_at == simulation->step && i < scenario->instance_count; i++) {
        mote_instance_stop(simulation->world, simulation->instances[i]);
    }
}

static void poll_notices(Simulation *simulation) {
    simulation->record_count = 0;
    MoteNotice notice;
    while (mote_world_poll(simulation->world, &notice)) {
        if (notice.kind == MOTE_NOTICE_FAULTED && !mote_instance_is_valid(simulation->world, simulation->faulted)) {
            simulation->faulted = notice.instance;
        } else if (notice.kind == MOTE_NOTICE_RECORDS) {
            if (simulation->record_count == simulation->record_capacity) {
                simulation->record_capacity = 2 * simulation->record_capacity + 8;
                simulation->records = reallocate(simulation->records, simulation->record_capacity, sizeof notice);
            }
            simulation->records[simulation->record_count++] = notice;
        }
    }
}

void simulation_prepare_step(Simulation *simulation) {
    simulation->step++;
    move_owner(simulation);
    simulation_animate(simulation, false);
    send_and_stop(simulation);
}

void simulation_step_unchecked(Simulation *simulation) {
    simulation_prepare_step(simulation);
    MoteError error;
    double start = clock_seconds();
    uint64_t waits = mote_backend_read_back_count(simulation->backend);
    // A step that has waited by itself leaves a device only a few copies, which count toward the next step's time.
    if (!mote_world_step(simulation->world, simulation->scenario->seconds, &error) ||
        (waits == mote_backend_read_back_count(simulation->backend) && !mote_world_wait(simulation->world, &error))) {
        fail("step %" PRIu64 " failed: %s", simulation->step, error.message);
    }
    simulation->step_seconds = clock_seconds() - start;
    poll_notices(simulation);
}

uint32_t simulation_seed_of(const Simulation *simulation, MoteInstance instance) {
    return mote_instance_status(simulation->world, instance).seed;
}

void simulation_require_no_fault(const Simulation *simulation) {
    MoteError reason;
    if (!mote_instance_fault(simulation->world, simulation->faulted, &reason)) {
        return;
    }
    if (simulation->scenario->instance_count == 1) {
        fail("%s", reason.message);
    }
    fail("with seed %u, %s", simulation_seed_of(simulation, simulation->faulted), reason.message);
}

void simulation_step(Simulation *simulation) {
    simulation_step_unchecked(simulation);
    simulation_require_no_fault(simulation);
}

void simulation_save(Simulation *simulation) {
    if (!simulation->scenario->save_path) {
        return;
    }
    MoteError error;
    size_t capacity = mote_instance_snapshot_size(simulation->world, simulation->instances[0]);
    void *bytes = allocate(capacity, 1);
    size_t size = mote_instance_save(simulation->world, simulation->instances[0], bytes, capacity, &error);
    require(size > 0, &error);
    replace_file(simulation->scenario->save_path, bytes, size);
    free(bytes);
}

uint64_t simulation_hash(Simulation *simulation, MoteInstance instance) {
    uint64_t hash = 0;
    MoteError error;
    require(mote_instance_hash(simulation->world, instance, &hash, &error), &error);
    return hash;
}

uint32_t *simulation_read(Simulation *simulation, MoteInstance instance, uint32_t table, const char *name) {
    MoteType type = {0};
    mote_table_find_attribute(mote_effect_table(simulation->effect, table), name, &type);
    size_t count = (size_t)mote_instance_counts(simulation->world, instance, table).rows * type.width;
    uint32_t *bits = allocate(count, sizeof *bits);
    MoteError error;
    require(mote_instance_read(simulation->world, instance, table, name, bits, count * sizeof *bits, &error), &error);
    return bits;
}
