/* The convolutions, plain, transposed, deformable and causal, and Col2Im. */

#include "ops/kernels/onnx/layers/burin-sliding-window.h"
#include "ops/loops/burin-tiles.h"

static BurinDim
group_count(BurinCall *c)
{
  burin_require(c, burin_setting_int(c, "group") > 0, _("the number of groups must be positive"));
  return burin_dim(burin_setting_int(c, "group"));
}

static int
shared_rank(BurinCall *c, int x, int w)
{
  return burin_ranked(c, c->in[x].rank < 0 ? w : x, 3, BURIN_MAX_RANK)->rank;
}

void
burin_convolution_shape(BurinCall *c, int x_input, int w_input, int bias)
{
  int rank = shared_rank(c, x_input, w_input);
  const BurinDim *x = burin_dims(c, x_input, rank);
  const BurinDim *w = burin_dims(c, w_input, rank);
  burin_match_sizes(c, burin_divide_exactly(c, x[1], group_count(c), N_("the channels")), w[1],
                    N_("the channels per group of the input and of the weights"));
  burin_divide_exactly(c, w[0], group_count(c), N_("the filters"));
  burin_expect(c, bias, 1, w);
  BurinDim *y = burin_set_shape(c, 0, rank, x);
  y[1] = w[0];
  burin_sliding_window_slide(c, rank - 2, x + 2, w + 2, y + 2);
  c->multiply_adds = burin_dim_mul(burin_product(rank, y), burin_product(rank - 1, w + 1));
}

typedef struct {
  const BurinSlidingWindow *window;
  BurinPadding padding;
  BurinTensor *x;
  BurinTensor *padded;
  BurinGemm product; /* of the first group in the first sample */
  gint64 n_groups;
  gint64 channels;
} ConvolutionJob;

static void
pad_planes(gint64 begin, gint64 end, gpointer data)
{
  const ConvolutionJob *job = data;
  const BurinPadding *padding = &job->padding;
  gint64 size = burin_dtype_size(job->x->dtype);
  gint64 width = job->window->image[job->window->rank - 1];
  for (gint64 plane = begin; plane < end; plane++) {
    char *y = memset(burin_element(job->padded, plane * padding->size), 0, padding->size * size);
    const char *x = burin_element(job->x, plane * job->window->image_size);
    for (gint64 r = 0; r < padding->n_image_rows; r++)
      memcpy(y + padding->image_rows[r] * size, x + r * width * size, width * size);
  }
}

static void
multiply_groups(gint64 begin, gint64 end, gpointer data)
{
  const ConvolutionJob *job = data;
  gint64 size = burin_dtype_size(job->x->dtype);
  for (gint64 unit = begin; unit < end; unit++) {
    BurinGemm g = job->product;
    gint64 filter = unit % job->n_groups * g.m;
    g.a = (const char *)g.a + filter * g.k * size;
    g.b = burin_element(job->padded, unit * job->channels * job->padding.size);
    g.c = (char *)g.c + unit * g.m * g.n * size;
    g.bias = g.bias ? (const char *)g.bias + filter * size : NULL;
    burin_gemm(g);
  }
}

/* FALSE if it does not apply, would not pay for its transforms, or met an infinity. */
static gboolean
convolve_by_winograd(const ConvolutionJob *job, BurinTensor *y, const BurinTensor *weights,
                     const BurinTensor *bias)
{
  enum { MIN_CHANNELS = 16, MAX_CHANNELS = 4096, MIN_POSITIONS = 128 };
  const BurinSlidingWindow *w = job->window;
  const BurinTileKernels *kernels = burin_get_tile_kernels();
  gboolean fits = kernels && y->dtype == BURIN_DTYPE_FLOAT32 && w->rank == 2 &&
                  job->n_groups == 1 && MIN(job->channels, y->dims[1]) >= MIN_CHANNELS &&
                  job->channels <= MAX_CHANNELS && y->dims[0] * w->n_positions >= MIN_POSITIONS;
  for (int i = 0; fits && i < 2; i++)
    fits = w->kernel[i] == 3 && w->strides[i] == 1 && w->dilations[i] == 1 && w->positions[i] >= 4;
  return fits && kernels->convolve(&(BurinWinograd){
                     .n_samples = y->dims[0],
                     .channels = job->channels,
                     .filters = y->dims[1],
                     .height = y->dims[2],
                     .width = y->dims[3],
                     .x = job->padded->data,
                     .weights = weights->data,
                     .bias = bias ? bias->data : NULL,
                     .y = y->data,
                 });
}

