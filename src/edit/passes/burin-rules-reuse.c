/* Rules that compute or store once what stands twice. */
#include "edit/passes/burin-rewrite.h"

/* The hash of a large weight covers this many elements, since equal ones are compared anyway. */
#define HASHED_ELEMENTS 4096

/* It is kept with the weight, for later sweeps and for applying a pass after its preview. */
static guint
hash_weight(BurinWeight *weight)
{
  gpointer hash = g_object_get_data(G_OBJECT(weight), "burin-hash");
  if (hash)
    return GPOINTER_TO_UINT(hash);
  g_autoptr(BurinTensor) tensor = burin_weight_load(weight, NULL);
  g_autoptr(BurinTensor) start =
      tensor ? burin_tensor_new_view(tensor, 0, 1, (gint64[]){MIN(tensor->count, HASHED_ELEMENTS)})
             : NULL;
  hash =
      GUINT_TO_POINTER(start ? burin_tensor_hash(start) + (guint)tensor->count * 31 + tensor->rank
                             : g_direct_hash(weight));
  g_object_set_data(G_OBJECT(weight), "burin-hash", hash);
  return GPOINTER_TO_UINT(hash);
}

static gboolean
is_visible(BurinValue *value, BurinGraph *graph)
{
  return burin_value_get_graph(value) && burin_graph_contains(burin_value_get_graph(value), graph);
}

static gboolean
can_share(BurinValue *value, BurinWeight *weight, BurinGraph *graph)
{
  return burin_constant_stays_local(burin_weight_get_dtype(weight), burin_weight_get_count(weight))
             ? burin_value_get_graph(value) == graph
             : is_visible(value, graph);
}

BurinValue *
burin_rewrite_share(BurinRewrite *self, BurinGraph *graph, BurinValue *value)
{
  g_autoptr(BurinWeight) weight = burin_value_dup_constant(value);
  if (!weight || burin_weight_is_sparse(weight) ||
      burin_weight_get_bytes(weight) > self->max_shared_bytes)
    return value;
  gpointer hash = GUINT_TO_POINTER(hash_weight(weight));
  GPtrArray *alike = g_hash_table_lookup(self->constants, hash);
  if (!alike)
    g_hash_table_insert(self->constants, hash, alike = g_ptr_array_new());
  for (guint i = 0; i < alike->len;) {
    BurinValue *candidate = alike->pdata[i];
    if (!burin_value_get_graph(candidate)) {
      g_ptr_array_remove_index_fast(alike, i);
      continue;
    }
    g_autoptr(BurinWeight) other = burin_value_dup_constant(candidate);
    if (candidate == value ||
        (other && can_share(candidate, weight, graph) && burin_weight_equal(weight, other)))
      return candidate;
    i++;
  }
  g_ptr_array_add(alike, value);
  return value;
}

gboolean
burin_rule_share_constants(BurinRewrite *self, BurinNode *node)
{
  gboolean changed = FALSE;
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *value = burin_node_get_input(node, i);
    BurinValue *shared = burin_rewrite_share(self, burin_node_get_graph(node), value);
    if (shared != value)
      burin_node_rewire(node, i, shared);
    changed |= shared != value;
  }
  return changed && burin_rewrite_note(self, node, _("reads a constant that is there already"));
}

static gboolean
is_same_expression(BurinNode *a, BurinNode *b)
{
  gboolean same = g_str_equal(burin_node_get_op_type(a), burin_node_get_op_type(b)) &&
                  g_str_equal(burin_node_get_domain(a), burin_node_get_domain(b)) &&
                  burin_node_get_n_outputs(a) == burin_node_get_n_outputs(b) &&
                  burin_node_get_n_attributes(a) == burin_node_get_n_attributes(b);
  for (guint i = 0; same && i < MAX(burin_node_get_n_inputs(a), burin_node_get_n_inputs(b)); i++)
    same = burin_node_get_input(a, i) == burin_node_get_input(b, i);
  for (guint i = 0; same && i < burin_node_get_n_outputs(a); i++)
    same = !burin_node_get_output(a, i) == !burin_node_get_output(b, i);
  for (guint i = 0; same && i < burin_node_get_n_attributes(a); i++) {
    BurinAttribute *attribute = burin_node_get_attribute(a, i);
    same = burin_attribute_equal(attribute,
                                 burin_node_find_attribute(b, burin_attribute_get_name(attribute)));
  }
  return same;
}

static gboolean
replace_outputs(BurinRewrite *self, BurinNode *node, BurinNode *twin)
{
  const char *what = _("removed, as another node computes the same");
  if (burin_node_get_n_outputs(node) == 1)
    return burin_rewrite_replace(self, node, burin_node_get_output(twin, 0), what);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i) &&
        !burin_value_can_replace_freely(burin_node_get_output(node, i),
                                        burin_node_get_output(twin, i)))
      return FALSE;
  burin_rewrite_note(self, node, what);
  for (guint i = 0; i < burin_node_get_n_outputs(node); i++)
    if (burin_node_get_output(node, i))
      burin_value_replace(burin_node_get_output(node, i), burin_node_get_output(twin, i));
  burin_node_remove(node);
  return TRUE;
}

gboolean
burin_rule_common_expression(BurinRewrite *self, BurinNode *node)
{
  if (!burin_node_get_signature(node) || burin_node_get_callee(node) ||
      burin_node_is_random(node) || burin_node_get_subgraph(node, 0) ||
      burin_node_get_n_inputs(node) == 0 || burin_node_is(node, "Identity"))
    return FALSE;
  guint hash = g_str_hash(burin_node_get_op_type(node));
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    hash = hash * 1000003 +
           (burin_node_get_input(node, i) ? burin_object_get_id(burin_node_get_input(node, i)) : 0);
  GPtrArray *alike = g_hash_table_lookup(self->expressions, GUINT_TO_POINTER(hash));
  if (!alike)
    g_hash_table_insert(self->expressions, GUINT_TO_POINTER(hash), alike = g_ptr_array_new());
  for (guint i = 0; i < alike->len; i++) {
    BurinNode *twin = alike->pdata[i];
    if (twin == node)
      return FALSE;
    if (burin_object_is_attached(twin) && is_same_expression(node, twin) &&
        burin_graph_contains(burin_node_get_graph(twin), burin_node_get_graph(node)))
      return replace_outputs(self, node, twin);
  }
  g_ptr_array_add(alike, node);
  return FALSE;
}

/* Shape arithmetic that inference proves equal, however it was written. */
gboolean
burin_rule_common_sizes(BurinRewrite *self, BurinNode *node)
{
  BurinValue *value = burin_node_get_output(node, 0);
  BurinFact *fact = burin_analysis_get_fact(self->types, value);
  if (!fact || !fact->content || burin_node_get_n_outputs(node) != 1 ||
      burin_node_is(node, "Identity"))
    return FALSE;
  g_autoptr(GString) key = g_string_new(NULL);
  burin_type_append(fact->type, key);
  for (gint64 i = 0; i < burin_type_count(fact->type).value; i++) {
    if (!burin_dim_is_known(fact->content[i]))
      return FALSE;
    g_string_append_printf(key, " %p%+" G_GINT64_FORMAT, (const void *)fact->content[i].expr,
                           fact->content[i].value);
  }
  BurinValue *twin = g_hash_table_lookup(self->sizes, key->str);
  if (twin && twin != value && is_visible(twin, burin_node_get_graph(node)))
    return burin_rewrite_replace(self, node, twin, _("removed, as another node computes the same"));
  g_hash_table_insert(self->sizes, g_strdup(key->str), value);
  return FALSE;
}
