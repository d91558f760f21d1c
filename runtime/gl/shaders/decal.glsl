// Finds the point of the scene that a fragment of a decal's box covers, from a copy of the depth buffer. This text
// comes before particle.frag, and gives it what particle.vert gives to other kinds.

uniform sampler2D mote_depths;
uniform vec2 mote_depth_map; // The factor and the offset that take a stored depth to the projection's.
uniform mat4 view;
uniform mat4 projection;

in vec3 mote_box_position; // In the camera's space, as are all points below.
flat in mat3x4 mote_to_decal;

vec2 uv;
vec2 mote_uv_dx, mote_uv_dy;
vec3 mote_position, normal;
float coverage;

// `ray` is a point of the pixel's line of sight.
vec3 mote_scene_point(vec3 ray, ivec2 pixel) {
    float stored = texelFetch(mote_depths, clamp(pixel, ivec2(0), textureSize(mote_depths, 0) - 1), 0).r;
    float depth = stored * mote_depth_map.x + mote_depth_map.y;
    vec3 from = projection[2][3] != 0 ? vec3(0) : ray;
    vec3 along = projection[2][3] != 0 ? ray : vec3(0, 0, -1);
    vec4 start = projection * vec4(from, 1);
    vec4 pace = projection * vec4(along, 0);
    return from + along * (depth * start.w - start.z) / (pace.z - depth * pace.w);
}

// Returns how the point moves from one pixel to the next. Of the two neighbours, the nearer is on the same surface.
vec3 mote_scene_slope(vec3 point, vec3 ray, vec3 ray_slope, ivec2 next) {
    vec3 after = mote_scene_point(ray + ray_slope, ivec2(gl_FragCoord.xy) + next) - point;
    vec3 before = point - mote_scene_point(ray - ray_slope, ivec2(gl_FragCoord.xy) - next);
    return dot(after, after) < dot(before, before) || isnan(before.z) ? after : before;
}

void mote_project() {
    vec3 ray = projection[2][3] != 0 ? mote_box_position / -mote_box_position.z : vec3(mote_box_position.xy, 0);
    vec3 ray_dx = dFdx(ray), ray_dy = dFdy(ray);
    float stored = texelFetch(mote_depths, ivec2(gl_FragCoord.xy), 0).r;
    vec3 point = mote_scene_point(ray, ivec2(gl_FragCoord.xy));
    vec3 place = vec4(point, 1) * mote_to_decal;
    if (stored <= 0 || stored >= 1 || !all(lessThanEqual(abs(place), vec3(0.5)))) {
        discard;
    }
    vec3 dx = mote_scene_slope(point, ray, ray_dx, ivec2(1, 0));
    vec3 dy = mote_scene_slope(point, ray, ray_dy, ivec2(0, 1));
    vec3 facing = normalize(cross(dx, dy));
    facing = faceforward(facing, projection[2][3] != 0 ? ray : vec3(0, 0, -1), facing);

    uv = vec2(0.5 + place.x, 0.5 - place.y);
    mote_uv_dx = (vec4(dx, 0) * mote_to_decal).xy;
    mote_uv_dy = (vec4(dy, 0) * mote_to_decal).xy;
    mote_position = (point - view[3].xyz) * mat3(view);
    normal = facing * mat3(view);
    // A decal fades out toward the ends of its box, and on a surface that it would be smeared along.
    coverage = smoothstep(0.1, 0.4, dot(facing, normalize(mote_to_decal[2].xyz))) *
               (1 - smoothstep(0.4, 0.5, abs(place.z)));
}
