/* Loads and saves each model named on standard input, in one process, and compares the bytes. */

#include "io/burin-disk-file.h"
#include "io/onnx/burin-model-file.h"

#include <stdio.h>

int
main(void)
{
  char path[4096];
  guint n_identical = 0, n_paths = 0;
  for (; fgets(path, sizeof path, stdin) != NULL; n_paths++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) original = burin_read_file(g_strchomp(path), NULL);
    g_autoptr(BurinModel) model = burin_model_load(path, NULL, &error);
    g_autoptr(BurinModel) snapshot = model != NULL ? burin_model_snapshot(model) : NULL;
    g_autoptr(GBytes) saved =
        model != NULL ? burin_model_save_bytes(snapshot, BURIN_STORAGE_KEEP, &error) : NULL;
    if (saved != NULL && g_bytes_equal(saved, original))
      n_identical++;
    else
      g_printerr("%s: %s\n", path, error != NULL ? error->message : "differs");
  }
  printf("%u identical\n", n_identical);
  return n_identical != n_paths;
}
