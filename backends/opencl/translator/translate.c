// Translates an effect to OpenCL C: the library, and then a kernel for each stage over elements.
//
// A work-item runs one element. Its kernel finds its tile in the plan, reads the instance's values, loads the element
// into variables, runs the body (body.c), and stores what changed. If the stage's deaths are predicted (prediction.h),
// it has two kernels, and the second stores whole survivors in other columns. Parameters, curves and assets are data,
// so the text depends only on the effect's code and layouts. kernels/stage.cl defines the helpers that kernels call.
#include "mote/opencl.h"

#include "backends/opencl/translator/body.h"
#include "backends/opencl/translator/library.h"
#include "backends/opencl/translator/signature.h"
#include "vm/float_mode.h"

typedef enum KernelRole {
    UPDATES_IN_PLACE,
    PREDICTS_DEATHS,
    MOVES_SURVIVORS,
} KernelRole;

// For each slot of the element and of its Source, whether the body reads or writes it.
typedef struct UsedSlots {
    bool *elements;
    bool *sources;
} UsedSlots;

static MoteClSpelling name_of(const MoteClTranslation *translation, MoteSpace space, uint32_t slot) {
    return mote_cl_spell_value(translation->effect, translation->stage, mote_operand(space, slot));
}

// Writes the kernel's parameters, and the statements that find its tile and its columns.
static void write_prologue(const MoteClTranslation *translation, const MoteClKernelSignature *signature,
                           KernelRole role) {
    const MoteEffect *effect = translation->effect;
    const MoteStage *stage = translation->stage;
    MoteText *text = translation->text;
    mote_text_print(text, "\n// %s: %s, over %s\n",
                    mote_cl_spell_comment(effect->tables[effect->emitters[stage->emitter].table].name).text,
                    mote_cl_spell_comment(stage->name).text,
                    mote_table_is_grid(&effect->tables[stage->table]) ? "cells" : "particles");
    mote_text_print(text, "kernel void %s%s(\n        STAGE_PARAMETERS", signature->name,
                    role == PREDICTS_DEATHS ? MOTE_CL_PREDICTOR_SUFFIX : "");
    for (uint32_t i = 0; i < signature->binding_count && i <= MOTE_CL_MAX_OWN_BUFFERS; i++) {
        mote_text_print(text, ",%sglobal uint *buffer_%u", i % 4 == 0 ? "\n        " : " ", i);
    }
    mote_text_print(text,
                    ") {\n%s"
                    "    const StageSegment range = *(global const StageSegment *)tile.segment;\n"
                    "    global const StageArguments *arguments = ARGUMENTS(StageArguments);\n",
                    stage->usage.loops ? "    local uint taken;\n"
                                         "    if (take_tile(plan, results, COMMAND, &taken) == NO_TILE) return;\n"
                                         "    const Tile tile = find_tile(plan, COMMAND, taken);\n"
                                       : "    const Tile tile = find_tile(plan, COMMAND, OWN_TILE_NUMBER);\n");
    for (uint32_t i = 0; i < signature->binding_count; i++) {
        mote_text_print(text, "    const Columns %s = columns_of(buffer_%u, views_of(arguments) + %u);\n",
                        mote_cl_spell_binding(effect, signature->bindings[i]).text,
                        i < MOTE_CL_MAX_OWN_BUFFERS ? i : MOTE_CL_MAX_OWN_BUFFERS, i);
    }
    for (uint32_t i = 0; i < 2 * stage->usage.read_copy.count; i++) {
        mote_text_print(text, "    global uint *const %s_%u = copied_column(buffer_0, views_of(arguments) + %u, %u);\n",
                        i % 2 == 0 ? "before" : "after", stage->usage.read_copy.items[i / 2], signature->binding_count,
                        i);
    }
    if (role == MOVES_SURVIVORS) {
        mote_text_print(text, "    SURVIVORS(%u);\n", effect->tables[stage->table].layout.slot_count);
    }
}

// Returns whether DeltaTime differs between elements, because a newborn lives for only a part of its first step.
static bool has_own_delta_time(const MoteStage *stage) {
    return stage->kind == MOTE_STAGE_PARTICLE_SPAWN ||
           (stage->kind == MOTE_STAGE_PARTICLE_UPDATE && stage->usage.engine[MOTE_ENGINE_DELTA_TIME]);
}

