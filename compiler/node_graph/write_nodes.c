// Statements and expressions as nodes and links. A variable that is never assigned is linked to those that read it.
#include "compiler/node_graph/write.h"

// A variable that links can come from.
typedef struct Wire {
    const char *name;
    const char *id;
    struct Wire *hidden; // By this one.
    struct Wire *before; // Declared before this one, and still in scope.
} Wire;

typedef struct Canvas {
    Compiler *compiler;
    Heap *heap;
    Json *graph;
    Json *nodes;
    Json *links;
    Map counts;   // Of nodes, by kind.
    Map assigned; // The first words of the names that are.
    Map wires;    // The innermost of each name.
    Wire *latest;
} Canvas;

// The flow output that the next action is linked from.
typedef struct FlowEnd {
    const char *id;
    const char *pin;
} FlowEnd;

// Only a module that nothing uses can get here, since no other check looks into it.
static void refuse(const Canvas *canvas, const Syntax *syntax) {
    mote_error_at(canvas->compiler, syntax->location,
                  "this has no form as a node, and would not compile if it were used");
}

// Nodes and links

static const char *id_of(const Json *node) { return mote_json_string(node, "id"); }

static void add_string(const Canvas *canvas, Json *node, const char *key, const char *text) {
    if (text && *text) {
        mote_json_add_string(canvas->heap, node, key, text);
    }
}

static Json *begin_node(Canvas *canvas, const char *kind, const char *name) {
    void **counter = mote_name_entry(canvas->heap, &canvas->counts, kind);
    uint32_t *count = *counter = *counter ? *counter : mote_new(canvas->heap, sizeof *count);
    Json *node = mote_new_json(canvas->heap, JSON_KIND_OBJECT, "");
    add_string(canvas, node, "id", mote_format(canvas->heap, "%s%u", kind, ++*count));
    add_string(canvas, node, "kind", kind);
    add_string(canvas, node, "name", name);
    return node;
}

// A node follows those that feed it.
static const char *end_node(const Canvas *canvas, Json *node) {
    return id_of(mote_json_add(canvas->heap, canvas->nodes, NULL, node));
}

static void add_link(const Canvas *canvas, const char *from, const char *from_pin, const Json *to, const char *pin) {
    Json *link = mote_json_add(canvas->heap, canvas->links, NULL, mote_new_json(canvas->heap, JSON_KIND_OBJECT, ""));
    add_string(canvas, link, "from", mote_join(canvas->heap, from, from_pin));
    add_string(canvas, link, "to", mote_join(canvas->heap, id_of(to), pin));
}

// Values

static Json *begin_value(Canvas *canvas, const char *kind, const char *name, const char *member, const Syntax *syntax) {
    Json *node = begin_node(canvas, kind, name);
    add_string(canvas, node, "member", member);
    bool has_one_type = syntax->pin && syntax->pin->type.width > 0 && !syntax->pin->varies;
    add_string(canvas, node, "type", has_one_type ? mote_type_name(syntax->pin->type) : NULL);
    return node;
}

static const Wire *wire_of(const Canvas *canvas, const Syntax *syntax) {
    return syntax->kind == SYNTAX_NAME ? mote_map_find(&canvas->wires, syntax->name, strcspn(syntax->name, ".")) : NULL;
}

// Returns the id of the node that gives the value.
static const char *write_value(Canvas *canvas, const Syntax *syntax);

// `syntax` may be NULL. A name of no type is a curve's or a table's, and the pin holds it as it does a number.
static void feed(Canvas *canvas, Json *node, const char *pin, const Syntax *syntax) {
    while (syntax && syntax->kind == SYNTAX_UNARY && mote_streq(syntax->op_token, "+")) {
        syntax = syntax->operand;
    }
    Json *held = syntax ? mote_write_literal(canvas->heap, syntax) : NULL;
    if (syntax && syntax->kind == SYNTAX_NAME && syntax->pin->type.width == 0 && !wire_of(canvas, syntax)) {
        held = mote_new_json(canvas->heap, JSON_KIND_STRING, syntax->name);
    }
    if (held) {
        mote_json_add(canvas->heap, mote_json_child(canvas->heap, node, "inputs", JSON_KIND_OBJECT), pin, held);
    } else if (syntax) {
        add_link(canvas, write_value(canvas, syntax), "out", node, pin);
    }
}

