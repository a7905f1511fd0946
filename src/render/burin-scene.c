/* Lays a scene out, and finds its items by id and by place. */

#include "render/burin-scene.h"

#include "render/burin-badges.h"
#include "render/burin-fold-card.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Elements come in the order of flow, so a run of them covers a small area: the bounds of each run
 * are all the spatial index that is needed. */
#define BLOCK 64
#define CURVE_STEPS 24

BurinScene *
burin_scene_ref(BurinScene *self)
{
  return g_atomic_rc_box_acquire(self);
}

static void
clear_scene(gpointer data)
{
  BurinScene *self = data;

  for (int part = 0; part < BURIN_N_PARTS; part++)
    g_free(self->blocks[part]);
  g_array_unref(self->items);
  g_array_unref(self->rows);
  g_array_unref(self->nets);
  g_array_unref(self->edges);
  g_free(self->item_of);
  g_free(self->badge_of);
  g_ptr_array_unref(self->badges);
  g_ptr_array_unref(self->lists);
  g_hash_table_unref(self->scopes);
  g_string_chunk_free(self->text);
  burin_layout_free(self->layout);
  burin_view_free(self->view);
  burin_analysis_unref(self->analysis);
  g_object_unref(self->model);
}

void
burin_scene_unref(BurinScene *self)
{
  g_atomic_rc_box_release_full(self, clear_scene);
}

static int
count_of(const BurinLayout *layout, BurinPart part)
{
  const GArray *arrays[] = {layout->boxes, layout->wires, layout->nets, layout->tags};

  return arrays[part]->len;
}

static BurinRect
bounds_of(const BurinLayout *layout, BurinPart part, int i)
{
  switch (part) {
  case BURIN_PART_BOXES:
    return burin_layout_box(layout, i)->rect;
  case BURIN_PART_WIRES:
    return burin_rect_between(burin_layout_wire(layout, i)->from, burin_layout_wire(layout, i)->to);
  case BURIN_PART_LABELS:
    return burin_layout_net(layout, i)->label;
  default:
    return burin_layout_tag(layout, i)->rect;
  }
}

gboolean
burin_scene_lay_out(BurinScene *self, BurinPlacer *placer, GCancellable *cancellable,
                    GError **error)
{
  if (!burin_layout_run(self->layout, placer, cancellable, error))
    return FALSE;
  for (int part = 0; part < BURIN_N_PARTS; part++) {
    int n = count_of(self->layout, part);
    BurinRect *blocks = self->blocks[part] = g_new(BurinRect, n / BLOCK + 1);

    for (int i = 0; i < n; i++) {
      BurinRect bounds = bounds_of(self->layout, part, i);
      blocks[i / BLOCK] = i % BLOCK == 0 ? bounds : burin_rect_union(blocks[i / BLOCK], bounds);
    }
  }
  return TRUE;
}

int
burin_scene_next_in(const BurinScene *self, BurinPart part, const BurinRect *area, int from)
{
  for (int i = from, n = count_of(self->layout, part); i < n; i++) {
    if (i % BLOCK == 0 && !burin_rect_intersects(&self->blocks[part][i / BLOCK], area)) {
      i += BLOCK - 1;
      continue;
    }

    BurinRect bounds = bounds_of(self->layout, part, i);

    if (burin_rect_intersects(&bounds, area))
      return i;
  }
  return -1;
}

BurinRect
burin_scene_get_bounds(const BurinScene *self)
{
  return (BurinRect){0, 0, MAX(self->layout->width, 1), MAX(self->layout->height, 1)};
}

char *
burin_scene_dup_notice(const BurinScene *self)
{
  const BurinPlacerTally *tally = &self->layout->tally;

  if (tally->n_failed == 0)
    return NULL;
  return g_strdup_printf(ngettext("%s. %u part of the graph has a simpler layout.",
                                  "%s. %u parts of the graph have a simpler layout.",
                                  tally->n_failed),
                         tally->fault, tally->n_failed);
}

int
burin_scene_find(const BurinScene *self, guint id)
{
  return id < self->n_ids ? self->item_of[id] : -1;
}

int
burin_scene_find_fold(const BurinScene *self, int index)
{
  while (index >= 0 && !burin_scene_item(self, index)->folds)
    index = burin_scene_parent(self, index);
  return index;
}

int
burin_scene_find_key(const BurinScene *self, const char *key)
{
  for (guint i = 0; i < self->items->len; i++)
    if (g_strcmp0(burin_scene_item(self, i)->key, key) == 0)
      return i;
  return -1;
}

