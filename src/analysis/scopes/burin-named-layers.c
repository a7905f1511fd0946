/* Finds the children of a scope that are layers by their names, and of which each feeds the next.
 */
#include "analysis/scopes/burin-folder.h"

#define FEW_CHILDREN 4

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
  return a->kind == BURIN_SCOPE_NAMED && b->kind == BURIN_SCOPE_NAMED &&
         burin_scopes_have_same_stem(a, b);
}

/* A quick way to pass over most scopes. */
static gboolean
may_have_twins(const BurinScope *scope)
{
  const GPtrArray *children = scope->children;

  for (guint i = 1; i < children->len; i++)
    if (i > FEW_CHILDREN || may_be_twins(children->pdata[i - 1], children->pdata[i]))
      return TRUE;
  return FALSE;
}

void
burin_folder_fold_named_layers(BurinFolder *self)
{
  if (!may_have_twins(self->parent))
    return;

  g_autoptr(BurinNodeFlow) flow = burin_node_flow_new_part(self->scopes->flow, self->parent->nodes);
  g_autoptr(GPtrArray) children = g_ptr_array_new();
  g_autofree int *units = burin_folder_dup_units(self, flow, children);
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
  burin_folder_fold_chain(self, chain, TRUE);
}
