// Importers: artists' files become the rows of an asset.
#ifndef MOTE_COMPILER_IMPORT_IMPORT_H
#define MOTE_COMPILER_IMPORT_IMPORT_H

#include "compiler/base/compiler.h"
#include "vm/declarations.h"

typedef struct Import {
    Compiler *compiler;
    MoteTable *table;      // Comes with its kind, and gets its size, layout and data.
    MoteChannel *channels; // What an 8-bit image gives in place of data.
    MoteImportSettings settings;

    const char *path;
    SourceLocation location; // That asked for it.
    const char *bytes;       // Followed by a zero byte.
    size_t size;
} Import;

// Reads the file that the settings name, relative to the file of `location`. A failure is reported there.
bool mote_import_asset(Import *import, SourceLocation location);

// For the importers.

// Reports "cannot read '<path>': <cause>", and returns false.
MOTE_PRINTF(2) bool mote_import_error(const Import *import, const char *format, ...);
// Gives the table its size, with 1 past its dimensions, and its columns, which are copied. Fails if that is past a
// limit.
bool mote_set_asset_shape(const Import *import, uint32_t dimensions, const uint32_t size[3],
                          const MoteVariable *columns, uint32_t column_count);
// Also returns its zeroed data, or fails with NULL.
uint32_t *mote_allocate_asset(const Import *import, uint32_t dimensions, const uint32_t size[3],
                              const MoteVariable *columns, uint32_t column_count);

// An unsigned number of up to 8 bytes, at any address.
uint64_t mote_load_bytes(const char *bytes, size_t size, bool big_endian);
// The linear colour of a level from 0 to 1.
double mote_decode_color(double level, bool srgb);

bool mote_import_image(Import *import);
bool mote_import_fga(const Import *import);
bool mote_import_vf(const Import *import);
bool mote_import_obj(const Import *import);
bool mote_import_ply(const Import *import);
bool mote_import_pcache(const Import *import);

#endif
