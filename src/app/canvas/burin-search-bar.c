/* Finds nodes and values as one types, lists them, and marks them on the canvas. */
#include "app/canvas/burin-search-bar.h"

#include "analysis/burin-search.h"
#include "app/widgets/burin-table.h"
#include "render/burin-scene.h"

#include <glib/gi18n-lib.h>

#define ROW_HEIGHT 24
#define MAX_ROWS_IN_SIGHT 5

struct _BurinSearchBar {
  BurinPanel parent_instance;

  GtkWidget *entry;
  GtkWidget *count;
  BurinTable *list; /* its records are ids */
  GArray *found;
  GCancellable *searching; /* NULL when idle */
  int pending_step;        /* asked for while searching */
};

G_DEFINE_FINAL_TYPE(BurinSearchBar, burin_search_bar, BURIN_TYPE_PANEL)

typedef struct {
  BurinModel *model;
  BurinAnalysis *analysis;
  char *query;
} SearchRequest;

static void
describe_match(gpointer id, BurinRowContent *content, gpointer self)
{
  BurinDocument *document = burin_panel_get_document(self);
  gpointer object = burin_model_lookup(burin_document_get_model(document), GPOINTER_TO_UINT(id));
  BurinValue *value;

  if (BURIN_IS_NODE(object)) {
    value = burin_node_get_output(object, 0);
    content->cells[0] = g_strdup(burin_node_get_op_type(object));
    content->note = g_strdup(burin_node_get_label(object));
  } else if (BURIN_IS_VALUE(object)) {
    value = object;
    content->cells[0] = g_strdup(burin_value_get_name(value));
  } else {
    return;
  }
  content->cells[1] = burin_type_dup_label(
      burin_analysis_get_value_type(burin_document_get_analysis(document), value));
}

static void
show_result(BurinSearchBar *self)
{
  guint position = burin_table_get_selected(self->list);
  g_autofree char *text = g_strdup_printf(_("%u of %u"), position + 1, self->found->len);

  gtk_label_set_text(GTK_LABEL(self->count), text);
  burin_document_reveal(burin_panel_get_document(self),
                        g_array_index(self->found, guint, position));
}

static void
step(BurinSearchBar *self, int by)
{
  int n = self->found->len;
  int position = burin_table_get_selected(self->list);

  self->pending_step = self->searching != NULL ? by : 0;
  if (n == 0 || self->searching != NULL || by == 0)
    return;
  position = position < 0 && by < 0 ? n - 1 : (position + by + n) % n;
  burin_table_select(self->list, position);
  show_result(self);
}

static void
free_request(gpointer data)
{
  SearchRequest *request = data;

  g_object_unref(request->model);
  burin_analysis_unref(request->analysis);
  g_free(request->query);
  g_free(request);
}

static void
search_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  SearchRequest *request = data;
  GError *error = NULL;
  GArray *found =
      burin_search(request->model, request->analysis, request->query, cancellable, &error);

  if (found != NULL)
    g_task_return_pointer(task, found, (GDestroyNotify)g_array_unref);
  else
    g_task_return_error(task, error);
}

static void
on_found(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) found = g_task_propagate_pointer(G_TASK(result), &error);
  BurinSearchBar *self = data;

  /* It is cancelled when the bar goes away. */
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  guint n = found != NULL ? found->len : 0;
  gboolean asked = gtk_editable_get_text(GTK_EDITABLE(self->entry))[0] != '\0';
  g_autofree char *count = g_strdup_printf(ngettext("%u match", "%u matches", n), n);
  g_autoptr(BurinMarks) marks = burin_marks_new(
      burin_model_get_n_ids(burin_document_get_model(burin_panel_get_document(self))));
  g_autoptr(GPtrArray) ids = g_ptr_array_sized_new(n);

  g_clear_object(&self->searching);
  g_array_append_vals(g_array_set_size(self->found, 0), n > 0 ? found->data : NULL, n);
  for (guint i = 0; i < n; i++) {
    burin_marks_add(marks, g_array_index(found, guint, i), BURIN_MARK_FOUND);
    g_ptr_array_add(ids, GUINT_TO_POINTER(g_array_index(found, guint, i)));
  }
  burin_document_set_marks(burin_panel_get_document(self), "search", marks);
  burin_table_set_records(self->list, ids);
  gtk_widget_set_size_request(GTK_WIDGET(self->list), -1, MIN(n, MAX_ROWS_IN_SIGHT) * ROW_HEIGHT);
  gtk_widget_set_visible(GTK_WIDGET(self->list), n > 0);
  if (error != NULL)
    burin_label_set_plain(GTK_LABEL(self->count), error->message);
  else
    gtk_label_set_text(GTK_LABEL(self->count), asked ? count : "");
  if (asked && n == 0)
    gtk_widget_add_css_class(self->entry, "error");
  else
    gtk_widget_remove_css_class(self->entry, "error");
  step(self, self->pending_step);
}

