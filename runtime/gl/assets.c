// The textures and meshes of effects, of the host and of bound assets.
#include "runtime/gl/assets.h"

#include <xxhash.h>

#include "mote/assets.h"
#include "runtime/gl/flipbook.h"
#include "runtime/gl/image_file.h"
#include "runtime/gl/texture.h"
#include "runtime/gl/upload.h"
#include "vm/error.h"
#include "vm/memory.h"

// An effect's own assets

static bool upload_mesh(MoteGlResource *mesh, const MoteMeshVertex *vertices, size_t count, MoteError *error) {
    mesh->vertex_count = (GLsizei)count;
    mesh->bytes = count * sizeof *vertices;
    glGenBuffers(1, &mesh->name);
    return mote_gl_fill_buffer(mesh->name, vertices, mesh->bytes, GL_STATIC_DRAW) ||
           mote_fail(error, MOTE_ERROR_MEMORY, "OpenGL has no room for a mesh of %zu vertices", count);
}

static bool load_mesh(MoteGlPass *pass, MoteGlCache *cache, const MoteEffect *effect, uint32_t renderer,
                      MoteError *error) {
    size_t count = mote_renderer_mesh(effect, renderer, NULL, 0);
    MoteMeshVertex *vertices = mote_allocate_raw(&cache->allocator, count, sizeof *vertices);
    if (!vertices) {
        return mote_fail_memory(error);
    }
    mote_renderer_mesh(effect, renderer, vertices, count);
    MoteGlKey key = {MOTE_GL_MESH, .contents = XXH3_64bits(vertices, count * sizeof *vertices)};
    pass->mesh = mote_gl_cache_acquire(cache, key, error);
    bool loaded = pass->mesh && (pass->mesh->name || upload_mesh(pass->mesh, vertices, count, error));
    mote_release(&cache->allocator, vertices);
    return loaded;
}

// A flipbook is read from as many mip levels as the host's texture has.
static bool use_host_texture(MoteGlPass *pass, const MoteGlImage *image, MoteError *error) {
    GLint size[2] = {0};
    if (glIsTexture(image->texture)) {
        glBindTexture(GL_TEXTURE_2D, 0); // It stays bound if the host's texture is of another kind.
        glBindTexture(GL_TEXTURE_2D, image->texture);
        glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &size[0]);
        glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_HEIGHT, &size[1]);
    }
    if (size[0] == 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the host's texture %u for %s is no GL_TEXTURE_2D with texels",
                         image->texture, pass->image->name);
    }
    GLint last = mote_gl_last_level((const uint32_t[]){(uint32_t)size[0], (uint32_t)size[1]}, pass->renderer->flipbook);
    while (last > 0 && !mote_gl_has_level(last)) {
        last--;
    }
    pass->sampling = (MoteGlSampling){image->texture, last, image->is_premultiplied};
    return true;
}

static bool load_baked(MoteGlPass *pass, MoteGlCache *cache, const MoteTexture *texture, MoteError *error) {
    pass->texture = mote_gl_cache_acquire(cache, mote_gl_texture_key(pass, texture->hash), error);
    return pass->texture &&
           (pass->texture->name || mote_gl_texture_upload(pass->texture, cache, pass, texture, NULL, error));
}

// An external file may have been edited since the effect was built, so a file is known by its bytes, and not by the
// hash in the effect. Those are read for each painter, but decoded once.
static bool load_file(MoteGlPass *pass, MoteGlCache *cache, const MoteTexture *texture, const MoteGlImage *supplied,
                      const MoteGlImageSource *source, MoteError *error) {
    MoteGlImageFile file = {pass->image->name, *texture, .arena.allocator = cache->allocator};
    bool loaded = mote_gl_image_file_read(&file, supplied, source->folder, error);
    if (loaded) {
        const uint32_t reading[] = {texture->size[0], texture->size[1], texture->srgb};
        uint64_t hash =
            XXH3_64bits_withSeed(file.texture.bytes, file.texture.byte_count, XXH3_64bits(reading, sizeof reading));
        pass->texture = mote_gl_cache_acquire(cache, mote_gl_texture_key(pass, hash), error);
        loaded = pass->texture != NULL;
    }
    if (loaded && !pass->texture->name) {
        const MoteTexture *decoded = mote_gl_image_file_decode(&file, source, error);
        loaded = decoded && mote_gl_texture_upload(pass->texture, cache, pass, decoded, NULL, error);
    }
    mote_arena_release(&file.arena);
    return loaded;
}

static bool load_texture(MoteGlPass *pass, MoteGlCache *cache, const MoteTexture *texture,
                         const MoteGlImageSource *source, MoteError *error) {
    MoteGlImage supplied = {0};
    if ((source->supply && !source->supply(source->context, pass->image->name, texture, &supplied, error)) ||
        !mote_check_reserved(supplied.reserved, sizeof supplied.reserved, "MoteGlImage", error)) {
        return false;
    }
    if (supplied.texture) {
        return use_host_texture(pass, &supplied, error);
    }
    if (texture->storage == MOTE_TEXTURE_BAKED ? !load_baked(pass, cache, texture, error)
                                               : !load_file(pass, cache, texture, &supplied, source, error)) {
        return false;
    }
    pass->sampling = mote_gl_texture_sampling(pass, pass->texture);
    return true;
}

