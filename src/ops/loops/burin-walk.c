/* Reduces a walk to the fewest axes and shares its rows among threads; copying is one such walk. */

#include "ops/loops/burin-walk.h"

#include "ops/loops/burin-parallel.h"
#include "ops/loops/burin-simd.h"

void
burin_dense_strides(int rank, const gint64 *dims, gint64 *strides)
{
  /* The other sizes of an empty tensor may multiply to anything, and its strides are never used. */
  guint64 stride = 1;
  for (int axis = rank - 1; axis >= 0; axis--) {
    strides[axis] = stride <= BURIN_MAX_ELEMENTS ? (gint64)stride : 0;
    stride *= (guint64)dims[axis];
  }
}

gboolean
burin_next_index(int rank, const gint64 *dims, gint64 *index)
{
  for (int axis = rank - 1; axis >= 0; axis--) {
    index[axis]++;
    if (index[axis] < dims[axis])
      return TRUE;
    index[axis] = 0;
  }
  return FALSE;
}

void
burin_walk_init(BurinWalk *self, int rank, const gint64 *dims)
{
  self->rank = rank;
  self->n_arrays = 0;
  for (int i = 0; i < rank; i++)
    self->dims[i] = dims[i];
}

void
burin_walk_add(BurinWalk *self, const void *base, gsize size, const gint64 *strides)
{
  gint64 *own = self->strides[self->n_arrays];
  self->bases[self->n_arrays++] = (char *)base;
  if (strides == NULL)
    burin_dense_strides(self->rank, self->dims, own);
  for (int i = 0; i < self->rank; i++)
    own[i] = (strides ? strides[i] : own[i]) * (gint64)size;
}

void
burin_walk_add_broadcast(BurinWalk *self, const BurinTensor *tensor)
{
  gint64 strides[BURIN_WALK_MAX_RANK];
  int lead = self->rank - tensor->rank;
  burin_dense_strides(tensor->rank, tensor->dims, strides + lead);
  for (int i = 0; i < self->rank; i++)
    if (i < lead || tensor->dims[i - lead] == 1)
      strides[i] = 0;
  burin_walk_add(self, tensor->data, burin_dtype_size(tensor->dtype), strides);
}

/* Drops axes of size 1, joins those that follow on in every array, and returns the count. */
static gint64
simplify(BurinWalk *self)
{
  for (int i = 0; i < self->rank; i++)
    if (self->dims[i] == 0)
      return 0;
  gint64 count = 1;
  int rank = 0;
  for (int i = 0; i < self->rank; i++) {
    gint64 size = self->dims[i];
    if (size == 1)
      continue;
    gboolean joins = rank > 0;
    for (int k = 0; joins && k < self->n_arrays; k++)
      joins = self->strides[k][rank - 1] == self->strides[k][i] * size;
    if (joins)
      self->dims[rank - 1] *= size;
    else
      self->dims[rank++] = size;
    for (int k = 0; k < self->n_arrays; k++)
      self->strides[k][rank - 1] = self->strides[k][i];
    count *= size;
  }
  if (rank == 0) {
    self->dims[rank++] = 1;
    for (int k = 0; k < self->n_arrays; k++)
      self->strides[k][0] = 0;
  }
  self->rank = rank;
  return count;
}

typedef struct {
  const BurinWalk *walk;
  BurinWalkFunc func;
  gpointer data;
} WalkJob;

/* Hands on the elements from @begin to @end, a row or a part of one at a time. It is inlined so
 * that the loops over the arrays unroll for the common values of @n_arrays. */
