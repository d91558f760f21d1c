// A host's locale changes nothing that Mote reads or writes. Turkish has a decimal comma and a dotless i.
#define _POSIX_C_SOURCE 200809L

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "mote/opencl.h"
#include "tests/support/graph.h"
#include "tests/support/suite.h"

#define FROZEN(name) MOTE_SOURCE_DIR "/tests/compatibility/0.1/" name

// Together these effects have every source form, assets in text, and the stock modules.
static const char *const SOURCES[] = {
    FROZEN("language.mote"), FROZEN("stages.mote"),     FROZEN("drawing.mote"),
    FROZEN("stock.mote"),    FROZEN("operators.mtasm"),
#if MOTE_TEST_GRAPHS
    FROZEN("language.json"),
#endif
};

enum { COMPILED, DISASSEMBLED, TRANSLATED, AS_GRAPH, PRODUCTS };

static void make_products(const char *path, MoteBytes products[PRODUCTS]) {
    MoteError error;
    MoteEffect *effect = compile_effect(source_file(path));
    products[COMPILED] = compile_bytes(source_file(path));
    ck_assert(mote_effect_disassemble(effect, &products[DISASSEMBLED], &error));
    ck_assert(mote_opencl_translate(effect, NULL, &products[TRANSLATED], &error));
    products[AS_GRAPH] = strstr(path, ".mtasm") ? (MoteBytes){0} : write_graph(source_file(path), NULL);
    mote_effect_destroy(effect);
}

START_TEST(a_decimal_comma_changes_no_byte) {
    MoteBytes plain[PRODUCTS];
    MoteBytes turkish[PRODUCTS];
    make_products(SOURCES[_i], plain);
    ck_assert_int_eq(setenv("LOCPATH", MOTE_LOCALES, 1), 0);
    ck_assert_msg(setlocale(LC_ALL, "tr_TR"), "make_locale has left no locale in %s", MOTE_LOCALES);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    make_products(SOURCES[_i], turkish);
    ck_assert(setlocale(LC_ALL, "C"));
    for (int i = 0; i < PRODUCTS; i++) {
        ck_assert_uint_eq(plain[i].size, turkish[i].size);
        ck_assert_msg(plain[i].size == 0 || memcmp(plain[i].data, turkish[i].data, plain[i].size) == 0,
                      "product %d of %s differs", i, SOURCES[_i]);
        mote_bytes_release(&plain[i]);
        mote_bytes_release(&turkish[i]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_decimal_comma_changes_no_byte, 0, sizeof SOURCES / sizeof *SOURCES);
}
