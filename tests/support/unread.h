// Checks that nothing which a back end defers or caches can show, and that reading the state changes no outcome.
#ifndef MOTE_TESTS_SUPPORT_UNREAD_H
#define MOTE_TESTS_SUPPORT_UNREAD_H

#include "tests/support/play.h"

// What the host does before a step, which counts from 1. It must not read rows.
typedef void HostAction(Play *play, int step);

// Plays `steps` steps in each optimised configuration: once without reading any row, and once with reads at random. All
// must give the reference's notices, counts, faults and memory after each step, and its last hash.
//
// The limit on loop passes is the least that lets the play end with no fault, and then one less. The same is done
// with the limit on work. So a single unit that is wrongly charged or left out makes a difference. `act` may be NULL.
void assert_reading_changes_nothing(Configurations configurations, MoteCompileDesc source, int steps, HostAction *act);

#endif
