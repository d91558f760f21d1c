// Tests which version of the format each form of source compiles to, and how a wrong version is refused.
#include <stdlib.h>
#include <string.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"

enum { VERSION_AT = 4 }; // The offset of the version in a .mtfx, as docs/file-format.md gives it.

#define ASSEMBLY_EMITTER "emitter A { emitter_update {\n spawn_rate 4\n } }\n"

static MoteCompileDesc assembly_text(const char *text) {
    MoteCompileDesc source = source_text(text);
    source.path = MOTE_SOURCE_DIR "/tests/support/imports/test.mtasm";
    source.form = MOTE_SOURCE_ASSEMBLY;
    return source;
}

static int version_of(MoteCompileDesc source) {
    MoteBytes bytes = compile_bytes(source);
    int version = ((const uint8_t *)bytes.data)[VERSION_AT];
    mote_bytes_release(&bytes);
    return version;
}

START_TEST(source_and_graphs_compile_to_version_2) {
    ck_assert_int_eq(version_of(source_text("")), 2);
    ck_assert_int_eq(version_of(source_file(EXAMPLE("fountain.mote"))), 2);
    assert_survives_disassembly(source_file(EXAMPLE("fountain.mote")));
    if (MOTE_TEST_GRAPHS) {
        ck_assert_int_eq(version_of(source_file(EXAMPLE("fountain.json"))), 2);
    }
}
END_TEST

typedef struct Stated {
    const char *assembly;
    int version;
} Stated;

static const Stated STATED[] = {
    {ASSEMBLY_EMITTER, 1},
    {"version 1;" ASSEMBLY_EMITTER, 1},
    {"version 2;" ASSEMBLY_EMITTER, 2},
    {ASSEMBLY_EMITTER "version 2;", 2},
    {"version 2; system_update {\n mov int System.Jumps, Engine.Owner.Teleports\n }", 2},
    {"import \"scale.mote\";" ASSEMBLY_EMITTER, 1},                      // This file has no stage.
    {"import \"../../../examples/fountain.mote\";" ASSEMBLY_EMITTER, 2}, // This one has.
};

START_TEST(assembly_has_the_version_that_it_states_and_keeps_it_through_disassembly) {
    ck_assert_int_eq(version_of(assembly_text(STATED[_i].assembly)), STATED[_i].version);
    assert_survives_disassembly(assembly_text(STATED[_i].assembly));
}
END_TEST

typedef struct Mistake {
    const char *assembly; // The mistake is on its second line.
    const char *message;
} Mistake;

static const Mistake MISTAKES[] = {
    {"\nversion 0;", "there is no version 0"},
    {"\nversion;", "the number of a version"},
    {"\nversion -1;", "the number of a version"},
    {"\nversion 2.0;", "the number of a version"},
    {"\nversion two;", "the number of a version"},
    {"\nversion 2 emitter A { }", "';'"},
    {"version 2;\nversion 2;", "stated twice"},
    {"system_update {\n mov int System.Jumps, Engine.Owner.Teleports\n }", "needs version 2"},
    {"version 1; system_update {\n mov bool System.Jumped, Engine.Owner.Teleported\n }", "needs version 2"},
};

START_TEST(a_mistake_about_the_version_gets_one_error_on_its_line) {
    Diagnostics *diagnostics = compile_diagnostics(assembly_text(MISTAKES[_i].assembly));
    ck_assert(!diagnostics->compiled);
    ck_assert_int_eq(diagnostics->count, 1);
    ck_assert_msg(diagnostics->items[0].line == 2 && strstr(diagnostics->items[0].message, MISTAKES[_i].message), "%s",
                  diagnostics->items[0].text);
    free(diagnostics);
}
END_TEST

static void assert_too_new(const MoteError *error) {
    ck_assert_int_eq(error->status, MOTE_ERROR_VERSION);
    ck_assert_msg(strstr(error->message, "version 3") && strstr(error->message, "up to version 2"), "%s",
                  error->message);
}

START_TEST(later_assembly_is_refused_by_its_version_and_not_by_its_syntax) {
    MoteCompileDesc source = assembly_text("version 3;\n a novelty { of that version }");
    MoteBytes bytes = {0};
    MoteError error = {0};
    ck_assert(!mote_compile(&source, &bytes, &error));
    assert_too_new(&error);
}
END_TEST

// Loads the source's .mtfx with another version in its header, which the checksum does not cover, and returns why it
// is refused.
static MoteError refusal_as_version(const char *source, uint8_t version) {
    MoteBytes bytes = compile_bytes(source_text(source));
    ((uint8_t *)bytes.data)[VERSION_AT] = version;
    MoteError error = {0};
    ck_assert_ptr_null(mote_effect_load(bytes.data, bytes.size, NULL, &error));
    mote_bytes_release(&bytes);
    return error;
}

START_TEST(a_file_is_refused_if_its_version_is_unknown_or_lacks_what_it_reads) {
    MoteError error = refusal_as_version("", 3);
    assert_too_new(&error);
    ck_assert_int_eq(refusal_as_version("", 0).status, MOTE_ERROR_FORMAT);
    error = refusal_as_version("system_update { int System.Jumps = Engine.Owner.Teleports; }", 1);
    ck_assert_msg(strstr(error.message, "needs version 2"), "%s", error.message);
}
END_TEST

START_TEST(version_is_an_ordinary_name) {
    const MoteCompileDesc sources[] = {
        source_text("const int version = 3; user int rest = 4; module version(int version) {"
                    "    int System.version = version + User.rest; }"
                    "system_update { version(version: version); }"),
        assembly_text("const int version = 7; system_update {\n mov int System.version, version\n }")};
    Play play = play_begin(sources[_i], configuration_fastest());
    play_steps(&play, 1, 1);
    ck_assert_double_eq(play_read_value(&play, NULL, "version", (MoteType){MOTE_INT, 1}).at[0], 7);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, source_and_graphs_compile_to_version_2);
    tcase_add_loop_test(tests, assembly_has_the_version_that_it_states_and_keeps_it_through_disassembly, 0,
                        sizeof STATED / sizeof STATED[0]);
    tcase_add_loop_test(tests, a_mistake_about_the_version_gets_one_error_on_its_line, 0,
                        sizeof MISTAKES / sizeof MISTAKES[0]);
    tcase_add_test(tests, later_assembly_is_refused_by_its_version_and_not_by_its_syntax);
    tcase_add_test(tests, a_file_is_refused_if_its_version_is_unknown_or_lacks_what_it_reads);
    tcase_add_loop_test(tests, version_is_an_ordinary_name, 0, 2);
}
