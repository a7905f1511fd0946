/* What the two tables of the Profile panel say, and how they sort. */
#pragma once

#include "app/widgets/burin-table.h"
#include "compare/burin-profile-difference.h"

G_BEGIN_DECLS

/* Its records are BurinProfileRow, of whichever profile is at @profile then. */
void burin_profile_table_bind(BurinTable *table, BurinProfile **profile);
/* Its records are BurinTimeChange. */
void burin_time_changes_table_bind(BurinTable *table);

G_END_DECLS
