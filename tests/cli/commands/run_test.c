// Tests of each flag of mote run, on effects whose results are easy to predict.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mote/backend.h"
#include "tests/cli/commands/shell.h"

// Writes a.mote: `declarations`, and an emitter E with one particle that runs `update`.
static void write_probe(const char *declarations, const char *update) {
    char source[1024];
    snprintf(source, sizeof source,
             "%s\nemitter E { emitter_update { if (Engine.Step == 1) spawn(1); }\n"
             "particle_update { %s } }",
             declarations, update);
    write_file("a.mote", source);
}

START_TEST(the_summary_counts_each_emitter_and_says_when_it_finished) {
    write_file("a.mote", "emitter Burst(capacity: 3) { emitter_update { spawn(5); finish; }"
                         "    particle_spawn { Particles.Lifetime = 1; } }"
                         "emitter Idle { }");
    expect_output("mote run a.mote --dt 0.25 --steps 3",
                  "Burst: alive 3, born 3, dropped 2\nIdle: alive 0, born 0, dropped 0\n");
    expect_output("mote run a.mote --dt 0.25",
                  "Burst: alive 0, born 3, dropped 2\nIdle: alive 0, born 0, dropped 0\nfinished at step 4\n");
    expect_output("mote run a.mote --steps 0", "Burst: alive 0, born 0, dropped 0\nIdle: alive 0, born 0, dropped 0\n");
    expect_output("mote run a.mote --steps 5 --every 2 | grep step", "step 2\nstep 4\n");
}
END_TEST

START_TEST(the_examples_give_the_results_in_their_comments) {
    expect_output("mote run examples/namespaces.mote --steps 3 --dt 0.5"
                  " --dump Probe:Count.Total,Fast.Total,Shared,Mixed,Born,Before,Ticks",
                  "step,Count.Total,Fast.Total,Shared,Mixed,Born,Before,Ticks\n3,3,30,11,16.5,7,9,203\n");
    expect_output("mote run examples/drift.mtasm --steps 4 --dt 0.25 --dump Drift:ID,Position",
                  "step,ID,Position.x,Position.y,Position.z\n4,0,1.5,0,0\n4,1,1,0,0\n4,2,0.5,0,0\n4,3,0,0,0\n");
}
END_TEST

START_TEST(the_defaults_are_60_steps_of_a_60th_with_seed_0) {
    write_probe("", "float Particles.Dt = Engine.DeltaTime; int Particles.Seed = Engine.Seed;");
    expect_output("mote run a.mote --dump E:Dt,Seed", "step,Dt,Seed\n60,0.016666668,0\n");
    expect_output("mote run a.mote --dump E:Dt,Seed --steps 2 --dt 3/4 --seed 9", "step,Dt,Seed\n2,0.75,9\n");
    expect_output("mote run a.mote --dump E:Dt,Seed --dt .01 --seed 4294967295", "step,Dt,Seed\n60,0.01,-1\n");
    expect_same_output("mote run a.mote --hash --dt 0", "mote run a.mote --hash --steps 0");
}
END_TEST

START_TEST(dump_streams_prints_the_first_render_in_the_order_of_drawing) {
    write_file("a.mote", "emitter Other { render sprites { } } emitter Bare { }"
                         "emitter E { emitter_update { spawn(2); }"
                         "    particle_spawn { Particles.Position.z = -Particles.ID; }"
                         "    render meshes(sort: depth) { Render.Scale = 2; int2 Render.Tag = int2(Particles.ID, -7);"
                         "        bool Render.First = Particles.ID == 0; }"
                         "    render ribbons { } }");
    expect_output("mote run a.mote --steps 1 --dump-streams E",
                  "step,Position.x,Position.y,Position.z,Orientation.x,Orientation.y,Orientation.z,Orientation.w,"
                  "Scale.x,Scale.y,Scale.z,Color.x,Color.y,Color.z,Color.w,Frame,Tag.x,Tag.y,First\n"
                  "1,0,0,-1,0,0,0,1,2,2,2,1,1,1,1,0,1,-7,0\n"
                  "1,0,0,0,0,0,0,1,2,2,2,1,1,1,1,0,0,-7,1\n");
    expect_output("mote run a.mote --steps 2 --every 1 --instances 3 --dump-streams E | cut -d, -f1,17",
                  "step,Tag.x\n1,1\n1,0\n2,3\n2,2\n2,1\n2,0\n");
    expect_output("mote run a.mote --dump-streams Other | cut -d, -f1,5", "step,Velocity.x\n");
    expect_failure("mote run a.mote --dump-streams Bare", 1, "Bare has no render");
    expect_failure("mote run a.mote --dump-streams Othr", 1, "'Other'");
    expect_failure("mote run a.mote --dump-streams E --hash", 2, "one output at a time");
}
END_TEST

