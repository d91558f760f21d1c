// A pack plan says where each component of a record comes from and how it is stored. The functions here decide the
// first, and pack_plan.h the second.
#ifndef MOTE_RUNTIME_STREAMS_PACK_SOURCES_H
#define MOTE_RUNTIME_STREAMS_PACK_SOURCES_H

#include "runtime/streams/stream_names.h"

// All that a plan depends on, besides its renderer and its layout.
typedef struct MotePackOptions {
    MoteAxisMap space;
    // What the owners of the instances do to a local-space emitter. A plan leaves out the work that none of them needs.
    bool any_turned;
    bool any_stretched; // Some owner has an uneven or negative scale.
    // The caller orders the particles. They come unsorted, and each PackRules record ends with a MotePackTrailer.
    bool has_trailer;
    const MoteOperand *slot_values; // From constant_slots.h, or NULL if any slot may vary.
} MotePackOptions;

// What ordering needs to know of a particle, in Mote's space. A member that the renderer makes needless is zero.
typedef struct MotePackTrailer {
    float position[3];
    float age;       // If the renderer sorts by age.
    float joined;    // Ribbon.Joined.
    uint32_t handle; // Instance.Index, if particles may be invisible. The counts of the ranges tell it otherwise.
} MotePackTrailer;

typedef struct MotePackPlan {
    PackRules rules;    // The plan leaves out the view, `first_vertex`, and what depends on the instances.
    PackPart *parts;    // A growable array, which the caller lends and takes back, also after a failure.
    bool runs_stage;    // Some part needs an output that the render program computes.
    bool may_hide;      // Particles may be invisible.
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
    MotePackOptions options;
    uint32_t axis_column; // The first scratch column of the stream Axis, or MOTE_NONE.
    uint32_t end;         // The end of the last field, in bytes.
} MotePackPlanner;

// Finds the streams that follow the owner, and the source of visibility. It comes before any field.
void mote_pack_begin_sources(MotePackPlanner *planner);
// Replaces the sources of a field's stream with those to pack, and records in the plan what they need.
void mote_pack_resolve_stream(const MotePackPlanner *planner, MoteStream *stream);
// Returns the words of a MotePackTrailer, as a stream that is resolved already.
MoteStream mote_pack_trailer_stream(const MotePackPlanner *planner);
// Lists the inputs of derived streams at the start of the plan's parts, and sets the sources of its rules. It comes
// after all fields.
void mote_pack_finish_sources(const MotePackPlanner *planner);

// Sets the sources that `arrange` needs to link the points of a render stage's ribbons.
void mote_pack_find_ribbon_keys(PackRules *rules, const MoteEffect *effect, const MoteStage *stage);

// Returns the bits that a part puts into its word if it is a constant, and otherwise 0.
uint32_t mote_pack_constant_bits(PackPart part);

#endif
