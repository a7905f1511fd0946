/* Makes a model patch: finds which items differ between two snapshots, and writes down how. */
#include "edit/files/burin-model-patch-private.h"

#include "edit/surgery/burin-surgery.h"
#include "tensor/burin-format.h"

BurinList *
burin_model_get_patched_list(BurinModel *model, BurinPatchList list)
{
  BurinGraph *graph = burin_model_get_graph(model);
  BurinList *lists[] = {
      [BURIN_PATCH_INPUTS] = burin_graph_get_inputs(graph),
      [BURIN_PATCH_INITIALIZERS] = burin_graph_get_initializers(graph),
      [BURIN_PATCH_NODES] = burin_graph_get_nodes(graph),
      [BURIN_PATCH_OUTPUTS] = burin_graph_get_outputs(graph),
      [BURIN_PATCH_VALUE_INFOS] = burin_graph_get_value_infos(graph),
      [BURIN_PATCH_FUNCTIONS] = burin_model_get_functions(model),
  };
  return lists[list];
}

BurinEntries *
burin_model_get_patched_table(BurinModel *model, BurinPatchTable table)
{
  BurinEntries *tables[] = {
      [BURIN_PATCH_OPSETS] = burin_model_get_opsets(model),
      [BURIN_PATCH_MODEL_METADATA] = burin_object_get_metadata(model),
      [BURIN_PATCH_GRAPH_METADATA] = burin_object_get_metadata(burin_model_get_graph(model)),
  };
  return tables[table];
}

gboolean
burin_patch_entries_agree(const BurinEntry *a, const BurinEntry *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  return g_str_equal(a->text, b->text) && a->number == b->number;
}

GPtrArray *
burin_model_dup_outer_values(BurinModel *model)
{
  BurinGraph *main_graph = burin_model_get_graph(model);
  g_autoptr(GPtrArray) mentioned = g_ptr_array_new();
  g_autoptr(GPtrArray) graphs = g_ptr_array_new();
  burin_graph_collect_values(main_graph, mentioned);
  burin_graph_collect_graphs(main_graph, graphs);
  for (guint i = 0; i < graphs->len; i++) {
    BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[i]))
      for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++)
        g_ptr_array_add(mentioned, burin_node_get_input(node, slot));
    BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_outputs(graphs->pdata[i]))
      g_ptr_array_add(mentioned, burin_declaration_get_value(entry));
    BURIN_FOR_EACH (BurinDeclaration, entry, burin_graph_get_value_infos(graphs->pdata[i]))
      g_ptr_array_add(mentioned, burin_declaration_get_value(entry));
  }

  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GPtrArray *values = g_ptr_array_new();
  for (guint i = 0; i < mentioned->len; i++) {
    BurinValue *value = mentioned->pdata[i];
    BurinGraph *home = value != NULL ? burin_value_get_graph(value) : NULL;
    if (value != NULL && (home == NULL || home == main_graph) && g_hash_table_add(seen, value))
      g_ptr_array_add(values, value);
  }
  return values;
}

int
burin_model_count_naming_faults(BurinModel *model)
{
  g_autoptr(GPtrArray) values = burin_model_dup_outer_values(model);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  int count = 0;
  /* The defined values come first. */
  for (guint i = 0; i < values->len; i++) {
    BurinValue *value = values->pdata[i];
    gboolean is_defined = burin_value_get_graph(value) != NULL;
    if (!is_defined && burin_value_get_n_uses(value) == 0)
      continue;
    gboolean is_first = g_hash_table_add(names, (gpointer)burin_value_get_name(value));
    if (is_defined != is_first)
      count++;
  }
  return count;
}

char *
burin_model_dup_nodes_sum(BurinModel *model)
{
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
  BURIN_FOR_EACH (BurinNode, node, burin_model_get_patched_list(model, BURIN_PATCH_NODES)) {
    g_auto(BurinItemPrint) print = burin_item_print_take(node, NULL);
    g_checksum_update(sum, (const guchar *)print.meaning, -1);
  }
  return g_strdup(g_checksum_get_string(sum));
}

