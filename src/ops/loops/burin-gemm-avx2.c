/* A matrix product for AVX2. Against OpenBLAS it saves a second copy of a convolution's image,
 * fetches the next weights while it multiplies, and costs little to call on small matrices.
 *
 * A block of b is laid out in panels that stay in the second-level cache. Six rows of a at a time
 * stay in the first, and meet each panel in a tile of c that is held in registers. */

#include "ops/loops/burin-gemm.h"
#include "ops/loops/burin-parallel.h"
#include "ops/loops/burin-simd.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))

enum { TILE_ROWS = 6, PANEL = 16, MAX_DEPTH = 256, BLOCK_ELEMENTS = 256 * 192 };

typedef float Word __attribute__((may_alias));

/* Rows of memory that will be needed next, fetched a cache line at a time. */
typedef struct {
  const char *at, *row_end;
  gint64 row_bytes, pitch, n_rows;
} Lookahead;

typedef struct {
  const Word *strip, *panels, *bias;
  Word *c;
  gint64 depth, width, c_pitch;
  gboolean accumulate;
  Lookahead *ahead;
} Strip;

BURIN_INLINE void
fetch_line(Lookahead *ahead)
{
  if (ahead->n_rows <= 0)
    return;
  _mm_prefetch(ahead->at, _MM_HINT_T2);
  ahead->at += 64;
  if (ahead->at >= ahead->row_end && --ahead->n_rows > 0) {
    ahead->row_end += ahead->pitch;
    ahead->at = ahead->row_end - ahead->row_bytes;
  }
}

AVX2 BURIN_INLINE __m256
add(__m256 a, __m256 b, gboolean pairs)
{
  return pairs ? (__m256)_mm256_add_epi32((__m256i)a, (__m256i)b) : _mm256_add_ps(a, b);
}

AVX2 BURIN_INLINE void
multiply_step(__m256 sums[TILE_ROWS][2], const Word *a, const Word *b, int n_rows, int n_vectors,
              gboolean pairs)
{
#pragma GCC unroll 6
  for (int i = 0; i < n_rows; i++) {
    __m256 factor = _mm256_broadcast_ss(a + i * MAX_DEPTH);
#pragma GCC unroll 2
    for (int j = 0; j < n_vectors; j++) {
      __m256 other = _mm256_load_ps(b + 8 * j);
      sums[i][j] =
          pairs ? add(sums[i][j], (__m256)_mm256_madd_epi16((__m256i)factor, (__m256i)other), TRUE)
                : _mm256_fmadd_ps(factor, other, sums[i][j]);
      /* Left alone, the compiler regroups integer sums and runs out of registers. */
      if (pairs)
        __asm__ volatile("" : "+x"(sums[i][j]));
    }
  }
}

AVX2 BURIN_INLINE void
multiply_tile(const Strip *s, gint64 column, int n_rows, int n_vectors, gboolean pairs)
{
  __m256 sums[TILE_ROWS][2];
  Word *c = s->c + column;
#pragma GCC unroll 6
  for (int i = 0; i < n_rows; i++) {
    sums[i][0] = sums[i][1] = s->bias ? _mm256_broadcast_ss(s->bias + i) : _mm256_setzero_ps();
    _mm_prefetch((const char *)(c + i * s->c_pitch + 8 * n_vectors - 1), _MM_HINT_T0);
  }
  const Word *a = s->strip, *end = a + s->depth, *b = s->panels + column * s->depth;
  for (; end - a >= 8; a += 8, b += 8 * PANEL) {
    fetch_line(s->ahead);
#pragma GCC unroll 8
    for (int p = 0; p < 8; p++)
      multiply_step(sums, a + p, b + p * PANEL, n_rows, n_vectors, pairs);
  }
  for (; a < end; a++, b += PANEL)
    multiply_step(sums, a, b, n_rows, n_vectors, pairs);

  gint64 width = s->width - column, pitch = s->c_pitch;
  gboolean accumulate = s->accumulate;
  Word edge[TILE_ROWS][PANEL];
  Word *target = width < 8 * n_vectors ? edge[0] : c;
  gint64 step = target == c ? pitch : PANEL;
  for (int i = 0; target != c && accumulate && i < n_rows; i++)
    memcpy(memset(edge[i], 0, sizeof edge[i]), c + i * pitch, width * sizeof(Word));
#pragma GCC unroll 6
  for (int i = 0; i < n_rows; i++)
#pragma GCC unroll 2
    for (int j = 0; j < n_vectors; j++) {
      Word *at = target + i * step + 8 * j;
      _mm256_storeu_ps(at, accumulate ? add(sums[i][j], _mm256_loadu_ps(at), pairs) : sums[i][j]);
    }
  for (int i = 0; target != c && i < n_rows; i++)
    memcpy(c + i * pitch, edge[i], width * sizeof(Word));
}

