/* The frame of the dialogs that build a command: its script, its refusal, and its submission. */
#include "app/editing/burin-prompt.h"

#include "app/editing/burin-script-line.h"
#include "app/editing/burin-submit.h"
#include "app/widgets/burin-widgets.h"

#include <glib/gi18n-lib.h>

typedef struct {
  BurinDocument *document;
  BurinCommand *blank; /* that the fields fill; NULL in a subclass */
  GPtrArray *fields;
  GCancellable *closing;
  gboolean is_waiting; /* for an answer */

  GtkBox *body;
  GtkLabel *refusal;
  BurinScriptLine *script;
  GtkWidget *confirm;
} BurinPromptPrivate;

G_DEFINE_TYPE_WITH_PRIVATE(BurinPrompt, burin_prompt, GTK_TYPE_WINDOW)

static BurinPromptPrivate *
get_private(gpointer prompt)
{
  return burin_prompt_get_instance_private(BURIN_PROMPT(prompt));
}

BurinDocument *
burin_prompt_get_document(gpointer prompt)
{
  return get_private(prompt)->document;
}

/* @error may be NULL. */
static void
show_refusal(BurinPrompt *self, const GError *error)
{
  BurinPromptPrivate *priv = get_private(self);
  gboolean shows = error != NULL && !burin_error_is_cancellation(error);
  g_autofree char *cause = shows ? burin_error_dup_cause(error, NULL) : g_strdup("");

  burin_label_set_plain(priv->refusal, cause);
  gtk_widget_set_visible(GTK_WIDGET(priv->refusal), shows);
}

void
burin_prompt_refresh(gpointer prompt)
{
  BurinPromptPrivate *priv = get_private(prompt);
  g_autoptr(GError) error = NULL;

  if (!gtk_widget_get_visible(prompt))
    return;

  g_autoptr(BurinCommand) command = BURIN_PROMPT_GET_CLASS(prompt)->make_command(prompt, &error);

  burin_script_line_show(priv->script, priv->document, command);
  show_refusal(prompt, error);
  gtk_widget_set_sensitive(priv->confirm, command != NULL && !priv->is_waiting);
}

gboolean
burin_prompt_answer(gpointer prompt, const GError *error)
{
  if (!gtk_widget_get_visible(prompt))
    return FALSE;
  if (error == NULL) {
    gtk_window_destroy(prompt);
    return FALSE;
  }
  get_private(prompt)->is_waiting = FALSE;
  burin_prompt_refresh(prompt);
  show_refusal(prompt, error);
  return TRUE;
}

static BurinCommand *
burin_prompt_fill_blanks(BurinPrompt *self, GError **error)
{
  BurinPromptPrivate *priv = get_private(self);
  g_autoptr(GPtrArray) texts = g_ptr_array_new_null_terminated(1, g_free, TRUE);

  for (guint i = 0; i < priv->fields->len; i++)
    g_ptr_array_add(texts, burin_question_dup_text(priv->fields->pdata[i]));
  return burin_command_fill(priv->blank, (const char *const *)texts->pdata);
}

static void
burin_prompt_edit_document(BurinPrompt *self, BurinCommand *command, GCancellable *closing)
{
  burin_submit(burin_prompt_get_document(self), self, command, burin_prompt_answer);
}

static void
on_confirmed(BurinPrompt *self)
{
  BurinPromptPrivate *priv = get_private(self);
  g_autoptr(BurinCommand) command =
      priv->is_waiting ? NULL : BURIN_PROMPT_GET_CLASS(self)->make_command(self, NULL);

  if (command == NULL)
    return;
  priv->is_waiting = TRUE;
  gtk_widget_set_sensitive(priv->confirm, FALSE);
  BURIN_PROMPT_GET_CLASS(self)->submit(self, command, priv->closing);
}

GtkListBox *
burin_prompt_add_list(gpointer prompt, const char *title, const char *description)
{
  GtkBox *section = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 6));
  GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  if (title != NULL)
    gtk_box_append(section, burin_label_new(title, "heading"));
  if (description != NULL)
    gtk_box_append(section, burin_label_new(description, "dim-label"));
  gtk_widget_add_css_class(list, "boxed-list");
  gtk_box_append(section, list);
  gtk_box_append(get_private(prompt)->body, GTK_WIDGET(section));
  g_object_bind_property(list, "visible", section, "visible", G_BINDING_DEFAULT);
  return GTK_LIST_BOX(list);
}

