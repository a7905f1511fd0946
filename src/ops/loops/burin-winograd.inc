/* Winograd's convolution, for one width of vector. A patch of 4 × 4 results comes from 6 × 6
 * products in place of 144, and each of the 36 is a matrix product over the channels.
 *
 * The polynomials are evaluated at 0, ±NEAR, ±FAR and infinity. These points are exact in binary,
 * and round less than the customary ±1 and ±2. Filters are transformed anew in every run, a strip at
 * a time: kept, they would take four times their memory, and longer to read than to make. */

#define NEAR 0.625f
#define FAR 1.5f
#define NEAR2 (NEAR * NEAR)
#define FAR2 (FAR * FAR)

enum {
  PATCH = 4,
  SIDE = 6,
  N_POINTS = SIDE * SIDE,
  TAPS = 9,
  MAX_PATCHES = 2 * PANEL,
  /* The filters of several points lie side by side in one strip. */
  CHANNELS_AT_ONCE = 64,
  POINTS_PER_STRIP = MAX_DEPTH / CHANNELS_AT_ONCE,
  /* An extra cache line in a pitch keeps the points out of each other's sets. */
  SKEW = CACHE_LINE / sizeof(Word),
  STRIP_PITCH = TILE_ROWS * MAX_DEPTH + SKEW,
  SUMS_PITCH = TILE_ROWS * MAX_PATCHES + SKEW,
};

typedef struct {
  const BurinWinograd *whole;
  gint64 n_patches;
  gint64 patches_per_group;
  gint spoilt;
} Convolution;

/* Patches that are done together. The last of a row or column is moved back to fit, and skips the
 * results that its neighbour has. */
typedef struct {
  Convolution *job;
  gint64 count;
  gint64 width;
  gint64 pitch;
  gint64 sources[MAX_PATCHES];
  gint64 targets[MAX_PATCHES];
  guint8 skipped_rows[MAX_PATCHES];
  guint8 skipped_columns[MAX_PATCHES];
  Word *image; /* by point, then as panels */
} Group;

TARGET BURIN_INLINE void
transform_image_line(Vector *y, int step, const Vector x[SIDE])
{
  Vector near_even = x[4] - FAR2 * x[2];
  Vector near_odd = x[3] - FAR2 * x[1];
  Vector far_even = x[4] - NEAR2 * x[2];
  Vector far_odd = x[3] - NEAR2 * x[1];
  y[0] = NEAR2 * FAR2 * x[0] + (near_even - NEAR2 * x[2]);
  y[step] = near_even + NEAR * near_odd;
  y[2 * step] = near_even - NEAR * near_odd;
  y[3 * step] = far_even + FAR * far_odd;
  y[4 * step] = far_even - FAR * far_odd;
  y[5 * step] = x[5] - NEAR2 * x[3] - FAR2 * far_odd;
}

TARGET BURIN_INLINE void
transform_filter_line(Vector *y, int step, const Vector x[3])
{
  Vector near_even = x[0] + NEAR2 * x[2];
  Vector far_even = x[0] + FAR2 * x[2];
  y[0] = x[0];
  y[step] = near_even + NEAR * x[1];
  y[2 * step] = near_even - NEAR * x[1];
  y[3 * step] = far_even + FAR * x[1];
  y[4 * step] = far_even - FAR * x[1];
  y[5 * step] = x[2];
}

/* This also divides by the denominators of the Lagrange polynomials. */
TARGET BURIN_INLINE void
transform_result_line(Vector *y, int step, const Vector x[SIDE])
{
  const float near = 1 / (2 * NEAR2 * (NEAR2 - FAR2));
  const float far = 1 / (2 * FAR2 * (FAR2 - NEAR2));
  Vector near_even = near * (x[1] + x[2]);
  Vector near_odd = near * (x[1] - x[2]);
  Vector far_even = far * (x[3] + x[4]);
  Vector far_odd = far * (x[3] - x[4]);
  y[0] = 1 / (NEAR2 * FAR2) * x[0] + near_even + far_even;
  y[step] = NEAR * near_odd + FAR * far_odd;
  y[2 * step] = NEAR2 * near_even + FAR2 * far_even;
  y[3 * step] = x[5] + NEAR * NEAR2 * near_odd + FAR * FAR2 * far_odd;
}

