/* Lists the model on a thread. The line with the cursor is the selection, and the other way round.
 */
#include "app/panels/burin-text-view.h"

#include "listing/burin-listing.h"

struct _BurinTextView {
  BurinPanel parent_instance;

  GArray *ids; /* by line */
  GCancellable *listing;
  gboolean stale;
  gboolean quiet;

  GtkDropDown *form;
  GtkWidget *options;
  GtkCheckButton *links;
  GtkCheckButton *recursive;
  GtkEditable *attributes;
  GtkTextView *text;
};

G_DEFINE_FINAL_TYPE(BurinTextView, burin_text_view, BURIN_TYPE_PANEL)

typedef struct {
  BurinModel *model;
  BurinListingView view;
  BurinListingOptions options;
} ListingRequest;

static guint
get_line_id(BurinTextView *self, int line)
{
  return self->ids != NULL && line < (int)self->ids->len ? g_array_index(self->ids, guint, line)
                                                         : 0;
}

static int
get_cursor_line(GtkTextBuffer *buffer)
{
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_mark(buffer, &iter, gtk_text_buffer_get_insert(buffer));
  return gtk_text_iter_get_line(&iter);
}

static gboolean
is_line_selected(BurinTextView *self, int line)
{
  return burin_document_is_selected(burin_panel_get_document(self), get_line_id(self, line));
}

static void
show_selection(BurinTextView *self)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->text);
  gboolean scrolls = !is_line_selected(self, get_cursor_line(buffer));
  GtkTextIter start;
  GtkTextIter end;

  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  gtk_text_buffer_get_bounds(buffer, &start, &end);
  gtk_text_buffer_remove_tag_by_name(buffer, "selected", &start, &end);
  for (int line = 0; self->ids != NULL && line < (int)self->ids->len; line++) {
    if (!is_line_selected(self, line))
      continue;
    gtk_text_buffer_get_iter_at_line(buffer, &start, line);
    /* Tagging is slow, so neighbours are tagged together. */
    while (is_line_selected(self, line + 1))
      line++;
    gtk_text_buffer_get_iter_at_line(buffer, &end, line + 1);
    gtk_text_buffer_apply_tag_by_name(buffer, "selected", &start, &end);
    if (scrolls) {
      self->quiet = TRUE;
      gtk_text_buffer_place_cursor(buffer, &start);
      gtk_text_view_scroll_to_mark(self->text, gtk_text_buffer_get_insert(buffer), 0, TRUE, 0, 0.4);
      self->quiet = scrolls = FALSE;
    }
  }
}

static void
on_cursor_moved(BurinTextView *self)
{
  guint id = get_line_id(self, get_cursor_line(gtk_text_view_get_buffer(self->text)));

  if (!self->quiet && id != 0)
    burin_document_reveal(burin_panel_get_document(self), id);
}

static void
free_request(gpointer data)
{
  ListingRequest *request = data;

  g_object_unref(request->model);
  g_strfreev((char **)request->options.attributes);
  g_free(request);
}

static void
list_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  ListingRequest *request = data;
  GError *error = NULL;
  BurinListing *listing =
      burin_listing_new(request->model, request->view, &request->options, &error);

  if (listing != NULL)
    g_task_return_pointer(task, listing, (GDestroyNotify)burin_listing_free);
  else
    g_task_return_error(task, error);
}

/* Replaces only the lines that differ, which keeps the reader's place. */
static void
replace_text(GtkTextBuffer *buffer, const char *text)
{
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_bounds(buffer, &start, &end);

  g_autofree char *old = gtk_text_buffer_get_text(buffer, &start, &end, TRUE);
  gsize old_length = strlen(old);
  gsize length = strlen(text);
  gsize head = 0;
  gsize tail = 0;

  while (head < MIN(length, old_length) && old[head] == text[head])
    head++;
  while (head > 0 && text[head - 1] != '\n')
    head--;
  while (head + tail < MIN(length, old_length) &&
         old[old_length - tail - 1] == text[length - tail - 1])
    tail++;
  while (tail > 0 && text[length - tail] != '\n')
    tail--;
  gtk_text_buffer_get_iter_at_offset(buffer, &start, g_utf8_strlen(old, head));
  gtk_text_buffer_get_iter_at_offset(buffer, &end, g_utf8_strlen(old, old_length - tail));
  gtk_text_buffer_delete(buffer, &start, &end);
  gtk_text_buffer_insert(buffer, &start, text + head, length - head - tail);
  if (head == 0 && tail <= 1) {
    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_buffer_place_cursor(buffer, &start);
  }
}

