// Prints a graph document as a Graphviz picture, with a frame for each body, bold flow links and thin value links.
//
// Text from the document goes only into quoted labels, through print_escaped. The ids in the picture are numbers.
#include "compiler/node_graph/write.h"

enum { MAX_LABEL_SIZE = 80 }; // The most bytes or items shown. Graphviz rejects very long strings.

typedef struct DotWriter {
    Heap *heap;
    MoteText *text;
    uint32_t count; // The number of boxes and frames so far, which gives each its id.
} DotWriter;

// Labels

// Graphviz gives a meaning to backslashes and to entities.
static void print_escaped(const DotWriter *writer, const char *string) {
    size_t i = 0;
    for (; string[i] && (i < MAX_LABEL_SIZE || ((unsigned char)string[i] & 0xc0U) == 0x80U); i++) {
        if (string[i] == '&') {
            mote_text_print(writer->text, "&amp;");
        } else {
            mote_text_add(writer->text, "\\", string[i] == '"' || string[i] == '\\');
            mote_text_add(writer->text, (unsigned char)string[i] < ' ' || string[i] == 0x7f ? "?" : &string[i], 1);
        }
    }
    mote_text_print(writer->text, "%s", string[i] ? "..." : "");
}

static void print_value(const DotWriter *writer, const Json *value) {
    const Json *typed = mote_json_member(value, "value");
    if (value->kind == JSON_KIND_OBJECT && (!typed || mote_json_member(value, "nodes"))) {
        mote_text_print(writer->text, "(graph)");
    } else if (value->kind == JSON_KIND_OBJECT) {
        print_value(writer, typed);
    } else if (value->kind == JSON_KIND_ARRAY) {
        for (uint32_t i = 0; i < value->items.count && i < MAX_LABEL_SIZE; i++) {
            mote_text_print(writer->text, i == 0 ? "(" : ", ");
            print_value(writer, value->items.items[i]);
        }
        mote_text_print(writer->text, ")");
    } else {
        print_escaped(writer, value->text);
    }
}

// Prints the label of a node or a declaration, without its closing quote.
static void print_title(const DotWriter *writer, const Json *json) {
    static const char *const parts[][2] = {{"kind", "label=\""}, {"name", " "},      {"draws", " "},    {"file", " "},
                                           {"member", " ."},     {"operator", ", "}, {"alias", " as "}, {"of", " of "},
                                           {"type", " : "},      {"value", " = "}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        const Json *member = mote_json_member(json, parts[i][0]);
        if (member && !member->is_ignored) {
            mote_text_print(writer->text, "%s", parts[i][1]);
            print_value(writer, member);
        }
    }
}

// Prints a line of the label for each member, except those whose "<prefix>.<key>" is in `skipped`.
static void print_lines(const DotWriter *writer, const Json *object, const Map *skipped, const char *prefix) {
    uint32_t count = object && object->kind == JSON_KIND_OBJECT ? object->items.count : 0;
    for (uint32_t i = 0; i < count && i < MAX_LABEL_SIZE; i++) {
        const Json *member = object->items.items[i];
        if (!mote_find_name(skipped, mote_join(writer->heap, prefix, member->key))) {
            mote_text_print(writer->text, "\\n");
            print_escaped(writer, member->key);
            mote_text_print(writer->text, ": ");
            print_value(writer, member);
        }
    }
}

// Graphs

static GraphNodeRole role_of(const Json *node) { return mote_kind_named(mote_json_string(node, "kind"))->role; }

static void draw_node(DotWriter *writer, const Json *node, const Map *linked_pins) {
    static const char *const styles[] = {
        [ROLE_VALUE] = "style=\"filled,rounded\", fillcolor=\"#e3f1df\"",
        [ROLE_ACTION] = "fillcolor=\"#dce8f7\"",
        [ROLE_START] = "shape=oval, fillcolor=\"#f7e3c8\"",
        [ROLE_RESULT] = "shape=oval, fillcolor=\"#f7e3c8\"",
    };
    const char *id = mote_json_string(node, "id");
    mote_text_print(writer->text, "  n%u [%s, ", ++writer->count, styles[role_of(node)]);
    print_title(writer, node);
    print_lines(writer, mote_json_member(node, "inputs"), linked_pins, id);
    mote_text_print(writer->text, "\", tooltip=\"");
    print_escaped(writer, id);
    mote_text_print(writer->text, "\"];\n");
}

