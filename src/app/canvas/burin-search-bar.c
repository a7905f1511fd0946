/* Finds nodes and values as one types, lists them, and marks them on the canvas. */
#include "app/canvas/burin-canvas.h"
#include "app/shell/burin-page-editing.h"
#include "app/widgets/burin-rows.h"
#include "analysis/burin-search.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_SEARCH_BAR (burin_search_bar_get_type())
G_DECLARE_FINAL_TYPE(BurinSearchBar, burin_search_bar, BURIN, SEARCH_BAR, GtkBox)

#define ROW_HEIGHT 24
#define MAX_ROWS_IN_SIGHT 5

struct _BurinSearchBar {
  GtkBox parent_instance;

  BurinPage *page;
  BurinDocument *document;
  GtkWidget *entry, *count;
  BurinRows *list;
  GArray *found;
  GCancellable *searching; /* NULL when idle */
  int pending_step;        /* asked for while searching */
};

G_DEFINE_FINAL_TYPE(BurinSearchBar, burin_search_bar, GTK_TYPE_BOX)

typedef struct {
  BurinModel *model;
  BurinAnalysis *analysis;
  char *query;
} Request;

static void
fill_row(gpointer data, guint position, BurinRowContent *content)
{
  BurinSearchBar *self = data;
  gpointer object = burin_model_lookup(burin_document_get_model(self->document),
                                       g_array_index(self->found, guint, position));
  BurinValue *value = BURIN_IS_NODE(object) ? burin_node_get_output(object, 0) : object;

  if (!BURIN_IS_NODE(object) && !BURIN_IS_VALUE(object))
    return;
  content->cells[0] =
      g_strdup(value != object ? burin_node_get_op_type(object) : burin_value_get_name(value));
  content->note = value != object ? g_strdup(burin_node_get_label(object)) : NULL;
  content->cells[1] = burin_type_dup_label(
      burin_analysis_get_value_type(burin_document_get_analysis(self->document), value));
}

static void
show_result(BurinSearchBar *self, guint position)
{
  g_autofree char *text = g_strdup_printf(_("%u of %u"), position + 1, self->found->len);

  gtk_label_set_text(GTK_LABEL(self->count), text);
  burin_document_reveal(self->document, g_array_index(self->found, guint, position));
}

static void
step(BurinSearchBar *self, int by)
{
  int n = self->found->len, position = burin_rows_get_selected(self->list);

  self->pending_step = self->searching != NULL ? by : 0;
  if (n == 0 || self->searching != NULL || by == 0)
    return;
  position = position < 0 && by < 0 ? n - 1 : (position + by + n) % n;
  burin_rows_select(self->list, position);
  show_result(self, position);
}

static void
free_request(gpointer data)
{
  Request *request = data;

  g_object_unref(request->model);
  burin_analysis_unref(request->analysis);
  g_free(request->query);
  g_free(request);
}

static void
search_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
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
  g_autoptr(BurinMarks) marks =
      burin_marks_new(burin_model_get_n_ids(burin_document_get_model(self->document)));

  g_clear_object(&self->searching);
  g_array_append_vals(g_array_set_size(self->found, 0), n > 0 ? found->data : NULL, n);
  for (guint i = 0; i < n; i++)
    burin_marks_add(marks, g_array_index(found, guint, i), BURIN_MARK_FOUND);
  burin_document_set_marks(self->document, "search", marks);
  burin_rows_set_count(self->list, n);
  gtk_widget_set_size_request(GTK_WIDGET(self->list), -1, MIN(n, MAX_ROWS_IN_SIGHT) * ROW_HEIGHT);
  gtk_widget_set_visible(GTK_WIDGET(self->list), n > 0);
  gtk_label_set_text(GTK_LABEL(self->count), error != NULL ? error->message : asked ? count : "");
  (asked && n == 0 ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->entry, "error");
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
  Request *request = g_new(Request, 1);

  *request = (Request){g_object_ref(burin_document_get_analysed_model(self->document)),
                       burin_analysis_ref(burin_document_get_analysis(self->document)),
                       g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entry)))};
  g_task_set_task_data(task, request, free_request);
  g_task_run_in_thread(task, search_in_thread);
}

