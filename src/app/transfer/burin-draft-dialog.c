/* Tries an edit on a copy of the model, shows what it reports, and adopts it on request. */
#include "app/transfer/burin-transfer-dialogs.h"

#include "app/editing/burin-submit.h"
#include "app/transfer/burin-planning-dialog.h"

#include <glib/gi18n-lib.h>

#define BURIN_TYPE_DRAFT_DIALOG (burin_draft_dialog_get_type())
G_DECLARE_FINAL_TYPE(BurinDraftDialog, burin_draft_dialog, BURIN, DRAFT_DIALOG, BurinPlanningDialog)

struct _BurinDraftDialog {
  BurinPlanningDialog parent_instance;

  GVariant *line; /* the verb and its word, from which the thread builds a command of its own */
};

G_DEFINE_FINAL_TYPE(BurinDraftDialog, burin_draft_dialog, BURIN_TYPE_PLANNING_DIALOG)

static GVariant *
dup_choices(BurinPlanningDialog *dialog)
{
  return g_variant_ref(BURIN_DRAFT_DIALOG(dialog)->line);
}

static guint
count_initializers(BurinModel *model)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  guint count = 0;

  for (guint i = 0; i < graphs->len; i++)
    count += burin_list_length(burin_graph_get_initializers(graphs->pdata[i]));
  return count;
}

static void
tell_counts(const BurinPlanning *planning, const BurinDraft *draft)
{
  guint n_before = count_initializers(draft->before);
  guint n_after = count_initializers(draft->after);

  if (draft->n_nodes_before != draft->n_nodes_after)
    burin_add_notice(planning->sentences, _("Nodes: %u before, %u after."), draft->n_nodes_before,
                     draft->n_nodes_after);
  if (n_before != n_after)
    burin_add_notice(planning->sentences, _("Initializers: %u before, %u after."), n_before,
                     n_after);
  if (planning->sentences->len == 0)
    burin_add_notice(planning->sentences, _("No input changes."));
}

static BurinCommand *
new_command(GVariant *line)
{
  guint verb;
  const char *word;

  g_variant_get(line, "(u^&ay)", &verb, &word);
  return burin_command_new(verb, *word != '\0' ? BURIN_ARG_WORD(word) : BURIN_ARG_END);
}

static gpointer
make_plan(const BurinPlanning *planning, GError **error)
{
  g_autoptr(BurinCommand) command = new_command(planning->choices);
  g_autoptr(BurinImports) imports = burin_imports_new();
  const BurinScriptOptions options = {.imports = imports, .cancellable = planning->cancellable};
  g_autoptr(BurinDraft) draft = burin_draft_new(planning->snapshot, command, &options, error);

  if (draft == NULL)
    return NULL;
  burin_planning_tell(planning, draft->report->notices);
  if (burin_model_get_n_steps(draft->after) == 0) {
    burin_add_notice(planning->sentences, _("There is nothing to change."));
    return NULL;
  }
  tell_counts(planning, draft);
  return g_steal_pointer(&draft);
}

static BurinCommand *
get_command(gpointer plan)
{
  return ((BurinDraft *)plan)->command;
}

static void
carry_out(BurinPlanningDialog *dialog, gpointer plan)
{
  burin_submit_draft(burin_prompt_get_document(dialog), dialog, plan, burin_prompt_answer);
}

void
burin_draft_dialog_show(BurinDocument *document, GtkWidget *parent, const char *heading,
                        const char *description, BurinVerb verb, const char *word)
{
  BurinDraftDialog *self =
      burin_prompt_new(BURIN_TYPE_DRAFT_DIALOG, document, parent, heading, _("_Apply"));

  self->line = g_variant_ref_sink(g_variant_new("(u^ay)", verb, word != NULL ? word : ""));
  burin_planning_dialog_present(self, description);
}

static void
burin_draft_dialog_finalize(GObject *object)
{
  g_variant_unref(BURIN_DRAFT_DIALOG(object)->line);
  G_OBJECT_CLASS(burin_draft_dialog_parent_class)->finalize(object);
}

static void
burin_draft_dialog_class_init(BurinDraftDialogClass *klass)
{
  BurinPlanningDialogClass *planning_class = BURIN_PLANNING_DIALOG_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = burin_draft_dialog_finalize;
  planning_class->dup_choices = dup_choices;
  planning_class->make_plan = make_plan;
  planning_class->free_plan = (GDestroyNotify)burin_draft_unref;
  planning_class->get_command = get_command;
  planning_class->carry_out = carry_out;
}

static void
burin_draft_dialog_init(BurinDraftDialog *self)
{
}
