// Views: one call packs all that a camera sees of a world into a draw list, whose batches are in drawing order.
//
// A list owns all that it points to, apart from effects. So any thread may read it until it is packed again or
// destroyed, whatever happens to the world meanwhile. Use a list for each view, and two in turn to pack one frame while
// the last is being drawn. The rules of mote/world.h and mote/streams.h hold here too.
#ifndef MOTE_VIEW_H
#define MOTE_VIEW_H

#include "mote/assets.h"
#include "mote/streams.h"

// The host's space

typedef enum MoteDirection {
    MOTE_DIRECTION_DEFAULT,
    MOTE_PLUS_X,
    MOTE_MINUS_X,
    MOTE_PLUS_Y,
    MOTE_MINUS_Y,
    MOTE_PLUS_Z,
    MOTE_MINUS_Z,
} MoteDirection;

// How the fronts of triangles wind, as the camera sees them.
typedef enum MoteWinding {
    MOTE_WINDING_DEFAULT, // Counter-clockwise in a right-handed space, and clockwise in a left-handed one.
    MOTE_WINDING_COUNTER_CLOCKWISE,
    MOTE_WINDING_CLOCKWISE,
} MoteWinding;

// The host's axes and unit. The three directions lie on different axes, and decide the handedness. All zeros is Mote's
// own space.
typedef struct MoteHostSpace {
    MoteDirection right;   // By default +X.
    MoteDirection up;      // By default +Y.
    MoteDirection forward; // By default -Z.
    float units_per_metre; // By default 1.
    MoteWinding winding;
    uint32_t reserved[3];
} MoteHostSpace;

// These three return false, and change nothing, if the space is not valid.

// Writes the column-major matrix that takes a point from Mote's space to the host's.
MOTE_API bool mote_space_matrix(const MoteHostSpace *space, float matrix[16]);
// Converts a pose from the host's space to Mote's, which the calls of mote/world.h take.
MOTE_API bool mote_space_import_pose(const MoteHostSpace *space, MotePose *pose);
// Converts whole triangles, as mote_renderer_mesh gives them, to the host's space and winding.
MOTE_API bool mote_space_export_mesh(const MoteHostSpace *space, MoteMeshVertex *vertices, size_t count);

// Views

// A point is inside if a * x + b * y + c * z + d >= 0 for each plane (a, b, c, d). A plane of zeros culls nothing.
typedef struct MoteFrustum {
    float planes[6][4];
} MoteFrustum;

// What is ordered by depth among the blended particles, from the most exact to the fewest batches.
typedef enum MoteDrawOrder {
    // Each particle, except that a ribbon stays whole, and that one instance's particles of a renderer that sorts by
    // age share one depth.
    MOTE_ORDER_PARTICLES,
    // Each instance. It draws its renderers in file order, and each renderer sorts as it asks.
    MOTE_ORDER_INSTANCES,
    // Each effect. It draws its renderers in file order, and each sorts across all instances, as in mote_world_pack.
    MOTE_ORDER_EFFECTS,
} MoteDrawOrder;

// How a view draws one renderer.
typedef struct MoteDrawStyle {
    const MoteRecordLayout *layout; // NULL means all of the renderer's streams.
    void *user;                     // It comes back in the renderer's batches.
    bool skip;                      // The view leaves the renderer out.
    uint64_t reserved[2];
} MoteDrawStyle;

// Positions, planes and depths are in the host's space. A depth is a distance along the camera's `forward`.
typedef struct MoteView {
    MoteCamera camera;   // Its defaults are the space's `forward` and `up`. The world's camera stays as it is.
    MoteFrustum frustum; // An instance whose bounds lie outside one of the planes is left out.
    MoteHostSpace space;

    // Distinct instances of any effects; stale handles are skipped. An empty list means none.
    const MoteInstance *instances;
    uint32_t instance_count;
    bool all_instances; // Every instance of the world, by rising `index`. The list must then be empty.

    // The layout of all sprites, meshes and ribbons. A world prepares a layout for a renderer once, and keeps the last
    // few.
    const MoteRecordLayout *layout;
    // If this is not NULL, it may change the style of each renderer that has particles in view, which begins with
    // the layout of its kind. It must not call into the world. A layout need last only until this is called again, or
    // the view is packed.
    void (*choose_style)(void *context, const MoteEffect *effect, uint32_t renderer, MoteDrawStyle *style);
    void *context;

    MoteDrawOrder order;
    // What lies within this depth of each other may be drawn out of order, so as to share batches. It may be infinite.
    float depth_tolerance;
    // The depths of the host's own blended geometry, in any order. No batch has things that are ordered by depth on
    // both sides of one.
    const float *host_depths;
    uint32_t host_depth_count;

    bool interpolate; // Instances are drawn between their last two steps: see mote/interpolation.h.

    // The layouts of all lights and of all decals. NULL means all of a renderer's streams.
    const MoteRecordLayout *light_layout;
    const MoteRecordLayout *decal_layout;

    uint64_t reserved[4];
} MoteView;

