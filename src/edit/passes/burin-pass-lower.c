/* Starts a lowering from the pass's options, and tells what it has done and what it has left. */
#include "edit/passes/burin-pass-lower.h"

#include "edit/patterns/burin-substitution.h"
#include "edit/target/burin-lower.h"

/* NULL if the option is not given. */
static const char *
get_file_text(BurinRewrite *self, const char *option, const char **path)
{
  *path = g_hash_table_lookup(self->options, option);
  return self->watcher.files ? g_hash_table_lookup(self->watcher.files, *path) : NULL;
}

static gboolean
is_chosen(gpointer self, BurinNode *node)
{
  return burin_rewrite_is_chosen(self, node);
}

static char *
dup_cause(const BurinLowerOutcome *outcome)
{
  g_autofree char *name = burin_node_dup_operator_name(outcome->node);
  return g_strconcat(name, "\n", outcome->text, NULL);
}

/* One sentence for all the nodes of an operator that are left for one reason. */
static void
tell_what_is_left(BurinRewrite *self, GArray *outcomes)
{
  g_autoptr(BurinTally) causes = burin_tally_new();
  g_autoptr(GPtrArray) firsts = g_ptr_array_new();
  for (guint i = 0; i < outcomes->len; i++) {
    BurinLowerOutcome *outcome = &g_array_index(outcomes, BurinLowerOutcome, i);
    if (!outcome->is_left)
      continue;
    g_autofree char *cause = dup_cause(outcome);
    burin_tally_add(causes, cause);
    if (burin_tally_get_count(causes, cause) == 1)
      g_ptr_array_add(firsts, outcome);
  }
  for (guint i = 0; i < firsts->len; i++) {
    const BurinLowerOutcome *first = firsts->pdata[i];
    g_autofree char *cause = dup_cause(first);
    g_autofree char *name = burin_node_dup_operator_name(first->node);
    guint count = burin_tally_get_count(causes, cause);
    burin_rewrite_notice(self,
                         ngettext("%s is left in %u node, “%s”: %s.",
                                  "%s is left in %u nodes, such as “%s”: %s.", count),
                         name, count, burin_node_get_label(first->node), first->text);
  }
}

static void
tell_outcomes(BurinRewrite *self, BurinTarget *target, GArray *outcomes)
{
  for (guint i = 0; i < outcomes->len; i++) {
    const BurinLowerOutcome *outcome = &g_array_index(outcomes, BurinLowerOutcome, i);
    if (outcome->is_left)
      burin_rewrite_note_kept(self, outcome->node, outcome->text);
    else
      burin_rewrite_note(self, outcome->node, outcome->text);
  }
  tell_what_is_left(self, outcomes);
  if (outcomes->len == 0)
    burin_rewrite_notice(self, _("There is nothing to lower: %s lists each operator here."),
                         burin_target_get_name(target));
}

void
burin_rewrite_lower(BurinRewrite *self)
{
  const char *path;
  const char *list = get_file_text(self, "target", &path);
  if (!list) {
    burin_fail(&self->refusal, _("lower needs the device’s list of operators, as target=FILE"));
    return;
  }
  g_autoptr(BurinTarget) target = burin_target_parse(list, path, &self->refusal);
  if (!target)
    return;
  const GPtrArray *doubts = burin_target_get_doubts(target);
  for (guint i = 0; i < doubts->len; i++)
    burin_rewrite_notice(self, "%s", (const char *)doubts->pdata[i]);

  const char *own = get_file_text(self, "patterns", &path);
  g_autoptr(GPtrArray) patterns = own ? burin_substitutions_parse(own, path, &self->refusal) : NULL;
  if (self->refusal)
    return;

  BurinLowerOptions options = {.target = target,
                               .patterns = patterns,
                               .is_chosen = is_chosen,
                               .chooser = self,
                               .watcher = &self->watcher};
  g_autoptr(GArray) outcomes = burin_model_lower(self->model, &options);
  tell_outcomes(self, target, outcomes);
}
