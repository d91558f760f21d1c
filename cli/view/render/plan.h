// What mote render is to make: which steps it draws, and the files that they go to.
#ifndef MOTE_CLI_VIEW_RENDER_PLAN_H
#define MOTE_CLI_VIEW_RENDER_PLAN_H

#include "cli/view/scene/view.h"

typedef enum ShootKind { SHOOT_STILL, SHOOT_SEQUENCE, SHOOT_ANIMATION, SHOOT_SHEET } ShootKind;

typedef struct Shoot {
    ShootKind kind;
    const char *path;
    Size sheet; // Columns and rows.

    // The frames are spread evenly over `span` steps, which follow the first `skip`.
    uint64_t skip;
    uint64_t span;
    uint64_t frame_count;
    uint64_t first_frame; // Of those to write, counted from 1.
    uint64_t last_frame;
} Shoot;

// Where --steps is not given, it may lengthen the scenario to fit.
Shoot shoot_parse(const Arguments *arguments, Scenario *scenario);

// How many steps are taken before a frame is drawn.
uint64_t shoot_step(const Shoot *shoot, uint64_t frame);
// The file that a frame goes to, for the caller to free.
char *shoot_path(const Shoot *shoot, uint64_t frame);

#endif
