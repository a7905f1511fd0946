/* Draws sound: for each column of pixels, the lowest and the highest sample in it. */

#include "charts/burin-waveform.h"

#include "charts/burin-chart-private.h"
#include "charts/burin-slice.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* The extremes of each run of so many samples are kept, so that hours of sound draw at once. */
#define BLOCK 256
#define AXIS_HEIGHT (BURIN_CHART_LINE + 4)
#define TICK_SPACING 100.0
#define PIXELS_FOR_DOTS 6

typedef struct {
  float low, high;    /* of the finite samples; low > high if there are none */
  gboolean has_fault; /* NaN or an infinity */
} Extremes;

typedef struct {
  BurinChart chart;
  BurinTensor *samples; /* float32 */
  BurinSoundLayout layout;
  Extremes *blocks; /* channel after channel */
  gint64 n_blocks;  /* in each */
  double peak;
  guint32 rate;
} Waveform;

static gint64
locate(const Waveform *self, gint64 channel, gint64 sample)
{
  return sample * self->layout.sample_step + channel * self->layout.channel_step;
}

static Extremes
read_sample(const Waveform *self, gint64 channel, gint64 sample)
{
  float value = ((const float *)self->samples->data)[locate(self, channel, sample)];

  return isfinite(value) ? (Extremes){value, value} : (Extremes){INFINITY, -INFINITY, TRUE};
}

/* Of the samples from @first to before @end. */
static Extremes
find_extremes(const Waveform *self, int channel, gint64 first, gint64 end, gboolean uses_blocks)
{
  Extremes all = {INFINITY, -INFINITY};

  for (gint64 at = first; at < end;) {
    gboolean is_block = uses_blocks && at % BLOCK == 0 && at + BLOCK <= end;
    Extremes part = is_block ? self->blocks[channel * self->n_blocks + at / BLOCK]
                             : read_sample(self, channel, at);

    all = (Extremes){MIN(all.low, part.low), MAX(all.high, part.high),
                     all.has_fault || part.has_fault};
    at += is_block ? BLOCK : 1;
  }
  return all;
}

/* Sample i covers the positions from i to i + 1. */
static double
position_at(const Waveform *self, const BurinSheet *sheet, double x)
{
  const BurinChart *chart = &self->chart;

  return (chart->from + (chart->to - chart->from) * x / sheet->width) *
         (double)self->layout.n_samples;
}

static gint64
sample_at(const Waveform *self, const BurinSheet *sheet, double x)
{
  return CLAMP((gint64)position_at(self, sheet, x), 0, self->layout.n_samples - 1);
}

static double
x_of(const Waveform *self, const BurinSheet *sheet, double position)
{
  const BurinChart *chart = &self->chart;

  return (position / (double)self->layout.n_samples - chart->from) / (chart->to - chart->from) *
         sheet->width;
}

static double
lane_height(const Waveform *self, const BurinSheet *sheet)
{
  return MAX(sheet->height - AXIS_HEIGHT, 1) / self->layout.n_channels;
}

static double
y_of(const Waveform *self, const BurinSheet *sheet, gint64 channel, double value)
{
  return ((double)channel + 0.5 - 0.45 * value / self->peak) * lane_height(self, sheet);
}

static void
draw_axis(const Waveform *self, const BurinSheet *sheet)
{
  double unit = MAX(self->rate, 1);
  double first = position_at(self, sheet, 0) / unit;
  double last = position_at(self, sheet, sheet->width) / unit;
  double step = burin_round_step(MAX(last - first, 1 / unit), sheet->width / TICK_SPACING);
  double base = sheet->height - AXIS_HEIGHT;

  if (self->rate == 0)
    step = MAX(step, 1);
  for (gint64 tick = (gint64)ceil(first / step); (double)tick * step <= last; tick++) {
    char figure[G_ASCII_DTOSTR_BUF_SIZE];
    double x = round(x_of(self, sheet, (double)tick * step * unit));

    g_ascii_formatd(figure, sizeof figure, "%.10g", (double)tick * step);

    g_autofree char *text = self->rate != 0 ? g_strdup_printf(_("%s s"), figure) : g_strdup(figure);
    burin_sheet_fill(sheet, x, 0, 1, sheet->height, sheet->theme->border, 0.6);
    /* Part of a number would read as another. */
    if (x + TICK_SPACING / 2 < sheet->width)
      burin_sheet_text(sheet, text, x + 4, base + AXIS_HEIGHT / 2, 0, TICK_SPACING,
                       sheet->theme->faint_text);
  }
}

