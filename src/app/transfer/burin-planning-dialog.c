/* Keeps a dialog's plan in step with its choices and its model, and shows what the plan says. */
#include "app/transfer/burin-planning-dialog.h"

#include "app/widgets/burin-widgets.h"

#include <glib/gi18n-lib.h>

#define MAX_SENTENCE_BYTES 3000
/* The dialog takes the height that the text would have at its least width. */
#define LINE_CHARS 50

typedef struct {
  BurinPlanning planning;
  const BurinPlanningDialogClass *klass;
  gpointer plan;
  GError *error;
} Attempt;

typedef struct {
  Attempt *latest;          /* the running one, or else the one on show */
  gboolean is_running;      /* one at a time, as each may hold copies of the model */
  gboolean is_carrying_out; /* the plan stays, though that may change the model at once */
  GtkBox *outcome;
} BurinPlanningDialogPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(BurinPlanningDialog, burin_planning_dialog, BURIN_TYPE_PROMPT)

static BurinPlanningDialogPrivate *
get_private(gpointer dialog)
{
  return burin_planning_dialog_get_instance_private(BURIN_PLANNING_DIALOG(dialog));
}

static void
free_attempt(Attempt *attempt)
{
  if (attempt->plan != NULL)
    attempt->klass->free_plan(attempt->plan);
  g_clear_error(&attempt->error);
  g_ptr_array_unref(attempt->planning.sentences);
  g_object_unref(attempt->planning.cancellable);
  g_variant_unref(attempt->planning.choices);
  g_object_unref(attempt->planning.snapshot);
  g_free(attempt);
}

void
burin_planning_tell(const BurinPlanning *planning, GPtrArray *notices)
{
  for (guint i = 0; i < notices->len; i++)
    g_ptr_array_add(planning->sentences, g_strdup(notices->pdata[i]));
}

/* @css_class may be NULL. */
static void
add_sentence(BurinPlanningDialog *self, const char *text, const char *css_class)
{
  g_autofree char *shown = burin_dup_shortened(text, MAX_SENTENCE_BYTES);
  GtkWidget *label = burin_label_new(shown, css_class);

  g_object_set(label, "selectable", TRUE, "width-chars", LINE_CHARS, "max-width-chars", LINE_CHARS,
               NULL);
  gtk_box_append(get_private(self)->outcome, label);
}

static void
show_outcome(BurinPlanningDialog *self, const Attempt *attempt)
{
  burin_box_clear(get_private(self)->outcome);
  if (attempt->error != NULL) {
    g_auto(GStrv) lines = g_strsplit(attempt->error->message, "\n", -1);

    for (char **line = lines; *line != NULL; line++)
      add_sentence(self, g_strchug(*line), line == lines ? "error" : NULL);
    return;
  }
  for (guint i = 0; i < attempt->planning.sentences->len; i++)
    add_sentence(self, attempt->planning.sentences->pdata[i], NULL);
}

static void
plan_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Attempt *attempt = data;

  attempt->plan = attempt->klass->make_plan(&attempt->planning, &attempt->error);
  g_task_return_boolean(task, TRUE);
}

static void
on_planned(GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr(BurinPlanningDialog) self = data;
  BurinPlanningDialogPrivate *priv = get_private(self);

  priv->is_running = FALSE;
  if (g_cancellable_is_cancelled(priv->latest->planning.cancellable))
    g_clear_pointer(&priv->latest, free_attempt);
  else
    show_outcome(self, priv->latest);
  burin_prompt_refresh(self);
}

static void
start_attempt(BurinPlanningDialog *self, BurinModel *model, GVariant *choices)
{
  BurinPlanningDialogPrivate *priv = get_private(self);
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_planned, g_object_ref(self));

  g_clear_pointer(&priv->latest, free_attempt);
  priv->latest = g_new0(Attempt, 1);
  priv->latest->klass = BURIN_PLANNING_DIALOG_GET_CLASS(self);
  priv->latest->planning = (BurinPlanning){
      .snapshot = burin_model_snapshot(model),
      .choices = g_variant_ref(choices),
      .cancellable = g_cancellable_new(),
      .sentences = g_ptr_array_new_with_free_func(g_free),
  };
  priv->is_running = TRUE;
  burin_box_clear(priv->outcome);
  add_sentence(self, _("Working it out…"), "dim-label");
  g_task_set_task_data(task, priv->latest, NULL);
  g_task_run_in_thread(task, plan_in_thread);
}

