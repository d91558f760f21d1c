// Builds graph documents from the shorthand that kit.h describes.
#include "tests/compiler/node_graph/kit.h"

#include <string.h>

static Text with_double_quotes(Text text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\'') {
            text.data[i] = '"';
        }
    }
    return text;
}

Text quoted(const char *text) {
    Text copy = {0};
    text_print(&copy, "%s", text);
    return with_double_quotes(copy);
}

Text document_of(const char *declarations) {
    Text text = {0};
    text_print(&text, "{'format': 'mote-graph', 'version': 1, 'declarations': [\n%s]}", declarations);
    return with_double_quotes(text);
}

Text effect_of(const char *declarations, Body body) {
    Text text = {0};
    text_print(&text,
               "%s {'kind': 'emitter', 'name': 'E', 'settings': {'capacity': 1}, 'stages': [\n"
               "{'kind': 'particle_update', 'graph': {'nodes': [{'id': 'start', 'kind': 'start'},\n%s], 'links': [",
               declarations, body.nodes);
    for (const char *link = body.links; *link; link += strspn(link, " ")) {
        int from = (int)strcspn(link, ">");
        int to = (int)strcspn(link + from + 1, " ");
        text_print(&text, "%s\n{'from': '%.*s', 'to': '%.*s'}", link == body.links ? "" : ",", from, link, to,
                   link + from + 1);
        link += from + 1 + to;
    }
    text_print(&text, "]}},\n{'kind': 'emitter_spawn'}, {'kind': 'emitter_update', 'graph': {'nodes': ["
                      "{'id': 's', 'kind': 'start'}, {'id': 'b', 'kind': 'spawn', 'inputs': {'count': 1}}],"
                      "'links': [{'from': 's', 'to': 'b'}]}}]}");
    Text document = document_of(text.data);
    text_release(&text);
    return document;
}

Text twin_of(const char *declarations, const char *statements) {
    Text text = {0};
    text_print(&text, "%s emitter E(capacity: 1) { particle_update { %s } emitter_update { spawn(1); } }", declarations,
               statements);
    return text;
}

MoteCompileDesc source_graph(const char *text) {
    return with_graph((MoteCompileDesc){.path = "test.json", .keep_position_and_age = true}, text);
}
