// Schedules the nodes of a graph, by global code motion with every value placed as late as possible.
//
// Following the flows gives each action a SchedulePoint. A depth-first search then sorts the values topologically, and
// finds cycles. Finally the values are visited in reverse order, users first, and each is placed at the nearest common
// dominator of its users' points. So a value is evaluated once, before all its users, and only if something that runs
// needs it. The schedule does not depend on the order of the nodes or links in the file.
#include <assert.h>

#include "compiler/node_graph/read.h"

// Flows

typedef struct FlowDepth {
    uint32_t blocks;
    uint32_t elses; // As in the language, a chain of `else` has its own limit, and does not count as nesting.
} FlowDepth;

static Flow *new_flow(Heap *heap, SchedulePoint *parent) {
    return mote_copy(heap, &(Flow){.parent = parent, .depth = parent ? parent->flow->depth + 1 : 0}, sizeof(Flow));
}

static SchedulePoint *add_point(Heap *heap, Flow *flow, GraphNode *action) {
    SchedulePoint *point = mote_new(heap, sizeof *point);
    *point = (SchedulePoint){.flow = flow, .position = flow->points.count, .action = action};
    mote_push(heap, &flow->points, point);
    return point;
}

static void check_loop_header(Network *network, const GraphNode *loop, const char *pin) {
    bool may_declare = mote_streq(pin, "first");
    for (const GraphNode *node = loop->flows[mote_word_index(loop->kind->flows, pin)]; node; node = node->flows[0]) {
        SyntaxKind kind = node->kind->syntax;
        if (kind != SYNTAX_ASSIGN && kind != SYNTAX_CALL && !(may_declare && kind == SYNTAX_VARIABLE)) {
            mote_error_at(network->compiler, node->run_link, "a '%s' cannot stand in the '%s' of a loop",
                          node->kind->name, pin);
        }
    }
}

static void schedule_flow(Network *network, Flow *flow, GraphNode *node, FlowDepth depth);

static void schedule_inner_flow(Network *network, GraphNode *node, uint32_t pin, FlowDepth depth) {
    bool is_else = mote_streq(node->kind->flows[pin], "else");
    depth = (FlowDepth){depth.blocks + !is_else, depth.elses + is_else};
    if (node->flows[pin] && (depth.blocks > MOTE_MAX_NESTING || depth.elses > MOTE_MAX_DEPTH)) {
        mote_fatal_at(network->compiler, node->flows[pin]->run_link, "this is nested deeper than the limit of %d",
                      is_else ? MOTE_MAX_DEPTH : MOTE_MAX_NESTING);
    }
    node->inner[pin] = new_flow(&network->compiler->heap, node->point);
    schedule_flow(network, node->inner[pin], node->flows[pin], depth);
}

// Gives a point to `node` and to each action after it, and schedules the flows inside them.
static void schedule_flow(Network *network, Flow *flow, GraphNode *node, FlowDepth depth) {
    Heap *heap = &network->compiler->heap;
    for (; node; node = node->flows[0]) {
        SyntaxKind kind = node->kind->syntax;
        uint32_t pin = 1;
        node->point = add_point(heap, flow, node);
        if (kind == SYNTAX_VARIABLE) {
            void **declarer = mote_name_entry(heap, &flow->variables, node->name);
            *declarer = *declarer ? *declarer : node;
        }
        if (kind == SYNTAX_VARIABLE || kind == SYNTAX_ASSIGN || kind == SYNTAX_FOR_IN) {
            *mote_map_entry(heap, &network->assigned, node->name, strcspn(node->name, ".")) = node;
        }
        // The iterations of a loop start at the end of its `first` flow, whose variables they see.
        if (kind == SYNTAX_FOR) {
            check_loop_header(network, node, "first");
            check_loop_header(network, node, "step");
            schedule_inner_flow(network, node, pin, depth);
            node->point = add_point(heap, node->inner[pin++], NULL);
        }
        mote_push(heap, &network->actions, node);
        for (; node->kind->flows[pin]; pin++) {
            schedule_inner_flow(network, node, pin, depth);
        }
    }
}

// Checks that the start reaches every action. Every action has a predecessor, so following the predecessors of an
// unreached one must end in a cycle.
static bool check_reached(const Network *network) {
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        const GraphNode *node = network->nodes.items[i];
        if (node->kind->role == ROLE_ACTION && !node->point) {
            for (uint32_t left = network->nodes.count; left > 0; left--) {
                node = node->predecessor;
            }
            mote_error_at(network->compiler, node->run_link, "the link from '%s' closes a cycle; use a loop to repeat",
                          node->predecessor->id);
            return false;
        }
    }
    return true;
}

