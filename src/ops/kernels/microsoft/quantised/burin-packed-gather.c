/* GatherBlockQuantized: picks slices of a quantised table, and dequantises only those. */

#include "ops/kernels/microsoft/quantised/burin-packed.h"

enum { DATA, INDICES, SCALES, ZERO_POINTS };

/* Bytes may hold several codes along the last axis. Any other type has one to an element. */
static int
bits_in_bytes(BurinCall *c)
{
  return c->in[DATA].dtype == BURIN_DTYPE_UINT8 ? (int)burin_setting_within(c, "bits", 1, 8) : 8;
}

static BurinDim *
unpacked_dims(BurinCall *c)
{
  const BurinOperand *data = burin_ranked(c, DATA, 1, BURIN_MAX_RANK);
  BurinDim *dims =
      memcpy(burin_new(c, BurinDim, data->rank), data->dims, data->rank * sizeof *dims);
  BurinDim *last = &dims[data->rank - 1];
  *last = burin_dim_floor_div(burin_dim_mul(*last, burin_dim(8)), burin_dim(bits_in_bytes(c)));
  if (!data->dtype)
    *last = burin_dim_unknown();
  return dims;
}

static void
check_scales(BurinCall *c, int rank, BurinDim *dims)
{
  int axis = burin_axis(c, burin_setting_int(c, "quantize_axis"), rank);
  gint64 block = burin_setting_within(c, "block_size", 0, G_MAXINT);
  dims[axis] = block ? burin_dim_ceil_div(dims[axis], burin_dim(block)) : burin_dim(1);
  if (burin_dtype_is_integer(c->in[DATA].dtype))
    burin_expect(c, SCALES, rank, dims);
  else
    burin_expect_broadcast(c, SCALES, rank, dims);
  memcpy(dims, burin_dims(c, SCALES, rank), rank * sizeof *dims);
  dims[rank - 1] = burin_packed_bytes(dims[rank - 1], bits_in_bytes(c));
  if (c->in[DATA].dtype)
    burin_expect(c, ZERO_POINTS, rank, dims);
}

static void
gather_rule(BurinCall *c)
{
  BurinDim *dims = unpacked_dims(c);
  int rank = c->in[DATA].rank;
  int axis = burin_axis(c, burin_setting_int(c, "gather_axis"), rank);
  int bits = bits_in_bytes(c);
  const BurinOperand *indices = burin_shaped(c, INDICES);
  BurinShape shape = {0};
  burin_shape_append_all(c, &shape, axis, dims);
  burin_shape_append_all(c, &shape, indices->rank, indices->dims);
  burin_shape_append_all(c, &shape, rank - axis - 1, dims + axis + 1);
  burin_set_shape(c, 0, shape.rank, shape.dims);
  burin_require_supported(c, 8 % bits == 0, "bits=%d", bits);
  check_scales(c, rank, dims);
}

typedef struct {
  const BurinTensor *codes;
  const BurinTensor *scales;
  const BurinTensor *zeros;
  int bits;
  gint64 dims[BURIN_MAX_RANK];
  /* How many elements share a scale along each axis. */
  gint64 blocks[BURIN_MAX_RANK];
} Table;

/* Element @column of a row along the last axis. */
static float
read_code(const Table *table, const BurinTensor *codes, gint64 row, gint64 column)
{
  gint64 first = row * codes->dims[codes->rank - 1];
  if (codes->dtype != BURIN_DTYPE_UINT8)
    return (float)burin_tensor_get_double(codes, first + column);
  return (float)burin_packed_code((const guint8 *)codes->data + first, column * table->bits,
                                  table->bits);
}

/* The row of scales for a row of codes. */
static gint64
find_scale_row(const Table *table, gint64 row)
{
  gint64 found = 0;
  gint64 stride = 1;
  for (int axis = table->codes->rank - 2; axis >= 0; axis--) {
    found += row % table->dims[axis] / table->blocks[axis] * stride;
    row /= table->dims[axis];
    stride *= table->scales->dims[axis];
  }
  return found;
}

static void
dequantise_slice(const Table *table, float *y, gint64 first, gint64 count)
{
  int last = table->codes->rank - 1;
  gint64 width = table->dims[last];
  gint64 block = table->blocks[last];
  float zero = table->codes->dtype == BURIN_DTYPE_UINT8 ? (float)(1 << (table->bits - 1)) : 0;
  for (gint64 done = 0; done < count;) {
    gint64 row = (first + done) / width;
    gint64 column = (first + done) % width;
    gint64 scale_row = find_scale_row(table, row);
    gint64 end = MIN(MIN((column / block + 1) * block, width), column + count - done);
    float scale = (float)burin_tensor_get_double(
        table->scales, scale_row * table->scales->dims[last] + column / block);
    if (table->zeros)
      zero = read_code(table, table->zeros, scale_row, column / block);
    for (; column < end; column++)
      y[done++] = (read_code(table, table->codes, row, column) - zero) * scale;
  }
}

static Table
read_table(BurinCall *c)
{
  Table table = {
      .codes = burin_tensor(c, DATA),
      .scales = burin_tensor(c, SCALES),
      .zeros = burin_tensor(c, ZERO_POINTS),
      .bits = bits_in_bytes(c),
  };
  const BurinDim *dims = unpacked_dims(c);
  int blocked_axis = burin_axis(c, burin_setting_int(c, "quantize_axis"), table.codes->rank);
  for (int i = 0; i < table.codes->rank; i++) {
    table.dims[i] = dims[i].value;
    table.blocks[i] = i == blocked_axis ? burin_setting_int(c, "block_size") : 1;
    if (table.scales->dims[i] == 1)
      table.blocks[i] = table.dims[i];
  }
  return table;
}

static void
gather(BurinCall *c)
{
  Table table = read_table(c);
  BurinTensor *y = burin_write(c, 0, BURIN_DTYPE_FLOAT32);
  const BurinTensor *indices = burin_tensor(c, INDICES);
  int axis = burin_axis(c, burin_setting_int(c, "gather_axis"), table.codes->rank);
  gint64 size = table.dims[axis];
  gint64 inner = burin_count_between_axes(y, axis + indices->rank, y->rank);
  for (gint64 i = 0; i < y->count / inner; i++) {
    gint64 index = burin_tensor_get_int(indices, i % indices->count);
    float *slice = (float *)y->data + i * inner;
    burin_check_cancelled(c);
    /* Unlike Gather, the operator defines what lies outside the table. */
    if (index < -size || index >= size)
      memset(slice, 0, inner * sizeof *slice);
    else
      dequantise_slice(&table, slice, (i / indices->count * size + (index + size) % size) * inner,
                       inner);
  }
}

const BurinOperator burin_packed_gather_operators[] = {
    {"GatherBlockQuantized", gather_rule, gather},
    {NULL},
};
