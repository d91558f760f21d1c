// Builds a pack plan from a renderer and a host's record layout.
//
// The plan is a list of parts, one for each component: first the inputs that derived streams are computed from, and
// then the components of the record in the order of their offsets. In the expanded form, the plan's record holds all
// corners of one particle.
#include "runtime/streams/pack_plan.h"

#include "runtime/storage/heap.h"
#include "runtime/streams/stream_names.h"
#include "vm/builtins.h"
#include "vm/declarations.h"

#define SAME(a, b) ((int)(a) == (int)(b))
_Static_assert(SAME(PACK_MESHES, MOTE_RENDER_MESHES) && SAME(PACK_RIBBONS, MOTE_RENDER_RIBBONS) &&
                   SAME(PACK_FACE_VELOCITY, MOTE_FACING_VELOCITY) && SAME(PACK_FACE_AXIS, MOTE_FACING_AXIS) &&
                   SAME(PACK_OF_INT, MOTE_INT) && SAME(PACK_OF_BOOL, MOTE_BOOL) &&
                   SAME(PACK_AS_HALF, MOTE_FORMAT_HALF) && SAME(PACK_AS_UNORM8, MOTE_FORMAT_UNORM8) &&
                   SAME(PACK_AS_SNORM8, MOTE_FORMAT_SNORM8) && SAME(PACK_AS_INT, MOTE_FORMAT_INT) &&
                   SAME(PACK_BY_DEPTH, MOTE_SORT_DEPTH) && SAME(PACK_BY_AGE, MOTE_SORT_AGE),
               "backends/packing/job.h must follow the public headers");

enum { WORD_SIZE = 4 };

static const uint32_t FORMAT_SIZES[] = {[MOTE_FORMAT_FLOAT] = 4,
                                        [MOTE_FORMAT_HALF] = 2,
                                        [MOTE_FORMAT_UNORM8] = 1,
                                        [MOTE_FORMAT_SNORM8] = 1,
                                        [MOTE_FORMAT_INT] = 4};

typedef struct PackPlanner {
    MotePackPlan *plan;
    const MoteEffect *effect;
    const MoteStage *stage;
    const MoteRenderer *renderer;
    const MoteRecordLayout *layout;
    const MoteAllocator *allocator;
    MotePackOwners owners;
    uint32_t axis_column;
    uint32_t end; // The end of the last field, in bytes.
} PackPlanner;

// Sources

