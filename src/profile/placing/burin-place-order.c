/* Finds the site of a kernel that has no telling name, by its operator, its turn and its inputs. */

#include "profile/placing/burin-placing.h"

/* Only the earliest few can be next, and this keeps the work for one kernel small. */
#define MOST_CANDIDATES 32

void
burin_placing_find_windows(BurinPlacing *self)
{
  GPtrArray *sites = self->flat->sites;

  for (guint i = 0; i < sites->len; i++) {
    BurinSite *site = sites->pdata[i];
    site->after = -1;
    site->before = G_MAXINT64;
    for (guint j = 0; j < site->inputs->len; j++) {
      const BurinSite *source = burin_site_get_source(site, j);
      /* Sizes may be known without running what they are the sizes of. */
      if (source != NULL && (source->kernel != NULL || !source->is_static))
        site->after = MAX(site->after, source->kernel ? source->kernel->position : source->after);
    }
  }
  for (guint i = sites->len; i-- > 0;) {
    const BurinSite *site = sites->pdata[i];
    if (site->kernel == NULL && site->is_static)
      continue;
    for (guint j = 0; j < site->inputs->len; j++) {
      BurinSite *source = burin_site_get_source(site, j);
      if (source != NULL)
        source->before = MIN(source->before, site->kernel ? site->kernel->position : site->before);
    }
  }
}

static gboolean
can_run_as(const BurinSite *site, const BurinLoggedKernel *kernel)
{
  if (g_str_has_prefix(kernel->name, "_if_") &&
      (site->branch == NULL || !g_str_has_prefix(kernel->name, site->branch)))
    return FALSE;
  return site->after < kernel->position && kernel->position < site->before;
}

/* A node that runs as it is keeps its name, or its lack of one, unless it is inlined. */
static gboolean
fits_name(const BurinSite *site, const BurinLoggedKernel *kernel)
{
  if (!burin_kernel_is_unnamed(kernel) || !g_str_equal(site->op_type, kernel->op_type))
    return TRUE;
  return burin_node_get_name(site->node)[0] == '\0';
}

static void
add_free_sites(GPtrArray *sites, const BurinLoggedKernel *kernel, gboolean is_expansion,
               GPtrArray *candidates)
{
  for (guint i = 0, count = 0; i < sites->len && count < MOST_CANDIDATES; i++) {
    BurinSite *site = sites->pdata[i];
    if (site->kernel == NULL && can_run_as(site, kernel) && fits_name(site, kernel) &&
        (!is_expansion || burin_site_may_be_expanded(site))) {
      g_ptr_array_add(candidates, site);
      count++;
    }
  }
}

static void
add_sites_by_operator(BurinPlacing *self, const BurinLoggedKernel *kernel, gboolean is_expansion,
                      GPtrArray *candidates)
{
  GHashTableIter iter;
  gpointer op_type;
  gpointer sites;

  g_hash_table_iter_init(&iter, self->flat->sites_by_op_type);
  while (g_hash_table_iter_next(&iter, &op_type, &sites))
    if (is_expansion || burin_fusion_find(kernel->op_type, op_type) != NULL)
      add_free_sites(sites, kernel, is_expansion, candidates);
  burin_sites_sort(candidates);
}

/* Takes out those for which @is_wanted fails, unless that is all of them. */
static void
prefer(GPtrArray *candidates, gboolean (*is_wanted)(const BurinSite *, const BurinLoggedKernel *),
       const BurinLoggedKernel *kernel)
{
  guint count = 0;
  for (guint i = 0; i < candidates->len; i++)
    if (is_wanted(candidates->pdata[i], kernel))
      candidates->pdata[count++] = candidates->pdata[i];
  if (count > 0)
    g_ptr_array_set_size(candidates, (int)count);
}

/* Arithmetic on constants and sizes is mostly folded away, and what is left of it gives integers.
 */
