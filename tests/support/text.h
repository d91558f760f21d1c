// A growable string, for sources that tests write and files that they read.
#ifndef MOTE_TESTS_SUPPORT_TEXT_H
#define MOTE_TESTS_SUPPORT_TEXT_H

#include <stddef.h>

// Initialise a Text to all zeros. Once anything is added, `data` ends in a zero byte that `size` leaves out.
typedef struct Text {
    char *data;
    size_t size;
    size_t capacity;
} Text;

void text_add(Text *text, const void *bytes, size_t size);
__attribute__((format(printf, 2, 3))) void text_print(Text *text, const char *format, ...);
void text_repeat(Text *text, const char *piece, size_t times);
Text text_read_file(const char *path);
void text_release(Text *text);

#endif
