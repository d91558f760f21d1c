// Makes the same random calls to two worlds, and compares their snapshots and drawings. One is on the reference, and is
// left alone. The other also goes through what must change no result: trims, moves to and from a device, failed
// allocations, rewinds, and restores into a new world.
#include "mote/streams.h"
#include <xxhash.h>

#include "mote/budget.h"
#include "mote/level.h"
#include "mote/placement.h"
#include "tests/runtime/assets/kit.h"

#define LEVEL                                                                                                          \
    "mesh Level { float3 Position0 = { float3(-4, -1, -4) }; float3 Position1 = { float3(0, -1, 4) };\n"               \
    "             float3 Position2 = { float3(4, -1, -4) }; }\n"
#define BODIES "colliders Bodies { float3 Position = { float3(1, 2, 3) }; }\n"
#define EMITTER(body)                                                                                                  \
    "emitter E(capacity: 12) {\n"                                                                                      \
    "    emitter_update { spawn(2); }\n"                                                                               \
    "    particle_update {\n"                                                                                          \
    "        Particles.Lifetime = 0.1;\n"                                                                              \
    "        int i = Particles.ID % 4;\n"                                                                              \
    "        float3 u = random(float3(0), float3(1));\n" body "    }\n"                                                \
    "    render meshes(mesh: Hero) { Render.Position += Level.at(float3(0, 0.25, 0.5)).Position; }\n"                  \
    "}\n"
#define RAY "float3(u.x, 9, u.z), float3(u.y, -9, 0)"
#define READS_SOME "Particles.Position += Level.raycast(" RAY ").Position + Hero.point(u) * Engine.Frame.End;\n"
#define READS_ALL                                                                                                      \
    READS_SOME                                                                                                         \
    "Particles.Rotation += Level.Hierarchy[int(u.x * Level.Hierarchy.Count)].Word % 1000;\n"                           \
    "Particles.Position += Hero.raycast(" RAY ").Place + Hero.at(Hero.place(u)).Velocity;\n"                           \
    "Particles.Color += Hero.at(Hero.place(u)).Color + float4(Hero.Skeleton[i].Position, Hero.Skeleton.Count);\n"      \
    "Particles.Velocity += Bodies[i].Position - Bodies[i].Previous.Position * Engine.Frame.Start;\n"
#define ON_HOST                                                                                                        \
    "system_update { float3 System.Seen; System.Seen += Level.raycast(float3(0, 9, 0), float3(0, -9, 0)).Position +\n" \
    "    Level.at(0).Motion + Level.Skeleton[0].Position + Bodies[0].Position; }\n"

// A reload exchanges an effect with the other of its pair.
enum { PAIRS = 2, MEMBERS = 5, ASSETS = 4, MAX_ITEMS = 24, CAPACITY = 12 };
enum { SEEDS = 4, TURNS = 250, ROOM = 40000 };
static const char *const SOURCES[PAIRS][2] = {
    {LEVEL "mesh Hero;\n" BODIES EMITTER(READS_ALL), "mesh Hero;\n" LEVEL EMITTER(READS_SOME)},
    {"colliders Bodies; mesh Hero;\n" LEVEL ON_HOST EMITTER(READS_SOME),
     "mesh Level; mesh Hero;\n" BODIES EMITTER("Particles.Position += Level.at(u).Motion;\n")},
};
static const char *const MESHES[] = {"Level", "Hero"};

typedef struct Content {
    MoteEffect *effects[PAIRS][2];
    MoteAsset *assets[ASSETS + 1]; // The last is NULL.
} Content;

// All that decides the host's next call, besides the world.
typedef struct Host {
    Dice dice;
    MoteInstance members[MEMBERS];
    int playing[PAIRS];
} Host;

typedef struct Game {
    const Content *content;
    MoteBackend *backend;
    MoteWorld *world;
    Ledger ledger;
    size_t memory_limit;
    Host host;
} Game;

// Random input

static void randomize(Dice *dice, float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)dice_below(dice, 17) / 2 - 4;
    }
}

static uint32_t random_triangles(Dice *dice, MoteTriangle triangles[MAX_ITEMS]) {
    static const uint32_t counts[] = {0, 1, 1, 1, 3, 3, MAX_ITEMS};
    uint32_t count = DICE_PICK(dice, counts);
    for (uint32_t i = 0; i < count; i++) {
        triangles[i] = (MoteTriangle){.positions = {{-4, -1, -4}, {0, -1, 4}, {4, -1, -4}}}; // As in LEVEL.
        for (int corner = 0; corner < 3 && dice_one_in(dice, 2); corner++) {
            randomize(dice, triangles[i].positions[corner], 3);
        }
    }
    return count;
}

