// Reads a graph document: its header, and its declarations as the rows of vm/declarations.def describe them.
#include "compiler/node_graph/node_graph.h"
#include "compiler/node_graph/read.h"

typedef Syntax *ItemReader(Compiler *compiler, Json *json);

// Reads each item of an optional member, which is an array or an object.
static List read_each(MemberReader *members, const char *key, JsonKind kind, ItemReader *read) {
    List items = mote_get_items(members, key, kind, NEED_OPTIONAL);
    List all = {0};
    for (uint32_t i = 0; i < items.count; i++) {
        mote_push(&members->compiler->heap, &all, read(members->compiler, items.items[i]));
    }
    return all;
}

// The parts of declarations

static Syntax *read_setting(Compiler *compiler, Json *json) {
    Syntax *setting = mote_new_syntax(compiler, SYNTAX_ARGUMENT, json->location);
    setting->name = mote_checked_name(compiler, json->key, json->location);
    const MoteSetting *row = mote_find_setting(setting->name);
    if (row && mote_setting_is_text(row)) {
        setting->value = mote_new_syntax(compiler, SYNTAX_STRING, json->location);
        setting->value->text = mote_checked_text(compiler, json);
    } else {
        setting->value = mote_read_value(compiler, json);
    }
    return setting;
}

// Reads an array as a SYNTAX_LIST. Returns NULL if the member is missing or not an array.
static Syntax *read_list(MemberReader *members, const char *key, Need need, ItemReader *read) {
    const Json *json = mote_get_member(members, key, need);
    if (!mote_json_is(members->compiler, json, JSON_KIND_ARRAY)) {
        return NULL;
    }
    Syntax *list = mote_new_syntax(members->compiler, SYNTAX_LIST, json->location);
    list->items = read_each(members, key, JSON_KIND_ARRAY, read);
    return list;
}

static Syntax *read_value_member(MemberReader *members, const char *key, Need need) {
    return mote_read_value(members->compiler, mote_get_member(members, key, need));
}

static Syntax *read_key(Compiler *compiler, Json *json) {
    MemberReader members = mote_open_members(compiler, json);
    Syntax *key = mote_new_syntax(compiler, SYNTAX_KEY, json->location);
    key->time = read_value_member(&members, "time", NEED_REQUIRED);
    key->value = read_value_member(&members, "value", NEED_REQUIRED);
    mote_close_members(&members);
    return key;
}

static Syntax *read_field(Compiler *compiler, Json *json) {
    MemberReader members = mote_open_members(compiler, json);
    Syntax *field = mote_new_syntax(compiler, SYNTAX_VARIABLE, json->location);
    field->name = mote_get_name(&members, "name", NEED_REQUIRED);
    field->type = mote_get_type(&members, NEED_REQUIRED);
    field->value = read_list(&members, "values", NEED_OPTIONAL, mote_read_value);
    mote_close_members(&members);
    return field;
}

static bool is_input_kind(const MoteDeclaration *row) {
    return row->kind == MOTE_DECLARATION_TABLE || row->kind == MOTE_DECLARATION_CURVE;
}

// Reports an unknown keyword, and suggests one of a declaration, or with `for_input` one of what an input can take.
static void report_unknown_kind(Compiler *compiler, SourceLocation location, const char *word, bool for_input) {
    // Of two equally near keywords the first wins, and those of tables, and then stages, are preferred.
    Suggestion suggestion = mote_begin_suggestion(compiler, word);
    for (uint32_t rank = 0; rank < 3; rank++) {
        for (const MoteDeclaration *row = mote_declarations(); row->keyword; row++) {
            uint32_t own = row->kind == MOTE_DECLARATION_TABLE ? 0 : 1 + (row->kind != MOTE_DECLARATION_STAGE);
            if (own == rank && row->levels && (!for_input || is_input_kind(row))) {
                mote_suggest(&suggestion, row->keyword);
            }
        }
    }
    mote_report_unknown(compiler, location, for_input ? "kind of input" : "kind of declaration", &suggestion);
}

static Syntax *read_input(Compiler *compiler, Json *json) {
    MemberReader members = mote_open_members(compiler, json);
    Syntax *input = mote_new_syntax(compiler, SYNTAX_VARIABLE, json->location);
    const char *word = mote_get_text(&members, "kind", NEED_OPTIONAL);
    const MoteDeclaration *row = mote_find_declaration(word);
    if (mote_json_member(json, "kind")) {
        input->kind = row && row->kind == MOTE_DECLARATION_CURVE ? SYNTAX_CURVE_INPUT : SYNTAX_TABLE_INPUT;
        input->table_kind = row ? row->variant : 0;
        if (!row || !is_input_kind(row)) {
            report_unknown_kind(compiler, json->location, word, true);
        }
    }
    input->name = mote_get_word(&members, "name", NEED_REQUIRED);
    input->type = input->kind == SYNTAX_TABLE_INPUT ? input->type : mote_get_type(&members, NEED_REQUIRED);
    input->value = read_value_member(&members, "default", NEED_OPTIONAL);
    mote_close_members(&members);
    return input;
}

// Declarations

static List read_declarations(Compiler *compiler, List items, MoteLevel level);

