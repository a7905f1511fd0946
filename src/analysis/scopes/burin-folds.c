/* Folds stacks of layers in a tree of scopes: first those that are scopes already, and then those
 * that only the structure shows. */
#include "analysis/scopes/burin-likeness.h"
#include "analysis/scopes/burin-repeats.h"
#include "analysis/scopes/burin-scopes-private.h"

#define MIN_SAVED 4 /* boxes that a fold has to hide */
#define LARGE_LAYER 16
#define MIN_UNITS_TO_SEARCH 4
#define MAX_TOWERS 4 /* stacks side by side, as for a picture and for its text */

/* The work on the children and the loose nodes of one scope. */
typedef struct {
  BurinScopes *scopes;
  BurinScope *parent;
  gboolean has_weights; /* the whole graph */
  guint n_folds;
  guint n_found;    /* layers that had no scope */
  GHashTable *used; /* the children and the loose nodes that are in a fold now */
  GPtrArray *lent;  /* see fold_with_strays(); or NULL */
} Folder;

static GPtrArray *
new_layers(void)
{
  return g_ptr_array_new_with_free_func((GDestroyNotify)burin_layer_free);
}

/* "blocks.2/conv", whose scope wraps one other, counts as "blocks.2". */
static char *
dup_without_digits(const char *label)
{
  GString *stem = g_string_new(NULL);

  for (; *label != '\0' && *label != '/'; label++)
    if (!g_ascii_isdigit(*label))
      g_string_append_c(stem, *label);
  return g_string_free(stem, FALSE);
}

/* "layers.3", or "layers.2 + layers.3", gives "layers". */
static char *
dup_stem(const char *label)
{
  gsize length = strcspn(label, "/+");

  while (length > 0 && label[length - 1] == ' ')
    length--;
  while (length > 0 && g_ascii_isdigit(label[length - 1]))
    length--;
  while (length > 0 && strchr("._- /", label[length - 1]) != NULL)
    length--;
  return length > 0 ? g_strndup(label, length) : g_strdup("layer");
}

/* The children of the parent that make up @layer, and how many loose nodes it has besides. */
static GPtrArray *
dup_parts(Folder *self, const BurinLayer *layer, guint *n_loose)
{
  GPtrArray *parts = g_ptr_array_new();

  *n_loose = 0;
  for (guint i = 0; i < layer->flow->boxes->len; i++) {
    const BurinFlowBox *box = burin_flow_box(layer->flow, i);
    BurinScope *child = burin_scopes_get_child_around(self->scopes, self->parent, box->position);

    *n_loose += child == NULL;
    if (g_hash_table_add(self->used, child != NULL ? (gpointer)child : box->node) && child != NULL)
      g_ptr_array_add(parts, child);
  }
  return parts;
}

static gboolean
have_same_stem(const BurinScope *a, const BurinScope *b)
{
  g_autofree char *first = dup_without_digits(a->label);
  g_autofree char *second = dup_without_digits(b->label);

  return g_str_equal(first, second);
}

/* The scope of @layer, which is made if need be. */
static BurinScope *
ensure_layer_scope(Folder *self, const BurinLayer *layer, guint index, gboolean *is_pair)
{
  guint n_loose;
  g_autoptr(GPtrArray) parts = dup_parts(self, layer, &n_loose);
  BurinScope *const *part = (BurinScope *const *)parts->pdata;

  *is_pair =
      layer->is_pair || (parts->len == 2 && n_loose == 0 && have_same_stem(part[0], part[1]));
  if (parts->len == 1 && n_loose == 0 && part[0]->kind != BURIN_SCOPE_GROUP)
    return part[0];

  char *label;

  if (*is_pair && parts->len == 2)
    label = g_strconcat(part[0]->label, " + ", part[1]->label, NULL);
  else if (layer->is_pair)
    label = g_strdup_printf("layer %u + layer %u", self->n_found, self->n_found + 1);
  else
    label = g_strdup_printf("layer %u", self->n_found);
  self->n_found += layer->is_pair ? 2 : 1;

  BurinScope *scope = burin_scopes_add(
      self->scopes, self->parent, n_loose == 0 ? BURIN_SCOPE_FOLDING : BURIN_SCOPE_FOUND,
      g_strdup_printf("%s//fold%u/%u", self->parent->key, self->n_folds, index), label);

  burin_scopes_wrap(self->scopes, scope, layer->nodes);
  return scope;
}

