/* BurinOp: the public, read-only face of a node. */

#include "api/burin-api-private.h"
#include "edit/surgery/burin-attribute-text.h"

struct _BurinOp {
  GObject parent_instance;
  BurinModel *model; /* which owns the node */
  BurinNode *node;
};

G_DEFINE_FINAL_TYPE(BurinOp, burin_op, G_TYPE_OBJECT)

static void
burin_op_finalize(GObject *object)
{
  g_clear_object(&BURIN_OP(object)->model);
  G_OBJECT_CLASS(burin_op_parent_class)->finalize(object);
}

static void
burin_op_class_init(BurinOpClass *klass)
{
  G_OBJECT_CLASS(klass)->finalize = burin_op_finalize;
}

static void
burin_op_init(BurinOp *self)
{
}

BurinOp *
burin_op_new(BurinNode *node)
{
  BurinOp *self = g_object_new(BURIN_TYPE_OP, NULL);
  self->model = g_object_ref(burin_object_get_model(node));
  self->node = node;
  return self;
}

GPtrArray *
burin_graph_dup_ops(BurinGraph *graph)
{
  GPtrArray *ops = g_ptr_array_new_with_free_func(g_object_unref);
  BURIN_FOR_EACH (BurinNode, node, burin_graph_get_nodes(graph))
    g_ptr_array_add(ops, burin_op_new(node));
  return ops;
}

const char *
burin_op_get_name(BurinOp *self)
{
  return burin_node_get_name(self->node);
}

const char *
burin_op_get_op_type(BurinOp *self)
{
  return burin_node_get_op_type(self->node);
}

const char *
burin_op_get_domain(BurinOp *self)
{
  return burin_node_get_domain(self->node);
}

static GStrv
dup_slots(BurinNode *node, guint count, BurinValue *(*get)(BurinNode *, guint))
{
  GStrv names = g_new0(char *, count + 1);
  for (guint i = 0; i < count; i++)
    names[i] = g_strdup(get(node, i) ? burin_value_get_name(get(node, i)) : "");
  return names;
}

GStrv
burin_op_dup_inputs(BurinOp *self)
{
  return dup_slots(self->node, burin_node_get_n_inputs(self->node), burin_node_get_input);
}

GStrv
burin_op_dup_outputs(BurinOp *self)
{
  return dup_slots(self->node, burin_node_get_n_outputs(self->node), burin_node_get_output);
}

GStrv
burin_op_dup_attributes(BurinOp *self)
{
  guint count = burin_node_get_n_attributes(self->node);
  GStrv names = g_new0(char *, count + 1);
  for (guint i = 0; i < count; i++)
    names[i] = g_strdup(burin_attribute_get_name(burin_node_get_attribute(self->node, i)));
  return names;
}

BurinArray *
burin_op_read_attribute(BurinOp *self, const char *name, GError **error)
{
  BurinAttribute *attribute = burin_node_find_attribute(self->node, name);
  const char *label = burin_node_get_label(self->node);
  if (!attribute) {
    burin_fail_with(error, BURIN_ERROR_NOT_FOUND, _("%s has no attribute “%s”"), label, name);
    return NULL;
  }
  if (burin_attribute_get_reference(attribute)) {
    burin_fail(error, _("%s takes an attribute from its function's caller"), label);
    return NULL;
  }
  if (burin_attribute_get_count(attribute) == 1 && burin_attribute_get_weight(attribute, 0))
    return BURIN_ARRAY_OF(burin_weight_load(burin_attribute_get_weight(attribute, 0), error));

  BurinTensor *tensor = burin_attribute_dup_tensor(attribute);
  if (!tensor)
    burin_fail(error, _("the attribute “%s” of %s is not an array"), name, label);
  return BURIN_ARRAY_OF(tensor);
}

GPtrArray *
burin_op_dup_body(BurinOp *self, const char *attribute)
{
  BurinGraph *graph = NULL;
  if (attribute) {
    BurinAttribute *found = burin_node_find_attribute(self->node, attribute);
    graph = found ? burin_attribute_get_graph(found, 0) : NULL;
  } else if (burin_node_get_callee(self->node)) {
    graph = burin_function_get_body(burin_node_get_callee(self->node));
  }
  return graph ? burin_graph_dup_ops(graph) : NULL;
}
