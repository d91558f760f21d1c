// The description of a packing job, and how to fetch each value of a particle. This file is both C11 and OpenCL C.
//
// A record is a list of parts. Each part takes one word from a source (a constant, a column, or a derived value),
// converts it to a format, and stores it at a byte offset. A particle's draw index is its position in the draw order.
// PackRules, PackPart and PackRange are copied to devices as they are, so all their members are 32 bits wide.
#ifndef MOTE_BACKENDS_PACKING_JOB_H
#define MOTE_BACKENDS_PACKING_JOB_H

// These mirror enums of the public headers, which kernels cannot include.
enum { PACK_SPRITES, PACK_MESHES, PACK_RIBBONS, PACK_LIGHTS, PACK_DECALS };
enum { PACK_FACE_CAMERA, PACK_FACE_VELOCITY, PACK_FACE_AXIS };
enum { PACK_OF_FLOAT, PACK_OF_INT, PACK_OF_BOOL };
enum { PACK_AS_FLOAT, PACK_AS_HALF, PACK_AS_UNORM8, PACK_AS_SNORM8, PACK_AS_INT };
enum { PACK_UNSORTED, PACK_BY_DEPTH, PACK_BY_AGE };

// The columns that `arrange` fills in. The render program's outputs follow them.
enum {
    PACK_ORDER,    // The row of the particle with each draw index. The other columns are indexed by row.
    PACK_RANGE,    // The index of the particle's range.
    PACK_HEAD,     // The row of the first point of the particle's ribbon.
    PACK_PREVIOUS, // The row of the ribbon's previous point. The first point has its own row here.
    PACK_NEXT,     // The row of the ribbon's next point. The last point has its own row here.
    PACK_SIDE,     // Three columns that `pack` fills in: the vector across a ribbon of width 1 at this point.
    PACK_JOINT = PACK_SIDE + 3, // `pack` fills this in too, with the flags below.
    PACK_STREAMS
};

enum {
    PACK_REVERSED = 1, // The quad after a ribbon's point would face away.
    PACK_TIGHT = 2     // The point's side may cross another. pack_walk_ribbon clears this.
};

// Indices into the array of floats that pack_derive works on. Its inputs come first, and its results follow.
enum {
    PACK_POSITION = 0,
    PACK_DIRECTION = 3, // A sprite's Velocity, or a ribbon point's PACK_SIDE.
    PACK_AXIS = 6,
    PACK_SIZE = 9,      // Size and a decal's Depth, a mesh's Scale, or a light's Radius.
    PACK_ROTATION = 12, // A sprite's Rotation, or a mesh's Orientation.
    PACK_FRAME = 16,
    PACK_REWIND = 17, // The attribute Builtin.Rewind.
    PACK_U = 18,
    PACK_MESH_VERTEX = 19,       // Position, normal and UV.
    PACK_PREVIOUS_POSITION = 19, // The position of a ribbon's previous point.
    PACK_NEXT_POSITION = 22,     // The position of a ribbon's next point.
    PACK_OWNER = 27,             // PackRange.owner.
    PACK_LOCAL_AXIS = 34,        // The attribute Axis.
    PACK_INPUTS = 37,

    PACK_AXES = 37,
    PACK_STRETCHED_AXIS = 46, // These three replace their streams under a stretched owner.
    PACK_STRETCHED_SIZE = 49,
    PACK_STRETCHED_ORIENTATION = 52,
    PACK_FLIPBOOK_FRAME = 56,
    PACK_FLIPBOOK_NEXT = 57,
    PACK_FLIPBOOK_BLEND = 58,
    PACK_FLIPBOOK_WRAPPED = 59,
    PACK_VERTEX_NORMAL = 60,

    // Each corner of a record has its own copy of these, at intervals of PACK_CORNER_VALUES.
    PACK_VERTEX_POSITION = 63,
    PACK_VERTEX_UV = 66,
    PACK_VERTEX_FRAME_UV = 68,
    PACK_VERTEX_NEXT_UV = 70,
    PACK_CORNER_VALUES = 9,
    PACK_VALUES = 99,

