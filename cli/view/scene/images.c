// Searches for external textures, and decodes images with the compiler, which reads more formats than mote-gl.
#include "cli/view/scene/images.h"

#include <stdio.h>
#include <stdlib.h>

// Appends the places of an external texture, from the best to the worst: where the effect says, beside the effect, and
// where the effect says but from the working folder.
static void append_places(StringList *places, const EffectFile *file, const MoteTexture *texture) {
    string_list_append_owned(places, path_beside(file->path, texture->path));
    string_list_append_owned(places, path_beside(file->path, file_name(texture->path)));
    string_list_append(places, texture->path);
}

void images_add_inputs(EffectFile *file) {
    for (uint32_t table = 0; table < mote_effect_table_count(file->effect); table++) {
        const MoteTexture *texture = mote_effect_texture(file->effect, table);
        if (texture && texture->storage == MOTE_TEXTURE_EXTERNAL) {
            append_places(&file->inputs, file, texture);
        }
    }
}

static bool supply(void *context, const char *name, const MoteTexture *texture, MoteGlImage *image, MoteError *error) {
    ImageLoader *loader = context;
    if (texture->storage != MOTE_TEXTURE_EXTERNAL) {
        return true;
    }
    free(loader->contents.data);
    loader->contents = (FileContents){0};
    StringList places = {0};
    append_places(&places, loader->file, texture);
    MoteError reason;
    bool found = false;
    for (size_t i = 0; !found && i < places.count; i++) {
        found = read_file(places.items[i], &loader->contents, i == 0 ? &reason : &(MoteError){0});
    }
    if (!found) {
        snprintf(error->message, sizeof error->message, "cannot draw the texture %.100s from '%.600s': %.200s", name,
                 places.items[0], reason.message);
    }
    string_list_release(&places);
    *image = (MoteGlImage){.bytes = loader->contents.data, .byte_count = loader->contents.size};
    return found;
}

static const MoteTexture *decode(void *context, const MoteTexture *file, MoteError *error) {
    ImageLoader *loader = context;
    MoteImportDesc desc = {.kind = MOTE_TABLE_TEXTURE,
                           .path = file->path,
                           .bytes = file->bytes,
                           .size = file->byte_count,
                           .color_space = file->srgb ? MOTE_COLOR_SRGB : MOTE_COLOR_LINEAR,
                           .keep_8_bit = true,
                           .memory_limit = loader->file->options.memory_limit};
    mote_imported_asset_destroy(loader->decoded);
    loader->decoded = mote_import(&desc, error);
    return loader->decoded ? &loader->decoded->texture : NULL;
}

MoteGlImageSource image_loader_source(ImageLoader *loader) {
    return (MoteGlImageSource){.supply = supply, .decode = decode, .context = loader};
}

void image_loader_release(ImageLoader *loader) {
    mote_imported_asset_destroy(loader->decoded);
    free(loader->contents.data);
}
