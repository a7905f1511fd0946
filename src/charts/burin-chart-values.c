/* The distribution of a tensor's elements, and its largest ones. */

#include "charts/burin-slice.h"

#include "charts/burin-chart-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MOST_BINS 80
#define BLOCK 1024
#define LEFT 64.0
#define BOTTOM (BURIN_CHART_LINE + 4)

typedef struct {
  BurinChart chart;
  double low, bin_width;
  gboolean is_whole; /* each bin is one integer */
  int n_bins;
  gint64 counts[MOST_BINS], tallest;
} Histogram;

static double
bar_width(const Histogram *self, const BurinSheet *sheet)
{
  return (sheet->width - LEFT - 2 * BURIN_CHART_MARGIN) / self->n_bins;
}

static void
draw(BurinChart *chart, const BurinSheet *sheet)
{
  const Histogram *self = (Histogram *)chart;
  const BurinTheme *theme = sheet->theme;
  if (self->tallest == 0) {
    burin_sheet_text(sheet, _("There are no finite numbers to count."), sheet->width / 2,
                     sheet->height / 2, 0.5, sheet->width, theme->faint_text);
    return;
  }

  double base = sheet->height - BOTTOM;
  double unit = (base - BURIN_CHART_MARGIN) / (double)self->tallest;
  double width = bar_width(self, sheet);
  gint64 step = (gint64)MAX(1, burin_round_step((double)self->tallest, base / 40));
  for (gint64 count = 0; count <= self->tallest; count += step) {
    g_autofree char *text = burin_format_figure((double)count);
    double y = round(base - (double)count * unit);
    burin_sheet_fill(sheet, LEFT, y, width * self->n_bins, 1, theme->border, 0.6);
    burin_sheet_text(sheet, text, LEFT - 6, y, 1, LEFT - 6, theme->faint_text);
  }
  int label_every = (int)ceil(90 / MAX(width, 1));
  for (int bin = 0; bin < self->n_bins; bin++) {
    /* An outlier is worth seeing, however tall the other bars are. */
    double height = self->counts[bin] > 0 ? MAX((double)self->counts[bin] * unit, 2) : 0;
    burin_sheet_fill(sheet, LEFT + bin * width, base - height, width - 1, height, theme->accent, 1);
    g_autofree char *text = burin_format_figure(self->low + bin * self->bin_width);
    if (bin % label_every == 0)
      burin_sheet_text(sheet, text, LEFT + (bin + (self->is_whole ? 0.5 : 0)) * width,
                       base + BOTTOM / 2, 0.5, 88, theme->faint_text);
  }
}

static gint64
find_spot(BurinChart *chart, const BurinSheet *sheet, double x, double y)
{
  const Histogram *self = (Histogram *)chart;
  double bin = floor((x - LEFT) / bar_width(self, sheet));
  return bin >= 0 && bin < (double)chart->n_spots ? (gint64)bin : -1;
}

static BurinSpot
describe_spot(BurinChart *chart, const BurinSheet *sheet, gint64 index)
{
  const Histogram *self = (Histogram *)chart;
  double bin = (double)index;
  g_autofree char *from = burin_format_figure(self->low + bin * self->bin_width);
  g_autofree char *to = burin_format_figure(self->low + (bin + 1) * self->bin_width);
  long long count = self->counts[index];
  return (BurinSpot){
      .text = self->is_whole ? g_strdup_printf("%s: %lld", from, count)
                             : g_strdup_printf(_("%s to %s: %lld"), from, to, count),
      .target = -1,
      .x = LEFT + (bin + 0.5) * bar_width(self, sheet),
      .y = sheet->height - BOTTOM,
  };
}

static void
load_block(BurinTensor *tensor, gint64 start, gsize count, double *block)
{
  const char *source = (const char *)tensor->data + start * burin_dtype_size(tensor->dtype);
  gboolean is_complex = burin_dtype_class(tensor->dtype) == BURIN_CLASS_COMPLEX;
  burin_dtype_convert(tensor->dtype, source,
                      is_complex ? BURIN_DTYPE_COMPLEX128 : BURIN_DTYPE_FLOAT64, block, count);
  for (gsize i = 0; is_complex && i < count; i++)
    block[i] = hypot(block[2 * i], block[2 * i + 1]);
}

