// Warnings, errors, and exiting on failure.
#ifndef MOTE_CLI_SUPPORT_REPORT_H
#define MOTE_CLI_SUPPORT_REPORT_H

#include "cli/support/print.h"
#include "mote/base.h"

enum { EXIT_USAGE = 2 }; // The command line is wrong, whatever the files hold.

// Each of these prints one line to standard error, after "mote: warning: " or "mote: error: ".
PRINTF_LIKE(1) void warn(const char *format, ...);
PRINTF_LIKE(1) void print_error(const char *format, ...);

// These print an error and exit, with EXIT_FAILURE and EXIT_USAGE respectively. No cleanup is needed first, because
// replace_file never leaves a partial file.
PRINTF_LIKE(1) _Noreturn void fail(const char *format, ...);
PRINTF_LIKE(1) _Noreturn void fail_usage(const char *format, ...);

// Fails with the message of `error` unless a call into the library succeeded.
void require(bool succeeded, const MoteError *error);
// Flushes standard output, and fails if anything that was printed there could not be written.
void flush_output(void);
// Prints a library's result to standard output, and releases the result.
void print_and_release(MoteBytes *bytes);

#endif
