// Collects errors and warnings, suggests names by edit distance, and formats each diagnostic with a source excerpt.
#include <assert.h>
#include <stdlib.h>

#include "common/edit_distance.h"
#include "compiler/base/compiler.h"

typedef struct Diagnostic {
    MoteSeverity severity;
    SourceLocation location;
    const char *message;
    uint32_t order; // The number of diagnostics recorded before it, which makes the sort stable.
} Diagnostic;

enum {
    MAX_PER_SEVERITY = 100,
    MAX_SUGGESTIONS = 200, // After this many errors, repeated ones included, names are not suggested.
    MAX_EXCERPT_SIZE = 120 // The bytes of a line that are shown on each side of the caret.
};

// Keeps one diagnostic of each severity for each location, because a module or function is lowered at each use and
// would repeat its errors.
static bool should_record(const Compiler *compiler, MoteSeverity severity, SourceLocation location) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < compiler->diagnostics.count; i++) {
        const Diagnostic *known = compiler->diagnostics.items[i];
        if (known->severity == severity) {
            count++;
            if (known->location.file == location.file && known->location.offset == location.offset) {
                return false;
            }
        }
    }
    return count < MAX_PER_SEVERITY;
}

MOTE_PRINTF_LIST(4)
static void add_diagnostic(Compiler *compiler, MoteSeverity severity, SourceLocation location, const char *format,
                           va_list arguments) {
    assert(location.file && location.offset <= location.file->size);
    compiler->error_count += severity == MOTE_SEVERITY_ERROR;
    bool in_stock = location.file->is_stock && compiler->stock_module;
    location = in_stock ? compiler->stock_call : location;
    if (!should_record(compiler, severity, location)) {
        return;
    }
    Heap *heap = &compiler->heap;
    const char *message = mote_format_list(heap, format, arguments);
    if (in_stock) {
        message = mote_format(heap, "in the stock module '%s': %s", compiler->stock_module, message);
    }
    if (location.node && location.node->pin) {
        message = mote_format(heap, "node '%s', pin '%s': %s", location.node->node, location.node->pin, message);
    } else if (location.node) {
        message = mote_format(heap, "node '%s': %s", location.node->node, message);
    }
    Diagnostic diagnostic = {severity, location, message, compiler->diagnostics.count};
    mote_push(heap, &compiler->diagnostics, mote_copy(heap, &diagnostic, sizeof diagnostic));
}

void mote_error_at(Compiler *compiler, SourceLocation location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_diagnostic(compiler, MOTE_SEVERITY_ERROR, location, format, arguments);
    va_end(arguments);
}

void mote_warning_at(Compiler *compiler, SourceLocation location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_diagnostic(compiler, MOTE_SEVERITY_WARNING, location, format, arguments);
    va_end(arguments);
}

void mote_fatal_at(Compiler *compiler, SourceLocation location, const char *format, ...) {
    compiler->diagnostics.count = 0;
    va_list arguments;
    va_start(arguments, format);
    add_diagnostic(compiler, MOTE_SEVERITY_ERROR, location, format, arguments);
    va_end(arguments);
    longjmp(compiler->escape, ESCAPE_REPORTED);
}

// Suggestions

// Each search measures every known name, and inlining can repeat one misspelling a million times.
Suggestion mote_begin_suggestion(const Compiler *compiler, const char *name) {
    return (Suggestion){.name = name, .is_skipped = compiler->error_count >= MAX_SUGGESTIONS};
}

