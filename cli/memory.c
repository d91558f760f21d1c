// How much memory the system lets this process have.
#include "cli/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static uint64_t process_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : UINT64_MAX;
}

// Linux's control groups. Where there is no limit the file is missing, or says "max".
static uint64_t container_limit(void) {
    char text[32] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "r");
    bool read = file && fgets(text, sizeof text, file);
    uint64_t bytes = file && fclose(file) == 0 && read ? strtoull(text, NULL, 10) : 0;
    return bytes > 0 ? bytes : UINT64_MAX;
}

size_t usable_memory(void) {
    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t process = least(process_limit(RLIMIT_AS), process_limit(RLIMIT_DATA));
    return (size_t)least(least(machine, container_limit()), least(process, SIZE_MAX));
}
