// Runs the command as a user does: from a shell, in a folder that holds only `examples`.
#ifndef MOTE_TESTS_CLI_COMMANDS_SHELL_H
#define MOTE_TESTS_CLI_COMMANDS_SHELL_H

#include "tests/support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Gives each test a fresh folder. The folder of a failed test is left in the build folder for inspection.
void shell_add_fixture(TCase *tests);

void write_file(const char *path, const char *text);

// The strings stay valid until the test ends.
typedef struct ShellResult {
    const char *line;
    int status;
    const char *out;
    const char *err;
} ShellResult;

// Runs a line of Bash, in which any command that fails ends the line with its status.
__attribute__((format(printf, 1, 2))) ShellResult shell(const char *format, ...);

// Checks that the line succeeded with nothing on standard error, and returns its standard output.
const char *output_of(ShellResult result);
void expect_output(const char *line, const char *expected);
void expect_same_output(const char *line, const char *other_line);
// These two check that the line exits with `status`, prints nothing to standard output, and prints `message` somewhere
// on standard error.
void expect_failed(ShellResult result, int status, const char *message);
void expect_failure(const char *line, int status, const char *message);
void expect_contains(const char *text, const char *part);

#endif
