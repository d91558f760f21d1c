// The methods of a mesh, which turn three random numbers into a uniformly distributed point on its surface. Walker's
// alias method picks the triangle with no search and no loop, so calls with the same numbers share all their work.
#include "vm/mesh.h"
#include "compiler/lower/lower.h"

static Value read_column(Lowering *lowering, const Table *mesh, uint32_t column, Node *row) {
    mote_use_column(lowering->model, mesh, mesh->columns.all.items[column]);
    return mote_read_row(lowering, mesh, mesh->columns.all.items[column], row);
}

// A triangle, and the barycentric weights of its second and third corners.
typedef struct SurfacePoint {
    Node *row;
    Node *weights[2];
} SurfacePoint;

// u.x picks a row, and u.y chooses between that row and its alias. Then u.z and the unused part of u.y pick the point.
static SurfacePoint pick_point(Lowering *lowering, const Table *mesh, Value u) {
    IrGraph *ir = lowering->ir;
    Node *one = mote_float(ir, 1);
    u = mote_vec_op(ir, MOTE_OP_saturate, u, MOTE_NO_VALUE);
    Node *count = mote_row_count(lowering, mesh);
    Node *last = mote_apply(ir, MOTE_OP_int_sub, count, mote_int(ir, 1));
    Node *scaled = mote_apply(ir, MOTE_OP_mul, u.parts[0], mote_apply(ir, MOTE_OP_to_float, count, NULL));
    Node *row = mote_apply(ir, MOTE_OP_int_min, mote_apply(ir, MOTE_OP_to_int, scaled, NULL), last);

    Node *share = read_column(lowering, mesh, MOTE_MESH_SHARE, row).parts[0];
    Node *alias = read_column(lowering, mesh, MOTE_MESH_ALIAS, row).parts[0];
    Node *keeps = mote_apply(ir, MOTE_OP_lt, u.parts[1], share);
    Node *beyond = mote_select(ir, keeps, u.parts[1], mote_apply(ir, MOTE_OP_sub, one, u.parts[1]));
    Node *span = mote_select(ir, keeps, share, mote_apply(ir, MOTE_OP_sub, one, share));
    Node *left = mote_apply(ir, MOTE_OP_saturate, mote_apply(ir, MOTE_OP_div, beyond, span), NULL);

    Node *reach = mote_apply(ir, MOTE_OP_sqrt, left, NULL);
    SurfacePoint point = {.row = mote_select(ir, keeps, row, alias)};
    point.weights[1] = mote_apply(ir, MOTE_OP_mul, reach, u.parts[2]);
    point.weights[0] = mote_apply(ir, MOTE_OP_sub, reach, point.weights[1]);
    return point;
}

// Interpolates by differences, so that a value that all three corners share comes out exactly.
static Value interpolate(Lowering *lowering, const Table *mesh, MoteMeshColumn first, SurfacePoint point) {
    IrGraph *ir = lowering->ir;
    Value origin = read_column(lowering, mesh, first, point.row);
    Value value = origin;
    for (uint32_t i = 0; i < 2; i++) {
        Value edge = mote_vec_op(ir, MOTE_OP_sub, read_column(lowering, mesh, first + 1 + i, point.row), origin);
        value = mote_vec_op(ir, MOTE_OP_add, value, mote_vec_op(ir, MOTE_OP_mul, edge, mote_scalar(point.weights[i])));
    }
    return value;
}

// Returns the unit normal of a triangle's plane, on the side from which its corners run anticlockwise.
static Value face_normal(Lowering *lowering, const Table *mesh, Node *row) {
    IrGraph *ir = lowering->ir;
    Value origin = read_column(lowering, mesh, MOTE_MESH_POSITION, row);
    Value edges[2];
    for (uint32_t i = 0; i < 2; i++) {
        edges[i] = mote_vec_op(ir, MOTE_OP_sub, read_column(lowering, mesh, MOTE_MESH_POSITION + 1 + i, row), origin);
    }
    return mote_normalize(ir, mote_cross(ir, edges[0], edges[1]));
}

Value mote_mesh_method(Lowering *lowering, const Table *mesh, const Syntax *call, const char *method) {
    assert(mesh->record->kind == MOTE_TABLE_MESH);
    enum { POINT, NORMAL, UV };
    static const char *const names[] = {"point", "normal", "uv", "face_normal", NULL};
    Suggestion suggestion = mote_begin_suggestion(lowering->compiler, method);
    uint32_t index = mote_find_word(names, &suggestion);
    if (index == MOTE_NONE) {
        mote_suggest(&suggestion, "raycast");
        mote_unknown_name(lowering->compiler, call->location, "function", &suggestion);
        return MOTE_NO_VALUE;
    }
    Value u = mote_only_argument(lowering, call, mote_floats(3));
    if (!mote_is_value(u)) {
        return u;
    }
    SurfacePoint point = pick_point(lowering, mesh, u);
    switch (index) {
    case POINT: return interpolate(lowering, mesh, MOTE_MESH_POSITION, point);
    case NORMAL: return mote_normalize(lowering->ir, interpolate(lowering, mesh, MOTE_MESH_NORMAL, point));
    case UV: return interpolate(lowering, mesh, MOTE_MESH_UV, point);
    default: return face_normal(lowering, mesh, point.row);
    }
}