// Values

// Appends the values that `user` needs to network->values in postorder. `stack` must have capacity for every node.
static void sort_topologically(Network *network, GraphNode **stack, GraphNode *user) {
    assert(user->visit == VISIT_NEW);
    Heap *heap = &network->compiler->heap;
    user->visit = VISIT_ON_STACK;
    stack[0] = user;
    for (uint32_t depth = 1; depth > 0;) {
        GraphNode *node = stack[depth - 1];
        if (node->inputs_visited == node->inputs.count) {
            node->visit = VISIT_DONE;
            depth--;
            if (node->kind->role == ROLE_VALUE) {
                mote_push(heap, &network->values, node);
            }
            continue;
        }
        const InputPin *input = node->inputs.items[node->inputs_visited++];
        GraphNode *from = input->from;
        if (from && from->visit == VISIT_ON_STACK) {
            mote_error_at(network->compiler, input->location,
                          "the link from '%s' closes a cycle; no value can depend on itself", from->id);
        } else if (from && from->visit == VISIT_NEW && from->kind->role == ROLE_VALUE) {
            from->visit = VISIT_ON_STACK;
            stack[depth++] = from;
        }
    }
}

// Returns the latest point that dominates both, which means that it is reached before or at each of them on every path.
static SchedulePoint *common_dominator(SchedulePoint *a, SchedulePoint *b) {
    assert(a && b);
    while (a->flow != b->flow) {
        if (a->flow->depth > b->flow->depth) {
            a = a->flow->parent;
        } else {
            b = b->flow->parent;
        }
    }
    return a->position < b->position ? a : b;
}

// Returns the node that declares the variable which `name` refers to at a point, or NULL.
static const GraphNode *declarer_at(const SchedulePoint *point, const char *name) {
    for (; point; point = point->flow->parent) {
        const GraphNode *node = mote_find_name(&point->flow->variables, name);
        const GraphNode *owner = point->flow->parent ? point->flow->parent->action : NULL;
        if (node && node->point->position < point->position) {
            return node;
        }
        if (owner && owner->kind->syntax == SYNTAX_FOR_IN && mote_streq(owner->name, name)) {
            return owner;
        }
    }
    return NULL;
}

static void check_variable(const Network *network, const SchedulePoint *point, const InputPin *input) {
    const GraphNode *declarer = declarer_at(point, input->from->name);
    if (declarer && declarer != input->from) {
        mote_error_at(network->compiler, input->location, "the variable of '%s' is hidden here by that of '%s'",
                      input->from->id, declarer->id);
    } else if (!declarer) {
        mote_error_at(network->compiler, input->location,
                      "the variable of '%s' does not exist yet, or any more, when this is evaluated", input->from->id);
    }
}

// Moves each input of `user` up to a point that dominates `user`. All users of `user` must have been scheduled already.
static void schedule_inputs(const Network *network, const GraphNode *user) {
    for (uint32_t i = 0; user->point && i < user->inputs.count; i++) {
        const InputPin *input = user->inputs.items[i];
        GraphNode *from = input->from;
        if (from && from->kind->role == ROLE_ACTION) {
            check_variable(network, user->point, input);
        } else if (from) {
            from->point = from->point ? common_dominator(from->point, user->point) : user->point;
            from->user_count++;
        }
    }
}

static void order_values(Network *network) {
    GraphNode **stack = mote_new_array(&network->compiler->heap, network->nodes.count, sizeof(void *));
    for (uint32_t i = 0; i < network->actions.count; i++) {
        sort_topologically(network, stack, network->actions.items[i]);
    }
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        GraphNode *node = network->nodes.items[i];
        if (node->visit == VISIT_NEW) {
            sort_topologically(network, stack, node);
        }
        if (node->kind->role == ROLE_VALUE && !node->is_linked_from) {
            mote_warning_at(network->compiler, mote_at_pin(&network->compiler->heap, node->location, "out"),
                            "nothing uses this value");
        }
    }
}

bool mote_schedule_network(Network *network) {
    Compiler *compiler = network->compiler;
    uint32_t earlier_errors = compiler->error_count;
    network->flow = new_flow(&compiler->heap, NULL);
    schedule_flow(network, network->flow, network->root, (FlowDepth){1, 0});
    if (check_reached(network)) {
        order_values(network);
    }
    if (compiler->error_count > earlier_errors) {
        return false;
    }
    for (uint32_t i = 0; i < network->actions.count; i++) {
        schedule_inputs(network, network->actions.items[i]);
    }
    for (uint32_t i = network->values.count; i-- > 0;) {
        schedule_inputs(network, network->values.items[i]);
    }
    return compiler->error_count == earlier_errors;
}
