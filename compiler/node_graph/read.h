// The graph reader turns JSON into the same syntax tree that the parser builds.
//
// A graph has two kinds of link. Flow links order the actions, which are the statements, and form a tree. Value links
// feed input pins, and form a directed acyclic graph of expressions. Each graph is read in three phases:
//
// - read_network.c checks the nodes and links, and joins them into a Network.
// - read_schedule.c chooses the point at which each value is evaluated.
// - read_nodes.c writes the schedule out as statements.
//
// Only nested flows are followed by recursion, and their depth is limited, so a chain of values may be of any length.
// An error is reported and reading continues; a phase has failed if the compiler's error count has grown.
#ifndef MOTE_COMPILER_NODE_GRAPH_READ_H
#define MOTE_COMPILER_NODE_GRAPH_READ_H

#include "compiler/node_graph/json.h"
#include "compiler/node_graph/kinds.h"

// read_members.c

// Returns the location of a value, with the node and pin that contain it.
SourceLocation mote_json_location(const Json *json);
// Returns whether `json` is of this kind, and reports an error if it is of another. NULL gives false with no error.
bool mote_json_is(Compiler *compiler, const Json *json, JsonKind kind);

enum { MAX_MEMBERS = 12 };
typedef enum Need { NEED_OPTIONAL, NEED_REQUIRED } Need;

// Reads the members of one object, and records which were asked for. A getter reports a member that is invalid, or
// required and missing. For an invalid or missing member it returns NULL, "" or an empty list.
typedef struct MemberReader {
    Compiler *compiler;
    Json *object;                       // It is NULL if the value is not an object.
    const char *known[MAX_MEMBERS + 1]; // The keys that have been asked for. The list ends with NULL.
    uint32_t known_count;
} MemberReader;

MemberReader mote_open_members(Compiler *compiler, Json *object);
// Warns about each member that no getter asked for.
void mote_close_members(MemberReader *members);
Json *mote_get_member(MemberReader *members, const char *key, Need need);
List mote_get_items(MemberReader *members, const char *key, JsonKind kind, Need need);
// Returns a string that a literal of the language could hold.
const char *mote_get_text(MemberReader *members, const char *key, Need need);
// A name may have dots, and a word may not.
const char *mote_get_name(MemberReader *members, const char *key, Need need);
const char *mote_get_word(MemberReader *members, const char *key, Need need);
MoteType mote_get_type(MemberReader *members, Need need);

// These return their text if it is valid. Otherwise they report an error and return "".
const char *mote_checked_text(Compiler *compiler, const Json *json);
const char *mote_checked_name(Compiler *compiler, const char *name, SourceLocation location);

// read_values.c. After an error these return a SYNTAX_ERROR.

// Reads a number, a bool or an array of numbers. If `type` has width 0, the spelling decides the type.
Syntax *mote_read_literal(Compiler *compiler, const Json *json, MoteType type);
// Reads what a pin can hold: a literal, a literal with its type, or a name.
Syntax *mote_read_pin_value(Compiler *compiler, Json *json);
// Reads what a declaration can hold: a pin value or a graph. Returns NULL if `json` is NULL.
Syntax *mote_read_value(Compiler *compiler, Json *json);

// read_network.c

typedef struct GraphNode GraphNode;
typedef struct SchedulePoint SchedulePoint;

typedef struct InputPin {
    const char *pin;
    SourceLocation location;
    Syntax *value;   // The value that the pin holds, or NULL if it is linked.
    GraphNode *from; // The node that it is linked from, or NULL.
} InputPin;

// A sequence of actions, which becomes a block.
typedef struct Flow {
    SchedulePoint *parent; // The point whose action contains this flow, or NULL for the outermost flow.
    uint32_t depth;
    List points;   // Its SchedulePoints, in order.
    Map variables; // The first node in this flow that declares each variable, by name.
} Flow;

// A point at which pins are read: an action, or the start of a loop's iteration.
struct SchedulePoint {
    Flow *flow;
    uint32_t position; // Its index among the points of its flow.
    GraphNode *action; // It is NULL for the start of an iteration.
    List shared;       // The SYNTAX_SHARED variables for the values with several users that are evaluated here.
};

// The state of a node in the depth-first search that sorts the values.
typedef enum VisitState { VISIT_NEW, VISIT_ON_STACK, VISIT_DONE } VisitState;

struct GraphNode {
    const GraphNodeKind *kind;
    const char *id;
    uint32_t number; // Its index among the nodes of the network.
    NodeLocation node_location;
    SourceLocation location;

    // These come from the members of its JSON object.
    const char *name;
    const char *member;
    const char *alias;
    const char *of;
    const char *op_token; // The token of the operator of a `set`, or "".
    MoteType type;
    bool is_constant;

    List inputs; // Its InputPins. Once all links are read, they are sorted by name.
    Map inputs_by_pin;
    GraphNode *flows[MAX_PINS]; // The action that each flow output leads to, or NULL.
    GraphNode *predecessor;     // The node whose flow leads to this one.
    SourceLocation run_link;    // The link from `predecessor`.
    bool is_linked_from;        // A link starts at its `out` pin.

    // Scheduling sets these members.
    SchedulePoint *point;    // The point at which its inputs are read, or NULL if it never runs.
    Flow *inner[MAX_PINS];   // The flow that starts at each flow output other than "next".
    uint32_t user_count;     // The number of links from it to nodes that run.
    uint32_t inputs_visited; // How far the depth-first search has come through `inputs`.
    VisitState visit;

    Syntax *syntax; // The expression of a value node.
};

// One graph, with its links resolved to pointers.
typedef struct Network {
    Compiler *compiler;
    List nodes;
    Map by_id;
    GraphNode *root; // Its `start` or `result` node.

    // Scheduling sets these members.
    Flow *flow;
    List actions; // The actions, in the order in which their inputs are read.
    List values;  // The value nodes in topological order, so that each follows its inputs.
    Map assigned; // The first word of each name that the graph declares or sets.
} Network;

// Reads the nodes and links. `root` is the role that exactly one node must have. Returns false after an error.
bool mote_read_network(Network *network, Json *graph, GraphNodeRole root);

// read_schedule.c

// Sets the `point` of each node. Returns false after an error.
bool mote_schedule_network(Network *network);

// read_nodes.c

// Reads a body as a block, which is empty if `graph` is NULL or has an error.
Syntax *mote_read_body(Compiler *compiler, Json *graph, SourceLocation location);
// Reads a graph that stands for an expression.
Syntax *mote_read_value_graph(Compiler *compiler, Json *graph);

#endif
