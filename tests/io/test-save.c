/* Saving under duress. The calls that change the disk are wrapped at link time, so that each of
 * them in turn can be the one that fails, or the one before which the process is killed. */

#include "../burin-test-home.h"

#include "io/burin-disk-file.h"
#include "io/onnx/burin-file-stamp.h"
#include "io/onnx/burin-model-file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT 2000

static int calls_left = -1;
static int failure; /* an errno, or 0 to be killed */

static gboolean
fails_now(void)
{
  if (calls_left < 0 || calls_left-- > 0)
    return FALSE;
  if (failure == 0)
    raise(SIGKILL);
  errno = failure;
  return TRUE;
}

#define WRAP(type, name, parameters, arguments)                                                    \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters;                                                                   \
  type __wrap_##name parameters                                                                    \
  {                                                                                                \
    return fails_now() ? -1 : __real_##name arguments;                                             \
  }

WRAP(ssize_t, write, (int fd, const void *data, size_t size), (fd, data, size))
WRAP(int, fsync, (int fd), (fd))
WRAP(int, rename, (const char *from, const char *to), (from, to))
WRAP(int, link, (const char *from, const char *to), (from, to))
WRAP(int, linkat, (int a, const char *from, int b, const char *to, int flags),
     (a, from, b, to, flags))
WRAP(int, g_unlink, (const char *path), (path))

static char *
new_path(void)
{
  static int serial;
  g_autofree char *folder = g_strdup_printf("%s/%d", g_get_user_cache_dir(), serial++);
  g_assert_no_errno(g_mkdir_with_parents(folder, 0777));
  return g_build_filename(folder, "model.onnx", NULL);
}

static void
set_weight(BurinModel *model, guint index, double content)
{
  g_autoptr(BurinTensor) tensor = burin_tensor_new(BURIN_DTYPE_FLOAT32, 1, (gint64[]){COUNT}, NULL);
  for (gint64 i = 0; i < COUNT; i++)
    burin_tensor_set_double(tensor, i, content);
  g_autoptr(BurinWeight) weight = burin_weight_new(tensor);
  BurinList *initializers = burin_graph_get_initializers(burin_model_get_graph(model));
  burin_value_set_weight(burin_list_at(initializers, index), weight);
}

/* Saves a model with the weights 1 and 2, and opens it. */
static BurinModel *
open_sample(const char *path, BurinStorage storage)
{
  g_autoptr(BurinModel) model = burin_model_new();
  burin_model_set_ir_version(model, 10);
  for (guint i = 0; i < 2; i++) {
    burin_list_append(burin_graph_get_initializers(burin_model_get_graph(model)),
                      burin_value_new(model, i == 0 ? "u" : "v"));
    set_weight(model, i, i + 1);
  }
  g_assert_true(burin_model_save(model, path, &(BurinSaveOptions){storage}, NULL));
  return burin_model_load(path, NULL, NULL);
}

/* The weights as the digits of one number, so that a mix of two versions shows. */
static int
digits_of(BurinModel *model)
{
  int digits = 0;
  BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(burin_model_get_graph(model))) {
    g_autoptr(GError) error = NULL;
    g_autoptr(BurinTensor) tensor = burin_weight_load(burin_value_get_weight(value), &error);
    g_assert_no_error(error);
    g_assert_cmpint(burin_tensor_get_int(tensor, 0), ==, burin_tensor_get_int(tensor, COUNT - 1));
    digits = digits * 10 + (int)burin_tensor_get_int(tensor, 0);
  }
  return digits;
}

static int
digits_at(const char *path)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(BurinModel) model = burin_model_load(path, NULL, &error);
  g_assert_no_error(error);
  return digits_of(model);
}

static guint
count_files(const char *path)
{
  g_autofree char *name = g_path_get_dirname(path);
  g_autoptr(GDir) folder = g_dir_open(name, 0, NULL);
  guint count = 0;
  while (g_dir_read_name(folder) != NULL)
    count++;
  return count;
}

/* The second weight moves to the front of the data file, so old offsets would misread new data. */
static void
drop_first_weight(BurinModel *model)
{
  BurinList *initializers = burin_graph_get_initializers(burin_model_get_graph(model));
  burin_list_remove(initializers, burin_list_at(initializers, 0));
}

