/* The matrix product, for one width of vector. Against OpenBLAS it saves a second copy of a
 * convolution's image, fetches the next weights while it multiplies, and costs little to call.
 *
 * A block of b is laid out in panels that stay in the second-level cache. A strip of rows of a
 * stays in the first, and meets each panel in a tile of c that is held in registers. */

#include "ops/loops/burin-parallel.h"

#define UNROLLED _Pragma("GCC unroll 16")

enum {
  PANEL = TILE_VECTORS * LANES,
  MAX_DEPTH = 256,
  BLOCK_ELEMENTS = 256 * 192,
  MAX_WIDTH = 576,
  LEAD_DEPTH = 32,
  CACHE_LINE = 64,
};

typedef float Word __attribute__((may_alias));

/* Rows of memory that will be needed next, fetched a cache line at a time. */
typedef struct {
  guintptr at;
  guintptr row_end;
  gint64 row_bytes;
  gint64 pitch;
  gint64 n_rows;
} Lookahead;

typedef struct {
  const Word *strip; /* an even number of rows, MAX_DEPTH apart */
  const Word *panel; /* rows of whole vectors */
  const Word *bias;
  Word *c;
  gint64 depth;
  gint64 n_rows;
  gint64 width;
  gint64 c_pitch;
  gboolean accumulate;
  BurinDType dtype;
  Lookahead *ahead;
} Tile;

static gint64
round_up(gint64 count, gint64 unit)
{
  return (count + unit - 1) / unit * unit;
}

/* The size of the fewest equal parts that are multiples of @unit and at most @limit. */
static gint64
even_share(gint64 total, gint64 limit, gint64 unit)
{
  gint64 n_parts = (total + limit - 1) / limit;
  return round_up((total + n_parts - 1) / n_parts, unit);
}

static Lookahead
look_at(const void *base, gint64 pitch, gint64 row, gint64 n_rows, gint64 column, gint64 width)
{
  if (n_rows <= 0 || width <= 0)
    return (Lookahead){0};
  guintptr at = (guintptr)((const Word *)base + row * pitch + column);
  return (Lookahead){
      .at = at,
      .row_end = at + 4 * width,
      .row_bytes = 4 * width,
      .pitch = 4 * pitch,
      .n_rows = n_rows,
  };
}

BURIN_INLINE void
fetch_line(Lookahead *ahead)
{
  if (ahead->n_rows <= 0)
    return;
  __builtin_prefetch((const void *)ahead->at, 0, 1); // NOLINT(performance-no-int-to-ptr)
  ahead->at = (ahead->at | (CACHE_LINE - 1)) + 1;
  if (ahead->at >= ahead->row_end) {
    ahead->n_rows--;
    ahead->row_end += ahead->pitch;
    ahead->at = ahead->row_end - ahead->row_bytes;
  }
}

#define LOAD INSTRUCTION(loadu_ps)
#define STORE INSTRUCTION(storeu_ps)
#define SPREAD INSTRUCTION(set1_ps)

TARGET BURIN_INLINE Vector
add(Vector a, Vector b, BurinDType dtype)
{
  if (dtype != BURIN_DTYPE_FLOAT32)
    return (Vector)INSTRUCTION(add_epi32)((Integers)a, (Integers)b);
  return a + b;
}

