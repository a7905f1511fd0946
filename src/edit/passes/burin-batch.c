/* An exporter that traced one batch size leaves that number in shapes, where nothing marks it. So
 * the named size is followed down the graph, and wherever a node would lose it, the entry of its
 * target that stands at the batch's place in memory is freed. */
#include "edit/passes/burin-batch.h"

#include "edit/surgery/burin-operands.h"
#include "edit/surgery/burin-surgery.h"

#include <glib/gi18n-lib.h>

/* Rounds over the model; each carries the batch one call deeper into functions. */
#define MAX_ROUNDS 8

typedef struct {
  BurinModel *model;
  BurinDim batch;
  gint64 old_size;
  GHashTable *old_sizes; /* for burin_dim_substitute() */
  BurinAnalysis *types;
  BurinValue *input; /* one that has the batch */
  BurinValue *size;  /* the batch as a tensor of one element, once needed */
  GHashTable *leads; /* from a merged axis such as 197*N to how many elements precede the batch */
} Freeing;

static BurinDim
at_old_size(Freeing *self, BurinDim dim)
{
  return burin_dim_substitute(dim, self->old_sizes);
}

static BurinType *
type_of(Freeing *self, BurinValue *value)
{
  return burin_analysis_get_value_type(self->types, value);
}

static int
find_batch_axis(Freeing *self, int rank, const BurinDim *dims)
{
  for (int i = 0; i < rank; i++)
    if (!burin_dim_same(at_old_size(self, dims[i]), dims[i]))
      return i;
  return -1;
}

static int
batch_axis_of(Freeing *self, BurinValue *value)
{
  BurinType *type = type_of(self, value);
  return type ? find_batch_axis(self, type->rank, type->dims) : -1;
}

static BurinValue *
add_before(Freeing *self, BurinNode *next, const char *op_type, BurinValue *a, BurinValue *b)
{
  BurinNode *node = burin_graph_add_node(burin_node_get_graph(next), next, op_type, b ? 2 : 1,
                                         (BurinValue *[]){a, b});
  burin_analysis_add_node(self->types, node);
  return burin_node_get_output(node, 0);
}

static BurinValue *
add_ints(Freeing *self, BurinNode *user, int count, const gint64 *ints)
{
  BurinValue *value = burin_graph_add_ints(burin_node_get_graph(user), "shape", count, ints);
  burin_analysis_add_constant(self->types, value);
  return value;
}

/* NULL inside a function, which cannot see the model's inputs. */
static BurinValue *
get_size(Freeing *self, BurinNode *user)
{
  if (burin_graph_get_function(burin_node_get_graph(user)))
    return NULL;
  BurinNode *next = burin_node_get_ancestor_in(user, burin_model_get_graph(self->model));
  if (!self->size)
    self->size =
        add_before(self, next, "Gather", add_before(self, next, "Shape", self->input, NULL),
                   add_ints(self, next, 1, (gint64[]){0}));
  return self->size;
}

/* Makes entry @axis of the shape in @slot @factor times the batch. */
static void
scale_entry(Freeing *self, BurinNode *node, guint slot, int rank, int axis, gint64 factor)
{
  gint64 keep[BURIN_MAX_RANK], factors[BURIN_MAX_RANK];
  BurinValue *size = get_size(self, node);
  if (!size)
    return;
  for (int i = 0; i < rank; i++) {
    keep[i] = i != axis;
    factors[i] = i == axis ? factor : 0;
  }
  BurinValue *others = add_before(self, node, "Mul", burin_node_get_input(node, slot),
                                  add_ints(self, node, rank, keep));
  BurinValue *scaled = add_before(self, node, "Mul", size, add_ints(self, node, rank, factors));
  burin_node_set_input(node, slot, add_before(self, node, "Add", others, scaled));
}

/* The length of the shape that @value holds, or -1 if it is not known or has the batch already. */
static int
read_target(Freeing *self, BurinValue *value, BurinDim *dims)
{
  BurinFact *fact = burin_analysis_get_fact(self->types, value);
  g_autoptr(BurinTensor) tensor = burin_fact_dup_tensor(fact, BURIN_MAX_RANK);
  if (!tensor && !(fact && fact->content))
    return -1;
  gint64 count = burin_type_count(fact->type).value;
  if (count > BURIN_MAX_RANK)
    return -1;
  for (int i = 0; i < count; i++)
    dims[i] = tensor ? burin_dim(burin_tensor_get_int(tensor, i)) : fact->content[i];
  return find_batch_axis(self, count, dims) < 0 ? count : -1;
}

