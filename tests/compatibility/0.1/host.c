// A host as it was written for Mote 0.1. It runs in its own folder, and fails unless it sees what host.txt holds.
// With the argument "freeze" it writes that file, and world.state.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mote/compiler.h>
#include <mote/mote.h>
#include <mote/opencl.h>

#define REQUIRE(host, call) require(host, call, #call)

enum { ROOM = 1 << 18 };

typedef struct Host {
    MoteError error;
    MoteWorld *world;
    MoteEffect *language;
    MoteEffect *stages;
    MoteEffect *drawing;
    MoteInstance stream;
    MoteInstance crowd;
    MoteInstance leaves;
    char seen[4096];
    char bytes[ROOM];
} Host;

static void require(const Host *host, bool succeeded, const char *call) {
    if (!succeeded) {
        fprintf(stderr, "%s failed: %s\n", call, host->error.message);
        abort();
    }
}

// Into `bytes`, with a zero after it.
static size_t load(Host *host, const char *path) {
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(host->bytes, 1, ROOM - 1, file) : 0;
    require(host, file && fclose(file) == 0, path);
    host->bytes[size] = '\0';
    return size;
}

static void store(const Host *host, const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    require(host, file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, path);
}

static void note(Host *host, const char *what, uint64_t value) {
    size_t used = strlen(host->seen);
    snprintf(host->seen + used, sizeof host->seen - used, "%016" PRIx64 " %s\n", value, what);
}

