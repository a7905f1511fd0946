/* Lists a model's weights, and gives each a name that both file formats can hold. */
#include "edit/files/burin-weight-keys.h"

#include "base/burin-text.h"
#include "edit/surgery/burin-address.h"
#include "edit/surgery/burin-surgery.h"

static void
free_keyed_weight(gpointer data)
{
  BurinKeyedWeight *item = data;
  g_free(item->key);
  g_object_unref(item->weight);
  g_free(item);
}

static gboolean
is_small(BurinWeight *weight)
{
  if (burin_dtype_is_float(burin_weight_get_dtype(weight)))
    return burin_weight_get_tensor_type(weight)->rank == 0;
  return burin_weight_get_count(weight) <= BURIN_MAX_SYMBOLIC_CONTENT;
}

static void
collect_weights(BurinGraph *graph, GPtrArray *items)
{
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph)) {
    BurinKeyedWeight item = {.value = value, .weight = g_object_ref(burin_value_get_weight(value))};
    g_ptr_array_add(items, g_memdup2(&item, sizeof item));
  }
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    BurinKeyedWeight item = {.value = burin_node_get_output(node, 0)};
    item.weight = burin_value_dup_constant(item.value);
    if (item.weight == NULL)
      continue;
    item.is_small_constant = is_small(item.weight);
    g_ptr_array_add(items, g_memdup2(&item, sizeof item));
  }
}

/* From each name to how many of the weights have it. */
static GHashTable *
count_names(GPtrArray *items)
{
  GHashTable *counts = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < items->len; i++) {
    const char *name = burin_value_get_name(((BurinKeyedWeight *)items->pdata[i])->value);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
    g_hash_table_insert(counts, (gpointer)name, GUINT_TO_POINTER(count + 1));
  }
  return counts;
}

/* Safetensors keeps one name for itself. NumPy, asked for "x.npy", gives "x" if there is one. */
static gboolean
is_reserved(const char *name, GHashTable *counts)
{
  g_autofree char *stem =
      g_str_has_suffix(name, ".npy") ? g_strndup(name, strlen(name) - strlen(".npy")) : NULL;
  return *name == '\0' || g_str_equal(name, "__metadata__") ||
         (stem != NULL && g_hash_table_contains(counts, stem));
}

/* As in commands, a name that several graphs have means the main graph's. */
static gboolean
needs_graph(BurinValue *value, GHashTable *counts)
{
  const char *name = burin_value_get_name(value);
  gboolean is_shared = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) > 1;
  return is_reserved(name, counts) ||
         (is_shared &&
          burin_value_get_graph(value) != burin_model_get_graph(burin_object_get_model(value)));
}

/* @addresses keeps those of the graphs, as each takes a search to spell. */
static char *
dup_qualified_name(BurinValue *value, GHashTable *addresses)
{
  BurinGraph *graph = burin_value_get_graph(value);
  if (!g_hash_table_contains(addresses, graph))
    g_hash_table_insert(addresses, graph, burin_address_dup(graph));
  return g_strconcat(burin_value_get_name(value), "@", g_hash_table_lookup(addresses, graph), NULL);
}

static char *
dup_free_key(const char *name, GHashTable *taken)
{
  g_autofree char *stem = burin_printable(name);
  char *key = g_strdup(stem);
  for (guint number = 2; g_hash_table_contains(taken, key); number++) {
    g_free(key);
    key = g_strdup_printf("%s#%u", stem, number);
  }
  return key;
}

static void
give_keys(GPtrArray *items)
{
  g_autoptr(GHashTable) counts = count_names(items);
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) addresses = g_hash_table_new_full(NULL, NULL, NULL, g_free);

  /* The names that can stay go first, so that no made-up one takes their place. */
  for (guint i = 0; i < items->len; i++) {
    BurinKeyedWeight *item = items->pdata[i];
    const char *name = burin_value_get_name(item->value);
    g_autofree char *key = dup_free_key(name, taken);
    if (g_str_equal(key, name) && !needs_graph(item->value, counts)) {
      item->key = g_steal_pointer(&key);
      g_hash_table_add(taken, item->key);
    }
  }
  for (guint i = 0; i < items->len; i++) {
    BurinKeyedWeight *item = items->pdata[i];
    if (item->key != NULL)
      continue;
    g_autofree char *name = needs_graph(item->value, counts)
                                ? dup_qualified_name(item->value, addresses)
                                : g_strdup(burin_value_get_name(item->value));
    item->key = dup_free_key(name, taken);
    g_hash_table_add(taken, item->key);
  }
}

GPtrArray *
burin_model_dup_keyed_weights(BurinModel *model)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  GPtrArray *items = g_ptr_array_new_with_free_func(free_keyed_weight);
  for (guint i = 0; i < graphs->len; i++)
    collect_weights(graphs->pdata[i], items);
  give_keys(items);
  return items;
}
