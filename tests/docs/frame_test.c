// Tests that the frame on the embedding page is that of the example, and that it plays.
#include <string.h>

#include "examples/embed/frame.h"
#include "tests/support/compile.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

typedef struct Engine {
    size_t sounds;
    size_t uploaded;
    size_t drawn;
} Engine;

void engine_play_sounds(void *engine, const MoteNotice *notice) { ((Engine *)engine)->sounds += notice->record_count; }

void engine_upload(void *engine, const void *records, size_t size) {
    ck_assert(records || size == 0);
    ((Engine *)engine)->uploaded += size;
}

void engine_draw(void *engine, const MoteDrawBatch *batch) { ((Engine *)engine)->drawn += batch->particle_count; }

START_TEST(the_page_shows_the_example) {
    Text page = text_read_file(MOTE_SOURCE_DIR "/docs/embedding.md");
    Text example = text_read_file(MOTE_SOURCE_DIR "/examples/embed/frame.c");
    ck_assert_ptr_nonnull(strstr(page.data, strstr(example.data, "bool play_frame")));
    text_release(&page);
    text_release(&example);
}
END_TEST

// Two one-shots start, and one of them is behind the camera. Each has 5 particles, which are drawn in two frames.
START_TEST(a_frame_draws_what_the_camera_sees_and_destroys_what_has_finished) {
    MoteEffect *effect = compile_effect(
        source_text("event Pop { float3 Position; }\n"
                    "emitter A(capacity: 5) {\n"
                    "    emitter_update { spawn(5); finish; }\n"
                    "    particle_spawn { Particles.Lifetime = 0.25; }\n"
                    "    particle_update { if (!Particles.Alive) send Pop(Position: Particles.Position); }\n"
                    "    render sprites { }\n"
                    "}"));
    MoteError error;
    MoteWorld *world = mote_world_create(NULL, &error);
    MoteDrawList *list = mote_draw_list_create(NULL, &error);
    Engine engine = {0};
    const Hit hits[] = {{effect, .pose.position = {0, 0, -10}}, {effect, .pose.position = {0, 0, 10}}};
    Frame frame = {0.1f,
                   hits,
                   2,
                   .world_to_camera = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                   .projection = {[0] = 1, [5] = 1, [10] = -1, [11] = -1, [14] = -0.1f},
                   .engine = &engine};
    for (int i = 0; i < 4; i++, frame.hit_count = 0) {
        ck_assert_msg(play_frame(world, list, &frame, &error), "%s", error.message);
    }
    ck_assert_uint_eq(engine.drawn, 10);
    ck_assert_uint_eq(engine.uploaded, engine.drawn * (12 + 4 + 1 + 1) * sizeof(float));
    ck_assert_uint_eq(engine.sounds, 10);
    ck_assert_uint_eq(mote_world_list_instances(world, NULL, NULL, 0), 0);
    mote_draw_list_destroy(list);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_page_shows_the_example);
    tcase_add_test(tests, a_frame_draws_what_the_camera_sees_and_destroys_what_has_finished);
}
