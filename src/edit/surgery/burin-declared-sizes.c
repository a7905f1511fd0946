/* Renews a declared type axis by axis. A size changes only if the edit may have made it false, so
 * that the opposite edit finds what the author wrote still there. */
#include "edit/surgery/burin-declared-sizes.h"

static BurinDim
get_size(const BurinType *type, int rank, int axis)
{
  return type && type->rank == rank ? type->dims[axis] : burin_dim_unknown();
}

static gboolean
uses_any(BurinDim size, GPtrArray *names)
{
  g_autoptr(GPtrArray) used = g_ptr_array_new();
  burin_dim_collect_symbols(size, used);
  for (guint i = 0; i < used->len; i++)
    if (g_ptr_array_find_with_equal_func(names, used->pdata[i], g_str_equal, NULL))
      return TRUE;
  return FALSE;
}

/* Whether the input takes no shape that the outputs were not declared for. One of @known_names that
 * the input lacked is taken for one that it had before, and is getting back. */
static gboolean
takes_nothing_new(BurinType *before, BurinType *after, GPtrArray *known_names)
{
  if (!burin_type_is_tensor(before) || !burin_type_is_tensor(after) || before->rank != after->rank)
    return FALSE;
  g_autoptr(GPtrArray) own_names = g_ptr_array_new();
  burin_type_collect_size_names(before, own_names);
  for (int axis = 0; axis < before->rank; axis++) {
    BurinDim was = before->dims[axis];
    BurinDim is = after->dims[axis];
    gboolean is_restored = uses_any(is, known_names) && !uses_any(is, own_names);
    if (burin_dim_is_constant(was) && !burin_dim_same(was, is) && !is_restored)
      return FALSE;
  }
  return TRUE;
}

static void
find_split_names(BurinInterfaceChange *self, BurinList *outputs, BurinAnalysis *before,
                 BurinAnalysis *after)
{
  g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
  BURIN_FOR_EACH (BurinDeclaration, output, outputs) {
    BurinType *declared = burin_declaration_get_stored_type(output);
    BurinValue *value = burin_declaration_get_value(output);
    for (int axis = 0; declared && axis < declared->rank; axis++) {
      const char *name = burin_dim_get_symbol(declared->dims[axis]);
      BurinDim sizes[] = {
          get_size(burin_analysis_get_value_type(before, value), declared->rank, axis),
          get_size(burin_analysis_get_value_type(after, value), declared->rank, axis),
      };
      const BurinDim *first = name ? g_hash_table_lookup(firsts, name) : NULL;
      if (name && !first && !burin_size_name_is_blank(name))
        g_hash_table_insert(firsts, (gpointer)name, g_memdup2(sizes, sizeof sizes));
      else if (first && burin_dim_same(first[0], sizes[0]) && !burin_dim_same(first[1], sizes[1]))
        g_ptr_array_add(self->split_names, (gpointer)name);
    }
  }
}

static gboolean
has_changed_contents(BurinModel *model, guint64 revision)
{
  BurinGraph *graph = burin_model_get_graph(model);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (burin_object_get_revision(node) > revision)
      return TRUE;
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    if (burin_object_get_revision(value) > revision)
      return TRUE;
  return FALSE;
}

/* NULL unless the stored size is arithmetic that Burin would spell otherwise, as `past + 1` is. */
static char *
dup_usual_spelling(BurinDim stored)
{
  const char *label = burin_dim_get_symbol(stored);
  BurinDim meant = label ? burin_dim_parse(label) : burin_dim_unknown();
  g_autofree char *usual = burin_dim_to_string(meant);
  if (!burin_dim_is_known(meant) || burin_dim_is_constant(meant) || burin_dim_get_symbol(meant) ||
      g_str_equal(usual, label))
    return NULL;
  return g_steal_pointer(&usual);
}

static void
collect_labels(BurinType *stored, GHashTable *labels)
{
  for (int axis = 0; stored && axis < stored->rank; axis++) {
    char *usual = dup_usual_spelling(stored->dims[axis]);
    if (usual)
      g_hash_table_insert(labels, usual, (gpointer)burin_dim_get_symbol(stored->dims[axis]));
  }
}

