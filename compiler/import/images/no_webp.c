// Stands in for webp.c in a build without libwebp.
#include "compiler/import/images/images.h"

bool mote_decode_webp(Import *import, const char *format) {
    return mote_import_error(
        import, "it is a %s image, and this Mote was built without libwebp; install libwebp-dev and build it again",
        format);
}
