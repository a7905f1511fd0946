/* Rules that find LayerNormalization and Gelu where an exporter spelt them out. */
#include "edit/passes/burin-rewrite.h"

#include <math.h>

static BurinValue *
input(BurinNode *node, guint slot)
{
  return node ? burin_node_get_input(node, slot) : NULL;
}

static BurinNode *
sole(BurinRewrite *self, BurinNode *user, guint slot, const char *op_type)
{
  return user ? burin_rewrite_sole_producer(self, user, input(user, slot), op_type) : NULL;
}

/* A single number that does not raise the rank of @beside. */
static gboolean
get_scalar(BurinRewrite *self, BurinValue *value, BurinValue *beside, double *number)
{
  return burin_dim_is(burin_type_count(burin_rewrite_type(self, value)), 1) &&
         burin_rewrite_rank(self, value) <= MAX(burin_rewrite_rank(self, beside), 0) &&
         burin_rewrite_get_uniform(self, value, number);
}

/* As exporters round it to float32. */
static gboolean
is_near(BurinRewrite *self, BurinValue *value, BurinValue *beside, double wanted)
{
  double number;
  return get_scalar(self, value, beside, &number) && fabs(number - wanted) <= 2e-7 * wanted;
}

/* The slot that is not the number @wanted, or -1. */
static int
find_other(BurinRewrite *self, BurinNode *node, double wanted)
{
  for (int slot = 0; node && slot < 2; slot++)
    if (is_near(self, input(node, 1 - slot), input(node, slot), wanted))
      return slot;
  return -1;
}

static gboolean
has_operator(BurinRewrite *self, BurinNode *node, const char *op_type)
{
  if (burin_signature_lookup("", op_type, burin_node_get_opset(node)))
    return TRUE;
  /* The whole pattern is there, which is closer than whatever stood in the way before. */
  g_clear_pointer(&self->obstacle, g_free);
  return burin_rewrite_decline(
      self, node,
      _("the model’s opset is too old for the fused operator; raise it with set-opset"));
}

/* How many of the last axes a ReduceMean averages while keeping them; 0 if it does anything else.
 */
static int
count_last_axes(BurinRewrite *self, BurinNode *mean, int rank)
{
  g_autoptr(GArray) axes = mean ? burin_node_dup_operand_ints(mean, "axes", self->types) : NULL;
  guint64 seen = 0;
  if (!axes || !burin_node_get_int(mean, "keepdims", 1) || (int)axes->len > rank)
    return 0;
  for (guint i = 0; i < axes->len; i++) {
    gint64 axis = g_array_index(axes, gint64, i);
    seen |= G_GUINT64_CONSTANT(1) << CLAMP(axis < 0 ? -1 - axis : rank - 1 - axis, 0, 63);
  }
  return seen == (G_GUINT64_CONSTANT(1) << axes->len) - 1 ? (int)axes->len : 0;
}

static gboolean
spans_last_axes(BurinRewrite *self, BurinValue *parameter, BurinValue *data, int count)
{
  BurinType *own = burin_rewrite_type(self, parameter), *type = burin_rewrite_type(self, data);
  if (!own || !type || count <= 0 || own->rank != count || type->rank < count)
    return FALSE;
  for (int i = 1; i <= count; i++)
    if (burin_dim_equal(own->dims[count - i], type->dims[type->rank - i]) != BURIN_YES)
      return FALSE;
  return TRUE;
}

static gboolean
is_read_only_by(BurinValue *value, BurinNode *a, BurinNode *b)
{
  for (guint i = 0; i < burin_value_get_n_uses(value); i++)
    if (burin_value_get_uses(value)[i].node != a && burin_value_get_uses(value)[i].node != b)
      return FALSE;
  return TRUE;
}

/* d = x - mean(x); d / sqrt(mean(d * d) + epsilon) * scale */
static gboolean
fuse_scaled_norm(BurinRewrite *self, BurinNode *node, guint slot)
{
  BurinNode *quotient = sole(self, node, slot, "Div");
  BurinNode *sum = sole(self, sole(self, quotient, 1, "Sqrt"), 0, "Add");
  guint side = sum && !burin_rewrite_producer(self, input(sum, 0), "ReduceMean");
  BurinNode *variance = sole(self, sum, side, "ReduceMean");
  BurinNode *square = sole(self, variance, 0, "Pow");
  square = square ? square : sole(self, variance, 0, "Mul");
  BurinValue *centred = input(quotient, 0);
  double epsilon;
  if (!square || input(square, 0) != centred ||
      !get_scalar(self, input(sum, !side), centred, &epsilon) ||
      (burin_node_is(square, "Pow") ? !is_near(self, input(square, 1), centred, 2)
                                    : input(square, 1) != centred))
    return FALSE;
  BurinNode *difference = burin_rewrite_producer(self, centred, "Sub");
  BurinNode *mean = sole(self, difference, 1, "ReduceMean");
  BurinValue *data = input(mean, 0), *scale = input(node, !slot);
  BurinType *type = burin_rewrite_type(self, data);
  if (!type || data != input(difference, 0) || type->dtype != BURIN_DTYPE_FLOAT32)
    return FALSE;
  int count = count_last_axes(self, mean, type->rank);
  if (!is_read_only_by(centred, square, quotient))
    return burin_rewrite_decline(self, difference, _("its result has another user"));
  if (count != count_last_axes(self, variance, type->rank) ||
      !spans_last_axes(self, scale, data, count))
    return burin_rewrite_decline(self, node,
                                 _("its scale does not span the axes that are normalised"));
  if (!has_operator(self, node, "LayerNormalization"))
    return FALSE;
  burin_rewrite_note(self, node, _("becomes a LayerNormalization with the nodes before it"));
  burin_node_become(node, "LayerNormalization", 2, (BurinValue *[]){data, scale});
  burin_node_take_attribute(node, burin_attribute_new_int("axis", -count));
  burin_node_take_attribute(node, burin_attribute_new_float("epsilon", (float)epsilon));
  return TRUE;
}

