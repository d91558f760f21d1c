// The cache is a linked list with move-to-front. What a frame uses is found early, and the list's end is what to evict.
#include "runtime/gl/cache.h"

#include <assert.h>

#include "vm/error.h"
#include "vm/memory.h"

enum { MIN_KEPT_BYTES = 64 << 10 }; // A kept resource counts as at least this, which bounds the list's length.

static MoteGlResource **find_link(MoteGlCache *cache, MoteGlKey key) {
    MoteGlResource **link = &cache->first;
    while (*link && !((*link)->key.contents == key.contents && (*link)->key.variant == key.variant &&
                      (*link)->key.kind == key.kind)) {
        link = &(*link)->next;
    }
    return link;
}

MoteGlResource *mote_gl_cache_acquire(MoteGlCache *cache, MoteGlKey key, MoteError *error) {
    MoteGlResource **link = find_link(cache, key);
    MoteGlResource *resource = *link ? *link : mote_allocate(&cache->allocator, 1, sizeof *resource);
    if (!resource) {
        return mote_fail_memory_null(error);
    }
    *link = resource->next;
    resource->next = cache->first;
    cache->first = resource;
    resource->key = key;
    resource->references++;
    return resource;
}

static void destroy(MoteGlCache *cache, MoteGlResource **link) {
    MoteGlResource *resource = *link;
    assert(resource && resource->references == 0);
    switch (resource->key.kind) {
    case MOTE_GL_PROGRAM:
        glDeleteProgram(resource->name);
        glDeleteVertexArrays(1, &resource->vertex_array);
        break;
    case MOTE_GL_TEXTURE: glDeleteTextures(1, &resource->name); break;
    case MOTE_GL_MESH: glDeleteBuffers(1, &resource->name); break;
    }
    *link = resource->next;
    mote_release(&cache->allocator, resource);
}

void mote_gl_cache_release(MoteGlCache *cache, MoteGlResource *resource) {
    if (resource && --resource->references == 0 && !resource->is_kept) {
        destroy(cache, find_link(cache, resource->key));
    }
}

void mote_gl_cache_trim(MoteGlCache *cache, uint64_t limit) {
    uint64_t total = 0;
    for (MoteGlResource **link = &cache->first; *link;) {
        bool is_unused = (*link)->references == 0;
        if (is_unused) {
            total += (*link)->bytes > MIN_KEPT_BYTES ? (*link)->bytes : MIN_KEPT_BYTES;
        }
        if (is_unused && total > limit) {
            destroy(cache, link);
        } else {
            link = &(*link)->next;
        }
    }
}