void
burin_convolve(BurinCall *c, BurinTensor *y, BurinTensor *x, BurinTensor *weights,
               BurinTensor *bias)
{
  ConvolutionJob job = {
      .window = c->state,
      .padding = burin_sliding_window_pad(c),
      .x = x,
      .padded = x,
      .n_groups = burin_setting_int(c, "group"),
      .channels = weights->dims[1],
  };
  const BurinSlidingWindow *w = job.window;
  if (burin_convolve_depthwise(c, &job.padding, y, x, weights, bias))
    return;
  if (job.padding.size != w->image_size) {
    job.padded =
        burin_temporary(c, x->dtype, 3, (gint64[]){x->dims[0], x->dims[1], job.padding.size});
    burin_parallel_for(x->dims[0] * x->dims[1], job.padding.size, pad_planes, &job);
  }
  /* Integers that are multiplied as floats must come out exact. */
  if (burin_dtype_is_float(c->out[0].dtype) && convolve_by_winograd(&job, y, weights, bias))
    return;
  BurinGemm *g = &job.product;
  *g = (BurinGemm){
      .dtype = y->dtype,
      .m = y->dims[1] / job.n_groups,
      .n = w->n_positions,
      .k = job.channels * w->n_taps,
      .a = weights->data,
      .c = y->data,
      .bias = bias ? bias->data : NULL,
  };
  if (w->n_positions != job.padding.size) {
    gint64 *rows = burin_new(c, gint64, g->k);
    for (gint64 channel = 0; channel < job.channels; channel++)
      for (gint64 tap = 0; tap < w->n_taps; tap++)
        rows[channel * w->n_taps + tap] = channel * job.padding.size + job.padding.taps[tap];
    g->b_rows = rows;
    g->b_columns = job.padding.positions;
  }
  gint64 n_units = y->dims[0] * job.n_groups;
  burin_parallel_for(n_units, burin_gemm_batch_cost(g, n_units), multiply_groups, &job);
}

static void
fill_with_bias(BurinTensor *y, const BurinTensor *bias)
{
  const BurinRowLoops *rows = burin_rows_for(y->dtype);
  gint64 size = burin_count_between_axes(y, 2, y->rank);
  for (gint64 plane = 0; plane < y->dims[0] * y->dims[1]; plane++)
    rows->fill(burin_element(y, plane * size), size,
               bias ? rows->get(bias->data, plane % y->dims[1]) : 0);
}

static BurinTensor *
real_input(BurinCall *c, int input)
{
  return burin_converted(c, burin_tensor(c, input), burin_working_type(c->in[0].dtype));
}

static void
conv_rule(BurinCall *c)
{
  burin_convolution_shape(c, 0, 1, 2);
}

static void
conv(BurinCall *c)
{
  BurinTensor *x = real_input(c, 0);
  burin_convolve(c, burin_write(c, 0, x->dtype), x, real_input(c, 1), real_input(c, 2));
}

static void
transposed_rule(BurinCall *c)
{
  int rank = shared_rank(c, 0, 1);
  const BurinDim *x = burin_dims(c, 0, rank);
  const BurinDim *w = burin_dims(c, 1, rank);
  burin_divide_exactly(
      c, burin_match_sizes(c, x[1], w[0], N_("the channels of the input and of the weights")),
      group_count(c), N_("the channels"));
  BurinDim *y = burin_set_shape(c, 0, rank, x);
  y[1] = burin_dim_mul(w[1], group_count(c));
  burin_expect(c, 2, 1, y + 1);
  BurinContent wanted = burin_dims_argument(c, "output_shape", G_MAXINT);
  burin_require(c, wanted.n == 0 || wanted.n == rank || wanted.n == rank - 2,
                _("attribute “%s” has %d entries, but needs %d"), "output_shape", wanted.n,
                rank - 2);
  burin_sliding_window_spread(c, rank - 2, x + 2, w + 2,
                              wanted.n ? wanted.at + wanted.n - (rank - 2) : NULL, y + 2);
  c->multiply_adds = burin_dim_mul(burin_product(rank, x), burin_product(rank - 1, w + 1));
}

typedef struct {
  const BurinSlidingWindow *window;
  BurinTensor *y;
  BurinTensor *columns;
  gint64 first_plane;
} Folding;

static void
fold_planes(gint64 first, gint64 last, gpointer data)
{
  const Folding *job = data;
  const BurinSlidingWindow *w = job->window;
  for (gint64 plane = first; plane < last; plane++)
    for (gint64 tap = 0; tap < w->n_taps; tap++)
      burin_sliding_window_add_back(
          w, burin_rows_for(job->y->dtype), tap,
          burin_element(job->y, (job->first_plane + plane) * w->image_size),
          burin_element(job->columns, (plane * w->n_taps + tap) * w->n_positions));
}

