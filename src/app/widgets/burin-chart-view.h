/* Shows a chart, with its figures on hover. The arrows walk from one to the next. The signal
 * "picked" gives the target of a click or of Enter, as a gint64. A chart that zooms does so by the
 * wheel or + and -, and then pans by a drag or by Left and Right. */

#pragma once

#include "charts/burin-chart.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define BURIN_TYPE_CHART_VIEW (burin_chart_view_get_type())
G_DECLARE_FINAL_TYPE(BurinChartView, burin_chart_view, BURIN, CHART_VIEW, GtkDrawingArea)

/* @chart may be NULL. */
void burin_chart_view_take(BurinChartView *self, BurinChart *chart);
BurinChart *burin_chart_view_get_chart(BurinChartView *self);
void burin_chart_view_select(BurinChartView *self, gint64 target);
/* Gives @chart the zoom and the selection of the one on show. */
void burin_chart_view_pass_on_state(BurinChartView *self, BurinChart *chart);

G_END_DECLS
