/* The steps of resize-input: fix the open sizes for a while, and search for the one way in which
 * the constants fit the new sizes. */
#include "edit/jobs/burin-resize-private.h"

#include "analysis/burin-liveness.h"
#include "edit/surgery/burin-clone.h"

#define MAX_WALKS 400
#define MAX_INLINING_ROUNDS 32

typedef struct {
  BurinModel *model;
  const BurinNewShape *shapes;
  guint n_shapes;
  GPtrArray *kept_nodes;
  const BurinPassWatcher *watcher;
  GHashTable *samples; /* from the label of each open size to the gint64 that stands in for it */
  BurinAnalysis *old;
} Job;

static BurinList *
get_inputs(const Job *job)
{
  return burin_graph_get_inputs(burin_model_get_graph(job->model));
}

static gboolean
is_fixed(BurinDim size)
{
  return burin_dim_is_constant(size) && size.value >= 0;
}

static gboolean
check_shape(const BurinNewShape *shape, GError **error)
{
  const BurinType *old = burin_value_get_stored_type(shape->input), *now = shape->type;
  const char *name = burin_value_get_name(shape->input);
  g_autofree char *spelt = burin_type_to_string(old);
  if (old->rank != now->rank)
    return burin_fail(error, _("“%s” is %s, and the number of its axes has to stay"), name, spelt);
  for (int axis = 0; axis < old->rank; axis++) {
    if (burin_dim_is_constant(now->dims[axis]) && now->dims[axis].value == 0)
      return burin_fail(error, _("axis %d of “%s” cannot be empty"), axis, name);
    if (is_fixed(old->dims[axis]) && !is_fixed(now->dims[axis]))
      return burin_fail(error,
                        _("give axis %d of “%s” a number, as constants cannot follow an open "
                          "size; dynamic-batch opens the batch"),
                        axis, name);
  }
  gint64 dims[BURIN_MAX_RANK], count;
  for (int axis = 0; axis < now->rank; axis++)
    dims[axis] = is_fixed(now->dims[axis]) ? now->dims[axis].value : 1;
  return burin_dims_count(now->rank, dims, &count, error);
}

/* Open sizes. The constants suit any value of those, so one value is as good as another. */

static void
add_sample(Job *job, const char *label, gint64 size)
{
  if (label && !g_hash_table_contains(job->samples, label))
    g_hash_table_insert(job->samples, (gpointer)label, g_memdup2(&size, sizeof size));
}

/* One that gets a number has it before too. Odd primes are mistaken for no other size. */
static void
choose_samples(Job *job, gint64 common)
{
  static const gint64 primes[] = {11, 13, 17, 23, 29, 31, 37, 41};
  g_hash_table_remove_all(job->samples);
  for (guint i = 0; i < job->n_shapes; i++)
    for (int axis = 0; axis < job->shapes[i].type->rank; axis++)
      if (is_fixed(job->shapes[i].type->dims[axis]))
        add_sample(job, burin_input_get_size_label(job->shapes[i].input, axis),
                   job->shapes[i].type->dims[axis].value);
  g_autoptr(GPtrArray) labels = burin_model_dup_size_labels(job->model);
  for (guint i = 0; i < labels->len; i++)
    add_sample(job, labels->pdata[i], common ? common : primes[i % G_N_ELEMENTS(primes)]);
}

static void
pin_inputs(Job *job)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, get_inputs(job)) {
    BurinType *stored = burin_declaration_get_stored_type(entry);
    if (!burin_type_is_tensor(stored))
      continue;
    g_autoptr(BurinType) type = burin_type_new_tensor(stored->dtype, stored->rank, stored->dims);
    for (int axis = 0; axis < type->rank; axis++) {
      const char *label = burin_input_get_size_label(burin_declaration_get_value(entry), axis);
      const gint64 *size = label ? g_hash_table_lookup(job->samples, label) : NULL;
      if (size)
        type->dims[axis] = burin_dim(*size);
    }
    burin_declaration_set_stored_type(entry, type);
  }
}

static void
store_new_sizes(Job *job)
{
  for (guint i = 0; i < job->n_shapes; i++) {
    BurinDeclaration *entry = burin_value_get_input(job->shapes[i].input);
    const BurinType *pinned = burin_declaration_get_stored_type(entry);
    g_autoptr(BurinType) type = burin_type_new_tensor(pinned->dtype, pinned->rank, pinned->dims);
    for (int axis = 0; axis < type->rank; axis++)
      if (is_fixed(job->shapes[i].type->dims[axis]))
        type->dims[axis] = job->shapes[i].type->dims[axis];
    burin_declaration_set_stored_type(entry, type);
  }
}

