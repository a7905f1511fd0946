/* Gathers the boxes and edges of a layout, lays its groups out, and answers where things lie. */

#include "layout/burin-layout-private.h"

#include <math.h>

BurinLayout *
burin_layout_new(BurinDirection direction, BurinEngine engine)
{
  BurinLayout *self = g_new0(BurinLayout, 1);

  self->direction = engine == BURIN_ENGINE_DOT ? direction : BURIN_DIRECTION_DOWN;
  self->engine = engine;
  self->boxes = g_array_new(FALSE, FALSE, sizeof(BurinLayoutBox));
  self->nets = g_array_new(FALSE, FALSE, sizeof(BurinLayoutNet));
  self->edges = g_array_new(FALSE, FALSE, sizeof(BurinLayoutEdge));
  self->wires = g_array_new(FALSE, FALSE, sizeof(BurinLayoutWire));
  self->tags = g_array_new(FALSE, FALSE, sizeof(BurinLayoutTag));
  return self;
}

void
burin_layout_free(BurinLayout *self)
{
  g_array_unref(self->boxes);
  g_array_unref(self->nets);
  g_array_unref(self->edges);
  g_array_unref(self->wires);
  g_array_unref(self->tags);
  g_free(self->tally.fault);
  g_free(self);
}

int
burin_layout_add_box(BurinLayout *self, int parent, float width, float height)
{
  BurinLayoutBox box = {.rect = {0, 0, width, height}, .parent = parent};

  g_assert(parent < (int)self->boxes->len);
  return g_array_append_val(self->boxes, box)->len - 1;
}

int
burin_layout_add_net(BurinLayout *self, int source, float label_width, float tag_width, int weight)
{
  BurinLayoutNet net = {.source = source, .weight = weight, .tag_width = tag_width};

  if (label_width > 0)
    net.label = (BurinRect){0, 0, label_width, BURIN_LAYOUT_LABEL_HEIGHT};
  return g_array_append_val(self->nets, net)->len - 1;
}

int
burin_layout_add_edge(BurinLayout *self, int net, int sink)
{
  BurinLayoutEdge edge = {.net = net, .sink = sink};

  return g_array_append_val(self->edges, edge)->len - 1;
}

void
burin_layout_get_wire_controls(const BurinLayout *self, const BurinLayoutWire *wire,
                               BurinPoint controls[2])
{
  controls[0] = wire->from;
  controls[1] = wire->to;
  if (self->engine == BURIN_ENGINE_NEATO)
    return;

  /* The end is held longer than the start, so that the arrow sits on a straight stretch. */
  if (self->direction == BURIN_DIRECTION_DOWN) {
    controls[0].y += 0.55f * (wire->to.y - wire->from.y);
    controls[1].y -= 0.65f * (wire->to.y - wire->from.y);
  } else {
    controls[0].x += 0.55f * (wire->to.x - wire->from.x);
    controls[1].x -= 0.65f * (wire->to.x - wire->from.x);
  }
}

BurinPoint
burin_layout_get_wire_point(const BurinLayout *self, const BurinLayoutWire *wire, float t)
{
  double s = 1 - t;
  double a = s * s * s;
  double b = 3 * s * s * t;
  double c = 3 * s * t * t;
  double d = 1 - a - b - c;
  BurinPoint inner[2];

  burin_layout_get_wire_controls(self, wire, inner);
  return (BurinPoint){a * wire->from.x + b * inner[0].x + c * inner[1].x + d * wire->to.x,
                      a * wire->from.y + b * inner[0].y + c * inner[1].y + d * wire->to.y};
}

int *
burin_sort_by_key(const int *keys, int n, int n_keys, int **starts)
{
  int *order = g_new(int, n + 1);
  int *offsets = g_new0(int, n_keys + 2);

  for (int i = 0; i < n; i++)
    offsets[keys[i] + 2]++;
  for (int k = 2; k < n_keys + 2; k++)
    offsets[k] += offsets[k - 1];
  for (int i = 0; i < n; i++)
    order[offsets[keys[i] + 1]++] = i;
  *starts = offsets;
  return order;
}

static BurinLevel *
ensure_level(BurinLayoutJob *job, int group)
{
  BurinLevel **level = &job->levels[group + 1];

  if (*level == NULL) {
    *level = g_new0(BurinLevel, 1);
    (*level)->group = group;
    (*level)->children = g_array_new(FALSE, FALSE, sizeof(int));
    (*level)->hops = g_array_new(FALSE, FALSE, sizeof(BurinHop));
    (*level)->entries = g_array_new(FALSE, FALSE, sizeof(BurinPort));
    (*level)->exits = g_array_new(FALSE, FALSE, sizeof(BurinPort));
  }
  return *level;
}

