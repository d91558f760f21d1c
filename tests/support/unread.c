// Plays an effect with and without reads, and compares transcripts of all that the host can see.
#include "tests/support/unread.h"

#include <check.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "mote/streams.h"
#include "tests/support/dice.h"
#include "tests/support/text.h"

enum { MAX_INSTANCES = 8 };

typedef enum Reads { READS_NEVER, READS_AT_RANDOM, READS_ALWAYS } Reads;

typedef struct Script {
    const MoteEffect *effect;
    int steps;
    HostAction *act;
    bool limits_work; // Otherwise the limit is on loop passes.
    uint64_t limit;
} Script;

typedef struct Transcript {
    Text outcome;  // What the host sees without reading rows, with a line for each step, and the last hash.
    Text readings; // A line for each read.
    bool has_faults;
} Transcript;

static void print_digest(Text *text, const char *what, const void *bytes, size_t size) {
    text_print(text, " %s %016" PRIx64, what, (uint64_t)XXH3_64bits(bytes, size));
}

static void note_outcome(const Play *play, int step, Transcript *transcript) {
    Text *text = &transcript->outcome;
    text_print(text, "step %d: %zu bytes;", step, mote_world_memory(play->world));
    for (MoteNotice notice; mote_world_poll(play->world, &notice);) {
        MoteError reason;
        text_print(text, " notice %d of %u", (int)notice.kind, notice.instance.index);
        if (notice.kind == MOTE_NOTICE_RECORDS) {
            size_t slots = mote_effect_table(play->effect, notice.table)->layout.slot_count;
            print_digest(text, "records", notice.records, notice.record_count * slots * sizeof(uint32_t));
        } else if (notice.kind == MOTE_NOTICE_FAULTED && mote_instance_fault(play->world, notice.instance, &reason)) {
            text_print(text, " (%s)", reason.message);
            transcript->has_faults = true;
        }
    }
    MoteInstance instances[MAX_INSTANCES];
    size_t count = mote_world_list_instances(play->world, NULL, instances, MAX_INSTANCES);
    ck_assert_uint_le(count, MAX_INSTANCES);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t table = 0; table < mote_effect_table_count(play->effect); table++) {
            MoteCounts counts = mote_instance_counts(play->world, instances[i], table);
            text_print(text, " %u/%" PRIu64 "/%" PRIu64, counts.rows, counts.born, counts.dropped);
        }
    }
    text_print(text, "\n");
}

static void note_hash(const Play *play, Text *text) {
    uint64_t hash = 0;
    ck_assert(mote_world_hash(play->world, &hash, NULL));
    text_print(text, " hash %016" PRIx64, hash);
}

// A render program may pass the limit, so a packing may fail, but then it must fail everywhere.
static void note_packing(const Play *play, uint32_t renderer, Text *text) {
    MotePackDesc desc = {.effect = play->effect, .renderer = renderer};
    MotePacked packed;
    ck_assert(mote_world_measure_pack(play->world, &desc, &packed, NULL));
    desc.records = (MoteDestination){.memory = malloc(packed.records_size + 1), .size = packed.records_size};
    bool was_packed = mote_world_pack(play->world, &desc, NULL, NULL);
    print_digest(text, "packing", desc.records.memory, was_packed ? packed.records_size : 0);
    free(desc.records.memory);
}

// Packing is the most frequent read, since it may leave deferred work as it is.
static void read_something(const Play *play, Dice *dice, Text *text) {
    uint32_t renderers = mote_effect_renderer_count(play->effect);
    MoteBounds bounds;
    switch (dice_below(dice, 10)) {
    case 0: note_hash(play, text); break;
    case 1: {
        bool found = mote_instance_bounds(play->world, play->instance, &bounds, NULL);
        print_digest(text, "bounds", &bounds, found ? sizeof bounds : 0);
        break;
    }
    case 2: mote_world_set_profiling(play->world, dice_one_in(dice, 2)); break;
    default:
        if (renderers > 0) {
            note_packing(play, (uint32_t)dice_below(dice, (int)renderers), text);
        }
    }
    text_print(text, "\n");
}

