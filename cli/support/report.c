// Prints the command's messages, and exits on failure.
#include "cli/support/report.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/progress.h"

__attribute__((format(printf, 2, 0))) static void print_message(const char *severity, const char *format,
                                                                va_list values) {
    char message[4096];
    vsnprintf(message, sizeof message, format, values);
    progress_erase();
    fprintf(stderr, "mote: %s: ", severity);
    print_sanitized(stderr, message);
    fputc('\n', stderr);
}

// Skips the exit handlers, since a back end's threads and an OpenCL driver may still be at work.
static _Noreturn void exit_now(int status) {
    (void)fflush(NULL);
    _Exit(status);
}

void warn(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_message("warning", format, values);
    va_end(values);
}

void print_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_message("error", format, values);
    va_end(values);
}

void fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_message("error", format, values);
    va_end(values);
    exit_now(EXIT_FAILURE);
}

void fail_usage(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_message("error", format, values);
    va_end(values);
    exit_now(EXIT_USAGE);
}

void require(bool succeeded, const MoteError *error) {
    if (!succeeded) {
        fail("%s", error->message);
    }
}

void flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail("cannot write to standard output: %s", strerror(errno));
    }
}

void print_and_release(MoteBytes *bytes) {
    fwrite(bytes->data, 1, bytes->size, stdout);
    flush_output();
    mote_bytes_release(bytes);
}
