// A growable string, for sources that tests write and files that they read.
#include "tests/support/text.h"

#include <check.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Returns where the `size` new bytes go.
static char *extend(Text *text, size_t size) {
    if (text->size + size >= text->capacity) {
        text->capacity = 2 * (text->size + size + 1);
        text->data = realloc(text->data, text->capacity);
        ck_assert_ptr_nonnull(text->data);
    }
    text->size += size;
    text->data[text->size] = '\0';
    return text->data + text->size - size;
}

void text_add(Text *text, const void *bytes, size_t size) { memcpy(extend(text, size), bytes, size); }

void text_print(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(extend(text, size), size + 1, format, arguments);
    va_end(arguments);
}

void text_repeat(Text *text, const char *piece, size_t times) {
    for (size_t i = 0; i < times; i++) {
        text_add(text, piece, strlen(piece));
    }
}

Text text_read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file != NULL, "cannot open %s", path);
    Text text = {0};
    char block[4096];
    do {
        text_add(&text, block, fread(block, 1, sizeof block, file));
    } while (!feof(file) && !ferror(file));
    ck_assert(!ferror(file));
    ck_assert_int_eq(fclose(file), 0);
    return text;
}

void text_release(Text *text) {
    free(text->data);
    *text = (Text){0};
}
