// A complete host. It plays a compiled effect for one second, and prints the same hash as `mote run --hash`.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <mote/mote.h>

// Returns NULL on failure. If the file cannot be read, `error` is left unchanged.
static MoteEffect *load(const char *path, MoteError *error) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *bytes = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size + 1) : NULL;
    bool read = bytes && fread(bytes, 1, (size_t)size, file) == (size_t)size;
    MoteEffect *effect = file && fclose(file) == 0 && read ? mote_effect_load(bytes, (size_t)size, NULL, error) : NULL;
    free(bytes);
    return effect;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: embed EFFECT.mtfx\n");
        return 2;
    }
    MoteError error = {.message = "cannot read the file"};
    MoteEffect *effect = load(argv[1], &error);
    MoteWorld *world = effect ? mote_world_create(NULL, &error) : NULL;
    MoteInstance instance = world ? mote_instance_create(world, effect, NULL, &error) : (MoteInstance){0};

    bool ok = world && mote_instance_is_valid(world, instance);
    for (int step = 0; ok && step < 60; step++) {
        ok = mote_world_step(world, 1.0f / 60.0f, &error) && !mote_instance_fault(world, instance, &error);
    }
    uint64_t hash = 0;
    ok = ok && mote_instance_hash(world, instance, &hash, &error);
    if (ok) {
        printf("%016" PRIx64 "\n", hash);
    } else {
        fprintf(stderr, "%s: %s\n", argv[1], error.message);
    }
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    return ok ? 0 : 1;
}
