// Where the time of a step goes. While a group has no profile, all of this costs a test.
#ifndef MOTE_RUNTIME_STORAGE_PROFILE_H
#define MOTE_RUNTIME_STORAGE_PROFILE_H

#include "runtime/world/world.h"

// If there is no memory for it, the group goes without.
void mote_profile_start(MoteGroup *group);
void mote_profile_finish(MoteGroup *group);

// Begins to count time.
void mote_profile_resume(MoteGroup *group);
// Charges a stage with the time since the last call of this or of mote_profile_resume.
void mote_profile_charge(MoteGroup *group, const MoteStage *stage);

// For MoteDispatch.profile.
double *mote_profile_instructions(const MoteGroup *group, const MoteStage *stage, bool of_setup);

#endif
