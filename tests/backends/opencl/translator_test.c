// Tests the OpenCL C that the translator writes. None of these tests needs a device.
#include <stdlib.h>
#include <string.h>

#include "mote/opencl.h"
#include "tests/support/compile.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"
#include "vm/effect.h"

// Translates an effect, and destroys it.
static MoteBytes translate_effect(MoteEffect *effect) {
    MoteBytes text = {0};
    MoteError error = {0};
    ck_assert_msg(mote_opencl_translate(effect, NULL, &text, &error), "%s", error.message);
    mote_effect_destroy(effect);
    return text;
}

static MoteBytes translate(MoteCompileDesc source) { return translate_effect(compile_effect(source)); }

static int count_in(MoteBytes text, const char *part) {
    int count = 0;
    for (const char *at = strstr(text.data, part); at != NULL; at = strstr(at + 1, part)) {
        count++;
    }
    return count;
}

static const char SPARKS[] = "user float pull = 2;\n"
                             "module Fall() {\n"
                             "    Particles.Velocity.y -= User.pull * sin(Particles.Position.x + 0.1);\n"
                             "}\n"
                             "emitter Sparks {\n"
                             "    emitter_update { spawn(1); }\n"
                             "    particle_spawn { Particles.Position.x = random(); }\n"
                             "    particle_update { Fall() as Down; }\n"
                             "}\n";

START_TEST(the_text_has_the_effects_names_and_lines) {
    MoteBytes text = translate(source_text(SPARKS));
    ck_assert_int_eq(count_in(text, "kernel void "), 2);
    ck_assert_int_eq(count_in(text, "_Sparks_particle_update("), 1);
    ck_assert_int_gt(count_in(text, "// test.mote:3 in Down"), 0);
    ck_assert_int_gt(count_in(text, "Particles_Velocity_y"), 0);
    ck_assert_int_gt(count_in(text, "User_pull"), 0);
    ck_assert_int_eq(count_in(text, "0x1.99999ap-4F); // 0.1\n"), 1);
    mote_bytes_release(&text);
}
END_TEST

START_TEST(contraction_is_off_before_any_code) {
    MoteBytes text = translate(source_text(SPARKS));
    const char *pragma = strstr(text.data, "#pragma OPENCL FP_CONTRACT OFF\n");
    ck_assert(pragma != NULL && pragma < strchr(text.data, '{'));
    mote_bytes_release(&text);
}
END_TEST

START_TEST(used_operators_are_copied_verbatim_and_unused_files_are_left_out) {
    MoteBytes text = translate(source_text(SPARKS));
    Text bodies = text_read_file(MOTE_SOURCE_DIR "/opcodes/trigonometry.h");
    char *sine = strstr(bodies.data, "LANE_FN Lf op_sin(");
    ck_assert_ptr_nonnull(sine);
    *strchr(sine, '}') = '\0';
    ck_assert_int_eq(count_in(text, sine), 1);
    ck_assert_int_eq(count_in(text, "op_noise") + count_in(text, "op_atan") + count_in(text, "Meter"), 0);
    text_release(&bodies);
    mote_bytes_release(&text);
}
END_TEST

static const struct {
    const char *statement;
    const char *definition;
} OPTIONAL_PARTS[] = {
    {"Particles.Position.x = exp(Particles.Position.x);", "Lf op_exp("},
    {"Particles.Position.x = atan(Particles.Position.x);", "Lf op_atan("},
    {"Particles.Position.x = noise(Particles.Position);", "Lf op_noise("},
    {"Particles.Position.x = E.find(Particles.ID);", "uint32_t op_find("},
    {"Particles.Position = Level.raycast(0, Particles.Position).Position;", "bool cast_ray("},
    {"for (int i = 0; i < Particles.ID; i++) Particles.Position.x += 1;", "bool meter_pass("},
};

static int count_with_statement(const char *statement, const char *part) {
    Text source = {0};
    text_print(&source, "mesh Level; emitter E { emitter_update { spawn(1); } stage S { %s } }", statement);
    MoteBytes text = translate(source_text(source.data));
    int count = count_in(text, part);
    mote_bytes_release(&text);
    text_release(&source);
    return count;
}

START_TEST(an_instruction_brings_the_part_of_the_library_that_it_needs) {
    ck_assert_int_eq(count_with_statement(OPTIONAL_PARTS[_i].statement, OPTIONAL_PARTS[_i].definition), 1);
    ck_assert_int_eq(count_with_statement("Particles.Position.x += 1;", OPTIONAL_PARTS[_i].definition), 0);
}
END_TEST

