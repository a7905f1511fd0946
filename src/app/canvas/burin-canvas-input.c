/* The pointer, the wheel and the touchpad. Plain scrolling is the scrolled window's. */
#include "app/canvas/burin-canvas-private.h"

#include <math.h>

#define DRAG_THRESHOLD 4
#define ZOOM_PER_CLICK 1.2
#define PIXELS_PER_CLICK 30.0
#define BUTTON_BACK 8
#define BUTTON_FORWARD 9

static const BurinHit no_hit = {
    .item = -1, .row = -1, .net = -1, .edge = -1, .tag = -1, .group = -1, .layer = -1};

BurinHit
burin_canvas_hit(BurinCanvas *self, double x, double y)
{
  if (self->scene == NULL)
    return no_hit;
  return burin_scene_hit(self->scene, burin_canvas_to_scene(self, x, y),
                         BURIN_CANVAS_TOLERANCE / self->zoom);
}

void
burin_canvas_clear_hover(BurinCanvas *self)
{
  self->hover = no_hit;
  self->hover_port.item = -1;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void
burin_canvas_select_item(BurinCanvas *self, int index)
{
  const BurinItem *item = burin_scene_item(self->scene, index);

  self->cursor = index;
  if (item->scope != NULL)
    burin_document_select_scope(self->document, item->key);
  else if (item->kind == BURIN_ITEM_LAYERS)
    burin_document_select_scope(self->document, item->fold->key);
  else if (item->members != NULL)
    burin_canvas_select_values(self, item->members);
  else if (item->kind != BURIN_ITEM_NOTE)
    burin_document_select(self->document, item->id);
}

static void
add_ids(GArray *ids, const GPtrArray *objects)
{
  for (guint i = 0; i < objects->len; i++)
    g_array_append_vals(ids, &(guint){burin_object_get_id(objects->pdata[i])}, 1);
}

static void
add_item_ids(BurinCanvas *self, int index, GArray *ids)
{
  const BurinItem *item = burin_scene_item(self->scene, index);

  if (item->scope != NULL) {
    add_ids(ids, item->scope->nodes);
  } else if (item->members != NULL) {
    add_ids(ids, item->members);
  } else if (item->kind == BURIN_ITEM_LAYERS) {
    for (guint i = item->first_layer; i < item->first_layer + item->n_layers; i++)
      add_ids(ids, ((const BurinScope *)item->fold->children->pdata[i])->nodes);
  } else if (item->kind != BURIN_ITEM_BODY && item->id != 0) {
    g_array_append_val(ids, item->id);
  }
}

GArray *
burin_canvas_dup_selected_ids(BurinCanvas *self)
{
  GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint));
  const BurinScope *scope = burin_document_get_selected_scope(self->document);
  guint n = scope != NULL ? scope->nodes->len : burin_document_get_n_selected(self->document);

  for (guint i = 0; i < n; i++) {
    guint id = burin_object_get_id(scope != NULL ? scope->nodes->pdata[i]
                                                 : burin_document_get_selected(self->document, i));
    g_array_append_val(ids, id);
  }
  return ids;
}

static void
extend_selection(BurinCanvas *self, int index)
{
  const BurinItem *item = burin_scene_item(self->scene, index);

  if (item->members == NULL && burin_document_is_selected(self->document, item->id)) {
    burin_document_toggle_selected(self->document, item->id);
    return;
  }

  g_autoptr(GArray) ids = burin_canvas_dup_selected_ids(self);

  add_item_ids(self, index, ids);
  burin_document_select_many(self->document, (guint *)ids->data, ids->len);
}

static void
select_hit(BurinCanvas *self, const BurinHit *hit)
{
  const BurinItem *item = hit->item >= 0 ? burin_scene_item(self->scene, hit->item) : NULL;
  const BurinRow *row = hit->row >= 0 ? burin_scene_row(self->scene, item, hit->row) : NULL;
  const BurinEdge *edge = hit->edge >= 0 ? burin_scene_edge(self->scene, hit->edge) : NULL;
  guint value = hit->net >= 0 ? burin_scene_net(self->scene, hit->net)->value : 0;

  /* The first click takes the node, and a second one the weight under the pointer. */
  gboolean takes_weight = row != NULL && row->kind == BURIN_ROW_CONSTANT &&
                          burin_document_is_selected(self->document, item->id) &&
                          burin_document_get_n_selected(self->document) == 1;

  if (takes_weight && row->badge != NULL)
    burin_document_select(self->document, row->value);
  else if (takes_weight)
    burin_document_select_use(self->document, row->value, item->id, row->slot);
  else if (item != NULL)
    burin_canvas_select_item(self, hit->item);
  else if (hit->net >= 0 && burin_scene_net(self->scene, hit->net)->bundle != NULL)
    burin_canvas_select_values(self, burin_scene_net(self->scene, hit->net)->bundle);
  else if (edge != NULL && edge->node != 0 && edge->slot >= 0)
    burin_document_select_use(self->document, value, edge->node, edge->slot);
  else
    burin_document_select(self->document, value);
}

