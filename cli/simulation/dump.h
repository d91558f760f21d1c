// Prints elements, render streams and event records as CSV. The loader has checked that every name is an identifier, so
// no name needs quoting, and no spreadsheet mistakes one for a formula.
#ifndef MOTE_CLI_SIMULATION_DUMP_H
#define MOTE_CLI_SIMULATION_DUMP_H

#include "cli/simulation/simulation.h"

// An attribute, or one component of it.
typedef struct DumpField {
    char *attribute;
    MoteType type;
    uint32_t first; // The first component to print.
    uint32_t end;   // One past the last component to print.
} DumpField;

// The value of --dump, such as `Sparks:ID,Position`.
typedef struct DumpSelection {
    char *table_name;
    StringList names; // The attributes asked for. An empty list means all that the table stores.

    // selection_bind fills in these members.
    uint32_t table;
    DumpField *fields; // One field for each name.
} DumpSelection;

DumpSelection selection_parse(const char *text);
// Returns whether the selection asks for a position or an age that the effect does not store.
bool selection_needs_position_or_age(const DumpSelection *selection, const MoteEffect *effect);
// Looks up the selection's table and attributes in the effect, and fails if one is missing.
void selection_bind(DumpSelection *selection, const MoteEffect *effect);
void selection_release(DumpSelection *selection);

void dump_selection_header(const DumpSelection *selection);
// Prints a line for each element of the first instance. The selection must be bound to the simulation's effect.
void dump_selection(const DumpSelection *selection, Simulation *simulation);

// These two print rows that are stored one after another, each with the slots of `layout`.
void dump_packed_header(const MoteLayout *layout);
void dump_packed(uint64_t step, const MoteLayout *layout, const uint32_t *rows, size_t row_count);

// Returns the first renderer of the emitter that --dump-streams names, or fails if there is none.
uint32_t dump_find_renderer(const MoteEffect *effect, const char *emitter);
void dump_streams(Simulation *simulation, uint32_t renderer);

#endif
