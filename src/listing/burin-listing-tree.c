/* The tree view. Both encodings of tree ensembles are first brought to one table of entries. */

#include "listing/burin-listing-private.h"

#include "tensor/burin-format.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define DEEPEST_INDENT 100

/* In the order of TreeEnsemble's mode numbers. */
static const struct {
  const char *name, *sign;
} modes[] = {{"BRANCH_LEQ", "<="}, {"BRANCH_LT", "<"},   {"BRANCH_GTE", ">="},   {"BRANCH_GT", ">"},
             {"BRANCH_EQ", "=="},  {"BRANCH_NEQ", "!="}, {"BRANCH_MEMBER", "in"}};
#define MODE_MEMBER 6

typedef struct {
  GString *text;
  gboolean is_branch, is_shown;
  gint64 yes, no; /* other entries */
} TreeEntry;

typedef struct {
  BurinNode *node;
  GArray *entries;
  GArray *roots; /* gint64 */
  GPtrArray *columns;
  GError *error;
} ListedForest;

static void
entry_clear(gpointer data)
{
  g_string_free(((TreeEntry *)data)->text, TRUE);
}

static void
forest_clear(ListedForest *self)
{
  g_array_unref(self->entries);
  g_array_unref(self->roots);
  g_ptr_array_unref(self->columns);
  g_clear_error(&self->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ListedForest, forest_clear)

gboolean
burin_node_is_tree_ensemble(BurinNode *node)
{
  return g_str_equal(burin_node_get_domain(node), "ai.onnx.ml") &&
         g_strv_contains((const char *[]){"TreeEnsemble", "TreeEnsembleRegressor",
                                          "TreeEnsembleClassifier", NULL},
                         burin_node_get_op_type(node));
}

static BurinTensor *
attribute_to_tensor(BurinAttribute *attribute)
{
  gint64 count = attribute != NULL ? burin_attribute_get_count(attribute) : 0;
  if (count == 0)
    return NULL;
  if (burin_attribute_get_ints(attribute) != NULL)
    return burin_tensor_new_vector(BURIN_DTYPE_INT64, count, burin_attribute_get_ints(attribute));
  if (burin_attribute_get_floats(attribute) != NULL)
    return burin_tensor_new_vector(BURIN_DTYPE_FLOAT32, count,
                                   burin_attribute_get_floats(attribute));
  if (burin_attribute_get_weight(attribute, 0) != NULL)
    return burin_weight_load(burin_attribute_get_weight(attribute, 0), NULL);
  if (burin_attribute_get_string(attribute, 0) == NULL)
    return NULL;

  BurinTensor *words = burin_tensor_new(BURIN_DTYPE_STRING, 1, &count, NULL);
  for (guint i = 0; words != NULL && i < count; i++)
    burin_tensor_set_string(words, i, burin_attribute_get_string(attribute, i)->text, -1);
  return words;
}

/* An attribute in any of its forms, never NULL. Fewer than @needed entries set the error. */
static BurinTensor *
column(ListedForest *self, const char *prefix, const char *name, gboolean is_text, gint64 needed)
{
  g_autofree char *plain = g_strconcat(prefix, name, NULL);
  g_autofree char *as_tensor = g_strconcat(plain, "_as_tensor", NULL);
  BurinTensor *tensor = attribute_to_tensor(burin_node_find_attribute(self->node, plain));
  if (tensor == NULL)
    tensor = attribute_to_tensor(burin_node_find_attribute(self->node, as_tensor));
  if (tensor != NULL && (tensor->dtype == BURIN_DTYPE_STRING) != is_text)
    g_clear_pointer(&tensor, burin_tensor_unref);
  if (tensor == NULL)
    tensor = burin_tensor_new_zeros(BURIN_DTYPE_INT64, 1, (gint64[]){0}, NULL);
  if (tensor->count < needed && self->error == NULL)
    burin_fail(&self->error, _("“%s” has %lld entries where %lld are needed"), plain,
               (long long)tensor->count, (long long)needed);
  g_ptr_array_add(self->columns, tensor);
  return tensor;
}

static BurinTensor *
numbers(ListedForest *self, const char *name, gint64 needed)
{
  return column(self, "", name, FALSE, needed);
}

static TreeEntry *
add_entry(ListedForest *self)
{
  TreeEntry entry = {g_string_new(NULL)};
  g_array_append_val(self->entries, entry);
  return &g_array_index(self->entries, TreeEntry, self->entries->len - 1);
}

static void
start_condition(TreeEntry *entry, BurinTensor *features, gint64 i, gint64 mode)
{
  entry->is_branch = TRUE;
  g_string_printf(entry->text, "x[%" G_GINT64_FORMAT "] %s ", burin_tensor_get_int(features, i),
                  mode >= 0 && mode < (gint64)G_N_ELEMENTS(modes) ? modes[mode].sign : "?");
}

static void
end_condition(TreeEntry *entry, BurinTensor *tracks_missing, gint64 i)
{
  if (i < tracks_missing->count && burin_tensor_get_int(tracks_missing, i) != 0)
    g_string_append(entry->text, " or missing");
}

static void
read_ensemble(ListedForest *self)
{
  BurinTensor *features = numbers(self, "nodes_featureids", 0);
  BurinTensor *targets = numbers(self, "leaf_targetids", 0);
  gint64 n = features->count;
  gint64 next_member = 0;
  BurinTensor *kinds = numbers(self, "nodes_modes", n);
  BurinTensor *splits = numbers(self, "nodes_splits", n);
  BurinTensor *yes = numbers(self, "nodes_truenodeids", n);
  BurinTensor *no = numbers(self, "nodes_falsenodeids", n);
  BurinTensor *yes_leaf = numbers(self, "nodes_trueleafs", n);
  BurinTensor *no_leaf = numbers(self, "nodes_falseleafs", n);
  BurinTensor *missing = numbers(self, "nodes_missing_value_tracks_true", 0);
  BurinTensor *members = numbers(self, "membership_values", 0);
  BurinTensor *weights = numbers(self, "leaf_weights", targets->count);
  BurinTensor *roots = numbers(self, "tree_roots", 0);
  if (self->error != NULL)
    return;

  for (gint64 i = 0; i < n; i++) {
    TreeEntry *entry = add_entry(self);
    start_condition(entry, features, i, burin_tensor_get_int(kinds, i));
    if (burin_tensor_get_int(kinds, i) == MODE_MEMBER) {
      g_string_append_c(entry->text, '{');
      for (const char *separator = ""; next_member++ < members->count &&
                                       !isnan(burin_tensor_get_double(members, next_member - 1));
           separator = ", ") {
        g_string_append(entry->text, separator);
        burin_tensor_append_element(members, next_member - 1, entry->text);
      }
      g_string_append_c(entry->text, '}');
    } else {
      burin_tensor_append_element(splits, i, entry->text);
    }
    end_condition(entry, missing, i);
    entry->yes = MIN(burin_tensor_get_int(yes, i), G_MAXINT) +
                 (burin_tensor_get_int(yes_leaf, i) != 0 ? n : 0);
    entry->no = MIN(burin_tensor_get_int(no, i), G_MAXINT) +
                (burin_tensor_get_int(no_leaf, i) != 0 ? n : 0);
  }
  for (gint64 i = 0; i < targets->count; i++) {
    TreeEntry *entry = add_entry(self);
    g_string_printf(entry->text, "y[%" G_GINT64_FORMAT "] = ", burin_tensor_get_int(targets, i));
    burin_tensor_append_element(weights, i, entry->text);
  }
  for (gint64 i = 0; i < roots->count; i++)
    g_array_append_vals(self->roots, &(gint64){burin_tensor_get_int(roots, i)}, 1);
}

/* The older operators name an entry by its tree and its number in that tree. */
static char *
make_key(BurinTensor *trees, BurinTensor *nodes, gint64 i)
{
  return g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, burin_tensor_get_int(trees, i),
                         burin_tensor_get_int(nodes, i));
}

