// Importers, which turn artists' files into the rows of an asset. A file may be hostile: each importer reports bad
// input, and checks a count against the file's size or a limit before it allocates for it.
#ifndef MOTE_COMPILER_IMPORT_IMPORT_H
#define MOTE_COMPILER_IMPORT_IMPORT_H

#include "compiler/base/compiler.h"
#include "vm/declarations.h"
#include "vm/texture.h"

typedef struct Import {
    Compiler *compiler;
    MoteTable *table;         // The caller sets its kind, and the importer its size, layout and data.
    MoteTexture *texture;     // An image also fills this in. If it has 8 bits, it sets `levels` and no data.
    List *optional_columns;   // It receives the names that mote_make_column_optional is given.
    MoteImportedAsset *asset; // It receives what an effect does not store, such as clips. It may be NULL.
    MoteImportSettings settings;
    bool states_srgb; // The declaration has the setting `srgb`, which then overrides the file's own tags.

    const char *path;
    SourceLocation location; // The declaration that names the file.
    const char *bytes;       // The contents of the file, followed by a zero byte. NULL until it is read.
    size_t size;
    List *warnings;
} Import;

// Reads the file that the settings name, relative to the file of `location`, unless `bytes` already holds it. A failure
// is reported there.
bool mote_import_asset(Import *import, SourceLocation location);
// Gives every NaN of an asset the one bit pattern that an effect stores. For a texture, it also copies the table's size
// and data to `texture`.
void mote_complete_asset(const MoteTable *table, MoteTexture *texture);

// The remaining functions are for the importers.

// Reports "cannot read '<path>': <cause>", and returns false.
MOTE_PRINTF(2) bool mote_import_error(const Import *import, const char *format, ...);
// Warns of data that is left out or altered. Only the first warning with each `format` is kept. They are reported
// together if the import succeeds, since a location has at most one warning.
MOTE_PRINTF(2) void mote_import_warning(const Import *import, const char *format, ...);
// Sets the table's size and copies its columns. `size` must be 1 on each axis past `dimensions`. It reports an error
// and returns false if there are too many rows.
bool mote_set_asset_shape(const Import *import, uint32_t dimensions, const uint32_t size[3],
                          const MoteVariable *columns, uint32_t column_count);
// Sets the shape like mote_set_asset_shape, and returns the table's zeroed data, or NULL after an error.
uint32_t *mote_allocate_asset(const Import *import, uint32_t dimensions, const uint32_t size[3],
                              const MoteVariable *columns, uint32_t column_count);
// Has a column left out of the effect unless a stage reads it. A host that replaces the asset relies on its layout, so
// any column that Mote 0.1 did not give to the same file must be optional.
void mote_make_column_optional(const Import *import, const char *name);
// Gives the imported asset the name of each surface number, from a list of strings.
void mote_name_surfaces(const Import *import, List names);

// Returns the reason for an error if a file's contents are a Git LFS pointer, and otherwise NULL.
const char *mote_check_lfs_pointer(const char *bytes);
// Loads an unsigned number of up to 8 bytes from any address.
uint64_t mote_load_bytes(const char *bytes, size_t size, bool big_endian);
// Returns whether the bytes at the end of a binary file are padding: white space, and fewer zero bytes or DOS
// end-of-file marks than would make one more record of `record_size` bytes.
bool mote_is_padding(const char *bytes, size_t size, size_t record_size);

bool mote_import_image(Import *import);
bool mote_import_fga(const Import *import);
bool mote_import_vf(const Import *import);
bool mote_import_obj(const Import *import);
bool mote_import_ply(const Import *import);
bool mote_import_pcache(const Import *import);
bool mote_import_scene(const Import *import); // It reads glTF and FBX.

#endif