// The clip-space depths to which a projection takes its near and far planes.
typedef enum MoteClipDepth {
    MOTE_CLIP_MINUS_ONE_TO_ONE, // OpenGL.
    MOTE_CLIP_ZERO_TO_ONE,      // Direct3D, Metal and Vulkan.
    MOTE_CLIP_ONE_TO_ZERO,      // Reversed Z.
    MOTE_CLIP_ONE_TO_MINUS_ONE, // Reversed Z in OpenGL without clip control.
} MoteClipDepth;

// Sets the camera and the frustum of a view from column-major matrices. `world_to_camera` does not scale, and gives a
// camera that has +Y up and looks along +Z or -Z. The far plane may be at infinity.
MOTE_API void mote_view_set_matrices(MoteView *view, const float world_to_camera[16], const float projection[16],
                                     MoteClipDepth depth);

// Draw lists

// One draw call: particles of one renderer, whose instances have the same texture and mesh.
typedef struct MoteDrawBatch {
    uint64_t sort_key; // It rises from each batch to the next. See mote_sort_key.
    const MoteEffect *effect;
    uint32_t renderer;
    MoteBlend blend; // The renderer's.
    void *user;      // From the renderer's MoteDrawStyle.

    // The assets that the host has bound in place of the renderer's texture and mesh, or NULL for the effect's own. The
    // list holds a reference to each.
    MoteAsset *texture;
    MoteAsset *mesh;
    // If the texture or mesh belongs to one instance, the batch is of that instance alone. That is so for a target, and
    // for rows from mote_instance_set_asset. Otherwise this is all zeros.
    MoteInstance instance;
    // A copy of that target, with four floats for each texel and row 0 at the top. It is NULL for any other texture.
    const float *target;

    const void *records;
    size_t records_offset; // The bytes from the list's `records` to the batch's.
    uint32_t stride;       // The size of one record, in bytes.
    uint32_t record_count; // Particles, or vertices.
    uint32_t particle_count;

    // These are for the expanded form. The batch's first record is vertex 0.
    uint32_t index_count;
    const uint32_t *indices;
    size_t first_index; // The indices from the list's `indices` to the batch's.

    uint64_t reserved[4];
} MoteDrawBatch;

// Only mote_draw_list_create makes one, and it may gain members at its end.
typedef struct MoteDrawList {
    const MoteDrawBatch *batches;
    size_t batch_count;
    size_t opaque_count; // The opaque batches come first.

    // The records and indices of all batches, with no gaps, so that each needs one upload.
    const void *records;
    size_t records_size; // In bytes.
    const uint32_t *indices;
    size_t index_count;

    size_t particle_count;
    // The view's instances that were not culled, in the view's order.
    const MoteInstance *instances;
    size_t instance_count;

    MoteCamera camera; // These two are the view's.
    MoteHostSpace space;

    // Lights and decals are not among `batches`, though their records are in `records`. They come by effect and then in
    // file order, wherever the camera is. Each sorts as it asks, and has a `sort_key` of 0.
    const MoteDrawBatch *light_batches;
    size_t light_batch_count;
    const MoteDrawBatch *decal_batches;
    size_t decal_batch_count;
} MoteDrawList;

// Returns an empty list, which belongs to no world.
MOTE_API MoteDrawList *mote_draw_list_create(const MoteAllocator *allocator, MoteError *error);
// `list` may be NULL.
MOTE_API void mote_draw_list_destroy(MoteDrawList *list);

// Replaces the contents of the list with what the view sees. Once the list and the world's scratch memory have grown to
// the work, it allocates nothing.
//
// If an instance passes a limit in a renderer or in its bounds, the status is MOTE_ERROR_LIMIT. The list then has all
// but that renderer of that instance. After any other failure the list is empty.
MOTE_API bool mote_world_pack_view(MoteWorld *world, const MoteView *view, MoteDrawList *list, MoteError *error);

// Returns the key that places the host's own geometry among the batches, when all are drawn by rising key: opaque
// things from near to far, and then blended things from far to near. No batch has the same key.
MOTE_API uint64_t mote_sort_key(bool is_opaque, float depth);

#endif
