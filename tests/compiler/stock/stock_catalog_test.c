// Every stock module, as mote_list_modules describes it, works alone and with any of its inputs random.
#include <math.h>
#include <string.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

// Each declaration is named after the type of the inputs that take it.
static const char RESOURCES[] =
    "curve float curve_float = {0: 1, 1: 2}; curve float4 curve_float4 = {0: 1, 1: 2};"
    "field a_field(size: int3(1, 2, 1)) { float Value = {-1, 1}; }"
    "texture a_texture(size: int2(1, 1)) { float4 Color = {1}; }"
    "mesh a_mesh { float3 Position1 = {float3(1, 0, 0)}; float3 Position2 = {float3(0, 1, 0)}; }"
    "points a_points { float3 position = {1}; }"
    "colliders a_colliders { float3 Size = {1}; }"
    "neighbors a_neighbors(of: E, cell: 1);";

static void add_argument(Text *text, const MoteModulePin *input) {
    text_print(text, "%s: ", input->name);
    if (strncmp(input->type, "float", 5) == 0) {
        text_print(text, "curve_float(random()) * random(0.5, 1), ");
    } else if (strncmp(input->type, "int", 3) == 0) {
        text_print(text, "random_int(1, 4), ");
    } else if (strcmp(input->type, "bool") == 0) {
        text_print(text, "random() < 0.5, ");
    } else if (strncmp(input->type, "curve ", 6) == 0) {
        text_print(text, "curve_%s, ", input->type + 6);
    } else {
        text_print(text, "a_%s, ", input->type);
    }
}

// Returns a call of the module, followed by a read of each output as its listed type.
static Text call_of(const MoteModule *module, bool gives_all) {
    Text call = {0};
    text_print(&call, "%s(", module->name);
    for (uint32_t i = 0; i < module->input_count; i++) {
        if (gives_all || !module->inputs[i].value) {
            add_argument(&call, &module->inputs[i]);
        }
    }
    text_print(&call, ") as M;");
    for (uint32_t i = 0; i < module->output_count; i++) {
        text_print(&call, "%s output%u = Output.M.%s;", module->outputs[i].type, i, module->outputs[i].name);
    }
    return call;
}

// Plays the module in an emitter. Half of the particles are born at the very end of a step, with no time left in it.
static void try_module(const MoteModule *module, bool gives_all, const char *space) {
    Text call = call_of(module, gives_all);
    bool in_emitter = strcmp(module->group, "Emitter") == 0;
    bool at_birth = strcmp(module->name, "SourceLocation") == 0;
    Text text = {0};
    text_print(&text,
               "%s emitter E(space: %s) { emitter_update { spawn(4); spawn(4, 1); %s }"
               "    particle_spawn { Particles.Position = Particles.ID %% 3; Particles.Velocity = Particles.ID %% 2;"
               "        %s }"
               "    particle_update { %s } }",
               RESOURCES, space, in_emitter ? call.data : "", at_birth ? call.data : "",
               in_emitter || at_birth ? "" : call.data);
    Play play = play_begin(source_text(text.data), configuration_fastest());
    play_steps(&play, 3, 0.25F);
    ck_assert(!mote_instance_fault(play.world, play.instance, NULL));
    Values positions = play_read(&play, "E", "Position");
    Values velocities = play_read(&play, "E", "Velocity");
    double sum = 0;
    for (size_t i = 0; i < 3 * positions.rows; i++) {
        sum += positions.at[i] + velocities.at[i];
    }
    ck_assert_msg(isfinite(sum), "%s gives a number that is not finite", call.data);
    play_end(&play);
    text_release(&text);
    text_release(&call);
}

static void visit(void *count, const MoteModule *module) {
    ck_assert_msg(module->description && *module->description, "%s has no comment", module->name);
    for (int way = 0; way < 4; way++) {
        try_module(module, way % 2 == 1, way < 2 ? "world" : "local");
    }
    ++*(int *)count;
}

START_TEST(every_module_works_alone_in_both_spaces_with_default_or_random_inputs) {
    int count = 0;
    ck_assert(mote_list_modules(NULL, visit, &count, NULL));
    ck_assert_int_ge(count, 60);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_module_works_alone_in_both_spaces_with_default_or_random_inputs);
}