static void
transposed(BurinCall *c)
{
  const BurinSlidingWindow *w = burin_sliding_window_list_runs(c);
  BurinTensor *x = real_input(c, 0);
  BurinTensor *weights = real_input(c, 1);
  BurinTensor *y = burin_write(c, 0, x->dtype);
  gint64 n_groups = burin_setting_int(c, "group");
  gint64 channels = x->dims[1] / n_groups;
  gint64 filters = weights->dims[1];
  gint64 height = burin_checked_product(c, filters, w->n_taps);

  Folding folding = {
      .window = w,
      .y = y,
      .columns = burin_temporary(c, y->dtype, 2, (gint64[]){height, w->n_positions}),
  };
  fill_with_bias(y, real_input(c, 2));
  for (gint64 unit = 0; unit < y->dims[0] * n_groups; unit++) {
    burin_gemm((BurinGemm){
        .dtype = y->dtype,
        .m = height,
        .n = w->n_positions,
        .k = channels,
        .a = burin_element(weights, unit % n_groups * channels * height),
        .b = burin_element(x, unit * channels * w->n_positions),
        .c = folding.columns->data,
        .transpose_a = TRUE,
    });
    folding.first_plane = unit * filters;
    burin_parallel_for(filters, w->n_taps * w->n_positions, fold_planes, &folding);
  }
}

static void
col2im_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, 0, 3);
  BurinContent image = burin_dims_argument(c, "image_shape", 1);
  BurinContent block = burin_dims_argument(c, "block_shape", 2);
  burin_require(c, image.n == block.n && image.n > 0, _("the image has %d axes, and the block %d"),
                image.n, block.n);
  BurinDim *y = burin_set_shape(c, 0, image.n + 2, NULL);
  BurinDim positions[BURIN_MAX_RANK];
  burin_sliding_window_slide(c, image.n, image.at, block.at, positions);
  burin_match_sizes(c, x[2], burin_product(image.n, positions),
                    N_("the numbers of blocks in the input and in the image"));
  y[0] = x[0];
  y[1] = burin_divide_exactly(c, x[1], burin_product(block.n, block.at), N_("the columns"));
  memcpy(y + 2, image.at, image.n * sizeof *y);
}

static void
col2im(BurinCall *c)
{
  const BurinSlidingWindow *w = burin_sliding_window_list_runs(c);
  BurinDType dtype = burin_rows_for(c->in[0].dtype)->dtype;
  burin_require(c,
                c->in[0].dtype != BURIN_DTYPE_STRING &&
                    burin_dtype_class(c->in[0].dtype) != BURIN_CLASS_COMPLEX,
                _("only real numbers can be added up"));
  Folding folding = {
      .window = w,
      .y = burin_write(c, 0, dtype),
      .columns = burin_converted(c, burin_tensor(c, 0), dtype),
  };
  burin_fill(folding.y, NULL);
  burin_parallel_for(burin_count_between_axes(folding.y, 0, 2), w->n_taps * w->n_positions,
                     fold_planes, &folding);
}

static void
causal_rule(BurinCall *c)
{
  const BurinDim *x = burin_dims(c, 0, 3);
  const BurinDim *w = burin_dims(c, 1, 3);
  gint64 dilation = burin_setting_int_or(c, "dilation", 1);
  burin_require(c, dilation > 0 && !burin_dim_is(w[2], 0),
                _("the dilation and the kernel size must be positive"));
  burin_set_shape(c, 0, 3, x);
  burin_expect(c, 1, BURIN_DIMS(x[1], burin_dim(1), w[2]));
  burin_expect(c, 2, 1, x + 1);
  burin_expect(c, 3, 3,
               burin_set_shape(c, 1,
                               BURIN_DIMS(x[0], x[1],
                                          burin_dim_mul(burin_dim_sub(w[2], burin_dim(1)),
                                                        burin_dim(dilation)))));
  c->multiply_adds = burin_dim_mul(burin_product(3, x), w[2]);
}

static void
causal(BurinCall *c)
{
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  BurinTensor *present = burin_write(c, 1, BURIN_DTYPE_FLOAT64);
  const double *x = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  const double *weights = burin_read(c, 1, BURIN_DTYPE_FLOAT64);
  const double *bias = burin_read(c, 2, BURIN_DTYPE_FLOAT64);
  const double *past = burin_read(c, 3, BURIN_DTYPE_FLOAT64);
  gint64 length = y->dims[2];
  gint64 history = present->dims[2];
  gint64 n_taps = c->in[1].dims[2].value;
  gint64 dilation = burin_setting_int_or(c, "dilation", 1);
  gboolean gated = burin_setting_choice(c, "activation", "none silu swish") > 0;
  double *line = burin_new0(c, double, history + length);
  for (gint64 row = 0; row < y->dims[0] * y->dims[1]; row++) {
    double *target = (double *)y->data + row * length;
    gint64 channel = row % y->dims[1];
    if (past)
      memcpy(line, past + row * history, history * sizeof *line);
    memcpy(line + history, x + row * length, length * sizeof *line);
    memcpy(burin_element(present, row * history), line + length, history * sizeof *line);
    for (gint64 t = 0; t < length; t++) {
      double sum = bias ? bias[channel] : 0;
      for (gint64 tap = 0; tap < n_taps; tap++)
        sum += weights[channel * n_taps + tap] * line[t + tap * dilation];
      target[t] = gated ? sum / (1 + exp(-sum)) : sum;
    }
  }
}

