// Writes a scheduled network out as syntax. A value with one user is nested in that user's expression. A value with
// several becomes a variable, whose name begins with '#' so that no effect can spell it.
#include <assert.h>

#include "compiler/node_graph/read.h"

static Syntax *new_named(const Network *network, SyntaxKind kind, SourceLocation location, const char *name) {
    Syntax *syntax = mote_new_syntax(network->compiler, kind, location);
    syntax->name = name;
    return syntax;
}

static Syntax *new_member(const Network *network, Syntax *object, const char *name) {
    Syntax *member = new_named(network, SYNTAX_MEMBER, object->location, name);
    member->object = object;
    return member;
}

// Returns `object` itself if `index` is NULL.
static Syntax *indexed(const Network *network, Syntax *object, Syntax *index) {
    if (!index) {
        return object;
    }
    Syntax *syntax = new_named(network, SYNTAX_INDEX, object->location, "");
    syntax->object = object;
    syntax->index = index;
    return syntax;
}

// Inputs

// Returns whether the value needs a variable. An input, or a plain name that the graph never writes, has the same value
// wherever it is read. Such a name must not be copied to a variable, because it may name a curve or a table.
static bool is_shared(const Network *network, const GraphNode *node) {
    bool is_unwritten = !strchr(node->name, '.') && !mote_find_name(&network->assigned, node->name);
    bool is_invariant = node->kind->syntax == SYNTAX_NAME && (is_unwritten || mote_strip_prefix(node->name, "Input"));
    return node->user_count > 1 && !is_invariant;
}

static const char *shared_name(const Network *network, const GraphNode *node) {
    return mote_format(&network->compiler->heap, "#%u", node->number);
}

static Syntax *input_syntax(const Network *network, const InputPin *input) {
    GraphNode *from = input->from;
    if (!from) {
        return input->value;
    }
    if (from->kind->role == ROLE_ACTION) {
        return new_named(network, SYNTAX_NAME, input->location, from->name);
    }
    if (is_shared(network, from)) {
        return new_named(network, SYNTAX_NAME, input->location, shared_name(network, from));
    }
    // Each user gets its own location, so that a wrong type is reported at the pin that consumes the value.
    Heap *heap = &network->compiler->heap;
    Syntax *syntax = from->user_count > 1 ? mote_copy(heap, from->syntax, sizeof *syntax) : from->syntax;
    NodeLocation *node_location =
        from->user_count > 1 ? mote_copy(heap, &from->node_location, sizeof *node_location) : &from->node_location;
    node_location->link = input->location;
    syntax->location.node = node_location;
    return syntax;
}

// Returns the expression for an input pin, or NULL if the pin has neither a link nor a value.
static Syntax *pin_syntax(const Network *network, const GraphNode *node, const char *pin) {
    const InputPin *input = mote_find_name(&node->inputs_by_pin, pin);
    return input ? input_syntax(network, input) : NULL;
}

static List arguments_of(const Network *network, const GraphNode *node) {
    Heap *heap = &network->compiler->heap;
    unsigned traits = node->kind->traits;
    List arguments = {0};
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        const InputPin *input = node->inputs.items[i];
        Syntax *argument = NULL;
        if (traits & NAMED_PINS) {
            argument = new_named(network, SYNTAX_ARGUMENT, input->location, input->pin);
            argument->value = input_syntax(network, input);
        } else {
            argument =
                pin_syntax(network, node, traits & LETTERED_PINS ? mote_lettered_pin(heap, i) : node->kind->inputs[i]);
        }
        mote_push(heap, &arguments, argument);
    }
    return arguments;
}

// Values

// An index or a call is always wrapped in a member, even an empty one, so that a later swizzle node is not mistaken for
// the name of a column.
static Syntax *value_syntax(const Network *network, const GraphNode *node) {
    Syntax *syntax = new_named(network, node->kind->syntax, node->location, node->name);
    switch (syntax->kind) {
    case SYNTAX_LITERAL: return node->syntax;
    case SYNTAX_INDEX:
        syntax->object = *node->name ? new_named(network, SYNTAX_NAME, node->location, node->name)
                                     : pin_syntax(network, node, "value");
        syntax->index = pin_syntax(network, node, "index");
        return new_member(network, syntax, node->member);
    case SYNTAX_CALL: syntax->arguments = arguments_of(network, node); return new_member(network, syntax, node->member);
    case SYNTAX_CONSTRUCT:
        syntax->type = node->type;
        syntax->arguments = arguments_of(network, node);
        break;
    case SYNTAX_MEMBER:
        syntax->name = node->member;
        syntax->object = pin_syntax(network, node, "value");
        break;
    case SYNTAX_CONDITIONAL:
        syntax->condition = pin_syntax(network, node, "test");
        syntax->then_branch = pin_syntax(network, node, "then");
        syntax->else_branch = pin_syntax(network, node, "else");
        break;
    case SYNTAX_UNARY: syntax->operand = pin_syntax(network, node, "a"); break;
    case SYNTAX_BINARY:
        syntax->left = pin_syntax(network, node, "a");
        syntax->right = pin_syntax(network, node, "b");
        break;
    default: break;
    }
    return syntax;
}