static MoteAsset *random_asset(Dice *dice, bool has_skin) {
    MoteTriangle triangles[MAX_ITEMS];
    MoteTriangleSkin skins[MAX_ITEMS] = {0};
    MoteJoint skeleton[3] = {{.parent = -1}};
    uint32_t count = random_triangles(dice, triangles);
    for (uint32_t i = 0; i < count; i++) {
        skins[i].joints[i % 3][0] = dice_below(dice, 6) - 1;
        randomize(dice, skins[i].weights[i % 3], 4);
    }
    randomize(dice, skeleton[1].position, 3);
    return create_asset((MoteAssetDesc){MOTE_TABLE_MESH,
                                        {count, 1, 1},
                                        triangles,
                                        .skins = has_skin ? skins : NULL,
                                        .skeleton = skeleton,
                                        .joint_count = (uint32_t)dice_below(dice, 4)});
}

// The host's calls

static bool set_joints(MoteWorld *world, MoteInstance member, Dice *dice, MoteError *error) {
    static const size_t counts[] = {0, 1, 1, 1, 3, 3, MAX_ITEMS};
    MoteTransform joints[MAX_ITEMS];
    size_t count = DICE_PICK(dice, counts);
    for (size_t i = 0; i < count; i++) {
        MotePose pose = {0};
        randomize(dice, pose.position, dice_one_in(dice, 4) ? 0 : 3);
        joints[i] = mote_transform_from_pose(&pose);
    }
    const char *name = DICE_PICK(dice, MESHES);
    uint32_t flags = dice_one_in(dice, 5) ? MOTE_TELEPORT : 0;
    return dice_one_in(dice, 3) ? mote_world_set_joints(world, name, joints, count, flags, error)
                                : mote_instance_set_joints(world, member, name, joints, count, flags, error);
}

static bool set_colliders(MoteWorld *world, Dice *dice, MoteError *error) {
    MoteCollider colliders[MAX_ITEMS] = {0};
    size_t count = (size_t)dice_below(dice, dice_one_in(dice, 4) ? MAX_ITEMS : 4);
    for (size_t i = 0; i < count; i++) {
        colliders[i].id = dice_below(dice, 3);
        randomize(dice, colliders[i].position, 3);
    }
    return mote_world_set_colliders(world, "Bodies", count > 0 || dice_one_in(dice, 2) ? colliders : NULL, count,
                                    error);
}

static bool set_private_copy(MoteWorld *world, MoteInstance member, Dice *dice, MoteError *error) {
    MoteTriangle triangles[MAX_ITEMS];
    const uint32_t size[] = {random_triangles(dice, triangles), 1, 1};
    uint32_t table = mote_effect_find_table(mote_instance_effect(world, member), DICE_PICK(dice, MESHES));
    return mote_instance_set_asset(world, member, table, dice_one_in(dice, 8) ? NULL : size, triangles, error);
}

static bool create_member(Game *game, MoteInstance *member, MoteError *error) {
    Dice *dice = &game->host.dice;
    int pair = dice_below(dice, PAIRS);
    MoteInstanceDesc desc = {.seed = dice_bits(dice)};
    desc.warm_up = dice_one_in(dice, 4) ? 0.05F : 0;
    desc.fixed_step = dice_one_in(dice, 3) ? dice_between(dice, 0.005F, 0.04F) : 0;
    desc.step_poses = dice_one_in(dice, 2);
    *member = mote_instance_create(game->world, game->content->effects[pair][game->host.playing[pair]], &desc, error);
    return mote_instance_is_valid(game->world, *member);
}

static bool reload(Game *game, MoteError *error) {
    int pair = dice_below(&game->host.dice, PAIRS);
    int *playing = &game->host.playing[pair];
    MoteEffect *const *effects = game->content->effects[pair];
    bool reloaded = mote_world_reload(game->world, effects[*playing], effects[!*playing], error);
    *playing ^= reloaded;
    return reloaded;
}

static bool copy_member(MoteWorld *world, MoteInstance from, MoteInstance to, MoteError *error) {
    size_t size = mote_instance_snapshot_size(world, from);
    void *bytes = malloc(size);
    bool copied =
        mote_instance_effect(world, from) != mote_instance_effect(world, to) ||
        (mote_instance_save(world, from, bytes, size, error) && mote_instance_restore(world, to, bytes, size, error));
    free(bytes);
    return copied;
}

typedef enum Call {
    CALL_STEP,
    CALL_ADVANCE,
    CALL_RESTART,
    CALL_JOINTS,
    CALL_COLLIDERS,
    CALL_PRIVATE_COPY,
    CALL_BIND_WORLD,
    CALL_BIND_INSTANCE,
    CALL_SHIFT,
    CALL_COPY_MEMBER,
    CALL_DESTROY,
    CALL_PAUSE,
    CALL_BUDGET,
    CALL_RELOAD,
} Call;

