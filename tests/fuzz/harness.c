// The code that the targets share: small budgets of memory and work, and running an effect through the whole API.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mote/interpolation.h"
#include "mote/opencl.h"
#include "mote/view.h"
#include "tests/fuzz/fuzz.h"
#include "vm/limits.h"
#include "vm/memory.h"

enum {
    MAX_MEMORY = 48 << 20,
    WORLD_MEMORY = 2 << 20,
    LOOP_PASSES = 2000,
    WORK = 50000,
    PACKED_BYTES = 1 << 16,
    MAX_INSTANCES = 8,
};

void promise(bool holds, const char *format, ...) {
    if (!holds) {
        va_list arguments;
        va_start(arguments, format);
        fputs("Broken promise: ", stderr);
        vfprintf(stderr, format, arguments);
        fputs("\n", stderr);
        va_end(arguments);
        abort();
    }
}

void promise_refusal(const MoteError *error) {
    promise(error->status != MOTE_OK && error->status != MOTE_ERROR_DEVICE && error->message[0] != '\0',
            "a failure with status %d and the message '%s'", error->status, error->message);
}

Bytes read_whole(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *data = size >= 0 ? calloc((size_t)size + 1, 1) : NULL;
    promise(data && fseek(file, 0, SEEK_SET) == 0 && fread(data, 1, (size_t)size, file) == (size_t)size &&
                fclose(file) == 0,
            "cannot read %s", path);
    return (Bytes){data, (size_t)size};
}

// Memory

static size_t memory_held;

static void *allocate(void *context, size_t size, size_t alignment) {
    (void)context;
    void *memory = size <= MAX_MEMORY - memory_held ? aligned_alloc(alignment, size) : NULL;
    memory_held += memory ? size : 0;
    return memory;
}

static void release(void *context, void *memory, size_t size) {
    (void)context;
    memory_held -= size;
    free(memory);
}

MoteAllocator small_allocator(void) { return (MoteAllocator){allocate, release, NULL}; }

// Sandboxes

Sandbox sandbox_open(bool on_reference) {
    MoteAllocator allocator = small_allocator();
    MoteBackend *backend =
        on_reference
            ? mote_backend_create_reference(&allocator, NULL)
            : mote_backend_create_cpu(
                  &(MoteCpuDesc){.thread_count = 1, .allocator = allocator, .native = MOTE_NATIVE_AHEAD}, NULL);
    if (!backend) {
        return (Sandbox){0};
    }
    MoteWorldDesc desc = {.backend = backend,
                          .allocator = allocator,
                          .memory_limit = WORLD_MEMORY,
                          .loop_pass_limit = LOOP_PASSES,
                          .work_limit = WORK};
    return (Sandbox){backend, mote_world_create(&desc, NULL)};
}

void sandbox_close(Sandbox *sandbox) {
    mote_world_destroy(sandbox->world);
    mote_backend_destroy(sandbox->backend);
}

static void send_a_record_of_each_event(MoteWorld *world, MoteInstance instance) {
    static const uint32_t record[MOTE_MAX_SLOTS] = {0x3f800000, 1};
    const MoteEffect *effect = mote_instance_effect(world, instance);
    for (uint32_t table = 0; table < mote_effect_table_count(effect); table++) {
        if (mote_effect_table(effect, table)->kind == MOTE_TABLE_EVENT) {
            mote_instance_send(world, instance, table, record, 1, NULL);
        }
    }
}

// Reads and packs an instance. Any of these calls may fail because the buffer is too small.
static void read_and_pack(MoteWorld *world, MoteInstance instance) {
    static char buffer[PACKED_BYTES];
    const MoteEffect *effect = mote_instance_effect(world, instance);
    mote_instance_fault(world, instance, &(MoteError){0});
    mote_instance_bounds(world, instance, &(MoteBounds){0}, NULL);
    for (uint32_t table = 0; table < mote_effect_table_count(effect); table++) {
        const MoteLayout *layout = &mote_effect_table(effect, table)->layout;
        const char *name = layout->variable_count > 0 ? layout->variables[layout->variable_count - 1].name : "Alive";
        mote_instance_read(world, instance, table, name, buffer, sizeof buffer, NULL);
        mote_instance_read(world, instance, table, "NormalizedAge", buffer, sizeof buffer, NULL);
    }
    for (uint32_t renderer = 0; renderer < mote_effect_renderer_count(effect); renderer++) {
        MoteField corner = {"Vertex.Position", MOTE_FORMAT_FLOAT, 0};
        MoteRecordLayout expanded = {.fields = &corner, .field_count = 1, .form = MOTE_FORM_EXPANDED};
        mote_instance_pack(world, instance, renderer, NULL, buffer, sizeof buffer, NULL);
        mote_instance_pack(world, instance, renderer, &expanded, buffer, sizeof buffer, NULL);
    }
}

