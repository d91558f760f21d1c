// Reads the nodes and links of a graph into a Network, and checks that every link and pin is valid.
#include <stdlib.h>

#include "compiler/node_graph/read.h"

// Pins

static bool is_lettered(const char *pin) { return *pin && !pin[strspn(pin, "abcdefghijklmnopqrstuvwxyz")]; }

// Reports a pin that the node does not have, and lists `extra` and `pins` as those that it has.
static void report_unknown_pin(Compiler *compiler, SourceLocation location, const char *side, const char *const *pins,
                               const char *extra) {
    const char *known = extra;
    for (uint32_t i = 0; pins[i]; i++) {
        known = mote_format(&compiler->heap, "%s%s%s", known, *known ? ", " : "", pins[i]);
    }
    mote_error_at(compiler, location, "there is no such %s; this node has %s", side, *known ? known : "none");
}

// Returns the input pin, cleared for a new value or link, or NULL if the node has no such pin.
static InputPin *add_input(Compiler *compiler, GraphNode *node, const char *pin, SourceLocation location) {
    const GraphNodeKind *kind = node->kind;
    location = mote_at_pin(&compiler->heap,
                           (SourceLocation){location.file, location.offset, location.line, &node->node_location}, pin);
    if (kind->traits & NAMED_PINS) {
        if (!*mote_checked_name(compiler, pin, location)) {
            return NULL;
        }
    } else if (kind->traits & LETTERED_PINS ? !is_lettered(pin) : mote_word_index(kind->inputs, pin) == MOTE_NONE) {
        report_unknown_pin(compiler, location, "input", kind->inputs,
                           kind->traits & LETTERED_PINS ? "a, b, c and so on" : "");
        return NULL;
    }
    // A link overrides the value that its pin holds, which an editor keeps for when the link is cut.
    void **entry = mote_name_entry(&compiler->heap, &node->inputs_by_pin, pin);
    InputPin *input = *entry;
    if (!input) {
        input = *entry = mote_new(&compiler->heap, sizeof *input);
        mote_push(&compiler->heap, &node->inputs, input);
    } else if (input->from) {
        mote_error_at(compiler, location, "an input takes one link, and '%s' already feeds it", input->from->id);
    }
    *input = (InputPin){.pin = pin, .location = location};
    return input;
}

static int compare_pins(const void *first, const void *second) {
    return strcmp((*(const InputPin *const *)first)->pin, (*(const InputPin *const *)second)->pin);
}

static void require_input(Compiler *compiler, const GraphNode *node, const char *pin) {
    if (!mote_find_name(&node->inputs_by_pin, pin)) {
        mote_error_at(compiler, mote_at_pin(&compiler->heap, node->location, pin),
                      "this input is loose; link it, or give it a value");
    }
}

static void check_required_pins(Compiler *compiler, const GraphNode *node) {
    const GraphNodeKind *kind = node->kind;
    if (kind->role == ROLE_ACTION && !node->predecessor) {
        mote_error_at(compiler, mote_at_pin(&compiler->heap, node->location, "run"),
                      "this input is loose; link a flow to it");
    }
    for (uint32_t i = 0; (kind->traits & LETTERED_PINS) && i < node->inputs.count; i++) {
        require_input(compiler, node, mote_lettered_pin(&compiler->heap, i));
    }
    // A spawn_rate takes both ends of its part of the step, or neither.
    bool needs_all = kind->syntax == SYNTAX_CALL && node->inputs.count > kind->required;
    for (uint32_t i = 0; kind->inputs[i] && (needs_all || i < kind->required); i++) {
        require_input(compiler, node, kind->inputs[i]);
    }
}

// Nodes

// Returns the kind that a member names. Returns NULL after an error, or if the member is optional and missing.
static const GraphNodeKind *read_kind(MemberReader *members, const char *key, Need need) {
    const char *name = mote_get_text(members, key, need);
    const GraphNodeKind *kind = mote_kind_named(name);
    const Json *member = mote_json_member(members->object, key);
    if (member && !kind) {
        Suggestion suggestion = mote_begin_suggestion(members->compiler, name);
        for (uint32_t i = 0; mote_node_kind(i); i++) {
            mote_suggest(&suggestion, mote_node_kind(i)->name);
        }
        mote_report_unknown(members->compiler, mote_json_location(member), "kind of node", &suggestion);
    }
    return kind;
}

static const char *read_operator(MemberReader *members) {
    const GraphNodeKind *kind = read_kind(members, "operator", NEED_OPTIONAL);
    if (kind && !(kind->traits & CAN_ASSIGN)) {
        mote_error_at(members->compiler, mote_json_location(mote_json_member(members->object, "operator")),
                      "a 'set' takes an arithmetic or bit operator of two inputs, such as 'add'");
    }
    return kind ? kind->op_token : "";
}