static void
on_typed(BurinSearchBar *self)
{
  burin_rows_select(self->list, -1);
  self->pending_step = 0;
  search(self);
}

static void
close_bar(BurinSearchBar *self)
{
  stop(self);
  gtk_widget_grab_focus(GTK_WIDGET(burin_page_get_canvas(self->page)));
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
  burin_document_set_marks(self->document, "search", NULL);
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
  burin_document_select_many(self->document, (guint *)self->found->data, self->found->len);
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

static void
add_button(BurinSearchBar *self, GtkWidget *strip, const char *icon, const char *name,
           void (*clicked)(BurinSearchBar *))
{
  GtkWidget *button = burin_icon_button_new(icon, name, NULL);

  g_signal_connect_swapped(button, "clicked", G_CALLBACK(clicked), self);
  gtk_box_append(GTK_BOX(strip), button);
}

static void
build(BurinSearchBar *self)
{
  static const BurinColumn columns[] = {{0}, {22, TRUE}};
  GtkWidget *strip = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  GtkEventController *keys = gtk_event_controller_key_new();

  self->entry =
      g_object_new(GTK_TYPE_SEARCH_ENTRY, "name", "search", "hexpand", TRUE, "placeholder-text",
                   _("A name, op:Conv, attr:axis=1, shape:768 or /regex/"), NULL);
  self->count =
      g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 30, NULL);
  self->list = burin_rows_new(_("Matches"), columns, G_N_ELEMENTS(columns), fill_row, self);
  g_object_set(self->list, "vexpand", FALSE, "visible", FALSE, "name", "matches", NULL);
  burin_set_accessible_name(self->entry, _("Search"));
  gtk_widget_add_css_class(strip, "strip");
  gtk_box_append(GTK_BOX(strip), self->entry);
  gtk_box_append(GTK_BOX(strip), self->count);
  add_button(self, strip, "go-up-symbolic", _("Previous Match"), go_previous);
  add_button(self, strip, "go-down-symbolic", _("Next Match"), go_next);
  add_button(self, strip, "edit-select-all-symbolic", _("Select All Matches"), select_all);
  add_button(self, strip, "window-close-symbolic", _("Close"), close_bar);
  gtk_box_append(GTK_BOX(self), strip);
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->list));
  gtk_box_append(GTK_BOX(self), gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  g_signal_connect_swapped(self->entry, "changed", G_CALLBACK(on_typed), self);
  g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(go_next), self);
  g_signal_connect_swapped(self->list, "picked", G_CALLBACK(show_result), self);
  g_signal_connect_object(self->document, "analysed", G_CALLBACK(search), self, G_CONNECT_SWAPPED);
}

static void
on_find(GSimpleAction *action, GVariant *parameter, gpointer data)
{
  BurinSearchBar *self = data;

  if (self->entry == NULL)
    build(self);
  gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
  gtk_widget_grab_focus(self->entry);
  gtk_editable_select_region(GTK_EDITABLE(self->entry), 0, -1);
  search(self);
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
  G_OBJECT_CLASS(klass)->dispose = burin_search_bar_dispose;
}

static void
burin_search_bar_init(BurinSearchBar *self)
{
  self->found = g_array_new(FALSE, FALSE, sizeof(guint));
}

void
burin_search_attach(BurinPage *page)
{
  static const GActionEntry entries[] = {{"find", on_find}};
  static const BurinActionInfo infos[] = {{"page.find", N_("Search"), "<Control>f"}};
  BurinSearchBar *self = g_object_new(BURIN_TYPE_SEARCH_BAR, "orientation",
                                      GTK_ORIENTATION_VERTICAL, "visible", FALSE, NULL);

  self->page = page;
  self->document = burin_page_get_document(page);
  burin_actions_describe(N_("Navigation"), infos, G_N_ELEMENTS(infos));
  burin_page_add_entries(page, "page", entries, G_N_ELEMENTS(entries), self);
  burin_page_set_search_bar(page, GTK_WIDGET(self));
}
