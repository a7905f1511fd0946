/* A slice as a heatmap, as tiles or in colours. Each pixel on screen samples one element, so the
 * cost does not grow with the tensor. */

#include "charts/burin-slice.h"

#include "charts/burin-chart-private.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define LEGEND_ROOM 96.0
#define LARGEST_CELL 48.0
#define MOST_TILES 4096
#define TILE_GAP 2

static const BurinColour nan_colour = 0xff00ff, infinity_colour = 0x00e060;

typedef struct {
  BurinChart chart;
  BurinSlice slice;
  BurinStats stats;
  BurinPictureKind kind;
  int channel_axis;
  gint64 channel_stride, n_tiles;
} Picture;

/* In pixels. A heatmap is a single tile. */
typedef struct {
  int tile_width, tile_height, across, width, height;
} PictureSize;

static PictureSize
make_frame(const Picture *self, const BurinSheet *sheet)
{
  double rows = (double)burin_slice_get_size(&self->slice, BURIN_DOWN);
  double columns = (double)burin_slice_get_size(&self->slice, BURIN_ACROSS);
  double width = MAX(sheet->width - 2 * BURIN_CHART_MARGIN - LEGEND_ROOM, 1);
  double height = MAX(sheet->height - 2 * BURIN_CHART_MARGIN, 1);
  double scale = 0;
  PictureSize frame = {.across = 1};
  for (int across = 1; across <= self->n_tiles; across++) {
    double down = ceil((double)self->n_tiles / across);
    double fit = MIN((width / across - TILE_GAP) / columns, (height / down - TILE_GAP) / rows);
    frame.across = fit > scale ? across : frame.across;
    scale = MAX(scale, fit);
  }
  gboolean stretches = self->kind == BURIN_PICTURE_HEATMAP;
  frame.tile_width = (int)MAX(1, stretches ? MIN(width, columns * LARGEST_CELL)
                                           : columns * MIN(scale, LARGEST_CELL));
  frame.tile_height =
      (int)MAX(1, stretches ? MIN(height, rows * LARGEST_CELL) : rows * MIN(scale, LARGEST_CELL));
  frame.width = frame.across * (frame.tile_width + TILE_GAP) - TILE_GAP;
  frame.height =
      (int)((self->n_tiles + frame.across - 1) / frame.across) * (frame.tile_height + TILE_GAP) -
      TILE_GAP;
  return frame;
}

typedef struct {
  gint64 tile, row, column;
} PictureCell;

/* Its tile is -1 between the tiles. */
static PictureCell
find_cell(const Picture *self, const PictureSize *frame, int x, int y)
{
  int inner_x = x % (frame->tile_width + TILE_GAP);
  int inner_y = y % (frame->tile_height + TILE_GAP);
  gint64 tile =
      y / (frame->tile_height + TILE_GAP) * frame->across + x / (frame->tile_width + TILE_GAP);
  if (inner_x >= frame->tile_width || inner_y >= frame->tile_height || tile >= self->n_tiles)
    return (PictureCell){.tile = -1};
  return (PictureCell){
      tile, inner_y * burin_slice_get_size(&self->slice, BURIN_DOWN) / frame->tile_height,
      inner_x * burin_slice_get_size(&self->slice, BURIN_ACROSS) / frame->tile_width};
}

/* The element's index, or -1. */
static gint64
locate_cell(const Picture *self, PictureCell cell)
{
  if (cell.tile < 0)
    return -1;
  return cell.tile * self->channel_stride + burin_slice_locate(&self->slice, cell.row, cell.column);
}

static gboolean
diverges(const Picture *self)
{
  return self->stats.minimum < 0 && self->stats.maximum > 0;
}

/* With both signs, zero is the middle. */
static void
get_range(const Picture *self, double *low, double *high)
{
  *high = diverges(self) ? MAX(self->stats.maximum, -self->stats.minimum) : self->stats.maximum;
  *low = diverges(self) ? -*high : self->stats.minimum;
}

static BurinColour
shade(const Picture *self, double place)
{
  static const BurinColour rising[] = {0x16123a, 0x35509a, 0x1f9a8c, 0x8fd05a, 0xfbf3a0};
  static const BurinColour two_sided[] = {0x12306e, 0x5b9bd5, 0xf4f3f0, 0xe8825a, 0x7c1020};
  const BurinColour *stops = diverges(self) ? two_sided : rising;
  double scaled = (place > 0 ? MIN(place, 1) : 0) * 4;
  int stop = MIN((int)scaled, 3);
  return burin_colour_mix(stops[stop], stops[stop + 1], scaled - stop);
}

