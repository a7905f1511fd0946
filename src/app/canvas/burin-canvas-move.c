/* Moves boxes away from where the layout has put them. */
#include "app/canvas/burin-canvas-private.h"

#include <math.h>

gboolean
burin_item_can_move(const BurinItem *item)
{
  return item->kind != BURIN_ITEM_BODY && item->kind != BURIN_ITEM_LAYERS;
}

static gboolean
is_selected(BurinCanvas *self, const BurinItem *item)
{
  if (item->scope == NULL)
    return item->id != 0 && burin_document_is_selected(self->document, item->id);
  for (guint i = 0; i < item->scope->nodes->len; i++)
    if (!burin_node_is_mere_constant(item->scope->nodes->pdata[i]) &&
        !burin_document_is_selected(self->document,
                                    burin_object_get_id(item->scope->nodes->pdata[i])))
      return FALSE;
  return TRUE;
}

GArray *
burin_canvas_dup_items_to_move(BurinCanvas *self, int grabbed)
{
  const BurinScene *scene = self->scene;
  GArray *items = g_array_new(FALSE, FALSE, sizeof(int));

  if (!is_selected(self, burin_scene_item(scene, grabbed)) ||
      burin_document_get_n_selected(self->document) < 2)
    return g_array_append_val(items, grabbed);

  g_autofree guint8 *moves = g_new0(guint8, scene->items->len);

  for (int i = 0; i < (int)scene->items->len; i++) {
    int parent = burin_scene_parent(scene, i);

    moves[i] = parent >= 0 && moves[parent];
    if (moves[i] || !burin_item_can_move(burin_scene_item(scene, i)) ||
        !is_selected(self, burin_scene_item(scene, i)))
      continue;
    moves[i] = TRUE;
    g_array_append_val(items, i);
  }
  return items;
}

static BurinPin *
ensure_pin(BurinArrangement *arrangement, const BurinScene *scene, const BurinItem *item)
{
  if (item->kind == BURIN_ITEM_NOTE)
    return burin_arrangement_get_pin(arrangement, item->note);

  g_auto(BurinAnchor) anchor =
      item->scope != NULL ? burin_anchor_for_scope(item->scope)
                          : burin_anchor_for_object(burin_model_lookup(scene->model, item->id));
  BurinPin *pin = burin_arrangement_find_pin(arrangement, BURIN_PIN_MOVE, &anchor);

  return pin != NULL ? pin : burin_arrangement_add_pin(arrangement, BURIN_PIN_MOVE, &anchor, NULL);
}

void
burin_canvas_move_items(BurinCanvas *self, const GArray *items, double dx, double dy)
{
  g_autoptr(BurinArrangement) arrangement = burin_document_begin_arranging(self->document);
  gboolean down = self->scene->layout->direction == BURIN_DIRECTION_DOWN;
  BurinOffset offset = {round(down ? dx : dy), round(down ? dy : dx)};

  for (guint i = 0; i < items->len; i++) {
    BurinPin *pin = ensure_pin(arrangement, self->scene,
                               burin_scene_item(self->scene, g_array_index(items, int, i)));

    if (pin != NULL)
      burin_pin_move_by(pin, offset);
  }
  self->holds = BURIN_HOLD_ORIGIN;
  burin_document_set_arrangement(self->document, arrangement);
}

void
burin_canvas_snapshot_move(BurinCanvas *self, GtkSnapshot *snapshot)
{
  GdkRGBA colour = burin_colour_to_rgba(burin_canvas_get_theme(self)->accent, 0.9f);
  GdkRGBA tint = burin_colour_to_rgba(burin_canvas_get_theme(self)->accent, 0.12f);
  BurinPoint pointer = burin_canvas_to_scene(self, self->pointer_x, self->pointer_y);
  BurinRect view = burin_canvas_get_visible_area(self);

  for (guint i = 0; i < self->moving->len; i++) {
    BurinRect place = *burin_scene_rect(self->scene, g_array_index(self->moving, int, i));

    place.x += pointer.x - self->grabbed_at.x;
    place.y += pointer.y - self->grabbed_at.y;
    if (!burin_rect_intersects(&view, &place))
      continue;

    graphene_rect_t rect = burin_canvas_from_scene(self, &place);

    gtk_snapshot_append_color(snapshot, &tint, &rect);
    burin_canvas_append_outline(snapshot, rect, 6 * self->zoom, 2, colour);
  }
}
