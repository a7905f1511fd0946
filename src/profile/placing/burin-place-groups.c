/* Grows a kernel's first sites into the whole group of nodes that it has replaced. */

#include "profile/placing/burin-placing.h"

/* How far before the node that it is named after a kernel's head may lie. */
#define MOST_STEPS_TO_HEAD 8

void
burin_placing_count_spare(BurinPlacing *self, const char *op_type, int change)
{
  int count = GPOINTER_TO_INT(g_hash_table_lookup(self->n_spare, op_type));
  g_hash_table_insert(self->n_spare, (gpointer)op_type, GINT_TO_POINTER(count + change));
}

void
burin_placing_take(BurinPlacing *self, BurinLoggedKernel *kernel, BurinSite *site)
{
  GPtrArray *group = burin_placing_get_group(self, kernel);

  if (site->kernel == kernel || (site->kernel != NULL && g_ptr_array_find(group, site, NULL)))
    return;
  if (group->len == 0) {
    burin_placing_count_spare(self, kernel->op_type, 1);
    kernel->is_guess = kernel->is_guess || site->is_doubted;
  }
  if (site->kernel == NULL) {
    site->kernel = kernel;
    burin_placing_count_spare(self, site->op_type, -1);
  }
  g_ptr_array_add(group, site);
}

/* A site is not for the taking while a kernel of its own operator may still come for it. */
static gboolean
is_spare(BurinPlacing *self, const BurinSite *site)
{
  if (site->kernel != NULL || site->is_static)
    return FALSE;
  return site->node_index >= 0 || site->is_transparent ||
         GPOINTER_TO_INT(g_hash_table_lookup(self->n_spare, site->op_type)) > 0;
}

/* Whether the kernel reads @wire, itself or through kernels that were added. A value that the
 * runtime has named may be any. */
static gboolean
may_read(BurinPlacing *self, const BurinLoggedKernel *kernel, const BurinWire *wire)
{
  for (guint i = 0; i < burin_node_get_n_inputs(kernel->own); i++) {
    BurinValue *value = burin_node_get_input(kernel->own, i);
    const BurinWire *input = burin_placing_find_wire(self, value);
    if (input == wire || (input == NULL && burin_placing_get_writer(self, value) != NULL))
      return TRUE;
  }
  return FALSE;
}

