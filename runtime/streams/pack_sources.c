// Chooses the sources of a pack plan: attributes and constants where the render program only copies them, and derived
// values where the owner stretches a stream. It also lists what derived values, sorting and ribbons are computed from.
#include "runtime/streams/pack_sources.h"

#include "opcodes/lanes_scalar.h"
#include "opcodes/operators.h"
#include "vm/builtins.h"

#include "backends/packing/lanes.h"

// Sources

// Replaces a forwarded output with its original, and records in the plan what must run before the source can be read.
static PackSource resolve_source(const MotePackPlanner *planner, PackSource source) {
    MoteOperand original = source.from == PACK_FROM_SCRATCH ? planner->stage->forwards[source.index - PACK_STREAMS] : 0;
    if (mote_operand_space(original) == MOTE_SPACE_ELEMENT && planner->options.slot_values) {
        original = planner->options.slot_values[mote_operand_offset(original)];
    }
    uint32_t offset = mote_operand_offset(original);
    if (mote_operand_space(original) == MOTE_SPACE_CONSTANT) {
        return (PackSource){PACK_FROM_CONSTANT, planner->effect->constants[offset]};
    }
    if (mote_operand_space(original) == MOTE_SPACE_ELEMENT) {
        return (PackSource){PACK_FROM_ELEMENT, offset};
    }
    if (source.from == PACK_FROM_JOINED && planner->renderer->kind != MOTE_RENDER_RIBBONS) {
        return (PackSource){PACK_FROM_CONSTANT, 0};
    }
    planner->plan->runs_stage |= source.from == PACK_FROM_SCRATCH;
    planner->plan->needs_arrange |= source.from == PACK_FROM_HANDLE || source.from == PACK_FROM_OWNER;
    return source;
}

// Returns the source of one component of a built-in attribute.
static PackSource attribute_source(const MoteTable *emitter, MoteAttributeId id, uint32_t component) {
    const MoteAttribute *attribute = mote_attribute(id);
    const MoteVariable *stored = mote_layout_find_builtin(&emitter->layout, attribute->name, attribute->type);
    return stored ? (PackSource){PACK_FROM_ELEMENT, stored->slot + component}
                  : (PackSource){PACK_FROM_CONSTANT, bits_of(attribute->at_birth[component])};
}

static uint32_t stream_column(const MotePackPlanner *planner, const char *builtin) {
    return PACK_STREAMS + mote_layout_find(&planner->renderer->streams, builtin)->slot;
}

// Returns the MoteDependence flags of `width` scratch columns together.
static uint32_t dependences(const MotePackPlanner *planner, uint32_t column, uint32_t width) {
    uint32_t flags = 0;
    for (uint32_t i = 0; i < width; i++) {
        flags |= planner->stage->dependences[column - PACK_STREAMS + i];
    }
    return flags;
}

// The owner

// A renderer of any kind may declare Axis.
static uint32_t find_axis_column(const MoteRenderer *renderer) {
    const MoteVariable *axis = mote_layout_find(&renderer->streams, "Axis");
    return axis && mote_type_equal(axis->type, (MoteType){MOTE_FLOAT, 3}) ? PACK_STREAMS + axis->slot : MOTE_NONE;
}

// A decal's Depth is the stream after its Size, so the two are read as one.
static uint32_t size_column(const MotePackPlanner *planner) {
    return stream_column(planner, mote_size_stream(planner->renderer->kind));
}

// Finds the streams that still lack the owner's stretch: a size that has only its largest scale, and an axis that has
// only its rotation. A stream that the render program replaced is in world space already. A light
// stays a sphere.
static uint32_t find_follows(const MotePackPlanner *planner) {
    MotePackOptions owners = planner->options;
    if ((!owners.any_turned && !owners.any_stretched) || planner->renderer->kind == MOTE_RENDER_LIGHTS) {
        return 0;
    }
    uint32_t follows = 0;
    uint32_t size = size_column(planner);
    bool is_mesh = planner->renderer->kind == MOTE_RENDER_MESHES;
    if (owners.any_stretched && (dependences(planner, size, is_mesh ? 3 : 1) & MOTE_DEPENDS_ON_LARGEST_SCALE)) {
        follows |= PACK_FOLLOW_WIDTH;
    }
    if (owners.any_stretched && !is_mesh && (dependences(planner, size + 1, 1) & MOTE_DEPENDS_ON_LARGEST_SCALE)) {
        follows |= PACK_FOLLOW_HEIGHT;
    }
    if (owners.any_stretched && planner->renderer->kind == MOTE_RENDER_DECALS &&
        (dependences(planner, size + 2, 1) & MOTE_DEPENDS_ON_LARGEST_SCALE)) {
        follows |= PACK_FOLLOW_DEPTH;
    }
    uint32_t axis = planner->axis_column;
    uint32_t axis_flags = axis != MOTE_NONE ? dependences(planner, axis, 3) : 0;
    if ((owners.any_stretched || planner->plan->rules.facing == PACK_FACE_AXIS) &&
        (axis_flags & MOTE_DEPENDS_ON_ROTATION) && !(axis_flags & MOTE_DEPENDS_ON_SCALE)) {
        follows |= PACK_FOLLOW_AXIS;
    }
    return follows;
}

