/* Editing by dragging: wires between ports, and boxes onto edges or to other places. */
#include "app/canvas/burin-canvas-private.h"

#include "render/burin-font.h"
#include "analysis/burin-search.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define PORT_RADIUS 4.5f
#define MAX_LABEL_CHARS 60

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

static gboolean
is_loose(BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) && burin_value_get_n_uses(burin_node_get_output(node, i)))
      return FALSE;
  return TRUE;
}

static void
begin_wire(BurinCanvas *self)
{
  g_autoptr(GPtrArray) start = g_ptr_array_new();

  self->drag_port = self->hover_port;
  g_ptr_array_add(start, object_of(self, self->drag_port.item));

  g_autoptr(GArray) ids = burin_trace(self->scene->model, start, self->drag_port.is_input);

  g_clear_pointer(&self->dependents, burin_marks_unref);
  self->dependents =
      burin_marks_new_for_ids(burin_model_get_n_ids(self->scene->model), ids, BURIN_MARK_LIT);
  g_clear_pointer(&self->misfits, g_hash_table_unref);
  self->misfits = g_hash_table_new(NULL, NULL);
}

/* From afar a drag on a box pans, as there is little else to take hold of in a dense graph. */
BurinDrag
burin_canvas_begin_edit_drag(BurinCanvas *self)
{
  self->hover = burin_canvas_hit(self, self->pointer_x, self->pointer_y);
  self->drop_port = no_port;
  self->drop_hit.net = -1;
  if (burin_canvas_track_ports(self)) {
    begin_wire(self);
    return BURIN_DRAG_WIRE;
  }

  const BurinItem *item = burin_canvas_shows_ports(self) && self->hover.item >= 0
                              ? burin_scene_item(self->scene, self->hover.item)
                              : NULL;

  if (item == NULL || !burin_item_can_move(item))
    return BURIN_DRAG_NONE;
  self->drag_port = (BurinCanvasPort){self->hover.item};
  self->grabbed_at = burin_canvas_to_scene(self, self->pointer_x, self->pointer_y);
  g_clear_pointer(&self->moving, g_array_unref);
  self->moving = burin_canvas_dup_items_to_move(self, self->hover.item);
  self->may_insert = item->kind == BURIN_ITEM_NODE && self->moving->len == 1 &&
                     (burin_document_is_selected(self->document, item->id) ||
                      is_loose(object_of(self, self->hover.item)));
  return BURIN_DRAG_NODE;
}

/* Whether the dragged node can go on the edge under the pointer. Its own edges are where it is. */
static gboolean
lands_on_edge(BurinCanvas *self)
{
  int net = self->drop_hit.net;

  if (!self->may_insert || net < 0 || burin_scene_net(self->scene, net)->bundle != NULL ||
      burin_layout_net(self->scene->layout, net)->source == self->drag_port.item)
    return FALSE;

  BurinNode *node = object_of(self, self->drag_port.item);
  BurinValue *input = burin_node_get_input(node, 0);

  if (is_loose(node))
    return TRUE;
  if (self->drop_hit.edge >= 0)
    return burin_layout_edge(self->scene->layout, self->drop_hit.edge)->sink !=
           self->drag_port.item;
  return input == NULL || burin_object_get_id(input) != burin_scene_net(self->scene, net)->value;
}