// Reads either the inputs that are counts of particles, or all others.
static void write_inputs(const MoteClTranslation *translation, bool counts) {
    const MoteEffect *effect = translation->effect;
    const MoteStage *stage = translation->stage;
    for (uint32_t i = 0; i < stage->usage.inputs.count; i++) {
        uint32_t slot = stage->usage.inputs.items[i];
        MoteOperand operand = mote_cl_input_operand(effect, stage, slot);
        bool is_place = mote_operand_space(operand) == MOTE_SPACE_NONE;
        MoteScalar scalar = is_place ? MOTE_INT : mote_operand_scalar(effect, stage, NULL, operand);
        bool is_count = mote_cl_counted_emitter(effect, slot) != MOTE_NONE;
        if (is_count == counts && (slot != MOTE_ENGINE_DELTA_TIME || !has_own_delta_time(stage))) {
            const char *reading = is_count ? "count_of(results, " : scalar == MOTE_FLOAT ? "as_float(" : "as_uint(";
            mote_text_print(translation->text, "    const %s %s = %sinputs_of(tile)[%u]);\n",
                            mote_cl_spell_type(scalar), mote_cl_spell_input(effect, stage, slot).text, reading, i);
        }
    }
}

// Writes the statements that read the instance's values and find the work-item's element, or leave if it has none.
static void write_element(const MoteClTranslation *translation, KernelRole role) {
    const MoteStage *stage = translation->stage;
    // A kernel with loops gets no barrier here. Drivers do not vectorise such kernels, and a barrier after the early
    // return on NO_TILE would risk bugs in their compilers.
    bool may_halt = stage->kind == MOTE_STAGE_PARTICLE_SPAWN && stage->usage.kills && !stage->usage.loops;
    write_inputs(translation, false);
    mote_text_print(translation->text, "%s%s", may_halt ? "    pass_on_halt(results, COMMAND);\n" : "",
                    stage->usage.loops ? "" : "    end_shared_reads();\n");
    write_inputs(translation, true);
    mote_text_print(translation->text,
                    "    const uint count = true_count(results, COMMAND, range.rows.count);\n\n"
                    "    const uint index = tile.first + (uint)get_local_id(0);\n"
                    "    const size_t row = (size_t)range.rows.start + tile.first + get_local_id(0);\n"
                    "    if (index >= count) %s;\n",
                    role == MOVES_SURVIVORS ? "goto done" : "return");
}

static void write_engine_value(const MoteClTranslation *translation, uint32_t slot, const char *expression) {
    if (translation->stage->usage.engine[slot]) {
        mote_text_print(translation->text, "    const %s %s = %s;\n",
                        mote_cl_spell_type(mote_engine_value(slot)->variable.type.scalar),
                        name_of(translation, MOTE_SPACE_ENGINE, slot).text, expression);
    }
}

static void write_birth(const MoteClTranslation *translation) {
    const MoteStage *stage = translation->stage;
    mote_text_print(translation->text,
                    "    const Birth birth = birth_of(plan, results, arguments, range, %u, index);\n"
                    "    const MoteBirths births = birth.births;\n"
                    "    const float fraction = birth_fraction(births, birth_index(births, index));\n"
                    "    const float delta_time = birth_delta_time(range.delta_time, fraction);\n"
                    "    column_of(elements, %u)[row] = as_uint(delta_time);\n"
                    "    column_of(elements, %u)[row] = (range.first_id + index) & MOTE_ID_MASK;\n",
                    translation->effect->emitters[stage->emitter].source.slot_count,
                    translation->effect->tables[stage->table].layout.slot_count,
                    translation->effect->emitters[stage->emitter].id_slot);
    write_engine_value(translation, MOTE_ENGINE_DELTA_TIME, "delta_time");
    write_engine_value(translation, MOTE_ENGINE_SPAWN_INDEX, "birth_index(births, index)");
    write_engine_value(translation, MOTE_ENGINE_SPAWN_COUNT, "births.asked");
    write_engine_value(translation, MOTE_ENGINE_SPAWN_FRACTION, "fraction");
}

static void write_element_engine_values(const MoteClTranslation *translation) {
    const MoteStage *stage = translation->stage;
    const MoteTable *table = &translation->effect->tables[stage->table];
    write_engine_value(translation, MOTE_ENGINE_EXEC_INDEX, "range.first_index + index");
    if (stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        write_birth(translation);
    } else if (has_own_delta_time(stage)) {
        mote_text_print(translation->text,
                        "    const float %s = delta_time_of(tile, range, elements, %u, index, row);\n",
                        name_of(translation, MOTE_SPACE_ENGINE, MOTE_ENGINE_DELTA_TIME).text, table->layout.slot_count);
    }
    uint32_t pitch = 1;
    for (uint32_t axis = 0; axis < 3; pitch *= table->size[axis++]) {
        if (stage->usage.engine[MOTE_ENGINE_CELL + axis]) {
            mote_text_print(translation->text, "    const uint %s = index / %uU %% %uU;\n",
                            name_of(translation, MOTE_SPACE_ENGINE, MOTE_ENGINE_CELL + axis).text, pitch,
                            table->size[axis]);
        }
    }
}