BURIN_INLINE void
walk_range(const WalkJob *job, gint64 begin, gint64 end, int n_arrays)
{
  const BurinWalk *walk = job->walk;
  int last = walk->rank - 1;

  gint64 index[BURIN_WALK_MAX_RANK];
  gint64 row_offsets[BURIN_WALK_MAX_ARRAYS] = {0};
  gint64 rest = begin;
  for (int axis = last; axis >= 0; axis--) {
    index[axis] = 0;
    /* Most ranges start at 0, and are spared the divisions. */
    if (rest == 0)
      continue;
    index[axis] = rest % walk->dims[axis];
    rest /= walk->dims[axis];
    for (int k = 0; axis < last && k < n_arrays; k++)
      row_offsets[k] += index[axis] * walk->strides[k][axis];
  }
  gint64 steps[BURIN_WALK_MAX_ARRAYS];
  for (int k = 0; k < n_arrays; k++)
    steps[k] = walk->strides[k][last];

  gint64 column = index[last];
  while (begin < end) {
    gint64 count = MIN(walk->dims[last] - column, end - begin);
    char *rows[BURIN_WALK_MAX_ARRAYS];
    for (int k = 0; k < n_arrays; k++)
      rows[k] = walk->bases[k] + row_offsets[k] + column * steps[k];
    job->func(rows, steps, count, job->data);
    begin += count;
    column = 0;

    /* On to the next row, carrying over from axis to axis as an odometer does. */
    for (int axis = last - 1; axis >= 0; axis--) {
      index[axis]++;
      gboolean wraps = index[axis] == walk->dims[axis];
      gint64 distance = wraps ? 1 - walk->dims[axis] : 1;
      for (int k = 0; k < n_arrays; k++)
        row_offsets[k] += distance * walk->strides[k][axis];
      if (!wraps)
        break;
      index[axis] = 0;
    }
  }
}

static void
run_range(gint64 begin, gint64 end, gpointer data)
{
  const WalkJob *job = data;
  if (job->walk->n_arrays == 2)
    walk_range(job, begin, end, 2);
  else if (job->walk->n_arrays == 3)
    walk_range(job, begin, end, 3);
  else
    walk_range(job, begin, end, job->walk->n_arrays);
}

void
burin_walk_run(BurinWalk *self, gint64 cost, BurinWalkFunc func, gpointer data)
{
  gint64 count = simplify(self);
  WalkJob job = {.walk = self, .func = func, .data = data};
  burin_parallel_for(count, cost, run_range, &job);
}

BURIN_INLINE void
copy_elements(char *restrict target, gint64 target_step, const char *restrict source,
              gint64 source_step, gint64 count, gint64 size)
{
  if (target_step == size && source_step == 0)
    for (gint64 i = 0; i < count; i++)
      memcpy(target + i * size, source, size);
  else
    for (gint64 i = 0; i < count; i++)
      memcpy(target + i * target_step, source + i * source_step, size);
}

/* With a constant size, each element's memcpy() becomes one instruction. */
static void
copy_row(char *const *rows, const gint64 *steps, gint64 count, gpointer data)
{
  gint64 size = GPOINTER_TO_SIZE(data);
  if (steps[0] == size && steps[1] == size)
    memcpy(rows[0], rows[1], count * size);
  else if (size == 4)
    copy_elements(rows[0], steps[0], rows[1], steps[1], count, 4);
  else if (size == 8)
    copy_elements(rows[0], steps[0], rows[1], steps[1], count, 8);
  else if (size == 1)
    copy_elements(rows[0], steps[0], rows[1], steps[1], count, 1);
  else
    copy_elements(rows[0], steps[0], rows[1], steps[1], count, size);
}

/* Matrices of 4-byte elements whose rows in the source are columns in the target. */
typedef struct {
  gint64 rows;
  gint64 columns;
  gint64 source_pitch;
  gint64 target_pitch;
} Transposition;

typedef guint32 Quad __attribute__((vector_size(16), aligned(4), may_alias));

/* Four by four elements, by interleaving first single ones and then pairs. */
BURIN_INLINE void
transpose_block(char *target, gint64 target_pitch, const char *source, gint64 source_pitch)
{
  Quad in[4];
  Quad half[4];
  for (int i = 0; i < 4; i++)
    in[i] = *(const Quad *)(source + i * source_pitch);
  for (int i = 0; i < 2; i++) {
    half[i] = __builtin_shufflevector(in[2 * i], in[2 * i + 1], 0, 4, 1, 5);
    half[i + 2] = __builtin_shufflevector(in[2 * i], in[2 * i + 1], 2, 6, 3, 7);
  }
  for (int i = 0; i < 2; i++) {
    *(Quad *)(target + 2 * i * target_pitch) =
        __builtin_shufflevector(half[2 * i], half[2 * i + 1], 0, 1, 4, 5);
    *(Quad *)(target + (2 * i + 1) * target_pitch) =
        __builtin_shufflevector(half[2 * i], half[2 * i + 1], 2, 3, 6, 7);
  }
}

