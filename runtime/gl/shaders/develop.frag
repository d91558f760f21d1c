// Tone mapping: turns the linear light on the film into the sRGB levels of a picture.

uniform sampler2D image;
uniform sampler2D glow;
uniform float exposure;
uniform float bloom;
uniform bool soft_tone;
uniform bool top_first;
uniform vec4 background;

in vec2 uv;
out vec4 result;

const float KNEE = 0.8;

// Each channel eases off by itself, so that orange turns yellow as it brightens. Some of the excess spills into the
// others, so that even a pure colour ends in white.
vec3 soften(vec3 light) {
    light += 0.04 * dot(max(light - 1, 0), vec3(1));
    return min(light, KNEE) + (1 - KNEE) * (1 - exp(-max(light - KNEE, 0) / (1 - KNEE)));
}

vec3 encode_srgb(vec3 level) {
    return mix(12.92 * level, 1.055 * pow(level, vec3(1 / 2.4)) - 0.055, greaterThan(level, vec3(0.0031308)));
}

void main() {
    vec2 place = top_first ? vec2(uv.x, 1 - uv.y) : uv;
    vec4 scene = min(texelFetch(image, ivec2(place * vec2(textureSize(image, 0))), 0), 6e4);
    vec3 light = scene.rgb * exposure + (bloom > 0 ? bloom * texture(glow, place).rgb : vec3(0));
    vec4 picture = vec4(soft_tone ? soften(light) : light, scene.a);
    picture = clamp(picture + (1 - scene.a) * vec4(background.rgb * background.a, background.a), 0, 1);
    picture.a = max(max(picture.r, picture.g), max(picture.b, picture.a));
    result = vec4(encode_srgb(picture.rgb / max(picture.a, 1e-6)), picture.a);
}
