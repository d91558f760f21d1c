// Removes killed elements: the host's side of kernels/compaction.cl.
#include "backends/opencl/device/run.h"

void mote_cl_record_ranking(const MoteClRun *run) {
    MoteClList *list = run->list;
    const RankArguments arguments = {run->chunk_ranks, run->listed->counts, !run->spawns};
    MoteClSegments chunks = mote_cl_plan_rows(run, CHUNK_ROWS);
    MoteClLaunch launch = mote_cl_utility_launch(list, MOTE_CL_RANK_SURVIVORS, chunks,
                                                 mote_cl_add_arguments(list, &arguments, sizeof arguments));
    mote_cl_add_launch(list, &launch);
    mote_cl_pass(list, mote_cl_alive_flags(run));
    mote_cl_pass(list, mote_cl_strip_ranks(run));
}

void mote_cl_record_compaction(const MoteClRun *run) {
    MoteClList *list = run->list;
    // The column past the layout holds the newborns' DeltaTime, which only particle_update has yet to read.
    uint32_t columns = run->dispatch->effect->tables[run->dispatch->stage->table].layout.slot_count + run->spawns;
    MoteClColumns from = mote_cl_side_of(run->data->elements);
    MoteClColumns to =
        run->spawns ? mote_cl_temporary_side(run->segments, columns) : mote_cl_side_of(run->listed->survivors);
    const CopyArguments arguments = {.to = to.view,
                                     .from = from.view,
                                     .columns = columns,
                                     .mode = run->spawns ? COPY_TO_SCRATCH : COPY_DIRECT,
                                     .chunk_ranks = run->chunk_ranks};
    MoteClLaunch launch = mote_cl_utility_launch(list, MOTE_CL_MOVE_SURVIVORS, run->segments,
                                                 mote_cl_add_arguments(list, &arguments, sizeof arguments));
    launch.grid.layers = mote_cl_column_layers(list->queue, launch.grid.groups, columns);
    mote_cl_add_launch(list, &launch);
    mote_cl_pass(list, mote_cl_strip_ranks(run));
    mote_cl_pass(list, to.buffer);
    mote_cl_pass(list, from.buffer);
    if (run->spawns) {
        mote_cl_record_copy(list, run->segments, from, to, columns, COPY_FROM_SCRATCH);
    }
}
