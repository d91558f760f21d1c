// Copies depths with a blit, which also resolves multisampling. A blit needs the same format on both sides.
#include "runtime/gl/depths.h"

#include "vm/error.h"

typedef struct Format {
    GLint bits;
    bool is_float;
    bool has_stencil;
    GLint format;
    GLenum type;
} Format;

static const Format FORMATS[] = {
    {16, false, false, GL_DEPTH_COMPONENT16, GL_FLOAT},
    {24, false, false, GL_DEPTH_COMPONENT24, GL_FLOAT},
    {32, false, false, GL_DEPTH_COMPONENT32, GL_FLOAT},
    {32, true, false, GL_DEPTH_COMPONENT32F, GL_FLOAT},
    {24, false, true, GL_DEPTH24_STENCIL8, GL_UNSIGNED_INT_24_8},
    {32, true, true, GL_DEPTH32F_STENCIL8, GL_FLOAT_32_UNSIGNED_INT_24_8_REV},
};

// Returns 0 if nothing is attached there.
static GLint describe(GLenum attachment, GLenum property) {
    GLint value = GL_NONE;
    glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                                          &value);
    if (value != GL_NONE) {
        glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, attachment, property, &value);
    }
    return value;
}

// Returns the format of the read framebuffer's depths, or NULL. A window's attachments have names of their own.
static const Format *find_format(bool is_window) {
    GLenum depth = is_window ? GL_DEPTH : GL_DEPTH_ATTACHMENT;
    GLint bits = describe(depth, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    bool is_float = describe(depth, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT;
    bool has_stencil = describe(is_window ? GL_STENCIL : depth, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) > 0;
    for (const Format *format = FORMATS; format < FORMATS + sizeof FORMATS / sizeof *FORMATS; format++) {
        if (format->bits == bits && format->is_float == is_float && format->has_stencil == has_stencil) {
            return format;
        }
    }
    return NULL;
}

// Leaves the copy bound as the draw framebuffer, and as the active unit's texture.
static bool bind_copy(MoteGlDepths *depths, const Format *format, GLint width, GLint height) {
    bool is_new = depths->format != format->format || depths->width != width || depths->height != height;
    if (is_new) {
        mote_gl_depths_release(depths);
        *depths = (MoteGlDepths){.format = format->format, .width = width, .height = height};
        glGenTextures(1, &depths->texture);
        glGenFramebuffers(1, &depths->framebuffer);
    }
    glBindTexture(GL_TEXTURE_2D, depths->texture);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, depths->framebuffer);
    if (is_new) {
        glTexImage2D(GL_TEXTURE_2D, 0, format->format, width, height, 0,
                     format->has_stencil ? GL_DEPTH_STENCIL : GL_DEPTH_COMPONENT, format->type, NULL);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depths->texture, 0);
        glDrawBuffer(GL_NONE);
    }
    return glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static void find_map(MoteGlDepths *depths, MoteGlFeatures features) {
    GLfloat range[2];
    glGetFloatv(GL_DEPTH_RANGE, range);
    GLfloat least = mote_gl_clips_at_zero(features) ? 0 : -1;
    depths->map[0] = (1 - least) / (range[1] - range[0]);
    depths->map[1] = least - range[0] * depths->map[0];
}

bool mote_gl_copy_depths(MoteGlDepths *depths, MoteGlFeatures features, MoteError *error) {
    GLint framebuffer = 0;
    GLint viewport[4];
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
    glGetIntegerv(GL_VIEWPORT, viewport);
    GLint width = viewport[0] + viewport[2] > 0 ? viewport[0] + viewport[2] : 1;
    GLint height = viewport[1] + viewport[3] > 0 ? viewport[1] + viewport[3] : 1;

    MoteGlSavedState host;
    mote_gl_state_borrow(&host, features, MOTE_GL_STATE_FRAMEBUFFERS | MOTE_GL_STATE_CLIPPING);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)framebuffer);
    const Format *format = find_format(framebuffer == 0);
    glActiveTexture(GL_TEXTURE1);
    bool copied = format && bind_copy(depths, format, width, height);
    glActiveTexture(GL_TEXTURE0);
    if (copied) {
        glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
        find_map(depths, features);
    }
    mote_gl_state_restore(&host);
    if (!format) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "decals need a framebuffer with 16, 24 or 32 bits of depth");
    }
    return copied || mote_fail(error, MOTE_ERROR_MEMORY, "OpenGL has no room to copy %d x %d depths", width, height);
}

void mote_gl_depths_release(MoteGlDepths *depths) {
    glDeleteFramebuffers(1, &depths->framebuffer);
    glDeleteTextures(1, &depths->texture);
    *depths = (MoteGlDepths){0};
}
