/* What the name of an open size says about its axis. */
#pragma once

#include "tensor/burin-type.h"

G_BEGIN_DECLS

typedef enum {
  BURIN_AXIS_UNKNOWN, /* also for a fixed size */
  BURIN_AXIS_BATCH,
  BURIN_AXIS_CHANNELS,
  BURIN_AXIS_FEATURES,
  BURIN_AXIS_SPACE,
  BURIN_AXIS_TIME,
} BurinAxisMeaning;

BurinAxisMeaning burin_axis_guess_meaning(BurinDim size);

G_END_DECLS