static void
on_listed(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinListing) listing = g_task_propagate_pointer(G_TASK(result), &error);
  BurinTextView *self = data;

  /* It is cancelled when the view goes away. */
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;

  g_autofree char *message = error != NULL ? g_utf8_make_valid(error->message, -1) : NULL;

  g_clear_pointer(&self->ids, g_array_unref);
  self->quiet = TRUE;
  replace_text(gtk_text_view_get_buffer(self->text),
               listing != NULL ? listing->text->str : message);
  self->quiet = FALSE;
  self->ids = listing != NULL ? g_array_ref(listing->ids) : NULL;
  show_selection(self);
  /* Otherwise GTK 4.8 may measure the new text only while it draws, too late for the scrollbar. */
  gtk_widget_queue_resize(GTK_WIDGET(self->text));
}

static void
refresh(BurinTextView *self)
{
  self->stale = !gtk_widget_get_mapped(GTK_WIDGET(self));
  if (self->stale)
    return;
  g_cancellable_cancel(self->listing);
  g_clear_object(&self->listing);
  self->listing = g_cancellable_new();

  g_autoptr(GTask) task = g_task_new(NULL, self->listing, on_listed, self);
  const char *names = gtk_editable_get_text(self->attributes);
  ListingRequest *request = g_new(ListingRequest, 1);

  request->model = burin_model_snapshot(burin_document_get_model(burin_panel_get_document(self)));
  request->view = gtk_drop_down_get_selected(self->form);
  request->options = (BurinListingOptions){
      .links = gtk_check_button_get_active(self->links),
      .recursive = gtk_check_button_get_active(self->recursive),
      .attributes = names[0] != '\0' ? (const char *const *)g_strsplit_set(names, ", ", -1) : NULL,
      .abbreviate = TRUE,
  };
  gtk_widget_set_visible(self->options, request->view == BURIN_LISTING_GRAPH);
  g_task_set_task_data(task, request, free_request);
  g_task_run_in_thread(task, list_in_thread);
}

static void
burin_text_view_map(GtkWidget *widget)
{
  BurinTextView *self = BURIN_TEXT_VIEW(widget);

  GTK_WIDGET_CLASS(burin_text_view_parent_class)->map(widget);
  if (self->stale)
    refresh(self);
  else
    show_selection(self);
}

static void
burin_text_view_constructed(GObject *object)
{
  BurinTextView *self = BURIN_TEXT_VIEW(object);
  BurinDocument *document = burin_panel_get_document(self);

  G_OBJECT_CLASS(burin_text_view_parent_class)->constructed(object);
  BURIN_FOLLOW(document, "changed", refresh, self);
  BURIN_FOLLOW(document, "selection-changed", show_selection, self);
}

static void
burin_text_view_dispose(GObject *object)
{
  BurinTextView *self = BURIN_TEXT_VIEW(object);

  g_cancellable_cancel(self->listing);
  g_clear_object(&self->listing);
  g_clear_pointer(&self->ids, g_array_unref);
  G_OBJECT_CLASS(burin_text_view_parent_class)->dispose(object);
}

static void
burin_text_view_class_init(BurinTextViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->constructed = burin_text_view_constructed;
  G_OBJECT_CLASS(klass)->dispose = burin_text_view_dispose;
  widget_class->map = burin_text_view_map;
  BURIN_SET_TEMPLATE(klass, "panels/text-view.ui");
  BURIN_BIND(klass, BurinTextView, form);
  BURIN_BIND(klass, BurinTextView, options);
  BURIN_BIND(klass, BurinTextView, links);
  BURIN_BIND(klass, BurinTextView, recursive);
  BURIN_BIND(klass, BurinTextView, attributes);
  BURIN_BIND(klass, BurinTextView, text);
  BURIN_BIND_CALLBACK(klass, refresh);
}

static void
burin_text_view_init(BurinTextView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));

  GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->text);

  self->stale = TRUE;
  gtk_text_buffer_set_enable_undo(buffer, FALSE);
  gtk_text_buffer_create_tag(buffer, "selected", "paragraph-background", "rgba(53,132,228,0.25)",
                             NULL);
  g_signal_connect_object(buffer, "notify::cursor-position", G_CALLBACK(on_cursor_moved), self,
                          G_CONNECT_SWAPPED);
}
