/* Editing by dragging: wires between ports, and nodes onto edges. */
#include "app/canvas/burin-canvas-private.h"

#include "render/burin-font.h"
#include "analysis/burin-search.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define PORT_RADIUS 4.5f
#define PORT_REACH 8
#define ZOOM_FOR_PORTS 0.45
#define MAX_PORTS 16
#define MAX_LABEL_CHARS 40

static const BurinCanvasPort no_port = {-1};

void
burin_canvas_set_read_only(BurinCanvas *self)
{
  self->read_only = TRUE;
}

static gpointer
object_of(BurinCanvas *self, int item)
{
  return burin_model_lookup(self->scene->model, burin_scene_item(self->scene, item)->id);
}

/* Unset optional inputs have ports, and so has one more of a variadic or unknown list. */
static int
count_ports(BurinCanvas *self, int index, gboolean inputs)
{
  BurinItemKind kind = burin_scene_item(self->scene, index)->kind;

  if (kind == BURIN_ITEM_SCOPE || kind == BURIN_ITEM_BODY)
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
  float across = (slot + 0.5f) / MAX(1, count_ports(self, item, is_input));
  float along = !is_input;
  gboolean down = self->scene->view->direction == BURIN_DIRECTION_DOWN;

  return GRAPHENE_POINT_INIT(box.origin.x + box.size.width * (down ? across : along),
                             box.origin.y + box.size.height * (down ? along : across));
}

static graphene_point_t
locate(BurinCanvas *self, BurinCanvasPort port)
{
  return burin_canvas_locate_port(self, port.item, port.slot, port.is_input);
}

static BurinValue *
value_at(BurinCanvas *self, BurinCanvasPort port)
{
  gpointer object = object_of(self, port.item);

  if (!BURIN_IS_NODE(object))
    return object;
  return (port.is_input ? burin_node_get_input : burin_node_get_output)(object, port.slot);
}

static gboolean
type_fits(BurinCanvas *self, BurinNode *node, guint slot, const BurinType *type)
{
  const BurinSignature *signature = burin_node_get_any_signature(node);
  const BurinParam *param = signature != NULL ? burin_signature_get_input(signature, slot) : NULL;

  if (param == NULL || type == NULL)
    return TRUE;
  for (guint i = 0; param->variable != NULL && param->arity != BURIN_PARAM_MIXED &&
                    i < burin_node_get_n_inputs(node);
       i++) {
    const BurinParam *other = burin_signature_get_input(signature, i);
    const BurinType *bound =
        burin_analysis_get_value_type(self->scene->analysis, burin_node_get_input(node, i));

    if (i != slot && other != NULL && g_strcmp0(other->variable, param->variable) == 0 &&
        bound != NULL && bound->dtype && type->dtype && bound->dtype != type->dtype)
      return FALSE;
  }
  return burin_type_set_allows(param->types, type);
}

/* Whether the dragged wire could end at @port and leave the model sound. */
static gboolean
fits(BurinCanvas *self, BurinCanvasPort port)
{
  BurinCanvasPort from = port.is_input ? self->drag_port : port;
  BurinCanvasPort to = port.is_input ? port : self->drag_port;
  BurinValue *value = value_at(self, from);
  gpointer sink = object_of(self, to.item);
  guint id = burin_scene_item(self->scene, port.item)->id;

  if (value == NULL || burin_value_get_graph(value) == NULL)
    return FALSE;
  if (!BURIN_IS_NODE(sink))
    return burin_value_get_graph(sink) == NULL ||
           burin_graph_contains(burin_value_get_graph(value), burin_value_get_graph(sink));
  return !(self->dependents->flags[id] & BURIN_MARK_LIT) &&
         burin_graph_contains(burin_value_get_graph(value), burin_node_get_graph(sink)) &&
         type_fits(self, sink, to.slot,
                   burin_analysis_get_value_type(self->scene->analysis, value));
}

static BurinCanvasPort
find_port(BurinCanvas *self, const BurinRect *area, gboolean is_input, float *nearest)
{
  graphene_point_t pointer = GRAPHENE_POINT_INIT(self->pointer_x, self->pointer_y);
  BurinCanvasPort best = no_port;

  BURIN_SCENE_FOR_EACH (i, self->scene, BURIN_PART_BOXES, area) {
    for (int slot = count_ports(self, i, is_input) - 1; slot >= 0; slot--) {
      graphene_point_t point = burin_canvas_locate_port(self, i, slot, is_input);
      float distance = graphene_point_distance(&point, &pointer, NULL, NULL);

      if (distance < *nearest + 0.01f &&
          (distance < 2 * PORT_REACH || !burin_scene_item(self->scene, i)->open)) {
        *nearest = distance;
        best = (BurinCanvasPort){i, slot, is_input};
      }
    }
  }
  return best;
}