void
burin_canvas_update_edit_drag(BurinCanvas *self)
{
  double x = CLAMP(self->pointer_x, 0, gtk_widget_get_width(GTK_WIDGET(self)));
  double y = CLAMP(self->pointer_y, 0, gtk_widget_get_height(GTK_WIDGET(self)));
  float distance = G_MAXFLOAT / 2;

  if (x != self->pointer_x || y != self->pointer_y)
    burin_canvas_pan(self, (self->pointer_x - x) / 2, (self->pointer_y - y) / 2);
  self->drop_hit =
      burin_scene_hit(self->scene, burin_canvas_to_scene(self, self->pointer_x, self->pointer_y),
                      BURIN_PORT_REACH / self->zoom);
  if (self->drag == BURIN_DRAG_WIRE)
    self->drop_port = burin_canvas_find_port(self, !self->drag_port.is_input, &distance);
  self->is_on_port = distance <= BURIN_PORT_REACH;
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

void
burin_canvas_connect(BurinCanvas *self, guint value_id, guint sink_id, int slot)
{
  gpointer value = find_live(self, value_id);
  gpointer sink = find_live(self, sink_id);

  if (value == NULL || sink == NULL ||
      value == (BURIN_IS_NODE(sink) ? burin_node_get_input(sink, slot) : sink))
    return;

  g_autoptr(BurinCommand) command =
      BURIN_IS_NODE(sink) ? burin_command_new(BURIN_VERB_CONNECT, BURIN_ARG_OBJECT(value),
                                              BURIN_ARG_OBJECT(sink), BURIN_ARG_NUMBER(slot))
                          : burin_command_new(BURIN_VERB_CONNECT_OUTPUT, BURIN_ARG_OBJECT(value),
                                              BURIN_ARG_OBJECT(sink));

  g_signal_emit_by_name(self, "edit", command);
}

static gboolean
lands_on_port(BurinCanvas *self)
{
  return self->drop_port.item >= 0 && self->drop_port.item != self->drag_port.item;
}

/* Whether the wire is let go on a node, and not on one of its several inputs. */
static gboolean
leaves_input_open(BurinCanvas *self)
{
  return self->drop_port.is_input && !self->is_on_port &&
         burin_canvas_count_ports(self, self->drop_port.item, TRUE) > 1;
}

static void
drop_wire(BurinCanvas *self)
{
  BurinCanvasPort to = self->drag_port.is_input ? self->drag_port : self->drop_port;
  BurinCanvasPort from = self->drag_port.is_input ? self->drop_port : self->drag_port;
  BurinValue *value = burin_canvas_get_port_value(self, from);

  if (value == NULL)
    return;
  if (leaves_input_open(self) || burin_canvas_port_holds_weight(self, to))
    burin_canvas_offer_inputs(self, from, to);
  else
    burin_canvas_connect(self, burin_object_get_id(value),
                         burin_scene_item(self->scene, to.item)->id, to.slot);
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

  if (edge->slot < 0 || burin_scene_item(self->scene, sink)->id == 0)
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

static void
drop_boxes(BurinCanvas *self)
{
  BurinPoint pointer = burin_canvas_to_scene(self, self->pointer_x, self->pointer_y);

  if (!lands_on_edge(self)) {
    burin_canvas_move_items(self, self->moving, pointer.x - self->grabbed_at.x,
                            pointer.y - self->grabbed_at.y);
    return;
  }

  g_autoptr(BurinCommand) command = new_insert_command(self);

  if (command != NULL)
    g_signal_emit_by_name(self, "edit", command);
}

void
burin_canvas_end_edit_drag(BurinCanvas *self, gboolean cancelled)
{
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (cancelled)
    return;

  const BurinItem *under =
      self->drop_hit.item >= 0 ? burin_scene_item(self->scene, self->drop_hit.item) : NULL;

  if (self->drag == BURIN_DRAG_NODE)
    drop_boxes(self);
  else if (lands_on_port(self))
    drop_wire(self);
  else if (under != NULL && (under->scope != NULL || under->fold != NULL || under->members != NULL))
    burin_document_toast(self->document, "%s", _("Expand the box to connect something inside it."));
  else if (self->drop_port.item < 0 && !self->drag_port.is_input &&
           burin_canvas_get_port_value(self, self->drag_port))
    g_signal_emit_by_name(self, "wire-dropped",
                          burin_object_get_id(burin_canvas_get_port_value(self, self->drag_port)));
}

static graphene_point_t
locate(BurinCanvas *self, BurinCanvasPort port)
{
  return burin_canvas_locate_port(self, port.item, port.slot, port.is_input);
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
  BurinColour inside =
      burin_canvas_get_port_value(self, port) != NULL ? colour : burin_canvas_get_theme(self)->card;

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

/* @misfit may be NULL. */
static void
append_named_port(BurinCanvas *self, GtkSnapshot *snapshot, BurinCanvasPort port,
                  const char *misfit)
{
  const BurinTheme *theme = burin_canvas_get_theme(self);
  BurinColour colour = misfit == NULL ? theme->accent : theme->error;
  g_autofree char *name = burin_canvas_dup_port_name(self, port);
  g_autofree char *text =
      misfit == NULL ? g_strdup(name) : g_strdup_printf(_("%s: %s"), name, misfit);
  graphene_point_t at = locate(self, port);

  append_port(self, snapshot, port, PORT_RADIUS + 2, colour);
  at.y += port.is_input ? -22 : 22;
  if (BURIN_IS_NODE(object_of(self, port.item)) || misfit != NULL)
    append_label(self, snapshot, at, text, colour);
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
  gboolean lands = lands_on_port(self) && !leaves_input_open(self);

  append_wire(self, snapshot, locate(self, self->drag_port),
              lands ? locate(self, self->drop_port) : pointer);
  for (int i = -1; burin_canvas_shows_ports(self) &&
                   (i = burin_scene_next_in(self->scene, BURIN_PART_BOXES, &area, i + 1)) >= 0;)
    for (int slot = burin_canvas_count_ports(self, i, inputs) - 1; slot >= 0; slot--)
      if (burin_canvas_describe_misfit(self, (BurinCanvasPort){i, slot, inputs}) == NULL)
        append_port(self, snapshot, (BurinCanvasPort){i, slot, inputs}, PORT_RADIUS,
                    burin_canvas_get_theme(self)->success);
  if (lands)
    append_named_port(self, snapshot, self->drop_port,
                      burin_canvas_describe_misfit(self, self->drop_port));
  else if (lands_on_port(self))
    append_label(self, snapshot, GRAPHENE_POINT_INIT(pointer.x, pointer.y + 24),
                 _("Choose an input…"), burin_canvas_get_theme(self)->accent);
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
    g_autofree char *text = g_strdup_printf(_("Insert %s here"), title);

    if (lands_on_edge(self))
      append_label(self, snapshot, pointer, text, theme->success);
    else
      burin_canvas_snapshot_move(self, snapshot);
  } else if (item >= 0 && self->drag == BURIN_DRAG_NONE && burin_canvas_shows_ports(self)) {
    for (int is_input = 0; is_input < 2; is_input++)
      for (int slot = burin_canvas_count_ports(self, item, is_input) - 1; slot >= 0; slot--)
        append_port(self, snapshot, (BurinCanvasPort){item, slot, is_input}, PORT_RADIUS,
                    theme->accent);
    if (self->hover_port.item >= 0)
      append_named_port(self, snapshot, self->hover_port, NULL);
  }
}
