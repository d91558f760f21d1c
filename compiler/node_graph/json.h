// JSON as a tree in the compiler's memory. Unlike Jansson's tree, it records the location of each value and the
// spelling of each number. So messages have a caret, floats are rounded only once, and an editor's data is written back
// unchanged.
#ifndef MOTE_COMPILER_NODE_GRAPH_JSON_H
#define MOTE_COMPILER_NODE_GRAPH_JSON_H

#include "compiler/base/compiler.h"
#include "vm/text.h"

// The order matters: the containers come first, and the kinds after the string are printed without quotes.
typedef enum JsonKind {
    JSON_KIND_OBJECT,
    JSON_KIND_ARRAY,
    JSON_KIND_STRING,
    JSON_KIND_NUMBER,
    JSON_KIND_BOOL,
    JSON_KIND_NULL,
} JsonKind;

typedef struct Json {
    JsonKind kind;
    uint32_t size;    // The size of `text` in bytes. A string may contain zeros.
    const char *text; // A string's contents, or the spelling of a number, a bool or null.
    List items;       // The items of an array, or the members of an object.
    const struct Json *parent;
    const char *key;         // Its key, or NULL unless its parent is an object.
    uint32_t index;          // Its index among the items of its parent.
    bool is_ignored;         // It is a member that the reader did not ask for, and so did not check.
    SourceLocation location; // Where it was read. The location of a member is that of its key.
} Json;

// Parses a file. Returns NULL after an error.
Json *mote_read_json(Compiler *compiler, const SourceFile *file);

// Creates a value with no parent. `text` is not copied.
Json *mote_new_json(Heap *heap, JsonKind kind, const char *text);
// Appends `item` to an array or object, and returns it. `key` is NULL for an array.
Json *mote_json_add(Heap *heap, Json *parent, const char *key, Json *item);
static inline void mote_json_add_string(Heap *heap, Json *object, const char *key, const char *text) {
    mote_json_add(heap, object, key, mote_new_json(heap, JSON_KIND_STRING, text));
}
// Returns the array or object under `key`, which is added if it is missing.
Json *mote_json_child(Heap *heap, Json *object, const char *key, JsonKind kind);

// These look up a member. They treat NULL, and any value that is not an object, as an empty object.
Json *mote_json_member(const Json *object, const char *key);
List mote_json_items(const Json *object, const char *key);
// Returns NULL unless the member is a string.
const char *mote_json_string(const Json *object, const char *key);

// Returns the JSON Pointer (RFC 6901) of a value.
const char *mote_json_pointer(Heap *heap, const Json *json);

// Prints a tree, with each node and link on a line of its own.
void mote_print_json(MoteText *text, const Json *json);

#endif
