// Draws the progress line, with a carriage return and the ANSI code that erases the rest of a line.
#include "cli/support/progress.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 0.3 // Work that ends sooner than this shows no line.
#define REDRAW_SECONDS 0.1

double clock_seconds(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool can_redraw(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

ProgressLine progress_begin(const char *activity, uint64_t total) {
    double now = clock_seconds();
    return (ProgressLine){activity, total, .enabled = can_redraw(), .start = now, .next_redraw = now + QUIET_SECONDS};
}

void progress_update(ProgressLine *progress, uint64_t done) {
    assert(!progress->enabled || done <= progress->total);
    if (!progress->enabled || done == 0) {
        return;
    }
    double now = clock_seconds();
    if (now >= progress->next_redraw) {
        double left = (now - progress->start) * (double)(progress->total - done) / (double)done;
        fprintf(stderr, "\r%s: step %" PRIu64 " of %" PRIu64 ", about %.0f s left\033[K", progress->activity, done,
                progress->total, left);
        (void)fflush(stderr);
        progress->visible = true;
        progress->next_redraw = now + REDRAW_SECONDS;
    }
}

void progress_hide_for_stdout(ProgressLine *progress) {
    if (progress->visible && isatty(STDOUT_FILENO)) {
        progress_end(progress);
    }
}

void progress_end(ProgressLine *progress) {
    if (progress->visible) {
        progress_erase();
        progress->visible = false;
    }
}

void progress_erase(void) {
    if (can_redraw()) {
        fputs("\r\033[K", stderr);
        (void)fflush(stderr);
    }
}

static int compare_ascending(const void *first, const void *second) {
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

void sort_times(double *seconds, size_t count) { qsort(seconds, count, sizeof *seconds, compare_ascending); }
