// Tests that deep, long and huge graphs either run or are refused with the name of a limit.
#include <stdlib.h>
#include <string.h>

#include "tests/compiler/node_graph/kit.h"
#include "tests/runtime/player/ledger.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

// A chain of nodes: n0 is `first`, n1 and onward are copies of `node`, and `last` ends it. `links` is repeated for each
// copy, with # for that copy and < for the node before it. In `last_links`, # stands for the final copy.
typedef struct Chain {
    const char *first, *node, *links;
    const char *last, *last_links;
} Chain;

static void add_numbered(Text *text, const char *pattern, int number) {
    for (; *pattern; pattern++) {
        if (*pattern == '<' || *pattern == '#') {
            text_print(text, "n%d", number - (*pattern == '<'));
        } else {
            text_add(text, pattern, 1);
        }
    }
}

static Text write_chain(Chain chain, int length) {
    Text nodes = {0};
    Text links = {0};
    text_print(&nodes, "{'id': 'n0', %s}, {'id': 'last', %s}", chain.first, chain.last);
    for (int i = 1; i <= length; i++) {
        text_print(&nodes, ",\n{'id': 'n%d', %s}", i, chain.node);
        add_numbered(&links, chain.links, i);
    }
    add_numbered(&links, chain.last_links, length);
    Text text = effect_of("", (Body){nodes.data, links.data});
    text_release(&nodes);
    text_release(&links);
    return text;
}

static void assert_mass(Text text, double mass) {
    Play play = play_begin(source_graph(text.data), configuration_fastest());
    play_steps(&play, 1, 1);
    ck_assert_double_eq(play_read(&play, "E", "Mass").at[0], mass);
    play_end(&play);
    text_release(&text);
}

static void assert_refused(Text text, const char *words) {
    MoteCompileDesc source = source_graph(text.data);
    MoteError error;
    ck_assert(!mote_compile(&source, &(MoteBytes){0}, &error));
    ck_assert_msg(strstr(error.message, words) != NULL, "%s", error.message);
    text_release(&text);
}

#define GET_MASS "'kind': 'get', 'name': 'Particles.Mass'"
#define SET_MASS "'kind': 'set', 'name': 'Particles.Mass'"
#define GROW SET_MASS ", 'operator': 'add', 'inputs': {'value': 1}"

// As a tree this would have 2^100 leaves.
START_TEST(sharing_does_not_multiply_the_work) {
    assert_mass(
        write_chain((Chain){GET_MASS, "'kind': 'add'", "<>#.a <>#.b ", SET_MASS, "start>last #>last.value"}, 100),
        0x1p100);
}
END_TEST

START_TEST(long_sums_and_flows_do_not_count_as_nesting) {
    Chain sum = {GET_MASS, "'kind': 'add', 'inputs': {'b': 1}", "<>#.a ", SET_MASS, "start>last #>last.value"};
    assert_mass(write_chain(sum, 20000), 20001);
    assert_mass(write_chain((Chain){GROW, GROW, "<># ", GROW, "start>n0 #>last"}, 20000), 20003);
}
END_TEST

START_TEST(a_chain_of_values_has_a_limit) {
    Chain chain = {GET_MASS, "'kind': 'add', 'inputs': {'a': 1}", "<>#.b ", SET_MASS, "start>last #>last.value"};
    assert_mass(write_chain(chain, 2046), 2047);
    assert_refused(write_chain(chain, 2047), "limit of 2048");
    assert_refused(write_chain(chain, 50000), "limit of 2048");
}
END_TEST

START_TEST(flows_nest_256_deep) {
    Chain blocks = {"'kind': 'block'", "'kind': 'block'", "<.body># ", GROW, "start>n0 #.body>last"};
    assert_mass(write_chain(blocks, 254), 2);
    assert_refused(write_chain(blocks, 255), "limit of 256");
    assert_refused(write_chain(blocks, 50000), "limit of 256");
}
END_TEST

