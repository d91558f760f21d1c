// Implements the helpers that the tests of render streams share.
#include "tests/runtime/streams/kit.h"

#include <stdio.h>
#include <xxhash.h>

enum { GUARD_SIZE = 129, GUARD_BYTE = 0xa5, MAX_FIELDS = 12 };

MoteCompileDesc placed_source(void) { return source_file(MOTE_SOURCE_DIR "/tests/runtime/streams/placed.mote"); }
MoteCompileDesc lively_source(void) { return source_file(MOTE_SOURCE_DIR "/tests/runtime/streams/lively.mote"); }

MotePackDesc pack_desc(const Play *play, const char *material) {
    MotePackDesc desc = {.effect = play->effect};
    while (strcmp(mote_effect_renderer(play->effect, desc.renderer)->material, material) != 0) {
        ck_assert_msg(++desc.renderer < mote_effect_renderer_count(play->effect), "no material '%s'", material);
    }
    return desc;
}

// Packing

static MoteDestination guard(unsigned char **block, size_t size) {
    free(*block);
    *block = malloc(GUARD_SIZE + size + GUARD_SIZE);
    ck_assert_ptr_nonnull(*block);
    memset(*block, GUARD_BYTE, GUARD_SIZE + size + GUARD_SIZE);
    return (MoteDestination){.memory = *block, .offset = GUARD_SIZE, .size = GUARD_SIZE + size};
}

static const unsigned char *check_guards(MoteDestination destination) {
    const unsigned char *bytes = destination.memory;
    size_t changed = 0;
    for (size_t i = 0; i < GUARD_SIZE; i++) {
        changed += bytes[i] != GUARD_BYTE || bytes[destination.size + i] != GUARD_BYTE;
    }
    ck_assert_uint_eq(changed, 0);
    return bytes + GUARD_SIZE;
}

Output pack_bytes(Play *play, MotePackDesc desc) {
    static unsigned char *blocks[2];
    MoteError error = {0};
    MotePacked measured;
    MotePacked packed;
    assert_done(mote_world_measure_pack(play->world, &desc, &measured, &error));
    desc.records = guard(&blocks[0], measured.records_size);
    desc.indices = guard(&blocks[1], measured.indices_size);
    assert_done(mote_world_pack(play->world, &desc, &packed, &error));
    if (!mote_layout_find(&mote_effect_renderer(desc.effect, desc.renderer)->streams, "Visible")) {
        ck_assert_mem_eq(&packed, &measured, sizeof packed);
    }
    desc.records.size = GUARD_SIZE + packed.records_size;
    desc.indices.size = GUARD_SIZE + packed.indices_size;
    return (Output){packed, check_guards(desc.records), check_guards(desc.indices)};
}

Output pack_floats(Play *play, const char *material, MoteForm form, const char *streams) {
    char names[256];
    MoteField fields[MAX_FIELDS];
    MoteRecordLayout layout = {.fields = fields, .form = form};
    snprintf(names, sizeof names, "%s", streams);
    for (char *name = strtok(names, " "); name && layout.field_count < MAX_FIELDS; name = strtok(NULL, " ")) {
        fields[layout.field_count++] = (MoteField){.stream = name};
    }
    MotePackDesc desc = pack_desc(play, material);
    desc.layout = &layout;
    return pack_bytes(play, desc);
}

uint32_t output_word(Output output, size_t record, size_t word) {
    uint32_t bits = 0;
    if (record >= output.packed.record_count || word >= output.packed.stride / sizeof bits) {
        ck_abort_msg("there is no word %zu of record %zu", word, record);
    }
    memcpy(&bits, output.records + record * output.packed.stride + word * sizeof bits, sizeof bits);
    return bits;
}

float output_float(Output output, size_t record, size_t word) {
    uint32_t bits = output_word(output, record, word);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint32_t output_index(Output output, size_t number) {
    uint32_t index = 0;
    if (number >= output.packed.index_count) {
        ck_abort_msg("there is no index %zu", number);
    }
    memcpy(&index, output.indices + number * sizeof index, sizeof index);
    return index;
}

void assert_floats(int line, Output output, size_t record, const double *expected, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double value = output_float(output, record, i);
        if (!(fabs(value - expected[i]) <= 1e-5)) {
            ck_abort_msg("line %d: float %zu of record %zu is %.9g, not %.9g", line, i, record, value, expected[i]);
        }
    }
}

Vector output_vector(Output output, size_t record, size_t word) {
    return (Vector){output_float(output, record, word), output_float(output, record, word + 1),
                    output_float(output, record, word + 2)};
}

Vector output_triangle_area(Output output, size_t triangle) {
    Vector corners[3];
    for (size_t i = 0; i < 3; i++) {
        corners[i] = output_vector(output, output_index(output, 3 * triangle + i), 0);
    }
    return times(cross(minus(corners[1], corners[0]), minus(corners[2], corners[0])), 0.5);
}

void assert_in_bounds(Play *play, Output vertices) {
    MoteBounds bounds;
    MoteError error;
    assert_done(mote_instance_bounds(play->world, play->instance, &bounds, &error));
    for (size_t i = 0; i < 3 * vertices.packed.record_count; i++) {
        float value = output_float(vertices, i / 3, i % 3);
        if (!(value >= bounds.min[i % 3] - 1e-4f && value <= bounds.max[i % 3] + 1e-4f)) {
            ck_abort_msg("vertex %zu is outside the bounds on %s", i / 3, play->name);
        }
    }
}

