// The player: a world holds instances of effects, and steps them together.
//
// Threads. One thread at a time may call into a world, and into the back end that it uses; which thread does not
// matter. Worlds with back ends of their own share nothing, though they may play the same effects and assets. Every
// call sets the floating-point mode that it needs, and puts the caller's back.
//
// Structs. In those that the host fills in, zero means default and NULL means all defaults. `reserved` is space for
// later members: leave it zero.
#ifndef MOTE_WORLD_H
#define MOTE_WORLD_H

#include "mote/backend.h"
#include "mote/effect.h"

// Worlds

typedef struct MoteWorld MoteWorld;

typedef struct MoteWorldDesc {
    // The back end must outlive the world. If it is NULL, the world makes a CPU back end from the next two members.
    MoteBackend *backend;
    uint32_t thread_count; // The threads, including the calling one. By default, one for each core.
    MoteJobs jobs;         // The host's job system. By default, the back end starts its own threads.
    MoteAllocator allocator;

    // An instance that would take mote_world_memory past this many bytes faults, or is not created. By default, there
    // is no limit.
    size_t memory_limit;
    // An instance faults if its programs together make more loop passes than this in one step. By default, there is no
    // limit.
    uint64_t loop_pass_limit;
    // An instance faults instead of doing more work than this in one step. A unit is about one operator on one element,
    // and every back end counts the same. Each call that packs, bounds or reloads has this much for each instance too,
    // and fails if that is not enough. By default, there is no limit.
    uint64_t work_limit;

    uint64_t reserved[7];
} MoteWorldDesc;

MOTE_API MoteWorld *mote_world_create(const MoteWorldDesc *desc, MoteError *error);
// Destroys the world and its instances. `world` may be NULL.
MOTE_API void mote_world_destroy(MoteWorld *world);

// Advances every instance that is not paused. A step of 0 seconds changes nothing, and a negative or non-finite one is
// refused. Once the pools have grown to the work, a step allocates nothing.
//
// An instance that passes a limit faults alone, and the step still succeeds. If the allocator or the device fails, the
// instances that are affected fault, the others finish their step, and the result is false. Any other call in which
// a device loses an instance's data also faults that instance, whose notice then comes with the next step.
MOTE_API bool mote_world_step(MoteWorld *world, float seconds, MoteError *error);

// Returns when a device has done all that it was given. Only timing needs this: whatever reads state waits by itself.
MOTE_API bool mote_world_wait(MoteWorld *world, MoteError *error);

// Makes `origin` the new (0, 0, 0), by subtracting it from every owner's position, and from Position, Initial.Position
// and Previous.Position in emitters with `space: world`, in the pending events that those have sent, and in pending
// records. It also moves shared levels, joints and colliders (see mote/level.h).
MOTE_API bool mote_world_shift_origin(MoteWorld *world, const float origin[3], MoteError *error);

// Returns the bytes that the world holds, on the host and on a device. Effects, shared assets and the back end's
// scratch are not counted, and an instance's own copy of an asset counts once, so the figure is the same on every back
// end.
MOTE_API size_t mote_world_memory(const MoteWorld *world);
// Gives back what the pools and queues hold beyond their present need, as after a large scene. It changes no result.
MOTE_API bool mote_world_trim(MoteWorld *world, MoteError *error);

// Effects in a world. An effect must last until it is removed, reloaded, or the world is destroyed.

// Does the slow work, such as building kernels, that the effect's first instance would otherwise do.
MOTE_API bool mote_world_add_effect(MoteWorld *world, const MoteEffect *effect, MoteError *error);
// Destroys the effect's instances, and releases all that the world kept for it.
MOTE_API void mote_world_remove_effect(MoteWorld *world, const MoteEffect *effect);

// Makes the running instances of `effect` play `replacement`, which must not be in the world yet. Handles, clocks,
// poses, faults and unpolled notices stay. So do particles, cells, parameters and other values wherever name and type
// still match. The rest start afresh, and so does a parameter that still has its old default. Look indices up again
// afterwards. On failure nothing changes, and `effect` plays on.
MOTE_API bool mote_world_reload(MoteWorld *world, const MoteEffect *effect, const MoteEffect *replacement,
                                MoteError *error);

// Instances

// All zeros is no instance. A handle goes stale when its instance is destroyed, and is harmless from then on: calls
// with it do nothing, and return false or zeros. `index` is the lowest that was free, so it can index the host's
// arrays.
typedef struct MoteInstance {
    uint32_t index;
    uint32_t generation;
} MoteInstance;

// Where the owner of an instance is.
typedef struct MotePose {
    float position[3]; // Metres.
    float rotation[4]; // A unit quaternion, xyzw. All zeros means no rotation.
    float scale[3];    // All zeros means 1.
    float velocity[3]; // Metres a second. The effect reads it; it moves nothing.
} MotePose;

