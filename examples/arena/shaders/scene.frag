// Shades the level, the hero and the sky with patterns, so that they need no textures. The text of
// mote_gl_lights_source() comes before this, and gives it the lights of the effects.

const int PAVING = 0, STONE = 1, BRONZE = 2, CINDER = 3, SKY = 4;
const vec3 MOON = normalize(vec3(-0.2, 0.7, 0.5));

uniform float eaves; // All that has a lower z is under the roof.
uniform bool is_mirrored;
uniform sampler2D mirror;

in vec3 position, rest_position, normal, to_eye;
in vec4 clip_position;
flat in int surface;
out vec4 result;

float hash(vec2 p) {
    uvec2 bits = uvec2(ivec2(p)) * uvec2(1597334673u, 3812015801u);
    return float((bits.x ^ bits.y) * 1597334673u) / 4294967296.0;
}

float noise(vec2 p) {
    vec2 cell = floor(p), t = smoothstep(0, 1, fract(p));
    return mix(mix(hash(cell), hash(cell + vec2(1, 0)), t.x), mix(hash(cell + vec2(0, 1)), hash(cell + 1), t.x), t.y);
}

float fractal(vec2 p) { return 0.55 * noise(p) + 0.3 * noise(2.7 * p + 5) + 0.15 * noise(7.1 * p + 9); }

struct Material {
    vec3 albedo, specular, glow, normal;
    float shininess;
    float puddle; // From 0, where it is merely wet, to 1.
};

// Lays courses of blocks over the plane of two axes. Each block has a shade, a tilt and bevelled edges.
Material masonry(vec3 across, vec3 along, vec2 size, vec3 color) {
    vec2 place = vec2(dot(position, across), dot(position, along));
    vec2 at = place / size;
    at.x += 0.5 * floor(at.y) + 0.3 * hash(floor(at.yy));
    vec2 block = floor(at), inside = fract(at) - 0.5;
    vec2 margin = (0.5 - abs(inside)) * size - 0.012 * noise(9 * place);
    float face = smoothstep(-0.004, 0.012, min(margin.x, margin.y));
    vec2 tilt = 0.45 * sign(inside) * (1 - smoothstep(0, 0.035, margin)) +
                0.1 * (vec2(hash(block + 7), hash(block + 3)) - 0.5) +
                0.22 * (vec2(fractal(11 * place), fractal(11 * place + 40)) - 0.5);
    vec3 albedo = color * (0.6 + 0.6 * hash(block)) * (0.35 + 1.3 * fractal(1.7 * place)) * mix(0.3, 1, face);
    return Material(albedo, vec3(0.03 * face), vec3(0), normalize(normal + tilt.x * across + tilt.y * along), 40, 0);
}

Material material(float shelter) {
    if (surface == PAVING) {
        Material paving = masonry(vec3(1, 0, 0), vec3(0, 0, 1), vec2(0.9, 0.6), vec3(0.2, 0.2, 0.21));
        paving.puddle = smoothstep(0.3, 0.46, fractal(0.45 * position.xz + 3)) * (1 - shelter);
        paving.albedo *= mix(0.36 - 0.27 * paving.puddle, 1.2, shelter);
        paving.specular *= (1 - shelter) * (1 - paving.puddle);
        paving.normal = mix(paving.normal, normal, 0.85 * paving.puddle);
        return paving;
    }
    if (surface == STONE) {
        vec3 across = abs(normal.x) > 0.7 ? vec3(0, 0, 1) : vec3(1, 0, 0);
        vec3 along = abs(normal.y) > 0.7 ? vec3(0, 0, 1) : vec3(0, 1, 0);
        return masonry(across, along, vec2(0.62, 0.3), vec3(0.3, 0.3, 0.27));
    }
    if (surface == BRONZE) {
        vec3 bronze = vec3(0.8, 0.42, 0.13) * (0.4 + fractal(5 * position.yz));
        return Material(0.4 * bronze, 0.4 * bronze, vec3(0), normal, 14, 0);
    }
    vec2 skin = 13 * vec2(rest_position.x + 0.8 * rest_position.z, 0.6 * rest_position.y);
    float crack = 1 - smoothstep(0, 0.05, abs(fractal(skin) - 0.5));
    return Material(vec3(0.004), vec3(0), vec3(2.2, 0.3, 0.02) * crack * crack, normalize(normal), 1, 0);
}

vec3 shade(Material m, vec3 eye, float shelter) {
    float sky = (0.45 + 0.2 * m.normal.y + 0.8 * max(dot(m.normal, MOON), 0)) * (1 - 0.85 * shelter);
    vec3 color = m.glow + m.albedo * mote_ambient * sky;
    for (int i = 0; i < mote_light_count; i++) {
        vec3 direction;
        vec3 light = mote_light(i, position, direction) * max(dot(m.normal, direction), 0);
        float highlight = pow(max(dot(m.normal, normalize(direction + eye)), 0), m.shininess) * m.shininess / 4;
        color += light * (m.albedo + m.specular * highlight);
    }
    return color;
}

// Wet stone smears what it reflects up and down the screen. A puddle hardly does.
vec3 reflection(Material m, vec3 eye) {
    vec2 at = 0.5 + 0.5 * clip_position.xy / clip_position.w + vec2(0.04, 0.16) * m.normal.xz;
    vec3 sum = vec3(0);
    for (int i = -3; i <= 3; i++) {
        sum += textureLod(mirror, at + vec2(0, i * mix(0.011, 0.0015, m.puddle)), 2.2 * (1 - m.puddle)).rgb;
    }
    return sum / 7 * mix(0.5, 1, m.puddle) * mix(0.25, 1, pow(1 - eye.y, 3));
}

vec3 clouds(vec3 direction) {
    float cover = fractal(2.5 * direction.xz / (abs(direction.y) + 0.25));
    return mote_ambient * (0.1 + 1.6 * cover * cover * cover + 0.3 * exp(-5 * abs(direction.y)));
}

void main() {
    if (is_mirrored && position.y < 0.001) {
        discard;
    }
    vec3 eye = normalize(to_eye);
    if (surface == SKY) {
        result = vec4(clouds(-eye), 1);
        return;
    }
    float shelter = 1 - smoothstep(eaves - 0.9, eaves + 0.1, position.z + 0.3 * noise(2 * position.xz) - 0.15);
    Material m = material(shelter);
    vec3 color = shade(m, eye, shelter);
    if (surface == PAVING) {
        color += reflection(m, eye) * (1 - shelter);
    }
    result = vec4(mix(0.22 * mote_ambient, color, exp(-0.018 * length(to_eye))), 1);
}
