// Stands in for exr.c in a build without OpenEXR.
#include "compiler/import/images/images.h"

bool mote_decode_exr(Import *import, const char *format) {
    return mote_import_error(
        import, "it is an %s image, and this Mote was built without OpenEXR; install libopenexr-dev and build it again",
        format);
}
