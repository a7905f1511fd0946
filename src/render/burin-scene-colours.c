/* Colours a scene by operator or by precision, and lists what its colours and signs mean. */
#include "render/burin-scene-colours.h"

#include "render/burin-badges.h"
#include "render/burin-draw-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Of 255, so that one float node among hundreds still shows in the bar. */
#define LEAST_SHARE 8

typedef struct {
  guint counts[BURIN_N_ARITHMETICS];
  guint total;
  BurinArithmetic widest;
  BurinArithmetic widest_product;
} ArithmeticTally;

static gboolean
colours_by_precision(const BurinScene *scene)
{
  return (scene->view->show & BURIN_SHOW_PRECISION) != 0;
}

static void
give_shares(BurinScene *scene, BurinItem *item, const ArithmeticTally *tally)
{
  guint8 shares[BURIN_MAX_SHARES] = {0};

  for (int a = 0; a < BURIN_N_ARITHMETICS; a++)
    if (tally->counts[a] > 0)
      shares[a] = MAX(LEAST_SHARE, floor(255.0 * tally->counts[a] / tally->total));
  item->shares =
      (guint8 *)g_string_chunk_insert_len(scene->text, (const char *)shares, sizeof shares);
  item->arithmetic =
      tally->widest_product != BURIN_ARITHMETIC_NONE ? tally->widest_product : tally->widest;
}

void
burin_scene_sum_up_arithmetic(BurinScene *scene)
{
  if (!colours_by_precision(scene))
    return;

  g_autofree ArithmeticTally *tallies = g_new0(ArithmeticTally, scene->items->len + 1);

  for (guint id = 0; id < scene->n_ids; id++) {
    int index = scene->item_of[id];
    gpointer node = burin_model_lookup(scene->model, id);

    if (index < 0 || burin_scene_item(scene, index)->shares == NULL || !BURIN_IS_NODE(node))
      continue;

    BurinArithmetic arithmetic = burin_node_get_arithmetic(node, scene->analysis);
    ArithmeticTally *tally = &tallies[index];

    if (arithmetic == BURIN_ARITHMETIC_NONE || arithmetic == BURIN_ARITHMETIC_CONVERSION)
      continue;
    tally->counts[arithmetic]++;
    tally->total++;
    tally->widest = MAX(tally->widest, arithmetic);
    if (burin_node_multiplies_matrices(node))
      tally->widest_product = MAX(tally->widest_product, arithmetic);
  }
  for (guint i = 0; i < scene->items->len; i++)
    if (burin_scene_item(scene, i)->shares != NULL)
      give_shares(scene, burin_scene_item(scene, i), &tallies[i]);
}

BurinColour
burin_scene_get_share_colour(const BurinScene *scene, int index, const BurinTheme *theme)
{
  return colours_by_precision(scene) ? burin_theme_get_arithmetic_colour(theme, index)
                                     : burin_theme_get_category_colour(theme, index);
}

const char *
burin_scene_get_share_label(const BurinScene *scene, int index)
{
  return colours_by_precision(scene) ? burin_arithmetic_get_label(index)
                                     : burin_category_get_label(index);
}

static BurinColour
get_minor_colour(const BurinTheme *theme)
{
  return burin_colour_mix(theme->faint_text, theme->background, 0.3);
}

/* Its place among the shares. */
static int
get_kind_of_node(const BurinScene *scene, const BurinItem *item)
{
  return colours_by_precision(scene) ? (int)item->arithmetic : (int)item->category;
}

BurinColour
burin_scene_get_item_colour(const BurinScene *scene, const BurinItem *item, const BurinTheme *theme)
{
  switch (item->kind) {
  case BURIN_ITEM_INPUT:
    return theme->input;
  case BURIN_ITEM_OUTPUT:
    return theme->output;
  case BURIN_ITEM_MISSING:
    return theme->error;
  case BURIN_ITEM_WEIGHT:
  case BURIN_ITEM_OUTER:
    return theme->faint_text;
  case BURIN_ITEM_NOTE:
    return burin_colour_mix(theme->note, theme->text, 0.25);
  case BURIN_ITEM_NODE:
    return item->minor ? get_minor_colour(theme)
                       : burin_scene_get_share_colour(scene, get_kind_of_node(scene, item), theme);
  default:
    return item->arithmetic != BURIN_ARITHMETIC_NONE
               ? burin_theme_get_arithmetic_colour(theme, item->arithmetic)
               : theme->group;
  }
}

/* What the boxes on view have among them. */
typedef struct {
  gboolean kinds[BURIN_MAX_SHARES];
  guint item_kinds; /* a bit for each BurinItemKind */
  guint flags;
  gboolean has_minor_nodes;
  gboolean has_differences;
} Contents;