static BurinNode *
find_fault(Job *job)
{
  g_autoptr(GPtrArray) nodes =
      burin_graph_dup_sorted_nodes(burin_model_get_graph(job->model), NULL);
  for (guint i = 0; i < nodes->len; i++) {
    const GError *failure = burin_analysis_get_failure(job->old, nodes->pdata[i]);
    if (failure && failure->code != BURIN_ERROR_UNSUPPORTED)
      return nodes->pdata[i];
  }
  return NULL;
}

/* A model may name its batch and yet take only one item, or need sides that its strides divide. */
static gboolean
analyse_old_size(Job *job, GError **error)
{
  static const gint64 samples[] = {0, 1, 224};
  g_autofree char *first_fault = NULL;
  for (guint i = 0; i < G_N_ELEMENTS(samples); i++) {
    burin_model_begin(job->model);
    choose_samples(job, samples[i]);
    pin_inputs(job);
    g_clear_pointer(&job->old, burin_analysis_unref);
    job->old = burin_analysis_new_proven(job->model, NULL, NULL, job->watcher->cancellable);
    BurinNode *fault = job->old ? find_fault(job) : NULL;
    if (!fault) {
      burin_model_commit(job->model, NULL);
      return !g_cancellable_set_error_if_cancelled(job->watcher->cancellable, error);
    }
    if (!first_fault)
      first_fault =
          burin_job_dup_about(fault, burin_analysis_get_failure(job->old, fault)->message);
    burin_model_rollback(job->model);
  }
  if (g_hash_table_size(job->samples) == 0)
    return burin_fail(error, _("the model cannot run at its present size: %s"), first_fault);
  return burin_fail(error,
                    _("%s; if an open size is in truth fixed, first give it its old number with "
                      "pin-dim"),
                    first_fault);
}

/* Functions. Each call may need other constants, so one that may hold sizes is spelt out. */

static gboolean
function_may_hold_sizes(BurinFunction *function, GHashTable *seen)
{
  if (!function || !g_hash_table_add(seen, function))
    return FALSE;
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  burin_graph_collect_graphs(burin_function_get_body(function), graphs);
  for (guint i = 0; i < graphs->len; i++)
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      if (burin_node_may_hold_sizes(node) ||
          function_may_hold_sizes(burin_node_get_callee(node), seen))
        return TRUE;
  return FALSE;
}

static gboolean
inline_calls(Job *job, GPtrArray *changes, GError **error)
{
  g_autoptr(GHashTable) former_calls = burin_model_dup_calls(job->model);
  guint n_done = G_MAXUINT;
  for (int round = 0; n_done != changes->len && round < MAX_INLINING_ROUNDS; round++) {
    g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(job->model);
    n_done = changes->len;
    for (guint i = 0; i < nodes->len; i++) {
      BurinNode *node = nodes->pdata[i];
      BurinFunction *callee = burin_node_get_callee(node);
      g_autoptr(GHashTable) seen = callee ? g_hash_table_new(NULL, NULL) : NULL;
      if (!function_may_hold_sizes(callee, seen) || !burin_object_is_attached(node) ||
          burin_graph_get_function(burin_node_get_graph(node)) ||
          g_ptr_array_find(job->kept_nodes, node, NULL))
        continue;
      burin_job_note(changes, node, "%s", _("is inlined, as its function may hold sizes"));
      if (!burin_node_inline_call(node, error))
        return FALSE;
    }
  }
  g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(job->model);
  for (guint i = 0; changes->len > 0 && i < functions->len; i++) {
    g_autoptr(GHashTable) calls = burin_model_dup_calls(job->model);
    if (g_hash_table_contains(former_calls, functions->pdata[i]) &&
        !g_hash_table_contains(calls, functions->pdata[i]))
      burin_list_remove(burin_model_get_functions(job->model), functions->pdata[i]);
  }
  return TRUE;
}

/* One walk. */

