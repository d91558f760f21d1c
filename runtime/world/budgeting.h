// Ranks the running instances by importance, refuses new ones, and lowers spawn scales, as mote/budget.h describes.
//
// Every decision follows from the settings, each instance's MoteInstanceBudget and its own state, so those are all that
// a snapshot needs. A lowered spawn scale is in the instance words only while the world steps.
#ifndef MOTE_RUNTIME_WORLD_BUDGETING_H
#define MOTE_RUNTIME_WORLD_BUDGETING_H

#include "runtime/world/world.h"

void mote_budget_release(MoteWorld *world);

// Fails if the budget refuses a new instance of the effect. Otherwise it reserves what the instance needs.
bool mote_budget_admit(MoteWorld *world, const MoteEffect *effect, const MoteInstanceDesc *desc, MoteError *error);

// A step of the world begins with the first of these, which lowers spawn scales. The second puts the host's back.
void mote_budget_begin_step(MoteWorld *world);
void mote_budget_end_step(MoteWorld *world);

// Snapshots

// Whether the settings, and the MoteInstanceBudget of every instance, are all zeros.
bool mote_budget_is_default(const MoteWorld *world);
// These return what is wrong with stored values, or NULL.
const char *mote_budget_check_settings(const MoteBudgetSettings *settings);
const char *mote_budget_check_instance(const MoteInstanceBudget *budget);
// Reserves what the settings need in a world with that many handle slots. It changes no result.
bool mote_budget_reserve(MoteWorld *world, const MoteBudgetSettings *settings, uint32_t handle_count, MoteError *error);
// Replaces the settings, for which memory must have been reserved. It leaves the instances alone.
void mote_budget_install(MoteWorld *world, const MoteBudgetSettings *settings);

#endif
