/* Fills and measures the boxes of folds, and sums up the marks of their layers. */
#include "render/burin-fold-card.h"

#include "analysis/scopes/burin-counterparts.h"
#include "render/burin-font.h"
#include "render/burin-scene-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define LEAST_WIDTH 288
#define STRIP_HEIGHT 16
#define STRIP_GAP 6
#define MAX_NAMED_NODES 5
#define MAX_LABEL_CHARS 40

#define layer_at(fold, i) ((const BurinScope *)(fold)->children->pdata[i])

static void
add_text_row(BurinScene *scene, BurinItem *item, BurinRowKind kind, const char *name,
             const char *text)
{
  burin_card_add_row(scene, item, (BurinRow){.kind = kind, .name = name, .text = text});
}

/* Of a pair, its first or its last layer. */
static char *
dup_end_label(const BurinScope *layer, gboolean last)
{
  const char *plus = strstr(layer->label, BURIN_PAIR_SIGN);

  if (plus == NULL || !layer->parent->of_pairs)
    return g_strdup(layer->label);
  return last ? g_strdup(plus + strlen(BURIN_PAIR_SIGN))
              : g_strndup(layer->label, plus - layer->label);
}

static char *
dup_range(const BurinScope *fold, guint first, guint count)
{
  g_autofree char *start = dup_end_label(layer_at(fold, first), FALSE);
  g_autofree char *end = dup_end_label(layer_at(fold, first + count - 1), TRUE);

  return count == 1 ? g_strdup(layer_at(fold, first)->label) : g_strconcat(start, " … ", end, NULL);
}

static const BurinScope *
find_usual_layer(const BurinScope *fold)
{
  guint i = 0;

  while (layer_at(fold, i)->variant != 0)
    i++;
  return layer_at(fold, i);
}

static void
add_likeness(BurinScene *scene, BurinItem *item)
{
  const BurinScope *fold = item->fold;
  const BurinScope *odd = NULL;
  guint n_odd = 0;
  guint n_kinds = 1;

  for (guint i = 0; i < fold->children->len; i++) {
    n_kinds = MAX(n_kinds, layer_at(fold, i)->variant + 1);
    n_odd += layer_at(fold, i)->variant != 0;
    odd = layer_at(fold, i)->variant != 0 ? layer_at(fold, i) : odd;
  }

  g_autofree char *kinds =
      g_strdup_printf(ngettext("%u of %u, in %u kind", "%u of %u, in %u kinds", n_kinds - 1), n_odd,
                      fold->children->len, n_kinds - 1);

  if (odd == NULL)
    add_text_row(scene, item, BURIN_ROW_TEXT, _("all alike"), "");
  else if (fold->children->len == 2)
    add_text_row(scene, item, BURIN_ROW_DIFFERENCE, _("the two differ"), "");
  else if (n_odd == 1)
    add_text_row(scene, item, BURIN_ROW_DIFFERENCE, _("one differs"), odd->label);
  else
    add_text_row(scene, item, BURIN_ROW_DIFFERENCE, _("some differ"), kinds);
}

static void
add_shown_layer(BurinScene *scene, BurinItem *item)
{
  const BurinScope *shown = layer_at(item->fold, item->first_layer);

  if (shown->variant == 0)
    add_likeness(scene, item);
  else
    add_text_row(scene, item, BURIN_ROW_DIFFERENCE, _("this one differs from"),
                 find_usual_layer(item->fold)->label);
}

static float
get_strip_top(const BurinItem *item)
{
  return BURIN_HEADER_HEIGHT + item->n_rows * BURIN_ROW_HEIGHT + 2 * BURIN_ROW_PADDING;
}

BurinPoint
burin_card_fill_fold(BurinScene *scene, BurinItem *item)
{
  const BurinScope *fold = item->fold;
  g_autofree char *range = dup_range(fold, 0, fold->children->len);

  add_text_row(scene, item, BURIN_ROW_SPREAD, fold->of_pairs ? _("pairs of layers") : _("layers"),
               range);
  if (item->open)
    add_shown_layer(scene, item);
  else
    add_likeness(scene, item);

  BurinPoint size = burin_card_fill_scope(scene, item);

  item->card_width = MAX(size.x, LEAST_WIDTH);
  return (BurinPoint){item->card_width, size.y + STRIP_HEIGHT + STRIP_GAP};
}

