// Resolves the names given to --dump, and prints elements, render streams and event records as CSV.
#include "cli/simulation/dump.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/simulation/effect_file.h"
#include "cli/support/memory.h"
#include "cli/support/name_matcher.h"
#include "cli/support/print.h"
#include "cli/support/report.h"
#include "mote/streams.h"

DumpSelection selection_parse(const char *text) {
    size_t length = strcspn(text, ":");
    DumpSelection selection = {copy_prefix(text, length),
                               .names = string_list_split(text + length + (text[length] == ':'))};
    bool is_well_formed = length > 0 && (selection.names.count > 0 || text[length] == '\0');
    for (size_t i = 0; i < selection.names.count; i++) {
        is_well_formed = is_well_formed && selection.names.items[i][0] != '\0';
    }
    if (!is_well_formed) {
        fail_usage("--dump takes EMITTER:ATTRIBUTES, such as Sparks:ID,Position, not '%s'", text);
    }
    return selection;
}

// Returns whether `name` equals `prefix`, or begins with `prefix` and a dot.
static bool has_name_prefix(const char *name, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && (name[length] == '\0' || name[length] == '.');
}

static const char *without_namespace(const char *name) {
    return strncmp(name, "Particles.", strlen("Particles.")) == 0 ? name + strlen("Particles.") : name;
}

// Returns whether `name` asks for the position or the age of an emitter that does not store it.
static bool lacks_position_or_age(const MoteTable *table, const char *name) {
    const char *attribute = has_name_prefix(without_namespace(name), "Position") ? "Position" : "Age";
    return table->kind == MOTE_TABLE_EMITTER && has_name_prefix(without_namespace(name), attribute) &&
           !mote_table_find_attribute(table, attribute, NULL);
}

// Looks up `name`, which is an attribute or one component as the CSV header spells it ("Position.x"). If the table has
// neither, the result's `attribute` is NULL.
static DumpField find_field(const MoteTable *table, const char *name) {
    MoteType type = {0};
    if (mote_table_find_attribute(table, name, &type)) {
        return (DumpField){copy_string(name), type, 0, type.width};
    }
    const char *suffix = strrchr(name, '.');
    if (!suffix) {
        return (DumpField){0};
    }
    char *attribute = copy_prefix(name, (size_t)(suffix - name));
    mote_table_find_attribute(table, attribute, &type);
    for (uint32_t component = 0; component < type.width; component++) {
        if (strcmp(suffix, format_component_suffix(type, component).text) == 0) {
            return (DumpField){attribute, type, component, component + 1};
        }
    }
    free(attribute);
    return without_namespace(name) == name ? (DumpField){0} : find_field(table, without_namespace(name));
}

bool selection_needs_position_or_age(const DumpSelection *selection, const MoteEffect *effect) {
    const MoteTable *table = mote_effect_table(effect, mote_effect_find_table(effect, selection->table_name));
    for (size_t i = 0; table && i < selection->names.count; i++) {
        if (lacks_position_or_age(table, selection->names.items[i])) {
            return true;
        }
    }
    return false;
}

static void add_layout_names(NameMatcher *matcher, const MoteLayout *layout) {
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        name_matcher_add(matcher, layout->variables[i].name);
    }
}

// Explains why `table` has no attribute `name`, and exits.
static _Noreturn void fail_on_attribute(const MoteTable *table, const char *name) {
    NameMatcher matcher = {.typed = name};
    add_layout_names(&matcher, &table->layout);
    if (table->kind != MOTE_TABLE_EMITTER) {
        fail("--dump: %s has no channel '%s'; %s", table->name, name, name_matcher_advice(&matcher));
    }
    if (lacks_position_or_age(table, name)) {
        fail("--dump: %s has no use for %s, so no .mtfx or snapshot holds it; run the source from its start",
             table->name, name);
    }
    bool is_copy = has_name_prefix(name, "Initial") || has_name_prefix(name, "Previous");
    if (is_copy && strchr(name, '.') && mote_table_find_attribute(table, strchr(name, '.') + 1, NULL)) {
        fail("--dump: %s keeps no %s, since the effect never reads it", table->name, name);
    }
    add_layout_names(&matcher, &table->fixed);
    static const char *const implied[] = {"Position", "Age", "NormalizedAge", "Alive"};
    for (size_t i = 0; i < sizeof implied / sizeof *implied; i++) {
        if (!mote_layout_find(&table->layout, implied[i]) && !mote_layout_find(&table->fixed, implied[i])) {
            name_matcher_add(&matcher, implied[i]);
        }
    }
    fail("--dump: %s has no attribute '%s'; %s", table->name, name, name_matcher_advice(&matcher));
}

// The compiler adds these attributes for ribbons and flipbooks. A dump shows them only if it names them.
static bool is_for_packing(const char *name) {
    return strcmp(name, "Builtin.Teleports") == 0 || strcmp(name, "Builtin.Rewind") == 0;
}

