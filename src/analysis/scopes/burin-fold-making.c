/* Turns sequences of layers into folds: it picks the stretches that are alike, and gives each layer
 * a scope and a label. */
#include "analysis/scopes/burin-folder.h"
#include "analysis/scopes/burin-likeness.h"

#define LARGE_LAYER 16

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
dup_parts(BurinFolder *self, const BurinLayer *layer, guint *n_loose)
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

gboolean
burin_scopes_have_same_stem(const BurinScope *a, const BurinScope *b)
{
  g_autofree char *first = dup_without_digits(a->label);
  g_autofree char *second = dup_without_digits(b->label);

  return g_str_equal(first, second);
}

/* The one module that most of @layer comes from, be it a child or too small to be one; or NULL. */
static const char *
find_main_name(BurinFolder *self, const BurinLayer *layer)
{
  g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);

  for (guint i = 0; i < layer->flow->boxes->len; i++) {
    guint position = burin_flow_box(layer->flow, i)->position;
    const BurinScope *child = burin_scopes_get_child_around(self->scopes, self->parent, position);
    const char *name = child != NULL ? child->label : self->scopes->captions[position];

    if (name == NULL || strpbrk(name, "0123456789") == NULL ||
        (child != NULL && child->kind != BURIN_SCOPE_NAMED))
      continue;

    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) + 1;

    if (3 * count > 2 * layer->flow->boxes->len)
      return name;
    g_hash_table_insert(counts, (char *)name, GUINT_TO_POINTER(count));
  }
  return NULL;
}

/* A layer without a name has its place in the fold for one. */
static char *
dup_layer_label(BurinFolder *self, const BurinLayer *layer, guint index, GPtrArray *parts,
                gboolean is_pair)
{
  BurinScope *const *part = (BurinScope *const *)parts->pdata;
  const char *name = find_main_name(self, layer);

  if (is_pair && parts->len == 2)
    return g_strconcat(part[0]->label, BURIN_PAIR_SIGN, part[1]->label, NULL);
  if (is_pair)
    return g_strdup_printf("layer %u" BURIN_PAIR_SIGN "layer %u", 2 * index, 2 * index + 1);
  return name != NULL ? g_strdup(name) : g_strdup_printf("layer %u", index);
}

/* The scope of @layer, which is made if need be. A numbered scope takes its strays back in. */
static BurinScope *
ensure_layer_scope(BurinFolder *self, const BurinLayer *layer, guint index, gboolean *is_pair)
{
  guint n_loose;
  g_autoptr(GPtrArray) parts = dup_parts(self, layer, &n_loose);
  BurinScope *const *part = (BurinScope *const *)parts->pdata;
  BurinScope *scope;

  *is_pair = layer->is_pair ||
             (parts->len == 2 && n_loose == 0 && burin_scopes_have_same_stem(part[0], part[1]));
  if (parts->len == 1 && !*is_pair && part[0]->kind == BURIN_SCOPE_NAMED &&
      (n_loose == 0 || (self->lent != NULL && strpbrk(part[0]->label, "0123456789") != NULL)))
    scope = part[0];
  else
    scope = burin_scopes_add(
        self->scopes, self->parent, n_loose == 0 ? BURIN_SCOPE_FOLDING : BURIN_SCOPE_FOUND,
        g_strdup_printf("%s//fold%u/%u", self->parent->key, self->n_folds, index),
        dup_layer_label(self, layer, index, parts, *is_pair));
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
count_kept(BurinFolder *self, GPtrArray *layers)
{
  guint n = count_boxes(layers);

  for (guint i = 0; self->lent != NULL && i < self->lent->len; i++)
    n -= g_hash_table_contains(self->used, self->lent->pdata[i]);
  return self->n_folds == 0 ? n : 0;
}

static void
make_fold(BurinFolder *self, GPtrArray *layers)
{
  g_autoptr(GPtrArray) scopes = g_ptr_array_new();
  BurinScope *fold = self->parent;
  gboolean is_pair = FALSE;

  for (guint i = 0; self->breaks_scopes && i < layers->len; i++) {
    const BurinNodeFlow *flow = ((BurinLayer *)layers->pdata[i])->flow;

    for (guint b = 0; b < flow->boxes->len; b++)
      self->scopes->of_node[burin_flow_box(flow, b)->position] = self->parent;
  }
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

/* Without names to vouch for them, small layers that mostly differ may be alike by chance. So may a
 * few nodes without weights, which in a model that has some are rather an unrolled loop over
 * shapes. */
static gboolean
is_convincing(BurinFolder *self, GPtrArray *layers)
{
  const BurinLayer *last = layers->pdata[layers->len - 1];
  guint n_same = 0;

  for (guint i = 0; i < layers->len; i++)
    n_same += ((BurinLayer *)layers->pdata[i])->variant == 0;
  if (n_same < MAX(2, layers->len / 3) && last->flow->boxes->len < LARGE_LAYER)
    return FALSE;
  return burin_node_flow_has_weights(last->flow) ||
         (!self->has_weights && count_boxes(layers) >= 2 * LARGE_LAYER);
}

/* Of the layers from @from up to @to; an odd one at the end is left out. */
static GPtrArray *
dup_pairs(BurinFolder *self, GPtrArray *layers, guint from, guint to)
{
  GPtrArray *pairs = new_layers();

  for (guint i = from; i + 1 < to; i += 2)
    g_ptr_array_add(
        pairs, burin_layer_new_pair(self->scopes->flow, layers->pdata[i], layers->pdata[i + 1]));
  return pairs;
}

/* @layers are alike, and each follows the one before. */
static void
fold_stack(BurinFolder *self, GPtrArray *layers, gboolean are_named)
{
  if (layers->len < 2 ||
      count_boxes(layers) / layers->len * (layers->len - 1) < BURIN_MIN_FOLDED_BOXES)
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
fold_sequence(BurinFolder *self, GPtrArray *layers, gboolean are_named)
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

void
burin_folder_fold_chain(BurinFolder *self, GPtrArray *chain, gboolean are_named)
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
