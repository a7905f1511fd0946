/* The selected weight's numbers in a grid, with a field that changes the one under the cursor. */
#include "app/editing/burin-weight-editor.h"

#include "app/editing/burin-submit.h"
#include "app/editing/burin-weight-use.h"
#include "app/widgets/burin-number-grid.h"
#include "app/widgets/burin-slice-bar.h"
#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>

struct _BurinWeightEditor {
  BurinPanel parent_instance;

  BurinFact *content; /* what is on show, or being read */
  guint value_id;
  gboolean reading;
  BurinSlice slice; /* owns its tensor */

  /* Of the edit whose answer is due. */
  char *sent;
  gint64 sent_cursor;

  GtkWidget *tools;
  GtkEditable *entry;
  GtkLabel *position;
  GtkLabel *hint;
  GtkLabel *refusal;
  BurinSliceBar *slice_bar;
  BurinNumberGrid *grid;
};

G_DEFINE_FINAL_TYPE(BurinWeightEditor, burin_weight_editor, BURIN_TYPE_PANEL)

static void refresh(BurinWeightEditor *self);

static void
show_refusal(BurinWeightEditor *self, const GError *error)
{
  g_autofree char *text = g_utf8_make_valid(error != NULL ? error->message : "", -1);

  gtk_label_set_text(self->refusal, text);
  gtk_widget_set_visible(GTK_WIDGET(self->refusal), error != NULL);
}

static void
show_element(BurinWeightEditor *self)
{
  const BurinTensor *tensor = self->slice.tensor;
  gint64 cursor = burin_number_grid_get_cursor(self->grid);
  g_autofree char *position = cursor >= 0 ? burin_tensor_dup_position(tensor, cursor) : NULL;
  g_autoptr(GString) text = g_string_new(NULL);

  if (cursor >= 0 && tensor->dtype == BURIN_DTYPE_STRING)
    g_string_append(text, burin_tensor_get_string(tensor, cursor)->text);
  else if (cursor >= 0)
    burin_tensor_append_element(tensor, cursor, text);

  g_autofree char *valid = g_utf8_make_valid(text->str, -1);

  gtk_label_set_text(self->position, position);
  gtk_editable_set_text(self->entry, valid);
  gtk_widget_set_sensitive(GTK_WIDGET(self->entry), cursor >= 0);
  show_refusal(self, NULL);
}

static gboolean
is_typing(BurinWeightEditor *self)
{
  return gtk_widget_is_focus(GTK_WIDGET(gtk_editable_get_delegate(self->entry)));
}

/* Takes @tensor. One of the same shape keeps the cursor where it is. Without one, @hint shows. */
static void
show_tensor(BurinWeightEditor *self, BurinTensor *tensor, const char *hint)
{
  g_autoptr(BurinTensor) old = self->slice.tensor;
  g_autofree char *valid = g_utf8_make_valid(hint, -1);
  gboolean alike = old != NULL && tensor != NULL && old->rank == tensor->rank &&
                   memcmp(old->dims, tensor->dims, old->rank * sizeof *old->dims) == 0;

  if (!alike && tensor != NULL)
    self->slice = burin_slice_new(tensor);
  self->slice.tensor = tensor;
  burin_slice_bar_show(self->slice_bar, &self->slice);
  burin_number_grid_set_slice(self->grid, tensor != NULL ? &self->slice : NULL);
  gtk_label_set_text(self->hint, valid);
  gtk_widget_set_visible(GTK_WIDGET(self->hint), tensor == NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->grid), tensor != NULL);
  gtk_widget_set_visible(self->tools, tensor != NULL);
  if (!alike || !is_typing(self))
    show_element(self);
}

static void
read_in_thread(GTask *task, gpointer source, gpointer content, GCancellable *cancellable)
{
  GError *error = NULL;
  BurinTensor *tensor = burin_content_load(content, &error);

  if (tensor != NULL)
    g_task_return_pointer(task, tensor, (GDestroyNotify)burin_tensor_unref);
  else
    g_task_return_error(task, error);
}

static void
on_read(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinWeightEditor) self = data;
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinTensor) tensor = g_task_propagate_pointer(G_TASK(result), &error);

  self->reading = FALSE;
  if (!gtk_widget_get_mapped(GTK_WIDGET(self))) {
    g_clear_pointer(&self->content, burin_fact_unref);
    return;
  }
  if (self->content != NULL)
    show_tensor(self, g_steal_pointer(&tensor), error != NULL ? error->message : "");
  refresh(self);
}

/* One reading at a time, so that quick edits to a huge weight do not each hold a copy of it. */
static void
refresh(BurinWeightEditor *self)
{
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;

  BurinWeightUse use = burin_weight_use_of_selection(burin_panel_get_document(self));
  g_autoptr(BurinFact) content = burin_weight_use_dup_content(use, burin_panel_get_document(self));
  guint id = content != NULL ? burin_object_get_id(use.value) : 0;

  if (id != self->value_id || id == 0) {
    g_clear_pointer(&self->content, burin_fact_unref);
    show_tensor(self, NULL,
                id != 0 ? _("Reading…") : _("Select an initializer or a constant to edit it."));
  }
  self->value_id = id;
  if (content == NULL || self->reading ||
      (self->content != NULL && self->content->weight == content->weight &&
       (content->weight != NULL || self->content->tensor == content->tensor)))
    return;

  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_read, g_object_ref(self));

  g_clear_pointer(&self->content, burin_fact_unref);
  self->content = burin_fact_ref(content);
  self->reading = TRUE;
  g_task_set_task_data(task, burin_fact_ref(content), (GDestroyNotify)burin_fact_unref);
  g_task_run_in_thread(task, read_in_thread);
}

