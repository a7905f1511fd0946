/* Applies a model patch: renames, removes the items that it names, and adds its own by name. */
#include "edit/files/burin-model-patch-private.h"

#include <glib/gi18n-lib.h>
#include <string.h>

typedef struct {
  BurinModel *model;
  BurinModel *patch;
  GHashTable *values; /* the model's outer values, by name */
  GPtrArray *removed_weights;
  GPtrArray *added_items;
  GError **error;
} Patcher;

static gboolean
fail_as_damaged(GError **error)
{
  return burin_fail(error, _("that file is not a patch that this version of Burin can read"));
}

static gboolean
fail_as_conflict(Patcher *self, const char *label)
{
  return burin_fail(self->error,
                    _("an edit of “%s” was saved and undone, but it has changed since"), label);
}

/* The first of a name wins, and the defined ones come first. */
static void
index_values(Patcher *self)
{
  g_autoptr(GPtrArray) values = burin_model_dup_outer_values(self->model);
  g_hash_table_remove_all(self->values);
  for (guint i = values->len; i-- > 0;)
    g_hash_table_insert(self->values, g_strdup(burin_value_get_name(values->pdata[i])),
                        values->pdata[i]);
}

static gboolean
rename_values(Patcher *self, GVariant *renames)
{
  GVariantIter iter;
  const char *name;
  const char *new_name;
  index_values(self);
  g_variant_iter_init(&iter, renames);
  while (g_variant_iter_next(&iter, "(^&ay^&ay)", &name, &new_name)) {
    BurinValue *value = g_hash_table_lookup(self->values, name);
    if (value == NULL)
      return fail_as_conflict(self, name);
    burin_object_set_text(value, BURIN_TEXT_NAME, new_name);
  }
  index_values(self);
  return TRUE;
}

static char *
dup_item_key(const char *meaning, guint n_before)
{
  return g_strdup_printf("%s %u", meaning, n_before);
}

static GHashTable *
index_items(BurinList *list)
{
  GHashTable *items = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) n_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  BURIN_FOR_EACH (void, item, list) {
    g_auto(BurinItemPrint) print = burin_item_print_take(item, NULL);
    guint n_before = GPOINTER_TO_UINT(g_hash_table_lookup(n_seen, print.meaning));
    g_hash_table_insert(n_seen, g_strdup(print.meaning), GUINT_TO_POINTER(n_before + 1));
    g_hash_table_insert(items, dup_item_key(print.meaning, n_before), item);
  }
  return items;
}

static gboolean
remove_items(Patcher *self, BurinList *list, GVariant *removals)
{
  if (g_variant_n_children(removals) == 0)
    return TRUE;
  g_autoptr(GHashTable) items = index_items(list);
  g_autoptr(GHashTable) removed = g_hash_table_new(NULL, NULL);
  GVariantIter iter;
  const char *meaning;
  const char *notes;
  const char *label;
  guint n_before;
  g_variant_iter_init(&iter, removals);
  while (g_variant_iter_next(&iter, "(&s&su^&ay)", &meaning, &notes, &n_before, &label)) {
    g_autofree char *key = dup_item_key(meaning, n_before);
    gpointer item = g_hash_table_lookup(items, key);
    if (item == NULL)
      return fail_as_conflict(self, label);
    /* The text form keeps no notes, so their absence is not taken for a change. */
    g_auto(BurinItemPrint) print = burin_item_print_take(item, NULL);
    if (*print.notes != '\0' && !g_str_equal(print.notes, notes))
      return fail_as_conflict(self, label);
    g_hash_table_add(removed, item);
    burin_item_collect_weights(item, self->removed_weights);
  }

  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  BURIN_FOR_EACH (void, item, list) {
    if (!g_hash_table_contains(removed, item))
      g_ptr_array_add(kept, item);
    else if (BURIN_IS_VALUE(item))
      burin_value_set_weight(item, NULL);
  }
  burin_list_assign(list, kept);
  return TRUE;
}

/* An input and an initializer may be one value. Any other second definition makes a second value,
 * as it does in a file. */
static gboolean
can_stand_for(BurinValue *present, BurinValue *added)
{
  if (burin_value_get_graph(added) == NULL || burin_value_get_graph(present) == NULL)
    return TRUE;
  if (burin_value_get_producer(added) != NULL || burin_value_get_producer(present) != NULL)
    return FALSE;
  return !(burin_value_is_initializer(added) && burin_value_is_initializer(present)) &&
         !(burin_value_get_input(added) != NULL && burin_value_get_input(present) != NULL);
}

