/* Which scene the canvas shows, and how it goes from one to the next. */
#include "app/canvas/burin-canvas-private.h"

#include "base/burin-disposal.h"

#include <math.h>

#define LEGIBLE_ZOOM 0.62
#define LEAST_OVERVIEW_ZOOM 0.56
#define RELEASE_DELAY_MS 150

typedef struct {
  BurinModel *model;
  BurinAnalysis *analysis;
  BurinView *view;
} LayoutRequest;

BurinPlacer *
burin_canvas_get_placer(void)
{
  static BurinPlacer *placer;

  if (g_once_init_enter(&placer))
    g_once_init_leave(&placer, burin_placer_new(NULL));
  return placer;
}

static void
free_request(gpointer data)
{
  LayoutRequest *request = data;

  g_object_unref(request->model);
  burin_analysis_unref(request->analysis);
  burin_view_free(request->view);
  g_free(request);
}

static void
lay_out_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  LayoutRequest *request = data;
  g_autoptr(BurinScene) scene = burin_scene_new(request->model, request->analysis, request->view);
  GError *error = NULL;

  if (burin_scene_lay_out(scene, burin_canvas_get_placer(), cancellable, &error))
    g_task_return_pointer(task, g_steal_pointer(&scene), (GDestroyNotify)burin_scene_unref);
  else
    g_task_return_error(task, error);
}

/* The task holds no reference to the widget, which must not be freed on a thread. */
static void
on_laid_out(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinCanvas) self = data;
  BurinScene *scene = g_task_propagate_pointer(G_TASK(result), NULL);

  if (scene == NULL)
    return;
  g_clear_object(&self->laying_out);
  burin_canvas_take_scene(self, scene);

  g_autofree char *notice = burin_scene_dup_notice(scene);

  if (notice != NULL)
    burin_document_toast(self->document, "%s", notice);
}

void
burin_canvas_update(BurinCanvas *self)
{
  BurinModel *model;
  BurinAnalysis *analysis = burin_document_get_types(self->document, &model);
  gpointer graph = burin_model_lookup(burin_document_get_model(self->document), self->view->graph);

  if (self->view->graph != 0 && !BURIN_IS_GRAPH(graph)) {
    burin_canvas_enter(self, 0, NULL);
    return;
  }
  /* The first scene decides where the view starts, so it must not be an outdated one. */
  if (self->scene == NULL && !burin_document_has_types(self->document))
    return;
  burin_view_set_arrangement(self->view, burin_document_get_arrangement(self->document));
  g_cancellable_cancel(self->laying_out);
  g_clear_object(&self->laying_out);
  self->laying_out = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(NULL, self->laying_out, on_laid_out, g_object_ref(self));
  LayoutRequest *request = g_new(LayoutRequest, 1);

  *request = (LayoutRequest){
      .model = g_object_ref(model),
      .analysis = burin_analysis_ref(analysis),
      .view = burin_view_copy(self->view),
  };
  g_task_set_task_data(task, request, free_request);
  g_task_run_in_thread(task, lay_out_in_thread);
  g_signal_emit_by_name(self, "view-changed");
}

gboolean
burin_canvas_is_laying_out(BurinCanvas *self)
{
  return self->laying_out != NULL;
}

/* The view goes back to that of the scene on show. */
void
burin_canvas_cancel_layout(BurinCanvas *self)
{
  g_cancellable_cancel(self->laying_out);
  g_clear_object(&self->laying_out);
  self->starts_over = self->wants_selection = FALSE;
  self->wanted = 0;
  if (self->scene != NULL) {
    burin_view_free(self->view);
    self->view = burin_view_copy(self->scene->view);
  }
  burin_canvas_request_painting(self, FALSE);
  g_signal_emit_by_name(self, "view-changed");
}

gboolean
burin_canvas_is_settled(BurinCanvas *self)
{
  return burin_document_has_types(self->document) && self->laying_out == NULL && !self->frame_due &&
         burin_canvas_painting_is_current(self);
}

