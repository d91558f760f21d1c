// What the command says, and how it gives up.
#ifndef MOTE_CLI_SUPPORT_REPORT_H
#define MOTE_CLI_SUPPORT_REPORT_H

#include "cli/support/print.h"
#include "mote/base.h"

enum { EXIT_USAGE = 2 }; // The command line is wrong whatever the files hold.

// One line each, after "mote: warning: " or "mote: error: ".
PRINTF_LIKE(1) void warn(const char *format, ...);
PRINTF_LIKE(1) void print_error(const char *format, ...);

// These complain and exit, with EXIT_FAILURE and EXIT_USAGE. Nothing needs undoing first: see replace_file.
PRINTF_LIKE(1) _Noreturn void fail(const char *format, ...);
PRINTF_LIKE(1) _Noreturn void fail_usage(const char *format, ...);

// Fails with the message of `error` unless a call into the library succeeded.
void require(bool succeeded, const MoteError *error);
// Fails if anything that was printed to standard output could not be written.
void flush_output(void);
// Prints what the library made to standard output, and releases it.
void print_and_release(MoteBytes *bytes);

#endif
