// `Mesh.at(place).member`: what a mesh has at a place that a particle keeps. A place is a triangle and the barycentric
// weights of its second and third corners, so it moves with those corners however they move.
//
// This is linear blend skinning of just that triangle. Each corner blends the matrices of its four joints, and the
// place is then interpolated between the skinned corners, so it lies on the triangle that a renderer draws. A rigid
// mesh is the same with all weight on joint 0. Hash consing makes members of one place share their work.
#include "compiler/lower/lower.h"
#include "vm/fixed_columns.h"
#include "vm/mesh.h"

enum { INFLUENCES = 4 };

typedef struct Place {
    Lowering *lowering;
    IrGraph *ir;
    Table *mesh;
    SourceLocation location;
    SurfacePoint point;
    Node *is_posed;
} Place;

// The first three rows of an affine matrix.
typedef struct Matrix {
    Value rows[3];
} Matrix;

static Value read_column(const Place *place, uint32_t column) {
    return mote_read_mesh(place->lowering, place->mesh, column, place->point.row);
}

// Skinning

// Blends the matrices of a corner's joints, which are in the columns from `first` on. A joint past the last is the
// last, so one pose moves a skinned mesh rigidly. Without a pose every read is outside the table, which leaves the
// identity.
static Matrix blend_joints(const Place *place, uint32_t corner, uint32_t first) {
    IrGraph *ir = place->ir;
    const Table *joints = mote_require_part(place->lowering, place->mesh, MOTE_TABLE_JOINTS);
    Value indices = read_column(place, MOTE_MESH_JOINTS + corner);
    Value weights = read_column(place, MOTE_MESH_WEIGHTS + corner);
    Node *total = mote_dot(ir, weights, mote_splat(mote_float(ir, 1), INFLUENCES));
    Node *has_weights = mote_apply(ir, MOTE_OP_ne, total, mote_float(ir, 0));
    weights.parts[0] = mote_select(ir, has_weights, weights.parts[0], mote_float(ir, 1));
    Node *last = mote_apply(ir, MOTE_OP_int_sub, mote_row_count(place->lowering, joints), mote_int(ir, 1));
    last = mote_select(ir, place->is_posed, last, mote_int(ir, -1));

    Matrix matrix;
    for (uint32_t row = 0; row < 3; row++) {
        Value *sum = &matrix.rows[row];
        for (uint32_t i = 0; i < INFLUENCES; i++) {
            Node *joint = mote_apply(ir, MOTE_OP_int_min, indices.parts[i], last);
            Value term = mote_read_row(place->lowering, joints, joints->columns.all.items[first + row], joint);
            term = mote_vec_op(ir, MOTE_OP_mul, term, mote_scalar(weights.parts[i]));
            *sum = i == 0 ? term : mote_vec_op(ir, MOTE_OP_add, *sum, term);
        }
        sum->parts[row] = mote_select(ir, place->is_posed, sum->parts[row], mote_float(ir, 1));
    }
    return matrix;
}

static Matrix present_matrix(const Place *place, uint32_t corner) {
    return blend_joints(place, corner, MOTE_JOINT_MATRIX / ROW_WIDTH);
}

static Value transform_point(IrGraph *ir, const Matrix *matrix, Value point) {
    Value result = point;
    for (uint32_t row = 0; row < 3; row++) {
        Node *turned = mote_dot(ir, mote_slice(matrix->rows[row], 0, 3), point);
        result.parts[row] = mote_apply(ir, MOTE_OP_add, turned, matrix->rows[row].parts[3]);
    }
    return result;
}

// Returns a row of the matrix of cofactors, which is the inverse's transpose times the determinant.
static Value cofactors(IrGraph *ir, const Matrix *matrix, uint32_t row) {
    return mote_cross(ir, mote_slice(matrix->rows[(row + 1) % 3], 0, 3), mote_slice(matrix->rows[(row + 2) % 3], 0, 3));
}

// Reverses a normal if the matrix mirrors, so that it stays on the same side of the surface.
static Value keep_side(IrGraph *ir, const Matrix *matrix, Value normal) {
    Node *determinant = mote_dot(ir, cofactors(ir, matrix, 0), mote_slice(matrix->rows[0], 0, 3));
    Node *mirrors = mote_apply(ir, MOTE_OP_lt, determinant, mote_float(ir, 0));
    return mote_select_each(ir, mirrors, mote_vec_op(ir, MOTE_OP_neg, normal, MOTE_NO_VALUE), normal);
}