static void record_slot_use(void *context, uint32_t instruction, MoteOperand value, bool written) {
    (void)instruction;
    (void)written;
    UsedSlots *used = context;
    if (mote_operand_space(value) == MOTE_SPACE_ELEMENT) {
        used->elements[mote_operand_offset(value)] = true;
    } else if (mote_operand_space(value) == MOTE_SPACE_SOURCE) {
        used->sources[mote_operand_offset(value)] = true;
    }
}

// Writes the word of a slot that the work-item reads, or that it writes. Slots with a read copy have a column for each.
static void write_own_word(const MoteClTranslation *translation, uint32_t slot, bool is_written) {
    if (mote_index_list_find(translation->stage->usage.read_copy, slot) == MOTE_NONE) {
        mote_text_print(translation->text, "column_of(elements, %u)[row]", slot);
    } else {
        mote_text_print(translation->text, "%s_%u[row]", is_written ? "after" : "before", slot);
    }
}

// A load that the body overwrites on every path is left for the device's compiler to drop.
static bool write_loads(const MoteClTranslation *translation, KernelRole role) {
    const MoteLayout *layout = &translation->effect->tables[translation->stage->table].layout;
    const MoteLayout *source = &translation->effect->emitters[translation->stage->emitter].source;
    UsedSlots used = {mote_arena_allocate(translation->arena, layout->slot_count, sizeof(bool)),
                      mote_arena_allocate(translation->arena, source->slot_count, sizeof(bool))};
    if (!used.elements || !used.sources) {
        return false;
    }
    mote_cl_visit_values(translation, &used, record_slot_use);
    for (uint32_t slot = 0; slot < layout->slot_count; slot++) {
        const char *type = mote_cl_spell_type(layout->scalars[slot]);
        if (used.elements[slot] || role == MOVES_SURVIVORS) {
            mote_text_print(translation->text, "    %s %s = as_%s(", type,
                            name_of(translation, MOTE_SPACE_ELEMENT, slot).text, type);
            write_own_word(translation, slot, false);
            mote_text_print(translation->text, ");\n");
        }
    }
    for (uint32_t slot = 0; slot < source->slot_count; slot++) {
        const char *type = mote_cl_spell_type(source->scalars[slot]);
        if (used.sources[slot]) {
            mote_text_print(translation->text, "    const %s %s = as_%s(read_source(birth, %u));\n", type,
                            name_of(translation, MOTE_SPACE_SOURCE, slot).text, type, slot);
        }
    }
    return true;
}

static uint32_t stream_count(const MoteStage *stage) {
    return stage->kind == MOTE_STAGE_RENDER ? stage->output_count : 0;
}

static void write_result_variables(const MoteClTranslation *translation) {
    const MoteStage *stage = translation->stage;
    MoteText *text = translation->text;
    // Render streams are loaded as well as stored, because `arrange` has put a ribbon's U among them.
    for (uint32_t slot = 0; slot < stream_count(stage); slot++) {
        const char *type = mote_cl_spell_type(translation->effect->renderers[stage->renderer].streams.scalars[slot]);
        mote_text_print(text, "    %s %s = as_%s(column_of(outputs, %u)[row]);\n", type,
                        name_of(translation, MOTE_SPACE_OUTPUT, slot).text, type, slot);
    }
    for (uint32_t site = 0; site < stage->event_count; site++) {
        mote_text_print(text, "    uint events_%u = 0; // For %s\n", site,
                        mote_cl_spell_comment(translation->effect->tables[stage->events[site].table].name).text);
    }
    if (stage->usage.kills) {
        mote_text_print(text, "    uint killed = 0;\n");
    }
    if (mote_usage_is_metered(&stage->usage)) {
        mote_text_print(text, "    Meter meter = meter_of(results, COMMAND, arguments, range);\n"
                              "    if (meter.limits_work && meter_has_faulted(&meter)) return;\n");
    }
}