static guint
count_boxes(GPtrArray *layers)
{
  guint n = 0;

  for (guint i = 0; i < layers->len; i++)
    n += ((BurinLayer *)layers->pdata[i])->flow->boxes->len;
  return n;
}

/* Of the boxes that the parent had to begin with, those that are in @layers. */
static guint
count_kept(Folder *self, GPtrArray *layers)
{
  guint n = count_boxes(layers);

  for (guint i = 0; self->lent != NULL && i < self->lent->len; i++)
    n -= g_hash_table_contains(self->used, self->lent->pdata[i]);
  return self->n_folds == 0 ? n : 0;
}

static void
make_fold(Folder *self, GPtrArray *layers)
{
  g_autoptr(GPtrArray) scopes = g_ptr_array_new();
  BurinScope *fold = self->parent;
  gboolean is_pair = FALSE;

  for (guint i = 0; i < layers->len; i++)
    g_ptr_array_add(scopes, ensure_layer_scope(self, layers->pdata[i], i, &is_pair));

  /* A scope that holds nothing but the layers is their fold, so that no frame is drawn twice. */
  if (fold->parent == NULL || fold->kind != BURIN_SCOPE_NAMED || fold->layer >= 0 ||
      count_kept(self, layers) < fold->n_boxes) {
    fold = burin_scopes_add(self->scopes, self->parent, BURIN_SCOPE_FOLDING,
                            g_strdup_printf("%s//fold%u", self->parent->key, self->n_folds),
                            dup_stem(((BurinScope *)scopes->pdata[0])->label));
  }
  fold->repeats = TRUE;
  fold->of_pairs = is_pair;
  for (guint i = 0; i < layers->len; i++) {
    BurinScope *scope = scopes->pdata[i];

    scope->parent = fold;
    scope->layer = i;
    scope->variant = ((BurinLayer *)layers->pdata[i])->variant;
  }
  self->n_folds++;
}

/* Without names to vouch for them, two small ones that differ may be alike by chance. So may a few
 * nodes without weights, which in a model that has some are rather an unrolled loop over shapes. */
static gboolean
is_convincing(Folder *self, GPtrArray *layers)
{
  const BurinLayer *last = layers->pdata[layers->len - 1];

  if (layers->len == 2 && last->variant != 0 && last->flow->boxes->len < LARGE_LAYER)
    return FALSE;
  return burin_node_flow_has_weights(last->flow) ||
         (!self->has_weights && count_boxes(layers) >= 2 * LARGE_LAYER);
}

/* Of the layers from @from up to @to; an odd one at the end is left out. */
static GPtrArray *
dup_pairs(Folder *self, GPtrArray *layers, guint from, guint to)
{
  GPtrArray *pairs = new_layers();

  for (guint i = from; i + 1 < to; i += 2)
    g_ptr_array_add(
        pairs, burin_layer_new_pair(self->scopes->flow, layers->pdata[i], layers->pdata[i + 1]));
  return pairs;
}

/* @layers are alike, and each follows the one before. */
static void
fold_stack(Folder *self, GPtrArray *layers, gboolean are_named)
{
  if (layers->len < 2 || count_boxes(layers) / layers->len * (layers->len - 1) < MIN_SAVED)
    return;
  burin_layers_tell_apart(layers);
  if (!((BurinLayer *)layers->pdata[0])->is_pair && burin_layers_alternate(layers)) {
    g_autoptr(GPtrArray) pairs = dup_pairs(self, layers, 0, layers->len);

    fold_stack(self, pairs, are_named);
  } else if (are_named || is_convincing(self, layers)) {
    make_fold(self, layers);
  }
}

/* Where the layers from @from on cease to be like the one that is @period before them. */
static guint
find_end_of_likeness(GPtrArray *layers, guint from, guint period)
{
  guint to = MIN(from + period, layers->len);

  while (to < layers->len && burin_layers_are_alike(layers->pdata[to - period], layers->pdata[to]))
    to++;
  return to;
}

