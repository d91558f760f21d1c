// Particles, cells and records as CSV. Every name is an identifier, as the loader has checked, so none needs quoting,
// and no spreadsheet takes one for a formula.
#ifndef MOTE_CLI_SIMULATION_DUMP_H
#define MOTE_CLI_SIMULATION_DUMP_H

#include "cli/simulation/simulation.h"

// An attribute, or one component of it.
typedef struct DumpField {
    char *attribute;
    MoteType type;
    uint32_t first; // The components from this one
    uint32_t end;   // to just before this one.
} DumpField;

// The `Sparks:ID,Position` of --dump.
typedef struct DumpSelection {
    char *table_name;
    StringList names; // None means all that the table stores.

    // From selection_bind:
    uint32_t table;
    DumpField *fields; // One for each name.
} DumpSelection;

DumpSelection selection_parse(const char *text);
// Whether it asks for a position or an age that the effect does not store.
bool selection_needs_position_or_age(const DumpSelection *selection, const MoteEffect *effect);
// Fails unless the effect has all that it asks for.
void selection_bind(DumpSelection *selection, const MoteEffect *effect);
void selection_release(DumpSelection *selection);

void dump_selection_header(const DumpSelection *selection);
void dump_selection(const DumpSelection *selection, Simulation *simulation);

// For rows that lie one after another in `layout`.
void dump_packed_header(const MoteLayout *layout);
void dump_packed(uint64_t step, const MoteLayout *layout, const uint32_t *rows, size_t row_count);

// The first renderer of the emitter that --dump-streams names. Fails if there is none.
uint32_t dump_find_renderer(const MoteEffect *effect, const char *emitter);
void dump_streams(Simulation *simulation, uint32_t renderer);

#endif
