// Render streams: running a `render` program, and packing what it gives into the host's buffer, in the host's layout.
//
// Packing changes no state, and gives the same bytes on every back end. The rules of mote/world.h hold here too.
// A `renderer` is an index into the effect, as mote/effect.h gives them.
#ifndef MOTE_STREAMS_H
#define MOTE_STREAMS_H

#include "mote/world.h"

// The view. It belongs to the world, and is in no snapshot or hash.

typedef struct MoteCamera {
    float position[3];
    float forward[3];  // It may have any length. All zeros means -Z.
    float up[3];       // It need not be at right angles to `forward`. All zeros means +Y.
    bool orthographic; // Sprites and ribbons face in the direction opposite to `forward`, instead of toward `position`.
    uint64_t reserved[2];
} MoteCamera;

// Sets the camera for Engine.Camera, depth sorting and facing. If a number is not finite, it returns false and changes
// nothing.
MOTE_API bool mote_world_set_camera(MoteWorld *world, const MoteCamera *camera);
// Sets Engine.Blend for the instances that have no `fixed_step`; the others compute their own. It is clamped to the
// range from 0 to 1, and begins as 1.
MOTE_API void mote_world_set_blend(MoteWorld *world, float blend);

// Layouts

// How each component of a stream is stored. A bool counts as the int 0 or 1.
typedef enum MoteFormat {
    MOTE_FORMAT_FLOAT,
    MOTE_FORMAT_HALF,   // IEEE binary16, rounded to nearest.
    MOTE_FORMAT_UNORM8, // 0 to 1 as 0 to 255, clamped and rounded to nearest. NaN is 0.
    MOTE_FORMAT_SNORM8, // -1 to 1 as -127 to 127, clamped and rounded to nearest. NaN is 0.
    MOTE_FORMAT_INT,    // int32_t. A float is converted as by the language's int().
} MoteFormat;

// `stream` names one of the renderer's streams, built-in or custom, or else one of these, which are derived from them.
// A swizzle picks components: "Size.x", "Color.bgra".
//
//   Transform.Columns  12 floats  From the particle's own space to the world: its X, Y and Z axes, then its position.
//   Transform.Rows     12 floats  The same matrix as three rows of four.
//   Transform.X .Y .Z  float3     One axis. A sprite is the square from -0.5 to 0.5 in X and Y, with Y up and its
//                                 front toward Z. A ribbon's point is the line from -0.5 to 0.5 in X; Y is its tangent.
//                                 At a corner, X is longer than the ribbon is wide. A light or a decal is the
//                                 cube from -0.5 to 0.5, with Z along its Axis.
//   Flipbook.Frame     float      The whole part of Frame, wrapped to the flipbook.
//   Flipbook.Next      float      The frame after that, wrapped to the flipbook or to SubUVAnimation's loop.
//   Flipbook.Blend     float      The fraction of Frame.
//   Flipbook.Wrapped   float      Flipbook.Frame + Flipbook.Blend.
//   Ribbon.Joined      float      1 if the next particle continues this one's ribbon, else 0.
//   Instance.Index     int        The `index` of its instance's handle.
//
// For decals only:
//
//   WorldToDecal.Columns, .Rows   12 floats  The inverse of the transform.
//   WorldToDecal.X .Y .Z          float4     One of its rows.
//   Decal.Orientation             float4     The transform's rotation, as a unit quaternion.
//   Decal.Scale                   float3     Size and Depth. Under a mirror, Y is negated.
//   Decal.Rect, Decal.NextRect    float4     The tile of Flipbook.Frame or .Next: its left, top, width and height in
//   UV.
//
// And in the expanded form only, where (0, 0) is the top left of a texture:
//
//   Vertex.Position    float3     In world space.
//   Vertex.Normal      float3
//   Vertex.UV          float2     Over the whole sprite; the mesh's own; or U, and 0 or 1 across a ribbon.
//   Vertex.FrameUV     float2     Vertex.UV within the tile of Flipbook.Frame.
//   Vertex.NextUV      float2     Vertex.UV within the tile of Flipbook.Next.
typedef struct MoteField {
    const char *stream;
    MoteFormat format;
    uint32_t offset; // Bytes from the start of the record; a multiple of the size of one component.
} MoteField;

typedef enum MoteForm {
    // A record for each particle, for instancing. The points of a ribbon follow each other.
    MOTE_FORM_INSTANCED,
    // A record for each vertex, and a list of triangles whose fronts wind counter-clockwise. A sprite has 4 vertices
    // and 6 indices, and a mesh 3 of each per triangle. A ribbon's point has 2 and 6: the triangles that reach to the
    // next point, which after a ribbon's last have no area. The indices reverse the triangles of a mirrored mesh.
    MOTE_FORM_EXPANDED,
} MoteForm;