// Returns false if memory runs out.
static bool save_and_restore(MoteWorld *world, uint64_t hash) {
    size_t size = mote_world_snapshot_size(world);
    void *snapshot = malloc(size);
    MoteError error = {.status = MOTE_ERROR_MEMORY};
    uint64_t restored = 0;
    bool done = snapshot && mote_world_save(world, snapshot, size, &error) == size &&
                mote_world_restore(world, snapshot, size, &error) && mote_world_hash(world, &restored, &error);
    promise(done || error.status == MOTE_ERROR_MEMORY || error.status == MOTE_ERROR_LIMIT, "its own snapshot: %s",
            error.message);
    promise(!done || restored == hash, "saving and restoring changes the hash");
    free(snapshot);
    return done;
}

// Draws halfway between the last two steps. Saving and restoring then shows whether that has changed the hash.
static void pack_interpolated_view(MoteWorld *world) {
    MoteAllocator allocator = small_allocator();
    MoteDrawList *list = mote_draw_list_create(&allocator, NULL);
    MoteView view = {.frustum.planes = {{0, 1, 0, 1}}, .all_instances = true, .interpolate = true};
    mote_world_set_blend(world, 0.5f);
    mote_world_pack_view(world, &view, list, NULL);
    mote_draw_list_destroy(list);
}

bool sandbox_play(Sandbox *sandbox, uint64_t *hash) {
    static const float steps[] = {0.001f, 0.01f, 0.2f};
    MoteWorld *world = sandbox->world;
    MoteInstance instances[MAX_INSTANCES] = {0};
    size_t count = mote_world_list_instances(world, NULL, instances, MAX_INSTANCES);
    count = count < MAX_INSTANCES ? count : MAX_INSTANCES;
    mote_world_set_interpolation(world, MOTE_INTERPOLATE_PARTICLES_AND_OWNERS);
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
        MoteError error = {0};
        if (!mote_world_step(world, steps[step], &error)) {
            promise_refusal(&error);
            return false;
        }
        for (MoteNotice notice; mote_world_poll(world, &notice);) {
            promise(mote_instance_is_valid(world, notice.instance), "a notice of no instance");
        }
        for (size_t i = 0; i < count; i++) {
            send_a_record_of_each_event(world, instances[i]);
        }
    }
    if (!mote_world_hash(world, hash, NULL)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        read_and_pack(world, instances[i]);
    }
    pack_interpolated_view(world);
    return save_and_restore(world, *hash);
}

void exercise(const MoteEffect *effect) {
    MoteAllocator allocator = small_allocator();
    MoteBytes text = {0};
    MoteError error = {0};
    promise(mote_effect_disassemble(effect, &text, &error) || error.status == MOTE_ERROR_MEMORY, "%s", error.message);
    mote_bytes_release(&text);
    if (!mote_opencl_translate(effect, &allocator, &text, &error)) {
        promise_refusal(&error);
    }
    mote_bytes_release(&text);

    uint64_t hashes[2] = {0};
    bool played = true;
    for (int i = 0; i < 2; i++) {
        Sandbox sandbox = sandbox_open(i == 0);
        MoteInstance instance =
            sandbox.world ? mote_instance_create(sandbox.world, effect, NULL, NULL) : (MoteInstance){0};
        played &=
            sandbox.world && mote_instance_is_valid(sandbox.world, instance) && sandbox_play(&sandbox, &hashes[i]);
        sandbox_close(&sandbox);
    }
    promise(!played || hashes[0] == hashes[1], "the reference and the interpreter disagree");
}
