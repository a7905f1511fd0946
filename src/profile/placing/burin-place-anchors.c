/* Gives kernels their first sites: by the values that they write, or else by their names. */

#include "profile/placing/burin-placing.h"

/* A value that the optimised graph still has lies between kernels, and never inside one. */
static void
mark_kept_wires(BurinPlacing *self, BurinNode *own)
{
  for (guint i = 0; i < burin_node_get_n_outputs(own); i++) {
    BurinWire *wire = burin_placing_find_wire(self, burin_node_get_output(own, i));
    if (wire != NULL)
      wire->is_kept = TRUE;
  }
}

/* The site that computes it, behind any that only hand it on; or NULL. */
static BurinSite *
find_origin(const BurinWire *wire, const BurinLoggedKernel *kernel)
{
  BurinSite *site = wire != NULL ? wire->producer : NULL;
  while (site != NULL && site->is_transparent && !g_str_equal(site->op_type, kernel->op_type)) {
    gboolean joins_branches = burin_node_is(site->node, "If") && site->inputs->len > 1;
    site = site->inputs->len > 0 && !joins_branches ? burin_site_get_source(site, 0) : NULL;
  }
  return site;
}

/* An added Transpose or Cast may write a value of the model too: the one that it converts. */
static gboolean
can_be_rearranged(const BurinSite *site, const BurinLoggedKernel *kernel)
{
  return site->kernel == NULL &&
         (burin_fusion_find(kernel->op_type, site->op_type) != NULL ||
          burin_site_may_be_expanded(site) ||
          burin_word_is_among(site->op_type, "Transpose Reshape Squeeze Unsqueeze Flatten"));
}

static void
anchor_by_outputs(BurinPlacing *self, BurinLoggedKernel *kernel, gboolean may_be_added)
{
  for (guint i = 0; i < burin_node_get_n_outputs(kernel->own); i++) {
    BurinWire *wire = burin_placing_find_wire(self, burin_node_get_output(kernel->own, i));
    BurinSite *site = find_origin(wire, kernel);
    if (site != NULL && (!may_be_added || can_be_rearranged(site, kernel))) {
      burin_placing_take(self, kernel, site);
      kernel->is_named = TRUE;
    }
  }
}

/* The layout optimiser names a kernel after a value, and the others after a node. */
static void
add_sites_named(BurinPlacing *self, const char *name, gboolean is_of_value, GPtrArray *sites)
{
  GPtrArray *found = burin_flat_graph_look_up(
      is_of_value ? self->flat->wires_by_name : self->flat->sites_by_name, name);

  for (guint i = 0; found != NULL && i < found->len; i++) {
    BurinSite *site = is_of_value ? ((BurinWire *)found->pdata[i])->producer : found->pdata[i];
    if (site != NULL)
      g_ptr_array_add(sites, site);
  }
}

/* A name that is just the node's must come with a fitting operator. The runtime's number then tells
 * nodes of one name apart. */
static void
keep_fitting(GPtrArray *sites, const BurinLoggedKernel *kernel)
{
  for (guint i = sites->len; i-- > 0;) {
    BurinSite *site = sites->pdata[i];
    if (burin_fusion_find(kernel->op_type, site->op_type) == NULL &&
        strstr(kernel->op_type, site->op_type) == NULL) {
      g_ptr_array_remove_index(sites, i);
    } else if (site->node_index >= 0 && site->node_index == kernel->node_index) {
      sites->pdata[0] = site;
      g_ptr_array_set_size(sites, 1);
      return;
    }
  }
}

GPtrArray *
burin_placing_dup_named_sites(BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  GPtrArray *sites = g_ptr_array_new();
  g_autoptr(GString) stem = g_string_new(kernel->name);
  gboolean is_of_value = FALSE;

  add_sites_named(self, stem->str, FALSE, sites);
  keep_fitting(sites, kernel);
  while (sites->len == 0) {
    is_of_value = is_of_value || g_str_has_suffix(stem->str, "_nchwc");
    if (!burin_kernel_name_strip(stem))
      break;
    /* "Transpose_token_3" is the fourth that the runtime made, whatever the model's are called. */
    if (is_of_value || !g_str_equal(stem->str, kernel->op_type))
      add_sites_named(self, stem->str, is_of_value, sites);
  }
  return sites;
}

static void
anchor_by_name(BurinPlacing *self, BurinLoggedKernel *kernel)
{
  g_autoptr(GPtrArray) sites = burin_placing_dup_named_sites(self, kernel);
  BurinSite *site = sites->len == 1 ? sites->pdata[0] : NULL;

  /* The model may hold the result of an earlier optimisation, ReorderInput and all. */
  if (site == NULL || (burin_addition_find(kernel).is_sure &&
                       (site->kernel != NULL || !g_str_equal(site->op_type, kernel->op_type))))
    return;
  burin_placing_take(self, kernel, site);
  kernel->is_named = TRUE;
}

void
burin_placing_anchor(BurinPlacing *self)
{
  for (guint i = 0; i < self->kernels->len; i++) {
    BurinLoggedKernel *kernel = self->kernels->pdata[i];
    if (kernel->own == NULL)
      continue;
    mark_kept_wires(self, kernel->own);
    if (burin_addition_find(kernel).role == BURIN_ROLE_WORK)
      anchor_by_outputs(self, kernel, FALSE);
  }
  for (guint i = 0; i < self->kernels->len; i++)
    if (self->groups[i]->len == 0)
      anchor_by_name(self, self->kernels->pdata[i]);
  for (guint i = 0; i < self->kernels->len; i++) {
    BurinLoggedKernel *kernel = self->kernels->pdata[i];
    BurinAddition addition = burin_addition_find(kernel);
    if (kernel->own != NULL && addition.role != BURIN_ROLE_WORK && !addition.is_sure)
      anchor_by_outputs(self, kernel, TRUE);
  }
}
