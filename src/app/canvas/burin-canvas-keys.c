/* Walking the graph by keyboard: along the flow by edges, and across it to the neighbours. */
#include "app/canvas/burin-canvas-private.h"

#include <math.h>

#define PAN_STEP 80
#define NUDGE_STEP 16
#define REACH 4000 /* how far to look for a neighbour */

static double
across(const BurinScene *scene, int item)
{
  BurinPoint centre = burin_rect_centre(burin_scene_rect(scene, item));

  return scene->view->direction == BURIN_DIRECTION_DOWN ? centre.x : centre.y;
}

static double
along(const BurinScene *scene, int item)
{
  const BurinRect *rect = burin_scene_rect(scene, item);

  return scene->view->direction == BURIN_DIRECTION_DOWN ? rect->y : rect->x;
}

/* Notes and hidden layers are no objects of the model. */
static gboolean
can_be_selected(const BurinScene *scene, int item)
{
  BurinItemKind kind = burin_scene_item(scene, item)->kind;

  return kind != BURIN_ITEM_NOTE && kind != BURIN_ITEM_LAYERS;
}

/* The first such item from @item on, in steps of @step; or -1. */
static int
find_selectable(const BurinScene *scene, int item, int step)
{
  while (item >= 0 && item < (int)scene->items->len && !can_be_selected(scene, item))
    item += step;
  return item < (int)scene->items->len ? item : -1;
}

/* The nearest producer or consumer; from an open group, its first or last box. */
static int
follow_edges(const BurinScene *scene, int from, gboolean forward)
{
  const BurinLayout *layout = scene->layout;
  double nearest = G_MAXDOUBLE;
  int best = -1;

  if (burin_scene_item(scene, from)->open && forward && from + 1 < (int)scene->items->len)
    return find_selectable(scene, from + 1, 1);
  for (guint e = 0; e < layout->edges->len; e++) {
    int sink = burin_layout_edge(layout, e)->sink;
    int source = burin_layout_net(layout, burin_layout_edge(layout, e)->net)->source;
    int other = forward ? sink : source;

    if ((forward ? source : sink) != from || !can_be_selected(scene, other))
      continue;

    double distance = fabs(along(scene, other) - along(scene, from)) +
                      fabs(across(scene, other) - across(scene, from)) / 4 +
                      (burin_scene_item(scene, other)->minor ? REACH : 0);

    if (distance < nearest) {
      nearest = distance;
      best = other;
    }
  }
  if (best >= 0 || !forward)
    return best >= 0 ? best : burin_scene_parent(scene, from);

  /* The flow leaves an open layer through the hidden ones after it. */
  int fold = burin_scene_find_fold(scene, burin_scene_parent(scene, from));

  for (guint i = from + 1; fold >= 0 && i < scene->items->len; i++)
    if (burin_scene_parent(scene, i) == fold && !can_be_selected(scene, i))
      return follow_edges(scene, i, TRUE);
  return -1;
}

/* With no side, the box nearest the middle of the view. */
static int
find_neighbour(BurinCanvas *self, int from, int side)
{
  const BurinScene *scene = self->scene;
  BurinRect area = from >= 0 ? *burin_scene_rect(scene, from) : burin_canvas_get_visible_area(self);
  BurinPoint middle = burin_rect_centre(&area);
  double nearest = G_MAXDOUBLE;
  int best = -1;

  area = burin_rect_grow(area, REACH);
  BURIN_SCENE_FOR_EACH (i, scene, BURIN_PART_BOXES, &area) {
    BurinPoint centre = burin_rect_centre(burin_scene_rect(scene, i));
    double sideways = from >= 0 ? side * (across(scene, i) - across(scene, from)) : 0;
    double distance = from >= 0 ? sideways + 4 * fabs(along(scene, i) - along(scene, from))
                                : hypotf(centre.x - middle.x, centre.y - middle.y);

    if (!burin_scene_item(scene, i)->open && can_be_selected(scene, i) &&
        (from < 0 || sideways > 20) && distance < nearest) {
      nearest = distance;
      best = i;
    }
  }
  return best;
}

