/* A node's slots and attributes, and the links that they keep to values and subgraphs. */
#include "model/burin-model-private.h"

G_DEFINE_FINAL_TYPE(BurinNode, burin_node, BURIN_TYPE_OBJECT)

static guint
slots_length(const BurinSlots *slots)
{
  return slots ? slots->length : 0;
}

static BurinValue *
slots_get(const BurinSlots *slots, guint index)
{
  return index < slots_length(slots) ? slots->at[index].value : NULL;
}

BurinSlots *
burin_slots_new(guint count, BurinValue *const *values)
{
  if (count == 0)
    return NULL;
  BurinSlots *slots = g_malloc0(sizeof *slots + (gsize)count * sizeof(BurinSlot));
  slots->length = count;
  for (guint i = 0; values && i < count; i++)
    slots->at[i].value = values[i];
  return slots;
}

static BurinSlots *
slots_with(const BurinSlots *slots, guint index, BurinValue *value)
{
  BurinSlots *copy = burin_slots_new(MAX(slots_length(slots), index + 1), NULL);
  for (guint i = 0; i < copy->length; i++)
    copy->at[i].value = i == index ? value : slots_get(slots, i);
  return copy;
}

static gboolean
slots_hold(const BurinSlots *slots, guint count, BurinValue *const *values)
{
  for (guint i = 0; i < count; i++)
    if (slots_get(slots, i) != values[i])
      return FALSE;
  return slots_length(slots) == count;
}

static void
link_input(BurinNode *self, guint index, gboolean attach)
{
  BurinSlot *slot = &self->inputs->at[index];
  if (slot->value && attach)
    burin_value_add_use(slot, (BurinUse){self, index});
  else if (slot->value)
    burin_value_remove_use(slot);
}

static void
link_slots(BurinNode *self, gboolean attach)
{
  for (guint i = 0; i < slots_length(self->inputs); i++)
    link_input(self, i, attach);
  for (guint i = 0; i < slots_length(self->outputs); i++) {
    BurinValue *value = self->outputs->at[i].value;
    /* Another node may have taken the value over before this one lets go. */
    if (value && (attach || value->producer == self)) {
      value->producer = attach ? self : NULL;
      value->producer_index = i;
    }
  }
}

void
burin_node_hold_subgraphs(BurinNode *self, gboolean hold)
{
  BurinGraph *graph;
  for (guint i = 0; (graph = burin_node_get_subgraph(self, i)); i++) {
    if (!hold && graph->holder != &self->object)
      continue;
    burin_object_set_attached(graph, hold && self->object.attached);
    graph->holder = hold ? &self->object : NULL;
  }
}

static void
link_node(gpointer object, gboolean attach)
{
  BurinNode *self = object;
  BurinGraph *graph;
  link_slots(self, attach);
  if (attach)
    burin_node_hold_subgraphs(self, TRUE);
  for (guint i = 0; !attach && (graph = burin_node_get_subgraph(self, i)); i++)
    if (graph->holder == object)
      burin_object_set_attached(graph, FALSE);
}

static void
forget_node(gpointer object)
{
  BurinNode *self = object;
  g_clear_pointer(&self->inputs, g_free);
  g_clear_pointer(&self->outputs, g_free);
  g_clear_pointer(&self->attributes, g_ptr_array_unref);
}

static void
burin_node_class_init(BurinNodeClass *klass)
{
  static const BurinText texts[] = {BURIN_TEXT_NAME, BURIN_TEXT_DOC, BURIN_TEXT_DOMAIN,
                                    BURIN_TEXT_OVERLOAD, BURIN_TEXT_OP_TYPE};
  klass->parent_class.link = link_node;
  klass->parent_class.forget = forget_node;
  burin_object_install_texts(klass, G_N_ELEMENTS(texts), texts);
}

static void
burin_node_init(BurinNode *self)
{
}

BurinNode *
burin_node_new(BurinModel *model, const char *domain, const char *op_type)
{
  BurinNode *self = burin_object_new(BURIN_TYPE_NODE, model);
  if (domain && *domain)
    self->object.texts[BURIN_TEXT_DOMAIN] = g_ref_string_new(domain);
  self->object.texts[BURIN_TEXT_OP_TYPE] = g_ref_string_new(op_type ? op_type : "");
  return self;
}

BurinGraph *
burin_node_get_graph(BurinNode *self)
{
  return self->object.list ? (BurinGraph *)self->object.list->owner : NULL;
}

const char *
burin_node_get_name(BurinNode *self)
{
  return burin_object_get_text(self, BURIN_TEXT_NAME);
}

const char *
burin_node_get_op_type(BurinNode *self)
{
  return burin_object_get_text(self, BURIN_TEXT_OP_TYPE);
}

const char *
burin_node_get_domain(BurinNode *self)
{
  return burin_domain_normalize(self->object.texts[BURIN_TEXT_DOMAIN]);
}

