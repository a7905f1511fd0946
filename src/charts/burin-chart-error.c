/* The chart of how far two models' values differ along the graph. */

#include "charts/burin-run-charts.h"

#include "charts/burin-chart-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define LEFT 52.0
#define TOP (BURIN_CHART_LINE + 10)

/* Equal values lie on the bottom line, a decade under the smallest error; infinite ones on top. */
typedef struct {
  BurinChart chart;
  const BurinValueComparison *comparison;
  int lowest, highest;
} Plot;

static double
to_x(const Plot *self, const BurinSheet *sheet, guint index)
{
  double place = (index + 0.5) / self->comparison->deviations->len;
  return LEFT + (place - self->chart.from) / (self->chart.to - self->chart.from) *
                    (sheet->width - LEFT - BURIN_CHART_MARGIN);
}

static double
to_y(const Plot *self, const BurinSheet *sheet, double exponent)
{
  double height = isnan(exponent) ? 1 : (exponent - self->lowest) / (self->highest - self->lowest);
  return TOP + (1 - CLAMP(height, 0, 1)) * (sheet->height - TOP - BURIN_CHART_MARGIN);
}

static void
draw(BurinChart *chart, const BurinSheet *sheet)
{
  const Plot *self = (Plot *)chart;
  const BurinTheme *theme = sheet->theme;
  burin_sheet_text(sheet, chart->title, LEFT, TOP / 2 - 2, 0, sheet->width - LEFT, theme->text);
  int step =
      (int)ceil((self->highest - self->lowest) * BURIN_CHART_LINE / MAX(sheet->height - TOP, 1));
  for (int exponent = self->lowest; exponent <= self->highest; exponent += step) {
    double y = round(to_y(self, sheet, exponent));
    g_autofree char *text = g_strdup_printf(exponent == self->lowest ? "0" : "1e%d", exponent);
    burin_sheet_fill(sheet, LEFT, y, sheet->width - LEFT - BURIN_CHART_MARGIN, 1, theme->border,
                     0.6);
    burin_sheet_text(sheet, text, LEFT - 6, y, 1, LEFT, theme->faint_text);
  }

  GPtrArray *deviations = self->comparison->deviations;
  for (guint i = 0; i < deviations->len; i++) {
    const BurinDeviation *deviation = deviations->pdata[i];
    double x = to_x(self, sheet, i);
    double y = to_y(self, sheet, log10(deviation->scaled));
    double radius = deviation->is_output || deviations->len < 60 ? 4 : 2;
    if (x < LEFT || x > sheet->width || (deviation->mismatch != NULL && deviation->node_id == 0))
      continue;
    if (deviation == self->comparison->first_divergent || deviation->node_id == chart->selected)
      burin_sheet_fill(sheet, x - 1, TOP, 2, sheet->height - TOP - BURIN_CHART_MARGIN,
                       deviation->node_id == chart->selected ? theme->accent : theme->error, 0.4);
    burin_colour_use(sheet->cr, deviation->is_close ? theme->accent : theme->error, 1);
    cairo_arc(sheet->cr, x, y, radius, 0, 2 * G_PI);
    cairo_fill(sheet->cr);
  }
}

static gint64
find_spot(BurinChart *chart, const BurinSheet *sheet, double x, double y)
{
  const Plot *self = (Plot *)chart;
  gint64 found = -1;
  double nearest = 30;
  for (guint i = 0; i < self->comparison->deviations->len; i++) {
    const BurinDeviation *deviation = self->comparison->deviations->pdata[i];
    double distance =
        hypot(x - to_x(self, sheet, i), y - to_y(self, sheet, log10(deviation->scaled)));
    found = distance < nearest ? i : found;
    nearest = MIN(nearest, distance);
  }
  return found;
}

static BurinSpot
describe_spot(BurinChart *chart, const BurinSheet *sheet, gint64 index)
{
  const Plot *self = (Plot *)chart;
  const BurinDeviation *deviation = self->comparison->deviations->pdata[index];
  return (BurinSpot){
      .text =
          deviation->mismatch != NULL
              ? g_strdup_printf("%s\n%s", deviation->name, deviation->mismatch)
              : g_strdup_printf(_("%s\nabsolute %.3g, relative %.3g\ncosine %.7f"), deviation->name,
                                deviation->absolute, deviation->relative, deviation->cosine),
      .target = deviation->node_id != 0 ? (gint64)deviation->node_id : -1,
      .x = to_x(self, sheet, index),
      .y = to_y(self, sheet, log10(deviation->scaled)),
      .place = ((double)index + 0.5) / (double)chart->n_spots,
  };
}

BurinChart *
burin_error_chart_new(const BurinValueComparison *comparison)
{
  Plot *self = burin_chart_alloc(
      sizeof *self, (BurinChart){
                        .draw = draw,
                        .find_spot = find_spot,
                        .describe_spot = describe_spot,
                        .title = _("Largest difference over largest value, along the graph"),
                        .zooms = TRUE,
                    });
  self->chart.n_spots = comparison->deviations->len;
  self->comparison = comparison;
  self->lowest = G_MAXINT;
  self->highest = G_MININT;
  for (guint i = 0; i < comparison->deviations->len; i++) {
    double exponent = log10(((BurinDeviation *)comparison->deviations->pdata[i])->scaled);
    if (isfinite(exponent)) {
      self->lowest = MIN(self->lowest, (int)floor(MAX(exponent, -18)) - 1);
      self->highest = MAX(self->highest, (int)ceil(MAX(exponent, -18)));
    }
  }
  if (self->highest == G_MININT)
    self->highest = -3;
  self->lowest = MIN(self->lowest, self->highest - 3);
  return &self->chart;
}
