// Reads JSON. Jansson parses and validates the text, but records no locations. Its tree is therefore copied into a Json
// tree while a cursor follows the copy through the text, to give each value its location.
#include <assert.h>
#include <jansson.h>

#include "compiler/node_graph/json.h"
#include "vm/builtins.h"
#include "vm/limits.h"

enum { MAX_DOCUMENT_SIZE = 1 << 27 }; // Parsing needs over ten times the size of the text in memory.

typedef struct JsonCursor {
    Compiler *compiler;
    SourceLocation at;
    bool is_too_deep; // The error is reported later, once Jansson's tree has been released.
} JsonCursor;

static void skip_to(JsonCursor *cursor, size_t offset) {
    for (; cursor->at.offset < offset; cursor->at.offset++) {
        const char *text = mote_text_at(cursor->at);
        cursor->at.line += text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
    }
}

// Skips to the next key or value. The text is known to be valid, so the punctuation needs no checking.
static SourceLocation skip_punctuation(JsonCursor *cursor) {
    skip_to(cursor, cursor->at.offset + strspn(mote_text_at(cursor->at), " \t\r\n,:]}"));
    return cursor->at;
}

static void skip_string(JsonCursor *cursor) {
    assert(*mote_text_at(cursor->at) == '"');
    do {
        cursor->at.offset += *mote_text_at(cursor->at) == '\\' ? 2 : 1;
    } while (*mote_text_at(cursor->at) != '"');
    cursor->at.offset++;
}

static Json *copy_value(JsonCursor *cursor, json_t *value, uint32_t depth);

// Jansson keeps an object's members in the order of the text.
static void copy_items(JsonCursor *cursor, json_t *value, Json *copy, uint32_t depth) {
    Heap *heap = &cursor->compiler->heap;
    cursor->at.offset++;
    for (size_t i = 0; i < json_array_size(value) && !cursor->is_too_deep; i++) {
        mote_json_add(heap, copy, NULL, copy_value(cursor, json_array_get(value, i), depth));
    }
    for (void *at = json_object_iter(value); at && !cursor->is_too_deep; at = json_object_iter_next(value, at)) {
        const char *key = json_object_iter_key(at);
        SourceLocation location = skip_punctuation(cursor);
        skip_string(cursor);
        Json *member = copy_value(cursor, json_object_iter_value(at), depth);
        mote_json_add(heap, copy, mote_copy(heap, key, strlen(key)), member)->location = location;
    }
}

static Json *copy_value(JsonCursor *cursor, json_t *value, uint32_t depth) {
    static const JsonKind kinds[] = {
        [JSON_OBJECT] = JSON_KIND_OBJECT,  [JSON_ARRAY] = JSON_KIND_ARRAY, [JSON_STRING] = JSON_KIND_STRING,
        [JSON_INTEGER] = JSON_KIND_NUMBER, [JSON_REAL] = JSON_KIND_NUMBER, [JSON_TRUE] = JSON_KIND_BOOL,
        [JSON_FALSE] = JSON_KIND_BOOL,     [JSON_NULL] = JSON_KIND_NULL,
    };
    Heap *heap = &cursor->compiler->heap;
    Json *copy = mote_new_json(heap, kinds[json_typeof(value)], "");
    copy->location = skip_punctuation(cursor);
    if (copy->kind == JSON_KIND_STRING) {
        copy->size = (uint32_t)json_string_length(value);
        copy->text = mote_copy(heap, json_string_value(value), copy->size);
        skip_string(cursor);
    } else if (copy->kind > JSON_KIND_STRING) {
        copy->size = (uint32_t)strcspn(mote_text_at(cursor->at), " \t\r\n,]}");
        copy->text = mote_copy(heap, mote_text_at(cursor->at), copy->size);
        cursor->at.offset += copy->size;
    } else if (depth == MOTE_MAX_NESTING) {
        cursor->is_too_deep = true;
    } else {
        copy_items(cursor, value, copy, depth + 1);
    }
    return copy;
}

