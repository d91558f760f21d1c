// Runs lines of Bash for the tests, and checks their results.
#include "tests/cli/commands/shell.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/text.h"

// These are globals because Check's fixtures take no argument. Each test runs in its own process, so none shares them.
static Text retained[4096];
static int retained_count;

static const char *retain(Text text) {
    ck_assert_int_lt(retained_count, COUNT(retained));
    text_add(&text, "", 0);
    retained[retained_count++] = text;
    return text.data;
}

static void enter_folder(void) {
    char folder[] = TESTS_FOLDER "/scratch-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && mkdir("home", 0777) == 0 && chdir("home") == 0);
    ck_assert_int_eq(symlink(MOTE_SOURCE_DIR "/examples", "examples"), 0);

    Text path = {0};
    text_print(&path, "%s:%s", COMMAND_FOLDER, getenv("PATH"));
    setenv("PATH", retain(path), 1);
    setenv("XDG_CACHE_HOME", TESTS_FOLDER "/cache", 1);
    setenv("LC_ALL", "C", 1);
}

static int run_bash(const char *line) {
    pid_t child = fork();
    if (child == 0) {
        if (freopen("/dev/null", "r", stdin) && freopen("../out", "w", stdout) && freopen("../err", "w", stderr)) {
            execlp("bash", "bash", "-e", "-o", "pipefail", "-c", line, (char *)NULL);
        }
        _exit(127);
    }
    int status = 0;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void leave_folder(void) {
    ck_assert_int_eq(run_bash("rm -rf \"$(cd .. && pwd)\""), 0);
    while (retained_count > 0) {
        text_release(&retained[--retained_count]);
    }
}

void shell_add_fixture(TCase *tests) { tcase_add_checked_fixture(tests, enter_folder, leave_folder); }

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

ShellResult shell(const char *format, ...) {
    char line[2048];
    va_list values;
    va_start(values, format);
    ck_assert_int_lt(vsnprintf(line, sizeof line, format, values), (int)sizeof line);
    va_end(values);

    Text copy = {0};
    text_print(&copy, "%s", line);
    int status = run_bash(line);
    return (ShellResult){retain(copy), status, retain(text_read_file("../out")), retain(text_read_file("../err"))};
}

const char *output_of(ShellResult result) {
    ck_assert_msg(result.status == 0 && result.err[0] == '\0', "%s\nended with %d:\n%.1000s%.1000s", result.line,
                  result.status, result.out, result.err);
    return result.out;
}

void expect_output(const char *line, const char *expected) {
    const char *out = output_of(shell("%s", line));
    ck_assert_msg(strcmp(out, expected) == 0, "%s\nprinted:\n%.1000s\nbut should print:\n%.1000s", line, out, expected);
}

void expect_same_output(const char *line, const char *other_line) {
    const char *expected = output_of(shell("%s", other_line));
    ck_assert_msg(expected[0] != '\0', "%s printed nothing", other_line);
    expect_output(line, expected);
}

void expect_failed(ShellResult result, int status, const char *message) {
    ck_assert_msg(result.status == status && result.out[0] == '\0' && strstr(result.err, message),
                  "%s\nshould end with %d and \"%s\", but ended with %d:\n%.1000s%.1000s", result.line, status, message,
                  result.status, result.out, result.err);
}

void expect_failure(const char *line, int status, const char *message) {
    expect_failed(shell("%s", line), status, message);
}

void expect_contains(const char *text, const char *part) {
    ck_assert_msg(strstr(text, part), "\"%s\" is not in:\n%.2000s", part, text);
}