void mote_suggest(Suggestion *suggestion, const char *known) {
    size_t distance = suggestion->is_skipped ? SIZE_MAX : mote_edit_distance(suggestion->name, known);
    if (distance == SIZE_MAX) {
        return;
    }
    size_t size = strlen(suggestion->name);
    bool is_substring =
        mote_min_size(size, strlen(known)) > 2 && (strstr(known, suggestion->name) || strstr(suggestion->name, known));
    bool is_near = distance < size && distance <= (size + 3) / 3;
    if ((is_near || is_substring) && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

void mote_report_unknown(Compiler *compiler, SourceLocation location, const char *what, const Suggestion *suggestion) {
    if (suggestion->nearest) {
        mote_error_at(compiler, location, "unknown %s '%s'; did you mean '%s'?", what, suggestion->name,
                      suggestion->nearest);
    } else {
        mote_error_at(compiler, location, "unknown %s '%s'", what, suggestion->name);
    }
}

void mote_unknown_name(Compiler *compiler, SourceLocation location, const char *what, const Suggestion *suggestion) {
    const char *dot = strrchr(suggestion->name, '.');
    if (!mote_find_name(&compiler->skipped_words, dot ? dot + 1 : suggestion->name)) {
        mote_report_unknown(compiler, location, what, suggestion);
    }
}

// Reporting

static int compare_diagnostics(const void *first, const void *second) {
    const Diagnostic *a = *(const Diagnostic *const *)first;
    const Diagnostic *b = *(const Diagnostic *const *)second;
    if (a->location.file != b->location.file) {
        return a->location.file->order < b->location.file->order ? -1 : 1;
    }
    if (a->location.offset != b->location.offset) {
        return a->location.offset < b->location.offset ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

static bool is_continuation_byte(char byte) { return ((unsigned char)byte & 0xc0U) == 0x80U; }
static bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }

// Returns the line around `at`, with a caret under it. Control characters become '?', to keep them from the terminal.
static const char *excerpt(Heap *heap, const char *line, const char *at, const char *file_end) {
    const char *start = at - line > MAX_EXCERPT_SIZE ? at - MAX_EXCERPT_SIZE : line;
    const char *end = at;
    while (start < at && is_continuation_byte(*start)) {
        start++;
    }
    while (end < file_end && !ends_line(*end) && (end - at < MAX_EXCERPT_SIZE || is_continuation_byte(*end))) {
        end++;
    }
    char *text = mote_new(heap, 2 * (size_t)(end - start) + 3);
    char *next = text;
    for (const char *byte = start; byte < end; byte++) {
        *next++ = (char)((unsigned char)*byte < ' ' && *byte != '\t' ? '?' : *byte);
    }
    *next++ = '\n';
    for (const char *byte = start; byte < at; byte++) {
        if (!is_continuation_byte(*byte)) {
            *next++ = *byte == '\t' ? '\t' : ' ';
        }
    }
    *next = '^';
    return text;
}

static MoteDiagnostic format_diagnostic(Heap *heap, const Diagnostic *diagnostic) {
    SourceLocation location = diagnostic->location;
    const SourceFile *file = location.file;
    const char *at = mote_text_at(location);
    const char *line = at;
    uint32_t column = 1;
    for (; line > file->text && !ends_line(line[-1]); line--) {
        column += !is_continuation_byte(line[-1]);
    }
    const char *message = diagnostic->message;
    const char *severity = diagnostic->severity == MOTE_SEVERITY_ERROR ? "error" : "warning";
    const char *text = file->is_asset
                           ? mote_format(heap, "%s: %s", severity, message)
                           : mote_format(heap, "%s:%u:%u: %s: %s\n%s", file->path, location.line, column, severity,
                                         message, excerpt(heap, line, at, file->text + file->size));
    NodeLocation node = location.node ? *location.node : (NodeLocation){0};
    return (MoteDiagnostic){diagnostic->severity, file->path, location.line, column, message, text,
                            node.graph,           node.node,  node.pin};
}

bool mote_report_diagnostics(Compiler *compiler, MoteError *error) {
    List diagnostics = compiler->diagnostics;
    bool succeeded = true;
    if (diagnostics.count > 1) {
        qsort(diagnostics.items, diagnostics.count, sizeof *diagnostics.items, compare_diagnostics);
    }
    for (uint32_t i = 0; i < diagnostics.count; i++) {
        const Diagnostic *recorded = diagnostics.items[i];
        MoteDiagnostic diagnostic = format_diagnostic(&compiler->heap, recorded);
        if (compiler->desc.report) {
            compiler->desc.report(compiler->desc.report_context, &diagnostic);
        }
        if (succeeded && diagnostic.severity == MOTE_SEVERITY_ERROR) {
            succeeded = recorded->location.file->is_asset
                            ? mote_fail(error, compiler->failure, "%s", diagnostic.message)
                            : mote_fail(error, compiler->failure, "%s:%u:%u: error: %s", diagnostic.file,
                                        diagnostic.line, diagnostic.column, diagnostic.message);
        }
    }
    return succeeded;
}