static void
add_contents(Contents *self, const BurinPainter *painter, int index)
{
  const BurinItem *item = burin_scene_item(painter->scene, index);
  gboolean has_own_colour = item->kind == BURIN_ITEM_NODE && (painter->heat == NULL || item->open);

  self->item_kinds |= 1 << item->kind;
  self->flags |= painter->flags[index];
  self->has_differences |= item->differs;
  if (has_own_colour && item->minor)
    self->has_minor_nodes = TRUE;
  else if (has_own_colour)
    self->kinds[get_kind_of_node(painter->scene, item)] = TRUE;
  for (int i = 0; item->shares != NULL && i < BURIN_MAX_SHARES; i++)
    self->kinds[i] |= item->shares[i] > 0;
}

static void
add_heat(BurinLegend *legend, const BurinPainter *painter)
{
  const BurinMarks *marks = painter->marks;
  g_autofree char *highest = burin_marks_format_heat(marks, painter->hottest);

  burin_legend_add_heading(legend, marks->heat_title != NULL ? marks->heat_title : _("Heat"));
  burin_legend_add_ramp(legend, highest);
}

static void
add_kinds(BurinLegend *legend, const BurinScene *scene, const Contents *contents)
{
  const char *heading = colours_by_precision(scene) ? _("Precision") : _("Operators");

  for (int i = 0; i < BURIN_MAX_SHARES; i++) {
    if (!contents->kinds[i])
      continue;
    burin_legend_add_heading(legend, heading);
    burin_legend_add_swatch(legend, burin_scene_get_share_colour(scene, i, legend->theme),
                            burin_scene_get_share_label(scene, i));
  }
  if (contents->has_minor_nodes)
    burin_legend_add_outline(legend, get_minor_colour(legend->theme), _("Shape arithmetic"));
}

static void
add_values(BurinLegend *legend, const BurinScene *scene, const Contents *contents)
{
  const BurinTheme *theme = legend->theme;

  if (contents->item_kinds & 1 << BURIN_ITEM_INPUT)
    burin_legend_add_outline(legend, theme->input, _("Input"));
  if (contents->item_kinds & 1 << BURIN_ITEM_OUTPUT)
    burin_legend_add_outline(legend, theme->output, _("Output"));
  if (contents->item_kinds & 1 << BURIN_ITEM_MISSING)
    burin_legend_add_outline(legend, theme->error, _("Undefined"));
  for (guint i = 0; i < scene->badges->len; i++) {
    if (((BurinBadge *)scene->badges->pdata[i])->text == NULL)
      continue;
    burin_legend_add_outline(legend,
                             burin_theme_get_category_colour(theme, BURIN_CATEGORY_QUANTIZATION),
                             _("Quantised: type · scale"));
    break;
  }
  if (scene->layout->tags->len > 0)
    burin_legend_add_outline(legend, theme->faint_text, _("Connectors: a hue for each value"));
}

static void
add_signs(BurinLegend *legend, guint flags)
{
  const BurinTheme *theme = legend->theme;
  const struct {
    guint flags;
    BurinColour colour;
    const char *sign;
    const char *label;
  } signs[] = {
      {BURIN_MARK_ADDED, theme->success, "+", _("Added")},
      {BURIN_MARK_REMOVED, theme->error, "-", _("Removed")},
      {BURIN_MARK_CHANGED, theme->warning, "~", _("Changed")},
      {BURIN_MARK_ERROR | BURIN_MARK_FAILED, theme->error, "×", _("Error")},
      {BURIN_MARK_WARNING, theme->warning, "!", _("Warning")},
      {BURIN_MARK_BREAKPOINT, theme->error, "·", _("Breakpoint")},
      {BURIN_MARK_DONE, theme->success, "✓", _("Has run")},
      {BURIN_MARK_CURRENT, theme->warning, NULL, _("Paused here")},
      {BURIN_MARK_FOUND, theme->warning, NULL, _("Found")},
  };

  for (guint i = 0; i < G_N_ELEMENTS(signs); i++) {
    if (!(flags & signs[i].flags))
      continue;
    burin_legend_add_heading(legend, _("Marks"));
    if (signs[i].sign != NULL)
      burin_legend_add_sign(legend, signs[i].colour, signs[i].sign, signs[i].label);
    else
      burin_legend_add_outline(legend, signs[i].colour, signs[i].label);
  }
}

BurinLegend *
burin_scene_dup_legend(const BurinScene *scene, const BurinRect *area, const BurinTheme *theme,
                       const BurinMarks *marks)
{
  g_auto(BurinPainter) painter = {.scene = scene, .theme = theme, .marks = marks};
  BurinLegend *legend = burin_legend_new(theme);
  Contents contents = {0};

  burin_painter_resolve_marks(&painter);
  for (guint i = 0; i < scene->items->len; i++)
    if (area == NULL || burin_rect_intersects(area, burin_scene_rect(scene, i)))
      add_contents(&contents, &painter, i);
  for (guint i = 0; i < scene->badges->len; i++)
    contents.flags |= burin_badge_get_flags(scene->badges->pdata[i], marks);
  add_kinds(legend, scene, &contents);
  add_values(legend, scene, &contents);
  if (painter.heat != NULL)
    add_heat(legend, &painter);
  add_signs(legend, contents.flags);
  if (contents.has_differences)
    burin_legend_add_sign(legend, theme->group, "≠", _("Differs from most layers"));
  return legend;
}