BurinQuestion *
burin_prompt_add_field(gpointer prompt, GtkListBox *list, const BurinQuestionInfo *info,
                       const char *name)
{
  BurinQuestion *field = burin_question_new(list, burin_prompt_get_document(prompt), info, name);

  BURIN_FOLLOW(field, "changed", burin_prompt_refresh, prompt);
  BURIN_FOLLOW(field, "activated", on_confirmed, prompt);
  g_ptr_array_add(get_private(prompt)->fields, field);
  return field;
}

gpointer
burin_prompt_new(GType type, BurinDocument *document, gpointer parent, const char *heading,
                 const char *confirmation)
{
  g_autoptr(GString) title = g_string_new(heading);

  g_string_replace(title, "…", "", 0);

  BurinPrompt *self =
      g_object_new(type, "title", title->str, "transient-for", gtk_widget_get_root(parent), NULL);

  get_private(self)->document = g_object_ref(document);
  gtk_button_set_label(GTK_BUTTON(get_private(self)->confirm), confirmation);
  BURIN_FOLLOW(document, "model-replaced", gtk_window_close, self);
  BURIN_FOLLOW(document, "changed", burin_prompt_refresh, self);
  return self;
}

void
burin_prompt_present(gpointer prompt)
{
  gtk_window_present(prompt);
  burin_prompt_refresh(prompt);
  burin_focus_first(GTK_WIDGET(get_private(prompt)->body));
}

void
burin_prompt_show(BurinDocument *document, gpointer parent, const char *heading,
                  BurinCommand *command, const BurinQuestionInfo *fields)
{
  BurinPrompt *self = burin_prompt_new(BURIN_TYPE_PROMPT, document, parent, heading, _("_Apply"));
  BurinPromptPrivate *priv = get_private(self);
  GtkListBox *list = burin_prompt_add_list(self, NULL, NULL);

  priv->blank = burin_command_ref(command);
  for (guint i = 0; fields[i].label != NULL; i++) {
    g_autofree char *name = g_strdup_printf("answer-%u", i);

    burin_prompt_add_field(self, list, &fields[i], name);
  }
  burin_prompt_present(self);
  gtk_widget_grab_focus(burin_question_get_control(priv->fields->pdata[0]));
}

static gboolean
burin_prompt_close_request(GtkWindow *window)
{
  g_cancellable_cancel(get_private(window)->closing);
  return GTK_WINDOW_CLASS(burin_prompt_parent_class)->close_request(window);
}

static void
burin_prompt_finalize(GObject *object)
{
  BurinPromptPrivate *priv = get_private(object);

  g_object_unref(priv->closing);
  g_ptr_array_unref(priv->fields);
  g_clear_pointer(&priv->blank, burin_command_unref);
  g_object_unref(priv->document);
  G_OBJECT_CLASS(burin_prompt_parent_class)->finalize(object);
}

static void
burin_prompt_class_init(BurinPromptClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = burin_prompt_finalize;
  GTK_WINDOW_CLASS(klass)->close_request = burin_prompt_close_request;
  klass->make_command = burin_prompt_fill_blanks;
  klass->submit = burin_prompt_edit_document;
  g_type_ensure(BURIN_TYPE_SCRIPT_LINE);
  BURIN_SET_TEMPLATE(klass, "editing/prompt.ui");
  gtk_widget_class_bind_template_child_private(widget_class, BurinPrompt, body);
  gtk_widget_class_bind_template_child_private(widget_class, BurinPrompt, refusal);
  gtk_widget_class_bind_template_child_private(widget_class, BurinPrompt, script);
  gtk_widget_class_bind_template_child_private(widget_class, BurinPrompt, confirm);
  BURIN_BIND_CALLBACK(klass, on_confirmed);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
burin_prompt_init(BurinPrompt *self)
{
  get_private(self)->closing = g_cancellable_new();
  get_private(self)->fields = g_ptr_array_new_with_free_func(g_object_unref);
  gtk_widget_init_template(GTK_WIDGET(self));
  burin_submit_cancel_on_close(GTK_WINDOW(self));
}
