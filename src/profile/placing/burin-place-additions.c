/* Finds the kernel that each copy, cast and change of layout serves. */

#include "profile/placing/burin-placing.h"

/* Added kernels come in short chains, and run near the kernel that they serve. */
#define LONGEST_CHAIN 16
#define FARTHEST_NEIGHBOUR 1000

static gboolean
is_placed(BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  return burin_placing_get_group(self, kernel)->len > 0;
}

/* Of the kernels that read the result of @kernel, the first to run; or NULL. */
static BurinLoggedKernel *
find_reader(BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  BurinValue *value = burin_node_get_output(kernel->own, 0);
  BurinLoggedKernel *first = NULL;

  for (guint i = 0; value != NULL && i < burin_value_get_n_uses(value); i++) {
    BurinNode *user = burin_value_get_uses(value)[i].node;
    if (user != NULL)
      user = burin_node_get_ancestor_in(user, burin_node_get_graph(kernel->own));
    BurinLoggedKernel *reader = g_hash_table_lookup(self->kernel_of, user);
    if (reader != NULL && (first == NULL || reader->position < first->position))
      first = reader;
  }
  return first;
}

static BurinLoggedKernel *
follow_graph(BurinPlacing *self, BurinLoggedKernel *kernel, gboolean is_forwards)
{
  for (int hops = 0; hops < LONGEST_CHAIN && kernel != NULL; hops++) {
    if (kernel->role == BURIN_ROLE_WORK)
      return kernel;
    kernel = is_forwards ? find_reader(self, kernel)
                         : burin_placing_get_writer(self, burin_node_get_input(kernel->own, 0));
  }
  return NULL;
}

/* A value that the runtime has named lies on the side of the kernel that wants the other form. */
static void
assign_by_graph(BurinPlacing *self, BurinLoggedKernel *kernel, BurinServes serves)
{
  BurinValue *input = burin_node_get_input(kernel->own, 0);
  gboolean is_of_model = burin_placing_find_wire(self, input) != NULL &&
                         !g_str_has_prefix(burin_value_get_name(input), BURIN_WIDENED_PREFIX);
  gboolean is_forwards = serves == BURIN_SERVES_EITHER ? is_of_model : serves == BURIN_SERVES_NEXT;

  kernel->served = follow_graph(self, kernel, is_forwards);
  if (kernel->served == NULL)
    kernel->served = follow_graph(self, kernel, !is_forwards);
}

/* Whether a value of the model passes between @other and the far side of @position. */
static gboolean
reaches_across(BurinPlacing *self, const BurinLoggedKernel *other, guint position)
{
  GPtrArray *group = burin_placing_get_group(self, other);
  gboolean is_later = other->position > position;

  for (guint i = 0; i < group->len; i++) {
    const BurinSite *site = group->pdata[i];
    GPtrArray *wires = is_later ? site->inputs : site->outputs;
    for (guint j = 0; j < wires->len; j++) {
      const BurinWire *wire = wires->pdata[j];
      const BurinSite *source = wire->producer;
      if (is_later && !wire->is_constant &&
          (source == NULL ||
           (source->kernel ? source->kernel->position : source->after) < position))
        return TRUE;
      for (guint k = 0; !is_later && k < wire->readers->len; k++) {
        const BurinSite *reader = wire->readers->pdata[k];
        if (reader->kernel ? reader->kernel->position > position
                           : !reader->is_static && reader->before > position)
          return TRUE;
      }
      if (!is_later && wire->is_kept)
        return TRUE;
    }
  }
  return FALSE;
}

static gboolean
hands_over(const BurinLoggedKernel *from, const BurinLoggedKernel *to)
{
  for (char **type = from->output_types; *type != NULL; type++)
    if (g_strv_contains((const char *const *)to->input_types, *type))
      return TRUE;
  return FALSE;
}

/* The nearest that fits by type, shape and the model's edges. @n_fitting counts up to two. */
static BurinLoggedKernel *
find_neighbour(BurinPlacing *self, const BurinLoggedKernel *kernel, int step, guint *n_fitting)
{
  BurinLoggedKernel *nearest = NULL;
  BurinLoggedKernel *fitting = NULL;

  *n_fitting = 0;
  for (gint64 distance = 1; distance < FARTHEST_NEIGHBOUR && *n_fitting < 2; distance++) {
    gint64 position = kernel->position + step * distance;
    if (position < 0 || position >= self->kernels->len)
      break;

    BurinLoggedKernel *other = self->kernels->pdata[position];
    if (!is_placed(self, other))
      continue;
    nearest = nearest != NULL ? nearest : other;
    if ((step > 0 ? hands_over(kernel, other) : hands_over(other, kernel)) &&
        reaches_across(self, other, kernel->position) && (*n_fitting)++ == 0)
      fitting = other;
  }
  return fitting != NULL ? fitting : nearest;
}

static void
assign_by_order(BurinPlacing *self, BurinLoggedKernel *kernel, BurinServes serves)
{
  guint n_before;
  guint n_after;
  BurinLoggedKernel *previous = find_neighbour(self, kernel, -1, &n_before);
  BurinLoggedKernel *next = find_neighbour(self, kernel, 1, &n_after);
  const char *type = kernel->output_types[0];

  /* The CPU computes in float32 what it has no float16 kernel for. */
  if (serves == BURIN_SERVES_EITHER && burin_addition_find(kernel).is_sure && type != NULL)
    serves = g_str_has_prefix(type, "float[") ? BURIN_SERVES_NEXT : BURIN_SERVES_PREVIOUS;

  gboolean is_forwards = serves == BURIN_SERVES_NEXT;
  if (serves == BURIN_SERVES_EITHER)
    is_forwards = next != NULL && !burin_site_runs_unchanged_as(
                                      burin_placing_get_group(self, next)->pdata[0], next);
  if ((is_forwards ? next : previous) == NULL)
    is_forwards = !is_forwards;
  kernel->served = is_forwards ? next : previous;
  kernel->is_guess = !burin_addition_find(kernel).is_sure || serves == BURIN_SERVES_EITHER ||
                     (is_forwards ? n_after : n_before) != 1;
}

static gboolean
is_named_after_value(BurinPlacing *self, const BurinLoggedKernel *kernel)
{
  g_autoptr(GString) stem = g_string_new(kernel->name);
  while (burin_kernel_name_strip(stem))
    if (burin_flat_graph_look_up(self->flat->wires_by_name, stem->str) != NULL)
      return TRUE;
  return FALSE;
}

void
burin_placing_assign_additions(BurinPlacing *self)
{
  for (guint i = 0; i < self->kernels->len; i++) {
    BurinLoggedKernel *kernel = self->kernels->pdata[i];
    BurinAddition addition = burin_addition_find(kernel);
    if (!is_placed(self, kernel) &&
        (addition.is_sure || kernel->own != NULL || burin_kernel_has_made_up_name(kernel) ||
         is_named_after_value(self, kernel)))
      kernel->role = addition.role;
  }
  for (guint i = 0; i < self->kernels->len; i++) {
    BurinLoggedKernel *kernel = self->kernels->pdata[i];
    if (kernel->role == BURIN_ROLE_WORK)
      continue;
    if (kernel->own != NULL)
      assign_by_graph(self, kernel, burin_addition_find(kernel).serves);
    else
      assign_by_order(self, kernel, burin_addition_find(kernel).serves);
    if (kernel->served != NULL)
      kernel->is_guess = kernel->is_guess || kernel->served->is_guess;
  }
}
