// A graph's nodes, with their pins joined as its links say.
#include <stdlib.h>

#include "compiler/node_graph/read.h"

enum { MAX_SUGGESTIONS = 100 }; // A suggestion for an id looks at every node, so only this many errors get one.

// Pins

static bool is_lettered(const char *pin) { return *pin && !pin[strspn(pin, "abcdefghijklmnopqrstuvwxyz")]; }

static bool has_output(const GraphNodeKind *kind) {
    return kind->role == ROLE_VALUE || (kind->traits & GIVES_VARIABLE);
}

static void refuse_pin(GraphReader *reader, SourceLocation location, const char *side, const char *const *pins,
                       const char *extra) {
    const char *known = extra;
    for (uint32_t i = 0; i < MAX_PINS && pins[i]; i++) {
        known = mote_format(reader->heap, "%s%s%s", known, *known ? ", " : "", pins[i]);
    }
    mote_read_error(reader, location, "there is no such %s; this node has %s", side, *known ? known : "none");
}

// NULL after an error.
static InputPin *add_input(GraphReader *reader, GraphNode *node, const char *pin, SourceLocation location) {
    const GraphNodeKind *kind = node->kind;
    location =
        mote_at_pin(reader->heap, (SourceLocation){location.file, location.offset, location.line, &node->place}, pin);
    if (kind->traits & NAMED_PINS) {
        if (!*mote_checked_name(reader, pin, location)) {
            return NULL;
        }
    } else if (kind->traits & LETTERED_PINS ? !is_lettered(pin) : mote_pin_index(kind->inputs, pin) == MOTE_NONE) {
        refuse_pin(reader, location, "input", kind->inputs, kind->traits & LETTERED_PINS ? "a, b, c and so on" : "");
        return NULL;
    }
    InputPin *input = mote_new(reader->heap, sizeof *input);
    *input = (InputPin){.pin = pin, .location = location};
    mote_push(reader->heap, &node->inputs, input);
    return input;
}

static int compare_pins(const void *first, const void *second) {
    return strcmp((*(const InputPin *const *)first)->pin, (*(const InputPin *const *)second)->pin);
}

// Of one pin, the value that it holds comes before its links.
static int compare_inputs(const void *first, const void *second) {
    const InputPin *a = *(const InputPin *const *)first;
    const InputPin *b = *(const InputPin *const *)second;
    int order = compare_pins(first, second);
    if (order != 0 || !a->from != !b->from) {
        return order != 0 ? order : !b->from - !a->from;
    }
    return a->location.offset < b->location.offset ? -1 : 1;
}

InputPin *mote_find_input(const GraphNode *node, const char *pin) {
    const InputPin *key = &(InputPin){.pin = pin};
    InputPin **found = node->inputs.count > 0
                           ? bsearch(&key, node->inputs.items, node->inputs.count, sizeof(void *), compare_pins)
                           : NULL;
    return found ? *found : NULL;
}

// A link overrides the value that its pin holds, which an editor keeps for when the link is cut.
static void deduplicate_inputs(GraphReader *reader, GraphNode *node) {
    List all = node->inputs;
    if (all.count > 1) {
        qsort(all.items, all.count, sizeof *all.items, compare_inputs);
    }
    node->inputs.count = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        const InputPin *input = all.items[i];
        const InputPin *next = all.items[i + 1 < all.count ? i + 1 : i];
        if (next == input || !mote_streq(input->pin, next->pin)) {
            node->inputs.items[node->inputs.count++] = all.items[i];
        } else if (input->from) {
            mote_read_error(reader, next->location, "an input takes one link, and '%s' already feeds it",
                            input->from->id);
        }
    }
}

static void require_input(GraphReader *reader, const GraphNode *node, const char *pin) {
    if (!mote_find_input(node, pin)) {
        mote_read_error(reader, mote_at_pin(reader->heap, node->location, pin),
                        "this input is loose; link it, or give it a value");
    }
}

static void check_loose_pins(GraphReader *reader, const GraphNode *node) {
    const GraphNodeKind *kind = node->kind;
    if (kind->role == ROLE_ACTION && !node->predecessor) {
        mote_read_error(reader, mote_at_pin(reader->heap, node->location, "run"),
                        "this input is loose; link a flow to it");
    }
    for (uint32_t i = 0; (kind->traits & LETTERED_PINS) && i < node->inputs.count; i++) {
        require_input(reader, node, mote_lettered_pin(reader->heap, i));
    }
    // A spawn_rate takes both ends of its part of the step, or neither.
    bool needs_all = kind->syntax == SYNTAX_CALL && node->inputs.count > kind->required;
    for (uint32_t i = 0; i < MAX_PINS && kind->inputs[i] && (needs_all || i < kind->required); i++) {
        require_input(reader, node, kind->inputs[i]);
    }
}

// Nodes