static BurinRect
around_pointer(BurinCanvas *self)
{
  BurinPoint point = burin_canvas_to_scene(self, self->pointer_x, self->pointer_y);

  return burin_rect_grow((BurinRect){point.x, point.y}, PORT_REACH / self->zoom);
}

static gboolean
shows_ports(BurinCanvas *self)
{
  return self->scene != NULL && !self->read_only && self->zoom >= ZOOM_FOR_PORTS;
}

gboolean
burin_canvas_track_ports(BurinCanvas *self)
{
  BurinRect area = around_pointer(self);
  BurinCanvasPort before = self->hover_port;
  float reach = PORT_REACH;

  self->hover_port = no_port;
  for (int is_input = 0; shows_ports(self) && !self->hover.on_expander && is_input < 2;
       is_input++) {
    BurinCanvasPort port = find_port(self, &area, is_input, &reach);
    if (port.item >= 0)
      self->hover_port = port;
  }
  if (memcmp(&before, &self->hover_port, sizeof before) != 0)
    gtk_widget_queue_draw(GTK_WIDGET(self));
  return self->hover_port.item >= 0;
}

static gboolean
is_loose(BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) && burin_value_get_n_uses(burin_node_get_output(node, i)))
      return FALSE;
  return TRUE;
}

/* Dragging any other node pans, as there is little else to take hold of in a dense graph. */
BurinDrag
burin_canvas_begin_edit_drag(BurinCanvas *self)
{
  self->hover = burin_canvas_hit(self, self->pointer_x, self->pointer_y);
  self->drop_port = no_port;
  self->drop_hit.net = -1;
  if (burin_canvas_track_ports(self)) {
    g_autoptr(GPtrArray) start = g_ptr_array_new();

    self->drag_port = self->hover_port;
    g_ptr_array_add(start, object_of(self, self->drag_port.item));
    g_clear_pointer(&self->dependents, burin_marks_unref);
    g_autoptr(GArray) ids = burin_trace(self->scene->model, start, self->drag_port.is_input);
    self->dependents =
        burin_marks_new_for_ids(burin_model_get_n_ids(self->scene->model), ids, BURIN_MARK_LIT);
    return BURIN_DRAG_WIRE;
  }

  const BurinItem *item = shows_ports(self) && self->hover.item >= 0
                              ? burin_scene_item(self->scene, self->hover.item)
                              : NULL;

  if (item == NULL || item->kind != BURIN_ITEM_NODE ||
      !(burin_document_is_selected(self->document, item->id) ||
        is_loose(object_of(self, self->hover.item))))
    return BURIN_DRAG_NONE;
  self->drag_port = (BurinCanvasPort){self->hover.item};
  return BURIN_DRAG_NODE;
}

void
burin_canvas_update_edit_drag(BurinCanvas *self)
{
  double x = CLAMP(self->pointer_x, 0, gtk_widget_get_width(GTK_WIDGET(self)));
  double y = CLAMP(self->pointer_y, 0, gtk_widget_get_height(GTK_WIDGET(self)));

  if (x != self->pointer_x || y != self->pointer_y)
    burin_canvas_pan(self, (self->pointer_x - x) / 2, (self->pointer_y - y) / 2);

  BurinRect area = around_pointer(self);
  float reach = G_MAXFLOAT / 2;

  self->drop_hit = burin_scene_hit(self->scene, burin_rect_centre(&area), 2 * area.width / 3);
  if (self->drag == BURIN_DRAG_WIRE)
    self->drop_port = find_port(self, &area, !self->drag_port.is_input, &reach);
}

static gpointer
find_live(BurinCanvas *self, guint id)
{
  return id != 0 ? burin_model_lookup(burin_document_get_model(self->document), id) : NULL;
}

/* The scene is of a snapshot, whose objects may be gone from the model by now. */
static gpointer
find_live_twin(BurinCanvas *self, gpointer object)
{
  return object != NULL ? find_live(self, burin_object_get_id(object)) : NULL;
}

static BurinCommand *
new_wire_command(BurinCanvas *self)
{
  BurinCanvasPort to = self->drag_port.is_input ? self->drag_port : self->drop_port;
  BurinCanvasPort from = self->drag_port.is_input ? self->drop_port : self->drag_port;
  gpointer value = find_live_twin(self, value_at(self, from));
  gpointer sink = find_live_twin(self, object_of(self, to.item));

  if (value == NULL || sink == NULL || value_at(self, from) == value_at(self, to))
    return NULL;
  if (BURIN_IS_NODE(sink))
    return burin_command_new(BURIN_VERB_CONNECT, BURIN_ARG_OBJECT(value), BURIN_ARG_OBJECT(sink),
                             BURIN_ARG_NUMBER(to.slot));
  return burin_command_new(BURIN_VERB_CONNECT_OUTPUT, BURIN_ARG_OBJECT(value),
                           BURIN_ARG_OBJECT(sink));
}

