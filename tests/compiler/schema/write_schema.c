// Generates docs/graph.schema.json from the tables of declarations, settings and node kinds.
//
//     write_schema write|check TEMPLATE SCHEMA
//
// The template holds the fixed text, with a @name@ for each generated section. In the text here, ' stands for ".
#include <stdio.h>
#include <string.h>

#include "compiler/node_graph/kinds.h"
#include "vm/text.h"

enum { MAX_FILE_SIZE = 1 << 18, MAX_PIECE_SIZE = 1024, WORDS_PER_LINE = 6 };

#define REF(name) "{'$ref': '#/$defs/" name "'}"
#define ARRAY_OF(name) "{'type': 'array', 'items': " REF(name) "}"
#define COUNT(array) (sizeof(array) / sizeof *(array))

MOTE_PRINTF(2) static void print(MoteText *out, const char *format, ...) {
    char piece[MAX_PIECE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    for (const char *letter = piece; *letter; letter++) {
        mote_text_add(out, *letter == '\'' ? "\"" : letter, 1);
    }
}

// Prints the next word of a list, which has `*count` words so far.
static void print_word(MoteText *out, uint32_t *count, const char *word) {
    const char *separator = *count % WORDS_PER_LINE == 0 ? ",\n            " : ", ";
    print(out, "%s'%s'", (*count)++ > 0 ? separator : "", word);
}

// `words` has `size` entries, or ends earlier with NULL.
static void print_words(MoteText *out, const char *const *words, uint32_t size) {
    for (uint32_t count = 0; count < size && words[count];) {
        print_word(out, &count, words[count]);
    }
}

// Rules

// A member that an object has if its kind has `flag`, which is a MoteDeclarationPart or a GraphNodeTrait.
typedef struct Member {
    uint32_t flag;
    bool is_required;
    const char *key;
    const char *schema; // NULL if the caller of begin_rule prints it.
} Member;

// Prints the rule for one kind. The caller can add members, each followed by a comma, before end_rule.
static void begin_rule(MoteText *out, bool is_first, const char *kind, const Member *members, size_t size,
                       uint32_t flags) {
    print(out, "%s\n        {\n          'if': {'properties': {'kind': {'const': '%s'}}},", is_first ? "" : ",", kind);
    print(out, "\n          'then': {'required': [");
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++) {
        if ((members[i].flag & flags) && members[i].is_required) {
            print_word(out, &count, members[i].key);
        }
    }
    print(out, "], 'properties': {");
    for (size_t i = 0; i < size; i++) {
        if ((members[i].flag & flags) && members[i].schema) {
            print(out, "\n            '%s': %s,", members[i].key, members[i].schema);
        }
    }
}

static void end_rule(MoteText *out) {
    out->bytes.size -= !out->failed; // The last member has no comma.
    print(out, "\n          }}\n        }");
}

// Declarations

static void print_keywords(MoteText *out, uint32_t level) {
    uint32_t count = 0;
    for (const MoteDeclaration *row = mote_declarations(); row->keyword; row++) {
        if (row->levels & level) {
            print_word(out, &count, row->keyword);
        }
    }
}

static void print_input_kinds(MoteText *out, uint32_t level) {
    uint32_t count = 0;
    for (const MoteDeclaration *row = mote_declarations(); row->keyword; row++) {
        if ((row->levels & level) && (row->kind == MOTE_DECLARATION_CURVE || row->kind == MOTE_DECLARATION_TABLE)) {
            print_word(out, &count, row->keyword);
        }
    }
}