void mote_pack_begin_sources(MotePackPlanner *planner) {
    planner->axis_column = find_axis_column(planner->renderer);
    MotePackPlan *plan = planner->plan;
    plan->rules.follows = find_follows(planner);
    uint32_t slot = planner->stage->visible_slot;
    PackSource visible = slot == MOTE_NONE
                             ? (PackSource){PACK_FROM_CONSTANT, UINT32_MAX}
                             : resolve_source(planner, (PackSource){PACK_FROM_SCRATCH, PACK_STREAMS + slot});
    plan->rules.visible = visible;
    plan->may_hide = pack_is_column(visible) || visible.index == 0;
    plan->needs_arrange |= plan->may_hide;
}

static bool is_within(PackSource source, uint32_t column, uint32_t width) {
    return source.from == PACK_FROM_SCRATCH && source.index >= column && source.index < column + width;
}

// Replaces a component of a stream that the owner stretches with its derived value.
static PackSource stretch_source(const MotePackPlanner *planner, PackSource source) {
    PackRules *rules = &planner->plan->rules;
    bool is_mesh = rules->kind == PACK_MESHES;
    if (!planner->options.any_stretched) {
        return source;
    }
    if ((rules->follows & PACK_FOLLOW_AXIS) && is_within(source, planner->axis_column, 3)) {
        rules->needs |= PACK_NEED_STRETCHED_AXIS;
        return (PackSource){PACK_FROM_DERIVED, PACK_STRETCHED_AXIS + source.index - planner->axis_column};
    }
    if (!(rules->follows & (PACK_FOLLOW_WIDTH | PACK_FOLLOW_HEIGHT | PACK_FOLLOW_DEPTH))) {
        return source;
    }
    if (is_within(source, size_column(planner), is_mesh || rules->kind == PACK_DECALS ? 3 : 2)) {
        rules->needs |= PACK_NEED_AXES | PACK_NEED_TANGENT | PACK_NEED_FIT;
        return (PackSource){PACK_FROM_DERIVED, PACK_STRETCHED_SIZE + source.index - size_column(planner)};
    }
    if (is_mesh && is_within(source, stream_column(planner, "Orientation"), 4)) {
        rules->needs |= PACK_NEED_AXES | PACK_NEED_FIT;
        return (PackSource){PACK_FROM_DERIVED,
                            PACK_STRETCHED_ORIENTATION + source.index - stream_column(planner, "Orientation")};
    }
    return source;
}

// Flipbooks

static bool has_frame(const MoteRenderer *renderer) {
    return renderer->kind != MOTE_RENDER_RIBBONS && renderer->kind != MOTE_RENDER_LIGHTS;
}

// A Frame that does not come from the attribute knows nothing of the attribute's loop.
static bool has_rewind(const MotePackPlanner *planner) {
    return pack_is_column(attribute_source(planner->emitter, MOTE_ATTRIBUTE_REWIND, 0)) &&
           (dependences(planner, stream_column(planner, "Frame"), 1) & MOTE_DEPENDS_ON_FRAME);
}

// Makes a Flipbook stream a constant, if the Frame is one. A renderer that has none is at frame 0.
static void fold_flipbook(const MotePackPlanner *planner, MoteStream *stream) {
    float values[PACK_VALUES] = {0};
    if (has_frame(planner->renderer)) {
        PackSource frame = resolve_source(planner, (PackSource){PACK_FROM_SCRATCH, stream_column(planner, "Frame")});
        if (pack_is_column(frame) || has_rewind(planner)) {
            return;
        }
        values[PACK_FRAME] = float_of(frame.index);
    }
    pack_derive_flipbook(&planner->plan->rules, values);
    for (uint32_t i = 0; i < stream->type.width; i++) {
        stream->sources[i] = (PackSource){PACK_FROM_CONSTANT, bits_of(values[stream->sources[i].index])};
    }
    stream->needs = 0;
}

