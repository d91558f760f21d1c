// Writes statements and expressions as nodes and links, by a walk of the syntax tree.
//
// A variable that is never assigned after its declaration is linked from its `declare` node to each use. Every other
// name is read by a `get` node. Ids are the node's kind and a counter, so the output is deterministic.
#include <assert.h>

#include "compiler/node_graph/write.h"

// A variable in scope whose uses are written as links.
typedef struct LinkedVariable {
    const char *name;
    const char *id;                  // The node that declares it.
    struct LinkedVariable *shadowed; // The outer variable of the same name, or NULL.
    struct LinkedVariable *previous; // The variable in scope that was declared before this one.
} LinkedVariable;

typedef struct GraphWriter {
    Compiler *compiler;
    Heap *heap;
    Json *graph;
    Json *nodes;
    Json *links;
    Map counts;             // The number of nodes of each kind.
    Map assigned;           // The first word of each name that the body assigns.
    Map variables;          // The innermost LinkedVariable of each name.
    LinkedVariable *latest; // The top of the stack of variables in scope.
} GraphWriter;

// The flow output that the next action is linked from.
typedef struct FlowEnd {
    const char *id;
    const char *pin;
} FlowEnd;

// Reports syntax that has no node. It can only be in an unused module, since lowering rejects it everywhere else.
static void report_unwritable(const GraphWriter *writer, const Syntax *syntax) {
    mote_error_at(writer->compiler, syntax->location,
                  "this has no form as a node, and would not compile if it were used");
}

// Nodes and links

static const char *id_of(const Json *node) { return mote_json_string(node, "id"); }

static void add_string(const GraphWriter *writer, Json *node, const char *key, const char *text) {
    if (text && *text) {
        mote_json_add_string(writer->heap, node, key, text);
    }
}

static Json *begin_node(GraphWriter *writer, const char *kind, const char *name) {
    void **counter = mote_name_entry(writer->heap, &writer->counts, kind);
    uint32_t *count = *counter = *counter ? *counter : mote_new(writer->heap, sizeof *count);
    Json *node = mote_new_json(writer->heap, JSON_KIND_OBJECT, "");
    add_string(writer, node, "id", mote_format(writer->heap, "%s%u", kind, ++*count));
    add_string(writer, node, "kind", kind);
    add_string(writer, node, "name", name);
    return node;
}

// Adds a node to the graph, after the nodes that feed it, and returns its id.
static const char *end_node(const GraphWriter *writer, Json *node) {
    return id_of(mote_json_add(writer->heap, writer->nodes, NULL, node));
}

static void add_link(const GraphWriter *writer, const char *from, const char *from_pin, const Json *to,
                     const char *pin) {
    Json *link = mote_json_add(writer->heap, writer->links, NULL, mote_new_json(writer->heap, JSON_KIND_OBJECT, ""));
    add_string(writer, link, "from", mote_join(writer->heap, from, from_pin));
    add_string(writer, link, "to", mote_join(writer->heap, id_of(to), pin));
}

// Values

static Json *begin_value(GraphWriter *writer, const char *kind, const char *name, const char *member,
                         const Syntax *syntax) {
    Json *node = begin_node(writer, kind, name);
    add_string(writer, node, "member", member);
    bool has_one_type = syntax->pin && syntax->pin->type.width > 0 && !syntax->pin->varies;
    add_string(writer, node, "type", has_one_type ? mote_type_name(syntax->pin->type) : NULL);
    return node;
}

static const LinkedVariable *find_variable(const GraphWriter *writer, const Syntax *syntax) {
    return syntax->kind == SYNTAX_NAME ? mote_map_find(&writer->variables, syntax->name, strcspn(syntax->name, "."))
                                       : NULL;
}

// Returns the id of the node that gives the value.
static const char *write_value(GraphWriter *writer, const Syntax *syntax);