START_TEST(a_chain_of_elses_has_its_own_limit) {
    const char *never = "'kind': 'branch', 'inputs': {'test': false}";
    Chain elses = {never, never, "<.else># ", GROW, "start>n0 #.else>last"};
    assert_mass(write_chain(elses, 1023), 2);
    assert_refused(write_chain(elses, 1024), "limit of 1024");
}
END_TEST

START_TEST(a_long_cycle_is_found) {
    assert_refused(write_chain((Chain){"'kind': 'not'", "'kind': 'not'", "<>#.a ", GROW, "start>last #>n0.a"}, 50000),
                   "cycle");
    assert_refused(write_chain((Chain){GROW, GROW, "<># ", GROW, "start>last #>n0"}, 50000), "cycle");
}
END_TEST

static Text nested_editor_data(size_t depth) {
    Text text = quoted("{'format': 'mote-graph', 'version': 1, 'declarations': [], 'editor': ");
    text_repeat(&text, "[", depth - 1);
    text_repeat(&text, "]", depth - 1);
    text_print(&text, "}");
    return text;
}

START_TEST(json_nests_256_deep) {
    Text text = nested_editor_data(256);
    MoteBytes again = write_graph(source_graph(text.data), NULL);
    mote_effect_destroy(compile_effect(source_graph(again.data)));
    assert_refused(nested_editor_data(257), "limit of 256");
    assert_refused(nested_editor_data(100000), "limit of 256");
    mote_bytes_release(&again);
    text_release(&text);
}
END_TEST

START_TEST(a_document_has_a_largest_size) {
    enum { LARGEST = 128 << 20 };
    Text text = {.data = malloc(LARGEST + 2)};
    ck_assert_ptr_nonnull(text.data);
    memset(text.data, ' ', LARGEST + 1);
    text.data[LARGEST + 1] = '\0';
    text.data[0] = '?';
    MoteCompileDesc source = source_graph(text.data);
    MoteError error;
    source.source_size = LARGEST;
    ck_assert(!mote_compile(&source, &(MoteBytes){0}, &error) && strstr(error.message, "not JSON") != NULL);
    assert_refused(text, "limit of 128 MiB");
}
END_TEST

START_TEST(long_source_has_a_graph) {
    Text text = {0};
    text_print(&text, "system_update { int System.X = Engine.Step");
    text_repeat(&text, " + Engine.Seed", 10000);
    text_print(&text, "; ");
    text_repeat(&text, "if (System.X == 0) System.X = 1; else ", 1000);
    text_print(&text, "System.X++; }");
    assert_survives_graph(source_text(text.data));
    text_release(&text);
}
END_TEST

START_TEST(any_allocation_may_fail) {
    MoteCompileDesc source = source_file(_i == 0 ? EXAMPLE("fountain.json") : EXAMPLE("boids.mote"));
    MoteGraphDesc desc = {.format = _i == 0 ? MOTE_GRAPH_DOT : MOTE_GRAPH_JSON};
    bool written = false;
    for (size_t call = 1; !written; call++) {
        Ledger ledger = {.failing_call = call};
        MoteBytes text;
        MoteError error;
        source.allocator = ledger_allocator(&ledger);
        written = mote_write_graph(&source, &desc, &text, &error);
        ck_assert(written ? call > 1 : error.status == MOTE_ERROR_MEMORY);
        mote_bytes_release(&text);
        ck_assert_uint_eq(ledger.bytes, 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, sharing_does_not_multiply_the_work);
    tcase_add_test(tests, long_sums_and_flows_do_not_count_as_nesting);
    tcase_add_test(tests, a_chain_of_values_has_a_limit);
    tcase_add_test(tests, flows_nest_256_deep);
    tcase_add_test(tests, a_chain_of_elses_has_its_own_limit);
    tcase_add_test(tests, a_long_cycle_is_found);
    tcase_add_test(tests, json_nests_256_deep);
    tcase_add_test(tests, a_document_has_a_largest_size);
    tcase_add_test(tests, long_source_has_a_graph);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, 2);
}
