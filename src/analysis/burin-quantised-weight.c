/* Learns from the node that reads a weight how that weight is quantised. */
#include "analysis/burin-quantised-weight.h"

#include "analysis/burin-constants.h"
#include "ops/burin-operator.h"

#define MICROSOFT "com.microsoft"
#define NO_SLOT G_MAXUINT
#define MAX_HOPS 3

typedef enum {
  BY_ATTRIBUTES, /* `axis` and `block_size` */
  ALONG_FIRST_AXIS,
  ALONG_LAST_AXIS,
  ALONG_GEMM_COLUMNS,
  RECURRENT,
  PACKED_ROWS,
  GATHERED_BLOCKS,
  EXPERTS,
} ScaleLayout;

typedef struct {
  const char *domain;
  const char *op_type;
  guint codes;
  guint scale; /* NO_SLOT: it is multiplied in after the node */
  guint zero_point;
  ScaleLayout layout;
} CodeReader;

static const CodeReader readers[] = {
    {"", "DequantizeLinear", 0, 1, 2, BY_ATTRIBUTES},
    {"", "QLinearConv", 3, 4, 5, ALONG_FIRST_AXIS},
    {"", "QLinearMatMul", 3, 4, 5, ALONG_LAST_AXIS},
    {"", "ConvInteger", 1, NO_SLOT, 3, ALONG_FIRST_AXIS},
    {"", "MatMulInteger", 1, NO_SLOT, 3, ALONG_LAST_AXIS},
    {MICROSOFT, "DequantizeLinear", 0, 1, 2, BY_ATTRIBUTES},
    {MICROSOFT, "QLinearConv", 3, 4, 5, ALONG_FIRST_AXIS},
    {MICROSOFT, "QLinearAdd", 0, 1, 2, ALONG_LAST_AXIS},
    {MICROSOFT, "QLinearAdd", 3, 4, 5, ALONG_LAST_AXIS},
    {MICROSOFT, "QLinearMul", 0, 1, 2, ALONG_LAST_AXIS},
    {MICROSOFT, "QLinearMul", 3, 4, 5, ALONG_LAST_AXIS},
    {MICROSOFT, "QGemm", 3, 4, 5, ALONG_GEMM_COLUMNS},
    {MICROSOFT, "QAttention", 1, 4, 7, ALONG_LAST_AXIS},
    {MICROSOFT, "DynamicQuantizeMatMul", 1, 2, 3, ALONG_LAST_AXIS},
    {MICROSOFT, "MatMulIntegerToFloat", 1, 3, 5, ALONG_LAST_AXIS},
    {MICROSOFT, "DynamicQuantizeLSTM", 1, 8, 9, RECURRENT},
    {MICROSOFT, "DynamicQuantizeLSTM", 2, 10, 11, RECURRENT},
    {MICROSOFT, "QEmbedLayerNormalization", 2, 8, 13, ALONG_LAST_AXIS},
    {MICROSOFT, "QEmbedLayerNormalization", 3, 9, 14, ALONG_LAST_AXIS},
    {MICROSOFT, "QEmbedLayerNormalization", 4, 10, 15, ALONG_LAST_AXIS},
    {MICROSOFT, "QEmbedLayerNormalization", 5, 11, 16, ALONG_LAST_AXIS},
    {MICROSOFT, "QEmbedLayerNormalization", 6, 12, 17, ALONG_LAST_AXIS},
    {MICROSOFT, "MatMulNBits", 1, 2, 3, PACKED_ROWS},
    {MICROSOFT, "MatMulBnb4", 1, 2, NO_SLOT, PACKED_ROWS},
    {MICROSOFT, "GatherBlockQuantized", 0, 2, 3, GATHERED_BLOCKS},
    {MICROSOFT, "QMoE", 2, 3, 11, EXPERTS},
    {MICROSOFT, "QMoE", 5, 6, 12, EXPERTS},
    {MICROSOFT, "QMoE", 8, 9, 13, EXPERTS},
};

static gboolean
is_reader(const CodeReader *reader, BurinNode *node)
{
  return node && g_str_equal(reader->op_type, burin_node_get_op_type(node)) &&
         g_str_equal(reader->domain, burin_node_get_domain(node));
}