static gboolean
fits_type(const BurinSite *site, const BurinLoggedKernel *kernel)
{
  const char *type = kernel->output_types[0];
  const BurinWire *output = site->outputs->len > 0 ? site->outputs->pdata[0] : NULL;
  if (output != NULL && output->is_constant)
    return FALSE;
  return !site->is_static || type == NULL || g_str_has_prefix(type, "int64");
}

/* Conv stands for a Mul or a BatchNormalization only when its name says so. */
static gboolean
is_likeliest_operator(const BurinSite *site, const BurinLoggedKernel *kernel)
{
  return !g_str_equal(kernel->op_type, "Conv") || g_str_equal(site->op_type, "Conv");
}

/* Of two candidates in a row, the second has to wait. */
static void
keep_foremost(BurinPlacing *self, GPtrArray *candidates)
{
  guint first = ((BurinSite *)candidates->pdata[0])->order;
  guint last = ((BurinSite *)candidates->pdata[candidates->len - 1])->order;
  g_autofree gboolean *blocks = g_new0(gboolean, last - first + 1);
  guint next = 0;
  guint count = 0;

  for (guint order = first; order <= last; order++) {
    BurinSite *site = self->flat->sites->pdata[order];
    gboolean waits = FALSE;
    for (guint i = 0; i < site->inputs->len && !waits; i++) {
      const BurinSite *source = burin_site_get_source(site, i);
      waits = source != NULL && source->order >= first && blocks[source->order - first];
    }
    gboolean is_candidate = candidates->pdata[next] == site;
    blocks[order - first] = waits || is_candidate;
    next += is_candidate && order < last;
    if (is_candidate && !waits)
      candidates->pdata[count++] = site;
  }
  g_ptr_array_set_size(candidates, (int)count);
}

/* The wires that a value of the optimised graph may be: the one of its name, or else the results
 * of the kernel that wrote it, behind any that were added. */
static void
add_wires_of(BurinPlacing *self, BurinValue *value, GPtrArray *wires)
{
  for (guint hops = 0; value != NULL && hops < self->kernels->len; hops++) {
    BurinWire *wire = burin_placing_find_wire(self, value);
    BurinLoggedKernel *writer = burin_placing_get_writer(self, value);
    if (wire != NULL)
      g_ptr_array_add(wires, wire);
    if (wire != NULL || writer == NULL)
      return;

    GPtrArray *group = burin_placing_get_group(self, writer);
    for (guint i = 0; i < group->len; i++)
      g_ptr_array_extend(wires, ((BurinSite *)group->pdata[i])->outputs, NULL, NULL);
    value = group->len == 0 ? burin_node_get_input(writer->own, 0) : NULL;
  }
}

/* The free sites, up to @last, that @value flows into through other free ones. */
static GHashTable *
dup_reached_sites(BurinPlacing *self, BurinValue *value, guint last)
{
  GHashTable *reached = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) wires = g_ptr_array_new();

  add_wires_of(self, value, wires);
  for (guint i = 0; i < wires->len; i++) {
    GPtrArray *readers = ((BurinWire *)wires->pdata[i])->readers;
    for (guint j = 0; j < readers->len; j++) {
      BurinSite *site = readers->pdata[j];
      if (site->kernel == NULL && site->order <= last && g_hash_table_add(reached, site))
        g_ptr_array_extend(wires, site->outputs, NULL, NULL);
    }
  }
  return reached;
}

/* Keeps those that most of the kernel's inputs flow into. */
static void
keep_best_fed(BurinPlacing *self, GPtrArray *candidates, BurinNode *own)
{
  guint last = ((BurinSite *)candidates->pdata[candidates->len - 1])->order;
  g_autofree guint *votes = g_new0(guint, candidates->len);
  guint most = 0;

  for (guint i = 0; i < burin_node_get_n_inputs(own); i++) {
    g_autoptr(GHashTable) reached = dup_reached_sites(self, burin_node_get_input(own, i), last);
    for (guint j = 0; j < candidates->len; j++) {
      votes[j] += g_hash_table_contains(reached, candidates->pdata[j]);
      most = MAX(most, votes[j]);
    }
  }
  for (guint j = candidates->len; j-- > 0;)
    if (votes[j] < most)
      g_ptr_array_remove_index(candidates, j);
}

