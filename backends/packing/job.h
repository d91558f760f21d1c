// What there is to pack, and where each value of a particle comes from, in the common subset of C11 and OpenCL C.
#ifndef MOTE_BACKENDS_PACKING_JOB_H
#define MOTE_BACKENDS_PACKING_JOB_H

// Copies of public values, which kernels cannot include.
enum { PACK_SPRITES, PACK_MESHES, PACK_RIBBONS };
enum { PACK_FACE_CAMERA, PACK_FACE_VELOCITY, PACK_FACE_AXIS };
enum { PACK_OF_FLOAT, PACK_OF_INT, PACK_OF_BOOL };
enum { PACK_AS_FLOAT, PACK_AS_HALF, PACK_AS_UNORM8, PACK_AS_SNORM8, PACK_AS_INT };
enum { PACK_UNSORTED, PACK_BY_DEPTH, PACK_BY_AGE };

// The columns that `arrange` fills in. The render program's outputs follow them.
enum {
    PACK_ORDER,    // The row of each particle, by its place in the order of drawing. The others are by row:
    PACK_RANGE,    // the range that it is part of,
    PACK_HEAD,     // and for ribbons the row of its ribbon's first point,
    PACK_PREVIOUS, // and of its neighbours, which at either end is its own.
    PACK_NEXT,
    PACK_STREAMS
};

// The floats that pack_derive takes, and those that it gives.
enum {
    PACK_POSITION = 0,
    PACK_AIM = 3,  // A sprite's Velocity or Axis.
    PACK_SIZE = 6, // Or Scale.
    PACK_TURN = 9, // Rotation or Orientation.
    PACK_FRAME = 13,
    PACK_U = 14,
    PACK_BEFORE = 15, // The positions of a ribbon point's neighbours.
    PACK_AFTER = 18,
    PACK_MESH_VERTEX = 21, // Position, normal and UV.
    PACK_INPUTS = 29,

    PACK_AXES = 29,
    PACK_FLIPBOOK_FRAME = 38,
    PACK_FLIPBOOK_NEXT = 39,
    PACK_FLIPBOOK_BLEND = 40,
    PACK_FLIPBOOK_WRAPPED = 41,
    PACK_VERTEX_NORMAL = 42,

    // Each corner of a record has its own of these, PACK_CORNER_VALUES further on.
    PACK_VERTEX_POSITION = 45,
    PACK_VERTEX_UV = 48,
    PACK_VERTEX_FRAME_UV = 50,
    PACK_VERTEX_NEXT_UV = 52,
    PACK_CORNER_VALUES = 9,
    PACK_VALUES = 81
};

// Which of them it is to give.
enum { PACK_NEED_AXES = 1, PACK_NEED_FLIPBOOK = 2, PACK_NEED_VERTEX = 4, PACK_NEED_UV = 8 };

enum { PACK_MESH_NORMAL = 3, PACK_MESH_UV = 6, PACK_MESH_FLOATS = 8, PACK_CUBE_TRIANGLES = 12 };

enum {
    PACK_FROM_CONSTANT, // `which` is its bits.
    PACK_FROM_ELEMENT,  // A column of the emitter.
    PACK_FROM_SCRATCH,  // A column from PACK_STREAMS on.
    PACK_FROM_PREVIOUS, // A component of the Position of a ribbon point's neighbour.
    PACK_FROM_NEXT,
    PACK_FROM_JOINED,
    PACK_FROM_HANDLE,
    PACK_FROM_MESH,   // One of the PACK_MESH_FLOATS.
    PACK_FROM_DERIVED // One of the PACK_VALUES.
};

typedef struct PackSource {
    uint32_t from;
    uint32_t which;
} PackSource;

// One component of a record, or one input of pack_derive.
typedef struct PackPart {
    PackSource source;
    uint32_t place;   // A byte of the record, or one of the PACK_INPUTS.
    uint32_t scalar;  // PACK_OF_...
    uint32_t format;  // PACK_AS_...
    uint32_t field;   // Its place in the host's layout, for messages.
    uint32_t repeats; // Its whole word is the same as in the record's first corner.
} PackPart;

// One instance's particles. There is at least one.
typedef struct PackRange {
    uint32_t start; // Its first row,
    uint32_t count;
    uint32_t first; // and how many particles the ranges before it have.
    uint32_t handle;
    uint32_t mesh_start;
    uint32_t mesh_rows;
} PackRange;

