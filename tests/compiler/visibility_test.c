// Tests what an effect says about its bounds and about dropping records, as the loader gives it.
#include "tests/compiler/asset_kit.h"
#include "tests/support/suite.h"
#include "vm/effect.h"

static void assert_box(const MoteBox *box, MoteBox expected) {
    ck_assert_ptr_nonnull(box);
    for (int axis = 0; axis < 3; axis++) {
        ck_assert(box->min[axis] == expected.min[axis] && box->max[axis] == expected.max[axis]);
    }
}

START_TEST(an_emitter_has_its_own_bounds_or_else_the_effects) {
    MoteEffect *effect = compile_effect(source_text("emitter A { bounds(min: float3(-5, 1, 1), max: 2); } event Hit;"
                                                    "emitter B { } bounds(min: -1, max: float3(1, 3, 1));"));
    assert_box(mote_effect_bounds(effect, 0), (MoteBox){{-5, 1, 1}, {2, 2, 2}});
    ck_assert_ptr_null(mote_effect_bounds(effect, 1));
    assert_box(mote_effect_bounds(effect, 2), (MoteBox){{-1, -1, -1}, {1, 3, 1}});
    ck_assert_ptr_null(mote_effect_bounds(effect, 3));
    assert_box(mote_effect_bounds(effect, MOTE_NONE), (MoteBox){{-5, -1, -1}, {2, 3, 2}});
    mote_effect_destroy(effect);
}
END_TEST

START_TEST(an_effect_has_bounds_only_if_every_emitter_has) {
    MoteEffect *effect = compile_effect(source_text("emitter A { bounds(min: 1, max: 2); } emitter B { }"));
    assert_box(mote_effect_bounds(effect, 0), (MoteBox){{1, 1, 1}, {2, 2, 2}});
    ck_assert_ptr_null(mote_effect_bounds(effect, 1));
    ck_assert_ptr_null(mote_effect_bounds(effect, MOTE_NONE));
    mote_effect_destroy(effect);
}
END_TEST

static const struct {
    const char *body;
    const char *type; // The type of the stream named Visible, or NULL if there is none.
    bool drops;
} RENDERS[] = {
    {"", NULL, false},
    {"Render.Color.a = Render.Visible ? 1 : 0;", NULL, false},
    {"Render.Visible = Particles.ID > 0;", "bool", true},
    {"float Render.A = 1; if (Particles.ID > 0) Render.Visible = false; int Render.Z;", "bool", true},
    {"bool Render.Visible = false;", "bool", false},
    {"Render.Visible = false; bool Render.Visible;", "bool", false},
    {"Render.Visible = 0.5; float Render.Visible;", "float", false},
    {"Render.Visible.Far = 1; int Render.Visible.Far;", NULL, false},
};

START_TEST(only_the_built_in_visible_drops_records) {
    Text text = {0};
    text_print(&text, "emitter E { render sprites { %s } }", RENDERS[_i].body);
    MoteEffect *effect = compile_effect(source_text(text.data));
    const MoteVariable *stream = mote_layout_find(&mote_effect_renderer(effect, 0)->streams, "Visible");
    ck_assert_pstr_eq(stream ? mote_type_name(stream->type) : NULL, RENDERS[_i].type);
    ck_assert_uint_eq(effect->stages[effect->stage_count - 1].visible_slot,
                      stream && RENDERS[_i].drops ? stream->slot : MOTE_NONE);
    assert_survives_disassembly(source_text(text.data));
    mote_effect_destroy(effect);
    text_release(&text);
}
END_TEST

// The section holds a flag, the two corners, and the slot of the render stage.
static const struct {
    uint32_t word;
    uint32_t value;
    const char *reason;
} DAMAGE[] = {
    {0, 2, "there is no flag 2"},  {1, 0x40000000, "not finite and in order"}, {4, 0x7f800000, "not finite"},
    {6, 0x7fc00000, "not finite"}, {7, 0, "is not its bool Visible"},          {7, 1000, "is not its bool Visible"},
};

START_TEST(the_loader_checks_bounds_and_the_visible_slot) {
    MoteBytes bytes =
        compile_bytes(source_text("emitter E { bounds(min: 0, max: 1); render sprites { Render.Visible = false; } }"));
    assert_damage_is_refused(bytes, "VISI", DAMAGE[_i].word, DAMAGE[_i].value, DAMAGE[_i].reason);
    mote_bytes_release(&bytes);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_emitter_has_its_own_bounds_or_else_the_effects);
    tcase_add_test(tests, an_effect_has_bounds_only_if_every_emitter_has);
    tcase_add_loop_test(tests, only_the_built_in_visible_drops_records, 0, COUNT(RENDERS));
    tcase_add_loop_test(tests, the_loader_checks_bounds_and_the_visible_slot, 0, COUNT(DAMAGE));
}
