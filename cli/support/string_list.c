// A growable array of strings, which owns them.
#include "cli/support/string_list.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"

StringList string_list_split(const char *text) {
    StringList list = {.items = allocate(strlen(text) + 1, sizeof(char *))};
    for (bool more = text[0] != '\0'; more; text++) {
        text += strspn(text, " ");
        size_t span = strcspn(text, ",");
        size_t length = span;
        while (length > 0 && text[length - 1] == ' ') {
            length--;
        }
        list.items[list.count++] = copy_prefix(text, length);
        text += span;
        more = *text == ',';
    }
    return list;
}

void string_list_append_owned(StringList *list, char *text) {
    list->items = reallocate(list->items, list->count + 1, sizeof(char *));
    list->items[list->count++] = text;
}

void string_list_append(StringList *list, const char *text) { string_list_append_owned(list, copy_string(text)); }

void string_list_release(StringList *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i]);
    }
    free(list->items);
}