/* The node that the edge under the drop leads to, unless it stands for several. */
static BurinNode *
find_drop_user(BurinCanvas *self, guint *slot)
{
  int index = self->drop_hit.edge;

  if (index < 0)
    return NULL;

  const BurinEdge *edge = burin_scene_edge(self->scene, index);
  int sink = burin_layout_edge(self->scene->layout, index)->sink;

  if (edge->slot < 0 || burin_scene_item(self->scene, sink)->scope != NULL)
    return NULL;
  *slot = edge->slot;
  return find_live(self, edge->node);
}

static BurinCommand *
new_insert_command(BurinCanvas *self)
{
  gpointer node = find_live_twin(self, object_of(self, self->drag_port.item));
  gpointer value = find_live(self, burin_scene_net(self->scene, self->drop_hit.net)->value);
  guint slot = 0;
  BurinNode *user = find_drop_user(self, &slot);

  if (node == NULL || value == NULL)
    return NULL;

  BurinCommand *command = burin_command_new(BURIN_VERB_INSERT, BURIN_ARG_OBJECT(node),
                                            BURIN_ARG_WORD("--on"), BURIN_ARG_OBJECT(value));

  if (user != NULL && burin_value_get_n_uses(value) > 1)
    burin_command_append(command, BURIN_ARG_WORD("--for"), BURIN_ARG_OBJECT(user),
                         BURIN_ARG_NUMBER(slot));
  return command;
}

void
burin_canvas_end_edit_drag(BurinCanvas *self, gboolean cancelled)
{
  g_autoptr(BurinCommand) command = NULL;

  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (cancelled)
    return;
  if (self->drag == BURIN_DRAG_NODE && self->drop_hit.net >= 0)
    command = new_insert_command(self);
  else if (self->drag == BURIN_DRAG_NODE)
    burin_document_toast(self->document, "%s", _("Drop a node on an edge to insert it there."));
  else if (self->drop_port.item >= 0 && self->drop_port.item != self->drag_port.item)
    command = new_wire_command(self);
  else if (self->drop_hit.item >= 0 && burin_scene_item(self->scene, self->drop_hit.item)->scope)
    burin_document_toast(self->document, "%s", _("Expand the scope to connect a node inside it."));
  else if (self->drop_port.item < 0 && !self->drag_port.is_input && value_at(self, self->drag_port))
    g_signal_emit_by_name(self, "wire-dropped",
                          burin_object_get_id(value_at(self, self->drag_port)));
  if (command != NULL)
    burin_document_edit(self->document, command);
}

static void
append_plate(GtkSnapshot *snapshot, graphene_rect_t rect, float radius, GdkRGBA colour)
{
  GskRoundedRect plate;

  gtk_snapshot_push_rounded_clip(snapshot, gsk_rounded_rect_init_from_rect(&plate, &rect, radius));
  gtk_snapshot_append_color(snapshot, &colour, &rect);
  gtk_snapshot_pop(snapshot);
}

static void
append_port(BurinCanvas *self, GtkSnapshot *snapshot, BurinCanvasPort port, float r,
            BurinColour colour)
{
  graphene_point_t at = locate(self, port);
  graphene_rect_t rect = GRAPHENE_RECT_INIT(at.x - r, at.y - r, 2 * r, 2 * r);
  BurinColour inside = value_at(self, port) != NULL ? colour : burin_canvas_get_theme(self)->card;

  graphene_rect_inset(&rect, -1, -1);
  append_plate(snapshot, rect, r + 1, burin_colour_to_rgba(burin_canvas_get_theme(self)->card, 1));
  graphene_rect_inset(&rect, 1, 1);
  append_plate(snapshot, rect, r, burin_colour_to_rgba(inside, 1));
  burin_canvas_append_outline(snapshot, rect, r, 1.5f, burin_colour_to_rgba(colour, 1));
}

static void
append_label(BurinCanvas *self, GtkSnapshot *snapshot, graphene_point_t centre, const char *text,
             BurinColour colour)
{
  g_autofree char *shown = burin_text_for_display(text, MAX_LABEL_CHARS);
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), shown);
  GdkRGBA ink = burin_colour_to_rgba(burin_canvas_get_theme(self)->background, 1);
  int width;
  int height;

  pango_layout_get_pixel_size(layout, &width, &height);
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(roundf(centre.x - width / 2.f),
                                                        roundf(centre.y - height / 2.f)));
  append_plate(snapshot, GRAPHENE_RECT_INIT(-7, -2, width + 14, height + 4), 6,
               burin_colour_to_rgba(colour, 0.95f));
  gtk_snapshot_append_layout(snapshot, layout, &ink);
  gtk_snapshot_restore(snapshot);
}

