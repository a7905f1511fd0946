/* Tries a table of fusions at one node, and tells why one that came close did not fire. */
#include "edit/passes/burin-fusion.h"

#include "edit/patterns/burin-condition.h"

typedef struct {
  BurinSubstitution *substitution; /* NULL if the fusion has a function */
  BurinPattern *pattern;
  BurinCondition *tests[BURIN_MAX_FUSION_TESTS];
} ParsedFusion;

typedef struct {
  BurinRewrite *rewrite;
  BurinFusionRule *fusion;
} FusionAttempt;

static ParsedFusion *
parse(const BurinFusionRule *fusion)
{
  GError *error = NULL;
  ParsedFusion *parsed = g_new0(ParsedFusion, 1);
  if (fusion->replacement)
    parsed->substitution =
        burin_substitution_new(fusion->pattern, fusion->replacement, fusion->condition, &error);
  g_assert_no_error(error);
  parsed->pattern = fusion->replacement
                        ? burin_substitution_get_pattern(parsed->substitution)
                        : burin_pattern_new(fusion->pattern, fusion->condition, &error);
  for (guint i = 0; !error && i < BURIN_MAX_FUSION_TESTS && fusion->tests[i].condition; i++)
    parsed->tests[i] = burin_condition_new(parsed->pattern, fusion->tests[i].condition, &error);
  g_assert_no_error(error);
  return parsed;
}

static const ParsedFusion *
get_parsed(BurinFusionRule *fusion)
{
  if (g_once_init_enter(&fusion->parsed))
    g_once_init_leave(&fusion->parsed, parse(fusion));
  return fusion->parsed;
}

static gboolean
may_take(BurinNode *node, gpointer attempt)
{
  return burin_rewrite_may_change(((FusionAttempt *)attempt)->rewrite, node);
}

static gboolean
passes_tests(const BurinMatch *match, gpointer data)
{
  FusionAttempt *attempt = data;
  BurinRewrite *rewrite = attempt->rewrite;
  const ParsedFusion *parsed = get_parsed(attempt->fusion);
  BurinNode *shared = burin_match_find_shared_node(match);
  if (shared)
    return burin_rewrite_decline(rewrite, shared, _("its result has another user"));
  for (guint i = 0; i < BURIN_MAX_FUSION_TESTS && parsed->tests[i]; i++)
    if (burin_condition_test(parsed->tests[i], match, rewrite->types) != BURIN_YES)
      return burin_rewrite_decline(rewrite, match->root, _(attempt->fusion->tests[i].obstacle));
  g_autofree char *loss =
      parsed->substitution ? burin_substitution_dup_loss(parsed->substitution, match) : NULL;
  return !loss;
}

static gboolean
has_operator(BurinRewrite *self, BurinNode *node, const char *op_type)
{
  if (!op_type || burin_signature_lookup("", op_type, burin_node_get_opset(node)))
    return TRUE;
  /* The whole pattern is there, which is closer than whatever stood in the way before. */
  g_clear_pointer(&self->obstacle, g_free);
  return burin_rewrite_decline(
      self, node,
      _("the model’s opset is too old for the fused operator; raise it with set-opset"));
}

static gboolean
replace(BurinRewrite *self, BurinFusionRule *fusion, const BurinMatch *match)
{
  g_autoptr(GError) error = NULL;
  g_auto(BurinBuilder) builder = {NULL};
  burin_builder_init_with_types(&builder, self->model, burin_analysis_ref(self->types));
  /* Afterwards the root has no output by which to call it. */
  guint n_listed = self->watcher.changes ? self->watcher.changes->len : 0;
  burin_watcher_note(&self->watcher, match->root, _(fusion->note), FALSE);
  burin_model_begin(self->model);
  if (burin_substitution_apply(get_parsed(fusion)->substitution, match, &builder, &error)) {
    burin_model_commit(self->model, NULL);
    self->n_changes++;
    return TRUE;
  }
  burin_model_rollback(self->model);
  if (self->watcher.changes)
    g_ptr_array_set_size(self->watcher.changes, n_listed);
  return burin_rewrite_decline(self, match->root, error->message);
}

gboolean
burin_rewrite_fuse(BurinRewrite *self, BurinNode *node, BurinFusionRule *fusions)
{
  for (BurinFusionRule *fusion = fusions; fusion->pattern; fusion++) {
    FusionAttempt attempt = {self, fusion};
    BurinMatcher matcher = {self->types, may_take, passes_tests, &attempt};
    g_autoptr(BurinMatch) match =
        burin_pattern_match(get_parsed(fusion)->pattern, &matcher, node, NULL);
    if (match && has_operator(self, node, fusion->new_op_type) &&
        (fusion->fuse ? fusion->fuse(self, match) : replace(self, fusion, match)))
      return TRUE;
  }
  return FALSE;
}
