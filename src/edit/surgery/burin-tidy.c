/* Puts names, order and stored types right after an edit. */
#include "edit/surgery/burin-tidy.h"

#include "edit/surgery/burin-surgery.h"

typedef struct {
  BurinModel *model;
  BurinAnalysis *before, *after;
  guint64 revision, edited_revision; /* of the model before and after the edit */
  guint8 *suspect; /* by id: the values whose stored type the edit may have outdated */
} Tidy;

void
burin_graph_sort(BurinGraph *graph)
{
  guint n_sorted;
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, &n_sorted);
  if (n_sorted == nodes->len)
    burin_list_assign(burin_graph_get_nodes(graph), nodes);
}

void
burin_graph_number_nodes(BurinGraph *graph, guint first_id)
{
  /* From each name to the last number tried after it. */
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) late = g_ptr_array_new();
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (burin_object_get_id(node) >= first_id && *burin_node_get_name(node))
      g_ptr_array_add(late, node);
  if (late->len == 0)
    return;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    if (burin_object_get_id(node) < first_id)
      g_hash_table_insert(names, (gpointer)burin_node_get_name(node), NULL);

  g_autoptr(GPtrArray) clashing = g_ptr_array_new();
  for (guint i = 0; i < late->len; i++) {
    if (g_hash_table_contains(names, burin_node_get_name(late->pdata[i])))
      g_ptr_array_add(clashing, late->pdata[i]);
    else
      g_hash_table_insert(names, (gpointer)burin_node_get_name(late->pdata[i]), NULL);
  }
  for (guint i = 0; i < clashing->len; i++) {
    const char *stem = burin_node_get_name(clashing->pdata[i]);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(names, stem));
    g_autofree char *name = NULL;
    while (!name || g_hash_table_contains(names, name)) {
      g_free(name);
      name = g_strdup_printf("%s_%u", stem, ++number);
    }
    g_hash_table_insert(names, (gpointer)stem, GUINT_TO_POINTER(number));
    burin_object_set_text(clashing->pdata[i], BURIN_TEXT_NAME, name);
    g_hash_table_insert(names, (gpointer)burin_node_get_name(clashing->pdata[i]), NULL);
  }
}

/* A file links by name. Returns what a use of @value in @graph must be for the two to agree. */
static BurinValue *
reconcile(BurinGraph *graph, BurinValue *value)
{
  BurinGraph *home = value ? burin_value_get_graph(value) : graph;
  if (home == graph)
    return value;
  BurinValue *named;
  while ((named = burin_graph_find_value(graph, burin_value_get_name(value))) && home &&
         burin_value_get_graph(named) != home)
    burin_value_rename_unique(named);
  return !home && named ? named : value;
}

static void
reconcile_names(BurinGraph *graph)
{
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
      burin_node_set_input(node, i, reconcile(graph, burin_node_get_input(node, i)));
  BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graph))
    burin_declaration_set_value(output, reconcile(graph, burin_declaration_get_value(output)));
}

/* A body's node may reuse the name of an outer value only while that is defined after the body. */
static void
rename_hiding_values(Tidy *tidy, BurinGraph *graph)
{
  BurinGraph *outer = burin_graph_get_outer(graph);
  if (!outer)
    return;
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
      BurinValue *value = burin_node_get_output(node, i);
      BurinValue *hidden =
          value ? burin_graph_find_value(outer, burin_value_get_name(value)) : NULL;
      if (!hidden || burin_object_get_revision(burin_value_get_graph(hidden)) <= tidy->revision)
        continue;
      BurinGraph *home = burin_value_get_graph(hidden);
      BurinList *nodes = burin_graph_get_nodes(home);
      if (burin_list_find(nodes, burin_value_get_producer(hidden)) <
          burin_list_find(nodes, burin_node_get_ancestor_in(node, home)))
        burin_value_rename_unique(value);
    }
  }
}

static gboolean
is_suspect(Tidy *tidy, BurinValue *value)
{
  return value && tidy->suspect[burin_object_get_id(value)];
}

static gboolean
has_suspect_input(Tidy *tidy, BurinNode *node)
{
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++)
    if (is_suspect(tidy, burin_node_get_input(node, i)))
      return TRUE;
  return FALSE;
}

/* Learning more about a value outdates nothing. */
static gboolean
has_changed(Tidy *tidy, BurinValue *value)
{
  BurinType *before = burin_analysis_get_value_type(tidy->before, value);
  BurinType *after = burin_analysis_get_value_type(tidy->after, value);
  if (burin_type_equal(before, after))
    return FALSE;
  g_autoptr(BurinType) common = burin_type_either(before, after);
  if (!burin_type_equal(common, before))
    return TRUE;
  g_autoptr(BurinType) stored = burin_type_interpret(burin_value_get_stored_type(value), NULL);
  g_autoptr(BurinType) both = NULL;
  return !burin_type_unify(stored, after, &both);
}

static void
find_suspects(Tidy *tidy, BurinGraph *graph)
{
  BURIN_FOR_EACH (BurinDeclaration, input, burin_graph_get_inputs(graph)) {
    BurinValue *value = burin_declaration_get_value(input);
    tidy->suspect[burin_object_get_id(value)] = has_changed(tidy, value);
  }
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graph))
    tidy->suspect[burin_object_get_id(value)] = has_changed(tidy, value);

  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    /* Where inference cannot tell, a change upstream is reason enough for doubt. */
    gboolean is_opaque = burin_analysis_get_failure(tidy->after, node) != NULL;
    gboolean doubted = has_suspect_input(tidy, node);
    for (guint i = 0; i < burin_node_get_n_outputs(node); i++) {
      BurinValue *value = burin_node_get_output(node, i);
      if (!value)
        continue;
      gboolean proven =
          !is_opaque && burin_type_is_resolved(burin_analysis_get_value_type(tidy->after, value));
      tidy->suspect[burin_object_get_id(value)] = has_changed(tidy, value) || (doubted && !proven);
    }
  }
}

