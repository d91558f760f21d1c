// What the parts of the graph reader share.
//
// A graph becomes syntax in three steps: its nodes and links become a network, the network is scheduled, and the
// schedule is written out as statements. Only flows are followed by recursion, so a chain of values may be of any
// length.
#ifndef MOTE_COMPILER_NODE_GRAPH_READ_H
#define MOTE_COMPILER_NODE_GRAPH_READ_H

#include "compiler/node_graph/json.h"
#include "compiler/node_graph/kinds.h"

typedef struct Reader {
    Compiler *compiler;
    Heap *heap;
    uint32_t fault_count;
} Reader;

// read_members.c

MOTE_PRINTF(3) void mote_refuse(Reader *reader, Where where, const char *format, ...);
void mote_refuse_unknown(Reader *reader, Where where, const char *what, const Guess *guess);
// With the node and pin that it is a part of.
Where mote_json_where(const Json *json);
// Reports a value of another kind, and is false of NULL in silence.
bool mote_json_is(Reader *reader, const Json *json, JsonKind kind);

enum { MOST_MEMBERS = 12 };
typedef enum Need { NEED_OPTIONAL, NEED_REQUIRED } Need;

// An object whose members are being taken. What is missing or at fault is reported, and given as NULL, "" or empty.
typedef struct Members {
    Reader *reader;
    Json *object; // NULL if it is none.
    const char *asked[MOST_MEMBERS];
    uint32_t asked_count;
} Members;

Members mote_open_members(Reader *reader, Json *object);
// Warns of those that were not asked for.
void mote_close_members(Members *members);
Json *mote_take(Members *members, const char *key, Need need);
List mote_take_items(Members *members, const char *key, JsonKind kind, Need need);
// A string that the language could hold.
const char *mote_take_text(Members *members, const char *key, Need need);
// A name may have dots, and a word may not.
const char *mote_take_name(Members *members, const char *key, Need need);
const char *mote_take_word(Members *members, const char *key, Need need);
MoteType mote_take_type(Members *members, Need need);

const char *mote_checked_text(Reader *reader, const Json *json);
const char *mote_checked_name(Reader *reader, const char *name, Where where);

// read_values.c. After an error these give SYNTAX_ERROR.

// A number, a bool or an array of numbers. With a `type` of width 0, its spelling decides.
Syntax *mote_read_literal(Reader *reader, const Json *json, MoteType type);
// What a pin can hold: that, with or without a type, or a name.
Syntax *mote_read_pin_value(Reader *reader, Json *json);
// What a declaration can hold: that, or a graph. NULL for NULL.
Syntax *mote_read_value(Reader *reader, Json *json);

// read_network.c

typedef struct GraphNode GraphNode;
typedef struct Step Step;

typedef struct Input {
    const char *pin;
    Where where;
    Syntax *value;   // Either the pin holds this,
    GraphNode *from; // or it is linked.
} Input;

// Actions that follow one another.
typedef struct Flow {
    Step *parent;
    uint32_t depth;
    List steps;
    Map variables; // The nodes that declare them, by name.
} Flow;

// A moment at which pins are read: an action, or the start of a loop's pass.
struct Step {
    Flow *flow;
    uint32_t position;
    GraphNode *action; // NULL for the start of a pass.
    List shared;       // Syntax: the variables that hold shared values from here on.
};

typedef enum Visit { VISIT_NONE, VISIT_BEGUN, VISIT_DONE } Visit;

struct GraphNode {
    const NodeKind *kind;
    const char *id;
    uint32_t number;
    NodePlace place;
    Where where;

    // Its members.
    const char *name;
    const char *member;
    const char *alias;
    const char *of;
    const char *mark; // Of a `set`'s operator.
    MoteType type;
    bool is_constant;

    List inputs;                 // By the names of their pins.
    GraphNode *flows[MOST_PINS]; // What each flow output leads to.
    GraphNode *before;           // What leads to it,
    Where run_link;              // and by which link.
    bool is_linked_from;

    // Of the schedule.
    Step *step; // Where its inputs are read. NULL if it never runs.
    Flow *inner[MOST_PINS];
    uint32_t user_count;
    uint32_t inputs_visited;
    Visit visit;

    Syntax *syntax;
};

typedef struct Network {
    Reader *reader;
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
bool mote_read_network(Network *network, Json *graph, NodeRole root);
// NULL if the pin is loose.
Input *mote_find_input(const GraphNode *node, const char *pin);

// read_schedule.c

// Finds the step of each node. False after an error.
bool mote_schedule_network(Network *network);

// read_nodes.c

// A block. `graph` may be NULL.
Syntax *mote_read_body(Reader *reader, Json *graph, Where where);
Syntax *mote_read_value_graph(Reader *reader, Json *graph);

#endif
