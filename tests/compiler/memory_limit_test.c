// Tests the host's limit on the memory of a compilation, and that inlining is refused before it takes much memory.
#include <stdlib.h>
#include <string.h>

#include "tests/support/compile.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

enum { MEBIBYTE = 1 << 20 };

typedef struct Meter {
    size_t bytes;
    size_t peak;
} Meter;

static void *allocate_metered(void *context, size_t size, size_t alignment) {
    Meter *meter = context;
    meter->bytes += size;
    meter->peak = meter->bytes > meter->peak ? meter->bytes : meter->peak;
    return aligned_alloc(alignment, size);
}

static void release_metered(void *context, void *memory, size_t size) {
    ((Meter *)context)->bytes -= size;
    free(memory);
}

typedef struct Outcome {
    MoteError error; // Its status is MOTE_OK after a success.
    size_t peak;
    size_t size; // The size of the result.
} Outcome;

// Compiles a source or writes its graph, and checks that no memory is left over.
static Outcome compile_within(MoteCompileDesc source, uint64_t limit, bool as_graph) {
    Meter meter = {0};
    Outcome outcome = {0};
    MoteBytes bytes;
    source.allocator = (MoteAllocator){allocate_metered, release_metered, &meter};
    source.memory_limit = limit;
    if (as_graph ? mote_write_graph(&source, NULL, &bytes, &outcome.error)
                 : mote_compile(&source, &bytes, &outcome.error)) {
        outcome.size = bytes.size;
        mote_bytes_release(&bytes);
    }
    ck_assert_uint_eq(meter.bytes, 0);
    outcome.peak = meter.peak;
    return outcome;
}

static const struct {
    const char *path;
    bool as_graph;
} SOURCES[] = {
    {EXAMPLE("fountain.mote"), false},
    {EXAMPLE("fountain.mote"), true},
    {EXAMPLE("drift.mtasm"), false},
    {EXAMPLE("blur.mote"), false}, // It has a texture.
};

START_TEST(the_limit_is_exact_and_the_allocator_never_sees_more) {
    MoteCompileDesc source = source_file(SOURCES[_i].path);
    bool as_graph = SOURCES[_i].as_graph;
    Outcome unlimited = compile_within(source, 0, as_graph);
    ck_assert_int_eq(unlimited.error.status, MOTE_OK);
    ck_assert_uint_eq(compile_within(source, unlimited.peak, as_graph).size, unlimited.size);
    for (uint64_t limit = unlimited.peak - 1; limit > 0; limit = limit * 3 / 4) {
        Outcome outcome = compile_within(source, limit, as_graph);
        ck_assert_int_eq(outcome.error.status, MOTE_ERROR_LIMIT);
        ck_assert_ptr_nonnull(strstr(outcome.error.message, "more memory than the limit"));
        ck_assert_uint_le(outcome.peak, limit);
    }
}
END_TEST

#if MOTE_TEST_GRAPHS
// Jansson takes 200 bytes or more for each empty object, so this graph would take 40 MB from malloc.
START_TEST(a_graph_is_refused_before_jansson_parses_it) {
    Text text = {0};
    text_print(&text, "[");
    text_repeat(&text, "{},", 200000);
    MoteCompileDesc source = source_text(text.data); // The text is cut short, so parsing it would give another error.
    source.form = MOTE_SOURCE_GRAPH;
    ck_assert_int_eq(compile_within(source, (uint64_t)32 * MEBIBYTE, false).error.status, MOTE_ERROR_LIMIT);
    text_release(&text);
}
END_TEST
#endif

// Returns a source with functions f1 to f`levels`, each of which calls the one before it twice.
static Text write_doubling(const char *type, int levels) {
    Text text = {0};
    text_print(&text, "%s f1(%s x) { return x; }\n", type, type);
    for (int level = 2; level <= levels; level++) {
        text_print(&text, "%s f%d(%s x) { return f%d(f%d(x)); }\n", type, level, type, level - 1, level - 1);
    }
    return text;
}

// The 65,535 calls have 16 components in each argument and result, which would take 60 MB if each call kept its own.
START_TEST(calls_that_fold_away_reuse_their_memory) {
    Text text = write_doubling("float4x4", 16);
    text_print(&text, "const float4x4 X = f16(1);");
    ck_assert_int_eq(compile_within(source_text(text.data), (uint64_t)8 * MEBIBYTE, false).error.status, MOTE_OK);
    text_release(&text);
}
END_TEST

// Each stage is short, but holds 2^11 calls with 2^11 statements that fold away, so 8 stages pass 30 * 2^20.
START_TEST(the_cap_on_the_whole_effect_is_not_blamed_on_a_stage) {
    Text text = {0};
    text_print(&text, "module Blocks() {");
    text_repeat(&text, "{}", 1 << 11);
    text_print(&text, "} module Many() {");
    text_repeat(&text, "Blocks();", 1 << 11);
    text_print(&text, "} emitter E {");
    for (int i = 0; i < 8; i++) {
        text_print(&text, "stage S%d { Many(); }", i);
    }
    text_print(&text, "}");
    Outcome outcome = compile_within(source_text(text.data), 0, false);
    ck_assert_msg(strstr(outcome.error.message, "the whole effect") != NULL, "%s", outcome.error.message);
    text_release(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_limit_is_exact_and_the_allocator_never_sees_more, 0,
                        sizeof SOURCES / sizeof *SOURCES);
#if MOTE_TEST_GRAPHS
    tcase_add_test(tests, a_graph_is_refused_before_jansson_parses_it);
#endif
    tcase_add_test(tests, calls_that_fold_away_reuse_their_memory);
    tcase_add_test(tests, the_cap_on_the_whole_effect_is_not_blamed_on_a_stage);
}
