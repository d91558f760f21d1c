// Errors and warnings: collecting them, suggesting names, and laying them out with a caret.
#include <stdlib.h>

#include "common/edit_distance.h"
#include "compiler/base/compiler.h"
#include "vm/words.h"

typedef struct Diagnostic {
    MoteSeverity severity;
    Where where;
    const char *message;
    uint32_t order;
} Diagnostic;

enum {
    MOST_OF_A_SEVERITY = 100,
    LONGEST_EXCERPT = 120 // Bytes of a line, on either side of the caret.
};

// A module or function is lowered at each use, and its faults are found as often.
static bool is_news(const Compiler *compiler, MoteSeverity severity, Where where) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < compiler->diagnostics.count; i++) {
        const Diagnostic *known = compiler->diagnostics.items[i];
        if (known->severity == severity) {
            count++;
            if (known->where.file == where.file && known->where.offset == where.offset) {
                return false;
            }
        }
    }
    return count < MOST_OF_A_SEVERITY;
}

MOTE_PRINTF_LIST(4)
static void add(Compiler *compiler, MoteSeverity severity, Where where, const char *format, va_list arguments) {
    bool in_stock = where.file->is_stock && compiler->stock_module;
    where = in_stock ? compiler->stock_call : where;
    if (!is_news(compiler, severity, where)) {
        return;
    }
    Heap *heap = &compiler->lasting;
    const char *message = mote_format_list(heap, format, arguments);
    if (in_stock) {
        message = mote_format(heap, "in the stock module '%s': %s", compiler->stock_module, message);
    }
    if (where.node && where.node->pin) {
        message = mote_format(heap, "node '%s', pin '%s': %s", where.node->node, where.node->pin, message);
    } else if (where.node) {
        message = mote_format(heap, "node '%s': %s", where.node->node, message);
    }
    Diagnostic diagnostic = {severity, where, message, compiler->diagnostics.count};
    mote_push(heap, &compiler->diagnostics, mote_copy(heap, &diagnostic, sizeof diagnostic));
}

void mote_error_at(Compiler *compiler, Where where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(compiler, MOTE_SEVERITY_ERROR, where, format, arguments);
    va_end(arguments);
}

void mote_warning_at(Compiler *compiler, Where where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(compiler, MOTE_SEVERITY_WARNING, where, format, arguments);
    va_end(arguments);
}

void mote_fatal_at(Compiler *compiler, Where where, const char *format, ...) {
    compiler->diagnostics.count = 0;
    va_list arguments;
    va_start(arguments, format);
    add(compiler, MOTE_SEVERITY_ERROR, where, format, arguments);
    va_end(arguments);
    longjmp(compiler->escape, ESCAPE_REPORTED);
}

bool mote_has_errors(const Compiler *compiler) {
    for (uint32_t i = 0; i < compiler->diagnostics.count; i++) {
        const Diagnostic *diagnostic = compiler->diagnostics.items[i];
        if (diagnostic->severity == MOTE_SEVERITY_ERROR) {
            return true;
        }
    }
    return false;
}

// Suggestions

void mote_guess(Guess *guess, const char *known) {
    size_t size = strlen(guess->mistake);
    size_t distance = mote_edit_distance(guess->mistake, known);
    if (distance == SIZE_MAX) {
        return;
    }
    bool is_part =
        mote_min_size(size, strlen(known)) > 2 && (strstr(known, guess->mistake) || strstr(guess->mistake, known));
    bool is_near = distance < size && distance <= (size + 3) / 3;
    if ((is_near || is_part) && (!guess->nearest || distance < guess->distance)) {
        guess->nearest = known;
        guess->distance = distance;
    }
}

static bool is_doubted(const Compiler *compiler, const char *name) {
    const char *dot = strrchr(name, '.');
    return mote_find_name(&compiler->doubted, dot ? dot + 1 : name) != NULL;
}

