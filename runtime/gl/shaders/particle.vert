// Places a vertex of a sprite, mesh or ribbon. Before this text, pass.c defines what kind of renderer it is for, and
// gives each field of the records a name: Transform.X is in_Transform_X.

uniform mat4 view;
uniform mat4 projection;
uniform float viewport_height;

out vec2 uv;
out vec3 normal;
out vec4 color;
out float coverage;
flat out vec3 frames; // The flipbook's frame, the next frame, and the blend between them.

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
#if EXPANDED
    vec3 position = in_Vertex_Position;
    uv = in_Vertex_UV;
#if MESHES
    normal = in_Vertex_Normal;
#endif
#elif MESHES
    vec3 x = in_Transform_X, y = in_Transform_Y, z = in_Transform_Z;
    vec3 position = in_Position + mat3(x, y, z) * mesh_position;
    normal = normalize(mat3(cross(y, z), cross(z, x), cross(x, y)) * mesh_normal);
    uv = mesh_uv;
#elif RIBBONS
    uv = vec2(in_U, gl_VertexID & 1);
    vec3 position = in_Position + widen(in_Transform_X, in_Position) * (uv.y - 0.5);
#else
    uv = vec2(gl_VertexID >> 1, gl_VertexID & 1);
    vec3 position = in_Position + widen(in_Transform_X, in_Position) * (uv.x - 0.5) +
                    widen(in_Transform_Y, in_Position) * (0.5 - uv.y);
#endif

#if FLIPBOOK && !RIBBONS
    frames = vec3(in_Flipbook_Frame, in_Flipbook_Next, in_Flipbook_Blend);
#else
    frames = vec3(0);
#endif
    forward_streams();
    gl_Position = projection * (view * vec4(position, 1));
#if RIBBONS && !EXPANDED
    gl_Position = this_Ribbon_Joined > 0 ? gl_Position : vec4(2, 2, 2, 1);
#endif
}
