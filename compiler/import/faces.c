// Triangulates faces by ear clipping.
//
// A face is projected onto a coordinate plane. An ear is a convex corner whose triangle with its two neighbours
// contains no other corner; clipping it emits that triangle and leaves a smaller polygon. Every corner of a convex face
// is an ear, so it becomes a fan with no tests. A concave face takes up to cubic time, which MAX_WORK bounds.
#include "compiler/import/faces.h"

#include <assert.h>
#include <math.h>

#include "vm/mesh.h"

// The limit on Faces.work. It takes about a second, and is enough for a concave face of 10,000 corners.
enum { MAX_WORK = 1 << 28 };

// A row of a mesh, up to the last column that a file can give.
typedef struct MeshRow {
    MoteTriangle triangle;
    uint32_t surface;
    uint32_t joints[3][INFLUENCES];
    float weights[3][INFLUENCES];
    float colors[3][4];
} MeshRow;

static size_t row_size(const Faces *faces) {
    return faces->keeps_all_columns ? sizeof(MeshRow) : offsetof(MeshRow, joints);
}

Corner *mote_add_corner(Faces *faces) {
    if (faces->corner_count == faces->corner_capacity) {
        faces->corners = mote_grow(&faces->import->compiler->import_heap, faces->corners, faces->corner_capacity++,
                                   sizeof *faces->corners);
    }
    Corner *corner = &faces->corners[faces->corner_count++];
    *corner = (Corner){.color = {1, 1, 1, 1}};
    return corner;
}

void mote_color_corner(Corner *corner, const double levels[4], bool srgb) {
    for (int i = 0; i < MOTE_CHANNELS; i++) {
        float level = levels[i] == 1 ? 1 : (float)mote_decode_color(levels[i], srgb && i != MOTE_ALPHA);
        corner->color[i] = isfinite(level) ? level : 1;
    }
}

// A face on the coordinate plane where its area is largest, with the axes ordered so that it runs anticlockwise.
typedef struct Projection {
    Corner *corners;
    uint32_t x_axis;
    uint32_t y_axis;
} Projection;

// Returns twice the area of the projected triangle, which is negative if it runs clockwise.
static double signed_area(const Projection *projection, uint32_t a, uint32_t b, uint32_t c) {
    const float *from = projection->corners[a].position;
    const float *first = projection->corners[b].position;
    const float *second = projection->corners[c].position;
    uint32_t x = projection->x_axis;
    uint32_t y = projection->y_axis;
    return ((double)first[x] - from[x]) * ((double)second[y] - from[y]) -
           ((double)first[y] - from[y]) * ((double)second[x] - from[x]);
}

static Projection project_face(const Faces *faces) {
    Projection best = {faces->corners, 0, 1};
    double largest = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        Projection view = {faces->corners, axis, (axis + 1) % 3};
        double area = 0;
        for (uint32_t i = 2; i < faces->corner_count; i++) {
            area += signed_area(&view, 0, i - 1, i);
        }
        if (fabs(area) > largest) {
            largest = fabs(area);
            best = area > 0 ? view : (Projection){faces->corners, view.y_axis, view.x_axis};
        }
    }
    return best;
}

static bool is_coincident(const Corner *a, const Corner *b) {
    return a->position[0] == b->position[0] && a->position[1] == b->position[1] && a->position[2] == b->position[2];
}

// Returns whether the triangle of `tip` and its two neighbours lies inside the face. A face with a hole visits some
// positions twice, so a corner that coincides with one of the triangle's own does not block it.
static bool is_ear(Faces *faces, const Projection *projection, uint32_t tip) {
    const Corner *corners = faces->corners;
    uint32_t before = corners[tip].previous;
    uint32_t after = corners[tip].next;
    double area = signed_area(projection, before, tip, after);
    faces->work++;
    for (uint32_t other = corners[after].next; area > 0 && other != before; other = corners[other].next) {
        faces->work++;
        if (signed_area(projection, after, before, other) >= 0 && signed_area(projection, before, tip, other) >= 0 &&
            signed_area(projection, tip, after, other) >= 0 && !is_coincident(&corners[other], &corners[before]) &&
            !is_coincident(&corners[other], &corners[tip]) && !is_coincident(&corners[other], &corners[after])) {
            return false;
        }
    }
    return area >= 0;
}