static void
draw_lane(const Waveform *self, const BurinSheet *sheet, int channel)
{
  const BurinTheme *theme = sheet->theme;
  double height = lane_height(self, sheet);
  double sample_width = x_of(self, sheet, 1) - x_of(self, sheet, 0);

  burin_sheet_fill(sheet, 0, round(y_of(self, sheet, channel, 0)), sheet->width, 1, theme->border,
                   1);
  for (int x = 0; x < sheet->width; x++) {
    /* Each column includes the next one's first sample, which joins them into a line. */
    Extremes column = find_extremes(self, channel, sample_at(self, sheet, x),
                                    sample_at(self, sheet, x + 1) + 1, TRUE);
    double top = y_of(self, sheet, channel, column.high);
    double thickness = sample_width >= PIXELS_FOR_DOTS ? 2 : 1;

    if (column.has_fault)
      burin_sheet_fill(sheet, x, channel * height, 1, height, theme->error, 1);
    else
      burin_sheet_fill(sheet, x, top - thickness / 2, 1,
                       y_of(self, sheet, channel, column.low) - top + thickness, theme->accent, 1);
  }

  g_autofree char *peak = burin_format_figure(self->peak);
  g_autofree char *range = g_strconcat("±", peak, NULL);
  burin_sheet_text(sheet, range, 4, channel * height + BURIN_CHART_LINE / 2, 0, TICK_SPACING,
                   theme->faint_text);
}

static void
draw(BurinChart *chart, const BurinSheet *sheet)
{
  const Waveform *self = (Waveform *)chart;

  draw_axis(self, sheet);
  for (int channel = 0; channel < self->layout.n_channels; channel++)
    draw_lane(self, sheet, channel);
  if (chart->selected >= 0) {
    gint64 sample = chart->selected / self->layout.sample_step % self->layout.n_samples;

    burin_sheet_fill(sheet, x_of(self, sheet, (double)sample), 0, 2, sheet->height - AXIS_HEIGHT,
                     sheet->theme->text, 1);
  }
}

/* A column stands for many samples. The one worth going to is a fault, or else the loudest. */
static gint64
find_spot(BurinChart *chart, const BurinSheet *sheet, double x, double y)
{
  const Waveform *self = (Waveform *)chart;
  gint64 channel = (gint64)floor(y / lane_height(self, sheet));
  gint64 loudest = sample_at(self, sheet, floor(x));
  gint64 last = sample_at(self, sheet, floor(x) + 1);

  if (channel < 0 || channel >= self->layout.n_channels)
    return -1;
  for (gint64 at = loudest + 1; at <= last; at++)
    if (fabsf(read_sample(self, channel, at).low) > fabsf(read_sample(self, channel, loudest).low))
      loudest = at;
  return channel * self->layout.n_samples + loudest;
}

static BurinSpot
describe_spot(BurinChart *chart, const BurinSheet *sheet, gint64 index)
{
  const Waveform *self = (Waveform *)chart;
  gint64 channel = index / self->layout.n_samples;
  gint64 sample = index % self->layout.n_samples;
  gint64 element = locate(self, channel, sample);
  double value = ((const float *)self->samples->data)[element];
  g_autofree char *position = burin_tensor_dup_position(self->samples, element);
  g_autofree char *figure = burin_format_figure(value);
  GString *text = g_string_new(NULL);

  g_string_printf(text, "%s = %s", position, figure);
  if (self->rate != 0) {
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd(seconds, sizeof seconds, "%.5f", (double)sample / self->rate);
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("%s s"), seconds);
  }
  return (BurinSpot){
      .text = g_string_free(text, FALSE),
      .target = element,
      .x = x_of(self, sheet, (double)sample + 0.5),
      .y = y_of(self, sheet, channel, isfinite(value) ? value : 0),
      .place = ((double)sample + 0.5) / (double)self->layout.n_samples,
  };
}

static void
clear(BurinChart *chart)
{
  burin_tensor_unref(((Waveform *)chart)->samples);
  g_free(((Waveform *)chart)->blocks);
}

BurinChart *
burin_waveform_new(BurinTensor *tensor, GError **error)
{
  BurinSoundLayout layout;
  BurinTensor *samples = burin_sound_find_layout(tensor, &layout, error)
                             ? burin_tensor_convert(tensor, BURIN_DTYPE_FLOAT32, error)
                             : NULL;
  if (samples == NULL)
    return NULL;

  Waveform *self = burin_chart_alloc(sizeof *self, (BurinChart){.draw = draw,
                                                                .find_spot = find_spot,
                                                                .describe_spot = describe_spot,
                                                                .clear = clear,
                                                                .title = _("Waveform"),
                                                                .n_spots = tensor->count,
                                                                .zooms = TRUE});
  self->samples = samples;
  self->layout = layout;
  self->n_blocks = (layout.n_samples + BLOCK - 1) / BLOCK;
  self->blocks = g_new(Extremes, self->n_blocks * layout.n_channels);
  for (int channel = 0; channel < layout.n_channels; channel++) {
    for (gint64 i = 0; i < self->n_blocks; i++) {
      Extremes block =
          find_extremes(self, channel, i * BLOCK, MIN((i + 1) * BLOCK, layout.n_samples), FALSE);

      self->blocks[channel * self->n_blocks + i] = block;
      self->peak = fmax(self->peak, fmaxf(block.high, -block.low));
    }
  }
  if (self->peak == 0)
    self->peak = 1;
  return &self->chart;
}

void
burin_waveform_set_rate(BurinChart *chart, guint32 rate)
{
  ((Waveform *)chart)->rate = rate;
}
