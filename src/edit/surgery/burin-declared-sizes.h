/* What becomes of the sizes that an author declared, when an edit changes what is inferred. */

#pragma once

#include "analysis/burin-analysis.h"

G_BEGIN_DECLS

/* How an edit has changed a model's interface. */
typedef struct {
  GPtrArray *former_names; /* of the inputs' sizes */
  GPtrArray *names;
  GPtrArray *split_names; /* that stand on axes of the outputs which now differ */
  GHashTable *labels;     /* from each input size in Burin's spelling to the input's own */
  gboolean has_changed_inputs;
  gboolean keeps_claims; /* whatever was declared for the former model holds for this one */
  gboolean keeps_names;  /* the sizes that have a name do */
} BurinInterfaceChange;

void burin_interface_change_init(BurinInterfaceChange *self, BurinModel *model,
                                 BurinAnalysis *before, BurinAnalysis *after);
void burin_interface_change_clear(BurinInterfaceChange *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinInterfaceChange, burin_interface_change_clear)

/* Which declared sizes stay though inference does not give them. */
typedef enum {
  BURIN_TRUST_NONE,
  BURIN_TRUST_UNCONFIRMED, /* those of which it knows nothing */
  BURIN_TRUST_NAMES,       /* and names for which it has another */
  BURIN_TRUST_UNLESS_CONTRADICTED,
} BurinSizeTrust;

typedef struct {
  BurinType *before; /* as inferred; both may be NULL */
  BurinType *after;
  BurinSizeTrust trust;
  gboolean is_blind; /* inference is past an unknown operator, or a node that cannot run */
  gboolean fills_in; /* an unknown size that inference has come to know gets declared */
} BurinTypeChange;

/* The tensor type @declared, with no size that may be false, and each other size as it was. */
BurinType *burin_type_dup_renewed(BurinType *declared, const BurinTypeChange *change,
                                  const BurinInterfaceChange *interface);
/* The same, with each size spelt as the inputs spell it. */
BurinType *burin_type_dup_respelt(BurinType *declared, const BurinInterfaceChange *interface);

G_END_DECLS