void
burin_interface_change_init(BurinInterfaceChange *self, BurinModel *model, BurinAnalysis *before,
                            BurinAnalysis *after)
{
  BurinGraph *graph = burin_model_get_graph(model);
  g_autoptr(GPtrArray) output_names = g_ptr_array_new();
  *self = (BurinInterfaceChange){
      .former_names = g_ptr_array_new(),
      .names = g_ptr_array_new(),
      .split_names = g_ptr_array_new(),
      .labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .keeps_claims = !has_changed_contents(model, burin_analysis_get_revision(before)),
  };
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph)) {
    g_autoptr(BurinType) meant =
        burin_type_interpret(burin_declaration_get_stored_type(output), NULL);
    burin_type_collect_size_names(meant, output_names);
  }
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
    BurinValue *value = burin_declaration_get_value(input);
    burin_type_collect_size_names(burin_analysis_get_value_type(before, value), self->former_names);
    burin_type_collect_size_names(burin_analysis_get_value_type(after, value), self->names);
    collect_labels(burin_declaration_get_stored_type(input), self->labels);
  }
  self->keeps_names = self->keeps_claims;
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
    BurinType *was = burin_analysis_get_value_type(before, burin_declaration_get_value(input));
    BurinType *is = burin_analysis_get_value_type(after, burin_declaration_get_value(input));
    if (!burin_type_equal(was, is)) {
      self->has_changed_inputs = TRUE;
      self->keeps_claims &= takes_nothing_new(was, is, output_names);
      self->keeps_names &= takes_nothing_new(was, is, self->former_names);
    }
  }
  self->keeps_claims &= self->has_changed_inputs;
  self->keeps_names &= self->has_changed_inputs;
  find_split_names(self, burin_graph_get_outputs(graph), before, after);
}

void
burin_interface_change_clear(BurinInterfaceChange *self)
{
  g_clear_pointer(&self->former_names, g_ptr_array_unref);
  g_clear_pointer(&self->names, g_ptr_array_unref);
  g_clear_pointer(&self->labels, g_hash_table_unref);
  g_clear_pointer(&self->split_names, g_ptr_array_unref);
}

/* Whether @declared, which means a known size, is to be replaced by @after. */
static gboolean
is_outdated(BurinDim declared, BurinDim meant, BurinDim before, BurinDim after,
            const BurinTypeChange *change, const BurinInterfaceChange *interface)
{
  gboolean is_fixed = burin_dim_is_constant(meant);
  gboolean is_tied = is_fixed || uses_any(meant, interface->names);
  if (burin_dim_same(meant, after))
    return FALSE;
  if (burin_dim_equal(meant, after) == BURIN_NO && is_tied)
    return TRUE;
  if (change->trust >= BURIN_TRUST_NAMES)
    return change->trust == BURIN_TRUST_NAMES && is_fixed && burin_dim_is_known(after);
  if (burin_dim_is_known(after) && burin_dim_same(before, after))
    return FALSE;
  /* A name that nothing else has says nothing, and so stays true. */
  if (!is_tied && !uses_any(meant, interface->former_names))
    return uses_any(meant, interface->split_names);
  g_autofree char *usual = dup_usual_spelling(declared);
  if (usual && !g_hash_table_contains(interface->labels, usual))
    return FALSE;
  gboolean is_trusted = change->trust != BURIN_TRUST_NONE || (!is_fixed && interface->keeps_names);
  gboolean followed_inputs = !is_fixed && !change->is_blind && burin_dim_same(meant, before);
  return burin_dim_is_known(after) || followed_inputs || (is_tied && !is_trusted);
}

BurinType *
burin_type_dup_renewed(BurinType *declared, const BurinTypeChange *change,
                       const BurinInterfaceChange *interface)
{
  g_autoptr(BurinType) meant = burin_type_interpret(declared, NULL);
  BurinDType dtype = change->after && change->after->dtype ? change->after->dtype : declared->dtype;
  BurinType *renewed = burin_type_new_tensor(dtype, declared->rank, declared->dims);
  for (int axis = 0; axis < declared->rank; axis++) {
    BurinDim before = get_size(change->before, declared->rank, axis);
    BurinDim after = get_size(change->after, declared->rank, axis);
    if (burin_dim_is_known(meant->dims[axis])
            ? is_outdated(declared->dims[axis], meant->dims[axis], before, after, change, interface)
            : change->fills_in && !burin_dim_is_known(before) && burin_dim_is_known(after))
      renewed->dims[axis] = after;
  }
  return renewed;
}

BurinType *
burin_type_dup_respelt(BurinType *declared, const BurinInterfaceChange *interface)
{
  BurinType *respelt = burin_type_new_tensor(declared->dtype, declared->rank, declared->dims);
  for (int axis = 0; axis < declared->rank; axis++) {
    const char *name = burin_dim_get_symbol(declared->dims[axis]);
    g_autofree char *text = name ? g_strdup(name) : burin_dim_to_string(declared->dims[axis]);
    const char *label = g_hash_table_lookup(interface->labels, text);
    if (label)
      respelt->dims[axis] = burin_dim_symbol(label);
  }
  return respelt;
}