static void
test_killed(gconstpointer storage)
{
  int n_old = 0, n_new = 0;
  for (int status = 1, n_calls = 0; status != 0; n_calls++) {
    g_autofree char *path = new_path();
    g_autoptr(BurinModel) model = open_sample(path, GPOINTER_TO_INT(storage));
    drop_first_weight(model);
    pid_t child = fork();
    if (child == 0) {
      calls_left = n_calls;
      failure = 0;
      if (!burin_model_save(model, path, NULL, NULL))
        abort();
      _exit(0);
    }
    waitpid(child, &status, 0);
    g_assert_true(status == 0 || WTERMSIG(status) == SIGKILL);
    int digits = digits_at(path);
    g_assert_true(digits == 2 || (digits == 12 && status != 0));
    *(digits == 2 ? &n_new : &n_old) += 1;
  }
  g_assert_cmpint(n_old, >=, 3);
  g_assert_cmpint(n_new, >=, 2);
}

static void
test_full_disk(gconstpointer storage)
{
  int n_failed = 0;
  for (int n_calls = 0, unused = -1; unused < 0; n_calls++) {
    g_autofree char *path = new_path();
    g_autoptr(BurinModel) model = open_sample(path, GPOINTER_TO_INT(storage));
    guint n_files = count_files(path);
    drop_first_weight(model);

    g_autoptr(GError) error = NULL;
    calls_left = n_calls;
    failure = ENOSPC;
    gboolean saved = burin_model_save(model, path, NULL, &error);
    unused = calls_left;
    calls_left = -1;

    g_assert_cmpint(digits_at(path), ==, saved ? 2 : 12);
    g_assert_cmpint(digits_of(model), ==, 2);
    if (!saved) {
      g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
      g_assert_cmpuint(count_files(path), ==, n_files);
      n_failed++;
    }
  }
  g_assert_cmpint(n_failed, >=, 3);
}

static void
test_read_only_folder(void)
{
  g_autofree char *path = new_path();
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(BurinModel) model = open_sample(path, BURIN_STORAGE_EXTERNAL);
  drop_first_weight(model);

  /* Root may write anywhere. */
  gboolean is_root = geteuid() == 0;
  g_assert_no_errno(g_chmod(folder, 0555));
  g_assert_true(!is_root || seteuid(65534) == 0);
  g_autoptr(GError) error = NULL;
  gboolean saved = burin_model_save(model, path, NULL, &error);
  g_assert_true(!is_root || seteuid(0) == 0);
  g_assert_no_errno(g_chmod(folder, 0755));

  g_assert_false(saved);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED);
  g_assert_cmpint(digits_at(path), ==, 12);
}

static void
test_saved_again_and_again(gconstpointer storage)
{
  g_autofree char *path = new_path();
  g_autoptr(BurinModel) model = open_sample(path, GPOINTER_TO_INT(storage));
  guint n_files = count_files(path);
  for (int digit = 3; digit < 6; digit++) {
    set_weight(model, 0, digit);
    g_assert_true(burin_model_save(model, path, NULL, NULL));
    g_assert_cmpint(digits_at(path), ==, digit * 10 + 2);
    g_assert_cmpuint(count_files(path), ==, n_files);
  }
}

