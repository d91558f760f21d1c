// mote run: simulates with no window, and prints a summary, hashes or CSV.
#include <inttypes.h>
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/simulation/backend_flags.h"
#include "cli/simulation/dump.h"
#include "cli/support/progress.h"
#include "cli/support/report.h"

static const Flag FLAGS[] = {
    {"--hash", NULL, "print the hash of the state", NULL},
    {"--dump", "NAME:A,B", "print attributes of an emitter or grid as CSV; NAME alone prints all", NULL},
    {"--dump-streams", "EMITTER", "print the records of its first render as CSV, in the order of drawing", NULL},
    {"--dump-events", "EVENT", "print every record that the effect sends, as CSV", NULL},
    {"--every", "K", "print after every K-th step, rather than after the last", NULL},
    {0},
};
static const FlagGroup OUTPUT_FLAGS = {"Output (one kind at a time)", FLAGS};

typedef enum OutputKind {
    OUTPUT_SUMMARY,
    OUTPUT_HASH,
    OUTPUT_DUMP,
    OUTPUT_STREAMS,
    OUTPUT_EVENTS,
    OUTPUT_KIND_COUNT
} OutputKind;

typedef struct RunOutput {
    OutputKind kind;
    const char *value;       // The value of the flag that chose the output.
    uint64_t every;          // The number of steps between outputs, or 0 to print once at the end.
    DumpSelection selection; // The attributes to print, for OUTPUT_DUMP.
    uint32_t renderer;       // The renderer's index, for OUTPUT_STREAMS.
    uint32_t event;          // The event's table index, for OUTPUT_EVENTS.
} RunOutput;

static RunOutput parse_output(const Arguments *arguments) {
    static const char *const flags[OUTPUT_KIND_COUNT] = {NULL, "--hash", "--dump", "--dump-streams", "--dump-events"};
    RunOutput output = {.every = (uint64_t)flag_integer(arguments, "--every", 1, MAX_STEP, 0)};
    for (OutputKind kind = OUTPUT_HASH; kind < OUTPUT_KIND_COUNT; kind++) {
        size_t cursor = 0;
        for (const char *value = NULL; (value = flag_next(arguments, flags[kind], &cursor));) {
            if (output.kind != OUTPUT_SUMMARY) {
                fail_usage("run prints one output at a time, but was given %s and %s", flags[output.kind], flags[kind]);
            }
            output.kind = kind;
            output.value = value;
        }
    }
    if (output.kind == OUTPUT_DUMP) {
        output.selection = selection_parse(output.value);
    } else if (output.kind == OUTPUT_EVENTS) {
        output.every = 1; // Records last only until the next step.
    }
    return output;
}

// The compiler drops a position or an age that the effect does not use. If --dump asks for one, this compiles the
// effect again and keeps both. Otherwise the result holds no effect.
static EffectFile open_for_dump(const EffectFile *file, const RunOutput *output, const Scenario *scenario) {
    if (output->kind != OUTPUT_DUMP || !file->was_source || scenario->load_path ||
        !selection_needs_position_or_age(&output->selection, file->effect)) {
        return (EffectFile){0};
    }
    EffectOptions options = file->options;
    options.keep_position_and_age = options.hide_warnings = true;
    return effect_file_open(file->path, options);
}

static void bind_output(RunOutput *output, const MoteEffect *effect) {
    if (output->kind == OUTPUT_DUMP) {
        selection_bind(&output->selection, effect);
    } else if (output->kind == OUTPUT_STREAMS) {
        output->renderer = dump_find_renderer(effect, output->value);
    } else if (output->kind == OUTPUT_EVENTS) {
        output->event = effect_require_table(effect, output->value, EVENT_TABLES, "--dump-events", "event");
    }
}

static void print_header(const RunOutput *output, const MoteEffect *effect) {
    if (output->kind == OUTPUT_DUMP) {
        dump_selection_header(&output->selection);
    } else if (output->kind == OUTPUT_STREAMS) {
        dump_packed_header(&mote_effect_renderer(effect, output->renderer)->streams);
    } else if (output->kind == OUTPUT_EVENTS) {
        dump_packed_header(&mote_effect_table(effect, output->event)->layout);
    }
}

static void print_summary(const Simulation *simulation, bool with_step) {
    MoteInstance instance = simulation->instances[0];
    MoteInstanceStatus status = mote_instance_status(simulation->world, instance);
    if (with_step) {
        printf("step %" PRIu64 "\n", status.step);
    }
    for (uint32_t i = 0; i < mote_effect_table_count(simulation->effect); i++) {
        const MoteTable *table = mote_effect_table(simulation->effect, i);
        MoteCounts counts = mote_instance_counts(simulation->world, instance, i);
        if (table->kind == MOTE_TABLE_EMITTER) {
            printf("%s: alive %u, born %" PRIu64 ", dropped %" PRIu64 "\n", table->name, counts.rows, counts.born,
                   counts.dropped);
        } else if (table->kind == MOTE_TABLE_EVENT && counts.dropped > 0) {
            printf("event %s: dropped %" PRIu64 "\n", table->name, counts.dropped);
        }
    }
    if (status.finished) {
        printf("finished at step %" PRIu64 "\n", status.finished_step);
    }
}

