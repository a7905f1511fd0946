/* Lists a graph's boxes in the order of flow, and takes their fingerprints. */
#include "analysis/scopes/burin-node-flow.h"

#include "analysis/scopes/burin-scopes.h"

#include <stdlib.h>

#define MAX_SETTING_ELEMENTS 16
#define MAX_CONVERSIONS 4
#define join burin_fingerprint_join

static guint64
join_bytes(guint64 print, const void *data, gsize size)
{
  for (gsize i = 0; i < size; i++)
    print = print * 1099511628211U + ((const guint8 *)data)[i];
  return join(print, size);
}

static guint64
join_text(guint64 print, const char *text)
{
  return join_bytes(print, text, strlen(text));
}

static guint64
print_content(BurinWeight *weight)
{
  g_autoptr(BurinTensor) tensor = burin_weight_load(weight, NULL);

  return tensor != NULL ? join_bytes(0, tensor->data, burin_tensor_get_bytes(tensor)) : 0;
}

/* Axes and shapes are settings. Zero points and quantised biases are learnt, like any weight. */
static gboolean
is_setting(BurinWeight *weight)
{
  BurinDType dtype = burin_weight_get_dtype(weight);

  return (dtype == BURIN_DTYPE_INT64 || dtype == BURIN_DTYPE_BOOL) &&
         burin_weight_get_count(weight) <= MAX_SETTING_ELEMENTS;
}

static void
measure_weight(BurinFlowBox *box, BurinWeight *weight)
{
  const BurinType *type = burin_weight_get_tensor_type(weight);

  /* A quantised bias is int32. */
  if (type->rank == 1 && burin_weight_get_count(weight) > 1 &&
      (burin_dtype_is_float(type->dtype) || type->dtype == BURIN_DTYPE_INT32))
    box->width = burin_weight_get_count(weight);
  if (type->rank > 1 && burin_weight_get_count(weight) > 1 && type->dtype != BURIN_DTYPE_INT64)
    box->has_matrix = TRUE;
}

static void
add_weight(BurinFlowBox *box, BurinWeight *weight)
{
  const BurinType *type = burin_weight_get_tensor_type(weight);

  box->detail = join(box->detail, type->dtype);
  for (int axis = 0; axis < type->rank; axis++)
    box->detail = join(box->detail, type->dims[axis].value);
  if (is_setting(weight))
    box->detail = join(box->detail, print_content(weight));
  else if (burin_weight_get_count(weight) == 1 && type->dtype != BURIN_DTYPE_STRING)
    box->scalars = join(box->scalars, print_content(weight));
}

static gboolean
only_converts(BurinNode *node)
{
  return node != NULL && (g_str_equal(burin_node_get_op_type(node), "DequantizeLinear") ||
                          g_str_equal(burin_node_get_op_type(node), "QuantizeLinear") ||
                          burin_node_is(node, "Cast") || burin_node_is(node, "Identity"));
}

/* The weight that @value is, or is converted from; or NULL. */
static BurinWeight *
find_stored_weight(BurinValue *value)
{
  for (int i = 0;
       i < MAX_CONVERSIONS && value != NULL && only_converts(burin_value_get_producer(value)); i++)
    value = burin_node_get_input(burin_value_get_producer(value), 0);
  return burin_value_find_weight(value);
}

static guint64 describe(BurinFlowBox *box, BurinNode *node);

static guint64
print_graph(BurinGraph *graph)
{
  guint64 sum = 0;

  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph)) {
    BurinFlowBox inner = {0};

    describe(&inner, node);
    sum += join(inner.detail, 0);
  }
  return sum;
}

static guint64
print_attribute(BurinAttribute *attribute)
{
  guint count = burin_attribute_get_count(attribute);
  BurinFlowBox content = {.detail = join_text(0, burin_attribute_get_name(attribute))};

  if (burin_attribute_get_ints(attribute) != NULL)
    return join_bytes(content.detail, burin_attribute_get_ints(attribute), count * sizeof(gint64));
  if (burin_attribute_get_floats(attribute) != NULL)
    return join_bytes(content.detail, burin_attribute_get_floats(attribute), count * sizeof(float));
  for (guint i = 0; i < count; i++) {
    const BurinString *string = burin_attribute_get_string(attribute, i);

    if (string != NULL)
      content.detail = join_bytes(content.detail, string->text, string->length);
    else if (burin_attribute_get_weight(attribute, i) != NULL)
      add_weight(&content, burin_attribute_get_weight(attribute, i));
    else if (burin_attribute_get_graph(attribute, i) != NULL)
      content.detail = join(content.detail, print_graph(burin_attribute_get_graph(attribute, i)));
  }
  return join(content.detail, content.scalars);
}

static guint64
print_operator(BurinNode *node)
{
  return join_text(join_text(0, burin_node_get_domain(node)), burin_node_get_op_type(node));
}

