/* An entry of the inspector, from the typing of its text to the document's answer. */
#include "app/inspector/burin-form-field.h"

#include "app/editing/burin-submit.h"
#include "app/widgets/burin-widgets.h"

struct _BurinFormField {
  GtkBox parent_instance;

  BurinDocument *document;
  BurinCommand *command;
  BurinCommand *empty_command; /* may be NULL */
  BurinFormFieldFunc set;      /* in place of the commands */
  char *key;

  char *stored;         /* the text that the model has */
  char *sent;           /* the text whose answer is due, or NULL */
  gboolean sends_again; /* another was entered meanwhile */
  gboolean is_retired;
  BurinFormField *heir; /* gets the answer in place of a retired field */

  GtkEditable *entry;
  GtkWidget *refusal; /* NULL if there is none */
};

G_DEFINE_FINAL_TYPE(BurinFormField, burin_form_field, GTK_TYPE_BOX)

static const char *
get_applied_text(BurinFormField *self)
{
  return self->sent != NULL ? self->sent : self->stored;
}

static gboolean
is_dirty(BurinFormField *self)
{
  return !g_str_equal(get_applied_text(self), gtk_editable_get_text(self->entry));
}

static void
show_refusal(BurinFormField *self, const char *message)
{
  if (self->refusal != NULL)
    gtk_box_remove(GTK_BOX(self), g_steal_pointer(&self->refusal));
  if (message == NULL) {
    gtk_widget_remove_css_class(GTK_WIDGET(self->entry), "error");
    return;
  }
  gtk_widget_add_css_class(GTK_WIDGET(self->entry), "error");
  self->refusal = burin_label_new(message, "error");
  gtk_widget_add_css_class(self->refusal, "caption");
  gtk_widget_set_name(self->refusal, "refusal");
  gtk_box_append(GTK_BOX(self), self->refusal);
}

static void send_text(BurinFormField *self);

static gboolean
on_answer(gpointer field, const GError *error)
{
  BurinFormField *self = field;

  while (self->heir != NULL)
    self = self->heir;

  g_autofree char *sent = g_steal_pointer(&self->sent);

  if (error == NULL) {
    g_free(self->stored);
    self->stored = g_steal_pointer(&sent);
  } else if (!burin_error_is_cancellation(error)) {
    show_refusal(self, error->message);
  } else if (g_str_equal(sent, gtk_editable_get_text(self->entry))) {
    /* Left there, it would be applied again when the focus moves on. */
    gtk_editable_set_text(self->entry, self->stored);
  }
  if (self->sends_again && is_dirty(self)) {
    send_text(self);
    return FALSE;
  }
  self->sends_again = FALSE;
  return gtk_widget_get_mapped(GTK_WIDGET(self));
}

static void
send_text(BurinFormField *self)
{
  const char *texts[] = {gtk_editable_get_text(self->entry), NULL};
  g_autoptr(BurinCommand) command = texts[0][0] == '\0' && self->empty_command != NULL
                                        ? burin_command_ref(self->empty_command)
                                        : burin_command_fill(self->command, texts);

  self->sent = g_strdup(texts[0]);
  self->sends_again = FALSE;
  show_refusal(self, NULL);
  burin_submit(self->document, self, command, on_answer);
}

static void
apply_setting(BurinFormField *self)
{
  const char *text = gtk_editable_get_text(self->entry);
  g_autoptr(GError) error = NULL;

  if (self->set(self->document, self->key, text, &error)) {
    g_free(self->stored);
    self->stored = g_strdup(text);
  }
  show_refusal(self, error != NULL ? error->message : NULL);
}

static void
commit(BurinFormField *self)
{
  if (self->is_retired || !gtk_widget_get_mapped(GTK_WIDGET(self->entry)))
    return;
  if (!is_dirty(self))
    show_refusal(self, NULL);
  else if (self->set != NULL)
    apply_setting(self);
  else if (self->sent != NULL)
    self->sends_again = TRUE;
  else
    send_text(self);
}

static void
on_left(BurinFormField *self)
{
  GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));

  /* Going to another program, perhaps to copy a name, is no reason to apply half a text. */
  if (root != NULL && gtk_window_is_active(GTK_WINDOW(root)))
    commit(self);
}

