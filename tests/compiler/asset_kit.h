// Helpers that import an asset from a file in memory.
#ifndef MOTE_TESTS_COMPILER_ASSET_KIT_H
#define MOTE_TESTS_COMPILER_ASSET_KIT_H

#include "tests/support/compile.h"
#include "tests/support/text.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define BYTES(literal) literal, sizeof(literal) - 1

typedef struct File {
    const char *kind; // The keyword that declares it.
    const char *name;
    const char *bytes;
    size_t size;
} File;

// Describes a source that declares the file as `A`, and goes on with `rest`. `text` receives the source.
MoteCompileDesc source_with(Text *text, File *file, const char *rest);
MoteEffect *import(File file);
double value_at(const MoteTable *table, uint32_t slot, uint32_t row);
// Checks a column in all rows, as in "0,1 2,3", to four decimals.
void expect_column(const MoteTable *table, const char *name, const char *expected);

// Checks the table's size and each column with its rows, as in "2x1x1 float2 uv 0,1 2,3". Of a mesh, only the positions
// and the first corner's normal and uv are described.
void assert_holds(File file, const char *expected);
// Does the same for a source that goes on with `rest`.
void assert_holds_with(File file, const char *rest, const char *expected);
// Checks that the file compiles with a warning that names it and contains `part`, or with none if `part` is NULL.
void assert_warns(File file, const char *part);
// Returns whether the file compiles. If it does not, its only message must name it and contain `cause`.
bool try_import(File file, const char *cause);

// Overwrites a word of a section of a .mtfx, repairs the checksum, and checks that the loader refuses it for `reason`.
void assert_damage_is_refused(MoteBytes mtfx, const char *tag, uint32_t word, uint32_t value, const char *reason);

#endif
