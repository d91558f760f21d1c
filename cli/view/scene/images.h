// Finds and decodes the image files of a compiled effect for mote-gl.
#ifndef MOTE_CLI_VIEW_SCENE_IMAGES_H
#define MOTE_CLI_VIEW_SCENE_IMAGES_H

#include "cli/simulation/effect_file.h"
#include "mote/gl.h"

// Adds to the file's inputs every place where one of its external textures may be.
void images_add_inputs(EffectFile *file);

// Initialise it as {.file = ...}.
typedef struct ImageLoader {
    const EffectFile *file;
    FileContents contents;      // The last external file that was read.
    MoteImportedAsset *decoded; // The last image that was decoded.
} ImageLoader;

MoteGlImageSource image_loader_source(ImageLoader *loader);
void image_loader_release(ImageLoader *loader);

#endif
