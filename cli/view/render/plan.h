// The plan of mote render: the steps after which it draws a frame, and the files that the frames go to.
#ifndef MOTE_CLI_VIEW_RENDER_PLAN_H
#define MOTE_CLI_VIEW_RENDER_PLAN_H

#include "cli/view/scene/view.h"

// The output is one picture, a numbered file for each frame, an animated WebP, or a flipbook sheet of tiles.
typedef enum RenderKind { RENDER_STILL, RENDER_SEQUENCE, RENDER_ANIMATION, RENDER_SHEET } RenderKind;

typedef struct RenderPlan {
    RenderKind kind;
    const char *path;
    Extent sheet; // The number of columns and rows of a sheet.

    // The frames are spread evenly over `span` steps, which follow the first `skip`.
    uint64_t skip;
    uint64_t span;
    uint64_t frame_count;
    uint64_t first_frame; // The first frame to write, counted from 1.
    uint64_t last_frame;  // The last frame to write.
} RenderPlan;

// Parses the output flags. If --steps is not given, this may lengthen the scenario to fit the frames.
RenderPlan render_plan_parse(const Arguments *arguments, Scenario *scenario);

// Returns the number of steps that are taken before `frame` is drawn.
uint64_t render_plan_step(const RenderPlan *plan, uint64_t frame);
// Returns the path of the file that `frame` goes to, for the caller to free.
char *render_plan_path(const RenderPlan *plan, uint64_t frame);

#endif
