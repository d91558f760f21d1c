// Spells identifiers, literals and comments.
//
// An effect file is untrusted, so only an allow-list of characters is copied from its names. A name therefore cannot
// end a comment, join lines or form a trigraph. An identifier that holds such a name has a fixed prefix and ends with a
// number, so it cannot equal a keyword, a macro or another variable.
#include "backends/opencl/translator/spelling.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "opcodes/dialect_c.h"
#include "vm/error.h"

static MOTE_PRINTF(1) MoteClSpelling spell(const char *format, ...) {
    MoteClSpelling spelling;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(spelling.text, sizeof spelling.text, format, arguments);
    va_end(arguments);
    return spelling;
}

static void copy_safely(char *to, size_t capacity, const char *from, const char *punctuation) {
    assert(capacity > 0);
    size_t size = 0;
    for (; size + 1 < capacity && from[size]; size++) {
        char letter = from[size];
        bool safe = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                    (letter >= '0' && letter <= '9') || strchr(punctuation, letter);
        to[size] = (char)(safe ? letter : '_');
    }
    to[size] = '\0';
}

MoteClSafeName mote_cl_safe_name(const char *name) {
    MoteClSafeName safe;
    copy_safely(safe.text, sizeof safe.text, name, "");
    return safe;
}

MoteClSpelling mote_cl_spell_comment(const char *text) {
    MoteClSpelling spelling;
    size_t size = strlen(text);
    size_t skipped = size < sizeof spelling.text ? 0 : size + 1 - sizeof spelling.text;
    copy_safely(spelling.text, sizeof spelling.text, text + skipped, " ./-");
    return spelling;
}

const char *mote_cl_spell_type(MoteScalar scalar) { return scalar == MOTE_FLOAT ? "float" : "uint"; }

// Compilers need not read decimals exactly, so all but small whole numbers are written in hexadecimal.
static MoteClSpelling spell_float(uint32_t bits) {
    const char *sign = bits >> 31U ? "-" : "";
    float size = float_of(bits & 0x7fffffffU);
    uint32_t exponent = bits >> 23U & 0xffU;
    if (size <= 65536.0F && size == floorf(size)) {
        return spell("%s%u.0F", sign, (uint32_t)size);
    }
    if (exponent == 0 || exponent == 0xffU) {
        return spell("as_float(0x%08xU)", bits);
    }
    return spell("%s0x1.%06xp%dF", sign, (bits & 0x7fffffU) << 1U, (int)exponent - 127);
}

MoteClSpelling mote_cl_spell_constant(MoteScalar scalar, uint32_t bits) {
    if (scalar == MOTE_FLOAT) {
        return spell_float(bits);
    }
    if (bits == UINT32_MAX) {
        return spell("~0U");
    }
    return bits <= 65536 ? spell("%uU", bits) : spell("0x%08xU", bits);
}

static MoteClSpelling spell_slot(const char *space, const MoteVariable *variable, uint32_t slot) {
    static const char *const components[] = {"_x", "_y", "_z", "_w"};
    bool is_vector = variable->type.width > 1 && variable->type.width <= 4;
    return spell("%s_%s%s_%u", space, mote_cl_safe_name(variable->name).text,
                 is_vector ? components[slot - variable->slot] : "", slot);
}

static MoteClSpelling spell_member(const char *space, const MoteLayout *layout, uint32_t slot) {
    return spell_slot(space, mote_layout_variable_at(layout, slot), slot);
}

static MoteClSpelling spell_table(const char *part, const MoteEffect *effect, uint32_t table) {
    return spell("%s_%s_%u", part, mote_cl_safe_name(effect->tables[table].name).text, table);
}

