// Plays the frame scene.
#include "bench/frame/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mote/compiler.h"

enum { ONE_SHOTS_PER_FRAME = 5, WARM_UP_FRAMES = 150 };

static const char PATH[] = FRAME_SCENES_DIR "/impact.mote";

const MoteRecordLayout *frame_layout(void) {
    static const MoteField fields[] = {
        {.stream = "Transform.Columns"}, {"Color", .format = MOTE_FORMAT_UNORM8}, {.stream = "Flipbook.Wrapped"}};
    static const MoteRecordLayout layout = {.fields = fields, .field_count = sizeof fields / sizeof *fields};
    return &layout;
}

static void require_that(bool is_true, const char *complaint) {
    if (!is_true) {
        fprintf(stderr, "\nthe frame scene failed: %s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

static void require(bool done, const MoteError *error) { require_that(done, error->message); }

// Compiles the source with another number in place of the 0 of its VARIANT.
static MoteEffect *compile_variant(uint32_t variant) {
    static const char DECLARATION[] = "VARIANT = 0";
    char original[1 << 13] = "";
    char source[sizeof original + 16];
    FILE *file = fopen(PATH, "rb");
    require_that(file != NULL, "cannot open impact.mote");
    size_t size = fread(original, 1, sizeof original - 1, file);
    const char *found = strstr(original, DECLARATION);
    require_that(fclose(file) == 0 && size < sizeof original - 1 && found, "cannot find VARIANT in impact.mote");
    const char *rest = found + strlen(DECLARATION);
    snprintf(source, sizeof source, "%.*s%u%s", (int)(rest - 1 - original), original, variant, rest);

    MoteError error;
    MoteBytes bytes;
    MoteCompileDesc desc = {.path = PATH, .source = source, .source_size = strlen(source)};
    require(mote_compile(&desc, &bytes, &error), &error);
    MoteEffect *effect = mote_effect_load(bytes.data, bytes.size, NULL, &error);
    require(effect != NULL, &error);
    mote_bytes_release(&bytes);
    return effect;
}

Frame *frame_create(const FrameDesc *desc) {
    MoteError error;
    Frame *frame = calloc(1, sizeof *frame);
    require_that(frame != NULL, "out of memory");
    MoteCpuDesc cpu = {.isa = desc->isa, .thread_count = desc->threads > 0 ? desc->threads : 1};
    frame->backend = mote_backend_create_cpu(&cpu, &error);
    require(frame->backend != NULL, &error);
    frame->world = mote_world_create(&(MoteWorldDesc){.backend = frame->backend}, &error);
    require(frame->world != NULL, &error);
    frame->effect_count = desc->copies > 0 ? desc->copies : FRAME_VARIANTS;
    for (uint32_t i = 0; i < frame->effect_count; i++) {
        frame->effects[i] = compile_variant(desc->copies > 0 ? FRAME_VARIANTS / 2 : i);
    }
    for (int i = 0; i < WARM_UP_FRAMES; i++) {
        frame_start_one_shots(frame);
        frame_step(frame);
        frame_poll(frame);
    }
    return frame;
}

void frame_destroy(Frame *frame) {
    mote_world_destroy(frame->world);
    mote_backend_destroy(frame->backend);
    for (uint32_t i = 0; i < frame->effect_count; i++) {
        mote_effect_destroy(frame->effects[i]);
    }
    free(frame);
}

// Returns well-mixed bits for each number.
static uint32_t scramble(uint32_t number) {
    uint32_t bits = (number + 1) * 0x9e3779b9U;
    bits = (bits ^ bits >> 16U) * 0x85ebca6bU;
    return bits ^ bits >> 13U;
}

// The one-shots lie on the ground, within a square of 64 metres.
void frame_start_one_shots(Frame *frame) {
    for (int i = 0; i < ONE_SHOTS_PER_FRAME; i++) {
        MoteError error;
        uint32_t bits = scramble(frame->started++);
        MoteInstanceDesc desc = {.seed = bits, .pose.position = {(float)(bits % 64), 0, (float)(bits / 64 % 64)}};
        const MoteEffect *effect = frame->effects[(bits >> 12U) % frame->effect_count];
        require(mote_instance_is_valid(frame->world, mote_instance_create(frame->world, effect, &desc, &error)),
                &error);
    }
}

void frame_step(Frame *frame) {
    MoteError error;
    require(mote_world_step(frame->world, 1.0F / 60, &error), &error);
}

void frame_poll(Frame *frame) {
    for (MoteNotice notice; mote_world_poll(frame->world, &notice);) {
        require_that(notice.kind != MOTE_NOTICE_FAULTED, "an instance has faulted");
        if (notice.kind == MOTE_NOTICE_FINISHED) {
            mote_instance_destroy(frame->world, notice.instance);
        }
    }
    frame->instance_count = mote_world_list_instances(frame->world, NULL, frame->instances, FRAME_MAX_INSTANCES);
    require_that(frame->instance_count <= FRAME_MAX_INSTANCES, "the one-shots do not finish");
}

void frame_bound_each(Frame *frame) {
    MoteError error;
    for (size_t i = 0; i < frame->instance_count; i++) {
        require(mote_instance_bounds(frame->world, frame->instances[i], &frame->bounds[i], &error), &error);
    }
}

void frame_bound_all(Frame *frame) {
#ifdef MOTE_BOUNDS_H
    MoteError error;
    require(mote_world_bounds(frame->world, frame->instances, frame->instance_count, frame->bounds, &error), &error);
#else
    frame_bound_each(frame);
#endif
}

void frame_pack(Frame *frame) {
    frame->record_count = 0;
    for (uint32_t i = 0; i < frame->effect_count; i++) {
        for (uint32_t renderer = 0; renderer < mote_effect_renderer_count(frame->effects[i]); renderer++) {
            MoteError error;
            MotePacked packed;
            MotePackDesc desc = {frame->effects[i], renderer, frame_layout(),
                                 .records = {.memory = frame->records, .size = sizeof frame->records}};
            require(mote_world_pack(frame->world, &desc, &packed, &error), &error);
            frame->record_count += packed.record_count;
        }
    }
}