const char *
burin_node_get_label(BurinNode *self)
{
  if (*burin_node_get_name(self))
    return burin_node_get_name(self);
  for (guint i = 0; i < slots_length(self->outputs); i++)
    if (slots_get(self->outputs, i))
      return burin_value_get_name(slots_get(self->outputs, i));
  return burin_node_get_op_type(self);
}

gboolean
burin_node_is(BurinNode *self, const char *op_type)
{
  return self && g_str_equal(burin_node_get_op_type(self), op_type) &&
         !*burin_node_get_domain(self);
}

int
burin_node_get_opset(BurinNode *self)
{
  BurinGraph *graph = burin_node_get_graph(self);
  return burin_graph_get_opset(graph ? graph : self->object.model->graph,
                               burin_node_get_domain(self));
}

BurinFunction *
burin_node_get_callee(BurinNode *self)
{
  return burin_model_find_function(self->object.model, burin_node_get_domain(self),
                                   burin_node_get_op_type(self),
                                   burin_object_get_text(self, BURIN_TEXT_OVERLOAD));
}

static void
swap_slots(BurinUndoEntry *change)
{
  BurinNode *self = change->object;
  if (self->object.attached)
    link_slots(self, FALSE);
  BURIN_SWAP(gpointer, G_STRUCT_MEMBER(gpointer, self, change->index), change->pointer);
  if (self->object.attached)
    link_slots(self, TRUE);
}

static void
set_slots(BurinNode *self, BurinSlots **field, BurinSlots *slots)
{
  burin_change_apply(
      (BurinUndoEntry){swap_slots, self, (char *)field - (char *)self, slots, g_free});
}

static void
swap_input(BurinUndoEntry *change)
{
  BurinNode *self = change->object;
  if (self->object.attached)
    link_input(self, change->index, FALSE);
  BURIN_SWAP(gpointer, self->inputs->at[change->index].value, change->pointer);
  if (self->object.attached)
    link_input(self, change->index, TRUE);
}

guint
burin_node_get_n_inputs(BurinNode *self)
{
  return slots_length(self->inputs);
}

BurinValue *
burin_node_get_input(BurinNode *self, guint index)
{
  return slots_get(self->inputs, index);
}

void
burin_node_set_input(BurinNode *self, guint index, BurinValue *value)
{
  if (index >= slots_length(self->inputs))
    set_slots(self, &self->inputs, slots_with(self->inputs, index, value));
  else if (slots_get(self->inputs, index) != value)
    burin_change_apply((BurinUndoEntry){swap_input, self, index, value});
}

void
burin_node_set_inputs(BurinNode *self, guint count, BurinValue *const *values)
{
  if (!slots_hold(self->inputs, count, values))
    set_slots(self, &self->inputs, burin_slots_new(count, values));
}

guint
burin_node_get_n_outputs(BurinNode *self)
{
  return slots_length(self->outputs);
}

BurinValue *
burin_node_get_output(BurinNode *self, guint index)
{
  return slots_get(self->outputs, index);
}

void
burin_node_set_output(BurinNode *self, guint index, BurinValue *value)
{
  if (index >= slots_length(self->outputs) || slots_get(self->outputs, index) != value)
    set_slots(self, &self->outputs, slots_with(self->outputs, index, value));
}

void
burin_node_set_outputs(BurinNode *self, guint count, BurinValue *const *values)
{
  if (!slots_hold(self->outputs, count, values))
    set_slots(self, &self->outputs, burin_slots_new(count, values));
}

GPtrArray *
burin_attributes_new(guint count, BurinAttribute *const *attributes)
{
  GPtrArray *array = count ? g_ptr_array_new_full(count, g_object_unref) : NULL;
  for (guint i = 0; i < count; i++)
    g_ptr_array_add(array, g_object_ref(attributes[i]));
  return array;
}

BurinAttribute *
burin_attributes_find(GPtrArray *attributes, const char *name)
{
  for (guint i = 0; attributes && i < attributes->len; i++)
    if (g_str_equal(burin_attribute_get_name(attributes->pdata[i]), name))
      return attributes->pdata[i];
  return NULL;
}

guint
burin_node_get_n_attributes(BurinNode *self)
{
  return self->attributes ? self->attributes->len : 0;
}

BurinAttribute *
burin_node_get_attribute(BurinNode *self, guint index)
{
  return index < burin_node_get_n_attributes(self) ? self->attributes->pdata[index] : NULL;
}

BurinAttribute *
burin_node_find_attribute(BurinNode *self, const char *name)
{
  return burin_attributes_find(self->attributes, name);
}

gint64
burin_node_get_int(BurinNode *self, const char *name, gint64 fallback)
{
  BurinAttribute *attribute = burin_node_find_attribute(self, name);
  const gint64 *items = burin_attribute_get_ints(attribute);
  return items && burin_attribute_get_count(attribute) ? items[0] : fallback;
}

float
burin_node_get_float(BurinNode *self, const char *name, float fallback)
{
  BurinAttribute *attribute = burin_node_find_attribute(self, name);
  const float *items = burin_attribute_get_floats(attribute);
  return items && burin_attribute_get_count(attribute) ? items[0] : fallback;
}