MoteClSpelling mote_cl_spell_value(const MoteEffect *effect, const MoteStage *stage, MoteOperand operand) {
    static const char *const infos[MOTE_INFO_COUNT] = {"rows", "width", "height", "depth"};
    uint32_t offset = mote_operand_offset(operand);
    const MoteEmitter *emitter = &effect->emitters[stage->emitter];
    const MoteTable *table = &effect->tables[stage->table];
    switch (mote_operand_space(operand)) {
    case MOTE_SPACE_CONSTANT:
        return mote_cl_spell_constant(effect->constant_scalars[offset], effect->constants[offset]);
    case MOTE_SPACE_ENGINE: return spell_slot("Engine", &mote_engine_value(offset)->variable, offset);
    case MOTE_SPACE_USER: return spell_member("User", &effect->user, offset);
    case MOTE_SPACE_SYSTEM: return spell_member("System", &effect->system, offset);
    case MOTE_SPACE_EMITTER: return spell_member("Emitter", &emitter->values, offset);
    case MOTE_SPACE_UNIFORM: return spell("uniform_%u", offset);
    case MOTE_SPACE_ELEMENT:
        return spell_member(mote_table_is_grid(table) ? "Cell" : "Particles", &table->layout, offset);
    case MOTE_SPACE_OUTPUT: return spell_member("Render", &effect->renderers[stage->renderer].streams, offset);
    case MOTE_SPACE_SOURCE: return spell_member("Source", &emitter->source, offset);
    case MOTE_SPACE_TABLE_INFO: return spell_table(infos[offset % MOTE_INFO_COUNT], effect, offset / MOTE_INFO_COUNT);
    default: return spell("t%u", offset);
    }
}

MoteOperand mote_cl_input_operand(const MoteEffect *effect, const MoteStage *stage, uint32_t instance_slot) {
    const MoteEmitter *emitter = &effect->emitters[stage->emitter];
    const struct {
        uint32_t first;
        uint32_t count;
        MoteOperand operand;
    } parts[] = {
        {0, MOTE_ENGINE_COUNT, mote_operand(MOTE_SPACE_ENGINE, 0)},
        {effect->user_slot, effect->user.slot_count, mote_operand(MOTE_SPACE_USER, 0)},
        {effect->system_slot, effect->system.slot_count, mote_operand(MOTE_SPACE_SYSTEM, 0)},
        {effect->table_slot, effect->table_count * MOTE_INFO_COUNT, mote_operand(MOTE_SPACE_TABLE_INFO, 0)},
        {effect->place_slot, effect->table_count * MOTE_PLACE_COUNT, mote_operand(MOTE_SPACE_NONE, 0)},
        {effect->uniform_slot, stage->uniform_count, mote_operand(MOTE_SPACE_UNIFORM, 0)},
        {emitter->values_slot, emitter->values.slot_count, mote_operand(MOTE_SPACE_EMITTER, 0)},
    };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (instance_slot - parts[i].first < parts[i].count) {
            return parts[i].operand + (instance_slot - parts[i].first);
        }
    }
    return mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_EMITTER_PARTICLES + instance_slot - emitter->engine_slot);
}

MoteClSpelling mote_cl_spell_input(const MoteEffect *effect, const MoteStage *stage, uint32_t instance_slot) {
    static const char *const places[MOTE_PLACE_COUNT] = {"start", "old_end", "new_start"};
    MoteOperand operand = mote_cl_input_operand(effect, stage, instance_slot);
    uint32_t offset = mote_operand_offset(operand);
    return mote_operand_space(operand) == MOTE_SPACE_NONE
               ? spell_table(places[offset % MOTE_PLACE_COUNT], effect, offset / MOTE_PLACE_COUNT)
               : mote_cl_spell_value(effect, stage, operand);
}

MoteClSpelling mote_cl_spell_binding(const MoteEffect *effect, MoteClBinding binding) {
    static const char *const kinds[] = {"elements", "outputs", "survivors", "table", "sums"};
    return binding.table == MOTE_NONE ? spell("%s", kinds[binding.kind])
                                      : spell_table(kinds[binding.kind], effect, binding.table);
}
