// Tests of what info, bench, modules, operators and translate print, and of the subcommands with no OpenCL device.
#include <stdlib.h>
#include <string.h>

#include "tests/cli/commands/shell.h"

// This points the OpenCL loader at a folder that holds no driver.
#define NO_PLATFORM "OCL_ICD_VENDORS=$PWD "

START_TEST(info_lists_parameters_attributes_streams_and_memory) {
    write_file("a.mote", "user float rate = 0.5; user int2[] pairs = { int2(1, 2), int2(3, 4) }; user bool on = true;"
                         "grid Heat(size: int2(16, 32)) { float Value; } event Hit(capacity: 4) { float3 At; }"
                         "emitter E(capacity: 10) { particle_spawn { Particles.Color = random(); }"
                         "    particle_update { Particles.Color = Particles.Initial.Color * 0.5; }"
                         "    render ribbons(blend: additive) { float2 Render.Wobble = 1; } }");
    const char *info = output_of(shell("mote info a.mote"));
    expect_contains(info, "user float rate = 0.5\nuser bool on = 1\nuser int2[] pairs = 1,2,3,4 (2 elements)\n");
    expect_contains(info, "grid Heat: size 16x32, 2.0 KiB\n  float    Value\n");
    expect_contains(info, "event Hit: capacity 4, 12 B a record, 48 B when full\n  float3   At\n");
    expect_contains(info, "emitter E: capacity 10, ");
    expect_contains(info, "\n  float4   Initial.Color\n");
    expect_contains(info, "  render ribbons: blend additive, sort none, 48 B a record\n    float3   Position\n"
                          "    float2   Size\n    float4   Color\n    float    U\n    float2   Wobble\n");
    expect_contains(info, "\nmemory: ");
    ck_assert_msg(!strstr(info, "Mass") && !strstr(info, "Previous"), "%s", info);
}
END_TEST

// Line 3 does thousands of times the work of all the rest.
static void write_unbalanced_effect(void) {
    write_file("a.mote", "module Light() { Particles.Rotation += 1; }\n"
                         "module Heavy() {\n"
                         "    for (int i = 0; i < 2000; i++) Particles.Mass = noise(float3(Particles.Mass, i, 0.5));\n"
                         "}\n"
                         "emitter E { emitter_update { if (Engine.Step == 1) spawn(100); }\n"
                         "    particle_update { Light(); }\n"
                         "    stage Work { Light(); Heavy() as Slow; } }\n");
}

START_TEST(bench_counts_the_work_that_it_divides_by) {
    write_file("a.mote", "grid G(size: int2(4, 8)) { float V; } emitter E { emitter_update { spawn(10); } }");
    // Steps 3 to 6 have 30, 40, 50 and 60 particles.
    expect_output("mote bench a.mote --warm-up 2 --steps 4 --instances 2 --isa scalar --threads 3 --json | jq -c "
                  "'[.steps, .instances, .mean_particles, .mean_cells, (.backend | test(\"scalar.*3 threads\")),"
                  "  (.ns_per_particle_step * 90 - .step_ns.mean | fabs < 1), .peak_memory_bytes > 0,"
                  "  (.step_ns | [.min, .p50, .p90, .p99, .max] | . == sort)]'",
                  "[4,2,90,64,true,true,true,true]\n");
    expect_output("mote bench a.mote --steps 0 --json | jq -c '[.ns_per_particle_step, .step_ns.p99]'", "[null,0]\n");
}
END_TEST

START_TEST(bench_lists_each_stage_module_and_line_once_with_the_costliest_first) {
    write_unbalanced_effect();
    output_of(shell("mote bench a.mote --steps 4 --json >a.json"));
    expect_output("jq -c '[.stages[] | select(.emitter == \"E\" and .stage == \"Work\")] | length' a.json", "1\n");
    expect_output("jq -c '[.modules[] | .stage + \" \" + .module] | sort' a.json",
                  "[\"Work Light001\",\"Work Slow\",\"particle_update Light\"]\n");
    expect_output("jq -c '[.lines[] | select(.module == \"Slow\") | [.file, .line]]' a.json", "[[\"a.mote\",3]]\n");
    expect_output("jq -c '[.stages, .modules, .lines | map(.share) | . == (sort | reverse) and add < 1.01]' a.json",
                  "[true,true,true]\n");

    const char *page = output_of(shell("mote bench a.mote --steps 4"));
    static const char *const parts[] = {"a.mote: 4 steps of 1 instance on cpu",
                                        " ns per particle per step, with 100 particles on average\n",
                                        ", p50 ",
                                        ", p99 ",
                                        "\nmemory: ",
                                        "by stage:\n",
                                        "  E.Work\n",
                                        "by module:\n",
                                        "  E.Work > Slow\n",
                                        "by line:\n",
                                        "  a.mote:3  E.Work > Slow\n"};
    for (int i = 0; i < COUNT(parts); i++) {
        expect_contains(page, parts[i]);
    }
}
END_TEST