static void
free_level(BurinLevel *level)
{
  g_array_unref(level->children);
  g_array_unref(level->hops);
  g_array_unref(level->entries);
  g_array_unref(level->exits);
  g_free(level);
}

/* Edges of one net share the hop into a group, and the hop out of one. @seen holds, for each
 * group, the index + 1 of the latest such hop. */
static void
add_hop(BurinLayoutJob *job, int group, BurinHop hop, int *seen)
{
  GArray *hops = job->levels[group + 1]->hops;

  if (seen != NULL && *seen > 0 && g_array_index(hops, BurinHop, *seen - 1).net == hop.net) {
    g_array_index(hops, BurinHop, *seen - 1).edge = BURIN_LAYOUT_NONE;
    return;
  }
  g_array_append_val(hops, hop);
  if (seen != NULL)
    *seen = hops->len;
}

static void
split_edges_into_hops(BurinLayoutJob *job)
{
  BurinLayout *layout = job->layout;
  int n_boxes = layout->boxes->len;
  int n_edges = layout->edges->len;
  g_autofree int *depth = g_new0(int, n_boxes + 1);
  g_autofree int *entered = g_new0(int, n_boxes + 1);
  g_autofree int *left = g_new0(int, n_boxes + 1);
  g_autofree int *nets = g_new(int, n_edges + 1);
  g_autofree int *starts = NULL;

  for (int b = 0; b < n_boxes; b++) {
    int parent = burin_layout_box(layout, b)->parent;
    depth[b] = parent < 0 ? 0 : depth[parent] + 1;
  }
  for (int e = 0; e < n_edges; e++)
    nets[e] = burin_layout_edge(layout, e)->net;

  g_autofree int *order = burin_sort_by_key(nets, n_edges, layout->nets->len, &starts);

  for (int i = 0; i < n_edges; i++) {
    int e = order[i];
    int net = nets[e];
    int sink = burin_layout_edge(layout, e)->sink;
    int tail = burin_layout_net(layout, net)->source;
    int head = sink;

    for (;;) {
      int tail_group = burin_layout_box(layout, tail)->parent;
      int head_group = burin_layout_box(layout, head)->parent;
      int *seen = head == sink ? NULL : &entered[head];

      if (tail_group == head_group) {
        add_hop(job, head_group,
                (BurinHop){
                    .net = net,
                    .edge = e,
                    .tail = tail,
                    .head = head,
                    .arrives = head == sink,
                },
                seen);
        break;
      }
      if (depth[tail] > depth[head]) {
        add_hop(job, tail_group,
                (BurinHop){
                    .net = net,
                    .edge = e,
                    .tail = tail,
                    .head = BURIN_LAYOUT_NONE,
                },
                &left[tail_group]);
        tail = tail_group;
      } else {
        add_hop(job, head_group,
                (BurinHop){
                    .net = net,
                    .edge = e,
                    .tail = BURIN_LAYOUT_NONE,
                    .head = head,
                    .arrives = head == sink,
                },
                seen);
        head = head_group;
      }
    }
  }
}

BurinPoint
burin_level_enclose(BurinLayoutJob *job, const BurinLevel *level, float width, float height)
{
  BurinLayout *layout = job->layout;

  if (level->group < 0) {
    layout->width = width + 2 * BURIN_LAYOUT_MARGIN;
    layout->height = height + 2 * BURIN_LAYOUT_MARGIN;
    return (BurinPoint){BURIN_LAYOUT_MARGIN, BURIN_LAYOUT_MARGIN};
  }

  BurinRect *rect = &burin_layout_box(layout, level->group)->rect;
  gboolean down = layout->direction == BURIN_DIRECTION_DOWN;
  float header_x = down ? 0 : rect->width;
  float header_y = down ? rect->height : 0;

  rect->width = 2 * ceilf(MAX(rect->width, header_x + width + 2 * BURIN_GROUP_PADDING) / 2);
  rect->height = ceilf(MAX(rect->height, header_y + height + 2 * BURIN_GROUP_PADDING));
  return (BurinPoint){roundf((header_x + rect->width - width) / 2),
                      roundf((header_y + rect->height - height) / 2)};
}

static gboolean
place_level(BurinLayoutJob *job, BurinLevel *level)
{
  if (job->layout->engine == BURIN_ENGINE_NEATO)
    return burin_level_place_freely(job, level);

  g_autoptr(GArray) vertices = g_array_new(FALSE, FALSE, sizeof(BurinVertex));
  g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(BurinLink));
  BurinRanked ranked = {.vertices = vertices, .links = links};

  burin_level_rank(job, level, &ranked);
  if (!burin_bands_place(job, &ranked))
    return FALSE;
  level->first_wire = job->layout->wires->len;
  level->first_tag = job->layout->tags->len;
  burin_level_route(job, level, &ranked);
  level->end_wire = job->layout->wires->len;
  level->end_tag = job->layout->tags->len;
  return TRUE;
}

