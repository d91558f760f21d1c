// A graph document: its header and its declarations.
#include "compiler/node_graph/node_graph.h"
#include "compiler/node_graph/read.h"
#include "vm/effect.h"
#include "vm/words.h"

// Where a declaration stands.
typedef enum Level { LEVEL_EFFECT, LEVEL_EMITTER, LEVEL_REPEAT } Level;

typedef Syntax *ItemReader(GraphReader *reader, Json *json);

static List read_each(GraphReader *reader, List items, ItemReader *read) {
    List all = {0};
    for (uint32_t i = 0; i < items.count; i++) {
        mote_push(reader->heap, &all, read(reader, items.items[i]));
    }
    return all;
}

// The index of a word in a list, or MOTE_NONE. The language has no word for the table of a User array.
static uint32_t find_word(MoteWords words, Suggestion *suggestion) {
    for (uint32_t i = 0; mote_word(words, i); i++) {
        if (words == MOTE_WORDS_TABLE && i == MOTE_TABLE_ARRAY) {
            continue;
        }
        if (mote_streq(suggestion->name, mote_word(words, i))) {
            return i;
        }
        mote_suggest(suggestion, mote_word(words, i));
    }
    return MOTE_NONE;
}

// The parts of declarations

static Syntax *read_setting(GraphReader *reader, Json *json) {
    Syntax *setting = mote_new_syntax(reader->compiler, SYNTAX_ARGUMENT, json->location);
    setting->name = mote_checked_name(reader, json->key, json->location);
    if (mote_is_text_setting(setting->name)) {
        setting->value = mote_new_syntax(reader->compiler, SYNTAX_STRING, json->location);
        setting->value->text = mote_checked_text(reader, json);
    } else {
        setting->value = mote_read_value(reader, json);
    }
    return setting;
}

static List take_settings(Members *members) {
    return read_each(members->reader, mote_get_items(members, "settings", JSON_KIND_OBJECT, NEED_OPTIONAL),
                     read_setting);
}

// NULL if it is missing.
static Syntax *take_list(Members *members, const char *key, Need need, ItemReader *read) {
    const Json *json = mote_get_member(members, key, need);
    if (!mote_json_is(members->reader, json, JSON_KIND_ARRAY)) {
        return NULL;
    }
    Syntax *list = mote_new_syntax(members->reader->compiler, SYNTAX_LIST, json->location);
    list->items = read_each(members->reader, json->items, read);
    return list;
}

static List take_all(Members *members, const char *key, ItemReader *read) {
    return read_each(members->reader, mote_get_items(members, key, JSON_KIND_ARRAY, NEED_OPTIONAL), read);
}

static Syntax *take_value(Members *members, const char *key, Need need) {
    return mote_read_value(members->reader, mote_get_member(members, key, need));
}

static Syntax *read_key(GraphReader *reader, Json *json) {
    Members members = mote_open_members(reader, json);
    Syntax *key = mote_new_syntax(reader->compiler, SYNTAX_KEY, json->location);
    key->time = take_value(&members, "time", NEED_REQUIRED);
    key->value = take_value(&members, "value", NEED_REQUIRED);
    mote_close_members(&members);
    return key;
}

static Syntax *read_field(GraphReader *reader, Json *json) {
    Members members = mote_open_members(reader, json);
    Syntax *field = mote_new_syntax(reader->compiler, SYNTAX_VARIABLE, json->location);
    field->name = mote_get_name(&members, "name", NEED_REQUIRED);
    field->type = mote_get_type(&members, NEED_REQUIRED);
    field->value = take_list(&members, "values", NEED_OPTIONAL, mote_read_value);
    mote_close_members(&members);
    return field;
}