static BurinNode *
find_user(BurinNode *node, const char *op_type)
{
  BurinValue *result = node ? burin_node_get_output(node, 0) : NULL;
  for (guint i = 0; result && i < burin_value_get_n_uses(result); i++)
    if (burin_node_is(burin_value_get_uses(result)[i].node, op_type))
      return burin_value_get_uses(result)[i].node;
  return NULL;
}

/* The constant in Mul(the scale of a DynamicQuantizeLinear, constant), or NULL. */
static BurinValue *
find_weight_factor(BurinNode *product)
{
  for (guint slot = 0; burin_node_is(product, "Mul") && slot < 2; slot++) {
    BurinValue *other = burin_node_get_input(product, 1 - slot);
    if (other && burin_node_is(burin_value_get_producer(other), "DynamicQuantizeLinear") &&
        burin_value_find_weight(burin_node_get_input(product, slot)))
      return burin_node_get_input(product, slot);
  }
  return NULL;
}

/* Quantisers write Cast(integer product) * (the input's scale * the weight's scale). */
static BurinValue *
find_later_scale(BurinNode *node)
{
  BurinNode *scaling = find_user(find_user(node, "Cast"), "Mul");
  for (guint slot = 0; scaling && slot < 2; slot++) {
    BurinValue *factor = burin_node_get_input(scaling, slot);
    BurinValue *scale = factor ? find_weight_factor(burin_value_get_producer(factor)) : NULL;
    if (scale)
      return scale;
  }
  return NULL;
}

static gint64
divide_up(gint64 count, gint64 block)
{
  return count / block + (count % block != 0);
}

static gboolean
set_block(BurinQuantisedWeight *self, gint64 axis, gint64 size, gboolean others_share)
{
  int rank = self->type->rank;
  if (axis < -rank || axis >= rank || size <= 0)
    return FALSE;
  for (int i = 0; i < rank; i++)
    self->blocks[i] = others_share ? MAX(self->type->dims[i].value, 1) : 1;
  self->blocks[axis < 0 ? axis + rank : axis] = size;
  return TRUE;
}

/* Makes the last axis count codes, where it counted bytes. */
static gboolean
unpack_last_axis(BurinQuantisedWeight *self, gint64 bits)
{
  if (bits < 2 || bits > 8 || self->type->rank < 1 ||
      burin_weight_get_dtype(self->codes) != BURIN_DTYPE_UINT8)
    return FALSE;
  BurinDim *last = &self->type->dims[self->type->rank - 1];
  *last = burin_dim(last->value * 8 / bits);
  self->bits = bits;
  self->packed_codes_per_row = last->value;
  self->default_zero_point = 1 << (bits - 1);
  return TRUE;
}

static gboolean
lay_out_packed_rows(BurinQuantisedWeight *self, BurinNode *node)
{
  gint64 dims[] = {burin_node_get_int(node, "N", 0), burin_node_get_int(node, "K", 0)};
  gint64 block = burin_node_get_int(node, "block_size", 0);
  gint64 count;
  if (block <= 0 || block > G_MAXINT || !burin_dims_count(2, dims, &count, NULL) ||
      !unpack_last_axis(self, burin_node_get_int(node, "bits", 4)))
    return FALSE;
  burin_type_unref(self->type);
  self->type = burin_type_new_fixed(BURIN_DTYPE_FLOAT32, 2, dims);
  self->packed_codes_per_row = divide_up(dims[1], block) * block;
  self->packed_zero_points_per_row = divide_up(dims[1], block);
  self->groups = burin_value_find_weight(burin_node_get_input(node, 4));
  if (self->groups)
    g_object_ref(self->groups);
  self->has_private_layout = burin_node_get_int(node, "weight_prepacked", 0) != 0 ||
                             burin_node_find_attribute(node, "quant_type") ||
                             (burin_node_get_input(node, 4) && !self->groups);
  return set_block(self, -1, block, FALSE);
}