gpointer
burin_patch_copy_item(BurinCloner *cloner, gpointer item)
{
  if (BURIN_IS_NODE(item))
    return burin_cloner_copy_node(cloner, item);
  if (BURIN_IS_DECLARATION(item))
    return burin_cloner_copy_declaration(cloner, item);
  if (BURIN_IS_FUNCTION(item))
    return burin_function_clone(item, cloner->target);
  BurinValue *twin = burin_cloner_get_twin(cloner, item);
  burin_value_set_weight(twin, burin_value_get_weight(item));
  return twin;
}

typedef struct {
  BurinModel *from;
  BurinModel *to;
  GHashTable *new_names; /* from values of @from to their names in @to */
  BurinCloner cloner;    /* into the patch */
  GPtrArray *removed_weights;
  GPtrArray *weight_labels; /* of the items that those were in */
  GHashTable *reused_weights;
  GPtrArray *added_items; /* the patch's own */
} PatchMaker;

/* A value is renamed only if both of its names are unmistakable. Otherwise the items that mention
 * it count as changed, which is longer but just as right. */
static GVariant *
find_renames(PatchMaker *maker)
{
  g_autoptr(GPtrArray) values = burin_model_dup_outer_values(maker->from);
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < values->len; i++) {
    gpointer name = (gpointer)burin_value_get_name(values->pdata[i]);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
    g_hash_table_insert(counts, name, GUINT_TO_POINTER(count + 1));
  }

  GVariantBuilder renames;
  g_variant_builder_init(&renames, G_VARIANT_TYPE(BURIN_PATCH_RENAMES));
  for (guint i = 0; i < values->len; i++) {
    BurinValue *value = values->pdata[i];
    BurinValue *later = burin_model_lookup(maker->to, burin_object_get_id(value));
    const char *name = burin_value_get_name(value);
    const char *new_name = later != NULL ? burin_value_get_name(later) : name;
    if (*name == '\0' || g_hash_table_contains(counts, new_name) ||
        GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) != 1)
      continue;
    g_hash_table_insert(counts, (gpointer)new_name, GUINT_TO_POINTER(1));
    g_hash_table_insert(maker->new_names, value, (gpointer)new_name);
    g_variant_builder_add(&renames, "(^ay^ay)", name, new_name);
  }
  return g_variant_builder_end(&renames);
}

static gboolean
have_same_weights(gpointer item, gpointer later)
{
  if (BURIN_IS_VALUE(item))
    return burin_value_get_weight(item) == burin_value_get_weight(later);
  g_autoptr(GPtrArray) weights = g_ptr_array_new();
  g_autoptr(GPtrArray) later_weights = g_ptr_array_new();
  burin_item_collect_weights(item, weights);
  burin_item_collect_weights(later, later_weights);
  for (guint i = 0; i < weights->len; i++)
    if (i >= later_weights->len || weights->pdata[i] != later_weights->pdata[i])
      return FALSE;
  return TRUE;
}

/* Where an item stands unchanged in @later_list, or -1. */
static int
find_unchanged(PatchMaker *maker, gpointer item, const BurinItemPrint *print, BurinList *later_list)
{
  gpointer later = burin_model_lookup(maker->to, burin_object_get_id(item));
  int place = burin_list_find(later_list, later);
  if (place < 0)
    return -1;
  g_auto(BurinItemPrint) later_print = burin_item_print_take(later, NULL);
  gboolean is_same = g_str_equal(print->meaning, later_print.meaning) &&
                     g_str_equal(print->notes, later_print.notes) && have_same_weights(item, later);
  return is_same ? place : -1;
}

/* Sets to -1 all but a longest rising run of @places. The items of the others have moved, and a
 * patch removes those and adds them again. */
static void
keep_longest_rising_run(int *places, guint count)
{
  g_autofree guint *run_ends = g_new(guint, count); /* for each length, the lowest last index */
  g_autofree int *previous = g_new(int, count);
  guint longest = 0;
  for (guint i = 0; i < count; i++) {
    if (places[i] < 0)
      continue;
    guint low = 0;
    for (guint high = longest; low < high;) {
      guint middle = low + (high - low) / 2;
      if (places[run_ends[middle]] < places[i])
        low = middle + 1;
      else
        high = middle;
    }
    previous[i] = low > 0 ? (int)run_ends[low - 1] : -1;
    run_ends[low] = i;
    longest = MAX(longest, low + 1);
  }

  int in_run = longest > 0 ? (int)run_ends[longest - 1] : -1;
  for (int i = (int)count - 1; i >= 0; i--) {
    if (i == in_run)
      in_run = previous[i];
    else
      places[i] = -1;
  }
}

