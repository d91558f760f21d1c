// Finds the first difference between two simulations of one scenario.
//
// Instances are compared by hash, and only when the hashes differ are their faults and tables searched for the cause.
// The event records of the last step are compared after that. Values are compared bit for bit, except that all NaNs are
// equal. Each function named *_differs prints the difference that it finds.
#include "cli/simulation/difference.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/print.h"

// One instance in two simulations. Both worlds created the same instances in the same order, so one handle serves both.
typedef struct SimulationPair {
    Simulation *sides[2];
    MoteInstance instance;
} SimulationPair;

// The caller prints the location of the difference on the same line.
static void print_heading(const SimulationPair *pair) {
    const Simulation *simulation = pair->sides[0];
    printf("first difference at step %" PRIu64 ": ", simulation->step);
    if (simulation->scenario->instance_count > 1) {
        printf("seed %u, ", simulation_seed_of(simulation, pair->instance));
    }
}

static void print_side(const SimulationPair *pair, int side, const char *value) {
    fputs("  ", stdout);
    print_sanitized(stdout, mote_backend_name(pair->sides[side]->backend));
    fputs(": ", stdout);
    print_sanitized(stdout, value);
    putchar('\n');
}

static void print_components(const SimulationPair *pair, const MoteVariable *variable, uint32_t component,
                             const uint32_t bits[2]) {
    printf(", %s%s\n", variable->name, format_component_suffix(variable->type, component).text);
    for (int side = 0; side < 2; side++) {
        ShortString number = format_component(variable->type.scalar, bits[side]);
        print_side(pair, side, format_short("%s (0x%08x)", number.text, bits[side]).text);
    }
}

static bool is_nan(uint32_t bits) { return (bits & 0x7FFFFFFFu) > 0x7F800000u; }

static bool same_component(MoteScalar scalar, const uint32_t bits[2]) {
    return bits[0] == bits[1] || (scalar == MOTE_FLOAT && is_nan(bits[0]) && is_nan(bits[1]));
}

static bool count_differs(const SimulationPair *pair, const char *table, const char *what, uint64_t first,
                          uint64_t second) {
    if (first == second) {
        return false;
    }
    print_heading(pair);
    printf("%s, the count of %s\n", table, what);
    print_side(pair, 0, format_short("%" PRIu64, first).text);
    print_side(pair, 1, format_short("%" PRIu64, second).text);
    return true;
}

// Returns why the instance has faulted, or a message that says "none".
static MoteError fault_of(const Simulation *simulation, MoteInstance instance) {
    MoteError reason = {.message = "none"};
    mote_instance_fault(simulation->world, instance, &reason);
    return reason;
}

static bool fault_differs(const SimulationPair *pair) {
    MoteError reasons[2] = {fault_of(pair->sides[0], pair->instance), fault_of(pair->sides[1], pair->instance)};
    if (strcmp(reasons[0].message, reasons[1].message) == 0) {
        return false;
    }
    print_heading(pair);
    puts("a fault");
    for (int side = 0; side < 2; side++) {
        print_side(pair, side, reasons[side].message);
    }
    return true;
}

// The earliest differing component found so far in a table.
typedef struct Mismatch {
    uint32_t row;
    const MoteVariable *variable; // NULL until a difference is found.
    uint32_t component;
    uint32_t bits[2];
} Mismatch;

// Moves `mismatch` to the first earlier row in which `variable` differs, if there is such a row.
static void search_variable(const SimulationPair *pair, uint32_t table, const MoteVariable *variable,
                            Mismatch *mismatch) {
    uint32_t *first = simulation_read(pair->sides[0], pair->instance, table, variable->name);
    uint32_t *second = simulation_read(pair->sides[1], pair->instance, table, variable->name);
    size_t width = variable->type.width;
    for (size_t i = 0; i < mismatch->row * width; i++) {
        Mismatch here = {(uint32_t)(i / width), variable, (uint32_t)(i % width), {first[i], second[i]}};
        if (!same_component(variable->type.scalar, here.bits)) {
            *mismatch = here;
        }
    }
    free(first);
    free(second);
}

static void print_row(const SimulationPair *pair, uint32_t index, uint32_t row) {
    const MoteTable *table = mote_effect_table(pair->sides[0]->effect, index);
    MoteType type = {0};
    printf("%s, %s %u", table->name, table->kind == MOTE_TABLE_EMITTER ? "particle" : "cell", row);
    if (table->kind == MOTE_TABLE_EMITTER && mote_table_find_attribute(table, "ID", &type) && type.width == 1) {
        uint32_t *ids = simulation_read(pair->sides[0], pair->instance, index, "ID");
        printf(" (ID %s)", format_component(type.scalar, ids[row]).text);
        free(ids);
    }
}

// Compares the first `rows` rows of a table. Both sides must have at least that many.
static bool rows_differ(const SimulationPair *pair, uint32_t index, uint32_t rows) {
    const MoteLayout *layout = &mote_effect_table(pair->sides[0]->effect, index)->layout;
    Mismatch mismatch = {.row = rows};
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        search_variable(pair, index, &layout->variables[i], &mismatch);
    }
    if (mismatch.variable) {
        print_heading(pair);
        print_row(pair, index, mismatch.row);
        print_components(pair, mismatch.variable, mismatch.component, mismatch.bits);
    }
    return mismatch.variable != NULL;
}