AVX2 BURIN_INLINE void
multiply_strip(const Strip *s, int n_rows, gboolean pairs)
{
  gint64 column = 0;
  for (; s->width - column > 8; column += PANEL)
    multiply_tile(s, column, n_rows, 2, pairs);
  if (column < s->width)
    multiply_tile(s, column, n_rows, 1, pairs);
}

#define STRIP(n_rows)                                                                              \
  AVX2 static void floats_##n_rows(const Strip *s)                                                 \
  {                                                                                                \
    multiply_strip(s, n_rows, FALSE);                                                              \
  }                                                                                                \
  AVX2 static void pairs_##n_rows(const Strip *s)                                                  \
  {                                                                                                \
    multiply_strip(s, n_rows, TRUE);                                                               \
  }
STRIP(1)
STRIP(2)
STRIP(3)
STRIP(4)
STRIP(5)
STRIP(6)

static void (*const strip_kernels[2][TILE_ROWS])(const Strip *) = {
    {floats_1, floats_2, floats_3, floats_4, floats_5, floats_6},
    {pairs_1, pairs_2, pairs_3, pairs_4, pairs_5, pairs_6}};

/* Eight columns that each lie in order in memory become rows of half a panel. */
AVX2 static gint64
pack_transposed(Word *target, const Word *b, gint64 pitch, gint64 depth)
{
  gint64 p = 0;
  for (; p + 4 <= depth; p += 4) {
    __m256 x[4], half[4];
    for (int i = 0; i < 4; i++)
      x[i] = _mm256_loadu2_m128(b + (i + 4) * pitch + p, b + i * pitch + p);
    for (int i = 0; i < 2; i++) {
      half[i] = _mm256_unpacklo_ps(x[2 * i], x[2 * i + 1]);
      half[i + 2] = _mm256_unpackhi_ps(x[2 * i], x[2 * i + 1]);
    }
    for (int i = 0; i < 2; i++) {
      Word *row = target + (p + 2 * i) * PANEL;
      _mm256_store_ps(row, _mm256_shuffle_ps(half[2 * i], half[2 * i + 1], 0x44));
      _mm256_store_ps(row + PANEL, _mm256_shuffle_ps(half[2 * i], half[2 * i + 1], 0xee));
    }
  }
  return p;
}

/* Half a panel: @count columns from @column on, and @depth rows from @first on. */
AVX2 static void
pack_columns(const BurinGemm *g, Word *target, gint64 first, gint64 depth, gint64 column,
             gint64 count)
{
  gint64 at[8], done = 0, row_step = g->transpose_b ? 1 : g->b_pitch;
  gboolean in_order = TRUE, alternate = TRUE;
  for (int j = 0; j < 8; j++) {
    gint64 index = column + MIN(j, count - 1);
    at[j] = g->b_columns ? g->b_columns[index] : g->transpose_b ? index * g->b_pitch : index;
    in_order &= at[j] == at[0] + j;
    alternate &= at[j] == at[0] + 2 * j;
  }
  if (g->transpose_b && count == 8)
    done = pack_transposed(target, (const Word *)g->b + first + at[0], g->b_pitch, depth);
  for (gint64 p = done; p < depth; p++) {
    const Word *b =
        (const Word *)g->b + (g->b_rows ? g->b_rows[first + p] : (first + p) * row_step);
    _mm256_store_ps(target + p * PANEL,
                    in_order    ? _mm256_loadu_ps(b + at[0])
                    : alternate ? (__m256)__builtin_shufflevector(_mm256_loadu_ps(b + at[0]),
                                                                  _mm256_loadu_ps(b + at[0] + 7), 0,
                                                                  2, 4, 6, 9, 11, 13, 15)
                                : _mm256_setr_ps(b[at[0]], b[at[1]], b[at[2]], b[at[3]], b[at[4]],
                                                 b[at[5]], b[at[6]], b[at[7]]));
  }
}

AVX2 static void
pack_block(const BurinGemm *g, Word *panels, gint64 first, gint64 depth, gint64 column,
           gint64 width)
{
  gint64 whole = g->transpose_b || g->b_rows ? 0 : width / PANEL * PANEL;
  for (gint64 band = 0; band < depth; band += 4)
    for (gint64 j = 0; j < whole; j += PANEL)
      for (gint64 p = band; p < MIN(band + 4, depth); p++) {
        const Word *b = (const Word *)g->b + (first + p) * g->b_pitch + column + j;
        _mm256_store_ps(panels + j * depth + p * PANEL, _mm256_loadu_ps(b));
        _mm256_store_ps(panels + j * depth + p * PANEL + 8, _mm256_loadu_ps(b + 8));
      }
  for (gint64 j = whole; j < width; j += 8)
    pack_columns(g, panels + (j - j % PANEL) * depth + j % PANEL, first, depth, column + j,
                 MIN(width - j, 8));
}

