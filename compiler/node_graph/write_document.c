// Writes an effect's declarations as a graph document.
#include "compiler/node_graph/node_graph.h"
#include "compiler/node_graph/write.h"

typedef struct DocumentWriter {
    Compiler *compiler;
    Heap *heap;
    const char *source_folder; // The source's folder, relative to the document's folder.
} DocumentWriter;

// Files

static bool is_path_setting(const char *name) {
    const MoteSetting *setting = mote_find_setting(name);
    return setting && setting->kind == MOTE_SETTING_PATH;
}

static void rebase_file(const DocumentWriter *writer, const SourceFile *file, Json *name) {
    if (name && name->kind == JSON_KIND_STRING && !mote_streq(writer->source_folder, ".")) {
        name->text = mote_rebase_path(writer->compiler, writer->source_folder, file, name->text);
        name->size = (uint32_t)strlen(name->text);
    }
}

// Rejects overlong forms and surrogates too, as JSON parsers do.
static bool is_utf8(const char *text) {
    static const uint32_t min_code[] = {0, 0x80, 0x800, 0x10000};
    for (const uint8_t *byte = (const uint8_t *)text; *byte;) {
        uint32_t lead = *byte++;
        uint32_t continuations = (uint32_t)(lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        uint32_t code = lead & 0x7fU >> continuations;
        for (uint32_t i = 0; i < continuations; i++) {
            if ((*byte & 0xc0U) != 0x80U) {
                return false;
            }
            code = code << 6U | (*byte++ & 0x3fU);
        }
        if ((lead & 0xc0U) == 0x80U || code < min_code[continuations] || code > 0x10ffff ||
            code >> 11U == 0xd800U >> 11U) {
            return false;
        }
    }
    return true;
}

static Json *write_text(const DocumentWriter *writer, const Syntax *string, bool is_path) {
    const char *text =
        is_path ? mote_rebase_path(writer->compiler, writer->source_folder, string->location.file, string->text)
                : string->text;
    if (!is_utf8(text)) {
        mote_error_at(writer->compiler, string->location, "JSON cannot hold this, which is not UTF-8");
    }
    return mote_new_json(writer->heap, JSON_KIND_STRING, text);
}

// The parts of declarations

static Json *add_object(const DocumentWriter *writer, Json *owner, const char *key) {
    Json *array = mote_json_child(writer->heap, owner, key, JSON_KIND_ARRAY);
    return mote_json_add(writer->heap, array, NULL, mote_new_json(writer->heap, JSON_KIND_OBJECT, ""));
}

static void add_value(const DocumentWriter *writer, Json *owner, const char *key, const Syntax *value) {
    if (value) {
        mote_json_add(writer->heap, owner, key, mote_write_value(writer->compiler, value));
    }
}

static void add_values(const DocumentWriter *writer, Json *owner, const Syntax *list) {
    Json *values = list ? mote_json_child(writer->heap, owner, "values", JSON_KIND_ARRAY) : NULL;
    for (uint32_t i = 0; list && i < list->items.count; i++) {
        add_value(writer, values, NULL, list->items.items[i]);
    }
}

static void add_keys(const DocumentWriter *writer, Json *curve, List keys) {
    for (uint32_t i = 0; i < keys.count; i++) {
        const Syntax *key = keys.items[i];
        Json *object = add_object(writer, curve, "keys");
        add_value(writer, object, "time", key->time);
        add_value(writer, object, "value", key->value);
    }
}

static void add_settings(const DocumentWriter *writer, Json *owner, List settings) {
    for (uint32_t i = 0; i < settings.count; i++) {
        const Syntax *setting = settings.items[i];
        Json *object = mote_json_child(writer->heap, owner, "settings", JSON_KIND_OBJECT);
        if (setting->value->kind == SYNTAX_STRING) {
            mote_json_add(writer->heap, object, setting->name,
                          write_text(writer, setting->value, is_path_setting(setting->name)));
        } else {
            add_value(writer, object, setting->name, setting->value);
        }
    }
}

static void add_name_and_type(const DocumentWriter *writer, Json *object, const Syntax *syntax) {
    mote_json_add_string(writer->heap, object, "name", syntax->name);
    if (syntax->type.width > 0) {
        mote_json_add_string(writer->heap, object, "type", mote_type_name(syntax->type));
    }
}

static void add_inputs(const DocumentWriter *writer, Json *routine, List inputs) {
    for (uint32_t i = 0; i < inputs.count; i++) {
        const Syntax *input = inputs.items[i];
        Json *object = add_object(writer, routine, "inputs");
        if (input->kind != SYNTAX_VARIABLE) {
            MoteDeclarationKind kind =
                input->kind == SYNTAX_CURVE_INPUT ? MOTE_DECLARATION_CURVE : MOTE_DECLARATION_TABLE;
            mote_json_add_string(writer->heap, object, "kind", mote_keyword(kind, input->variant));
        }
        add_name_and_type(writer, object, input);
        add_value(writer, object, "default", input->value);
    }
}

// Declarations

static void add_declaration(const DocumentWriter *writer, Json *owner, const char *key, const Syntax *syntax) {
    Json *object = add_object(writer, owner, key);
    const MoteDeclaration *row = mote_declaration(syntax->kind - FIRST_DECLARATION, syntax->variant);
    mote_json_add_string(writer->heap, object, "kind", row->keyword);
    if (row->parts & MOTE_PART_DRAWS) {
        mote_json_add_string(writer->heap, object, "draws", syntax->name);
    } else if (row->parts & (MOTE_PART_NAME | MOTE_PART_DOTTED_NAME)) {
        add_name_and_type(writer, object, syntax);
    }
    switch (syntax->kind) {
    case SYNTAX_IMPORT: mote_json_add(writer->heap, object, "file", write_text(writer, syntax, true)); break;
    case SYNTAX_CONSTANT:
    case SYNTAX_USER: add_value(writer, object, "value", syntax->value); break;
    case SYNTAX_USER_ARRAY: add_values(writer, object, syntax->value); break;
    case SYNTAX_CURVE: add_keys(writer, object, syntax->value->items); break;
    case SYNTAX_FUNCTION:
    case SYNTAX_MODULE: add_inputs(writer, object, syntax->inputs); break;
    default: add_settings(writer, object, syntax->arguments);
    }
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        const Syntax *item = syntax->items.items[i];
        if (item->kind == SYNTAX_VARIABLE) {
            Json *field = add_object(writer, object, "fields");
            add_name_and_type(writer, field, item);
            add_values(writer, field, item->value);
        } else {
            add_declaration(writer, object, "stages", item);
        }
    }
    if (syntax->body && syntax->body->items.count > 0) {
        mote_json_add(writer->heap, object, "graph", mote_write_body(writer->compiler, syntax->body));
    }
}

