// What mote render is to make: which steps it draws, and the files that they go to.
#ifndef MOTE_CLI_VIEW_RENDER_PLAN_H
#define MOTE_CLI_VIEW_RENDER_PLAN_H

#include "cli/view/scene/view.h"

typedef enum RenderKind { RENDER_STILL, RENDER_SEQUENCE, RENDER_ANIMATION, RENDER_SHEET } RenderKind;

typedef struct RenderPlan {
    RenderKind kind;
    const char *path;
    Extent sheet; // Columns and rows.

    // The frames are spread evenly over `span` steps, which follow the first `skip`.
    uint64_t skip;
    uint64_t span;
    uint64_t frame_count;
    uint64_t first_frame; // Of those to write, counted from 1.
    uint64_t last_frame;
} RenderPlan;

// Where --steps is not given, it may lengthen the scenario to fit.
RenderPlan render_plan_parse(const Arguments *arguments, Scenario *scenario);

// How many steps are taken before a frame is drawn.
uint64_t render_plan_step(const RenderPlan *plan, uint64_t frame);
// The file that a frame goes to, for the caller to free.
char *render_plan_path(const RenderPlan *plan, uint64_t frame);

#endif
