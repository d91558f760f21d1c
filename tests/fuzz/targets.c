// Lists the fuzz targets. There is one for each of Mote's own parsers.
#include "tests/fuzz/fuzz.h"

const Target *fuzz_target(uint32_t index) {
    static const Target targets[] = {
        {"language", run_language, sample_language},
        {"assembly", run_assembly, sample_assembly},
        {"graph", run_graph, sample_graphs},
        {"fga", run_fga, NULL},
        {"vf", run_vf, NULL},
        {"obj", run_obj, NULL},
        {"ply", run_ply, NULL},
        {"pcache", run_pcache, NULL},
        {"mtfx", run_mtfx, sample_mtfx},
        {"snapshot", run_snapshot, sample_snapshots},
    };
    return index < sizeof targets / sizeof *targets ? &targets[index] : NULL;
}
