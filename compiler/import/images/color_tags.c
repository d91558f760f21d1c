// Finds the transfer function that an image is tagged with: in the cICP, iCCP, sRGB and gAMA chunks of a PNG file, or
// in the ICC profile of a JPEG or WebP file.
//
// A curve is classified by the linear value that it gives to the middle level. A tag that is damaged counts as unknown,
// and is never a reason to refuse the image.
#include <math.h>

#include "compiler/import/images/images.h"

typedef enum Transfer {
    TRANSFER_UNTAGGED,
    TRANSFER_UNKNOWN, // There is a profile, but its curve cannot be found.
    TRANSFER_SRGB,
    TRANSFER_LINEAR,
    TRANSFER_OTHER,
} Transfer;

// A part of a file. Reading past its end gives nothing, so that offsets from the file need no other check.
typedef struct Span {
    const char *bytes;
    size_t size;
} Span;

static Span slice(Span span, uint64_t offset, uint64_t size) {
    offset = offset < span.size ? offset : span.size;
    return (Span){span.bytes + offset, (size_t)(size < span.size - offset ? size : span.size - offset)};
}

static Span after(Span span, uint64_t offset) { return slice(span, offset, span.size); }

static uint64_t big_endian_at(Span span, uint64_t offset, size_t size) {
    Span number = slice(span, offset, size);
    return number.size == size ? mote_load_bytes(number.bytes, size, true) : 0;
}

static bool has_text_at(Span span, uint64_t offset, const char *text) {
    Span found = slice(span, offset, strlen(text));
    return found.size == strlen(text) && memcmp(found.bytes, text, found.size) == 0;
}

// sRGB gives 0.214, and a gamma of 2.2, which tools write for it, 0.218.
static Transfer classify(double middle) {
    return fabs(middle - 0.5) < 0.005 ? TRANSFER_LINEAR : fabs(middle - 0.216) < 0.008 ? TRANSFER_SRGB : TRANSFER_OTHER;
}

// ICC profiles

enum { CURVE_DATA = 12 }; // Where the entries or the parameters of a curve begin.

// The curve is the identity, a gamma, or a table of 16-bit values, by its number of entries.
static double middle_of_sampled_curve(Span curve) {
    uint64_t count = big_endian_at(curve, 8, 4);
    if (count < 2) {
        return count == 0 ? 0.5 : pow(0.5, (double)big_endian_at(curve, CURVE_DATA, 2) / 256);
    }
    uint64_t sum =
        big_endian_at(curve, CURVE_DATA + (count - 1) / 2 * 2, 2) + big_endian_at(curve, CURVE_DATA + count / 2 * 2, 2);
    return (double)sum / 2 / UINT16_MAX;
}

// Each of the five kinds of function is a special case of x >= d ? (a * x + b)^g + e : c * x + f.
static double middle_of_parametric_curve(Span curve) {
    enum { G, A, B, C, D, E, F, COUNT };
    static const uint32_t counts[] = {1, 3, 4, 5, 7};
    uint64_t kind = big_endian_at(curve, 8, 2);
    double p[COUNT] = {[A] = 1};
    for (uint32_t i = 0; kind < sizeof counts / sizeof *counts && i < counts[kind]; i++) {
        p[i] = (int32_t)big_endian_at(curve, CURVE_DATA + 4 * i, 4) / 65536.0;
    }
    double offset = kind == 2 ? p[C] : p[E];
    return p[D] <= 0.5 ? pow(p[A] * 0.5 + p[B], p[G]) + offset : p[C] * 0.5 + p[F];
}

// Classifies the tone curve of green, or that of grey.
static Transfer transfer_of_profile(Span profile) {
    enum { TAG_COUNT_AT = 128, TAG_SIZE = 12 };
    Span tags = slice(profile, TAG_COUNT_AT + 4, big_endian_at(profile, TAG_COUNT_AT, 4) * TAG_SIZE);
    for (; tags.size > 0; tags = after(tags, TAG_SIZE)) {
        Span curve = slice(profile, big_endian_at(tags, 4, 4), big_endian_at(tags, 8, 4));
        bool is_tone_curve = (has_text_at(tags, 0, "gTRC") || has_text_at(tags, 0, "kTRC")) && curve.size >= CURVE_DATA;
        if (is_tone_curve && has_text_at(curve, 0, "curv")) {
            return classify(middle_of_sampled_curve(curve));
        }
        if (is_tone_curve && has_text_at(curve, 0, "para")) {
            return classify(middle_of_parametric_curve(curve));
        }
    }
    return TRANSFER_UNKNOWN;
}

// Containers