static void read_heading(MemberReader *members, Syntax *syntax, uint32_t parts) {
    if (parts & MOTE_PART_FILE) {
        syntax->text = mote_get_text(members, "file", NEED_REQUIRED);
    } else if (parts & MOTE_PART_DOTTED_NAME) {
        syntax->name = mote_get_name(members, "name", NEED_REQUIRED);
    } else if (parts & (MOTE_PART_NAME | MOTE_PART_DRAWS)) {
        syntax->name = mote_get_word(members, parts & MOTE_PART_DRAWS ? "draws" : "name", NEED_REQUIRED);
    }
    if (parts & MOTE_PART_SETTINGS) {
        syntax->arguments = read_each(members, "settings", JSON_KIND_OBJECT, read_setting);
    }
    syntax->type = parts & MOTE_PART_TYPE ? mote_get_type(members, NEED_REQUIRED) : syntax->type;
}

static void read_contents(MemberReader *members, Syntax *syntax, uint32_t parts) {
    if (parts & (MOTE_PART_VALUE | MOTE_PART_DEFAULT)) {
        syntax->value = read_value_member(members, "value", parts & MOTE_PART_VALUE ? NEED_REQUIRED : NEED_OPTIONAL);
    } else if (parts & MOTE_PART_VALUES) {
        syntax->value = read_list(members, "values", NEED_OPTIONAL, mote_read_value);
    } else if (parts & MOTE_PART_KEYS) {
        syntax->value = read_list(members, "keys", NEED_REQUIRED, read_key);
    } else if (parts & MOTE_PART_INPUTS) {
        syntax->inputs = read_each(members, "inputs", JSON_KIND_ARRAY, read_input);
    } else if (parts & MOTE_PART_STAGES) {
        List stages = mote_get_items(members, "stages", JSON_KIND_ARRAY, NEED_OPTIONAL);
        MoteLevel level = syntax->kind == SYNTAX_REPEAT ? MOTE_LEVEL_REPEAT : MOTE_LEVEL_EMITTER;
        syntax->items = read_declarations(members->compiler, stages, level);
    } else if (parts & MOTE_PART_FIELDS) {
        syntax->items = read_each(members, "fields", JSON_KIND_ARRAY, read_field);
    }
    if (parts & MOTE_PART_BODY) {
        syntax->body =
            mote_read_body(members->compiler, mote_get_member(members, "graph", NEED_OPTIONAL), syntax->location);
    }
}

static Syntax *read_declaration(Compiler *compiler, Json *json, MoteLevel level) {
    MemberReader members = mote_open_members(compiler, json);
    const char *word = mote_get_text(&members, "kind", NEED_REQUIRED);
    const MoteDeclaration *row = mote_find_declaration(word);
    Syntax *syntax = mote_new_syntax(compiler, row ? mote_syntax_kind(row) : SYNTAX_ERROR, json->location);
    if (!row) {
        const Json *kind = mote_json_member(json, "kind");
        report_unknown_kind(compiler, kind ? kind->location : json->location, word, false);
    } else if (!(row->levels & level)) {
        mote_error_at(compiler, json->location, "'%s' %s", word,
                      level == MOTE_LEVEL_REPEAT   ? "cannot stand in a 'repeat', which holds only 'stage'"
                      : level == MOTE_LEVEL_EFFECT ? "must stand in the \"stages\" of an emitter"
                                                   : "must stand in the \"declarations\"");
    } else {
        syntax->variant = row->variant;
        syntax->name = row->keyword;
        read_heading(&members, syntax, row->parts);
        read_contents(&members, syntax, row->parts);
        mote_close_members(&members);
    }
    return syntax;
}

static List read_declarations(Compiler *compiler, List items, MoteLevel level) {
    List all = {0};
    for (uint32_t i = 0; i < items.count; i++) {
        mote_push(&compiler->heap, &all, read_declaration(compiler, items.items[i], level));
    }
    return all;
}

// The document

// Checks the version before anything else is read, because other members may mean something else in another version.
static bool read_header(MemberReader *members) {
    Compiler *compiler = members->compiler;
    const Json *version = mote_get_member(members, "version", NEED_REQUIRED);
    if (!mote_json_is(compiler, version, JSON_KIND_NUMBER)) {
        return false;
    }
    float number = mote_parse_float(version->text, version->size);
    if (number > GRAPH_VERSION) {
        compiler->failure = MOTE_ERROR_VERSION;
        mote_fatal_at(compiler, version->location, "this graph is of version %s; Mote %s reads up to version %d",
                      version->text, MOTE_VERSION, GRAPH_VERSION);
    }
    if (number < 1) {
        mote_error_at(compiler, version->location, "there is no version %s; the first is 1", version->text);
    }
    mote_get_member(members, "format", NEED_REQUIRED);
    mote_get_member(members, "$schema", NEED_OPTIONAL);
    return number >= 1;
}

bool mote_read_graph(Compiler *compiler, SourceFile *file, List *declarations) {
    uint32_t earlier_errors = compiler->error_count;
    Json *document = file->document = mote_read_json(compiler, file);
    const char *format = mote_json_string(document, "format");
    if (!document) {
        return false;
    }
    if (!format || !mote_streq(format, GRAPH_FORMAT)) {
        mote_error_at(compiler, document->location,
                      "this is no Mote graph, which has \"format\": \"" GRAPH_FORMAT "\"");
        return false;
    }
    MemberReader members = mote_open_members(compiler, document);
    if (!read_header(&members)) {
        return false;
    }
    List items = mote_get_items(&members, "declarations", JSON_KIND_ARRAY, NEED_REQUIRED);
    List own = read_declarations(compiler, items, MOTE_LEVEL_EFFECT);
    mote_close_members(&members);
    *declarations = compiler->error_count == earlier_errors ? own : (List){0};
    return compiler->error_count == earlier_errors;
}