static const char *
get_label(gpointer item)
{
  if (BURIN_IS_NODE(item))
    return burin_node_get_label(item);
  if (BURIN_IS_DECLARATION(item))
    item = burin_declaration_get_value(item);
  return burin_object_get_text(item, BURIN_TEXT_NAME);
}

/* @is_kept receives which places of the later list hold an item that the patch leaves alone. */
static GVariant *
find_removals(PatchMaker *maker, BurinPatchList which, gboolean *is_kept)
{
  BurinList *list = burin_model_get_patched_list(maker->from, which);
  BurinList *later_list = burin_model_get_patched_list(maker->to, which);
  guint count = burin_list_length(list);
  g_autofree int *places = g_new(int, count);
  g_autoptr(GArray) prints = g_array_new(FALSE, FALSE, sizeof(BurinItemPrint));
  g_array_set_clear_func(prints, (GDestroyNotify)burin_item_print_clear);
  for (guint i = 0; i < count; i++) {
    BurinItemPrint print = burin_item_print_take(burin_list_at(list, i), maker->new_names);
    g_array_append_val(prints, print);
    places[i] = find_unchanged(maker, burin_list_at(list, i), &print, later_list);
  }
  keep_longest_rising_run(places, count);

  g_autoptr(GHashTable) n_seen = g_hash_table_new(g_str_hash, g_str_equal);
  GVariantBuilder removals;
  g_variant_builder_init(&removals, G_VARIANT_TYPE("a(ssuay)"));
  for (guint i = 0; i < count; i++) {
    const BurinItemPrint *print = &g_array_index(prints, BurinItemPrint, i);
    guint n_before = GPOINTER_TO_UINT(g_hash_table_lookup(n_seen, print->meaning));
    g_hash_table_insert(n_seen, print->meaning, GUINT_TO_POINTER(n_before + 1));
    if (places[i] >= 0) {
      is_kept[places[i]] = TRUE;
      continue;
    }
    g_variant_builder_add(&removals, "(ssu^ay)", print->meaning, print->notes, n_before,
                          get_label(burin_list_at(list, i)));
    burin_item_collect_weights(burin_list_at(list, i), maker->removed_weights);
    while (maker->weight_labels->len < maker->removed_weights->len)
      g_ptr_array_add(maker->weight_labels, (gpointer)get_label(burin_list_at(list, i)));
  }
  return g_variant_builder_end(&removals);
}

static gboolean
is_sparse_initializer(gpointer item)
{
  return BURIN_IS_VALUE(item) && burin_weight_is_sparse(burin_value_get_weight(item));
}

static GVariant *
copy_additions(PatchMaker *maker, BurinPatchList which, const gboolean *is_kept)
{
  BurinList *list = burin_model_get_patched_list(maker->to, which);
  GVariantBuilder places;
  g_variant_builder_init(&places, G_VARIANT_TYPE("au"));
  /* A file has its sparse initializers after the dense ones, and the places must follow that. */
  for (gboolean sparse = FALSE; sparse <= TRUE; sparse++) {
    for (guint i = 0; i < burin_list_length(list); i++) {
      if (is_kept[i] || is_sparse_initializer(burin_list_at(list, i)) != sparse)
        continue;
      gpointer copy = burin_patch_copy_item(&maker->cloner, burin_list_at(list, i));
      burin_list_append(burin_model_get_patched_list(maker->cloner.target, which), copy);
      g_ptr_array_add(maker->added_items, copy);
      g_variant_builder_add(&places, "u", i);
    }
  }
  return g_variant_builder_end(&places);
}

static GVariant *
compare_lists(PatchMaker *maker)
{
  GVariantBuilder lists;
  g_variant_builder_init(&lists, G_VARIANT_TYPE(BURIN_PATCH_LISTS));
  for (BurinPatchList which = 0; which < BURIN_PATCH_N_LISTS; which++) {
    guint count = burin_list_length(burin_model_get_patched_list(maker->to, which));
    g_autofree gboolean *is_kept = g_new0(gboolean, count);
    GVariant *removals = find_removals(maker, which, is_kept);
    g_variant_builder_add(&lists, "(@a(ssuay)@au)", removals,
                          copy_additions(maker, which, is_kept));
  }
  return g_variant_builder_end(&lists);
}