// Connects an expression, which may be NULL, to an input pin. The pin holds a literal directly, and also a name with no
// type, which is that of a curve or a table. Any other expression is linked.
static void write_input(GraphWriter *writer, Json *node, const char *pin, const Syntax *syntax) {
    while (syntax && syntax->kind == SYNTAX_UNARY && mote_streq(syntax->op_token, "+")) {
        syntax = syntax->operand;
    }
    Json *inline_value = syntax ? mote_write_literal(writer->heap, syntax) : NULL;
    if (syntax && syntax->kind == SYNTAX_NAME && syntax->pin->type.width == 0 && !find_variable(writer, syntax)) {
        inline_value = mote_new_json(writer->heap, JSON_KIND_STRING, syntax->name);
    }
    if (inline_value) {
        mote_json_add(writer->heap, mote_json_child(writer->heap, node, "inputs", JSON_KIND_OBJECT), pin, inline_value);
    } else if (syntax) {
        add_link(writer, write_value(writer, syntax), "out", node, pin);
    }
}

static void write_arguments(GraphWriter *writer, Json *node, const Syntax *syntax) {
    const GraphNodeKind *kind = mote_kind_named(mote_json_string(node, "kind"));
    Map named = {0};
    for (uint32_t i = 0; i < syntax->arguments.count; i++) {
        const Syntax *argument = syntax->arguments.items[i];
        if (kind->traits & LETTERED_PINS) {
            // The one named argument that a call can have is also known by its place.
            bool is_posed = i + 1 == syntax->arguments.count && argument->kind == SYNTAX_ARGUMENT &&
                            mote_streq(argument->name, "posed");
            write_input(writer, node, mote_lettered_pin(writer->heap, i), is_posed ? argument->value : argument);
        } else if (i < MAX_PINS && kind->inputs[i]) {
            write_input(writer, node, kind->inputs[i], argument);
        } else if ((kind->traits & NAMED_PINS) && argument->kind == SYNTAX_ARGUMENT &&
                   !mote_find_name(&named, argument->name)) {
            *mote_name_entry(writer->heap, &named, argument->name) = node;
            write_input(writer, node, argument->name, argument->value);
        } else {
            report_unwritable(writer, argument);
        }
    }
}

static const char *write_name(GraphWriter *writer, const Syntax *syntax) {
    const LinkedVariable *variable = find_variable(writer, syntax);
    if (!variable) {
        return end_node(writer, begin_value(writer, "get", syntax->name, NULL, syntax));
    }
    const char *swizzle = mote_strip_prefix(syntax->name, variable->name);
    if (!swizzle) {
        return variable->id;
    }
    Json *node = begin_value(writer, "swizzle", NULL, swizzle, syntax);
    add_link(writer, variable->id, "out", node, "value");
    return end_node(writer, node);
}

// A long sum is a deep left spine that the nesting limit does not bound, so this walks it without recursion.
static const char *write_binary(GraphWriter *writer, const Syntax *syntax) {
    List spine = {0};
    for (; syntax->kind == SYNTAX_BINARY; syntax = syntax->left) {
        mote_push(writer->heap, &spine, (void *)syntax);
    }
    const char *left = NULL;
    for (uint32_t i = spine.count; i-- > 0;) {
        const Syntax *next = spine.items[i];
        Json *node = begin_value(writer, mote_kind_of_syntax(SYNTAX_BINARY, next->op_token)->name, NULL, NULL, next);
        if (left) {
            add_link(writer, left, "out", node, "a");
        } else {
            write_input(writer, node, "a", next->left);
        }
        write_input(writer, node, "b", next->right);
        left = end_node(writer, node);
    }
    return left;
}

