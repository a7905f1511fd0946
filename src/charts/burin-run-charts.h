/* The charts of profiles and comparisons. Their targets are node ids. */

#pragma once

#include "charts/burin-chart.h"
#include "compare/burin-comparison.h"

G_BEGIN_DECLS

/* Time by operator type, beside the number of calls. */
BurinChart *burin_operator_chart_new(const BurinProfile *profile);
/* The slowest nodes, or the slowest scopes, whose targets are the places of their rows. */
BurinChart *burin_slowest_chart_new(const BurinProfile *profile, BurinGrouping grouping);
BurinChart *burin_timeline_new(BurinProfile *profile);

/* Time by operator type for two models. Its targets are in the second. */
BurinChart *burin_paired_chart_new(BurinProfile *const *profiles, const char *const *names);
/* The error along the graph, on a logarithmic scale. It borrows @comparison. */
BurinChart *burin_error_chart_new(const BurinValueComparison *comparison);

/* For the charts here. */
char *burin_profile_row_dup_tip(const BurinProfile *profile, const BurinProfileRow *row);
BurinColour burin_profile_row_get_colour(const BurinProfileRow *row);

G_END_DECLS