/* An added item often has the weights of a removed one, as when a node with a subgraph has changed.
 * The patch then holds an empty tensor in their place. */
static GVariant *
leave_out_known_weights(PatchMaker *maker)
{
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < maker->removed_weights->len; i++)
    g_hash_table_insert(known, maker->removed_weights->pdata[i], GUINT_TO_POINTER(i + 1));
  g_autoptr(BurinTensor) empty = burin_tensor_parse("[]", BURIN_DTYPE_FLOAT32, NULL);
  g_autoptr(BurinWeight) stand_in = burin_weight_new(empty);

  GVariantBuilder sources;
  g_variant_builder_init(&sources, G_VARIANT_TYPE(BURIN_PATCH_WEIGHTS));
  for (guint i = 0; i < maker->added_items->len; i++) {
    g_autoptr(GPtrArray) weights = g_ptr_array_new();
    burin_item_collect_weights(maker->added_items->pdata[i], weights);
    for (guint j = 0; j < weights->len; j++) {
      int source = (int)GPOINTER_TO_UINT(g_hash_table_lookup(known, weights->pdata[j])) - 1;
      g_variant_builder_add(&sources, "i", source);
      if (source < 0)
        continue;
      g_hash_table_add(maker->reused_weights, GINT_TO_POINTER(source));
      weights->pdata[j] = stand_in;
    }
    burin_item_replace_weights(maker->added_items->pdata[i], weights, 0);
  }
  return g_variant_builder_end(&sources);
}

static GVariant *
sum_lost_weights(PatchMaker *maker)
{
  GVariantBuilder sums;
  g_variant_builder_init(&sums, G_VARIANT_TYPE(BURIN_PATCH_LOST_WEIGHTS));
  for (guint i = 0; i < maker->removed_weights->len; i++) {
    g_autofree char *sum = g_hash_table_contains(maker->reused_weights, GUINT_TO_POINTER(i))
                               ? g_strdup("")
                               : burin_weight_dup_sum(maker->removed_weights->pdata[i]);
    g_variant_builder_add(&sums, "(s^ay)", sum, maker->weight_labels->pdata[i]);
  }
  return g_variant_builder_end(&sums);
}

static void
add_changed_texts(GVariantBuilder *texts, gpointer from, gpointer to)
{
  for (BurinText field = 0; field < BURIN_N_TEXTS; field++) {
    const char *text = burin_object_get_text(to, field);
    if (!g_str_equal(burin_object_get_text(from, field), text))
      g_variant_builder_add(texts, "(bu^ay^ay)", BURIN_IS_GRAPH(to), field,
                            burin_object_get_text(from, field), text);
  }
}

static GVariant *
compare_texts(BurinModel *from, BurinModel *to)
{
  GVariantBuilder texts;
  g_variant_builder_init(&texts, G_VARIANT_TYPE(BURIN_PATCH_TEXTS));
  add_changed_texts(&texts, from, to);
  add_changed_texts(&texts, burin_model_get_graph(from), burin_model_get_graph(to));
  return g_variant_builder_end(&texts);
}

static void
add_entry(GVariantBuilder *entries, const BurinEntry *entry)
{
  g_variant_builder_add(entries, "(^ay^ayx)", entry->key, entry->text, entry->number);
}

static GVariant *
compare_table(const BurinEntries *from, const BurinEntries *to)
{
  GVariantBuilder entries;
  GVariantBuilder changed_keys;
  GVariantBuilder old_entries;
  g_variant_builder_init(&entries, G_VARIANT_TYPE("a(ayayx)"));
  g_variant_builder_init(&changed_keys, G_VARIANT_TYPE("aay"));
  g_variant_builder_init(&old_entries, G_VARIANT_TYPE("a(ayayx)"));
  gboolean differs = !burin_entries_equal(from, to);
  for (guint i = 0; differs && i < burin_entries_length(from); i++) {
    const BurinEntry *entry = &from->at[i];
    const BurinEntry *later = burin_entries_find(to, entry->key);
    if (later == NULL)
      g_variant_builder_add(&changed_keys, "^ay", entry->key);
    if (entry == burin_entries_find(from, entry->key) && !burin_patch_entries_agree(entry, later))
      add_entry(&old_entries, entry);
  }
  for (guint i = 0; differs && i < burin_entries_length(to); i++) {
    const BurinEntry *entry = &to->at[i];
    add_entry(&entries, entry);
    if (!burin_patch_entries_agree(burin_entries_find(from, entry->key), entry))
      g_variant_builder_add(&changed_keys, "^ay", entry->key);
  }
  return g_variant_new("(a(ayayx)aaya(ayayx))", &entries, &changed_keys, &old_entries);
}

