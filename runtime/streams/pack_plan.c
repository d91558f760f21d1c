// Builds a pack plan from a renderer and a host's record layout.
//
// The plan is a list of parts, one for each component: first the inputs that derived streams are computed from, and
// then the components of the record in the order of their offsets. In the expanded form, the plan's record holds all
// corners of one particle.
#include "runtime/streams/pack_plan.h"

#include "runtime/storage/heap.h"
#include "vm/declarations.h"
#include "vm/float_mode.h"

#define SAME(a, b) ((int)(a) == (int)(b))
_Static_assert(SAME(PACK_MESHES, MOTE_RENDER_MESHES) && SAME(PACK_RIBBONS, MOTE_RENDER_RIBBONS) &&
                   SAME(PACK_LIGHTS, MOTE_RENDER_LIGHTS) && SAME(PACK_DECALS, MOTE_RENDER_DECALS) &&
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

// Fields. Their parts begin at PACK_INPUTS, and move down once the number of inputs is known.

static const char *field_name(const MotePackPlanner *planner, uint32_t field) {
    return planner->layout->field_count > 0 ? planner->layout->fields[field].stream
                                            : planner->renderer->streams.variables[field].name;
}

static bool place_field(MotePackPlanner *planner, MoteField *field, uint32_t width, MoteError *error) {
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
static bool insert_part(const MotePackPlanner *planner, PackPart part, MoteError *error) {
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

// Makes room for this many more parts of the record.
static bool reserve_parts(const MotePackPlanner *planner, size_t count, MoteError *error) {
    MotePackPlan *plan = planner->plan;
    return mote_reserve(planner->allocator, &plan->parts, PACK_INPUTS + count + plan->rules.part_count,
                        sizeof(PackPart)) ||
           mote_fail_memory(error);
}

static PackPart part_of(const MoteStream *stream, uint32_t component, MoteField field, uint32_t number) {
    return (PackPart){.source = stream->sources[component],
                      .offset = field.offset + component * FORMAT_SIZES[field.format],
                      .scalar = stream->type.scalar,
                      .format = field.format,
                      .factor = stream->factors[component],
                      .field = number};
}

static bool add_field(MotePackPlanner *planner, uint32_t number, MoteField field, MoteStream *stream,
                      MoteError *error) {
    mote_pack_resolve_stream(planner, stream);
    bool added =
        reserve_parts(planner, stream->type.width, error) && place_field(planner, &field, stream->type.width, error);
    for (uint32_t i = 0; added && i < stream->type.width; i++) {
        added = insert_part(planner, part_of(stream, i, field, number), error);
    }
    return added;
}

static bool add_layout_field(MotePackPlanner *planner, uint32_t number, MoteError *error) {
    MoteField field = planner->layout->fields[number];
    MoteStream stream;
    if (!field.stream) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "field %u of the layout names no stream", number);
    }
    if ((uint32_t)field.format > MOTE_FORMAT_INT) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the format of '%s' is %d, which is no MoteFormat", field.stream,
                         (int)field.format);
    }
    if (!mote_stream_find(planner->renderer, field.stream, &planner->options.space, &stream)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "'render %s' of %s has no stream '%s'",
                         mote_renderer_words()[planner->renderer->kind], planner->emitter->name, field.stream);
    }
    if (stream.is_per_vertex && planner->layout->form != MOTE_FORM_EXPANDED) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "'%s' needs MOTE_FORM_EXPANDED", field.stream);
    }
    return add_field(planner, number, field, &stream, error);
}