static void
deformed_rule(BurinCall *c)
{
  burin_convolution_shape(c, 0, 1, 3);
  int rank = c->out[0].rank;
  BurinDim dims[BURIN_MAX_RANK];
  BurinDim groups = burin_dim(burin_setting_int(c, "offset_group"));
  burin_divide_exactly(c, burin_dims(c, 0, rank)[1], groups, N_("the channels"));
  memcpy(dims, c->out[0].dims, rank * sizeof *dims);
  dims[1] = burin_dim_mul(groups, burin_product(rank - 2, burin_dims(c, 1, rank) + 2));
  burin_expect(c, 4, rank, dims);
  dims[1] = burin_dim_mul(dims[1], burin_dim(rank - 2));
  burin_expect(c, 2, rank, dims);
}

/* Linear interpolation, with zeros outside the image. */
static double
sample(const double *image, int rank, const gint64 *dims, const double *point)
{
  if (rank == 0)
    return *image;
  if (!(*point > -1 && *point < (double)*dims))
    return 0;
  gint64 low = (gint64)floor(*point);
  gint64 stride = 1;
  double share = *point - (double)low;
  for (int i = 1; i < rank; i++)
    stride *= dims[i];
  return (low >= 0 ? (1 - share) * sample(image + low * stride, rank - 1, dims + 1, point + 1)
                   : 0) +
         (low + 1 < *dims
              ? share * sample(image + (low + 1) * stride, rank - 1, dims + 1, point + 1)
              : 0);
}

static void
deformed(BurinCall *c)
{
  const BurinSlidingWindow *w = burin_sliding_window_measure(c);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT64);
  const double *x = burin_read(c, 0, BURIN_DTYPE_FLOAT64);
  const double *weights = burin_read(c, 1, BURIN_DTYPE_FLOAT64);
  const double *offsets = burin_read(c, 2, BURIN_DTYPE_FLOAT64);
  const double *mask = burin_read(c, 4, BURIN_DTYPE_FLOAT64);
  gint64 n_groups = burin_setting_int(c, "group");
  gint64 channels = c->in[1].dims[1].value;
  gint64 filters = y->dims[1] / n_groups;
  gint64 depth = channels * w->n_taps;
  gint64 n = w->n_positions;
  gint64 per_offset_group = channels * n_groups / burin_setting_int(c, "offset_group");
  gint64 tap[BURIN_MAX_RANK] = {0};
  gint64 position[BURIN_MAX_RANK] = {0};
  double *columns = burin_new(c, double, burin_checked_product(c, depth, n));
  double point[BURIN_MAX_RANK];
  fill_with_bias(y, burin_converted(c, burin_tensor(c, 3), BURIN_DTYPE_FLOAT64));
  for (gint64 unit = 0; unit < y->dims[0] * n_groups; unit++) {
    for (gint64 k = 0; k < depth; k++, burin_next_index(w->rank, w->kernel, tap)) {
      gint64 plane = unit * channels + k / w->n_taps;
      gint64 field = plane / per_offset_group * w->n_taps + k % w->n_taps;
      for (gint64 p = 0; p < n; p++, burin_next_index(w->rank, w->positions, position)) {
        for (int i = 0; i < w->rank; i++)
          point[i] =
              (double)(position[i] * w->strides[i] + tap[i] * w->dilations[i] - w->before[i]) +
              offsets[(field * w->rank + i) * n + p];
        columns[k * n + p] = sample(x + plane * w->image_size, w->rank, w->image, point) *
                             (mask ? mask[field * n + p] : 1);
      }
    }
    burin_check_cancelled(c);
    burin_gemm((BurinGemm){
        .dtype = BURIN_DTYPE_FLOAT64,
        .m = filters,
        .n = n,
        .k = depth,
        .a = weights + unit % n_groups * filters * depth,
        .b = columns,
        .c = burin_element(y, unit * filters * n),
        .accumulate = TRUE,
    });
  }
}

const BurinOperator burin_convolution_operators[] = {
    {"Conv", conv_rule, conv, BURIN_MULTIPLIES},
    {"ConvTranspose", transposed_rule, transposed, BURIN_MULTIPLIES},
    {"DeformConv", deformed_rule, deformed, BURIN_MULTIPLIES},
    {"CausalConvWithState", causal_rule, causal, BURIN_MULTIPLIES},
    {"Col2Im", col2im_rule, col2im},
    {NULL},
};
