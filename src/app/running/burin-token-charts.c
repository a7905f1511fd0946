/* Draws logits as the likeliest words, and tokens around a heatmap. */
#include "app/running/burin-token-charts.h"

#include "charts/burin-chart-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define BAR_COLOUR 0x3468c0
#define ROW_LABEL_WIDTH 84.0
#define LEAST_ROW_HEIGHT 11.0
#define LEAST_COLUMN_WIDTH 22.0

gboolean
burin_slice_is_one_prediction(const BurinSlice *slice, const BurinTokenAxes *axes)
{
  if (axes == NULL || axes->vocabulary_axis < 0)
    return FALSE;

  int direction = slice->axes[BURIN_DOWN] == axes->vocabulary_axis ? BURIN_DOWN : BURIN_ACROSS;

  return slice->axes[direction] == axes->vocabulary_axis &&
         burin_slice_get_size(slice, !direction) == 1;
}

/* NaN comes first, since a greedy step may well take it, and it is never to be overlooked. */
static int
compare_scores(gconstpointer a, gconstpointer b, gpointer scores)
{
  double first = ((const double *)scores)[*(const gint64 *)a];
  double second = ((const double *)scores)[*(const gint64 *)b];

  if (isnan(first) || isnan(second))
    return !!isnan(second) - !!isnan(first);
  return (first < second) - (first > second);
}

static char *
dup_word_title(const BurinSlice *slice, const BurinTokenAxes *axes)
{
  g_autofree char *token = burin_axis_labels_dup(&axes->labels, slice->index, axes->position_axis);

  return token != NULL ? g_strdup_printf(_("The likeliest words, at the token “%s”"), token)
                       : g_strdup(_("The likeliest words"));
}

static void
add_word(BurinChart *chart, const BurinTokenAxes *axes, gint64 id, gint64 flat, double score,
         double probability)
{
  g_autofree char *token = burin_tokenizer_dup_label(axes->tokenizer, id);
  g_autofree char *value = burin_format_figure(score);
  g_autofree char *percent = burin_format_figure(100 * probability);
  BurinBar bar = {
      /* A model may have more rows than its tokenizer has tokens. */
      .label =
          token != NULL ? g_strdup(token) : g_strdup_printf(_("no token (%lld)"), (long long)id),
      .target = flat,
      .amounts = {probability},
      .figures = {isnan(probability) ? g_strdup(value) : g_strconcat(percent, " %", NULL)},
      .colours = {BAR_COLOUR},
  };

  bar.tip = g_strdup_printf(_("%s: %s, id %lld, value %s"), bar.label,
                            isnan(probability) ? _("no probability") : bar.figures[0],
                            (long long)id, value);
  burin_bar_chart_add(chart, bar);
}

BurinChart *
burin_word_chart_new(const BurinSlice *slice, const BurinTokenAxes *axes, guint count)
{
  gint64 size = slice->tensor->dims[axes->vocabulary_axis];
  gint64 first = burin_slice_locate(slice, 0, 0);
  g_autofree double *scores = g_new0(double, size);
  g_autofree gint64 *order = g_new0(gint64, size);

  /* The vocabulary is the last axis. */
  for (gint64 id = 0; id < size; id++) {
    scores[id] = burin_tensor_get_double(slice->tensor, first + id);
    order[id] = id;
  }
  g_qsort_with_data(order, (int)size, sizeof *order, compare_scores, scores);

  double highest = scores[order[0]];
  double sum = 0;

  for (gint64 id = 0; id < size; id++)
    sum += exp(scores[id] - highest);

  g_autofree char *title = dup_word_title(slice, axes);
  BurinChart *chart = burin_bar_chart_new(title, NULL, FALSE);

  for (gint64 rank = 0; rank < MIN(size, count); rank++) {
    gint64 id = order[rank];

    add_word(chart, axes, id, first + id, scores[id],
             axes->holds_probabilities ? scores[id] : exp(scores[id] - highest) / sum);
  }
  return chart;
}

typedef struct {
  BurinChart chart;
  BurinChart *picture; /* which keeps the slice's tensor */
  BurinSlice slice;
  BurinTokenAxes *axes;
  double left, top; /* the room for the tokens */
} TokenPicture;

static BurinSheet
make_inner_sheet(const TokenPicture *self, const BurinSheet *sheet)
{
  return (BurinSheet){sheet->cr, sheet->theme, sheet->width - self->left,
                      sheet->height - self->top};
}