START_TEST(set_takes_every_type) {
    write_probe("user float f = 1; user int i = 1; user bool b = false; user float3 v = 0;"
                "user int2[] list = { int2(1, 2) };",
                "float Particles.F = User.f; int Particles.I = User.i; bool Particles.B = User.b;"
                "float3 Particles.V = User.v; int2 Particles.L = User.list[1]; int Particles.N = User.list.Count;");
    expect_output("mote run a.mote --dump E:F,I,B,V,L,N --set f=2 --set User.f=-9.81f --set i=-2147483648 --set b=true"
                  " --set 'v=1/4, .5, 1e3' --set list=1,2,3,4,5,6",
                  "step,F,I,B,V.x,V.y,V.z,L.x,L.y,N\n60,-9.81,-2147483648,1,0.25,0.5,1000,3,4,3\n");
    expect_output("mote run a.mote --dump E:B,N --set list= --set b=0", "step,B,N\n60,0,0\n");
}
END_TEST

START_TEST(floats_read_back_exactly) {
    static const char *const values[] = {"0.1",   "-0",  "16777216", "1.0000001",     "3.4028235e38", "1e-45",
                                         "1e-39", "inf", "-inf",     "7.0385307e-26", "0.100000024",  "1023.99994"};
    write_probe("user float f = 1;", "float Particles.F = User.f;");
    for (int i = 0; i < COUNT(values); i++) {
        const char *printed = output_of(shell("mote run a.mote --steps 1 --set f=%s --dump E:F", values[i]));
        char wanted[32];
        char read[32];
        snprintf(wanted, sizeof wanted, "%a", (double)strtof(values[i], NULL));
        snprintf(read, sizeof read, "%a", (double)(float)strtod(strrchr(printed, ',') + 1, NULL));
        ck_assert_str_eq(read, wanted);
    }
    expect_output("mote run a.mote --set f=-nan --dump E:F", "step,F\n60,nan\n");
}
END_TEST

// The particles compute floats of many magnitudes from their IDs, with exact arithmetic.
START_TEST(a_sweep_of_floats_reads_back_exactly) {
    write_file("a.mote", "emitter E(capacity: 99999) { emitter_update { spawn(99999); } particle_spawn {"
                         "    float Particles.F = (Particles.ID * 7919 % 33554432 - 16777216) /"
                         "        float(1 << Particles.ID % 23) / (1 << Particles.ID % 19) * 4; } }");
    const char *row = strchr(output_of(shell("mote run a.mote --steps 1 --dump E:F")), '\n');
    for (int id = 0; id < 99999; id++, row = strchr(row + 1, '\n')) {
        float wanted = ldexpf((float)(id * 7919 % 33554432 - 16777216), 2 - id % 23 - id % 19);
        if (strtof(row + 3, NULL) != wanted || (float)strtod(row + 3, NULL) != wanted) {
            ck_abort_msg("%.9g is printed as %.16s", (double)wanted, row + 3);
        }
    }
}
END_TEST

START_TEST(the_owner_starts_at_position_and_moves_at_velocity) {
    write_probe("", "float3 Particles.At = Engine.Owner.Position; float3 Particles.V = Engine.Owner.Velocity;");
    expect_output("mote run a.mote --dt 0.5 --steps 3 --position -1,2,3 --velocity 2,0,-4 --dump E:Position,At,V"
                  " | tail -1",
                  "3,-1,2,3,2,2,-3,2,0,-4\n");
    // 6000 times the float nearest 1/60 is 100.0000052. No rounding error accumulates from step to step.
    expect_output("mote run a.mote --steps 6000 --velocity 1,0,0 --dump E:At | tail -1", "6000,100.00001,0,0\n");
}
END_TEST

START_TEST(dump_gives_what_the_effect_does_not_store) {
    write_probe("", "");
    expect_output("mote run a.mote --dt 0.25 --steps 2 --position 1,2,3 --dump E:ID,Age,Position,Mass,Alive",
                  "step,ID,Age,Position.x,Position.y,Position.z,Mass,Alive\n2,0,0.5,1,2,3,1,1\n");
}
END_TEST