static gboolean
on_key(BurinFormField *self, guint key, guint code, GdkModifierType state)
{
  gboolean is_history_key =
      (state & GDK_CONTROL_MASK) && (key == GDK_KEY_z || key == GDK_KEY_Z || key == GDK_KEY_y);
  gboolean redoes = key == GDK_KEY_y || (state & GDK_SHIFT_MASK);

  /* With nothing typed there is nothing for the entry to undo, so these keys go to the model. */
  if (is_history_key && !is_dirty(self))
    return gtk_widget_activate_action(GTK_WIDGET(self), redoes ? "page.redo" : "page.undo", NULL);
  if (key != GDK_KEY_Escape || !is_dirty(self))
    return GDK_EVENT_PROPAGATE;
  gtk_editable_set_text(self->entry, get_applied_text(self));
  show_refusal(self, NULL);
  return GDK_EVENT_STOP;
}

static void
bequeath(BurinFormField *self, BurinFormField *heir)
{
  gtk_editable_set_text(heir->entry, gtk_editable_get_text(self->entry));
  if (self->refusal != NULL)
    show_refusal(heir, gtk_label_get_text(GTK_LABEL(self->refusal)));
  if (self->sent != NULL) {
    heir->sent = g_strdup(self->sent);
    heir->sends_again = self->sends_again;
    self->heir = g_object_ref(heir);
  }
}

static void
retire(BurinFormField *self, GtkWidget *new_form)
{
  self->is_retired = TRUE;
  if (new_form == NULL || (self->sent == NULL && !is_dirty(self)))
    return;

  GtkWidget *entry = burin_find_widget(new_form, gtk_widget_get_name(GTK_WIDGET(self->entry)));

  if (entry != NULL && BURIN_IS_FORM_FIELD(gtk_widget_get_parent(entry)))
    bequeath(self, BURIN_FORM_FIELD(gtk_widget_get_parent(entry)));
}

void
burin_form_fields_retire(GtkWidget *form, GtkWidget *new_form)
{
  for (GtkWidget *child = gtk_widget_get_first_child(form); child != NULL;
       child = gtk_widget_get_next_sibling(child)) {
    if (BURIN_IS_FORM_FIELD(child))
      retire(BURIN_FORM_FIELD(child), new_form);
    else if (GTK_IS_BOX(child))
      burin_form_fields_retire(child, new_form);
  }
}

GtkWidget *
burin_form_field_new(BurinDocument *document, const char *name, const char *text,
                     BurinCommand *command)
{
  BurinFormField *self = g_object_new(BURIN_TYPE_FORM_FIELD, "orientation",
                                      GTK_ORIENTATION_VERTICAL, "spacing", 2, NULL);
  GtkEventController *focus = gtk_event_controller_focus_new();
  GtkEventController *keys = gtk_event_controller_key_new();

  self->document = g_object_ref(document);
  self->command = command;
  self->stored = g_utf8_make_valid(text, -1);
  self->entry = g_object_new(GTK_TYPE_ENTRY, "name", name, "text", self->stored, "width-chars", 4,
                             "max-width-chars", 4, NULL);
  g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(commit), self);
  g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_left), self);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller(GTK_WIDGET(self->entry), focus);
  gtk_widget_add_controller(GTK_WIDGET(self->entry), keys);
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->entry));
  return GTK_WIDGET(self);
}

GtkWidget *
burin_form_field_new_setting(BurinDocument *document, const char *name, const char *text,
                             BurinFormFieldFunc set, const char *key)
{
  BurinFormField *self = BURIN_FORM_FIELD(burin_form_field_new(document, name, text, NULL));

  self->set = set;
  self->key = g_strdup(key);
  return GTK_WIDGET(self);
}

void
burin_form_field_set_empty(GtkWidget *field, const char *placeholder, BurinCommand *command)
{
  BurinFormField *self = BURIN_FORM_FIELD(field);

  gtk_entry_set_placeholder_text(GTK_ENTRY(self->entry), placeholder);
  if (self->stored[0] == '\0')
    gtk_widget_add_css_class(GTK_WIDGET(self->entry), "unset");
  self->empty_command = command;
}

static void
burin_form_field_finalize(GObject *object)
{
  BurinFormField *self = BURIN_FORM_FIELD(object);

  g_clear_pointer(&self->command, burin_command_unref);
  g_clear_pointer(&self->empty_command, burin_command_unref);
  g_clear_object(&self->heir);
  g_object_unref(self->document);
  g_free(self->key);
  g_free(self->stored);
  g_free(self->sent);
  G_OBJECT_CLASS(burin_form_field_parent_class)->finalize(object);
}

static void
burin_form_field_class_init(BurinFormFieldClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_form_field_finalize;
}

static void
burin_form_field_init(BurinFormField *self)
{
}
