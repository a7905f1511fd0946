/* A chart of labelled bars. */

#include "charts/burin-chart-private.h"

#include "render/burin-font.h"

#include <math.h>

#define TOP (BURIN_CHART_LINE + 6)
#define FIGURE_ROOM 96.0

typedef struct {
  BurinChart chart;
  char *titles[2];
  gboolean paired;
  GArray *bars;
  double lowest[2], highest[2], label_width;
} Bars;

static double
row_height(const Bars *self)
{
  return self->paired ? BURIN_CHART_LINE + 10 : BURIN_CHART_LINE;
}

static void
draw_bar(const Bars *self, const BurinSheet *sheet, const BurinBar *bar, int series, double x,
         double width, double y, double thickness)
{
  int scale = self->paired ? 0 : series;
  double range = self->highest[scale] - self->lowest[scale];
  double amount = isfinite(bar->amounts[series]) ? bar->amounts[series] : 0;
  double unit = range > 0 ? MAX(width - FIGURE_ROOM, 0) / range : 0;
  double zero = x - self->lowest[scale] * unit;
  double length = MAX(fabs(amount) * unit, 1);
  burin_sheet_fill(sheet, amount < 0 ? zero - length : zero, y - thickness / 2, length, thickness,
                   bar->colours[series], 1);
  burin_sheet_text(sheet, bar->figures[series], zero + (amount < 0 ? 0 : length) + 5, y, 0,
                   FIGURE_ROOM, sheet->theme->faint_text);
}

static void
draw(BurinChart *chart, const BurinSheet *sheet)
{
  const Bars *self = (Bars *)chart;
  const BurinTheme *theme = sheet->theme;
  double labels = MIN(self->label_width + 1, sheet->width * 0.4);
  double left = 2 * BURIN_CHART_MARGIN + labels;
  double room = sheet->width - left - BURIN_CHART_MARGIN;
  double first = self->titles[1] != NULL && !self->paired ? room * 0.62 : room;

  for (int series = 0; series < 2 && self->titles[series] != NULL; series++) {
    double x = left + series * (self->paired ? room / 2 : first);
    if (self->paired && self->bars->len > 0)
      burin_sheet_fill(sheet, x, TOP / 2 - 5, 10, 10,
                       g_array_index(self->bars, BurinBar, 0).colours[series], 1);
    burin_sheet_text(sheet, self->titles[series], x + (self->paired ? 15 : 0), TOP / 2, 0,
                     self->titles[1] != NULL ? room / 2 - 20 : room, theme->text);
  }

  double top;
  double bottom;
  double unused;
  cairo_clip_extents(sheet->cr, &unused, &top, &unused, &bottom);
  for (guint i = 0; i < self->bars->len; i++) {
    const BurinBar *bar = &g_array_index(self->bars, BurinBar, i);
    double height = row_height(self);
    double y = TOP + (i + 0.5) * height;
    if (y + height < top || y - height > bottom)
      continue;
    if (bar->target == chart->selected && bar->target >= 0)
      burin_sheet_fill(sheet, 0, y - height / 2, sheet->width, height, theme->accent, 0.16);
    burin_sheet_text(sheet, bar->label, left - BURIN_CHART_MARGIN, y, 1, labels, theme->text);
    draw_bar(self, sheet, bar, 0, left, first, self->paired ? y - 6 : y, self->paired ? 11 : 14);
    if (self->paired)
      draw_bar(self, sheet, bar, 1, left, room, y + 6, 11);
    else if (self->titles[1] != NULL)
      draw_bar(self, sheet, bar, 1, left + first, room - first + FIGURE_ROOM / 2, y, 14);
  }
}

static gint64
find_spot(BurinChart *chart, const BurinSheet *sheet, double x, double y)
{
  double row = floor((y - TOP) / row_height((Bars *)chart));
  return row >= 0 && row < (double)chart->n_spots ? (gint64)row : -1;
}

static BurinSpot
describe_spot(BurinChart *chart, const BurinSheet *sheet, gint64 index)
{
  const Bars *self = (Bars *)chart;
  const BurinBar *bar = &g_array_index(self->bars, BurinBar, index);
  return (BurinSpot){g_strdup(bar->tip), bar->target, BURIN_CHART_MARGIN,
                     TOP + ((double)index + 0.5) * row_height(self)};
}

static void
bar_clear(gpointer data)
{
  BurinBar *bar = data;
  g_free(bar->label);
  g_free(bar->tip);
  g_free(bar->figures[0]);
  g_free(bar->figures[1]);
}

static void
clear(BurinChart *chart)
{
  Bars *self = (Bars *)chart;
  g_free(self->titles[0]);
  g_free(self->titles[1]);
  g_array_unref(self->bars);
}

BurinChart *
burin_bar_chart_new(const char *title, const char *second_title, gboolean paired)
{
  Bars *self = burin_chart_alloc(sizeof *self, (BurinChart){
                                                   .draw = draw,
                                                   .find_spot = find_spot,
                                                   .describe_spot = describe_spot,
                                                   .clear = clear,
                                                   .height = TOP + BURIN_CHART_MARGIN,
                                               });
  self->titles[0] = g_strdup(title);
  self->titles[1] = g_strdup(second_title);
  self->chart.title = self->titles[0];
  self->paired = paired;
  self->bars = g_array_new(FALSE, FALSE, sizeof(BurinBar));
  g_array_set_clear_func(self->bars, bar_clear);
  return &self->chart;
}

void
burin_bar_chart_add(BurinChart *chart, BurinBar bar)
{
  Bars *self = (Bars *)chart;
  g_autofree char *label = burin_text_for_display(bar.label, 100);
  self->label_width = MAX(self->label_width, burin_font_measure(BURIN_FONT_ROW, label));
  for (int series = 0; series < 2; series++) {
    int scale = self->paired ? 0 : series;
    if (!isfinite(bar.amounts[series]))
      continue;
    self->lowest[scale] = MIN(self->lowest[scale], bar.amounts[series]);
    self->highest[scale] = MAX(self->highest[scale], bar.amounts[series]);
  }
  g_array_append_val(self->bars, bar);
  chart->n_spots++;
  chart->height += row_height(self);
}
