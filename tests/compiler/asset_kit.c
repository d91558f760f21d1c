// Imports assets from files in memory, and describes the results.
#include "tests/compiler/asset_kit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "tests/support/suite.h"

static bool open_file(void *context, const char *path, const void **contents, size_t *size, MoteError *error) {
    (void)error;
    const File *file = context;
    ck_assert_str_eq(path, file->name);
    *contents = file->bytes;
    *size = file->size;
    return true;
}

MoteCompileDesc source_with(Text *text, File *file, const char *rest) {
    text_print(text, "%s A(file: \"%s\");\n%s", file->kind, file->name, rest);
    MoteCompileDesc source = source_text(text->data);
    source.files = (MoteFiles){open_file, NULL, file};
    return source;
}

static MoteEffect *import_with(File file, const char *rest) {
    Text text = {0};
    MoteEffect *effect = compile_effect(source_with(&text, &file, rest));
    text_release(&text);
    return effect;
}

MoteEffect *import(File file) { return import_with(file, ""); }

double value_at(const MoteTable *table, uint32_t slot, uint32_t row) {
    union {
        uint32_t word;
        int32_t whole;
        float number;
    } value = {table->data[(size_t)slot * table->capacity + row]};
    return table->layout.scalars[slot] == MOTE_INT ? (double)value.whole : (double)value.number;
}

void expect_column(const MoteTable *table, const char *name, const char *expected) {
    const MoteVariable *column = mote_layout_find(&table->layout, name);
    ck_assert_msg(column != NULL, "there is no column %s", name);
    Text text = {0};
    for (uint32_t at = 0; at < table->capacity * column->type.width; at++) {
        uint32_t part = at % column->type.width;
        double value = value_at(table, column->slot + part, at / column->type.width);
        text_print(&text, "%s%g", part > 0 ? "," : at > 0 ? " " : "", round(value * 1e4) / 1e4 + 0.0);
    }
    ck_assert_msg(text.data && strcmp(text.data, expected) == 0, "%s is %s, not %s", name, text.data, expected);
    text_release(&text);
}

static Text describe(File file, const char *rest) {
    MoteEffect *effect = import_with(file, rest);
    const MoteTable *table = mote_effect_table(effect, 0);
    Text text = {0};
    text_print(&text, "%ux%ux%u", table->size[0], table->size[1], table->size[2]);
    for (uint32_t i = 0; i < table->layout.variable_count; i++) {
        const MoteVariable *column = &table->layout.variables[i];
        if (table->kind == MOTE_TABLE_MESH && !strstr("Position0 Position1 Position2 Normal0 UV0", column->name)) {
            continue;
        }
        text_print(&text, " %s %s", mote_type_name(column->type), column->name);
        for (uint32_t at = 0; at < table->capacity * column->type.width; at++) {
            uint32_t part = at % column->type.width;
            text_print(&text, column->type.scalar == MOTE_INT ? "%s%.0f" : "%s%.4g", part > 0 ? "," : " ",
                       value_at(table, column->slot + part, at / column->type.width));
        }
    }
    mote_effect_destroy(effect);
    return text;
}

void assert_holds(File file, const char *expected) { assert_holds_with(file, "", expected); }

void assert_holds_with(File file, const char *rest, const char *expected) {
    Text text = describe(file, rest);
    ck_assert_str_eq(text.data, expected);
    text_release(&text);
}

// Checks that there is one message, which names the file and contains `part`.
static void assert_only_message(const Diagnostics *diagnostics, File file, const char *part) {
    const char *message = diagnostics->items[0].message;
    ck_assert_int_eq(diagnostics->count, 1);
    ck_assert_msg(strstr(message, file.name) && strstr(message, part), "'%s' lacks '%s'", message, part);
}

static Diagnostics *diagnose(File file) {
    Text text = {0};
    Diagnostics *diagnostics = compile_diagnostics(source_with(&text, &file, ""));
    text_release(&text);
    return diagnostics;
}

void assert_warns(File file, const char *part) {
    Diagnostics *diagnostics = diagnose(file);
    ck_assert_msg(diagnostics->compiled && (part || diagnostics->count == 0), "%s", diagnostics->items[0].message);
    if (part) {
        assert_only_message(diagnostics, file, part);
    }
    free(diagnostics);
}

bool try_import(File file, const char *cause) {
    Diagnostics *diagnostics = diagnose(file);
    bool compiled = diagnostics->compiled;
    if (!compiled) {
        assert_only_message(diagnostics, file, cause);
    }
    free(diagnostics);
    return compiled;
}

void assert_damage_is_refused(MoteBytes mtfx, const char *tag, uint32_t word, uint32_t value, const char *reason) {
    enum { CHECKSUM_AT = 16, HEADER_SIZE = 24, TAG_SIZE = 4, SECTION_HEADER_SIZE = 12 };
    size_t at = HEADER_SIZE;
    while (memcmp(mtfx.data + at, tag, TAG_SIZE) != 0) {
        uint64_t size = 0;
        memcpy(&size, mtfx.data + at + TAG_SIZE, sizeof size);
        at += SECTION_HEADER_SIZE + (size_t)size;
        ck_assert_uint_lt(at, mtfx.size);
    }
    memcpy(mtfx.data + at + SECTION_HEADER_SIZE + word * sizeof value, &value, sizeof value);
    uint64_t checksum = XXH3_64bits(mtfx.data + HEADER_SIZE, mtfx.size - HEADER_SIZE);
    memcpy(mtfx.data + CHECKSUM_AT, &checksum, sizeof checksum);
    MoteError error = {0};
    ck_assert_ptr_null(mote_effect_load(mtfx.data, mtfx.size, NULL, &error));
    ck_assert_msg(error.status == MOTE_ERROR_FORMAT && strstr(error.message, reason), "%s", error.message);
}