void mote_unknown_at(Compiler *compiler, Where where, const char *what, const Guess *guess) {
    if (is_doubted(compiler, guess->mistake)) {
        return;
    }
    if (guess->nearest) {
        mote_error_at(compiler, where, "unknown %s '%s'; did you mean '%s'?", what, guess->mistake, guess->nearest);
    } else {
        mote_error_at(compiler, where, "unknown %s '%s'", what, guess->mistake);
    }
}

// Reporting

static int compare_diagnostics(const void *first, const void *second) {
    const Diagnostic *a = *(const Diagnostic *const *)first;
    const Diagnostic *b = *(const Diagnostic *const *)second;
    if (a->where.file != b->where.file) {
        return a->where.file->order < b->where.file->order ? -1 : 1;
    }
    if (a->where.offset != b->where.offset) {
        return a->where.offset < b->where.offset ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

static bool continues_character(char byte) { return ((unsigned char)byte & 0xc0U) == 0x80U; }
static bool ends_line(char byte) { return byte == '\n' || byte == '\r'; }

// The line around `at`, and under it a caret. Control characters are kept from the terminal.
static const char *excerpt(Heap *heap, const char *line, const char *at, const char *file_end) {
    const char *start = at - line > LONGEST_EXCERPT ? at - LONGEST_EXCERPT : line;
    const char *end = at;
    while (start < at && continues_character(*start)) {
        start++;
    }
    while (end < file_end && !ends_line(*end) && (end - at < LONGEST_EXCERPT || continues_character(*end))) {
        end++;
    }
    char *text = mote_new(heap, 2 * (size_t)(end - start) + 3);
    char *next = text;
    for (const char *byte = start; byte < end; byte++) {
        *next++ = (char)((unsigned char)*byte < ' ' && *byte != '\t' ? '?' : *byte);
    }
    *next++ = '\n';
    for (const char *byte = start; byte < at; byte++) {
        if (!continues_character(*byte)) {
            *next++ = *byte == '\t' ? '\t' : ' ';
        }
    }
    *next = '^';
    return text;
}

static MoteDiagnostic lay_out(Heap *heap, const Diagnostic *diagnostic) {
    const SourceFile *file = diagnostic->where.file;
    const char *at = file->text + diagnostic->where.offset;
    const char *line = at;
    uint32_t column = 1;
    for (; line > file->text && !ends_line(line[-1]); line--) {
        column += !continues_character(line[-1]);
    }
    const char *text = mote_format(heap, "%s:%u:%u: %s: %s\n%s", file->path, diagnostic->where.line, column,
                                   diagnostic->severity == MOTE_SEVERITY_ERROR ? "error" : "warning",
                                   diagnostic->message, excerpt(heap, line, at, file->text + file->size));
    NodePlace node = diagnostic->where.node ? *diagnostic->where.node : (NodePlace){0};
    return (MoteDiagnostic){diagnostic->severity,
                            file->path,
                            diagnostic->where.line,
                            column,
                            diagnostic->message,
                            text,
                            node.graph,
                            node.node,
                            node.pin};
}

bool mote_report_diagnostics(Compiler *compiler, MoteError *error) {
    List diagnostics = compiler->diagnostics;
    bool clean = true;
    if (diagnostics.count > 1) {
        qsort(diagnostics.items, diagnostics.count, sizeof *diagnostics.items, compare_diagnostics);
    }
    for (uint32_t i = 0; i < diagnostics.count; i++) {
        MoteDiagnostic diagnostic = lay_out(&compiler->lasting, diagnostics.items[i]);
        if (compiler->desc.report) {
            compiler->desc.report(compiler->desc.report_context, &diagnostic);
        }
        if (clean && diagnostic.severity == MOTE_SEVERITY_ERROR) {
            clean = mote_fail(error, compiler->failure, "%s:%u:%u: error: %s", diagnostic.file, diagnostic.line,
                              diagnostic.column, diagnostic.message);
        }
    }
    return clean;
}