void selection_bind(DumpSelection *selection, const MoteEffect *effect) {
    selection->table =
        effect_require_table(effect, selection->table_name, STATE_TABLES, "--dump", "emitter, grid or target");
    const MoteTable *table = mote_effect_table(effect, selection->table);
    StringList *names = &selection->names;
    if (names->count == 0) {
        for (uint32_t i = 0; i < table->layout.variable_count; i++) {
            if (!is_for_packing(table->layout.variables[i].name)) {
                string_list_append(names, table->layout.variables[i].name);
            }
        }
    }
    selection->fields = allocate(names->count, sizeof(DumpField));
    for (size_t i = 0; i < names->count; i++) {
        selection->fields[i] = find_field(table, names->items[i]);
        if (!selection->fields[i].attribute) {
            fail_on_attribute(table, without_namespace(names->items[i]));
        }
    }
}

void selection_release(DumpSelection *selection) {
    for (size_t i = 0; selection->fields && i < selection->names.count; i++) {
        free(selection->fields[i].attribute);
    }
    free(selection->fields);
    free(selection->table_name);
    string_list_release(&selection->names);
}

static void print_names(const char *name, MoteType type, uint32_t first, uint32_t end) {
    for (uint32_t component = first; component < end; component++) {
        printf(",%s%s", name, format_component_suffix(type, component).text);
    }
}

static void print_field(MoteScalar scalar, uint32_t bits) {
    putchar(',');
    fputs(format_component(scalar, bits).text, stdout);
}

void dump_selection_header(const DumpSelection *selection) {
    fputs("step", stdout);
    for (const DumpField *field = selection->fields; field < selection->fields + selection->names.count; field++) {
        print_names(field->attribute, field->type, field->first, field->end);
    }
    putchar('\n');
}

void dump_selection(const DumpSelection *selection, Simulation *simulation) {
    assert(selection->fields != NULL);
    MoteInstance instance = simulation->instances[0];
    size_t count = selection->names.count;
    uint32_t **columns = allocate(count, sizeof *columns);
    for (size_t i = 0; i < count; i++) {
        columns[i] = simulation_read(simulation, instance, selection->table, selection->fields[i].attribute);
    }

    uint64_t step = mote_instance_status(simulation->world, instance).step;
    size_t rows = mote_instance_counts(simulation->world, instance, selection->table).rows;
    for (size_t row = 0; row < rows; row++) {
        printf("%" PRIu64, step);
        for (size_t i = 0; i < count; i++) {
            const DumpField *field = &selection->fields[i];
            for (uint32_t component = field->first; component < field->end; component++) {
                print_field(field->type.scalar, columns[i][row * field->type.width + component]);
            }
        }
        putchar('\n');
    }

    for (size_t i = 0; i < count; i++) {
        free(columns[i]);
    }
    free(columns);
}

void dump_packed_header(const MoteLayout *layout) {
    fputs("step", stdout);
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        const MoteVariable *variable = &layout->variables[i];
        print_names(variable->name, variable->type, 0, variable->type.width);
    }
    putchar('\n');
}

void dump_packed(uint64_t step, const MoteLayout *layout, const uint32_t *rows, size_t row_count) {
    for (size_t row = 0; row < row_count; row++) {
        printf("%" PRIu64, step);
        for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
            print_field(layout->scalars[slot], rows[row * layout->slot_count + slot]);
        }
        putchar('\n');
    }
}

uint32_t dump_find_renderer(const MoteEffect *effect, const char *emitter) {
    uint32_t table = effect_require_table(effect, emitter, 1U << MOTE_TABLE_EMITTER, "--dump-streams", "emitter");
    for (uint32_t i = 0; i < mote_effect_renderer_count(effect); i++) {
        if (mote_effect_renderer(effect, i)->table == table) {
            return i;
        }
    }
    fail("--dump-streams: %s has no render; add one, such as 'render sprites { }'", emitter);
}

void dump_streams(Simulation *simulation, uint32_t renderer) {
    MotePackDesc desc = {
        .effect = simulation->effect, .renderer = renderer, .instances = simulation->instances, .instance_count = 1};
    MotePacked packed;
    MoteError error;
    require(mote_world_measure_pack(simulation->world, &desc, &packed, &error), &error);
    if (packed.records_size > limit_with_leeway(simulation->scenario->memory_limit)) {
        fail("--dump-streams: the records take %zu bytes, which is past the memory limit", packed.records_size);
    }
    desc.records = (MoteDestination){allocate(packed.record_count, packed.stride), .size = packed.records_size};
    require(mote_world_pack(simulation->world, &desc, &packed, &error), &error);
    dump_packed(mote_instance_status(simulation->world, simulation->instances[0]).step,
                &mote_effect_renderer(simulation->effect, renderer)->streams, desc.records.memory, packed.record_count);
    free(desc.records.memory);
}
