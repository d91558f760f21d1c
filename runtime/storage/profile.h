// The time that each stage and instruction of an effect has taken. Every function accepts a NULL profile.
#ifndef MOTE_RUNTIME_STORAGE_PROFILE_H
#define MOTE_RUNTIME_STORAGE_PROFILE_H

#include "vm/backend.h"

typedef struct MoteStageProfile {
    double seconds;       // The time that passed while the stage ran.
    double *instructions; // The seconds of each instruction of the setup, and then of the body.
} MoteStageProfile;

typedef struct MoteProfile {
    MoteArena arena;
    int64_t last; // The clock's last reading, in nanoseconds.
    MoteStageProfile *stages;
    double *origins; // Scratch for reporting one stage: the seconds of each source line, or -1 if the stage lacks it.
} MoteProfile;

// Returns NULL if there is no memory, and the effect then goes unprofiled.
MoteProfile *mote_profile_create(const MoteEffect *effect, const MoteAllocator *allocator);
void mote_profile_destroy(MoteProfile *profile);

// Starts the clock.
void mote_profile_resume(MoteProfile *profile);
// Waits for the back end, adds the time since the clock was started to the stage, and starts the clock again.
void mote_profile_charge(MoteProfile *profile, MoteBackend *backend, const MoteStage *stage);
// Returns the array for MoteDispatch.profile.
double *mote_profile_instructions(const MoteProfile *profile, const MoteStage *stage, bool of_setup);

#endif