BurinPoint
burin_card_fill_hidden_layers(BurinScene *scene, BurinItem *item)
{
  g_autofree char *range = dup_range(item->fold, item->first_layer, item->n_layers);
  g_autofree char *count = g_strdup_printf("×%u", item->n_layers);

  item->title = burin_card_keep(scene, range, MAX_LABEL_CHARS);
  item->caption = burin_card_keep(scene, count, MAX_LABEL_CHARS);
  return burin_card_measure(scene, item);
}

static BurinCounterparts *
compare_layers(const BurinScene *scene, const BurinScope *from, const BurinScope *to)
{
  return burin_counterparts_new(
      g_hash_table_lookup(scene->scopes, burin_node_get_graph(from->nodes->pdata[0])), from, to);
}

void
burin_scene_mark_differences(BurinScene *scene)
{
  for (guint i = 0; i < scene->items->len; i++) {
    const BurinItem *item = burin_scene_item(scene, i);

    if (!item->folds || !item->open || layer_at(item->fold, item->first_layer)->variant == 0)
      continue;

    g_autoptr(BurinCounterparts) counterparts = compare_layers(
        scene, layer_at(item->fold, item->first_layer), find_usual_layer(item->fold));
    const GPtrArray *nodes = burin_counterparts_get_differing(counterparts);

    for (guint n = 0; n < nodes->len; n++) {
      int index = burin_scene_find(scene, burin_object_get_id(nodes->pdata[n]));

      if (index >= 0)
        burin_scene_item(scene, index)->differs = TRUE;
    }
  }
}

BurinRect
burin_scene_get_strip(const BurinScene *scene, int index)
{
  const BurinItem *item = burin_scene_item(scene, index);
  const BurinRect *box = burin_scene_rect(scene, index);
  float margin = BURIN_TEXT_MARGIN + (item->open ? BURIN_STEPPER_WIDTH : 0);

  return (BurinRect){box->x + margin, box->y + get_strip_top(item),
                     (item->open ? item->card_width : box->width) - 2 * margin, STRIP_HEIGHT};
}

int
burin_scene_hit_layer(const BurinScene *scene, int index, BurinPoint point)
{
  const BurinItem *item = burin_scene_item(scene, index);

  if (item->kind == BURIN_ITEM_LAYERS)
    return item->first_layer == 0 ? item->n_layers - 1 : item->first_layer;
  if (!item->folds)
    return -1;

  BurinRect strip = burin_scene_get_strip(scene, index);
  float reach = item->open ? BURIN_STEPPER_WIDTH + BURIN_TEXT_MARGIN : 0;
  float x = point.x - strip.x;
  int n = item->fold->children->len;

  if (point.y < strip.y - 2 || point.y > strip.y + strip.height + 2 || x < -reach ||
      x >= strip.width + reach)
    return -1;
  if (x >= 0 && x < strip.width)
    return MIN(n - 1, floorf(x / strip.width * n));
  return CLAMP((int)item->first_layer + (x < 0 ? -1 : 1), 0, n - 1);
}

static void
add_marks_of(BurinLayerMarks *sum, gpointer object, const BurinMarks *marks, guint mask)
{
  guint id = object != NULL ? burin_object_get_id(object) : G_MAXUINT;

  if (id >= marks->n_ids)
    return;
  sum->flags |= marks->flags[id] & mask;
  sum->heat += marks->heat != NULL ? marks->heat[id] : 0;
}