/* Each of @layers follows the one before. Folds the stretches that are alike, or that alternate. */
static void
fold_sequence(Folder *self, GPtrArray *layers, gboolean are_named)
{
  for (guint from = 0, to; from < layers->len; from = to) {
    g_autoptr(GPtrArray) stack = NULL;

    to = find_end_of_likeness(layers, from, 1);

    guint n_pairs = to == from + 1 ? (find_end_of_likeness(layers, from, 2) - from) / 2 : 0;

    if (n_pairs >= 2) {
      to = from + 2 * n_pairs;
      stack = dup_pairs(self, layers, from, to);
    } else {
      stack = g_ptr_array_new();
      for (guint i = from; i < to; i++)
        g_ptr_array_add(stack, layers->pdata[i]);
    }
    fold_stack(self, stack, are_named);
  }
}

/* @chain has the nodes of each layer, and NULL after each sequence of them. */
static void
fold_chain(Folder *self, GPtrArray *chain, gboolean are_named)
{
  g_autoptr(GPtrArray) layers = new_layers();

  for (guint i = 0; i < chain->len; i++) {
    if (chain->pdata[i] != NULL) {
      g_ptr_array_add(layers, burin_layer_new(self->scopes->flow, chain->pdata[i]));
      continue;
    }
    fold_sequence(self, layers, are_named);
    g_ptr_array_set_size(layers, 0);
  }
}

/* For each box of @flow, the number of the parent's child that holds it, or -1. @children gets
 * those children, numbered in the order of their last boxes. */
static int *
dup_units(Folder *self, const BurinNodeFlow *flow, GPtrArray *children)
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

/* For each child, the latest one that it reads; or -1 if loose nodes stand between the two. */
static int *
dup_predecessors(const BurinNodeFlow *flow, const int *units, int n_children)
{
  g_autofree int *after = g_new0(int, flow->boxes->len + 1); /* the latest child upstream + 1 */
  g_autofree int *indirect = g_new0(int, n_children + 1);
  int *direct = g_new0(int, n_children + 1);

  for (guint i = 0; i < flow->boxes->len; i++) {
    const BurinFlowBox *box = burin_flow_box(flow, i);
    int unit = units[i];

    after[i] = unit + 1;
    for (guint r = 0; r < box->n_reads; r++) {
      int producer = burin_flow_read(flow, box, r)->producer;

      if (producer >= 0 && unit < 0) {
        after[i] = MAX(after[i], after[producer]);
      } else if (producer >= 0 && after[producer] <= unit) {
        int *latest = units[producer] >= 0 ? &direct[unit] : &indirect[unit];
        *latest = MAX(*latest, after[producer]);
      }
    }
  }
  for (int unit = 0; unit < n_children; unit++)
    direct[unit] = direct[unit] > indirect[unit] ? direct[unit] - 1 : -1;
  return direct;
}

static gboolean
may_be_twins(const BurinScope *a, const BurinScope *b)
{
  return a->kind == BURIN_SCOPE_NAMED && b->kind == BURIN_SCOPE_NAMED && have_same_stem(a, b);
}

/* A quick way to pass over most scopes. */
static gboolean
may_have_twins(const BurinScope *scope)
{
  const GPtrArray *children = scope->children;

  for (guint i = 1; i < children->len; i++)
    if (i > MIN_UNITS_TO_SEARCH || may_be_twins(children->pdata[i - 1], children->pdata[i]))
      return TRUE;
  return FALSE;
}

static void
fold_named_layers(Folder *self)
{
  g_autoptr(BurinNodeFlow) flow = burin_node_flow_new_part(self->scopes->flow, self->parent->nodes);
  g_autoptr(GPtrArray) children = g_ptr_array_new();
  g_autofree int *units = dup_units(self, flow, children);
  int n = children->len;
  g_autofree int *previous = dup_predecessors(flow, units, n);
  g_autofree int *next = g_new0(int, n + 1);
  g_autoptr(GPtrArray) chain = g_ptr_array_new();

  for (int i = 0; i < n; i++) {
    if (previous[i] >= 0 && next[previous[i]] == 0 &&
        may_be_twins(children->pdata[previous[i]], children->pdata[i]))
      next[previous[i]] = i;
    else
      previous[i] = -1;
  }
  for (int first = 0; first < n; first++) {
    if (previous[first] >= 0 || next[first] == 0)
      continue;
    g_ptr_array_add(chain, ((BurinScope *)children->pdata[first])->nodes);
    for (int i = next[first]; i != 0; i = next[i])
      g_ptr_array_add(chain, ((BurinScope *)children->pdata[i])->nodes);
    g_ptr_array_add(chain, NULL);
  }
  fold_chain(self, chain, TRUE);
}

