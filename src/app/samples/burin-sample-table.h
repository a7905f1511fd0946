/* A table of the bad and the worst samples, each of which opens in the debugger. */
#pragma once

#include "app/widgets/burin-panel.h"
#include "app/widgets/burin-table.h"
#include "samples/burin-sample-walk.h"

G_BEGIN_DECLS

/* Gives @table, which lies in @panel, its columns and its behaviour. */
void burin_sample_table_bind(BurinTable *table, gpointer panel, gboolean is_comparison);
/* It borrows from @report, which may be NULL. */
void burin_sample_table_show(BurinTable *table, const BurinSampleReport *report);

G_END_DECLS