START_TEST(dump_gives_all_that_the_effect_names_from_source_and_from_its_mtfx) {
    write_file("a.mote", "emitter E { emitter_update { if (Engine.Step == 1) spawn(1); }"
                         "    particle_spawn { Particles.Lifetime = 2; Particles.Mass = 3; int2 Particles.Unset; }"
                         "    particle_update { Particles.Mass *= 2;"
                         "        float unused = Particles.Initial.Mass + Particles.Previous.Mass + Particles.Size.x"
                         "            + Particles.Initial.Frame + Particles.NormalizedAge; } }"
                         "emitter Still { emitter_update { spawn(1); finish; } }");
    output_of(shell("mote build a.mote -o a.mtfx"));
    expect_output("for f in a.mote a.mtfx; do mote run $f --dt 0.25 --steps 2 --dump E:NormalizedAge,Alive,Mass,"
                  "Initial.Mass,Previous.Mass,Initial.Frame,Size,Unset | tail -1; done",
                  "2,0.25,1,12,3,6,0,1,1,0,0\n2,0.25,1,12,3,6,0,1,1,0,0\n");
    expect_output("mote run a.mtfx --dump Still:NormalizedAge,Lifetime", "step,NormalizedAge,Lifetime\n60,0,inf\n");
    expect_failure("mote run a.mtfx --dump Still:Age", 1, "run the source");
    expect_failure("mote run a.mote --dump E:Previous.Size", 1, "the effect never reads it");
}
END_TEST

START_TEST(dump_takes_the_name_of_a_column_or_the_one_in_the_source) {
    write_probe("", "int Particles.Trail.x = 7;");
    expect_output("mote run a.mote --position 1,2,3 --dump E:Position.z,Particles.ID,Particles.Position.y,Trail.x",
                  "step,Position.z,ID,Position.y,Trail.x\n60,3,0,2,7\n");
    expect_failure("mote run a.mote --dump E:Position.w", 1, "did you mean 'Position'?");
}
END_TEST

START_TEST(dump_prints_one_header_however_many_steps_and_rows) {
    write_file("a.mote", "emitter E { emitter_update { spawn(1); } }");
    expect_output("mote run a.mote --steps 5 --every 2 --dump E:ID", "step,ID\n2,0\n2,1\n4,0\n4,1\n4,2\n4,3\n");
    expect_output("mote run a.mote --steps 0 --dump E:ID", "step,ID\n");
    expect_output("mote run a.mote --steps 1 --every 2 --dump E:ID", "step,ID\n");
}
END_TEST

START_TEST(dump_leaves_out_the_attributes_of_packing_unless_they_are_named) {
    write_file("a.mote", "emitter E { emitter_update { spawn(1); finish; } render ribbons { } }");
    expect_output("mote run a.mote --dump E", "step,ID,Position.x,Position.y,Position.z\n60,0,0,0,0\n");
    expect_output("mote run a.mote --dump E:Builtin.Teleports", "step,Builtin.Teleports\n60,0\n");
}
END_TEST

START_TEST(dump_prints_cells_in_index_order) {
    write_file("a.mote", "grid G(size: int2(2, 2)) { int2 At; } target T(size: int2(1, 1));"
                         "emitter E { stage A(over: G) { G.At = Engine.Cell; } stage B(over: T) { T.Color = 0.5; } }");
    expect_output("mote run a.mote --steps 1 --dump G:At", "step,At.x,At.y\n1,0,0\n1,1,0\n1,0,1\n1,1,1\n");
    expect_output("mote run a.mote --dump T", "step,Color.x,Color.y,Color.z,Color.w\n60,0.5,0.5,0.5,0.5\n");
}
END_TEST

START_TEST(dump_names_a_matrix_by_row_and_column) {
    write_probe("", "float4x4 Particles.M = Engine.Owner.LocalToWorld;");
    expect_output("mote run a.mote --position 5,6,7 --dump E:M | cut -d, -f2,5,9,14",
                  "M.m00,M.m03,M.m13,M.m30\n1,5,6,0\n");
}
END_TEST

START_TEST(records_are_sent_before_their_step_and_all_are_dumped) {
    write_file("a.mote",
               "event In(capacity: 2) { float2 At; bool Hard; } event Out(capacity: 8) { float X; bool Hard; }"
               "emitter E { on In(births: 1);"
               "    particle_spawn { send Out(X: Source.At.x + Source.At.y, Hard: Source.Hard); } }");
    expect_output("mote run a.mote --send 7:In=1,2,true --send 3:In=0.5,0,0 --send 7:In=4,5,false --dump-events Out"
                  " --instances 3",
                  "step,X,Hard\n3,0.5,0\n7,3,1\n7,9,0\n");
    expect_contains(output_of(shell("mote run a.mote --send 1:In=0,0,0 --send 1:In=0,0,0 --send 1:In=0,0,0")),
                    "event In: dropped 1\n");
}
END_TEST

