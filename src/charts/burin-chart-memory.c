/* Draws the live bytes of each step, with the largest values of the peak as bands inside them. */
#include "charts/burin-chart-memory.h"

#include "charts/burin-chart-private.h"
#include "render/burin-font.h"
#include "render/burin-legend.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define LEFT 68.0
#define TOP (BURIN_CHART_LINE + 10)
#define TICK_SPACING 36
#define UNKNOWN_HEIGHT 4
#define MAX_NAME_CHARS 34

/* They differ in lightness as well as in hue. */
static const BurinColour band_colours[] = {0x1f5fb0, 0xe69f00, 0x8a3f8f, 0x6cc0ec};

typedef struct {
  BurinChart chart;
  BurinMemory *memory;
  GPtrArray *bands; /* BurinMemoryBlock */
} MemoryPlot;

static double
to_x(const MemoryPlot *self, const BurinSheet *sheet, double step)
{
  double place = step / MAX(self->memory->steps->len, 1);
  double shown = (place - self->chart.from) / (self->chart.to - self->chart.from);

  return LEFT + CLAMP(shown, 0, 1) * (sheet->width - LEFT - BURIN_CHART_MARGIN);
}

static BurinLegend *
new_legend(const MemoryPlot *self, const BurinTheme *theme)
{
  BurinLegend *legend = burin_legend_new(theme);

  for (guint i = 0; i < self->bands->len; i++) {
    const BurinMemoryBlock *block = self->bands->pdata[i];
    g_autofree char *name = burin_memory_block_dup_name(block);
    g_autofree char *brief = burin_text_for_display(name, MAX_NAME_CHARS);
    g_autofree char *size = g_format_size(block->bytes);
    g_autofree char *label = g_strdup_printf("%s, %s", brief, size);

    burin_legend_add_swatch(legend, band_colours[i], label);
  }
  burin_legend_add_swatch(legend, theme->faint_wire, _("Other values"));
  if (self->memory->unsized->len > 0)
    burin_legend_add_swatch(legend, theme->text,
                            _("Under the axis: values of unknown size are alive too"));
  return legend;
}

static void
draw_axis(const MemoryPlot *self, const BurinSheet *sheet, double bottom, double unit)
{
  double peak = (double)self->memory->peak_bytes;
  double step = MAX(1, burin_round_step(MAX(peak, 1), (bottom - TOP) / TICK_SPACING));

  for (int tick = 0; tick * step <= peak; tick++) {
    double y = round(bottom - tick * step * unit);
    g_autofree char *text = g_format_size((guint64)(tick * step));

    burin_sheet_fill(sheet, LEFT, y, sheet->width - LEFT - BURIN_CHART_MARGIN, 1,
                     sheet->theme->border, 0.6);
    burin_sheet_text(sheet, text, LEFT - 6, y, 1, LEFT - 6, sheet->theme->faint_text);
  }
}

static void
draw_column(const MemoryPlot *self, const BurinSheet *sheet, guint step, const BurinRect *column,
            double unit)
{
  double y = column->y + column->height;

  burin_sheet_fill(sheet, column->x, column->y, column->width, column->height,
                   sheet->theme->faint_wire, 1);
  if (burin_memory_step(self->memory, step)->n_unknown > 0)
    burin_sheet_fill(sheet, column->x, y + 2, column->width, UNKNOWN_HEIGHT, sheet->theme->text, 1);
  for (guint i = 0; i < self->bands->len; i++) {
    const BurinMemoryBlock *block = self->bands->pdata[i];
    double height = (double)block->bytes * unit;

    if (step < block->first_step || step > block->last_step)
      continue;
    y -= height;
    burin_sheet_fill(sheet, column->x, y, column->width, height, band_colours[i], 1);
  }
}

/* The fullest of the steps from @first on that share its pixel; @next is the one after them. */
static guint
choose_in_pixel(const MemoryPlot *self, const BurinSheet *sheet, guint first, guint *next)
{
  const BurinMemory *memory = self->memory;
  double left = floor(to_x(self, sheet, first));
  guint best = first;

  for (*next = first + 1; *next < memory->steps->len && floor(to_x(self, sheet, *next)) == left;
       (*next)++) {
    gboolean best_is_hidden = to_x(self, sheet, best + 1) <= LEFT;

    if (best_is_hidden ||
        burin_memory_step(memory, *next)->live_bytes > burin_memory_step(memory, best)->live_bytes)
      best = *next;
  }
  return best;
}

static void
draw_marker(const MemoryPlot *self, const BurinSheet *sheet, int step, double bottom,
            BurinColour colour)
{
  double x = to_x(self, sheet, step + 0.5);

  if (step >= 0 && x > LEFT && x < sheet->width - BURIN_CHART_MARGIN)
    burin_sheet_fill(sheet, round(x) - 1, TOP - 6, 2, bottom - TOP + 6, colour, 0.8);
}

