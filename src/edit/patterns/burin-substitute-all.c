/* Replaces all matches of a pattern. They are found first, in the model as it is, so that no
 * replacement is matched again and the time is linear. */
#include "edit/patterns/burin-substitution-private.h"

typedef struct {
  const BurinSubstitution *substitution;
  const BurinPassWatcher *watcher;
  BurinBuilder builder;
  GPtrArray *spent;
  GHashTable *replaced; /* the set of roots */
  GPtrArray *carried;   /* the names of attributes that went over without being mentioned */
  guint n_overlapping;
  guint n_lossy;
  char *first_loss;
} Substituting;

/* The replacement may copy the graphs of a matched node, which have had their turn by now. */
static void
clean_inner_graphs(Substituting *self, const BurinMatch *match)
{
  gboolean has_graphs = FALSE;
  for (guint i = 0; i < match->pattern->calls->len; i++)
    has_graphs |= match->nodes[i] && burin_node_get_subgraph(match->nodes[i], 0);
  if (!has_graphs)
    return;
  g_autoptr(GPtrArray) finished = g_ptr_array_new();
  for (guint i = self->spent->len; i-- > 0;) {
    BurinGraph *graph = burin_node_get_graph(self->spent->pdata[i]);
    if (graph && !burin_graph_contains(graph, burin_node_get_graph(match->root)))
      g_ptr_array_add(finished, g_ptr_array_remove_index(self->spent, i));
  }
  burin_remove_spent_nodes(finished);
}

static void
note_carried(Substituting *self, const BurinMatch *match)
{
  for (guint i = 0; i < self->substitution->calls->len; i++) {
    const BurinSyntax *call = self->substitution->calls->pdata[i];
    g_autoptr(GPtrArray) carried =
        call->rest_attributes ? NULL
                              : burin_substitution_dup_carried(self->substitution, match, call);
    for (guint j = 0; carried && j < carried->len; j++) {
      const char *name = burin_attribute_get_name(carried->pdata[j]);
      if (!burin_call_has_keyword(call, name) &&
          !g_ptr_array_find_with_equal_func(self->carried, name, g_str_equal, NULL))
        g_ptr_array_add(self->carried, g_strdup(name));
    }
  }
}

static gboolean
replace_match(Substituting *self, const BurinMatch *match, GError **error)
{
  BurinNode *root = match->root;
  if (burin_match_contains_any(match, self->replaced)) {
    self->n_overlapping++;
    burin_watcher_note(self->watcher, root, _("it overlaps an earlier match"), TRUE);
    return TRUE;
  }
  g_autofree char *loss = burin_substitution_dup_loss(self->substitution, match);
  if (loss) {
    if (self->n_lossy++ == 0)
      self->first_loss = burin_node_dup_remark(root, loss);
    burin_watcher_note(self->watcher, root, loss, TRUE);
    return TRUE;
  }
  burin_watcher_note(self->watcher, root, _("is replaced"), FALSE);
  g_hash_table_add(self->replaced, root);
  note_carried(self, match);
  clean_inner_graphs(self, match);
  if (burin_substitution_build(self->substitution, match, &self->builder, self->spent, error))
    return TRUE;
  g_prefix_error(error, "%s (%s): ", burin_node_get_label(root), burin_node_get_op_type(root));
  return FALSE;
}

static gboolean
replace_matches(Substituting *self, GPtrArray *matches, GError **error)
{
  const BurinPassWatcher *watcher = self->watcher;
  for (guint i = 0; i < matches->len; i++) {
    if (g_cancellable_set_error_if_cancelled(watcher->cancellable, error) ||
        !replace_match(self, matches->pdata[i], error))
      return FALSE;
    if (watcher->progress)
      watcher->progress((double)i / matches->len, watcher->progress_data);
  }
  if (self->first_loss && g_hash_table_size(self->replaced) == 0)
    return burin_fail(error, "%s", self->first_loss);
  burin_remove_spent_nodes(self->spent);
  return TRUE;
}

static void
tell(Substituting *self, GPtrArray *notices)
{
  guint n_replaced = g_hash_table_size(self->replaced);
  if (n_replaced > 0)
    g_ptr_array_add(notices, g_strdup_printf(ngettext("%u match is replaced.",
                                                      "%u matches are replaced.", n_replaced),
                                             n_replaced));
  if (self->carried->len > 0) {
    g_autofree char *names = g_strjoinv(", ", (char **)self->carried->pdata);
    g_ptr_array_add(notices, g_strdup_printf(_("The new nodes take over: %s."), names));
  }
  if (self->n_overlapping > 0)
    g_ptr_array_add(notices,
                    g_strdup_printf(ngettext("%u match is left, as it overlaps an earlier one.",
                                             "%u matches are left, as they overlap earlier ones.",
                                             self->n_overlapping),
                                    self->n_overlapping));
  if (self->n_lossy > 0)
    g_ptr_array_add(
        notices, g_strdup_printf(ngettext("%u match is left. It is %s.",
                                          "%u matches are left. The first is %s.", self->n_lossy),
                                 self->n_lossy, self->first_loss));
}

gboolean
burin_model_substitute(BurinModel *model, const BurinSubstitution *substitution, GPtrArray *roots,
                       const BurinPassWatcher *watcher, GError **error)
{
  g_autoptr(GHashTable) chosen = roots ? g_hash_table_new(NULL, NULL) : NULL;
  for (guint i = 0; roots && i < roots->len; i++)
    g_hash_table_add(chosen, roots->pdata[i]);
  g_autoptr(BurinAnalysis) types =
      burin_analysis_new_proven(model, NULL, NULL, watcher->cancellable);
  BurinMatcher matcher = {types, .cancellable = watcher->cancellable};
  g_autoptr(GPtrArray) matches =
      burin_pattern_find_all(substitution->pattern, &matcher, model, chosen, error);
  if (!matches)
    return FALSE;
  if (watcher->notices)
    burin_pattern_explain_search(substitution->pattern, &matcher, model, matches->len,
                                 watcher->notices);

  g_autoptr(GPtrArray) spent = g_ptr_array_new();
  g_autoptr(GHashTable) replaced = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) carried = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  Substituting self = {substitution, watcher, .spent = spent, .replaced = replaced,
                       .carried = carried};
  burin_builder_init_with_types(&self.builder, model, g_steal_pointer(&types));
  gboolean is_done = replace_matches(&self, matches, error);
  if (is_done && watcher->notices)
    tell(&self, watcher->notices);
  burin_builder_clear(&self.builder);
  g_free(self.first_loss);
  return is_done;
}