static bool table_differs(const SimulationPair *pair, uint32_t index) {
    const MoteTable *table = mote_effect_table(pair->sides[0]->effect, index);
    MoteCounts first = mote_instance_counts(pair->sides[0]->world, pair->instance, index);
    MoteCounts second = mote_instance_counts(pair->sides[1]->world, pair->instance, index);
    uint32_t common_rows = first.rows < second.rows ? first.rows : second.rows;
    return ((STATE_TABLES >> table->kind & 1u) && rows_differ(pair, index, common_rows)) ||
           count_differs(pair, table->name, "those alive", first.rows, second.rows) ||
           count_differs(pair, table->name, "those born", first.born, second.born) ||
           count_differs(pair, table->name, "those dropped", first.dropped, second.dropped);
}

static bool state_differs(const SimulationPair *pair) {
    uint64_t hashes[2] = {simulation_hash(pair->sides[0], pair->instance),
                          simulation_hash(pair->sides[1], pair->instance)};
    if (hashes[0] == hashes[1]) {
        return false;
    }
    if (fault_differs(pair)) {
        return true;
    }
    for (uint32_t table = 0; table < mote_effect_table_count(pair->sides[0]->effect); table++) {
        if (table_differs(pair, table)) {
            return true;
        }
    }
    print_heading(pair);
    puts("no particle or cell, but the hash: an event on its way, or a System or Emitter value");
    for (int side = 0; side < 2; side++) {
        print_side(pair, side, format_short("%016" PRIx64, hashes[side]).text);
    }
    return true;
}

static bool record_differs(const SimulationPair *pair, const MoteNotice notices[2], uint32_t record) {
    const MoteTable *event = mote_effect_table(pair->sides[0]->effect, notices->table);
    for (uint32_t i = 0; i < event->layout.variable_count; i++) {
        const MoteVariable *field = &event->layout.variables[i];
        for (uint32_t component = 0; component < field->type.width; component++) {
            size_t at = (size_t)record * event->layout.slot_count + field->slot + component;
            uint32_t bits[2] = {((const uint32_t *)notices[0].records)[at], ((const uint32_t *)notices[1].records)[at]};
            if (!same_component(field->type.scalar, bits)) {
                print_heading(pair);
                printf("%s, record %u", event->name, record);
                print_components(pair, field, component, bits);
                return true;
            }
        }
    }
    return false;
}

// Returns the notice that `simulation` has for the instance and event of `key`, or a notice with no records. The search
// begins at index `start`, because both sides usually have their notices in the same order.
static MoteNotice find_notice(const Simulation *simulation, const MoteNotice *key, size_t start) {
    for (size_t i = 0; i < simulation->record_count; i++) {
        const MoteNotice *notice = &simulation->records[(start + i) % simulation->record_count];
        if (notice->instance.index == key->instance.index && notice->table == key->table) {
            return *notice;
        }
    }
    return (MoteNotice){.instance = key->instance, .table = key->table};
}

static bool notice_differs(const SimulationPair *pair, const MoteNotice *key, size_t start) {
    MoteNotice notices[2] = {find_notice(pair->sides[0], key, start), find_notice(pair->sides[1], key, start)};
    for (uint32_t record = 0; record < notices[0].record_count && record < notices[1].record_count; record++) {
        if (record_differs(pair, notices, record)) {
            return true;
        }
    }
    const char *event = mote_effect_table(pair->sides[0]->effect, key->table)->name;
    return count_differs(pair, event, "records sent", notices[0].record_count, notices[1].record_count);
}

bool print_first_difference(Simulation *expected, Simulation *actual) {
    assert(expected->scenario == actual->scenario && expected->effect == actual->effect);
    assert(expected->step == actual->step);
    SimulationPair pair = {.sides = {expected, actual}};
    for (uint32_t i = 0; i < expected->scenario->instance_count; i++) {
        pair.instance = expected->instances[i];
        if (state_differs(&pair)) {
            return true;
        }
    }
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < pair.sides[side]->record_count; i++) {
            pair.instance = pair.sides[side]->records[i].instance;
            if (notice_differs(&pair, &pair.sides[side]->records[i], i)) {
                return true;
            }
        }
    }
    return false;
}

// Comparing without printing

static bool same_counts(const Simulation *expected, const Simulation *actual, MoteInstance instance) {
    bool same = true;
    for (uint32_t table = 0; same && table < mote_effect_table_count(expected->effect); table++) {
        MoteCounts first = mote_instance_counts(expected->world, instance, table);
        MoteCounts second = mote_instance_counts(actual->world, instance, table);
        same = first.rows == second.rows && first.born == second.born && first.dropped == second.dropped;
    }
    return same;
}

static bool same_records(const MoteEffect *effect, const MoteNotice *first, const MoteNotice *second) {
    size_t size =
        (size_t)first->record_count * mote_effect_table(effect, first->table)->layout.slot_count * sizeof(uint32_t);
    return first->instance.index == second->instance.index && first->table == second->table &&
           first->record_count == second->record_count && memcmp(first->records, second->records, size) == 0;
}

bool simulations_agree(Simulation *expected, Simulation *actual, bool reads_state) {
    bool agree = expected->record_count == actual->record_count;
    for (size_t i = 0; agree && i < expected->record_count; i++) {
        agree = same_records(expected->effect, &expected->records[i], &actual->records[i]);
    }
    for (uint32_t i = 0; agree && i < expected->scenario->instance_count; i++) {
        MoteInstance instance = expected->instances[i];
        agree = mote_instance_status(expected->world, instance).faulted ==
                    mote_instance_status(actual->world, instance).faulted &&
                same_counts(expected, actual, instance) &&
                (!reads_state || simulation_hash(expected, instance) == simulation_hash(actual, instance));
    }
    return agree;
}