static void
transpose_matrices(char *const *rows, const gint64 *steps, gint64 count, gpointer data)
{
  enum { BAND = 16 };
  const Transposition t = *(Transposition *)data;
  gint64 whole_rows = t.rows & ~3;
  gint64 whole_columns = t.columns & ~3;
  for (gint64 n = 0; n < count; n++) {
    char *target = rows[0] + n * steps[0];
    const char *source = rows[1] + n * steps[1];
    for (gint64 band = 0; band < whole_rows; band += BAND)
      for (gint64 j = 0; j < whole_columns; j += 4)
        for (gint64 i = band; i < MIN(band + BAND, whole_rows); i += 4)
          transpose_block(target + j * t.target_pitch + 4 * i, t.target_pitch,
                          source + i * t.source_pitch + 4 * j, t.source_pitch);
    /* The edges that whole blocks do not cover. */
    for (gint64 j = 0; j < t.columns; j++) {
      gint64 first = j < whole_columns ? whole_rows : 0;
      if (first < t.rows)
        copy_elements(target + j * t.target_pitch + 4 * first, 4,
                      source + first * t.source_pitch + 4 * j, t.source_pitch, t.rows - first, 4);
    }
  }
}

/* The axis along which the source is dense while the target is so along the last; or -1. */
static int
find_transposed_axis(const BurinWalk *walk, gsize size)
{
  const gint64 *target_strides = walk->strides[0];
  const gint64 *source_strides = walk->strides[1];
  int last = walk->rank - 1;
  if (size != 4 || target_strides[last] != 4 || source_strides[last] == 0 || walk->dims[last] < 4)
    return -1;
  for (int axis = 0; axis < last; axis++)
    if (source_strides[axis] == 4 && walk->dims[axis] >= 4)
      return axis;
  return -1;
}

/* The walk's first array is the target, and its second the source. */
static void
run_copy(BurinWalk *walk, gsize size)
{
  if (simplify(walk) == 0)
    return;
  int axis = find_transposed_axis(walk, size);
  if (axis < 0) {
    burin_walk_run(walk, 1, copy_row, GSIZE_TO_POINTER(size));
    return;
  }
  int last = walk->rank - 1;
  Transposition matrix = {
      .rows = walk->dims[last],
      .columns = walk->dims[axis],
      .source_pitch = walk->strides[1][last],
      .target_pitch = walk->strides[0][axis],
  };
  /* Each element of what is left of the walk is a whole matrix. */
  walk->dims[axis] = 1;
  walk->dims[last] = 1;
  burin_walk_run(walk, matrix.rows * matrix.columns, transpose_matrices, &matrix);
}

void
burin_copy_strided(void *target, const gint64 *target_strides, const void *source,
                   const gint64 *source_strides, int rank, const gint64 *dims, gsize size)
{
  BurinWalk walk;
  burin_walk_init(&walk, rank, dims);
  burin_walk_add(&walk, target, size, target_strides);
  burin_walk_add(&walk, source, size, source_strides);
  run_copy(&walk, size);
}

void
burin_copy_broadcast(BurinTensor *target, const BurinTensor *source)
{
  BurinWalk walk;
  burin_walk_init(&walk, target->rank, target->dims);
  burin_walk_add_broadcast(&walk, target);
  burin_walk_add_broadcast(&walk, source);
  run_copy(&walk, burin_dtype_size(target->dtype));
}

void
burin_fill(BurinTensor *target, const void *element)
{
  gsize size = burin_dtype_size(target->dtype);
  if (element)
    burin_copy_strided(target->data, NULL, element, (gint64[]){0}, 1, &target->count, size);
  else
    memset(target->data, 0, target->count * size);
}