static void clip_ear(Faces *faces, const Projection *projection, uint32_t tip) {
    Corner *corners = projection->corners;
    const uint32_t order[3] = {corners[tip].previous, tip, corners[tip].next};
    corners[order[0]].next = order[2];
    corners[order[2]].previous = order[0];

    MeshRow row = {.surface = faces->surface};
    MoteTriangle *triangle = &row.triangle;
    faces->has_surfaces |= row.surface != 0;
    for (uint32_t i = 0; i < 3; i++) {
        const Corner *corner = &corners[order[i]];
        memcpy(triangle->positions[i], corner->position, sizeof corner->position);
        bool has_normal = isfinite(corner->normal[0] + corner->normal[1] + corner->normal[2]);
        memcpy(triangle->normals[i], has_normal ? corner->normal : (const float[3]){0}, sizeof corner->normal);
        bool has_uv = isfinite(corner->uv[0]) && isfinite(corner->uv[1]);
        if (!has_uv) {
            mote_import_warning(faces->import, "texture coordinates that are not finite are read as zero");
        }
        triangle->uvs[i][0] = has_uv ? corner->uv[0] : 0;
        triangle->uvs[i][1] = has_uv ? 1 - corner->uv[1] : 1;
        memcpy(row.joints[i], corner->joints, sizeof corner->joints);
        memcpy(row.weights[i], corner->weights, sizeof corner->weights);
        memcpy(row.colors[i], corner->color, sizeof corner->color);
        faces->has_weights |= corner->weights[0] > 0;
        for (int channel = 0; channel < MOTE_CHANNELS; channel++) {
            faces->has_colors |= corner->color[channel] != 1;
        }
    }
    faces->rows = mote_grow(&faces->import->compiler->import_heap, faces->rows, faces->triangle_count, row_size(faces));
    memcpy(faces->rows + faces->triangle_count++ * row_size(faces), &row, row_size(faces));
}

bool mote_end_face(Faces *faces) {
    if (faces->corner_count < 3) {
        mote_import_warning(faces->import, "faces with fewer than 3 corners are left out");
        faces->corner_count = 0;
        return true;
    }
    Projection projection = project_face(faces);
    uint32_t count = faces->corner_count;
    faces->corner_count = 0;
    if (count - 2 > MOTE_MAX_ROWS - faces->triangle_count) {
        return mote_import_error(faces->import, "it has more triangles than the limit of %d", MOTE_MAX_ROWS);
    }
    bool is_convex = true;
    for (uint32_t i = 0; i < count; i++) {
        Corner *corner = &faces->corners[i];
        corner->previous = (i + count - 1) % count;
        corner->next = (i + 1) % count;
        // A corner that is given twice would hide the turn there.
        is_convex &= signed_area(&projection, corner->previous, i, corner->next) >= 0 &&
                     !is_coincident(corner, &faces->corners[corner->next]);
    }
    // A face that crosses itself can run out of ears. After a full round without one, a corner is clipped anyway.
    for (uint32_t tip = 1, tried = 0; count > 2; tip = faces->corners[tip].next) {
        if (is_convex || tried++ == count || is_ear(faces, &projection, tip)) {
            clip_ear(faces, &projection, tip);
            count--;
            tried = 0;
        }
        if (faces->work > MAX_WORK) {
            return mote_import_error(faces->import, "its concave faces are past the limit; triangulate it on export");
        }
    }
    return true;
}

bool mote_end_mesh(const Faces *faces) {
    uint32_t rows = faces->triangle_count;
    if (rows == 0) {
        return mote_import_error(faces->import, "it has no faces; to use just its vertices, declare it as 'points'");
    }
    uint32_t columns = faces->has_colors     ? MOTE_MESH_MOTION
                       : faces->has_weights  ? MOTE_MESH_COLOR
                       : faces->has_surfaces ? MOTE_MESH_JOINTS
                                             : MOTE_MESH_TRIANGLE_COLUMNS;
    assert(mote_mesh_slot(MOTE_MESH_MOTION) * sizeof(uint32_t) == sizeof(MeshRow));
    assert(mote_mesh_slot(columns) * sizeof(uint32_t) <= row_size(faces));
    uint32_t *data = mote_allocate_asset(faces->import, 1, (uint32_t[]){rows, 1, 1}, mote_mesh_columns(), columns);
    for (size_t row = 0; data && row < rows; row++) {
        for (size_t slot = 0; slot < faces->import->table->layout.slot_count; slot++) {
            memcpy(&data[slot * rows + row], faces->rows + row * row_size(faces) + slot * sizeof *data, sizeof *data);
        }
    }
    return data &&
           (mote_mesh_complete(data, rows, rows) > 0 || mote_import_error(faces->import, "its faces have no area"));
}
