// Copies a draw list to OpenGL: its records to one buffer, and its indices to another.
#ifndef MOTE_RUNTIME_GL_UPLOAD_H
#define MOTE_RUNTIME_GL_UPLOAD_H

#include "mote/view.h"
#include "runtime/gl/cache.h"
#include "runtime/gl/lights.h"
#include "runtime/gl/state.h"

// A zeroed upload is empty.
typedef struct MoteGlUpload {
    const MoteDrawList *list; // It is NULL before the first upload, and after one that failed.
    uint64_t serial;
    GLuint records; // The records of each batch follow those of the batch before it.
    GLuint indices;
    size_t *offsets; // A growable array: where each batch begins in `records`, and then each batch of decals.
    // These two are the list's at the time of the upload.
    size_t batch_count;
    size_t records_size;
    MoteGlLights lights;
} MoteGlUpload;

// An upload numbers the batches of decals after the list's other batches.
static inline const MoteDrawBatch *mote_gl_batch(const MoteDrawList *list, size_t index) {
    return index < list->batch_count ? &list->batches[index] : &list->decal_batches[index - list->batch_count];
}

// It also trims the cache.
bool mote_gl_upload_list(MoteGlUpload *upload, MoteGlCache *cache, MoteGlFeatures features, const MoteDrawList *list,
                         MoteError *error);
void mote_gl_upload_release(MoteGlUpload *upload, const MoteGlCache *cache);

// Binds a buffer as the array buffer, and gives it new storage, so that nothing waits for draws that still read the
// old. `bytes` may be NULL. Returns whether OpenGL had room.
bool mote_gl_fill_buffer(GLuint buffer, const void *bytes, size_t size, GLenum usage);

#endif