AVX2 static void
pack_strip(const BurinGemm *g, Word *strip, gint64 row, gint64 n_rows, gint64 first, gint64 depth)
{
  for (gint64 p = 0; g->transpose_a && p < depth; p++)
    for (gint64 i = 0; i < n_rows; i++)
      strip[i * MAX_DEPTH + p] = ((const Word *)g->a)[(first + p) * g->a_pitch + row + i];
  for (gint64 i = 0; !g->transpose_a && i < n_rows; i++, strip += MAX_DEPTH) {
    const Word *a = (const Word *)g->a + (row + i) * g->a_pitch + first;
    gint64 p = 0;
    for (; p + 8 <= depth; p += 8)
      _mm256_store_ps(strip + p, _mm256_loadu_ps(a + p));
    for (; p < depth; p++)
      strip[p] = a[p];
  }
}

static Lookahead
look_at(const void *base, gint64 pitch, gint64 row, gint64 n_rows, gint64 column, gint64 width)
{
  if (n_rows <= 0 || width <= 0)
    return (Lookahead){0};
  const char *at = (const char *)((const Word *)base + row * pitch + column);
  return (Lookahead){at, at + 4 * width, 4 * width, 4 * pitch, n_rows};
}

/* The size of the fewest equal parts that are multiples of @unit and at most @limit. */
static gint64
even_share(gint64 total, gint64 limit, gint64 unit)
{
  gint64 n_parts = (total + limit - 1) / limit;
  return ((total + n_parts - 1) / n_parts + unit - 1) / unit * unit;
}

void
burin_gemm_avx2(const BurinGemm *g)
{
  gint64 depth = even_share(g->k, MAX_DEPTH, 8),
         width = even_share(g->n, MIN(BLOCK_ELEMENTS / depth / PANEL + 1, 32) * PANEL, PANEL);
  Word *strip = burin_thread_scratch(BURIN_SCRATCH_PRODUCT,
                                     (TILE_ROWS * MAX_DEPTH + depth * width) * sizeof(Word)),
       *panels = strip + TILE_ROWS * MAX_DEPTH;
  for (gint64 column = 0; column < g->n; column += width)
    for (gint64 first = 0; first < g->k && !burin_parallel_is_cancelled(); first += depth) {
      Strip s = {strip,
                 panels,
                 .depth = MIN(depth, g->k - first),
                 .width = MIN(width, g->n - column),
                 .c_pitch = g->c_pitch,
                 .accumulate = g->accumulate || first > 0};
      pack_block(g, panels, first, s.depth, column, s.width);
      gint64 next_first = first + depth < g->k ? first + depth : 0,
             next_column = next_first ? column : column + width,
             next_depth = MIN(depth, g->k - next_first),
             next_width = MIN(width, g->n - next_column);
      Lookahead block =
          g->b_rows ? (Lookahead){0}
          : g->transpose_b
              ? look_at(g->b, g->b_pitch, next_column, next_width, next_first, next_depth)
              : look_at(g->b, g->b_pitch, next_first, next_depth, next_column, next_width);
      for (gint64 row = 0; row < g->m; row += TILE_ROWS) {
        gint64 n_rows = MIN(TILE_ROWS, g->m - row), n_left = g->m - row - n_rows;
        Lookahead rows = look_at(g->a, g->a_pitch, row + n_rows,
                                 g->transpose_a ? 0 : MIN(TILE_ROWS, n_left), first, s.depth);
        /* The next block takes eight strips to fetch, and would not last long in the cache. */
        s.ahead = n_left < 10 * TILE_ROWS && block.n_rows > 0 ? &block : &rows;
        s.c = (Word *)g->c + row * g->c_pitch + column;
        s.bias = g->bias && first == 0 ? (const Word *)g->bias + row : NULL;
        pack_strip(g, strip, row, n_rows, first, s.depth);
        strip_kernels[g->dtype == BURIN_GEMM_PAIRS][n_rows - 1](&s);
      }
    }
}

gboolean
burin_gemm_avx2_is_usable(void)
{
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

#else

void
burin_gemm_avx2(const BurinGemm *g)
{
  g_assert_not_reached();
}

gboolean
burin_gemm_avx2_is_usable(void)
{
  return FALSE;
}

#endif
