// Tests that the effects in tests/compatibility/ use every released operator, so that none can change its bits unseen.
//
// An operator that was appended since the last release is in no frozen effect yet. scripts/freeze sets MOTE_FREEZING,
// which makes the test require those too.
#include <glob.h>
#include <stdlib.h>

#include "tests/support/suite.h"
#include "tests/support/text.h"
#include "vm/effect.h"

enum { OPERATORS_OF_FIRST_RELEASE = 91 };

static void mark_operators(const char *path, bool *used) {
    Text file = text_read_file(path);
    MoteError error = {0};
    MoteEffect *effect = mote_effect_load(file.data, file.size, NULL, &error);
    ck_assert_msg(effect != NULL, "%s: %s", path, error.message);
    for (const MoteStage *stage = effect->stages; stage < effect->stages + effect->stage_count; stage++) {
        for (uint32_t i = 0; stage->kind != MOTE_STAGE_RENDER && i < stage->body.instruction_count; i++) {
            // An operator counts only in a stage that the back end's own kernels run, unless it is for the host alone.
            MoteOp op = stage->body.instructions[i].op;
            used[op] |= !mote_stage_runs_on_host(stage) || mote_op_info(op)->stages == MOTE_STAGES_EMITTER_UPDATE;
        }
    }
    mote_effect_destroy(effect);
    text_release(&file);
}

START_TEST(the_frozen_effects_use_every_released_operator) {
    glob_t found;
    ck_assert_int_eq(glob(MOTE_SOURCE_DIR "/tests/compatibility/*/*.mtfx", 0, NULL, &found), 0);
    bool used[MOTE_OP_COUNT] = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        mark_operators(found.gl_pathv[i], used);
    }
    globfree(&found);
    int released = MOTE_OP_COUNT;
    while (!getenv("MOTE_FREEZING") && released > OPERATORS_OF_FIRST_RELEASE && !used[released - 1]) {
        released--;
    }
    for (int op = 0; op < released; op++) {
        ck_assert_msg(used[op], "no frozen effect uses operator %d", op);
    }
}
END_TEST

void add_tests(TCase *tests) { tcase_add_test(tests, the_frozen_effects_use_every_released_operator); }