// Begins the node of a member, an index or a call. An index or a call absorbs the member after it, because on a table
// it reads only that column.
static Json *begin_selection(GraphWriter *writer, const Syntax *whole) {
    const char *member = whole->kind == SYNTAX_MEMBER ? whole->name : NULL;
    const Syntax *inner = member ? whole->object : whole;
    Json *node = NULL;
    if (inner->kind == SYNTAX_CALL) {
        node = begin_value(writer, "call", inner->name, member, whole);
        write_arguments(writer, node, inner);
    } else if (inner->kind == SYNTAX_INDEX && inner->object->kind == SYNTAX_NAME &&
               !find_variable(writer, inner->object)) {
        node = begin_value(writer, "element", inner->object->name, member, whole);
        write_input(writer, node, "index", inner->index);
    } else {
        node = begin_value(writer, member ? "swizzle" : "component", NULL, member, whole);
        write_input(writer, node, "value", whole->object);
        write_input(writer, node, "index", member ? NULL : whole->index);
    }
    return node;
}

static const char *write_value(GraphWriter *writer, const Syntax *syntax) {
    Json *node = NULL;
    switch (syntax->kind) {
    case SYNTAX_NAME: return write_name(writer, syntax);
    case SYNTAX_BINARY: return write_binary(writer, syntax);
    case SYNTAX_MEMBER:
    case SYNTAX_INDEX:
    case SYNTAX_CALL: node = begin_selection(writer, syntax); break;
    case SYNTAX_CONSTRUCT:
        node = begin_node(writer, "make", NULL);
        add_string(writer, node, "type", mote_type_name(syntax->type));
        write_arguments(writer, node, syntax);
        break;
    case SYNTAX_UNARY:
        node = begin_value(writer, mote_kind_of_syntax(SYNTAX_UNARY, syntax->op_token)->name, NULL, NULL, syntax);
        write_input(writer, node, "a", syntax->operand);
        break;
    case SYNTAX_CONDITIONAL:
        node = begin_value(writer, "select", NULL, NULL, syntax);
        write_input(writer, node, "test", syntax->condition);
        write_input(writer, node, "then", syntax->then_branch);
        write_input(writer, node, "else", syntax->else_branch);
        break;
    default: report_unwritable(writer, syntax); return "";
    }
    return end_node(writer, node);
}

// Variables

// Records the variables that a statement assigns. `statement` may be NULL.
static void find_assignments(GraphWriter *writer, const Syntax *statement) {
    for (; statement && statement->kind == SYNTAX_IF; statement = statement->else_branch) {
        find_assignments(writer, statement->then_branch);
    }
    if (!statement) {
        return;
    }
    if (statement->kind == SYNTAX_ASSIGN) {
        const Syntax *target = statement->target;
        while (target->kind == SYNTAX_INDEX || target->kind == SYNTAX_MEMBER) {
            target = target->object;
        }
        *mote_map_entry(writer->heap, &writer->assigned, target->name, strcspn(target->name, ".")) = writer;
    } else if (statement->kind == SYNTAX_FOR) {
        find_assignments(writer, statement->init);
        find_assignments(writer, statement->increment);
    }
    find_assignments(writer, statement->body);
    for (uint32_t i = 0; i < statement->items.count; i++) {
        find_assignments(writer, statement->items.items[i]);
    }
}

static void declare_variable(GraphWriter *writer, const char *name, const char *id) {
    if (!strchr(name, '.') && !mote_find_name(&writer->assigned, name)) {
        void **entry = mote_name_entry(writer->heap, &writer->variables, name);
        *entry = writer->latest =
            mote_copy(writer->heap, &(LinkedVariable){name, id, *entry, writer->latest}, sizeof(LinkedVariable));
    }
}

static void leave_scope(GraphWriter *writer, const LinkedVariable *kept) {
    for (; writer->latest != kept; writer->latest = writer->latest->previous) {
        *mote_name_entry(writer->heap, &writer->variables, writer->latest->name) = writer->latest->shadowed;
    }
}

// Actions

static const char *end_action(const GraphWriter *writer, Json *node, FlowEnd *flow) {
    add_link(writer, flow->id, flow->pin, node, "run");
    *flow = (FlowEnd){end_node(writer, node), "next"};
    return flow->id;
}

