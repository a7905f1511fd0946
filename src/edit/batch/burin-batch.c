/* The steps of dynamic-batch: choose the inputs, follow the items, and declare what has changed. */
#include "edit/batch/burin-batch-private.h"

#include "analysis/burin-liveness.h"

/* Calls inside calls, and loops inside loops, multiply the work. */
#define VISITS_PER_OBJECT 16
#define MIN_VISITS 50000

static void
clear_batch(BurinBatch *self)
{
  g_array_unref(self->inputs);
  g_array_unref(self->items);
  g_hash_table_unref(self->with_one);
  g_hash_table_unref(self->with_old);
  g_ptr_array_unref(self->loose);
  g_ptr_array_unref(self->changes);
  g_ptr_array_unref(self->notices);
  burin_analysis_unref(self->types);
  g_free(self->cause);
  g_clear_error(&self->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BurinBatch, clear_batch)

static void
replace_size(BurinList *entries, BurinDim old, BurinDim named)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, entries) {
    BurinType *stored = burin_declaration_get_stored_type(entry);
    if (!burin_type_is_tensor(stored))
      continue;
    g_autoptr(BurinType) type = burin_type_new_tensor(stored->dtype, stored->rank, stored->dims);
    for (int axis = 0; axis < type->rank; axis++)
      if (burin_dim_same(type->dims[axis], old))
        type->dims[axis] = named;
    burin_declaration_set_stored_type(entry, type);
  }
}

static void
rename_size(BurinModel *model, BurinDim old, BurinDim named)
{
  const char *name = burin_dim_get_symbol(old);
  if (!name || burin_size_name_is_blank(name) || burin_dim_same(old, named))
    return;
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++) {
    replace_size(burin_graph_get_inputs(graphs->pdata[i]), old, named);
    replace_size(burin_graph_get_outputs(graphs->pdata[i]), old, named);
    replace_size(burin_graph_get_value_infos(graphs->pdata[i]), old, named);
  }
}

static void
name_inputs(BurinBatch *self, const char *name)
{
  for (guint i = 0; i < self->inputs->len; i++) {
    BurinBatchInput input = g_array_index(self->inputs, BurinBatchInput, i);
    BurinDeclaration *entry = burin_value_get_input(input.value);
    BurinType *stored = burin_declaration_get_stored_type(entry);
    BurinDim old = stored->dims[input.axis];
    g_autoptr(BurinType) type = burin_type_new_tensor(stored->dtype, stored->rank, stored->dims);
    type->dims[input.axis] = burin_dim_symbol(name);
    burin_declaration_set_stored_type(entry, type);
    rename_size(self->model, old, burin_dim_symbol(name));
    g_autofree char *what = g_strdup_printf(_("has the batch “%s” on axis %d"), name, input.axis);
    burin_batch_note(self, input.value, what, FALSE);
  }
}

/* The axis of size 1 that a caller would look for the items on, or -1. */
static int
find_natural_axis(BurinBatch *self, const BurinSizes *shape)
{
  int input_axis = g_array_index(self->inputs, BurinBatchInput, 0).axis;
  if (burin_dim_is(shape->dims[input_axis], 1))
    return input_axis;
  return burin_dim_is(shape->dims[0], 1) ? 0 : -1;
}

/* A caller has to be able to tell the items apart: they get an axis, or follow each other. */
static BurinValue *
present_output(BurinBatch *self, BurinValue *value)
{
  BurinItems items = burin_batch_get_items(self, value);
  BurinSizes shape = burin_batch_get_shape(self, value);
  BurinFact *fact = burin_analysis_get_fact(self->types, value);
  if (self->old_count > 1 || self->was_open || !fact || !burin_type_is_tensor(fact->type))
    return value;
  /* Sizes tell of the whole batch. */
  if (items.kind == BURIN_ITEMS_COUNTED)
    return burin_dtype_is_integer(fact->type->dtype) ? value : burin_batch_get_for_one(self, value);
  if (items.kind == BURIN_ITEMS_SHARED || shape.rank < 0 ||
      (items.kind == BURIN_ITEMS_MERGED && burin_dim_is(items.size, 1)))
    return value;
  int axis = find_natural_axis(self, &shape);
  if (axis < 0 && items.kind == BURIN_ITEMS_STACKED)
    return value;
  return burin_batch_merge(self, value, MAX(axis, 0));
}