static void write_element_stores(const MoteClTranslation *translation, KernelRole role) {
    const MoteStage *stage = translation->stage;
    MoteText *text = translation->text;
    if (role == MOVES_SURVIVORS) {
        mote_text_print(text, "    BEGIN_KEEPING();\n");
        for (uint32_t slot = 0; slot < translation->effect->tables[stage->table].layout.slot_count; slot++) {
            mote_text_print(text, "    KEEP(%u, as_uint(%s))\n", slot,
                            name_of(translation, MOTE_SPACE_ELEMENT, slot).text);
        }
        return;
    }
    for (uint32_t i = 0; i < stage->usage.written.count; i++) {
        uint32_t slot = stage->usage.written.items[i];
        mote_text_print(text, "    ");
        write_own_word(translation, slot, true);
        mote_text_print(text, " = as_uint(%s);\n", name_of(translation, MOTE_SPACE_ELEMENT, slot).text);
    }
}

static void write_output_stores(const MoteClTranslation *translation) {
    const MoteStage *stage = translation->stage;
    MoteText *text = translation->text;
    for (uint32_t slot = 0; slot < stream_count(stage); slot++) {
        mote_text_print(text, "    column_of(outputs, %u)[row] = as_uint(%s);\n", slot,
                        name_of(translation, MOTE_SPACE_OUTPUT, slot).text);
    }
    for (uint32_t site = 0; site < stage->event_count; site++) {
        mote_text_print(text, "    column_of(outputs, %u)[row] = events_%u;\n", stage->events[site].output, site);
    }
}

static void write_epilogue(const MoteClTranslation *translation, KernelRole role) {
    const MoteStage *stage = translation->stage;
    MoteText *text = translation->text;
    mote_text_print(text, "\n");
    if (role != PREDICTS_DEATHS) {
        write_element_stores(translation, role);
        write_output_stores(translation);
    }
    if (stage->usage.kills && role != MOVES_SURVIVORS) {
        mote_text_print(text,
                        "    alive[(size_t)range.rows.first_item + tile.first + get_local_id(0)] = killed == 0;\n");
    }
    if (stage->usage.kills && stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        mote_text_print(text, "    if (killed) require_optional_commands(results, COMMAND);\n");
    }
    if (mote_usage_is_metered(&stage->usage)) {
        mote_text_print(text, "    meter_pay(&meter);\n");
    }
    mote_text_print(text, "%s}\n", role == MOVES_SURVIVORS ? "done:;\n    STORE_KEPT()\n" : "");
}

static bool write_kernel(MoteClTranslation translation, const MoteClKernelSignature *signature, KernelRole role) {
    translation.chosen = role == PREDICTS_DEATHS ? signature->predicting : NULL;
    write_prologue(&translation, signature, role);
    write_element(&translation, role);
    write_element_engine_values(&translation);
    write_result_variables(&translation);
    if (!write_loads(&translation, role) || !mote_cl_translate_body(&translation)) {
        return false;
    }
    write_epilogue(&translation, role);
    return true;
}

static bool write_stage(MoteClTranslation translation) {
    MoteClKernelSignature signature;
    if (!mote_cl_kernel_signature(translation.effect, translation.stage, translation.arena, &signature)) {
        return false;
    }
    return signature.predicting ? write_kernel(translation, &signature, PREDICTS_DEATHS) &&
                                      write_kernel(translation, &signature, MOVES_SURVIVORS)
                                : write_kernel(translation, &signature, UPDATES_IN_PLACE);
}

static void write_kernels(const MoteEffect *effect, MoteText *text) {
    MoteArena arena = {.allocator = text->bytes.allocator};
    MoteClTranslation translation = {effect, NULL, mote_cl_curve_offsets(effect, &arena), &arena, text, NULL};
    text->failed |= !translation.curve_offsets;
    for (uint32_t i = 0; i < effect->stage_count && !text->failed; i++) {
        translation.stage = &effect->stages[i];
        if (mote_cl_stage_has_kernel(translation.stage) && !write_stage(translation)) {
            text->failed = true;
        }
    }
    mote_arena_release(&arena);
}

bool mote_opencl_translate(const MoteEffect *effect, const MoteAllocator *allocator, MoteBytes *source,
                           MoteError *error) {
    MoteText text = {.bytes.allocator = mote_allocator_or_default(allocator)};
    mote_cl_write_library(&text, mote_cl_library_needs(effect));
    MoteFloatMode mode = mote_float_mode_enter();
    write_kernels(effect, &text);
    mote_float_mode_leave(mode);
    return mote_text_finish(&text, source, error);
}