enum { MOTE_MAX_RECORD_SIZE = 1 << 18 };

// Records are written whole: bytes that belong to no field become zero. Fields may not overlap.
typedef struct MoteRecordLayout {
    // With no fields, a record has all of the renderer's streams in order: floats as floats, and the others as ints.
    const MoteField *fields;
    uint32_t field_count;
    // Bytes; a multiple of 4. With 0, `offset` is ignored, and each field takes the next place that is aligned for it.
    uint32_t stride;
    MoteForm form;
    uint64_t reserved[2];
} MoteRecordLayout;

// Unity's DefaultParticleInstanceData, 56 bytes: Transform.Columns or else Transform.Rows, Color as bytes, and
// Flipbook.Wrapped.
MOTE_API const MoteRecordLayout *mote_unity_layout(bool transform_as_rows);

// Whether a field of this renderer can name `stream`, and its type if `type` is not NULL.
MOTE_API bool mote_renderer_find_stream(const MoteRenderer *renderer, MoteForm form, const char *stream,
                                        MoteType *type);

typedef struct MoteMeshVertex {
    float position[3];
    float normal[3];
    float uv[2];
} MoteMeshVertex;

// Gives the effect's own mesh for a renderer of meshes, or the unit cube if it names none, as three vertices for each
// triangle. Returns the number of vertices, and writes them if `capacity` is at least that.
MOTE_API size_t mote_renderer_mesh(const MoteEffect *effect, uint32_t renderer, MoteMeshVertex *vertices,
                                   size_t capacity);
// Gives the vertices of any mesh in the same way, such as a shared asset's. Returns 0 for any other table.
MOTE_API size_t mote_table_mesh(const MoteTable *mesh, MoteMeshVertex *vertices, size_t capacity);

// Packing
//
// Particles come instance by instance, in index order, unless the renderer sorts: by depth along the camera's
// `forward`, farthest first, or by age, oldest first. Sorting runs across all instances of a call, keeps the order of
// ties, and puts NaN last. An instance's ribbons come by rising `Ribbon`, and are sorted whole, by their first points.

// Packs one instance into `size` bytes of host memory, and returns how many records it wrote. On failure, as when they
// do not fit, that is 0. `layout` may be NULL.
MOTE_API size_t mote_instance_pack(MoteWorld *world, MoteInstance instance, uint32_t renderer,
                                   const MoteRecordLayout *layout, void *records, size_t size, MoteError *error);

// Where packed bytes go. Set one of the first two; memory needs no alignment, and is never read.
typedef struct MoteDestination {
    void *memory;
    void *device_buffer; // On the OpenCL back end, a cl_mem: see mote_opencl_queue.
    size_t offset;       // The bytes to leave alone at its start. On a device, a multiple of 4.
    size_t size;         // The size of the whole destination, including `offset`.
} MoteDestination;

typedef struct MotePackDesc {
    const MoteEffect *effect;
    uint32_t renderer;
    const MoteRecordLayout *layout;

    // Distinct instances of the effect, in the order to pack them; stale handles are skipped. NULL means all of its
    // instances, in the order of their handles' `index`.
    const MoteInstance *instances;
    uint32_t instance_count;

    MoteDestination records;
    MoteDestination indices; // For the expanded form. With neither memory nor a buffer, none are written.
    bool short_indices;      // Indices are uint16_t instead of uint32_t.
    uint32_t first_vertex;   // It is added to each index.

    uint64_t reserved[4];
} MotePackDesc;

typedef struct MotePacked {
    size_t particle_count;
    size_t record_count; // Particles, or vertices.
    size_t index_count;
    size_t stride;       // The size of one record, in bytes.
    size_t records_size; // The size of all records, in bytes.
    size_t indices_size; // The size of all indices, in bytes.
    uint64_t reserved[2];
} MotePacked;

// Measures what mote_world_pack would write at present. It runs no program, and looks at neither destination. So it
// counts the particles that Render.Visible will drop too, and is then an upper bound.
MOTE_API bool mote_world_measure_pack(MoteWorld *world, const MotePackDesc *desc, MotePacked *packed, MoteError *error);

// Packs any instances of one effect, in one dispatch. `packed` may be NULL. If a destination is too small for the
// visible particles, nothing is written, the status is MOTE_ERROR_ARGUMENT, and `packed` says what is needed. Once it
// has seen the layout, and the world's scratch memory has grown to the work, it allocates nothing.
MOTE_API bool mote_world_pack(MoteWorld *world, const MotePackDesc *desc, MotePacked *packed, MoteError *error);

#endif