static BurinColour
colour_of(const Picture *self, gint64 flat)
{
  double value = burin_tensor_get_double(self->slice.tensor, flat);
  double low;
  double high;
  if (!isfinite(value))
    return isnan(value) ? nan_colour : infinity_colour;
  if (self->kind != BURIN_PICTURE_COLOURS) {
    get_range(self, &low, &high);
    return shade(self, (value - low) / (high - low));
  }

  /* Pictures within 0 to 1 or 0 to 255 keep their tones; normalised ones are stretched. */
  gboolean is_plain = self->stats.minimum >= 0 && self->stats.maximum <= 255 &&
                      (self->stats.maximum <= 1 || self->stats.maximum > 32);
  low = is_plain ? 0 : self->stats.minimum;
  if (!is_plain)
    high = self->stats.maximum;
  else if (self->stats.maximum <= 1)
    high = 1;
  else
    high = 255;
  BurinColour colour = 0;
  for (int channel = 0; channel < 3; channel++) {
    value = burin_tensor_get_double(self->slice.tensor, flat + channel * self->channel_stride);
    double tone = (value - low) / (high - low);
    colour = colour << 8 | (tone > 0 ? (guint)lround(MIN(tone, 1) * 255) : 0);
  }
  return colour;
}

static void
draw_legend(const Picture *self, const BurinSheet *sheet, double x)
{
  const struct {
    gint64 count;
    const char *label;
    BurinColour colour;
  } specials[] = {{self->stats.nans, "NaN", nan_colour},
                  {self->stats.infinities, "±∞", infinity_colour}};
  double top = BURIN_CHART_MARGIN;
  double bottom = MIN(sheet->height - BURIN_CHART_MARGIN, 300);
  double low;
  double high;
  for (gsize i = 0; i < G_N_ELEMENTS(specials); i++) {
    if (specials[i].count == 0)
      continue;
    burin_sheet_fill(sheet, x, bottom - 12, 12, 12, specials[i].colour, 1);
    burin_sheet_text(sheet, specials[i].label, x + 17, bottom - 6, 0, 70, sheet->theme->text);
    bottom -= BURIN_CHART_LINE;
  }
  if (self->kind == BURIN_PICTURE_COLOURS || isnan(self->stats.minimum))
    return;
  get_range(self, &low, &high);
  for (int y = 0; y < bottom - top; y++)
    burin_sheet_fill(sheet, x, top + y, 12, 1.5, shade(self, 1 - y / (bottom - top)), 1);
  for (int tick = 0; tick <= 2; tick++) {
    g_autofree char *text = burin_format_figure(high / 2 * (2 - tick) + low / 2 * tick);
    burin_sheet_text(sheet, text, x + 17, top + 5 + (bottom - top - 10) * tick / 2, 0, 70,
                     sheet->theme->text);
  }
}

static const char *
find_obstacle(const Picture *self)
{
  if (self->slice.tensor->count == 0 || self->slice.tensor->dtype == BURIN_DTYPE_STRING)
    return _("There are no numbers to draw.");
  if (self->kind == BURIN_PICTURE_COLOURS && self->channel_axis < 0)
    return _("An image needs an axis of 3 or 4 colours, besides its rows and columns.");
  return NULL;
}

static void
draw(BurinChart *chart, const BurinSheet *sheet)
{
  const Picture *self = (Picture *)chart;
  if (find_obstacle(self) != NULL) {
    burin_sheet_text(sheet, find_obstacle(self), sheet->width / 2, sheet->height / 2, 0.5,
                     sheet->width, sheet->theme->faint_text);
    return;
  }

  PictureSize frame = make_frame(self, sheet);
  cairo_surface_t *image =
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, frame.width, frame.height);
  for (int y = 0; y < cairo_image_surface_get_height(image); y++) {
    guint32 *row = (guint32 *)(cairo_image_surface_get_data(image) +
                               y * cairo_image_surface_get_stride(image));
    gint64 previous = -1;
    for (int x = 0; x < frame.width; x++) {
      gint64 flat = locate_cell(self, find_cell(self, &frame, x, y));
      if (flat < 0)
        row[x] = 0;
      else if (flat == previous)
        row[x] = row[x - 1];
      else
        row[x] = 0xff000000 | colour_of(self, flat);
      previous = flat;
    }
  }
  cairo_surface_mark_dirty(image);
  cairo_set_source_surface(sheet->cr, image, BURIN_CHART_MARGIN, BURIN_CHART_MARGIN);
  cairo_pattern_set_filter(cairo_get_source(sheet->cr), CAIRO_FILTER_NEAREST);
  cairo_paint(sheet->cr);
  cairo_surface_destroy(image);
  draw_legend(self, sheet, frame.width + 2 * BURIN_CHART_MARGIN);
}

