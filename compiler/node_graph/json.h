// JSON as a tree in the compiler's memory. Unlike Jansson's own, it knows where each value stands and how a number was
// spelled, so messages have a caret, floats are rounded once, and an editor's data is written back as it came.
#ifndef MOTE_COMPILER_NODE_GRAPH_JSON_H
#define MOTE_COMPILER_NODE_GRAPH_JSON_H

#include "compiler/base/compiler.h"
#include "vm/text.h"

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
    uint32_t size;    // Of `text`, which in a string may hold zeros.
    const char *text; // A string's contents, or the spelling of a number, a bool or null.
    List items;       // Of an array or object.
    const struct Json *parent;
    const char *key;         // In an object.
    uint32_t index;          // In its parent.
    bool is_ignored;         // A member that the reader had no use for, and did not check.
    SourceLocation location; // If it was read. Of a member, that is its key.
} Json;

// NULL after an error.
Json *mote_read_json(Compiler *compiler, const SourceFile *file);

// `text` is not copied.
Json *mote_new_json(Heap *heap, JsonKind kind, const char *text);
// Returns `item`. `key` is NULL in an array.
Json *mote_json_add(Heap *heap, Json *parent, const char *key, Json *item);
static inline void mote_json_add_string(Heap *heap, Json *object, const char *key, const char *text) {
    mote_json_add(heap, object, key, mote_new_json(heap, JSON_KIND_STRING, text));
}
// The array or object under `key`, which is added if it is not there.
Json *mote_json_child(Heap *heap, Json *object, const char *key, JsonKind kind);

// These take NULL, and anything that is no object, as an empty object.
Json *mote_json_member(const Json *object, const char *key);
List mote_json_items(const Json *object, const char *key);
// NULL unless the member is a string.
const char *mote_json_string(const Json *object, const char *key);

// Its JSON Pointer.
const char *mote_json_pointer(Heap *heap, const Json *json);

// With a line for each node and link.
void mote_print_json(MoteText *text, const Json *json);

#endif
