/* One evaluation from left to right, with the nodes of each subgraph under the node that runs it.
 */

#include "charts/burin-run-charts.h"

#include "charts/burin-chart-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define TOP (BURIN_CHART_LINE + 6)
#define LANE 34.0
#define MOST_LANES 12
#define TICK_SPACING 120

typedef struct {
  BurinChart chart;
  BurinProfile *profile;
  double length;
} Timeline;

static double
to_x(const Timeline *self, const BurinSheet *sheet, double time)
{
  return BURIN_CHART_MARGIN + (time / self->length - self->chart.from) /
                                  (self->chart.to - self->chart.from) *
                                  (sheet->width - 2 * BURIN_CHART_MARGIN);
}

static void
draw_axis(const Timeline *self, const BurinSheet *sheet)
{
  double from = self->chart.from * self->length;
  double to = self->chart.to * self->length;
  double step = burin_round_step(to - from, sheet->width / TICK_SPACING);
  for (gint64 tick = (gint64)ceil(from / step); (double)tick * step <= to; tick++) {
    double x = round(to_x(self, sheet, (double)tick * step));
    g_autofree char *text =
        g_strdup_printf("%.*f ms", (int)MAX(0, -floor(log10(step))), (double)tick * step);
    burin_sheet_fill(sheet, x, 4, 1, sheet->height - 8, sheet->theme->border, 0.6);
    burin_sheet_text(sheet, text, x + 4, TOP / 2, 0, sheet->width - x - 4,
                     sheet->theme->faint_text);
  }
}

static void
draw(BurinChart *chart, const BurinSheet *sheet)
{
  const Timeline *self = (Timeline *)chart;
  double drawn_to[MOST_LANES] = {0};
  draw_axis(self, sheet);
  for (guint i = 0; i < self->profile->spans->len; i++) {
    const BurinProfileSpan *span = &g_array_index(self->profile->spans, BurinProfileSpan, i);
    double left = MAX(to_x(self, sheet, span->start), 0);
    double right = MIN(to_x(self, sheet, span->start + span->duration), sheet->width);
    gboolean is_selected = span->row->node_id == chart->selected;
    /* Many spans may share a pixel, and one of them is enough. */
    if (span->depth >= MOST_LANES || right < left ||
        (right - left < 1 && left < drawn_to[span->depth] && !is_selected))
      continue;

    double y = TOP + span->depth * LANE;
    double width = right - left;
    drawn_to[span->depth] = left + MAX(width, 1);
    burin_sheet_fill(sheet, left, y, width > 3 ? width - 1 : MAX(width, 1), LANE - 3,
                     burin_profile_row_get_colour(span->row), 1);
    if (is_selected)
      burin_sheet_fill(sheet, left, y + LANE - 7, MAX(width, 2), 6, sheet->theme->text, 1);
    if (width > 30)
      burin_sheet_text(sheet, span->row->op_type, left + 4, y + (width > 90 ? 9 : 15), 0, width - 8,
                       0xffffff);
    if (width > 90)
      burin_sheet_text(sheet, span->row->title, left + 4, y + 22, 0, width - 8, 0xe4e8f0);
  }
}

static gint64
find_spot(BurinChart *chart, const BurinSheet *sheet, double x, double y)
{
  const Timeline *self = (Timeline *)chart;
  gint64 found = -1;
  double longest = -1;
  for (guint i = 0; i < self->profile->spans->len; i++) {
    const BurinProfileSpan *span = &g_array_index(self->profile->spans, BurinProfileSpan, i);
    if (span->depth == floor((y - TOP) / LANE) && x >= to_x(self, sheet, span->start) - 0.5 &&
        x <= to_x(self, sheet, span->start + span->duration) + 0.5 && span->duration > longest) {
      found = i;
      longest = span->duration;
    }
  }
  return found;
}

static BurinSpot
describe_spot(BurinChart *chart, const BurinSheet *sheet, gint64 index)
{
  const Timeline *self = (Timeline *)chart;
  const BurinProfileSpan *span = &g_array_index(self->profile->spans, BurinProfileSpan, index);
  g_autofree char *duration = burin_format_time(span->duration);
  double middle = span->start + span->duration / 2;
  return (BurinSpot){
      .text = g_strdup_printf("%s (%s)\n%s", span->row->title, span->row->op_type, duration),
      .target = span->row->node_id != 0 ? (gint64)span->row->node_id : -1,
      .x = to_x(self, sheet, middle),
      .y = TOP + (MIN(span->depth, MOST_LANES - 1) + 0.5) * LANE,
      .place = middle / self->length,
  };
}

static void
clear(BurinChart *chart)
{
  burin_profile_unref(((Timeline *)chart)->profile);
}

BurinChart *
burin_timeline_new(BurinProfile *profile)
{
  Timeline *self = burin_chart_alloc(sizeof *self, (BurinChart){
                                                       .draw = draw,
                                                       .find_spot = find_spot,
                                                       .describe_spot = describe_spot,
                                                       .title = _("Timeline"),
                                                       .clear = clear,
                                                       .zooms = TRUE,
                                                   });
  self->profile = burin_profile_ref(profile);
  self->chart.n_spots = profile->spans->len;
  self->length = 1e-3;
  guint n_lanes = 1;
  for (guint i = 0; i < profile->spans->len; i++) {
    const BurinProfileSpan *span = &g_array_index(profile->spans, BurinProfileSpan, i);
    self->length = MAX(self->length, span->start + span->duration);
    n_lanes = MAX(n_lanes, span->depth + 1);
  }
  self->chart.height = TOP + MIN(n_lanes, MOST_LANES) * LANE + BURIN_CHART_MARGIN;
  return &self->chart;
}
