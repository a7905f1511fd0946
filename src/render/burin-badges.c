/* Decides which quantise pairs are badges, what those say, and where they lie. */
#include "render/burin-badges.h"

#include "render/burin-font.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define TEXT_PADDING 6
#define GAP 5
#define MAX_LISTED_ELEMENTS 4

BurinNode *
burin_quantise_pair_get_start(const BurinQuantisePair *pair)
{
  return pair->quantise != NULL ? pair->quantise : pair->dequantise;
}

static char *
dup_key(const BurinQuantisePair *pair)
{
  return burin_view_dup_node_key(burin_object_get_id(burin_quantise_pair_get_start(pair)));
}

gboolean
burin_view_unfolds_pair(const BurinView *view, const BurinQuantisePair *pair)
{
  g_autofree char *key = dup_key(pair);

  return burin_view_is_open(view, key, (view->show & BURIN_SHOW_QUANTISE_NODES) != 0);
}

void
burin_view_unfold_pair(BurinView *view, const BurinQuantisePair *pair, gboolean unfolds)
{
  g_autofree char *key = dup_key(pair);

  burin_view_set_open(view, key, unfolds);
}

static gboolean
is_key_of_pair(gpointer key, gpointer open, gpointer model)
{
  gpointer object = burin_model_lookup(model, burin_view_parse_node_key(key));

  return BURIN_IS_NODE(object) && (burin_node_quantises(object) || burin_node_dequantises(object));
}

void
burin_view_forget_pairs(BurinView *view, BurinModel *model)
{
  g_hash_table_foreach_remove(view->choices, is_key_of_pair, model);
}

static void
add_badge(BurinScene *scene, const BurinQuantisePair *pair)
{
  BurinBadge *badge = g_new0(BurinBadge, 1);

  if (scene->badge_of == NULL)
    scene->badge_of = g_new0(BurinBadge *, scene->n_ids);
  badge->pair = *pair;
  g_ptr_array_add(scene->badges, badge);
  scene->badge_of[burin_object_get_id(pair->dequantise)] = badge;
  scene->badge_of[burin_object_get_id(pair->result)] = badge;
  if (pair->quantise != NULL) {
    scene->badge_of[burin_object_get_id(pair->quantise)] = badge;
    scene->badge_of[burin_object_get_id(burin_node_get_output(pair->quantise, 0))] = badge;
  }
}

/* Pairs that share their first node are folded together, and so are checked only once. */
static void
add_pairs_from(BurinScene *scene, BurinNode *node)
{
  BurinValue *input = burin_node_get_input(node, 0);
  BurinQuantisePair pair;

  if (!burin_node_quantises(node) &&
      !(burin_node_dequantises(node) && burin_value_find_constant(input)))
    return;
  if (!burin_node_find_quantise_pair(node, &pair) || burin_view_unfolds_pair(scene->view, &pair))
    return;
  if (pair.quantise == NULL) {
    add_badge(scene, &pair);
    return;
  }

  BurinValue *codes = burin_node_get_output(node, 0);

  for (guint i = 0; i < burin_value_get_n_uses(codes); i++) {
    pair.dequantise = burin_value_get_uses(codes)[i].node;
    pair.result = burin_node_get_output(pair.dequantise, 0);
    add_badge(scene, &pair);
  }
}

void
burin_scene_find_badges(BurinScene *scene)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(scene->model);

  scene->badges = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      add_pairs_from(scene, node);
}

static void
locate_if_lost(BurinScene *scene, gpointer object, int item)
{
  if (object != NULL && scene->item_of[burin_object_get_id(object)] < 0)
    scene->item_of[burin_object_get_id(object)] = item;
}

static void
locate_half(BurinScene *scene, BurinNode *node, int item)
{
  if (node == NULL)
    return;
  locate_if_lost(scene, node, item);
  locate_if_lost(scene, burin_node_get_output(node, 0), item);
  for (guint slot = 1; slot < burin_node_get_n_inputs(node); slot++) {
    BurinValue *parameter = burin_node_get_input(node, slot);

    locate_if_lost(scene, parameter, item);
    locate_if_lost(scene, parameter != NULL ? burin_value_get_producer(parameter) : NULL, item);
  }
}

void
burin_scene_locate_badges(BurinScene *scene)
{
  for (guint i = 0; i < scene->badges->len; i++) {
    const BurinQuantisePair *pair = &((BurinBadge *)scene->badges->pdata[i])->pair;
    int item = burin_scene_find(scene, burin_object_get_id(pair->origin));

    locate_half(scene, pair->quantise, item);
    locate_half(scene, pair->dequantise, item);
  }
}

BurinBadge *
burin_scene_get_badge(const BurinScene *scene, guint id)
{
  return scene->badge_of != NULL && id < scene->n_ids ? scene->badge_of[id] : NULL;
}

BurinBadge *
burin_scene_get_badge_on(const BurinScene *scene, BurinValue *value)
{
  BurinBadge *badge = burin_scene_get_badge(scene, burin_object_get_id(value));

  return badge != NULL && badge->pair.result == value ? badge : NULL;
}

