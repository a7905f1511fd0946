/* The ports of the boxes: where they are, what they are called, and what fits them. */
#include "app/canvas/burin-canvas-private.h"

#include "analysis/burin-input-fit.h"

#include <glib/gi18n-lib.h>

#define ZOOM_FOR_PORTS 0.45
#define MAX_PORTS 24
#define MAX_STEPS_FROM_WEIGHT 4

static const BurinCanvasPort no_port = {-1};

static gpointer
object_of(BurinCanvas *self, int item)
{
  return burin_model_lookup(self->scene->model, burin_scene_item(self->scene, item)->id);
}

/* Unset optional inputs have ports, and so has one more of a variadic or unknown list. */
int
burin_canvas_count_ports(BurinCanvas *self, int index, gboolean inputs)
{
  BurinItemKind kind = burin_scene_item(self->scene, index)->kind;

  if ((kind > BURIN_ITEM_NODE && kind < BURIN_ITEM_INPUT) ||
      burin_scene_item(self->scene, index)->members != NULL)
    return 0;
  if (kind != BURIN_ITEM_NODE)
    return inputs == (kind == BURIN_ITEM_OUTPUT);

  BurinNode *node = object_of(self, index);
  const BurinSignature *signature = burin_node_get_any_signature(node);
  int n = inputs ? burin_node_get_n_inputs(node) : burin_node_get_n_outputs(node);

  if (inputs && (signature == NULL || signature->max_inputs == G_MAXINT))
    n++;
  if (inputs && signature != NULL)
    n = MAX(n, signature->n_inputs);
  return MIN(n, MAX_PORTS);
}

graphene_point_t
burin_canvas_locate_port(BurinCanvas *self, int item, int slot, gboolean is_input)
{
  graphene_rect_t box = burin_canvas_from_scene(self, burin_scene_rect(self->scene, item));
  float across = (slot + 0.5f) / MAX(1, burin_canvas_count_ports(self, item, is_input));
  float along = !is_input;
  gboolean down = self->scene->view->direction == BURIN_DIRECTION_DOWN;

  return GRAPHENE_POINT_INIT(box.origin.x + box.size.width * (down ? across : along),
                             box.origin.y + box.size.height * (down ? along : across));
}

BurinValue *
burin_canvas_get_port_value(BurinCanvas *self, BurinCanvasPort port)
{
  gpointer object = object_of(self, port.item);

  if (!BURIN_IS_NODE(object))
    return object;
  return (port.is_input ? burin_node_get_input : burin_node_get_output)(object, port.slot);
}

char *
burin_canvas_dup_port_name(BurinCanvas *self, BurinCanvasPort port)
{
  gpointer object = object_of(self, port.item);
  const BurinSignature *signature =
      BURIN_IS_NODE(object) ? burin_node_get_any_signature(object) : NULL;
  const BurinParam *param = NULL;

  if (signature != NULL)
    param = (port.is_input ? burin_signature_get_input : burin_signature_get_output)(signature,
                                                                                     port.slot);
  if (param == NULL)
    return g_strdup_printf("#%d", port.slot);
  if (param->arity > BURIN_PARAM_OPTIONAL)
    return g_strdup_printf("%s #%d", param->name, port.slot);
  return g_strdup(param->name);
}

/* A weight may come dequantised, cast or transposed: what counts is that no input leads to it. */
static gboolean
is_weight(BurinValue *value, int depth)
{
  BurinNode *producer = value != NULL ? burin_value_get_producer(value) : NULL;

  if (value == NULL || burin_value_find_constant(value) != NULL)
    return value != NULL;
  if (producer == NULL || depth == 0 || burin_node_get_n_inputs(producer) == 0)
    return FALSE;
  for (guint i = 0; i < burin_node_get_n_inputs(producer); i++)
    if (burin_node_get_input(producer, i) != NULL &&
        !is_weight(burin_node_get_input(producer, i), depth - 1))
      return FALSE;
  return TRUE;
}

