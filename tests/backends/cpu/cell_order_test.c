// A long range that searches itself runs in cell order, from gathered records. That never shows in a result.
#include <stdio.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"

#define FRAME (1.0f / 60.0f)

// Each variant has the stage, what it does for each neighbour j, and what it does after the loop.
static const char *const VARIANTS[][3] = {
    {"stage Flock", "sum += A[j].Position - A[j].Velocity;", ""},
    {"particle_update", "sum += A[j].Position * Engine.DeltaTime;", "if (random() < 0.01) kill;"},
    // These read words that are not adjacent in a record, and more words than fit in one.
    {"stage Flock", "sum += A[j].Position; sum += A[j + 1].Position.zyx;", ""},
    {"stage Flock", "sum += mul(A[j].Frame, float4(A[j].Position, 1)).xyz;",
     "Particles.Frame = transpose(Particles.Frame);"},
    // These read indices that do not come straight from `within`, some of which name no particle.
    {"stage Flock", "sum += A[j * 2 - 300].Velocity;", "sum += A[Engine.ExecIndex + 1].Position + A[7].Position;"},
    {"stage Flock", "if (j % 3 == 0) sum += A[j].Position; else if (j % 50 == 1) break;", ""},
    {"stage Flock", "for (int k in Near.within(A[j].Position, 0.2)) sum += A[k].Velocity; sum += A[j].Position;", ""},
    {"stage Flock", "for (int k in Wide.within(A[j].Position, 0.2)) sum += A[k].Velocity; sum += A[j].Position;", ""},
    {"stage Flock", "sum += A[j].Position;", "sum += A[Wide.nearest(Particles.Position + 0.3, 1)].Velocity;"},
    // These have loops of very different lengths, some with more passes than the hint can count, and truncated lists.
    {"stage Flock", "for (int k = 0; k < j % 7 * j % 200; k++) { if (k > Particles.ID) break; sum += k; }", ""},
    {"stage Flock", "sum += A[j].Position;",
     "for (int k in Wide.within(Particles.Position, Particles.ID % 50 == 0 ? 9 : 0.1)) sum += A[k].Velocity;"},
    // Only some positions are written, and one is so far out that the table cannot be dense.
    {"stage Flock(iterations: 2)", "sum += A[j].Velocity;", "if (Particles.ID == 5) Particles.Position.x = 1e9;"},
};

static void play_long_and_short(Play *play, void *context) {
    (void)context;
    MoteInstance first = play->instance;
    play_add_instance(play, 1);
    play_set(play, "count", 200);
    play_add_instance(play, 2);
    play_steps(play, 3, FRAME);
    play->instance = first;
    ck_assert_uint_gt(play_counts(play, "A").rows, 550);
}

START_TEST(the_order_of_running_never_shows) {
    const char *const *parts = VARIANTS[_i];
    char text[1024];
    snprintf(text, sizeof text,
             "user int count = 603;\n"
             "neighbors Near(of: A, cell: 0.5);\n"
             "neighbors Wide(of: A, cell: 0.8);\n"
             "emitter A(capacity: 2000) {\n"
             "    emitter_update { spawn(Engine.Step == 1 ? User.count : 9, 0.5); }\n"
             "    particle_spawn {\n"
             "        Particles.Position = random(float3(-2), float3(2));\n"
             "        Particles.Velocity = random(float3(-1), float3(1));\n"
             "        float4 row = random(float4(-1), float4(1));\n"
             "        float4x4 Particles.Frame = float4x4(row, row.yzwx, row.zwxy, row.wxyz);\n"
             "    }\n"
             "    %s {\n"
             "        float3 sum = 0;\n"
             "        for (int j in Near.within(Particles.Position, 0.5)) { %s }\n"
             "        %s\n"
             "        Particles.Velocity = sum * 0.1;\n"
             "        Particles.Position += Particles.Velocity * 0.05;\n"
             "    }\n"
             "}",
             parts[0], parts[1], parts[2]);
    play_on(configurations_on_processor(), source_text(text), play_long_and_short, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_order_of_running_never_shows, 0, sizeof VARIANTS / sizeof *VARIANTS);
}
