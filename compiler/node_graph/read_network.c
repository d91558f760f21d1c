// A graph's nodes, with their pins joined as its links say.
#include <stdlib.h>

#include "compiler/node_graph/read.h"

enum { MOST_GUESSING_FAULTS = 100 }; // A guess at an id looks at every node.

// Pins

static bool is_lettered(const char *pin) { return *pin && !pin[strspn(pin, "abcdefghijklmnopqrstuvwxyz")]; }

static bool has_output(const NodeKind *kind) { return kind->role == ROLE_VALUE || (kind->traits & GIVES_VARIABLE); }

static void refuse_pin(Reader *reader, Where where, const char *side, const char *const *pins, const char *extra) {
    const char *known = extra;
    for (uint32_t i = 0; i < MOST_PINS && pins[i]; i++) {
        known = mote_format(reader->heap, "%s%s%s", known, *known ? ", " : "", pins[i]);
    }
    mote_refuse(reader, where, "there is no such %s; this node has %s", side, *known ? known : "none");
}

// NULL after an error.
static Input *add_input(Reader *reader, GraphNode *node, const char *pin, Where where) {
    const NodeKind *kind = node->kind;
    where = mote_at_pin(reader->heap, (Where){where.file, where.offset, where.line, &node->place}, pin);
    if (kind->traits & NAMED_PINS) {
        if (!*mote_checked_name(reader, pin, where)) {
            return NULL;
        }
    } else if (kind->traits & LETTERED_PINS ? !is_lettered(pin) : mote_pin_index(kind->inputs, pin) == MOTE_NONE) {
        refuse_pin(reader, where, "input", kind->inputs, kind->traits & LETTERED_PINS ? "a, b, c and so on" : "");
        return NULL;
    }
    Input *input = mote_new(reader->heap, sizeof *input);
    *input = (Input){.pin = pin, .where = where};
    mote_push(reader->heap, &node->inputs, input);
    return input;
}

static int compare_pins(const void *first, const void *second) {
    return strcmp((*(const Input *const *)first)->pin, (*(const Input *const *)second)->pin);
}

// Of one pin, the value that it holds comes before its links.
static int compare_inputs(const void *first, const void *second) {
    const Input *a = *(const Input *const *)first;
    const Input *b = *(const Input *const *)second;
    int order = compare_pins(first, second);
    if (order != 0 || !a->from != !b->from) {
        return order != 0 ? order : !b->from - !a->from;
    }
    return a->where.offset < b->where.offset ? -1 : 1;
}

Input *mote_find_input(const GraphNode *node, const char *pin) {
    const Input *key = &(Input){.pin = pin};
    Input **found = node->inputs.count > 0
                        ? bsearch(&key, node->inputs.items, node->inputs.count, sizeof(void *), compare_pins)
                        : NULL;
    return found ? *found : NULL;
}

// A link overrides the value that its pin holds, which an editor keeps for when the link is cut.
static void settle_inputs(Reader *reader, GraphNode *node) {
    List all = node->inputs;
    if (all.count > 1) {
        qsort(all.items, all.count, sizeof *all.items, compare_inputs);
    }
    node->inputs.count = 0;
    for (uint32_t i = 0; i < all.count; i++) {
        const Input *input = all.items[i];
        const Input *next = all.items[i + 1 < all.count ? i + 1 : i];
        if (next == input || !mote_same(input->pin, next->pin)) {
            node->inputs.items[node->inputs.count++] = all.items[i];
        } else if (input->from) {
            mote_refuse(reader, next->where, "an input takes one link, and '%s' already feeds it", input->from->id);
        }
    }
}

static void require_input(Reader *reader, const GraphNode *node, const char *pin) {
    if (!mote_find_input(node, pin)) {
        mote_refuse(reader, mote_at_pin(reader->heap, node->where, pin),
                    "this input is loose; link it, or give it a value");
    }
}

static void check_loose_pins(Reader *reader, const GraphNode *node) {
    const NodeKind *kind = node->kind;
    if (kind->role == ROLE_ACTION && !node->before) {
        mote_refuse(reader, mote_at_pin(reader->heap, node->where, "run"), "this input is loose; link a flow to it");
    }
    for (uint32_t i = 0; (kind->traits & LETTERED_PINS) && i < node->inputs.count; i++) {
        require_input(reader, node, mote_lettered_pin(reader->heap, i));
    }
    // A spawn_rate takes both ends of its part of the step, or neither.
    bool needs_all = kind->syntax == SYNTAX_CALL && node->inputs.count > kind->required;
    for (uint32_t i = 0; i < MOST_PINS && kind->inputs[i] && (needs_all || i < kind->required); i++) {
        require_input(reader, node, kind->inputs[i]);
    }
}

// Nodes