// Replaces a forwarded output with its original, and records in the plan what must run before the source can be read.
static PackSource resolve_source(const PackPlanner *planner, PackSource source) {
    MoteOperand original = source.from == PACK_FROM_SCRATCH ? planner->stage->forwards[source.index - PACK_STREAMS] : 0;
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
static PackSource attribute_source(const PackPlanner *planner, MoteAttributeId id, uint32_t component) {
    const MoteAttribute *attribute = mote_attribute(id);
    const MoteVariable *stored = mote_layout_find_builtin(&planner->effect->tables[planner->stage->table].layout,
                                                          attribute->name, attribute->type);
    return stored ? (PackSource){PACK_FROM_ELEMENT, stored->slot + component}
                  : (PackSource){PACK_FROM_CONSTANT, bits_of(attribute->at_birth[component])};
}

static uint32_t stream_column(const PackPlanner *planner, const char *builtin) {
    return PACK_STREAMS + mote_layout_find(&planner->renderer->streams, builtin)->slot;
}

// Returns the MoteDependence flags of `width` scratch columns together.
static uint32_t dependences(const PackPlanner *planner, uint32_t column, uint32_t width) {
    uint32_t flags = 0;
    for (uint32_t i = 0; i < width; i++) {
        flags |= planner->stage->dependences[column - PACK_STREAMS + i];
    }
    return flags;
}

// The owner

// Returns the first column of Axis, which a renderer of any kind may declare, or MOTE_NONE.
static uint32_t find_axis_column(const MoteRenderer *renderer) {
    const MoteVariable *axis = mote_layout_find(&renderer->streams, "Axis");
    return axis && mote_type_equal(axis->type, (MoteType){MOTE_FLOAT, 3}) ? PACK_STREAMS + axis->slot : MOTE_NONE;
}

static uint32_t size_column(const PackPlanner *planner) {
    return stream_column(planner, planner->renderer->kind == MOTE_RENDER_MESHES ? "Scale" : "Size");
}

// Finds the streams that still lack the owner's stretch: a size that has only its largest scale, and an axis that has
// only its rotation. A stream that the render program replaced is in world space already.
static uint32_t find_follows(const PackPlanner *planner) {
    MotePackOwners owners = planner->owners;
    if (!owners.any_turned && !owners.any_stretched) {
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
    uint32_t axis = planner->axis_column;
    uint32_t axis_flags = axis != MOTE_NONE ? dependences(planner, axis, 3) : 0;
    if ((owners.any_stretched || planner->renderer->facing == MOTE_FACING_AXIS) &&
        (axis_flags & MOTE_DEPENDS_ON_ROTATION) && !(axis_flags & MOTE_DEPENDS_ON_SCALE)) {
        follows |= PACK_FOLLOW_AXIS;
    }
    return follows;
}

static bool is_within(PackSource source, uint32_t column, uint32_t width) {
    return source.from == PACK_FROM_SCRATCH && source.index >= column && source.index < column + width;
}

// Replaces a component of a stream that the owner stretches with its derived value.
static PackSource stretch_source(const PackPlanner *planner, PackSource source) {
    PackRules *rules = &planner->plan->rules;
    bool is_mesh = rules->kind == PACK_MESHES;
    if (!planner->owners.any_stretched) {
        return source;
    }
    if ((rules->follows & PACK_FOLLOW_AXIS) && is_within(source, planner->axis_column, 3)) {
        rules->needs |= PACK_NEED_STRETCHED_AXIS;
        return (PackSource){PACK_FROM_DERIVED, PACK_STRETCHED_AXIS + source.index - planner->axis_column};
    }
    if (!(rules->follows & (PACK_FOLLOW_WIDTH | PACK_FOLLOW_HEIGHT))) {
        return source;
    }
    if (is_within(source, size_column(planner), is_mesh ? 3 : 2)) {
        rules->needs |= PACK_NEED_AXES | PACK_NEED_FIT;
        return (PackSource){PACK_FROM_DERIVED, PACK_STRETCHED_SIZE + source.index - size_column(planner)};
    }
    if (is_mesh && is_within(source, stream_column(planner, "Orientation"), 4)) {
        rules->needs |= PACK_NEED_AXES | PACK_NEED_FIT;
        return (PackSource){PACK_FROM_DERIVED,
                            PACK_STRETCHED_ORIENTATION + source.index - stream_column(planner, "Orientation")};
    }
    return source;
}

// Fields. Their parts begin at PACK_INPUTS, and move down once the number of inputs is known.

static const char *field_name(const PackPlanner *planner, uint32_t field) {
    return planner->layout->field_count > 0 ? planner->layout->fields[field].stream
                                            : planner->renderer->streams.variables[field].name;
}

static bool place_field(PackPlanner *planner, MoteField *field, uint32_t width, MoteError *error) {
    uint32_t size = FORMAT_SIZES[field->format];
    uint32_t stride = planner->layout->stride;
    uint32_t limit = stride > 0 ? stride : MOTE_MAX_RECORD_SIZE;
    if (stride == 0 || planner->layout->field_count == 0) {
        field->offset = (planner->end + size - 1) / size * size;
    }
    if (field->offset % size != 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the offset of '%s' is %u, but its format needs a multiple of %u",
                         field->stream, field->offset, size);
    }
    uint64_t end = (uint64_t)field->offset + (uint64_t)width * size;
    if (end > limit) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "'%s' ends at byte %llu, past the %s of %u", field->stream,
                         (unsigned long long)end, stride > 0 ? "stride" : "limit", limit);
    }
    planner->end = (uint32_t)end;
    return true;
}