static void
test_rewritten_by_another(gconstpointer storage)
{
  for (int truncates = 0; truncates < 2; truncates++) {
    g_autofree char *path = new_path();
    g_autofree char *copy = new_path();
    g_autoptr(BurinModel) model = open_sample(path, GPOINTER_TO_INT(storage));
    g_autoptr(BurinFileStamp) stamp = burin_file_stamp_new_for_model(model);
    g_assert_false(burin_file_stamp_has_changed(stamp));

    /* Longer than a tick of the clock that stamps files. */
    g_usleep(20000);
    g_autofree char *victim =
        g_strconcat(path, GPOINTER_TO_INT(storage) == BURIN_STORAGE_EXTERNAL ? ".data" : "", NULL);
    FILE *file = fopen(victim, truncates ? "w" : "r+");
    fseek(file, COUNT, SEEK_SET);
    fputs("other weights", file);
    fclose(file);

    g_assert_true(burin_file_stamp_has_changed(stamp));
    g_autoptr(GError) error = NULL;
    g_assert_false(burin_model_save(model, copy, NULL, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG);
    g_assert_cmpuint(count_files(copy), ==, 0);
  }
}

static void
record_progress(guint64 done, guint64 total, gpointer fraction)
{
  g_assert_cmpfloat((double)done / (double)total, >=, *(double *)fraction);
  *(double *)fraction = (double)done / (double)total;
}

static void
test_past_the_size_limit(void)
{
  g_autofree char *path = new_path();
  g_autoptr(BurinModel) model = open_sample(path, BURIN_STORAGE_EMBED);
  g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
  double fraction = 0;
  BurinSaveOptions options = {BURIN_STORAGE_EMBED, NULL,    record_progress,
                              &fraction,           notices, .size_limit = COUNT};
  g_assert_true(burin_model_save(model, path, &options, NULL));
  g_assert_cmpfloat(fraction, ==, 1);
  g_assert_cmpuint(notices->len, ==, 1);
  g_assert_nonnull(strstr(notices->pdata[0], "model.onnx.data"));
  g_assert_cmpint(digits_at(path), ==, 12);
}

static void
test_cancelled(void)
{
  g_autofree char *path = new_path();
  g_autoptr(BurinModel) model = open_sample(path, BURIN_STORAGE_EXTERNAL);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  drop_first_weight(model);
  g_cancellable_cancel(cancellable);
  burin_model_save(model, path, &(BurinSaveOptions){.cancellable = cancellable}, &error);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint(digits_at(path), ==, 12);
}

static void
test_edit_changes_only_itself(void)
{
  /* A node "old" with an empty domain written out and a field 2047, in a model with one too. */
  static const char original[] = "\x08\x08\x3a\x17\x0a\x15\x12\x01y\x1a\x03old\x22\x03Neg\x3a\x00"
                                 "\xfa\x7f\x03xyz\xf8\x7f\x07";
  char expected[sizeof original];
  memcpy(expected, original, sizeof original);
  memcpy(memmem(expected, sizeof expected, "old", 3), (char[]){'n', 'e', 'w'}, 3);

  g_autoptr(GBytes) bytes = g_bytes_new_static(original, sizeof original - 1);
  g_autoptr(BurinModel) model = burin_model_load_bytes(bytes, NULL, NULL);
  burin_object_set_text(burin_list_at(burin_graph_get_nodes(burin_model_get_graph(model)), 0),
                        BURIN_TEXT_NAME, "new");
  g_autoptr(GBytes) saved = burin_model_save_bytes(model, BURIN_STORAGE_KEEP, NULL);
  g_assert_cmpmem(g_bytes_get_data(saved, NULL), g_bytes_get_size(saved), expected,
                  sizeof expected - 1);
}

static void
add_for_both_storages(const char *name, GTestDataFunc test)
{
  g_autofree char *inline_path = g_strdup_printf("/save/%s/inline", name);
  g_autofree char *external_path = g_strdup_printf("/save/%s/external", name);
  g_test_add_data_func(inline_path, GINT_TO_POINTER(BURIN_STORAGE_EMBED), test);
  g_test_add_data_func(external_path, GINT_TO_POINTER(BURIN_STORAGE_EXTERNAL), test);
}

int
main(int argc, char **argv)
{
  burin_test_init_home(&argc, &argv);
  add_for_both_storages("killed", test_killed);
  add_for_both_storages("full-disk", test_full_disk);
  add_for_both_storages("again-and-again", test_saved_again_and_again);
  add_for_both_storages("rewritten-by-another", test_rewritten_by_another);
  g_test_add_func("/save/read-only-folder", test_read_only_folder);
  g_test_add_func("/save/past-the-size-limit", test_past_the_size_limit);
  g_test_add_func("/save/cancelled", test_cancelled);
  g_test_add_func("/save/edit-changes-only-itself", test_edit_changes_only_itself);
  return burin_test_run_in_home();
}
