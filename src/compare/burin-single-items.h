/* Takes a batch apart, for holding it against a model whose batch size is fixed. */
#pragma once

#include "compare/burin-alignment.h"
#include "inputs/burin-inputs.h"

G_BEGIN_DECLS

/* Whether the second model, whose @inputs these are, leaves open a size that the first fixes. */
gboolean burin_inputs_have_freed_size(const BurinAlignment *alignment, const BurinInputs *inputs);
/* In how many equal parts the first model can take the second's @inputs: 1 if it takes them whole,
 * and 0, with an error, if it cannot take them at all. */
gint64 burin_inputs_count_items(const BurinAlignment *alignment, const BurinInputs *inputs,
                                GError **error);
/* One of those parts, still as inputs of the second model. */
BurinInputs *burin_inputs_dup_item(const BurinAlignment *alignment, const BurinInputs *inputs,
                                   gint64 item, gint64 n_items);
/* The part of an output that should equal @alone, or else all of it. The items may lie along one of
 * its axes, along a new first one, or in a sequence. */
BurinDatum *burin_datum_dup_share(BurinDatum *whole, BurinDatum *alone, gint64 item,
                                  gint64 n_items);

G_END_DECLS