static void write_statement(GraphWriter *writer, const Syntax *statement, FlowEnd *flow);

static void write_statements(GraphWriter *writer, const Syntax *block, FlowEnd flow) {
    for (uint32_t i = 0; i < block->items.count; i++) {
        write_statement(writer, block->items.items[i], &flow);
    }
}

static void write_block(GraphWriter *writer, const Syntax *block, FlowEnd flow) {
    const LinkedVariable *outer = writer->latest;
    write_statements(writer, block, flow);
    leave_scope(writer, outer);
}

// The target of an assignment, in the form name[index].member[component].
typedef struct AssignmentTarget {
    const char *name;
    const Syntax *index;
    const char *member;
    const Syntax *component;
} AssignmentTarget;

// A component is a scalar, so a swizzle after it changes nothing.
static AssignmentTarget split_target(const GraphWriter *writer, const Syntax *target) {
    assert(target);
    if (target->kind != SYNTAX_INDEX && target->kind != SYNTAX_MEMBER) {
        if (target->kind != SYNTAX_NAME) {
            report_unwritable(writer, target);
        }
        return (AssignmentTarget){.name = target->name, .member = ""};
    }
    AssignmentTarget parts = split_target(writer, target->object);
    if (target->kind == SYNTAX_INDEX && parts.component) {
        report_unwritable(writer, target);
    } else if (target->kind == SYNTAX_INDEX) {
        *(parts.index ? &parts.component : &parts.index) = target->index;
    } else if (!parts.component) {
        const char **dotted = parts.index ? &parts.member : &parts.name;
        *dotted = mote_join(writer->heap, *dotted, target->name);
    }
    return parts;
}

static Json *begin_set(GraphWriter *writer, const Syntax *assignment) {
    AssignmentTarget parts = split_target(writer, assignment->target);
    Json *node = begin_node(writer, "set", parts.name);
    add_string(writer, node, "member", parts.member);
    if (*assignment->op_token) {
        add_string(writer, node, "operator", mote_kind_of_syntax(SYNTAX_BINARY, assignment->op_token)->name);
    }
    write_input(writer, node, "index", parts.index);
    write_input(writer, node, "component", parts.component);
    write_input(writer, node, "value", assignment->value);
    return node;
}

// Begins the node of a call statement. An effect's own module may be called `spawn`; its named arguments tell it apart.
static Json *begin_call(GraphWriter *writer, const Syntax *call) {
    const GraphNodeKind *spawn = mote_kind_of_syntax(SYNTAX_CALL, call->name);
    bool is_spawn =
        spawn && call->arguments.count > 0 && ((const Syntax *)call->arguments.items[0])->kind != SYNTAX_ARGUMENT;
    Json *node = begin_node(writer, is_spawn ? spawn->name : "module", is_spawn ? NULL : call->name);
    add_string(writer, node, "alias", is_spawn ? NULL : call->alias);
    write_arguments(writer, node, call);
    return node;
}

static void write_declaration(GraphWriter *writer, const Syntax *declaration, FlowEnd *flow) {
    Json *node = begin_node(writer, "declare", declaration->name);
    add_string(writer, node, "type", mote_type_name(declaration->type));
    if (declaration->kind == SYNTAX_CONSTANT) {
        mote_json_add(writer->heap, node, "constant", mote_new_json(writer->heap, JSON_KIND_BOOL, "true"));
    }
    write_input(writer, node, "value", declaration->value);
    declare_variable(writer, declaration->name, end_action(writer, node, flow));
}

static void write_branches(GraphWriter *writer, const Syntax *branch, FlowEnd *flow) {
    FlowEnd otherwise = {0};
    for (; branch && branch->kind == SYNTAX_IF; branch = branch->else_branch, flow = &otherwise) {
        Json *node = begin_node(writer, "branch", NULL);
        write_input(writer, node, "test", branch->condition);
        write_block(writer, branch->then_branch, (FlowEnd){end_action(writer, node, flow), "then"});
        otherwise = (FlowEnd){id_of(node), "else"};
    }
    if (branch) {
        write_block(writer, branch, otherwise);
    }
}

