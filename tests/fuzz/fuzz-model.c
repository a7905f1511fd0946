/* libFuzzer target for the model reader: whatever opens must list, give its weights, and save. */

#include "io/onnx/burin-model-file.h"
#include "listing/burin-listing.h"

/* A sparse weight may rightly be far larger than its file. */
#define LARGEST_LOADED (1 << 20)

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

static void
read_weights(BurinModel *model)
{
  g_autoptr(GPtrArray) graphs = burin_model_dup_graphs(model);
  for (guint i = 0; i < graphs->len; i++) {
    BURIN_FOR_EACH (BurinValue, value, burin_graph_get_initializers(graphs->pdata[i])) {
      BurinWeight *weight = burin_value_get_weight(value);
      if (burin_weight_is_sparse(weight) && burin_weight_get_count(weight) > LARGEST_LOADED)
        continue;
      g_autoptr(BurinTensor) tensor = burin_weight_load(weight, NULL);
      g_assert_cmpint(tensor != NULL, ==, burin_weight_check(weight, NULL));
    }
  }
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
  g_autoptr(BurinModel) model = burin_model_load_bytes(bytes, NULL, NULL);
  if (model == NULL)
    return 0;

  read_weights(model);
  const BurinListingOptions options = {.links = TRUE, .recursive = TRUE};
  for (BurinListingView view = 0; view < BURIN_N_LISTING_VIEWS; view++) {
    g_autoptr(BurinListing) listing = burin_listing_new(model, view, &options, NULL);
    g_assert_true(listing == NULL || g_utf8_validate(listing->text->str, -1, NULL));
  }

  /* The input need not be canonical, but what was saved once must save the same again. */
  g_autoptr(GBytes) saved = burin_model_save_bytes(model, BURIN_STORAGE_KEEP, NULL);
  g_assert_nonnull(saved);
  g_autoptr(BurinModel) again = burin_model_load_bytes(saved, NULL, NULL);
  g_assert_nonnull(again);
  g_autoptr(GBytes) saved_again = burin_model_save_bytes(again, BURIN_STORAGE_KEEP, NULL);
  g_assert_true(g_bytes_equal(saved, saved_again));
  return 0;
}