/* Another version may give a node that the patch knows nothing of another meaning. */
static GVariant *
sum_nodes_if_opsets_change(BurinModel *from, BurinModel *to)
{
  BurinEntries *opsets = burin_model_get_opsets(from);
  for (guint i = 0; i < burin_entries_length(opsets); i++) {
    const BurinEntry *later = burin_opsets_find(burin_model_get_opsets(to), opsets->at[i].key);
    if (later != NULL && later->number != opsets->at[i].number)
      return g_variant_new_take_string(burin_model_dup_nodes_sum(from));
  }
  return g_variant_new_string("");
}

static GVariant *
compare_tables(BurinModel *from, BurinModel *to)
{
  GVariantBuilder tables;
  g_variant_builder_init(&tables, G_VARIANT_TYPE(BURIN_PATCH_TABLES));
  for (BurinPatchTable which = 0; which < BURIN_PATCH_N_TABLES; which++)
    g_variant_builder_add_value(&tables, compare_table(burin_model_get_patched_table(from, which),
                                                       burin_model_get_patched_table(to, which)));
  return g_variant_builder_end(&tables);
}

static gboolean
is_in_valid_order(BurinGraph *graph)
{
  g_autoptr(GPtrArray) sorted = burin_graph_dup_sorted_nodes(graph, NULL);
  for (guint i = 0; i < sorted->len; i++)
    if (sorted->pdata[i] != burin_list_at(burin_graph_get_nodes(graph), i))
      return FALSE;
  return TRUE;
}

static GVariant *
compare_rest(BurinModel *from, BurinModel *to)
{
  gint64 ir_version = burin_model_get_ir_version(to);
  gint64 model_version = burin_model_get_model_version(to);
  return g_variant_new(BURIN_PATCH_REST, ir_version != burin_model_get_ir_version(from), ir_version,
                       model_version != burin_model_get_model_version(from), model_version,
                       burin_model_count_naming_faults(to) - burin_model_count_naming_faults(from),
                       is_in_valid_order(burin_model_get_graph(to)));
}

BurinModel *
burin_model_patch_new(BurinModel *from, BurinModel *to)
{
  BurinModel *patch = burin_model_new_blank();
  g_autoptr(GHashTable) new_names = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) removed_weights = g_ptr_array_new();
  g_autoptr(GPtrArray) added_items = g_ptr_array_new();
  g_autoptr(GPtrArray) weight_labels = g_ptr_array_new();
  g_autoptr(GHashTable) reused_weights = g_hash_table_new(NULL, NULL);
  PatchMaker maker = {.from = from,
                      .to = to,
                      .new_names = new_names,
                      .removed_weights = removed_weights,
                      .weight_labels = weight_labels,
                      .reused_weights = reused_weights,
                      .added_items = added_items};
  burin_cloner_init(&maker.cloner, patch);
  maker.cloner.keeps_names = TRUE;

  GVariant *parts[8];
  parts[0] = find_renames(&maker);
  parts[1] = compare_lists(&maker);
  parts[2] = leave_out_known_weights(&maker);
  parts[3] = sum_lost_weights(&maker);
  parts[4] = compare_texts(from, to);
  parts[5] = compare_tables(from, to);
  parts[6] = sum_nodes_if_opsets_change(from, to);
  parts[7] = compare_rest(from, to);
  burin_cloner_clear(&maker.cloner);

  g_autoptr(GVariant) instructions =
      g_variant_ref_sink(g_variant_new_tuple(parts, G_N_ELEMENTS(parts)));
  g_autoptr(GString) text = g_string_new(BURIN_PATCH_FORMAT_LINE);
  g_variant_print_string(instructions, text, FALSE);
  burin_object_set_text(patch, BURIN_TEXT_DOC, text->str);
  return patch;
}
