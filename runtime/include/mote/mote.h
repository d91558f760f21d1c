// Includes all headers of the player library. A game that plays compiled effects needs no other header.
#ifndef MOTE_MOTE_H
#define MOTE_MOTE_H

#include "mote/assets.h"
#include "mote/backend.h"
#include "mote/base.h"
#include "mote/bounds.h"
#include "mote/budget.h"
#include "mote/effect.h"
#include "mote/interpolation.h"
#include "mote/level.h"
#include "mote/placement.h"
#include "mote/streams.h"
#include "mote/view.h"
#include "mote/world.h"

#endif
