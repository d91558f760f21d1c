// The methods of a mesh, which turn three random numbers into a uniformly distributed point on its surface. Walker's
// alias method picks the triangle with no search and no loop, so calls with the same numbers share all their work.
#include "vm/mesh.h"
#include "compiler/lower/lower.h"

// What the methods share

Value mote_read_mesh(Lowering *lowering, const Table *mesh, uint32_t column, Node *row) {
    mote_use_column(lowering->model, mesh, mesh->columns.all.items[column]);
    return mote_read_row(lowering, mesh, mesh->columns.all.items[column], row);
}

// Interpolates by differences, so that a value that all three corners share comes out exactly.
Value mote_interpolate_corners(IrGraph *ir, SurfacePoint point, CornerValue *at_corner, const void *context) {
    Value origin = at_corner(context, 0);
    Value value = origin;
    for (uint32_t i = 0; i < 2; i++) {
        Value edge = mote_vec_op(ir, MOTE_OP_sub, at_corner(context, 1 + i), origin);
        value = mote_vec_op(ir, MOTE_OP_add, value, mote_vec_op(ir, MOTE_OP_mul, edge, mote_scalar(point.weights[i])));
    }
    return value;
}

Node *mote_lower_mesh_arguments(Lowering *lowering, const Syntax *call, Value *points, uint32_t count) {
    if (!mote_check_arguments(lowering, call, count, count + 1)) {
        return NULL;
    }
    bool are_valid = true;
    for (uint32_t i = 0; i < count; i++) {
        points[i] = mote_lower_as(lowering, call->arguments.items[i], mote_floats(3));
        are_valid &= mote_is_value(points[i]);
    }
    const Syntax *posed = call->arguments.count > count ? call->arguments.items[count] : NULL;
    if (posed && posed->kind == SYNTAX_ARGUMENT && !mote_streq(posed->name, "posed")) {
        mote_unknown_name(lowering->compiler, posed->location, "input",
                          &(Suggestion){.name = posed->name, .nearest = "posed"});
        return NULL;
    }
    Value is_posed =
        posed ? mote_lower_as(lowering, posed->kind == SYNTAX_ARGUMENT ? posed->value : posed, (MoteType){MOTE_BOOL, 1})
              : mote_scalar(mote_bool(lowering->ir, true));
    return are_valid && mote_is_value(is_posed) ? is_posed.parts[0] : NULL;
}

uint32_t mote_choose_member(Lowering *lowering, const Syntax *call, const char *const *names, const char **member,
                            SourceLocation location) {
    size_t size = strcspn(*member, ".");
    if (size == 0) {
        mote_error_at(lowering->compiler, location, "a dot and a name must follow '%s(...)': %s", call->name,
                      mote_list_choices(lowering->heap, names));
        return MOTE_NONE;
    }
    Suggestion suggestion = mote_begin_suggestion(lowering->compiler, mote_copy(lowering->heap, *member, size));
    uint32_t index = mote_find_word(names, &suggestion);
    if (index == MOTE_NONE) {
        mote_unknown_name(lowering->compiler, location, "member", &suggestion);
    }
    *member += size + ((*member)[size] == '.');
    return index;
}

// Random points

// u.x picks a row, and u.y chooses between that row and its alias. Then u.z and the unused part of u.y pick the point.
static SurfacePoint pick_point(Lowering *lowering, const Table *mesh, Value u) {
    IrGraph *ir = lowering->ir;
    Node *one = mote_float(ir, 1);
    u = mote_vec_op(ir, MOTE_OP_saturate, u, MOTE_NO_VALUE);
    Node *count = mote_row_count(lowering, mesh);
    Node *last = mote_apply(ir, MOTE_OP_int_sub, count, mote_int(ir, 1));
    Node *scaled = mote_apply(ir, MOTE_OP_mul, u.parts[0], mote_apply(ir, MOTE_OP_to_float, count, NULL));
    Node *row = mote_apply(ir, MOTE_OP_int_min, mote_apply(ir, MOTE_OP_to_int, scaled, NULL), last);

    Node *share = mote_read_mesh(lowering, mesh, MOTE_MESH_SHARE, row).parts[0];
    Node *alias = mote_read_mesh(lowering, mesh, MOTE_MESH_ALIAS, row).parts[0];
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

typedef struct Corners {
    Lowering *lowering;
    const Table *mesh;
    MoteMeshColumn first;
    Node *row;
} Corners;

static Value read_corner(const void *context, uint32_t corner) {
    const Corners *corners = context;
    return mote_read_mesh(corners->lowering, corners->mesh, corners->first + corner, corners->row);
}

static Value interpolate(Lowering *lowering, const Table *mesh, MoteMeshColumn first, SurfacePoint point) {
    return mote_interpolate_corners(lowering->ir, point, read_corner, &(Corners){lowering, mesh, first, point.row});
}

// Returns the unit normal of a triangle's plane, on the side from which its corners run anticlockwise.
static Value face_normal(Lowering *lowering, const Table *mesh, Node *row) {
    IrGraph *ir = lowering->ir;
    Value origin = mote_read_mesh(lowering, mesh, MOTE_MESH_POSITION, row);
    Value edges[2];
    for (uint32_t i = 0; i < 2; i++) {
        edges[i] =
            mote_vec_op(ir, MOTE_OP_sub, mote_read_mesh(lowering, mesh, MOTE_MESH_POSITION + 1 + i, row), origin);
    }
    return mote_normalize(ir, mote_cross(ir, edges[0], edges[1]));
}

Value mote_mesh_method(Lowering *lowering, const Table *mesh, const Syntax *call, const char *method) {
    assert(mesh->record->kind == MOTE_TABLE_MESH);
    enum { POINT, NORMAL, UV, PLACE };
    static const char *const names[] = {"point", "normal", "uv", "place", "face_normal", NULL};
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
    case PLACE:
        return (Value){
            mote_floats(3),
            {mote_apply(lowering->ir, MOTE_OP_to_float, point.row, NULL), point.weights[0], point.weights[1]}};
    default: return face_normal(lowering, mesh, point.row);
    }
}