int
burin_scene_find_counterpart(const BurinScene *self, const BurinScene *other, int index)
{
  const BurinItem *item = burin_scene_item(other, index);
  int rank = 0;
  int last = -1;

  if (item->scope != NULL) {
    int found = burin_scene_find_key(self, item->key);
    for (guint i = 0; found < 0 && i < item->scope->nodes->len; i++)
      found = burin_scene_find(self, burin_object_get_id(item->scope->nodes->pdata[i]));
    return found;
  }
  if (item->kind == BURIN_ITEM_LAYERS || item->kind == BURIN_ITEM_NOTE)
    return -1;
  /* A function's nodes show once for each open call. */
  for (int i = 0; i < index; i++)
    rank += burin_scene_item(other, i)->id == item->id &&
            burin_scene_item(other, i)->kind == item->kind;
  for (guint i = 0; i < self->items->len && rank >= 0; i++) {
    if (burin_scene_item(self, i)->id == item->id &&
        burin_scene_item(self, i)->kind == item->kind) {
      last = i;
      rank--;
    }
  }
  return last >= 0 ? last : burin_scene_find(self, item->id);
}

static float
distance_to_wire(const BurinLayout *layout, const BurinLayoutWire *wire, BurinPoint point)
{
  BurinPoint from = wire->from;
  float nearest = G_MAXFLOAT;

  for (int step = 1; step <= CURVE_STEPS; step++) {
    BurinPoint to = burin_layout_get_wire_point(layout, wire, (float)step / CURVE_STEPS);
    float dx = to.x - from.x;
    float dy = to.y - from.y;
    float t = ((point.x - from.x) * dx + (point.y - from.y) * dy) / MAX(dx * dx + dy * dy, 1e-6f);

    t = CLAMP(t, 0, 1);
    nearest = MIN(nearest, hypotf(from.x + t * dx - point.x, from.y + t * dy - point.y));
    from = to;
  }
  return nearest;
}

static void
hit_wires(const BurinScene *self, BurinPoint point, float tolerance, BurinHit *hit)
{
  BurinRect spot = {point.x, point.y, 0, 0};
  BurinRect around = burin_rect_grow(spot, tolerance);

  BURIN_SCENE_FOR_EACH (w, self, BURIN_PART_WIRES, &around) {
    const BurinLayoutWire *wire = burin_layout_wire(self->layout, w);
    float distance = distance_to_wire(self->layout, wire, point);

    if (distance <= tolerance && burin_scene_net(self, wire->net)->value != 0) {
      tolerance = distance;
      hit->net = wire->net;
      hit->edge = wire->edge;
    }
  }

  int label = burin_scene_next_in(self, BURIN_PART_LABELS, &spot, 0);

  if (label >= 0 && label != hit->net && burin_layout_net(self->layout, label)->label.width > 0) {
    hit->net = label;
    hit->edge = -1;
  }
  hit->tag = burin_scene_next_in(self, BURIN_PART_TAGS, &spot, 0);
  if (hit->tag >= 0 &&
      burin_scene_net(self, burin_layout_tag(self->layout, hit->tag)->net)->value == 0)
    hit->tag = -1;
  if (hit->tag >= 0) {
    hit->net = burin_layout_tag(self->layout, hit->tag)->net;
    hit->edge = burin_layout_tag(self->layout, hit->tag)->edge;
  }
}

BurinHit
burin_scene_hit(const BurinScene *self, BurinPoint point, float tolerance)
{
  BurinHit hit = {
      .item = -1,
      .row = -1,
      .net = -1,
      .edge = -1,
      .tag = -1,
      .group = -1,
      .layer = -1,
      .on_expander = FALSE,
  };
  BurinRect spot = {point.x, point.y, 0, 0};

  BURIN_SCENE_FOR_EACH (i, self, BURIN_PART_BOXES, &spot) {
    const BurinItem *item = burin_scene_item(self, i);
    float x = point.x - burin_scene_rect(self, i)->x;
    float y = point.y - burin_scene_rect(self, i)->y;
    int row = floorf((y - BURIN_HEADER_HEIGHT - BURIN_ROW_PADDING) / BURIN_ROW_HEIGHT);
    int layer = burin_scene_hit_layer(self, i, point);

    if (item->open)
      hit.group = i;
    if (item->open && y > BURIN_HEADER_HEIGHT && layer < 0)
      continue;
    hit.layer = layer;
    hit.item = i;
    hit.row = row >= 0 && row < (int)item->n_rows ? row : -1;
    hit.on_expander = item->key != NULL && y <= BURIN_HEADER_HEIGHT &&
                      x <= BURIN_TEXT_MARGIN + BURIN_EXPANDER_WIDTH;
  }
  if (hit.item < 0)
    hit_wires(self, point, tolerance, &hit);
  hit.badge = burin_scene_hit_badge(self, &hit, point);
  return hit;
}