static void
free_walk(BurinResize *self)
{
  burin_analysis_unref(self->now);
  g_hash_table_unref(self->resized);
  g_hash_table_unref(self->live);
  g_hash_table_unref(self->extents);
  g_hash_table_unref(self->copies);
  g_ptr_array_unref(self->memory);
  g_ptr_array_unref(self->maps);
  g_ptr_array_unref(self->inputs);
  g_ptr_array_unref(self->replaced);
  g_ptr_array_unref(self->changes);
  g_ptr_array_unref(self->notices);
  g_clear_error(&self->error);
  g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BurinResize, free_walk)

static void
enter_inputs(Job *job, BurinResize *self)
{
  g_autoptr(GPtrArray) nothing = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, entry, get_inputs(job)) {
    BurinValue *input = burin_declaration_get_value(entry);
    g_autoptr(BurinWeight) constant = burin_value_dup_constant(input);
    if (constant)
      continue;
    g_hash_table_add(self->live, input);
    burin_resize_inherit(self, input, nothing);
    const BurinExtents *extents = burin_resize_get_extents(self, input);
    if (burin_extents_change(extents)) {
      g_hash_table_add(self->resized, input);
      g_ptr_array_add(self->inputs, (gpointer)extents);
    }
  }
}

/* A detector may give its anchors, of which nothing shows that they depend on the size. */
static void
warn_of_constant_outputs(BurinResize *self)
{
  BURIN_FOR_EACH (BurinDeclaration, entry,
                  burin_graph_get_outputs(burin_model_get_graph(self->model))) {
    BurinValue *output = burin_declaration_get_value(entry);
    if (self->inputs->len > 0 && !g_hash_table_contains(self->live, output))
      burin_add_notice(self->notices,
                       _("The output “%s” is a constant. Check that it holds for the new size."),
                       burin_value_get_name(output));
  }
}

/* It leaves a transaction open. */
static BurinResize *
new_walk(Job *job, GArray *choices)
{
  burin_model_begin(job->model);
  store_new_sizes(job);
  BurinResize *self = g_new(BurinResize, 1);
  *self = (BurinResize){
      .model = job->model,
      .old = job->old,
      .now = burin_analysis_new_proven(job->model, NULL, NULL, job->watcher->cancellable),
      .kept_nodes = job->kept_nodes,
      .resized = g_hash_table_new(NULL, NULL),
      .live = g_hash_table_new(NULL, NULL),
      .choices = choices,
      .memory = g_ptr_array_new_with_free_func(g_free),
      .extents = g_hash_table_new(NULL, NULL),
      .maps = g_ptr_array_new(),
      .inputs = g_ptr_array_new(),
      .copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .replaced = g_ptr_array_new(),
      .changes = burin_pass_changes_new(),
      .notices = g_ptr_array_new_with_free_func(g_free),
  };
  if (!g_cancellable_set_error_if_cancelled(job->watcher->cancellable, &self->error)) {
    enter_inputs(job, self);
    burin_resize_walk(self, burin_model_get_graph(job->model));
    warn_of_constant_outputs(self);
  }
  return self;
}

/* The search. */

static void
clear_choice(gpointer data)
{
  g_free(((BurinSizeChoice *)data)->place);
  g_free(((BurinSizeChoice *)data)->reading);
}

static GArray *
dup_choices(GArray *choices)
{
  GArray *copy = g_array_new(FALSE, FALSE, sizeof(BurinSizeChoice));
  g_array_set_clear_func(copy, clear_choice);
  for (guint i = 0; choices && i < choices->len; i++) {
    BurinSizeChoice choice = g_array_index(choices, BurinSizeChoice, i);
    choice.place = g_strdup(choice.place);
    choice.reading = g_strdup(choice.reading);
    g_array_append_val(copy, choice);
  }
  return copy;
}

/* Steps the last choice that has another reading, as a counter does. FALSE after the last. */
static gboolean
advance(GArray *choices)
{
  while (choices->len > 0) {
    BurinSizeChoice *last = &g_array_index(choices, BurinSizeChoice, choices->len - 1);
    if (++last->taken < last->count)
      return TRUE;
    g_array_set_size(choices, choices->len - 1);
  }
  return FALSE;
}

static gboolean
refuse_ambiguous(GArray *first, GArray *second, GError **error)
{
  const BurinSizeChoice *a = (BurinSizeChoice *)first->data, *b = (BurinSizeChoice *)second->data;
  for (; a->taken == b->taken; b++)
    a++;
  return burin_fail(error, _("%sits size could become %s or %s, and the model does not show which"),
                    a->place, a->reading, b->reading);
}

