/* Asks for the new shapes of the model's inputs. */
#include "app/jobs/burin-job-prompt.h"

#include <glib/gi18n-lib.h>
#include <string.h>

/* A decoder's caches would make rows without end. The selected input is always among them. */
#define MAX_ROWS 16

G_DECLARE_FINAL_TYPE(BurinResizePrompt, burin_resize_prompt, BURIN, RESIZE_PROMPT, BurinJobPrompt)

struct _BurinResizePrompt {
  BurinJobPrompt parent_instance;
  GPtrArray *inputs;
  GPtrArray *fields; /* for each of those */
};

G_DEFINE_FINAL_TYPE(BurinResizePrompt, burin_resize_prompt, BURIN_TYPE_JOB_PROMPT)

static char *
dup_shape(BurinValue *input)
{
  g_autofree char *type = burin_type_to_string(burin_value_get_stored_type(input));

  return g_strdup(strchr(type, '[') != NULL ? strchr(type, '[') : "");
}

static BurinCommand *
burin_resize_prompt_make_job(BurinJobPrompt *prompt, GError **error)
{
  BurinResizePrompt *self = BURIN_RESIZE_PROMPT(prompt);
  g_autoptr(BurinCommand) command = burin_command_new(BURIN_VERB_RESIZE_INPUT, BURIN_ARG_END);
  gboolean has_change = FALSE;

  for (guint i = 0; i < self->inputs->len; i++) {
    g_autofree char *present = dup_shape(self->inputs->pdata[i]);
    g_autofree char *typed = g_strstrip(burin_question_dup_text(self->fields->pdata[i]));
    g_autofree char *shape = *typed == '[' ? g_strdup(typed) : g_strconcat("[", typed, "]", NULL);

    if (g_str_equal(shape, present))
      continue;
    burin_command_append(command, BURIN_ARG_OBJECT(self->inputs->pdata[i]), BURIN_ARG_WORD(shape));
    has_change = TRUE;
  }
  return has_change ? g_steal_pointer(&command) : NULL;
}

void
burin_resize_prompt_show(BurinDocument *document, gpointer parent)
{
  g_autoptr(GPtrArray) inputs = burin_document_dup_fed_inputs(document);
  BurinValue *selected = burin_document_get_selected_value(document);
  guint focused = 0;

  if (inputs->len == 0) {
    burin_document_toast(document, "%s", _("The model has no input with a shape."));
    return;
  }

  BurinResizePrompt *self = burin_prompt_new(burin_resize_prompt_get_type(), document, parent,
                                             _("Resize an Input…"), _("_Apply"));
  GtkListBox *list = burin_prompt_add_list(
      self, NULL, _("Change a shape. The constants that were made for the old one will follow."));

  for (guint i = 0; i < inputs->len; i++) {
    BurinValue *input = inputs->pdata[i];
    g_autofree char *shape = dup_shape(input);
    g_autofree char *name = g_strdup_printf("shape-%u", i);
    BurinQuestionInfo info = {burin_value_get_name(input), shape};

    if (input == selected)
      focused = self->fields->len;
    else if (i >= MAX_ROWS)
      continue;
    g_ptr_array_add(self->inputs, input);
    g_ptr_array_add(self->fields, burin_prompt_add_field(self, list, &info, name));
  }
  burin_job_prompt_present(self);
  gtk_widget_grab_focus(burin_question_get_control(self->fields->pdata[focused]));
}

static void
burin_resize_prompt_finalize(GObject *object)
{
  g_ptr_array_unref(BURIN_RESIZE_PROMPT(object)->inputs);
  g_ptr_array_unref(BURIN_RESIZE_PROMPT(object)->fields);
  G_OBJECT_CLASS(burin_resize_prompt_parent_class)->finalize(object);
}

static void
burin_resize_prompt_class_init(BurinResizePromptClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_resize_prompt_finalize;
  BURIN_JOB_PROMPT_CLASS(klass)->make_job = burin_resize_prompt_make_job;
}

static void
burin_resize_prompt_init(BurinResizePrompt *self)
{
  self->inputs = g_ptr_array_new();
  self->fields = g_ptr_array_new();
}
