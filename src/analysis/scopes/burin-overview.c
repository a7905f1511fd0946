/* Decides what the first view of a graph shows: which loose nodes are gathered into one box, and
 * which scopes are open. With folds, that view is made to fit a page. */
#include "analysis/scopes/burin-scopes-private.h"

#define SMALL_GRAPH 200 /* opens in full, unless it has folds */
#define LONG_RUN 10     /* of loose nodes between scopes; it becomes a scope itself */
#define SHORT_RUN 3     /* the same where room is short */
#define MAX_LOOSE_NODES 40
#define SMALL_LAYER 40 /* shows all its nodes when its fold is opened */

#define MAX_FOLDS_ON_PAGE 6
#define ALL_CHILDREN G_MAXINT

#define scope_at(scopes, i) ((BurinScope *)(scopes)->pdata[i])

static BurinScope *
add_run(BurinScopes *self, BurinScope *parent, BurinScopeKind kind, guint number, BurinNode *first,
        BurinNode *last)
{
  return burin_scopes_add(
      self, parent, kind, g_strdup_printf("%s//%u", parent->key, number),
      g_strdup_printf("%s … %s", burin_node_get_op_type(first), burin_node_get_op_type(last)));
}

/* Masks and position tables are computed loose, just before the layers. As one box, they do not
 * push the architecture off the screen. */
static void
gather_long_runs(BurinScopes *self, const guint8 *holds_fold)
{
  guint n = burin_list_length(self->nodes);
  g_autofree guint *n_runs = g_new0(guint, self->all->len);

  for (guint from = 0, to; from < n; from = to) {
    BurinScope *scope = self->of_node[from];
    guint n_boxes = 0;
    guint last = from;

    to = from + 1;
    if (!self->is_box[from] || scope->children->len < 2 || holds_fold[scope->index] ||
        scope->kind != BURIN_SCOPE_NAMED)
      continue;
    for (to = from; to < n && (!self->is_box[to] || self->of_node[to] == scope); to++) {
      n_boxes += self->is_box[to];
      last = self->is_box[to] ? to : last;
    }
    if (n_boxes < LONG_RUN)
      continue;

    BurinScope *run = add_run(self, scope, BURIN_SCOPE_FOUND, n_runs[scope->index]++,
                              burin_list_at(self->nodes, from), burin_list_at(self->nodes, last));

    for (guint i = from; i <= last; i++)
      if (self->of_node[i] == scope)
        self->of_node[i] = run;
  }
}

/* The other nodes of @scope, sorted by the last of its @staying children that they depend on. So no
 * edge leads back into an earlier stage. */
static GPtrArray *
dup_stages(BurinScopes *self, const BurinScope *scope, const BurinNodeFlow *flow,
           GHashTable *staying)
{
  int n = flow->boxes->len;
  GPtrArray *stages = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  g_autofree int *stage_of = g_new0(int, n + 1);
  g_autofree int *stage_of_child = g_new0(int, self->all->len);

  g_ptr_array_add(stages, g_ptr_array_new());
  for (int i = 0; i < n; i++) {
    const BurinFlowBox *box = burin_flow_box(flow, i);
    const BurinScope *child = burin_scopes_get_child_around(self, scope, box->position);

    for (guint r = 0; r < box->n_reads; r++)
      if (burin_flow_read(flow, box, r)->producer >= 0)
        stage_of[i] = MAX(stage_of[i], stage_of[burin_flow_read(flow, box, r)->producer]);
    if (child == NULL)
      continue;

    int *own = &stage_of_child[child->index];

    if ((*own == 0 || stage_of[i] > *own) && g_hash_table_contains(staying, child)) {
      *own = stages->len;
      g_ptr_array_add(stages, g_ptr_array_new());
    }
    stage_of[i] = *own = MAX(*own, stage_of[i]);
  }
  for (int i = 0; i < n; i++) {
    const BurinFlowBox *box = burin_flow_box(flow, i);
    const BurinScope *child = burin_scopes_get_child_around(self, scope, box->position);

    if (child == NULL)
      g_ptr_array_add(stages->pdata[stage_of[i]], box->node);
    else if (!g_hash_table_contains(staying, child))
      g_ptr_array_add(stages->pdata[stage_of_child[child->index]], box->node);
  }
  return stages;
}