static gboolean
extends(GtkGesture *gesture)
{
  return (gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture)) &
          (GDK_SHIFT_MASK | GDK_CONTROL_MASK)) != 0;
}

static void
on_pressed(GtkGesture *gesture, int n_presses, double x, double y, BurinCanvas *self)
{
  guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture));
  BurinHit hit = burin_canvas_hit(self, x, y);

  gtk_widget_grab_focus(GTK_WIDGET(self));
  if (button == BUTTON_BACK || button == BUTTON_FORWARD)
    burin_document_go(self->document, button == BUTTON_BACK ? -1 : 1);
  if (button != GDK_BUTTON_SECONDARY || self->scene == NULL)
    return;
  if (hit.item >= 0 && burin_scene_item(self->scene, hit.item)->kind == BURIN_ITEM_NOTE) {
    burin_canvas_edit_note(self, burin_scene_item(self->scene, hit.item)->note);
    return;
  }
  if (hit.item < 0 ||
      !burin_document_is_selected(self->document, burin_scene_item(self->scene, hit.item)->id))
    select_hit(self, &hit);
  g_signal_emit_by_name(self, "context-menu", x, y);
}

/* From a connector to its source, and from the source's connector to the first that receives. */
static void
follow_tag(BurinCanvas *self, const BurinLayoutTag *tag)
{
  const BurinLayout *layout = self->scene->layout;

  for (guint t = 0; t < layout->tags->len; t++) {
    const BurinLayoutTag *other = burin_layout_tag(layout, t);
    if (other->net == tag->net && other->sends != tag->sends) {
      burin_canvas_centre_on(self, burin_rect_centre(&other->rect));
      return;
    }
  }
}

static void
on_released(GtkGesture *gesture, int n_presses, double x, double y, BurinCanvas *self)
{
  BurinHit hit = burin_canvas_hit(self, x, y);

  if (self->scene == NULL || self->drag_moved ||
      gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture)) != GDK_BUTTON_PRIMARY)
    return;

  const BurinItem *item = hit.item >= 0 ? burin_scene_item(self->scene, hit.item) : NULL;

  if (extends(gesture)) {
    if (hit.item >= 0)
      extend_selection(self, hit.item);
  } else if (hit.badge != NULL) {
    burin_canvas_unfold_badge(self, hit.badge);
  } else if (hit.layer >= 0) {
    burin_canvas_show_layer(self, burin_scene_find_fold(self->scene, hit.item), hit.layer);
  } else if (n_presses == 2 && item != NULL && item->kind == BURIN_ITEM_NOTE) {
    burin_canvas_edit_note(self, item->note);
  } else if (n_presses == 2 && hit.tag >= 0) {
    follow_tag(self, burin_layout_tag(self->scene->layout, hit.tag));
  } else if (n_presses == 1 && hit.on_expander) {
    burin_canvas_toggle_item(self, hit.item);
  } else if (n_presses == 2 && item != NULL && !hit.on_expander &&
             (item->key != NULL || item->family_key != NULL)) {
    burin_canvas_toggle_item(self, hit.item);
  } else if (n_presses == 2 && hit.item >= 0 && burin_canvas_fold_pair(self, hit.item)) {
    return;
  } else if (!hit.on_expander) {
    select_hit(self, &hit);
  }
}

static void
on_drag_begin(GtkGesture *gesture, double x, double y, BurinCanvas *self)
{
  guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture));

  self->drag_moved = FALSE;
  self->drag = BURIN_DRAG_NONE;
  if (self->scene == NULL || (button != GDK_BUTTON_PRIMARY && button != GDK_BUTTON_MIDDLE))
    return;
  self->pointer_x = x;
  self->pointer_y = y;
  self->drag_start = self->drag_last = GRAPHENE_POINT_INIT(x, y);
  if (button == GDK_BUTTON_PRIMARY)
    self->drag = extends(gesture) ? BURIN_DRAG_BOX : burin_canvas_begin_edit_drag(self);
  if (self->drag == BURIN_DRAG_NONE)
    self->drag = BURIN_DRAG_PAN;
}

