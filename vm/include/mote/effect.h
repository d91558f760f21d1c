// A compiled effect: loading one, and asking what it holds.
//
// An effect never changes once loaded, so any number of threads and worlds may use it at once. Whatever these
// functions point to belongs to the effect, and the structs may gain members at their end.
#ifndef MOTE_EFFECT_H
#define MOTE_EFFECT_H

#include "mote/base.h"

typedef struct MoteEffect MoteEffect;

// Loads and verifies the contents of a .mtfx file, which may come from anywhere. The bytes are not kept.
MOTE_API MoteEffect *mote_effect_load(const void *bytes, size_t size, const MoteAllocator *allocator, MoteError *error);

// A member that is zero has its default.
typedef struct MoteLoadDesc {
    MoteAllocator allocator;
    // A baked 8-bit texture that no program reads stays 8-bit, in a quarter of the memory. Its MoteTable.data is then
    // NULL, and MoteTexture.levels holds it.
    bool keep_8_bit;
    uint64_t reserved[8]; // It is reserved for later members, and must be zero.
} MoteLoadDesc;

// Loads an effect like mote_effect_load, with options. `desc` may be NULL.
MOTE_API MoteEffect *mote_effect_load_with(const void *bytes, size_t size, const MoteLoadDesc *desc, MoteError *error);
MOTE_API void mote_effect_destroy(MoteEffect *effect);

// Writes assembly that builds to the same file again.
MOTE_API bool mote_effect_disassemble(const MoteEffect *effect, MoteBytes *text, MoteError *error);

// Returns the number of bytes that the loaded effect takes.
MOTE_API size_t mote_effect_memory(const MoteEffect *effect);

// Values

// Each scalar takes one 32-bit slot.
typedef enum MoteScalar { MOTE_FLOAT, MOTE_INT, MOTE_BOOL } MoteScalar;

typedef struct MoteType {
    MoteScalar scalar;
    uint32_t width; // 1 to 4, or 16 for a float4x4, row by row.
} MoteType;

// As the language spells it, or NULL if it has no such type.
MOTE_API const char *mote_type_name(MoteType type);

typedef struct MoteVariable {
    const char *name; // Without its namespace: "Position", "Initial.Color".
    MoteType type;
    uint32_t slot; // The first of its `type.width` slots.
} MoteVariable;

// Variables, packed one after another.
typedef struct MoteLayout {
    const MoteVariable *variables;
    uint32_t variable_count;
    uint32_t slot_count;
    const uint8_t *scalars; // The MoteScalar of each slot.
} MoteLayout;

// Returns the variable of that name, or NULL.
MOTE_API const MoteVariable *mote_layout_find(const MoteLayout *layout, const char *name);

// Parameters

typedef struct MoteParameter {
    const char *name; // The name without "User.".
    MoteType type;    // For an array, the type of one element.
    bool is_array;
    uint32_t slot;          // Its first slot among the User values; for an array, its table.
    uint32_t default_count; // The number of default elements, which is 1 unless it is an array.
    // The bits of the defaults: component c of element i is at c * default_count + i. True is all ones.
    const uint32_t *defaults;
} MoteParameter;

MOTE_API uint32_t mote_effect_parameter_count(const MoteEffect *effect);
// Returns NULL for an index past the last parameter.
MOTE_API const MoteParameter *mote_effect_parameter(const MoteEffect *effect, uint32_t index);
// Returns the parameter's index, or MOTE_NONE.
MOTE_API uint32_t mote_effect_find_parameter(const MoteEffect *effect, const char *name);

// Tables: everything that has rows. Emitters come in the order in which they run.

