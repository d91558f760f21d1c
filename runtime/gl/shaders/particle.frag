// Colours a fragment of a sprite, mesh or ribbon, and outputs it with premultiplied alpha.

uniform sampler2D image;
uniform vec2 tiles; // The flipbook's columns and rows.
uniform mat4 view;

in vec2 uv;
in vec3 normal;
in vec4 color;
in float coverage;
flat in vec3 frames;

out vec4 result;

vec4 material(vec4 color, vec2 uv);

// Stays half a texel inside the tile, so that its neighbours do not bleed in.
vec4 read_tile(float frame) {
    vec2 tile = vec2(int(frame) % int(tiles.x), int(frame) / int(tiles.x));
    vec2 margin = min(0.5 * tiles / vec2(textureSize(image, 0)), 0.5);
    return textureGrad(image, (tile + clamp(uv, margin, 1 - margin)) / tiles, dFdx(uv) / tiles, dFdy(uv) / tiles);
}

// Stands in for a texture: a round dot, or a ribbon's band.
vec4 soft_shape() {
    vec2 place = 2 * uv - 1;
    float inside = 1 - (RIBBONS != 0 ? place.y * place.y : dot(place, place));
#if OPAQUE
    if (RIBBONS == 0 && inside < 0) {
        discard;
    }
#endif
    float alpha = max(inside, 0) * max(inside, 0);
    return PREMULTIPLIED != 0 ? vec4(alpha) : vec4(1, 1, 1, alpha);
}

vec4 surface() {
#if TEXTURED
    vec4 texel = FLIPBOOK != 0 ? mix(read_tile(frames.x), read_tile(frames.y), frames.z) : texture(image, uv);
#if !OPAQUE && !PREMULTIPLIED
    // Texels are premultiplied, so that transparent ones do not tint the filter.
    texel.rgb /= max(texel.a, 1e-4);
#endif
    return texel;
#elif MESHES
    return vec4(1);
#else
    return soft_shape();
#endif
}

// The light is a lamp over the camera's left shoulder, and the sky. Both sides of a triangle are lit alike.
float light() {
    vec3 facing = mat3(view) * normal * inversesqrt(max(dot(normal, normal), 1e-12));
    facing = gl_FrontFacing ? facing : -facing;
    return 0.2 + 0.08 * facing.y + 0.75 * max(dot(facing, normalize(vec3(-0.45, 0.6, 0.66))), 0);
}

void main() {
    vec4 shade = surface() * color;
#if MESHES && !ADDITIVE
    shade.rgb *= light();
#endif
#if MATERIAL
    shade = material(shade, uv);
#endif
    // One NaN or infinity would spread over the whole picture with the bloom.
    shade = clamp(mix(shade, vec4(0), isnan(shade)), vec4(0), vec4(1e4, 1e4, 1e4, ADDITIVE != 0 ? 1e4 : 1));
#if OPAQUE
    result = vec4(shade.rgb, 1);
#elif PREMULTIPLIED
    result = shade * coverage;
#else
    result = vec4(min(shade.rgb * shade.a, 1e4), ADDITIVE != 0 ? 0 : shade.a) * coverage;
#endif
}
