// `Mesh.raycast(from, to)` and its members. The operator gives the fraction, the triangle and the side, and the rest is
// arithmetic on those. Each member is lowered by itself, and hash consing makes all that share their arguments share
// one cast.
//
// A hierarchy is in its mesh's own space, so the segment is moved there by the inverse of the pose. Each end is moved
// by itself, so the segments of a path still join exactly.
#include "compiler/lower/lower.h"
#include "vm/fixed_columns.h"
#include "vm/mesh.h"

// The inverse of a pose takes p to `rows * (p - origin) / divisor`. The rows are of moderate size at any scale.
typedef struct InversePose {
    Value rows[3];
    Value origin;
    Node *divisor;
} InversePose;

typedef struct Cast {
    Lowering *lowering;
    IrGraph *ir;
    const Table *mesh;
    bool is_posed;
    InversePose inverse;
    Value ends[2];       // The segment as it was given.
    Value local_ends[2]; // The segment in the mesh's space.
    Node *fraction;
    Node *triangle; // This is a float.
    Node *side;
} Cast;

// Vectors of any size

static Value divide(IrGraph *ir, Value vector, Node *divisor) {
    return mote_vec_op(ir, MOTE_OP_div, vector, mote_scalar(divisor));
}

// Returns the largest magnitude of any component.
static Node *largest_of(IrGraph *ir, const Value *vectors, uint32_t count) {
    Node *largest = NULL;
    for (uint32_t i = 0; i < 3 * count; i++) {
        Node *size = mote_apply(ir, MOTE_OP_abs, vectors[i / 3].parts[i % 3], NULL);
        largest = largest ? mote_apply(ir, MOTE_OP_max, largest, size) : size;
    }
    return largest;
}

// Scales a vector so that its square neither overflows nor underflows. Zero becomes NaN.
static Value rescale(IrGraph *ir, Value vector) { return divide(ir, vector, largest_of(ir, &vector, 1)); }

// Returns half of `to - from`, which cannot overflow.
static Value half_way(IrGraph *ir, Value from, Value to) {
    Value half = mote_scalar(mote_float(ir, 0.5F));
    Value start = mote_vec_op(ir, MOTE_OP_mul, from, half);
    return mote_vec_op(ir, MOTE_OP_sub, mote_vec_op(ir, MOTE_OP_mul, to, half), start);
}

// The pose

// Inverts by cofactors, which is exact for the identity. A singular pose gives points that are not finite.
static InversePose invert_pose(Lowering *lowering, const Table *joints) {
    IrGraph *ir = lowering->ir;
    InversePose inverse = {.origin.type = mote_floats(3)};
    Value axes[3] = {inverse.origin, inverse.origin, inverse.origin};
    for (uint32_t row = 0; row < 3; row++) {
        Value numbers = mote_read_row(lowering, joints, joints->columns.all.items[row], mote_int(ir, 0));
        for (uint32_t column = 0; column < 4; column++) {
            (column < 3 ? &axes[column] : &inverse.origin)->parts[row] = numbers.parts[column];
        }
    }
    inverse.divisor = largest_of(ir, axes, 3);
    for (uint32_t i = 0; i < 3; i++) {
        axes[i] = divide(ir, axes[i], inverse.divisor);
    }
    for (uint32_t i = 0; i < 3; i++) {
        inverse.rows[i] = mote_cross(ir, axes[(i + 1) % 3], axes[(i + 2) % 3]);
    }
    Node *determinant = mote_dot(ir, inverse.rows[0], axes[0]);
    for (uint32_t i = 0; i < 3; i++) {
        inverse.rows[i] = divide(ir, inverse.rows[i], determinant);
    }
    return inverse;
}

static Value to_mesh_space(IrGraph *ir, const InversePose *inverse, Value point) {
    Value offset = mote_vec_op(ir, MOTE_OP_sub, point, inverse->origin);
    for (uint32_t i = 0; i < 3; i++) {
        point.parts[i] = mote_dot(ir, inverse->rows[i], offset);
    }
    return divide(ir, point, inverse->divisor);
}

// The inverse's transpose keeps a normal on its side of the surface, even in a mirror.
static Value normal_to_world(IrGraph *ir, const InversePose *inverse, Value normal) {
    Value turned = normal;
    for (uint32_t i = 0; i < 3; i++) {
        Value column = {mote_floats(3),
                        {inverse->rows[0].parts[i], inverse->rows[1].parts[i], inverse->rows[2].parts[i]}};
        turned.parts[i] = mote_dot(ir, column, normal);
    }
    return turned;
}

// Members

static Value lower_hit(const Cast *cast) {
    return mote_scalar(mote_apply(cast->ir, MOTE_OP_ne, cast->side, mote_float(cast->ir, 0)));
}

static Value lower_fraction(const Cast *cast) { return mote_scalar(cast->fraction); }

static Value lower_triangle(const Cast *cast) {
    return mote_scalar(mote_apply(cast->ir, MOTE_OP_to_int, cast->triangle, NULL));
}

// Reads a column of the triangle that was hit. After a miss, that gives zero.
static Value read_triangle(const Cast *cast, uint32_t column) {
    return mote_read_mesh(cast->lowering, cast->mesh, column, lower_triangle(cast).parts[0]);
}

static Value lower_surface(const Cast *cast) { return read_triangle(cast, MOTE_MESH_SURFACE); }

static Value lower_position(const Cast *cast) {
    IrGraph *ir = cast->ir;
    Value between = mote_lerp(ir, cast->ends[0], cast->ends[1], mote_scalar(cast->fraction));
    return mote_select_each(ir, mote_apply(ir, MOTE_OP_lt, cast->fraction, mote_float(ir, 1)), between, cast->ends[1]);
}