static gint64
find_spot(BurinChart *chart, const BurinSheet *sheet, double x, double y)
{
  const Picture *self = (Picture *)chart;
  if (chart->n_spots == 0)
    return -1;
  PictureSize frame = make_frame(self, sheet);
  x -= BURIN_CHART_MARGIN;
  y -= BURIN_CHART_MARGIN;
  if (x < 0 || y < 0 || x >= frame.width || y >= frame.height)
    return -1;
  PictureCell cell = find_cell(self, &frame, (int)x, (int)y);
  if (cell.tile < 0)
    return -1;
  return (cell.tile * burin_slice_get_size(&self->slice, BURIN_DOWN) + cell.row) *
             chart->spots_per_row +
         cell.column;
}

static BurinSpot
describe_spot(BurinChart *chart, const BurinSheet *sheet, gint64 index)
{
  const Picture *self = (Picture *)chart;
  PictureSize frame = make_frame(self, sheet);
  gint64 n_rows = burin_slice_get_size(&self->slice, BURIN_DOWN);
  gint64 n_columns = chart->spots_per_row;
  PictureCell cell = {index / n_columns / n_rows, index / n_columns % n_rows, index % n_columns};
  gint64 flat = locate_cell(self, cell);
  gint64 left = cell.tile % frame.across * (frame.tile_width + TILE_GAP);
  gint64 top = cell.tile / frame.across * (frame.tile_height + TILE_GAP);
  g_autofree char *position = burin_tensor_dup_position(self->slice.tensor, flat);
  GString *tip = g_string_new(position);
  for (int channel = 0; channel < (self->kind == BURIN_PICTURE_COLOURS ? 3 : 1); channel++) {
    g_string_append(tip, channel == 0 ? " = " : ", ");
    burin_tensor_append_element(self->slice.tensor, flat + channel * self->channel_stride, tip);
  }
  return (BurinSpot){
      .text = g_string_free(tip, FALSE),
      .target = flat,
      .x = BURIN_CHART_MARGIN + (double)left +
           ((double)cell.column + 0.5) * frame.tile_width / (double)n_columns,
      .y = BURIN_CHART_MARGIN + (double)top +
           ((double)cell.row + 0.5) * frame.tile_height / (double)n_rows,
  };
}

static void
clear(BurinChart *chart)
{
  burin_tensor_unref(((Picture *)chart)->slice.tensor);
}

static void
spread_channels(Picture *self)
{
  const BurinTensor *tensor = self->slice.tensor;
  for (int axis = self->channel_axis + 1; axis < tensor->rank; axis++)
    self->channel_stride *= tensor->dims[axis];
  /* Tiles start at the held index, which is how those past the limit are reached. */
  if (self->kind == BURIN_PICTURE_TILES)
    self->n_tiles =
        MIN(tensor->dims[self->channel_axis] - self->slice.index[self->channel_axis], MOST_TILES);
  else
    self->slice.index[self->channel_axis] = 0;
}

BurinChart *
burin_picture_new(const BurinSlice *slice, const BurinStats *stats, BurinPictureKind kind)
{
  Picture *self = burin_chart_alloc(sizeof *self, (BurinChart){
                                                      .draw = draw,
                                                      .find_spot = find_spot,
                                                      .describe_spot = describe_spot,
                                                      .title = _("Picture of the tensor"),
                                                      .clear = clear,
                                                  });
  BurinTensor *tensor = burin_tensor_ref(slice->tensor);
  self->slice = *slice;
  self->stats = *stats;
  self->kind = kind;
  self->n_tiles = self->channel_stride = 1;
  self->channel_axis = kind == BURIN_PICTURE_HEATMAP
                           ? -1
                           : burin_slice_find_channels(slice, kind == BURIN_PICTURE_COLOURS);
  if (self->channel_axis >= 0 && tensor->count > 0)
    spread_channels(self);
  self->chart.spots_per_row = burin_slice_get_size(slice, BURIN_ACROSS);
  if (find_obstacle(self) == NULL)
    self->chart.n_spots =
        self->n_tiles * burin_slice_get_size(slice, BURIN_DOWN) * self->chart.spots_per_row;
  return &self->chart;
}