/* The runtime computes a value shortly before it is needed. */
static void
take_likeliest(BurinPlacing *self, BurinLoggedKernel *kernel, GPtrArray *candidates)
{
  prefer(candidates, fits_type, kernel);
  prefer(candidates, is_likeliest_operator, kernel);
  prefer(candidates, burin_site_has_sizes_of, kernel);

  g_autoptr(GPtrArray) look_alikes = g_ptr_array_copy(candidates, NULL, NULL);
  keep_foremost(self, candidates);
  if (kernel->own != NULL && candidates->len > 1)
    keep_best_fed(self, candidates, kernel->own);

  BurinSite *best = candidates->pdata[0];
  for (guint i = 1; i < candidates->len; i++) {
    BurinSite *site = candidates->pdata[i];
    kernel->is_guess = kernel->is_guess || site->node != best->node;
    best = site->before < best->before ? site : best;
  }
  kernel->is_misfit = burin_fusion_find(kernel->op_type, best->op_type) != NULL &&
                      !burin_site_has_sizes_of(best, kernel);
  for (guint i = 0; i < look_alikes->len && kernel->is_guess; i++)
    ((BurinSite *)look_alikes->pdata[i])->is_doubted = TRUE;
  burin_placing_take(self, kernel, best);
}

/* The site that an earlier kernel has begun, if this one can be a further step of it. */
static BurinSite *
find_open_expansion(BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  g_autoptr(GPtrArray) earlier = g_ptr_array_new();

  for (guint i = 0; kernel->own != NULL && i < burin_node_get_n_inputs(kernel->own); i++) {
    BurinValue *value = burin_node_get_input(kernel->own, i);
    if (burin_placing_find_wire(self, value) == NULL && burin_placing_get_writer(self, value))
      g_ptr_array_add(earlier, burin_placing_get_writer(self, value));
  }
  if (earlier->len == 0 && kernel->own == NULL) {
    guint position = kernel->position;
    while (position > 0 && burin_addition_find(self->kernels->pdata[position - 1]).is_sure)
      position--;
    if (position > 0)
      g_ptr_array_add(earlier, self->kernels->pdata[position - 1]);
  }
  for (guint i = 0; i < earlier->len; i++) {
    const BurinLoggedKernel *other = earlier->pdata[i];
    GPtrArray *group = burin_placing_get_group(self, other);
    BurinSite *site = group->len > 0 ? group->pdata[group->len - 1] : NULL;
    if (site != NULL && burin_site_may_be_expanded(site) &&
        !g_str_equal(site->op_type, other->op_type))
      return site;
  }
  return NULL;
}

/* The site of the first placed kernel that takes the result on, if that is an expansion. */
static BurinSite *
find_expansion_ahead(BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  for (guint hops = 0; hops < MOST_CANDIDATES && kernel != NULL; hops++) {
    GPtrArray *group = burin_placing_get_group(self, kernel);
    BurinSite *site = group->len > 0 ? group->pdata[0] : NULL;
    if (site != NULL)
      return burin_site_may_be_expanded(site) && !g_str_equal(site->op_type, kernel->op_type)
                 ? site
                 : NULL;

    BurinValue *result = kernel->own != NULL ? burin_node_get_output(kernel->own, 0) : NULL;
    if (result == NULL || burin_value_get_n_uses(result) == 0 ||
        strstr(burin_value_get_name(result), "_inlfunc_") == NULL ||
        burin_flat_graph_look_up(self->flat->wires_by_name, burin_value_get_name(result)) != NULL)
      return NULL;
    kernel = g_hash_table_lookup(self->kernel_of, burin_value_get_uses(result)->node);
  }
  return NULL;
}

