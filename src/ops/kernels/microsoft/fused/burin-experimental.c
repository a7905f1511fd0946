/* The experimental operators of the first opsets, which ONNX Runtime keeps for old models. Those
 * that are a formula of one element are in onnx/math/burin-unary.c. */

#include "ops/kernels/microsoft/fused/burin-fused.h"

static void
scaler_rule(BurinCall *c)
{
  const BurinSetting *bias = burin_setting(c, "bias");
  burin_rule_same(c);
  const BurinOperand *x = burin_ranked(c, 0, 2, BURIN_MAX_RANK);
  if (bias && bias->count > 0)
    burin_match_sizes(c, x->dims[1], burin_dim(bias->count), N_("the channels"));
}

static void
scaler(BurinCall *c)
{
  const BurinSetting *bias = burin_setting(c, "bias");
  BurinTensor *x = burin_working_input(c, 0);
  BurinTensor *y = burin_write(c, 0, x->dtype);
  gint64 size = burin_count_between_axes(x, 2, x->rank);
  double scale = burin_setting_float(c, "scale");
  for (gint64 plane = 0; plane < x->count / size; plane++)
    burin_rows_for(x->dtype)->affine(
        burin_element(y, plane * size), burin_element(x, plane * size), size, 0, scale,
        bias && bias->count > 0 ? bias->floats[plane % x->dims[1]] : 0);
}

static BurinInts
read_sizes(BurinCall *c, const char *name, int count)
{
  BurinInts list = burin_setting_ints(c, name);
  burin_require(c, list.n == count, _("attribute “%s” has %d entries, but needs %d"), name, list.n,
                count);
  for (int i = 0; i < count; i++)
    burin_require(c, list.at[i] >= 0 && list.at[i] <= G_MAXINT,
                  _("attribute “%s” holds %" PRId64 ", which is out of range"), name, list.at[i]);
  return list;
}

/* `border` is left, top, right and bottom, while `scale` is the height and the width to keep. */
static void
crop_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, 0, 4);
  BurinInts border = read_sizes(c, "border", 4);
  BurinDim *y = burin_set_shape(c, 0, 4, x);
  for (int i = 0; i < 2; i++) {
    BurinDim rest = burin_dim_sub(x[2 + i], burin_dim(border.at[1 - i]));
    y[2 + i] = burin_setting_ints(c, "scale").n > 0
                   ? burin_dim(read_sizes(c, "scale", 2).at[i])
                   : burin_dim_sub(rest, burin_dim(border.at[3 - i]));
    burin_require(c, burin_dim_less(rest, y[2 + i]) != BURIN_YES,
                  _("the window is larger than the padded input on spatial axis %d"), i);
  }
}

static void
crop(BurinCall *c)
{
  const gint64 *border = burin_setting_ints(c, "border").at;
  BurinTensor *rows = burin_sliced(c, burin_tensor(c, 0), 2, border[1], c->out[0].dims[2].value);
  burin_output_datum(c, 0, burin_sliced(c, rows, 3, border[0], c->out[0].dims[3].value));
}

/* The statistics are those of each channel, or of all, over the whole batch. Axes after the fourth
 * stay apart. */
static void
mean_variance(BurinCall *c)
{
  BurinTensor *x = burin_working_input(c, 0);
  gboolean across_channels = burin_setting_int(c, "across_channels") != 0;
  gboolean divides = burin_setting_int(c, "normalize_variance") != 0;
  guint64 axes = (across_channels ? 0xF : 0xD) & ((1u << MIN(x->rank, 4)) - 1);
  const BurinRowLoops *rows = burin_rows_for(x->dtype);
  BurinTensor *moved = burin_axes_last(c, x, axes);
  BurinTensor *result = burin_temporary(c, x->dtype, moved->rank, moved->dims);
  gint64 length = burin_count_between_axes(moved, x->rank - __builtin_popcountll(axes), x->rank);
  for (gint64 start = 0; start < x->count; start += length) {
    const char *row = burin_element(moved, start);
    double mean = rows->sum(row, length) / (double)length;
    double deviation = sqrt(rows->sum_squares(row, length, mean) / (double)length);
    rows->affine(burin_element(result, start), row, length, mean, divides ? 1 / deviation : 1, 0);
  }
  burin_restore_axes(burin_write(c, 0, x->dtype), result, axes);
}

static void
fill_rule(BurinCall *c)
{
  if (burin_has_input(c, 0))
    burin_decline(c, "shape");
  if (burin_setting_ints(c, "extra_shape").n > 0)
    burin_decline(c, "extra_shape");
  const BurinSetting *values = burin_setting(c, "values");
  BurinContent shape = burin_dims_argument(c, "shape", 0);
  burin_set_dtype(c, 0, BURIN_DTYPE_FLOAT32);
  burin_set_shape(c, 0, shape.n, shape.at);
  burin_match_sizes(c, burin_product(shape.n, shape.at), burin_dim(values ? values->count : 0),
                    N_("the numbers of elements"));
}

static void
fill(BurinCall *c)
{
  burin_output_view(c, 0, burin_setting_tensor(c, "values"), 0);
}

const BurinOperator burin_experimental_operators[] = {
    {"Crop", crop_rule, crop},
    {"GRUUnit", burin_rule_same},
    {"GivenTensorFill", fill_rule, fill},
    {"ImageScaler", scaler_rule, scaler},
    {"MeanVarianceNormalization", burin_rule_same, mean_variance},
    {NULL},
};
