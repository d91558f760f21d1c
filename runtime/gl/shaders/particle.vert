// Places a vertex of a sprite, mesh, ribbon or decal. Before this text, pass.c defines what kind of renderer it is for,
// and gives each field of the records a name: Transform.X is in_Transform_X.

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
#if DECALS
out vec3 mote_box_position;
flat out mat3x4 mote_to_decal; // Its columns are the rows of the matrix from the camera's space to the decal's.
#elif LIT
centroid out vec3 mote_position;
#endif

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

#if DECALS
// Returns a vertex of the far sides of the box, which cover it once even if the camera is inside. The other sides
// shrink to a point.
vec3 box_vertex() {
    mote_to_decal = transpose(inverse(view)) * mat3x4(in_WorldToDecal_X, in_WorldToDecal_Y, in_WorldToDecal_Z);
    int face = gl_VertexID / 6, axis = face / 2, corner = (0x312210 >> 4 * (gl_VertexID % 6)) & 3;
    vec3 own = vec3(0);
    own[axis] = (face & 1) - 0.5;
    own[(axis + 1) % 3] = (corner & 1) - 0.5;
    own[(axis + 2) % 3] = (corner >> 1) - 0.5;
    float to_camera = projection[2][3] != 0 ? mote_to_decal[axis].w - own[axis] : mote_to_decal[axis].z;
    own *= to_camera * own[axis] < 0 ? 1 : 0;
    return in_Position + mat3(in_Transform_X, in_Transform_Y, in_Transform_Z) * own;
}
#endif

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
#elif DECALS
    vec3 position = box_vertex();
    mote_box_position = (view * vec4(position, 1)).xyz;
    uv = vec2(0);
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
#if DECALS
    gl_Position.z = 0; // The box is not tested for depth, and the far plane must not cut it.
#elif LIT
    mote_position = position;
#endif
#if RIBBONS && !EXPANDED
    gl_Position = this_Ribbon_Joined > 0 ? gl_Position : vec4(2, 2, 2, 1);
#endif
}