gboolean
burin_canvas_port_holds_weight(BurinCanvas *self, BurinCanvasPort port)
{
  return BURIN_IS_NODE(object_of(self, port.item)) &&
         is_weight(burin_canvas_get_port_value(self, port), MAX_STEPS_FROM_WEIGHT);
}

static const char *
find_misfit(BurinCanvas *self, BurinCanvasPort port)
{
  BurinCanvasPort from = port.is_input ? self->drag_port : port;
  BurinCanvasPort to = port.is_input ? port : self->drag_port;
  BurinValue *value = burin_canvas_get_port_value(self, from);
  gpointer sink = object_of(self, to.item);
  BurinGraph *graph =
      BURIN_IS_NODE(sink) ? burin_node_get_graph(sink) : burin_value_get_graph(sink);

  if (value == NULL || burin_value_get_graph(value) == NULL)
    return _("it is undefined");
  if (graph != NULL && !burin_graph_contains(burin_value_get_graph(value), graph))
    return _("it is in another graph");
  if (!BURIN_IS_NODE(sink))
    return NULL;
  if (self->dependents->flags[burin_scene_item(self->scene, port.item)->id] & BURIN_MARK_LIT)
    return _("it would close a cycle");

  BurinInputFit fit = burin_node_try_input(sink, to.slot, value, self->scene->analysis);

  if (fit == BURIN_FITS)
    return NULL;
  return fit == BURIN_MISFITS_TYPE ? _("the type does not fit") : _("the shape does not fit");
}

/* Every frame of a drag asks about every port on view. */
const char *
burin_canvas_describe_misfit(BurinCanvas *self, BurinCanvasPort port)
{
  gpointer key = GINT_TO_POINTER(port.item * MAX_PORTS + port.slot);

  if (!g_hash_table_contains(self->misfits, key))
    g_hash_table_insert(self->misfits, key, (gpointer)find_misfit(self, port));
  return g_hash_table_lookup(self->misfits, key);
}

BurinCanvasPort
burin_canvas_find_port(BurinCanvas *self, gboolean is_input, float *nearest)
{
  BurinPoint spot = burin_canvas_to_scene(self, self->pointer_x, self->pointer_y);
  BurinRect area = burin_rect_grow((BurinRect){spot.x, spot.y}, BURIN_PORT_REACH / self->zoom);
  graphene_point_t pointer = GRAPHENE_POINT_INIT(self->pointer_x, self->pointer_y);
  BurinCanvasPort best = no_port;

  BURIN_SCENE_FOR_EACH (i, self->scene, BURIN_PART_BOXES, &area) {
    for (int slot = burin_canvas_count_ports(self, i, is_input) - 1; slot >= 0; slot--) {
      graphene_point_t point = burin_canvas_locate_port(self, i, slot, is_input);
      float distance = graphene_point_distance(&point, &pointer, NULL, NULL);

      if (distance < *nearest + 0.01f &&
          (distance < 2 * BURIN_PORT_REACH || !burin_scene_item(self->scene, i)->open)) {
        *nearest = distance;
        best = (BurinCanvasPort){i, slot, is_input};
      }
    }
  }
  return best;
}

gboolean
burin_canvas_shows_ports(BurinCanvas *self)
{
  return self->scene != NULL && !self->read_only && self->zoom >= ZOOM_FOR_PORTS;
}

gboolean
burin_canvas_track_ports(BurinCanvas *self)
{
  BurinCanvasPort before = self->hover_port;
  float reach = BURIN_PORT_REACH;

  self->hover_port = no_port;
  for (int is_input = 0; burin_canvas_shows_ports(self) && !self->hover.on_expander && is_input < 2;
       is_input++) {
    BurinCanvasPort port = burin_canvas_find_port(self, is_input, &reach);
    if (port.item >= 0)
      self->hover_port = port;
  }
  if (memcmp(&before, &self->hover_port, sizeof before) != 0)
    gtk_widget_queue_draw(GTK_WIDGET(self));
  return self->hover_port.item >= 0;
}