static Transcript transcribe(Script script, Configuration configuration, Reads reads) {
    Play play = play_begin_effect(script.effect, configuration);
    mote_world_destroy(play.world);
    MoteWorldDesc desc = {.backend = play.backend};
    *(script.limits_work ? &desc.work_limit : &desc.loop_pass_limit) = script.limit;
    play.world = mote_world_create(&desc, NULL);
    play_add_instance(&play, 0);
    Transcript transcript = {0};
    text_print(&transcript.readings, "\n");
    Dice dice = {script.limit};
    for (int step = 1; step <= script.steps; step++) {
        if (script.act != NULL) {
            script.act(&play, step);
        }
        play_steps(&play, 1, 0.125F);
        note_outcome(&play, step, &transcript);
        if (reads == READS_AT_RANDOM) {
            read_something(&play, &dice, &transcript.readings);
        } else if (reads == READS_ALWAYS) {
            note_hash(&play, &transcript.readings);
        }
    }
    note_hash(&play, &transcript.outcome);
    play_end(&play);
    return transcript;
}

static void transcript_release(Transcript *transcript) {
    text_release(&transcript->outcome);
    text_release(&transcript->readings);
}

static bool has_faults(Script script, uint64_t limit) {
    script.limit = limit;
    Transcript transcript = transcribe(script, (Configuration){.kind = BACKEND_CPU, .thread_count = 1}, READS_ALWAYS);
    transcript_release(&transcript);
    return transcript.has_faults;
}

// Finds the least limit with no fault by bisection. The result is at least 2, since a limit of 0 means none.
static uint64_t least_sufficient_limit(Script script) {
    uint64_t too_low = 1;
    uint64_t enough = 1 << 14;
    for (; has_faults(script, enough); enough *= 8) {
        ck_assert_msg(enough < UINT32_MAX, "the effect faults under any limit");
        too_low = enough;
    }
    while (enough - too_low > 1) {
        uint64_t middle = (too_low + enough) / 2;
        *(has_faults(script, middle) ? &too_low : &enough) = middle;
    }
    return enough;
}

static void assert_same_lines(const char *found, const char *expected, int configuration, Reads reads) {
    size_t line = 0;
    for (size_t i = 0; found[i] == expected[i]; i++) {
        if (found[i] == '\0') {
            return;
        }
        line = found[i] == '\n' ? i + 1 : line;
    }
    ck_abort_msg("configuration %d, %s reads, gives\n%.*s\nand the reference\n%.*s", configuration,
                 reads == READS_NEVER ? "without" : "with", (int)strcspn(found + line, "\n"), found + line,
                 (int)strcspn(expected + line, "\n"), expected + line);
}

static void compare_configurations(Configurations configurations, Script script) {
    Transcript expected = transcribe(script, configurations.items[0], READS_AT_RANDOM);
    for (int i = 1; i < configurations.count; i++) {
        for (Reads reads = READS_NEVER; reads <= READS_AT_RANDOM && !configurations.items[i].skip_optimizer; reads++) {
            Transcript found = transcribe(script, configurations.items[i], reads);
            assert_same_lines(found.outcome.data, expected.outcome.data, i, reads);
            if (reads == READS_AT_RANDOM) {
                assert_same_lines(found.readings.data, expected.readings.data, i, reads);
            }
            transcript_release(&found);
        }
    }
    transcript_release(&expected);
}

void assert_reading_changes_nothing(Configurations configurations, MoteCompileDesc source, int steps, HostAction *act) {
    MoteEffect *effect = compile_effect(source);
    for (int limits_work = 0; limits_work < 2; limits_work++) {
        Script script = {effect, steps, act, limits_work, 0};
        uint64_t enough = least_sufficient_limit(script);
        for (script.limit = enough; script.limit + 1 >= enough; script.limit--) {
            compare_configurations(configurations, script);
        }
    }
    mote_effect_destroy(effect);
}