static void
add_node_marks(BurinLayerMarks *sum, BurinNode *node, const BurinMarks *marks)
{
  BurinGraph *graph;

  add_marks_of(sum, node, marks, ~(guint)BURIN_MARK_DONE);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    add_marks_of(sum, burin_node_get_output(node, i), marks, BURIN_MARKS_OF_VALUES);
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinLayerMarks of_weight = {0};

    add_marks_of(&of_weight, burin_value_find_constant(burin_node_get_input(node, i)), marks,
                 BURIN_MARKS_OF_VALUES);
    sum->flags |= of_weight.flags;
  }
  for (guint g = 0; (graph = burin_node_get_subgraph(node, g)) != NULL; g++)
    BURIN_FOR_EACH (BurinNode, inner, burin_graph_get_nodes(graph))
      add_node_marks(sum, inner, marks);
}

static BurinLayerMarks
sum_up_layer(const BurinScope *layer, const BurinMarks *marks)
{
  BurinLayerMarks sum = {0};

  for (guint i = 0; marks != NULL && i < layer->nodes->len; i++)
    add_node_marks(&sum, layer->nodes->pdata[i], marks);
  if (marks != NULL && g_strcmp0(marks->scope, layer->key) == 0)
    sum.flags |= BURIN_MARK_SELECTED;
  return sum;
}

BurinLayerMarks *
burin_fold_dup_marks(const BurinScope *fold, const BurinMarks *marks)
{
  BurinLayerMarks *all = g_new(BurinLayerMarks, fold->children->len);

  for (guint i = 0; i < fold->children->len; i++)
    all[i] = sum_up_layer(layer_at(fold, i), marks);
  return all;
}

void
burin_fold_describe_heat(const BurinScope *fold, const BurinMarks *marks, char **sum, char **spread)
{
  double total = 0;
  double least = INFINITY;
  double most = 0;

  for (guint i = 0; i < fold->children->len; i++) {
    double heat = sum_up_layer(layer_at(fold, i), marks).heat;

    total += heat;
    least = MIN(least, heat);
    most = MAX(most, heat);
  }

  g_autofree char *total_text = burin_marks_format_heat(marks, total);
  g_autofree char *least_text = burin_marks_format_heat(marks, least);
  g_autofree char *most_text = burin_marks_format_heat(marks, most);

  *sum = g_strconcat("Σ ", total_text, NULL);
  *spread = g_strdup_printf(_("%s – %s each"), least_text, most_text);
}

/* The operators of the nodes in which @from differs from @to. */
static void
append_differing(GString *text, const char *heading, const BurinScene *scene,
                 const BurinScope *from, const BurinScope *to)
{
  g_autoptr(BurinCounterparts) counterparts = compare_layers(scene, from, to);
  const GPtrArray *nodes = burin_counterparts_get_differing(counterparts);

  for (guint i = 0; i < MIN(nodes->len, MAX_NAMED_NODES); i++) {
    g_autofree char *op =
        burin_text_for_display(burin_node_get_op_type(nodes->pdata[i]), MAX_LABEL_CHARS);

    g_string_append_printf(text, "%s%s%s", i == 0 ? "\n" : "", i == 0 ? heading : ", ", op);
  }
  if (nodes->len > MAX_NAMED_NODES)
    g_string_append(text, ", …");
}

char *
burin_scene_describe_layer(const BurinScene *scene, const BurinScope *layer,
                           const BurinMarks *marks)
{
  g_autofree char *label = burin_text_for_display(layer->label, MAX_LABEL_CHARS);
  GString *text = g_string_new(label);

  if (marks != NULL && marks->heat != NULL) {
    g_autofree char *heat = burin_marks_format_heat(marks, sum_up_layer(layer, marks).heat);

    g_string_append_printf(text, " · %s", heat);
  }
  if (layer->variant != 0) {
    const BurinScope *usual = find_usual_layer(layer->parent);
    g_autofree char *other = burin_text_for_display(usual->label, MAX_LABEL_CHARS);
    g_autofree char *there = g_strdup_printf(_("Otherwise in %s: "), other);

    append_differing(text, _("Differs here: "), scene, layer, usual);
    append_differing(text, there, scene, usual, layer);
  }
  return g_string_free(text, FALSE);
}