static void
on_drag_update(GtkGesture *gesture, double dx, double dy, BurinCanvas *self)
{
  if (self->drag == BURIN_DRAG_NONE || (!self->drag_moved && hypot(dx, dy) < DRAG_THRESHOLD))
    return;
  self->drag_moved = TRUE;
  self->pointer_x = self->drag_start.x + dx;
  self->pointer_y = self->drag_start.y + dy;
  if (self->drag == BURIN_DRAG_PAN) {
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "grabbing");
    burin_canvas_pan(self, self->drag_last.x - self->pointer_x,
                     self->drag_last.y - self->pointer_y);
  } else if (self->drag != BURIN_DRAG_BOX) {
    burin_canvas_update_edit_drag(self);
  }
  self->drag_last = GRAPHENE_POINT_INIT(self->pointer_x, self->pointer_y);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void
select_box(BurinCanvas *self, gboolean adds)
{
  BurinRect box =
      burin_rect_between(burin_canvas_to_scene(self, self->drag_start.x, self->drag_start.y),
                         burin_canvas_to_scene(self, self->pointer_x, self->pointer_y));
  g_autoptr(GArray) ids =
      adds ? burin_canvas_dup_selected_ids(self) : g_array_new(FALSE, FALSE, sizeof(guint));

  BURIN_SCENE_FOR_EACH (i, self->scene, BURIN_PART_BOXES, &box)
    if (!burin_scene_item(self->scene, i)->open ||
        burin_rect_contains(&box, burin_scene_rect(self->scene, i)))
      add_item_ids(self, i, ids);
  burin_document_select_many(self->document, (guint *)ids->data, ids->len);
}

static void
on_drag_end(GtkGesture *gesture, double dx, double dy, BurinCanvas *self)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));

  if (self->drag == BURIN_DRAG_BOX && self->drag_moved)
    select_box(self, (state & GDK_CONTROL_MASK) != 0);
  else if (self->drag >= BURIN_DRAG_WIRE)
    burin_canvas_end_edit_drag(self, !self->drag_moved);
  self->drag = BURIN_DRAG_NONE;
  gtk_widget_set_cursor(GTK_WIDGET(self), NULL);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void
on_motion(BurinCanvas *self, double x, double y)
{
  BurinHit hit = burin_canvas_hit(self, x, y);

  self->pointer_x = x;
  self->pointer_y = y;
  if (self->drag != BURIN_DRAG_NONE)
    return;
  if (hit.item != self->hover.item)
    gtk_widget_queue_draw(GTK_WIDGET(self));
  self->hover = hit;

  const char *cursor = NULL;

  if (burin_canvas_track_ports(self))
    cursor = "crosshair";
  else if (hit.on_expander || hit.net >= 0 || hit.badge != NULL || hit.layer >= 0)
    cursor = "pointer";
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), cursor);
}

static gboolean
on_scroll(GtkEventControllerScroll *scroll, double dx, double dy, BurinCanvas *self)
{
  if (!(gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll)) &
        GDK_CONTROL_MASK))
    return GDK_EVENT_PROPAGATE;
  if (gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_SURFACE)
    dy /= PIXELS_PER_CLICK;
  burin_canvas_zoom_at(self, self->zoom * pow(ZOOM_PER_CLICK, -dy), self->pointer_x,
                       self->pointer_y);
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin(GtkGesture *gesture, GdkEventSequence *sequence, BurinCanvas *self)
{
  self->pinch_zoom = self->zoom;
  gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static void
on_pinch(GtkGesture *gesture, double scale, BurinCanvas *self)
{
  double x = self->pointer_x;
  double y = self->pointer_y;

  gtk_gesture_get_bounding_box_center(gesture, &x, &y);
  burin_canvas_zoom_at(self, self->pinch_zoom * scale, x, y);
}

static gpointer
add_controller(BurinCanvas *self, gpointer controller)
{
  gtk_widget_add_controller(GTK_WIDGET(self), controller);
  return controller;
}

void
burin_canvas_init_input(BurinCanvas *self)
{
  gpointer click = add_controller(self, gtk_gesture_click_new());
  gpointer drag = add_controller(self, gtk_gesture_drag_new());
  gpointer pinch = add_controller(self, gtk_gesture_zoom_new());
  gpointer motion = add_controller(self, gtk_event_controller_motion_new());
  gpointer scroll =
      add_controller(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL));

  gtk_gesture_single_set_button(click, 0);
  gtk_gesture_single_set_button(drag, 0);
  g_signal_connect(click, "pressed", G_CALLBACK(on_pressed), self);
  g_signal_connect(click, "released", G_CALLBACK(on_released), self);
  g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  g_signal_connect(pinch, "begin", G_CALLBACK(on_pinch_begin), self);
  g_signal_connect(pinch, "scale-changed", G_CALLBACK(on_pinch), self);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(burin_canvas_clear_hover), self);
  g_signal_connect(scroll, "scroll", G_CALLBACK(on_scroll), self);
}