/* Of two equal nodes the runtime keeps one. The other is free, yet no part of its reader. */
static gboolean
is_fed_by_kernel(BurinPlacing *self, const BurinLoggedKernel *kernel, const BurinSite *site)
{
  for (guint i = 0; i < site->inputs->len; i++) {
    const BurinWire *wire = site->inputs->pdata[i];
    if (wire->is_kept && !wire->is_static && !may_read(self, kernel, wire))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_read_only_by(const BurinSite *site, const BurinLoggedKernel *kernel)
{
  for (guint i = 0; i < site->outputs->len; i++) {
    const BurinWire *wire = site->outputs->pdata[i];
    if (wire->is_kept)
      return FALSE;
    /* Each reader gets a DequantizeLinear of its own. */
    for (guint j = 0; j < wire->readers->len && !burin_node_is(site->node, "DequantizeLinear");
         j++) {
      const BurinSite *reader = wire->readers->pdata[j];
      if (reader->kernel != kernel && !(reader->kernel == NULL && reader->is_static))
        return FALSE;
    }
  }
  return TRUE;
}

/* Takes all that lies between the values that the kernel writes and those that still exist. */
static void
take_up_to_kept_wires(BurinPlacing *self, BurinLoggedKernel *kernel)
{
  GPtrArray *group = burin_placing_get_group(self, kernel);

  for (guint i = 0; i < group->len; i++) {
    const BurinSite *site = group->pdata[i];
    for (guint j = 0; j < site->inputs->len; j++) {
      const BurinWire *wire = site->inputs->pdata[j];
      BurinSite *source = wire->producer;
      /* A Cast that others read too was dropped for doing nothing. */
      if (source != NULL && !wire->is_kept && is_spare(self, source) &&
          is_fed_by_kernel(self, kernel, source) &&
          (!g_str_equal(source->op_type, "Cast") || is_read_only_by(source, kernel)))
        burin_placing_take(self, kernel, source);
    }
  }
}

/* The free site before @site that has the kernel's operator, or else the nearest that it can be
 * built around; or NULL. */
static BurinSite *
find_head_before(const BurinLoggedKernel *kernel, const BurinSite *site)
{
  g_autoptr(GPtrArray) front = g_ptr_array_new();
  BurinSite *nearest = NULL;

  g_ptr_array_add(front, (gpointer)site);
  for (guint i = 0; i < front->len && i < MOST_STEPS_TO_HEAD; i++) {
    const BurinSite *next = front->pdata[i];
    for (guint j = 0; j < next->inputs->len; j++) {
      BurinSite *source = burin_site_get_source(next, j);
      if (source == NULL || source->kernel != NULL || source->is_static)
        continue;
      if (g_str_equal(kernel->op_type, source->op_type))
        return source;
      if (nearest == NULL && burin_fusion_find(kernel->op_type, source->op_type) != NULL)
        nearest = source;
      g_ptr_array_add(front, source);
    }
  }
  return nearest;
}

/* The member of the kernel's own operator, or else the earliest that it can be built around. */
static BurinSite *
find_head_within(GPtrArray *group, const BurinLoggedKernel *kernel)
{
  BurinSite *head = NULL;
  for (guint i = 0; i < group->len; i++) {
    BurinSite *site = group->pdata[i];
    if (g_str_equal(site->op_type, kernel->op_type))
      return site;
    if (burin_fusion_find(kernel->op_type, site->op_type) != NULL &&
        (head == NULL || site->order < head->order))
      head = site;
  }
  return head;
}

static BurinSite *
find_head(BurinPlacing *self, BurinLoggedKernel *kernel)
{
  GPtrArray *group = burin_placing_get_group(self, kernel);
  BurinSite *head = find_head_within(group, kernel);

  if (head == NULL || !g_str_equal(head->op_type, kernel->op_type)) {
    BurinSite *earlier = find_head_before(kernel, group->pdata[0]);
    if (earlier != NULL && (head == NULL || g_str_equal(earlier->op_type, kernel->op_type)))
      head = earlier;
  }
  if (head != NULL)
    burin_placing_take(self, kernel, head);
  return head;
}

void
burin_placing_take_heads(BurinPlacing *self)
{
  for (guint i = 0; i < self->kernels->len; i++) {
    BurinLoggedKernel *kernel = self->kernels->pdata[i];
    if (kernel->own == NULL && self->groups[i]->len > 0 &&
        find_head_within(self->groups[i], kernel) == NULL)
      find_head(self, kernel);
  }
}

/* The one site that reads the result of @site, apart from those that only ask for its shape. */
static BurinSite *
find_sole_reader(const BurinSite *site)
{
  const BurinWire *wire = site->outputs->len > 0 ? site->outputs->pdata[0] : NULL;
  BurinSite *found = NULL;

  for (guint i = 0; wire != NULL && !wire->is_kept && i < wire->readers->len; i++) {
    BurinSite *reader = wire->readers->pdata[i];
    if (reader->is_static && reader->kernel == NULL)
      continue;
    if (found != NULL)
      return NULL;
    found = reader;
  }
  return found;
}

/* Of two convolutions that are added, the one that runs later takes the sum in. */
static gboolean
has_operands_ready(const BurinSite *site, const BurinLoggedKernel *kernel)
{
  for (guint i = 0; i < site->inputs->len; i++) {
    const BurinSite *source = burin_site_get_source(site, i);
    if (source == NULL || source->is_static || source->is_transparent)
      continue;
    if (source->kernel != NULL ? source->kernel->position > kernel->position
                               : burin_word_is_among(site->op_type, "Add Sum") &&
                                     !g_str_equal(source->op_type, "DequantizeLinear"))
      return FALSE;
  }
  return site->after <= kernel->position;
}

static gboolean
is_left_to_next(BurinPlacing *self, const BurinSite *site, const BurinLoggedKernel *kernel)
{
  /* On float16 it runs as its expansion, and so is no activation to the runtime. */
  if (g_str_has_prefix(kernel->name, BURIN_WIDENED_PREFIX) && burin_site_may_be_expanded(site))
    return TRUE;

  /* A quantised product may take the bias in or leave it, but a BiasGelu always has one. */
  guint position = kernel->position + 1;
  const BurinLoggedKernel *next =
      position < self->kernels->len ? self->kernels->pdata[position] : NULL;
  return next != NULL && g_str_equal(next->op_type, "BiasGelu") &&
         g_str_equal(site->op_type, "Add") && strstr(kernel->op_type, "MatMul") != NULL;
}

static void
take_what_follows(BurinPlacing *self, BurinLoggedKernel *kernel, const BurinSite *head,
                  const BurinFusion *fusion)
{
  g_auto(GStrv) steps = g_strsplit(fusion->after, " ", -1);
  char **step = steps;

  for (BurinSite *site = find_sole_reader(head); site != NULL; site = find_sole_reader(site)) {
    if (site->kernel != kernel && (!is_spare(self, site) || !has_operands_ready(site, kernel) ||
                                   is_left_to_next(self, site, kernel)))
      return;
    if (site->is_transparent)
      continue;
    while (*step != NULL && !burin_word_is_among(site->op_type, *step))
      step++;
    /* With an activation, a Conv becomes a kernel of another name or operator. */
    if (*step++ == NULL || (*step == NULL && burin_node_is(head->node, "Conv") &&
                            burin_site_runs_unchanged_as(head, kernel)))
      return;
    burin_placing_take(self, kernel, site);
  }
}

/* A site with several readers is met once from each, and is taken from the last. */
static void
take_what_leads_up(BurinPlacing *self, BurinLoggedKernel *kernel, const BurinFusion *fusion)
{
  GPtrArray *group = burin_placing_get_group(self, kernel);

  for (guint i = 0; i < group->len; i++) {
    const BurinSite *site = group->pdata[i];
    for (guint j = 0; j < site->inputs->len; j++) {
      BurinSite *source = burin_site_get_source(site, j);
      if (source != NULL && is_spare(self, source) && is_read_only_by(source, kernel) &&
          burin_word_is_among(source->op_type, fusion->before))
        burin_placing_take(self, kernel, source);
    }
  }
}

/* One Split replaces all the Gathers or Slices that take a value apart. */
static void
take_siblings(BurinPlacing *self, BurinLoggedKernel *kernel, const BurinSite *first)
{
  gboolean is_part = burin_word_is_among(first->op_type, "Gather Slice") && first->inputs->len > 0;
  const BurinWire *whole = is_part ? first->inputs->pdata[0] : NULL;

  for (guint i = 0; whole != NULL && i < whole->readers->len; i++) {
    BurinSite *site = whole->readers->pdata[i];
    if (site->kernel == NULL && burin_word_is_among(site->op_type, "Gather Slice"))
      burin_placing_take(self, kernel, site);
  }
}

/* Whether the optimised graph shows it writing a value that another operator wrote before. */
static gboolean
is_shown_fused(BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  const BurinSite *first = burin_placing_get_group(self, kernel)->pdata[0];
  return kernel->own != NULL && !g_str_equal(first->op_type, kernel->op_type) &&
         burin_placing_find_wire(self, burin_node_get_output(kernel->own, 0)) != NULL;
}

void
burin_placing_grow_group(BurinPlacing *self, BurinLoggedKernel *kernel)
{
  GPtrArray *group = burin_placing_get_group(self, kernel);
  if (group->len == 0 || burin_kernel_is_compiled(kernel))
    return;
  if (is_shown_fused(self, kernel))
    take_up_to_kept_wires(self, kernel);
  if (g_str_equal(kernel->op_type, "Split"))
    take_siblings(self, kernel, group->pdata[0]);

  BurinSite *head = find_head(self, kernel);
  guint place;
  if (head == NULL || !g_ptr_array_find(group, head, &place))
    return;
  group->pdata[place] = group->pdata[0];
  group->pdata[0] = head;

  const BurinFusion *fusion = burin_fusion_find(kernel->op_type, head->op_type);
  take_what_follows(self, kernel, head, fusion);
  take_what_leads_up(self, kernel, fusion);
}