// Returns the contents of the first chunk of a type. They are empty if there is none.
static Span find_png_chunk(Span file, const char *type) {
    enum { SIGNATURE_SIZE = 8, HEADER_SIZE = 8, CHECKSUM_SIZE = 4 };
    Span rest = after(file, SIGNATURE_SIZE);
    while (rest.size > 0 && !has_text_at(rest, 4, type)) {
        rest = after(rest, HEADER_SIZE + big_endian_at(rest, 0, 4) + CHECKSUM_SIZE);
    }
    return slice(rest, HEADER_SIZE, big_endian_at(rest, 0, 4));
}

// The chunk holds a name, a zero byte, a method of compression, and the compressed profile.
static Transfer transfer_of_png_profile(const Import *import, Span chunk) {
    enum { MAX_PROFILE_SIZE = 1 << 22, MAX_RATIO = 1032 };
    Span packed = after(chunk, strlen(chunk.bytes) + 2);
    size_t capacity = packed.size < MAX_PROFILE_SIZE / MAX_RATIO ? packed.size * MAX_RATIO : MAX_PROFILE_SIZE;
    char *profile = mote_new(&import->compiler->import_heap, capacity);
    return transfer_of_profile((Span){profile, mote_inflate(profile, capacity, packed.bytes, packed.size)});
}

// The chunks are tried in the order of precedence that the PNG specification gives them.
static Transfer transfer_of_png(const Import *import, Span file) {
    enum { CODE_UNSPECIFIED = 2, CODE_LINEAR = 8, CODE_SRGB = 13, GAMMA_SCALE = 100000 };
    uint64_t code = big_endian_at(find_png_chunk(file, "cICP"), 1, 1);
    if (code != 0 && code != CODE_UNSPECIFIED) {
        return code == CODE_LINEAR ? TRANSFER_LINEAR : code == CODE_SRGB ? TRANSFER_SRGB : TRANSFER_OTHER;
    }
    Span profile = find_png_chunk(file, "iCCP");
    Transfer transfer = profile.size > 0 ? transfer_of_png_profile(import, profile) : TRANSFER_UNTAGGED;
    if (transfer != TRANSFER_UNTAGGED && transfer != TRANSFER_UNKNOWN) {
        return transfer;
    }
    if (find_png_chunk(file, "sRGB").size > 0) {
        return TRANSFER_SRGB;
    }
    uint64_t gamma = big_endian_at(find_png_chunk(file, "gAMA"), 0, 4);
    return gamma > 0 ? classify(pow(0.5, GAMMA_SCALE / (double)gamma)) : transfer;
}

// Only the first segment of a profile is read. It holds 64 KB, and only profiles without tone curves need more.
static Transfer transfer_of_jpeg(Span file) {
    enum { START_OF_SCAN = 0xffda, APP2 = 0xffe2, PROFILE_AT = 18 };
    Span rest = after(file, 2);
    while (big_endian_at(rest, 0, 1) == 0xff && big_endian_at(rest, 0, 2) != START_OF_SCAN) {
        Span segment = slice(rest, 0, 2 + big_endian_at(rest, 2, 2));
        if (big_endian_at(segment, 0, 2) == APP2 && has_text_at(segment, 4, "ICC_PROFILE")) {
            return transfer_of_profile(after(segment, PROFILE_AT));
        }
        rest = after(rest, segment.size);
    }
    return TRANSFER_UNTAGGED;
}

// A profile directly follows the extended header, whose size is fixed.
static Transfer transfer_of_webp(Span file) {
    enum { CHUNK_AT = 30, HEADER_SIZE = 8 };
    bool has_profile = has_text_at(file, 12, "VP8X") && has_text_at(file, CHUNK_AT, "ICCP");
    return has_profile ? transfer_of_profile(after(file, CHUNK_AT + HEADER_SIZE)) : TRANSFER_UNTAGGED;
}

bool mote_image_is_srgb(const Import *import) {
    if (import->states_srgb) {
        return import->settings.srgb;
    }
    Span file = {import->bytes, import->size};
    Transfer transfer = has_text_at(file, 0, "\x89PNG")    ? transfer_of_png(import, file)
                        : has_text_at(file, 0, "\xff\xd8") ? transfer_of_jpeg(file)
                        : has_text_at(file, 8, "WEBP")     ? transfer_of_webp(file)
                                                           : TRANSFER_UNTAGGED;
    if (transfer == TRANSFER_UNKNOWN || transfer == TRANSFER_OTHER) {
        mote_import_warning(import, "%s, so it is decoded as sRGB; set 'srgb' to true or false to choose",
                            transfer == TRANSFER_OTHER ? "it is tagged as neither sRGB nor linear"
                                                       : "its colour profile does not tell whether it is linear");
    }
    return transfer != TRANSFER_LINEAR;
}
