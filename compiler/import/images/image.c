// Imports a texture. The format is found from the file's signature, whatever its extension says.
#include "compiler/import/images/images.h"

typedef struct ImageFormat {
    const char *name;
    size_t offset; // Where the signature lies in the file.
    const char *signature;
    size_t size;
    bool (*decode)(Import *import, const char *format); // It is NULL for a format that can only be named.
} ImageFormat;

#define AT(offset, signature) offset, signature, sizeof(signature) - 1

static const ImageFormat FORMATS[] = {
    {"PNG", AT(0, "\x89PNG"), mote_decode_stb},
    {"JPEG", AT(0, "\xff\xd8"), mote_decode_stb},
    {"Radiance HDR", AT(0, "#?"), mote_decode_stb},
    {"BMP", AT(0, "BM"), mote_decode_stb},
    {"GIF", AT(0, "GIF8"), mote_decode_stb},
    {"Photoshop", AT(0, "8BPS"), mote_decode_stb},
    {"PGM", AT(0, "P5"), mote_decode_stb},
    {"PPM", AT(0, "P6"), mote_decode_stb},
    {"WebP", AT(8, "WEBPVP8"), mote_decode_webp},
    {"OpenEXR", AT(0, "v/1\x01"), mote_decode_exr},
    {"TIFF", AT(0, "II*\0"), NULL},
    {"TIFF", AT(0, "MM\0*"), NULL},
    {"BigTIFF", AT(0, "II+\0"), NULL},
    {"BigTIFF", AT(0, "MM\0+"), NULL},
    {"DDS", AT(0, "DDS "), NULL},
    {"KTX", AT(0, "\xabKTX 11"), NULL},
    {"KTX2", AT(0, "\xabKTX 20"), NULL},
    {"ASTC", AT(0, "\x13\xab\xa1\x5c"), NULL},
    {"PVR", AT(0, "PVR\x03"), NULL},
    {"Basis Universal", AT(0, "sB\x13\0"), NULL},
    {"AVIF", AT(4, "ftypavi"), NULL},
    {"HEIF (HEIC)", AT(4, "ftyphe"), NULL},
    {"HEIF (HEIC)", AT(4, "ftypmif1"), NULL},
    {"JPEG XL", AT(0, "\xff\x0a"), NULL},
    {"JPEG XL", AT(4, "JXL "), NULL},
    {"JPEG 2000", AT(4, "jP  "), NULL},
    {"JPEG 2000", AT(0, "\xff\x4f\xff\x51"), NULL},
    {"QOI", AT(0, "qoif"), NULL},
    {"ICO", AT(0, "\0\0\1\0"), NULL},
    {"XCF", AT(0, "gimp xcf"), NULL},
    {"PFM", AT(0, "PF"), NULL},
    {"PFM", AT(0, "Pf"), NULL},
    {"plain PBM", AT(0, "P1"), NULL},
    {"plain PGM", AT(0, "P2"), NULL},
    {"plain PPM", AT(0, "P3"), NULL},
    {"PBM", AT(0, "P4"), NULL},
    {"PAM", AT(0, "P7"), NULL},
    {"PDF", AT(0, "%PDF"), NULL},
    {"SVG", AT(0, "<svg"), NULL},
    {"SVG or other XML", AT(0, "<?xml"), NULL},
};

static const ImageFormat *find_format(const Import *import) {
    for (const ImageFormat *format = FORMATS; format < FORMATS + sizeof FORMATS / sizeof *FORMATS; format++) {
        if (import->size >= format->offset + format->size &&
            memcmp(import->bytes + format->offset, format->signature, format->size) == 0) {
            return format;
        }
    }
    return NULL;
}

bool mote_import_image(Import *import) {
    static const char readable[] = "PNG, JPEG, WebP, TGA, HDR or EXR";
    const ImageFormat *format = find_format(import);
    mote_begin_decoding(import);
    if (format && format->decode) {
        return format->decode(import, format->name);
    }
    if (mote_stb_recognizes(import) || (!format && mote_has_extension(import->path, ".tga"))) {
        return mote_decode_stb(import, "TGA");
    }
    return format ? mote_import_error(import, "its format is %s, which Mote does not read; save it as %s", format->name,
                                      readable)
                  : mote_import_error(import, "it is damaged, or no %s image", readable);
}