static void feed_arguments(Canvas *canvas, Json *node, const Syntax *syntax) {
    const GraphNodeKind *kind = mote_kind_named(mote_json_string(node, "kind"));
    Map named = {0};
    for (uint32_t i = 0; i < syntax->arguments.count; i++) {
        const Syntax *argument = syntax->arguments.items[i];
        if (kind->traits & LETTERED_PINS) {
            feed(canvas, node, mote_lettered_pin(canvas->heap, i), argument);
        } else if (i < MAX_PINS && kind->inputs[i]) {
            feed(canvas, node, kind->inputs[i], argument);
        } else if ((kind->traits & NAMED_PINS) && argument->kind == SYNTAX_ARGUMENT &&
                   !mote_find_name(&named, argument->name)) {
            *mote_name_entry(canvas->heap, &named, argument->name) = node;
            feed(canvas, node, argument->name, argument->value);
        } else {
            refuse(canvas, argument);
        }
    }
}

static const char *write_name(Canvas *canvas, const Syntax *syntax) {
    const Wire *wire = wire_of(canvas, syntax);
    if (!wire) {
        return end_node(canvas, begin_value(canvas, "get", syntax->name, NULL, syntax));
    }
    const char *swizzle = mote_strip_prefix(syntax->name, wire->name);
    if (!swizzle) {
        return wire->id;
    }
    Json *node = begin_value(canvas, "swizzle", NULL, swizzle, syntax);
    add_link(canvas, wire->id, "out", node, "value");
    return end_node(canvas, node);
}

// A long sum leans to the left, and is no nesting, so this walks down it without recursion.
static const char *write_binary(Canvas *canvas, const Syntax *syntax) {
    List spine = {0};
    for (; syntax->kind == SYNTAX_BINARY; syntax = syntax->left) {
        mote_push(canvas->heap, &spine, (void *)syntax);
    }
    const char *left = NULL;
    for (uint32_t i = spine.count; i-- > 0;) {
        const Syntax *next = spine.items[i];
        Json *node = begin_value(canvas, mote_kind_of_syntax(SYNTAX_BINARY, next->op_token)->name, NULL, NULL, next);
        if (left) {
            add_link(canvas, left, "out", node, "a");
        } else {
            feed(canvas, node, "a", next->left);
        }
        feed(canvas, node, "b", next->right);
        left = end_node(canvas, node);
    }
    return left;
}

// An index or a call takes the member after it, since of a table it reads only that.
static Json *begin_selection(Canvas *canvas, const Syntax *whole) {
    const char *member = whole->kind == SYNTAX_MEMBER ? whole->name : NULL;
    const Syntax *inner = member ? whole->object : whole;
    Json *node = NULL;
    if (inner->kind == SYNTAX_CALL) {
        node = begin_value(canvas, "call", inner->name, member, whole);
        feed_arguments(canvas, node, inner);
    } else if (inner->kind == SYNTAX_INDEX && inner->object->kind == SYNTAX_NAME && !wire_of(canvas, inner->object)) {
        node = begin_value(canvas, "element", inner->object->name, member, whole);
        feed(canvas, node, "index", inner->index);
    } else {
        node = begin_value(canvas, member ? "swizzle" : "component", NULL, member, whole);
        feed(canvas, node, "value", whole->object);
        feed(canvas, node, "index", member ? NULL : whole->index);
    }
    return node;
}

static const char *write_value(Canvas *canvas, const Syntax *syntax) {
    Json *node = NULL;
    switch (syntax->kind) {
    case SYNTAX_NAME: return write_name(canvas, syntax);
    case SYNTAX_BINARY: return write_binary(canvas, syntax);
    case SYNTAX_MEMBER:
    case SYNTAX_INDEX:
    case SYNTAX_CALL: node = begin_selection(canvas, syntax); break;
    case SYNTAX_CONSTRUCT:
        node = begin_node(canvas, "make", NULL);
        add_string(canvas, node, "type", mote_type_name(syntax->type));
        feed_arguments(canvas, node, syntax);
        break;
    case SYNTAX_UNARY:
        node = begin_value(canvas, mote_kind_of_syntax(SYNTAX_UNARY, syntax->op_token)->name, NULL, NULL, syntax);
        feed(canvas, node, "a", syntax->operand);
        break;
    case SYNTAX_CONDITIONAL:
        node = begin_value(canvas, "select", NULL, NULL, syntax);
        feed(canvas, node, "test", syntax->condition);
        feed(canvas, node, "then", syntax->then_branch);
        feed(canvas, node, "else", syntax->else_branch);
        break;
    default: refuse(canvas, syntax); return "";
    }
    return end_node(canvas, node);
}

// Variables

