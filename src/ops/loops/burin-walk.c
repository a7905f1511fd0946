/* Reduces a walk to the fewest axes and shares its rows among threads; copying is one such walk. */

#include "ops/loops/burin-walk.h"

#include "ops/loops/burin-parallel.h"
#include "ops/loops/burin-simd.h"

void
burin_dense_strides(int rank, const gint64 *dims, gint64 *strides)
{
  guint64 stride = 1;
  for (int i = rank; i-- > 0; stride *= (guint64)dims[i])
    strides[i] = stride <= BURIN_MAX_ELEMENTS ? (gint64)stride : 0;
}

gboolean
burin_next_index(int rank, const gint64 *dims, gint64 *index)
{
  for (int i = rank; i-- > 0; index[i] = 0)
    if (++index[i] < dims[i])
      return TRUE;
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
    rank += !joins;
    self->dims[rank - 1] = joins ? self->dims[rank - 1] * size : size;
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

BURIN_INLINE void
walk_range(const WalkJob *job, gint64 begin, gint64 end, int n_arrays)
{
  const BurinWalk *walk = job->walk;
  int last = walk->rank - 1;
  gint64 index[BURIN_WALK_MAX_RANK];
  gint64 steps[BURIN_WALK_MAX_ARRAYS];
  gint64 offsets[BURIN_WALK_MAX_ARRAYS] = {0};
  gint64 rest = begin;
  char *rows[BURIN_WALK_MAX_ARRAYS];
  for (int i = last; i >= 0; i--) {
    index[i] = rest ? rest % walk->dims[i] : 0;
    rest = rest ? rest / walk->dims[i] : 0;
    for (int k = 0; k < n_arrays; k++)
      offsets[k] += i < last ? index[i] * walk->strides[k][i] : 0;
  }
  for (int k = 0; k < n_arrays; k++)
    steps[k] = walk->strides[k][last];

  for (gint64 column = index[last]; begin < end; column = 0) {
    gint64 count = MIN(walk->dims[last] - column, end - begin);
    for (int k = 0; k < n_arrays; k++)
      rows[k] = walk->bases[k] + offsets[k] + column * steps[k];
    job->func(rows, steps, count, job->data);
    begin += count;
    for (int i = last; i-- > 0; index[i] = 0) {
      gboolean wraps = ++index[i] == walk->dims[i];
      for (int k = 0; k < n_arrays; k++)
        offsets[k] += (wraps ? 1 - walk->dims[i] : 1) * walk->strides[k][i];
      if (!wraps)
        break;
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
  burin_parallel_for(simplify(self), cost, run_range,
                     &(WalkJob){
                         .walk = self,
                         .func = func,
                         .data = data,
                     });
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
    for (gint64 j = 0; j < t.columns; j++) {
      gint64 first = j < whole_columns ? whole_rows : 0;
      if (first < t.rows)
        copy_elements(target + j * t.target_pitch + 4 * first, 4,
                      source + first * t.source_pitch + 4 * j, t.source_pitch, t.rows - first, 4);
    }
  }
}

static void
run_copy(BurinWalk *walk, gsize size)
{
  if (simplify(walk) == 0)
    return;
  int last = walk->rank - 1;
  for (int i = 0; size == 4 && walk->strides[0][last] == 4 && i < last; i++)
    if (walk->strides[1][i] == 4 && walk->strides[1][last] != 0 && walk->dims[i] >= 4 &&
        walk->dims[last] >= 4) {
      Transposition t = {
          .rows = walk->dims[last],
          .columns = walk->dims[i],
          .source_pitch = walk->strides[1][last],
          .target_pitch = walk->strides[0][i],
      };
      walk->dims[i] = walk->dims[last] = 1;
      burin_walk_run(walk, t.rows * t.columns, transpose_matrices, &t);
      return;
    }
  burin_walk_run(walk, 1, copy_row, GSIZE_TO_POINTER(size));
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