static gboolean
lay_out_gathered_blocks(BurinQuantisedWeight *self, BurinNode *node)
{
  const BurinType *scales = burin_weight_get_tensor_type(self->scales);
  if (burin_weight_get_dtype(self->codes) == BURIN_DTYPE_UINT8) {
    if (scales->rank < 1 || !unpack_last_axis(self, burin_node_get_int(node, "bits", 4)))
      return FALSE;
    self->packed_zero_points_per_row = scales->dims[scales->rank - 1].value;
  }
  return set_block(self, burin_node_get_int(node, "quantize_axis", 1),
                   burin_node_get_int(node, "block_size", 128), FALSE);
}

static gboolean
lay_out_experts(BurinQuantisedWeight *self, BurinNode *node, guint slot)
{
  const BurinType *scales = burin_weight_get_tensor_type(self->scales);
  g_autofree char *own_bits = g_strdup_printf("fc%u_expert_weight_bits", (slot + 1) / 3);
  gint64 bits =
      burin_node_get_int(node, own_bits, burin_node_get_int(node, "expert_weight_bits", 4));
  if (self->type->rank != 3 || scales->rank < 2 || !unpack_last_axis(self, bits))
    return FALSE;
  gint64 n_blocks = scales->rank == 3 ? MAX(scales->dims[2].value, 1) : 1;
  self->packed_zero_points_per_row = scales->dims[scales->rank - 1].value;
  self->has_private_layout = burin_node_get_int(node, "weights_prepacked", -1) > 0 ||
                             !g_str_equal(burin_node_get_string(node, "quant_type", "int"), "int");
  gint64 block = scales->rank == 3 ? burin_node_get_int(node, "block_size", 0) : 0;
  return set_block(self, 2, block > 0 ? block : self->type->dims[2].value / n_blocks, FALSE);
}

static gboolean
lay_out(BurinQuantisedWeight *self, const CodeReader *reader, BurinNode *node)
{
  if (reader->layout == PACKED_ROWS)
    return lay_out_packed_rows(self, node);
  if (reader->layout == GATHERED_BLOCKS)
    return lay_out_gathered_blocks(self, node);
  if (reader->layout == EXPERTS)
    return lay_out_experts(self, node, reader->codes);
  if (burin_weight_get_count(self->scales) == 1) {
    for (int i = 0; i < self->type->rank; i++)
      self->blocks[i] = MAX(self->type->dims[i].value, 1);
    return TRUE;
  }
  /* A stack of matrices may have scales for the columns of each. */
  if (reader->layout == ALONG_LAST_AXIS && self->type->rank > 2 &&
      burin_weight_get_tensor_type(self->scales)->rank == self->type->rank)
    return set_block(self, -2, self->type->dims[self->type->rank - 2].value, FALSE);
  gint64 block = burin_node_get_int(node, "block_size", 0);
  switch (reader->layout) {
  case BY_ATTRIBUTES:
    return set_block(self, burin_node_get_int(node, "axis", 1), MAX(block, 1), block == 0);
  case RECURRENT: /* a scale for each direction, or for each of its columns too */
    if (burin_weight_get_tensor_type(self->scales)->rank == 1 || self->type->rank != 3)
      return set_block(self, 0, 1, TRUE);
    return set_block(self, 1, self->type->dims[1].value, FALSE);
  case ALONG_GEMM_COLUMNS:
    return set_block(self, burin_node_get_int(node, "transB", 0) ? 0 : -1, 1, TRUE);
  default:
    return set_block(self, reader->layout == ALONG_FIRST_AXIS ? 0 : -1, 1, TRUE);
  }
}

static void
clear_quantised_weight(gpointer data)
{
  BurinQuantisedWeight *self = data;
  burin_type_unref(self->type);
  g_clear_object(&self->codes);
  g_clear_object(&self->scales);
  g_clear_object(&self->zero_points);
  g_clear_object(&self->groups);
}

BurinQuantisedWeight *
burin_quantised_weight_ref(BurinQuantisedWeight *self)
{
  return g_atomic_rc_box_acquire(self);
}

void
burin_quantised_weight_unref(BurinQuantisedWeight *self)
{
  g_atomic_rc_box_release_full(self, clear_quantised_weight);
}