// Gives half of the edges from the triangle's first corner to the other two, and returns that corner.
static Value read_edges(const Cast *cast, Value edges[2]) {
    Value first = read_triangle(cast, MOTE_MESH_POSITION);
    for (uint32_t i = 0; i < 2; i++) {
        edges[i] = half_way(cast->ir, first, read_triangle(cast, MOTE_MESH_POSITION + 1 + i));
    }
    return first;
}

// A triangle that is too thin for floats to show its plane faces the segment.
static Value lower_normal(const Cast *cast) {
    IrGraph *ir = cast->ir;
    Value edges[2];
    read_edges(cast, edges);
    Value first = rescale(ir, edges[0]);
    Value normal = mote_cross(ir, first, rescale(ir, edges[1]));
    normal = mote_vec_op(ir, MOTE_OP_mul, normal, mote_scalar(cast->side));
    normal = cast->is_posed ? normal_to_world(ir, &cast->inverse, normal) : normal;
    Node *is_known = mote_apply(ir, MOTE_OP_gt, largest_of(ir, &normal, 1), mote_float(ir, 0));
    normal = mote_select_each(ir, is_known, normal, mote_vec_op(ir, MOTE_OP_sub, cast->ends[0], cast->ends[1]));
    normal = mote_normalize(ir, rescale(ir, normal));
    // Adding zero gives every zero the same sign, with or without a pose.
    Value zero = mote_zero(ir, mote_floats(3));
    normal = mote_vec_op(ir, MOTE_OP_add, normal, zero);
    return mote_select_each(ir, lower_hit(cast).parts[0], normal, zero);
}

// The weights are ratios of areas, and are held inside the triangle. A miss makes them NaN, and so 0.
static Value lower_place(const Cast *cast) {
    IrGraph *ir = cast->ir;
    Value spokes[3]; // From the first corner to the second, the third and the crossing.
    Value first = read_edges(cast, spokes);
    spokes[2] =
        half_way(ir, first, mote_lerp(ir, cast->local_ends[0], cast->local_ends[1], mote_scalar(cast->fraction)));
    Node *size = largest_of(ir, spokes, 2);
    for (uint32_t i = 0; i < 3; i++) {
        spokes[i] = divide(ir, spokes[i], size);
    }
    Value whole = mote_cross(ir, spokes[0], spokes[1]);
    Node *square = mote_dot(ir, whole, whole);
    Value place = mote_splat(cast->triangle, 3);
    for (uint32_t i = 0; i < 2; i++) {
        Value part = mote_cross(ir, spokes[i == 0 ? 2 : 0], spokes[i == 0 ? 1 : 2]);
        Node *weight = mote_apply(ir, MOTE_OP_div, mote_dot(ir, part, whole), square);
        place.parts[1 + i] = mote_apply(ir, MOTE_OP_saturate, weight, NULL);
    }
    Node *left = mote_apply(ir, MOTE_OP_sub, mote_float(ir, 1), place.parts[1]);
    place.parts[2] = mote_apply(ir, MOTE_OP_min, place.parts[2], left);
    return place;
}

// The call

// Returns false after an error.
static bool lower_cast(Cast *cast, Table *mesh, const Syntax *call) {
    Lowering *lowering = cast->lowering;
    IrGraph *ir = cast->ir;
    Node *is_posed = mote_lower_mesh_arguments(lowering, call, cast->ends, 2);
    if (is_posed && !mote_is_constant(is_posed)) {
        mote_error_at(lowering->compiler, call->location, "'posed' must be a constant, true or false");
    }
    if (!is_posed || !mote_is_constant(is_posed)) {
        return false;
    }
    cast->is_posed = mote_is_true(is_posed);
    const Table *hierarchy = mote_require_part(lowering, mesh, MOTE_TABLE_HIERARCHY);
    const Table *joints = cast->is_posed ? mote_require_part(lowering, mesh, MOTE_TABLE_JOINTS) : NULL;
    if (!hierarchy || (cast->is_posed && !joints)) {
        return false;
    }
    cast->inverse = joints ? invert_pose(lowering, joints) : cast->inverse;
    NodeKey key = {NODE_OPERATION, MOTE_OP_raycast, MOTE_FLOAT, mote_operand(MOTE_SPACE_TABLE, hierarchy->index), {0}};
    for (uint32_t i = 0; i < 2; i++) {
        cast->local_ends[i] = joints ? to_mesh_space(ir, &cast->inverse, cast->ends[i]) : cast->ends[i];
        key.inputs[i] = mote_pack(ir, cast->local_ends[i].parts, 3);
    }
    Node *result = mote_build_node(ir, key);
    cast->fraction = mote_extract(ir, result, 0);
    cast->triangle = mote_extract(ir, result, 1);
    cast->side = mote_extract(ir, result, 2);
    return true;
}

Value mote_lower_raycast(Lowering *lowering, Table *mesh, const Syntax *call, const char **member,
                         SourceLocation location) {
    static const char *const names[] = {"Hit", "Fraction", "Position", "Normal", "Triangle", "Surface", "Place", NULL};
    static Value (*const members[])(const Cast *) = {lower_hit,      lower_fraction, lower_position, lower_normal,
                                                     lower_triangle, lower_surface,  lower_place};
    Cast cast = {.lowering = lowering, .ir = lowering->ir, .mesh = mesh};
    uint32_t index =
        lower_cast(&cast, mesh, call) ? mote_choose_member(lowering, call, names, member, location) : MOTE_NONE;
    return index == MOTE_NONE ? MOTE_NO_VALUE : members[index](&cast);
}
