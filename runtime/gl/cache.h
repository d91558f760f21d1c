// The OpenGL objects that painters share, found by a hash of their contents and counted by reference.
//
// The objects of bound assets belong to no painter. They are kept without references, up to a limit of memory.
#ifndef MOTE_RUNTIME_GL_CACHE_H
#define MOTE_RUNTIME_GL_CACHE_H

#include <epoxy/gl.h>

#include "mote/base.h"

typedef enum MoteGlResourceKind { MOTE_GL_PROGRAM, MOTE_GL_TEXTURE, MOTE_GL_MESH } MoteGlResourceKind;

typedef struct MoteGlKey {
    MoteGlResourceKind kind;
    uint64_t contents; // A hash of what it is made from.
    uint64_t variant;  // It tells apart the objects that are made from the same contents.
} MoteGlKey;

typedef enum MoteGlUniform {
    MOTE_GL_VIEW,
    MOTE_GL_PROJECTION,
    MOTE_GL_VIEWPORT_HEIGHT,
    MOTE_GL_IS_CLOCKWISE,
    MOTE_GL_SPACE,
    MOTE_GL_TILES,
    MOTE_GL_LAST_LEVEL,
    MOTE_GL_IS_PREMULTIPLIED,
    MOTE_GL_DEPTHS,
    MOTE_GL_DEPTH_MAP,
    MOTE_GL_UNIFORM_COUNT,
} MoteGlUniform;

typedef struct MoteGlResource {
    struct MoteGlResource *next;
    MoteGlKey key;
    uint32_t references;
    bool is_kept; // It outlives its references.
    GLuint name;  // The program, the texture, or the buffer of MoteMeshVertex. It is 0 in a new resource.
    size_t bytes; // An estimate of the memory that a texture or a mesh takes in OpenGL.

    GLint last_level;     // A texture's last mip level.
    GLsizei vertex_count; // A mesh's.

    // These members are a program's.
    GLuint vertex_array;
    GLint uniforms[MOTE_GL_UNIFORM_COUNT];
    uint64_t camera_serial; // The number of the call whose camera the uniforms hold.
} MoteGlResource;

typedef struct MoteGlCache {
    MoteAllocator allocator;
    bool keeps_8_bit;
    uint64_t kept_limit;   // The most bytes that resources without references may take.
    MoteGlResource *first; // The most recently acquired comes first.
    float *scratch;        // A growable array, for converting the texels of targets.
    uint64_t serial;       // The last number that was given to an upload or to a call that draws.
} MoteGlCache;

// Returns the resource with one more reference, or NULL. If it is new, the caller fills it in or releases it.
MoteGlResource *mote_gl_cache_acquire(MoteGlCache *cache, MoteGlKey key, MoteError *error);
// `resource` may be NULL.
void mote_gl_cache_release(MoteGlCache *cache, MoteGlResource *resource);
// Destroys the least recently used resources without references, until the others take at most `limit` bytes.
void mote_gl_cache_trim(MoteGlCache *cache, uint64_t limit);

#endif
