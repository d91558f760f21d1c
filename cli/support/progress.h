// A line on the terminal that shows how far long work has come.
#ifndef MOTE_CLI_SUPPORT_PROGRESS_H
#define MOTE_CLI_SUPPORT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct ProgressLine {
    const char *activity;
    uint64_t total;
    bool enabled;
    bool visible;
    double start;
    double next_redraw;
} ProgressLine;

// Seconds since some fixed moment.
double clock_seconds(void);

// Nothing shows unless standard error is a terminal, and the work takes a while.
ProgressLine progress_begin(const char *activity, uint64_t total);
void progress_update(ProgressLine *progress, uint64_t done);
// Call it before printing to standard output, which may be the same terminal. A later update brings the line back.
void progress_hide_for_stdout(ProgressLine *progress);
void progress_end(ProgressLine *progress);

// Clears the terminal's line, for a message that cannot tell whether progress is showing.
void progress_erase(void);

#endif
