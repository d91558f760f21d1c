// What the parts of the graph reader share.
//
// A graph becomes syntax in three steps: its nodes and links become a network, the network is scheduled, and the
// schedule is written out as statements. Only flows are followed by recursion, so a chain of values may be of any
// length.
#ifndef MOTE_COMPILER_NODE_GRAPH_READ_H
#define MOTE_COMPILER_NODE_GRAPH_READ_H

#include "compiler/node_graph/json.h"
#include "compiler/node_graph/kinds.h"

// read_members.c

// With the node and pin that it is a part of.
SourceLocation mote_json_location(const Json *json);
// Reports a value of another kind, and is false of NULL in silence.
bool mote_json_is(Compiler *compiler, const Json *json, JsonKind kind);

enum { MAX_MEMBERS = 12 };
typedef enum Need { NEED_OPTIONAL, NEED_REQUIRED } Need;

// An object whose members are being taken. What is missing or at fault is reported, and given as NULL, "" or empty.
typedef struct Members {
    Compiler *compiler;
    Json *object;                       // NULL if it is none.
    const char *known[MAX_MEMBERS + 1]; // The keys that have been asked for. The list ends with NULL.
    uint32_t known_count;
} Members;

Members mote_open_members(Compiler *compiler, Json *object);
// Warns of those that were not asked for.
void mote_close_members(Members *members);
Json *mote_get_member(Members *members, const char *key, Need need);
List mote_get_items(Members *members, const char *key, JsonKind kind, Need need);
// A string that the language could hold.
const char *mote_get_text(Members *members, const char *key, Need need);
// A name may have dots, and a word may not.
const char *mote_get_name(Members *members, const char *key, Need need);
const char *mote_get_word(Members *members, const char *key, Need need);
MoteType mote_get_type(Members *members, Need need);

const char *mote_checked_text(Compiler *compiler, const Json *json);
const char *mote_checked_name(Compiler *compiler, const char *name, SourceLocation location);

// read_values.c. After an error these give SYNTAX_ERROR.

// A number, a bool or an array of numbers. With a `type` of width 0, its spelling decides.
Syntax *mote_read_literal(Compiler *compiler, const Json *json, MoteType type);
// What a pin can hold: that, with or without a type, or a name.
Syntax *mote_read_pin_value(Compiler *compiler, Json *json);
// What a declaration can hold: that, or a graph. NULL for NULL.
Syntax *mote_read_value(Compiler *compiler, Json *json);

// read_network.c

typedef struct GraphNode GraphNode;
typedef struct SchedulePoint SchedulePoint;

typedef struct InputPin {
    const char *pin;
    SourceLocation location;
    Syntax *value;   // Either the pin holds this,
    GraphNode *from; // or it is linked.
} InputPin;

// Actions that follow one another.
typedef struct Flow {
    SchedulePoint *parent;
    uint32_t depth;
    List points;
    Map variables; // The nodes that declare them, by name.
} Flow;

// A moment at which pins are read: an action, or the start of a loop's pass.
struct SchedulePoint {
    Flow *flow;
    uint32_t position;
    GraphNode *action; // NULL for the start of a pass.
    List shared;       // Syntax: the variables that hold shared values from here on.
};

typedef enum Visit { VISIT_NONE, VISIT_BEGUN, VISIT_DONE } Visit;

struct GraphNode {
    const GraphNodeKind *kind;
    const char *id;
    uint32_t number;
    NodeLocation place;
    SourceLocation location;

    // Its members.
    const char *name;
    const char *member;
    const char *alias;
    const char *of;
    const char *op_token; // Of a `set`'s operator.
    MoteType type;
    bool is_constant;

    List inputs; // Its InputPins. Once all links are read, they are sorted by name.
    Map inputs_by_pin;
    GraphNode *flows[MAX_PINS]; // What each flow output leads to.
    GraphNode *predecessor;     // What leads to it,
    SourceLocation run_link;    // and by which link.
    bool is_linked_from;

    // Of the schedule.
    SchedulePoint *point; // Where its inputs are read. NULL if it never runs.
    Flow *inner[MAX_PINS];
    uint32_t user_count;
    uint32_t inputs_visited;
    Visit visit;

    Syntax *syntax;
};

typedef struct Network {
    Compiler *compiler;
    List nodes;
    Map by_id;
    GraphNode *root; // Its start or result.

    // Of the schedule.
    Flow *flow;
    List actions; // In the order in which their inputs are read.
    List values;  // Each after its inputs.
    Map assigned; // The first words of the names that it declares or sets.
} Network;

// `root` is the role of the one node that it must have. False after an error.
bool mote_read_network(Network *network, Json *graph, GraphNodeRole root);

// read_schedule.c

// Finds the step of each node. False after an error.
bool mote_schedule_network(Network *network);

// read_nodes.c

// A block. `graph` may be NULL.
Syntax *mote_read_body(Compiler *compiler, Json *graph, SourceLocation location);
Syntax *mote_read_value_graph(Compiler *compiler, Json *graph);

#endif
