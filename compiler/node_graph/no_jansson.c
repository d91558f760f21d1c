// Stands in for jansson.c in a build without Jansson. Graphs can still be written.
#include "compiler/node_graph/json.h"

Json *mote_read_json(Compiler *compiler, const SourceFile *file) {
    compiler->failure = MOTE_ERROR_UNSUPPORTED;
    mote_fatal_at(
        compiler, (SourceLocation){.file = file, .line = 1},
        "this Mote was built without Jansson, and reads no graphs; install libjansson-dev and build it again");
}
