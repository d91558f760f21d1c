// Heap allocation that exits on failure, and the system's limits on memory.
#include "cli/support/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/support/report.h"

void *allocate(size_t count, size_t size) { return memset(reallocate(NULL, count, size), 0, count * size); }

void *reallocate(void *items, size_t count, size_t size) {
    // The extra byte keeps the size above 0, so that NULL always means failure.
    void *memory = size == 0 || count < SIZE_MAX / size ? realloc(items, count * size + 1) : NULL;
    if (!memory) {
        fail("out of memory: this is past the system's limit");
    }
    return memory;
}

char *copy_prefix(const char *text, size_t length) { return memcpy(allocate(length + 1, 1), text, length); }
char *copy_string(const char *text) { return copy_prefix(text, strlen(text)); }

static uint64_t min_u64(uint64_t a, uint64_t b) { return a < b ? a : b; }

static uint64_t process_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : UINT64_MAX;
}

// Reads the limit of the Linux control group. If there is no limit, the file is missing or says "max".
static uint64_t container_limit(void) {
    char text[32] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "r");
    bool read = file && fgets(text, sizeof text, file);
    uint64_t bytes = file && fclose(file) == 0 && read ? strtoull(text, NULL, 10) : 0;
    return bytes > 0 ? bytes : UINT64_MAX;
}

size_t usable_memory(void) {
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t process = min_u64(process_limit(RLIMIT_AS), process_limit(RLIMIT_DATA));
    return (size_t)min_u64(min_u64(machine, container_limit()), min_u64(process, SIZE_MAX));
}