// This is an insertion sort by offset, which moves nothing when the fields come in order, as most do.
static bool insert_part(const PackPlanner *planner, PackPart part, MoteError *error) {
    PackPart *parts = planner->plan->parts + PACK_INPUTS;
    uint32_t count = planner->plan->rules.part_count++;
    uint32_t at = count;
    for (; at > 0 && parts[at - 1].offset > part.offset; at--) {
        parts[at] = parts[at - 1];
    }
    parts[at] = part;
    for (uint32_t i = mote_max(at, 1); i <= mote_min(at + 1, count); i++) {
        if (parts[i - 1].offset + FORMAT_SIZES[parts[i - 1].format] > parts[i].offset) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "'%s' and '%s' overlap at byte %u",
                             field_name(planner, parts[i - 1].field), field_name(planner, parts[i].field),
                             parts[i].offset);
        }
    }
    return true;
}

static bool add_field(PackPlanner *planner, uint32_t number, MoteField field, const MoteStream *stream,
                      MoteError *error) {
    MotePackPlan *plan = planner->plan;
    size_t max_parts = (size_t)PACK_INPUTS + plan->rules.part_count + stream->type.width;
    if (!mote_reserve(planner->allocator, &plan->parts, max_parts, sizeof *plan->parts)) {
        return mote_fail_memory(error);
    }
    plan->rules.needs |= stream->needs;
    bool added = place_field(planner, &field, stream->type.width, error);
    for (uint32_t i = 0; added && i < stream->type.width; i++) {
        PackSource source = resolve_source(planner, stretch_source(planner, stream->sources[i]));
        uint32_t offset = field.offset + i * FORMAT_SIZES[field.format];
        added =
            insert_part(planner, (PackPart){source, offset, stream->type.scalar, field.format, number, false}, error);
    }
    return added;
}

static bool add_layout_field(PackPlanner *planner, uint32_t number, MoteError *error) {
    MoteField field = planner->layout->fields[number];
    MoteStream stream;
    if (!field.stream) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "field %u of the layout names no stream", number);
    }
    if ((uint32_t)field.format > MOTE_FORMAT_INT) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the format of '%s' is %d, which is no MoteFormat", field.stream,
                         (int)field.format);
    }
    if (!mote_stream_find(planner->renderer, field.stream, &stream)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "'render %s' of %s has no stream '%s'",
                         mote_renderer_words()[planner->renderer->kind],
                         planner->effect->tables[planner->stage->table].name, field.stream);
    }
    if (stream.is_per_vertex && planner->layout->form != MOTE_FORM_EXPANDED) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "'%s' needs MOTE_FORM_EXPANDED", field.stream);
    }
    return add_field(planner, number, field, &stream, error);
}

static bool add_fields(PackPlanner *planner, MoteError *error) {
    const MoteLayout *streams = &planner->renderer->streams;
    bool added = true;
    for (uint32_t i = 0; added && i < planner->layout->field_count; i++) {
        added = add_layout_field(planner, i, error);
    }
    for (uint32_t i = 0; added && planner->layout->field_count == 0 && i < streams->variable_count; i++) {
        MoteStream stream = mote_stream_of(&streams->variables[i]);
        MoteFormat format = stream.type.scalar == MOTE_FLOAT ? MOTE_FORMAT_FLOAT : MOTE_FORMAT_INT;
        added = add_field(planner, i, (MoteField){streams->variables[i].name, format, 0}, &stream, error);
    }
    return added;
}

// The inputs of derived streams

static void add_input(const PackPlanner *planner, uint32_t offset, PackSource source) {
    planner->plan->parts[planner->plan->rules.input_count++] = (PackPart){.source = source, .offset = offset};
}

static void add_inputs(const PackPlanner *planner, uint32_t offset, uint32_t from, uint32_t first, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        add_input(planner, offset + i, resolve_source(planner, (PackSource){from, first + i}));
    }
}

static void add_stream_inputs(const PackPlanner *planner, uint32_t offset, const char *builtin, uint32_t width) {
    add_inputs(planner, offset, PACK_FROM_SCRATCH, stream_column(planner, builtin), width);
}

