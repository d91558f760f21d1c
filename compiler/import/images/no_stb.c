// Stands in for stb.c in a build without stb_image.
#include "compiler/import/images/images.h"

bool mote_decode_stb(Import *import, const char *format) {
    return mote_import_error(
        import, "it is a %s image, and this Mote was built without stb_image; install libstb-dev and build it again",
        format);
}

bool mote_stb_recognizes(const Import *import) {
    (void)import;
    return false;
}

// NOLINTNEXTLINE(readability-non-const-parameter): The real function writes to it.
size_t mote_inflate(char *output, size_t capacity, const char *input, size_t size) {
    (void)output;
    (void)capacity;
    (void)input;
    (void)size;
    return 0;
}
