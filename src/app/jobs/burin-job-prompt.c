/* Keeps the preview of a job's dialog in step with its rows, and applies what was previewed. */
#include "app/jobs/burin-job-prompt.h"

#include "app/editing/burin-edit-preview.h"
#include "app/editing/burin-submit.h"
#include "app/widgets/burin-widgets.h"

#define PREVIEW_HEIGHT 170
#define MAX_ROWS_HEIGHT 330
#define MAX_SCRIPT_BYTES 65536

typedef struct {
  BurinEditPreview *preview;
  char *previewed; /* the revision and the script on show */
} BurinJobPromptPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(BurinJobPrompt, burin_job_prompt, BURIN_TYPE_PROMPT)

static BurinJobPromptPrivate *
get_private(gpointer prompt)
{
  return burin_job_prompt_get_instance_private(BURIN_JOB_PROMPT(prompt));
}

GPtrArray *
burin_document_dup_fed_inputs(BurinDocument *document)
{
  BurinGraph *graph = burin_model_get_graph(burin_document_get_model(document));
  GPtrArray *inputs = g_ptr_array_new();

  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_inputs(graph)) {
    BurinValue *value = burin_declaration_get_value(entry);
    const BurinType *type = burin_declaration_get_stored_type(entry);

    if (!burin_value_is_initializer(value) && burin_type_is_tensor(type) && type->rank > 0)
      g_ptr_array_add(inputs, value);
  }
  return inputs;
}

/* The prompt asks for the command whenever a row or the model has changed. */
static BurinCommand *
burin_job_prompt_make_command(BurinPrompt *prompt, GError **error)
{
  BurinJobPromptPrivate *priv = get_private(prompt);
  BurinDocument *document = burin_prompt_get_document(prompt);
  BurinModel *model = burin_document_get_model(document);
  BurinCommand *command =
      BURIN_JOB_PROMPT_GET_CLASS(prompt)->make_job(BURIN_JOB_PROMPT(prompt), error);
  g_autofree char *script =
      command != NULL ? burin_command_dup_script(command, model, MAX_SCRIPT_BYTES, NULL) : NULL;
  g_autofree char *state = g_strdup_printf("%" G_GUINT64_FORMAT " %s",
                                           burin_model_get_revision(model), script ? script : "");

  if (g_strcmp0(state, priv->previewed) == 0)
    return command;
  g_free(priv->previewed);
  priv->previewed = g_steal_pointer(&state);
  /* Unmapping it also stops the draft that it may be making. */
  gtk_widget_set_visible(GTK_WIDGET(priv->preview), command != NULL);
  if (command != NULL)
    burin_edit_preview_start(priv->preview, document, command);
  return command;
}

static void
burin_job_prompt_submit(BurinPrompt *prompt, BurinCommand *command, GCancellable *closing)
{
  BurinDraft *draft = burin_edit_preview_get_draft(get_private(prompt)->preview);
  BurinDocument *document = burin_prompt_get_document(prompt);

  if (draft != NULL)
    burin_submit_draft(document, prompt, draft, burin_prompt_answer);
  else
    burin_submit(document, prompt, command, burin_prompt_answer);
}

void
burin_job_prompt_present(gpointer prompt)
{
  GtkWidget *preview =
      g_object_new(BURIN_TYPE_EDIT_PREVIEW, "height-request", PREVIEW_HEIGHT, "margin-start", 18,
                   "margin-end", 18, "margin-top", 10, "margin-bottom", 12, NULL);
  GtkWidget *frame = gtk_window_get_child(prompt);

  /* These jobs are meant to change the results, so there is nothing to verify. */
  burin_edit_preview_hide_verify(BURIN_EDIT_PREVIEW(preview));
  get_private(prompt)->preview = BURIN_EDIT_PREVIEW(preview);
  /* Under the rows, and not among them, so that it stays in sight while they scroll. */
  gtk_box_insert_child_after(GTK_BOX(frame), preview, gtk_widget_get_first_child(frame));
  gtk_scrolled_window_set_max_content_height(GTK_SCROLLED_WINDOW(gtk_widget_get_first_child(frame)),
                                             MAX_ROWS_HEIGHT);
  burin_prompt_present(prompt);
}

static void
burin_job_prompt_finalize(GObject *object)
{
  g_free(get_private(object)->previewed);
  G_OBJECT_CLASS(burin_job_prompt_parent_class)->finalize(object);
}

static void
burin_job_prompt_class_init(BurinJobPromptClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_job_prompt_finalize;
  BURIN_PROMPT_CLASS(klass)->make_command = burin_job_prompt_make_command;
  BURIN_PROMPT_CLASS(klass)->submit = burin_job_prompt_submit;
}

static void
burin_job_prompt_init(BurinJobPrompt *self)
{
}
