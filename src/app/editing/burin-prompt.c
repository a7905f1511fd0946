/* The dialog that asks for the blanks of a command. */
#include "app/editing/burin-prompt.h"

#include "app/editing/burin-submit.h"
#include "app/widgets/burin-widgets.h"

struct _BurinPrompt {
  GtkWindow parent_instance;

  BurinDocument *document;
  BurinCommand *command;
  GCancellable *closing;

  GtkListBox *entries;
  GtkLabel *refusal;
  GtkWidget *confirm; /* insensitive while an answer is due */
};

G_DEFINE_FINAL_TYPE(BurinPrompt, burin_prompt, GTK_TYPE_WINDOW)

gboolean
burin_prompt_answer(BurinPrompt *self, const GError *error)
{
  if (!gtk_widget_get_visible(GTK_WIDGET(self)))
    return FALSE;
  if (error == NULL) {
    gtk_window_destroy(GTK_WINDOW(self));
    return FALSE;
  }
  burin_label_set_plain(self->refusal, error->message);
  gtk_widget_set_visible(GTK_WIDGET(self->refusal), !burin_error_is_cancellation(error));
  gtk_widget_set_sensitive(self->confirm, TRUE);
  return TRUE;
}

static gboolean
on_answer(gpointer self, const GError *error)
{
  return burin_prompt_answer(self, error);
}

static void
on_confirmed(BurinPrompt *self)
{
  g_autoptr(GPtrArray) texts = g_ptr_array_new_null_terminated(1, NULL, TRUE);
  gboolean is_taken = FALSE;
  GtkListBoxRow *row;

  if (!gtk_widget_get_sensitive(self->confirm))
    return;
  while ((row = gtk_list_box_get_row_at_index(self->entries, texts->len)) != NULL)
    g_ptr_array_add(texts, (char *)gtk_editable_get_text(GTK_EDITABLE(row)));

  g_autoptr(BurinCommand) filled =
      burin_command_fill(self->command, (const char *const *)texts->pdata);

  gtk_widget_set_sensitive(self->confirm, FALSE);
  g_signal_emit_by_name(self, "filled", filled, self->closing, &is_taken);
  if (!is_taken)
    burin_submit(self->document, self, filled, on_answer);
}

static gboolean
burin_prompt_close_request(GtkWindow *window)
{
  g_cancellable_cancel(BURIN_PROMPT(window)->closing);
  return GTK_WINDOW_CLASS(burin_prompt_parent_class)->close_request(window);
}

static void
burin_prompt_finalize(GObject *object)
{
  BurinPrompt *self = BURIN_PROMPT(object);

  g_object_unref(self->closing);
  burin_command_unref(self->command);
  g_object_unref(self->document);
  G_OBJECT_CLASS(burin_prompt_parent_class)->finalize(object);
}

static void
burin_prompt_class_init(BurinPromptClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = burin_prompt_finalize;
  GTK_WINDOW_CLASS(klass)->close_request = burin_prompt_close_request;
  g_signal_new("filled", BURIN_TYPE_PROMPT, G_SIGNAL_RUN_LAST, 0, g_signal_accumulator_true_handled,
               NULL, NULL, G_TYPE_BOOLEAN, 2, BURIN_TYPE_COMMAND, G_TYPE_CANCELLABLE);
  BURIN_SET_TEMPLATE(klass, "editing/prompt.ui");
  BURIN_BIND(klass, BurinPrompt, entries);
  BURIN_BIND(klass, BurinPrompt, refusal);
  BURIN_BIND(klass, BurinPrompt, confirm);
  BURIN_BIND_CALLBACK(klass, on_confirmed);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
burin_prompt_init(BurinPrompt *self)
{
  self->closing = g_cancellable_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_submit_cancel_on_close(GTK_WINDOW(self));
}

static void
add_entry(BurinPrompt *self, guint index, const char *label, const char *text)
{
  g_autofree char *name = g_strdup_printf("answer-%u", index);
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree char *title = g_markup_escape_text(label, -1);
  GtkWidget *row =
      g_object_new(ADW_TYPE_ENTRY_ROW, "title", title, "text", valid, "name", name, NULL);

  BURIN_FOLLOW(gtk_editable_get_delegate(GTK_EDITABLE(row)), "activate", on_confirmed, self);
  gtk_list_box_append(self->entries, row);
}

BurinPrompt *
burin_prompt_show(BurinDocument *document, gpointer parent, const char *heading,
                  BurinCommand *command, const char *const *fields)
{
  g_autoptr(GString) title = g_string_new(heading);

  g_string_replace(title, "…", "", 0);

  BurinPrompt *self = g_object_new(BURIN_TYPE_PROMPT, "title", title->str, "transient-for",
                                   gtk_widget_get_root(parent), NULL);

  self->document = g_object_ref(document);
  self->command = burin_command_ref(command);
  for (guint i = 0; fields[2 * i] != NULL; i++)
    add_entry(self, i, fields[2 * i], fields[2 * i + 1]);
  gtk_widget_grab_focus(GTK_WIDGET(gtk_list_box_get_row_at_index(self->entries, 0)));
  gtk_window_present(GTK_WINDOW(self));
  return self;
}