static void print_records(const Simulation *simulation, uint32_t event) {
    const MoteLayout *layout = &mote_effect_table(simulation->effect, event)->layout;
    for (size_t i = 0; i < simulation->record_count; i++) {
        const MoteNotice *notice = &simulation->records[i];
        if (notice->table == event && notice->instance.index == simulation->instances[0].index) {
            dump_packed(notice->step, layout, notice->records, notice->record_count);
        }
    }
}

static void print_output(const RunOutput *output, Simulation *simulation) {
    switch (output->kind) {
    case OUTPUT_HASH: printf("%016" PRIx64 "\n", simulation_hash(simulation, simulation->instances[0])); break;
    case OUTPUT_DUMP: dump_selection(&output->selection, simulation); break;
    case OUTPUT_STREAMS: dump_streams(simulation, output->renderer); break;
    case OUTPUT_EVENTS: print_records(simulation, output->event); break;
    default: print_summary(simulation, output->every > 0); break;
    }
    flush_output();
}

// A --send after the last step gets no warning if the run is saved, since a resumed run may reach that step.
static void warn_of_unused_flags(const Arguments *arguments, const Simulation *simulation) {
    const Scenario *scenario = simulation->scenario;
    uint32_t seed = simulation_seed_of(simulation, simulation->instances[0]);
    if (flag_value(arguments, "--seed") && scenario->seed != seed) {
        warn("--seed has no effect, since the snapshot has its own, %u", seed);
    }
    uint64_t last = simulation->step + scenario->steps;
    for (size_t i = 0; !scenario->save_path && i < scenario->sends.count; i++) {
        if (scenario->sends.items[i].step > last) {
            warn("--send %" PRIu64 ":%s has no effect, since the run ends with step %" PRIu64,
                 scenario->sends.items[i].step, scenario->sends.items[i].name, last);
        }
    }
}

// Takes the scenario's steps. Unless `output` is NULL, it is printed after every step whose number --every divides.
static void simulate(Simulation *simulation, const char *activity, const RunOutput *output) {
    ProgressLine progress = progress_begin(activity, simulation->scenario->steps);
    for (uint64_t done = 1; done <= simulation->scenario->steps; done++) {
        simulation_step(simulation);
        if (output && simulation->step % output->every == 0) {
            progress_hide_for_stdout(&progress);
            print_output(output, simulation);
        }
        progress_update(&progress, done);
    }
    progress_end(&progress);
}

static void simulate_and_print(Simulation *simulation, const RunOutput *output) {
    if (output->every > 0) {
        print_header(output, simulation->effect);
        simulate(simulation, "running", output);
    } else {
        // The header waits until the end, so that a run that fails prints nothing.
        simulate(simulation, "running", NULL);
        print_header(output, simulation->effect);
        print_output(output, simulation);
    }
}

// An effect that was compiled again for --dump has different snapshots. What is saved must not depend on what is
// printed, so this runs the original effect for its snapshot.
static void run_again_to_save(const Scenario *scenario, const MoteEffect *effect, const BackendChoice *backend) {
    Simulation simulation = simulation_begin(scenario, effect, backend_create(backend));
    simulate(&simulation, "saving", NULL);
    simulation_save(&simulation);
    simulation_end(&simulation);
}

static int run(const Arguments *arguments) {
    RunOutput output = parse_output(arguments);
    Scenario scenario = scenario_parse(arguments);
    BackendChoice backend = backend_choice_parse(arguments);
    EffectFile file = effect_file_open(arguments->files[0], effect_options_for_simulation(arguments));
    EffectFile extended = open_for_dump(&file, &output, &scenario);
    const MoteEffect *shown = extended.effect ? extended.effect : file.effect;
    scenario_bind(&scenario, &file);
    bind_output(&output, shown);

    Simulation simulation = simulation_begin(&scenario, shown, backend_create(&backend));
    warn_of_unused_flags(arguments, &simulation);
    simulate_and_print(&simulation, &output);
    if (extended.effect && scenario.save_path) {
        run_again_to_save(&scenario, file.effect, &backend);
    } else {
        simulation_save(&simulation);
    }

    simulation_end(&simulation);
    selection_release(&output.selection);
    scenario_release(&scenario);
    effect_file_close(&extended);
    effect_file_close(&file);
    return EXIT_SUCCESS;
}

const Command RUN_COMMAND = {
    .name = "run",
    .summary = "Simulate an effect with no window",
    .details = "With no output flag it prints how many particles of each emitter are alive, born and dropped.",
    .example = "mote run examples/fountain.mote --steps 120 --set count=20 --dump Drops:ID,Position",
    .files = ONE_FILE,
    .groups = {&OUTPUT_FLAGS, &SCENARIO_FLAGS, &BACKEND_FLAGS},
    .run = run,
};
