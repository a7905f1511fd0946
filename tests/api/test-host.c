/* The library is a guest: it leaves the settings of its host's process alone, and gives right
 * results whatever they are. */

#include <burin.h>
#include <cblas.h>
#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>

#define HOST_BLAS_THREADS 3
#define HOST_OPEN_FILES 64
#define HOST_MMAP_THRESHOLD (128 << 10)

typedef struct {
  const char *type;
  gint64 n_rows;
  gint64 depth;
  gint64 n_columns;
} ProductShape;

/* Those that OpenBLAS does on every processor, large enough for it to want its threads. */
static const ProductShape shapes[] = {
    {.type = "double", .n_rows = 301, .depth = 523, .n_columns = 277},
    {.type = "double", .n_rows = 1, .depth = 700, .n_columns = 900},
    {.type = "float", .n_rows = 1, .depth = 1100, .n_columns = 2300},
    {.type = "float", .n_rows = 1, .depth = 20000, .n_columns = 3},
};

/* Small whole numbers, whose products and sums are exact in any order. */
static int
element_at(gint64 row, gint64 column)
{
  return (int)((row * 7 + column * 13 + row * column) % 11) - 5;
}

static void
give_matrix(BurinEvaluation *run, const char *name, const char *type, gint64 n_rows,
            gint64 n_columns, gboolean transposed)
{
  gboolean is_double = g_str_equal(type, "double");
  gsize size = n_rows * n_columns * (is_double ? sizeof(double) : sizeof(float));
  gpointer data = g_malloc(size);
  for (gint64 row = 0; row < n_rows; row++) {
    for (gint64 column = 0; column < n_columns; column++) {
      gint64 index = transposed ? column * n_rows + row : row * n_columns + column;
      if (is_double)
        ((double *)data)[index] = element_at(row, column);
      else
        ((float *)data)[index] = (float)element_at(row, column);
    }
  }
  gint64 dims[] = {transposed ? n_columns : n_rows, transposed ? n_rows : n_columns};
  g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
  g_autoptr(BurinArray) array =
      burin_array_new(is_double ? "float64" : "float32", dims, 2, bytes, NULL);
  g_assert_true(burin_evaluation_set_value(run, name, array, NULL));
}

static void
assert_product(const ProductShape *shape, gboolean transpose_a, gboolean transpose_b)
{
  g_autofree char *text =
      g_strdup_printf("<opset_import: [\"\" : 18]>\n"
                      "g (%s[?,?] a, %s[?,?] b) => (%s[?,?] y) {\n"
                      "  y = Gemm <transA = %d, transB = %d> (a, b)\n"
                      "}",
                      shape->type, shape->type, shape->type, transpose_a, transpose_b);
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinOnnx) onnx = burin_onnx_new_for_text(text, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(BurinEvaluation) run = burin_evaluation_new(onnx);
  give_matrix(run, "a", shape->type, shape->n_rows, shape->depth, transpose_a);
  give_matrix(run, "b", shape->type, shape->depth, shape->n_columns, transpose_b);
  burin_evaluation_run(run, NULL, &error);
  g_assert_no_error(error);

  g_autoptr(BurinArray) y = burin_evaluation_read_value(run, "y", NULL);
  g_assert_cmpint(burin_array_get_count(y), ==, shape->n_rows * shape->n_columns);
  /* The elements repeat every 11 rows and columns, and so do those of the product. */
  int sums[11][11] = {0};
  for (int row = 0; row < 11; row++)
    for (int column = 0; column < 11; column++)
      for (gint64 i = 0; i < shape->depth; i++)
        sums[row][column] += element_at(row, i) * element_at(i, column);
  for (gint64 row = 0; row < shape->n_rows; row++)
    for (gint64 column = 0; column < shape->n_columns; column++)
      g_assert_cmpfloat(burin_array_get_number(y, row * shape->n_columns + column), ==,
                        sums[row % 11][column % 11]);
}

static gpointer
assert_all_products(gpointer unused)
{
  for (gsize i = 0; i < G_N_ELEMENTS(shapes); i++)
    for (int form = 0; form < 4; form++)
      assert_product(&shapes[i], form / 2, form % 2);
  return NULL;
}

/* There is no getter for glibc's threshold, but it shows in where a large block comes from. The
 * block is larger than the free room of the heap, and smaller than the threshold of our programs.
 */
static gboolean
large_blocks_are_mapped(void)
{
#ifdef __GLIBC__
  size_t n_mapped = mallinfo2().hblks;
  void *volatile block = malloc(24 << 20);
  gboolean is_mapped = mallinfo2().hblks > n_mapped;
  free(block);
  return is_mapped;
#else
  return FALSE;
#endif
}

/* One case, since the settings have to be made before the library first runs in this process. */
static void
test_settings_stay(void)
{
  openblas_set_num_threads(HOST_BLAS_THREADS);
  int n_blas_threads = openblas_get_num_threads();
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, HOST_MMAP_THRESHOLD);
#endif
  gboolean were_mapped = large_blocks_are_mapped();
  signal(SIGXFSZ, SIG_DFL);
  struct rlimit files;
  g_assert_no_errno(getrlimit(RLIMIT_NOFILE, &files));
  files.rlim_cur = HOST_OPEN_FILES;
  g_assert_no_errno(setrlimit(RLIMIT_NOFILE, &files));

  GThread *other = g_thread_new("host", assert_all_products, NULL);
  assert_all_products(NULL);
  g_thread_join(other);

  g_assert_cmpint(openblas_get_num_threads(), ==, n_blas_threads);
  g_assert_cmpint(large_blocks_are_mapped(), ==, were_mapped);
  g_assert_true(signal(SIGXFSZ, SIG_DFL) == SIG_DFL);
  g_assert_no_errno(getrlimit(RLIMIT_NOFILE, &files));
  g_assert_cmpuint(files.rlim_cur, ==, HOST_OPEN_FILES);
}

int
main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/host/settings-stay", test_settings_stay);
  return g_test_run();
}
