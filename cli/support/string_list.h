// A growable array of strings, which owns them.
#ifndef MOTE_CLI_SUPPORT_STRING_LIST_H
#define MOTE_CLI_SUPPORT_STRING_LIST_H

#include <stddef.h>

// A zeroed list is empty.
typedef struct StringList {
    char **items;
    size_t count;
} StringList;

// Splits `text` at commas, and trims the spaces around each part. An empty text has no parts.
StringList string_list_split(const char *text);
// Appends `text` itself, which the list then frees.
void string_list_append_owned(StringList *list, char *text);
// Appends a copy of `text`.
void string_list_append(StringList *list, const char *text);
void string_list_release(StringList *list);

#endif