// NULL after an error, or if it is optional and missing.
static const NodeKind *take_kind(Members *members, const char *key, Need need) {
    const char *name = mote_take_text(members, key, need);
    const NodeKind *kind = mote_kind_named(name);
    const Json *member = mote_json_member(members->object, key);
    if (member && !kind) {
        Guess guess = {.mistake = name};
        for (uint32_t i = 0; mote_node_kind(i); i++) {
            mote_guess(&guess, mote_node_kind(i)->name);
        }
        mote_refuse_unknown(members->reader, mote_json_where(member), "kind of node", &guess);
    }
    return kind;
}

static const char *take_operator(Members *members) {
    static const char *const marks[] = {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"};
    const NodeKind *kind = take_kind(members, "operator", NEED_OPTIONAL);
    for (size_t i = 0; kind && i < sizeof marks / sizeof *marks; i++) {
        if (kind->syntax == SYNTAX_BINARY && mote_same(kind->mark, marks[i])) {
            return kind->mark;
        }
    }
    if (kind) {
        mote_refuse(members->reader, mote_json_where(mote_json_member(members->object, "operator")),
                    "a 'set' takes an arithmetic or bit operator of two inputs, such as 'add'");
    }
    return "";
}

static void take_traits(Members *members, GraphNode *node) {
    unsigned traits = node->kind->traits;
    node->name = traits & NEEDS_NAME ? mote_take_name(members, "name", NEED_REQUIRED) : node->kind->mark;
    node->name = traits & NEEDS_WORD ? mote_take_word(members, "name", NEED_REQUIRED) : node->name;
    node->of = traits & NEEDS_OF ? mote_take_name(members, "of", NEED_REQUIRED) : "";
    node->alias = traits & TAKES_ALIAS ? mote_take_word(members, "alias", NEED_OPTIONAL) : "";
    node->mark = traits & TAKES_OPERATOR ? take_operator(members) : "";
    node->member = traits & NEEDS_MEMBER ? mote_take_name(members, "member", NEED_REQUIRED) : "";
    node->member = traits & TAKES_MEMBER ? mote_take_name(members, "member", NEED_OPTIONAL) : node->member;
    if ((traits & NEEDS_TYPE) || node->kind->role == ROLE_VALUE) {
        node->type = mote_take_type(members, traits & NEEDS_TYPE ? NEED_REQUIRED : NEED_OPTIONAL);
    }
    const Json *constant = traits & TAKES_CONSTANT ? mote_take(members, "constant", NEED_OPTIONAL) : NULL;
    node->is_constant =
        constant && mote_json_is(members->reader, constant, JSON_KIND_BOOL) && mote_same(constant->text, "true");
    const Json *value = traits & NEEDS_VALUE ? mote_take(members, "value", NEED_REQUIRED) : NULL;
    node->syntax = value ? mote_read_literal(members->reader, value, node->type) : NULL;
}

static void take_inputs(Members *members, GraphNode *node) {
    List held = mote_take_items(members, "inputs", JSON_KIND_OBJECT, NEED_OPTIONAL);
    for (uint32_t i = 0; i < held.count; i++) {
        Json *value = held.items[i];
        Input *input = add_input(members->reader, node, value->key, value->where);
        if (input) {
            value->where = input->where;
            input->value = mote_read_pin_value(members->reader, value);
        }
    }
}

static void place_node(Network *network, GraphNode *node, NodeRole root) {
    NodeRole role = node->kind->role;
    if (role != ROLE_VALUE && (role == ROLE_RESULT) != (root == ROLE_RESULT)) {
        mote_refuse(network->reader, node->where, "a '%s' cannot stand in the graph of a %s", node->kind->name,
                    root == ROLE_RESULT ? "value" : "body");
    } else if (role == root && network->root) {
        mote_refuse(network->reader, node->where, "this graph already has a '%s': '%s'", node->kind->name,
                    network->root->id);
    } else if (role == root) {
        network->root = node;
    }
}

static void read_node(Network *network, Json *json, const char *pointer, NodeRole root) {
    Reader *reader = network->reader;
    Members members = mote_open_members(reader, json);
    GraphNode *node = mote_new(reader->heap, sizeof *node);
    uint32_t known_faults = reader->fault_count;
    node->id = mote_take_text(&members, "id", NEED_REQUIRED);
    if (reader->fault_count > known_faults || !members.object) {
        return;
    }
    node->number = network->nodes.count;
    node->place = (NodePlace){.graph = pointer, .node = node->id};
    json->where.node = *node->id ? &node->place : NULL;
    node->where = json->where;
    void **entry = mote_name_at(reader->heap, &network->by_id, node->id);
    if (!*node->id || strchr(node->id, '.')) {
        mote_refuse(reader, node->where, "an id has at least one character, and no dot");
    } else if (*entry) {
        mote_refuse(reader, node->where, "this id is already taken, on line %u", ((GraphNode *)*entry)->where.line);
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
    Where where;
} End;

static End take_end(Network *network, Members *members, const char *key) {
    Reader *reader = network->reader;
    const char *text = mote_take_text(members, key, NEED_REQUIRED);
    const Json *member = mote_json_member(members->object, key);
    if (!member) {
        return (End){0};
    }
    size_t size = strcspn(text, ".");
    End end = {mote_map_find(&network->by_id, text, size), text[size] ? text + size + 1 : NULL, member->where};
    if (!end.node) {
        Guess guess = {.mistake = mote_copy(reader->heap, text, size)};
        for (uint32_t i = 0; i < network->nodes.count && reader->fault_count < MOST_GUESSING_FAULTS; i++) {
            mote_guess(&guess, ((const GraphNode *)network->nodes.items[i])->id);
        }
        mote_refuse_unknown(reader, end.where, "node", &guess);
    }
    end.where.node = end.node ? &end.node->place : NULL;
    return end;
}

static void link_flow(Reader *reader, End from, uint32_t flow, End to) {
    Where where = mote_at_pin(reader->heap, to.where, to.pin ? to.pin : "run");
    if (to.node->kind->role != ROLE_ACTION || (to.pin && !mote_same(to.pin, "run"))) {
        mote_refuse(reader, where, "'%s.%s' is a flow, which can only lead to the 'run' pin of an action",
                    from.node->id, from.pin);
    } else if (from.node->flows[flow]) {
        mote_refuse(reader, from.where, "a flow leads to one action, and this already leads to '%s'",
                    from.node->flows[flow]->id);
    } else if (to.node->before) {
        mote_refuse(reader, where,
                    "'%s' already leads here, and flows neither join nor form a cycle; go on from the 'next' of a "
                    "branch, or use a loop",
                    to.node->before->id);
    } else {
        from.node->flows[flow] = to.node;
        to.node->before = from.node;
        to.node->run_link = where;
    }
}

static void link_value(Reader *reader, End from, End to) {
    const NodeKind *kind = to.node->kind;
    if (!to.pin) {
        mote_refuse(reader, to.where, "a link from the value '%s' must name the pin that it feeds", from.node->id);
    } else if (kind->role == ROLE_ACTION && !(kind->traits & NAMED_PINS) && mote_same(to.pin, "run")) {
        mote_refuse(reader, mote_at_pin(reader->heap, to.where, "run"), "expected a flow, but '%s.out' is a value",
                    from.node->id);
    } else {
        Input *input = add_input(reader, to.node, to.pin, to.where);
        from.node->is_linked_from = true;
        if (input) {
            input->from = from.node;
        }
    }
}

static void read_link(Network *network, Json *json) {
    Reader *reader = network->reader;
    Members members = mote_open_members(reader, json);
    End from = take_end(network, &members, "from");
    End to = take_end(network, &members, "to");
    mote_close_members(&members);
    if (!from.node || !to.node) {
        return;
    }
    const NodeKind *kind = from.node->kind;
    if (!from.pin) {
        from.pin = kind->role == ROLE_VALUE ? "out" : "next";
    }
    from.where = mote_at_pin(reader->heap, from.where, from.pin);
    uint32_t flow = mote_pin_index(kind->flows, from.pin);
    if (flow != MOTE_NONE) {
        link_flow(reader, from, flow, to);
    } else if (has_output(kind) && mote_same(from.pin, "out")) {
        link_value(reader, from, to);
    } else {
        refuse_pin(reader, from.where, "output", kind->flows, has_output(kind) ? "out" : "");
    }
}

// Each step waits for a clean one before it, since one wrong node would else be reported again at each of its links.
bool mote_read_network(Network *network, Json *graph, NodeRole root) {
    Reader *reader = network->reader;
    uint32_t known_faults = reader->fault_count;
    Members members = mote_open_members(reader, graph);
    List nodes = mote_take_items(&members, "nodes", JSON_KIND_ARRAY, NEED_REQUIRED);
    List links = mote_take_items(&members, "links", JSON_KIND_ARRAY, NEED_OPTIONAL);
    mote_close_members(&members);
    const char *pointer = mote_json_pointer(reader->heap, graph);
    for (uint32_t i = 0; i < nodes.count; i++) {
        read_node(network, nodes.items[i], pointer, root);
    }
    if (reader->fault_count == known_faults && !network->root) {
        mote_refuse(reader, graph->where, "this graph needs a '%s' node", root == ROLE_START ? "start" : "result");
    }
    if (reader->fault_count > known_faults) {
        return false;
    }
    for (uint32_t i = 0; i < links.count; i++) {
        read_link(network, links.items[i]);
    }
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        settle_inputs(reader, network->nodes.items[i]);
    }
    bool is_linked = reader->fault_count == known_faults;
    for (uint32_t i = 0; is_linked && i < network->nodes.count; i++) {
        check_loose_pins(reader, network->nodes.items[i]);
    }
    return reader->fault_count == known_faults;
}
