/* How the measurers and the importer fill a profile. */

#pragma once

#include "profile/burin-profile.h"

G_BEGIN_DECLS

/* The timeline of a longer run ends here. */
#define BURIN_MAX_SPANS 500000
/* Of the JSON. A file without one is read as version 1. */
#define BURIN_PROFILE_VERSION 1

BurinProfile *burin_profile_new(void);
BurinProfileRow *burin_profile_add_row(BurinProfile *self, BurinGrouping grouping, const char *name,
                                       const char *op_type);
void burin_profile_row_add_node(BurinProfileRow *row, BurinNode *node);
/* A row for each kernel. The log is placed on @model, or on a copy of it. */
void burin_profile_add_log(BurinProfile *self, BurinModel *model, const BurinKernelLog *log);
/* The nodes' times and calls are sums over @n_runs so far. Sorts @samples, of double. */
void burin_profile_finish(BurinProfile *self, BurinModel *model, guint n_runs, GArray *samples,
                          guint number);

/* Sorts @samples, of double. */
BurinTiming burin_timing_summarize(GArray *samples, guint number);

guint burin_profile_options_get_repeat(const BurinProfileOptions *options);
/* @time is that of one evaluation. */
guint burin_profile_options_get_number(const BurinProfileOptions *options, double time);
/* burin_profile_measure_in_turn() for another runtime. */
gboolean burin_profile_measure_on_runtime(guint count, BurinModel *const *snapshots,
                                          BurinInputs *const *inputs,
                                          const BurinProfileOptions *options,
                                          BurinProfile **profiles, GError **error);
/* The members "generation" and "prompt". */
void burin_profile_add_generation_json(const BurinProfile *self, JsonBuilder *json);

G_END_DECLS