/* The axis of @sizes, the result at the old batch size, that holds the batch of @data. */
static int
place_batch(Freeing *self, BurinType *data, int axis, int rank, const BurinDim *sizes)
{
  gpointer inner_lead = g_hash_table_lookup(self->leads, data->dims[axis].expr);
  BurinDim lead = burin_dim(MAX(GPOINTER_TO_SIZE(inner_lead), 1)), passed = burin_dim(1);
  for (int i = 0; i < axis; i++)
    lead = burin_dim_mul(lead, data->dims[i]);

  int place = 0;
  while (place < rank - 1 && burin_dim_less(passed, lead) == BURIN_YES &&
         burin_dim_less_equal(burin_dim_mul(passed, sizes[place]), lead) == BURIN_YES)
    passed = burin_dim_mul(passed, sizes[place++]);
  /* A batch of one between two axes may have joined either. Rows and features are the usual two. */
  if (self->old_size == 1 && place > 0 && place == rank - 1 && burin_dim_same(passed, lead) &&
      axis < data->rank - 1 && burin_dim_same(sizes[place], data->dims[data->rank - 1]))
    passed = burin_dim_floor_div(passed, sizes[--place]);

  BurinDim within = burin_dim_floor_div(lead, passed);
  BurinDim merged =
      burin_dim_mul(burin_dim_floor_div(sizes[place], burin_dim(self->old_size)), self->batch);
  if (burin_dim_is_constant(within) && within.value > 1)
    g_hash_table_insert(self->leads, (gpointer)merged.expr, GSIZE_TO_POINTER(within.value));
  return place;
}

static void
free_reshape(Freeing *self, BurinNode *node)
{
  BurinDim target[BURIN_MAX_RANK], sizes[BURIN_MAX_RANK], rest = burin_dim(1);
  BurinType *data = type_of(self, burin_node_get_input(node, 0));
  int axis = batch_axis_of(self, burin_node_get_input(node, 0));
  int rank = read_target(self, burin_node_get_input(node, 1), target), open = -1;
  gboolean copies = !burin_node_get_int(node, "allowzero", 0);
  if (axis < 0 || rank <= 0)
    return;
  for (int i = 0; i < rank; i++) {
    gboolean is_copy = copies && burin_dim_is(target[i], 0) && i < data->rank;
    if (is_copy && i == axis)
      return;
    sizes[i] = is_copy ? data->dims[i] : target[i];
    if (burin_dim_is(target[i], -1))
      open = i;
    else
      rest = burin_dim_mul(rest, sizes[i]);
  }
  if (open >= 0)
    sizes[open] = burin_dim_floor_div(at_old_size(self, burin_type_count(data)), rest);
  int place = place_batch(self, data, axis, rank, sizes);
  if (place == open || !burin_dim_is_constant(sizes[place]) || sizes[place].value % self->old_size)
    return;

  gint64 freed[BURIN_MAX_RANK];
  gboolean is_constant = TRUE;
  for (int i = 0; i < rank; i++) {
    freed[i] = i == place ? -1 : i == open ? sizes[i].value : target[i].value;
    is_constant = is_constant && burin_dim_is_constant(i == open ? sizes[i] : target[i]);
  }
  if (is_constant)
    burin_node_rewire(node, 1, add_ints(self, node, rank, freed));
  else
    scale_entry(self, node, 1, rank, place, sizes[place].value / self->old_size);
}

/* For Expand and Resize, whose targets line up with the axes of the data. */
static void
free_aligned_target(Freeing *self, BurinNode *node, guint slot)
{
  BurinDim target[BURIN_MAX_RANK];
  int axis = batch_axis_of(self, burin_node_get_input(node, 0));
  int rank = read_target(self, burin_node_get_input(node, slot), target);
  BurinType *data = type_of(self, burin_node_get_input(node, 0));
  if (axis < 0 || rank <= 0 || burin_node_find_attribute(node, "axes"))
    return;
  int place = axis + rank - data->rank;
  gboolean broadcasts =
      burin_node_is(node, "Expand") && place >= 0 && burin_dim_is(target[place], 1);
  if (place >= 0 && !broadcasts && burin_dim_is_constant(target[place]) &&
      burin_dim_same(target[place], at_old_size(self, data->dims[axis])))
    scale_entry(self, node, slot, rank, place, target[place].value / self->old_size);
}

/* Repeats a constant part, such as a class token, for each item of the batch that it joins. */
static void
free_concat(Freeing *self, BurinNode *node)
{
  int axis = -1;
  for (guint i = 0; axis < 0 && i < burin_node_get_n_inputs(node); i++)
    axis = batch_axis_of(self, burin_node_get_input(node, i));
  for (guint i = 0; axis >= 0 && i < burin_node_get_n_inputs(node); i++) {
    BurinValue *part = burin_node_get_input(node, i);
    BurinType *type = type_of(self, part);
    if (!type || type->rank <= axis || !burin_dim_is(type->dims[axis], self->old_size) ||
        (burin_node_get_int(node, "axis", 0) + type->rank) % type->rank == axis ||
        burin_node_get_opset(node) < 8 || !get_size(self, node))
      continue;
    BurinNode *producer = burin_value_get_producer(part);
    BurinValue *single =
        burin_node_is(producer, "Expand") ? burin_node_get_input(producer, 0) : part;
    BurinType *single_type = type_of(self, single);
    gint64 dims[BURIN_MAX_RANK];
    if (!single_type || !burin_type_get_fixed(type, dims))
      continue;
    int single_axis = axis + single_type->rank - type->rank;
    if (single_axis >= 0 && !burin_dim_is(single_type->dims[single_axis], 1))
      continue;
    BurinValue *wide =
        add_before(self, node, "Expand", single, add_ints(self, node, type->rank, dims));
    scale_entry(self, burin_value_get_producer(wide), 1, type->rank, axis, 1);
    burin_analysis_add_node(self->types, burin_value_get_producer(wide));
    burin_node_rewire(node, i, wide);
  }
}