static void write_loop(GraphWriter *writer, const Syntax *loop, FlowEnd *flow) {
    const LinkedVariable *outer = writer->latest;
    Json *node = begin_node(writer, "loop", NULL);
    const char *id = end_action(writer, node, flow);
    write_statements(writer, loop->init, (FlowEnd){id, "first"});
    write_input(writer, node, "test", loop->condition);
    write_block(writer, loop->body, (FlowEnd){id, "body"});
    write_block(writer, loop->increment, (FlowEnd){id, "step"});
    leave_scope(writer, outer);
}

static void write_neighbor_loop(GraphWriter *writer, const Syntax *loop, FlowEnd *flow) {
    const LinkedVariable *outer = writer->latest;
    const Syntax *call = loop->query;
    const char *method = call->kind == SYNTAX_CALL ? strrchr(call->name, '.') : NULL;
    if (!method || !mote_streq(method, ".within")) {
        report_unwritable(writer, call);
        return;
    }
    Json *node = begin_node(writer, "neighbor_loop", loop->name);
    add_string(writer, node, "of", mote_copy(writer->heap, call->name, (size_t)(method - call->name)));
    write_arguments(writer, node, call);
    declare_variable(writer, loop->name, end_action(writer, node, flow));
    write_block(writer, loop->body, (FlowEnd){id_of(node), "body"});
    leave_scope(writer, outer);
}

static void write_statement(GraphWriter *writer, const Syntax *statement, FlowEnd *flow) {
    switch (statement->kind) {
    case SYNTAX_VARIABLE:
    case SYNTAX_CONSTANT: write_declaration(writer, statement, flow); return;
    case SYNTAX_IF: write_branches(writer, statement, flow); return;
    case SYNTAX_FOR: write_loop(writer, statement, flow); return;
    case SYNTAX_FOR_IN: write_neighbor_loop(writer, statement, flow); return;
    case SYNTAX_ASSIGN: end_action(writer, begin_set(writer, statement), flow); return;
    case SYNTAX_CALL: end_action(writer, begin_call(writer, statement), flow); return;
    default: break;
    }
    Json *node = begin_node(writer, mote_kind_of_syntax(statement->kind, "")->name, statement->name);
    write_input(writer, node, "value", statement->value);
    write_arguments(writer, node, statement);
    write_block(writer, statement, (FlowEnd){end_action(writer, node, flow), "body"});
}

// Whole graphs

static GraphWriter new_graph_writer(Compiler *compiler) {
    Heap *heap = &compiler->heap;
    GraphWriter writer = {.compiler = compiler, .heap = heap, .graph = mote_new_json(heap, JSON_KIND_OBJECT, "")};
    writer.nodes = mote_json_child(heap, writer.graph, "nodes", JSON_KIND_ARRAY);
    writer.links = mote_json_child(heap, writer.graph, "links", JSON_KIND_ARRAY);
    return writer;
}

Json *mote_write_body(Compiler *compiler, const Syntax *block) {
    GraphWriter writer = new_graph_writer(compiler);
    find_assignments(&writer, block);
    write_block(&writer, block, (FlowEnd){end_node(&writer, begin_node(&writer, "start", NULL)), "next"});
    return writer.graph;
}

Json *mote_write_value(Compiler *compiler, const Syntax *expression) {
    Json *literal = mote_write_literal(&compiler->heap, expression);
    if (literal || expression->kind == SYNTAX_NAME) {
        return literal ? literal : mote_new_json(&compiler->heap, JSON_KIND_STRING, expression->name);
    }
    GraphWriter writer = new_graph_writer(compiler);
    Json *result = begin_node(&writer, "result", NULL);
    write_input(&writer, result, "value", expression);
    end_node(&writer, result);
    return writer.graph;
}