static const BurinParam *
find_param(gpointer object, BurinCanvasPort port)
{
  const BurinSignature *signature =
      BURIN_IS_NODE(object) ? burin_node_get_any_signature(object) : NULL;

  if (signature == NULL)
    return NULL;
  return port.is_input ? burin_signature_get_input(signature, port.slot)
                       : burin_signature_get_output(signature, port.slot);
}

static void
append_named_port(BurinCanvas *self, GtkSnapshot *snapshot, BurinCanvasPort port, gboolean sound)
{
  const BurinTheme *theme = burin_canvas_get_theme(self);
  gpointer object = object_of(self, port.item);
  const BurinParam *param = find_param(object, port);
  g_autofree char *name = param != NULL ? g_strdup(param->name) : g_strdup_printf("#%d", port.slot);
  g_autofree char *text = sound ? g_strdup(name) : g_strdup_printf(_("%s: does not fit"), name);
  graphene_point_t at = locate(self, port);

  append_port(self, snapshot, port, PORT_RADIUS + 2, sound ? theme->accent : theme->error);
  at.y += port.is_input ? -22 : 22;
  if (BURIN_IS_NODE(object) || !sound)
    append_label(self, snapshot, at, text, sound ? theme->accent : theme->error);
}

static void
append_wire(BurinCanvas *self, GtkSnapshot *snapshot, graphene_point_t from, graphene_point_t to)
{
  graphene_rect_t bounds = GRAPHENE_RECT_INIT(from.x, from.y, to.x - from.x, to.y - from.y);
  graphene_rect_t all = GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(GTK_WIDGET(self)),
                                           gtk_widget_get_height(GTK_WIDGET(self)));

  graphene_rect_inset(&bounds, -3, -3);
  if (!graphene_rect_intersection(&bounds, &all, &bounds))
    return;

  cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &bounds);

  burin_colour_use(cr, burin_canvas_get_theme(self)->accent, 1);
  cairo_set_line_width(cr, 2);
  cairo_move_to(cr, from.x, from.y);
  cairo_line_to(cr, to.x, to.y);
  cairo_stroke(cr);
  cairo_destroy(cr);
}

static void
append_wire_drag(BurinCanvas *self, GtkSnapshot *snapshot, graphene_point_t pointer)
{
  BurinRect area = burin_canvas_get_visible_area(self);
  gboolean inputs = !self->drag_port.is_input;
  gboolean lands = self->drop_port.item >= 0 && self->drop_port.item != self->drag_port.item;

  append_wire(self, snapshot, locate(self, self->drag_port),
              lands ? locate(self, self->drop_port) : pointer);
  for (int i = -1; shows_ports(self) &&
                   (i = burin_scene_next_in(self->scene, BURIN_PART_BOXES, &area, i + 1)) >= 0;)
    for (int slot = count_ports(self, i, inputs) - 1; slot >= 0; slot--)
      if (fits(self, (BurinCanvasPort){i, slot, inputs}))
        append_port(self, snapshot, (BurinCanvasPort){i, slot, inputs}, PORT_RADIUS,
                    burin_canvas_get_theme(self)->success);
  if (lands)
    append_named_port(self, snapshot, self->drop_port, fits(self, self->drop_port));
}

void
burin_canvas_snapshot_editing(BurinCanvas *self, GtkSnapshot *snapshot)
{
  const BurinTheme *theme = burin_canvas_get_theme(self);
  graphene_point_t pointer = GRAPHENE_POINT_INIT(self->pointer_x, self->pointer_y);
  int item = self->hover_port.item >= 0 ? self->hover_port.item : self->hover.item;

  if (self->drag == BURIN_DRAG_WIRE && self->drag_moved) {
    append_wire_drag(self, snapshot, pointer);
  } else if (self->drag == BURIN_DRAG_NODE && self->drag_moved) {
    const char *title = burin_scene_item(self->scene, self->drag_port.item)->title;
    gboolean lands = self->drop_hit.net >= 0;
    g_autofree char *text = lands ? g_strdup_printf(_("Insert %s here"), title) : g_strdup(title);

    append_label(self, snapshot, pointer, text, lands ? theme->success : theme->faint_text);
  } else if (item >= 0 && self->drag == BURIN_DRAG_NONE && shows_ports(self)) {
    for (int is_input = 0; is_input < 2; is_input++)
      for (int slot = count_ports(self, item, is_input) - 1; slot >= 0; slot--)
        append_port(self, snapshot, (BurinCanvasPort){item, slot, is_input}, PORT_RADIUS,
                    theme->accent);
    if (self->hover_port.item >= 0)
      append_named_port(self, snapshot, self->hover_port, TRUE);
  }
}
