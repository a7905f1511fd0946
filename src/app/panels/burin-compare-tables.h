/* What the three tables of the Compare panel say of a comparison, and how they sort. */
#pragma once

#include "app/widgets/burin-table.h"
#include "compare/burin-comparison.h"

G_BEGIN_DECLS

/* Its records are BurinChange. */
void burin_changes_table_bind(BurinTable *table);

/* Its records are BurinDeviation. */
void burin_differences_table_bind(BurinTable *table);
/* The outputs come first. The array borrows from @values. */
GPtrArray *burin_differences_table_make_records(const BurinValueComparison *values);

void burin_times_table_bind(BurinTable *table);
GPtrArray *burin_times_table_make_records(const BurinTiming *first, const BurinTiming *second);

/* A sentence on the output with the lowest signal-to-noise ratio, unless none has any noise. */
void burin_append_lowest_fidelity(GString *text, const BurinValueComparison *values);

G_END_DECLS
