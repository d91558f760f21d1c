// The cache as a folder with one file for each program, named by its key.
//
// A driver runs the code in these files, so an entry is loaded only if no other user can write it and its checksum
// holds. An entry is written under a temporary name and then renamed, so processes can share the folder without locks.
#define _POSIX_C_SOURCE 200809L
#include "backends/opencl/device/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "vm/memory.h"

#define SUFFIX ".motecl"

enum { KEY_DIGITS = 32, MAX_BINARY_SIZE = 1 << 30 };

// A file is this header followed by the binary.
typedef struct CacheEntryHeader {
    MoteClCacheKey key;
    uint64_t checksum;
} CacheEntryHeader;

typedef struct CachePath {
    char text[sizeof(MoteClCache) + 64];
} CachePath;

void mote_cl_cache_locate(MoteClCache *cache, const MoteOpenclDesc *desc) {
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    int size = 0;
    if (desc->cache_folder) {
        size = snprintf(cache->folder, sizeof cache->folder, "%s", desc->cache_folder);
    } else if (caches && *caches == '/') {
        size = snprintf(cache->folder, sizeof cache->folder, "%s/mote/opencl", caches);
    } else if (home && *home == '/') {
        size = snprintf(cache->folder, sizeof cache->folder, "%s/.cache/mote/opencl", home);
    }
    if (desc->no_cache || size <= 0 || (size_t)size >= sizeof cache->folder) {
        cache->folder[0] = '\0';
    }
}

static CachePath entry_path(const MoteClCache *cache, MoteClCacheKey key, const char *extra_suffix) {
    CachePath path;
    snprintf(path.text, sizeof path.text, "%s/%016llx%016llx" SUFFIX "%s", cache->folder, (unsigned long long)key.high,
             (unsigned long long)key.low, extra_suffix);
    return path;
}

static bool is_private(const struct stat *status) {
    return status->st_uid == geteuid() && (status->st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

static bool read_all(int file, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = read(file, (char *)bytes + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool write_all(int file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static unsigned char *read_entry(int file, MoteClCacheKey key, const MoteAllocator *allocator, size_t *size) {
    struct stat status;
    CacheEntryHeader header;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(&status) ||
        status.st_size <= (off_t)sizeof header || status.st_size > MAX_BINARY_SIZE ||
        !read_all(file, &header, sizeof header) || header.key.high != key.high || header.key.low != key.low) {
        return NULL;
    }
    *size = (size_t)status.st_size - sizeof header;
    unsigned char *binary = mote_allocate_raw(allocator, *size, 1);
    if (binary && (!read_all(file, binary, *size) || XXH3_64bits(binary, *size) != header.checksum)) {
        mote_release(allocator, binary);
        return NULL;
    }
    return binary;
}

unsigned char *mote_cl_cache_load(const MoteClCache *cache, MoteClCacheKey key, const MoteAllocator *allocator,
                                  size_t *size) {
    CachePath path = entry_path(cache, key, "");
    int file = *cache->folder ? open(path.text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file < 0) {
        return NULL;
    }
    unsigned char *binary = read_entry(file, key, allocator, size);
    if (binary) {
        futimens(file, NULL); // The modification time records the last use, for eviction.
    }
    close(file);
    return binary;
}

bool mote_cl_cache_is_writable(const MoteClCache *cache) {
    if (!*cache->folder) {
        return false;
    }
    MoteClCache parent = *cache;
    for (char *slash = strchr(parent.folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(parent.folder, S_IRWXU);
        *slash = '/';
    }
    mkdir(cache->folder, S_IRWXU);
    struct stat status;
    return stat(cache->folder, &status) == 0 && S_ISDIR(status.st_mode) && access(cache->folder, W_OK) == 0;
}

// Returns true for an entry, or for a temporary file that a killed writer left. No other file may be removed.
static bool is_entry_name(const char *name) {
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

// Each store adds one entry, so removing one keeps the cache within its limit.
static void remove_oldest_if_full(const MoteClCache *cache) {
    DIR *folder = opendir(cache->folder);
    if (!folder) {
        return;
    }
    size_t count = 0;
    char oldest[256] = "";
    time_t oldest_time = 0;
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        struct stat status;
        if (is_entry_name(entry->d_name) && fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            (count++ == 0 || status.st_mtime < oldest_time)) {
            snprintf(oldest, sizeof oldest, "%s", entry->d_name);
            oldest_time = status.st_mtime;
        }
    }
    if (count >= MOTE_CL_MAX_CACHE_ENTRIES) {
        unlinkat(dirfd(folder), oldest, 0);
    }
    closedir(folder);
}

void mote_cl_cache_store(const MoteClCache *cache, MoteClCacheKey key, const unsigned char *binary, size_t size) {
    remove_oldest_if_full(cache);
    CachePath temporary = entry_path(cache, key, ".XXXXXX");
    int file = mkstemp(temporary.text);
    if (file < 0) {
        return;
    }
    CacheEntryHeader header = {key, XXH3_64bits(binary, size)};
    bool written = write_all(file, &header, sizeof header) && write_all(file, binary, size);
    if (close(file) != 0 || !written || rename(temporary.text, entry_path(cache, key, "").text) != 0) {
        unlink(temporary.text);
    }
}