// Which poses an instance's fixed steps get, since the host sets poses only for the steps of the world.
typedef enum MoteStepPoses {
    // The fixed steps in one step of the world share the way to the pose that was last set, and the last ends there.
    MOTE_POSES_SHARED,
    // Each fixed step ends where the owner was at its own time, between the poses of the steps of the world around it.
    // A trail is then even at any frame rate.
    MOTE_POSES_TIMED,
} MoteStepPoses;

typedef struct MoteInstanceDesc {
    uint32_t seed;
    MotePose pose; // Where the owner starts. The first mote_instance_set_pose moves it from here.

    // Seconds to simulate just before the first step, rounded up to whole steps. The owner stands at the pose that was
    // last set, and no records are received or sent.
    float warm_up;
    float warm_up_step; // Seconds; by default `fixed_step`, or else 1/30. A warm-up has at most 65,536 steps.

    // If this is not 0, the instance takes steps of exactly this many seconds, as many as fit in the time that has
    // passed.
    float fixed_step;
    // The most fixed steps in one step of the world; time beyond that is lost. By default 4, and at most 65,536.
    uint32_t max_fixed_steps;
    uint32_t step_poses; // A MoteStepPoses. It has no effect without a fixed step.

    // These two say how important the instance is to a budget (see mote/budget.h). A higher priority is more important.
    int32_t priority;
    float lod_distance; // As for mote_instance_set_lod_distance.
    // If this is not 0, the instance is refused while its effect has this many running that are at least as important.
    uint32_t effect_cap;

    uint32_t reserved[4];
} MoteInstanceDesc;

// Nothing runs until the next step, so parameters can be set first. On failure the handle is all zeros.
MOTE_API MoteInstance mote_instance_create(MoteWorld *world, const MoteEffect *effect, const MoteInstanceDesc *desc,
                                           MoteError *error);
MOTE_API void mote_instance_destroy(MoteWorld *world, MoteInstance instance);

MOTE_API bool mote_instance_is_valid(const MoteWorld *world, MoteInstance instance);
MOTE_API const MoteEffect *mote_instance_effect(const MoteWorld *world, MoteInstance instance);
// Returns how many instances the effect has, or with NULL the world, and writes the first `capacity` by rising `index`.
MOTE_API size_t mote_world_list_instances(const MoteWorld *world, const MoteEffect *effect, MoteInstance *instances,
                                          size_t capacity);

// Finishes every emitter, and makes `on` ignore records. Particles live on, and `emit` still delivers.
MOTE_API void mote_instance_stop(MoteWorld *world, MoteInstance instance);
// Empties the instance and sets its clock to 0, also after a fault. Whatever the host has set stays, except for a stop.
MOTE_API bool mote_instance_restart(MoteWorld *world, MoteInstance instance, MoteError *error);
// Sets the seed of all random numbers from the next step on. After a restart, the instance plays the same as a new one
// with that seed.
MOTE_API void mote_instance_set_seed(MoteWorld *world, MoteInstance instance, uint32_t seed);
// A paused instance takes no steps. Nothing is born along the path that its owner moves meanwhile: a new pose that is
// set during the pause is a teleport, whether or not the world steps before the pause ends.
MOTE_API void mote_instance_set_paused(MoteWorld *world, MoteInstance instance, bool paused);
// Simulates `seconds` of one instance at once, even if it is paused, so that one that was culled can catch up or
// finish. Its time scale applies. It takes its fixed steps, however many are due, or else the fewest equal steps of at
// most `max_step` seconds, where 0 means 1/30. More than 65,536 steps are refused. The owner moves evenly to the pose
// that was last set, unless that was a teleport, as any move during a pause is. No budget applies.
//
// Faults and failures are as in mote_world_step. The notices can be polled at once, or after the next step of the
// world.
MOTE_API bool mote_instance_advance(MoteWorld *world, MoteInstance instance, float seconds, float max_step,
                                    MoteError *error);
// Multiplies the seconds of each step; 1 to begin with, and 0 acts as a pause. False if `scale` is negative or not
// finite.
MOTE_API bool mote_instance_set_time_scale(MoteWorld *world, MoteInstance instance, float scale);

// Sets the pose at the end of the next step. Births are spread along the way there.
MOTE_API void mote_instance_set_pose(MoteWorld *world, MoteInstance instance, const MotePose *pose);
// Sets the pose at both ends of the next step, so that nothing is born on the way. If this moves the owner, that step
// has Engine.Owner.Teleported.
MOTE_API void mote_instance_teleport(MoteWorld *world, MoteInstance instance, const MotePose *pose);
// Returns the pose that was last set, with the defaults filled in.
MOTE_API MotePose mote_instance_pose(const MoteWorld *world, MoteInstance instance);