TARGET BURIN_INLINE Vector
multiply_add(Vector a, Vector b, Vector sum, BurinDType dtype)
{
  /* Left alone, the compiler moves and regroups the sums until it runs out of registers. */
  if (dtype == BURIN_GEMM_QUADS)
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  else if (dtype == BURIN_GEMM_PAIRS)
    __asm__("vpaddd %1, %0, %0"
            : "+v"(sum)
            : "v"(INSTRUCTION(madd_epi16)((Integers)a, (Integers)b)));
  else
    __asm__("vfmadd231ps %1, %2, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

/* Transposes the 4 × 4 matrices that the same four lanes of four vectors make. */
TARGET BURIN_INLINE void
transpose_quads(Vector x[4])
{
  Vector low[] = {INSTRUCTION(unpacklo_ps)(x[0], x[1]), INSTRUCTION(unpacklo_ps)(x[2], x[3])};
  Vector high[] = {INSTRUCTION(unpackhi_ps)(x[0], x[1]), INSTRUCTION(unpackhi_ps)(x[2], x[3])};
  x[0] = INSTRUCTION(shuffle_ps)(low[0], low[1], 0x44);
  x[1] = INSTRUCTION(shuffle_ps)(low[0], low[1], 0xee);
  x[2] = INSTRUCTION(shuffle_ps)(high[0], high[1], 0x44);
  x[3] = INSTRUCTION(shuffle_ps)(high[0], high[1], 0xee);
}

/* Lane j of x[i] becomes base[offsets[j] + i]. */
TARGET BURIN_INLINE void
load_transposed(Vector x[4], const Word *base, const gint64 offsets[LANES])
{
  UNROLLED
  for (int i = 0; i < 4; i++)
    x[i] = load_quads(base, offsets + i);
  transpose_quads(x);
}

TARGET BURIN_INLINE void
multiply_step(Vector sums[TILE_ROWS][TILE_VECTORS], const Word *a, const Word *b, int n_rows,
              int n_vectors, BurinDType dtype)
{
  UNROLLED
  for (int i = 0; i < n_rows; i++) {
    UNROLLED
    for (int j = 0; j < n_vectors; j++)
      sums[i][j] = multiply_add(SPREAD(a[i * MAX_DEPTH]), LOAD(b + j * LANES), sums[i][j], dtype);
  }
}

TARGET BURIN_INLINE void
multiply_sized_tile(const Tile *tile, int n_rows, int n_vectors, BurinDType dtype)
{
  Vector sums[TILE_ROWS][TILE_VECTORS];
  gint64 last_row = tile->n_rows - 1;
  gint64 pitch = tile->c_pitch;
  gint64 step = n_vectors * LANES;
  Word *c = tile->c;
  static const Word no_bias[TILE_ROWS];
  const Word *bias = tile->bias ? tile->bias : no_bias;
  UNROLLED
  for (int i = 0; i < n_rows; i++) {
    gint64 row = i + 1 < n_rows ? i : last_row;
    UNROLLED
    for (int j = 0; j < n_vectors; j++) {
      sums[i][j] = SPREAD(bias[row]);
      __builtin_prefetch(c + row * pitch + j * LANES + LANES - 1, 1);
    }
  }
  Lookahead ahead = *tile->ahead;
  const Word *a = tile->strip;
  const Word *end = a + tile->depth;
  const Word *b = tile->panel;
  for (; a + 1 < end; a += 2, b += 2 * step) {
    fetch_line(&ahead);
    multiply_step(sums, a, b, n_rows, n_vectors, dtype);
    multiply_step(sums, a + 1, b + step, n_rows, n_vectors, dtype);
  }
  if (a < end)
    multiply_step(sums, a, b, n_rows, n_vectors, dtype);
  *tile->ahead = ahead;

  gboolean accumulate = tile->accumulate;
  gboolean whole = tile->width == step;
  Mask edge = lanes_between(0, (int)(tile->width - step + LANES));
  UNROLLED
  for (int i = 0; i < n_rows; i++) {
    UNROLLED
    for (int j = 0; j < n_vectors; j++) {
      if (i + 1 == n_rows && i > last_row)
        return;
      Word *at = c + i * pitch + j * LANES;
      if (j + 1 < n_vectors || whole)
        STORE(at, accumulate ? add(sums[i][j], LOAD(at), dtype) : sums[i][j]);
      else
        store_lanes(at, edge,
                    accumulate ? add(sums[i][j], load_lanes(at, edge), dtype) : sums[i][j]);
    }
  }
}

TARGET BURIN_INLINE void
multiply_rows(const Tile *tile, int n_rows, BurinDType dtype)
{
  if (tile->width <= LANES)
    multiply_sized_tile(tile, n_rows, 1, dtype);
  else if (TILE_VECTORS > 2 && tile->width <= 2 * LANES)
    multiply_sized_tile(tile, n_rows, 2, dtype);
  else
    multiply_sized_tile(tile, n_rows, TILE_VECTORS, dtype);
}

#define DEFINE_TILE(name, n_rows)                                                                  \
  TARGET G_GNUC_NO_INLINE static void name(const Tile *tile)                                       \
  {                                                                                                \
    if (tile->dtype == BURIN_DTYPE_FLOAT32)                                                        \
      multiply_rows(tile, n_rows, BURIN_DTYPE_FLOAT32);                                            \
    else if (MAY_HAVE_QUADS && tile->dtype == BURIN_GEMM_QUADS)                                    \
      multiply_rows(tile, n_rows, BURIN_GEMM_QUADS);                                               \
    else                                                                                           \
      multiply_rows(tile, n_rows, BURIN_GEMM_PAIRS);                                               \
  }
DEFINE_TILE(multiply_two_rows, 2)
DEFINE_TILE(multiply_four_rows, 4)
DEFINE_TILE(multiply_six_rows, 6)
DEFINE_TILE(multiply_all_rows, TILE_ROWS)

static void
multiply_tile(const Tile *tile)
{
  if (tile->n_rows >= TILE_ROWS - 1)
    multiply_all_rows(tile);
  else if (tile->n_rows > 4)
    multiply_six_rows(tile);
  else if (tile->n_rows > 2)
    multiply_four_rows(tile);
  else
    multiply_two_rows(tile);
}

/* A few columns of floats that would leave most lanes idle. Here the lanes run along the depth, and
 * each column of the "panel" is a row of MAX_DEPTH. */
TARGET static void
multiply_leftovers(const Tile *tile)
{
  for (gint64 column = 0; column < tile->width; column++) {
    Vector sums[8] = {0};
    for (gint64 p = 0; p < tile->depth; p += LANES) {
      UNROLLED
      for (int i = 0; i < TILE_ROWS; i++)
        sums[i] +=
            LOAD(tile->strip + i * MAX_DEPTH + p) * LOAD(tile->panel + column * MAX_DEPTH + p);
    }
    float totals[8];
    UNROLLED
    for (int i = 0; i < 8; i += 4) {
      transpose_quads(sums + i);
      _mm_storeu_ps(totals + i, add_quads((sums[i] + sums[i + 1]) + (sums[i + 2] + sums[i + 3])));
    }
    for (gint64 i = 0; i < tile->n_rows; i++) {
      Word *at = tile->c + i * tile->c_pitch + column;
      *at = totals[i] + (tile->accumulate ? *at : tile->bias ? tile->bias[i] : 0);
    }
  }
}

/* The rows of b from @first on, and its columns from @column on. */
typedef struct {
  gint64 first;
  gint64 depth;
  gint64 column;
  gint64 width;
} BlockOfB;

static const Word *
row_of_b(const BurinGemm *g, gint64 row)
{
  const Word *b = g->b;
  if (g->b_rows)
    return b + g->b_rows[row];
  return b + (g->transpose_b ? row : row * g->b_pitch);
}

static gint64
column_of_b(const BurinGemm *g, gint64 column)
{
  if (g->b_columns)
    return g->b_columns[column];
  return g->transpose_b ? column * g->b_pitch : column;
}

/* One vector's worth of columns, which are read in groups that each lie within one vector. */
TARGET static void
pack_columns(const BurinGemm *g, Word *target, gint64 pitch, BlockOfB block)
{
  gint64 at[LANES];
  gint64 starts[LANES];
  gint64 p = 0;
  for (int j = 0; j < LANES; j++)
    at[j] = column_of_b(g, block.column + MIN(j, block.width - 1));
  for (; g->transpose_b && p + 4 <= block.depth; p += 4) {
    Vector x[4];
    load_transposed(x, row_of_b(g, block.first + p), at);
    UNROLLED
    for (int i = 0; i < 4; i++)
      STORE(target + (p + i) * pitch, x[i]);
  }
  union {
    gint32 lanes[LANES];
    Integers all;
  } order;
  Mask sources[LANES];
  Mask members[LANES];
  int n_groups = 0;
  for (int j = 0; p < block.depth && j < LANES; n_groups++) {
    int leader = j;
    for (starts[n_groups] = at[j]; j < LANES && at[j] - at[leader] < LANES; j++)
      order.lanes[j] = (gint32)(at[j] - at[leader]);
    sources[n_groups] = lanes_between(0, order.lanes[j - 1] + 1);
    members[n_groups] = lanes_between(leader, j);
  }
  for (; p < block.depth; p++) {
    const Word *b = row_of_b(g, block.first + p);
    Vector x = {0};
    for (int i = 0; i < n_groups; i++)
      x = pick_lanes(x, members[i], order.all, load_lanes(b + starts[i], sources[i]));
    STORE(target + p * pitch, x);
  }
}

TARGET static void
pack_block(const BurinGemm *g, Word *panels, BlockOfB block)
{
  enum { BAND = 4 };
  gint64 depth = block.depth;
  gint64 whole = g->transpose_b || g->b_rows ? 0 : block.width / PANEL * PANEL;
  gint64 pitch = g->b_pitch;
  for (gint64 band = 0; whole > 0 && band < depth; band += BAND) {
    const Word *b = row_of_b(g, block.first + band) + block.column;
    gint64 ahead = band + 3 * BAND <= depth ? 2 * BAND : 0;
    for (gint64 j = 0; j < whole; j += PANEL)
      for (gint64 p = 0; p < MIN(BAND, depth - band); p++) {
        UNROLLED
        for (int i = 0; i < PANEL; i += LANES) {
          __builtin_prefetch(b + (p + ahead) * pitch + j + i);
          STORE(panels + j * depth + (band + p) * PANEL + i, LOAD(b + p * pitch + j + i));
        }
      }
  }
  for (gint64 j = whole; j < block.width; j += LANES) {
    gint64 start = j - j % PANEL;
    pack_columns(g, panels + start * depth + j % PANEL,
                 MIN(round_up(block.width - start, LANES), PANEL),
                 (BlockOfB){
                     .first = block.first,
                     .depth = depth,
                     .column = block.column + j,
                     .width = block.width - j,
                 });
  }
}

static void
pack_leftovers(const BurinGemm *g, Word *target, BlockOfB block)
{
  for (gint64 j = 0; j < block.width; j++, target += MAX_DEPTH)
    for (gint64 p = 0, at = column_of_b(g, block.column + j); p < round_up(block.depth, LANES); p++)
      target[p] = p < block.depth ? row_of_b(g, block.first + p)[at] : 0;
}

/* Rows are filled up to whole vectors with zeros, and the last is repeated to fill the strip. */
TARGET static void
pack_strip(const BurinGemm *g, Word *strip, gint64 row, gint64 n_rows, BlockOfB block)
{
  gint64 pitch = g->a_pitch;
  gint64 p = 0;
  const Word *rows[TILE_ROWS];
  UNROLLED
  for (int i = 0; i < TILE_ROWS; i++) {
    gint64 source = row + MIN(i, n_rows - 1);
    rows[i] = (const Word *)g->a +
              (g->transpose_a ? block.first * pitch + source : source * pitch + block.first);
  }
  if (g->transpose_a) {
    for (; p < round_up(block.depth, LANES); p++)
      for (int i = 0; i < TILE_ROWS; i++)
        strip[i * MAX_DEPTH + p] = p < block.depth ? rows[i][p * pitch] : 0;
    return;
  }
  for (; p + LANES <= block.depth; p += LANES) {
    UNROLLED
    for (int i = 0; i < TILE_ROWS; i++) {
      Vector x = LOAD(rows[i] + p);
      /* Or else the loop becomes calls of memcpy(), which is slow for so little. */
      __asm__("" : "+v"(x));
      STORE(strip + i * MAX_DEPTH + p, x);
    }
  }
  for (int i = 0; p < block.depth && i < TILE_ROWS; i++)
    STORE(strip + i * MAX_DEPTH + p,
          load_lanes(rows[i] + p, lanes_between(0, (int)(block.depth - p))));
}

TARGET static void
multiply_block(const BurinGemm *g, Word *strip, BlockOfB block, BlockOfB next)
{
  gint64 spare = block.width % LANES;
  /* A column on its own is worth it if there is enough depth to pay for adding up its lanes. */
  if (g->dtype != BURIN_DTYPE_FLOAT32 || spare * (block.depth + 192) > block.depth * (LANES - 2))
    spare = 0;
  Word *leftovers = strip + TILE_ROWS * MAX_DEPTH;
  Word *panels = leftovers + LANES * MAX_DEPTH;
  block.width -= spare;
  pack_block(g, panels, block);
  pack_leftovers(g, leftovers,
                 (BlockOfB){
                     .first = block.first,
                     .depth = block.depth,
                     .column = block.column + block.width,
                     .width = spare,
                 });
  Lookahead next_block =
      g->b_rows        ? (Lookahead){0}
      : g->transpose_b ? look_at(g->b, g->b_pitch, next.column, next.width, next.first, next.depth)
                       : look_at(g->b, g->b_pitch, next.first, next.depth, next.column, next.width);
  gboolean a_is_near = g->b_is_cold && g->m * g->k <= BLOCK_ELEMENTS;
  Tile tile = {
      .strip = strip,
      .depth = block.depth,
      .c_pitch = g->c_pitch,
      .accumulate = g->accumulate || block.first > 0,
      .dtype = g->dtype,
  };
  for (gint64 row = 0; row < g->m; row += TILE_ROWS) {
    tile.n_rows = MIN(TILE_ROWS, g->m - row);
    tile.bias = g->bias && block.first == 0 ? (const Word *)g->bias + row : NULL;
    gint64 n_left = g->m - row - tile.n_rows;
    Lookahead next_strip =
        look_at(g->a, g->a_pitch, row + tile.n_rows, g->transpose_a ? 0 : MIN(TILE_ROWS, n_left),
                block.first, block.depth);
    pack_strip(g, strip, row, tile.n_rows, block);
    Word *c = (Word *)g->c + row * g->c_pitch + block.column;
    for (gint64 j = 0; j < block.width; j += PANEL) {
      tile.panel = panels + j * block.depth;
      tile.c = c + j;
      tile.width = MIN(PANEL, block.width - j);
      /* Fetched any sooner, the next block would not last in the cache. */
      tile.ahead = (j == 0 && n_left > 0 && !a_is_near) || n_left > 128 ? &next_strip : &next_block;
      multiply_tile(&tile);
    }
    tile.panel = leftovers;
    tile.c = c + block.width;
    tile.width = spare;
    if (spare > 0)
      multiply_leftovers(&tile);
  }
}

static void
multiply(const BurinGemm *g)
{
  gint64 depth = even_share(g->k, MAX_DEPTH, LANES);
  gint64 width =
      even_share(g->n, MIN(round_up(BLOCK_ELEMENTS / depth, PANEL) + PANEL, MAX_WIDTH), PANEL);
  Word *scratch = burin_thread_scratch(
      BURIN_SCRATCH_PRODUCT, ((TILE_ROWS + LANES) * MAX_DEPTH + depth * width) * sizeof(Word));
  BlockOfB block = {
      .first = 0,
      .depth = MIN(depth, g->k),
      .column = 0,
      .width = MIN(width, g->n),
  };
  /* Nothing fetches the first block ahead, so the less of it there is, the shorter the wait. */
  if (g->b_is_cold && g->k >= 3 * LEAD_DEPTH && g->m <= 256)
    block.depth = LEAD_DEPTH;
  while (block.width > 0 && !burin_parallel_is_cancelled()) {
    gint64 end = block.first + block.depth;
    BlockOfB next = {end < g->k ? end : 0};
    next.column = next.first ? block.column : block.column + width;
    next.depth = MIN(depth - next.first % depth, g->k - next.first);
    next.width = MIN(width, g->n - next.column);
    multiply_block(g, scratch, block, next);
    block = next;
  }
}