// NULL after an error, or if it is optional and missing.
static const GraphNodeKind *take_kind(Members *members, const char *key, Need need) {
    const char *name = mote_get_text(members, key, need);
    const GraphNodeKind *kind = mote_kind_named(name);
    const Json *member = mote_json_member(members->object, key);
    if (member && !kind) {
        Suggestion suggestion = {.name = name};
        for (uint32_t i = 0; mote_node_kind(i); i++) {
            mote_suggest(&suggestion, mote_node_kind(i)->name);
        }
        mote_read_unknown(members->reader, mote_json_location(member), "kind of node", &suggestion);
    }
    return kind;
}

static const char *take_operator(Members *members) {
    const GraphNodeKind *kind = take_kind(members, "operator", NEED_OPTIONAL);
    if (kind && !(kind->traits & CAN_ASSIGN)) {
        mote_read_error(members->reader, mote_json_location(mote_json_member(members->object, "operator")),
                        "a 'set' takes an arithmetic or bit operator of two inputs, such as 'add'");
    }
    return kind ? kind->op_token : "";
}

static void take_traits(Members *members, GraphNode *node) {
    unsigned traits = node->kind->traits;
    node->name = traits & NEEDS_NAME ? mote_get_name(members, "name", NEED_REQUIRED) : node->kind->op_token;
    node->name = traits & NEEDS_WORD ? mote_get_word(members, "name", NEED_REQUIRED) : node->name;
    node->of = traits & NEEDS_OF ? mote_get_name(members, "of", NEED_REQUIRED) : "";
    node->alias = traits & TAKES_ALIAS ? mote_get_word(members, "alias", NEED_OPTIONAL) : "";
    node->op_token = traits & TAKES_OPERATOR ? take_operator(members) : "";
    node->member = traits & NEEDS_MEMBER ? mote_get_name(members, "member", NEED_REQUIRED) : "";
    node->member = traits & TAKES_MEMBER ? mote_get_name(members, "member", NEED_OPTIONAL) : node->member;
    if ((traits & NEEDS_TYPE) || node->kind->role == ROLE_VALUE) {
        node->type = mote_get_type(members, traits & NEEDS_TYPE ? NEED_REQUIRED : NEED_OPTIONAL);
    }
    const Json *constant = traits & TAKES_CONSTANT ? mote_get_member(members, "constant", NEED_OPTIONAL) : NULL;
    node->is_constant =
        constant && mote_json_is(members->reader, constant, JSON_KIND_BOOL) && mote_streq(constant->text, "true");
    const Json *value = traits & NEEDS_VALUE ? mote_get_member(members, "value", NEED_REQUIRED) : NULL;
    node->syntax = value ? mote_read_literal(members->reader, value, node->type) : NULL;
}

static void take_inputs(Members *members, GraphNode *node) {
    List held = mote_get_items(members, "inputs", JSON_KIND_OBJECT, NEED_OPTIONAL);
    for (uint32_t i = 0; i < held.count; i++) {
        Json *value = held.items[i];
        InputPin *input = add_input(members->reader, node, value->key, value->location);
        if (input) {
            value->location = input->location;
            input->value = mote_read_pin_value(members->reader, value);
        }
    }
}

static void place_node(Network *network, GraphNode *node, GraphNodeRole root) {
    GraphNodeRole role = node->kind->role;
    if (role != ROLE_VALUE && (role == ROLE_RESULT) != (root == ROLE_RESULT)) {
        mote_read_error(network->reader, node->location, "a '%s' cannot stand in the graph of a %s", node->kind->name,
                        root == ROLE_RESULT ? "value" : "body");
    } else if (role == root && network->root) {
        mote_read_error(network->reader, node->location, "this graph already has a '%s': '%s'", node->kind->name,
                        network->root->id);
    } else if (role == root) {
        network->root = node;
    }
}

static void read_node(Network *network, Json *json, const char *pointer, GraphNodeRole root) {
    GraphReader *reader = network->reader;
    Members members = mote_open_members(reader, json);
    GraphNode *node = mote_new(reader->heap, sizeof *node);
    uint32_t known_errors = reader->error_count;
    node->id = mote_get_text(&members, "id", NEED_REQUIRED);
    if (reader->error_count > known_errors || !members.object) {
        return;
    }
    node->number = network->nodes.count;
    node->place = (NodeLocation){.graph = pointer, .node = node->id};
    json->location.node = *node->id ? &node->place : NULL;
    node->location = json->location;
    void **entry = mote_name_entry(reader->heap, &network->by_id, node->id);
    if (!*node->id || strchr(node->id, '.')) {
        mote_read_error(reader, node->location, "an id has at least one character, and no dot");
    } else if (*entry) {
        mote_read_error(reader, node->location, "this id is already taken, on line %u",
                        ((GraphNode *)*entry)->location.line);
    }
    *entry = *entry ? *entry : node;
    node->kind = take_kind(&members, "kind", NEED_REQUIRED);
    if (node->kind) {
        take_traits(&members, node);
        take_inputs(&members, node);
        mote_close_members(&members);
        place_node(network, node, root);
        mote_push(reader->heap, &network->nodes, node);
    }
}

// Links

typedef struct End {
    GraphNode *node; // NULL after an error.
    const char *pin; // NULL if the link leaves it out.
    SourceLocation location;
} End;

