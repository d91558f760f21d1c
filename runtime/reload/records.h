// The part of a reload that migrates the records that the host has not polled yet.
#ifndef MOTE_RUNTIME_RELOAD_RECORDS_H
#define MOTE_RUNTIME_RELOAD_RECORDS_H

#include "runtime/reload/matching.h"
#include "runtime/world/world.h"

// This changes the world's notices if it succeeds, so it must be the last part of a reload that can fail.
bool mote_reload_records(MoteReload *reload, MoteWorld *world);

#endif
