// Implements the helpers that compile effects in tests.
#include "tests/support/compile.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

MoteCompileDesc source_text(const char *text) {
    return (MoteCompileDesc){
        .path = "test.mote", .source = text, .source_size = strlen(text), .keep_position_and_age = true};
}

MoteCompileDesc source_file(const char *path) {
    const char *extension = strrchr(path, '.');
    bool is_assembly = extension != NULL && strcmp(extension, ".mtasm") == 0;
    MoteSourceForm other =
        extension != NULL && strcmp(extension, ".json") == 0 ? MOTE_SOURCE_GRAPH : MOTE_SOURCE_LANGUAGE;
    return (MoteCompileDesc){
        .path = path, .form = is_assembly ? MOTE_SOURCE_ASSEMBLY : other, .keep_position_and_age = true};
}

MoteBytes compile_bytes(MoteCompileDesc source) {
    MoteBytes bytes = {0};
    MoteError error = {0};
    ck_assert_msg(mote_compile(&source, &bytes, &error), "%s", error.message);
    return bytes;
}

MoteEffect *compile_effect(MoteCompileDesc source) {
    MoteBytes bytes = compile_bytes(source);
    MoteError error = {0};
    MoteEffect *effect = mote_effect_load(bytes.data, bytes.size, NULL, &error);
    ck_assert_msg(effect != NULL, "%s does not load: %s", source.path, error.message);
    mote_bytes_release(&bytes);
    return effect;
}

void assert_survives_disassembly(MoteCompileDesc source) {
    MoteBytes first = compile_bytes(source);
    MoteError error = {0};
    MoteEffect *effect = mote_effect_load(first.data, first.size, NULL, &error);
    MoteBytes assembly = {0};
    ck_assert_msg(effect != NULL && mote_effect_disassemble(effect, &assembly, &error), "%s: %s", source.path,
                  error.message);

    MoteCompileDesc again = {
        .path = "again.mtasm", .source = assembly.data, .source_size = assembly.size, .form = MOTE_SOURCE_ASSEMBLY};
    MoteBytes second = {0};
    ck_assert_msg(mote_compile(&again, &second, &error), "the disassembly of %s: %s", source.path, error.message);
    ck_assert_msg(first.size == second.size && memcmp(first.data, second.data, first.size) == 0,
                  "the disassembly of %s builds to other bytes", source.path);

    mote_bytes_release(&second);
    mote_bytes_release(&assembly);
    mote_effect_destroy(effect);
    mote_bytes_release(&first);
}

static void keep_diagnostic(void *context, const MoteDiagnostic *reported) {
    Diagnostics *diagnostics = context;
    if (diagnostics->count < MAX_DIAGNOSTICS) {
        Diagnostic *kept = &diagnostics->items[diagnostics->count++];
        *kept = (Diagnostic){.severity = reported->severity, .line = reported->line, .column = reported->column};
        snprintf(kept->file, sizeof kept->file, "%s", reported->file);
        snprintf(kept->message, sizeof kept->message, "%s", reported->message);
        snprintf(kept->text, sizeof kept->text, "%s", reported->text);
    }
}

Diagnostics *compile_diagnostics(MoteCompileDesc source) {
    Diagnostics *diagnostics = calloc(1, sizeof *diagnostics);
    ck_assert_ptr_nonnull(diagnostics);
    source.report = keep_diagnostic;
    source.report_context = diagnostics;
    MoteBytes bytes = {0};
    MoteError error = {0};
    diagnostics->compiled = mote_compile(&source, &bytes, &error);
    ck_assert_msg(diagnostics->compiled || error.status == MOTE_ERROR_SOURCE, "%s: %s", source.path, error.message);
    mote_bytes_release(&bytes);
    return diagnostics;
}