static bool add_fields(MotePackPlanner *planner, MoteError *error) {
    const MoteLayout *streams = &planner->renderer->streams;
    bool added = true;
    for (uint32_t i = 0; added && i < planner->layout->field_count; i++) {
        added = add_layout_field(planner, i, error);
    }
    for (uint32_t i = 0; added && planner->layout->field_count == 0 && i < streams->variable_count; i++) {
        MoteStream stream = mote_stream_of(&streams->variables[i], planner->renderer->kind, &planner->options.space);
        MoteFormat format = stream.type.scalar == MOTE_FLOAT ? MOTE_FORMAT_FLOAT : MOTE_FORMAT_INT;
        added = add_field(planner, i, (MoteField){streams->variables[i].name, format, 0}, &stream, error);
    }
    return added;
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
static bool add_corners(const MotePackPlanner *planner, MoteError *error) {
    MotePackPlan *plan = planner->plan;
    PackRules *rules = &plan->rules;
    uint32_t count = rules->part_count;
    if (!reserve_parts(planner, (size_t)count * (rules->corners - 1), error)) {
        return false;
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

static bool add_trailer(const MotePackPlanner *planner, MoteError *error) {
    MoteStream stream = mote_pack_trailer_stream(planner);
    if (!reserve_parts(planner, stream.type.width, error)) {
        return false;
    }
    PackRules *rules = &planner->plan->rules;
    MoteField field = {.format = MOTE_FORMAT_INT, .offset = rules->record_words * WORD_SIZE};
    for (uint32_t i = 0; i < stream.type.width; i++) {
        planner->plan->parts[PACK_INPUTS + rules->part_count++] = part_of(&stream, i, field, 0);
    }
    rules->trailer_words = stream.type.width;
    rules->record_words += stream.type.width;
    return true;
}

static bool check_layout(const MotePackPlanner *planner, MoteError *error) {
    const MoteRecordLayout *layout = planner->layout;
    if (layout->form != MOTE_FORM_INSTANCED && layout->form != MOTE_FORM_EXPANDED) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%d is no MoteForm", (int)layout->form);
    }
    if (layout->form == MOTE_FORM_EXPANDED && mote_renders_volumes(planner->renderer->kind)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "'render %s' of %s has no vertices; it needs MOTE_FORM_INSTANCED",
                         mote_renderer_words()[planner->renderer->kind], planner->emitter->name);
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

// Moves the record's parts down to the inputs, and merges the constants of each word as MotePacking describes.
static void finish_parts(MotePackPlan *plan) {
    const PackPart *end = plan->parts + PACK_INPUTS + plan->rules.part_count;
    PackPart *to = plan->parts + plan->rules.input_count;
    for (const PackPart *from = plan->parts + PACK_INPUTS; from < end;) {
        PackPart merged = {.source.from = PACK_FROM_CONSTANT,
                           .offset = from->offset / WORD_SIZE * WORD_SIZE,
                           .scalar = PACK_OF_INT,
                           .format = PACK_AS_INT,
                           .factor = 1,
                           .repeats_first_corner = from->repeats_first_corner};
        PackPart varying[WORD_SIZE];
        size_t count = 0;
        for (; from < end && from->offset < merged.offset + WORD_SIZE; from++) {
            merged.source.index |= mote_pack_constant_bits(*from);
            varying[count] = *from;
            count += from->source.from != PACK_FROM_CONSTANT;
        }
        if (merged.source.index != 0) {
            *to++ = merged;
        }
        memcpy(to, varying, count * sizeof *to);
        to += count;
    }
    plan->rules.part_count = (uint32_t)(to - plan->parts);
}

static bool build(MotePackPlanner *planner, MoteError *error) {
    MotePackPlan *plan = planner->plan;
    PackRules *rules = &plan->rules;
    const MoteRecordLayout *layout = planner->layout;
    mote_pack_begin_sources(planner);
    if (!check_layout(planner, error) || !add_fields(planner, error)) {
        return false;
    }
    rules->record_words = ((layout->stride > 0 ? layout->stride : planner->end) + WORD_SIZE - 1) / WORD_SIZE;
    if (!add_corners(planner, error) || (planner->options.has_trailer && !add_trailer(planner, error))) {
        return false;
    }
    mote_pack_finish_sources(planner);
    finish_parts(plan);
    return true;
}

bool mote_pack_plan_build(MotePackPlan *plan, const MoteEffect *effect, const MoteStage *stage,
                          const MoteRecordLayout *layout, const MotePackOptions *options,
                          const MoteAllocator *allocator, MoteError *error) {
    assert(stage->kind == MOTE_STAGE_RENDER);
    static const uint32_t corners[] = {[MOTE_RENDER_SPRITES] = 4,
                                       [MOTE_RENDER_MESHES] = 1,
                                       [MOTE_RENDER_RIBBONS] = 2,
                                       [MOTE_RENDER_LIGHTS] = 1,
                                       [MOTE_RENDER_DECALS] = 1};
    const MoteRenderer *renderer = &effect->renderers[stage->renderer];
    bool is_expanded = layout->form == MOTE_FORM_EXPANDED;
    MotePackPlanner planner = {plan,     effect, stage,     &effect->tables[stage->table],
                               renderer, layout, allocator, .options = *options};
    *plan =
        (MotePackPlan){.rules = {.kind = renderer->kind,
                                 .facing = mote_renders_volumes(renderer->kind) ? MOTE_FACING_AXIS : renderer->facing,
                                 .sort = options->has_trailer ? MOTE_SORT_NONE : renderer->sort,
                                 .flipbook = {renderer->flipbook[0], renderer->flipbook[1]},
                                 .corners = is_expanded ? corners[renderer->kind] : 1},
                       .parts = plan->parts,
                       .needs_arrange = renderer->kind == MOTE_RENDER_RIBBONS ||
                                        (renderer->kind == MOTE_RENDER_MESHES && is_expanded)};
    MoteFloatMode mode = mote_float_mode_enter();
    bool built = build(&planner, error);
    mote_float_mode_leave(mode);
    return built;
}
