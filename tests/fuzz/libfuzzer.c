// The entry points that libFuzzer calls. MOTE_FUZZ_TARGET names the target. With MOTE_FUZZ_SAMPLES, the program only
// writes the target's samples into that folder.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter)
int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const Target *target;

static bool write_sample(void *folder, Bytes sample) {
    static int count;
    char path[4096];
    snprintf(path, sizeof path, "%s/sample-%d", (const char *)folder, ++count);
    FILE *file = fopen(path, "wb");
    promise(file && fwrite(sample.data, 1, sample.size, file) == sample.size && fclose(file) == 0, "cannot write %s",
            path);
    return true;
}

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count;
    (void)words;
    const char *name = getenv("MOTE_FUZZ_TARGET");
    for (uint32_t i = 0; name && fuzz_target(i); i++) {
        target = strcmp(name, fuzz_target(i)->name) == 0 ? fuzz_target(i) : target;
    }
    if (!target) {
        fputs("MOTE_FUZZ_TARGET names none of the targets in tests/fuzz/targets.c\n", stderr);
        exit(2);
    }
    char *folder = getenv("MOTE_FUZZ_SAMPLES");
    if (folder && target->samples) {
        target->samples(write_sample, folder);
    }
    if (folder) {
        exit(EXIT_SUCCESS);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    target->run((Bytes){(const char *)data, size});
    return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
