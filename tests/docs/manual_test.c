// Tests that the effects in the manual compile, and that its links lead to files that exist.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/compile.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

static glob_t find_pages(void) {
    glob_t pages;
    ck_assert_int_eq(glob(MOTE_SOURCE_DIR "/README.md", 0, NULL, &pages), 0);
    ck_assert_int_eq(glob(MOTE_SOURCE_DIR "/docs/*.md", GLOB_APPEND, NULL, &pages), 0);
    return pages;
}

static bool open_stand_in(void *context, const char *path, const void **contents, size_t *size, MoteError *error) {
    static const char *const files[][2] = {
        {".fga", "1,1,1, 0,0,0, 1,1,1, 0,0,0,"},
        {".obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"},
        {".pcache", "pcache\nformat ascii 1.0\nelements 1\nproperty float position.x\nproperty float position.y\n"
                    "property float position.z\nend_header\n0 0 0\n"},
    };
    (void)context;
    (void)error;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        if (strstr(path, files[i][0])) {
            *contents = files[i][1];
            *size = strlen(files[i][1]);
            return true;
        }
    }
    return false;
}

// Compiles each code block of a page that opens with `fence`, and returns the number of such blocks.
static int compile_snippets(const char *path, const char *fence, MoteSourceForm form) {
    Text page = text_read_file(path);
    int count = 0;
    for (const char *start = strstr(page.data, fence); start; start = strstr(start, fence), count++) {
        start += strlen(fence);
        const char *end = strstr(start, "```");
        ck_assert_ptr_nonnull(end);
        Diagnostics *diagnostics = compile_diagnostics((MoteCompileDesc){.path = "snippet",
                                                                         .source = start,
                                                                         .source_size = (size_t)(end - start),
                                                                         .form = form,
                                                                         .files.open = open_stand_in});
        ck_assert_msg(diagnostics->compiled && diagnostics->count == 0, "in %s: %s", path, diagnostics->items[0].text);
        free(diagnostics);
    }
    text_release(&page);
    return count;
}

START_TEST(the_effects_in_the_manual_compile_with_no_warning) {
    glob_t pages = find_pages();
    int in_language = 0;
    int in_assembly = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        in_language += compile_snippets(pages.gl_pathv[i], "```mote\n", MOTE_SOURCE_LANGUAGE);
        in_assembly += compile_snippets(pages.gl_pathv[i], "```mtasm\n", MOTE_SOURCE_ASSEMBLY);
    }
    ck_assert(in_language > 0 && in_assembly > 0);
    globfree(&pages);
}
END_TEST

static void follow_link(const char *page, const char *link) {
    Text path = {0};
    int size = (int)strcspn(link, "#)");
    text_print(&path, "%.*s/%.*s", (int)(strrchr(page, '/') - page), page, size, link);
    FILE *file = fopen(path.data, "rb");
    ck_assert_msg(file != NULL, "%s links to %.*s, which is not there", page, size, link);
    (void)fclose(file);
    text_release(&path);
}

START_TEST(the_links_in_the_manual_lead_to_files) {
    glob_t pages = find_pages();
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        Text page = text_read_file(pages.gl_pathv[i]);
        for (const char *link = strstr(page.data, "]("); link; link = strstr(link + 2, "](")) {
            if (strncmp(link + 2, "http", 4) != 0) {
                follow_link(pages.gl_pathv[i], link + 2);
            }
        }
        text_release(&page);
    }
    globfree(&pages);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_effects_in_the_manual_compile_with_no_warning);
    tcase_add_test(tests, the_links_in_the_manual_lead_to_files);
}