const char *
burin_node_get_string(BurinNode *self, const char *name, const char *fallback)
{
  const BurinString *string = burin_attribute_get_string(burin_node_find_attribute(self, name), 0);
  return string ? string->text : fallback;
}

static void
swap_attributes(BurinUndoEntry *change)
{
  BurinNode *self = change->object;
  burin_node_hold_subgraphs(self, FALSE);
  BURIN_SWAP(gpointer, self->attributes, change->pointer);
  burin_node_hold_subgraphs(self, TRUE);
}

void
burin_node_set_attributes(BurinNode *self, guint count, BurinAttribute *const *attributes)
{
  gboolean same = count == burin_node_get_n_attributes(self);
  for (guint i = 0; same && i < count; i++)
    same = self->attributes->pdata[i] == attributes[i];
  if (!same)
    burin_change_apply((BurinUndoEntry){swap_attributes, self, 0,
                                        burin_attributes_new(count, attributes),
                                        (GDestroyNotify)g_ptr_array_unref});
}

static void
replace_attribute(BurinNode *self, const char *name, BurinAttribute *replacement)
{
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  BurinAttribute *attribute;
  for (guint i = 0; (attribute = burin_node_get_attribute(self, i)); i++) {
    if (!g_str_equal(burin_attribute_get_name(attribute), name))
      g_ptr_array_add(kept, attribute);
    else if (replacement)
      g_ptr_array_add(kept, g_steal_pointer(&replacement));
  }
  if (replacement)
    g_ptr_array_add(kept, replacement);
  burin_node_set_attributes(self, kept->len, (BurinAttribute **)kept->pdata);
}

void
burin_node_take_attribute(BurinNode *self, BurinAttribute *attribute)
{
  g_autoptr(BurinAttribute) owned = attribute;
  const char *name = burin_attribute_get_name(owned);
  if (!burin_attribute_equal(burin_node_find_attribute(self, name), owned))
    replace_attribute(self, name, owned);
}

void
burin_node_remove_attribute(BurinNode *self, const char *name)
{
  replace_attribute(self, name, NULL);
}

BurinGraph *
burin_node_get_subgraph(BurinNode *self, guint index)
{
  BurinAttribute *attribute;
  for (guint i = 0; (attribute = burin_node_get_attribute(self, i)); i++) {
    if (!burin_attribute_get_graph(attribute, 0))
      continue;
    if (index < burin_attribute_get_count(attribute))
      return burin_attribute_get_graph(attribute, index);
    index -= burin_attribute_get_count(attribute);
  }
  return NULL;
}

BurinNode *
burin_node_get_ancestor_in(BurinNode *self, BurinGraph *graph)
{
  while (self && burin_node_get_graph(self) != graph)
    self = burin_node_get_graph(self) ? burin_graph_get_owner(burin_node_get_graph(self)) : NULL;
  return self;
}

static void
note_capture(BurinGraph *subgraph, BurinValue *value, GHashTable *seen, GPtrArray *values)
{
  if (value && !burin_graph_contains(subgraph, burin_value_get_graph(value)) &&
      g_hash_table_add(seen, value))
    g_ptr_array_add(values, value);
}

void
burin_node_collect_captures(BurinNode *self, GPtrArray *values)
{
  BurinGraph *subgraph = burin_node_get_subgraph(self, 0);
  if (!subgraph)
    return;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < values->len; i++)
    g_hash_table_add(seen, values->pdata[i]);

  for (guint i = 0; (subgraph = burin_node_get_subgraph(self, i)); i++) {
    g_autoptr(GPtrArray) graphs = g_ptr_array_new();
    burin_graph_collect_graphs(subgraph, graphs);
    for (guint j = 0; j < graphs->len; j++) {
      BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graphs->pdata[j]))
        for (guint k = 0; k < slots_length(node->inputs); k++)
          note_capture(subgraph, slots_get(node->inputs, k), seen, values);
      BURIN_FOR_EACH (BurinDeclaration, output, burin_graph_get_outputs(graphs->pdata[j]))
        note_capture(subgraph, output->slot.value, seen, values);
    }
  }
}

void
burin_node_list_reads(BurinNode *self, GPtrArray *reads)
{
  g_ptr_array_set_size(reads, 0);
  for (guint i = 0; i < burin_node_get_n_inputs(self); i++) {
    BurinValue *input = burin_node_get_input(self, i);
    if (input)
      g_ptr_array_add(reads, input);
  }
  burin_node_collect_captures(self, reads);
}

GPtrArray *
burin_node_dup_reads(BurinNode *self)
{
  GPtrArray *reads = g_ptr_array_new();
  burin_node_list_reads(self, reads);
  return reads;
}

gboolean
burin_node_runs_graphs(BurinNode *self)
{
  return burin_node_get_subgraph(self, 0) != NULL || burin_node_get_callee(self) != NULL;
}
