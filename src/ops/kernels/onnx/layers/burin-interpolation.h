/* What Resize shares with the other operators that sample an image. */

#pragma once

#include "ops/kernels/burin-kernels.h"

G_BEGIN_DECLS

double burin_cubic_weight(double distance, double a);
/* An input that is to be interpolated. */
BurinTensor *burin_real_input(BurinCall *c, int input, BurinDType dtype);

G_END_DECLS