/* The parent's nodes that are in no fold yet. */
static GPtrArray *
dup_unused_nodes(Folder *self)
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

/* @nodes are boxes of the parent. */
static void
fold_found_layers(Folder *self, GPtrArray *nodes)
{
  if (nodes->len <= MIN_SAVED)
    return;

  g_autoptr(BurinNodeFlow) flow = burin_node_flow_new_part(self->scopes->flow, nodes);
  g_autoptr(GPtrArray) children = g_ptr_array_new();
  g_autofree int *units = dup_units(self, flow, children);
  int n_numbers;
  g_autofree int *layer_of = burin_find_repeats(flow, units, &n_numbers);
  g_autoptr(GPtrArray) chain = g_ptr_array_new_with_free_func(free_nodes);

  g_ptr_array_set_size(chain, n_numbers);
  for (guint i = 0; i < flow->boxes->len; i++) {
    if (layer_of[i] < 0)
      continue;
    if (chain->pdata[layer_of[i]] == NULL)
      chain->pdata[layer_of[i]] = g_ptr_array_new();
    g_ptr_array_add(chain->pdata[layer_of[i]], burin_flow_box(flow, i)->node);
  }
  fold_chain(self, chain, FALSE);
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
is_in_child(Folder *self, BurinNode *node, const BurinScope *child)
{
  int position = node != NULL ? burin_list_find(self->scopes->nodes, node) : -1;
  const BurinScope *scope = position >= 0 ? self->scopes->of_node[position] : NULL;

  while (scope != NULL && scope != child)
    scope = scope->parent;
  return scope != NULL;
}

/* Whether the node takes from @child and gives back to it. */
static gboolean
interrupts(Folder *self, BurinNode *node, const BurinScope *child)
{
  BurinValue *input = burin_node_get_input(node, 0);
  BurinValue *output = burin_node_get_output(node, 0);
  gboolean gives = FALSE;

  for (guint u = 0; output != NULL && u < burin_value_get_n_uses(output); u++)
    gives |= is_in_child(self, burin_value_get_uses(output)[u].node, child);
  return gives && input != NULL && is_in_child(self, burin_value_get_producer(input), child);
}

/* The parent's loose nodes that have no scope in their names, if some of them interrupt @child. */
static GPtrArray *
dup_strays(Folder *self, const BurinScope *child)
{
  GPtrArray *strays = g_ptr_array_new();
  guint n_interrupting = 0;

  for (guint i = 0; i < self->parent->nodes->len; i++) {
    BurinNode *node = self->parent->nodes->pdata[i];
    guint position = burin_list_find(self->scopes->nodes, node);

    if (self->scopes->of_node[position] == self->parent && self->scopes->is_box[position] &&
        strchr(burin_node_get_name(node), '/') == NULL) {
      g_ptr_array_add(strays, node);
      n_interrupting += interrupts(self, node, child);
    }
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
fold_with_strays(Folder *outer, BurinScope *child)
{
  g_autoptr(GPtrArray) lent = dup_strays(outer, child);

  if (lent->len == 0)
    return FALSE;

  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) nodes = g_ptr_array_copy(child->nodes, NULL, NULL);
  Folder folder = {.scopes = outer->scopes,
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

/* Inside a layer only names count, since the search would be made anew for each layer. */
static void
fold_within(BurinScopes *scopes, BurinScope *scope, gboolean has_weights, gboolean is_in_layer)
{
  g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
  Folder folder = {.scopes = scopes, .parent = scope, .has_weights = has_weights, .used = used};
  BurinScope *largest = find_largest_child(scope);

  if (may_have_twins(scope))
    fold_named_layers(&folder);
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

  for (guint i = 0; i < scope->children->len; i++) {
    BurinScope *child = scope->children->pdata[i];

    if (child->n_boxes > MIN_SAVED && !(took_strays && child == largest))
      fold_within(scopes, child, has_weights, is_in_layer || g_hash_table_contains(used, child));
  }
}

void
burin_scopes_add_folds(BurinScopes *self)
{
  fold_within(self, burin_scopes_get_root(self), burin_node_flow_has_weights(self->flow), FALSE);
  burin_scopes_fill(self);
}