static void
bind_values(Patcher *self, BurinCloner *cloner)
{
  g_autoptr(GPtrArray) added = burin_model_dup_outer_values(self->patch);
  g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < added->len; i++) {
    BurinValue *value = added->pdata[i];
    const char *name = burin_value_get_name(value);
    if (!g_hash_table_contains(self->values, name))
      g_hash_table_insert(self->values, g_strdup(name), burin_value_new(self->model, name));
    BurinValue *present = g_hash_table_lookup(self->values, name);
    if (can_stand_for(present, value) &&
        (burin_value_get_graph(value) == NULL || g_hash_table_add(defined, present)))
      g_hash_table_insert(cloner->twins, value, present);
  }
}

typedef struct {
  guint place;
  gpointer item;
} PlacedItem;

static int
compare_places(gconstpointer a, gconstpointer b)
{
  guint first = ((const PlacedItem *)a)->place;
  guint second = ((const PlacedItem *)b)->place;
  return (first > second) - (first < second);
}

static gboolean
add_items(Patcher *self, BurinCloner *cloner, BurinPatchList which, GVariant *places)
{
  BurinList *list = burin_model_get_patched_list(self->model, which);
  BurinList *additions = burin_model_get_patched_list(self->patch, which);
  if (g_variant_n_children(places) != burin_list_length(additions))
    return fail_as_damaged(self->error);
  g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(PlacedItem));
  for (guint i = 0; i < burin_list_length(additions); i++) {
    PlacedItem copy = {.item = burin_patch_copy_item(cloner, burin_list_at(additions, i))};
    g_variant_get_child(places, i, "u", &copy.place);
    g_array_append_val(copies, copy);
    g_ptr_array_add(self->added_items, copy.item);
  }
  g_array_sort(copies, compare_places);

  g_autoptr(GPtrArray) merged = g_ptr_array_new();
  guint n_kept = 0;
  for (guint i = 0; i < copies->len; i++) {
    const PlacedItem *copy = &g_array_index(copies, PlacedItem, i);
    while (merged->len < copy->place && n_kept < burin_list_length(list))
      g_ptr_array_add(merged, burin_list_at(list, n_kept++));
    g_ptr_array_add(merged, copy->item);
  }
  while (n_kept < burin_list_length(list))
    g_ptr_array_add(merged, burin_list_at(list, n_kept++));
  burin_list_assign(list, merged);
  return TRUE;
}

/* The history holds on to the weights of removed items, so these are still good. */
static gboolean
put_back_known_weights(Patcher *self, GVariant *sources)
{
  g_autoptr(GPtrArray) weights = g_ptr_array_new();
  for (guint i = 0; i < self->added_items->len; i++)
    burin_item_collect_weights(self->added_items->pdata[i], weights);
  if (weights->len != g_variant_n_children(sources))
    return fail_as_damaged(self->error);
  for (guint i = 0; i < weights->len; i++) {
    int source;
    g_variant_get_child(sources, i, "i", &source);
    if (source >= (int)self->removed_weights->len)
      return fail_as_damaged(self->error);
    if (source >= 0)
      weights->pdata[i] = self->removed_weights->pdata[source];
  }
  for (guint i = 0, next = 0; i < self->added_items->len; i++)
    next = burin_item_replace_weights(self->added_items->pdata[i], weights, next);
  return TRUE;
}

static gboolean
check_lost_weights(Patcher *self, GVariant *sums)
{
  if (g_variant_n_children(sums) != self->removed_weights->len)
    return fail_as_damaged(self->error);
  for (guint i = 0; i < self->removed_weights->len; i++) {
    const char *expected;
    const char *label;
    g_variant_get_child(sums, i, "(&s^&ay)", &expected, &label);
    if (*expected == '\0')
      continue;
    g_autofree char *sum = burin_weight_dup_sum(self->removed_weights->pdata[i]);
    if (!g_str_equal(sum, expected))
      return fail_as_conflict(self, label);
  }
  return TRUE;
}

static gboolean
check_nodes(Patcher *self, const char *expected)
{
  if (*expected == '\0')
    return TRUE;
  g_autofree char *sum = burin_model_dup_nodes_sum(self->model);
  return g_str_equal(sum, expected) ||
         burin_fail(self->error,
                    _("a change of opset was saved and undone, but the nodes have changed since"));
}