static void
focus_grid(BurinWeightEditor *self)
{
  gtk_widget_child_focus(GTK_WIDGET(self->grid), GTK_DIR_TAB_FORWARD);
}

static gboolean
on_answer(gpointer widget, const GError *error)
{
  BurinWeightEditor *self = widget;

  /* Once the user has moved on, a refusal is about another element than the one on show. */
  if (error == NULL || !gtk_widget_get_mapped(GTK_WIDGET(self->entry)) || is_typing(self) ||
      burin_number_grid_get_cursor(self->grid) != self->sent_cursor)
    return FALSE;
  if (burin_error_is_cancellation(error)) {
    show_element(self);
    return TRUE;
  }
  gtk_editable_set_text(self->entry, self->sent);
  gtk_entry_grab_focus_without_selecting(GTK_ENTRY(self->entry));
  gtk_editable_set_position(self->entry, -1);
  show_refusal(self, error);
  return TRUE;
}

static void
on_entered(BurinWeightEditor *self)
{
  BurinWeightUse use = burin_weight_use_of_selection(burin_panel_get_document(self));
  gint64 cursor = burin_number_grid_get_cursor(self->grid);

  if (use.value == NULL || cursor < 0)
    return;

  g_autofree char *position = burin_dims_to_string(self->slice.tensor->rank, self->slice.index);
  const char *text = gtk_editable_get_text(self->entry);
  g_autoptr(BurinCommand) command = burin_weight_use_new_command(use, BURIN_VERB_SET_ELEMENT);

  burin_command_append(command, BURIN_ARG_WORD(self->slice.tensor->rank > 0 ? position : "0"),
                       BURIN_ARG_WORD(text));
  show_refusal(self, NULL);
  /* At once, so that the keys that follow go to the grid even while a large weight is changed. */
  focus_grid(self);
  if (burin_submit_is_busy(self)) {
    burin_submit(burin_panel_get_document(self), self, command, NULL);
    return;
  }
  g_free(self->sent);
  self->sent = g_strdup(gtk_editable_get_text(self->entry));
  self->sent_cursor = cursor;
  burin_submit(burin_panel_get_document(self), self, command, on_answer);
}

static gboolean
on_key(BurinWeightEditor *self, guint key, guint code, GdkModifierType state)
{
  gunichar typed = gdk_keyval_to_unicode(key);

  if (is_typing(self) && key == GDK_KEY_Escape) {
    show_element(self);
    focus_grid(self);
    return GDK_EVENT_STOP;
  }
  if (is_typing(self) || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)) || typed > G_MAXINT8 ||
      !g_ascii_isgraph(typed) ||
      gtk_widget_get_focus_child(GTK_WIDGET(self)) != GTK_WIDGET(self->grid))
    return GDK_EVENT_PROPAGATE;
  gtk_entry_grab_focus_without_selecting(GTK_ENTRY(self->entry));
  gtk_editable_set_text(self->entry, (char[]){(char)typed, '\0'});
  gtk_editable_set_position(self->entry, -1);
  return GDK_EVENT_STOP;
}

static void
on_cursor_moved(BurinWeightEditor *self, gint64 cursor)
{
  burin_slice_go_to(&self->slice, cursor);
  show_element(self);
}

static void
on_slice_changed(BurinWeightEditor *self)
{
  burin_number_grid_set_slice(self->grid, &self->slice);
  show_element(self);
}

static void
focus_entry(BurinWeightEditor *self)
{
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}

static void
burin_weight_editor_constructed(GObject *object)
{
  G_OBJECT_CLASS(burin_weight_editor_parent_class)->constructed(object);
  BURIN_FOLLOW(burin_panel_get_document(object), "selection-changed", refresh, object);
  BURIN_FOLLOW(burin_panel_get_document(object), "analysed", refresh, object);
  g_signal_connect_after(object, "map", G_CALLBACK(refresh), NULL);
}

static void
burin_weight_editor_finalize(GObject *object)
{
  BurinWeightEditor *self = BURIN_WEIGHT_EDITOR(object);

  g_clear_pointer(&self->content, burin_fact_unref);
  g_clear_pointer(&self->slice.tensor, burin_tensor_unref);
  g_free(self->sent);
  G_OBJECT_CLASS(burin_weight_editor_parent_class)->finalize(object);
}

static void
burin_weight_editor_class_init(BurinWeightEditorClass *klass)
{
  G_OBJECT_CLASS(klass)->constructed = burin_weight_editor_constructed;
  G_OBJECT_CLASS(klass)->finalize = burin_weight_editor_finalize;
  g_type_ensure(BURIN_TYPE_NUMBER_GRID);
  g_type_ensure(BURIN_TYPE_SLICE_BAR);
  BURIN_SET_TEMPLATE(klass, "editing/weight-editor.ui");
  BURIN_BIND(klass, BurinWeightEditor, tools);
  BURIN_BIND(klass, BurinWeightEditor, entry);
  BURIN_BIND(klass, BurinWeightEditor, position);
  BURIN_BIND(klass, BurinWeightEditor, hint);
  BURIN_BIND(klass, BurinWeightEditor, refusal);
  BURIN_BIND(klass, BurinWeightEditor, slice_bar);
  BURIN_BIND(klass, BurinWeightEditor, grid);
  BURIN_BIND_CALLBACK(klass, on_entered);
  BURIN_BIND_CALLBACK(klass, on_key);
  BURIN_BIND_CALLBACK(klass, on_cursor_moved);
  BURIN_BIND_CALLBACK(klass, on_slice_changed);
  BURIN_BIND_CALLBACK(klass, focus_entry);
}

static void
burin_weight_editor_init(BurinWeightEditor *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
}
