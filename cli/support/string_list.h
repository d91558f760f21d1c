// A list of texts that owns them.
#ifndef MOTE_CLI_SUPPORT_STRING_LIST_H
#define MOTE_CLI_SUPPORT_STRING_LIST_H

#include <stddef.h>

// Starts as all zeros.
typedef struct StringList {
    char **items;
    size_t count;
} StringList;

// The parts of `text` between its commas, without the spaces around them. An empty text has none.
StringList string_list_split(const char *text);
// Appends `text` itself, which the list then frees.
void string_list_append_owned(StringList *list, char *text);
// Appends a copy of `text`.
void string_list_append(StringList *list, const char *text);
void string_list_release(StringList *list);

#endif