    // A decal has no vertices, so its results take their place.
    PACK_WORLD_TO_DECAL = PACK_VERTEX_NORMAL, // Three rows of four.
    PACK_DECAL_ORIENTATION = PACK_WORLD_TO_DECAL + 12,
    PACK_DECAL_SCALE = PACK_DECAL_ORIENTATION + 4,
    PACK_DECAL_RECT = PACK_DECAL_SCALE + 3,
    PACK_DECAL_NEXT_RECT = PACK_DECAL_RECT + 4,
    PACK_DECAL_END = PACK_DECAL_NEXT_RECT + 4
};

// Flags for the groups of results that pack_derive must compute.
enum {
    PACK_NEED_AXES = 1,
    PACK_NEED_FLIPBOOK = 2,
    PACK_NEED_VERTEX = 4,
    PACK_NEED_UV = 8,
    PACK_NEED_STRETCHED_AXIS = 16,
    PACK_NEED_FIT = 32,     // The stretched size and orientation. It comes with PACK_NEED_AXES.
    PACK_NEED_TANGENT = 64, // A ribbon's Y and Z axes, which PACK_NEED_AXES alone leaves out.
    PACK_NEED_DECAL = 128,  // A decal's inverse, orientation and scale. It comes with PACK_NEED_AXES.
    PACK_NEED_RECTS = 256   // A decal's tiles. It comes with PACK_NEED_FLIPBOOK.
};

// Flags for the streams that the owner's stretch applies to. For a mesh, PACK_FOLLOW_WIDTH stands for all of Scale.
enum { PACK_FOLLOW_WIDTH = 1, PACK_FOLLOW_HEIGHT = 2, PACK_FOLLOW_AXIS = 4, PACK_FOLLOW_DEPTH = 8 };

// An owner has PACK_OWNER_FLOATS floats: its rotation, and then its scale.
enum { PACK_OWNER_SCALE = 4, PACK_OWNER_FLOATS = 7 };

// A mesh vertex has PACK_MESH_FLOATS floats: its position, its normal and its UV.
enum { PACK_MESH_NORMAL = 3, PACK_MESH_UV = 6, PACK_MESH_FLOATS = 8, PACK_CUBE_TRIANGLES = 12 };

// The kinds of source, and what PackSource.index means for each.
enum {
    PACK_FROM_CONSTANT, // The bits of a constant.
    PACK_FROM_ELEMENT,  // A column of the emitter.
    PACK_FROM_SCRATCH,  // A scratch column, from PACK_STREAMS on.
    PACK_FROM_SIDE,     // One of the scratch columns of PACK_SIDE.
    PACK_FROM_PREVIOUS, // A component of the Position of a ribbon's previous point.
    PACK_FROM_NEXT,     // A component of the Position of a ribbon's next point.
    PACK_FROM_JOINED,   // No index. The value is 1.0 if the ribbon has a next point, or else 0.0.
    PACK_FROM_HANDLE,   // No index. The value is PackRange.handle.
    PACK_FROM_OWNER,    // One of the PACK_OWNER_FLOATS.
    PACK_FROM_MESH,     // One of the PACK_MESH_FLOATS.
    PACK_FROM_DERIVED   // One of the PACK_VALUES.
};

typedef struct PackSource {
    uint32_t from; // PACK_FROM_...
    uint32_t index;
} PackSource;

// One component of a record, or one input of pack_derive.
typedef struct PackPart {
    PackSource source;
    uint32_t offset;               // A byte offset in the record, or an input's index below PACK_INPUTS.
    uint32_t scalar;               // PACK_OF_...
    uint32_t format;               // PACK_AS_...
    float factor;                  // A float is first multiplied by this, unless it is 1. Inputs ignore it.
    uint32_t field;                // The index of its field in the host's layout, for messages.
    uint32_t repeats_first_corner; // The word that holds this part is the same as in the first corner.
} PackPart;

// One instance's particles, of which there is at least one.
typedef struct PackRange {
    uint32_t start; // The first row.
    uint32_t count;
    uint32_t first;                    // The number of particles in all earlier ranges.
    uint32_t handle;                   // The instance's handle slot.
    uint32_t mesh_start;               // The first row of the instance's mesh.
    uint32_t mesh_rows;                // Its number of triangles. Both are set only if PackRules.has_mesh is.
    uint32_t owner[PACK_OWNER_FLOATS]; // The bits of the owner's pose. They are set only if PackRules.follows is not 0.
} PackRange;

