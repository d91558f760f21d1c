// A pack plan says where each component of a record comes from and how it is stored. The functions here decide the
// first, and pack_plan.h the second.
#ifndef MOTE_RUNTIME_STREAMS_PACK_SOURCES_H
#define MOTE_RUNTIME_STREAMS_PACK_SOURCES_H

#include "backends/packing/packing.h"
#include "mote/streams.h"

// What the owners of the instances do to a local-space emitter. A plan leaves out the work that none of them needs.
typedef struct MotePackOwners {
    bool any_turned;
    bool any_stretched; // Some owner has an uneven or negative scale.
} MotePackOwners;

// A plan depends only on a renderer, a layout and MotePackOwners.
typedef struct MotePackPlan {
    PackRules rules;    // The plan leaves out the view, `first_vertex`, and what depends on the instances.
    PackPart *parts;    // A growable array, which the caller lends and takes back, also after a failure.
    bool runs_stage;    // Some part needs an output that the render program computes.
    bool needs_arrange; // Some part needs what the back end's `arrange` computes.
} MotePackPlan;

typedef struct MotePackPlanner {
    MotePackPlan *plan;
    const MoteEffect *effect;
    const MoteStage *stage;
    const MoteTable *emitter;
    const MoteRenderer *renderer;
    const MoteRecordLayout *layout;
    const MoteAllocator *allocator;
    MotePackOwners owners;
    uint32_t axis_column; // The first scratch column of the stream Axis, or MOTE_NONE.
    uint32_t end;         // The end of the last field, in bytes.
} MotePackPlanner;

// Finds the streams that follow the owner. It comes before any field.
void mote_pack_begin_sources(MotePackPlanner *planner);
// Returns the source to pack for one component of a stream, and records in the plan what that source needs.
PackSource mote_pack_field_source(const MotePackPlanner *planner, PackSource source);
// Lists the inputs of derived streams at the start of the plan's parts, and sets the sources of its rules. It comes
// after all fields.
void mote_pack_finish_sources(const MotePackPlanner *planner);

// Sets the sources that `arrange` needs to link the points of a render stage's ribbons.
void mote_pack_find_ribbon_keys(PackRules *rules, const MoteEffect *effect, const MoteStage *stage);

#endif