static void build_value(const Network *network, GraphNode *node) {
    assert(node->kind->role == ROLE_VALUE && node->point);
    Heap *heap = &network->compiler->heap;
    node->syntax = value_syntax(network, node);
    if (node->type.width > 0) {
        node->syntax->pin = mote_copy(heap, &(PinType){.type = node->type, .is_declared = true}, sizeof(PinType));
    }
    if (is_shared(network, node)) {
        Syntax *variable = new_named(network, SYNTAX_SHARED, node->location, shared_name(network, node));
        variable->value = node->syntax;
        mote_push(heap, &node->point->shared, variable);
    }
}

// Actions

static Syntax *block_of(const Network *network, const Flow *flow, SourceLocation location);

static Syntax *inner_block(const Network *network, const GraphNode *node, const char *pin) {
    return block_of(network, node->inner[mote_word_index(node->kind->flows, pin)], node->location);
}

// Builds name[index].member[component].
static Syntax *target_of(const Network *network, const GraphNode *node) {
    Syntax *target = new_named(network, SYNTAX_NAME, node->location, node->name);
    target = indexed(network, target, pin_syntax(network, node, "index"));
    target = *node->member ? new_member(network, target, node->member) : target;
    return indexed(network, target, pin_syntax(network, node, "component"));
}

// Returns NULL for an empty `else`, and unwraps a lone `if`, so that an `else if` chain does not count as nesting.
static Syntax *else_of(const Network *network, const GraphNode *node) {
    Syntax *block = inner_block(network, node, "else");
    if (block->items.count == 0) {
        return NULL;
    }
    Syntax *first = block->items.items[0];
    return block->items.count == 1 && first->kind == SYNTAX_IF ? first : block;
}

static Syntax *action_syntax(const Network *network, const GraphNode *node) {
    Syntax *syntax =
        new_named(network, node->is_constant ? SYNTAX_CONSTANT : node->kind->syntax, node->location, node->name);
    syntax->type = node->type;
    switch (node->kind->syntax) {
    case SYNTAX_BLOCK: return inner_block(network, node, "body");
    case SYNTAX_VARIABLE:
    case SYNTAX_RETURN: syntax->value = pin_syntax(network, node, "value"); break;
    case SYNTAX_ASSIGN:
        syntax->op_token = node->op_token;
        syntax->target = target_of(network, node);
        syntax->value = pin_syntax(network, node, "value");
        break;
    case SYNTAX_IF:
        syntax->condition = pin_syntax(network, node, "test");
        syntax->then_branch = inner_block(network, node, "then");
        syntax->else_branch = else_of(network, node);
        break;
    case SYNTAX_FOR:
        syntax->items = node->point->shared;
        syntax->init = inner_block(network, node, "first");
        syntax->condition = pin_syntax(network, node, "test");
        syntax->increment = inner_block(network, node, "step");
        syntax->body = inner_block(network, node, "body");
        break;
    case SYNTAX_FOR_IN:
        syntax->type = (MoteType){MOTE_INT, 1};
        syntax->query =
            new_named(network, SYNTAX_CALL, node->location, mote_join(&network->compiler->heap, node->of, "within"));
        syntax->query->arguments = arguments_of(network, node);
        syntax->body = inner_block(network, node, "body");
        break;
    default: syntax->alias = *node->alias ? node->alias : NULL; syntax->arguments = arguments_of(network, node);
    }
    return syntax;
}

static Syntax *block_of(const Network *network, const Flow *flow, SourceLocation location) {
    Heap *heap = &network->compiler->heap;
    Syntax *block = new_named(network, SYNTAX_BLOCK, location, "");
    for (uint32_t i = 0; i < flow->points.count; i++) {
        const SchedulePoint *point = flow->points.items[i];
        for (uint32_t j = 0; point->action && j < point->shared.count; j++) {
            mote_push(heap, &block->items, point->shared.items[j]);
        }
        if (point->action && point->action->kind->role == ROLE_ACTION) {
            mote_push(heap, &block->items, action_syntax(network, point->action));
        }
    }
    return block;
}

// Whole graphs

// Runs all three phases on one graph. Returns NULL after an error.
static Syntax *read_block(Network *network, Json *graph, GraphNodeRole root) {
    if (!mote_read_network(network, graph, root) || !mote_schedule_network(network)) {
        return NULL;
    }
    for (uint32_t i = 0; i < network->values.count; i++) {
        GraphNode *node = network->values.items[i];
        if (node->point) {
            build_value(network, node);
        }
    }
    return block_of(network, network->flow, graph->location);
}

Syntax *mote_read_body(Compiler *compiler, Json *graph, SourceLocation location) {
    Syntax *block = graph ? read_block(&(Network){.compiler = compiler}, graph, ROLE_START) : NULL;
    return block ? block : mote_new_syntax(compiler, SYNTAX_BLOCK, location);
}

Syntax *mote_read_value_graph(Compiler *compiler, Json *graph) {
    Network network = {.compiler = compiler};
    Syntax *block = read_block(&network, graph, ROLE_RESULT);
    if (!block) {
        return mote_new_syntax(compiler, SYNTAX_ERROR, graph->location);
    }
    block->value = pin_syntax(&network, network.root, "value");
    block->location = block->value->location;
    return block->items.count > 0 ? block : block->value;
}