static End take_end(Network *network, Members *members, const char *key) {
    GraphReader *reader = network->reader;
    const char *text = mote_get_text(members, key, NEED_REQUIRED);
    const Json *member = mote_json_member(members->object, key);
    if (!member) {
        return (End){0};
    }
    size_t size = strcspn(text, ".");
    End end = {mote_map_find(&network->by_id, text, size), text[size] ? text + size + 1 : NULL, member->location};
    if (!end.node) {
        Suggestion suggestion = {.name = mote_copy(reader->heap, text, size)};
        for (uint32_t i = 0; i < network->nodes.count && reader->error_count < MAX_SUGGESTIONS; i++) {
            mote_suggest(&suggestion, ((const GraphNode *)network->nodes.items[i])->id);
        }
        mote_read_unknown(reader, end.location, "node", &suggestion);
    }
    end.location.node = end.node ? &end.node->place : NULL;
    return end;
}

static void link_flow(GraphReader *reader, End from, uint32_t flow, End to) {
    SourceLocation location = mote_at_pin(reader->heap, to.location, to.pin ? to.pin : "run");
    if (to.node->kind->role != ROLE_ACTION || (to.pin && !mote_streq(to.pin, "run"))) {
        mote_read_error(reader, location, "'%s.%s' is a flow, which can only lead to the 'run' pin of an action",
                        from.node->id, from.pin);
    } else if (from.node->flows[flow]) {
        mote_read_error(reader, from.location, "a flow leads to one action, and this already leads to '%s'",
                        from.node->flows[flow]->id);
    } else if (to.node->predecessor) {
        mote_read_error(reader, location,
                        "'%s' already leads here, and flows neither join nor form a cycle; go on from the 'next' of a "
                        "branch, or use a loop",
                        to.node->predecessor->id);
    } else {
        from.node->flows[flow] = to.node;
        to.node->predecessor = from.node;
        to.node->run_link = location;
    }
}

static void link_value(GraphReader *reader, End from, End to) {
    const GraphNodeKind *kind = to.node->kind;
    if (!to.pin) {
        mote_read_error(reader, to.location, "a link from the value '%s' must name the pin that it feeds",
                        from.node->id);
    } else if (kind->role == ROLE_ACTION && !(kind->traits & NAMED_PINS) && mote_streq(to.pin, "run")) {
        mote_read_error(reader, mote_at_pin(reader->heap, to.location, "run"),
                        "expected a flow, but '%s.out' is a value", from.node->id);
    } else {
        InputPin *input = add_input(reader, to.node, to.pin, to.location);
        from.node->is_linked_from = true;
        if (input) {
            input->from = from.node;
        }
    }
}

static void read_link(Network *network, Json *json) {
    GraphReader *reader = network->reader;
    Members members = mote_open_members(reader, json);
    End from = take_end(network, &members, "from");
    End to = take_end(network, &members, "to");
    mote_close_members(&members);
    if (!from.node || !to.node) {
        return;
    }
    const GraphNodeKind *kind = from.node->kind;
    if (!from.pin) {
        from.pin = kind->role == ROLE_VALUE ? "out" : "next";
    }
    from.location = mote_at_pin(reader->heap, from.location, from.pin);
    uint32_t flow = mote_pin_index(kind->flows, from.pin);
    if (flow != MOTE_NONE) {
        link_flow(reader, from, flow, to);
    } else if (has_output(kind) && mote_streq(from.pin, "out")) {
        link_value(reader, from, to);
    } else {
        refuse_pin(reader, from.location, "output", kind->flows, has_output(kind) ? "out" : "");
    }
}

// Each step waits for a clean one before it, since one wrong node would else be reported again at each of its links.
bool mote_read_network(Network *network, Json *graph, GraphNodeRole root) {
    GraphReader *reader = network->reader;
    uint32_t known_errors = reader->error_count;
    Members members = mote_open_members(reader, graph);
    List nodes = mote_get_items(&members, "nodes", JSON_KIND_ARRAY, NEED_REQUIRED);
    List links = mote_get_items(&members, "links", JSON_KIND_ARRAY, NEED_OPTIONAL);
    mote_close_members(&members);
    const char *pointer = mote_json_pointer(reader->heap, graph);
    for (uint32_t i = 0; i < nodes.count; i++) {
        read_node(network, nodes.items[i], pointer, root);
    }
    if (reader->error_count == known_errors && !network->root) {
        mote_read_error(reader, graph->location, "this graph needs a '%s' node",
                        root == ROLE_START ? "start" : "result");
    }
    if (reader->error_count > known_errors) {
        return false;
    }
    for (uint32_t i = 0; i < links.count; i++) {
        read_link(network, links.items[i]);
    }
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        deduplicate_inputs(reader, network->nodes.items[i]);
    }
    bool is_linked = reader->error_count == known_errors;
    for (uint32_t i = 0; is_linked && i < network->nodes.count; i++) {
        check_loose_pins(reader, network->nodes.items[i]);
    }
    return reader->error_count == known_errors;
}