static Syntax *read_input(GraphReader *reader, Json *json) {
    Members members = mote_open_members(reader, json);
    Syntax *input = mote_new_syntax(reader->compiler, SYNTAX_VARIABLE, json->location);
    Suggestion kind = {.name = mote_get_text(&members, "kind", NEED_OPTIONAL)};
    if (mote_streq(kind.name, "curve")) {
        input->kind = SYNTAX_CURVE_INPUT;
    } else if (mote_json_member(json, "kind")) {
        input->kind = SYNTAX_TABLE_INPUT;
        input->table_kind = find_word(MOTE_WORDS_TABLE, &kind);
    }
    if (input->table_kind == MOTE_NONE) {
        mote_suggest(&kind, "curve");
        mote_read_unknown(reader, json->location, "kind of input", &kind);
    }
    input->name = mote_get_word(&members, "name", NEED_REQUIRED);
    input->type = input->kind == SYNTAX_TABLE_INPUT ? input->type : mote_get_type(&members, NEED_REQUIRED);
    input->value = take_value(&members, "default", NEED_OPTIONAL);
    mote_close_members(&members);
    return input;
}

// Declarations

static Syntax *read_emitter_item(GraphReader *reader, Json *json);
static Syntax *read_repeated_stage(GraphReader *reader, Json *json);

static void take_stage(Members *members, Syntax *stage) {
    stage->name = mote_word(MOTE_WORDS_STAGE, stage->stage_kind);
    if (stage->stage_kind >= MOTE_STAGE_SIMULATION) {
        stage->name = mote_get_word(members, stage->stage_kind == MOTE_STAGE_RENDER ? "draws" : "name", NEED_REQUIRED);
        stage->arguments = take_settings(members);
    }
    stage->body = mote_read_body(members->reader, mote_get_member(members, "graph", NEED_OPTIONAL), stage->location);
}

static void take_named(Members *members, Syntax *syntax) {
    SyntaxKind kind = syntax->kind;
    bool is_user = kind == SYNTAX_USER || kind == SYNTAX_USER_ARRAY;
    syntax->name = (is_user ? mote_get_name : mote_get_word)(members, "name", NEED_REQUIRED);
    if (kind == SYNTAX_TABLE || kind == SYNTAX_LISTENER) {
        syntax->arguments = take_settings(members);
    } else if (kind != SYNTAX_MODULE) {
        syntax->type = mote_get_type(members, NEED_REQUIRED);
    }
    switch (kind) {
    case SYNTAX_CONSTANT: syntax->value = take_value(members, "value", NEED_REQUIRED); break;
    case SYNTAX_USER: syntax->value = take_value(members, "value", NEED_OPTIONAL); break;
    case SYNTAX_USER_ARRAY: syntax->value = take_list(members, "values", NEED_OPTIONAL, mote_read_value); break;
    case SYNTAX_CURVE: syntax->value = take_list(members, "keys", NEED_REQUIRED, read_key); break;
    case SYNTAX_FUNCTION:
    case SYNTAX_MODULE:
        syntax->inputs = take_all(members, "inputs", read_input);
        syntax->body =
            mote_read_body(members->reader, mote_get_member(members, "graph", NEED_OPTIONAL), syntax->location);
        break;
    case SYNTAX_TABLE:
        syntax->items = syntax->table_kind == MOTE_TABLE_EMITTER ? take_all(members, "stages", read_emitter_item)
                                                                 : take_all(members, "fields", read_field);
        break;
    default: break;
    }
}

// Leaves SYNTAX_ERROR if the word names nothing.
static void find_declaration_kind(Syntax *syntax, Suggestion *word) {
    uint32_t table = find_word(MOTE_WORDS_TABLE, word);
    uint32_t stage = find_word(MOTE_WORDS_STAGE, word);
    if (table != MOTE_NONE || stage != MOTE_NONE) {
        syntax->kind = table != MOTE_NONE ? SYNTAX_TABLE : SYNTAX_STAGE;
        syntax->bits = table != MOTE_NONE ? table : stage;
    }
    for (SyntaxKind kind = SYNTAX_IMPORT; kind <= SYNTAX_LISTENER; kind++) {
        const char *known = mote_declaration_word(kind);
        if (known) {
            syntax->kind = mote_streq(word->name, known) ? kind : syntax->kind;
            mote_suggest(word, known);
        }
    }
}