static void add_axes_inputs(const PackPlanner *planner) {
    const MoteRenderer *renderer = planner->renderer;
    add_stream_inputs(planner, PACK_POSITION, "Position", 3);
    if (renderer->kind == MOTE_RENDER_MESHES) {
        add_stream_inputs(planner, PACK_SIZE, "Scale", 3);
        add_stream_inputs(planner, PACK_ROTATION, "Orientation", 4);
    } else if (renderer->kind == MOTE_RENDER_RIBBONS) {
        add_stream_inputs(planner, PACK_SIZE, "Size", planner->plan->rules.follows ? 2 : 1);
        add_inputs(planner, PACK_DIRECTION, PACK_FROM_SIDE, PACK_SIDE, 3);
        add_inputs(planner, PACK_PREVIOUS_POSITION, PACK_FROM_PREVIOUS, 0, 3);
        add_inputs(planner, PACK_NEXT_POSITION, PACK_FROM_NEXT, 0, 3);
    } else {
        add_stream_inputs(planner, PACK_SIZE, "Size", 2);
        add_stream_inputs(planner, PACK_ROTATION, "Rotation", 1);
        if (renderer->facing == MOTE_FACING_VELOCITY) {
            add_stream_inputs(planner, PACK_DIRECTION, "Velocity", 3);
        }
    }
}

static void add_axis_and_owner_inputs(const PackPlanner *planner) {
    const PackRules *rules = &planner->plan->rules;
    bool has_axes = rules->needs & PACK_NEED_AXES;
    bool faces_axis = has_axes && rules->kind == PACK_SPRITES && rules->facing == PACK_FACE_AXIS;
    if (faces_axis || (rules->needs & PACK_NEED_STRETCHED_AXIS)) {
        add_stream_inputs(planner, PACK_AXIS, "Axis", 3);
        for (uint32_t i = 0; (rules->follows & PACK_FOLLOW_AXIS) && i < 3; i++) {
            add_input(planner, PACK_LOCAL_AXIS + i, attribute_source(planner, MOTE_ATTRIBUTE_AXIS, i));
        }
    }
    if (rules->follows && (has_axes || (rules->needs & PACK_NEED_STRETCHED_AXIS))) {
        add_inputs(planner, PACK_OWNER, PACK_FROM_OWNER, 0, PACK_OWNER_FLOATS);
    }
}

// A Frame that does not come from the attribute knows nothing of the attribute's loop.
static void add_flipbook_inputs(const PackPlanner *planner) {
    add_stream_inputs(planner, PACK_FRAME, "Frame", 1);
    PackSource rewind = attribute_source(planner, MOTE_ATTRIBUTE_REWIND, 0);
    if (pack_is_column(rewind) && (dependences(planner, stream_column(planner, "Frame"), 1) & MOTE_DEPENDS_ON_FRAME)) {
        add_input(planner, PACK_REWIND, rewind);
    }
}

