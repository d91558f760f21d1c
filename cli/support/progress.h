// A progress line on standard error for long work, and the clock that times the work.
#ifndef MOTE_CLI_SUPPORT_PROGRESS_H
#define MOTE_CLI_SUPPORT_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ProgressLine {
    const char *activity; // The label, such as "running".
    uint64_t total;       // The number of steps in the whole work.
    bool enabled;         // Standard error is a terminal that can redraw a line.
    bool visible;         // The line is on the screen.
    double start;         // The clock time at which the work began.
    double next_redraw;   // The clock time before which updates draw nothing.
} ProgressLine;

// Returns the time of a monotonic clock, in seconds.
double clock_seconds(void);
// Sorts durations, shortest first.
void sort_times(double *seconds, size_t count);

// The line appears only if standard error is a terminal and the work takes a while.
ProgressLine progress_begin(const char *activity, uint64_t total);
void progress_update(ProgressLine *progress, uint64_t done);
// Erases the line if standard output is a terminal too. Call this before printing there. A later update redraws the
// line.
void progress_hide_for_stdout(ProgressLine *progress);
void progress_end(ProgressLine *progress);

// Erases the terminal's current line. Messages use this, since they cannot tell whether a progress line is showing.
void progress_erase(void);

#endif