TARGET static void
transform_image(gint64 begin, gint64 end, gpointer data)
{
  const Group *group = data;
  const BurinWinograd *w = group->job->whole;
  gint64 row_pitch = w->width + 2;
  gint64 pitch = group->pitch;
  for (gint64 channel = begin; channel < end; channel++)
    for (gint64 j = 0; j < group->width; j += LANES) {
      const Word *x = w->x + channel * (w->height + 2) * row_pitch;
      Vector half[SIDE][SIDE];
      Vector line[SIDE];
      for (int i = 0; i < SIDE; i++, x += row_pitch) {
        load_transposed(line + 2, x + 2, group->sources + j);
        load_transposed(line, x, group->sources + j);
        transform_image_line(&half[0][i], SIDE, line);
      }
      gint64 start = j - j % PANEL;
      Word *y = group->image + start * w->channels + channel * MIN(group->width - start, PANEL) + j % PANEL;
      for (int i = 0; i < SIDE; i++) {
        transform_image_line(line, 1, half[i]);
        UNROLLED
        for (int k = 0; k < SIDE; k++, y += pitch)
          STORE(y, line[k]);
      }
    }
}

static gint64
place_in_strips(int point)
{
  return point / POINTS_PER_STRIP * STRIP_PITCH + point % POINTS_PER_STRIP * CHANNELS_AT_ONCE;
}

TARGET static void
transform_filter(Word *strips, const Word *filter, gint64 n_channels)
{
  gint64 offsets[LANES];
  for (int j = 0; j < LANES; j++)
    offsets[j] = j * TAPS;
  for (gint64 channel = 0; channel < n_channels; channel += LANES) {
    const Word *source = filter + channel * TAPS;
    Word last[LANES * TAPS];
    if (channel + LANES > n_channels)
      source = memcpy(memset(last, 0, sizeof last), source, (n_channels - channel) * TAPS * sizeof *last);
    Vector taps[TAPS];
    Vector half[SIDE][3];
    Vector line[SIDE];
    load_transposed(taps + 5, source + 5, offsets);
    load_transposed(taps + 4, source + 4, offsets);
    load_transposed(taps, source, offsets);
    UNROLLED
    for (int i = 0; i < 3; i++)
      transform_filter_line(&half[0][i], 3, taps + 3 * i);
    UNROLLED
    for (int i = 0; i < SIDE; i++) {
      transform_filter_line(line, 1, half[i]);
      UNROLLED
      for (int k = 0; k < SIDE; k++)
        STORE(strips + place_in_strips(i * SIDE + k) + channel, line[k]);
    }
  }
}

TARGET static void
transform_results(const Group *group, const Word *sums, gint64 filter)
{
  const BurinWinograd *w = group->job->whole;
  gint64 pitch = w->width;
  float *plane = w->y + filter * w->height * pitch;
  float bias = w->bias ? w->bias[filter] : 0;
  Vector zeros = {0};
  for (gint64 j = 0; j < group->width; j += LANES) {
    Vector half[PATCH][SIDE];
    Vector line[SIDE];
    Vector results[PATCH][PATCH];
    for (int i = 0; i < SIDE; i++) {
      UNROLLED
      for (int k = 0; k < SIDE; k++)
        line[k] = LOAD(sums + (i * SIDE + k) * SUMS_PITCH + j);
      transform_result_line(&half[0][i], SIDE, line);
    }
    for (int i = 0; i < PATCH; i++) {
      transform_result_line(line, 1, half[i]);
      transpose_quads(line);
      zeros += 0 * ((line[0] + line[1]) + (line[2] + line[3]));
      UNROLLED
      for (int k = 0; k < PATCH; k++)
        results[i][k] = line[k] + bias;
    }
    for (gint64 lane = 0; lane < MIN(LANES, group->count - j); lane++)
      for (int i = group->skipped_rows[j + lane]; i < PATCH; i++) {
        float *y = plane + group->targets[j + lane] + i * pitch;
        const Word *quad = (const Word *)&results[i][lane % 4] + lane / 4 * 4;
        int skipped = group->skipped_columns[j + lane];
        if (skipped == 0) {
          memcpy(y, quad, PATCH * sizeof *y);
        } else {
          y[skipped] = quad[skipped];
          y[MAX(skipped, 2)] = quad[MAX(skipped, 2)];
          y[3] = quad[3];
        }
      }
  }
  __m128 total = add_quads(zeros);
  if (isnan(total[0] + total[1] + total[2] + total[3]))
    g_atomic_int_set(&group->job->spoilt, TRUE);
}

