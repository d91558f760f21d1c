// Stands in for scenes/ in a build without Assimp or Jansson.
#include "compiler/import/import.h"

bool mote_import_scene(const Import *import) {
    return mote_import_error(import, "this Mote was built without glTF and FBX; install libassimp-dev and "
                                     "libjansson-dev, and build it again");
}
