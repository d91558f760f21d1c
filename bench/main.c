// mote-bench: prints the table of docs/performance.md.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"

static const char USAGE[] =
    "usage: mote-bench [--rounds N] [WORD...]\n"
    "Runs the rows that have one of the words in their name, or all, N times each (5 to 99; 9).\n";

static void print_processor(void) {
    char line[256];
    const char *name = " an unknown processor\n";
    FILE *file = fopen("/proc/cpuinfo", "r");
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, "model name", strlen("model name")) == 0 && strchr(line, ':')) {
            name = strchr(line, ':') + 1;
            break;
        }
    }
    printf("Machine:%s", name);
    if (file && fclose(file) != 0) {
        bench_fail("cannot read /proc/cpuinfo");
    }
}

static void print_environment(const Bench *bench) {
    MoteBackend *backend = mote_backend_create_cpu(NULL, NULL);
    print_processor();
    printf("Default back end: %s\nCompiler: %s\n", backend ? mote_backend_name(backend) : "none", BENCH_COMPILER);
    printf("Each figure is the median of %d rounds, with the lowest and highest. ! marks a missed target.\n\n",
           bench->rounds);
    mote_backend_destroy(backend);
}

int main(int argc, char **argv) {
    Bench bench = {.filters = argv + 1, .filter_count = argc - 1, .isas = {MOTE_ISA_BEST}, .isa_count = 1, .rounds = 9};
    char *rest = "";
    if (argc > 2 && strcmp(argv[1], "--rounds") == 0) {
        long rounds = strtol(argv[2], &rest, 10);
        bench.rounds = rounds >= 5 && rounds <= MAX_ROUNDS ? (int)rounds : 0;
        bench.filters += 2;
        bench.filter_count -= 2;
    }
    if (*rest != '\0' || bench.rounds == 0 || (bench.filter_count > 0 && bench.filters[0][0] == '-')) {
        fputs(USAGE, stderr);
        return 2;
    }
    // The baselines use AVX2, so a second column shows the interpreter limited to AVX2.
    if (mote_isa_is_supported(MOTE_ISA_AVX512)) {
        bench.isas[bench.isa_count++] = MOTE_ISA_AVX2;
    }
    print_environment(&bench);

    if (!mote_isa_is_supported(MOTE_ISA_AVX2)) {
        puts("This machine has no AVX2, so the rows against hand-written code are left out.\n");
    } else {
#ifdef BENCH_HAS_HAND
        bench_against_hand(&bench);
#endif
    }
    bench_scaling(&bench);
    bench_packing(&bench);
    bench_costs(&bench);
    bench_player_costs(&bench);
    bench_frame(&bench);
    bench_sharing(&bench);
    bench_rays(&bench);
#ifdef BENCH_HAS_OPENCL
    bench_opencl(&bench);
#endif

    if (bench.rows_printed == 0) {
        bench_fail("no row has any of these words in its name");
    }
    return EXIT_SUCCESS;
}
