/* Makes a plan of precision from a pass's options, tells what it does, and applies it. */
#include "edit/passes/burin-pass-precision.h"

#include "edit/precision/burin-precision.h"

#include <string.h>

static gboolean
is_chosen(BurinNode *node, gpointer rewrite)
{
  return burin_rewrite_is_chosen(rewrite, node);
}

/* Returns how many nodes keep their type for a reason. */
static guint
list_nodes(BurinRewrite *self, BurinPrecisionPlan *plan, BurinDType target)
{
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(self->model);
  g_autofree char *change = g_strdup_printf(_("works in %s"), burin_dtype_name(target));
  guint n_kept = 0;
  /* Those that stay come first, as they are the few that a reader looks for. */
  for (guint i = 0; i < nodes->len; i++) {
    g_autofree char *reason = burin_precision_plan_dup_reason(plan, nodes->pdata[i]);
    if (reason) {
      burin_rewrite_note_kept(self, nodes->pdata[i], reason);
      burin_rewrite_decline(self, nodes->pdata[i], reason);
      n_kept++;
    }
  }
  for (guint i = 0; i < nodes->len; i++)
    if (burin_precision_plan_converts(plan, nodes->pdata[i]))
      burin_rewrite_note(self, nodes->pdata[i], change);
  return n_kept;
}

static void
tell_of_kept_ends(BurinRewrite *self, BurinPrecisionPlan *plan, BurinList *ends)
{
  BURIN_FOR_EACH (BurinDeclaration, end, ends) {
    g_autofree char *reason = burin_precision_plan_dup_end_reason(plan, end);
    if (reason)
      burin_rewrite_notice(self, "“%s”: %s.",
                           burin_value_get_name(burin_declaration_get_value(end)), reason);
  }
}

static void
carry_out(BurinRewrite *self, BurinPrecisionPlan *plan, BurinDType target)
{
  BurinGraph *graph = burin_model_get_graph(self->model);
  guint n_kept = list_nodes(self, plan, target);
  guint n_converted = self->n_changes;
  tell_of_kept_ends(self, plan, burin_graph_get_inputs(graph));
  tell_of_kept_ends(self, plan, burin_graph_get_outputs(graph));
  if (!burin_precision_plan_apply(plan))
    return;
  if (n_converted == 0)
    burin_rewrite_note(self, NULL, _("Only weights, inputs or outputs change their type"));
  if (n_kept > 0)
    burin_rewrite_notice(self,
                         _("Nodes that now work in %s: %u. Nodes that keep their type, for the "
                           "reasons in the preview: %u."),
                         burin_dtype_name(target), n_converted, n_kept);
  if (target == BURIN_DTYPE_FLOAT16 && n_converted > 0 && !self->watcher.has_measured)
    burin_rewrite_notice(self,
                         _("Inputs and the results of layers are taken to stay within ±256. "
                           "Give sample inputs to have them measured, or verify the result."));
  if (target == BURIN_DTYPE_BFLOAT16 && n_converted > 0)
    burin_rewrite_notice(self,
                         _("ONNX Runtime’s CPU provider has almost no arithmetic in bfloat16, "
                           "and loads no model that needs any."));
}

static void
convert(BurinRewrite *self, BurinDType target)
{
  int opset = burin_graph_get_opset(burin_model_get_graph(self->model), "");
  if (opset > 0 && opset < burin_precision_first_opset(target)) {
    burin_fail(&self->refusal, _("%s needs opset %d or later, which set-opset gives"),
               burin_dtype_name(target), burin_precision_first_opset(target));
    return;
  }
  g_auto(GStrv) kept = g_strsplit_set(g_hash_table_lookup(self->options, "keep"), "+ ", -1);
  BurinPrecisionGoal goal = {.target = target,
                             .keeps_ends = burin_rewrite_get_number(self, "keep-io-types") != 0,
                             .kept_operators = (const char *const *)kept,
                             .kept_values = self->watcher.kept_values,
                             .is_chosen = is_chosen,
                             .chosen_data = self,
                             .cancellable = self->watcher.cancellable};
  self->types = burin_analysis_new_proven(self->model, NULL, NULL, goal.cancellable);
  if (!self->types)
    return;
  g_autoptr(BurinPrecisionPlan) plan =
      burin_precision_plan_new(self->model, self->types, &goal, &self->refusal);
  if (plan)
    carry_out(self, plan, target);
}

void
burin_rewrite_to_float16(BurinRewrite *self)
{
  convert(self, BURIN_DTYPE_FLOAT16);
}

void
burin_rewrite_to_bfloat16(BurinRewrite *self)
{
  convert(self, BURIN_DTYPE_BFLOAT16);
}

void
burin_rewrite_to_float32(BurinRewrite *self)
{
  convert(self, BURIN_DTYPE_FLOAT32);
}

BurinDType
burin_pass_get_target_type(const char *word)
{
  static const char *const names[] = {"float16", "bfloat16", "float32", NULL};
  g_autofree char *name = g_strndup(word, strcspn(word, ":"));
  return g_strv_contains(names, name) ? burin_dtype_from_name(name) : BURIN_DTYPE_UNDEFINED;
}