// These set Engine.QualityLevel and Engine.Owner.LODDistance, which begin as 0, and Engine.Emitter.SpawnCountScale,
// which begins as 1.
MOTE_API void mote_instance_set_quality(MoteWorld *world, MoteInstance instance, int32_t level);
MOTE_API void mote_instance_set_lod_distance(MoteWorld *world, MoteInstance instance, float metres);
MOTE_API void mote_instance_set_spawn_scale(MoteWorld *world, MoteInstance instance, float scale);

// Parameters and assets

// These return false, and change nothing, unless the parameter is one value of exactly that type.
MOTE_API bool mote_instance_set_float(MoteWorld *world, MoteInstance instance, uint32_t parameter, float value);
MOTE_API bool mote_instance_set_int(MoteWorld *world, MoteInstance instance, uint32_t parameter, int32_t value);
MOTE_API bool mote_instance_set_bool(MoteWorld *world, MoteInstance instance, uint32_t parameter, bool value);

// Sets any parameter from `count` components of type `scalar`. An array takes any whole number of elements, in a row.
MOTE_API bool mote_instance_set_parameter(MoteWorld *world, MoteInstance instance, uint32_t parameter,
                                          MoteScalar scalar, const void *components, size_t count, MoteError *error);
// This is mote_instance_set_parameter, but it looks the name up on each call.
MOTE_API bool mote_instance_set_named(MoteWorld *world, MoteInstance instance, const char *name, MoteScalar scalar,
                                      const void *components, size_t count, MoteError *error);
// Returns how many components the parameter has, and writes them if `capacity` is at least that.
MOTE_API size_t mote_instance_get_parameter(const MoteWorld *world, MoteInstance instance, uint32_t parameter,
                                            void *components, size_t capacity);

// Gives this instance its own copy of a texture, field, mesh or point cloud: size[0] * size[1] * size[2] rows in the
// table's layout, with 1 past its dimensions. A mesh's rows are MoteTriangle. NULL for `size` brings back what the
// world binds (see mote/assets.h), or else the effect's own.
MOTE_API bool mote_instance_set_asset(MoteWorld *world, MoteInstance instance, uint32_t table, const uint32_t size[3],
                                      const void *rows, MoteError *error);

// Records and notices

// Hands `count` records of an event, in its layout, to the instance's next step. Those past the event's capacity are
// dropped and counted.
MOTE_API bool mote_instance_send(MoteWorld *world, MoteInstance instance, uint32_t table, const void *records,
                                 size_t count, MoteError *error);

// Later releases may add kinds.
typedef enum MoteNoticeKind {
    MOTE_NOTICE_RECORDS,  // The effect sent records.
    MOTE_NOTICE_FINISHED, // The instance finished. This comes once, unless a record wakes it or it restarts.
    MOTE_NOTICE_FAULTED,  // The instance was emptied and stopped; mote_instance_fault says why.
    // The effect sent records, and a reload has since removed or renamed their event. They are only in `sent`.
    MOTE_NOTICE_ORPHANED_RECORDS,
} MoteNoticeKind;

// Records as an effect sent them, before it was reloaded. Nothing here points into that effect.
typedef struct MoteSentRecords {
    const char *event;
    MoteLayout layout;
    const void *records;
} MoteSentRecords;

typedef struct MoteNotice {
    MoteNoticeKind kind;
    MoteInstance instance;
    uint64_t step; // The instance's own step, counted from 1.

    uint32_t table; // The event that the records belong to.
    uint32_t record_count;
    // The records are in event order, and last until the world next steps, advances an instance, reloads or is
    // restored.
    const void *records;

    // This is NULL unless the effect has been reloaded since the step. `table` and `records` are then in the terms of
    // the new effect, with zero in each field that had no match by name and type. This lasts as long as `records`.
    union {
        const MoteSentRecords *sent;
        uint64_t sent_padding; // It keeps the size of the struct where a pointer has 32 bits.
    };

    uint64_t reserved[1];
} MoteNotice;

// Takes the next notice of the last step, or returns false when none is left. Notices come in the order of their
// handles' `index`, and then of time. Any call may come between two polls. Destroying, restarting or restoring an
// instance discards its notices, and a record that wakes it discards its MOTE_NOTICE_FINISHED.
MOTE_API bool mote_world_poll(MoteWorld *world, MoteNotice *notice);

// Reading

typedef struct MoteInstanceStatus {
    uint64_t step;          // Steps taken, warm-up included.
    uint64_t finished_step; // The step in which it became finished; 0 while it is not.
    double time;            // Seconds simulated.
    float blend;            // With a fixed step, how much of the next one has passed, from 0 to 1. Otherwise 1.
    bool stopped;
    bool paused;
    bool finished;
    bool faulted; // It takes no more steps until it is restarted or restored.
    uint32_t seed;
    uint64_t reserved[4];
} MoteInstanceStatus;

