// Finds the texture and the mesh that a renderer draws, and uploads those that the cache does not have yet.
#ifndef MOTE_RUNTIME_GL_ASSETS_H
#define MOTE_RUNTIME_GL_ASSETS_H

#include "runtime/gl/pass.h"

// These need the state of MOTE_GL_STATE_OBJECTS and MOTE_GL_STATE_UNPACK.

// Gives the pass the effect's own mesh and texture. A target gets its textures from the batches.
bool mote_gl_pass_load_assets(MoteGlPass *pass, MoteGlCache *cache, const MoteEffect *effect, uint32_t renderer,
                              const MoteGlImageSource *source, MoteError *error);

// What one batch is drawn with. It is valid until the cache is trimmed.
typedef struct MoteGlBatchAssets {
    MoteGlSampling sampling;
    const MoteGlResource *mesh; // It is NULL unless the pass instances meshes.
} MoteGlBatchAssets;

// Finds the pass's own assets, or those that the batch has in their place. `upload` is the number of the batch's
// upload. It may change the bound texture and array buffer.
bool mote_gl_find_batch_assets(MoteGlPass *pass, MoteGlCache *cache, const MoteDrawBatch *batch, uint64_t upload,
                               MoteGlBatchAssets *assets, MoteError *error);

#endif
