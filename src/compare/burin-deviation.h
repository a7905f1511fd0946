/* How far one value is from another, and how far is close enough. */
#pragma once

#include "compare/burin-fidelity.h"
#include "tensor/burin-datum.h"

G_BEGIN_DECLS

/* As in numpy.allclose(second, first). Integers and strings must be equal, and NaN equals NaN. */
typedef struct {
  double relative, absolute;
  double of_typical; /* a share of the first tensor's typical magnitude, which is allowed too */
} BurinTolerance;

#define BURIN_DEFAULT_TOLERANCE ((BurinTolerance){1e-3, 1e-5})

typedef struct {
  char *name;
  guint value_id, node_id; /* in the second model, or 0 */
  gboolean is_output;
  gboolean is_close;
  gboolean has_other_type; /* other than by the precision of floats */
  gboolean is_all_nan;     /* on both sides, and not empty */
  gboolean is_alone;       /* an output that only one side has */
  gboolean is_too_small;   /* close only because the absolute tolerance exceeds all of the first */
  double magnitude;        /* the first's largest */
  char *mismatch; /* why the figures are NaN: other shapes, or a side without it; else NULL */
  double absolute, relative; /* the largest differences; the latter where the first is not 0 */
  double scaled;             /* the largest difference over the first's largest magnitude */
  double scaled_unmasked; /* the same without the places where an attention mask swamps all else */
  double cosine;
  double product, squares[2]; /* the sums that the cosine comes from */
  BurinFidelity fidelity;     /* rows are counted for outputs only */
} BurinDeviation;

/* Sets the figures and `is_close`. FALSE if the two are not of one shape. */
gboolean burin_deviation_measure(BurinDeviation *self, BurinDatum *first, BurinDatum *second,
                                 BurinTolerance tolerance);
/* After that, counts the rows whose top class agrees. @mask is as for burin_fidelity_add_rows(). */
void burin_deviation_count_rows(BurinDeviation *self, BurinDatum *first, BurinDatum *second,
                                const BurinTensor *mask);
/* Makes the figures those over its own elements and those of @other, the same value in another run.
 * The figures without masks become the larger of the two. */
void burin_deviation_merge(BurinDeviation *self, const BurinDeviation *other);
/* Whether it is not close, and differs by at least the share @least of its largest magnitude,
 * with or without masks. */
gboolean burin_deviation_is_above(const BurinDeviation *self, double least);
char *burin_dup_shape_mismatch(BurinDatum *first, BurinDatum *second);

G_END_DECLS