int
burin_canvas_get_selected_item(BurinCanvas *self)
{
  const BurinScope *scope = burin_document_get_selected_scope(self->document);
  gpointer object = burin_document_get_selected(self->document, 0);

  if (self->scene == NULL)
    return -1;
  if (scope != NULL)
    return burin_scene_find_key(self->scene, scope->key);
  if (object == NULL)
    return -1;

  guint id = burin_object_get_id(object);

  /* One object can have several items: an output's pill, or a function's node in each call. */
  if (self->cursor >= 0 && self->cursor < (int)self->scene->items->len &&
      burin_scene_item(self->scene, self->cursor)->id == id)
    return self->cursor;
  return burin_scene_find(self->scene, id);
}

/* The item to hold still: the one acted on, else the selected one, else the most central. */
static int
choose_anchor(BurinCanvas *self, const BurinScene *next)
{
  BurinRect area = burin_canvas_get_visible_area(self);
  BurinPoint middle = burin_rect_centre(&area);
  int selected = burin_canvas_get_selected_item(self);
  int best = -1;
  gpointer object = burin_document_get_selected(self->document, 0);
  double nearest = G_MAXDOUBLE;

  if (self->anchor >= 0)
    return self->anchor;
  /* A new node makes room for itself after the one that feeds it. */
  if (selected < 0 && BURIN_IS_NODE(object) && burin_node_get_input(object, 0) != NULL)
    selected = burin_scene_find(self->scene, burin_object_get_id(burin_node_get_input(object, 0)));
  if (selected >= 0 && burin_rect_intersects(&area, burin_scene_rect(self->scene, selected)))
    return selected;
  area = burin_rect_grow(area, MAX(area.width, area.height));
  BURIN_SCENE_FOR_EACH (i, self->scene, BURIN_PART_BOXES, &area) {
    const BurinItem *item = burin_scene_item(self->scene, i);
    BurinPoint centre = burin_rect_centre(burin_scene_rect(self->scene, i));
    double distance = hypotf(centre.x - middle.x, centre.y - middle.y);

    if (!item->open && distance < nearest &&
        (item->scope != NULL || (item->id != 0 && burin_scene_find(next, item->id) >= 0))) {
      nearest = distance;
      best = i;
    }
  }
  return best;
}

/* Where the flow enters a box: a group grows away from there when it opens. */
static BurinPoint
entry_of(const BurinScene *scene, int item)
{
  const BurinRect *rect = burin_scene_rect(scene, item);
  BurinPoint centre = burin_rect_centre(rect);

  return scene->view->direction == BURIN_DIRECTION_DOWN ? (BurinPoint){centre.x, rect->y}
                                                        : (BurinPoint){rect->x, centre.y};
}

static void
show_item(BurinCanvas *self, int item)
{
  if (item < 0)
    return;
  if (self->zoom < LEGIBLE_ZOOM / 2 && !burin_scene_item(self->scene, item)->open) {
    self->zoom = 1;
    burin_canvas_centre_on(self, burin_rect_centre(burin_scene_rect(self->scene, item)));
  }

  BurinRect view = burin_canvas_get_visible_area(self);
  const BurinRect *rect = burin_scene_rect(self->scene, item);

  if (!burin_rect_intersects(&view, rect) && rect->width < view.width && rect->height < view.height)
    burin_canvas_centre_on(self, burin_rect_centre(rect));
  burin_canvas_scroll_to(self, rect);
}

void
burin_canvas_show_wanted(BurinCanvas *self)
{
  if (!self->placed || self->laying_out != NULL || !burin_document_has_types(self->document))
    return;
  if (self->wants_selection)
    show_item(self, burin_canvas_get_selected_item(self));
  else if (self->wanted != 0)
    show_item(self, burin_scene_find(self->scene, self->wanted));
  self->wanted = 0;
  self->wants_selection = FALSE;
}

static int
find_first_fold(const BurinScene *scene)
{
  for (guint i = 0; i < scene->items->len; i++)
    if (burin_scene_item(scene, i)->folds)
      return i;
  return -1;
}

/* All of a small graph; of a large one its start, at a size that can be read. An overview with
 * folds may be smaller, so that all its width shows. */
