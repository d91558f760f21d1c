// Helpers that compile effects in tests.
#ifndef MOTE_TESTS_SUPPORT_COMPILE_H
#define MOTE_TESTS_SUPPORT_COMPILE_H

#include "mote/compiler.h"
#include "mote/effect.h"

#define EXAMPLE(name) MOTE_SOURCE_DIR "/examples/" name

// These describe a source, and keep Position and Age readable. A file's extension gives its form.
MoteCompileDesc source_text(const char *text);
MoteCompileDesc source_file(const char *path);

// These fail the test, with the compiler's message, if the source has an error.
MoteBytes compile_bytes(MoteCompileDesc source);
MoteEffect *compile_effect(MoteCompileDesc source);

// Fails the test unless the effect's disassembly builds to the same bytes.
void assert_survives_disassembly(MoteCompileDesc source);

typedef struct Diagnostic {
    MoteSeverity severity;
    uint32_t line;
    uint32_t column;
    char file[256];
    char message[512];
    char text[1024];
} Diagnostic;

enum { MAX_DIAGNOSTICS = 64 };

typedef struct Diagnostics {
    bool compiled;
    int count;
    Diagnostic items[MAX_DIAGNOSTICS]; // Any further diagnostics are dropped.
} Diagnostics;

// Compiles a source that may have errors, and returns its diagnostics. The caller frees the result.
Diagnostics *compile_diagnostics(MoteCompileDesc source);

#endif