static Call choose_call(Dice *dice) {
    static const Call common[] = {CALL_STEP, CALL_STEP, CALL_JOINTS, CALL_PRIVATE_COPY};
    return dice_one_in(dice, 2) ? DICE_PICK(dice, common) : (Call)dice_below(dice, CALL_RELOAD + 1);
}

static bool make_call(Game *game, Call call, MoteError *error) {
    MoteWorld *world = game->world;
    Dice *dice = &game->host.dice;
    MoteInstance *member = &DICE_PICK(dice, game->host.members);
    if (!mote_instance_is_valid(world, *member)) {
        return create_member(game, member, error);
    }
    const char *name = DICE_PICK(dice, MESHES);
    MoteAsset *asset = dice_one_in(dice, 3) ? NULL : DICE_PICK(dice, game->content->assets);
    switch (call) {
    case CALL_STEP: return mote_world_step(world, dice_between(dice, 0.005F, 0.03F), error);
    case CALL_ADVANCE: return mote_instance_advance(world, *member, 0.04F, 0, error);
    case CALL_RESTART: return mote_instance_restart(world, *member, error);
    case CALL_JOINTS: return set_joints(world, *member, dice, error);
    case CALL_COLLIDERS: return set_colliders(world, dice, error);
    case CALL_PRIVATE_COPY: return set_private_copy(world, *member, dice, error);
    case CALL_BIND_WORLD: return mote_world_bind_asset(world, name, asset, error);
    case CALL_BIND_INSTANCE: return mote_instance_bind_asset(world, *member, name, asset, error);
    case CALL_SHIFT: return mote_world_shift_origin(world, (float[]){0, dice_one_in(dice, 2) ? 1 : -1, 0}, error);
    case CALL_COPY_MEMBER: return copy_member(world, DICE_PICK(dice, game->host.members), *member, error);
    case CALL_DESTROY: mote_instance_destroy(world, *member); return true;
    case CALL_PAUSE: mote_instance_set_paused(world, *member, dice_one_in(dice, 4)); return true;
    case CALL_BUDGET: // It refuses nothing, and puts each instance's work into the snapshot.
        return mote_world_set_budget(world, dice_one_in(dice, 3) ? NULL : &(MoteBudget){.max_work = UINT64_MAX}, error);
    default: return reload(game, error);
    }
}

// Games

static void open_world(Game *game) {
    MoteError error;
    MoteWorldDesc desc = {
        .backend = game->backend, .allocator = ledger_allocator(&game->ledger), .memory_limit = game->memory_limit};
    assert_done(game->world = mote_world_create(&desc, &error));
    for (int i = 0; i < ASSETS; i++) {
        assert_done(mote_world_add_asset(game->world, game->content->assets[i], &error));
    }
    for (int pair = 0; pair < PAIRS; pair++) {
        assert_done(mote_world_add_effect(game->world, game->content->effects[pair][game->host.playing[pair]], &error));
    }
}

static void restore(Game *game, Snapshot snapshot) {
    MoteError error;
    assert_done(mote_world_restore(game->world, snapshot.bytes, snapshot.size, &error));
}

static void move_effect(Game *game, Dice *dice) {
    MoteError error;
    int pair = dice_below(dice, PAIRS);
    MotePlacement placement = dice_one_in(dice, 3) ? MOTE_PLACEMENT_CPU : MOTE_PLACEMENT_DEVICE;
    assert_done(mote_world_place_effect(game->world, game->content->effects[pair][game->host.playing[pair]], placement,
                                        &error));
}

static void disturb(Game *game, Dice *dice) {
    MoteError error;
    if (dice_one_in(dice, 8)) {
        assert_done(mote_world_trim(game->world, &error));
    }
    if (!dice_one_in(dice, 8)) {
        return;
    }
    Snapshot snapshot = save_world(game->world);
    Host host = game->host;
    if (dice_one_in(dice, 4)) {
        MoteWorld *old = game->world;
        open_world(game);
        restore(game, snapshot);
        mote_world_destroy(old);
    } else {
        for (int i = dice_below(dice, 12); i > 0; i--) {
            assert_done(make_call(game, (Call)dice_below(dice, CALL_RELOAD), &error));
        }
        restore(game, snapshot);
    }
    game->host = host;
    free(snapshot.bytes);
}