// The camera. `right`, `up` and `forward` are unit vectors at right angles to each other.
typedef struct PackView {
    float position[3];
    float right[3];
    float up[3];
    float forward[3];
    uint32_t orthographic;
} PackView;

typedef struct PackRules {
    uint32_t kind;        // PACK_SPRITES, or another kind of renderer.
    uint32_t facing;      // PACK_FACE_... Lights and decals have PACK_FACE_AXIS.
    uint32_t sort;        // PACK_UNSORTED or PACK_BY_...
    uint32_t flipbook[2]; // The numbers of columns and rows.
    PackView view;

    uint32_t range_count;
    uint32_t particle_count;
    uint32_t invisible_count; // The particles that `drop_invisible` has taken out of the draw order.
    // All vertices of a sprite or a ribbon's point are corners of one record, so that they share their derived
    // values. Each vertex of a mesh is a record of its own.
    uint32_t corners;
    uint32_t records_per_particle;
    uint32_t record_words;  // The size of a record, with all its corners and its trailer.
    uint32_t trailer_words; // The words after the last corner, which the runtime has added for its own use.
    uint32_t needs;         // PACK_NEED_... flags.
    uint32_t follows;       // PACK_FOLLOW_... flags.
    uint32_t input_count;   // This many parts are inputs of pack_derive. The rest make up a record, by rising offset.
    uint32_t part_count;
    uint32_t first_vertex; // The number that is added to every index.

    // The sources for sorting, for ribbons, for winding and for visibility. Each is a constant or a column.
    PackSource position[3];
    PackSource size[3]; // A ribbon's width, or a mesh's Scale.
    PackSource age;
    PackSource ribbon;
    PackSource teleports;
    PackSource visible;

    uint32_t u_column; // The scratch column that receives each ribbon point's U.
    uint32_t has_mesh;
    uint32_t mesh_columns[3 * PACK_MESH_FLOATS]; // The column of each float, for each corner of a triangle.
} PackRules;

typedef struct PackColumns {
    GLOBAL uint32_t *words;
    uint64_t stride;
} PackColumns;

// A packing with its buffers resolved to pointers. `elements` and `scratch` share their row numbers.
typedef struct PackJob {
    GLOBAL const PackRules *rules;
    GLOBAL const PackPart *parts;
    GLOBAL const PackRange *ranges;
    PackColumns elements;
    PackColumns scratch;
    PackColumns mesh;
} PackJob;

LANE_FN uint32_t pack_drawn_count(GLOBAL const PackRules *rules) {
    return rules->particle_count - rules->invisible_count;
}

LANE_FN uint32_t pack_corner_words(GLOBAL const PackRules *rules) {
    return (rules->record_words - rules->trailer_words) / rules->corners;
}

LANE_FN bool pack_is_volume(GLOBAL const PackRules *rules) {
    return rules->kind == PACK_LIGHTS || rules->kind == PACK_DECALS;
}

// Whether the particles are sprites or decals that lie fixed in their owner's space.
LANE_FN bool pack_is_owned_decal(GLOBAL const PackRules *rules) {
    return (rules->kind == PACK_SPRITES || rules->kind == PACK_DECALS) && rules->facing == PACK_FACE_AXIS &&
           (rules->follows & PACK_FOLLOW_AXIS);
}

// Whether `pack` must fill in PACK_SIDE and PACK_JOINT.
LANE_FN bool pack_needs_sides(GLOBAL const PackRules *rules) {
    return rules->kind == PACK_RIBBONS && (rules->needs & PACK_NEED_AXES);
}

LANE_FN GLOBAL uint32_t *pack_column(PackColumns columns, uint32_t column) {
    return columns.words + column * columns.stride;
}

LANE_FN bool pack_is_column(PackSource source) {
    return source.from == PACK_FROM_ELEMENT || source.from == PACK_FROM_SCRATCH || source.from == PACK_FROM_SIDE;
}