static gboolean
patch_lists(Patcher *self, GVariant *lists)
{
  if (g_variant_n_children(lists) != BURIN_PATCH_N_LISTS)
    return fail_as_damaged(self->error);
  for (BurinPatchList which = 0; which < BURIN_PATCH_N_LISTS; which++) {
    g_autoptr(GVariant) removals = NULL;
    g_variant_get_child(lists, which, "(@a(ssuay)@au)", &removals, NULL);
    if (!remove_items(self, burin_model_get_patched_list(self->model, which), removals))
      return FALSE;
  }
  g_auto(BurinCloner) cloner = {NULL};
  burin_cloner_init(&cloner, self->model);
  cloner.keeps_names = TRUE;
  bind_values(self, &cloner);
  for (BurinPatchList which = 0; which < BURIN_PATCH_N_LISTS; which++) {
    g_autoptr(GVariant) places = NULL;
    g_variant_get_child(lists, which, "(@a(ssuay)@au)", NULL, &places);
    if (!add_items(self, &cloner, which, places))
      return FALSE;
  }
  return TRUE;
}

static gboolean
patch_texts(Patcher *self, GVariant *texts)
{
  GVariantIter iter;
  gboolean of_graph;
  guint field;
  const char *old_text;
  const char *text;
  g_variant_iter_init(&iter, texts);
  while (g_variant_iter_next(&iter, "(bu^&ay^&ay)", &of_graph, &field, &old_text, &text)) {
    if (field >= BURIN_N_TEXTS)
      return fail_as_damaged(self->error);
    gpointer object = of_graph ? (gpointer)burin_model_get_graph(self->model) : self->model;
    const char *present = burin_object_get_text(object, field);
    if (*present != '\0' && !g_str_equal(present, old_text) && !g_str_equal(present, text))
      return fail_as_conflict(self, old_text);
    burin_object_set_text(object, field, text);
  }
  return TRUE;
}

/* The patch's entries in their order, with what the model has now for the keys that the patch does
 * not change. */
static BurinEntries *
dup_patched_table(BurinEntries *present, GVariant *table)
{
  g_autoptr(GVariant) entries = NULL;
  g_autofree const char **changed_keys = NULL;
  g_variant_get(table, "(@a(ayayx)^a&ay*)", &entries, &changed_keys, NULL);
  if (changed_keys[0] == NULL && g_variant_n_children(entries) == 0)
    return burin_entries_ref(present);

  g_autoptr(GArray) merged = g_array_new(FALSE, FALSE, sizeof(BurinEntry));
  g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
  GVariantIter iter;
  BurinEntry entry;
  g_variant_iter_init(&iter, entries);
  while (g_variant_iter_next(&iter, "(^&ay^&ayx)", &entry.key, &entry.text, &entry.number)) {
    const BurinEntry *taken = &entry;
    if (!g_strv_contains(changed_keys, entry.key))
      taken = burin_entries_find(present, entry.key);
    if (taken != NULL)
      g_array_append_vals(merged, taken, 1);
    g_hash_table_add(keys, (gpointer)entry.key);
  }
  for (guint i = 0; i < burin_entries_length(present); i++) {
    const char *key = present->at[i].key;
    if (!g_hash_table_contains(keys, key) && !g_strv_contains(changed_keys, key))
      g_array_append_vals(merged, &present->at[i], 1);
  }
  return burin_entries_new(merged->len, (const BurinEntry *)merged->data);
}

static gboolean
has_entry(GVariant *entries, const BurinEntry *wanted)
{
  GVariantIter iter;
  BurinEntry entry;
  g_variant_iter_init(&iter, entries);
  while (g_variant_iter_next(&iter, "(^&ay^&ayx)", &entry.key, &entry.text, &entry.number))
    if (g_str_equal(entry.key, wanted->key) && burin_patch_entries_agree(&entry, wanted))
      return TRUE;
  return FALSE;
}