/* The choices of the only walk that succeeds. Without any, it tells of the one that got furthest.
 */
static GArray *
dup_only_way(Job *job, GError **error)
{
  g_autoptr(GArray) choices = dup_choices(NULL);
  g_autoptr(GArray) found = NULL;
  g_autoptr(BurinResize) furthest = NULL;
  gboolean has_more = TRUE;
  for (int n = 0; has_more && n < MAX_WALKS; n++) {
    g_autoptr(BurinResize) walk = new_walk(job, choices);
    burin_model_rollback(job->model);
    if (g_cancellable_set_error_if_cancelled(job->watcher->cancellable, error))
      return NULL;
    if (!walk->error && found) {
      refuse_ambiguous(found, choices, error);
      return NULL;
    }
    if (!walk->error) {
      found = dup_choices(choices);
    } else if (!furthest || walk->n_visits > furthest->n_visits) {
      g_clear_pointer(&furthest, free_walk);
      furthest = g_steal_pointer(&walk);
    }
    has_more = advance(choices);
  }
  if (found && !has_more)
    return g_steal_pointer(&found);
  if (found)
    burin_fail_with(error, BURIN_ERROR_LIMIT,
                    _("%sthe sizes from here on can be read in too many ways"),
                    g_array_index(choices, BurinSizeChoice, 0).place);
  else
    g_propagate_error(error, g_steal_pointer(&furthest->error));
  return NULL;
}

/* Leaves the inputs pinned. Returns the walk that was kept. */
static BurinResize *
mend(Job *job, GPtrArray *changes, GError **error)
{
  if (!inline_calls(job, changes, error) || !analyse_old_size(job, error))
    return NULL;
  g_autoptr(GArray) choices = dup_only_way(job, error);
  if (!choices)
    return NULL;
  g_autoptr(BurinResize) walk = new_walk(job, choices);
  burin_resize_remove_replaced(walk);
  burin_model_commit(job->model, NULL);
  if (!walk->error)
    return g_steal_pointer(&walk);
  g_propagate_error(error, g_steal_pointer(&walk->error));
  return NULL;
}

gboolean
burin_model_resize_inputs(BurinModel *model, const BurinNewShape *shapes, guint n_shapes,
                          GPtrArray *kept_nodes, const BurinPassWatcher *watcher, GError **error)
{
  g_autoptr(GHashTable) samples = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  Job job = {model, shapes, n_shapes, kept_nodes, watcher, samples};
  for (guint i = 0; i < n_shapes; i++)
    if (!check_shape(&shapes[i], error))
      return FALSE;
  g_autoptr(GHashTable) declared =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)burin_type_unref);
  BURIN_FOR_EACH (BurinDeclaration, entry, get_inputs(&job))
    g_hash_table_insert(declared, entry, burin_type_ref(burin_declaration_get_stored_type(entry)));

  g_autoptr(GPtrArray) changes = burin_pass_changes_new();
  burin_model_begin(model);
  g_autoptr(BurinResize) walk = mend(&job, changes, error);
  if (walk)
    burin_resize_tell_doubts(walk);
  burin_analysis_unref(job.old);
  /* If no constant changes, no call has to be inlined. */
  if (!walk || walk->changes->len == 0) {
    burin_model_rollback(model);
    g_ptr_array_set_size(changes, 0);
  } else {
    burin_model_commit(model, NULL);
  }
  if (!walk)
    return FALSE;

  BURIN_FOR_EACH (BurinDeclaration, entry, get_inputs(&job))
    if (g_hash_table_contains(declared, entry))
      burin_declaration_set_stored_type(entry, g_hash_table_lookup(declared, entry));
  for (guint i = 0; i < n_shapes; i++) {
    g_autofree char *spelt = burin_type_to_string(shapes[i].type);
    if (watcher->changes &&
        !burin_type_equal(shapes[i].type, burin_value_get_stored_type(shapes[i].input)))
      burin_job_note(changes, shapes[i].input, _("takes %s"), spelt);
    burin_declaration_set_stored_type(burin_value_get_input(shapes[i].input), shapes[i].type);
  }
  burin_job_hand_over(changes, watcher);
  burin_job_hand_over(walk->changes, watcher);
  for (guint i = 0; i < walk->notices->len; i++)
    burin_add_notice(watcher->notices, "%s", (char *)walk->notices->pdata[i]);
  return TRUE;
}