static void add_all_inputs(const PackPlanner *planner) {
    MoteRendererKind kind = planner->renderer->kind;
    uint32_t needs = planner->plan->rules.needs;
    if (needs & PACK_NEED_AXES) {
        add_axes_inputs(planner);
    }
    add_axis_and_owner_inputs(planner);
    if ((needs & PACK_NEED_FLIPBOOK) && kind != MOTE_RENDER_RIBBONS) {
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

// Corners

static bool is_per_corner(PackSource source) {
    return source.from == PACK_FROM_DERIVED && source.index >= PACK_VERTEX_POSITION;
}

// Marks the parts of each word that is the same for every corner, so that a back end can copy it from the first.
static void mark_repeats(PackPart *parts, uint32_t count) {
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        bool repeats = true;
        for (; end < count && parts[end].offset / WORD_SIZE == parts[first].offset / WORD_SIZE; end++) {
            repeats &= !is_per_corner(parts[end].source);
        }
        for (uint32_t i = first; i < end; i++) {
            parts[i].repeats_first_corner = repeats;
        }
    }
}

// Lengthens the record by a copy of its parts for each corner after the first.
static bool add_corners(const PackPlanner *planner, MoteError *error) {
    MotePackPlan *plan = planner->plan;
    PackRules *rules = &plan->rules;
    uint32_t count = rules->part_count;
    if (!mote_reserve(planner->allocator, &plan->parts, PACK_INPUTS + (size_t)count * rules->corners,
                      sizeof(PackPart))) {
        return mote_fail_memory(error);
    }
    PackPart *parts = plan->parts + PACK_INPUTS;
    for (uint32_t corner = 1; corner < rules->corners; corner++) {
        for (uint32_t i = 0; i < count; i++) {
            PackPart part = parts[i];
            part.offset += corner * rules->record_words * WORD_SIZE;
            part.source.index += is_per_corner(part.source) ? corner * PACK_CORNER_VALUES : 0;
            parts[rules->part_count++] = part;
        }
    }
    mark_repeats(parts + count, rules->part_count - count);
    rules->record_words *= rules->corners;
    return true;
}

// The whole plan

// Finds the sources that sorting, ribbons and winding need.
static void find_keys(const PackPlanner *planner) {
    PackRules *rules = &planner->plan->rules;
    if (rules->sort == PACK_BY_AGE) {
        rules->age = attribute_source(planner, MOTE_ATTRIBUTE_AGE, 0);
    }
    if (rules->kind == PACK_RIBBONS) {
        rules->ribbon = attribute_source(planner, MOTE_ATTRIBUTE_RIBBON, 0);
        uint32_t teleports = planner->effect->emitters[planner->stage->emitter].teleports_slot;
        rules->teleports =
            teleports != MOTE_NONE ? (PackSource){PACK_FROM_ELEMENT, teleports} : (PackSource){PACK_FROM_CONSTANT, 0};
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

static bool check_layout(const MoteRecordLayout *layout, MoteError *error) {
    if (layout->form != MOTE_FORM_INSTANCED && layout->form != MOTE_FORM_EXPANDED) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%d is no MoteForm", (int)layout->form);
    }
    if (layout->stride % WORD_SIZE != 0 || layout->stride > MOTE_MAX_RECORD_SIZE) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the stride is %u; it must be a multiple of %d, up to %d",
                         layout->stride, WORD_SIZE, MOTE_MAX_RECORD_SIZE);
    }
    if (layout->field_count > 0 && !layout->fields) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the layout counts %u fields, but `fields` is NULL",
                         layout->field_count);
    }
    return mote_check_reserved(layout->reserved, sizeof layout->reserved, "MoteRecordLayout", error);
}

bool mote_pack_plan_build(MotePackPlan *plan, const MoteEffect *effect, const MoteStage *stage,
                          const MoteRecordLayout *layout, MotePackOwners owners, const MoteAllocator *allocator,
                          MoteError *error) {
    assert(stage->kind == MOTE_STAGE_RENDER);
    static const uint32_t corners[] = {[MOTE_RENDER_SPRITES] = 4, [MOTE_RENDER_MESHES] = 1, [MOTE_RENDER_RIBBONS] = 2};
    const MoteRenderer *renderer = &effect->renderers[stage->renderer];
    bool is_expanded = layout->form == MOTE_FORM_EXPANDED;
    PackPlanner planner = {plan, effect, stage, renderer, layout, allocator, owners, find_axis_column(renderer), 0};
    *plan = (MotePackPlan){.rules = {.kind = renderer->kind,
                                     .facing = renderer->facing,
                                     .sort = renderer->sort,
                                     .flipbook = {renderer->flipbook[0], renderer->flipbook[1]},
                                     .corners = is_expanded ? corners[renderer->kind] : 1},
                           .parts = plan->parts,
                           .needs_arrange = renderer->kind == MOTE_RENDER_RIBBONS ||
                                            (renderer->kind == MOTE_RENDER_MESHES && is_expanded)};
    plan->rules.follows = find_follows(&planner);
    if (!check_layout(layout, error) || !add_fields(&planner, error)) {
        return false;
    }
    PackRules *rules = &plan->rules;
    rules->record_words = ((layout->stride > 0 ? layout->stride : planner.end) + WORD_SIZE - 1) / WORD_SIZE;
    if (!add_corners(&planner, error)) {
        return false;
    }
    add_all_inputs(&planner);
    find_keys(&planner);
    memmove(plan->parts + rules->input_count, plan->parts + PACK_INPUTS, rules->part_count * sizeof(PackPart));
    rules->part_count += rules->input_count;
    return true;
}
