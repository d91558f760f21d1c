// Finds the bytes of an image, has them decoded, and says which texture and file any failure concerns.
#include "runtime/gl/image_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "vm/error.h"

static bool fail_image(const MoteGlImageFile *file, MoteStatus status, const char *reason, MoteError *error) {
    return mote_fail(error, status, "cannot draw the texture %s from %s'%s': %s", file->name,
                     file->texture.storage == MOTE_TEXTURE_EMBEDDED ? "the embedded " : "", file->texture.path, reason);
}

static bool is_absolute(const char *path) { return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':'); }

static bool prepend_folder(MoteGlImageFile *file, const char *folder, MoteError *error) {
    if (!folder || !folder[0] || is_absolute(file->texture.path)) {
        return true;
    }
    size_t size = strlen(folder) + strlen(file->texture.path) + 2;
    char *path = mote_arena_allocate(&file->arena, size, 1);
    if (!path) {
        return mote_fail_memory(error);
    }
    snprintf(path, size, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", file->texture.path);
    file->texture.path = path;
    return true;
}

// The path comes from the effect, so it might name a pipe or a device, which would never end.
static bool read_from_disk(MoteGlImageFile *file, MoteError *error) {
    struct stat status;
    if (stat(file->texture.path, &status) != 0) {
        return fail_image(file, MOTE_ERROR_FORMAT, strerror(errno), error);
    }
    if (!S_ISREG(status.st_mode) || status.st_size > INT32_MAX) {
        return fail_image(file, MOTE_ERROR_FORMAT, "it is not a regular file of less than 2 GiB", error);
    }
    void *bytes = mote_arena_allocate(&file->arena, (size_t)status.st_size + 1, 1);
    if (!bytes) {
        return mote_fail_memory(error);
    }
    FILE *stream = fopen(file->texture.path, "rb");
    if (!stream) {
        return fail_image(file, MOTE_ERROR_FORMAT, strerror(errno), error);
    }
    file->texture.bytes = bytes;
    file->texture.byte_count = (uint32_t)fread(bytes, 1, (size_t)status.st_size, stream);
    (void)fclose(stream);
    return true;
}

bool mote_gl_image_file_read(MoteGlImageFile *file, const MoteGlImage *supplied, const char *folder, MoteError *error) {
    if (supplied->bytes) {
        file->texture.bytes = supplied->bytes;
        file->texture.byte_count = (uint32_t)supplied->byte_count;
        return supplied->byte_count <= INT32_MAX || fail_image(file, MOTE_ERROR_LIMIT, "it has 2 GiB or more", error);
    }
    return file->texture.storage == MOTE_TEXTURE_EMBEDDED ||
           (prepend_folder(file, folder, error) && read_from_disk(file, error));
}

const MoteTexture *mote_gl_image_file_decode(MoteGlImageFile *file, const MoteGlImageSource *source, MoteError *error) {
    const uint32_t expected[2] = {file->texture.size[0], file->texture.size[1]};
    MoteError reason = {MOTE_ERROR_FORMAT, "the host's decoder gave no texels"};
    const MoteTexture *image = NULL;
    if (source->decode) {
        image = source->decode(source->context, &file->texture, &reason);
    } else if (mote_gl_decode(&file->texture, &file->arena, &reason)) {
        image = &file->texture;
    }
    if (image && memcmp(image->size, expected, sizeof expected) != 0) {
        mote_fail(&reason, MOTE_ERROR_FORMAT,
                  "it is %u x %u, but was %u x %u when the effect was built; build it again", image->size[0],
                  image->size[1], expected[0], expected[1]);
    } else if (image && (image->data || image->levels)) {
        return image;
    }
    fail_image(file, reason.status, reason.message, error);
    return NULL;
}
