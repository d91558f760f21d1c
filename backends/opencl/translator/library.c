// Cuts the library into its definitions, and picks those that a program needs.
//
// It relies on the library being formatted as all of Mote is, and on each definition using only earlier ones.
#include "backends/opencl/translator/library.h"

#include <assert.h>
#include <string.h>

#include "vm/memory.h"
#include "vm/text.h"

enum { MAX_NAMES = 1024, NAME_SLOTS = 2 * MAX_NAMES };

typedef struct Span {
    const char *begin;
    const char *end;
} Span;

typedef struct Definition {
    Span text; // With the comment above it.
    bool needed;
} Definition;

typedef struct Name {
    Span spelling;
    Definition *definition; // NULL in a free slot.
} Name;

typedef struct Library {
    Definition definitions[MAX_NAMES];
    size_t definition_count;
    Name names[NAME_SLOTS]; // A hash table.
    size_t name_count;
} Library;

static size_t span_size(Span span) { return (size_t)(span.end - span.begin); }
static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static const char *next_line(const char *text) {
    text += strcspn(text, "\n");
    return *text ? text + 1 : text;
}

static bool is_word_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
           letter == '_';
}

// Takes the next word that is in no comment off the front of `text`. It is empty when there is none.
static Span take_word(Span *text) {
    const char *at = text->begin;
    while (at < text->end && !is_word_letter(*at)) {
        at = starts_with(at, "//") ? next_line(at) : at + 1;
    }
    Span word = {at, at};
    while (word.end < text->end && is_word_letter(*word.end)) {
        word.end++;
    }
    text->begin = word.end;
    return word;
}

static Span last_word(Span text) {
    Span last = take_word(&text);
    for (Span word = last; span_size(word) > 0; word = take_word(&text)) {
        last = word;
    }
    return last;
}

// The slot that holds the name, or else the free one where it belongs.
static Name *find_name(Library *library, Span word) {
    size_t hash = 0;
    for (const char *at = word.begin; at < word.end; at++) {
        hash = hash * 31 + (unsigned char)*at;
    }
    for (;; hash++) {
        Name *name = &library->names[hash % NAME_SLOTS];
        if (!name->definition || (span_size(name->spelling) == span_size(word) &&
                                  memcmp(name->spelling.begin, word.begin, span_size(word)) == 0)) {
            return name;
        }
    }
}

static void add_name(Library *library, Span word, Definition *definition) {
    Name *name = find_name(library, word);
    if (!name->definition && !(*word.begin >= '0' && *word.begin <= '9')) {
        assert(library->name_count < MAX_NAMES);
        library->name_count++;
        *name = (Name){word, definition};
    }
}

// `code` is the definition without its comment. Include guards and #include get no name, so nothing needs them.
static void add_names(Library *library, Span code, Definition *definition) {
    if (starts_with(code.begin, "#pragma")) {
        definition->needed = true;
    } else if (starts_with(code.begin, "#define")) {
        take_word(&code);
        add_name(library, take_word(&code), definition);
    } else if (starts_with(code.begin, "typedef")) {
        add_name(library, last_word(code), definition);
    } else if (starts_with(code.begin, "enum")) {
        take_word(&code);
        for (Span word = take_word(&code); span_size(word) > 0; word = take_word(&code)) {
            add_name(library, word, definition);
        }
    } else if (*code.begin != '#') {
        add_name(library, last_word((Span){code.begin, code.begin + strcspn(code.begin, "(=[")}), definition);
    }
}

// A directive ends with its line, and anything else with the line that has a `;` or `}` outside all braces.
static const char *definition_end(const char *at) {
    if (*at == '#') {
        do {
            at = next_line(at);
        } while (at[-2] == '\\');
        return at;
    }
    for (int depth = 0; *at; at = starts_with(at, "//") ? next_line(at) : at + 1) {
        depth += (*at == '{') - (*at == '}');
        if (depth == 0 && (*at == ';' || *at == '}')) {
            break;
        }
    }
    return next_line(at);
}

static void cut_library(Library *library) {
    const char *comment = (const char *)mote_opencl_library_text;
    for (const char *at = comment; *at;) {
        if (*at == '\n' || *at == '\r') {
            at = comment = next_line(at);
        } else if (starts_with(at, "//")) {
            at = next_line(at);
        } else {
            assert(library->definition_count < MAX_NAMES);
            Definition *definition = &library->definitions[library->definition_count++];
            definition->text = (Span){comment, definition_end(at)};
            add_names(library, (Span){at, definition->text.end}, definition);
            at = comment = definition->text.end;
        }
    }
}

static void need_what_is_named(Library *library, Span text) {
    for (Span word = take_word(&text); span_size(word) > 0; word = take_word(&text)) {
        Definition *definition = find_name(library, word)->definition;
        if (definition) {
            definition->needed = true;
        }
    }
}

// Definitions of more than a line stand apart.
static void write_needed(const Library *library, MoteText *text) {
    bool after_long = false;
    for (size_t i = 0; i < library->definition_count; i++) {
        Span span = library->definitions[i].text;
        if (library->definitions[i].needed) {
            bool is_long = next_line(span.begin) != span.end;
            mote_text_add(text, "\n", text->bytes.size > 0 && (is_long || after_long));
            mote_text_add(text, span.begin, span_size(span));
            after_long = is_long;
        }
    }
}

bool mote_opencl_link(const char *kernels, const MoteAllocator *allocator, MoteBytes *program, MoteError *error) {
    Library *library = mote_allocate(allocator, 1, sizeof *library);
    if (!library) {
        return mote_fail_memory(error);
    }
    cut_library(library);
    size_t size = strlen(kernels);
    need_what_is_named(library, (Span){kernels, kernels + size});
    for (size_t i = library->definition_count; i-- > 0;) {
        if (library->definitions[i].needed) {
            need_what_is_named(library, library->definitions[i].text);
        }
    }
    MoteText text = {.bytes.allocator = *allocator};
    write_needed(library, &text);
    mote_text_add(&text, kernels, size);
    mote_release(allocator, library);
    return mote_text_finish(&text, program, error);
}
