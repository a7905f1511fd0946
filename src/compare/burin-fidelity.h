/* How much of a value survives in another: the signal-to-noise ratio, and how often both rank the
 * same class first. These are sums, so that those of many samples add up. */
#pragma once

#include "tensor/burin-tensor.h"

G_BEGIN_DECLS

/* Masks are -10000 or less. */
#define BURIN_MASK_MAGNITUDE 9000

/* It starts zeroed. */
typedef struct {
  long double signal, noise; /* sums of squares, which in a double could overflow */
  gboolean has_numbers;
  gint64 n_rows, n_agreeing;
} BurinFidelity;

/* Adds elements of the reference, whose type was @dtype, and of the other side. Places where both
 * have the same NaN or infinity, or a mask of the lowest float, are left out. */
void burin_fidelity_add_numbers(BurinFidelity *self, const double *first, const double *second,
                                gsize count, BurinDType dtype);
/* Adds the rows of the last axis of two tensors of one shape. Labels, which are strings, booleans
 * and integers of 32 bits or more, are each a row. @mask may be NULL. If it has the shape of all
 * other axes, the rows where it is 0 are padding, and are left out. */
void burin_fidelity_add_rows(BurinFidelity *self, const BurinTensor *first,
                             const BurinTensor *second, const BurinTensor *mask);
void burin_fidelity_add(BurinFidelity *self, const BurinFidelity *other);

/* In decibels. It is infinite without any noise, and minus that without a signal or where only one
 * side is finite. NaN if there were no numbers. */
double burin_fidelity_get_sqnr(const BurinFidelity *self);
/* From 0 to 1, or NaN if there were no rows. */
double burin_fidelity_get_agreement(const BurinFidelity *self);

/* For people: "31.4 dB" and "99.5%", or a dash for NaN. */
char *burin_format_sqnr(double decibels);
char *burin_format_agreement(double share);

/* The place of the first largest of @count elements from @start on, or -1 if one is NaN. */
gint64 burin_tensor_find_top(const BurinTensor *tensor, gint64 start, gint64 count);

G_END_DECLS
