// Runs the effects in tests/effects/ against the expectations in their comments.
#define _POSIX_C_SOURCE 200809L
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/graph.h"
#include "tests/support/script.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

static glob_t find_features(void) {
    glob_t folders = {0};
    glob(MOTE_SOURCE_DIR "/tests/effects/*/", 0, NULL, &folders);
    return folders;
}

// Returns how many expectations failed.
static int check_file(const char *path, const Text *text) {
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
    ck_assert_msg(script.expectations + script.failures > 0, "%s expects nothing", path);
    return script.failures;
}

// The files of a feature share a process, because each new one takes a second to start OpenCL.
START_TEST(an_effect_does_what_its_comments_expect) {
    glob_t features = find_features();
    Text pattern = {0};
    text_print(&pattern, "%s*", features.gl_pathv[_i]);
    glob_t files = {0};
    ck_assert_msg(glob(pattern.data, 0, NULL, &files) == 0, "%s has no test", features.gl_pathv[_i]);

    int failures = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        Text text = text_read_file(files.gl_pathv[i]);
        failures += check_file(files.gl_pathv[i], &text);
        text_release(&text);
    }
    ck_assert_msg(failures == 0, "%d expectations failed in %s", failures, features.gl_pathv[_i]);
    globfree(&files);
    text_release(&pattern);
    globfree(&features);
}
END_TEST

void add_tests(TCase *tests) {
    glob_t features = find_features();
    tcase_add_loop_test(tests, an_effect_does_what_its_comments_expect, 0, (int)features.gl_pathc);
    globfree(&features);
}
