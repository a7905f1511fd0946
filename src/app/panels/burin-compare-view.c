/* Keeps two canvases in step, by the pairs of an alignment. */
#include "app/panels/burin-compare-view.h"

#include "app/canvas/burin-canvas.h"

#include <math.h>

struct _BurinCompareView {
  BurinPanel parent_instance;

  GtkWidget *hint;
  GtkLabel *first_title;
  GtkLabel *second_title;
  GtkScrolledWindow *first_window;
  GtkScrolledWindow *second_window;

  BurinAlignment *alignment;
  BurinDocument *documents[2];
  BurinCanvas *canvases[2];
  int leader; /* the side under the pointer or with the focus */
  gboolean is_following;
  guint following;
};

G_DEFINE_FINAL_TYPE(BurinCompareView, burin_compare_view, BURIN_TYPE_PANEL)

static guint
get_partner(BurinCompareView *self, int side, guint id)
{
  return id < burin_model_get_n_ids(self->alignment->models[side])
             ? self->alignment->partners[side][id]
             : 0;
}

/* The item of the other scene that stands for this one, or -1. */
static int
find_item(BurinCompareView *self, int side, const BurinItem *item, const BurinScene *other)
{
  guint id = item->scope != NULL
                 ? burin_object_get_id(item->scope->nodes->pdata[item->scope->nodes->len / 2])
                 : item->id;
  guint partner = item->open ? 0 : get_partner(self, side, id);

  return partner != 0 ? burin_scene_find(other, partner) : -1;
}

static BurinPoint
centre_of(const BurinRect *rect)
{
  return (BurinPoint){rect->x + rect->width / 2, rect->y + rect->height / 2};
}

/* The layouts differ, so the paired box nearest to the middle is put at the same place. */
static void
follow_place(BurinCompareView *self)
{
  if (self->alignment == NULL || self->is_following)
    return;

  int side = self->leader;
  const BurinScene *scene = burin_canvas_get_scene(self->canvases[side]);
  const BurinScene *other = burin_canvas_get_scene(self->canvases[!side]);

  if (scene == NULL || other == NULL)
    return;

  BurinRect area = burin_canvas_get_visible_area(self->canvases[side]);
  BurinPoint middle = centre_of(&area);
  BurinPoint target = middle;
  float nearest = INFINITY;

  for (guint i = 0; i < scene->items->len; i++) {
    BurinPoint own = centre_of(burin_scene_rect(scene, i));
    float distance = hypotf(own.x - middle.x, own.y - middle.y);
    int found = distance < nearest ? find_item(self, side, burin_scene_item(scene, i), other) : -1;
    if (found < 0)
      continue;
    BurinPoint theirs = centre_of(burin_scene_rect(other, found));
    target = (BurinPoint){theirs.x + middle.x - own.x, theirs.y + middle.y - own.y};
    nearest = distance;
  }
  self->is_following = TRUE;
  burin_canvas_zoom_to(self->canvases[!side], burin_canvas_get_zoom(self->canvases[side]));
  burin_canvas_centre_on(self->canvases[!side], target);
  self->is_following = FALSE;
}

static gboolean
catch_up(gpointer self)
{
  BURIN_COMPARE_VIEW(self)->following = 0;
  follow_place(self);
  return G_SOURCE_REMOVE;
}

/* A canvas also moves while it gets its size, when the other's scrollbars must not change. */
static void
on_moved(BurinCompareView *self, BurinCanvas *canvas)
{
  if (canvas == self->canvases[self->leader] && self->following == 0)
    self->following = g_idle_add_full(G_PRIORITY_HIGH_IDLE, catch_up, self, NULL);
}

/* A fused kernel is the partner of several nodes. */
static void
select_partners(BurinCompareView *self, int side, guint id, guint first)
{
  BurinModel *model = burin_document_get_model(self->documents[side]);
  g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint));

  if (first != 0)
    g_array_append_val(ids, first);
  for (guint other = 1; first != 0 && other < burin_model_get_n_ids(model); other++)
    if (other != first && get_partner(self, side, other) == id &&
        burin_model_lookup(model, other) != NULL)
      g_array_append_val(ids, other);
  burin_document_select_many(self->documents[side], (const guint *)ids->data, ids->len);
}

