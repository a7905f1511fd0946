/* Makes an analysis by running its passes in turn, and answers questions from what they found. */

#include "analysis/burin-analysis-private.h"

#include "base/burin-disposal.h"

static void
clear_record(gpointer data)
{
  BurinInference *record = data;
  burin_fact_unref(record->fact);
  g_clear_error(&record->failure);
}

static void
clear_analysis(gpointer data)
{
  BurinAnalysis *self = data;
  burin_dispose_of(self->records, (GDestroyNotify)g_array_unref, self->records->len);
  g_array_unref(self->problems);
  g_hash_table_unref(self->sizes);
  burin_assumptions_free(self->assumptions);
  g_clear_pointer(&self->given_names, burin_given_names_free);
}

static GHashTable *
copy_sizes(GHashTable *sizes)
{
  GHashTable *copy = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  GHashTableIter iter;
  gpointer name;
  gpointer size;
  if (sizes)
    g_hash_table_iter_init(&iter, sizes);
  while (sizes && g_hash_table_iter_next(&iter, &name, &size))
    g_hash_table_insert(copy, g_strdup(name), g_memdup2(size, sizeof(gint64)));
  return copy;
}

static gboolean
size_differs(gpointer name, gpointer size, gpointer others)
{
  const gint64 *other = g_hash_table_lookup(others, name);
  return !other || *other != *(const gint64 *)size;
}

/* Opsets, functions, trial sizes and assumptions may bear on any node. */
static gboolean
can_continue(BurinAnalysis *self, BurinModel *model, BurinAnalysis *previous)
{
  if (!previous || previous->revision > burin_model_get_revision(model) ||
      burin_object_get_revision(model) > previous->revision)
    return FALSE;
  if (!self->given_names != !previous->given_names ||
      !self->assumptions != !previous->assumptions ||
      !burin_assumptions_equal(self->assumptions, previous->assumptions))
    return FALSE;
  BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
    if (burin_object_get_deep_revision(function) > previous->revision)
      return FALSE;
  return g_hash_table_size(self->sizes) == g_hash_table_size(previous->sizes) &&
         !g_hash_table_find(self->sizes, size_differs, previous->sizes);
}

static void
copy_records(BurinAnalysis *self, BurinAnalysis *previous)
{
  self->tick = previous->tick;
  g_array_append_vals(self->records, previous->records->data, previous->records->len);
  for (guint id = 0; id < self->records->len; id++) {
    BurinInference *record = &g_array_index(self->records, BurinInference, id);
    burin_fact_ref(record->fact);
    record->failure = record->failure ? g_error_copy(record->failure) : NULL;
  }
}

/* Takes @assumptions. */
static BurinAnalysis *
infer(BurinModel *model, BurinAnalysis *previous, GHashTable *sizes, BurinAssumptions *assumptions,
      gboolean gives_names, GCancellable *cancellable)
{
  g_autoptr(BurinAnalysis) self = g_atomic_rc_box_new0(BurinAnalysis);
  self->assumptions = assumptions;
  self->records =
      g_array_sized_new(FALSE, TRUE, sizeof(BurinInference), burin_model_get_n_ids(model));
  g_array_set_clear_func(self->records, clear_record);
  self->problems = g_array_new(FALSE, FALSE, sizeof(BurinProblem));
  g_array_set_clear_func(self->problems, burin_problem_clear);
  self->sizes = copy_sizes(sizes);
  if (gives_names)
    self->given_names = burin_given_names_new(model, previous ? previous->given_names : NULL);
  self->revision = burin_model_get_revision(model);

  if (can_continue(self, model, previous))
    copy_records(self, previous);
  return burin_analysis_infer(self, model, cancellable) ? g_steal_pointer(&self) : NULL;
}

BurinAnalysis *
burin_analysis_new_types(BurinModel *model, BurinAnalysis *previous, GHashTable *sizes,
                         GCancellable *cancellable)
{
  return infer(model, previous, sizes, NULL, FALSE, cancellable);
}