START_TEST(a_record_that_is_never_sent_gets_a_warning) {
    write_file("a.mote", "event In { float X; }");
    expect_failure("mote run a.mote --send 61:In=1 >/dev/null", 0,
                   "--send 61:In has no effect, since the run ends with step 60");
    expect_output("mote run a.mote --send 61:In=1 --save-state s >/dev/null", "");
}
END_TEST

START_TEST(stop_at_comes_before_its_step) {
    write_file("a.mote", "emitter E { emitter_update { spawn(1); } }");
    expect_output("mote run a.mote --stop-at 4", "E: alive 3, born 3, dropped 0\n");
}
END_TEST

START_TEST(every_prints_the_hashes_of_shorter_runs) {
    const char *line = "mote run examples/sparks.mote --hash";
    ck_assert_uint_eq(strspn(output_of(shell("%s", line)), "0123456789abcdef"), 16);
    expect_same_output("mote run examples/sparks.mote --hash --every 20 --steps 50",
                       "for n in 20 40; do mote run examples/sparks.mote --hash --steps $n; done");
    expect_output("for n in 1 2 2; do mote run examples/sparks.mote --hash --seed $n; done | uniq | wc -l", "2\n");
}
END_TEST

START_TEST(the_hash_does_not_depend_on_the_back_end_or_on_other_instances) {
    const char *line = "mote run examples/fireworks.mote --steps 150 --seed 3 --velocity 1,0,0 --hash";
    const char *hash = output_of(shell("%s --backend reference", line));
    ck_assert_str_eq(output_of(shell("%s --backend cpu --threads 3 --instances 5", line)), hash);
    ck_assert_str_eq(output_of(shell("%s --no-native", line)), hash);
    ck_assert_str_eq(output_of(shell("%s --native-ahead", line)), hash);
    for (MoteIsa isa = MOTE_ISA_SCALAR; mote_isa_name(isa); isa++) {
        ShellResult result = shell("%s --isa %s", line, mote_isa_name(isa));
        if (mote_isa_is_supported(isa)) {
            ck_assert_str_eq(output_of(result), hash);
        } else {
            expect_failed(result, 1, mote_isa_name(isa));
        }
    }
}
END_TEST

START_TEST(a_fault_exits_with_1_and_names_the_step_and_the_seed) {
    write_probe("", "if (Engine.Step == 3 && Engine.Seed == 12) for (int i = 0; i >= 0; i = 0) Particles.Mass += 1;");
    expect_failure("mote run a.mote --seed 12 --dump E:ID", 1, "error: E.particle_update faulted in step 3: ");
    expect_failure("mote run a.mote --seed 12", 1, "limit");
    expect_failure("mote run a.mote --seed 10 --instances 3", 1, "with seed 12, E.particle_update faulted in step 3");
    expect_failure("mote compare a.mote --seed 12 --backend cpu", 1, "faulted in step 3");
    expect_output("mote run a.mote --seed 10 --instances 2", "E: alive 1, born 1, dropped 0\n");
}
END_TEST

START_TEST(the_limits_of_the_host_can_be_set) {
    write_probe("user int n = 0;", "for (int i = 0; i < User.n; i++) Particles.Mass += 1;");
    output_of(shell("mote run a.mote --set n=50 --loop-limit 100"));
    expect_failure("mote run a.mote --set n=200 --loop-limit 100", 1, "limit");
    output_of(shell("mote run a.mote --set n=50 --work-limit 5000"));
    expect_failure("mote run a.mote --set n=5000 --work-limit 5000", 1, "work limit of 5000");
    output_of(shell("mote run examples/fountain.mote --memory-limit 8"));
    expect_failure("mote run examples/fountain.mote --memory-limit 8 --set count=1e6", 1, "limit");
}
END_TEST

// The module is inlined 2^17 times, which takes tens of MiB. A world of 1 MiB is enough to play the effect.
START_TEST(the_memory_limit_bounds_compiling_with_a_minimum_for_simulations) {
    output_of(shell("{ echo 'module M0() { } emitter E { particle_update { M16(); } }';"
                    "  for i in {1..16}; do echo \"module M$i() { M$((i - 1))(); M$((i - 1))(); }\"; done; } >a.mote"));
    static const char *const commands[] = {"build -o a.mtfx", "check", "disasm", "graph", "info", "translate"};
    for (int i = 0; i < COUNT(commands); i++) {
        expect_failed(shell("mote %s a.mote --memory-limit 4", commands[i]), 1, "more memory than the limit of 4 MiB");
    }
    output_of(shell("mote run a.mote --memory-limit 1"));
    expect_failure(
        "truncate -s 257M a.png; echo 'texture T(file: \"a.png\");' >b.mote; mote run b.mote --memory-limit 1", 1,
        "it is larger than the memory limit of 256 MiB");
}
END_TEST