MOTE_API MoteInstanceStatus mote_instance_status(const MoteWorld *world, MoteInstance instance);

// Whether the instance has faulted. If so, `reason` names the limit and the stage.
MOTE_API bool mote_instance_fault(const MoteWorld *world, MoteInstance instance, MoteError *reason);

typedef struct MoteCounts {
    uint32_t rows;    // Particles alive; cells; rows of an asset; or records that wait for the next step.
    uint64_t born;    // The particles born so far.
    uint64_t dropped; // The births or records that were past the capacity, so far.
    uint64_t reserved[2];
} MoteCounts;

MOTE_API MoteCounts mote_instance_counts(const MoteWorld *world, MoteInstance instance, uint32_t table);

// Whether mote_instance_read knows `name` in an emitter, grid or target; if so, it writes `type` unless that is NULL.
// It knows what the table stores, its `fixed` attributes, Alive, and NormalizedAge wherever that can be computed.
MOTE_API bool mote_table_find_attribute(const MoteTable *table, const char *name, MoteType *type);

// Writes one attribute of every particle or cell, in index order. `size` is the capacity of `values` in bytes; if that
// is less than rows * width * 4, nothing is written.
MOTE_API bool mote_instance_read(MoteWorld *world, MoteInstance instance, uint32_t table, const char *name,
                                 void *values, size_t size, MoteError *error);

// Writes one Emitter value of an emitter, or one System value if `table` is MOTE_NONE. `size` is the capacity of
// `value` in bytes.
MOTE_API bool mote_instance_read_value(const MoteWorld *world, MoteInstance instance, uint32_t table, const char *name,
                                       void *value, size_t size, MoteError *error);

// A box in world space. If it holds nothing, `min` is above `max`.
typedef struct MoteBounds {
    float min[3];
    float max[3];
} MoteBounds;

// Computes a box around every visible particle that has a finite position, allowing for its size at any rotation. Where
// an emitter has `render` programs, it runs them as far as needed, with the camera of mote/streams.h. An emitter that
// declares bounds adds those instead. See also mote/bounds.h.
MOTE_API bool mote_instance_bounds(MoteWorld *world, MoteInstance instance, MoteBounds *bounds, MoteError *error);

// Snapshots. They are versioned and checksummed, the same bytes on every back end and machine, and load only into the
// same code. A restore that fails leaves the world as it was.

// Computes the XXH3 hash of the state that a snapshot holds. It does not depend on the back end, or on other instances
// except through a budget.
MOTE_API bool mote_instance_hash(MoteWorld *world, MoteInstance instance, uint64_t *hash, MoteError *error);
// Computes the hash of all instances, with their handles.
MOTE_API bool mote_world_hash(MoteWorld *world, uint64_t *hash, MoteError *error);

// Returns the number of bytes that saving would write at present.
MOTE_API size_t mote_instance_snapshot_size(const MoteWorld *world, MoteInstance instance);
// Returns the bytes written, or 0 on failure.
MOTE_API size_t mote_instance_save(MoteWorld *world, MoteInstance instance, void *bytes, size_t capacity,
                                   MoteError *error);
// Replaces all state of `instance`, which may be any instance of the same code, in any world.
MOTE_API bool mote_instance_restore(MoteWorld *world, MoteInstance instance, const void *bytes, size_t size,
                                    MoteError *error);

MOTE_API size_t mote_world_snapshot_size(const MoteWorld *world);
MOTE_API size_t mote_world_save(MoteWorld *world, void *bytes, size_t capacity, MoteError *error);
// Brings back the saved instances with their handles, and destroys all others; calls that are replayed from here give
// the same handles and results. The effects that had instances, and the assets that were bound, must be in the world.
MOTE_API bool mote_world_restore(MoteWorld *world, const void *bytes, size_t size, MoteError *error);

// Profiling

// The time spent on one line of source in one stage. The strings belong to the effect.
typedef struct MoteProfileEntry {
    const char *emitter; // Empty for a system stage.
    const char *stage;
    const char *module; // The path of aliases; empty outside modules.
    const char *file;
    uint32_t line; // 0 for work that belongs to no line, and for all work on a back end that cannot tell lines apart.
    double seconds;
    uint64_t reserved[2];
} MoteProfileEntry;

// While profiling is on, steps are slower, and add up what each line costs. Turning it on starts from zero.
MOTE_API void mote_world_set_profiling(MoteWorld *world, bool on);
// Returns how many entries the effect has, and writes the first `capacity`. They come stage by stage, one for each
// place in the source, and those of a stage add up to the time that passed while it ran.
MOTE_API size_t mote_world_read_profile(MoteWorld *world, const MoteEffect *effect, MoteProfileEntry *entries,
                                        size_t capacity);

#endif