typedef struct PackView {
    float position[3];
    float right[3]; // These are unit vectors at right angles.
    float up[3];
    float forward[3];
    uint32_t orthographic;
} PackView;

typedef struct PackRules {
    uint32_t kind;
    uint32_t facing;
    uint32_t sort;
    uint32_t flipbook[2];
    PackView view;

    uint32_t range_count;
    uint32_t particle_count;
    // All vertices of a sprite or a ribbon's point are corners of one record here, so that they share their work. Those
    // of a mesh are a record each.
    uint32_t corners;
    uint32_t records_each;
    uint32_t record_words;
    uint32_t needs;
    uint32_t input_count; // The first parts. The others make up a record, in rising order.
    uint32_t part_count;
    uint32_t first_vertex;

    // These are constants or columns.
    PackSource position[3];
    PackSource age;
    PackSource ribbon;

    uint32_t u_column; // In the scratch.
    uint32_t has_mesh;
    uint32_t mesh_columns[3 * PACK_MESH_FLOATS]; // By corner of a triangle.
} PackRules;

typedef struct PackColumns {
    GLOBAL uint32_t *words;
    uint64_t stride;
} PackColumns;

// The elements and the scratch share their row numbers.
typedef struct PackJob {
    GLOBAL const PackRules *rules;
    GLOBAL const PackPart *parts;
    GLOBAL const PackRange *ranges;
    PackColumns elements;
    PackColumns scratch;
    PackColumns mesh;
} PackJob;

LANE_FN GLOBAL uint32_t *pack_column(PackColumns columns, uint32_t column) {
    return columns.words + column * columns.stride;
}

LANE_FN bool pack_is_column(PackSource source) {
    return source.from == PACK_FROM_ELEMENT || source.from == PACK_FROM_SCRATCH;
}

LANE_FN GLOBAL const uint32_t *pack_source_column(const PackJob *job, PackSource source) {
    return pack_column(source.from == PACK_FROM_ELEMENT ? job->elements : job->scratch, source.which);
}

// The word of a constant or a column.
LANE_FN uint32_t pack_stored(const PackJob *job, PackSource source, uint32_t row) {
    return source.from == PACK_FROM_CONSTANT ? source.which : pack_source_column(job, source)[row];
}

LANE_FN uint32_t pack_link(const PackJob *job, uint32_t link, uint32_t row) {
    return pack_column(job->scratch, link)[row];
}

// The range that holds a place in the order of the instances.
LANE_FN uint32_t pack_range_at(const PackJob *job, uint32_t place) {
    uint32_t low = 0;
    for (uint32_t count = job->rules->range_count; count > 1; count -= count / 2) {
        low += job->ranges[low + count / 2].first <= place ? count / 2 : 0;
    }
    return low;
}

// Which corner of a quad its two triangles name in turn: 0 1 2, 2 1 3. Bit 0 is its side in X, and bit 1 that in Y.
LANE_FN uint32_t pack_quad_corner(uint32_t turn) { return (0x312210U >> (4 * turn)) & 3U; }

// The mesh of a renderer that names none: a cube of side 1, with the whole texture on each face.
LANE_FN float pack_cube_value(uint32_t vertex, uint32_t which) {
    uint32_t corner = pack_quad_corner(vertex % 6);
    float across = (corner & 1U) ? 0.5F : -0.5F;
    float along = (corner & 2U) ? 0.5F : -0.5F;
    if (which >= PACK_MESH_UV) {
        return which == PACK_MESH_UV ? 0.5F + across : 0.5F - along;
    }
    uint32_t face = vertex / 6;
    uint32_t normal_axis = face / 2;
    uint32_t up_axis = normal_axis == 1 ? 2 : 1;
    float outward = (face & 1U) ? -1.0F : 1.0F;
    if (which >= PACK_MESH_NORMAL) {
        return which - PACK_MESH_NORMAL == normal_axis ? outward : 0.0F;
    }
    if (which == normal_axis) {
        return 0.5F * outward;
    }
    return which == up_axis ? along : across * (normal_axis == 2 ? outward : -outward);
}