static void
convolve_strips(gint64 begin, gint64 end, gpointer data)
{
  const Group *group = data;
  const BurinWinograd *w = group->job->whole;
  Word *sums = burin_thread_scratch(BURIN_SCRATCH_PRODUCT,
                                    (N_POINTS * SUMS_PITCH + place_in_strips(N_POINTS)) * sizeof(Word));
  Word *strips = sums + N_POINTS * SUMS_PITCH;
  Lookahead ahead;
  Tile tile = {.c_pitch = MAX_PATCHES, .dtype = BURIN_DTYPE_FLOAT32, .ahead = &ahead};
  for (gint64 filter = begin * TILE_ROWS; filter < MIN(end * TILE_ROWS, w->filters) && !burin_parallel_is_cancelled(); filter += TILE_ROWS) {
    tile.n_rows = MIN(TILE_ROWS, w->filters - filter);
    ahead = look_at(w->weights, w->channels * TAPS, filter + tile.n_rows,
                    MIN(TILE_ROWS, w->filters - filter - tile.n_rows), 0, w->channels * TAPS);
    for (gint64 first = 0; first < w->channels; first += CHANNELS_AT_ONCE) {
      tile.depth = MIN(CHANNELS_AT_ONCE, w->channels - first);
      tile.accumulate = first > 0;
      for (gint64 i = 0; i < round_up(tile.n_rows, 2); i++)
        transform_filter(strips + i * MAX_DEPTH,
                         w->weights + ((filter + MIN(i, tile.n_rows - 1)) * w->channels + first) * TAPS, tile.depth);
      for (int point = 0; point < N_POINTS; point++)
        for (gint64 j = 0; j < group->width; j += PANEL) {
          tile.width = MIN(PANEL, group->width - j);
          tile.strip = strips + place_in_strips(point);
          tile.panel = group->image + point * group->pitch + j * w->channels + first * tile.width;
          tile.c = sums + point * SUMS_PITCH + j;
          multiply_tile(&tile);
        }
    }
    for (gint64 i = 0; i < tile.n_rows; i++)
      transform_results(group, sums + i * MAX_PATCHES, filter + i);
  }
}

static void
place_patches(Group *group, gint64 first)
{
  const BurinWinograd *w = group->job->whole;
  gint64 across = round_up(w->width, PATCH) / PATCH;
  gint64 down = round_up(w->height, PATCH) / PATCH;
  for (gint64 j = 0; j < group->width; j++) {
    gint64 patch = first + MIN(j, group->count - 1);
    gint64 sample = patch / (across * down);
    gint64 top = patch / across % down * PATCH;
    gint64 left = patch % across * PATCH;
    gint64 row = MIN(top, w->height - PATCH);
    gint64 column = MIN(left, w->width - PATCH);
    group->sources[j] = (sample * w->channels * (w->height + 2) + row) * (w->width + 2) + column;
    group->targets[j] = (sample * w->filters * w->height + row) * w->width + column;
    group->skipped_rows[j] = (guint8)(top - row);
    group->skipped_columns[j] = (guint8)(left - column);
  }
}

static void
convolve_groups(gint64 begin, gint64 end, gpointer data)
{
  Convolution *job = data;
  const BurinWinograd *w = job->whole;
  for (gint64 i = begin; i < end && !burin_parallel_is_cancelled(); i++) {
    gint64 first = i * job->patches_per_group;
    Group group = {.job = job, .count = MIN(job->patches_per_group, job->n_patches - first)};
    group.width = round_up(group.count, LANES);
    group.pitch = group.width * w->channels + SKEW;
    group.image = burin_thread_scratch(BURIN_SCRATCH_TILE, N_POINTS * group.pitch * sizeof(Word));
    place_patches(&group, first);
    burin_parallel_for(w->channels, N_POINTS * group.width, transform_image, &group);
    burin_parallel_for(round_up(w->filters, TILE_ROWS) / TILE_ROWS, N_POINTS * group.pitch, convolve_strips, &group);
  }
}

static gboolean
convolve(const BurinWinograd *w)
{
  Convolution job = {.whole = w, .n_patches = w->n_samples * round_up(w->height, PATCH) * round_up(w->width, PATCH) / (PATCH * PATCH),};
  job.patches_per_group = even_share(job.n_patches, MIN(64, MAX_PATCHES), LANES);
  gint64 n_groups = round_up(job.n_patches, job.patches_per_group) / job.patches_per_group;
  /* A few groups are each shared out among the threads instead. */
  burin_parallel_for(n_groups, n_groups >= 4 * burin_parallel_get_threads() ? G_MAXINT : 0, convolve_groups, &job);
  return !job.spoilt;
}