static void
present_outputs(BurinBatch *self)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_outputs(self->graph)) {
    BurinValue *value = burin_declaration_get_value(entry);
    BurinValue *presented = present_output(self, value);
    if (self->cause) {
      burin_fail(&self->error, "%s: %s", burin_value_get_name(value), self->cause);
      return;
    }
    if (presented != value)
      burin_batch_note(self, value, _("has its items put in order"), FALSE);
    burin_batch_feed(self, entry, presented);
  }
}

static gboolean
follow_model(BurinBatch *self, const char *name)
{
  static const gint64 one = 1;
  self->types = burin_analysis_new_proven(self->model, NULL, NULL, self->cancellable);
  if (g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
    return FALSE;
  /* An empty batch has no item that could give a wrong result. */
  self->count = burin_dim_bounded_symbol(name, 0, 1, BURIN_MAX_NAMED_SIZE);
  g_hash_table_insert(self->with_one, (gpointer)name, (gpointer)&one);
  g_hash_table_insert(self->with_old, (gpointer)name, &self->old_count);
  for (guint i = 0; i < self->inputs->len; i++) {
    BurinBatchInput input = g_array_index(self->inputs, BurinBatchInput, i);
    burin_batch_set_items(self, input.value,
                          burin_items_merged(input.axis, burin_dim(1), burin_dim(1)));
  }
  burin_batch_follow_graph(self, burin_model_get_graph(self->model));
  if (!self->error)
    present_outputs(self);
  return !self->error;
}

/* What is stored stays as its author wrote it, but for the axis of the items. */
static BurinType *
dup_restated(BurinBatch *self, BurinType *stored, BurinItems items, BurinDim named)
{
  if (stored->kind == BURIN_KIND_SEQUENCE && stored->item) {
    g_autoptr(BurinType) item = dup_restated(self, stored->item, items, named);
    return burin_type_new(stored->kind, stored->dtype, item, -1, NULL);
  }
  int added = items.kind == BURIN_ITEMS_STACKED;
  if (stored->rank < 0 || items.axis >= stored->rank + added || stored->rank >= BURIN_MAX_RANK)
    return burin_type_ref(stored);
  BurinDim dims[BURIN_MAX_RANK] = {{0}};
  for (int axis = 0; axis < stored->rank; axis++)
    dims[axis + added] = stored->dims[axis];
  BurinDim *size = &dims[items.axis];
  if (burin_dim_is_constant(items.size))
    *size = burin_dim_mul(items.size, named);
  else if (burin_dim_is_constant(*size) && size->value >= 0)
    *size = burin_dim_mul(burin_size_divide_exactly(*size, burin_dim(self->old_count)), named);
  else if (!self->was_open)
    *size = burin_dim_unknown();
  return burin_type_new_tensor(stored->dtype, stored->rank + added, dims);
}

static void
restate_entries(BurinBatch *self, BurinList *entries, BurinDim named)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, entries) {
    BurinItems items = burin_batch_get_items(self, burin_declaration_get_value(entry));
    BurinType *stored = burin_declaration_get_stored_type(entry);
    if (stored && burin_items_are_held(items)) {
      g_autoptr(BurinType) type = dup_restated(self, stored, items, named);
      burin_declaration_set_stored_type(entry, type);
    }
  }
}

