// Skins a vertex with the same matrices that Mote is given. The level has one joint, which does not move.

uniform mat4 view, projection;
uniform mat4x3 joints[13];

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in int in_surface;
layout(location = 3) in ivec2 in_joints;
layout(location = 4) in float in_blend;

out vec3 position, rest_position, normal, to_eye;
out vec4 clip_position;
flat out int surface;

void main() {
    mat4x3 skin = joints[in_joints.x] * (1 - in_blend) + joints[in_joints.y] * in_blend;
    rest_position = in_position;
    position = skin * vec4(in_position, 1);
    normal = skin * vec4(in_normal, 0);
    surface = in_surface;
    vec4 seen = view * vec4(position, 1);
    to_eye = -seen.xyz * mat3(view);
    gl_Position = clip_position = projection * seen;
}