bool mote_gl_pass_load_assets(MoteGlPass *pass, MoteGlCache *cache, const MoteEffect *effect, uint32_t renderer,
                              const MoteGlImageSource *source, MoteError *error) {
    if (mote_gl_pass_instances(pass, MOTE_RENDER_MESHES) && !load_mesh(pass, cache, effect, renderer, error)) {
        return false;
    }
    pass->image = mote_effect_table(effect, pass->renderer->texture);
    if (!pass->image) {
        return true;
    }
    return pass->image->kind == MOTE_TABLE_TARGET
               ? mote_gl_check_texture_size(pass->image->name, pass->image->size, error)
               : load_texture(pass, cache, mote_effect_texture(effect, pass->renderer->texture), source, error);
}

// What a batch brings

static bool upload_asset(MoteGlResource *resource, MoteGlCache *cache, const MoteGlPass *pass, const MoteAsset *asset,
                         MoteError *error) {
    const MoteTable *table = mote_asset_table(asset);
    if (table->kind == MOTE_TABLE_TEXTURE) {
        return mote_gl_texture_upload(resource, cache, pass, mote_asset_texture(asset), NULL, error);
    }
    size_t count = mote_table_mesh(table, NULL, 0);
    MoteMeshVertex *vertices = mote_allocate_raw(&cache->allocator, count, sizeof *vertices);
    bool uploaded = vertices ? upload_mesh(resource, vertices, mote_table_mesh(table, vertices, count), error)
                             : mote_fail_memory(error);
    mote_release(&cache->allocator, vertices);
    return uploaded;
}

static const MoteGlResource *find_asset(MoteGlCache *cache, const MoteGlPass *pass, const MoteAsset *asset,
                                        MoteError *error) {
    MoteGlKey key = mote_asset_table(asset)->kind == MOTE_TABLE_TEXTURE
                        ? mote_gl_texture_key(pass, mote_asset_texture(asset)->hash)
                        : (MoteGlKey){MOTE_GL_MESH, .contents = mote_asset_hash(asset)};
    MoteGlResource *resource = mote_gl_cache_acquire(cache, key, error);
    if (!resource) {
        return NULL;
    }
    bool is_ready = resource->name || upload_asset(resource, cache, pass, asset, error);
    resource->is_kept = is_ready;
    mote_gl_cache_release(cache, resource);
    return is_ready ? resource : NULL;
}

// The batches of several instances may take turns, so each target of an upload has its own texture. That is the pass's
// alone, so its key is a number that nothing else has.
static const MoteGlResource *find_target(MoteGlPass *pass, MoteGlCache *cache, const float *texels, uint64_t upload,
                                         MoteError *error) {
    if (pass->target_upload != upload) {
        mote_gl_pass_trim_targets(pass, cache);
        pass->target_upload = upload;
        pass->target_count = 0;
    }
    for (size_t i = 0; i < pass->target_count; i++) {
        if (pass->targets[i].texels == texels) {
            return pass->targets[i].texture;
        }
    }
    if (!mote_reserve(&cache->allocator, &pass->targets, pass->target_count + 1, sizeof *pass->targets)) {
        return mote_fail_memory_null(error);
    }
    MoteGlTargetTexture *target = &pass->targets[pass->target_count];
    if (!target->texture) {
        target->texture = mote_gl_cache_acquire(cache, (MoteGlKey){MOTE_GL_TEXTURE, .variant = ++cache->serial}, error);
    }
    MoteTexture image = {.size = {pass->image->size[0], pass->image->size[1]}};
    if (!target->texture || !mote_gl_texture_upload(target->texture, cache, pass, &image, texels, error)) {
        return NULL;
    }
    target->texels = texels;
    pass->target_count++;
    return target->texture;
}

bool mote_gl_find_batch_assets(MoteGlPass *pass, MoteGlCache *cache, const MoteDrawBatch *batch, uint64_t upload,
                               MoteGlBatchAssets *assets, MoteError *error) {
    *assets = (MoteGlBatchAssets){pass->sampling, pass->mesh};
    if (batch->texture || batch->target) {
        const MoteGlResource *texture = batch->texture ? find_asset(cache, pass, batch->texture, error)
                                                       : find_target(pass, cache, batch->target, upload, error);
        if (!texture) {
            return false;
        }
        assets->sampling = mote_gl_texture_sampling(pass, texture);
    }
    if (batch->mesh && pass->mesh) {
        assets->mesh = find_asset(cache, pass, batch->mesh, error);
        return assets->mesh != NULL;
    }
    return true;
}