static BurinType *
dup_without_sizes(BurinType *type)
{
  if (!type)
    return NULL;
  g_autoptr(BurinType) item = dup_without_sizes(type->item);
  return burin_type_new(type->kind, type->dtype, item, type->rank, NULL);
}

void
burin_output_store_type(BurinDeclaration *output, BurinType *inferred)
{
  g_autoptr(BurinType) loose = dup_without_sizes(burin_declaration_get_stored_type(output));
  g_autoptr(BurinType) both = NULL;
  if (inferred)
    burin_declaration_set_stored_type(output,
                                      burin_type_unify(inferred, loose, &both) ? both : inferred);
}

static gboolean
is_outdated(Tidy *tidy, BurinDeclaration *declaration)
{
  BurinValue *value = burin_declaration_get_value(declaration);
  guint64 revision = burin_object_get_revision(declaration);
  if (revision <= tidy->revision || revision > tidy->edited_revision)
    return is_suspect(tidy, value);

  /* The edit pointed the entry at another value, or stored a type that inference must allow. */
  BurinType *inferred = burin_analysis_get_value_type(tidy->after, value);
  g_autoptr(BurinType) stored =
      burin_type_interpret(burin_declaration_get_stored_type(declaration), NULL);
  g_autoptr(BurinType) both = NULL;
  if (!burin_type_unify(stored, inferred, &both))
    return TRUE;
  for (int i = 0; stored && inferred && i < MIN(stored->rank, inferred->rank); i++)
    if (burin_dim_is_constant(stored->dims[i]) && burin_dim_is_known(inferred->dims[i]) &&
        !burin_dim_is_constant(inferred->dims[i]))
      return TRUE;
  return FALSE;
}

/* An unknown operator's stored type is all that inference has, so only its sizes go. */
static gboolean
relax_if_hint(Tidy *tidy, BurinDeclaration *declaration)
{
  BurinNode *producer = burin_value_get_producer(burin_declaration_get_value(declaration));
  const GError *failure = producer ? burin_analysis_get_failure(tidy->after, producer) : NULL;
  if (!failure || failure->code != BURIN_ERROR_UNSUPPORTED)
    return FALSE;
  g_autoptr(BurinType) loose = dup_without_sizes(burin_declaration_get_stored_type(declaration));
  if (has_suspect_input(tidy, producer))
    burin_declaration_set_stored_type(declaration, loose);
  return TRUE;
}

static void
refresh_entries(Tidy *tidy, BurinList *entries)
{
  BURIN_FOR_EACH (BurinDeclaration, entry, entries) {
    BurinValue *value = burin_declaration_get_value(entry);
    BurinGraph *graph = burin_declaration_get_graph(entry);
    gboolean needs_type = graph == burin_model_get_graph(tidy->model);
    BurinType *stored = burin_declaration_get_stored_type(entry);
    if (stored ? is_outdated(tidy, entry) && !relax_if_hint(tidy, entry)
               : needs_type && !burin_analysis_get_fact(tidy->before, value))
      burin_output_store_type(entry, burin_analysis_get_value_type(tidy->after, value));
  }
}

static void
refresh_stored_types(Tidy *tidy, BurinGraph *graph)
{
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  BURIN_FOR_EACH (BurinDeclaration, info, burin_graph_get_value_infos(graph)) {
    BurinValue *value = burin_declaration_get_value(info);
    gboolean gone = !burin_value_get_graph(value) && burin_analysis_get_fact(tidy->before, value);
    if (!gone && (!is_outdated(tidy, info) || relax_if_hint(tidy, info)))
      g_ptr_array_add(kept, info);
  }
  burin_list_assign(burin_graph_get_value_infos(graph), kept);
  if (burin_graph_get_owner(graph))
    refresh_entries(tidy, burin_graph_get_inputs(graph));
  refresh_entries(tidy, burin_graph_get_outputs(graph));
}

static void
drop_outdated_types(Tidy *tidy, GPtrArray *graphs)
{
  g_autofree guint8 *suspect = tidy->suspect = g_new0(guint8, burin_model_get_n_ids(tidy->model));
  /* Relaxing a hint changes what is inferred behind it, so go on until nothing does. */
  for (int round = 0; round < 4; round++) {
    guint64 revision = burin_model_get_revision(tidy->model);
    tidy->after = burin_model_get_types(tidy->model);
    for (guint i = 0; i < graphs->len; i++)
      find_suspects(tidy, graphs->pdata[i]);
    for (guint i = 0; i < graphs->len; i++)
      refresh_stored_types(tidy, graphs->pdata[i]);
    if (revision == burin_model_get_revision(tidy->model))
      break;
  }
}

void
burin_model_tidy(BurinModel *model, BurinAnalysis *before, guint first_new_id)
{
  Tidy tidy = {model, before, NULL, burin_analysis_get_revision(before),
               burin_model_get_revision(model)};
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++)
    reconcile_names(graphs->pdata[i]);
  for (guint i = 0; i < graphs->len; i++) {
    if (burin_object_get_deep_revision(graphs->pdata[i]) > tidy.revision) {
      burin_graph_sort(graphs->pdata[i]);
      burin_graph_number_nodes(graphs->pdata[i], first_new_id);
    }
    rename_hiding_values(&tidy, graphs->pdata[i]);
  }
  drop_outdated_types(&tidy, graphs);
}