/* A Constant may hold its numbers in an attribute that is no tensor. */
static void
add_constant(BurinFlowBox *box, BurinValue *constant, guint slot)
{
  BurinWeight *weight = burin_value_find_weight(constant);
  BurinNode *producer = burin_value_get_producer(constant);
  BurinAttribute *content = producer != NULL ? burin_node_get_attribute(producer, 0) : NULL;

  box->detail = join(box->detail, slot);
  if (weight != NULL)
    add_weight(box, weight);
  else if (content != NULL && burin_attribute_get_floats(content) == NULL)
    box->detail = join(box->detail, print_attribute(content));
  else if (content != NULL && burin_attribute_get_count(content) == 1)
    box->scalars = join(box->scalars, print_attribute(content));
  else if (content != NULL)
    box->detail = join(box->detail, burin_attribute_get_count(content));
}

/* Returns the fingerprint of its operator alone. */
static guint64
describe(BurinFlowBox *box, BurinNode *node)
{
  guint64 op = print_operator(node);

  box->detail = join_text(op, burin_object_get_text(node, BURIN_TEXT_OVERLOAD));
  /* A sum, as their order means nothing. */
  for (guint i = 0; i < burin_node_get_n_attributes(node); i++)
    box->detail += print_attribute(burin_node_get_attribute(node, i));
  for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++) {
    BurinValue *constant = burin_value_find_constant(burin_node_get_input(node, slot));
    BurinWeight *stored = find_stored_weight(burin_node_get_input(node, slot));

    if (constant != NULL)
      add_constant(box, constant, slot);
    /* A weight counts for the node that computes with it, and a scale for none. */
    if (stored != NULL && !only_converts(node))
      measure_weight(box, stored);
  }
  return op;
}

static BurinNodeFlow *
new_flow(guint n_boxes)
{
  BurinNodeFlow *self = g_new0(BurinNodeFlow, 1);

  self->boxes = g_array_sized_new(FALSE, FALSE, sizeof(BurinFlowBox), n_boxes);
  self->reads = g_array_sized_new(FALSE, FALSE, sizeof(BurinFlowRead), 2 * n_boxes);
  return self;
}

/* Returns FALSE if its producer is yet to come. */
static gboolean
add_read(BurinNodeFlow *self, BurinList *nodes, BurinValue *value, int slot)
{
  if (value == NULL || burin_value_find_constant(value) != NULL)
    return TRUE;

  BurinNode *producer = burin_value_get_producer(value);
  int position = producer != NULL ? burin_list_find(nodes, producer) : -1;
  BurinFlowRead read = {
      .value = value, .producer = position >= 0 ? self->box_at[position] : -1, .slot = slot};

  g_array_append_val(self->reads, read);
  return position < 0 || read.producer >= 0;
}

static gboolean
add_reads(BurinNodeFlow *self, BurinList *nodes, BurinNode *node)
{
  gboolean is_in_order = TRUE;

  for (guint slot = 0; slot < burin_node_get_n_inputs(node); slot++)
    is_in_order &= add_read(self, nodes, burin_node_get_input(node, slot), slot);
  if (burin_node_get_subgraph(node, 0) == NULL)
    return is_in_order;

  g_autoptr(GPtrArray) captures = g_ptr_array_new();

  burin_node_collect_captures(node, captures);
  for (guint i = 0; i < captures->len; i++)
    is_in_order &= add_read(self, nodes, captures->pdata[i], -1);
  return is_in_order;
}

static guint
number_operator(GHashTable *numbers, guint64 print)
{
  gpointer number;

  if (!g_hash_table_lookup_extended(numbers, GSIZE_TO_POINTER(print), NULL, &number)) {
    number = GUINT_TO_POINTER(g_hash_table_size(numbers));
    g_hash_table_insert(numbers, GSIZE_TO_POINTER(print), number);
  }
  return GPOINTER_TO_UINT(number);
}

/* In the order of @sorted. Without that, in the file's order, or NULL if that is not the flow's. */
static BurinNodeFlow *
new_in_order(BurinList *nodes, const guint8 *is_box, GPtrArray *sorted)
{
  guint n = burin_list_length(nodes);
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  g_autoptr(BurinNodeFlow) self = new_flow(n);

  self->box_at = memset(g_new(int, n + 1), 0xff, n * sizeof(int));
  for (guint i = 0; i < n; i++) {
    guint position = sorted != NULL ? (guint)burin_list_find(nodes, sorted->pdata[i]) : i;

    if (!is_box[position])
      continue;

    BurinFlowBox box = {.node = burin_list_at(nodes, position),
                        .position = position,
                        .first_read = self->reads->len};

    box.op = number_operator(numbers, describe(&box, box.node));
    if (!add_reads(self, nodes, box.node) && sorted == NULL)
      return NULL;
    box.n_reads = self->reads->len - box.first_read;
    self->box_at[position] = self->boxes->len;
    g_array_append_val(self->boxes, box);
  }
  self->n_ops = g_hash_table_size(numbers);
  return g_steal_pointer(&self);
}

BurinNodeFlow *
burin_node_flow_new(BurinGraph *graph, const guint8 *is_box)
{
  BurinNodeFlow *self = new_in_order(burin_graph_get_nodes(graph), is_box, NULL);
  g_autoptr(GPtrArray) sorted = self == NULL ? burin_graph_dup_sorted_nodes(graph, NULL) : NULL;

  return self != NULL ? self : new_in_order(burin_graph_get_nodes(graph), is_box, sorted);
}