static void print_declaration_rules(MoteText *out, uint32_t level) {
    static const Member members[] = {
        {MOTE_PART_FILE, true, "file", REF("text")},
        {MOTE_PART_NAME, true, "name", REF("word")},
        {MOTE_PART_DOTTED_NAME, true, "name", REF("name")},
        {MOTE_PART_DRAWS, true, "draws", NULL},
        {MOTE_PART_SETTINGS, false, "settings", REF("settings")},
        {MOTE_PART_TYPE, true, "type", REF("type")},
        {MOTE_PART_VALUE, true, "value", REF("value")},
        {MOTE_PART_DEFAULT, false, "value", REF("value")},
        {MOTE_PART_VALUES, false, "values", ARRAY_OF("value")},
        {MOTE_PART_KEYS, true, "keys", ARRAY_OF("key")},
        {MOTE_PART_INPUTS, false, "inputs", ARRAY_OF("input")},
        {MOTE_PART_FIELDS, false, "fields", ARRAY_OF("field")},
        {MOTE_PART_BODY, false, "graph", REF("graph")},
    };
    uint32_t count = 0;
    for (const MoteDeclaration *row = mote_declarations(); row->keyword; row++) {
        if (!(row->levels & level)) {
            continue;
        }
        begin_rule(out, count++ == 0, row->keyword, members, COUNT(members), row->parts);
        if (row->parts & MOTE_PART_DRAWS) {
            print(out, "\n            'draws': {'enum': [");
            print_words(out, mote_renderer_words(), UINT32_MAX);
            print(out, "]},");
        }
        if (row->kind == MOTE_DECLARATION_REPEAT) {
            print(out, "\n            'stages': {'type': 'array', 'items': {'$ref': '#/$defs/stage', 'properties': "
                       "{'kind': {'enum': [");
            print_keywords(out, MOTE_LEVEL_REPEAT);
            print(out, "]}}}},");
        } else if (row->parts & MOTE_PART_STAGES) {
            print(out, "\n            'stages': " ARRAY_OF("stage") ",");
        }
        end_rule(out);
    }
}

// The choices and defaults are annotations for editors. `mote check` is what refuses a wrong name or value.
static void print_settings(MoteText *out, uint32_t level) {
    (void)level;
    uint32_t count = 0;
    for (const MoteSetting *setting = mote_settings(); setting->size > 0; setting++) {
        if (!setting->name || mote_find_setting(setting->name) != setting) {
            continue;
        }
        print(out, "%s\n        '%s': {'$ref': '#/$defs/%s'", count++ > 0 ? "," : "", setting->name,
              mote_setting_is_text(setting) ? "text" : "value");
        uint32_t word = mote_setting_is_text(setting) ? 0 : mote_setting_default(setting).words[0];
        if (setting->kind == MOTE_SETTING_WORD) {
            print(out, ", 'default': '%s', 'examples': [", setting->choices[word]);
            print_words(out, setting->choices, UINT32_MAX);
            print(out, "]");
        } else if (setting->kind == MOTE_SETTING_FLAG) {
            print(out, ", 'default': %s", word ? "true" : "false");
        } else if (setting->kind == MOTE_SETTING_COUNT || setting->kind == MOTE_SETTING_OPERAND) {
            print(out, ", 'default': %u", word);
        }
        print(out, "}");
    }
}

// Nodes

static void print_node_kinds(MoteText *out, uint32_t level) {
    (void)level;
    for (uint32_t count = 0; mote_node_kind(count);) {
        print_word(out, &count, mote_node_kind(count)->name);
    }
}

static void print_assignment_operators(MoteText *out) {
    print(out, "\n            'operator': {'enum': [");
    uint32_t count = 0;
    for (uint32_t i = 0; mote_node_kind(i); i++) {
        if (mote_node_kind(i)->traits & CAN_ASSIGN) {
            print_word(out, &count, mote_node_kind(i)->name);
        }
    }
    print(out, "]},");
}

static void print_node_inputs(MoteText *out, const GraphNodeKind *kind) {
    print(out, "\n            'inputs': ");
    if (kind->traits & (LETTERED_PINS | NAMED_PINS)) {
        print(out, "{'propertyNames': %s},", kind->traits & NAMED_PINS ? REF("name") : "{'pattern': '^[a-z]+$'}");
    } else if (kind->inputs[0]) {
        print(out, "{'propertyNames': {'enum': [");
        print_words(out, kind->inputs, MAX_PINS);
        print(out, "]}},");
    } else {
        print(out, "{'maxProperties': 0},");
    }
}