static gboolean
fuse_norm_bias(BurinRewrite *self, BurinNode *node, guint slot)
{
  BurinNode *norm = sole(self, node, slot, "LayerNormalization");
  g_autoptr(BurinWeight) constant = burin_value_dup_constant(input(node, !slot));
  if (!norm || !constant || input(norm, 2))
    return FALSE;
  gint64 axis = burin_node_get_int(norm, "axis", -1);
  if (!spans_last_axes(self, input(node, !slot), input(norm, 0),
                       axis < 0 ? -axis : burin_rewrite_rank(self, input(norm, 0)) - axis))
    return FALSE;
  burin_node_set_input(norm, 2, input(node, !slot));
  return burin_rewrite_replace(self, node, burin_node_get_output(norm, 0),
                               _("becomes the bias of the LayerNormalization before it"));
}

gboolean
burin_rule_fuse_layer_norm(BurinRewrite *self, BurinNode *node)
{
  if (burin_node_is(node, "Add"))
    return fuse_norm_bias(self, node, 0) || fuse_norm_bias(self, node, 1);
  return burin_node_is(node, "Mul") &&
         (fuse_scaled_norm(self, node, 0) || fuse_scaled_norm(self, node, 1));
}

/* The slot of @node that holds something other than @data, if the other holds @data; else -1. */
static int
find_beside(BurinNode *node, BurinValue *data)
{
  return !node ? -1 : input(node, 0) == data ? 1 : input(node, 1) == data ? 0 : -1;
}

/* Whether @erf gives erf(@data / sqrt(2)). */
static gboolean
is_exact_curve(BurinRewrite *self, BurinNode *erf, BurinValue *data)
{
  BurinNode *quotient = sole(self, erf, 0, "Div"), *product = sole(self, erf, 0, "Mul");
  if (quotient)
    return find_other(self, quotient, G_SQRT2) == 0 && input(quotient, 0) == data;
  int slot = find_other(self, product, 1 / G_SQRT2);
  return slot >= 0 && input(product, slot) == data;
}

static gboolean
is_cube(BurinRewrite *self, BurinNode *user, guint slot, BurinValue *data)
{
  BurinNode *power = sole(self, user, slot, "Pow"), *product = sole(self, user, slot, "Mul");
  if (power)
    return find_other(self, power, 3) == 0 && input(power, 0) == data;
  int other = find_beside(product, data);
  BurinNode *square = other >= 0 ? sole(self, product, other, "Mul") : NULL;
  return square && input(square, 0) == data && input(square, 1) == data;
}

/* Whether @node gives tanh(sqrt(2 / pi) * (@data + 0.044715 * @data ** 3)). */
static gboolean
is_approximate_curve(BurinRewrite *self, BurinNode *node, BurinValue *data)
{
  BurinNode *scaled = sole(self, node, 0, "Mul");
  int slot = find_other(self, scaled, sqrt(2 / G_PI));
  BurinNode *sum = slot >= 0 ? sole(self, scaled, slot, "Add") : NULL;
  slot = find_beside(sum, data);
  BurinNode *term = slot >= 0 ? sole(self, sum, slot, "Mul") : NULL;
  slot = find_other(self, term, 0.044715);
  return slot >= 0 && is_cube(self, term, slot, data);
}

/* The `approximate` of the Gelu in which @value, which only @user reads, is 1 plus the curve of
 * @data; or NULL. */
static const char *
match_gate(BurinRewrite *self, BurinNode *user, BurinValue *value, BurinValue *data)
{
  BurinNode *sum = burin_rewrite_sole_producer(self, user, value, "Add");
  int slot = find_other(self, sum, 1);
  if (slot < 0)
    return NULL;
  if (is_exact_curve(self, sole(self, sum, slot, "Erf"), data))
    return "none";
  return is_approximate_curve(self, sole(self, sum, slot, "Tanh"), data) ? "tanh" : NULL;
}

gboolean
burin_rule_fuse_gelu(BurinRewrite *self, BurinNode *node)
{
  for (guint slot = 0; burin_node_is(node, "Mul") && slot < 2; slot++) {
    BurinNode *inner = sole(self, node, slot, "Mul");
    BurinValue *factors[] = {input(inner, 0), input(inner, 1), input(node, !slot)};
    for (guint i = 0; inner && i < 6; i++) {
      guint gate = i / 2, half = (gate + 1 + i % 2) % 3;
      BurinValue *data = factors[3 - gate - half];
      BurinType *type = burin_rewrite_type(self, data);
      if (!type || type->dtype != BURIN_DTYPE_FLOAT32 || !is_near(self, factors[half], data, 0.5))
        continue;
      const char *form = match_gate(self, gate < 2 ? inner : node, factors[gate], data);
      if (!form || !has_operator(self, node, "Gelu"))
        continue;
      burin_rewrite_note(self, node, _("becomes a Gelu with the nodes before it"));
      burin_node_become(node, "Gelu", 1, &data);
      if (!g_str_equal(form, "none"))
        burin_node_take_attribute(node, burin_attribute_new_string("approximate", form));
      return TRUE;
    }
  }
  return FALSE;
}