// Every particle has as many vertices as the largest mesh. Those past the end of its own are all in one place.
LANE_FN uint32_t pack_mesh_word(const PackJob *job, uint32_t row, uint32_t vertex, uint32_t which) {
    if (!job->rules->has_mesh) {
        return bits_of(pack_cube_value(vertex, which));
    }
    GLOBAL const PackRange *range = &job->ranges[pack_link(job, PACK_RANGE, row)];
    uint32_t column = job->rules->mesh_columns[vertex % 3 * PACK_MESH_FLOATS + which];
    return vertex / 3 < range->mesh_rows ? pack_column(job->mesh, column)[range->mesh_start + vertex / 3] : 0;
}

// The word of any source that is not derived.
LANE_FN uint32_t pack_fetch(const PackJob *job, PackSource source, uint32_t row, uint32_t vertex) {
    switch (source.from) {
    case PACK_FROM_PREVIOUS:
        return pack_stored(job, job->rules->position[source.which], pack_link(job, PACK_PREVIOUS, row));
    case PACK_FROM_NEXT: return pack_stored(job, job->rules->position[source.which], pack_link(job, PACK_NEXT, row));
    case PACK_FROM_JOINED: return bits_of(pack_link(job, PACK_NEXT, row) != row ? 1.0F : 0.0F);
    case PACK_FROM_HANDLE: return job->ranges[pack_link(job, PACK_RANGE, row)].handle;
    case PACK_FROM_MESH: return pack_mesh_word(job, row, vertex, source.which);
    default: return pack_stored(job, source, row);
    }
}

// Order. Keys rise in the order of drawing.

LANE_FN uint32_t pack_ribbon_key(const PackJob *job, uint32_t row) {
    return pack_stored(job, job->rules->ribbon, row) ^ 0x80000000U;
}

// The largest comes first and NaN last, and the two zeros tie.
LANE_FN uint32_t pack_falling_key(float value) {
    uint32_t size = bits_of(value) & 0x7fffffffU;
    if (size > 0x7f800000U) {
        return 0xffffffffU;
    }
    uint32_t positive = (bits_of(value) >> 31U) - 1U; // No branch could be predicted.
    return 0x80000000U + ((size ^ positive) - positive);
}

LANE_FN uint32_t pack_sort_key(const PackJob *job, uint32_t row) {
    GLOBAL const PackRules *rules = job->rules;
    uint32_t head = rules->kind == PACK_RIBBONS ? pack_link(job, PACK_HEAD, row) : row;
    if (rules->sort == PACK_BY_AGE) {
        return pack_falling_key(float_of(pack_stored(job, rules->age, head)));
    }
    float depth = 0.0F;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float offset = float_of(pack_stored(job, rules->position[axis], head)) - rules->view.position[axis];
        depth += offset * rules->view.forward[axis];
    }
    return pack_falling_key(depth);
}

// Links the point at `place` in PACK_ORDER, whose ribbon runs from place `head` to place `last`, and gives it its U.
LANE_FN void pack_link_point(const PackJob *job, uint32_t place, uint32_t head, uint32_t last) {
    GLOBAL const uint32_t *order = pack_column(job->scratch, PACK_ORDER);
    uint32_t row = order[place];
    pack_column(job->scratch, PACK_HEAD)[row] = order[head];
    pack_column(job->scratch, PACK_PREVIOUS)[row] = order[place > head ? place - 1 : place];
    pack_column(job->scratch, PACK_NEXT)[row] = order[place < last ? place + 1 : place];
    float u = last > head ? (float)(int32_t)(place - head) / (float)(int32_t)(last - head) : 0.0F;
    pack_column(job->scratch, job->rules->u_column)[row] = bits_of(u);
}

// Indices

LANE_FN uint32_t pack_indices_of_particle(GLOBAL const PackRules *rules) {
    return rules->kind == PACK_MESHES ? rules->records_each : 6;
}

// Whether the triangles of the particle at `place` have any area.
LANE_FN bool pack_is_drawn(const PackJob *job, uint32_t place) {
    if (job->rules->kind != PACK_RIBBONS) {
        return true;
    }
    uint32_t row = pack_link(job, PACK_ORDER, place);
    return pack_link(job, PACK_NEXT, row) != row;
}

LANE_FN uint32_t pack_first_vertex(GLOBAL const PackRules *rules, uint32_t place) {
    return rules->first_vertex + place * rules->corners * rules->records_each;
}

#endif