/* The middle of a row or a column, on the inner sheet. */
static double
find_middle(const TokenPicture *self, const BurinSheet *inner, int direction, gint64 place)
{
  gint64 index = direction == BURIN_DOWN ? place * self->picture->spots_per_row : place;
  BurinSpot spot = self->picture->describe_spot(self->picture, inner, index);

  g_free(spot.text);
  return direction == BURIN_DOWN ? spot.y : spot.x;
}

/* Where they are too dense for all, every so many get their token. */
static void
draw_margin(const TokenPicture *self, const BurinSheet *inner, int direction)
{
  int axis = self->slice.axes[direction];
  gint64 count = burin_slice_get_size(&self->slice, direction);
  /* The first cell starts at the chart's margin. */
  double pitch = 2 * (find_middle(self, inner, direction, 0) - BURIN_CHART_MARGIN);
  double least = direction == BURIN_DOWN ? LEAST_ROW_HEIGHT : LEAST_COLUMN_WIDTH;
  gint64 step = (gint64)ceil((pitch >= least ? least : 2 * least) / pitch);
  BurinSlice place = self->slice;

  if (place.axes[!direction] >= 0)
    place.index[place.axes[!direction]] = -1;
  for (place.index[axis] = 0; place.index[axis] < count; place.index[axis] += step) {
    g_autofree char *label = burin_axis_labels_dup(&self->axes->labels, place.index, axis);
    double middle = find_middle(self, inner, direction, place.index[axis]);

    if (label != NULL && direction == BURIN_DOWN)
      burin_sheet_text(inner, label, BURIN_CHART_MARGIN / 2, middle, 1, self->left,
                       inner->theme->text);
    else if (label != NULL)
      burin_sheet_text(inner, label, middle, 0, 0.5, pitch * (double)step - 2, inner->theme->text);
  }
}

static void
draw(BurinChart *chart, const BurinSheet *sheet)
{
  const TokenPicture *self = (TokenPicture *)chart;
  BurinSheet inner = make_inner_sheet(self, sheet);

  cairo_save(sheet->cr);
  cairo_translate(sheet->cr, self->left, self->top);
  self->picture->draw(self->picture, &inner);
  if (self->left > 0)
    draw_margin(self, &inner, BURIN_DOWN);
  if (self->top > 0)
    draw_margin(self, &inner, BURIN_ACROSS);
  cairo_restore(sheet->cr);
}

static gint64
find_spot(BurinChart *chart, const BurinSheet *sheet, double x, double y)
{
  const TokenPicture *self = (TokenPicture *)chart;
  BurinSheet inner = make_inner_sheet(self, sheet);

  return self->picture->find_spot(self->picture, &inner, x - self->left, y - self->top);
}

static BurinSpot
describe_spot(BurinChart *chart, const BurinSheet *sheet, gint64 index)
{
  const TokenPicture *self = (TokenPicture *)chart;
  BurinSheet inner = make_inner_sheet(self, sheet);
  BurinSpot spot = self->picture->describe_spot(self->picture, &inner, index);
  GString *text = g_string_new(spot.text);

  burin_token_axes_describe(self->axes, &self->slice, spot.target, text);
  g_free(spot.text);
  spot.text = g_string_free(text, FALSE);
  spot.x += self->left;
  spot.y += self->top;
  return spot;
}

static void
clear(BurinChart *chart)
{
  burin_chart_free(((TokenPicture *)chart)->picture);
  burin_token_axes_unref(((TokenPicture *)chart)->axes);
}

static gboolean
runs_along_tokens(const TokenPicture *self, int direction)
{
  int axis = self->slice.axes[direction];

  return burin_axis_labels_cover(&self->axes->labels, axis) && axis != self->axes->vocabulary_axis;
}

BurinChart *
burin_picture_add_tokens(BurinChart *picture, const BurinSlice *slice, BurinTokenAxes *axes,
                         gboolean has_margins)
{
  TokenPicture *self = burin_chart_alloc(sizeof *self, (BurinChart){
                                                           .draw = draw,
                                                           .find_spot = find_spot,
                                                           .describe_spot = describe_spot,
                                                           .clear = clear,
                                                           .title = picture->title,
                                                           .n_spots = picture->n_spots,
                                                           .spots_per_row = picture->spots_per_row,
                                                       });

  self->picture = picture;
  self->slice = *slice;
  self->axes = burin_token_axes_ref(axes);
  has_margins &= picture->n_spots > 0;
  self->left = has_margins && runs_along_tokens(self, BURIN_DOWN) ? ROW_LABEL_WIDTH : 0;
  self->top = has_margins && runs_along_tokens(self, BURIN_ACROSS) ? BURIN_CHART_LINE / 2 : 0;
  return &self->chart;
}
