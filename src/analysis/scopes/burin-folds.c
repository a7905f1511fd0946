/* Folds stacks of layers in a tree of scopes: first those that are scopes already, and then those
 * that only the structure shows. */
#include "analysis/scopes/burin-folder.h"
#include "analysis/scopes/burin-repeats.h"

#define MIN_RECURRENCES 3
#define MIN_UNITS_TO_SEARCH 4
#define MAX_NESTED_FOLDS 2 /* stages, and the layers in them */
#define MAX_TOWERS 4       /* stacks side by side, as for a picture and for its text */

int *
burin_folder_dup_units(BurinFolder *self, const BurinNodeFlow *flow, GPtrArray *children)
{
  int n = flow->boxes->len;
  int *units = g_new0(int, n + 1);
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);

  for (int i = n - 1; i >= 0; i--) {
    BurinScope *child = burin_scopes_get_child_around(self->scopes, self->parent,
                                                      burin_flow_box(flow, i)->position);

    if (child != NULL && !g_hash_table_contains(numbers, child)) {
      g_ptr_array_add(children, child);
      g_hash_table_insert(numbers, child, GUINT_TO_POINTER(children->len));
    }
    units[i] = GPOINTER_TO_INT(g_hash_table_lookup(numbers, child));
  }
  for (int i = 0; i < n; i++)
    units[i] = units[i] > 0 ? (int)children->len - units[i] : -1;
  for (guint i = 0; i < children->len / 2; i++) {
    gpointer kept = children->pdata[i];

    children->pdata[i] = children->pdata[children->len - 1 - i];
    children->pdata[children->len - 1 - i] = kept;
  }
  return units;
}

/* The parent's nodes that are in no fold yet. */
static GPtrArray *
dup_unused_nodes(BurinFolder *self)
{
  GPtrArray *nodes = g_ptr_array_new();

  for (guint i = 0; i < self->parent->nodes->len; i++) {
    BurinNode *node = self->parent->nodes->pdata[i];
    guint position = burin_list_find(self->scopes->nodes, node);
    const BurinScope *child = burin_scopes_get_child_around(self->scopes, self->parent, position);

    if (self->scopes->is_box[position] && (child == NULL || !child->repeats))
      g_ptr_array_add(nodes, node);
  }
  return nodes;
}

static void
free_nodes(gpointer nodes)
{
  if (nodes != NULL)
    g_ptr_array_unref(nodes);
}

/* Whether a child has nodes in many of the layers. */
static gboolean
has_recurring_child(const BurinNodeFlow *flow, const int *units, const int *layer_of,
                    guint n_children)
{
  g_autofree int *latest = g_new0(int, n_children + 1); /* the layer + 1 */
  g_autofree int *n_layers = g_new0(int, n_children + 1);
  gboolean recurs = FALSE;

  for (guint i = 0; i < flow->boxes->len; i++) {
    if (units[i] < 0 || layer_of[i] < 0 || latest[units[i]] > layer_of[i])
      continue;
    latest[units[i]] = layer_of[i] + 1;
    recurs |= ++n_layers[units[i]] >= MIN_RECURRENCES;
  }
  return recurs;
}

/* @nodes are boxes of the parent. */
static void
fold_found_layers(BurinFolder *self, GPtrArray *nodes)
{
  if (nodes->len <= BURIN_MIN_FOLDED_BOXES)
    return;

  g_autoptr(BurinNodeFlow) flow = burin_node_flow_new_part(self->scopes->flow, nodes);
  g_autoptr(GPtrArray) children = g_ptr_array_new();
  g_autofree int *units = burin_folder_dup_units(self, flow, children);
  int n_numbers;
  g_autofree int *layer_of =
      burin_find_repeats(flow, self->breaks_scopes ? NULL : units, &n_numbers);
  g_autoptr(GPtrArray) chain = g_ptr_array_new_with_free_func(free_nodes);

  if (self->breaks_scopes && !has_recurring_child(flow, units, layer_of, children->len))
    return;
  g_ptr_array_set_size(chain, n_numbers);
  for (guint i = 0; i < flow->boxes->len; i++) {
    if (layer_of[i] < 0)
      continue;
    if (chain->pdata[layer_of[i]] == NULL)
      chain->pdata[layer_of[i]] = g_ptr_array_new();
    g_ptr_array_add(chain->pdata[layer_of[i]], burin_flow_box(flow, i)->node);
  }
  burin_folder_fold_chain(self, chain, FALSE);
}

/* Its children and loose nodes that are in no fold. */
static guint
count_units(const BurinScope *scope, GHashTable *used)
{
  guint n = scope->n_boxes + scope->children->len;

  for (guint i = 0; i < scope->children->len; i++)
    n -= ((BurinScope *)scope->children->pdata[i])->n_boxes;
  return n - g_hash_table_size(used);
}

static BurinScope *
find_largest_child(const BurinScope *scope)
{
  BurinScope *largest = NULL;

  for (guint i = 0; i < scope->children->len; i++)
    if (largest == NULL || ((BurinScope *)scope->children->pdata[i])->n_boxes > largest->n_boxes)
      largest = scope->children->pdata[i];
  return largest;
}

static gboolean
is_in_child(BurinFolder *self, BurinNode *node, const BurinScope *child)
{
  int position = node != NULL ? burin_list_find(self->scopes->nodes, node) : -1;

  return position >= 0 && burin_scope_is_within(self->scopes->of_node[position], child);
}

