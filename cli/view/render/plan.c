// Turns the output flags of mote render into a plan.
#include "cli/view/render/plan.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/numbers.h"
#include "cli/support/report.h"

enum { MAX_TILES = 256, MAX_NUMBER_LENGTH = 100 };

// Returns the first "%d" or "%04d" in a path, or NULL. Any other percent sign is part of the name.
static const char *find_number(const char *path) {
    for (const char *at = path; (at = strchr(at, '%')); at++) {
        size_t digits = strspn(at + 1, "0123456789");
        if (digits <= 2 && at[1 + digits] == 'd') {
            return at;
        }
    }
    return NULL;
}

static void reject_flag(const Arguments *arguments, const char *flag, const char *reason) {
    if (flag_value(arguments, flag)) {
        fail_usage("%s %s", flag, reason);
    }
}

static RenderKind parse_kind(const Arguments *arguments, const char *path) {
    if (!path) {
        fail_usage("render needs a file to write, as in: -o picture.png");
    }
    if (!has_extension(path, ".png") && !has_extension(path, ".webp")) {
        fail_usage("cannot tell what to write to '%s': a picture's name ends in .png or .webp", path);
    }
    if (has_extension(path, ".png")) {
        reject_flag(arguments, "--quality", "is for WebP; a PNG is always lossless");
    }
    const char *number = find_number(path);
    if (number && find_number(number + 1)) {
        fail_usage("'%s' has two places for the frame's number", path);
    }
    if (number) {
        reject_flag(arguments, "--sheet", "makes one picture, whose name needs no frame number");
        return RENDER_SEQUENCE;
    }
    if (flag_value(arguments, "--sheet")) {
        return RENDER_SHEET;
    }
    return has_extension(path, ".webp") ? RENDER_ANIMATION : RENDER_STILL;
}

static void parse_steps(RenderPlan *plan, const Arguments *arguments, Scenario *scenario) {
    uint64_t every = (uint64_t)flag_integer(arguments, "--every", 1, MAX_STEP, 1);
    uint64_t tiles = (uint64_t)plan->sheet.width * plan->sheet.height;
    plan->skip = (uint64_t)flag_integer(arguments, "--skip", 0, MAX_STEP, 0);
    if (!flag_value(arguments, "--steps")) {
        scenario->steps = plan->skip + (tiles > scenario->steps ? tiles : scenario->steps);
    }
    if (scenario->steps < plan->skip + every) {
        fail_usage("there is no frame to draw: the first would come after step %" PRIu64 ", but --steps is %" PRIu64,
                   plan->skip + every, scenario->steps);
    }
    plan->frame_count = (scenario->steps - plan->skip) / every;
    plan->span = plan->frame_count * every;
    if (plan->kind == RENDER_SHEET) {
        reject_flag(arguments, "--every", "is not for a sheet, whose frames are spread over all steps");
        reject_flag(arguments, "--frames", "is not for a sheet, which is drawn whole");
        plan->frame_count = tiles;
    }
}

static void parse_range(RenderPlan *plan, const Arguments *arguments) {
    const char *text = flag_value(arguments, "--frames");
    int64_t range[2] = {1, (int64_t)plan->frame_count};
    if (text && !(parse_integer_pair(text, ":-", 1, range[1], range) && range[0] <= range[1])) {
        fail_usage("--frames takes FIRST:LAST within 1:%" PRIu64 ", not '%s'", plan->frame_count, text);
    }
    plan->first_frame = (uint64_t)range[0];
    plan->last_frame = (uint64_t)range[1];
}

RenderPlan render_plan_parse(const Arguments *arguments, Scenario *scenario) {
    const char *path = flag_value(arguments, "--output");
    RenderPlan plan = {parse_kind(arguments, path), path,
                       .sheet = flag_size(arguments, "--sheet", MAX_TILES, (Extent){0})};
    if (plan.kind == RENDER_STILL) {
        static const char *const flags[] = {"--skip", "--every", "--frames"};
        for (size_t i = 0; i < sizeof flags / sizeof flags[0]; i++) {
            reject_flag(arguments, flags[i], "is for several frames: write to NAME.webp or NAME%04d.png");
        }
        plan.span = scenario->steps;
        plan.frame_count = 1;
    } else {
        parse_steps(&plan, arguments, scenario);
    }
    parse_range(&plan, arguments);
    return plan;
}

uint64_t render_plan_step(const RenderPlan *plan, uint64_t frame) {
    assert(frame >= 1 && frame <= plan->frame_count);
    uint64_t count = plan->frame_count;
    // This is skip + ceil(frame * span / count), split up so that the product stays small.
    return plan->skip + frame * (plan->span / count) + (frame * (plan->span % count) + count - 1) / count;
}

char *render_plan_path(const RenderPlan *plan, uint64_t frame) {
    const char *path = plan->path;
    const char *number = find_number(path);
    if (!number) {
        return copy_string(path);
    }
    char *end = NULL;
    int width = (int)strtol(number + 1, &end, 10);
    size_t size = strlen(path) + MAX_NUMBER_LENGTH;
    char *named = allocate(size, 1);
    snprintf(named, size, "%.*s%0*" PRIu64 "%s", (int)(number - path), path, width, frame, end + 1);
    return named;
}
