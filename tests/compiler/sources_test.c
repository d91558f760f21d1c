// Tests source in the encodings that editors save, and the locations that messages give.
#include <stdlib.h>
#include <string.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

// A way to save a file: each `from` becomes `to`, and then the whole text is encoded.
typedef struct SaveFormat {
    const char *from;
    const char *to;
    enum { UTF8, UTF8_MARKED, UTF16_LITTLE, UTF16_BIG } encoding;
} SaveFormat;

static const SaveFormat SAVE_FORMATS[] = {
    {"\n", "\n", UTF8_MARKED},
    {"\n", "\r\n", UTF8},
    {"\n", "\r\n", UTF16_LITTLE},
    {"    ", "\t", UTF8},
    {" ", "\u00a0", UTF8},
    {" ", "\u00a0", UTF16_BIG},
    {"\n", " // 火花が散る\n", UTF8},
    {"\n", " /* искры летят 🎆 */\r\n", UTF16_LITTLE},
    {"\n", " // 🎆\n", UTF16_BIG},
};

static void add_unit(Text *text, uint32_t unit, bool big_endian) {
    uint8_t bytes[2] = {(uint8_t)(big_endian ? unit >> 8 : unit), (uint8_t)(big_endian ? unit : unit >> 8)};
    text_add(text, bytes, 2);
}

static Text to_utf16(const char *utf8, bool big_endian) {
    Text text = {0};
    for (const uint8_t *at = (const uint8_t *)utf8; *at != 0;) {
        int more = (*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0);
        uint32_t code = *at++ & (more > 0 ? 0x3fU >> more : 0x7fU);
        for (; more > 0; more--) {
            code = code << 6 | (*at++ & 0x3fU);
        }
        if (code > 0xffff) {
            add_unit(&text, 0xd800 + ((code - 0x10000) >> 10), big_endian);
        }
        add_unit(&text, code > 0xffff ? 0xdc00 + (code & 0x3ff) : code, big_endian);
    }
    return text;
}

static Text save(const char *clean, SaveFormat save_format) {
    Text text = {0};
    text_print(&text, "%s", save_format.encoding == UTF8 ? "" : "\ufeff");
    for (const char *found = NULL; (found = strstr(clean, save_format.from)) != NULL;
         clean = found + strlen(save_format.from)) {
        text_print(&text, "%.*s%s", (int)(found - clean), clean, save_format.to);
    }
    text_print(&text, "%s", clean);
    if (save_format.encoding >= UTF16_LITTLE) {
        Text wide = to_utf16(text.data, save_format.encoding == UTF16_BIG);
        text_release(&text);
        return wide;
    }
    return text;
}

static uint64_t hash_of(MoteCompileDesc source) { return play_to_hash(source, 25, 0.1f); }

START_TEST(any_way_of_saving_gives_the_same_hash) {
    static const char *const paths[] = {EXAMPLE("fireworks.mote"), EXAMPLE("drift.mtasm")};
    for (int i = 0; i < 2; i++) {
        Text clean = text_read_file(paths[i]);
        Text saved = save(clean.data, SAVE_FORMATS[_i]);
        MoteCompileDesc source = source_file(paths[i]);
        uint64_t hash = hash_of(source);
        source.path = "эффекты/花火 (1).MOTE";
        source.source = saved.data;
        source.source_size = saved.size;
        ck_assert_uint_eq(hash_of(source), hash);
        assert_survives_disassembly(source);
        text_release(&saved);
        text_release(&clean);
    }
}
END_TEST

START_TEST(any_way_of_saving_gives_the_same_location) {
    Text saved = save("system_update {\n/* é */ int System.X = missing;\n}\n", SAVE_FORMATS[_i]);
    MoteCompileDesc source = {.path = "ü.mote", .source = saved.data, .source_size = saved.size};
    Diagnostics *diagnostics = compile_diagnostics(source);
    ck_assert_int_eq(diagnostics->count, 1);
    ck_assert_uint_eq(diagnostics->items[0].line, 2);
    ck_assert_uint_eq(diagnostics->items[0].column, 24);
    ck_assert_ptr_eq(strstr(diagnostics->items[0].text, "ü.mote:2:24: error: "), diagnostics->items[0].text);
    free(diagnostics);
    text_release(&saved);
}
END_TEST

