// Compiling in tests.
#ifndef MOTE_TESTS_SUPPORT_COMPILE_H
#define MOTE_TESTS_SUPPORT_COMPILE_H

#include "mote/compiler.h"
#include "mote/effect.h"

#define EXAMPLE(name) MOTE_SOURCE_DIR "/examples/" name

// Descriptions that keep Position and Age readable. A file's extension gives its form.
MoteCompileDesc source_text(const char *text);
MoteCompileDesc source_file(const char *path);

// These fail the test, with the compiler's message, if the source is at fault.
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
    Diagnostic items[MAX_DIAGNOSTICS]; // The first ones.
} Diagnostics;

// What the compiler says of a source that may be at fault. The caller frees the result.
Diagnostics *compile_diagnostics(MoteCompileDesc source);

#endif