static void
restate_types(BurinBatch *self, BurinDim named)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(self->model);
  for (guint i = 0; i < graphs->len; i++) {
    restate_entries(self, burin_graph_get_inputs(graphs->pdata[i]), named);
    restate_entries(self, burin_graph_get_outputs(graphs->pdata[i]), named);
    restate_entries(self, burin_graph_get_value_infos(graphs->pdata[i]), named);
  }
}

/* @former_calls tells the functions that were inlined from those that never had a call. */
static void
remove_leftovers(BurinBatch *self, GHashTable *former_calls)
{
  for (guint i = 0; i < self->loose->len; i++)
    burin_value_remove_if_unused(self->loose->pdata[i]);
  g_autofree guint8 *needed = burin_model_dup_needed(self->model);
  g_autoptr(GPtrArray) functions = burin_model_dup_functions_callers_first(self->model);
  for (guint i = 0; i < functions->len; i++) {
    BurinFunction *function = functions->pdata[i];
    if (needed[burin_object_get_id(function)] || !g_hash_table_contains(former_calls, function))
      continue;
    g_autoptr(GHashTable) calls = burin_model_dup_calls(self->model);
    if (!g_hash_table_contains(calls, function))
      burin_list_remove(burin_model_get_functions(self->model), function);
  }
}

static gboolean
mend_model(BurinBatch *self, const char *name)
{
  g_autoptr(GHashTable) calls = burin_model_dup_calls(self->model);
  BurinBatchTrial trial = burin_batch_begin_trial(self);
  gboolean is_done = follow_model(self, name);
  burin_batch_end_trial(self, trial, is_done);
  if (is_done) {
    remove_leftovers(self, calls);
    restate_types(self, burin_dim_symbol(name));
    if (self->was_open && self->changes->len > trial.n_changes)
      burin_add_notice(self->notices, _("The batch size was open already, but some nodes were made "
                                        "for a single item, and have been mended."));
    return TRUE;
  }
  /* Such a model already says what it does with several items, and goes on doing that. */
  if (self->error->domain != BURIN_ERROR || !self->was_open)
    return FALSE;
  burin_add_notice(self->notices,
                   _("The batch size was open already, so only its name changes. That the items "
                     "stay apart is not proven at %s"),
                   self->error->message);
  return TRUE;
}

static void
hand_over(GPtrArray *from, GPtrArray *to)
{
  gsize count = 0;
  g_autofree gpointer *elements = to ? g_ptr_array_steal(from, &count) : NULL;
  for (gsize i = 0; i < count; i++)
    g_ptr_array_add(to, elements[i]);
}

gboolean
burin_model_free_batch(BurinModel *model, const BurinBatchOptions *options,
                       const BurinPassWatcher *watcher, GError **error)
{
  g_auto(BurinBatch) self = {
      .model = model,
      .cancellable = watcher->cancellable,
      .inputs = g_array_new(FALSE, FALSE, sizeof(BurinBatchInput)),
      .with_one = g_hash_table_new(g_str_hash, g_str_equal),
      .with_old = g_hash_table_new(g_str_hash, g_str_equal),
      .items = g_array_new(FALSE, TRUE, sizeof(BurinItems)),
      .loose = g_ptr_array_new(),
      .visits_left = MIN_VISITS + (gint64)burin_model_count_nodes(model) * VISITS_PER_OBJECT,
      .changes = burin_pass_changes_new(),
      .notices = g_ptr_array_new_with_free_func(g_free),
  };
  if (!burin_batch_choose_inputs(&self, options, error))
    return FALSE;
  self.force = options->force && !self.was_open;
  name_inputs(&self, options->name);
  if (!mend_model(&self, options->name)) {
    if (g_error_matches(self.error, BURIN_ERROR, BURIN_ERROR_UNSUPPORTED))
      return burin_fail(error, _("%s; --force goes on all the same"), self.error->message);
    g_propagate_error(error, g_steal_pointer(&self.error));
    return FALSE;
  }
  hand_over(self.changes, watcher->changes);
  hand_over(self.notices, watcher->notices);
  return TRUE;
}