// Makes the call with one of its allocations failing, and if that stops it, makes it again. A step that fails is
// undone.
static void make_call_short_of_memory(Game *game, Call call, Dice *dice) {
    MoteError error;
    Snapshot snapshot = save_world(game->world);
    uint64_t hash = world_hash(game->world);
    Host host = game->host;
    game->ledger.failing_call = game->ledger.calls + 1 + (size_t)dice_below(dice, call == CALL_RELOAD ? 60 : 4);
    bool is_done = make_call(game, call, &error);
    game->ledger.failing_call = 0;
    if (!is_done) {
        ck_assert_msg(error.status == MOTE_ERROR_MEMORY, "%s", error.message);
        if (call <= CALL_RESTART) {
            restore(game, snapshot);
        }
        ck_assert_msg(world_hash(game->world) == hash, "call %d failed, and changed the world", call);
        game->host = host;
        assert_done(make_call(game, call, &error));
    }
    free(snapshot.bytes);
}

// Returns a hash of the vertices of all effects.
static uint64_t hash_drawing(const Game *game) {
    static const MoteField field = {.stream = "Vertex.Position"};
    const MoteRecordLayout layout = {&field, 1, .form = MOTE_FORM_EXPANDED};
    uint64_t hash = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        float vertices[MEMBERS * CAPACITY * MAX_ITEMS * 3][3];
        MotePackDesc desc = {game->content->effects[pair][game->host.playing[pair]], .layout = &layout,
                             .records = {vertices, .size = sizeof vertices}};
        MotePacked packed;
        MoteError error;
        assert_done(mote_world_pack(game->world, &desc, &packed, &error));
        hash = XXH3_64bits_withSeed(vertices, packed.records_size, hash);
    }
    return hash;
}

static void assert_same_state(const Game games[2], int seed, int turn, Call call) {
    Snapshot expected = save_world(games[0].world);
    Snapshot found = save_world(games[1].world);
    if (found.size != expected.size || memcmp(found.bytes, expected.bytes, found.size) != 0 ||
        (turn % 4 == 0 && hash_drawing(&games[0]) != hash_drawing(&games[1]))) {
        ck_abort_msg("seed %d: the worlds differ after call %d in turn %d", seed, call, turn);
    }
    free(expected.bytes);
    free(found.bytes);
}

// Under a limit, how much a world holds decides what succeeds, so such games are not disturbed.
static void play_games(Game games[2], bool has_device, int seed) {
    Dice dice = {(uint64_t)seed};
    int refusals = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        MoteError error;
        Call call = choose_call(&dice);
        if (has_device && dice_one_in(&dice, 10)) {
            move_effect(&games[1], &dice);
        }
        if (games[0].memory_limit > 0) {
            bool is_done = make_call(&games[0], call, &error);
            ck_assert(make_call(&games[1], call, &error) == is_done);
            refusals += !is_done;
            ck_assert_uint_eq(mote_world_memory(games[0].world), mote_world_memory(games[1].world));
        } else {
            assert_done(make_call(&games[0], call, &error));
            disturb(&games[1], &dice);
            make_call_short_of_memory(&games[1], call, &dice);
        }
        assert_same_state(games, seed, turn, call);
    }
    ck_assert(games[0].memory_limit == 0 || refusals > 0);
}

START_TEST(random_calls_give_the_same_state_whatever_else_happens) {
    Configuration configuration = configurations_main().items[_i];
    MoteBackend *backends[] = {configuration_create_backend((Configuration){0}),
                               configuration_create_backend(configuration)};
    Content content = {0};
    for (int i = 0; i < 2 * PAIRS; i++) {
        content.effects[i / 2][i % 2] = compile_effect(source_text(SOURCES[i / 2][i % 2]));
    }
    for (int seed = 0; seed < SEEDS; seed++) {
        Dice dice = {(uint64_t)seed};
        for (int i = 0; i < ASSETS; i++) {
            content.assets[i] = random_asset(&dice, i % 2);
        }
        Game games[2];
        for (int i = 0; i < 2; i++) {
            games[i] = (Game){&content, backends[i], .host.dice = dice};
            open_world(&games[i]);
            if (seed % 4 == 3) {
                games[i].memory_limit = mote_world_memory(games[i].world) + ROOM;
                mote_world_destroy(games[i].world);
                open_world(&games[i]);
            }
        }
        play_games(games, configuration.kind == BACKEND_OPENCL, seed);
        for (int i = 0; i < 2; i++) {
            mote_world_destroy(games[i].world);
            ck_assert_uint_eq(games[i].ledger.bytes, 0);
        }
        for (int i = 0; i < ASSETS; i++) {
            mote_asset_release(content.assets[i]);
        }
    }
    for (int i = 0; i < 2 * PAIRS; i++) {
        mote_effect_destroy(content.effects[i / 2][i % 2]);
    }
    mote_backend_destroy(backends[0]);
    mote_backend_destroy(backends[1]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, random_calls_give_the_same_state_whatever_else_happens, 0, configurations_main().count);
}