static void print_node_rules(MoteText *out, uint32_t level) {
    static const Member members[] = {
        {NEEDS_NAME, true, "name", REF("name")},
        {NEEDS_WORD, true, "name", REF("word")},
        {NEEDS_TYPE, true, "type", REF("type")},
        {NEEDS_VALUE, true, "value", REF("literal")},
        {NEEDS_OF, true, "of", REF("name")},
        {NEEDS_MEMBER, true, "member", REF("name")},
        {TAKES_MEMBER, false, "member", REF("name")},
        {TAKES_ALIAS, false, "alias", REF("word")},
        {TAKES_CONSTANT, false, "constant", "{'type': 'boolean'}"},
    };
    (void)level;
    for (uint32_t i = 0; mote_node_kind(i); i++) {
        const GraphNodeKind *kind = mote_node_kind(i);
        begin_rule(out, i == 0, kind->name, members, COUNT(members), kind->traits);
        if (kind->role == ROLE_VALUE && !(kind->traits & NEEDS_TYPE)) {
            print(out, "\n            'type': " REF("type") ",");
        }
        if (kind->traits & TAKES_OPERATOR) {
            print_assignment_operators(out);
        }
        print_node_inputs(out, kind);
        end_rule(out);
    }
}

// The template

// Prints the section that `marker` begins with, and returns the length of its marker, or 0 if there is none.
static size_t print_section(MoteText *out, const char *marker) {
    static const struct {
        const char *marker;
        void (*print)(MoteText *out, uint32_t level);
        uint32_t level;
    } sections[] = {
        {"@declaration_kinds@", print_keywords, MOTE_LEVEL_EFFECT},
        {"@declaration_rules@", print_declaration_rules, MOTE_LEVEL_EFFECT},
        {"@stage_kinds@", print_keywords, MOTE_LEVEL_EMITTER},
        {"@stage_rules@", print_declaration_rules, MOTE_LEVEL_EMITTER},
        {"@input_kinds@", print_input_kinds, MOTE_LEVEL_EFFECT},
        {"@settings@", print_settings, 0},
        {"@node_kinds@", print_node_kinds, 0},
        {"@node_rules@", print_node_rules, 0},
    };
    for (size_t i = 0; i < COUNT(sections); i++) {
        if (strncmp(marker, sections[i].marker, strlen(sections[i].marker)) == 0) {
            sections[i].print(out, sections[i].level);
            return strlen(sections[i].marker);
        }
    }
    return 0;
}

// Carriage returns, which a checkout on Windows may add, are left out.
static bool read_file(const char *path, char text[MAX_FILE_SIZE]) {
    FILE *file = fopen(path, "rb");
    size_t size = 0;
    for (int letter = 0; file && size < MAX_FILE_SIZE - 1 && (letter = getc(file)) != EOF; size += letter != '\r') {
        text[size] = (char)letter;
    }
    text[size] = '\0';
    return file && fclose(file) == 0;
}

static bool write_file(const char *path, MoteBytes bytes) {
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    return file && fclose(file) == 0 && written;
}

int main(int count, char **arguments) {
    static char text[MAX_FILE_SIZE];
    if (count != 4 || !read_file(arguments[2], text)) {
        fputs("usage: write_schema write|check TEMPLATE SCHEMA\n", stderr);
        return 2;
    }
    MoteText out = {.bytes.allocator = mote_allocator_or_default(NULL)};
    for (const char *next = text; *next;) {
        size_t marker_size = print_section(&out, next);
        mote_text_add(&out, next, marker_size == 0);
        next += marker_size > 0 ? marker_size : 1;
    }
    MoteBytes schema = {0};
    bool writes = strcmp(arguments[1], "write") == 0;
    bool succeeded =
        mote_text_finish(&out, &schema, NULL) &&
        (writes ? write_file(arguments[3], schema) : read_file(arguments[3], text) && strcmp(text, schema.data) == 0);
    if (!succeeded) {
        fprintf(stderr, "%s %s\n", arguments[3],
                writes ? "cannot be written"
                       : "is out of date; run: cmake --build BUILD_FOLDER --target reference-docs");
    }
    mote_bytes_release(&schema);
    return !succeeded;
}