// FNV-1a, which goes on from `hash`.
static uint64_t digest(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

// What a host that is not compiled again relies on, with 64-bit pointers. A new member takes its room from `reserved`.
static void note_interface(Host *host) {
#define LAYOUT(type, member)                                                                                           \
    note(host, "the size of " #type ", and the place of " #member,                                                     \
         (uint64_t)sizeof(type) << 32U | offsetof(type, member))
    LAYOUT(MoteError, message);
    LAYOUT(MoteBytes, allocator);
    LAYOUT(MoteCpuDesc, allocator);
    LAYOUT(MoteWorldDesc, loop_pass_limit);
    LAYOUT(MoteInstanceDesc, max_fixed_steps);
    LAYOUT(MoteNotice, records);
    LAYOUT(MoteInstanceStatus, faulted);
    LAYOUT(MoteCounts, dropped);
    LAYOUT(MoteProfileEntry, seconds);
    LAYOUT(MoteCamera, orthographic);
    LAYOUT(MoteField, offset);
    LAYOUT(MoteRecordLayout, form);
    LAYOUT(MotePackDesc, first_vertex);
    LAYOUT(MotePacked, indices_size);
    LAYOUT(MoteVariable, slot);
    LAYOUT(MoteLayout, scalars);
    LAYOUT(MoteTriangle, uvs);
    LAYOUT(MoteCompileDesc, allocator);
    LAYOUT(MoteOpenclDesc, allocator);
    LAYOUT(MoteDevice, reason);
    const uint8_t constants[] = {MOTE_ERROR_DEVICE,   MOTE_BOOL,       MOTE_TABLE_POINTS, MOTE_ISA_NEON,
                                 MOTE_NOTICE_FAULTED, MOTE_FORMAT_INT, MOTE_SOURCE_GRAPH, MOTE_RENDER_RIBBONS,
                                 MOTE_BLEND_OPAQUE,   MOTE_SORT_AGE};
    note(host, "the last constant of each enum", digest(1, constants, sizeof constants));
}

static void note_world(Host *host, const char *what) {
    uint64_t hash = 0;
    REQUIRE(host, mote_world_hash(host->world, &hash, &host->error));
    note(host, what, hash);
}

static MoteInstance start(Host *host, MoteEffect **effect, const char *path, MoteInstanceDesc desc) {
    *effect = mote_effect_load(host->bytes, load(host, path), NULL, &host->error);
    require(host, *effect != NULL, path);
    MoteInstance instance = mote_instance_create(host->world, *effect, &desc, &host->error);
    REQUIRE(host, mote_instance_is_valid(host->world, instance));
    return instance;
}

static void set_up(Host *host) {
    MoteWorld *world = host->world = mote_world_create(&(MoteWorldDesc){.thread_count = 2}, &host->error);
    REQUIRE(host, world != NULL);
    host->stream = start(host, &host->language, "language.mtfx", (MoteInstanceDesc){.seed = 7, .warm_up = 0.25f});
    host->crowd = start(host, &host->stages, "stages.mtfx", (MoteInstanceDesc){.seed = 8, .fixed_step = 0.0125f});
    host->leaves = start(host, &host->drawing, "drawing.mtfx", (MoteInstanceDesc){.pose.position = {1, 2, 3}});

    const float anchors[] = {0, 1, 0, 4, -2, 0.5f};
    REQUIRE(host, mote_instance_set_float(world, host->stream, mote_effect_find_parameter(host->language, "rate"), 80));
    REQUIRE(host, mote_instance_set_named(world, host->stream, "anchors", MOTE_FLOAT, anchors, 6, &host->error));
    REQUIRE(host, mote_instance_set_time_scale(world, host->leaves, 1.5f));
    const float wind[] = {1, 0, 0.5f, 0, 2, -1};
    REQUIRE(host, mote_instance_set_asset(world, host->leaves, mote_effect_find_table(host->drawing, "Wind"),
                                          (const uint32_t[]){2, 1, 1}, wind, &host->error));
}

static void play(Host *host, int first_frame, int frame_count) {
    uint64_t heard = 1;
    for (int frame = first_frame; frame < first_frame + frame_count; frame++) {
        MotePose pose = {.position = {(float)frame / 8, 0, 1}, .rotation = {0, 0.6f, 0, 0.8f}, .velocity = {6, 0, 0}};
        mote_instance_set_pose(host->world, host->stream, &pose);
        const struct {
            float position[3];
            int32_t strength;
        } knock = {{0.5f, (float)frame / 32, 0}, frame % 2};
        uint32_t knocks = mote_effect_find_table(host->stages, "Knock");
        REQUIRE(host, mote_instance_send(host->world, host->crowd, knocks, &knock, 1, &host->error));
        REQUIRE(host, mote_world_step(host->world, (float)(1 + frame % 3) / 64, &host->error));
        for (MoteNotice notice; mote_world_poll(host->world, &notice);) {
            REQUIRE(host, notice.kind == MOTE_NOTICE_RECORDS);
            heard = digest(heard, notice.records, notice.record_count * sizeof knock);
        }
    }
    note(host, "records", heard);
    note_world(host, "world");
}

static void read_and_draw(Host *host) {
    uint32_t table = mote_effect_find_table(host->language, "Stream");
    size_t size = mote_instance_counts(host->world, host->stream, table).rows * sizeof(float);
    REQUIRE(host, mote_instance_read(host->world, host->stream, table, "Path", host->bytes, size, &host->error));
    note(host, "an attribute", digest(1, host->bytes, size));

    REQUIRE(host, mote_world_set_camera(host->world, &(MoteCamera){.position = {4, 3, 9}, .forward = {-1, 0, -2}}));
    const MoteField fields[] = {{"Vertex.Position", MOTE_FORMAT_FLOAT, 0},
                                {"Vertex.UV", MOTE_FORMAT_HALF, 12},
                                {"Color.bgra", MOTE_FORMAT_UNORM8, 16}};
    const MoteRecordLayout vertices = {.fields = fields, .field_count = 3, .stride = 20, .form = MOTE_FORM_EXPANDED};
    for (uint32_t i = 0; i < 2 * mote_effect_renderer_count(host->drawing); i++) {
        MotePackDesc desc = {.effect = host->drawing,
                             .renderer = i / 2,
                             .layout = i % 2 ? &vertices : NULL,
                             .records = {.memory = host->bytes, .size = ROOM}};
        MotePacked packed;
        REQUIRE(host, mote_world_pack(host->world, &desc, &packed, &host->error) && packed.record_count > 0);
        note(host, i % 2 ? "vertices" : "streams", digest(1, host->bytes, packed.records_size));
    }
}

int main(int argc, char **argv) {
    bool freezing = argc == 2 && strcmp(argv[1], "freeze") == 0;
    static Host state;
    Host *host = &state;
    note_interface(host);
    set_up(host);
    play(host, 0, 20);
    if (freezing) {
        store(host, "world.state", host->bytes, mote_world_save(host->world, host->bytes, ROOM, &host->error));
    }

    mote_instance_destroy(host->world, host->crowd);
    mote_instance_stop(host->world, host->stream);
    REQUIRE(host, mote_world_shift_origin(host->world, (const float[]){100, 0, -3}, &host->error));
    REQUIRE(host, mote_world_step(host->world, 0.1f, &host->error));
    note_world(host, "world, changed");
    REQUIRE(host, mote_world_restore(host->world, host->bytes, load(host, "world.state"), &host->error));
    note_world(host, "world, restored");
    play(host, 20, 15);
    read_and_draw(host);

    mote_world_destroy(host->world);
    mote_effect_destroy(host->language);
    mote_effect_destroy(host->stages);
    mote_effect_destroy(host->drawing);
    if (freezing) {
        store(host, "host.txt", host->seen, strlen(host->seen));
    }
    load(host, "host.txt");
    fputs(host->seen, stdout);
    return strcmp(host->seen, host->bytes) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
