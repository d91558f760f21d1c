// Looks where OpenCL's loader does. The loader says nothing of a driver that it cannot start.
#define _POSIX_C_SOURCE 200809L
#include "backends/opencl/device/drivers.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

bool mote_cl_find_registration(char *path, size_t capacity) {
    const char *chosen = getenv("OCL_ICD_VENDORS");
    struct stat status;
    if (chosen && *chosen && stat(chosen, &status) == 0 && !S_ISDIR(status.st_mode)) {
        snprintf(path, capacity, "%s", chosen);
        return true;
    }
    glob_t found;
    snprintf(path, capacity, "%s/*.icd", chosen && *chosen ? chosen : "/etc/OpenCL/vendors");
    bool exists = glob(path, 0, NULL, &found) == 0;
    if (exists) {
        snprintf(path, capacity, "%s", found.gl_pathv[0]);
    }
    globfree(&found);
    return exists;
}
