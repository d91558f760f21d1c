// Colours a fragment of a sprite, mesh, ribbon or decal, and outputs it with premultiplied alpha.
//
// A material is compiled after this text, in the same scope. The prefix `mote_` avoids clashes with a material's names.

uniform sampler2D image;
uniform vec2 tiles; // The flipbook's columns and rows.
uniform float mote_last_level;
uniform bool mote_is_premultiplied;

#if DECALS
#define mote_covered_uv uv
#else
uniform mat4 view;

// With multisampling, a triangle may cover samples of a pixel but not its centre. A value at the centre is then
// extrapolated, and for a triangle smaller than a pixel it lies far outside the range of the vertices' values. A value
// at the centroid is always in that range, but centroids are unevenly spaced, and so of no use for derivatives.
in vec2 uv;
centroid in vec2 mote_covered_uv;
centroid in vec3 normal;
#if LIT
centroid in vec3 mote_position;
#endif
// This is clamped instead, since it must stay exactly 1 on large particles. At a centroid of a tilted triangle, Mesa's
// llvmpipe is off by a few percent even for a constant.
in float coverage;
#define mote_uv_dx dFdx(uv)
#define mote_uv_dy dFdy(uv)
#endif
centroid in vec4 color;
flat in vec3 frames;
flat in int mote_is_mirrored;

out vec4 result;

vec4 material(vec4 color, vec2 uv);

// A mirror reverses a triangle's winding, but does not change which side is its front. The macro serves materials too.
bool mote_is_front() {
    return gl_FrontFacing != bool(mote_is_mirrored);
}
#define gl_FrontFacing mote_is_front()

// The centroid is used along an axis of the texture that spans fewer pixels than this. Otherwise the pixel's centre is
// better, because it shows no seam between triangles, and keeps the light of a moving particle steady.
const float MOTE_CENTROID_PIXELS = 2.5;

vec2 mote_surface_uv() {
    vec2 per_pixel = sqrt(mote_uv_dx * mote_uv_dx + mote_uv_dy * mote_uv_dy);
    return mix(uv, mote_covered_uv, greaterThan(per_pixel * MOTE_CENTROID_PIXELS, vec2(1)));
}

// Filters one mip level of a tile, from the texels that flipbook.h says it owns.
vec4 mote_read_level(vec2 tile, vec2 at, float level) {
    vec2 size = vec2(textureSize(image, 0) >> int(level));
    // The halves keep the rounding of a quotient from moving it past a whole number.
    vec2 first = ceil((tile * size - 0.5) / tiles);
    vec2 count = floor(((tile + 1) * size + 0.5) / tiles) - first;
    first = mix(first, floor((tile + 0.5) * size / tiles), lessThan(count, vec2(1)));
    count = max(count, 1);
    // The filter reaches half a texel, and a little more after rounding.
    vec2 margin = min(vec2(0.5 + 1.0 / 256), 0.5 * count);
    return textureLod(image, (first + clamp(at * count, margin, count - margin)) / size, level);
}

// Trilinear filtering is done here, because each level needs a margin of its own.
vec4 mote_read_tile(float frame, vec2 at) {
    vec2 tile = vec2(int(frame) % int(tiles.x), int(frame) / int(tiles.x));
    vec2 texels = vec2(textureSize(image, 0)) / tiles;
    float footprint = max(length(mote_uv_dx * texels), length(mote_uv_dy * texels));
    float level = min(log2(max(footprint, 1)), mote_last_level);
    return mix(mote_read_level(tile, at, floor(level)), mote_read_level(tile, at, ceil(level)), fract(level));
}

// Stands in for a texture: a round dot, or a ribbon's band.
vec4 mote_soft_shape(vec2 at) {
    vec2 place = 2 * at - 1;
    float inside = 1 - (RIBBONS != 0 ? place.y * place.y : dot(place, place));
#if OPAQUE
    // A fragment is kept or dropped for all its samples. Going by the centroid alone leaves pinholes between small dots
    // that overlap.
    if (RIBBONS == 0 && inside < 0 && length(2 * uv - 1) > 1) {
        discard;
    }
#endif
    float alpha = max(inside, 0) * max(inside, 0);
    return PREMULTIPLIED != 0 ? vec4(alpha) : vec4(1, 1, 1, alpha);
}

vec4 mote_surface(vec2 at) {
#if TEXTURED
    vec4 texel = FLIPBOOK != 0 ? mix(mote_read_tile(frames.x, at), mote_read_tile(frames.y, at), frames.z)
                               : textureGrad(image, at, mote_uv_dx, mote_uv_dy);
#if !PREMULTIPLIED
    // Texels are premultiplied, so that transparent ones do not tint the filter.
    texel.rgb /= mote_is_premultiplied ? max(texel.a, 1e-4) : 1;
#endif
    return texel;
#elif MESHES
    return vec4(1);
#else
    return mote_soft_shape(at);
#endif
}

// A mesh's ambient light is a lamp over the camera's left shoulder, and the sky. Both of its sides are lit alike.
float light() {
    vec3 facing = mat3(view) * normal * inversesqrt(max(dot(normal, normal), 1e-12));
    facing = gl_FrontFacing ? facing : -facing;
    return 0.2 + 0.08 * facing.y + 0.75 * max(dot(facing, normalize(vec3(-0.45, 0.6, 0.66))), 0);
}

void main() {
#if DECALS
    mote_project();
#endif
    vec2 at = mote_surface_uv();
    vec4 shade = mote_surface(at) * color;
#if LIT
    vec3 facing = normal * inversesqrt(max(dot(normal, normal), 1e-12)); // It is zero for sprites and ribbons.
    facing = MESHES == 0 || gl_FrontFacing ? facing : -facing;
    shade.rgb *= mote_ambient * (MESHES != 0 ? light() : 1) + mote_diffuse(mote_position, facing);
#endif
#if MATERIAL
    shade = material(shade, at);
#endif
    // One NaN or infinity would spread over the whole picture with the bloom.
    shade = clamp(mix(shade, vec4(0), isnan(shade)), vec4(0), vec4(1e4, 1e4, 1e4, ADDITIVE != 0 ? 1e4 : 1));
#if OPAQUE
    result = vec4(shade.rgb, 1) * (DECALS != 0 ? coverage : 1);
#elif PREMULTIPLIED
    result = shade * clamp(coverage, 0, 1);
#else
    result = vec4(min(shade.rgb * shade.a, 1e4), ADDITIVE != 0 ? 0 : shade.a) * clamp(coverage, 0, 1);
#endif
}
