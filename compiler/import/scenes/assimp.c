// Runs Assimp on files in memory. It sees no other files, and no longjmp passes through it.
//
// Assimp chooses its importer by the extension of the document's name, and guesses from the bytes only if no importer
// of that extension accepts them. FBX has one importer, which is never asked, and the glTF is of Mote's own writing.
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <pthread.h>
#include <stdio.h>

#include "compiler/import/scenes/scene.h"

enum { MAX_OPEN_FILES = 8 };

// Assimp's C interface keeps the reason for a failure in one string for the whole process, which it does not guard.
static pthread_mutex_t assimp_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct Stream {
    struct aiFile calls;    // It is the first member, so that Assimp's pointer leads back here.
    const MemoryFile *file; // It is NULL while the stream is closed.
    size_t at;
} Stream;

typedef struct FileSystem {
    struct aiFileIO calls; // It is the first member too.
    const Map *files;
    Stream streams[MAX_OPEN_FILES];
} FileSystem;

static size_t read_stream(struct aiFile *handle, char *to, size_t size, size_t count) {
    Stream *stream = (Stream *)handle;
    size_t available = size > 0 ? (stream->file->size - stream->at) / size : 0;
    count = count < available ? count : available;
    if (count > 0) {
        memcpy(to, (const char *)stream->file->bytes + stream->at, size * count);
    }
    stream->at += size * count;
    return count;
}

static size_t tell_stream(struct aiFile *handle) { return ((Stream *)handle)->at; }
static size_t measure_stream(struct aiFile *handle) { return ((Stream *)handle)->file->size; }

static aiReturn seek_stream(struct aiFile *handle, size_t offset, enum aiOrigin origin) {
    Stream *stream = (Stream *)handle;
    size_t at = offset + (origin == aiOrigin_CUR ? stream->at : origin == aiOrigin_END ? stream->file->size : 0);
    if (at > stream->file->size) {
        return aiReturn_FAILURE;
    }
    stream->at = at;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_stream(struct aiFileIO *handle, const char *name, const char *mode) {
    FileSystem *system = (FileSystem *)handle;
    const MemoryFile *file = *mode == 'r' ? mote_find_name(system->files, name) : NULL;
    for (Stream *stream = system->streams; file && stream < system->streams + MAX_OPEN_FILES; stream++) {
        if (!stream->file) {
            *stream = (Stream){.file = file,
                               .calls = {.ReadProc = read_stream,
                                         .TellProc = tell_stream,
                                         .FileSizeProc = measure_stream,
                                         .SeekProc = seek_stream}};
            return &stream->calls;
        }
    }
    return NULL;
}

static void close_stream(struct aiFileIO *handle, struct aiFile *stream) {
    (void)handle;
    ((Stream *)stream)->file = NULL;
}

static void release_scene(void *scene) { aiReleaseImport(scene); }
static void release_settings(void *settings) { aiReleasePropertyStore(settings); }

static struct aiPropertyStore *create_settings(Compiler *compiler) {
    // A bone without weights keeps its place among the joints, and a node with a constant channel is still a joint.
    static const char *const switched_off[] = {
        AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES,
        AI_CONFIG_IMPORT_FBX_READ_TEXTURES,  AI_CONFIG_IMPORT_FBX_READ_CAMERAS,
        AI_CONFIG_IMPORT_FBX_READ_LIGHTS,
    };
    void **settings = mote_hold_for_import(compiler, release_settings);
    *settings = aiCreatePropertyStore();
    for (size_t i = 0; i < sizeof switched_off / sizeof *switched_off; i++) {
        aiSetImportPropertyInteger(*settings, switched_off[i], 0);
    }
    return *settings;
}

void mote_run_assimp(Scene *scene, const char *document, Map *files) {
    Compiler *compiler = scene->import->compiler;
    FileSystem *system = mote_new(scene->heap, sizeof *system);
    *system = (FileSystem){.calls = {.OpenProc = open_stream, .CloseProc = close_stream}, .files = files};
    struct aiPropertyStore *settings = create_settings(compiler);
    void **held = mote_hold_for_import(compiler, release_scene);
    char reason[256];

    pthread_mutex_lock(&assimp_lock);
    scene->source = aiImportFileExWithProperties(document, 0, &system->calls, settings);
    snprintf(reason, sizeof reason, "%s", scene->source ? "it has no nodes" : aiGetErrorString());
    pthread_mutex_unlock(&assimp_lock);

    *held = (void *)scene->source;
    if (!scene->source || !scene->source->mRootNode) {
        mote_refuse_scene(scene, "it is damaged or cut short (Assimp reports: %s)",
                          mote_storable_name(scene->heap, reason));
    }
}
