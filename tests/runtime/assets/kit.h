// The helpers that the tests of shared assets share.
#ifndef MOTE_TESTS_RUNTIME_ASSETS_KIT_H
#define MOTE_TESTS_RUNTIME_ASSETS_KIT_H

#include "mote/assets.h"
#include "tests/runtime/player/kit.h"

enum { READER_ASSETS = 4, MAX_SAMPLE_ROWS = 40 };

// Describes reader.mote, whose first READER_ASSETS tables are one asset of each kind.
MoteCompileDesc reader_source(void);

// Random rows for a table, both as the host's and as an asset. The caller releases the asset.
typedef struct Sample {
    uint32_t size[3];
    float rows[MAX_SAMPLE_ROWS * sizeof(MoteTriangle) / sizeof(float)];
    MoteAsset *asset;
} Sample;

void sample_init(Sample *sample, const MoteTable *table, Dice *dice);

// These fail the test if the call fails.
MoteAsset *create_asset(MoteAssetDesc desc);
// Returns a field of `side` cubed cells, each of which is (value, 0, 0). `ledger` may be NULL.
MoteAsset *uniform_field(uint32_t side, float value, Ledger *ledger);
void bind_world(MoteWorld *world, const char *name, MoteAsset *asset);
void bind_instance(MoteWorld *world, MoteInstance instance, const char *name, MoteAsset *asset);

// An effect whose particle and System.Seen show the first cell of `field Wind`, which is 1 in its own rows.
#define PROBE_FIELD "field Wind(size: int3(1, 1, 1)) { float3 Value = { float3(1, 0, 0) }; }\n"
#define PROBE_STAGES                                                                                                   \
    "system_update { float System.Seen = Wind[int3(0, 0, 0)].x; }\n"                                                   \
    "emitter E(capacity: 1) { emitter_update { spawn(1); }\n"                                                          \
    "    particle_update { float Particles.Seen = Wind[int3(Particles.ID, 0, 0)].x; } }\n"
#define PROBE PROBE_FIELD PROBE_STAGES

// Steps the world, and returns what an instance of the probe has seen. It checks that the host saw the same.
float probe(MoteWorld *world, MoteInstance instance);

#endif