/* The latest that was begun, that has the kernel's sizes and that can still run; or else @open. */
static BurinSite *
find_expansion_by_sizes(BurinPlacing *self, const BurinLoggedKernel *kernel, BurinSite *open)
{
  for (guint back = 1; back <= MIN(kernel->position, MOST_CANDIDATES); back++) {
    const BurinLoggedKernel *other = self->kernels->pdata[kernel->position - back];
    GPtrArray *group = burin_placing_get_group(self, other);
    BurinSite *site = group->len > 0 ? group->pdata[group->len - 1] : NULL;
    if (site != NULL && burin_site_may_be_expanded(site) &&
        !g_str_equal(site->op_type, other->op_type) && can_run_as(site, kernel) &&
        burin_site_has_sizes_of(site, kernel))
      return site;
  }
  return open;
}

/* Nothing but the operators' coming round again tells where one expansion ends. */
static void
match_expansion(BurinPlacing *self, BurinLoggedKernel *kernel)
{
  g_autoptr(GPtrArray) candidates = g_ptr_array_new();
  BurinSite *open = find_open_expansion(self, kernel);

  add_sites_by_operator(self, kernel, TRUE, candidates);
  /* Two expansions may take turns, and then the sizes tell them apart. */
  if (open != NULL && kernel->own == NULL)
    open = find_expansion_by_sizes(self, kernel, open);
  if (open != NULL &&
      (candidates->len == 0 || !g_str_equal(open->kernel->op_type, kernel->op_type))) {
    kernel->is_guess = kernel->own == NULL && candidates->len > 0;
    burin_placing_take(self, kernel, open);
  } else if (candidates->len > 0) {
    kernel->is_guess = kernel->own == NULL && open != NULL;
    take_likeliest(self, kernel, candidates);
  }
}

/* Such a provider says nothing of what it took, so it gets all that is free at that moment. */
static void
match_compiled(BurinPlacing *self, BurinLoggedKernel *kernel)
{
  for (guint i = 0; i < self->flat->sites->len; i++) {
    BurinSite *site = self->flat->sites->pdata[i];
    if (site->kernel == NULL && !site->is_static && can_run_as(site, kernel))
      burin_placing_take(self, kernel, site);
  }
  for (guint i = 0; i < self->kernels->len; i++)
    if (i != kernel->position && burin_kernel_is_compiled(self->kernels->pdata[i]))
      kernel->is_guess = TRUE;
  kernel->is_named = TRUE;
}

void
burin_placing_match_by_order(BurinPlacing *self, BurinLoggedKernel *kernel)
{
  BurinAddition addition = burin_addition_find(kernel);
  if (addition.is_sure)
    return;
  if (burin_kernel_is_compiled(kernel)) {
    match_compiled(self, kernel);
    return;
  }

  BurinSite *expansion = find_expansion_ahead(self, kernel);
  if (expansion != NULL) {
    burin_placing_take(self, kernel, expansion);
    return;
  }

  g_autoptr(GPtrArray) named = burin_placing_dup_named_sites(self, kernel);
  g_autoptr(GPtrArray) candidates = g_ptr_array_new();
  gboolean is_inlined = burin_kernel_is_unnamed(kernel) || g_str_has_prefix(kernel->name, "_i");

  add_free_sites(named, kernel, FALSE, candidates);
  kernel->is_named = candidates->len > 0;
  /* The graph would have shown it, had a Transpose of the runtime's replaced one of the model's.
   * Its Squeezes and Gathers never replace any. */
  gboolean is_surely_added = addition.role != BURIN_ROLE_WORK && !is_inlined &&
                             (kernel->own != NULL || addition.serves != BURIN_SERVES_EITHER);
  if (!kernel->is_named && !is_surely_added && burin_kernel_has_made_up_name(kernel))
    add_sites_by_operator(self, kernel, FALSE, candidates);
  if (candidates->len > 0) {
    kernel->is_guess = addition.role != BURIN_ROLE_WORK && !is_inlined && !kernel->is_named;
    take_likeliest(self, kernel, candidates);
  } else if (is_inlined) {
    match_expansion(self, kernel);
  }
}
