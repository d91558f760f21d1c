// Rasterises the glyph atlas with stb_truetype, or with stb_easy_font if no system font is found.
#include "cli/view/window/font.h"

#include <assert.h>
#include <stb_easy_font.h>
#include <stb_truetype.h>
#include <stdlib.h>

#include "cli/support/files.h"
#include "cli/support/memory.h"

enum { BASELINE = 13 };

static const char *const FONT_FILES[] = {
    "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf",
    "/usr/share/fonts/dejavu-sans-mono-fonts/DejaVuSansMono.ttf",
    "/usr/share/fonts/TTF/DejaVuSansMono.ttf",
    "/usr/share/fonts/truetype/liberation/LiberationMono-Regular.ttf",
    "/System/Library/Fonts/Menlo.ttc",
};

static uint8_t *pixel_of(const Font *font, int glyph, int x, int y) {
    assert(glyph >= 0 && glyph < GLYPH_COUNT && x < font->width && y < font->height);
    return &font->coverage[(y * GLYPH_COUNT + glyph) * font->width + x];
}

static bool draw_true_type(const Font *font, const unsigned char *file, int baseline) {
    stbtt_fontinfo info;
    int offset = stbtt_GetFontOffsetForIndex(file, 0);
    int advance = 0;
    if (offset < 0 || !stbtt_InitFont(&info, file, offset)) {
        return false;
    }
    stbtt_GetCodepointHMetrics(&info, 'm', &advance, NULL);
    float scale = (float)font->width / (float)advance;
    for (int glyph = 0; glyph < GLYPH_COUNT; glyph++) {
        int left = 0;
        int top = 0;
        stbtt_GetCodepointBitmapBox(&info, FIRST_GLYPH + glyph, scale, scale, &left, &top, NULL, NULL);
        int x = left > 0 ? left : 0;
        int y = baseline + top > 0 ? baseline + top : 0;
        if (x < font->width && y < font->height) {
            stbtt_MakeCodepointBitmap(&info, pixel_of(font, glyph, x, y), font->width - x, font->height - y,
                                      GLYPH_COUNT * font->width, scale, scale, FIRST_GLYPH + glyph);
        }
    }
    return true;
}

// stb_easy_font gives a letter as rectangles.
static void draw_built_in(const Font *font, int scale) {
    enum { MAX_RECTANGLES = 32, TOP = 5 };
    struct {
        float x, y, z;
        unsigned char color[4];
    } corners[MAX_RECTANGLES][4];
    for (int glyph = 0; glyph < GLYPH_COUNT; glyph++) {
        char text[] = {(char)(FIRST_GLYPH + glyph), '\0'};
        int margin = (GLYPH_WIDTH - stb_easy_font_width(text)) / 2;
        int count = stb_easy_font_print((float)margin, TOP, text, NULL, corners, sizeof corners);
        for (int i = 0; i < count; i++) {
            for (int y = scale * (int)corners[i][0].y; y < scale * (int)corners[i][2].y && y < font->height; y++) {
                for (int x = scale * (int)corners[i][0].x; x < scale * (int)corners[i][2].x && x < font->width; x++) {
                    *pixel_of(font, glyph, x, y) = UINT8_MAX;
                }
            }
        }
    }
}

Font font_create(int scale) {
    Font font = {scale * GLYPH_WIDTH, scale * LINE_HEIGHT, NULL};
    font.coverage = allocate((size_t)font.width * GLYPH_COUNT, (size_t)font.height);
    bool drawn = false;
    for (size_t i = 0; !drawn && i < sizeof FONT_FILES / sizeof FONT_FILES[0]; i++) {
        FileContents file;
        MoteError error;
        drawn = read_file(FONT_FILES[i], &file, &error) && file.size > 0 &&
                draw_true_type(&font, (const unsigned char *)file.data, scale * BASELINE);
        free(file.data);
    }
    if (!drawn) {
        draw_built_in(&font, scale);
    }
    return font;
}
