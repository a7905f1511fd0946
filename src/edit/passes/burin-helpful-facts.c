/* Tries a pass on copies of a model with more facts stated, to learn which are worth stating. */
#include "edit/passes/burin-helpful-facts.h"

#include "edit/passes/burin-passes.h"
#include "edit/surgery/burin-surgery.h"

/* Small enough for arithmetic on sizes in float32 to be exact. */
#define OFFERED_UPPER_BOUND 32768

typedef struct {
  BurinModel *model;
  const char *start;
  GCancellable *cancellable;
  GPtrArray *facts;
  guint n_nodes_with_all;
} FactSearch;

static void
add_candidates(FactSearch *search, BurinValue *input, GHashTable *seen)
{
  BurinType *type =
      burin_analysis_get_value_type(burin_model_get_proven_types(search->model), input);
  for (int axis = 0; type && axis < type->rank; axis++) {
    const char *label = burin_dim_get_symbol(type->dims[axis]);
    if (!label || !g_hash_table_add(seen, (gpointer)label))
      continue;
    g_autofree char *place = g_strdup_printf("%s[%d]", burin_value_get_name(input), axis);
    /* These characters end an option or a fact. */
    const char *word = strpbrk(label, ",;") ? place : label;
    if (strpbrk(word, ",;"))
      continue;
    g_ptr_array_add(search->facts, g_strdup_printf("%s >= 1", word));
    g_ptr_array_add(search->facts, g_strdup_printf("%s <= %d", word, OFFERED_UPPER_BOUND));
  }
}

/* Leaves out those from @first up to @end. */
static char *
join_facts(const FactSearch *search, guint first, guint end)
{
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < search->facts->len; i++)
    if (i < first || i >= end)
      g_string_append_printf(text, "%s%s", text->len ? "; " : "", (char *)search->facts->pdata[i]);
  return g_string_free(text, FALSE);
}

static guint
count_nodes_without(const FactSearch *search, guint first, guint end)
{
  g_autofree char *facts = join_facts(search, first, end);
  g_autofree char *word = g_strconcat(search->start, ";", facts, NULL);
  g_autoptr(BurinModel) copy = burin_model_copy(search->model);
  BurinPassWatcher watcher = {.cancellable = search->cancellable};
  burin_model_begin(copy);
  gboolean done = burin_model_rewrite(copy, word, NULL, &watcher, NULL);
  guint count = done ? burin_model_count_nodes(copy) : G_MAXUINT;
  burin_model_rollback(copy);
  return count;
}

/* By halves, since few of many facts matter. The later half goes first, which keeps the indices. */
static void
drop_needless_halves(FactSearch *search, guint first, guint end)
{
  guint bounds[] = {end, first + (end - first) / 2, first};
  for (guint half = 0; half < 2 && end - first > 1; half++) {
    guint from = bounds[half + 1];
    guint to = bounds[half];
    if (g_cancellable_is_cancelled(search->cancellable))
      return;
    if (count_nodes_without(search, from, to) <= search->n_nodes_with_all)
      g_ptr_array_remove_range(search->facts, from, to - from);
    else
      drop_needless_halves(search, from, to);
  }
}

char *
burin_find_helpful_facts(BurinModel *model, const char *start, GCancellable *cancellable,
                         guint *n_saved)
{
  g_autoptr(GPtrArray) facts = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  FactSearch search = {.model = model, .start = start, .cancellable = cancellable, .facts = facts};
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(burin_model_get_graph(model)))
    add_candidates(&search, burin_declaration_get_value(input), seen);
  if (facts->len == 0)
    return NULL;

  search.n_nodes_with_all = count_nodes_without(&search, 0, 0);
  if (search.n_nodes_with_all >= burin_model_count_nodes(model))
    return NULL;
  guint n_nodes_with_none = count_nodes_without(&search, 0, facts->len);
  if (search.n_nodes_with_all >= n_nodes_with_none)
    return NULL;
  drop_needless_halves(&search, 0, facts->len);
  *n_saved = n_nodes_with_none - search.n_nodes_with_all;
  return join_facts(&search, 0, 0);
}