static Json *write_document(const DocumentWriter *writer, List declarations) {
    Heap *heap = writer->heap;
    Json *document = mote_new_json(heap, JSON_KIND_OBJECT, "");
    mote_json_add_string(heap, document, "format", GRAPH_FORMAT);
    mote_json_add(heap, document, "version",
                  mote_new_json(heap, JSON_KIND_NUMBER, mote_format(heap, "%d", GRAPH_VERSION)));
    mote_json_child(heap, document, "declarations", JSON_KIND_ARRAY);
    for (uint32_t i = 0; i < declarations.count; i++) {
        add_declaration(writer, document, "declarations", declarations.items[i]);
    }
    return document;
}

// Returns the document that `file` was read from, with only its paths changed.
static Json *rebase_document(const DocumentWriter *writer, const SourceFile *file) {
    List declarations = mote_json_items(file->document, "declarations");
    for (uint32_t i = 0; i < declarations.count; i++) {
        rebase_file(writer, file, mote_json_member(declarations.items[i], "file"));
        List settings = mote_json_items(declarations.items[i], "settings");
        for (uint32_t j = 0; j < settings.count; j++) {
            Json *setting = settings.items[j];
            rebase_file(writer, file, setting->key && is_path_setting(setting->key) ? setting : NULL);
        }
    }
    return file->document;
}

static bool is_all_language(List declarations) {
    for (uint32_t i = 0; i < declarations.count; i++) {
        if (((const Syntax *)declarations.items[i])->location.file->form != MOTE_SOURCE_LANGUAGE) {
            return false;
        }
    }
    return true;
}

bool mote_print_graph(Compiler *compiler, const SourceFile *file, List declarations, const MoteGraphDesc *desc,
                      MoteText *text) {
    DocumentWriter writer = {compiler, &compiler->heap,
                             desc->source_folder && *desc->source_folder ? desc->source_folder : "."};
    bool inlines_imports = !desc->keep_imports && is_all_language(declarations);
    const Json *document = file->document
                               ? rebase_document(&writer, file)
                               : write_document(&writer, inlines_imports ? declarations : file->declarations);
    if (compiler->error_count > 0) {
        return false;
    }
    if (desc->format == MOTE_GRAPH_DOT) {
        mote_print_dot(writer.heap, text, document);
    } else {
        mote_print_json(text, document);
    }
    return true;
}