LANE_FN GLOBAL const uint32_t *pack_source_column(const PackJob *job, PackSource source) {
    return pack_column(source.from == PACK_FROM_ELEMENT ? job->elements : job->scratch, source.index);
}

// Returns the word of a source that is a constant or a column.
LANE_FN uint32_t pack_load(const PackJob *job, PackSource source, uint32_t row) {
    return source.from == PACK_FROM_CONSTANT ? source.index : pack_source_column(job, source)[row];
}

// Reads one of the scratch columns that `arrange` fills in.
LANE_FN uint32_t pack_scratch_at(const PackJob *job, uint32_t link, uint32_t row) {
    return pack_column(job->scratch, link)[row];
}

// Finds the range that holds a draw index, by binary search. This is meaningful only before sorting.
LANE_FN uint32_t pack_range_at(const PackJob *job, uint32_t draw_index) {
    uint32_t low = 0;
    for (uint32_t count = job->rules->range_count; count > 1; count -= count / 2) {
        low += job->ranges[low + count / 2].first <= draw_index ? count / 2 : 0;
    }
    return low;
}

// Returns the corner that the kth of a quad's six indices names: 0 1 2, 2 1 3. Bit 0 of a corner is its side in X, and
// bit 1 is its side in Y.
LANE_FN uint32_t pack_quad_corner(uint32_t k) { return (0x312210U >> (4 * k)) & 3U; }

// Returns one float of a vertex of the default mesh: a cube of side 1, with the whole texture on each face.
LANE_FN float pack_cube_value(uint32_t vertex, uint32_t index) {
    uint32_t corner = pack_quad_corner(vertex % 6);
    float across = (corner & 1U) ? 0.5F : -0.5F;
    float along = (corner & 2U) ? 0.5F : -0.5F;
    if (index >= PACK_MESH_UV) {
        return index == PACK_MESH_UV ? 0.5F + across : 0.5F - along;
    }
    uint32_t face = vertex / 6;
    uint32_t normal_axis = face / 2;
    uint32_t up_axis = normal_axis == 1 ? 2 : 1;
    float outward = (face & 1U) ? -1.0F : 1.0F;
    if (index >= PACK_MESH_NORMAL) {
        return index - PACK_MESH_NORMAL == normal_axis ? outward : 0.0F;
    }
    if (index == normal_axis) {
        return 0.5F * outward;
    }
    return index == up_axis ? along : across * (normal_axis == 2 ? outward : -outward);
}

// Every particle has as many vertices as the largest mesh. Vertices past the end of its own mesh are all zeros.
LANE_FN uint32_t pack_mesh_word(const PackJob *job, uint32_t row, uint32_t vertex, uint32_t index) {
    if (!job->rules->has_mesh) {
        return bits_of(pack_cube_value(vertex, index));
    }
    GLOBAL const PackRange *range = &job->ranges[pack_scratch_at(job, PACK_RANGE, row)];
    uint32_t column = job->rules->mesh_columns[vertex % 3 * PACK_MESH_FLOATS + index];
    return vertex / 3 < range->mesh_rows ? pack_column(job->mesh, column)[range->mesh_start + vertex / 3] : 0;
}

// Returns the word of any source that is not derived.
LANE_FN uint32_t pack_fetch(const PackJob *job, PackSource source, uint32_t row, uint32_t vertex) {
    switch (source.from) {
    case PACK_FROM_PREVIOUS:
        return pack_load(job, job->rules->position[source.index], pack_scratch_at(job, PACK_PREVIOUS, row));
    case PACK_FROM_NEXT:
        return pack_load(job, job->rules->position[source.index], pack_scratch_at(job, PACK_NEXT, row));
    case PACK_FROM_JOINED: return bits_of(pack_scratch_at(job, PACK_NEXT, row) != row ? 1.0F : 0.0F);
    case PACK_FROM_HANDLE: return job->ranges[pack_scratch_at(job, PACK_RANGE, row)].handle;
    case PACK_FROM_OWNER: return job->ranges[pack_scratch_at(job, PACK_RANGE, row)].owner[source.index];
    case PACK_FROM_MESH: return pack_mesh_word(job, row, vertex, source.index);
    default: return pack_load(job, source, row);
    }
}

#endif