void
burin_canvas_place_view(BurinCanvas *self)
{
  int width = gtk_widget_get_width(GTK_WIDGET(self));
  int height = gtk_widget_get_height(GTK_WIDGET(self));

  if (self->placed || self->scene == NULL || width == 0 || height == 0)
    return;

  BurinRect bounds = burin_scene_get_bounds(self->scene);
  gboolean down = self->scene->view->direction == BURIN_DIRECTION_DOWN;
  double across = down ? width / bounds.width : height / bounds.height;
  int first_fold = find_first_fold(self->scene);

  self->placed = TRUE;
  burin_canvas_fit(self, &bounds);
  if (self->zoom < LEGIBLE_ZOOM) {
    double zoom = CLAMP(across, first_fold >= 0 ? LEAST_OVERVIEW_ZOOM : 0.8, 1);
    BurinPoint start =
        down ? (BurinPoint){bounds.width / 2, 0} : (BurinPoint){0, bounds.height / 2};

    if (across < zoom && first_fold >= 0) {
      *(down ? &start.x : &start.y) =
          down ? entry_of(self->scene, first_fold).x : entry_of(self->scene, first_fold).y;
    } else if (across < zoom) {
      start = entry_of(self->scene, 0);
      *(down ? &start.y : &start.x) -= 24;
    }
    burin_canvas_move_to(self, start.x * zoom - (down ? width / 2.0 : 0),
                         start.y * zoom - (down ? 0 : height / 2.0), zoom);
  }
  burin_canvas_show_wanted(self);
}

static BurinPoint
get_held_point(const BurinScene *scene, int item, BurinHold holds)
{
  if (holds == BURIN_HOLD_ORIGIN)
    return scene->layout->origin;
  if (holds == BURIN_HOLD_CORNER)
    return (BurinPoint){burin_scene_rect(scene, item)->x, burin_scene_rect(scene, item)->y};
  return entry_of(scene, item);
}

static gboolean
shows_selection(BurinCanvas *self, const BurinScene *scene)
{
  gpointer object = burin_document_get_selected(self->document, 0);
  int item = BURIN_IS_NODE(object) ? burin_scene_find(scene, burin_object_get_id(object)) : -1;

  return item >= 0 && burin_scene_item(scene, item)->scope == NULL &&
         burin_scene_item(scene, item)->fold == NULL;
}

static gboolean
do_nothing(gpointer data)
{
  return G_SOURCE_REMOVE;
}

static void
release_scene(gpointer scene)
{
  burin_dispose_of(scene, (GDestroyNotify)burin_scene_unref, ((BurinScene *)scene)->items->len);
}

void
burin_canvas_take_scene(BurinCanvas *self, BurinScene *scene)
{
  BurinScene *old = self->scene;
  gboolean continues = old != NULL && self->placed && !self->starts_over;
  int before = continues ? choose_anchor(self, scene) : -1;
  int after = before >= 0 ? burin_scene_find_counterpart(scene, old, before) : -1;
  BurinHold holds = self->holds;

  self->holds = BURIN_HOLD_ENTRY;
  self->scene = scene;
  self->anchor = self->cursor = -1;
  self->starts_over = FALSE;
  if (self->drag >= BURIN_DRAG_WIRE)
    burin_canvas_end_edit_drag(self, TRUE);
  self->drag = BURIN_DRAG_NONE;
  burin_canvas_clear_hover(self);
  if (after >= 0 || (continues && holds == BURIN_HOLD_ORIGIN)) {
    BurinPoint from = get_held_point(old, before, holds);
    BurinPoint to = get_held_point(scene, after, holds);
    float dx = to.x - from.x;
    float dy = to.y - from.y;

    /* The old painting moves along, and so stays in place until the new one is ready. */
    self->painting.area.x += dx;
    self->painting.area.y += dy;
    self->drift.x += dx;
    self->drift.y += dy;
    burin_canvas_pan(self, dx * self->zoom, dy * self->zoom);
    burin_canvas_show_wanted(self);
  } else {
    self->placed = FALSE;
    self->drift.x = NAN;
    g_clear_object(&self->painting.texture);
    burin_canvas_place_view(self);
  }
  burin_canvas_request_painting(self, TRUE);
  /* Freeing a large scene takes as long as painting the next. */
  if (old != NULL)
    g_timeout_add_full(G_PRIORITY_LOW, RELEASE_DELAY_MS, do_nothing, old, release_scene);
  g_signal_emit_by_name(self, "scene-changed");
  /* An edit may change what folds, and must not hide the node that it was made to. */
  if (continues && old->model != scene->model && shows_selection(self, old) &&
      !shows_selection(self, scene))
    burin_document_reveal_selection(self->document);
}