// Returns the node that the end of a link names. `pin` receives its pin, or NULL if the link leaves that out.
static const Json *node_at(const Map *nodes_by_id, const char *end, const char **pin) {
    size_t size = strcspn(end, ".");
    *pin = end[size] ? end + size + 1 : NULL;
    return mote_map_find(nodes_by_id, end, size);
}

// `first` is the number that the first node of the graph has in the picture.
static void draw_link(const DotWriter *writer, const Json *link, const Map *nodes_by_id, const GraphNodeRole *roles,
                      uint32_t first) {
    const char *output = NULL;
    const char *input = NULL;
    const Json *from = node_at(nodes_by_id, mote_json_string(link, "from"), &output);
    const Json *to = node_at(nodes_by_id, mote_json_string(link, "to"), &input);
    bool is_flow = output ? !mote_streq(output, "out") : roles[from->index] != ROLE_VALUE;
    bool is_next = is_flow && (!output || mote_streq(output, "next"));
    mote_text_print(
        writer->text, "  n%u -> n%u [%slabel=\" ", first + from->index, first + to->index,
        is_flow ? (is_next ? "penwidth=2.5, color=\"#2f5f9e\", weight=8, " : "penwidth=2.5, color=\"#2f5f9e\", ") : "");
    print_escaped(writer, is_next ? "" : (is_flow ? output : input));
    mote_text_print(writer->text, "\"];\n");
}

static void draw_graph(DotWriter *writer, const Json *graph) {
    List nodes = mote_json_items(graph, "nodes");
    List links = mote_json_items(graph, "links");
    Map nodes_by_id = {0};
    Map linked_pins = {0};
    GraphNodeRole *roles = mote_new_array(writer->heap, nodes.count, sizeof *roles);
    for (uint32_t i = 0; i < links.count; i++) {
        *mote_name_entry(writer->heap, &linked_pins, mote_json_string(links.items[i], "to")) = writer;
    }
    for (uint32_t i = 0; i < nodes.count; i++) {
        *mote_name_entry(writer->heap, &nodes_by_id, mote_json_string(nodes.items[i], "id")) = nodes.items[i];
        roles[i] = role_of(nodes.items[i]);
        draw_node(writer, nodes.items[i], &linked_pins);
    }
    for (uint32_t i = 0; i < links.count; i++) {
        draw_link(writer, links.items[i], &nodes_by_id, roles, writer->count - nodes.count + 1);
    }
}

// Declarations

// Returns a member that has items, or NULL. The reader did not check an ignored member, so it must not be followed.
static const Json *checked_member(const Json *declaration, const char *key) {
    const Json *member = mote_json_member(declaration, key);
    return member && !member->is_ignored && member->items.count > 0 ? member : NULL;
}

// Draws a declaration as a frame and returns 0. One with no graph or stages is drawn as a note, whose id is returned.
static uint32_t draw_declaration(DotWriter *writer, const Json *declaration) {
    const Json *graph = checked_member(declaration, "graph");
    const Json *stages = checked_member(declaration, "stages");
    uint32_t number = ++writer->count;
    mote_text_print(writer->text, graph || stages ? "subgraph cluster%u {\n  " : "  n%u [shape=note, ", number);
    print_title(writer, declaration);
    print_lines(writer, checked_member(declaration, "settings"), &(Map){0}, "");
    if (!graph && !stages) {
        mote_text_print(writer->text, "\"];\n");
        return number;
    }
    mote_text_print(writer->text, "\";\n");
    draw_graph(writer, graph);
    // Graphviz lays out the frames within a frame from right to left.
    for (uint32_t i = stages ? stages->items.count : 0; i-- > 0;) {
        draw_declaration(writer, stages->items.items[i]);
    }
    mote_text_print(writer->text, "}\n");
    return 0;
}

void mote_print_dot(Heap *heap, MoteText *text, const Json *document) {
    DotWriter writer = {heap, text, 0};
    List declarations = mote_json_items(document, "declarations");
    mote_text_print(
        text, "digraph effect {\n"
              "  graph [fontname=Helvetica, style=rounded, color=\"#999999\", ranksep=0.25, newrank=true];\n"
              "  node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor=\"#f4f4f4\", height=0.3];\n"
              "  edge [fontname=Helvetica, fontsize=9, color=\"#4d7a45\", arrowsize=0.6];\n");
    // The notes form one column.
    for (uint32_t i = 0, above = 0; i < declarations.count; i++) {
        uint32_t note = draw_declaration(&writer, declarations.items[i]);
        if (note > 0 && above > 0) {
            mote_text_print(text, "  n%u -> n%u [style=invis];\n", above, note);
        }
        above = note > 0 ? note : above;
    }
    mote_text_print(text, "}\n");
}
