/* What changes in a node when it crosses a version of its operator. */
#pragma once

#include "edit/surgery/burin-operands.h"

G_BEGIN_DECLS

typedef struct {
  BurinNode *node; /* in a graph that imports @to already */
  int from, to;
  BurinAnalysis *types; /* from before the conversion */
  GError **error;
} BurinConversion;

typedef struct {
  const char *op_type; /* a pattern: "*" and "Reduce*" are allowed */
  int version;
  /* Either may be NULL. They fail with the reason why there is no equivalent. */
  gboolean (*up)(BurinConversion *conversion);
  gboolean (*down)(BurinConversion *conversion);
} BurinOpsetRule;

/* For the default domain, in the order of their versions. */
const BurinOpsetRule *burin_opset_rules_get(guint *count);

G_END_DECLS
