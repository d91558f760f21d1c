// Uploads the records of a list in the order of its batches, so that one draw call can reach across several.
#include "runtime/gl/upload.h"

#include <assert.h>
#include <string.h>

#include "vm/error.h"
#include "vm/memory.h"

bool mote_gl_fill_buffer(GLuint buffer, const void *bytes, size_t size, GLenum usage) {
    GLint64 filled = 0;
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, bytes, usage);
    glGetBufferParameteri64v(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &filled);
    return (size_t)filled == size;
}

static bool gather_records(const MoteGlUpload *upload, const MoteDrawList *list) {
    char *memory = NULL;
    if (mote_gl_fill_buffer(upload->records, NULL, list->records_size, GL_STREAM_DRAW)) {
        memory = glMapBufferRange(GL_ARRAY_BUFFER, 0, (GLsizeiptr)list->records_size,
                                  GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    }
    if (!memory) {
        return false;
    }
    size_t offset = 0;
    for (size_t i = 0; i < list->batch_count + list->decal_batch_count; i++) {
        const MoteDrawBatch *batch = mote_gl_batch(list, i);
        size_t size = (size_t)batch->record_count * batch->stride;
        assert(offset + size <= list->records_size);
        memcpy(memory + offset, batch->records, size);
        upload->offsets[i] = offset;
        offset += size;
    }
    glUnmapBuffer(GL_ARRAY_BUFFER);
    return true;
}

bool mote_gl_upload_list(MoteGlUpload *upload, MoteGlCache *cache, MoteGlFeatures features, const MoteDrawList *list,
                         MoteError *error) {
    upload->list = NULL;
    if (list->particle_count > INT32_MAX || list->index_count > INT32_MAX) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "%zu particles are past the limit of what OpenGL draws at once",
                         list->particle_count);
    }
    if (!mote_reserve_ahead(&cache->allocator, &upload->offsets, list->batch_count + list->decal_batch_count + 1,
                            sizeof(size_t))) {
        return mote_fail_memory(error);
    }
    if (!mote_gl_gather_lights(&upload->lights, list, error)) {
        return false;
    }
    mote_gl_cache_trim(cache, cache->kept_limit);
    if (!upload->records) {
        glGenBuffers(1, &upload->records);
        glGenBuffers(1, &upload->indices);
    }
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, features, MOTE_GL_STATE_OBJECTS);
    size_t indices_size = list->index_count * sizeof *list->indices;
    bool fits =
        (list->records_size == 0 || gather_records(upload, list)) &&
        (indices_size == 0 || mote_gl_fill_buffer(upload->indices, list->indices, indices_size, GL_STREAM_DRAW));
    mote_gl_state_restore(&host);
    if (!fits) {
        return mote_fail(error, MOTE_ERROR_MEMORY, "OpenGL has no room for %zu bytes of particles",
                         list->records_size + indices_size);
    }
    upload->list = list;
    upload->serial = ++cache->serial;
    upload->batch_count = list->batch_count;
    upload->records_size = list->records_size;
    return true;
}

void mote_gl_upload_release(MoteGlUpload *upload, const MoteGlCache *cache) {
    glDeleteBuffers(1, &upload->records);
    glDeleteBuffers(1, &upload->indices);
    mote_release(&cache->allocator, upload->offsets);
    *upload = (MoteGlUpload){0};
}
