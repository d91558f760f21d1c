// Implements the helpers that convert effects to node graphs and compare the results.
#include "tests/support/graph.h"

#include <check.h>
#include <string.h>

#include "tests/support/text.h"
#include "vm/effect.h"

MoteBytes write_graph(MoteCompileDesc source, const MoteGraphDesc *desc) {
    MoteBytes text = {0};
    MoteError error = {0};
    ck_assert_msg(mote_write_graph(&source, desc, &text, &error), "%s", error.message);
    return text;
}

MoteCompileDesc with_graph(MoteCompileDesc source, const char *text) {
    source.source = text;
    source.source_size = strlen(text);
    source.form = MOTE_SOURCE_GRAPH;
    return source;
}

static Text listing_without_locations(const MoteEffect *effect) {
    MoteBytes assembly = {0};
    ck_assert(mote_effect_disassemble(effect, &assembly, NULL));
    Text listing = {0};
    for (const char *line = assembly.data, *end = NULL; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        if (strncmp(line + strspn(line, " "), "//@", 3) != 0) {
            text_add(&listing, line, (size_t)(end + 1 - line));
        }
    }
    mote_bytes_release(&assembly);
    return listing;
}

static void fail_with_difference(const char *path, const MoteEffect *effect, const MoteEffect *other) {
    Text first = listing_without_locations(effect);
    Text second = listing_without_locations(other);
    ck_assert(first.data != NULL && second.data != NULL);
    size_t same = 0;
    while (same < first.size && first.data[same] == second.data[same]) {
        same++;
    }
    size_t shown = same > 100 ? same - 100 : 0;
    ck_abort_msg("%s gives two programs:\n%.300s\n---- and ----\n%.300s", path, first.data + shown,
                 second.data + shown);
}

void assert_same_program(MoteCompileDesc source, MoteCompileDesc other) {
    MoteEffect *first = compile_effect(source);
    MoteEffect *second = compile_effect(other);
    if (first->code_hash != second->code_hash) {
        fail_with_difference(source.path, first, second);
    }
    mote_effect_destroy(first);
    mote_effect_destroy(second);
}

void assert_survives_graph(MoteCompileDesc source) {
    MoteBytes graph = write_graph(source, NULL);
    if (MOTE_TEST_GRAPHS) {
        assert_same_program(source, with_graph(source, graph.data));
        MoteBytes again = write_graph(with_graph(source, graph.data), NULL);
        ck_assert_msg(strcmp(graph.data, again.data) == 0, "the graph of %s is written back changed", source.path);
        mote_bytes_release(&again);
    }
    mote_bytes_release(&graph);
}