static gint64
find_entry(GHashTable *places, BurinTensor *trees, BurinTensor *nodes, gint64 i)
{
  g_autofree char *key = make_key(trees, nodes, i);
  return (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(places, key)) - 1;
}

static void
read_leaves(ListedForest *self, GHashTable *places)
{
  gboolean classifies = g_str_has_suffix(burin_node_get_op_type(self->node), "Classifier");
  const char *prefix = classifies ? "class_" : "target_";
  BurinTensor *ids = column(self, prefix, "ids", FALSE, 0);
  BurinTensor *trees = column(self, prefix, "treeids", FALSE, ids->count);
  BurinTensor *nodes = column(self, prefix, "nodeids", FALSE, ids->count);
  BurinTensor *weights = column(self, prefix, "weights", FALSE, ids->count);
  BurinTensor *labels = column(self, "", "classlabels_strings", TRUE, 0);
  if (labels->count == 0)
    labels = numbers(self, "classlabels_int64s", 0);

  /* With two classes, one score may serve both, and its number then names no class. */
  gboolean has_one_score = labels->count == 2;
  for (gint64 i = 1; i < ids->count; i++)
    has_one_score &= burin_tensor_get_int(ids, i) == burin_tensor_get_int(ids, 0);

  for (gint64 i = 0; self->error == NULL && i < ids->count; i++) {
    gint64 place = find_entry(places, trees, nodes, i);
    gint64 id = burin_tensor_get_int(ids, i);
    if (place < 0 || g_array_index(self->entries, TreeEntry, place).is_branch)
      continue;
    GString *text = g_array_index(self->entries, TreeEntry, place).text;
    g_string_append(text, text->len > 0 ? ", " : "");
    if (has_one_score) {
      g_string_append(text, "score");
    } else if (id >= 0 && id < labels->count) {
      g_string_append(text, "class ");
      burin_tensor_append_element(labels, id, text);
    } else {
      g_string_append_printf(text, "y[%" G_GINT64_FORMAT "]", id);
    }
    g_string_append(text, " = ");
    burin_tensor_append_element(weights, i, text);
  }
}