// Records the variables that a statement assigns. `statement` may be NULL.
static void find_assignments(Canvas *canvas, const Syntax *statement) {
    for (; statement && statement->kind == SYNTAX_IF; statement = statement->else_branch) {
        find_assignments(canvas, statement->then_branch);
    }
    if (!statement) {
        return;
    }
    if (statement->kind == SYNTAX_ASSIGN) {
        const Syntax *target = statement->target;
        while (target->kind == SYNTAX_INDEX || target->kind == SYNTAX_MEMBER) {
            target = target->object;
        }
        *mote_map_entry(canvas->heap, &canvas->assigned, target->name, strcspn(target->name, ".")) = canvas;
    } else if (statement->kind == SYNTAX_FOR) {
        find_assignments(canvas, statement->init);
        find_assignments(canvas, statement->increment);
    }
    find_assignments(canvas, statement->body);
    for (uint32_t i = 0; i < statement->items.count; i++) {
        find_assignments(canvas, statement->items.items[i]);
    }
}

static void open_wire(Canvas *canvas, const char *name, const char *id) {
    if (!strchr(name, '.') && !mote_find_name(&canvas->assigned, name)) {
        void **entry = mote_name_entry(canvas->heap, &canvas->wires, name);
        *entry = canvas->latest = mote_copy(canvas->heap, &(Wire){name, id, *entry, canvas->latest}, sizeof(Wire));
    }
}

static void close_wires(Canvas *canvas, const Wire *kept) {
    for (; canvas->latest != kept; canvas->latest = canvas->latest->before) {
        *mote_name_entry(canvas->heap, &canvas->wires, canvas->latest->name) = canvas->latest->hidden;
    }
}

// Actions

static const char *end_action(const Canvas *canvas, Json *node, FlowEnd *flow) {
    add_link(canvas, flow->id, flow->pin, node, "run");
    *flow = (FlowEnd){end_node(canvas, node), "next"};
    return flow->id;
}

static void write_statement(Canvas *canvas, const Syntax *statement, FlowEnd *flow);

static void write_statements(Canvas *canvas, const Syntax *block, FlowEnd flow) {
    for (uint32_t i = 0; i < block->items.count; i++) {
        write_statement(canvas, block->items.items[i], &flow);
    }
}

static void write_block(Canvas *canvas, const Syntax *block, FlowEnd flow) {
    const Wire *outer = canvas->latest;
    write_statements(canvas, block, flow);
    close_wires(canvas, outer);
}

// name[index].member[component]
typedef struct Path {
    const char *name;
    const Syntax *index;
    const char *member;
    const Syntax *component;
} Path;

// A component is a scalar, so a swizzle after it changes nothing.
static Path path_of(const Canvas *canvas, const Syntax *target) {
    if (target->kind != SYNTAX_INDEX && target->kind != SYNTAX_MEMBER) {
        if (target->kind != SYNTAX_NAME) {
            refuse(canvas, target);
        }
        return (Path){.name = target->name, .member = ""};
    }
    Path path = path_of(canvas, target->object);
    if (target->kind == SYNTAX_INDEX && path.component) {
        refuse(canvas, target);
    } else if (target->kind == SYNTAX_INDEX) {
        *(path.index ? &path.component : &path.index) = target->index;
    } else if (!path.component) {
        const char **dotted = path.index ? &path.member : &path.name;
        *dotted = mote_join(canvas->heap, *dotted, target->name);
    }
    return path;
}

static Json *begin_set(Canvas *canvas, const Syntax *assignment) {
    Path path = path_of(canvas, assignment->target);
    Json *node = begin_node(canvas, "set", path.name);
    add_string(canvas, node, "member", path.member);
    if (*assignment->op_token) {
        add_string(canvas, node, "operator", mote_kind_of_syntax(SYNTAX_BINARY, assignment->op_token)->name);
    }
    feed(canvas, node, "index", path.index);
    feed(canvas, node, "component", path.component);
    feed(canvas, node, "value", assignment->value);
    return node;
}

// An effect's own module may be called `spawn`, but its arguments have names.
static Json *begin_call(Canvas *canvas, const Syntax *call) {
    const GraphNodeKind *births = mote_kind_of_syntax(SYNTAX_CALL, call->name);
    bool is_births =
        births && call->arguments.count > 0 && ((const Syntax *)call->arguments.items[0])->kind != SYNTAX_ARGUMENT;
    Json *node = begin_node(canvas, is_births ? births->name : "module", is_births ? NULL : call->name);
    add_string(canvas, node, "alias", is_births ? NULL : call->alias);
    feed_arguments(canvas, node, call);
    return node;
}

static void write_declaration(Canvas *canvas, const Syntax *declaration, FlowEnd *flow) {
    Json *node = begin_node(canvas, "declare", declaration->name);
    add_string(canvas, node, "type", mote_type_name(declaration->type));
    if (declaration->kind == SYNTAX_CONSTANT) {
        mote_json_add(canvas->heap, node, "constant", mote_new_json(canvas->heap, JSON_KIND_BOOL, "true"));
    }
    feed(canvas, node, "value", declaration->value);
    open_wire(canvas, declaration->name, end_action(canvas, node, flow));
}