/* The plan for the choices and the model as they are, if that is ready. If not, it is set going. */
static gpointer
request_plan(BurinPlanningDialog *self)
{
  BurinPlanningDialogPrivate *priv = get_private(self);
  BurinModel *model = burin_document_get_model(burin_prompt_get_document(self));
  g_autoptr(GVariant) choices =
      g_variant_take_ref(BURIN_PLANNING_DIALOG_GET_CLASS(self)->dup_choices(self));
  const BurinPlanning *latest = priv->latest != NULL ? &priv->latest->planning : NULL;

  if (latest != NULL && g_variant_equal(choices, latest->choices) &&
      burin_model_is_current_snapshot(model, latest->snapshot))
    return priv->is_running ? NULL : priv->latest->plan;
  if (priv->is_running)
    g_cancellable_cancel(priv->latest->planning.cancellable);
  else if (!priv->is_carrying_out)
    start_attempt(self, model, choices);
  return NULL;
}

static BurinCommand *
make_command(BurinPrompt *prompt, GError **error)
{
  const BurinPlanningDialogClass *klass = BURIN_PLANNING_DIALOG_GET_CLASS(prompt);
  gpointer plan = request_plan(BURIN_PLANNING_DIALOG(prompt));

  if (plan == NULL)
    return NULL;
  /* A prompt can be confirmed only once it has a command. */
  return klass->get_command != NULL ? burin_command_ref(klass->get_command(plan))
                                    : burin_command_new_empty();
}

static void
submit(BurinPrompt *prompt, BurinCommand *command, GCancellable *closing)
{
  /* Carrying it out may close the dialog, which owns the plan. */
  g_autoptr(BurinPlanningDialog) self = g_object_ref(BURIN_PLANNING_DIALOG(prompt));
  BurinPlanningDialogPrivate *priv = get_private(self);

  priv->is_carrying_out = TRUE;
  BURIN_PLANNING_DIALOG_GET_CLASS(self)->carry_out(self, priv->latest->plan);
  priv->is_carrying_out = FALSE;
}

void
burin_planning_dialog_present(gpointer dialog, const char *description)
{
  GtkListBox *list = burin_prompt_add_list(dialog, _("What will happen"), description);
  GtkWidget *outcome = g_object_new(GTK_TYPE_BOX, "name", "outcome", "orientation",
                                    GTK_ORIENTATION_VERTICAL, "spacing", 6, "margin-start", 12,
                                    "margin-end", 12, "margin-top", 10, "margin-bottom", 10, NULL);

  gtk_list_box_append(list, g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", outcome, "activatable",
                                         FALSE, "focusable", FALSE, NULL));
  get_private(dialog)->outcome = GTK_BOX(outcome);
  if (BURIN_PLANNING_DIALOG_GET_CLASS(dialog)->get_command == NULL)
    gtk_widget_hide(gtk_widget_get_parent(burin_find_widget(dialog, "script-line")));
  burin_prompt_present(dialog);
}

void
burin_planning_dialog_save(BurinPlanningDialog *self, const BurinSavingJob *job)
{
  GtkWindow *parent = gtk_window_get_transient_for(GTK_WINDOW(self));

  burin_prompt_answer(self, NULL);
  burin_saving_job_start(job, burin_prompt_get_document(self), GTK_WIDGET(parent));
}

static void
burin_planning_dialog_unmap(GtkWidget *widget)
{
  BurinPlanningDialogPrivate *priv = get_private(widget);

  if (priv->is_running)
    g_cancellable_cancel(priv->latest->planning.cancellable);
  GTK_WIDGET_CLASS(burin_planning_dialog_parent_class)->unmap(widget);
}

static void
burin_planning_dialog_finalize(GObject *object)
{
  g_clear_pointer(&get_private(object)->latest, free_attempt);
  G_OBJECT_CLASS(burin_planning_dialog_parent_class)->finalize(object);
}

static void
burin_planning_dialog_class_init(BurinPlanningDialogClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_planning_dialog_finalize;
  GTK_WIDGET_CLASS(klass)->unmap = burin_planning_dialog_unmap;
  BURIN_PROMPT_CLASS(klass)->make_command = make_command;
  BURIN_PROMPT_CLASS(klass)->submit = submit;
}

static void
burin_planning_dialog_init(BurinPlanningDialog *self)
{
}
