// Builds, searches and pretty-prints trees of JSON.
#include "compiler/node_graph/json.h"

#include <assert.h>

enum { INDENT = 2, LINE_WIDTH = 120 };

Json *mote_new_json(Heap *heap, JsonKind kind, const char *text) {
    Json *json = mote_new(heap, sizeof *json);
    *json = (Json){.kind = kind, .text = text, .size = (uint32_t)strlen(text)};
    return json;
}

Json *mote_json_add(Heap *heap, Json *parent, const char *key, Json *item) {
    assert(parent->kind == (key ? JSON_KIND_OBJECT : JSON_KIND_ARRAY));
    item->parent = parent;
    item->key = key;
    item->index = parent->items.count;
    mote_push(heap, &parent->items, item);
    return item;
}

Json *mote_json_child(Heap *heap, Json *object, const char *key, JsonKind kind) {
    Json *child = mote_json_member(object, key);
    return child ? child : mote_json_add(heap, object, key, mote_new_json(heap, kind, ""));
}

Json *mote_json_member(const Json *object, const char *key) {
    for (uint32_t i = 0; object && object->kind == JSON_KIND_OBJECT && i < object->items.count; i++) {
        Json *member = object->items.items[i];
        if (mote_streq(member->key, key)) {
            return member;
        }
    }
    return NULL;
}

List mote_json_items(const Json *object, const char *key) {
    const Json *member = mote_json_member(object, key);
    return member ? member->items : (List){0};
}

const char *mote_json_string(const Json *object, const char *key) {
    const Json *member = mote_json_member(object, key);
    return member && member->kind == JSON_KIND_STRING ? member->text : NULL;
}

// The keys on the way to a graph are names, and need no escapes.
const char *mote_json_pointer(Heap *heap, const Json *json) {
    if (!json->parent) {
        return "";
    }
    const char *outer = mote_json_pointer(heap, json->parent);
    return json->key ? mote_format(heap, "%s/%s", outer, json->key) : mote_format(heap, "%s/%u", outer, json->index);
}

// Printing

static void print_string(MoteText *text, const char *string, size_t size) {
    mote_text_add(text, "\"", 1);
    for (const char *end = string + size; string < end; string++) {
        if ((unsigned char)*string < ' ' || *string == 0x7f) {
            mote_text_print(text, "\\u%04x", (unsigned)*string);
        } else {
            mote_text_add(text, "\\", *string == '"' || *string == '\\');
            mote_text_add(text, string, 1);
        }
    }
    mote_text_add(text, "\"", 1);
}

// Subtracts the width of `json` on one line from `columns_left`, and returns whether it fits. An array of several
// objects never fits, so that each gets its own line.
static bool fits(const Json *json, int64_t *columns_left) {
    *columns_left -=
        (json->key ? (int64_t)strlen(json->key) + 4 : 0) + json->size + (json->kind <= JSON_KIND_STRING ? 2 : 0);
    for (uint32_t i = 0; i < json->items.count && *columns_left >= 0; i++) {
        const Json *item = json->items.items[i];
        *columns_left -= i > 0 ? 2 : 0;
        if ((i > 0 && !item->key && item->kind == JSON_KIND_OBJECT) || !fits(item, columns_left)) {
            return false;
        }
    }
    return *columns_left >= 0;
}

static void print_value(MoteText *text, const Json *json, int indent) {
    if (json->key) {
        print_string(text, json->key, strlen(json->key));
        mote_text_add(text, ": ", 2);
    }
    if (json->kind == JSON_KIND_STRING) {
        print_string(text, json->text, json->size);
        return;
    }
    if (json->kind > JSON_KIND_STRING) {
        mote_text_add(text, json->text, json->size);
        return;
    }
    bool is_multiline = json->items.count > 0 && !fits(json, &(int64_t){LINE_WIDTH - indent - 1});
    mote_text_add(text, json->kind == JSON_KIND_OBJECT ? "{" : "[", 1);
    for (uint32_t i = 0; i < json->items.count; i++) {
        mote_text_add(text, ", ", i == 0 ? 0 : 2 - (size_t)is_multiline);
        if (is_multiline) {
            mote_text_print(text, "\n%*s", indent + INDENT, "");
        }
        print_value(text, json->items.items[i], is_multiline ? indent + INDENT : 0);
    }
    if (is_multiline) {
        mote_text_print(text, "\n%*s", indent, "");
    }
    mote_text_add(text, json->kind == JSON_KIND_OBJECT ? "}" : "]", 1);
}

void mote_print_json(MoteText *text, const Json *json) {
    print_value(text, json, 0);
    mote_text_add(text, "\n", 1);
}