static void
read_older_ensemble(ListedForest *self)
{
  BurinTensor *trees = numbers(self, "nodes_treeids", 0);
  gint64 n = trees->count;
  BurinTensor *nodes = numbers(self, "nodes_nodeids", n);
  BurinTensor *features = numbers(self, "nodes_featureids", n);
  BurinTensor *kinds = column(self, "", "nodes_modes", TRUE, n);
  BurinTensor *values = numbers(self, "nodes_values", n);
  BurinTensor *yes = numbers(self, "nodes_truenodeids", n);
  BurinTensor *no = numbers(self, "nodes_falsenodeids", n);
  BurinTensor *missing = numbers(self, "nodes_missing_value_tracks_true", 0);
  if (self->error != NULL)
    return;

  g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree guint8 *is_child = g_malloc0(n + 1);
  for (gint64 i = 0; i < n; i++)
    g_hash_table_insert(places, make_key(trees, nodes, i), GSIZE_TO_POINTER(i + 1));
  for (gint64 i = 0; i < n; i++) {
    TreeEntry *entry = add_entry(self);
    const char *kind = burin_tensor_get_string(kinds, i)->text;
    if (g_str_equal(kind, "LEAF"))
      continue;
    gint64 mode = 0;
    while (mode < (gint64)G_N_ELEMENTS(modes) && !g_str_equal(kind, modes[mode].name))
      mode++;
    start_condition(entry, features, i, mode);
    burin_tensor_append_element(values, i, entry->text);
    end_condition(entry, missing, i);
    entry->yes = find_entry(places, trees, yes, i);
    entry->no = find_entry(places, trees, no, i);
    is_child[entry->yes + 1] = is_child[entry->no + 1] = TRUE;
  }
  for (gint64 i = 0; i < n; i++)
    if (!is_child[i + 1])
      g_array_append_val(self->roots, i);
  read_leaves(self, places);
}