static gboolean
is_one_child(BurinScopes *self, const BurinScope *scope, GPtrArray *nodes)
{
  const BurinScope *child =
      burin_scopes_get_child_around(self, scope, burin_list_find(self->nodes, nodes->pdata[0]));

  return child != NULL && child->n_boxes == nodes->len;
}

static int
compare_sizes(gconstpointer a, gconstpointer b)
{
  return (int)(*(BurinScope *const *)b)->n_boxes - (int)(*(BurinScope *const *)a)->n_boxes;
}

/* All its children; or where room is short, the user's groups and the @most largest with folds. */
static GHashTable *
dup_staying_children(const BurinScope *scope, const guint8 *holds_fold, int most)
{
  GHashTable *staying = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) children = g_ptr_array_copy(scope->children, NULL, NULL);
  int n_folds = 0;

  g_ptr_array_sort(children, compare_sizes);
  for (guint i = 0; i < children->len; i++) {
    BurinScope *child = children->pdata[i];

    if (most == ALL_CHILDREN || child->kind == BURIN_SCOPE_GROUP ||
        (holds_fold[child->index] && n_folds++ < most))
      g_hash_table_add(staying, child);
  }
  return staying;
}

static void
gather_stages(BurinScopes *self, BurinScope *scope, const BurinNodeFlow *flow,
              const guint8 *holds_fold, int most, guint *n_runs)
{
  gboolean is_tight = most != ALL_CHILDREN;
  g_autoptr(GHashTable) staying = dup_staying_children(scope, holds_fold, most);
  g_autoptr(GPtrArray) stages = dup_stages(self, scope, flow, staying);
  gboolean is_large = burin_scopes_get_root(self)->n_boxes > SMALL_GRAPH;

  for (guint i = 0; i < stages->len; i++) {
    GPtrArray *nodes = stages->pdata[i];

    if (nodes->len < (is_tight ? SHORT_RUN : LONG_RUN) || is_one_child(self, scope, nodes))
      continue;
    burin_scopes_wrap(self,
                      add_run(self, scope,
                              is_large && !is_tight ? BURIN_SCOPE_FOUND : BURIN_SCOPE_FOLDING,
                              (*n_runs)++, nodes->pdata[0], nodes->pdata[nodes->len - 1]),
                      nodes);
  }
}

/* Gives the contents of the runs from @first_run on back to @scope. */
static void
scatter_runs(BurinScopes *self, BurinScope *scope, const BurinNodeFlow *flow, guint first_run)
{
  for (guint i = 0; i < flow->boxes->len; i++)
    if (self->of_node[burin_flow_box(flow, i)->position]->index >= first_run)
      self->of_node[burin_flow_box(flow, i)->position] = scope;
  for (guint i = 0; i < scope->children->len; i++)
    scope_at(scope->children, i)->parent = scope;
}

/* By index: whether the scope is a fold or has one inside. */
static guint8 *
dup_fold_holders(BurinScopes *self)
{
  guint8 *holds = g_new0(guint8, self->all->len);

  for (guint i = 0; i < self->all->len; i++)
    if (scope_at(self->all, i)->repeats)
      for (const BurinScope *scope = self->all->pdata[i]; scope != NULL; scope = scope->parent)
        holds[scope->index] = TRUE;
  return holds;
}

/* Gathers what lies around the folds in @scope, tightly if that is needed to fit the page. If
 * @is_in_sight, it then opens the scope if it fits. The largest scopes have the first turn. */