MotePose random_pose(Dice *dice) {
    MotePose pose = {0};
    double square = 0;
    bool is_turned = !dice_one_in(dice, 5);
    for (size_t i = 0; i < 4; i++) {
        pose.rotation[i] = is_turned || i == 3 ? dice_between(dice, -1, 1) : 0;
        square += (double)pose.rotation[i] * pose.rotation[i];
    }
    for (size_t i = 0; i < 4; i++) {
        pose.rotation[i] /= (float)sqrt(square);
    }
    bool is_even = dice_one_in(dice, 4);
    bool has_mirrors = dice_one_in(dice, 2);
    for (size_t i = 0; i < 3; i++) {
        pose.position[i] = dice_between(dice, -3, 3);
        pose.scale[i] = is_even && i > 0 ? fabsf(pose.scale[0]) : dice_between(dice, 0.2f, 4);
        pose.scale[i] *= has_mirrors && dice_one_in(dice, 2) ? -1 : 1;
    }
    if (dice_one_in(dice, 6)) {
        pose.scale[dice_below(dice, 3)] = 0;
    }
    return pose;
}

// The lively effect

void lively_step(LivelyWorld *lively, Play *play) {
    Dice *dice = &lively->dice;
    for (int i = 0; i < 2; i++) {
        MoteInstance *member = &DICE_PICK(dice, lively->members);
        if (!mote_instance_is_valid(play->world, *member)) {
            play_add_instance(play, dice_bits(dice));
            play_set(play, "rate", lively->max_rate * pow(dice_between(dice, 0, 1), 3));
            *member = play->instance;
        } else if (dice_one_in(dice, 2)) {
            mote_instance_destroy(play->world, *member);
        } else {
            MotePose pose = lively->has_random_poses && dice_one_in(dice, 2) ? random_pose(dice) : (MotePose){0};
            pose.position[2] = (float)dice_below(dice, 3);
            mote_instance_set_pose(play->world, *member, &pose);
        }
    }
    play_steps(play, 1, FRAME);
}

static const char *random_stream(Dice *dice, const MoteRenderer *renderer, MoteForm form, MoteType *type) {
    static const char *const others[] = {"Transform.Columns", "Transform.Rows",   "Transform.Y",      "Flipbook.Frame",
                                         "Flipbook.Next",     "Flipbook.Blend",   "Flipbook.Wrapped", "Ribbon.Joined",
                                         "Vertex.Normal",     "Instance.Index",   "Vertex.Position",  "Vertex.UV",
                                         "Vertex.FrameUV",    "Vertex.NextUV.yx", "Color.bgr",        "Position.z"};
    const char *name = NULL;
    do {
        name = dice_one_in(dice, 2)
                   ? DICE_PICK(dice, others)
                   : renderer->streams.variables[dice_below(dice, (int)renderer->streams.variable_count)].name;
    } while (!mote_renderer_find_stream(renderer, form, name, type));
    return name;
}

// Returns a random layout, which may have gaps and whose fields are shuffled.
static MoteRecordLayout random_layout(Dice *dice, const MoteRenderer *renderer, MoteField *fields) {
    static const uint32_t sizes[] = {4, 2, 1, 1, 4};
    MoteRecordLayout layout = {fields, (uint32_t)dice_below(dice, 8), .form = dice_one_in(dice, 3)};
    uint32_t end = 0;
    for (uint32_t i = 0; i < layout.field_count; i++) {
        MoteType type;
        const char *name = random_stream(dice, renderer, layout.form, &type);
        MoteFormat format = dice_one_in(dice, 2) ? MOTE_FORMAT_FLOAT : (MoteFormat)dice_below(dice, 5);
        end = ((end + sizes[format] - 1) / sizes[format] + dice_one_in(dice, 4)) * sizes[format];
        int other = dice_below(dice, (int)i + 1);
        fields[i] = fields[other];
        fields[other] = (MoteField){name, format, end};
        end += sizes[format] * type.width;
    }
    layout.stride = layout.field_count == 0 || dice_one_in(dice, 4) ? 0 : (end + 3 + dice_one_in(dice, 4) * 8U) / 4 * 4;
    return layout;
}

uint64_t pack_at_random(Play *play, Dice *dice) {
    MoteCamera camera = {.position = {dice_between(dice, -9, 9), 1, 7}, .orthographic = dice_one_in(dice, 3)};
    camera.forward[0] = dice_one_in(dice, 2) ? dice_between(dice, -1, 1) : 0;
    camera.forward[2] = -1;
    ck_assert(mote_world_set_camera(play->world, &camera));
    uint64_t hash = 0;
    for (uint32_t renderer = 0; renderer < mote_effect_renderer_count(play->effect); renderer++) {
        MoteField fields[MAX_FIELDS] = {0};
        MoteRecordLayout layout = random_layout(dice, mote_effect_renderer(play->effect, renderer), fields);
        MotePackDesc desc = {play->effect, renderer, &layout, .first_vertex = (uint32_t)dice_below(dice, 100)};
        if (dice_one_in(dice, 4)) {
            desc.instances = &play->instance;
            desc.instance_count = 1;
        }
        desc.short_indices = dice_one_in(dice, 2);
        desc.short_indices &= mote_world_measure_pack(play->world, &desc, NULL, NULL);
        Output output = pack_bytes(play, desc);
        hash = XXH3_64bits_withSeed(output.records, output.packed.records_size, hash);
        hash = XXH3_64bits_withSeed(output.indices, output.packed.indices_size, hash);
    }
    return hash;
}
