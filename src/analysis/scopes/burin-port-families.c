/* Sorts a graph's inputs or outputs into families: by their names, or else by their places in the
 * layers of a fold. Many that remain make one family together. */
#include "analysis/scopes/burin-port-families.h"

#define MIN_MEMBERS_WITHOUT_LAYERS 6
#define MAX_SINGLE_PORTS 6 /* more would not fit the page of an overview */
#define FEW_PORTS 3        /* are left as they are */

typedef char *(*KeyFunc)(BurinValue *value, gboolean outputs, BurinScopes *scopes);

static void
free_family(gpointer data)
{
  BurinPortFamily *family = data;

  g_free(family->title);
  g_ptr_array_unref(family->values);
  g_free(family);
}

/* The node that makes an output, or the one that reads an input if there is only one. */
static BurinNode *
find_host(BurinValue *value, gboolean outputs, guint *slot)
{
  if (outputs) {
    *slot = burin_value_get_producer_index(value);
    return burin_value_get_producer(value);
  }
  if (burin_value_get_n_uses(value) != 1)
    return NULL;
  *slot = burin_value_get_uses(value)->index;
  return burin_value_get_uses(value)->node;
}

/* An If may hold the layers, once for a prompt and once for a cache. */
static gboolean
is_in_layer(BurinNode *node, BurinGraph *graph, BurinScopes *scopes)
{
  return node != NULL && (burin_scopes_find_layer(scopes, node) != NULL ||
                          burin_node_get_graph(node) != graph || burin_node_is(node, "If"));
}

static gboolean
is_of_a_layer(BurinValue *value, gboolean outputs, BurinScopes *scopes)
{
  BurinGraph *graph = burin_value_get_graph(value);

  if (outputs)
    return is_in_layer(burin_value_get_producer(value), graph, scopes);
  for (guint u = 0; u < burin_value_get_n_uses(value); u++)
    if (is_in_layer(burin_value_get_uses(value)[u].node, graph, scopes))
      return TRUE;
  return FALSE;
}

/* The name with a star for each number; NULL if it has none. */
static char *
dup_pattern(BurinValue *value, gboolean outputs, BurinScopes *scopes)
{
  const char *name = burin_value_get_name(value);

  if (strpbrk(name, "0123456789") == NULL)
    return NULL;

  GString *pattern = g_string_new(NULL);

  for (const char *at = name; *at != '\0'; at++)
    if (!g_ascii_isdigit(*at))
      g_string_append_c(pattern, *at);
    else if (!g_ascii_isdigit(at[1]))
      g_string_append_c(pattern, '*');
  return g_string_free(pattern, FALSE);
}

static char *
dup_place(BurinValue *value, gboolean outputs, BurinScopes *scopes)
{
  guint slot = 0;
  BurinNode *host = find_host(value, outputs, &slot);
  const BurinScope *layer = burin_scopes_find_layer(scopes, host);

  if (layer == NULL)
    return NULL;
  return g_strdup_printf("%u %u %s", layer->parent->index, slot, burin_node_get_op_type(host));
}

static gboolean
is_family(const BurinPortFamily *family, gboolean outputs, BurinScopes *scopes)
{
  if (family->values->len >= MIN_MEMBERS_WITHOUT_LAYERS)
    return TRUE;
  for (guint i = 0; i < family->values->len; i++)
    if (!is_of_a_layer(family->values->pdata[i], outputs, scopes))
      return FALSE;
  return family->values->len > 1;
}

/* Moves those of @values that make families into new ones, whose titles are their keys. */
static void
sort_by_key(GPtrArray *values, KeyFunc dup_key, gboolean outputs, BurinScopes *scopes,
            BurinAnalysis *analysis, GPtrArray *families)
{
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  g_autoptr(GPtrArray) all = g_ptr_array_copy(values, NULL, NULL);

  g_ptr_array_set_size(values, 0);
  for (guint i = 0; i < all->len; i++) {
    const BurinType *type = burin_analysis_get_value_type(analysis, all->pdata[i]);
    g_autofree char *title = dup_key(all->pdata[i], outputs, scopes);

    if (title == NULL) {
      g_ptr_array_add(values, all->pdata[i]);
      continue;
    }

    g_autofree char *key = g_strdup_printf("%d %d %s", type != NULL ? (int)type->dtype : 0,
                                           type != NULL ? type->rank : -1, title);
    BurinPortFamily *family = g_hash_table_lookup(by_key, key);

    if (family == NULL) {
      family = g_new(BurinPortFamily, 1);
      *family = (BurinPortFamily){.title = g_steal_pointer(&title), .values = g_ptr_array_new()};
      g_hash_table_insert(by_key, g_steal_pointer(&key), family);
      g_ptr_array_add(found, family);
    }
    g_ptr_array_add(family->values, all->pdata[i]);
  }
  for (guint i = 0; i < found->len; i++) {
    BurinPortFamily *family = found->pdata[i];

    if (is_family(family, outputs, scopes)) {
      g_ptr_array_add(families, family);
      continue;
    }
    g_ptr_array_extend(values, family->values, NULL, NULL);
    free_family(family);
  }
}

GPtrArray *
burin_values_dup_port_families(GPtrArray *candidates, gboolean outputs, BurinScopes *scopes,
                               BurinAnalysis *analysis)
{
  GPtrArray *families = g_ptr_array_new_with_free_func(free_family);
  g_autoptr(GPtrArray) values = g_ptr_array_copy(candidates, NULL, NULL);

  if (values->len <= FEW_PORTS)
    return families;
  sort_by_key(values, dup_pattern, outputs, scopes, analysis, families);

  guint n_named = families->len;

  sort_by_key(values, dup_place, outputs, scopes, analysis, families);
  if (values->len > MAX_SINGLE_PORTS && burin_scopes_have_folds(scopes)) {
    BurinPortFamily rest = {.values = g_ptr_array_ref(values)};

    g_ptr_array_add(families, g_memdup2(&rest, sizeof rest));
  }
  for (guint i = n_named; i < families->len; i++) {
    BurinPortFamily *family = families->pdata[i];

    g_free(family->title);
    family->title =
        g_strconcat(burin_value_get_name(family->values->pdata[0]), " … ",
                    burin_value_get_name(family->values->pdata[family->values->len - 1]), NULL);
  }
  return families;
}

static gboolean
differ_in_fixed_size(const BurinType *a, const BurinType *b)
{
  for (int axis = 0; b != NULL && axis < MIN(a->rank, b->rank); axis++)
    if (burin_dim_is_constant(a->dims[axis]) && !burin_dim_is(b->dims[axis], a->dims[axis].value))
      return TRUE;
  return FALSE;
}

BurinType *
burin_values_dup_common_type(GPtrArray *values, BurinAnalysis *analysis)
{
  BurinType *common = burin_type_ref(burin_analysis_get_value_type(analysis, values->pdata[0]));

  for (guint i = 1; i < values->len && common != NULL; i++) {
    g_autoptr(BurinType) before = common;
    BurinType *own = burin_analysis_get_value_type(analysis, values->pdata[i]);

    common = differ_in_fixed_size(before, own) ? NULL : burin_type_either(before, own);
  }
  return common;
}
