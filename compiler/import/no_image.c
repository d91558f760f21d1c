// Stands in for image.c in a build without stb_image.
#include "compiler/import/import.h"

bool mote_import_image(Import *import) {
    return mote_import_error(import, "this Mote was built without stb_image; install libstb-dev and build it again");
}
