// A list of texts that owns them.
#ifndef MOTE_CLI_SUPPORT_STRING_LIST_H
#define MOTE_CLI_SUPPORT_STRING_LIST_H

#include <stddef.h>

// Starts as all zeros.
typedef struct List {
    char **items;
    size_t count;
} List;

// The parts of `text` between its commas, without the spaces around them. An empty text has none.
List list_split(const char *text);
// Appends `text` itself, which the list then frees.
void list_append_owned(List *list, char *text);
// Appends a copy of `text`.
void list_add(List *list, const char *text);
void list_release(List *list);

#endif