START_TEST(any_file_name_is_plain_text_in_json) {
    expect_output("f=$'a\"\\\\\\t\\e\\xff\\xc3\\xa9.mote'; cp examples/sparks.mote \"$f\";"
                  "mote bench \"$f\" --steps 1 --json | iconv -f UTF-8 -t UTF-8 | jq -a .file",
                  "\"a\\\"\\\\\\t\\u001b\\ufffd\\u00e9.mote\"\n");
}
END_TEST

START_TEST(modules_lists_describes_and_prints_the_page_of_the_manual) {
    expect_same_output("mote modules --markdown", "cat examples/../docs/modules.md");
    expect_same_output("mote modules | awk '/^  / { print $1 }' | sort",
                       "grep -ohP '^module \\K[A-Z]\\w*' examples/../compiler/modules/*.mote | sort");
    expect_contains(output_of(shell("mote modules")), "  Drag                    Slows the particle\n");
    const char *plane = output_of(shell("mote modules CollidePlane"));
    expect_contains(plane, "CollidePlane(float3 point = 0, float3 normal = float3(0, 1, 0), float bounce = 0.5,");
    expect_contains(plane, "  bool Output.Hit\n");
    expect_failure("mote modules Gravty", 2, "did you mean 'Gravity'?");
    expect_output("sed -n '/^```mote/,/^```$/p' examples/../docs/modules.md | grep -v '```' >a.mote; mote check a.mote",
                  "");
}
END_TEST

START_TEST(operators_prints_the_page_of_the_manual) {
    expect_same_output("mote operators", "cat examples/../docs/operators.md");
}
END_TEST

START_TEST(translate_needs_no_device) {
    const char *source = output_of(shell(NO_PLATFORM "mote translate examples/fountain.mote"));
    expect_contains(source, "kernel void");
    expect_contains(source, "Drops");
}
END_TEST

START_TEST(with_no_platform_the_cpu_works_and_opencl_says_what_to_install) {
    expect_same_output(NO_PLATFORM "mote run examples/sparks.mote", "mote run examples/sparks.mote");
    expect_failure(NO_PLATFORM "mote run examples/sparks.mote --backend opencl", 1, "opencl-");
    expect_failure(NO_PLATFORM "mote bench examples/sparks.mote --device 0", 1, "OpenCL");
    expect_failure(NO_PLATFORM "mote compare examples/sparks.mote --backend opencl", 1, "opencl-");

    const char *devices = output_of(shell(NO_PLATFORM "mote devices"));
    expect_contains(devices, "  scalar  exact");
    expect_contains(devices, ", the default\n");
    expect_contains(devices, "(--device):\n  none: ");
}
END_TEST

START_TEST(with_no_platform_compare_warns_that_opencl_is_left_out) {
    ShellResult result = shell(NO_PLATFORM "mote compare examples/sparks.mote");
    ck_assert_int_eq(result.status, 0);
    expect_contains(result.out, "the same bits for 60 steps on:\n  reference\n  cpu (");
    ck_assert_ptr_null(strstr(result.out, "opencl"));
    expect_contains(result.err, "warning: OpenCL is left out");
}
END_TEST

void add_tests(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_test(tests, info_lists_parameters_attributes_streams_and_memory);
    tcase_add_test(tests, bench_counts_the_work_that_it_divides_by);
    tcase_add_test(tests, bench_lists_each_stage_module_and_line_once_with_the_costliest_first);
    tcase_add_test(tests, any_file_name_is_plain_text_in_json);
    tcase_add_test(tests, modules_lists_describes_and_prints_the_page_of_the_manual);
    tcase_add_test(tests, operators_prints_the_page_of_the_manual);
    tcase_add_test(tests, translate_needs_no_device);
    tcase_add_test(tests, with_no_platform_the_cpu_works_and_opencl_says_what_to_install);
    tcase_add_test(tests, with_no_platform_compare_warns_that_opencl_is_left_out);
}