static void
draw_title(const MemoryPlot *self, const BurinSheet *sheet)
{
  const BurinMemory *memory = self->memory;
  g_autofree char *peak = burin_memory_dup_peak_size(memory);
  g_autofree char *title = g_strdup_printf(
      memory->assumed_sizes->len > 0 ? _("Live bytes, with open sizes taken as 1. Peak: %s at %s")
                                     : _("Live bytes, node by node. Peak: %s at %s"),
      peak, burin_node_get_label(burin_memory_step(memory, memory->peak_step)->node));

  burin_sheet_text(sheet, title, LEFT, TOP / 2 - 2, 0, sheet->width - LEFT, sheet->theme->text);
}

static void
draw(BurinChart *chart, const BurinSheet *sheet)
{
  const MemoryPlot *self = (MemoryPlot *)chart;
  const BurinMemory *memory = self->memory;
  g_autoptr(BurinLegend) legend = new_legend(self, sheet->theme);
  double room = sheet->width - LEFT - BURIN_CHART_MARGIN;
  double bottom = sheet->height - burin_legend_measure(legend, room).y - BURIN_CHART_MARGIN;

  bottom = MAX(bottom, TOP + BURIN_CHART_LINE);

  double unit = (bottom - TOP) / (double)MAX(memory->peak_bytes, 1);

  draw_axis(self, sheet, bottom, unit);
  if (memory->steps->len == 0)
    return;
  for (guint first = 0, next; first < memory->steps->len; first = next) {
    guint step = choose_in_pixel(self, sheet, first, &next);
    double left = floor(to_x(self, sheet, first));
    double height = (double)burin_memory_step(memory, step)->live_bytes * unit;
    BurinRect column = {left, bottom - height, floor(to_x(self, sheet, next)) - left, height};

    draw_column(self, sheet, step, &column, unit);
  }
  draw_marker(self, sheet, memory->peak_step, bottom, sheet->theme->text);
  if (chart->selected >= 0)
    draw_marker(self, sheet, burin_memory_find_step(memory, chart->selected), bottom,
                sheet->theme->accent);
  draw_title(self, sheet);
  burin_legend_draw(legend, sheet->cr, LEFT, bottom + UNKNOWN_HEIGHT + 4, room);
}

static gint64
find_spot(BurinChart *chart, const BurinSheet *sheet, double x, double y)
{
  const MemoryPlot *self = (MemoryPlot *)chart;

  for (guint first = 0, next; x >= LEFT && first < self->memory->steps->len; first = next) {
    guint step = choose_in_pixel(self, sheet, first, &next);

    if (x < floor(to_x(self, sheet, next)))
      return step;
  }
  return -1;
}

static BurinSpot
describe_spot(BurinChart *chart, const BurinSheet *sheet, gint64 index)
{
  const MemoryPlot *self = (MemoryPlot *)chart;
  const BurinMemoryStep *step = burin_memory_step(self->memory, index);
  g_autofree char *counted = g_format_size(step->live_bytes);
  gboolean is_all = step->n_unknown == 0 && self->memory->assumed_sizes->len == 0;
  g_autofree char *size = is_all ? g_strdup(counted) : g_strdup_printf(_("at least %s"), counted);

  return (BurinSpot){
      .text = g_strdup_printf("%s (%s)\n%s", burin_node_get_label(step->node),
                              burin_node_get_op_type(step->node), size),
      .target = burin_object_get_id(step->node),
      .x = to_x(self, sheet, (double)index + 0.5),
      .y = TOP,
      .place = ((double)index + 0.5) / (double)chart->n_spots,
  };
}

static void
clear(BurinChart *chart)
{
  MemoryPlot *self = (MemoryPlot *)chart;

  g_ptr_array_unref(self->bands);
  burin_memory_unref(self->memory);
}

BurinChart *
burin_memory_chart_new(BurinMemory *memory)
{
  BurinChart methods = {.draw = draw,
                        .find_spot = find_spot,
                        .describe_spot = describe_spot,
                        .title = _("Live bytes along the run"),
                        .clear = clear,
                        .zooms = TRUE};
  MemoryPlot *self = burin_chart_alloc(sizeof *self, methods);
  guint n_bands = 0;

  self->chart.n_spots = memory->steps->len;
  self->memory = burin_memory_ref(memory);
  self->bands = burin_memory_dup_live(memory, memory->peak_step);
  while (n_bands < MIN(self->bands->len, G_N_ELEMENTS(band_colours)) &&
         ((BurinMemoryBlock *)self->bands->pdata[n_bands])->bytes > 0)
    n_bands++;
  g_ptr_array_set_size(self->bands, n_bands);
  return &self->chart;
}
