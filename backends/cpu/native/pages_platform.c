// The virtual memory of each system.
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): it declares MAP_ANONYMOUS.

#include "backends/cpu/native/pages.h"

#if !MOTE_NATIVE

// Such a build has no target, so it never asks for pages, and it imports nothing that could make them executable.
size_t mote_page_size(void) { return 1; }
void *mote_pages_reserve(size_t size) { return (void)size, NULL; }
void mote_pages_release(void *pages, size_t size) { (void)pages, (void)size; }
bool mote_pages_protect(void *pages, size_t size, MotePageAccess access) {
    return (void)pages, (void)size, (void)access, false;
}
void mote_pages_discard(void *pages, size_t size) { (void)pages, (void)size; }

#elif defined(_WIN32)

#include <windows.h>

size_t mote_page_size(void) {
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwPageSize;
}

void *mote_pages_reserve(size_t size) { return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS); }

void mote_pages_release(void *pages, size_t size) {
    (void)size;
    VirtualFree(pages, 0, MEM_RELEASE);
}

bool mote_pages_protect(void *pages, size_t size, MotePageAccess access) {
    DWORD before;
    if (access == MOTE_PAGES_WRITABLE) {
        return VirtualAlloc(pages, size, MEM_COMMIT, PAGE_READWRITE) != NULL;
    }
    return VirtualProtect(pages, size, PAGE_EXECUTE_READ, &before) &&
           FlushInstructionCache(GetCurrentProcess(), pages, size);
}

void mote_pages_discard(void *pages, size_t size) { VirtualFree(pages, size, MEM_DECOMMIT); }

#else

#include <sys/mman.h>
#include <unistd.h>

size_t mote_page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

void *mote_pages_reserve(size_t size) {
    void *pages = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void mote_pages_release(void *pages, size_t size) { munmap(pages, size); }

bool mote_pages_protect(void *pages, size_t size, MotePageAccess access) {
    if (access == MOTE_PAGES_EXECUTABLE) {
        __builtin___clear_cache(pages, (char *)pages + size);
    }
    return mprotect(pages, size, access == MOTE_PAGES_WRITABLE ? PROT_READ | PROT_WRITE : PROT_READ | PROT_EXEC) == 0;
}

void mote_pages_discard(void *pages, size_t size) {
    mprotect(pages, size, PROT_NONE);
    madvise(pages, size, MADV_DONTNEED);
}

#endif