static void
shift(float *x, float *y, const BurinLayout *layout, int group)
{
  if (group >= 0) {
    *x += burin_layout_box(layout, group)->rect.x;
    *y += burin_layout_box(layout, group)->rect.y;
  }
}

static void
make_absolute(BurinLayoutJob *job)
{
  BurinLayout *layout = job->layout;

  for (guint b = 0; b < layout->boxes->len; b++) {
    BurinLayoutBox *box = burin_layout_box(layout, b);
    const BurinLevel *level = job->levels[b + 1];

    shift(&box->rect.x, &box->rect.y, layout, box->parent);
    if (level == NULL)
      continue;
    for (guint w = level->first_wire; w < level->end_wire; w++) {
      BurinLayoutWire *wire = burin_layout_wire(layout, w);
      shift(&wire->from.x, &wire->from.y, layout, b);
      shift(&wire->to.x, &wire->to.y, layout, b);
    }
    for (guint t = level->first_tag; t < level->end_tag; t++)
      shift(&burin_layout_tag(layout, t)->rect.x, &burin_layout_tag(layout, t)->rect.y, layout, b);
  }
  for (guint n = 0; n < layout->nets->len; n++) {
    BurinLayoutNet *net = burin_layout_net(layout, n);
    shift(&net->label.x, &net->label.y, layout, net->source);
  }
}

static void
swap(float *a, float *b)
{
  float kept = *a;

  *a = *b;
  *b = kept;
}

static void
transpose_rect(BurinRect *rect)
{
  swap(&rect->x, &rect->y);
  swap(&rect->width, &rect->height);
}

static void
transpose(BurinLayout *self)
{
  swap(&self->width, &self->height);
  swap(&self->origin.x, &self->origin.y);
  for (guint i = 0; i < self->boxes->len; i++)
    transpose_rect(&burin_layout_box(self, i)->rect);
  for (guint i = 0; i < self->nets->len; i++)
    transpose_rect(&burin_layout_net(self, i)->label);
  for (guint i = 0; i < self->tags->len; i++)
    transpose_rect(&burin_layout_tag(self, i)->rect);
  for (guint i = 0; i < self->wires->len; i++) {
    BurinLayoutWire *wire = burin_layout_wire(self, i);
    swap(&wire->from.x, &wire->from.y);
    swap(&wire->to.x, &wire->to.y);
  }
}

/* A label sits on its net's wire, so a net that goes nowhere has none. */
static void
drop_idle_labels(BurinLayout *self)
{
  g_autofree guint8 *used = g_new0(guint8, self->nets->len + 1);

  for (guint e = 0; e < self->edges->len; e++)
    used[burin_layout_edge(self, e)->net] = TRUE;
  for (guint n = 0; n < self->nets->len; n++)
    if (!used[n])
      burin_layout_net(self, n)->label = (BurinRect){0};
}

gboolean
burin_layout_run(BurinLayout *self, BurinPlacer *placer, GCancellable *cancellable, GError **error)
{
  int n_boxes = self->boxes->len;
  g_autofree BurinLevel **levels = g_new0(BurinLevel *, n_boxes + 1);
  g_autofree int *position = g_new(int, n_boxes + 1);
  BurinLayoutJob job = {
      .layout = self,
      .placer = placer,
      .cancellable = cancellable,
      .levels = levels,
      .position = position,
  };
  gboolean placed = TRUE;

  drop_idle_labels(self);
  if (self->direction == BURIN_DIRECTION_RIGHT)
    transpose(self);

  g_autofree BurinPoint *headers = burin_layout_dup_headers_if_moved(self);

  for (int b = 0; b < n_boxes; b++) {
    GArray *children = ensure_level(&job, burin_layout_box(self, b)->parent)->children;
    position[b] = children->len;
    g_array_append_val(children, b);
  }
  split_edges_into_hops(&job);
  for (int i = n_boxes; i >= 0 && placed; i--)
    if (levels[i] != NULL)
      placed = place_level(&job, levels[i]);
  if (placed)
    make_absolute(&job);
  if (placed && self->engine == BURIN_ENGINE_NEATO)
    burin_layout_add_straight_wires(self);
  else if (placed && headers != NULL)
    burin_layout_move_boxes(self, headers);
  if (self->direction == BURIN_DIRECTION_RIGHT)
    transpose(self);
  for (int i = 0; i <= n_boxes; i++)
    g_clear_pointer(&levels[i], free_level);
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}