typedef struct {
  gint64 entry;
  guint depth;
  const char *answer;
} TreeVisit;

/* With a stack of its own, since a tree may be as deep as it has nodes. */
static void
add_tree(BurinListing *listing, ListedForest *forest, gint64 root, guint line_limit)
{
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(TreeVisit));
  g_array_append_vals(stack, &(TreeVisit){.entry = root, .depth = 1, .answer = ""}, 1);
  while (stack->len > 0 && listing->ids->len < line_limit) {
    TreeVisit visit = g_array_index(stack, TreeVisit, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    TreeEntry *entry = visit.entry >= 0 && visit.entry < forest->entries->len
                           ? &g_array_index(forest->entries, TreeEntry, visit.entry)
                           : NULL;
    const char *text;
    if (entry == NULL)
      text = _("(a node that does not exist)");
    else if (entry->text->len > 0)
      text = entry->text->str;
    else
      text = _("(an empty leaf)");
    gboolean is_repeat = entry != NULL && entry->is_branch && entry->is_shown;
    g_autofree char *line =
        g_strconcat(visit.answer, text, is_repeat ? _(" (as above)") : "", NULL);
    burin_listing_add(listing, burin_object_get_id(forest->node), MIN(visit.depth, DEEPEST_INDENT),
                      line);
    if (entry == NULL || !entry->is_branch || is_repeat)
      continue;
    entry->is_shown = TRUE;
    const TreeVisit next[] = {{entry->no, visit.depth + 1, "no: "},
                              {entry->yes, visit.depth + 1, "yes: "}};
    g_array_append_vals(stack, next, G_N_ELEMENTS(next));
  }
}

static void
add_heading(BurinListing *listing, BurinNode *node, guint n_trees)
{
  static const char *const settings[] = {"n_targets", "aggregate_function", "post_transform",
                                         "base_values", "base_values_as_tensor"};
  g_autoptr(GString) line = g_string_new(NULL);
  g_string_printf(line, "%s '%s' n_trees=%u", burin_node_get_op_type(node),
                  burin_node_get_label(node), n_trees);
  for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
    BurinAttribute *attribute = burin_node_find_attribute(node, settings[i]);
    g_autofree char *text = attribute != NULL ? burin_attribute_to_string(attribute, 20) : NULL;
    if (text != NULL)
      g_string_append_printf(line, " %s=%s", settings[i], text);
  }
  burin_listing_add(listing, burin_object_get_id(node), 0, line->str);
}

gboolean
burin_listing_add_trees(BurinListing *self, BurinNode *node, guint max_lines, GError **error)
{
  g_auto(ListedForest) forest = {
      node, g_array_new(FALSE, FALSE, sizeof(TreeEntry)), g_array_new(FALSE, FALSE, sizeof(gint64)),
      g_ptr_array_new_with_free_func((GDestroyNotify)burin_tensor_unref)};
  g_array_set_clear_func(forest.entries, entry_clear);
  if (g_str_equal(burin_node_get_op_type(node), "TreeEnsemble"))
    read_ensemble(&forest);
  else
    read_older_ensemble(&forest);
  if (forest.error != NULL) {
    g_propagate_prefixed_error(error, g_steal_pointer(&forest.error), _("node “%s” (%s): "),
                               burin_node_get_label(node), burin_node_get_op_type(node));
    return FALSE;
  }

  guint line_limit = max_lines > 0 ? self->ids->len + max_lines : G_MAXUINT;
  add_heading(self, node, forest.roots->len);
  for (guint i = 0; i < forest.roots->len && self->ids->len < line_limit; i++) {
    g_autofree char *title = g_strdup_printf("tree %u", i);
    burin_listing_add(self, burin_object_get_id(node), 0, title);
    add_tree(self, &forest, g_array_index(forest.roots, gint64, i), line_limit);
  }
  if (self->ids->len >= line_limit)
    burin_listing_add(self, burin_object_get_id(node), 0, "…");
  return TRUE;
}