static BurinQuantisedWeight *
dup_as_read_by(BurinWeight *codes, const CodeReader *reader, BurinNode *node)
{
  BurinValue *scale =
      reader->scale == NO_SLOT ? find_later_scale(node) : burin_node_get_input(node, reader->scale);
  BurinValue *zero_point = burin_node_get_input(node, reader->zero_point);
  const BurinType *stored = burin_weight_get_tensor_type(codes);
  if (!burin_value_find_weight(scale) || (zero_point && !burin_value_find_weight(zero_point)) ||
      burin_weight_get_count(codes) <= 0)
    return NULL;

  g_autoptr(BurinQuantisedWeight) self = g_atomic_rc_box_new0(BurinQuantisedWeight);
  self->type = burin_type_new_tensor(BURIN_DTYPE_FLOAT32, stored->rank, stored->dims);
  self->bits = burin_dtype_bits(stored->dtype);
  self->scale_id = burin_object_get_id(scale);
  self->zero_point_id = zero_point ? burin_object_get_id(zero_point) : 0;
  g_set_object(&self->codes, codes);
  g_set_object(&self->scales, burin_value_find_weight(scale));
  g_set_object(&self->zero_points, burin_value_find_weight(zero_point));
  return lay_out(self, reader, node) ? g_steal_pointer(&self) : NULL;
}

/* Once its elements have been moved about, only a single scale still applies to them. */
static BurinQuantisedWeight *
follow_uses(BurinWeight *codes, BurinValue *value, int hops, gboolean is_moved)
{
  for (guint i = 0; value && hops <= MAX_HOPS && i < burin_value_get_n_uses(value); i++) {
    const BurinUse *use = &burin_value_get_uses(value)[i];
    g_autoptr(BurinQuantisedWeight) found = NULL;
    for (gsize j = 0; j < G_N_ELEMENTS(readers) && !found; j++)
      if (readers[j].codes == use->index && is_reader(&readers[j], use->node))
        found = dup_as_read_by(codes, &readers[j], use->node);
    if (found &&
        (!is_moved || (burin_weight_get_count(found->scales) == 1 && !found->packed_codes_per_row)))
      return g_steal_pointer(&found);

    gboolean moves = burin_node_is(use->node, "Gather") || burin_node_is(use->node, "Transpose") ||
                     burin_node_is(use->node, "Reshape");
    if (use->index != 0 || (!moves && !burin_node_is(use->node, "Identity")))
      continue;
    BurinQuantisedWeight *further =
        follow_uses(codes, burin_node_get_output(use->node, 0), hops + 1, is_moved || moves);
    if (further)
      return further;
  }
  return NULL;
}

BurinQuantisedWeight *
burin_value_dup_quantised_weight(BurinValue *value)
{
  BurinWeight *codes = burin_value_find_weight(value);
  BurinDType dtype = codes ? burin_weight_get_dtype(codes) : BURIN_DTYPE_UNDEFINED;
  if (!codes || (burin_dtype_bits(dtype) > 8 && !burin_dtype_is_integer(dtype)))
    return NULL;
  return follow_uses(codes, value, 0, FALSE);
}

static gboolean
has_zero_point(const BurinSignature *signature)
{
  for (int i = 0; i < signature->n_inputs; i++)
    if (strstr(signature->inputs[i].name, "zero_point"))
      return TRUE;
  return FALSE;
}

gboolean
burin_value_describes_codes(BurinValue *value)
{
  /* One use tells, and a shared zero point may have thousands. */
  const BurinUse *use = burin_value_get_n_uses(value) > 0 ? burin_value_get_uses(value) : NULL;
  const BurinSignature *signature =
      use && use->node ? burin_node_get_any_signature(use->node) : NULL;
  const BurinParam *port = signature ? burin_signature_get_input(signature, use->index) : NULL;
  if (!port)
    return FALSE;
  /* Its list of inputs holds a tensor, its scale and its zero point in turn. */
  if (g_str_equal(burin_node_get_op_type(use->node), "QLinearConcat"))
    return use->index % 3 != 2;
  if (strstr(port->name, "zero_point") || g_str_equal(port->name, "absmax"))
    return TRUE;
  return strstr(port->name, "scale") ? has_zero_point(signature)
                                     : find_weight_factor(use->node) == value;
}
