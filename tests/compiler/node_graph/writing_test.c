// Tests the output of mote_write_graph.
#define _POSIX_C_SOURCE 200809L
#include <glob.h>
#include <string.h>

#include "compiler/node_graph/kinds.h"
#include "tests/compiler/node_graph/kit.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

#define EVERYTHING MOTE_SOURCE_DIR "/tests/compiler/node_graph/everything.mote"

static void assert_contains(const char *text, const char *part) {
    Text wanted = quoted(part);
    ck_assert_msg(strstr(text, wanted.data) != NULL, "no %s in:\n%.1500s", wanted.data, text);
    text_release(&wanted);
}

static glob_t find_examples(void) {
    glob_t files = {0};
    glob(EXAMPLE("*.mote"), 0, NULL, &files);
    glob(EVERYTHING, GLOB_APPEND, NULL, &files);
    return files;
}

static uint64_t hash_of(MoteCompileDesc source) { return play_to_hash(source, 2, 0.05f); }

START_TEST(an_example_and_its_graph_give_one_hash) {
    glob_t files = find_examples();
    MoteCompileDesc source = source_file(files.gl_pathv[_i]);
    assert_survives_graph(source);
    MoteBytes graph = write_graph(source, &(MoteGraphDesc){.keep_imports = true});
    ck_assert_uint_eq(hash_of(source), hash_of(with_graph(source, graph.data)));
    mote_bytes_release(&graph);
    globfree(&files);
}
END_TEST

// command_test.c validates the graph of everything.mote against the schema.
START_TEST(every_kind_of_node_is_documented_and_tried) {
    Text manual = text_read_file(MOTE_SOURCE_DIR "/docs/graphs.md");
    Text schema = text_read_file(MOTE_SOURCE_DIR "/docs/graph.schema.json");
    MoteBytes graph = write_graph(source_file(EVERYTHING), NULL);
    for (uint32_t i = 0; mote_node_kind(i); i++) {
        const GraphNodeKind *kind = mote_node_kind(i);
        Text words[3] = {0};
        text_print(&words[0], "`%s`", kind->name);
        text_print(&words[1], "'%s'", kind->name);
        text_print(&words[2], "'kind': '%s'", kind->name);
        assert_contains(manual.data, words[0].data);
        assert_contains(schema.data, words[1].data);
        if (kind->syntax != SYNTAX_LITERAL) { // Literals are written into the pins that use them.
            assert_contains(graph.data, words[2].data);
        }
        for (int j = 0; j < COUNT(words); j++) {
            text_release(&words[j]);
        }
    }
    mote_bytes_release(&graph);
    text_release(&schema);
    text_release(&manual);
}
END_TEST

START_TEST(a_variable_is_linked_to_its_users_and_pins_have_types) {
    Text text = twin_of("", "float3 p = Particles.Position; Particles.Velocity = p * p.x;");
    MoteBytes graph = write_graph(source_text(text.data), NULL);
    assert_contains(graph.data, "{'id': 'get1', 'kind': 'get', 'name': 'Particles.Position', 'type': 'float3'}");
    assert_contains(graph.data, "{'id': 'swizzle1', 'kind': 'swizzle', 'member': 'x', 'type': 'float'}");
    assert_contains(graph.data, "{'from': 'declare1.out', 'to': 'multiply1.a'}");
    assert_contains(graph.data, "{'from': 'declare1.out', 'to': 'swizzle1.value'}");
    mote_bytes_release(&graph);
    text_release(&text);
}
END_TEST

START_TEST(a_pin_whose_type_depends_on_the_use_states_none) {
    MoteCompileDesc source = source_text("module Double() { Particles.X = Particles.X * 2; }"
                                         "emitter A { particle_update { int Particles.X; Double(); } }"
                                         "emitter B { particle_update { float2 Particles.X; Double(); } }");
    MoteBytes graph = write_graph(source, NULL);
    assert_contains(graph.data, "{'id': 'get1', 'kind': 'get', 'name': 'Particles.X'}");
    assert_survives_graph(source);
    mote_bytes_release(&graph);
}
END_TEST

START_TEST(editor_data_is_kept_to_the_digit_and_changes_nothing) {
    const char *data =
        "{'at': [1.50, -0.0, 1E3], 'id': 18446744073709551617, 'n\\\\': 'a\\u0000\\'\xc3\xbc', 'nodes': [null]}";
    Text declarations = {0};
    text_print(&declarations,
               "{'editor': 1, 'kind': 'system_spawn', 'graph': {'editor': 2, 'nodes': [{'id': 's', 'kind': 'start'},"
               "{'id': 'd', 'kind': 'declare', 'name': 'System.X', 'type': 'int', 'editor': %s}],"
               "'links': [{'from': 's', 'to': 'd', 'editor': 3, 'bend': 4}]}}",
               data);
    Text text = document_of(declarations.data);
    MoteBytes again = write_graph(source_graph(text.data), NULL);
    const char *kept[] = {data, "'editor': 1", "'editor': 2", "'editor': 3, 'bend': 4"};
    for (int i = 0; i < COUNT(kept); i++) {
        assert_contains(again.data, kept[i]);
    }
    assert_same_program(source_graph(again.data), source_text("system_spawn { int System.X; }"));
    mote_bytes_release(&again);
    text_release(&text);
    text_release(&declarations);
}
END_TEST

static const char *const UNWRITABLE[][2] = {
    {"emitter E { particle_update { Particles.Mass = nothing; } }", "unknown name 'nothing'"},
    {"module Unused() { Drag(1); }", "no form as a node"},
    {"module Unused() { Drag(a: 1, a: 2); }", "no form as a node"},
    {"module Unused() { x = \"text\"; }", "no form as a node"},
    {"module Unused() { f(x) = 1; }", "no form as a node"},
    {"module Unused() { for (int j in 5) { } }", "no form as a node"},
    {"emitter E { render sprites(material: \"caf\xe9\"); }", "not UTF-8"},
};

START_TEST(what_no_graph_can_hold_is_refused) {
    MoteCompileDesc source = source_text(UNWRITABLE[_i][0]);
    MoteBytes text;
    MoteError error;
    ck_assert(!mote_write_graph(&source, NULL, &text, &error));
    ck_assert_msg(strstr(error.message, UNWRITABLE[_i][1]) != NULL, "%s", error.message);
    ck_assert_ptr_null(text.data);
}
END_TEST

void add_tests(TCase *tests) {
    glob_t files = find_examples();
    tcase_add_loop_test(tests, an_example_and_its_graph_give_one_hash, 0, (int)files.gl_pathc);
    globfree(&files);
    tcase_add_test(tests, every_kind_of_node_is_documented_and_tried);
    tcase_add_test(tests, a_variable_is_linked_to_its_users_and_pins_have_types);
    tcase_add_test(tests, a_pin_whose_type_depends_on_the_use_states_none);
    tcase_add_test(tests, editor_data_is_kept_to_the_digit_and_changes_nothing);
    tcase_add_loop_test(tests, what_no_graph_can_hold_is_refused, 0, COUNT(UNWRITABLE));
}
