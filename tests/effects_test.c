// Runs the effects in tests/effects/ against the expectations in their comments.
#define _POSIX_C_SOURCE 200809L
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "tests/suite.h"
#include "tests/support/graph.h"
#include "tests/support/script.h"
#include "tests/support/text.h"

static glob_t find_files(void) {
    glob_t files = {0};
    glob(MOTE_SOURCE_DIR "/tests/effects/*.mote", 0, NULL, &files);
    glob(MOTE_SOURCE_DIR "/tests/effects/*.mtasm", GLOB_APPEND, NULL, &files);
    return files;
}

// Returns how many expectations failed.
static int check_case(const char *path, const Text *text) {
    MoteCompileDesc source = source_file(path);
    source.source = text->data;
    source.source_size = text->size;
    source.keep_position_and_age = false;

    Script script = {.path = path, .text = text->data};
    Diagnostics *diagnostics = compile_diagnostics(source);
    script_check_diagnostics(&script, diagnostics);
    if (diagnostics->compiled && script.failures == 0) {
        Configurations configurations = configurations_all();
        configurations.count = strstr(text->data, "// > steps") != NULL ? configurations.count : 1;
        play_on(configurations, source, script_run, &script);
        assert_survives_disassembly(source);
        if (source.form == MOTE_SOURCE_LANGUAGE) {
            assert_survives_graph(source);
        }
    }
    free(diagnostics);
    ck_assert_msg(script.expectations + script.failures > 0, "a case in %s expects nothing", path);
    return script.failures;
}

START_TEST(an_effect_does_what_its_comments_expect) {
    glob_t files = find_files();
    const char *path = files.gl_pathv[_i];
    Text file = text_read_file(path);
    const char *start = strstr(file.data, "\n// ====");
    ck_assert_msg(start != NULL, "%s has no case", path);

    int failures = 0;
    while (start != NULL) {
        const char *end = strstr(start + 1, "\n// ====");
        Text text = {0};
        for (const char *before = file.data; before < start; before++) {
            text_repeat(&text, "\n", *before == '\n'); // Lines keep their numbers.
        }
        text_add(&text, start, end != NULL ? (size_t)(end + 1 - start) : strlen(start));
        failures += check_case(path, &text);
        text_release(&text);
        start = end;
    }
    ck_assert_msg(failures == 0, "%d expectations failed in %s", failures, path);
    text_release(&file);
    globfree(&files);
}
END_TEST

void add_tests(TCase *tests) {
    glob_t files = find_files();
    tcase_add_loop_test(tests, an_effect_does_what_its_comments_expect, 0, (int)files.gl_pathc);
    globfree(&files);
}