// The image has 2200 x 2200 texels, which take 18 MiB in the file and 74 MiB once loaded. Each of 50,000 records has
// 400 custom floats, which is 76 MiB.
START_TEST(the_memory_limit_bounds_loading_and_dumped_streams) {
    write_file("a.mote", "texture T(file: \"a.pgm\");");
    output_of(shell("printf 'P5 2200 2200 255\\n' >a.pgm; truncate -s +4840000 a.pgm"));
    output_of(shell("mote run a.mote --memory-limit 1")); // Its texels stay 8-bit, until a program reads them.
    output_of(shell("echo 'system_spawn { float4 System.C = T.sample(0); }' >>a.mote"));
    expect_failure("mote run a.mote --memory-limit 1", 1, "loading it would pass the memory limit");
    output_of(shell("{ echo 'emitter E(capacity: 50000) { emitter_update { spawn(50000); } render sprites {';"
                    "  for i in {1..100}; do echo \"float4 Render.S$i = 1;\"; done; echo '} }'; } >b.mote"));
    expect_failure("mote run b.mote --steps 1 --memory-limit 4 --dump-streams E >b.csv", 1, "past the memory limit");
}
END_TEST

// `script` gives the command a terminal. The run would never end, so progress shows on a machine of any speed.
START_TEST(progress_shows_on_a_terminal) {
    const char *line = "script -qc 'echo $$ >pid; exec mote run examples/sparks.mote --steps 1e15' /dev/null >seen &"
                       "until grep -qs ' s left' seen; do sleep 0.1; kill -0 $!; done; kill $(cat pid); wait; cat seen";
    const char *seen = output_of(shell("export TERM=xterm; %s", line));
    expect_contains(seen, "\rrunning: step ");
    expect_contains(seen, " of 1000000000000000, about ");
    expect_output("timeout 1 mote run examples/sparks.mote --steps 1e15 || echo $?", "124\n");
}
END_TEST

void add_tests(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_test(tests, the_summary_counts_each_emitter_and_says_when_it_finished);
    tcase_add_test(tests, the_examples_give_the_results_in_their_comments);
    tcase_add_test(tests, the_defaults_are_60_steps_of_a_60th_with_seed_0);
    tcase_add_test(tests, dump_streams_prints_the_first_render_in_the_order_of_drawing);
    tcase_add_test(tests, set_takes_every_type);
    tcase_add_test(tests, floats_read_back_exactly);
    tcase_add_test(tests, a_sweep_of_floats_reads_back_exactly);
    tcase_add_test(tests, the_owner_starts_at_position_and_moves_at_velocity);
    tcase_add_test(tests, dump_gives_what_the_effect_does_not_store);
    tcase_add_test(tests, dump_gives_all_that_the_effect_names_from_source_and_from_its_mtfx);
    tcase_add_test(tests, dump_takes_the_name_of_a_column_or_the_one_in_the_source);
    tcase_add_test(tests, dump_prints_one_header_however_many_steps_and_rows);
    tcase_add_test(tests, dump_leaves_out_the_attributes_of_packing_unless_they_are_named);
    tcase_add_test(tests, dump_prints_cells_in_index_order);
    tcase_add_test(tests, dump_names_a_matrix_by_row_and_column);
    tcase_add_test(tests, records_are_sent_before_their_step_and_all_are_dumped);
    tcase_add_test(tests, a_record_that_is_never_sent_gets_a_warning);
    tcase_add_test(tests, stop_at_comes_before_its_step);
    tcase_add_test(tests, every_prints_the_hashes_of_shorter_runs);
    tcase_add_test(tests, the_hash_does_not_depend_on_the_back_end_or_on_other_instances);
    tcase_add_test(tests, a_fault_exits_with_1_and_names_the_step_and_the_seed);
    tcase_add_test(tests, the_limits_of_the_host_can_be_set);
    tcase_add_test(tests, the_memory_limit_bounds_compiling_with_a_minimum_for_simulations);
    tcase_add_test(tests, the_memory_limit_bounds_loading_and_dumped_streams);
    tcase_add_test(tests, progress_shows_on_a_terminal);
}