// Returns the structure of the text, with each comment and each word replaced by "w".
static Text skeleton_of(MoteBytes text) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    Text skeleton = {0};
    for (const char *at = text.data; *at != '\0';) {
        size_t skipped = strncmp(at, "//", 2) == 0 ? strcspn(at, "\n") : strspn(at, letters);
        text_add(&skeleton, skipped > 0 ? "w" : at, 1);
        at += skipped > 0 ? skipped : 1;
    }
    return skeleton;
}

// A .mtfx can hold names that the language cannot write, so they are put into the loaded effect.
static MoteBytes translate_named(const char *name) {
    MoteEffect *effect = compile_effect(
        source_text("user float u = 1; grid G(size: int2(2)) { float v; } event Hit { float f; }\n"
                    "module M() { float Particles.p = User.u; G[int2(0)].v += G[int2(1)].v; send Hit(f: 1); }\n"
                    "emitter E { emitter_update { spawn(1); } stage S { M(); } }\n"));
    for (uint32_t i = 1; i < effect->origin_count; i++) {
        effect->origins[i].file = effect->origins[i].module = name;
    }
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        effect->stages[i].name = name;
    }
    for (MoteTable *table = effect->tables; table < effect->tables + effect->table_count; table++) {
        table->name = name;
        for (uint32_t i = 0; i < table->layout.variable_count; i++) {
            ((MoteVariable *)table->layout.variables)[i].name = name;
        }
    }
    ((MoteVariable *)effect->user.variables)->name = name;
    return translate_effect(effect);
}

START_TEST(no_name_breaks_out_of_a_comment_or_an_identifier) {
    static const char *const names[] = {
        // Names with characters that mean something to a compiler.
        "a\nkernel void x() {}",
        "a\r#error",
        "a\\",
        "a?\?/",
        "*/ } /*",
        "%s%n",
        "\xe2\x80\xa8\xff",
        // Names that OpenCL C or the library reserves.
        "kernel",
        "restrict",
        "plan",
        "tile",
        "op_add",
        "__LINE__",
        "_Pragma",
    };
    MoteBytes plain = translate_named("Plain");
    MoteBytes hostile = translate_named(names[_i]);
    Text skeletons[2] = {skeleton_of(plain), skeleton_of(hostile)};
    ck_assert(skeletons[0].data && skeletons[1].data && strcmp(skeletons[0].data, skeletons[1].data) == 0);
    ck_assert_int_eq(count_in(hostile, "\r") + count_in(hostile, "\\\n") + count_in(hostile, "?\?"), 0);

    Text bare = {0};
    text_print(&bare, "t %s = ", names[_i]);
    ck_assert_int_eq(count_in(hostile, bare.data), count_in(plain, bare.data));
    text_release(&bare);
    text_release(&skeletons[0]);
    text_release(&skeletons[1]);
    mote_bytes_release(&plain);
    mote_bytes_release(&hostile);
}
END_TEST

typedef struct AllocationLimit {
    int allocations_left;
    int held;
} AllocationLimit;

static void *allocate_limited(void *context, size_t size, size_t alignment) {
    AllocationLimit *limit = context;
    void *memory = limit->allocations_left-- == 0 ? NULL : aligned_alloc(alignment, size);
    limit->held += memory != NULL;
    return memory;
}

static void release_limited(void *context, void *memory, size_t size) {
    (void)size;
    ((AllocationLimit *)context)->held--;
    free(memory);
}

START_TEST(any_allocation_may_fail) {
    MoteEffect *effect = compile_effect(source_file(EXAMPLE("fireworks.mote")));
    bool translated = false;
    for (int allowed = 0; !translated; allowed++) {
        AllocationLimit limit = {allowed, 0};
        MoteBytes text = {0};
        MoteError error = {0};
        translated =
            mote_opencl_translate(effect, &(MoteAllocator){allocate_limited, release_limited, &limit}, &text, &error);
        ck_assert(translated ? limit.allocations_left >= 0 : error.status == MOTE_ERROR_MEMORY);
        mote_bytes_release(&text);
        ck_assert_int_eq(limit.held, 0);
    }
    mote_effect_destroy(effect);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_text_has_the_effects_names_and_lines);
    tcase_add_test(tests, contraction_is_off_before_any_code);
    tcase_add_test(tests, used_operators_are_copied_verbatim_and_unused_files_are_left_out);
    tcase_add_loop_test(tests, an_instruction_brings_the_part_of_the_library_that_it_needs, 0,
                        sizeof OPTIONAL_PARTS / sizeof *OPTIONAL_PARTS);
    tcase_add_loop_test(tests, no_name_breaks_out_of_a_comment_or_an_identifier, 0, 14);
    tcase_add_test(tests, any_allocation_may_fail);
}