static void
make_way_to_folds(BurinScopes *self, BurinScope *scope, const guint8 *holds_fold,
                  gboolean is_in_sight)
{
  if (!holds_fold[scope->index] || scope->repeats)
    return;

  g_autoptr(BurinNodeFlow) part =
      scope->parent != NULL ? burin_node_flow_new_part(self->flow, scope->nodes) : NULL;
  const BurinNodeFlow *flow = part != NULL ? part : self->flow;
  g_autoptr(GPtrArray) children = g_ptr_array_copy(scope->children, NULL, NULL);
  const BurinScope *top = is_in_sight ? burin_scopes_get_root(self) : scope;
  const BurinNodeFlow *top_flow = is_in_sight ? self->flow : flow;
  guint first_run = self->all->len;
  guint n_runs = 0;

  scope->opens_folded = TRUE;
  gather_stages(self, scope, flow, holds_fold, ALL_CHILDREN, &n_runs);

  gboolean fits = burin_scopes_fit_page(self, top, top_flow, FALSE);

  for (int most = MAX_FOLDS_ON_PAGE; !fits && most > 0; most--) {
    scatter_runs(self, scope, flow, first_run);
    gather_stages(self, scope, flow, holds_fold, most, &n_runs);
    fits = burin_scopes_fit_page(self, top, top_flow, FALSE);
  }
  scope->opens_folded = scope->parent == NULL || (is_in_sight && fits);
  g_ptr_array_sort(children, compare_sizes);
  for (guint i = 0; i < children->len; i++)
    make_way_to_folds(self, children->pdata[i], holds_fold,
                      scope->opens_folded && scope_at(children, i)->parent == scope);
}

static gboolean
is_numbered(const BurinScope *scope)
{
  return scope->label[0] != '\0' && g_ascii_isdigit(scope->label[strlen(scope->label) - 1]);
}

static void
count_in_children(const BurinScope *scope, guint *in_children, guint *in_numbered)
{
  for (guint i = 0; i < scope->children->len; i++) {
    const BurinScope *child = scope->children->pdata[i];

    if (child->kind == BURIN_SCOPE_FOLDING) {
      count_in_children(child, in_children, in_numbered);
      continue;
    }
    *in_children += child->n_boxes;
    *in_numbered += is_numbered(child) ? child->n_boxes : 0;
  }
}

/* Without folds, a scope opens if it is a stack of numbered layers, or most of the model. */
static void
choose_open_scopes(BurinScope *scope, guint total)
{
  guint in_children = 0;
  guint in_numbered = 0;

  count_in_children(scope, &in_children, &in_numbered);

  gboolean stack = in_numbered * 10 >= scope->n_boxes * 7 && scope->n_boxes * 25 > total;
  gboolean dominates = scope->n_boxes * 10 > total * 6;

  scope->opens = total <= SMALL_GRAPH || scope->parent == NULL ||
                 scope->kind == BURIN_SCOPE_FOLDING ||
                 ((stack || dominates) && scope->n_boxes - in_children <= MAX_LOOSE_NODES);
  for (guint i = 0; scope->opens && i < scope->children->len; i++)
    choose_open_scopes(scope->children->pdata[i], total);
}

static void
open_small_layer(BurinScope *scope)
{
  scope->opens_folded = !scope->repeats;
  for (guint i = 0; i < scope->children->len; i++)
    open_small_layer(scope->children->pdata[i]);
}

void
burin_scopes_plan_overview(BurinScopes *self)
{
  BurinScope *root = burin_scopes_get_root(self);
  g_autofree guint8 *holds_fold = dup_fold_holders(self);
  guint n_scopes = self->all->len;

  if (root->n_boxes > SMALL_GRAPH)
    gather_long_runs(self, holds_fold);
  make_way_to_folds(self, root, holds_fold, TRUE);
  if (burin_scopes_place_constants(self) || self->all->len > n_scopes)
    burin_scopes_fill(self);
  choose_open_scopes(root, root->n_boxes);
  for (guint i = 0; i < self->all->len; i++) {
    BurinScope *scope = self->all->pdata[i];

    if (scope->kind == BURIN_SCOPE_GROUP)
      scope->opens = scope->opens_folded = TRUE;
    if (!holds_fold[root->index])
      scope->opens_folded = scope->opens;
    else if (scope->layer >= 0 && scope->n_boxes <= SMALL_LAYER)
      open_small_layer(scope);
    else if (scope->layer >= 0)
      scope->opens_folded = TRUE;
  }
}