/* Whether the node takes from @child and gives back to it. */
static gboolean
interrupts(BurinFolder *self, BurinNode *node, const BurinScope *child)
{
  BurinValue *output = burin_node_get_output(node, 0);
  gboolean takes = FALSE;
  gboolean gives = FALSE;

  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);

    takes |= input != NULL && is_in_child(self, burin_value_get_producer(input), child);
  }
  for (guint u = 0; output != NULL && u < burin_value_get_n_uses(output); u++)
    gives |= is_in_child(self, burin_value_get_uses(output)[u].node, child);
  return takes && gives;
}

/* The parent's loose nodes that interrupt @child, if there are some, and with them all those that
 * have no scope in their names. */
static GPtrArray *
dup_strays(BurinFolder *self, const BurinScope *child)
{
  GPtrArray *strays = g_ptr_array_new();
  guint n_interrupting = 0;

  for (guint i = 0; i < self->parent->nodes->len; i++) {
    BurinNode *node = self->parent->nodes->pdata[i];
    guint position = burin_list_find(self->scopes->nodes, node);

    if (self->scopes->of_node[position] != self->parent || !self->scopes->is_box[position])
      continue;

    gboolean is_between = interrupts(self, node, child);

    if (is_between || strchr(burin_node_get_name(node), '/') == NULL)
      g_ptr_array_add(strays, node);
    n_interrupting += is_between;
  }
  if (n_interrupting < 2)
    g_ptr_array_set_size(strays, 0);
  return strays;
}

static void
move_loose_nodes(BurinScopes *scopes, GPtrArray *nodes, const BurinScope *from, BurinScope *to)
{
  for (guint i = 0; i < nodes->len; i++) {
    BurinScope **scope = &scopes->of_node[burin_list_find(scopes->nodes, nodes->pdata[i])];

    *scope = *scope == from ? to : *scope;
  }
}

/* An optimiser names its fused nodes anew, so that they stand outside the scope of the layers that
 * they are part of. They are lent to that scope for a search, and stay if they join a layer. */
static gboolean
fold_with_strays(BurinFolder *outer, BurinScope *child)
{
  g_autoptr(GPtrArray) lent = dup_strays(outer, child);

  if (lent->len == 0)
    return FALSE;

  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) nodes = g_ptr_array_copy(child->nodes, NULL, NULL);
  BurinFolder folder = {.scopes = outer->scopes,
                        .parent = child,
                        .has_weights = outer->has_weights,
                        .used = used,
                        .lent = lent};

  g_ptr_array_extend(nodes, lent, NULL, NULL);
  move_loose_nodes(outer->scopes, lent, outer->parent, child);
  fold_found_layers(&folder, nodes);
  move_loose_nodes(outer->scopes, lent, child, outer->parent);
  return folder.n_folds > 0;
}

static gboolean
holds_group(const BurinScope *scope)
{
  for (guint i = 0; i < scope->children->len; i++)
    if (holds_group(scope->children->pdata[i]))
      return TRUE;
  return scope->kind == BURIN_SCOPE_GROUP;
}

/* Where all layers call one module, as those that share their weights do, its scope has a part of
 * each. Then the layers take their nodes out of the named scopes, but never out of a user's group.
 */
static void
fold_across_scopes(BurinFolder *self)
{
  if (holds_group(self->parent))
    return;
  self->breaks_scopes = TRUE;
  fold_found_layers(self, self->parent->nodes);
}

/* Returns whether it has made a fold. Inside a layer only names count, since the search would be
 * made anew for each layer. */
static gboolean
fold_within(BurinScopes *scopes, BurinScope *scope, gboolean has_weights, int n_folds_around)
{
  if (n_folds_around == MAX_NESTED_FOLDS)
    return FALSE;

  gboolean is_in_layer = n_folds_around > 0;
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  BurinFolder folder = {
      .scopes = scopes, .parent = scope, .has_weights = has_weights, .used = used};
  BurinScope *largest = find_largest_child(scope);

  burin_folder_fold_named_layers(&folder);
  for (int tower = 0;
       tower < MAX_TOWERS && !is_in_layer && count_units(scope, used) >= MIN_UNITS_TO_SEARCH;
       tower++) {
    g_autoptr(GPtrArray) nodes = dup_unused_nodes(&folder);
    guint n_folds = folder.n_folds;

    fold_found_layers(&folder, nodes);
    if (folder.n_folds == n_folds)
      break;
  }

  gboolean took_strays = folder.n_folds == 0 && !is_in_layer && largest != NULL &&
                         largest->kind == BURIN_SCOPE_NAMED && fold_with_strays(&folder, largest);
  gboolean has_inner = took_strays;

  for (guint i = 0; i < scope->children->len; i++) {
    BurinScope *child = scope->children->pdata[i];

    if (child->n_boxes > BURIN_MIN_FOLDED_BOXES && !(took_strays && child == largest))
      has_inner |= fold_within(scopes, child, has_weights,
                               n_folds_around + g_hash_table_contains(used, child));
  }
  if (!has_inner && folder.n_folds == 0 && !is_in_layer && largest != NULL)
    fold_across_scopes(&folder);
  return has_inner || folder.n_folds > 0;
}

void
burin_scopes_add_folds(BurinScopes *self)
{
  if (fold_within(self, burin_scopes_get_root(self), burin_node_flow_has_weights(self->flow), 0))
    burin_scopes_fill(self);
}