START_TEST(a_message_shows_the_line_with_a_caret_under_the_error) {
    Diagnostics *diagnostics = compile_diagnostics(source_text("\nconst int A = 1 + missing;\n"));
    const char *line = strchr(diagnostics->items[0].text, '\n');
    const char *word = strstr(line, "missing;\n");
    ck_assert_ptr_nonnull(word);
    const char *next_line = strchr(word, '\n');
    ck_assert_int_eq(strchr(next_line, '^') - next_line, word - line);
    free(diagnostics);
}
END_TEST

START_TEST(a_file_may_have_control_characters_in_its_name) {
    MoteCompileDesc source = source_text("system_update { int System.X = Engine.Step + 1; }");
    source.path = "two\nlines.mote";
    assert_survives_disassembly(source);
}
END_TEST

typedef struct Typo {
    const char *source;
    const char *word; // A word that the first message must contain.
} Typo;

static const Typo TYPOS[] = {
    {"import “forces.mote”;", "quot"},
    {"texture T(file: ‘a.png’);", "quot"},
    {"const float PULL = 9,81;", "comma"},
    {"user float rate = 0,5;", "comma"},
    {"emitter E { particle_update { Particles.Mass *= 0,5; } }", "comma"},
    {"const float A = −1;", "minus"},
    {"const float A = 1;\xff", "UTF-8"},
};

START_TEST(typing_mistakes_are_named) {
    Diagnostics *diagnostics = compile_diagnostics(source_text(TYPOS[_i].source));
    ck_assert(!diagnostics->compiled);
    ck_assert_msg(strstr(diagnostics->items[0].message, TYPOS[_i].word) != NULL, "%s", diagnostics->items[0].text);
    free(diagnostics);
}
END_TEST

// Each prefix is copied to a heap block of exactly its size, so that a sanitizer sees any read past its end.
START_TEST(a_source_cut_at_any_byte_compiles_or_gets_a_message) {
    static const char *const paths[] = {EXAMPLE("namespaces.mote"), EXAMPLE("smoke.mote"), EXAMPLE("drift.mtasm")};
    Text clean = text_read_file(paths[_i]);
    Text saved = save(clean.data, SAVE_FORMATS[_i == 0 ? 7 : 6]);
    for (size_t size = 1; size < saved.size; size++) {
        char *piece = malloc(size);
        MoteCompileDesc source = source_file(paths[_i]);
        source.source = memcpy(piece, saved.data, size);
        source.source_size = size;
        Diagnostics *diagnostics = compile_diagnostics(source);
        ck_assert(diagnostics->compiled || (diagnostics->count > 0 && diagnostics->items[0].line > 0));
        free(diagnostics);
        free(piece);
    }
    text_release(&saved);
    text_release(&clean);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_file_may_have_control_characters_in_its_name);
    tcase_add_loop_test(tests, any_way_of_saving_gives_the_same_hash, 0, sizeof SAVE_FORMATS / sizeof SAVE_FORMATS[0]);
    tcase_add_loop_test(tests, any_way_of_saving_gives_the_same_location, 0,
                        sizeof SAVE_FORMATS / sizeof SAVE_FORMATS[0]);
    tcase_add_test(tests, a_message_shows_the_line_with_a_caret_under_the_error);
    tcase_add_loop_test(tests, typing_mistakes_are_named, 0, sizeof TYPOS / sizeof TYPOS[0]);
    tcase_add_loop_test(tests, a_source_cut_at_any_byte_compiles_or_gets_a_message, 0, 3);
}