// Fields

void mote_pack_resolve_stream(const MotePackPlanner *planner, MoteStream *stream) {
    if (stream->needs == PACK_NEED_FLIPBOOK) {
        fold_flipbook(planner, stream);
    }
    planner->plan->rules.needs |= stream->needs;
    for (uint32_t i = 0; i < stream->type.width; i++) {
        stream->sources[i] = resolve_source(planner, stretch_source(planner, stream->sources[i]));
    }
}

MoteStream mote_pack_trailer_stream(const MotePackPlanner *planner) {
    const PackSource zero = {PACK_FROM_CONSTANT, 0};
    uint32_t position = stream_column(planner, "Position");
    MoteStream stream = {.type = {MOTE_INT, sizeof(MotePackTrailer) / sizeof(uint32_t)},
                         .sources = {{PACK_FROM_SCRATCH, position},
                                     {PACK_FROM_SCRATCH, position + 1},
                                     {PACK_FROM_SCRATCH, position + 2},
                                     planner->renderer->sort == MOTE_SORT_AGE
                                         ? attribute_source(planner->emitter, MOTE_ATTRIBUTE_AGE, 0)
                                         : zero,
                                     {PACK_FROM_JOINED, 0},
                                     planner->plan->may_hide ? (PackSource){PACK_FROM_HANDLE, 0} : zero},
                         .factors = {1, 1, 1, 1, 1, 1}};
    mote_pack_resolve_stream(planner, &stream);
    return stream;
}

uint32_t mote_pack_constant_bits(PackPart part) {
    return part.source.from == PACK_FROM_CONSTANT ? pack_convert_part(part, part.source.index) << (part.offset % 4 * 8)
                                                  : 0;
}

// The inputs of derived streams

static void add_input(const MotePackPlanner *planner, uint32_t offset, PackSource source) {
    if (source.from != PACK_FROM_CONSTANT || source.index != 0) { // An input that is not listed is zero.
        planner->plan->parts[planner->plan->rules.input_count++] = (PackPart){.source = source, .offset = offset};
    }
}

static void add_inputs(const MotePackPlanner *planner, uint32_t offset, uint32_t from, uint32_t first, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        add_input(planner, offset + i, resolve_source(planner, (PackSource){from, first + i}));
    }
}

static void add_stream_inputs(const MotePackPlanner *planner, uint32_t offset, const char *builtin, uint32_t width) {
    add_inputs(planner, offset, PACK_FROM_SCRATCH, stream_column(planner, builtin), width);
}

static void add_axes_inputs(const MotePackPlanner *planner) {
    const MoteRenderer *renderer = planner->renderer;
    add_stream_inputs(planner, PACK_POSITION, "Position", 3);
    if (renderer->kind == MOTE_RENDER_MESHES) {
        add_stream_inputs(planner, PACK_SIZE, "Scale", 3);
        add_stream_inputs(planner, PACK_ROTATION, "Orientation", 4);
    } else if (renderer->kind == MOTE_RENDER_RIBBONS) {
        add_stream_inputs(planner, PACK_SIZE, "Size", planner->plan->rules.follows ? 2 : 1);
        add_inputs(planner, PACK_DIRECTION, PACK_FROM_SIDE, PACK_SIDE, 3);
        if (planner->plan->rules.needs & PACK_NEED_TANGENT) {
            add_inputs(planner, PACK_PREVIOUS_POSITION, PACK_FROM_PREVIOUS, 0, 3);
            add_inputs(planner, PACK_NEXT_POSITION, PACK_FROM_NEXT, 0, 3);
        }
    } else if (renderer->kind == MOTE_RENDER_LIGHTS) {
        add_stream_inputs(planner, PACK_SIZE, "Radius", 1);
    } else {
        add_stream_inputs(planner, PACK_SIZE, "Size", renderer->kind == MOTE_RENDER_DECALS ? 3 : 2);
        add_stream_inputs(planner, PACK_ROTATION, "Rotation", 1);
        if (planner->plan->rules.facing == PACK_FACE_VELOCITY) {
            add_stream_inputs(planner, PACK_DIRECTION, "Velocity", 3);
        }
    }
}