BurinChart *
burin_histogram_new(BurinTensor *tensor, const BurinStats *stats)
{
  Histogram *self = burin_chart_alloc(sizeof *self, (BurinChart){.draw = draw,
                                                                 .find_spot = find_spot,
                                                                 .describe_spot = describe_spot,
                                                                 .title = _("Histogram")});
  double range = stats->maximum - stats->minimum;
  if (isnan(range))
    return &self->chart;
  self->low = stats->minimum;
  self->is_whole = range == 0 || (range < MOST_BINS && (burin_dtype_is_integer(tensor->dtype) ||
                                                        tensor->dtype == BURIN_DTYPE_BOOL));
  self->n_bins = self->is_whole ? (int)range + 1 : MOST_BINS;
  self->bin_width = self->is_whole ? 1 : stats->maximum / MOST_BINS - stats->minimum / MOST_BINS;

  double block[2 * BLOCK];
  double scale = 1 / self->bin_width;
  double last = self->n_bins - 1;
  for (gint64 start = 0; start < tensor->count; start += BLOCK) {
    gsize count = MIN(BLOCK, tensor->count - start);
    load_block(tensor, start, count, block);
    for (gsize i = 0; i < count; i++) {
      double bin = (block[i] - self->low) * scale;
      if (isfinite(block[i]))
        self->counts[bin > 0 ? (int)MIN(bin, last) : 0]++;
    }
  }
  for (int bin = 0; bin < self->n_bins; bin++)
    self->tallest = MAX(self->tallest, self->counts[bin]);
  self->chart.n_spots = self->tallest > 0 ? self->n_bins : 0;
  return &self->chart;
}

typedef struct {
  double value;
  gint64 flat;
} Element;

static void
consider(GArray *top, guint count, Element element)
{
  guint place = top->len;
  while (place > 0 && g_array_index(top, Element, place - 1).value < element.value)
    place--;
  if (place == count || isnan(element.value))
    return;
  g_array_insert_val(top, place, element);
  g_array_set_size(top, MIN(top->len, count));
}

/* The names are for the last axis that has as many entries. */
static char *
dup_label(const BurinTensor *tensor, gint64 flat, char **names, gint64 n_names)
{
  g_autofree char *position = burin_tensor_dup_position(tensor, flat);
  for (int axis = tensor->rank; names != NULL && axis-- > 0; flat /= tensor->dims[axis])
    if (tensor->dims[axis] == n_names)
      return g_strconcat(names[flat % n_names], "  ", position, NULL);
  return g_steal_pointer(&position);
}

BurinChart *
burin_top_chart_new(const BurinSlice *slice, guint count, char **names)
{
  BurinTensor *tensor = slice->tensor;
  g_autoptr(GArray) top = g_array_new(FALSE, FALSE, sizeof(Element));
  gint64 n_rows = tensor->dtype != BURIN_DTYPE_STRING ? burin_slice_get_size(slice, BURIN_DOWN) : 0;
  gint64 n_columns = burin_slice_get_size(slice, BURIN_ACROSS);
  gint64 stride = burin_slice_locate(slice, 0, 1) - burin_slice_locate(slice, 0, 0);
  double block[2 * BLOCK];
  for (gint64 row = 0; row < n_rows; row++) {
    gint64 first = burin_slice_locate(slice, row, 0);
    gint64 run = 1;
    for (gint64 column = 0; column < n_columns; column += run) {
      run = stride == 1 ? MIN(BLOCK, n_columns - column) : 1;
      load_block(tensor, first + column * stride, run, block);
      for (gint64 i = 0; i < run; i++)
        consider(top, count, (Element){.value = block[i], .flat = first + column * stride + i});
    }
  }

  BurinChart *chart = burin_bar_chart_new(_("The largest in these rows and columns"), NULL, FALSE);
  /* Bars start at the smallest when some are negative, so that the longest is the largest. */
  double base = 0;
  for (guint i = 0; i < top->len; i++)
    if (isfinite(g_array_index(top, Element, i).value))
      base = MIN(base, g_array_index(top, Element, i).value);
  gint64 n_names = names != NULL ? g_strv_length(names) : 0;
  for (guint i = 0; i < top->len; i++) {
    const Element *element = &g_array_index(top, Element, i);
    BurinBar bar = {
        .label = dup_label(tensor, element->flat, names, n_names),
        .tip = NULL,
        .target = element->flat,
        .amounts = {element->value - base},
        .figures = {burin_format_figure(element->value)},
        .colours = {0x3468c0},
    };
    bar.tip = g_strdup_printf("%s = %s", bar.label, bar.figures[0]);
    burin_bar_chart_add(chart, bar);
  }
  return chart;
}
