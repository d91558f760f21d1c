// The lights of a draw list, for mote-gl's own shaders and for a host's. lights.c sets the uniforms.

uniform vec3 mote_ambient;
uniform int mote_light_count;
uniform float mote_light_unit; // The length of the host's unit, in metres.
// Each light has its position and radius; its colour and its cone's offset; and its axis times its cone's scale.
uniform vec4 mote_light_data[3 * 64];

// Returns the light that one of the lights gives to a surface that faces it, and the unit vector toward that light.
vec3 mote_light(int index, vec3 position, out vec3 direction) {
    vec4 sphere = mote_light_data[3 * index];
    vec4 color = mote_light_data[3 * index + 1];
    vec3 to_light = sphere.xyz - position;
    float square = dot(to_light, to_light);
    direction = to_light * inversesqrt(max(square, 1e-20));
    float reach = square / (sphere.w * sphere.w);
    float window = max(1 - reach * reach, 0);
    float cone = clamp(color.w - dot(mote_light_data[3 * index + 2].xyz, direction), 0, 1);
    return color.rgb * (window * window * cone * cone / (square * mote_light_unit * mote_light_unit + 0.04));
}

// Returns the sum of all lights on a matte surface. With a normal of zero, as for smoke, every light counts in full.
vec3 mote_diffuse(vec3 position, vec3 normal) {
    vec3 sum = vec3(0);
    float scattered = normal == vec3(0) ? 1 : 0;
    for (int i = 0; i < mote_light_count; i++) {
        vec3 direction;
        vec3 light = mote_light(i, position, direction);
        sum += light * max(dot(normal, direction), scattered);
    }
    return sum;
}