void
burin_canvas_unfold_badge(BurinCanvas *self, const BurinBadge *badge)
{
  guint id = burin_object_get_id(burin_quantise_pair_get_start(&badge->pair));

  if (burin_model_lookup(burin_document_get_model(self->document), id) != NULL)
    burin_document_reveal(self->document, id);
}

gboolean
burin_canvas_fold_pair(BurinCanvas *self, int item)
{
  gpointer object = burin_model_lookup(self->scene->model, burin_scene_item(self->scene, item)->id);
  BurinQuantisePair pair;

  if (!BURIN_IS_NODE(object) || !burin_node_find_quantise_pair(object, &pair))
    return FALSE;
  burin_view_unfold_pair(self->view, &pair, FALSE);
  burin_canvas_update(self);
  return TRUE;
}

void
burin_canvas_toggle_item(BurinCanvas *self, int index)
{
  const BurinItem *item = index >= 0 ? burin_scene_item(self->scene, index) : NULL;

  if (item == NULL || burin_canvas_fold_pair(self, index))
    return;
  if (item->family_key != NULL)
    burin_view_set_open(self->view, item->family_key, FALSE);
  else if (item->key != NULL)
    burin_view_set_open(self->view, item->key, !item->open);
  else
    return;
  self->anchor = index;
  /* Closing a tall group from far down would leave nothing in sight. */
  self->wants_selection = item->open && index == burin_canvas_get_selected_item(self);
  burin_canvas_update(self);
}

void
burin_canvas_enter(BurinCanvas *self, guint graph, const char *scope)
{
  char *key = g_strdup(scope);
  BurinGraph *main_graph = burin_model_get_graph(burin_document_get_model(self->document));

  g_free(self->view->scope);
  self->view->scope = key;
  self->view->graph = graph == burin_object_get_id(main_graph) ? 0 : graph;
  self->starts_over = TRUE;
  burin_canvas_update(self);
}

void
burin_canvas_enter_selection(BurinCanvas *self)
{
  const BurinScope *scope = burin_document_get_selected_scope(self->document);
  gpointer object = burin_document_get_selected(self->document, 0);

  if (scope != NULL) {
    burin_canvas_enter(self, burin_scope_key_get_graph(scope->key), scope->key);
    return;
  }
  if (BURIN_IS_NODE(object))
    object = burin_node_get_subgraph(object, 0) != NULL
                 ? (gpointer)burin_node_get_subgraph(object, 0)
                 : burin_node_get_callee(object);
  if (BURIN_IS_FUNCTION(object))
    object = burin_function_get_body(object);
  if (BURIN_IS_GRAPH(object)) {
    burin_canvas_enter(self, burin_object_get_id(object), NULL);
    burin_document_select(self->document, 0);
  }
}

BurinGraph *
burin_canvas_get_graph(BurinCanvas *self)
{
  BurinModel *model = burin_document_get_model(self->document);
  gpointer graph = burin_model_lookup(model, self->view->graph);

  return BURIN_IS_GRAPH(graph) ? graph : burin_model_get_graph(model);
}

void
burin_canvas_leave(BurinCanvas *self)
{
  BurinNode *owner = burin_graph_get_owner(burin_canvas_get_graph(self));

  if (self->view->scope != NULL) {
    burin_document_select_scope(self->document, self->view->scope);
    burin_canvas_enter(self, self->view->graph, NULL);
  } else if (owner != NULL) {
    burin_document_select(self->document, burin_object_get_id(owner));
    burin_canvas_enter(self, burin_object_get_id(burin_node_get_graph(owner)), NULL);
  } else if (self->view->graph != 0) {
    burin_canvas_enter(self, 0, NULL);
    return;
  }
  burin_canvas_reveal_selection(self);
}
