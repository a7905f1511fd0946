/* Makes the tensors of an awkward case, and says what it is. */
#include "inputs/burin-awkward-private.h"

#include "inputs/burin-input-private.h"

#include <glib/gi18n-lib.h>

#define MAX_DESCRIBED_SIZES 6

static gboolean
is_mask(const BurinInput *input, const BurinTensor *tensor)
{
  return tensor->rank >= 1 && (burin_name_mentions(input->name, "mask") ||
                               (tensor->dtype == BURIN_DTYPE_BOOL && tensor->rank >= 2));
}

gboolean
burin_filling_applies_to(BurinFilling filling, const BurinInput *input)
{
  const BurinTensor *tensor = burin_datum_as_tensor(input->datum);
  if (!tensor || burin_dtype_class(tensor->dtype) > BURIN_CLASS_BOOL)
    return FALSE;
  if (filling == BURIN_FILL_PADDED)
    return is_mask(input, tensor);
  if (filling == BURIN_FILL_SIGNED_INTEGERS)
    return burin_dtype_is_integer(tensor->dtype) && burin_dtype_lowest(tensor->dtype) < 0 &&
           !is_mask(input, tensor);
  if (filling == BURIN_FILL_FLIPPED)
    return tensor->dtype == BURIN_DTYPE_BOOL && tensor->count == 1;
  if (filling == BURIN_FILL_ZEROS)
    return TRUE;
  return filling != BURIN_FILL_AS_USUAL && burin_dtype_is_float(tensor->dtype) &&
         !is_mask(input, tensor);
}

gboolean
burin_filling_changes(BurinFilling filling, const BurinInputs *inputs)
{
  for (guint i = 0; i < inputs->inputs->len; i++) {
    const BurinInput *input = inputs->inputs->pdata[i];
    /* Where there are only floats, the two kinds of zeros are the same. */
    gboolean is_repeat =
        filling == BURIN_FILL_ZEROS && burin_filling_applies_to(BURIN_FILL_FLOAT_ZEROS, input);
    if (burin_filling_applies_to(filling, input) && !is_repeat)
      return TRUE;
  }
  return FALSE;
}

static void
pad_rows(BurinTensor *mask, gboolean marks_padding)
{
  gint64 length = mask->dims[mask->rank - 1];
  gint64 n_rows = length > 0 ? mask->count / length : 0;
  for (gint64 row = 0; row < n_rows; row++) {
    gint64 n_tokens = row > 0 && row == n_rows - 1 ? 0 : MAX(length - 1 - row % length, 1);
    for (gint64 i = 0; i < length; i++)
      burin_tensor_set_double(mask, row * length + i, (i < n_tokens) != marks_padding);
  }
}

static BurinType *
dup_shape(BurinValue *value, const BurinInput *usual, const BurinInputCase *chosen)
{
  BurinType *type = burin_datum_dup_type(usual->datum);
  for (int axis = 0; usual->type && axis < MIN(usual->type->rank, type->rank); axis++) {
    const char *label = burin_input_get_size_label(value, axis);
    if (label)
      type->dims[axis] = burin_dim(*(gint64 *)g_hash_table_lookup(chosen->sizes, label));
  }
  return type;
}

static void
fill_input(BurinCasePlanner *self, BurinInput *input, const BurinInput *usual,
           const BurinInputCase *chosen, GHashTable *sizes, guint32 seed)
{
  if (!burin_datum_as_tensor(usual->datum))
    return;
  BurinValue *value = burin_model_lookup(self->model, usual->value_id);
  g_autoptr(BurinType) usual_shape = burin_datum_dup_type(usual->datum);
  g_autoptr(BurinType) shape = dup_shape(value, usual, chosen);
  gboolean is_filled =
      burin_filling_applies_to(chosen->filling, usual) && (!chosen->only || chosen->only == usual);
  BurinFilling filling = is_filled ? chosen->filling : BURIN_FILL_AS_USUAL;
  /* A generated length has to follow the sizes, even if its own shape stays. */
  if (filling == BURIN_FILL_AS_USUAL && burin_type_equal(shape, usual_shape) && !usual->is_left_out)
    return;

  BurinInputSpec spec = {.kind = BURIN_INPUT_CONSTANT, .text = (char *)""};
  if (filling == BURIN_FILL_AS_USUAL)
    spec.kind = BURIN_INPUT_AUTOMATIC;
  else if (filling == BURIN_FILL_BOTH_SIGNS || filling == BURIN_FILL_SIGNED_INTEGERS)
    spec = (BurinInputSpec){.kind = BURIN_INPUT_RANDOM, .text = (char *)"-2,2"};
  else if (filling == BURIN_FILL_FLIPPED &&
           !burin_tensor_get_int(burin_datum_as_tensor(usual->datum), 0))
    spec.text = (char *)"true";
  g_clear_pointer(&input->datum, burin_datum_unref);
  input->datum = burin_generate(value, shape, &spec, sizes, seed, &input->source, &input->error);
  if (input->datum && filling == BURIN_FILL_PADDED)
    pad_rows(burin_datum_as_tensor(input->datum), burin_name_mentions(input->name, "padding"));
}

BurinInputs *
burin_case_planner_make_inputs(BurinCasePlanner *self, const BurinInputCase *chosen, guint32 seed)
{
  BurinInputs *inputs = burin_inputs_copy(self->usual);
  GHashTableIter iter;
  gpointer label;
  gpointer size;
  g_hash_table_iter_init(&iter, chosen->sizes);
  while (g_hash_table_iter_next(&iter, &label, &size))
    burin_sizes_set(inputs->sizes, label, *(gint64 *)size);
  for (guint i = 0; i < inputs->inputs->len; i++)
    fill_input(self, inputs->inputs->pdata[i], self->usual->inputs->pdata[i], chosen, inputs->sizes,
               seed);
  return inputs;
}

char *
burin_case_planner_describe(BurinCasePlanner *self, const BurinInputCase *chosen)
{
  static const char *const fillings[] = {
      [BURIN_FILL_AS_USUAL] = N_("generated inputs"),
      [BURIN_FILL_BOTH_SIGNS] = N_("numbers of both signs"),
      [BURIN_FILL_SIGNED_INTEGERS] = N_("integers of both signs"),
      [BURIN_FILL_PADDED] = N_("padded masks"),
      [BURIN_FILL_FLIPPED] = N_("switches the other way"),
      [BURIN_FILL_FLOAT_ZEROS] = N_("floats that are all 0"),
      [BURIN_FILL_ZEROS] = N_("inputs that are all 0"),
  };
  gboolean is_given = chosen == self->cases->pdata[0] && burin_inputs_has_given(self->usual);
  GString *text = g_string_new(is_given ? _("your inputs") : _(fillings[chosen->filling]));
  if (chosen->only)
    g_string_printf(text, _("the switch “%s” the other way"), chosen->only->name);
  guint count = self->open_sizes->len;
  for (guint i = 0; i < MIN(count, MAX_DESCRIBED_SIZES); i++) {
    const char *label = g_array_index(self->open_sizes, BurinOpenSize, i).label;
    g_string_append_printf(text, "%s%s=%" G_GINT64_FORMAT, i == 0 ? " (" : ", ", label,
                           *(gint64 *)g_hash_table_lookup(chosen->sizes, label));
  }
  if (count > 0)
    g_string_append(text, count > MAX_DESCRIBED_SIZES ? ", …)" : ")");
  return g_string_free(text, FALSE);
}