static void add_axis_and_owner_inputs(const MotePackPlanner *planner) {
    const PackRules *rules = &planner->plan->rules;
    bool has_axes = rules->needs & PACK_NEED_AXES;
    bool faces_axis =
        has_axes && (rules->kind == PACK_SPRITES || pack_is_volume(rules)) && rules->facing == PACK_FACE_AXIS;
    if (faces_axis || (rules->needs & PACK_NEED_STRETCHED_AXIS)) {
        add_stream_inputs(planner, PACK_AXIS, "Axis", 3);
        for (uint32_t i = 0; (rules->follows & PACK_FOLLOW_AXIS) && i < 3; i++) {
            add_input(planner, PACK_LOCAL_AXIS + i, attribute_source(planner->emitter, MOTE_ATTRIBUTE_AXIS, i));
        }
    }
    if (rules->follows && (has_axes || (rules->needs & PACK_NEED_STRETCHED_AXIS))) {
        add_inputs(planner, PACK_OWNER, PACK_FROM_OWNER, 0, PACK_OWNER_FLOATS);
    }
}

static void add_flipbook_inputs(const MotePackPlanner *planner) {
    add_stream_inputs(planner, PACK_FRAME, "Frame", 1);
    if (has_rewind(planner)) {
        add_input(planner, PACK_REWIND, attribute_source(planner->emitter, MOTE_ATTRIBUTE_REWIND, 0));
    }
}

static void add_all_inputs(const MotePackPlanner *planner) {
    MoteRendererKind kind = planner->renderer->kind;
    uint32_t needs = planner->plan->rules.needs;
    if (needs & PACK_NEED_AXES) {
        add_axes_inputs(planner);
    }
    add_axis_and_owner_inputs(planner);
    if ((needs & PACK_NEED_FLIPBOOK) && has_frame(planner->renderer)) {
        add_flipbook_inputs(planner);
    }
    if ((needs & PACK_NEED_UV) && kind == MOTE_RENDER_RIBBONS) {
        add_stream_inputs(planner, PACK_U, "U", 1);
    }
    if (kind == MOTE_RENDER_MESHES) {
        add_inputs(planner, PACK_MESH_VERTEX, PACK_FROM_MESH, 0, needs & PACK_NEED_VERTEX ? PACK_MESH_UV : 0);
        add_inputs(planner, PACK_MESH_VERTEX + PACK_MESH_UV, PACK_FROM_MESH, PACK_MESH_UV,
                   needs & PACK_NEED_UV ? 2 : 0);
    }
}

void mote_pack_find_ribbon_keys(PackRules *rules, const MoteEffect *effect, const MoteStage *stage) {
    uint32_t teleports = effect->emitters[stage->emitter].teleports_slot;
    rules->ribbon = attribute_source(&effect->tables[stage->table], MOTE_ATTRIBUTE_RIBBON, 0);
    rules->teleports =
        teleports != MOTE_NONE ? (PackSource){PACK_FROM_ELEMENT, teleports} : (PackSource){PACK_FROM_CONSTANT, 0};
}

// Finds the sources that sorting, ribbons and winding need.
static void find_keys(const MotePackPlanner *planner) {
    PackRules *rules = &planner->plan->rules;
    if (rules->sort == PACK_BY_AGE) {
        rules->age = attribute_source(planner->emitter, MOTE_ATTRIBUTE_AGE, 0);
    }
    if (rules->kind == PACK_RIBBONS) {
        mote_pack_find_ribbon_keys(rules, planner->effect, planner->stage);
        rules->u_column = stream_column(planner, "U");
    }
    for (uint32_t axis = 0; (rules->sort == PACK_BY_DEPTH || rules->kind == PACK_RIBBONS) && axis < 3; axis++) {
        PackSource stream = {PACK_FROM_SCRATCH, stream_column(planner, "Position") + axis};
        rules->position[axis] = resolve_source(planner, stream);
    }
    uint32_t sizes = rules->kind == PACK_MESHES && pack_may_reverse(rules) ? 3 : pack_needs_sides(rules);
    for (uint32_t axis = 0; axis < sizes; axis++) {
        rules->size[axis] = resolve_source(planner, (PackSource){PACK_FROM_SCRATCH, size_column(planner) + axis});
    }
}

void mote_pack_finish_sources(const MotePackPlanner *planner) {
    add_all_inputs(planner);
    find_keys(planner);
}
