/* How the measurer and the importer fill a profile. */

#pragma once

#include "profile/burin-profile.h"

G_BEGIN_DECLS

/* The timeline of a longer run ends here. */
#define BURIN_MAX_SPANS 500000

BurinProfile *burin_profile_new(void);
BurinProfileRow *burin_profile_add_row(BurinProfile *self, BurinGrouping grouping, const char *name,
                                       const char *op_type, guint node_id);
/* The nodes' times and calls are sums over @n_runs so far. Sorts @samples, of double. */
void burin_profile_finish(BurinProfile *self, BurinModel *model, guint n_runs, GArray *samples,
                          guint number);

/* Sorts @samples, of double. */
BurinTiming burin_timing_summarize(GArray *samples, guint number);

G_END_DECLS