static const char *misplacement(const Syntax *syntax, Level level) {
    bool is_stage = syntax->kind == SYNTAX_STAGE;
    bool is_of_emitter = syntax->kind == SYNTAX_REPEAT || syntax->kind == SYNTAX_LISTENER ||
                         (is_stage && syntax->stage_kind > MOTE_STAGE_SYSTEM_UPDATE);
    if (level == LEVEL_REPEAT && !(is_stage && syntax->stage_kind == MOTE_STAGE_SIMULATION)) {
        return "cannot stand in a 'repeat', which holds only 'stage'";
    }
    if (is_of_emitter != (level != LEVEL_EFFECT)) {
        return is_of_emitter ? "must stand in the \"stages\" of an emitter" : "must stand in the \"declarations\"";
    }
    return NULL;
}

static Syntax *read_declaration(GraphReader *reader, Json *json, Level level) {
    Members members = mote_open_members(reader, json);
    Syntax *syntax = mote_new_syntax(reader->compiler, SYNTAX_ERROR, json->location);
    Suggestion word = {.name = mote_get_text(&members, "kind", NEED_REQUIRED)};
    find_declaration_kind(syntax, &word);
    if (syntax->kind == SYNTAX_ERROR) {
        const Json *kind = mote_json_member(json, "kind");
        mote_read_unknown(reader, kind ? kind->location : json->location, "kind of declaration", &word);
        return syntax;
    }
    if (misplacement(syntax, level)) {
        mote_read_error(reader, json->location, "'%s' %s", word.name, misplacement(syntax, level));
        return syntax;
    }
    if (syntax->kind == SYNTAX_IMPORT) {
        syntax->text = mote_get_text(&members, "file", NEED_REQUIRED);
    } else if (syntax->kind == SYNTAX_STAGE) {
        take_stage(&members, syntax);
    } else if (syntax->kind == SYNTAX_REPEAT) {
        syntax->arguments = take_settings(&members);
        syntax->items = take_all(&members, "stages", read_repeated_stage);
    } else {
        take_named(&members, syntax);
    }
    mote_close_members(&members);
    return syntax;
}

static Syntax *read_top_item(GraphReader *reader, Json *json) { return read_declaration(reader, json, LEVEL_EFFECT); }
static Syntax *read_emitter_item(GraphReader *reader, Json *json) {
    return read_declaration(reader, json, LEVEL_EMITTER);
}
static Syntax *read_repeated_stage(GraphReader *reader, Json *json) {
    return read_declaration(reader, json, LEVEL_REPEAT);
}

// The document

// Nothing else is looked at first, since in another version it might mean anything.
static bool take_header(Members *members) {
    GraphReader *reader = members->reader;
    const Json *version = mote_get_member(members, "version", NEED_REQUIRED);
    if (!mote_json_is(reader, version, JSON_KIND_NUMBER)) {
        return false;
    }
    float number = mote_parse_float(version->text, version->size);
    if (number > GRAPH_VERSION) {
        reader->compiler->failure = MOTE_ERROR_VERSION;
        mote_fatal_at(reader->compiler, version->location,
                      "this graph is of version %s; Mote %s reads up to version %d", version->text, MOTE_VERSION,
                      GRAPH_VERSION);
    }
    if (number < 1) {
        mote_read_error(reader, version->location, "there is no version %s; the first is 1", version->text);
    }
    mote_get_member(members, "format", NEED_REQUIRED);
    mote_get_member(members, "$schema", NEED_OPTIONAL);
    return reader->error_count == 0;
}

bool mote_read_graph(Compiler *compiler, SourceFile *file, List *declarations) {
    GraphReader reader = {compiler, &compiler->heap, 0};
    Json *document = file->document = mote_read_json(compiler, file);
    const char *format = mote_json_string(document, "format");
    if (document && !(format && mote_streq(format, GRAPH_FORMAT))) {
        mote_read_error(&reader, document->location,
                        "this is no Mote graph, which has \"format\": \"" GRAPH_FORMAT "\"");
    }
    if (!document || reader.error_count > 0) {
        return false;
    }
    Members members = mote_open_members(&reader, document);
    if (!take_header(&members)) {
        return false;
    }
    List items = mote_get_items(&members, "declarations", JSON_KIND_ARRAY, NEED_REQUIRED);
    List own = read_each(&reader, items, read_top_item);
    mote_close_members(&members);
    *declarations = reader.error_count == 0 ? own : (List){0};
    return reader.error_count == 0;
}