typedef enum MoteTableKind {
    MOTE_TABLE_EMITTER,   // A row is a particle.
    MOTE_TABLE_GRID,      // A row is a cell, at x + size[0] * (y + size[1] * z).
    MOTE_TABLE_TARGET,    // A 2D grid of `float4 Color`, with row 0 at the top.
    MOTE_TABLE_EVENT,     // A row is a record to or from the host.
    MOTE_TABLE_NEIGHBORS, // An index of an emitter's positions, private to the player.
    // The kinds below are assets: they come with `data`, and only the host changes them.
    MOTE_TABLE_ARRAY, // A row is an element of a User array, named `Value`.
    MOTE_TABLE_TEXTURE,
    MOTE_TABLE_FIELD,
    MOTE_TABLE_MESH,
    MOTE_TABLE_POINTS,
    MOTE_TABLE_COLLIDERS, // A row is a sphere, capsule or box (see mote/level.h).
    // The kinds below are parts of an earlier mesh or texture, and are named after it, as `Level.Joints` is.
    MOTE_TABLE_JOINTS,    // A row is a matrix that takes the asset to the world.
    MOTE_TABLE_SKELETON,  // A row is a joint at rest: `float3 Position`, `int Parent`, and `float Reach`.
    MOTE_TABLE_HIERARCHY, // The tree for ray casts, private to the player.
} MoteTableKind;

typedef enum MoteEdge { MOTE_EDGE_CLAMP, MOTE_EDGE_WRAP, MOTE_EDGE_ZERO } MoteEdge;

typedef struct MoteTable {
    const char *name;
    MoteTableKind kind;
    MoteLayout layout; // What each row stores.
    // The maximum rows of an emitter, or of an event in one step. For a grid or asset, its number of rows.
    uint32_t capacity;
    uint32_t dimensions; // 2 or 3 for a grid, target, texture or field; else 1.
    uint32_t size[3];    // The size of a grid or asset, with 1 on the axes that it lacks.
    MoteEdge edge;       // What a read outside a grid, target, texture or field gives.
    // An asset's rows: slot s of row r is at s * capacity + r. It is NULL for a texture that is not baked, or that was
    // loaded with `keep_8_bit`; see MoteTexture.
    const uint32_t *data;
    // The attributes of an emitter that take no storage, because every particle has the same value.
    MoteLayout fixed;
    const uint32_t *fixed_values;
    // For an emitter, its index among the emitters. For neighbours, the index of the emitter that they search.
    uint32_t emitter;
    float cell_size;                  // For neighbours, the size of a cell in metres.
    const struct MoteTable *skeleton; // For a mesh, its table of the kind MOTE_TABLE_SKELETON, or NULL.
} MoteTable;

// A row of a mesh. Its corners run anticlockwise as seen from the front.
typedef struct MoteTriangle {
    float positions[3][3];
    float normals[3][3];  // Zero means that of the face.
    float uvs[3][2];      // (0, 0) is the top left of a texture.
    uint32_t reserved[2]; // Mote fills these in, to pick triangles by their area.
} MoteTriangle;

// An affine transform, as the first three rows of its matrix. The translation is in the last column.
typedef struct MoteTransform {
    float rows[3][4];
} MoteTransform;

MOTE_API uint32_t mote_effect_table_count(const MoteEffect *effect);
// Returns NULL for an index past the last table.
MOTE_API const MoteTable *mote_effect_table(const MoteEffect *effect, uint32_t index);
// Returns the table's index, or MOTE_NONE. An array is found as a parameter instead.
MOTE_API uint32_t mote_effect_find_table(const MoteEffect *effect, const char *name);

// How the colours of an image or a point cloud are encoded in its file.
typedef enum MoteColorSpace {
    MOTE_COLOR_AS_TAGGED, // As the file's colour tags say, and otherwise sRGB.
    MOTE_COLOR_SRGB,
    MOTE_COLOR_LINEAR,
} MoteColorSpace;

// Returns what the table's declaration states with `srgb`, so that a file that replaces it can be read the same way.
MOTE_API MoteColorSpace mote_effect_color_space(const MoteEffect *effect, uint32_t table);

// Bounds

// An axis-aligned box. Its corners are finite, and `min` is nowhere above `max`.
typedef struct MoteBox {
    float min[3];
    float max[3];
} MoteBox;

