// The front end's entry point, above the parser and the node graph reader.
#ifndef MOTE_COMPILER_SOURCES_H
#define MOTE_COMPILER_SOURCES_H

#include "compiler/base/compiler.h"

// Reads a file and all that it imports. An import is replaced by the declarations of its file, the first time that
// the file is named. Returns false if a file or a declaration could not be read.
bool mote_parse_with_imports(Compiler *compiler, SourceFile *file, List *declarations);

#endif