BurinValue *
burin_scene_get_origin(const BurinScene *scene, BurinValue *value)
{
  const BurinBadge *badge = burin_scene_get_badge_on(scene, value);

  return badge != NULL ? badge->pair.origin : value;
}

static BurinDType
get_codes_dtype(const BurinBadge *self, BurinAnalysis *analysis)
{
  const BurinType *type =
      burin_analysis_get_value_type(analysis, burin_node_get_input(self->pair.dequantise, 0));

  return type != NULL ? type->dtype : BURIN_DTYPE_UNDEFINED;
}

static BurinWeight *
get_parameter(const BurinBadge *self, guint slot)
{
  return burin_value_find_weight(burin_node_get_input(self->pair.dequantise, slot));
}

static char *
dup_scale_text(const BurinBadge *self)
{
  BurinWeight *scales = get_parameter(self, 1);
  guint count = MIN(burin_weight_get_count(scales), G_MAXUINT);

  if (count != 1)
    return g_strdup_printf(ngettext("%u scale", "%u scales", count), count);

  g_autoptr(BurinTensor) tensor = burin_weight_load(scales, NULL);
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (tensor == NULL || !burin_dtype_is_float(burin_weight_get_dtype(scales)))
    return g_strdup("?");
  return g_strdup(g_ascii_formatd(text, sizeof text, "%.3g", burin_tensor_get_double(tensor, 0)));
}

const BurinBadge *
burin_scene_show_badge_on(BurinScene *scene, BurinValue *value)
{
  BurinBadge *badge = burin_scene_get_badge_on(scene, value);

  if (badge == NULL || badge->text != NULL)
    return badge;

  g_autoptr(BurinType) codes =
      burin_type_new_tensor(get_codes_dtype(badge, scene->analysis), -1, NULL);
  g_autofree char *type = burin_type_dup_label(codes);
  g_autofree char *scale = dup_scale_text(badge);
  g_autofree char *text = g_strdup_printf("%s · %s", type != NULL ? type : "?", scale);

  badge->text = g_string_chunk_insert_const(scene->text, text);
  badge->width = ceil(burin_font_measure(BURIN_FONT_LABEL, text)) + 2 * TEXT_PADDING;
  return badge;
}

float
burin_badge_get_room(const BurinBadge *self)
{
  return self != NULL ? self->width + GAP : 0;
}

BurinRect
burin_scene_get_net_badge_rect(const BurinScene *scene, int net)
{
  const BurinRect *label = &burin_layout_net(scene->layout, net)->label;
  float width = burin_scene_net(scene, net)->badge->width;

  return (BurinRect){label->x + label->width - width,
                     label->y + (label->height - BURIN_BADGE_HEIGHT) / 2, width,
                     BURIN_BADGE_HEIGHT};
}

BurinRect
burin_scene_get_row_badge_rect(const BurinScene *scene, int item, int row)
{
  const BurinItem *about = burin_scene_item(scene, item);
  const BurinRect *box = burin_scene_rect(scene, item);
  float width = burin_scene_row(scene, about, row)->badge->width;
  float middle = box->y + BURIN_HEADER_HEIGHT + BURIN_ROW_PADDING + (row + 0.5f) * BURIN_ROW_HEIGHT;

  return (BurinRect){box->x + box->width - BURIN_TEXT_MARGIN - width,
                     middle - BURIN_BADGE_HEIGHT / 2.f, width, BURIN_BADGE_HEIGHT};
}

const BurinBadge *
burin_scene_hit_badge(const BurinScene *scene, const BurinHit *hit, BurinPoint point)
{
  BurinRect spot = {point.x, point.y, 0, 0};
  const BurinBadge *badge = NULL;
  BurinRect rect;

  if (hit->row >= 0) {
    badge = burin_scene_row(scene, burin_scene_item(scene, hit->item), hit->row)->badge;
    rect = badge != NULL ? burin_scene_get_row_badge_rect(scene, hit->item, hit->row) : spot;
  } else if (hit->net >= 0) {
    badge = burin_scene_net(scene, hit->net)->badge;
    rect = badge != NULL ? burin_scene_get_net_badge_rect(scene, hit->net) : spot;
  }
  return badge != NULL && burin_rect_contains(&rect, &spot) ? badge : NULL;
}

static char *
dup_parameter_text(BurinWeight *weight)
{
  if (weight == NULL)
    return g_strdup("0");

  gboolean is_short = burin_weight_get_count(weight) <= MAX_LISTED_ELEMENTS;
  g_autoptr(BurinTensor) tensor = is_short ? burin_weight_load(weight, NULL) : NULL;

  return tensor != NULL ? burin_tensor_to_string(tensor, -1)
                        : burin_type_to_string(burin_weight_get_tensor_type(weight));
}

char *
burin_badge_describe(const BurinBadge *self, BurinAnalysis *analysis)
{
  g_autofree char *scale = dup_parameter_text(get_parameter(self, 1));
  g_autofree char *zero_point = dup_parameter_text(get_parameter(self, 2));

  return g_strdup_printf(_("Quantised as %s\nScale: %s\nZero point: %s"),
                         burin_dtype_name(get_codes_dtype(self, analysis)), scale, zero_point);
}