// Copies Jansson's tree and releases it, even if memory runs out during the copy.
static Json *copy_and_release(JsonCursor *cursor, json_t *root) {
    Compiler *compiler = cursor->compiler;
    jmp_buf escape;
    if (setjmp(escape)) {
        compiler->heap.escape = &compiler->escape;
        json_decref(root);
        longjmp(compiler->escape, ESCAPE_MEMORY);
    }
    compiler->heap.escape = &escape;
    Json *copy = copy_value(cursor, root, 0);
    compiler->heap.escape = &compiler->escape;
    json_decref(root);
    return copy;
}

// Returns the last byte before `at` that is not in `skipped`, or `start`.
static const char *last_before(const char *start, const char *at, const char *skipped) {
    while (at > start && strchr(skipped, at[-1])) {
        at--;
    }
    return at > start ? at - 1 : start;
}

// Returns a hint for a common mistake, or "". `last` is the last byte of the token that Jansson rejected.
static const char *hint(const char *start, const char *last) {
    const char *comma = last_before(start, last, "0123456789");
    if ((*last == ']' || *last == '}') && *last_before(start, last, " \t\r\n") == ',') {
        return "; JSON allows no comma after the last item";
    }
    if (mote_is_digit(*last) && *comma == ',' && mote_is_digit(*last_before(start, comma, ""))) {
        return "; is that a decimal comma? Numbers need a point, as in 1.5";
    }
    if ((unsigned char)*last >= 0x80) {
        return "; is that a typographic quote or dash, or a no-break space?";
    }
    return *last == '/' ? "; JSON has no comments, but an \"editor\" member may hold anything" : "";
}

static void report_failure(JsonCursor *cursor, const json_error_t *failure) {
    const SourceFile *file = cursor->at.file;
    size_t end = failure->position > 0 ? (size_t)failure->position : 0;
    end = end < file->size ? end : file->size;
    skip_to(cursor, end - (end > 0));
    while (cursor->at.offset > 0 && ((unsigned char)*mote_text_at(cursor->at) & 0xc0U) == 0x80U) {
        cursor->at.offset--;
    }
    // When memory runs out, Jansson usually gives no reason.
    if (!failure->text[0] || json_error_code(failure) == json_error_out_of_memory) {
        longjmp(cursor->compiler->escape, ESCAPE_MEMORY);
    }
    cursor->is_too_deep = json_error_code(failure) == json_error_stack_overflow;
    if (!cursor->is_too_deep) {
        bool is_bad_utf8 = json_error_code(failure) == json_error_invalid_utf8;
        mote_error_at(cursor->compiler, cursor->at, "this is not JSON: %s%s", failure->text,
                      is_bad_utf8 ? "; save it as UTF-8" : hint(file->text, mote_text_at(cursor->at)));
    }
}

Json *mote_read_json(Compiler *compiler, const SourceFile *file) {
    JsonCursor cursor = {.compiler = compiler, .at = {.file = file, .line = 1}};
    if (file->size > MAX_DOCUMENT_SIZE) {
        mote_fatal_at(compiler, cursor.at, "the graph is larger than the limit of %d MiB", MAX_DOCUMENT_SIZE >> 20);
    }
    // Jansson's lexer lets a zero byte pass after a number, where the cursor would not.
    size_t size = strlen(file->text);
    if (size < file->size) {
        skip_to(&cursor, size);
        mote_fatal_at(compiler, cursor.at, "a zero byte: a graph must be UTF-8 text, or UTF-16 with a byte-order mark");
    }
    uint64_t tree_size = mote_estimate_json_memory(file->text, size);
    mote_require_memory(compiler, tree_size);
    compiler->budget.used += tree_size;
    json_error_t failure;
    size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    json_t *root = json_loadb(file->text, size, flags, &failure);
    Json *copy = root ? copy_and_release(&cursor, root) : NULL;
    compiler->budget.used -= tree_size;
    if (!root) {
        report_failure(&cursor, &failure);
    }
    if (cursor.is_too_deep) {
        mote_fatal_at(compiler, cursor.at, "this is nested deeper than the limit of %d", MOTE_MAX_NESTING);
    }
    return copy;
}
