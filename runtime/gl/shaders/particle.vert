// Places a vertex of a sprite, mesh or ribbon. Before this text, pass.c defines what kind of renderer it is for, and
// gives each field of the records a name: Transform.X is in_Transform_X.

uniform mat4 view;
uniform mat4 projection;
uniform float viewport_height;
uniform bool mote_is_clockwise; // The fronts of triangles wind clockwise on the screen, unless a mesh is inside out.
uniform mat3 mote_space; // From Mote's axes and unit, which a mesh has, to those of the records.

// particle.frag says why some of these are interpolated at the centroid.
out vec2 uv;
centroid out vec2 mote_covered_uv;
centroid out vec3 normal;
centroid out vec4 color;
out float coverage;
flat out vec3 frames; // The flipbook's frame, the next frame, and the blend between them.
flat out int mote_is_mirrored;

#if MESHES && !EXPANDED
layout(location = 0) in vec3 mesh_position;
layout(location = 1) in vec3 mesh_normal;
layout(location = 2) in vec2 mesh_uv;
#endif

// A particle narrower than this would flicker as it crosses pixels, so it is drawn wider and fainter.
const float MIN_PIXELS = 3;

vec3 widen(vec3 axis, vec3 centre) {
#if !OPAQUE
    float w = (projection * (view * vec4(centre, 1))).w;
    float least = MIN_PIXELS * 2 * w / (abs(projection[1][1]) * viewport_height);
    float share = least > 0 ? min(length(axis) / least, 1) : 1;
    coverage *= share;
    axis = share > 0 ? axis / share : axis;
#endif
    return axis;
}

void main() {
    coverage = 1;
    normal = vec3(0);
    color = in_Color;
    bool is_mirrored = mote_is_clockwise;
#if EXPANDED
    vec3 position = in_Vertex_Position;
    uv = in_Vertex_UV;
#if MESHES
    normal = in_Vertex_Normal;
#endif
#elif MESHES
    mat3 axes = mat3(in_Transform_X, in_Transform_Y, in_Transform_Z) * mote_space;
    vec3 x = axes[0], y = axes[1], z = axes[2];
    vec3 position = in_Position + axes * mesh_position;
    // The cofactors are the inverse transpose times the determinant, and exist even for a flattened mesh.
    mat3 cofactors = mat3(cross(y, z), cross(z, x), cross(x, y));
    bool is_inside_out = dot(x, cofactors[0]) < 0;
    normal = normalize(cofactors * (is_inside_out ? -mesh_normal : mesh_normal));
    is_mirrored = is_mirrored != is_inside_out;
    uv = mesh_uv;
#elif RIBBONS
    uv = vec2(in_U, gl_VertexID & 1);
    vec3 position = in_Position + widen(in_Transform_X, in_Position) * (uv.y - 0.5);
#else
    uv = vec2(gl_VertexID & 1, 1 - (gl_VertexID >> 1)); // The corners come in the order of the expanded form.
    vec3 position = in_Position + widen(in_Transform_X, in_Position) * (uv.x - 0.5) +
                    widen(in_Transform_Y, in_Position) * (0.5 - uv.y);
#endif

#if FLIPBOOK && !RIBBONS
    frames = vec3(in_Flipbook_Frame, in_Flipbook_Next, in_Flipbook_Blend);
#else
    frames = vec3(0);
#endif
    forward_streams();
    mote_covered_uv = uv;
    mote_is_mirrored = int(is_mirrored);
    gl_Position = projection * (view * vec4(position, 1));
#if RIBBONS && !EXPANDED
    gl_Position = this_Ribbon_Joined > 0 ? gl_Position : vec4(2, 2, 2, 1);
#endif
}
