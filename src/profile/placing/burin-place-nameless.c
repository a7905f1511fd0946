/* Pairs the kernels that have no name with their nodes in the optimised graph, which the runtime
 * saves in another order than it runs them. */

#include "profile/placing/burin-placing.h"

/* The site that computes the first result of a node of the optimised graph, or NULL. */
static const BurinSite *
find_site(BurinPlacing *self, BurinNode *own)
{
  const BurinWire *wire = burin_placing_find_wire(self, burin_node_get_output(own, 0));
  return wire != NULL ? wire->producer : NULL;
}

static gboolean
reads_first_input_of(BurinPlacing *self, BurinNode *own, const BurinSite *site)
{
  return site->inputs->len > 0 &&
         burin_placing_find_wire(self, burin_node_get_input(own, 0)) == site->inputs->pdata[0];
}

static gboolean
reads_from_any(BurinNode *node, GHashTable *producers)
{
  for (guint i = 0; i < burin_node_get_n_inputs(node); i++) {
    BurinValue *input = burin_node_get_input(node, i);
    if (input != NULL && g_hash_table_contains(producers, burin_value_get_producer(input)))
      return TRUE;
  }
  return FALSE;
}

/* @waiting holds the nodes that have not run yet. @numbered is the site of the kernel's number. */
static int
rate_pair(BurinPlacing *self, const BurinLoggedKernel *kernel, BurinNode *own,
          const BurinSite *numbered, GHashTable *waiting)
{
  enum { FITS_SIZES = 1, SHARES_INPUT = 2, IS_OF_NO_OTHER = 4, CAN_RUN = 8, SHARES_RESULT = 16 };
  const BurinSite *site = find_site(self, own);
  if (site != NULL && site == numbered)
    return SHARES_RESULT;

  if (reads_from_any(own, waiting))
    return 0;

  int rating = CAN_RUN;
  if (site == NULL || site->node_index < 0 || !g_str_equal(site->op_type, kernel->op_type))
    rating |= IS_OF_NO_OTHER;
  if (numbered != NULL && reads_first_input_of(self, own, numbered))
    rating |= SHARES_INPUT;

  gboolean fits = site == NULL || burin_wire_is_seen_by(site->outputs->pdata[0], kernel);
  for (guint i = 0; i < burin_node_get_n_inputs(own); i++) {
    const BurinWire *wire = burin_placing_find_wire(self, burin_node_get_input(own, i));
    fits = fits && (wire == NULL || wire->is_static || burin_wire_is_seen_by(wire, kernel));
  }
  return fits ? rating | FITS_SIZES : rating;
}

static const BurinSite *
find_numbered_site(BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  GPtrArray *sites = burin_flat_graph_look_up(self->flat->sites_by_name, kernel->name);
  for (guint i = 0; sites != NULL && i < sites->len; i++)
    if (burin_site_runs_unchanged_as(sites->pdata[i], kernel))
      return sites->pdata[i];
  return NULL;
}

static gboolean
has_nameless_node(const BurinLoggedKernel *kernel)
{
  /* A log that was made of the graph itself has no numbers, and its pairs are right. */
  return kernel->own != NULL && burin_node_get_name(kernel->own)[0] == '\0' &&
         kernel->node_index >= 0;
}

static GPtrArray *
dup_best_rated(BurinPlacing *self, const BurinLoggedKernel *kernel, GPtrArray *nodes,
               GHashTable *waiting)
{
  const BurinSite *numbered = find_numbered_site(self, kernel);
  GPtrArray *best = g_ptr_array_new();
  int best_rating = 0;

  for (guint i = 0; i < nodes->len; i++) {
    int rating = rate_pair(self, kernel, nodes->pdata[i], numbered, waiting);
    if (rating > best_rating)
      g_ptr_array_set_size(best, 0);
    if (rating >= best_rating)
      g_ptr_array_add(best, nodes->pdata[i]);
    best_rating = MAX(rating, best_rating);
  }
  return best;
}

/* Takes the kernel's node out of @nodes. @doubted holds those whose pairing is a guess. */
static void
pair_kernel(BurinPlacing *self, BurinLoggedKernel *kernel, GPtrArray *nodes, GHashTable *waiting,
            GHashTable *doubted)
{
  g_autoptr(GPtrArray) best = dup_best_rated(self, kernel, nodes, waiting);

  kernel->own = best->pdata[0];
  g_ptr_array_remove(nodes, kernel->own);
  for (guint i = 0; i < best->len && best->len > 1; i++)
    g_hash_table_add(doubted, best->pdata[i]);
  /* The choice between look-alikes also decides what runs after them. */
  if (find_numbered_site(self, kernel) == NULL && reads_from_any(kernel->own, doubted))
    g_hash_table_add(doubted, kernel->own);
  kernel->is_guess = g_hash_table_contains(doubted, kernel->own);
}

void
burin_placing_pair_nameless(BurinPlacing *self)
{
  g_autoptr(GHashTable) waiting = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) doubted = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) by_op_type =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);

  for (guint i = 0; i < self->kernels->len; i++) {
    BurinLoggedKernel *kernel = self->kernels->pdata[i];
    if (kernel->own != NULL)
      g_hash_table_add(waiting, kernel->own);
    if (!has_nameless_node(kernel))
      continue;
    if (!g_hash_table_contains(by_op_type, kernel->op_type))
      g_hash_table_insert(by_op_type, kernel->op_type, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(by_op_type, kernel->op_type), kernel->own);
  }
  for (guint i = 0; i < self->kernels->len; i++) {
    BurinLoggedKernel *kernel = self->kernels->pdata[i];
    if (has_nameless_node(kernel)) {
      GPtrArray *nodes = g_hash_table_lookup(by_op_type, kernel->op_type);
      pair_kernel(self, kernel, nodes, waiting, doubted);
    }
    g_hash_table_remove(waiting, kernel->own);
  }
}