static void read_node_members(MemberReader *members, GraphNode *node) {
    unsigned traits = node->kind->traits;
    node->name = traits & NEEDS_NAME ? mote_get_name(members, "name", NEED_REQUIRED) : node->kind->op_token;
    node->name = traits & NEEDS_WORD ? mote_get_word(members, "name", NEED_REQUIRED) : node->name;
    node->of = traits & NEEDS_OF ? mote_get_name(members, "of", NEED_REQUIRED) : "";
    node->alias = traits & TAKES_ALIAS ? mote_get_word(members, "alias", NEED_OPTIONAL) : "";
    node->op_token = traits & TAKES_OPERATOR ? read_operator(members) : "";
    node->member = traits & NEEDS_MEMBER ? mote_get_name(members, "member", NEED_REQUIRED) : "";
    node->member = traits & TAKES_MEMBER ? mote_get_name(members, "member", NEED_OPTIONAL) : node->member;
    if ((traits & NEEDS_TYPE) || node->kind->role == ROLE_VALUE) {
        node->type = mote_get_type(members, traits & NEEDS_TYPE ? NEED_REQUIRED : NEED_OPTIONAL);
    }
    const Json *constant = traits & TAKES_CONSTANT ? mote_get_member(members, "constant", NEED_OPTIONAL) : NULL;
    node->is_constant =
        constant && mote_json_is(members->compiler, constant, JSON_KIND_BOOL) && mote_streq(constant->text, "true");
    const Json *value = traits & NEEDS_VALUE ? mote_get_member(members, "value", NEED_REQUIRED) : NULL;
    node->syntax = value ? mote_read_literal(members->compiler, value, node->type) : NULL;
}

static void read_inline_inputs(MemberReader *members, GraphNode *node) {
    List values = mote_get_items(members, "inputs", JSON_KIND_OBJECT, NEED_OPTIONAL);
    for (uint32_t i = 0; i < values.count; i++) {
        Json *value = values.items[i];
        InputPin *input = add_input(members->compiler, node, value->key, value->location);
        if (input) {
            value->location = input->location;
            input->value = mote_read_pin_value(members->compiler, value);
        }
    }
}

// Checks that the node can stand in this kind of graph, and records it if it is the root.
static void check_node_role(Network *network, GraphNode *node, GraphNodeRole root) {
    GraphNodeRole role = node->kind->role;
    if (role != ROLE_VALUE && (role == ROLE_RESULT) != (root == ROLE_RESULT)) {
        mote_error_at(network->compiler, node->location, "a '%s' cannot stand in the graph of a %s", node->kind->name,
                      root == ROLE_RESULT ? "value" : "body");
    } else if (role == root && network->root) {
        mote_error_at(network->compiler, node->location, "this graph already has a '%s': '%s'", node->kind->name,
                      network->root->id);
    } else if (role == root) {
        network->root = node;
    }
}

static void read_node(Network *network, Json *json, const char *pointer, GraphNodeRole root) {
    Compiler *compiler = network->compiler;
    MemberReader members = mote_open_members(compiler, json);
    GraphNode *node = mote_new(&compiler->heap, sizeof *node);
    uint32_t earlier_errors = compiler->error_count;
    node->id = mote_get_text(&members, "id", NEED_REQUIRED);
    if (compiler->error_count > earlier_errors || !members.object) {
        return;
    }
    node->number = network->nodes.count;
    node->node_location = (NodeLocation){.graph = pointer, .node = node->id};
    json->location.node = *node->id ? &node->node_location : NULL;
    node->location = json->location;
    void **entry = mote_name_entry(&compiler->heap, &network->by_id, node->id);
    if (!*node->id || strchr(node->id, '.')) {
        mote_error_at(compiler, node->location, "an id has at least one character, and no dot");
    } else if (*entry) {
        mote_error_at(compiler, node->location, "this id is already taken, on line %u",
                      ((GraphNode *)*entry)->location.line);
    }
    *entry = *entry ? *entry : node;
    node->kind = read_kind(&members, "kind", NEED_REQUIRED);
    if (node->kind) {
        read_node_members(&members, node);
        read_inline_inputs(&members, node);
        mote_close_members(&members);
        check_node_role(network, node, root);
        mote_push(&compiler->heap, &network->nodes, node);
    }
}

// Links

typedef struct LinkEnd {
    GraphNode *node; // It is NULL after an error.
    const char *pin; // It is NULL if the link leaves the pin out.
    SourceLocation location;
} LinkEnd;

static LinkEnd read_link_end(Network *network, MemberReader *members, const char *key) {
    Compiler *compiler = network->compiler;
    const char *text = mote_get_text(members, key, NEED_REQUIRED);
    const Json *member = mote_json_member(members->object, key);
    if (!member) {
        return (LinkEnd){0};
    }
    size_t size = strcspn(text, ".");
    LinkEnd end = {mote_map_find(&network->by_id, text, size), text[size] ? text + size + 1 : NULL, member->location};
    if (!end.node) {
        Suggestion suggestion = mote_begin_suggestion(compiler, mote_copy(&compiler->heap, text, size));
        for (uint32_t i = 0; i < network->nodes.count && !suggestion.is_skipped; i++) {
            mote_suggest(&suggestion, ((const GraphNode *)network->nodes.items[i])->id);
        }
        mote_report_unknown(compiler, end.location, "node", &suggestion);
    }
    end.location.node = end.node ? &end.node->node_location : NULL;
    return end;
}