/* An entry that the patch changes must still be the old one, or else the new one already. */
static gboolean
check_table(Patcher *self, BurinEntries *present, GVariant *table)
{
  g_autoptr(GVariant) entries = NULL;
  g_autoptr(GVariant) old_entries = NULL;
  g_autofree const char **changed_keys = NULL;
  g_variant_get(table, "(*^a&ay*)", &entries, &changed_keys, &old_entries);
  for (const char **key = changed_keys; *key != NULL; key++) {
    const BurinEntry *entry = burin_entries_find(present, *key);
    if (entry != NULL && !has_entry(old_entries, entry) && !has_entry(entries, entry))
      return fail_as_conflict(self, **key != '\0' ? *key : "ai.onnx");
  }
  return TRUE;
}

static gboolean
patch_tables(Patcher *self, GVariant *tables)
{
  if (g_variant_n_children(tables) != BURIN_PATCH_N_TABLES)
    return fail_as_damaged(self->error);
  for (BurinPatchTable which = 0; which < BURIN_PATCH_N_TABLES; which++) {
    g_autoptr(GVariant) table = g_variant_get_child_value(tables, which);
    if (!check_table(self, burin_model_get_patched_table(self->model, which), table))
      return FALSE;
    g_autoptr(BurinEntries) entries =
        dup_patched_table(burin_model_get_patched_table(self->model, which), table);
    if (which == BURIN_PATCH_OPSETS)
      burin_model_set_opsets(self->model, entries);
    else if (which == BURIN_PATCH_MODEL_METADATA)
      burin_object_set_metadata(self->model, entries);
    else
      burin_object_set_metadata(burin_model_get_graph(self->model), entries);
  }
  return TRUE;
}

static gboolean
patch_rest(Patcher *self, GVariant *rest, int n_faults_before)
{
  gboolean has_ir_version;
  gboolean has_model_version;
  gboolean is_sorted;
  gint64 ir_version;
  gint64 model_version;
  int n_meant_faults;
  g_variant_get(rest, BURIN_PATCH_REST, &has_ir_version, &ir_version, &has_model_version,
                &model_version, &n_meant_faults, &is_sorted);
  if (has_ir_version)
    burin_model_set_ir_version(self->model, ir_version);
  if (has_model_version)
    burin_model_set_model_version(self->model, model_version);

  if (burin_model_count_naming_faults(self->model) - n_faults_before > n_meant_faults)
    return burin_fail(self->error, _("edits were saved and undone, but the values that they are "
                                     "about have other readers or namesakes now"));
  if (is_sorted) {
    BurinGraph *graph = burin_model_get_graph(self->model);
    g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
    burin_list_assign(burin_graph_get_nodes(graph), nodes);
  }
  return TRUE;
}

gboolean
burin_model_patch_apply(BurinModel *patch, BurinModel *model, GError **error)
{
  const char *text = burin_object_get_text(patch, BURIN_TEXT_DOC);
  if (!g_str_has_prefix(text, BURIN_PATCH_FORMAT_LINE))
    return fail_as_damaged(error);
  g_autoptr(GVariant) instructions =
      g_variant_parse(G_VARIANT_TYPE(BURIN_PATCH_INSTRUCTIONS),
                      text + strlen(BURIN_PATCH_FORMAT_LINE), NULL, NULL, NULL);
  if (instructions == NULL)
    return fail_as_damaged(error);
  g_autoptr(GVariant) renames = NULL;
  g_autoptr(GVariant) lists = NULL;
  g_autoptr(GVariant) weights = NULL;
  g_autoptr(GVariant) lost_weights = NULL;
  g_autoptr(GVariant) texts = NULL;
  g_autoptr(GVariant) tables = NULL;
  g_autoptr(GVariant) rest = NULL;
  const char *nodes_sum;
  g_variant_get(instructions, "(******&s*)", &renames, &lists, &weights, &lost_weights, &texts,
                &tables, &nodes_sum, &rest);

  g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) removed_weights = g_ptr_array_new();
  g_autoptr(GPtrArray) added_items = g_ptr_array_new();
  Patcher self = {.model = model,
                  .patch = patch,
                  .values = values,
                  .removed_weights = removed_weights,
                  .added_items = added_items,
                  .error = error};
  int n_faults_before = burin_model_count_naming_faults(model);
  return check_nodes(&self, nodes_sum) && rename_values(&self, renames) &&
         patch_lists(&self, lists) && check_lost_weights(&self, lost_weights) &&
         put_back_known_weights(&self, weights) && patch_texts(&self, texts) &&
         patch_tables(&self, tables) && patch_rest(&self, rest, n_faults_before);
}
