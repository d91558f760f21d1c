// Blurs a picture while halving or doubling its size.

uniform sampler2D image;
uniform float exposure; // 0, except when reading the scene, of which only the light beyond white is kept.
uniform float reach; // The distance between taps, in texels.
uniform float weight;

in vec2 uv;
out vec4 result;

vec3 tap(float x, float y) {
    vec3 light = min(texture(image, uv + vec2(x, y) * reach / vec2(textureSize(image, 0))).rgb, 6e4);
    if (exposure > 0) {
        light = min(light * exposure, 6e4);
        light *= 1 - 1 / max(max(light.r, light.g), max(light.b, 1));
    }
    return light;
}

void main() {
    vec3 corners = tap(-1, -1) + tap(1, -1) + tap(-1, 1) + tap(1, 1);
    vec3 sides = tap(-1, 0) + tap(1, 0) + tap(0, -1) + tap(0, 1);
    result = vec4(weight * (corners + 2 * sides + 4 * tap(0, 0)) / 16, 0);
}