BurinAnalysis *
burin_analysis_new_proven(BurinModel *model, BurinAnalysis *previous,
                          const BurinAssumptions *assumptions, GCancellable *cancellable)
{
  BurinAssumptions *own = burin_assumptions_new();
  burin_assumptions_merge(own, assumptions);
  return infer(model, previous, NULL, own, FALSE, cancellable);
}

BurinAnalysis *
burin_analysis_new(BurinModel *model, BurinAnalysis *previous, GHashTable *sizes,
                   GCancellable *cancellable)
{
  BurinAnalysis *self = burin_analysis_new_types(model, previous, sizes, cancellable);
  if (self)
    burin_analysis_check(self, model);
  return self;
}

BurinAnalysis *
burin_analysis_new_named(BurinModel *model, BurinAnalysis *previous, GHashTable *sizes,
                         gboolean checks, GCancellable *cancellable)
{
  BurinAnalysis *self = infer(model, previous, sizes, NULL, TRUE, cancellable);
  if (self && checks)
    burin_analysis_check(self, model);
  return self;
}

BurinAnalysis *
burin_analysis_ref(BurinAnalysis *self)
{
  return self ? g_atomic_rc_box_acquire(self) : NULL;
}

void
burin_analysis_unref(BurinAnalysis *self)
{
  if (self)
    g_atomic_rc_box_release_full(self, clear_analysis);
}

guint64
burin_analysis_get_revision(BurinAnalysis *self)
{
  return self->revision;
}

const BurinInference *
burin_analysis_get_record(BurinAnalysis *self, gpointer object)
{
  static const BurinInference nothing;
  if (!self || !object || burin_object_get_id(object) >= self->records->len)
    return &nothing;
  return &g_array_index(self->records, BurinInference, burin_object_get_id(object));
}

BurinFact *
burin_analysis_get_fact(BurinAnalysis *self, BurinValue *value)
{
  return burin_analysis_get_record(self, value)->fact;
}

BurinType *
burin_analysis_get_value_type(BurinAnalysis *self, BurinValue *value)
{
  return burin_fact_get_type(burin_analysis_get_fact(self, value));
}

const GError *
burin_analysis_get_failure(BurinAnalysis *self, BurinNode *node)
{
  return burin_analysis_get_record(self, node)->failure;
}

guint
burin_analysis_get_n_problems(BurinAnalysis *self)
{
  return self ? self->problems->len : 0;
}

guint
burin_analysis_get_n_errors(BurinAnalysis *self)
{
  return self ? self->n_errors : 0;
}

const BurinProblem *
burin_analysis_get_problem(BurinAnalysis *self, guint index)
{
  if (index >= burin_analysis_get_n_problems(self))
    return NULL;
  return &g_array_index(self->problems, BurinProblem, index);
}

static gboolean
breaks_standard(const BurinProblem *problem)
{
  static const char *const codes[] = {"conflicting-imports",
                                      "duplicate-key",
                                      "duplicate-node",
                                      "ir-version",
                                      "missing-import",
                                      "missing-name",
                                      "missing-type",
                                      "signature",
                                      "stored-type",
                                      "tensor-data",
                                      NULL};
  return problem->severity == BURIN_SEVERITY_ERROR || g_strv_contains(codes, problem->code);
}

static char *
dup_error_key(const BurinProblem *problem)
{
  return g_strdup_printf("%u %s %d", problem->object_id, problem->code, problem->severity);
}

const BurinProblem *
burin_analysis_find_new_error(BurinAnalysis *self, BurinAnalysis *earlier)
{
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < earlier->problems->len; i++)
    g_hash_table_add(known, dup_error_key(burin_analysis_get_problem(earlier, i)));
  for (guint i = 0; i < self->problems->len; i++) {
    const BurinProblem *problem = burin_analysis_get_problem(self, i);
    g_autofree char *key = dup_error_key(problem);
    if (breaks_standard(problem) && !g_hash_table_contains(known, key))
      return problem;
  }
  return NULL;
}

GPtrArray *
burin_model_dup_size_names(BurinModel *model)
{
  GPtrArray *names = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(burin_model_get_graph(model))) {
    g_autoptr(BurinType) type =
        burin_type_interpret(burin_declaration_get_stored_type(input), NULL);
    burin_type_collect_size_names(type, names);
  }
  return names;
}
