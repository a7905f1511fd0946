/* Guesses how large a view will be drawn, by ranking its boxes as the layout will. The guess needs
 * no types and no fonts, so that the outline, the canvas and every export agree on what is open. */
#include "analysis/scopes/burin-scopes-private.h"

/* Of a page of 1,600 by 2,200 pixels, this leaves room for the inputs, the outputs and the legend.
 */
#define PAGE_WIDTH 1450
#define PAGE_HEIGHT 1930

/* Each with its edge and that edge's label. */
#define NODE_WIDTH 220
#define NODE_HEIGHT 70
#define ROW_HEIGHT 18
#define MAX_ROWS 8
#define SCOPE_WIDTH 320
#define SCOPE_HEIGHT 116
#define FOLD_HEIGHT 172
#define FRAME_MARGIN 70
#define BRANCH_HEIGHT 45 /* more for a rank that has several edges */
#define MAX_RANKS (PAGE_HEIGHT / NODE_HEIGHT)

typedef struct {
  int width, height;
} Extent;

static const Extent too_large = {PAGE_WIDTH + 1, PAGE_HEIGHT + 1};

static Extent estimate_contents(BurinScopes *self, const BurinScope *scope,
                                const BurinNodeFlow *flow, gboolean in_full);

static Extent
estimate_node(const BurinFlowBox *box)
{
  int n_constants = MAX(0, (int)burin_node_get_n_inputs(box->node) - (int)box->n_reads);
  int n_attributes = MIN(burin_node_get_n_attributes(box->node), MAX_ROWS / 2);

  return (Extent){NODE_WIDTH, NODE_HEIGHT + ROW_HEIGHT * MIN(n_constants + n_attributes, MAX_ROWS)};
}

static Extent
estimate_scope(BurinScopes *self, const BurinScope *scope, gboolean in_full)
{
  if (!in_full && !scope->opens_folded)
    return (Extent){SCOPE_WIDTH, scope->repeats ? FOLD_HEIGHT : SCOPE_HEIGHT};

  g_autoptr(BurinNodeFlow) flow = burin_node_flow_new_part(self->flow, scope->nodes);
  Extent inner = estimate_contents(self, scope, flow, in_full);

  return (Extent){inner.width + FRAME_MARGIN, inner.height + FRAME_MARGIN};
}

/* For each box of @flow, the last box of the child of @scope that it is in, or else itself. */
static int *
dup_leaders(BurinScopes *self, const BurinScope *scope, const BurinNodeFlow *flow)
{
  int *leaders = g_new0(int, flow->boxes->len + 1);
  g_autofree int *of_child = g_new0(int, self->all->len); /* + 1 */

  for (int i = flow->boxes->len - 1; i >= 0; i--) {
    const BurinScope *child =
        burin_scopes_get_child_around(self, scope, burin_flow_box(flow, i)->position);

    if (child != NULL && of_child[child->index] == 0)
      of_child[child->index] = i + 1;
    leaders[i] = child != NULL ? of_child[child->index] - 1 : i;
  }
  return leaders;
}

static Extent
estimate_contents(BurinScopes *self, const BurinScope *scope, const BurinNodeFlow *flow,
                  gboolean in_full)
{
  int n = flow->boxes->len;
  g_autofree int *leaders = dup_leaders(self, scope, flow);
  g_autofree int *ranks = g_new0(int, n + 1);               /* by leader, from the end */
  g_autofree guint8 *leaves = g_new0(guint8, n + 1);        /* by box: an edge from it is on view */
  g_autofree guint8 *reads_outside = g_new0(guint8, n + 1); /* by leader */
  Extent rows[MAX_RANKS] = {0};
  int n_edges[MAX_RANKS] = {0};
  Extent total = {0, 0};

  for (int i = n - 1; i >= 0; i--) {
    const BurinFlowBox *box = burin_flow_box(flow, i);

    for (guint r = 0; r < box->n_reads; r++) {
      int producer = burin_flow_read(flow, box, r)->producer;

      reads_outside[leaders[i]] |= producer < 0;
      if (producer < 0 || leaders[producer] == leaders[i])
        continue;
      ranks[leaders[producer]] = MAX(ranks[leaders[producer]], ranks[leaders[i]] + 1);
      leaves[producer] = TRUE;
    }
  }
  for (int i = 0; i < n; i++) {
    if (ranks[leaders[i]] >= MAX_RANKS || rows[ranks[leaders[i]]].width > PAGE_WIDTH)
      return too_large;
    n_edges[ranks[leaders[i]]] += leaves[i] + reads_outside[i];
    if (leaders[i] != i)
      continue;

    const BurinFlowBox *box = burin_flow_box(flow, i);
    const BurinScope *child = burin_scopes_get_child_around(self, scope, box->position);
    Extent own = child != NULL ? estimate_scope(self, child, in_full) : estimate_node(box);

    rows[ranks[i]].width += own.width;
    rows[ranks[i]].height = MAX(rows[ranks[i]].height, own.height);
  }
  for (int rank = 0; rank < MAX_RANKS; rank++) {
    total.width = MAX(total.width, rows[rank].width);
    total.height += rows[rank].height + (n_edges[rank] > 1 ? BRANCH_HEIGHT : 0);
  }
  return total;
}

gboolean
burin_scopes_fit_page(BurinScopes *self, const BurinScope *scope, const BurinNodeFlow *flow,
                      gboolean in_full)
{
  if (in_full && flow->boxes->len > MAX_RANKS * (PAGE_WIDTH / NODE_WIDTH + 1))
    return FALSE;

  Extent extent = estimate_contents(self, scope, flow, in_full);

  return extent.width <= PAGE_WIDTH && extent.height <= PAGE_HEIGHT;
}