static void write_branches(Canvas *canvas, const Syntax *branch, FlowEnd *flow) {
    FlowEnd otherwise = {0};
    for (; branch && branch->kind == SYNTAX_IF; branch = branch->else_branch, flow = &otherwise) {
        Json *node = begin_node(canvas, "branch", NULL);
        feed(canvas, node, "test", branch->condition);
        write_block(canvas, branch->then_branch, (FlowEnd){end_action(canvas, node, flow), "then"});
        otherwise = (FlowEnd){id_of(node), "else"};
    }
    if (branch) {
        write_block(canvas, branch, otherwise);
    }
}

static void write_loop(Canvas *canvas, const Syntax *loop, FlowEnd *flow) {
    const Wire *outer = canvas->latest;
    Json *node = begin_node(canvas, "loop", NULL);
    const char *id = end_action(canvas, node, flow);
    write_statements(canvas, loop->init, (FlowEnd){id, "first"});
    feed(canvas, node, "test", loop->condition);
    write_block(canvas, loop->body, (FlowEnd){id, "body"});
    write_block(canvas, loop->increment, (FlowEnd){id, "step"});
    close_wires(canvas, outer);
}

static void write_neighbor_loop(Canvas *canvas, const Syntax *loop, FlowEnd *flow) {
    const Wire *outer = canvas->latest;
    const Syntax *call = loop->query;
    const char *method = call->kind == SYNTAX_CALL ? strrchr(call->name, '.') : NULL;
    if (!method || !mote_streq(method, ".within")) {
        refuse(canvas, call);
        return;
    }
    Json *node = begin_node(canvas, "neighbor_loop", loop->name);
    add_string(canvas, node, "of", mote_copy(canvas->heap, call->name, (size_t)(method - call->name)));
    feed_arguments(canvas, node, call);
    open_wire(canvas, loop->name, end_action(canvas, node, flow));
    write_block(canvas, loop->body, (FlowEnd){id_of(node), "body"});
    close_wires(canvas, outer);
}

static void write_statement(Canvas *canvas, const Syntax *statement, FlowEnd *flow) {
    switch (statement->kind) {
    case SYNTAX_VARIABLE:
    case SYNTAX_CONSTANT: write_declaration(canvas, statement, flow); return;
    case SYNTAX_IF: write_branches(canvas, statement, flow); return;
    case SYNTAX_FOR: write_loop(canvas, statement, flow); return;
    case SYNTAX_FOR_IN: write_neighbor_loop(canvas, statement, flow); return;
    case SYNTAX_ASSIGN: end_action(canvas, begin_set(canvas, statement), flow); return;
    case SYNTAX_CALL: end_action(canvas, begin_call(canvas, statement), flow); return;
    default: break;
    }
    Json *node = begin_node(canvas, mote_kind_of_syntax(statement->kind, "")->name, statement->name);
    feed(canvas, node, "value", statement->value);
    feed_arguments(canvas, node, statement);
    write_block(canvas, statement, (FlowEnd){end_action(canvas, node, flow), "body"});
}

// Whole graphs

static Canvas new_canvas(Compiler *compiler) {
    Heap *heap = &compiler->heap;
    Canvas canvas = {.compiler = compiler, .heap = heap, .graph = mote_new_json(heap, JSON_KIND_OBJECT, "")};
    canvas.nodes = mote_json_child(heap, canvas.graph, "nodes", JSON_KIND_ARRAY);
    canvas.links = mote_json_child(heap, canvas.graph, "links", JSON_KIND_ARRAY);
    return canvas;
}

Json *mote_write_body(Compiler *compiler, const Syntax *block) {
    Canvas canvas = new_canvas(compiler);
    find_assignments(&canvas, block);
    write_block(&canvas, block, (FlowEnd){end_node(&canvas, begin_node(&canvas, "start", NULL)), "next"});
    return canvas.graph;
}

Json *mote_write_value(Compiler *compiler, const Syntax *expression) {
    Json *literal = mote_write_literal(&compiler->heap, expression);
    if (literal || expression->kind == SYNTAX_NAME) {
        return literal ? literal : mote_new_json(&compiler->heap, JSON_KIND_STRING, expression->name);
    }
    Canvas canvas = new_canvas(compiler);
    Json *result = begin_node(&canvas, "result", NULL);
    feed(&canvas, result, "value", expression);
    end_node(&canvas, result);
    return canvas.graph;
}
