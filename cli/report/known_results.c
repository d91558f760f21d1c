// Plays the effects whose results are known, and hashes all that they give.
#include "cli/report/known_results.h"

#include <stdlib.h>
#include <xxhash.h>

#include "cli/report/sources.h"
#include "mote/streams.h"

const KnownResult KNOWN_RESULTS[KNOWN_RESULT_COUNT] = {
    {"operators", OPERATORS_SOURCE, MOTE_SOURCE_ASSEMBLY, 2, 0x2497f81d93fc880e},
    {"particles", PARTICLES_SOURCE, MOTE_SOURCE_LANGUAGE, 8, 0x1be88f70625ca23e},
    {"grids", GRIDS_SOURCE, MOTE_SOURCE_LANGUAGE, 8, 0xc619972af3fb394b},
    {"packing", PACKING_SOURCE, MOTE_SOURCE_LANGUAGE, 8, 0x417083ad732251e6},
    {"rays", RAYS_SOURCE, MOTE_SOURCE_LANGUAGE, 4, 0x9e3d2c24a983ff8f},
};

static bool hash_step(MoteWorld *world, const MoteEffect *effect, uint64_t *hash, MoteError *error) {
    bool stepped = mote_world_step(world, 0.1F, error);
    for (MoteNotice notice; stepped && mote_world_poll(world, &notice);) {
        if (notice.kind == MOTE_NOTICE_RECORDS) {
            size_t words = (size_t)notice.record_count * mote_effect_table(effect, notice.table)->layout.slot_count;
            *hash = XXH3_64bits_withSeed(notice.records, words * sizeof(uint32_t), *hash);
        }
    }
    return stepped;
}

static bool hash_packing(MoteWorld *world, MotePackDesc desc, uint64_t *hash, MoteError *error) {
    MotePacked packed;
    if (!mote_world_measure_pack(world, &desc, &packed, error)) {
        return false;
    }
    size_t size = packed.records_size + packed.indices_size;
    unsigned char *bytes = calloc(size + 1, 1);
    if (!bytes) {
        *error = (MoteError){MOTE_ERROR_MEMORY, "out of memory"};
        return false;
    }
    desc.records = (MoteDestination){.memory = bytes, .size = packed.records_size};
    desc.indices = (MoteDestination){.memory = bytes, .offset = packed.records_size, .size = size};
    bool is_packed = mote_world_pack(world, &desc, NULL, error);
    *hash = XXH3_64bits_withSeed(bytes, size, *hash);
    free(bytes);
    return is_packed;
}

bool known_result_play(const KnownResult *known, MoteBackend *backend, uint64_t *hash, MoteError *error) {
    MoteEffect *effect = compile_built_in((const char *)known->source, known->form, error);
    MoteWorld *world = effect ? mote_world_create(&(MoteWorldDesc){.backend = backend}, error) : NULL;
    bool played = world != NULL;
    for (uint32_t seed = 0; played && seed < 2; seed++) {
        played = mote_instance_is_valid(world,
                                        mote_instance_create(world, effect, &(MoteInstanceDesc){.seed = seed}, error));
    }
    *hash = 0;
    for (uint32_t step = 0; played && step < known->steps; step++) {
        played = hash_step(world, effect, hash, error);
    }
    static const MoteField fields[] = {{"Vertex.Position", MOTE_FORMAT_FLOAT, 0},
                                       {"Vertex.Normal", MOTE_FORMAT_SNORM8, 0},
                                       {"Vertex.UV", MOTE_FORMAT_HALF, 0},
                                       {"Color", MOTE_FORMAT_UNORM8, 0}};
    const MoteRecordLayout expanded = {
        .fields = fields, .field_count = sizeof fields / sizeof *fields, .form = MOTE_FORM_EXPANDED};
    for (uint32_t renderer = 0; played && renderer < mote_effect_renderer_count(effect); renderer++) {
        played = hash_packing(world, (MotePackDesc){.effect = effect, .renderer = renderer, .layout = &expanded}, hash,
                              error);
    }
    uint64_t state = 0;
    played = played && mote_world_hash(world, &state, error);
    *hash ^= state;
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    return played;
}