// Corners

static Value corner_position(const void *context, uint32_t corner) {
    const Place *place = context;
    Matrix matrix = present_matrix(place, corner);
    return transform_point(place->ir, &matrix, read_column(place, MOTE_MESH_POSITION + corner));
}

static Value corner_normal(const void *context, uint32_t corner) {
    const Place *place = context;
    IrGraph *ir = place->ir;
    Matrix matrix = present_matrix(place, corner);
    Value rest = read_column(place, MOTE_MESH_NORMAL + corner);
    Value normal = rest;
    for (uint32_t row = 0; row < 3; row++) {
        normal.parts[row] = mote_dot(ir, cofactors(ir, &matrix, row), rest);
    }
    return keep_side(ir, &matrix, mote_normalize(ir, normal));
}

// Both the joints and the corner itself may have moved.
static Value corner_motion(const void *context, uint32_t corner) {
    const Place *place = context;
    IrGraph *ir = place->ir;
    Value now = corner_position(place, corner);
    Matrix matrix = blend_joints(place, corner, MOTE_JOINT_PREVIOUS / ROW_WIDTH);
    Value rest = read_column(place, MOTE_MESH_POSITION + corner);
    rest = mote_vec_op(ir, MOTE_OP_sub, rest, read_column(place, MOTE_MESH_MOTION + corner));
    return mote_vec_op(ir, MOTE_OP_sub, now, transform_point(ir, &matrix, rest));
}

static Value corner_uv(const void *place, uint32_t corner) { return read_column(place, MOTE_MESH_UV + corner); }
static Value corner_color(const void *place, uint32_t corner) { return read_column(place, MOTE_MESH_COLOR + corner); }

// Members

static Value interpolate(const Place *place, CornerValue *at_corner) {
    return mote_interpolate_corners(place->ir, place->point, at_corner, place);
}

static Value lower_position(const Place *place) { return interpolate(place, corner_position); }
static Value lower_normal(const Place *place) { return mote_normalize(place->ir, interpolate(place, corner_normal)); }
static Value lower_uv(const Place *place) { return interpolate(place, corner_uv); }
static Value lower_color(const Place *place) { return interpolate(place, corner_color); }
static Value lower_motion(const Place *place) { return interpolate(place, corner_motion); }
static Value lower_surface(const Place *place) { return read_column(place, MOTE_MESH_SURFACE); }

static Value lower_face_normal(const Place *place) {
    IrGraph *ir = place->ir;
    Value origin = corner_position(place, 0);
    Value first = mote_vec_op(ir, MOTE_OP_sub, corner_position(place, 1), origin);
    Value second = mote_vec_op(ir, MOTE_OP_sub, corner_position(place, 2), origin);
    Matrix matrix = present_matrix(place, 0);
    return keep_side(ir, &matrix, mote_normalize(ir, mote_cross(ir, first, second)));
}

static Value lower_velocity(const Place *place) {
    if (mote_stage_kind(place->lowering) == MOTE_STAGE_RENDER) {
        return mote_report_invalid(place->lowering->compiler, place->location,
                                   "nothing moves in render; keep the velocity of a place in an attribute");
    }
    return mote_vec_op(place->ir, MOTE_OP_mul, lower_motion(place),
                       mote_engine_input(place->lowering, MOTE_ENGINE_FRAME_RATE));
}

Value mote_lower_place(Lowering *lowering, Table *mesh, const Syntax *call, const char **member,
                       SourceLocation location) {
    static const char *const names[] = {"Position", "Normal", "FaceNormal", "UV", "Color",
                                        "Velocity", "Motion", "Surface",    NULL};
    static Value (*const members[])(const Place *) = {lower_position, lower_normal,   lower_face_normal, lower_uv,
                                                      lower_color,    lower_velocity, lower_motion,      lower_surface};
    Value given = MOTE_NO_VALUE;
    Node *is_posed = mote_lower_mesh_arguments(lowering, call, &given, 1);
    uint32_t index = is_posed ? mote_choose_member(lowering, call, names, member, location) : MOTE_NONE;
    if (index == MOTE_NONE || !mote_require_part(lowering, mesh, MOTE_TABLE_JOINTS)) {
        return MOTE_NO_VALUE;
    }
    SurfacePoint point = {mote_apply(lowering->ir, MOTE_OP_to_int, given.parts[0], NULL),
                          {given.parts[1], given.parts[2]}};
    return members[index](&(Place){lowering, lowering->ir, mesh, location, point, is_posed});
}