static void
stop(BurinSearchBar *self)
{
  g_cancellable_cancel(self->searching);
  g_clear_object(&self->searching);
}

static void
search(BurinSearchBar *self)
{
  if (!gtk_widget_get_visible(GTK_WIDGET(self)))
    return;
  stop(self);
  self->searching = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(NULL, self->searching, on_found, self);
  SearchRequest *request = g_new(SearchRequest, 1);

  *request = (SearchRequest){
      .model = g_object_ref(burin_document_get_analysed_model(burin_panel_get_document(self))),
      .analysis = burin_analysis_ref(burin_document_get_analysis(burin_panel_get_document(self))),
      .query = g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entry))),
  };
  g_task_set_task_data(task, request, free_request);
  g_task_run_in_thread(task, search_in_thread);
}

static void
on_typed(BurinSearchBar *self)
{
  burin_table_select(self->list, -1);
  self->pending_step = 0;
  search(self);
}

static void
close_bar(BurinSearchBar *self)
{
  stop(self);
  g_signal_emit_by_name(self, "dismissed");
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
  burin_document_set_marks(burin_panel_get_document(self), "search", NULL);
}

static void
go_next(BurinSearchBar *self)
{
  step(self, 1);
}

static void
go_previous(BurinSearchBar *self)
{
  step(self, -1);
}

static void
select_all(BurinSearchBar *self)
{
  burin_document_select_many(burin_panel_get_document(self), (guint *)self->found->data,
                             self->found->len);
}

static gboolean
on_key(BurinSearchBar *self, guint key, guint code, GdkModifierType state)
{
  if (key == GDK_KEY_Up || (key == GDK_KEY_Return && (state & GDK_SHIFT_MASK)))
    step(self, -1);
  else if (key == GDK_KEY_Down)
    step(self, 1);
  else if (key == GDK_KEY_Escape)
    close_bar(self);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

void
burin_search_bar_open(BurinSearchBar *self)
{
  gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
  gtk_widget_grab_focus(self->entry);
  gtk_editable_select_region(GTK_EDITABLE(self->entry), 0, -1);
  search(self);
}

static gboolean
has_query(BurinSearchBar *self)
{
  return gtk_widget_get_visible(GTK_WIDGET(self)) &&
         gtk_editable_get_text(GTK_EDITABLE(self->entry))[0] != '\0';
}

void
burin_search_bar_step(BurinSearchBar *self, int by)
{
  if (!has_query(self))
    burin_search_bar_open(self);
  step(self, by);
}

void
burin_search_bar_select_all(BurinSearchBar *self)
{
  if (has_query(self))
    select_all(self);
  else
    burin_search_bar_open(self);
}

static void
burin_search_bar_constructed(GObject *object)
{
  G_OBJECT_CLASS(burin_search_bar_parent_class)->constructed(object);
  BURIN_FOLLOW(burin_panel_get_document(object), "analysed", search, object);
}

static void
burin_search_bar_dispose(GObject *object)
{
  stop(BURIN_SEARCH_BAR(object));
  G_OBJECT_CLASS(burin_search_bar_parent_class)->dispose(object);
  g_clear_pointer(&BURIN_SEARCH_BAR(object)->found, g_array_unref);
}

static void
burin_search_bar_class_init(BurinSearchBarClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_search_bar_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_search_bar_dispose;
  g_signal_new("dismissed", BURIN_TYPE_SEARCH_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
               G_TYPE_NONE, 0);
  BURIN_SET_TEMPLATE(klass, "canvas/search-bar.ui");
  BURIN_BIND(klass, BurinSearchBar, entry);
  BURIN_BIND(klass, BurinSearchBar, count);
  BURIN_BIND(klass, BurinSearchBar, list);
  BURIN_BIND_CALLBACK(klass, on_typed);
  BURIN_BIND_CALLBACK(klass, on_key);
  BURIN_BIND_CALLBACK(klass, go_next);
  BURIN_BIND_CALLBACK(klass, go_previous);
  BURIN_BIND_CALLBACK(klass, select_all);
  BURIN_BIND_CALLBACK(klass, close_bar);
  BURIN_BIND_CALLBACK(klass, show_result);
}

static void
burin_search_bar_init(BurinSearchBar *self)
{
  self->found = g_array_new(FALSE, FALSE, sizeof(guint));
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_table_bind(self->list, describe_match, NULL, self);
}
