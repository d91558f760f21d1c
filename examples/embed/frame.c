// A game's whole frame. docs/embedding.md shows this function.
#include "frame.h"

bool play_frame(MoteWorld *world, MoteDrawList *list, const Frame *frame, MoteError *error) {
    for (size_t i = 0; i < frame->hit_count; i++) {
        const Hit *hit = &frame->hits[i];
        MoteInstanceDesc desc = {.seed = hit->seed, .pose = hit->pose, .lod_distance = hit->distance};
        mote_instance_create(world, hit->effect, &desc, NULL); // A budget may refuse it, which is no harm.
    }
    bool stepped = mote_world_step(world, frame->seconds, error); // A fault stops only its own instance.
    for (MoteNotice notice; mote_world_poll(world, &notice);) {
        if (notice.kind == MOTE_NOTICE_RECORDS) {
            engine_play_sounds(frame->engine, &notice);
        } else if (notice.kind == MOTE_NOTICE_FINISHED || notice.kind == MOTE_NOTICE_FAULTED) {
            mote_instance_destroy(world, notice.instance);
        }
    }

    // This culls, sorts and packs. Another thread may draw the list while the world takes its next step.
    const MoteField fields[] = {
        {.stream = "Transform.Rows"}, {.stream = "Color"}, {.stream = "Flipbook.Wrapped"}, {.stream = "Ribbon.Joined"}};
    const MoteRecordLayout layout = {.fields = fields, .field_count = 4};
    MoteView view = {.all_instances = true, .layout = &layout, .order = MOTE_ORDER_INSTANCES};
    mote_view_set_matrices(&view, frame->world_to_camera, frame->projection, MOTE_CLIP_ZERO_TO_ONE);
    bool packed = mote_world_pack_view(world, &view, list, error); // The list can be drawn after a failure too.
    engine_upload(frame->engine, list->records, list->records_size);
    for (size_t i = 0; i < list->batch_count; i++) {
        engine_draw(frame->engine, &list->batches[i]);
    }
    return stepped && packed;
}
