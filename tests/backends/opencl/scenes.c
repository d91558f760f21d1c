// Plays scenes, and holds the effects that several tests share.
#include "tests/backends/opencl/scenes.h"

#include <check.h>
#include <stdlib.h>

#include "mote/world.h"
#include "tests/support/configuration.h"

const char DYING_EFFECT[] = "user int count = 1;\n"
                            "emitter Dust(capacity: 2000000) {\n"
                            "    emitter_update { spawn(Engine.Step == 1 ? User.count : User.count / 8); }\n"
                            "    particle_spawn {\n"
                            "        Particles.Position.x = random();\n"
                            "        if (Engine.Step > 1 && Particles.Position.x < 0.25) kill;\n"
                            "    }\n"
                            "    particle_update {\n"
                            "        Particles.Position.y += Engine.DeltaTime;\n"
                            "        float odds = Engine.Step == 2 ? 0.0001 : Engine.Step == 3 ? 0.4 : 0.9;\n"
                            "        if (Engine.Step > 1 && random() < odds) kill;\n"
                            "    }\n"
                            "}\n";

const char BUSY_EFFECT[] =
    "user int count = 1;\n"
    "user float[] weights = { 0.5, 2, 3 };\n"
    "curve float Fade = { 0: 1, 0.4: 3, 1: 0 };\n"
    "grid Heat(size: int2(9, 7), edge: wrap) { float Value; int Visits; }\n"
    "neighbors Near(of: Bees, cell: 0.3);\n"
    "event Met(capacity: 64) { int Who; }\n"
    "emitter Bees(capacity: 100000, when_full: replace_oldest) {\n"
    "    emitter_update { if (Engine.Step == 1) spawn(User.count); spawn_rate(User.count); }\n"
    "    particle_spawn {\n"
    "        Particles.Position = random(float3(-1), float3(1));\n"
    "        Particles.Lifetime = random(0.1, 1);\n"
    "    }\n"
    "    particle_update {\n"
    "        Particles.Position.y += Fade(Particles.NormalizedAge) * User.weights[Particles.ID % 4] * 0.01;\n"
    "        if (!Particles.Alive) emit Dust(2);\n"
    "    }\n"
    "    stage Swarm(iterations: 2) {\n"
    "        for (int j in Near.within(Particles.Position, 0.3)) Particles.Position.x += Bees[j].Position.y * 0.01;\n"
    "        int2 cell = int2(Particles.Position.xy * 6);\n"
    "        Heat[cell].Value += Particles.Position.z;\n"
    "        Heat[cell].Visits += 1;\n"
    "        if (Bees.find(Particles.ID + 1) < 0) send Met(Who: Particles.ID);\n"
    "    }\n"
    "    stage Spread(over: Heat) { Heat.Value = (Heat.Value + Heat[Engine.Cell + int2(1, 0)].Value) / 2; }\n"
    "}\n"
    "emitter Dust(capacity: 100000) {\n"
    "    particle_spawn {\n"
    "        Particles.Position = Source.Position;\n"
    "        int Particles.Host = Near.nearest(Particles.Position, 5);\n"
    "    }\n"
    "}\n";

const char LOOPING_EFFECT[] =
    "user int count = 1;\n"
    "emitter Dust(capacity: 100000) {\n"
    "    emitter_update { if (Engine.Step == 1) spawn(User.count); }\n"
    "    particle_update {\n"
    "        int Particles.Key = Particles.Key + 1;\n"
    "        for (int i = 0; i < 60 + Particles.ID % 80; i++) Particles.Key = hash(Particles.Key);\n"
    "        if (Particles.Key % 16 == 0) kill;\n"
    "    }\n"
    "}\n";

const char ENDLESS_EFFECT[] = "user int count = 1;\n"
                              "emitter Dust(capacity: 100000) {\n"
                              "    emitter_update { spawn(User.count); }\n"
                              "    particle_update {\n"
                              "        bool stuck = Engine.Step == 2 && Engine.Seed == 0 && Particles.ID == 1;\n"
                              "        for (int i = 0; i < 3 || stuck; i++) Particles.Position.x += 1;\n"
                              "    }\n"
                              "}\n";

MoteBackend *open_device(MoteOpenclDesc desc) {
    MoteError error = {0};
    desc.no_cache = desc.cache_folder == NULL;
    MoteBackend *backend = mote_backend_create_opencl(&desc, &error);
    ck_assert_msg(backend != NULL, "%s", error.message);
    return backend;
}

static bool populate(Scene scene, MoteWorld *world, const MoteEffect *effect, MoteError *error) {
    for (uint32_t i = 0; i == 0 || i < scene.instances; i++) {
        MoteInstance instance = mote_instance_create(world, effect, &(MoteInstanceDesc){.seed = i}, error);
        uint32_t count = scene.count - i * 7919 % (scene.count / 2 + 1);
        if (!mote_instance_is_valid(world, instance) ||
            !mote_instance_set_named(world, instance, "count", MOTE_INT, &count, 1, error)) {
            return false;
        }
    }
    return true;
}

static bool run_steps(Scene scene, MoteWorld *world, MoteBackend *backend, SceneResult *result, MoteError *error) {
    for (uint32_t step = 0; step < (scene.steps > 0 ? scene.steps : 4); step++) {
        uint64_t launches = mote_backend_launch_count(backend);
        uint64_t read_backs = mote_backend_read_back_count(backend);
        if (!mote_world_step(world, 0.125F, error)) {
            return false;
        }
        result->launches = mote_backend_launch_count(backend) - launches;
        result->read_backs = mote_backend_read_back_count(backend) - read_backs;
        for (MoteNotice notice; mote_world_poll(world, &notice);) {
            result->faults += notice.kind == MOTE_NOTICE_FAULTED;
        }
    }
    return mote_world_hash(world, &result->hash, error);
}

bool scene_try(Scene scene, MoteBackend *backend, SceneResult *result, MoteError *error) {
    *result = (SceneResult){0};
    MoteEffect *effect = compile_effect(source_text(scene.source));
    MoteWorld *world =
        mote_world_create(&(MoteWorldDesc){.backend = backend, .loop_pass_limit = scene.loop_pass_limit}, error);
    bool played =
        world != NULL && populate(scene, world, effect, error) && run_steps(scene, world, backend, result, error);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    return played;
}

SceneResult scene_play(Scene scene, MoteBackend *backend) {
    SceneResult result;
    MoteError error = {0};
    ck_assert_msg(scene_try(scene, backend, &result, &error), "%s: %s", mote_backend_name(backend), error.message);
    return result;
}

SceneResult scene_check(Scene scene, MoteBackend *device) {
    MoteBackend *reference = configuration_create_backend((Configuration){0});
    SceneResult expected = scene_play(scene, reference);
    SceneResult found = scene_play(scene, device);
    ck_assert_msg(found.hash == expected.hash, "%s differs from the reference, with a count of %u in %u instances",
                  mote_backend_name(device), scene.count, scene.instances);
    mote_backend_destroy(reference);
    return found;
}