// Returns the box, in the owner's space, that the effect declares for the emitter of that table, or NULL if it declares
// none. For MOTE_NONE it returns the box around those of all emitters, or NULL unless each has one.
MOTE_API const MoteBox *mote_effect_bounds(const MoteEffect *effect, uint32_t table);

// Textures

// How a .mtfx stores a texture. One that a program reads is always baked.
typedef enum MoteTextureStorage {
    MOTE_TEXTURE_BAKED,    // Its texels.
    MOTE_TEXTURE_EMBEDDED, // The bytes of its image file, for the renderer to decode.
    MOTE_TEXTURE_EXTERNAL, // Only the path of its image file.
} MoteTextureStorage;

// A baked texture has either `data` or `levels`, and any other has neither. Row 0 is the top of the image.
typedef struct MoteTexture {
    MoteTextureStorage storage;
    uint32_t size[2];
    // It tells that `levels`, or the colours of the image file, are encoded as sRGB. Alpha is always linear. The
    // declaration and the file's colour tags have both been taken into account.
    bool srgb;
    // A hash of the size and the linear texels. Equal images have the same hash in every effect, however it was built
    // or loaded, so a renderer can share one texture among them.
    uint64_t hash;
    const uint32_t *data;  // Linear floats, as in MoteTable.data.
    const uint8_t *levels; // Four bytes for each texel: red, green, blue and alpha.
    // For an external texture, the path of its file. By default it is relative to the folder of the .mtfx. For an
    // embedded one it is the file's name, and for a baked one it is empty. It is as little to be trusted as the effect.
    const char *path;
    const void *bytes; // The contents of an embedded file.
    uint32_t byte_count;
} MoteTexture;

// Returns NULL unless the table is of the kind MOTE_TABLE_TEXTURE.
MOTE_API const MoteTexture *mote_effect_texture(const MoteEffect *effect, uint32_t table);

// Writes `count` texels, from texel `first` on, as four linear floats each. They are the same for `data` and `levels`.
// Returns false if the texture has neither, or if the texels are not all inside it.
MOTE_API bool mote_texture_read(const MoteTexture *texture, size_t first, size_t count, float *rgba);

// Renderers

typedef enum MoteRendererKind {
    MOTE_RENDER_SPRITES,
    MOTE_RENDER_MESHES,
    MOTE_RENDER_RIBBONS,
    // These two are not drawn themselves, but change the look of what is. They have only the instanced form.
    MOTE_RENDER_LIGHTS,
    MOTE_RENDER_DECALS,
} MoteRendererKind;
typedef enum MoteBlend { MOTE_BLEND_ALPHA, MOTE_BLEND_ADDITIVE, MOTE_BLEND_PREMULTIPLIED, MOTE_BLEND_OPAQUE } MoteBlend;
typedef enum MoteFacing { MOTE_FACING_CAMERA, MOTE_FACING_VELOCITY, MOTE_FACING_AXIS } MoteFacing;
typedef enum MoteSort { MOTE_SORT_NONE, MOTE_SORT_DEPTH, MOTE_SORT_AGE } MoteSort;

typedef struct MoteRenderer {
    MoteRendererKind kind;
    uint32_t table; // The table of its emitter.
    MoteBlend blend;
    MoteFacing facing;
    MoteSort sort;
    uint32_t texture;     // The table of a texture or target, or MOTE_NONE.
    uint32_t mesh;        // A table, or MOTE_NONE.
    uint32_t flipbook[2]; // Columns and rows.
    bool is_lit;          // The sprites, ribbons or decals ask to be lit by the scene's lights.
    const char *material; // For the host's renderer; may be empty.
    MoteLayout streams;   // The built-in streams of its kind, then the custom ones.
} MoteRenderer;

// The renderers of all emitters, in file order.
MOTE_API uint32_t mote_effect_renderer_count(const MoteEffect *effect);
// Returns NULL for an index past the last renderer.
MOTE_API const MoteRenderer *mote_effect_renderer(const MoteEffect *effect, uint32_t index);

#endif
