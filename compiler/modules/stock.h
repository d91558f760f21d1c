// The source of the stock modules. The build embeds the files that embed.cmake lists.
#ifndef MOTE_COMPILER_MODULES_STOCK_H
#define MOTE_COMPILER_MODULES_STOCK_H

#include <stdbool.h>
#include <stddef.h>

typedef struct StockFile {
    const char *name;
    const unsigned char *text;
    size_t size;
} StockFile;

// Returns the files in the order of the manual. The list ends with a file whose name is NULL.
const StockFile *mote_stock_files(void);

// Effects can call the stock modules whose names begin with a capital. The others are private helpers.
static inline bool mote_module_is_public(const char *module) { return *module >= 'A' && *module <= 'Z'; }

#endif