static void
on_selection_changed(BurinCompareView *self, BurinDocument *document)
{
  if (self->alignment == NULL || self->is_following || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  self->leader = document == self->documents[BURIN_SECOND] ? BURIN_SECOND : BURIN_FIRST;

  int side = self->leader;
  gpointer selected = burin_document_get_selected(document, 0);
  guint id = selected != NULL ? burin_object_get_id(selected) : 0;
  guint partner = get_partner(self, side, id);

  if (burin_model_lookup(burin_document_get_model(self->documents[!side]), partner) == NULL)
    partner = 0;
  self->is_following = TRUE;
  select_partners(self, !side, id, partner);
  if (partner != 0)
    burin_canvas_show_object(self->canvases[!side], partner);
  self->is_following = FALSE;
  follow_place(self);
}

static void
on_entered(GtkEventController *controller, BurinCompareView *self)
{
  self->leader =
      gtk_event_controller_get_widget(controller) == GTK_WIDGET(self->canvases[BURIN_SECOND]);
}

static void
on_pointer_moved(GtkEventController *controller, double x, double y, BurinCompareView *self)
{
  on_entered(controller, self);
}

/* A canvas keeps its document for life, so each comparison gets new ones. */
static GtkWidget *
make_canvas(BurinCompareView *self, int side, const char *title)
{
  BurinCanvas *canvas = self->canvases[side] = g_object_new(
      BURIN_TYPE_CANVAS, "name", side == BURIN_FIRST ? "first-canvas" : "second-canvas", NULL);

  burin_canvas_set_read_only(canvas);
  burin_canvas_set_document(canvas, self->documents[side]);
  burin_set_accessible_name(canvas, title);
  BURIN_FOLLOW(canvas, "moved", on_moved, self);
  BURIN_FOLLOW(canvas, "scene-changed", follow_place, self);
  BURIN_FOLLOW(self->documents[side], "selection-changed", on_selection_changed, self);

  GtkEventController *motion = gtk_event_controller_motion_new();
  GtkEventController *focus = gtk_event_controller_focus_new();

  g_signal_connect_object(motion, "motion", G_CALLBACK(on_pointer_moved), self, 0);
  g_signal_connect_object(focus, "enter", G_CALLBACK(on_entered), self, 0);
  gtk_widget_add_controller(GTK_WIDGET(canvas), motion);
  gtk_widget_add_controller(GTK_WIDGET(canvas), focus);
  return GTK_WIDGET(canvas);
}

static void
clear(BurinCompareView *self)
{
  g_clear_handle_id(&self->following, g_source_remove);
  g_clear_pointer(&self->alignment, burin_alignment_unref);
  for (int side = 0; side < 2; side++) {
    if (self->documents[side] != NULL)
      g_signal_handlers_disconnect_by_data(self->documents[side], self);
    g_clear_object(&self->documents[side]);
    self->canvases[side] = NULL;
  }
}

void
burin_compare_view_show(BurinCompareView *self, BurinAlignment *alignment,
                        BurinDocument *const *documents, const char *const *titles)
{
  clear(self);
  gtk_scrolled_window_set_child(self->first_window, NULL);
  gtk_scrolled_window_set_child(self->second_window, NULL);
  gtk_widget_set_visible(self->hint, alignment == NULL);
  if (alignment == NULL)
    return;
  self->documents[BURIN_FIRST] = g_object_ref(documents[BURIN_FIRST]);
  self->documents[BURIN_SECOND] = g_object_ref(documents[BURIN_SECOND]);
  gtk_label_set_text(self->first_title, titles[BURIN_FIRST]);
  gtk_label_set_text(self->second_title, titles[BURIN_SECOND]);
  gtk_scrolled_window_set_child(self->first_window,
                                make_canvas(self, BURIN_FIRST, titles[BURIN_FIRST]));
  gtk_scrolled_window_set_child(self->second_window,
                                make_canvas(self, BURIN_SECOND, titles[BURIN_SECOND]));
  self->alignment = burin_alignment_ref(alignment);
  self->leader =
      documents[BURIN_FIRST] == burin_panel_get_document(self) ? BURIN_FIRST : BURIN_SECOND;
}

void
burin_mark_changes(const BurinAlignment *alignment, int side, BurinDocument *document,
                   const char *layer)
{
  static const BurinMark kinds[] = {[BURIN_REMOVED] = BURIN_MARK_REMOVED,
                                    [BURIN_ADDED] = BURIN_MARK_ADDED,
                                    [BURIN_CHANGED] = BURIN_MARK_CHANGED};
  g_autoptr(BurinMarks) marks = burin_marks_new(burin_model_get_n_ids(alignment->models[side]));

  for (guint i = 0; i < alignment->changes->len; i++) {
    const BurinChange *change = alignment->changes->pdata[i];

    if (change->ids[side] != 0)
      burin_marks_add(marks, change->ids[side], kinds[change->kind]);
  }
  burin_document_set_marks(document, layer, marks);
}

static void
burin_compare_view_dispose(GObject *object)
{
  clear(BURIN_COMPARE_VIEW(object));
  G_OBJECT_CLASS(burin_compare_view_parent_class)->dispose(object);
}

static void
burin_compare_view_class_init(BurinCompareViewClass *klass)
{
  G_OBJECT_CLASS(klass)->dispose = burin_compare_view_dispose;
  BURIN_SET_TEMPLATE(klass, "panels/compare-view.ui");
  BURIN_BIND(klass, BurinCompareView, hint);
  BURIN_BIND(klass, BurinCompareView, first_title);
  BURIN_BIND(klass, BurinCompareView, second_title);
  BURIN_BIND(klass, BurinCompareView, first_window);
  BURIN_BIND(klass, BurinCompareView, second_window);
}

static void
burin_compare_view_init(BurinCompareView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