static void link_flow(Compiler *compiler, LinkEnd from, uint32_t flow, LinkEnd to) {
    SourceLocation location = mote_at_pin(&compiler->heap, to.location, to.pin ? to.pin : "run");
    if (to.node->kind->role != ROLE_ACTION || (to.pin && !mote_streq(to.pin, "run"))) {
        mote_error_at(compiler, location, "'%s.%s' is a flow, which can only lead to the 'run' pin of an action",
                      from.node->id, from.pin);
    } else if (from.node->flows[flow]) {
        mote_error_at(compiler, from.location, "a flow leads to one action, and this already leads to '%s'",
                      from.node->flows[flow]->id);
    } else if (to.node->predecessor) {
        mote_error_at(compiler, location,
                      "'%s' already leads here, and flows neither join nor form a cycle; go on from the 'next' of a "
                      "branch, or use a loop",
                      to.node->predecessor->id);
    } else {
        from.node->flows[flow] = to.node;
        to.node->predecessor = from.node;
        to.node->run_link = location;
    }
}

static void link_value(Compiler *compiler, LinkEnd from, LinkEnd to) {
    const GraphNodeKind *kind = to.node->kind;
    if (!to.pin) {
        mote_error_at(compiler, to.location, "a link from the value '%s' must name the pin that it feeds",
                      from.node->id);
    } else if (kind->role == ROLE_ACTION && !(kind->traits & NAMED_PINS) && mote_streq(to.pin, "run")) {
        mote_error_at(compiler, mote_at_pin(&compiler->heap, to.location, "run"),
                      "expected a flow, but '%s.out' is a value", from.node->id);
    } else {
        InputPin *input = add_input(compiler, to.node, to.pin, to.location);
        from.node->is_linked_from = true;
        if (input) {
            input->from = from.node;
        }
    }
}

static void read_link(Network *network, Json *json) {
    Compiler *compiler = network->compiler;
    MemberReader members = mote_open_members(compiler, json);
    LinkEnd from = read_link_end(network, &members, "from");
    LinkEnd to = read_link_end(network, &members, "to");
    mote_close_members(&members);
    if (!from.node || !to.node) {
        return;
    }
    const GraphNodeKind *kind = from.node->kind;
    bool has_output = kind->role == ROLE_VALUE || (kind->traits & GIVES_VARIABLE);
    if (!from.pin) {
        from.pin = kind->role == ROLE_VALUE ? "out" : "next";
    }
    from.location = mote_at_pin(&compiler->heap, from.location, from.pin);
    uint32_t flow = mote_word_index(kind->flows, from.pin);
    if (flow != MOTE_NONE) {
        link_flow(compiler, from, flow, to);
    } else if (has_output && mote_streq(from.pin, "out")) {
        link_value(compiler, from, to);
    } else {
        report_unknown_pin(compiler, from.location, "output", kind->flows, has_output ? "out" : "");
    }
}

// Each phase runs only if the previous one had no error, because one wrong node would be reported again at each link.
bool mote_read_network(Network *network, Json *graph, GraphNodeRole root) {
    Compiler *compiler = network->compiler;
    uint32_t earlier_errors = compiler->error_count;
    MemberReader members = mote_open_members(compiler, graph);
    List nodes = mote_get_items(&members, "nodes", JSON_KIND_ARRAY, NEED_REQUIRED);
    List links = mote_get_items(&members, "links", JSON_KIND_ARRAY, NEED_OPTIONAL);
    mote_close_members(&members);
    const char *pointer = mote_json_pointer(&compiler->heap, graph);
    for (uint32_t i = 0; i < nodes.count; i++) {
        read_node(network, nodes.items[i], pointer, root);
    }
    if (compiler->error_count == earlier_errors && !network->root) {
        mote_error_at(compiler, graph->location, "this graph needs a '%s' node",
                      root == ROLE_START ? "start" : "result");
    }
    if (compiler->error_count > earlier_errors) {
        return false;
    }
    for (uint32_t i = 0; i < links.count; i++) {
        read_link(network, links.items[i]);
    }
    bool is_linked = compiler->error_count == earlier_errors;
    for (uint32_t i = 0; is_linked && i < network->nodes.count; i++) {
        GraphNode *node = network->nodes.items[i];
        check_required_pins(compiler, node);
        if (node->inputs.count > 1) {
            qsort(node->inputs.items, node->inputs.count, sizeof *node->inputs.items, compare_pins);
        }
    }
    return compiler->error_count == earlier_errors;
}