static int
compare_indices(const void *a, const void *b)
{
  return *(const int *)a - *(const int *)b;
}

/* The place of @index among the first @n of @members, which are sorted; or -1. Most parts have no
 * gaps, so the first guess is mostly right. */
static int
find_member(const int *members, int n, int index)
{
  int guess = n - (members[n] - index);

  if (index < members[0])
    return -1;
  if (guess >= 0 && members[guess] == index)
    return guess;

  const int *found = bsearch(&index, members, n, sizeof *members, compare_indices);

  return found != NULL ? (int)(found - members) : -1;
}

BurinNodeFlow *
burin_node_flow_new_part(const BurinNodeFlow *whole, GPtrArray *nodes)
{
  BurinList *list =
      nodes->len > 0 ? burin_graph_get_nodes(burin_node_get_graph(nodes->pdata[0])) : NULL;
  g_autofree int *members = g_new0(int, nodes->len + 1);
  gboolean is_sorted = TRUE;
  guint n_reads = 0;
  int n = 0;

  for (guint i = 0; i < nodes->len; i++) {
    int index = whole->box_at[burin_list_find(list, nodes->pdata[i])];

    if (index < 0)
      continue;
    is_sorted = is_sorted && (n == 0 || members[n - 1] < index);
    members[n++] = index;
    n_reads += burin_flow_box(whole, index)->n_reads;
  }
  if (!is_sorted)
    qsort(members, n, sizeof *members, compare_indices);

  BurinNodeFlow *self = new_flow(n);

  self->n_ops = whole->n_ops;
  g_array_set_size(self->boxes, n);
  g_array_set_size(self->reads, n_reads);
  n_reads = 0;
  for (int i = 0; i < n; i++) {
    const BurinFlowBox *original = burin_flow_box(whole, members[i]);
    BurinFlowBox *box = burin_flow_box(self, i);

    *box = *original;
    box->first_read = n_reads;
    n_reads += box->n_reads;
    for (guint r = 0; r < box->n_reads; r++) {
      BurinFlowRead *read = burin_flow_read(self, box, r);

      *read = *burin_flow_read(whole, original, r);
      read->producer = find_member(members, i, read->producer);
    }
  }
  return self;
}

void
burin_node_flow_free(BurinNodeFlow *self)
{
  g_array_unref(self->boxes);
  g_array_unref(self->reads);
  g_free(self->box_at);
  g_free(self);
}

/* value -> a fingerprint of those who read it, for each value from outside. */
static GHashTable *
dup_readerships(const BurinNodeFlow *self)
{
  GHashTable *readerships = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < self->boxes->len; i++) {
    const BurinFlowBox *box = burin_flow_box(self, i);

    for (guint r = 0; r < box->n_reads; r++) {
      const BurinFlowRead *read = burin_flow_read(self, box, r);

      if (read->producer >= 0)
        continue;

      gsize sum = GPOINTER_TO_SIZE(g_hash_table_lookup(readerships, read->value));

      g_hash_table_insert(readerships, read->value,
                          GSIZE_TO_POINTER(sum + join(box->detail, read->slot)));
    }
  }
  return readerships;
}

guint64 *
burin_node_flow_dup_ancestries(const BurinNodeFlow *self, GHashTable *shared)
{
  g_autoptr(GHashTable) readerships = dup_readerships(self);
  guint64 *prints = g_new0(guint64, self->boxes->len + 1);

  for (guint i = 0; i < self->boxes->len; i++) {
    const BurinFlowBox *box = burin_flow_box(self, i);

    prints[i] = box->detail;
    for (guint r = 0; r < box->n_reads; r++) {
      const BurinFlowRead *read = burin_flow_read(self, box, r);
      guint64 source;

      if (read->producer >= 0)
        source = join(prints[read->producer], burin_value_get_producer_index(read->value));
      else if (shared != NULL && g_hash_table_contains(shared, read->value))
        source = burin_object_get_id(read->value);
      else
        source = GPOINTER_TO_SIZE(g_hash_table_lookup(readerships, read->value));
      prints[i] = join(join(prints[i], read->slot), source);
    }
  }
  return prints;
}

void
burin_node_flow_add_descendants(const BurinNodeFlow *self, guint64 *prints)
{
  g_autofree guint64 *readers = g_new0(guint64, self->boxes->len + 1);

  for (int i = self->boxes->len - 1; i >= 0; i--) {
    const BurinFlowBox *box = burin_flow_box(self, i);

    prints[i] = join(prints[i], readers[i]);
    for (guint r = 0; r < box->n_reads; r++) {
      const BurinFlowRead *read = burin_flow_read(self, box, r);

      if (read->producer >= 0)
        readers[read->producer] += join(prints[i], read->slot);
    }
  }
}

gboolean
burin_node_flow_has_weights(const BurinNodeFlow *self)
{
  for (guint i = 0; i < self->boxes->len; i++)
    if (burin_flow_box(self, i)->has_matrix || burin_flow_box(self, i)->width > 0)
      return TRUE;
  return FALSE;
}
