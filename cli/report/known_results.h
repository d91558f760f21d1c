// Effects whose results are known. Together they use every operator, and every service kernel of a device.
#ifndef MOTE_CLI_REPORT_KNOWN_RESULTS_H
#define MOTE_CLI_REPORT_KNOWN_RESULTS_H

#include "mote/backend.h"
#include "mote/compiler.h"

typedef struct KnownResult {
    const char *name;
    const unsigned char *source;
    MoteSourceForm form;
    uint32_t steps;
    uint64_t hash; // What known_result_play gives on the reference back end.
} KnownResult;

enum { KNOWN_RESULT_COUNT = 5 };
extern const KnownResult KNOWN_RESULTS[KNOWN_RESULT_COUNT];

// Plays two instances. The hash covers their final state, the records that they send, and all that they pack.
bool known_result_play(const KnownResult *known, MoteBackend *backend, uint64_t *hash, MoteError *error);

#endif
