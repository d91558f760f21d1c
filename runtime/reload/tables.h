// The part of a reload that migrates tables.
#ifndef MOTE_RUNTIME_RELOAD_TABLES_H
#define MOTE_RUNTIME_RELOAD_TABLES_H

#include "runtime/reload/matching.h"

// Migrates every table. The old batch must be mapped. The caller unmaps both batches afterwards.
bool mote_reload_tables(MoteReload *reload);

#endif
