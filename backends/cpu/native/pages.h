// Pages of address space from the operating system, whose access can be changed.
#ifndef MOTE_BACKENDS_CPU_NATIVE_PAGES_H
#define MOTE_BACKENDS_CPU_NATIVE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

// No access is both writable and executable.
typedef enum MotePageAccess { MOTE_PAGES_WRITABLE, MOTE_PAGES_EXECUTABLE } MotePageAccess;

size_t mote_page_size(void);
// Returns pages with no access, which take no memory yet, or NULL.
void *mote_pages_reserve(size_t size);
void mote_pages_release(void *pages, size_t size);
// Pages that get their first access are zeroed. Returns false if the system refuses.
bool mote_pages_protect(void *pages, size_t size, MotePageAccess access);
// Takes all access away, and gives the memory back to the system. The pages stay reserved.
void mote_pages_discard(void *pages, size_t size);

#endif