static void
free_graph(Freeing *self, BurinGraph *graph)
{
  g_autoptr(GPtrArray) nodes = burin_graph_dup_sorted_nodes(graph, NULL);
  gboolean is_main = graph == burin_model_get_graph(self->model);
  for (guint i = 0; i < nodes->len; i++) {
    BurinNode *node = nodes->pdata[i];
    if (!burin_object_is_attached(node))
      continue;
    if (burin_node_is(node, "Reshape"))
      free_reshape(self, node);
    else if (burin_node_is(node, "Expand"))
      free_aligned_target(self, node, 1);
    else if (burin_node_is(node, "Resize"))
      free_aligned_target(self, node, 3);
    else if (burin_node_is(node, "Concat"))
      free_concat(self, node);
    burin_analysis_add_node(self->types, node);
    for (guint j = 0; burin_node_get_subgraph(node, j); j++)
      free_graph(self, burin_node_get_subgraph(node, j));
    if (is_main && burin_node_get_subgraph(node, 0))
      burin_analysis_add_node(self->types, node);
  }
}

static gboolean
name_inputs(Freeing *self, GError **error)
{
  BurinDim old = burin_dim_unknown();
  BURIN_FOR_EACH (BurinDeclaration, entry,
                  burin_graph_get_inputs(burin_model_get_graph(self->model))) {
    BurinValue *value = burin_declaration_get_value(entry);
    BurinType *type = burin_declaration_get_stored_type(entry);
    if (burin_value_is_initializer(value) || !burin_type_is_tensor(type) || type->rank < 1)
      continue;
    if (!self->input)
      old = type->dims[0];
    /* An input whose first axis has another fixed size than the first input's has no batch. */
    else if (burin_dim_equal(old, type->dims[0]) == BURIN_NO &&
             MIN(old.value, type->dims[0].value) > 0)
      continue;
    if (burin_dim_is_constant(type->dims[0]) && type->dims[0].value > 0)
      self->old_size = type->dims[0].value;
    self->input = self->input ? self->input : value;
    g_autoptr(BurinType) named = burin_type_new_tensor(type->dtype, type->rank, type->dims);
    named->dims[0] = self->batch;
    burin_declaration_set_stored_type(entry, named);
  }
  return self->input || burin_fail(error, _("no input has a first axis to name"));
}

/* Tries another size, since a node that is tied to the old one need not show it in symbols. */
static char *
dup_warning(Freeing *self, BurinAnalysis *before, gint64 *size)
{
  *size = 2 * self->old_size + 1;
  g_autoptr(BurinAnalysis) trial =
      burin_analysis_new_types(self->model, NULL, self->old_sizes, NULL);
  g_autoptr(GPtrArray) nodes = burin_model_dup_nodes(self->model);
  for (guint i = 0; i < nodes->len; i++) {
    const GError *failure = burin_analysis_get_failure(trial, nodes->pdata[i]);
    if (failure && !burin_analysis_get_failure(before, nodes->pdata[i]))
      return g_strdup_printf(_("%s is still tied to the old batch size. With %d: %s"),
                             burin_node_get_label(nodes->pdata[i]), (int)*size, failure->message);
  }
  return NULL;
}

gboolean
burin_model_free_batch(BurinModel *model, const char *name, char **warning, GError **error)
{
  g_autoptr(BurinAnalysis) before = burin_analysis_ref(burin_model_get_types(model));
  g_autoptr(GHashTable) sizes = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) leads = g_hash_table_new(NULL, NULL);
  Freeing self = {model, burin_dim_symbol(name), .old_sizes = sizes, .leads = leads};
  if (!name_inputs(&self, error))
    return FALSE;
  if (self.old_size == 0)
    return TRUE;
  gint64 size = self.old_size;
  g_hash_table_insert(sizes, (gpointer)name, &size);

  guint64 revision = 0;
  for (int round = 0; round < MAX_ROUNDS && revision != burin_model_get_revision(model); round++) {
    g_autoptr(BurinAnalysis) types = self.types = burin_analysis_new_types(model, NULL, NULL, NULL);
    revision = burin_model_get_revision(model);
    BURIN_FOR_EACH (BurinFunction, function, burin_model_get_functions(model))
      free_graph(&self, burin_function_get_body(function));
    free_graph(&self, burin_model_get_graph(model));
  }
  *warning = dup_warning(&self, before, &size);
  return TRUE;
}