static void
go_to_item(BurinCanvas *self, int item, gboolean extends)
{
  if (item < 0) {
    gtk_widget_error_bell(GTK_WIDGET(self));
    return;
  }
  if (extends && burin_scene_item(self->scene, item)->scope == NULL) {
    g_autoptr(GArray) ids = burin_canvas_dup_selected_ids(self);

    g_array_prepend_val(ids, burin_scene_item(self->scene, item)->id);
    burin_document_select_many(self->document, (guint *)ids->data, ids->len);
    self->cursor = item;
  } else {
    burin_canvas_select_item(self, item);
  }
  burin_canvas_scroll_to(self, burin_scene_rect(self->scene, item));
}

static void
nudge(BurinCanvas *self, int item, int dx, int dy)
{
  g_autoptr(GArray) items = burin_canvas_dup_items_to_move(self, item);

  if (burin_item_can_move(burin_scene_item(self->scene, item)))
    burin_canvas_move_items(self, items, dx * NUDGE_STEP, dy * NUDGE_STEP);
}

static void
on_arrow(BurinCanvas *self, int dx, int dy, GdkModifierType state)
{
  gboolean down = self->scene->view->direction == BURIN_DIRECTION_DOWN;
  int from = burin_canvas_get_selected_item(self);
  int step = down ? dy : dx;

  if ((state & GDK_CONTROL_MASK) && (state & GDK_SHIFT_MASK) && from >= 0 && !self->read_only)
    nudge(self, from, dx, dy);
  else if (state & GDK_CONTROL_MASK)
    burin_canvas_pan(self, dx * PAN_STEP, dy * PAN_STEP);
  else if (from >= 0 && step != 0)
    go_to_item(self, follow_edges(self->scene, from, step > 0), state & GDK_SHIFT_MASK);
  else
    go_to_item(self, find_neighbour(self, from, down ? dx : dy), state & GDK_SHIFT_MASK);
}

static void
open_context_menu(BurinCanvas *self)
{
  int item = burin_canvas_get_selected_item(self);
  BurinRect view = burin_canvas_get_visible_area(self);
  gboolean in_sight = item >= 0 && burin_rect_contains(&view, burin_scene_rect(self->scene, item));
  graphene_rect_t rect =
      burin_canvas_from_scene(self, in_sight ? burin_scene_rect(self->scene, item) : &view);

  g_signal_emit_by_name(self, "context-menu", rect.origin.x + rect.size.width / 2.0,
                        rect.origin.y + rect.size.height / 2.0);
}

static gboolean
on_key(BurinCanvas *self, guint key, guint code, GdkModifierType state)
{
  if (self->scene == NULL || self->scene->items->len == 0 || (state & GDK_ALT_MASK))
    return GDK_EVENT_PROPAGATE;
  if (key >= GDK_KEY_Left && key <= GDK_KEY_Down) {
    on_arrow(self, (key == GDK_KEY_Right) - (key == GDK_KEY_Left),
             (key == GDK_KEY_Down) - (key == GDK_KEY_Up), state);
  } else if (key == GDK_KEY_Home || key == GDK_KEY_End) {
    go_to_item(self,
               key == GDK_KEY_Home ? find_selectable(self->scene, 0, 1)
                                   : find_selectable(self->scene, self->scene->items->len - 1, -1),
               FALSE);
  } else if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && (state & GDK_SHIFT_MASK))) {
    open_context_menu(self);
  } else if (key == GDK_KEY_Escape && self->drag >= BURIN_DRAG_WIRE) {
    burin_canvas_end_edit_drag(self, TRUE);
    self->drag = BURIN_DRAG_NONE;
  } else if (key == GDK_KEY_Escape) {
    burin_document_select(self->document, 0);
    burin_document_set_marks(self->document, "highlight", NULL);
  } else {
    return GDK_EVENT_PROPAGATE;
  }
  return GDK_EVENT_STOP;
}

void
burin_canvas_init_keys(BurinCanvas *self)
{
  GtkEventController *keys = gtk_event_controller_key_new();

  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
